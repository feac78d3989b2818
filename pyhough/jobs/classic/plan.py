"""The classic method's accumulator, and its steps on the host."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyhough.errors import InputError
from pyhough.jobs.records import (
    Lines,
    default_threshold,
    in_angle_range,
    reachable_angles,
    spanning,
)
from pyhough.pictures.limits import check_accumulator_size

ANGLE_STEP, RADIUS_STEP = 0.001, 2.0
# A peak is the strongest cell within this many radians and radii.
PEAK_RADIANS, PEAK_RADII = 0.03, 4


class Classic(NamedTuple):
    edge_threshold: float
    votes: int | None
    max_lines: int | None
    radius_step: float
    angle_step: float
    min_theta: float
    max_theta: float

    def ticks(self, height: int, width: int) -> tuple[int, int]:
        """Return how many angles cover a full turn, and how many radii cover the image."""
        angles = 2 * math.pi / self.angle_step
        radii = math.hypot(width, height) / self.radius_step
        check_accumulator_size(angles, radii)
        if max(angles, radii + 1) > 65535:
            raise InputError(
                "the classic method has 65,535 angles and radii at most; "
                "use a larger rho or theta step"
            )
        return math.ceil(angles), math.ceil(radii) + 1


def list_edges(edge: NDArray[np.uint8]) -> NDArray[np.uint32]:
    y, x = np.nonzero(edge)
    return (x << 16 | y).astype(np.uint32)


def _turn(listed: NDArray[np.int64], settings: Classic) -> NDArray[np.floating]:
    return listed * float(np.float32(settings.angle_step))


def list_peaks(accumulator: NDArray[np.uint32], settings: Classic) -> NDArray[np.uint32]:
    """Return the local maxima above the threshold, strongest first, as angle << 16 | radius."""
    radii, angles = accumulator.shape
    threshold = settings.votes
    if threshold is None:
        threshold = default_threshold(int(accumulator.max()))
    r, a = np.nonzero(accumulator > threshold)
    # A line through the origin is in both half turns.
    angle_range = reachable_angles(settings.min_theta, settings.max_theta)
    keep = ((r > 0) | (a < angles // 2)) & in_angle_range(_turn(a, settings), *angle_range)
    r, a = r[keep], a[keep]

    reach = max(1, round(PEAK_RADIANS / settings.angle_step))
    window = [(i, j) for i in range(-PEAK_RADII, PEAK_RADII + 1) for j in range(-reach, reach + 1)]
    for dr, da in sorted(window, key=lambda step: abs(step[0]) + abs(step[1]))[1:]:
        other_r, other_a = r + dr, a + da
        crosses = (other_r < 0) | ((other_r == 0) & (other_a % angles >= angles // 2))
        other_r = np.minimum(abs(other_r), radii - 1)
        other_a = (other_a + crosses * (angles // 2)) % angles
        here, other = accumulator[r, a], accumulator[other_r, other_a]
        # Of equal cells, the first in memory wins.
        keep = (here > other) | ((here == other) & (r * angles + a <= other_r * angles + other_a))
        r, a = r[keep], a[keep]

    order = np.argsort(-accumulator[r, a].astype(np.int64), kind="stable")[: settings.max_lines]
    return (a[order] << 16 | r[order]).astype(np.uint32)


def describe(
    peaks: NDArray[np.uint32],
    accumulator: NDArray[np.uint32],
    settings: Classic,
    height: int,
    width: int,
) -> Lines:
    """Return the peaks in the standard convention, where theta is under half a turn."""
    a, r = (peaks >> 16).astype(np.int64), peaks & 0xFFFF
    theta, rho = _turn(a, settings), r * float(np.float32(settings.radius_step))
    far_side = theta >= np.pi
    rho = np.where(far_side, 0 - rho, rho)
    theta = np.where(far_side, theta - np.pi, theta)
    return spanning(rho, theta, accumulator[r, a], height, width)
