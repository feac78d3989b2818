"""The record of a line, and what a detector returns."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyhough.kernels.common import LINE

Lines = NDArray[np.void]

# With no threshold from the user, the standard and classic methods keep the peaks above this share
# of the strongest cell, and above this many votes.
VOTE_SHARE = 0.5
FEWEST_VOTES = 10


class Detection(NamedTuple):
    """Lines, circles or a skew, and the figures that explain why there are none."""

    records: NDArray[np.void]
    edges: int
    best_votes: int
    frame: NDArray[np.uint8] | None = None
    """The classic method's rendering."""


def records_of(found: Sequence[Detection], batch: bool) -> Any:
    """Return what a public function gives: one image's records, or a list of them."""
    return [each.records for each in found] if batch else found[0].records


def default_threshold(best_votes: int) -> int:
    return max(FEWEST_VOTES, int(VOTE_SHARE * best_votes))


def in_angle_range(theta: Any, low: float, high: float) -> Any:
    """Say whether theta, give or take half turns, lies from low to high."""
    return (theta - low) % np.pi <= high - low


def reachable_angles(low: float, high: float) -> tuple[float, float]:
    """No measured line has exactly a given angle, so a single one stands for a degree around it."""
    slack = np.pi / 360 if low == high else 0
    return low - slack, high + slack


def spanning(
    rho: NDArray[Any], theta: NDArray[Any], votes: NDArray[Any], height: int, width: int
) -> Lines:
    """Lines whose end points are on the image's border."""
    lines = np.empty(len(rho), LINE)
    lines["rho"], lines["theta"], lines["votes"] = rho, theta, votes
    rho, theta = lines["rho"].astype(float), lines["theta"].astype(float)
    cos, sin = np.cos(theta), np.sin(theta)
    axes = (("x", rho * cos, sin, width), ("y", rho * sin, -cos, height))
    near, far = np.full(len(rho), -np.inf), np.full(len(rho), np.inf)
    for _, origin, direction, size in axes:
        moves = abs(direction) >= 1e-6
        ends = np.stack([-origin, size - 1 - origin])[:, moves] / direction[moves]
        near[moves] = np.maximum(near[moves], ends.min(0))
        far[moves] = np.minimum(far[moves], ends.max(0))
    missed = near > far  # Rounding took the line past a corner.
    near[missed] = far[missed] = (near[missed] + far[missed]) / 2
    for axis, origin, direction, size in axes:
        lines[axis + "0"] = np.clip(origin + near * direction, 0, size - 1)
        lines[axis + "1"] = np.clip(origin + far * direction, 0, size - 1)
    return lines
