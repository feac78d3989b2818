"""`find_lines`, which chooses among three jobs: lines/, hough/ and classic/."""

import math
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyhough.engine.execute import execute
from pyhough.engine.request import DeviceChoice, Job, Report, Request
from pyhough.errors import InputError
from pyhough.jobs.classic import gpu as classic_gpu
from pyhough.jobs.classic import reference as classic_reference
from pyhough.jobs.classic.plan import ANGLE_STEP, RADIUS_STEP, Classic
from pyhough.jobs.count.api import count_nonzero
from pyhough.jobs.edges.api_canny import checked_settings
from pyhough.jobs.edges.plan import Canny
from pyhough.jobs.hough import api as hough
from pyhough.jobs.hough.plan import Search
from pyhough.jobs.lines import gpu, reference
from pyhough.jobs.lines.plan import Bounds, Demands, Plan, plan_for, with_margin
from pyhough.jobs.records import FEWEST_VOTES, Detection, Lines, default_threshold, records_of
from pyhough.pictures import arguments, drawing, regions
from pyhough.pictures.arguments import Array
from pyhough.pictures.pixels import as_mask
from pyhough.pictures.ranges import ValueRange, rule_for

METHODS = {
    "refined": Job(
        ("image",),
        gpu.find_lines,
        reference.find_lines,
        report=Report("lines", gpu.report_bytes, gpu.read_lines, gpu.find_many_lines),
    ),
    "standard": replace(hough.LINES, inputs=("image",)),
    "classic": Job(
        ("image",),
        None,
        classic_reference.find_lines,
        report=Report("lines", without_limit=classic_gpu.find_lines),
    ),
}

_AGREEMENT = 1.0  # Lines agree on a skew if they lie within this many degrees of it.

CannyChoice = tuple[float, float] | Literal["auto"] | None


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
    max_gap: float | None
    region: Any
    canny: CannyChoice
    rho: float | None
    theta: float | None
    value_range: ValueRange
    is_mask: bool = False
    """The input is one edge mask, for the standard method."""


def find_lines(
    image: Any,
    *,
    method: str = "refined",
    edge_threshold: float = 0.2,
    votes: int | None = None,
    max_lines: int | None = None,
    min_theta: float = 0,
    max_theta: float = math.pi,
    min_length: float | None = None,
    min_distance: float | None = None,
    max_gap: float | None = None,
    region: Any = None,
    canny: CannyChoice = None,
    rho: float | None = None,
    theta: float | None = None,
    value_range: ValueRange = None,
    batch: bool = False,
    device: DeviceChoice = None,
    stream: Any = None,
) -> Any:
    """Find an image's long lines, strongest first: rho, theta, votes, x0, y0, x1, y1 and width.

    For every straight edge, short ones too, use `find_segments`. The result is (n,) records, in
    pixels and radians. The width is a stroke's, or 0 for a step; only "refined" has it. An option
    of None suits the image.

    image: (h, w) gray, or (h, w, 3 or 4) RGB or RGBA.
    method: "refined" gives one sub-pixel segment for each real line. "standard" is `edges` and then
        `hough_lines`, and "classic" is the plain version to port.
    edge_threshold: 0 to 1. A higher one gives fewer edges.
    votes, max_lines: a line needs more than `votes`, and only the strongest `max_lines` are kept.
    min_theta, max_theta: the range of a line's normal, in radians. 0 is a vertical line.
    region: an (h, w) mask. Edges outside it do not count, and its own outline is no edge.
    min_length, min_distance: for "refined", the shortest line and the least gap between parallel
        ones, in pixels.
    max_gap: for "refined", pieces in line are joined across gaps up to this many pixels, and no
        longer ones.
    canny: for "standard", take the edges from `canny`, with (low, high) or "auto" thresholds.
    rho, theta: for "standard" and "classic", the accumulator's steps, in pixels and in radians.
    value_range: (black, white), or "auto" for the image's extremes. By default it is guessed.
    batch, device, stream: as for every job; see help(pyhough).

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
        max_gap=max_gap,
        region=region,
        canny=canny,
        rho=rho,
        theta=theta,
        value_range=value_range,
    )
    return records_of(detect(image, options, device, stream, batch), batch)


def _bounds(region: Array, stream: Any) -> Bounds:
    """Return the bounds of a region's pixels, or of the whole region if it has none."""
    if isinstance(region, np.ndarray):
        inside = as_mask(region)
        rows, columns = inside.any(1), inside.any(0)
    else:
        planes = [region] if region.ndim == 2 else [region[..., colour] for colour in range(3)]
        rows = np.any([count_nonzero(plane, batch=True, stream=stream) for plane in planes], 0)
        columns = np.any([count_nonzero(plane.T, batch=True, stream=stream) for plane in planes], 0)
    y, x = np.flatnonzero(rows), np.flatnonzero(columns)
    if not len(y):
        return 0, region.shape[0], 0, region.shape[1]
    return int(y[0]), int(y[-1]) + 1, int(x[0]), int(x[-1]) + 1


