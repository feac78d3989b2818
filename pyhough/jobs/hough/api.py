"""The standard Hough transform of an edge mask."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough.core import arguments
from pyhough.core.dispatch import DeviceChoice, Job, compute
from pyhough.core.records import Lines
from pyhough.errors import InputError
from pyhough.jobs.hough import gpu as pipeline
from pyhough.jobs.hough import reference
from pyhough.jobs.hough.plan import Grid, grid_for

LINES_IN_MASK = Job(pipeline.lines_in_mask, reference.lines_in_mask, ("mask",))
_ACCUMULATOR = Job(pipeline.accumulator, reference.accumulator, ("mask",))
_MOST = 2**31 - 1  # beyond any count of votes or lines


def checked_angles(min_theta: Any, max_theta: Any) -> tuple[float, float]:
    low = arguments.number(min_theta, "min_theta", -1000, 1000)
    high = arguments.number(max_theta, "max_theta", -1000, 1000)
    if high < low:
        raise InputError(f"max_theta ({high:g}) is below min_theta ({low:g})")
    return low, high


def checked_grid(
    shape: tuple[int, ...], rho: Any, theta: Any, min_theta: Any, max_theta: Any
) -> Grid:
    steps = arguments.positive(rho, "rho"), arguments.positive(theta, "theta")
    return grid_for(shape[0], shape[1], *steps, *checked_angles(min_theta, max_theta))


def checked_votes(votes: Any, name: str) -> int:
    return min(int(arguments.number(votes, name, 0)), _MOST)


def checked_max_lines(max_lines: Any) -> int | None:
    return None if max_lines is None else min(arguments.integer(max_lines, "max_lines", 1), _MOST)


def _settings(
    shape: tuple[int, ...], rho: Any, theta: Any, low: Any, high: Any, threshold: Any, most: Any
) -> tuple[Grid, int, int | None]:
    grid = checked_grid(shape, rho, theta, low, high)
    return grid, checked_votes(threshold, "threshold"), checked_max_lines(most)


# Checking these again would be a tenth of a small call's time.
_remembered_settings = lru_cache(maxsize=16, typed=True)(_settings)


def hough_lines(
    mask: Any,
    rho: float = 1.0,
    theta: float = math.pi / 180,
    threshold: int = 100,
    *,
    min_theta: float = 0,
    max_theta: float = math.pi,
    max_lines: int | None = None,
    device: DeviceChoice = None,
    stream: Any = None,
) -> Lines:
    """The lines with more than `threshold` votes, strongest first, as cv2.HoughLines finds them.

    Each nonzero pixel of the (h, w) mask votes. `rho` is the step in pixels and `theta` in radians.

    >>> mask = np.zeros((50, 200), bool)
    >>> mask[30] = True
    >>> hough_lines(mask)[["rho", "votes", "x0", "x1"]].tolist()
    [(30.0, 200, 0.0, 199.0)]
    """
    mask = arguments.mask(mask)
    options = mask.shape, rho, theta, min_theta, max_theta, threshold, max_lines
    try:
        settings = _remembered_settings(*options)
    except TypeError:  # an option is not hashable
        settings = _settings(*options)
    return compute(LINES_IN_MASK, (mask,), settings, (), device, None, stream).lines


def hough_accumulator(
    mask: Any,
    rho: float = 1.0,
    theta: float = math.pi / 180,
    *,
    min_theta: float = 0,
    max_theta: float = math.pi,
    device: DeviceChoice = None,
    out: Any = None,
    stream: Any = None,
) -> tuple[Any, NDArray[np.float32], NDArray[np.float32]]:
    """(votes, thetas, rhos), where the int32 votes[i, j] is for thetas[i] and rhos[j].

    >>> votes, thetas, rhos = hough_accumulator(np.ones((1, 9), bool))
    >>> votes.shape, int(votes[90, rhos == 0][0])
    ((180, 21), 9)
    """
    mask = arguments.mask(mask)
    grid = checked_grid(mask.shape, rho, theta, min_theta, max_theta)
    outputs = (("accumulator", (grid.angles, grid.radii), np.dtype(np.int32)),)
    votes = compute(_ACCUMULATOR, (mask,), (grid,), outputs, device, out, stream)
    return votes, grid.thetas(), grid.rhos()
