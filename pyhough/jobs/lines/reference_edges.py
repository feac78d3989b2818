"""The refined detector, from an image to thin, oriented, sub-pixel edges."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyhough.core.pixels import as_gray
from pyhough.jobs.lines.plan import ARCTAN, Plan
from pyhough.kernels import libhough as k

Integers = NDArray[Any]

# The blur [1 4 6 4 1] convolved with each half of the Sobel operator.
_SMOOTH, _DERIVE = (1, 6, 15, 20, 15, 6, 1), (-1, -4, -5, 0, 5, 4, 1)


class EdgeMap(NamedTuple):
    present: NDArray[np.bool_]
    direction: Integers
    along_x: NDArray[np.bool_]
    """Whether `offset` is along x, or else along y."""
    offset: Integers


def shrink(image: NDArray[Any], plan: Plan) -> Integers:
    """The mean of each square of pixels, in sixteenths of a gray level."""
    f, gray = plan.factor, as_gray(image)[: plan.height * plan.factor, : plan.width * plan.factor]
    total = gray.reshape(plan.height, f, plan.width, f).sum(1, np.int32).sum(2, np.int32)
    return (16 * total + f * f // 2) // (f * f)


def direction_of(x: Any, y: Any) -> Any:
    """atan2(y, x), in quarter degrees from 0 to 1439."""
    small, large = np.minimum(abs(x), abs(y)), np.maximum(abs(x), abs(y))
    angle = ARCTAN[(256 * small + large // 2) // np.maximum(large, 1)]
    angle = np.where(abs(y) > abs(x), k.QUARTER_TURN - angle, angle)
    angle = np.where(x < 0, k.HALF_TURN - angle, angle)
    return np.where(y < 0, -angle, angle) % k.DIRECTIONS


def _filtered(gray: Integers, down: tuple[int, ...], across: tuple[int, ...]) -> Integers:
    (height, width), padded = gray.shape, np.pad(gray, 3, mode="edge")
    columns: Any = sum(tap * padded[i : i + height] for i, tap in enumerate(down))
    total: Any = sum(tap * columns[:, i : i + width] for i, tap in enumerate(across))
    return (total + 64) >> 7


def _thresholds(gray: Integers, magnitude: Integers, plan: Plan) -> Integers:
    below = np.bincount(magnitude.ravel() >> 4).cumsum()
    quartile, top = (16 * int(np.searchsorted(below * 100, p * gray.size)) + 8 for p in (25, 99))
    # The floor is that of the noise. It yields to the default share, so that -e always acts.
    floor = max(k.FAINTEST_EDGE, min(5 * quartile // 2, top // 2))
    level = max(top, 5 * floor) * plan.edge_share >> 10
    # Shade lowers an edge's contrast as much as the brightness of its lighter side.
    mean = int(gray.sum(dtype=np.int64)) // gray.size + 1
    lighter_side = np.clip(gray + (magnitude >> 4), mean // 4, mean)
    return np.maximum(level * lighter_side // mean, min(floor, level))


def find_edges(gray: Integers, plan: Plan) -> EdgeMap:
    gx, gy = _filtered(gray, _SMOOTH, _DERIVE), _filtered(gray, _DERIVE, _SMOOTH)
    magnitude = np.rint(np.sqrt((gx * gx + gy * gy).astype(np.float32))).astype(np.int32)
    along_x = abs(gx) >= abs(gy)
    before = np.where(along_x, np.roll(magnitude, 1, 1), np.roll(magnitude, 1, 0))
    after = np.where(along_x, np.roll(magnitude, -1, 1), np.roll(magnitude, -1, 0))
    crest = (magnitude >= _thresholds(gray, magnitude, plan)) & (magnitude > before)
    present, inner = np.zeros(gray.shape, bool), np.s_[k.BORDER : -k.BORDER, k.BORDER : -k.BORDER]
    present[inner] = (crest & (magnitude >= after))[inner]
    # The top of the parabola through the three magnitudes.
    rise, bend = magnitude - before, np.maximum(2 * magnitude - before - after, 1)
    offset = (k.PIXEL * rise + bend // 2) // bend - k.PIXEL // 2
    return EdgeMap(present, direction_of(gx, gy), along_x, offset)
