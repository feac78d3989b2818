"""Circles."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough.engine.execute import execute
from pyhough.engine.request import DeviceChoice, Job, Report, Request
from pyhough.errors import InputError
from pyhough.jobs.circles import gpu, reference
from pyhough.jobs.circles.plan import SMALLEST_RADIUS, plan_for
from pyhough.jobs.records import records_of
from pyhough.pictures import arguments, drawing, regions
from pyhough.pictures.ranges import ValueRange, rule_for

Circles = NDArray[np.void]
_CIRCLES = Job(
    ("image",),
    gpu.find_circles,
    reference.find_circles,
    report=Report("circles", gpu.report_bytes, gpu.read_circles, gpu.find_many_circles),
)


def _checked_radii(min_radius: Any, max_radius: Any) -> tuple[float | None, float | None]:
    least = arguments.length(min_radius, "min_radius")
    most = arguments.length(max_radius, "max_radius")
    if most is not None and most < SMALLEST_RADIUS:
        raise InputError(f"max_radius ({most:g}) is below {SMALLEST_RADIUS}; enlarge the image")
    if most is not None and least is not None and most < least:
        raise InputError(f"max_radius ({most:g}) is below min_radius ({least:g})")
    return least, most


def find_circles(
    image: Any,
    *,
    min_radius: float | None = None,
    max_radius: float | None = None,
    concentric: bool = True,
    region: Any = None,
    max_circles: int | None = None,
    value_range: ValueRange = None,
    batch: bool = False,
    device: DeviceChoice = None,
    stream: Any = None,
) -> Any:
    """Return the circles of an image, best first: (n,) records of x, y, radius and coverage.

    The first three are in pixels. Coverage is the share of the rim that has an edge, from 0 to 1.
    A thing that is a little oval gives its mean radius, and a soft spot that at half its height.

    image: (h, w) gray, or (h, w, 3 or 4) RGB or RGBA.
    min_radius, max_radius: limits in pixels, which also save time. Radii start at 5.
    concentric: False keeps only the best circle around each centre, as for counting coins.
    region: an (h, w) mask. Edges outside it do not count, and its own outline is no edge.
    max_circles: keep only the first so many.
    value_range: (black, white), or "auto" for the image's extremes. By default it is guessed.
    batch, device, stream: as for every job; see help(pyhough).

    >>> y, x = np.mgrid[:60, :80]
    >>> [round(value) for value in find_circles(np.hypot(x - 45, y - 28) < 20)[0].tolist()]
    [45, 28, 20, 1]
    """
    image = arguments.image(image, "image", batch)
    height, width = arguments.size_of(image, batch)
    most = None if max_circles is None else arguments.integer(max_circles, "max_circles", 1)
    radii = _checked_radii(min_radius, max_radius)
    plan = plan_for(height, width, radii, arguments.flag(concentric, "concentric"), most)
    inputs = regions.beside(image, regions.checked(region, image, batch), batch)
    rule = rule_for([image], value_range, is_deep=True)
    request = Request(
        _CIRCLES, inputs, (plan,), rule=rule, batch=batch, device=device, stream=stream
    )
    return records_of(execute(request), batch)


def draw_circles(
    image: Any, circles: Circles, *, value_range: ValueRange = None
) -> NDArray[np.uint8]:
    """Draw circles and their centres on a copy of the image: (h, w, 3) uint8, on the host.

    image: (h, w) gray, or (h, w, 3 or 4) RGB or RGBA.
    circles: the records that `find_circles` gave.
    value_range: (black, white), or "auto" for the image's extremes. By default it is guessed.
    """
    circles = arguments.records(circles, "circles", ("x", "y", "radius"))
    return np.asarray(drawing.circle_overlay(arguments.as_seen(image, value_range), circles))
