"""The standard Hough transform of an edge mask."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough.engine.execute import execute
from pyhough.engine.request import DeviceChoice, Job, Report, Request
from pyhough.errors import InputError
from pyhough.jobs.hough import gpu, gpu_peaks, reference
from pyhough.jobs.hough.plan import Lattice, Search, lattice_for
from pyhough.jobs.records import records_of
from pyhough.pictures import arguments

LINES = Job(
    ("mask",),
    gpu.find_lines,
    reference.find_lines,
    takes_stacks=True,
    report=Report("lines", gpu.report_bytes, gpu.read_lines, gpu.find_many_lines),
)
_ACCUMULATOR = Job(
    ("mask",),
    gpu_peaks.accumulator,
    reference.accumulator,
    takes_stacks=True,
)
Steps = NDArray[np.float32]
_MOST = 2**31 - 1  # No count of votes or lines is larger.


def checked_angles(min_theta: Any, max_theta: Any) -> tuple[float, float]:
    low = arguments.number(min_theta, "min_theta", -1000, 1000)
    high = arguments.number(max_theta, "max_theta", -1000, 1000)
    if high < low:
        raise InputError(f"max_theta ({high:g}) is below min_theta ({low:g})")
    return low, high


def checked_lattice(
    shape: tuple[int, ...], rho: Any, theta: Any, min_theta: Any, max_theta: Any
) -> Lattice:
    steps = arguments.positive(rho, "rho"), arguments.positive(theta, "theta")
    return lattice_for(shape[0], shape[1], *steps, *checked_angles(min_theta, max_theta))


def checked_votes(votes: Any, name: str) -> int:
    return min(int(arguments.number(votes, name, 0)), _MOST)


def checked_max_lines(max_lines: Any) -> int | None:
    return None if max_lines is None else min(arguments.integer(max_lines, "max_lines", 1), _MOST)


def _search(
    shape: tuple[int, ...], rho: Any, theta: Any, low: Any, high: Any, threshold: Any, most: Any
) -> Search:
    lattice = checked_lattice(shape, rho, theta, low, high)
    return Search(lattice, checked_votes(threshold, "threshold"), checked_max_lines(most))


# Checking these again would be a tenth of a small call's time.
_remembered_search = lru_cache(maxsize=16, typed=True)(_search)


def hough_lines(
    mask: Any,
    rho: float = 1.0,
    theta: float = math.pi / 180,
    threshold: int = 100,
    *,
    min_theta: float = 0,
    max_theta: float = math.pi,
    max_lines: int | None = None,
    batch: bool = False,
    device: DeviceChoice = None,
    stream: Any = None,
) -> Any:
    """Return a mask's lines, strongest first, as cv2.HoughLines finds them.

    The result is (n,) records of rho, theta, votes, x0, y0, x1, y1, with the ends on the border.

    mask: (h, w), of any type. Each pixel that is not zero votes.
    rho, theta: the accumulator's steps, in pixels and in radians.
    threshold: a line needs more votes than this.
    min_theta, max_theta: the range of a line's normal, in radians. 0 is a vertical line.
    max_lines: keep only the first so many.
    batch, device, stream: as for every job; see help(pyhough).

    >>> mask = np.zeros((50, 200), bool)
    >>> mask[30] = True
    >>> hough_lines(mask)[["rho", "votes", "x0", "x1"]].tolist()
    [(30.0, 200, 0.0, 199.0)]
    """
    mask = arguments.image(arguments.as_meant(mask), "mask", batch)
    options = arguments.size_of(mask, batch), rho, theta, min_theta, max_theta, threshold, max_lines
    try:
        search = _remembered_search(*options)
    except TypeError:  # An option is not hashable.
        search = _search(*options)
    # Keywords would add a microsecond to the quickest of the detectors.
    request = Request(LINES, (mask,), (search,), (), batch, device, stream)
    return records_of(execute(request), batch)


def hough_accumulator(
    mask: Any,
    rho: float = 1.0,
    theta: float = math.pi / 180,
    *,
    min_theta: float = 0,
    max_theta: float = math.pi,
    batch: bool = False,
    device: DeviceChoice = None,
    out: Any = None,
    stream: Any = None,
) -> tuple[Any, Steps, Steps]:
    """Return (votes, thetas, rhos), where the int32 votes[i, j] is for thetas[i] and rhos[j].

    mask: (h, w), of any type. Each pixel that is not zero votes.
    rho, theta: the accumulator's steps, in pixels and in radians.
    min_theta, max_theta: the range of a line's normal, in radians. 0 is a vertical line.
    batch, device, out, stream: as for every job; see help(pyhough).

    >>> votes, thetas, rhos = hough_accumulator(np.ones((1, 9), bool))
    >>> votes.shape, int(votes[90, rhos == 0][0])
    ((180, 21), 9)
    """
    mask = arguments.image(arguments.as_meant(mask), "mask", batch)
    lattice = checked_lattice(arguments.size_of(mask, batch), rho, theta, min_theta, max_theta)
    outputs = (("accumulator", (lattice.angles, lattice.radii), np.dtype(np.int32)),)
    request = Request(
        _ACCUMULATOR,
        (mask,),
        (lattice,),
        outputs,
        batch=batch,
        device=device,
        out=out,
        stream=stream,
    )
    return execute(request), lattice.thetas(), lattice.rhos()
