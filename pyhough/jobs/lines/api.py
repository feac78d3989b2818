"""Lines in a photo, by any of the three methods, and what to do with them."""

import math
from dataclasses import replace
from typing import Any, Literal, NamedTuple, TypedDict, Unpack, overload

import numpy as np
from numpy.typing import NDArray

from pyhough.core import arguments, ranges
from pyhough.core.dispatch import compute
from pyhough.core.hints import DeviceChoice
from pyhough.core.job import Job
from pyhough.core.ranges import ValueRange
from pyhough.core.records import FEWEST_VOTES, LINE, Detection, Lines, default_threshold
from pyhough.core.scaling import Call, for_detector, rule_of
from pyhough.errors import InputError
from pyhough.files import pictures
from pyhough.jobs.classic import gpu as classic_gpu
from pyhough.jobs.classic import reference as classic_reference
from pyhough.jobs.classic.plan import ANGLE_STEP, RADIUS_STEP, Classic
from pyhough.jobs.hough import api as hough
from pyhough.jobs.hough.plan import Search
from pyhough.jobs.lines import gpu, reference
from pyhough.jobs.lines.plan import Demands, Plan, plan_for

METHODS = {
    "refined": Job(
        ("image",),
        reference.find_lines,
        gpu.find_lines,
        report_bytes=gpu.report_bytes,
        finish=gpu.read_lines,
    ),
    "standard": replace(hough.LINES, inputs=("image",)),
    "classic": Job(("image",), classic_reference.find_lines, direct=classic_gpu.find_lines),
}


class LineOptions(NamedTuple):
    """The options of `find_lines`, as the caller gave them."""

    method: str
    edge_threshold: float
    votes: int | None
    max_lines: int | None
    min_theta: float
    max_theta: float
    min_length: float | None
    min_distance: float | None
    rho: float | None
    theta: float | None
    value_range: ValueRange
    is_mask: bool = False
    """The input is an edge mask already, for the standard method."""


class _Options(TypedDict, total=False):
    method: str
    edge_threshold: float
    votes: int | None
    max_lines: int | None
    min_theta: float
    max_theta: float
    min_length: float | None
    min_distance: float | None
    rho: float | None
    theta: float | None
    value_range: ValueRange
    device: DeviceChoice
    stream: Any


@overload
def find_lines(
    image: Any, *, batch: Literal[False] = ..., **options: Unpack[_Options]
) -> Lines: ...
@overload
def find_lines(image: Any, *, batch: Literal[True], **options: Unpack[_Options]) -> list[Lines]: ...
def find_lines(
    image: Any,
    *,
    method: str = "refined",
    edge_threshold: float = 0.2,
    votes: int | None = None,
    max_lines: int | None = 50,
    min_theta: float = 0,
    max_theta: float = math.pi,
    min_length: float | None = None,
    min_distance: float | None = None,
    rho: float | None = None,
    theta: float | None = None,
    value_range: ValueRange = None,
    batch: bool = False,
    device: DeviceChoice = None,
    stream: Any = None,
) -> Lines | list[Lines]:
    """The straight lines of an image, strongest first: rho, theta, votes, x0, y0, x1, y1.

    "refined" gives one sub-pixel segment for each real line, "standard" is `edges` and then
    `hough_lines`, and "classic" is the plain version to port. A higher `edge_threshold`, 0 to 1,
    gives fewer edges. A line needs more than `votes`, and a normal from `min_theta` to `max_theta`
    radians. `min_length` and `min_distance` (between parallel lines) are in pixels, for "refined".
    `rho` and `theta` are the accumulator's steps, for the other two. None suits the image.
    `value_range` is (black, white), or "auto" for the image's extremes; by default it is guessed.

    >>> image = np.zeros((100, 120), np.uint8)
    >>> image[40:] = 200
    >>> [round(rho, 2) for rho in find_lines(image)["rho"].tolist()]
    [39.5]
    """
    options = LineOptions(
        method=method,
        edge_threshold=edge_threshold,
        votes=votes,
        max_lines=max_lines,
        min_theta=min_theta,
        max_theta=max_theta,
        min_length=min_length,
        min_distance=min_distance,
        rho=rho,
        theta=theta,
        value_range=value_range,
    )
    found = detect(image, options, device, stream, batch)
    return [each.lines for each in found] if batch else found[0].lines


def _length(value: Any, name: str) -> float | None:
    return None if value is None else arguments.number(value, name, 0, 1e6)


