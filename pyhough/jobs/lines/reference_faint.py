"""Lines that show only when summed along their length, as in cuda/lines/faint.cuh.

They are sought in a small copy of the picture, and lengths here are in its pixels.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view as windows

from pyhough.jobs.edges.reference_edge_map import Scene, percentile
from pyhough.jobs.edges.reference_gradients import Values
from pyhough.jobs.edges.reference_width import Found, width_share
from pyhough.jobs.lines.plan import Plan
from pyhough.kernels import liblines as k
from pyhough.kernels.common import WARP

_SIDE = 2 * k.MEDIAN_REACH + 1
_OFFSETS = (np.arange(WARP) - WARP // 2)[:, None]  # They are in quarters of a pixel.


def _ridges(luma: Values, plan: Plan) -> Values:
    """Take the background off. It is a median, so that a step leaves nothing."""
    factor, height, width = plan.small_factor, plan.small_height, plan.small_width
    squares = luma[: height * factor, : width * factor].reshape(height, factor, width, factor)
    small = np.pad(4 * squares.sum((1, 3)) // factor**2, 1 + k.MEDIAN_REACH, "edge")
    soft = small[:-2] + 4 * small[1:-1] + small[2:]
    soft = background = soft[:, :-2] + 4 * soft[:, 1:-1] + soft[:, 2:]
    for axis in 1, 0:
        background = np.sort(windows(background, _SIDE, axis))[..., k.MEDIAN_REACH]
    return soft[k.MEDIAN_REACH : -k.MEDIAN_REACH, k.MEDIAN_REACH : -k.MEDIAN_REACH] - background


def _counted(scene: Scene, known: Sequence[Found], plan: Plan) -> Values:
    """Mark the pixels that lie in the region, and away from the lines that have been found."""
    factor, height, width = plan.small_factor, plan.small_height, plan.small_width
    counts = scene.inside[factor // 2 :: factor, factor // 2 :: factor][:height, :width].copy()
    for line in known:
        view, reach = counts.T if line.is_steep else counts, 8 + int(line.width / factor + 0.01)
        first, last = int(line.t0 / factor + 0.01) - reach, int(line.t1 / factor + 0.01) + reach
        steps = np.arange(max(first, 0), min(last + 1, view.shape[1]))
        middles = np.floor(line.place / factor + line.slope * steps + 0.51).astype(int)
        rows = middles + np.arange(-reach, reach + 1)[:, None]
        is_in = (rows >= 0) & (rows < len(view))
        view[rows[is_in], np.broadcast_to(steps, rows.shape)[is_in]] = False
    return counts


def _evened(ridges: Values, counts: Values, least_deviation: int) -> Values:
    """Scale the ridges to their noise, and clip them, so that a star counts little."""
    deviation = max(3 * percentile(abs(ridges).ravel(), 500) // 2, least_deviation)
    sizes = np.minimum(abs(ridges) * k.RIDGE_UNIT // deviation, 5 * k.RIDGE_UNIT // 2)
    clipped = np.sign(ridges) * sizes * counts
    sums = np.pad(clipped, k.MEDIAN_REACH)
    for axis in 0, 1:
        sums = windows(sums, _SIDE, axis).sum(2)
    return ((_SIDE**2 * clipped - sums) / _SIDE**2).astype(int) * counts


def _radon(view: Values, plan: Plan) -> Values:
    """Sum along each slope through each place at the middle step, and scale that to its noise."""
    (breadth, length), steps = view.shape, plan.slope_steps
    margin, u = length // 2 + 1, np.arange(length) - length // 2
    places = breadth + 2 * margin
    padded = np.pad(
        np.stack([view.T, view.T != 0]).astype(np.int16), ((0, 0), (0, 0), (2 * margin,) * 2)
    )
    shifted, result = windows(padded, places, 2), np.empty((2 * steps + 1, places), int)
    for slope, row in enumerate(result, -steps):
        rises = (slope * 65536 // steps * u + 32768) >> 16
        sums, counts = shifted[:, np.arange(length), margin + rises].sum(1, np.int32)
        scale = np.sqrt((counts + 30).astype(np.float32))
        row[:] = np.rint((sums * (k.SCORE_UNIT // k.RIDGE_UNIT)).astype(np.float32) / scale)
    return result


def _strip(view: Values, place: int, slope: int) -> Values:
    """Sample beside a line, in sixteenths. Its place and slope are in parts of 65536."""
    breadth, length = view.shape
    steps = np.arange(length)
    across = ((place + slope * (steps - length // 2)) >> 12) + 4 * _OFFSETS
    padded, row = np.pad(view, ((1, 1), (0, 0))), (across >> 4) + 1
    above, below = (padded[(row + i).clip(0, breadth + 1), steps] for i in (0, 1))
    return above * (16 - (across & 15)) + below * (across & 15)


def _best_stretch(gains: Values) -> tuple[int, int]:
    total = np.r_[0, np.cumsum(gains)]
    stop = int((total - np.minimum.accumulate(total)).argmax())
    return int(total[: stop + 1].argmin()), stop


def _followed(
    view: Values, place: int, slope: int, spread: int, least_merit: float, plan: Plan
) -> Found | None:
    middle = view.shape[1] // 2
    for _ in range(3):
        strip = _strip(view, place, slope)
        crest = strip[WARP // 2]
        first, stop = _best_stretch(crest - 5 * k.RIDGE_UNIT)
        first, stop = _best_stretch(crest - crest[first:stop].sum() // (2 * (stop - first) + 1))
        stretch = math.sqrt(1 + (slope / 65536) ** 2)
        if (stop - first) * stretch < plan.shortest_faint - 0.01:
            return None
        bounds = first + np.arange(k.PARTS + 1) * (stop - first) // k.PARTS
        parts = np.add.reduceat(strip[:, :stop], bounds[:-1], 1)
        weights = (parts.clip(0) >> 5) ** 2 * (abs(_OFFSETS) <= 8)
        centroids = (weights * _OFFSETS).sum(0) * 16384 / (weights.sum(0) + 1)
        u = (bounds[:-1] + bounds[1:] - 1) / 2 - middle
        lean = ((u - u.mean()) * centroids).sum() / ((u - u.mean()) ** 2).sum()
        place, slope = place + round(centroids.mean() - lean * u.mean()), slope + round(lean)

    profile = parts.sum(1)
    total = int(profile[WARP // 2])
    weak_parts = (2 * k.PARTS * parts[WARP // 2] <= total).sum()
    merit = total / (16 * k.RIDGE_UNIT) / math.sqrt(stop - first) * k.SCORE_UNIT / spread
    if merit < least_merit or weak_parts > 1:
        return None
    factor, inset = plan.small_factor, (plan.small_factor - 1) / 2
    # Its width is measured again, across twice that of the ridge.
    width = (2 * profile > total).sum() / 2 / stretch * factor
    at_zero = (place - slope * middle) / 65536 * factor + inset - slope / 65536 * inset
    ends = first * factor + inset, (stop - 1) * factor + inset
    return Found(False, at_zero, slope / 65536, *ends, width, int(merit * plan.factor), 0)


def faint_lines(image: Values, scene: Scene, known: Sequence[Found], plan: Plan) -> Iterator[Found]:
    least_deviation = k.RIDGE_PER_GRAIN * scene.grain
    evened = _evened(_ridges(scene.luma, plan), _counted(scene, known, plan), least_deviation)
    views = evened, evened.T
    sums = [_radon(view, plan) for view in views]
    every = np.concatenate([each.ravel() for each in sums])
    spread = max(3 * percentile(abs(every[every != 0]), 500) // 2, k.SCORE_UNIT)
    least_merit = k.LEAST_FAINT + len(known) / k.SHARP_LINES_PER_DEVIATION
    # A ridge has lobes of the other sign beside it, so only the stronger sign counts.
    sign = 1 if every.max() >= -every.min() else -1
    for is_steep, (view, z) in enumerate(zip(views, sums, strict=True)):
        around = windows(np.pad(sign * z, 2), (5, 5))
        for row, column in np.argwhere(sign * z >= k.LEAST_PEAK * spread).tolist():
            if around[row, column].argmax() != 12:
                continue
            place = (column - view.shape[1] // 2 - 1) * 65536
            slope = (row - plan.slope_steps) * 65536 // plan.slope_steps
            if not (line := _followed(sign * view, place, slope, spread, least_merit, plan)):
                continue
            order = 1 << 37 | is_steep << 36 | row << 20 | column
            line = line._replace(is_steep=bool(is_steep), order=order)
            # The crest of a broad hill, as of a cloud, is as wide as whatever measures it.
            share = width_share(image, plan.factor, line, k.FAINT_SAMPLES)
            if share < k.HILL_SHARE:
                yield line._replace(width=line.width * share)
