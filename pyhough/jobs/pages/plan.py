"""The settings for pages, and the steps on the host. docs/jobs/pages.md gives the method."""

import math
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyhough.jobs.edges.plan import Working, shrink_factor
from pyhough.jobs.records import Detection
from pyhough.kernels.libpages import (
    COARSE_ANGLES,
    FINE_ANGLES,
    FINE_PER_COARSE,
    FINE_TURN,
    LEAST_RISE,
    PEAK_REACH,
    PLACE_BITS,
    TILE_BINS,
    Turn,
)
from pyhough.pictures.limits import check_image_size

SKEW = np.dtype([("skew", "f8"), ("confidence", "f8")])
LEAST_CONFIDENCE = 1.4  # Noise and textures reach 1.2.
_WORKING_DIAGONAL, _EDGE_GAIN = 3200, 512
_RIGHT_ANGLE = COARSE_ANGLES // 2
_NEAR_COARSE = np.arange(-4, 5)
_NEAR_FINE = (np.arange(FINE_ANGLES) - FINE_ANGLES // 2) / FINE_PER_COARSE


@lru_cache(maxsize=16)
def as_table(fill: tuple[float, ...]) -> NDArray[np.float64]:
    return np.array(fill, float)


def _about_the_middle(
    source: tuple[int, int], result: tuple[int, int], matrix: list[list[float]]
) -> Turn:
    check_image_size("the result", *result)
    steps = [[round(entry * 2**PLACE_BITS) for entry in row] for row in matrix]
    origins = [
        (((side - 1) << PLACE_BITS) - per_x * (result[1] - 1) - per_y * (result[0] - 1)) // 2
        for side, (per_x, per_y) in zip(source[::-1], steps, strict=True)
    ]
    (x_per_x, x_per_y), (y_per_x, y_per_y) = steps
    return Turn(result[0], result[1], origins[0], origins[1], x_per_x, x_per_y, y_per_x, y_per_y)


def turning_back(
    page: tuple[int, int], canvas: tuple[int, int], degrees: float, tallness: float
) -> Turn:
    """Return the turn that undoes a skew. `tallness` is a pixel's height over its width."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return _about_the_middle(page, canvas, [[cos, sin * tallness], [-sin / tallness, cos]])


class Plan(NamedTuple):
    squaring: Turn | None
    """The stretch that makes the pixels square, if they are not."""
    working: Working
    max_angle: float
    coarse_reach: int
    bins: int
    """The length of a profile over the whole page. The page's corner falls in its middle."""


def plan_for(height: int, width: int, max_angle: float, tallness: float) -> Plan:
    squaring = None
    if tallness != 1:
        down, across = max(tallness, 1), max(1 / tallness, 1)
        size = round(height * down), round(width * across)
        squaring = _about_the_middle((height, width), size, [[1 / across, 0], [0, 1 / down]])
        height, width = size
    factor = shrink_factor(height, width, _WORKING_DIAGONAL)
    working = Working.of(height, width, factor, _EDGE_GAIN, sees_colour=False)
    bins = 2 * (math.ceil(math.hypot(working.height, working.width)) + TILE_BINS)
    return Plan(squaring, working, max_angle, math.ceil(max_angle * _RIGHT_ANGLE / 90), bins)


@cache
def _searched(coarse_reach: int) -> NDArray[np.intp]:
    off = (np.arange(COARSE_ANGLES) + _RIGHT_ANGLE // 2) % _RIGHT_ANGLE - _RIGHT_ANGLE // 2
    return np.flatnonzero(abs(off) <= coarse_reach)


def best_coarse_angle(coarse: NDArray[Any], plan: Plan) -> int:
    angles = _searched(plan.coarse_reach)
    return int(angles[coarse[angles].argmax()])


def _rise(coarse: NDArray[Any], best: int) -> int:
    """Return how far an angle's energy stands above that of the angles 4 degrees away."""
    beside = int(coarse[best - PEAK_REACH]) + int(coarse[(best + PEAK_REACH) % COARSE_ANGLES])
    return int(coarse[best]) - beside // 2


def letters_decide(coarse: NDArray[Any], plan: Plan) -> bool:
    """Say whether the letters alone have a clear peak, so that rules need not count."""
    mean = int(coarse.sum()) // COARSE_ANGLES
    return _rise(coarse, best_coarse_angle(coarse, plan)) > max(3 * mean // 5, 2 * LEAST_RISE)


def _best_fine_angle(coarse: NDArray[Any], best: int, fine: NDArray[Any]) -> int:
    """Choose among the fine peaks with the help of the tiles.

    Columns whose rows are out of step line up at a wrong angle, but only over the whole page.
    """
    near = coarse.take(best + _NEAR_COARSE, mode="wrap")
    heights = np.interp(_NEAR_FINE, _NEAR_COARSE, near) * fine
    heights[1:] *= fine[1:] > fine[:-1]
    heights[:-1] *= fine[:-1] >= fine[1:]
    return int(heights.argmax())


def turns_in_integers(dtype: np.dtype[Any], channels: int) -> bool:
    return dtype == np.uint8 and channels < 4


def judged(coarse: NDArray[Any], fine: NDArray[Any], plan: Plan) -> Detection:
    """Return the skew, from the angles' energies. It is nan unless they have one sharp peak."""
    best = best_coarse_angle(coarse, plan)
    top, usual = _best_fine_angle(coarse, best, fine), int(np.sort(coarse)[COARSE_ANGLES // 2])
    confidence = 1 + max(_rise(coarse, best), 0) / max(usual, LEAST_RISE / (LEAST_CONFIDENCE - 1))
    skew = math.nan
    if confidence >= LEAST_CONFIDENCE and 0 < top < FINE_ANGLES - 1:
        before, peak, after = fine[top - 1 : top + 2].tolist()
        step = (
            FINE_PER_COARSE * best
            + top
            - FINE_ANGLES // 2
            + (after - before) / (2 * (2 * peak - before - after))
        )
        skew = (45 - step * 360 / FINE_TURN) % 90 - 45
    return Detection(
        np.array([(skew if abs(skew) <= plan.max_angle else math.nan, confidence)], SKEW), 0, 0
    )