def _settings(shape: tuple[int, ...], options: LineOptions) -> Plan | Classic | Search:
    edge_threshold = arguments.number(options.edge_threshold, "edge_threshold", 0, 1)
    votes = None if options.votes is None else hough.checked_votes(options.votes, "votes")
    max_lines = hough.checked_max_lines(options.max_lines)
    angles = hough.checked_angles(options.min_theta, options.max_theta)
    rho, theta = options.rho, options.theta

    if options.method == "refined":
        if rho is not None or theta is not None:
            raise InputError("rho and theta are steps of the standard and classic methods")
        min_length = _length(options.min_length, "min_length")
        min_distance = _length(options.min_distance, "min_distance")
        demands = Demands(edge_threshold, votes, max_lines, *angles, min_length, min_distance)
        return plan_for(shape[0], shape[1], demands)
    if options.min_length is not None or options.min_distance is not None:
        raise InputError("min_length and min_distance are options of the refined method")
    if options.method == "classic":
        rho = RADIUS_STEP if rho is None else arguments.positive(rho, "rho")
        theta = ANGLE_STEP if theta is None else arguments.positive(theta, "theta")
        return Classic(edge_threshold, votes, max_lines, rho, theta, *angles)
    steps = 1.0 if rho is None else rho, math.pi / 180 if theta is None else theta
    return Search(
        hough.checked_grid(shape, *steps, *angles),
        threshold=FEWEST_VOTES if votes is None else votes,
        max_lines=max_lines,
        edge_threshold=None if options.is_mask else edge_threshold,
    )


def _strong(found: Detection) -> Detection:
    return found._replace(
        lines=found.lines[found.lines["votes"] > default_threshold(found.best_votes)]
    )


def detect(
    image: Any, options: LineOptions, device: DeviceChoice, stream: Any = None, batch: bool = False
) -> list[Detection]:
    """`find_lines` for each image, with the figures and the frame that the command line shows."""
    job = METHODS[arguments.choice(options.method, "method", METHODS)]
    if options.is_mask:
        image = arguments.mask(image, "mask", batch)
    else:
        image = arguments.image(image, "image", batch, options.value_range)
    call: Call = job, (image,), (_settings(arguments.size_of(image, batch), options),)
    if not options.is_mask:
        call = for_detector(*call, options.value_range)
    found = compute(*call, (), device, None, stream, batch)
    found = found if batch else [found]
    if options.method == "standard" and options.votes is None:
        return [_strong(each) for each in found]
    return found


def _listed(lines: Any) -> Any:
    is_records = isinstance(lines, list | tuple) and all(isinstance(a, np.void) for a in lines)
    return lines if is_records else ()


def _checked_lines(lines: Any, fields: tuple[str, ...]) -> Lines:
    if isinstance(lines, list | tuple) and not lines:
        return np.empty(0, LINE)
    lines = np.atleast_1d(lines if isinstance(lines, np.ndarray | np.void) else _listed(lines))
    if not set(fields) <= set(lines.dtype.names or ()):
        raise InputError(f"lines must be a result of find_lines, with {', '.join(fields)}")
    if not all(np.isfinite(lines[field]).all() for field in fields):
        raise InputError("lines contains NaN or infinity")
    return lines


def skew(lines: Lines) -> float:
    """How far the picture is turned counter-clockwise as seen, in degrees; nan if unknown.

    Turn it back by this much to level it. It is the median tilt of the lines within 45 degrees of
    horizontal.

    >>> round(skew(np.array([np.radians(88)], [("theta", "f4")])), 3)
    2.0
    """
    theta = _checked_lines(lines, ("theta",))["theta"].astype(float)
    turns = 90 - np.degrees(theta) % 180
    turns = np.sort(turns[abs(turns) <= 45])
    middle = turns[(len(turns) - 1) // 2 : len(turns) // 2 + 1]  # np.median is slow to import
    return float(middle.mean()) if len(turns) else math.nan


def draw_lines(image: Any, lines: Lines, *, value_range: ValueRange = None) -> NDArray[np.uint8]:
    """An (h, w, 3) uint8 copy of the image on the host, with the lines' segments drawn on it.

    The picture is scaled as `find_lines` scales it.
    """
    segments = _checked_lines(lines, ("x0", "y0", "x1", "y1"))
    host = np.asarray(arguments.image(image, value_range=value_range))
    (pixels,) = ranges.scaled([host], rule_of(value_range))
    return pictures.overlay(pixels, segments)
