"""The edges of lines and pages, with a threshold that suits the picture: cuda/lines/edges.cuh."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyhough import observe
from pyhough.jobs.edges.plan import SHARP, Working
from pyhough.jobs.edges.reference_gradients import (
    Values,
    held_by,
    magnitude_of,
    planes_of,
    strongest_gradients,
)
from pyhough.kernels import liblines as k
from pyhough.kernels.common import DIRECTIONS, HALF_TURN, PIXEL, QUARTER_TURN
from pyhough.pictures import samples


class Edges(NamedTuple):
    """A picture's thin edges.

    `numbers` maps each pixel to its edge, or to 0. The lists have a blank entry for that.
    """

    numbers: Values
    x: Values
    y: Values
    direction: Values
    along_x: NDArray[np.bool_]
    offset: Values
    """The edge's distance from its pixel's centre, in parts of PIXEL, along x or else y."""
    size: Values


class Scene(NamedTuple):
    luma: Values
    inside: NDArray[np.bool_]
    edges: Edges
    ink: int
    """1 if the rarer tone is light, and -1 if it is dark."""
    grain: int
    """The gradient of its noise, or 0 if that is slight beside its edges."""


def percentile(values: Values, per_mille: int) -> int:
    """Return the least value of the bin in which this share is reached. A doubling has 32 bins."""
    bins = (np.asarray(values + 1, np.float32).view(np.int32) >> 18) - (127 << 5)
    below = 1000 * np.bincount(bins, minlength=1).cumsum()
    found = int(np.searchsorted(below, per_mille * len(values)))
    return int(np.int32((found + (127 << 5)) << 18).view(np.float32)) - 1


def direction_of(x: Any, y: Any) -> Any:
    """Return atan2(y, x) in quarter degrees, by a polynomial that is right to 0.1 degrees."""
    small, large = np.minimum(abs(x), abs(y)), np.maximum(abs(x), abs(y))
    slope = (256 * small + large // 2) // np.maximum(large, 1)
    angle = (slope * (180 * 256 + ((256 - slope) * (56 * 256 + 15 * slope) >> 8)) + 32768) >> 16
    angle = np.where(abs(y) > abs(x), QUARTER_TURN - angle, angle)
    angle = np.where(x < 0, HALF_TURN - angle, angle)
    return np.where(y < 0, -angle, angle) % DIRECTIONS


def _ink(luma: Values, y: Values, x: Values) -> int:
    """Return 1 if the rarer tone is light, else -1. It lies further from its surroundings."""
    around = sum(
        luma[(y + down).clip(0, len(luma) - 1), (x + across).clip(0, luma.shape[1] - 1)]
        for down in (-k.INK_REACH, 0, k.INK_REACH)
        for across in (-k.INK_REACH, 0, k.INK_REACH)
    )
    return 1 if (((9 * luma[y, x] - around) >> 8).astype(np.int64) ** 3).sum() > 0 else -1


def find_edges(image: Values, working: Working, region: Values | None = None) -> Scene:
    planes = planes_of(image, working.factor)[: 3 if working.sees_colour else 1]
    observe.stage("gray", lambda: (planes[0] >> 8).astype(np.uint8))
    inside = held_by(region, working.factor, planes[0].shape)
    wide_x, wide_y = strongest_gradients(planes, SHARP, rim=1)
    around = magnitude_of(wide_x, wide_y)
    gx, gy, magnitude = wide_x[1:-1, 1:-1], wide_y[1:-1, 1:-1], around[1:-1, 1:-1]

    height, width = inside.shape
    y, x = samples.places(height, width, samples.count(height, width))
    y, x = y[inside[y, x]], x[inside[y, x]]
    quartile, top = (percentile(magnitude[y, x], per_mille) for per_mille in (250, 990))
    usual = max(k.FAINTEST_EDGE, min(11 * quartile // 5, top // 3), 7 * top // 100)
    threshold = max(usual * working.edge_gain >> 8, 16)
    ink, grain = _ink(planes[0], y, x), quartile if 100 * quartile > k.GRAIN_PERCENT * top else 0

    along_x = abs(gx) >= abs(gy)
    rise = magnitude - np.where(along_x, around[1:-1, :-2], around[:-2, 1:-1])
    fall = magnitude - np.where(along_x, around[1:-1, 2:], around[2:, 1:-1])
    present = inside & (rise > 0) & (fall >= 0) & (magnitude >= threshold)
    observe.stage("edge", lambda: present * np.uint8(255))
    y, x = at = tuple(np.r_[0, axis] for axis in np.nonzero(present))
    numbers = np.zeros(present.shape, np.int32)
    numbers[present] = np.arange(1, len(x))

    def drop_to(way: int) -> Values:
        """Return the fall to a neighbour. A gradient that has turned round counts as negative."""
        near = y + 1 + way * ~along_x[at], x + 1 + way * along_x[at]
        has_turned = wide_x[near] * gx[at] + wide_y[near] * gy[at] < 0
        return magnitude[at] - np.where(has_turned, -around[near], around[near])

    rise, fall = drop_to(-1), drop_to(1)
    place = np.minimum(PIXEL // 2 * rise // np.maximum(rise + fall, 1), PIXEL // 2 - 1)
    direction, offset = direction_of(gx[at].astype(int), gy[at]), 2 * place + 1 - PIXEL // 2
    edges = Edges(numbers, x, y, direction, along_x[at], offset, magnitude[at] >> 4)
    return Scene(planes[0], inside, edges, ink, grain)
