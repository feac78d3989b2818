"""Lines in a photo, by any of the three methods, and what to do with them."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough.core import arguments
from pyhough.core.dispatch import DeviceChoice, Job, compute
from pyhough.core.records import FEWEST_VOTES, LINE, Detection, Lines, default_threshold
from pyhough.errors import InputError
from pyhough.files import pictures
from pyhough.jobs.classic import gpu as classic
from pyhough.jobs.classic import reference as classic_reference
from pyhough.jobs.classic.plan import ANGLE_STEP, RADIUS_STEP, Classic
from pyhough.jobs.hough import api as hough
from pyhough.jobs.hough import gpu as standard
from pyhough.jobs.hough import reference as standard_reference
from pyhough.jobs.lines import gpu as refined
from pyhough.jobs.lines import reference as refined_reference
from pyhough.jobs.lines.plan import plan_for

METHODS = {
    "refined": Job(refined.find_lines, refined_reference.find_lines, ("image",)),
    "standard": Job(standard.lines_in_image, standard_reference.lines_in_image, ("image",)),
    "classic": Job(classic.find_lines, classic_reference.find_lines, ("image",)),
}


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
    device: DeviceChoice = None,
    stream: Any = None,
) -> Lines:
    """The straight lines of an image, strongest first: rho, theta, votes, x0, y0, x1, y1.

    "refined" gives one sub-pixel segment for each real line, "standard" is `edges` and then
    `hough_lines`, and "classic" is the C program's sequence. A higher `edge_threshold`, 0 to 1,
    gives fewer edges. A line needs more than `votes`, and a normal from `min_theta` to `max_theta`
    radians. `min_length` and `min_distance` (between parallel lines) are in pixels, for "refined".
    `rho` and `theta` are the accumulator's steps, for the other two. None suits the image.

    >>> image = np.zeros((100, 120), np.uint8)
    >>> image[40:] = 200
    >>> [round(rho, 2) for rho in find_lines(image)["rho"].tolist()]
    [39.5]
    """
    return detect(
        image, method, edge_threshold, votes, max_lines, min_theta, max_theta,
        min_length, min_distance, rho, theta, device, stream,
    ).lines  # fmt: skip


def detect(
    image: Any,
    method: str,
    edge_threshold: float,
    votes: int | None,
    max_lines: int | None,
    min_theta: float,
    max_theta: float,
    min_length: float | None,
    min_distance: float | None,
    rho: float | None,
    theta: float | None,
    device: DeviceChoice,
    stream: Any = None,
    *,
    is_mask: bool = False,
) -> Detection:
    """`find_lines`, with the figures and the frame that the command line shows."""
    job = METHODS[arguments.choice(method, "method", METHODS)]
    image = arguments.mask(image) if is_mask else arguments.image(image)
    edge_threshold = arguments.number(edge_threshold, "edge_threshold", 0, 1)
    votes = None if votes is None else hough.checked_votes(votes, "votes")
    max_lines = hough.checked_max_lines(max_lines)
    angles = hough.checked_angles(min_theta, max_theta)
    if method == "refined" and (rho, theta) != (None, None):
        raise InputError("rho and theta are steps of the standard and classic methods")
    if method != "refined" and (min_length, min_distance) != (None, None):
        raise InputError("min_length and min_distance are options of the refined method")

    settings: tuple[Any, ...]
    if method == "refined":
        if min_length is not None:
            min_length = arguments.number(min_length, "min_length", 0, 1e6)
        if min_distance is not None:
            min_distance = arguments.number(min_distance, "min_distance", 0, 1e6)
        options = edge_threshold, votes, max_lines, *angles, min_length, min_distance
        settings = (plan_for(*image.shape[:2], *options),)
    elif method == "classic":
        rho = RADIUS_STEP if rho is None else arguments.positive(rho, "rho")
        theta = ANGLE_STEP if theta is None else arguments.positive(theta, "theta")
        settings = (Classic(edge_threshold, votes, max_lines, rho, theta, *angles),)
    else:
        steps = 1.0 if rho is None else rho, math.pi / 180 if theta is None else theta
        grid = hough.checked_grid(image.shape, *steps, *angles)
        settings = grid, FEWEST_VOTES if votes is None else votes, max_lines
        job, settings = (
            (hough.LINES_IN_MASK, settings) if is_mask else (job, (edge_threshold, *settings))
        )

    found: Detection = compute(job, (image,), settings, (), device, None, stream)
    if method == "standard" and votes is None:
        strong = found.lines["votes"] > default_threshold(found.best_votes)
        return found._replace(lines=found.lines[strong])
    return found


def _checked_lines(lines: Any, fields: tuple[str, ...]) -> Lines:
    if isinstance(lines, list | tuple) and not lines:
        return np.empty(0, LINE)
    lines = np.atleast_1d(lines)
    if not set(fields) <= set(lines.dtype.names or ()):
        raise InputError(f"lines must be a result of find_lines, with {', '.join(fields)}")
    if not all(np.isfinite(lines[field]).all() for field in fields):
        raise InputError("lines contains NaN or infinity")
    return lines


def skew(lines: Lines) -> float:
    """How far the picture is turned counter-clockwise as seen, in degrees; nan if unknown.

    It is the median over the lines within 45 degrees of horizontal.

    >>> round(skew(np.array([np.radians(88)], [("theta", "f4")])), 3)
    2.0
    """
    theta = _checked_lines(lines, ("theta",))["theta"].astype(float)
    turns = 90 - np.degrees(theta) % 180
    turns = np.sort(turns[abs(turns) <= 45])
    middle = turns[(len(turns) - 1) // 2 : len(turns) // 2 + 1]  # np.median is slow to import
    return float(middle.mean()) if len(turns) else math.nan


def draw_lines(image: Any, lines: Lines) -> NDArray[np.uint8]:
    """An (h, w, 3) uint8 copy of the image on the host, with the lines' segments drawn on it."""
    segments = _checked_lines(lines, ("x0", "y0", "x1", "y1"))
    return pictures.overlay(np.asarray(arguments.image(image)), segments)
