"""What seems wrong with a stereo pair, as one sentence that says what to try."""

from pyhough.jobs.stereo.survey import POOR_SHARE, Pair, Survey, rows_apart, surveys
from pyhough.kernels.libstereo import MAX_DISPARITIES

# Shares of valid pixels. Swapping a sound pair's views loses 0.35 to 0.65.
_SURELY_SOUND, _SWAPPING_GAINS = 0.85, 0.1
_MOST_BEYOND = 0.005  # This is a share of the confident pixels.
_ROWS_APART = 0.6  # Sound pairs measure up to 0.4, and one row's offset from 0.78.


def advice(pair: Pair, survey: Survey, low: int, count: int, *, is_aligned: bool) -> str | None:
    """Say what seems wrong. `survey` is from `low`, and `count` disparities were searched."""
    if survey.valid_share < _SURELY_SOUND:
        (swapped,) = surveys(pair._replace(left=pair.right, right=pair.left), low)
        if len(swapped.labels) and swapped.valid_share > survey.valid_share + _SWAPPING_GAINS:
            return (
                f"the views seem swapped: {survey.valid_share:.0%} of the pixels match, and "
                f"{swapped.valid_share:.0%} would the other way round; swap them, or give "
                "cameras that converge a negative --min-disparity"
            )
    if not len(survey.labels):
        return "the views have no texture or do not match, so the disparities are guesses"
    if (beyond := survey.share_beyond(count)) > _MOST_BEYOND:
        enough = survey.range()
        remedy = f"try -n {enough}" if enough <= MAX_DISPARITIES else "shrink the views"
        return (
            f"the range seems too small: {beyond:.1%} of the scene lies beyond disparity "
            f"{low + count - 1}; {remedy}"
        )
    if not is_aligned and (rows := rows_apart(pair, low, count)) > _ROWS_APART:
        return f"the views' rows seem out of line, by {rows:.1f} or more; try --align"
    if survey.valid_share < POOR_SHARE:
        return (
            f"only {survey.valid_share:.0%} of the pixels match; the views must be rectified, and "
            f"their disparities within {low} to {low + count - 1} (see --min-disparity and -n)"
        )
    return None