def _canny(choice: Any) -> Canny:
    if isinstance(choice, str) and choice == "auto":
        return checked_settings(None, None)
    if not isinstance(choice, tuple | list) or len(choice) != 2:
        raise InputError(f"canny must be (low, high) or 'auto', not {choice!r}")
    return checked_settings(*choice)


def _settings(
    shape: tuple[int, ...], options: LineOptions, region: Array | None, stream: Any
) -> Plan | Classic | Search:
    edge_threshold = arguments.number(options.edge_threshold, "edge_threshold", 0, 1)
    votes = None if options.votes is None else hough.checked_votes(options.votes, "votes")
    max_lines = hough.checked_max_lines(options.max_lines)
    angles = hough.checked_angles(options.min_theta, options.max_theta)
    rho, theta = options.rho, options.theta

    if options.canny is not None and options.method != "standard":
        raise InputError("canny is an option of the standard method")
    if options.method == "refined":
        if rho is not None or theta is not None:
            raise InputError("rho and theta are steps of the standard and classic methods")
        demands = Demands(
            edge_threshold,
            votes,
            max_lines,
            *angles,
            arguments.length(options.min_length, "min_length"),
            arguments.length(options.min_distance, "min_distance"),
            arguments.length(options.max_gap, "max_gap"),
        )
        whole = 0, shape[0], 0, shape[1]
        return plan_for(
            whole if region is None else with_margin(_bounds(region, stream), *shape), demands
        )
    if not (options.min_length is options.min_distance is options.max_gap is None):
        raise InputError("min_length, min_distance and max_gap are options of the refined method")
    if options.method == "classic":
        rho = RADIUS_STEP if rho is None else arguments.positive(rho, "rho")
        theta = ANGLE_STEP if theta is None else arguments.positive(theta, "theta")
        return Classic(edge_threshold, votes, max_lines, rho, theta, *angles)
    steps = 1.0 if rho is None else rho, math.pi / 180 if theta is None else theta
    edges = edge_threshold if options.canny is None else _canny(options.canny)
    return Search(
        hough.checked_lattice(shape, *steps, *angles),
        threshold=FEWEST_VOTES if votes is None else votes,
        max_lines=max_lines,
        edges=None if options.is_mask else edges,
    )


def _strong(found: Detection) -> Detection:
    is_strong = found.records["votes"] > default_threshold(found.best_votes)
    return found._replace(records=found.records[is_strong])


def detect(
    image: Any, options: LineOptions, device: DeviceChoice, stream: Any = None, batch: bool = False
) -> list[Detection]:
    """Do as `find_lines` does, and keep the figures and the frame that the command shows."""
    job = METHODS[arguments.choice(options.method, "method", METHODS)]
    if options.is_mask:
        image = arguments.image(arguments.as_meant(image), "mask", batch)
    else:
        image = arguments.image(image, "image", batch)
    region = regions.checked(options.region, image, batch)
    settings = _settings(arguments.size_of(image, batch), options, region, stream)
    is_deep = options.method == "refined"
    rule = None if options.is_mask else rule_for([image], options.value_range, is_deep)
    inputs = regions.beside(image, region, batch)
    request = Request(
        job, inputs, (settings,), rule=rule, batch=batch, device=device, stream=stream
    )
    found = execute(request)
    if options.method == "standard" and options.votes is None:
        return [_strong(each) for each in found]
    return found


def skew(lines: Lines) -> float:
    """Return how far the picture is turned counter-clockwise as seen, in degrees.

    It is the median tilt of the lines within 45 degrees of horizontal, or nan unless most of them
    lie within a degree of that. For a scanned page use `page_skew`, which is far more reliable.

    lines: the records that `find_lines` or `find_segments` gave.

    >>> round(skew(np.array([np.radians(88)], [("theta", "f4")])), 3)
    2.0
    """
    theta = arguments.records(lines, "lines", ("theta",))["theta"].astype(float)
    turns = 90 - np.degrees(theta) % 180
    turns = np.sort(turns[abs(turns) <= 45])
    if not len(turns):
        return math.nan
    # np.median is slow to import.
    median = float(turns[(len(turns) - 1) // 2 : len(turns) // 2 + 1].mean())
    return median if 2 * (abs(turns - median) <= _AGREEMENT).sum() > len(turns) else math.nan


def draw_lines(image: Any, lines: Lines, *, value_range: ValueRange = None) -> NDArray[np.uint8]:
    """Draw the lines' segments on a copy of the image: (h, w, 3) uint8, on the host.

    image: (h, w) gray, or (h, w, 3 or 4) RGB or RGBA.
    lines: the records that `find_lines`, `find_segments` or `hough_lines` gave.
    value_range: (black, white), or "auto" for the image's extremes. By default it is guessed.
    """
    segments = arguments.records(lines, "lines", ("x0", "y0", "x1", "y1"))
    return np.asarray(drawing.overlay(arguments.as_seen(image, value_range), segments))
