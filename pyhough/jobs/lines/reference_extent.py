"""Which of a walk's hits make a flank, as in cuda/lines/extent.cuh."""

import numpy as np

from pyhough.jobs.edges.reference_gradients import Values
from pyhough.kernels import liblines as k


def _dense(steps: Values) -> Values:
    """Return the hits whose byte of steps is well supported, with one of its neighbours."""
    cells = steps // 8 + 1
    counts = np.bincount(cells, minlength=cells.max(initial=0) + 2)
    beside = np.maximum(counts[cells - 1], counts[cells + 1])
    return np.flatnonzero(counts[cells] + beside >= k.WINDOW_HITS)


def _best_stretch(steps: Values, firsts: Values, lasts: Values, gain: int) -> slice:
    """Choose the chunks whose hits most outweigh their misses."""
    balance = (gain + 2) * np.arange(len(steps)) - 2 * steps
    last = int((balance[lasts] - np.minimum.accumulate(balance[firsts])).argmax())
    return slice(firsts[balance[firsts[: last + 1]].argmin()], lasts[last] + 1)


def extent_of(hits: Values, max_gap: int) -> Values:
    """Choose the best solid stretch, unless three or more dashes have much more support."""
    kept = _dense(hits)
    if not len(kept):
        return kept
    steps = hits[kept]
    gaps = np.diff(steps) - 1
    if max_gap != k.ANY_GAP:
        starts = np.r_[0, np.flatnonzero(gaps > max_gap) + 1, len(steps)]
        most = int(np.diff(starts).argmax())
        return kept[starts[most] : starts[most + 1]]
    ends_chunk = np.diff(steps // k.CHUNK_STEPS) > 0
    chunks = np.flatnonzero(np.r_[True, ends_chunk]), np.flatnonzero(np.r_[ends_chunk, True])
    solid, dashed = (_best_stretch(steps, *chunks, gain) for gain in (k.SOLID_GAIN, k.DASHED_GAIN))
    gaps, length = (gaps * ends_chunk)[dashed.start : dashed.stop - 1], np.ptp(steps[dashed])
    has_dashes = (gaps >= k.DASH_GAP).sum() >= 2 and 100 * gaps.max() <= k.WIDEST_GAP * length
    return kept[dashed if has_dashes and 4 * len(kept[dashed]) > 5 * len(kept[solid]) else solid]
