"""Scanned pages: their skew, and turning them straight."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough.engine.execute import execute, execute_each
from pyhough.engine.request import DeviceChoice, Job, Report, Request
from pyhough.errors import InputError
from pyhough.jobs.pages import gpu, reference, reference_turn
from pyhough.jobs.pages.canvas import size_for_corners
from pyhough.jobs.pages.plan import SKEW, plan_for, turning_back
from pyhough.kernels.common import MAX_SIDE
from pyhough.pictures import arguments
from pyhough.pictures.arguments import Array
from pyhough.pictures.ranges import ValueRange, rule_for

_SKEW = Job(
    ("image",),
    gpu.measure,
    reference.measure,
    report=Report("skew", gpu.report_bytes, gpu.read_skew),
)
_TURN = Job(("image",), gpu.turn, reference_turn.turn)
MOST_TALLNESS = 8
Dpi = tuple[float, float] | None


def _tallness(dpi: Any) -> float:
    """Return a pixel's height over its width."""
    if dpi is None:
        return 1
    try:
        across, down = dpi
    except (TypeError, ValueError):
        raise InputError(f"dpi must be (across, down), not {dpi!r}") from None
    tallness = arguments.positive(across, "dpi") / arguments.positive(down, "dpi")
    if max(tallness, 1 / tallness) > MOST_TALLNESS:
        raise InputError(
            f"dpi must be two numbers within {MOST_TALLNESS} times of each other, not {dpi}"
        )
    return tallness


def measure(
    image: Any,
    max_angle: float,
    dpi: Dpi,
    value_range: ValueRange,
    device: DeviceChoice,
    stream: Any = None,
    batch: bool = False,
) -> NDArray[np.void]:
    """Return each image's skew and confidence."""
    image = arguments.image(image, "image", batch)
    height, width = arguments.size_of(image, batch)
    max_angle = arguments.number(arguments.positive(max_angle, "max_angle"), "max_angle", 0, 45)
    plan = plan_for(height, width, max_angle, _tallness(dpi))
    rule = rule_for([image], value_range)
    request = Request(
        _SKEW, (image,), (plan,), rule=rule, batch=batch, device=device, stream=stream
    )
    return np.array([each.records[0] for each in execute(request)], SKEW)


def page_skew(
    image: Any,
    *,
    max_angle: float = 45,
    dpi: Dpi = None,
    value_range: ValueRange = None,
    batch: bool = False,
    device: DeviceChoice = None,
    stream: Any = None,
) -> Any:
    """Return how far a page is turned, in degrees counter-clockwise as seen; nan when it is unsure.

    A page that lies sideways or upside down has the same skew as it would upright.

    image: (h, w) gray, or (h, w, 3 or 4) RGB or RGBA.
    max_angle: search only this many degrees each way, up to 45.
    dpi: (across, down), where the pixels are not square, as in a fax.
    value_range: (black, white), or "auto" for the image's extremes. By default it is guessed.
    batch, device, stream: as for every job; see help(pyhough).

    >>> y, x = np.mgrid[:120, :200]
    >>> round(page_skew(np.sin((y + 0.035 * x) / 2) > 0), 1)
    2.0
    """
    skews = measure(image, max_angle, dpi, value_range, device, stream, batch)["skew"]
    return skews.copy() if batch else float(skews[0])


def _checked_fill(fill: Any, image: Array, batch: bool) -> tuple[float, ...] | None:
    if fill is None:
        return None
    channels = image.shape[-1] if image.ndim - batch == 3 else 1
    try:
        values = np.broadcast_to(np.asarray(fill, float), channels)
        with np.errstate(all="ignore"):
            stored = values.astype(image.dtype)
        if image.dtype.kind == "f" or (stored == values).all():
            return tuple(stored.astype(float).tolist())
    except (TypeError, ValueError):
        pass
    raise InputError(
        f"fill must be a value that {image.dtype} holds, or one for each channel, not {fill!r}"
    )


def _checked_canvas(expand: Any, size: tuple[int, int]) -> tuple[int, int] | None:
    """Return the result's size, or None if that follows from the angle."""
    if isinstance(expand, tuple | list) and len(expand) == 2:
        height, width = (arguments.integer(side, "expand", 1, MAX_SIDE) for side in expand)
        return height, width
    return None if arguments.flag(expand, "expand") else size


def _checked_angles(angle: Any, count: int | None) -> list[float]:
    """Return one angle for all, or one for each of `count` images. nan becomes 0."""
    angles = [angle] if count is None or not np.iterable(angle) else list(angle)
    if np.iterable(angle) and len(angles) != count:
        raise InputError("angle must be a number, or with batch=True, one for each image")
    return [
        0
        if isinstance(a, float | np.floating) and math.isnan(a)
        else arguments.number(a, "angle", -360, 360)
        for a in angles
    ]


def deskew(
    image: Any,
    angle: Any = None,
    *,
    expand: bool | tuple[int, int] = False,
    fill: Any = None,
    max_angle: float = 45,
    dpi: Dpi = None,
    value_range: ValueRange = None,
    batch: bool = False,
    device: DeviceChoice = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Return the page turned straight, by bicubic interpolation, in the same shape and type.

    image: (h, w), or (h, w, 3 or 4), of any type. Pass a 1-bit page as bool: it stays 1-bit, and
        keeps its dots and hairlines.
    angle: the skew to undo, in degrees counter-clockwise; in a batch, one or one for each. None
        measures it. nan leaves the page as it is.
    expand: enlarge the canvas, so that no corner is cut off; or give its (height, width).
    fill: the value of the new corners, or one for each channel. None is the paper's colour.
    dpi: (across, down), where the pixels are not square, as in a fax.
    max_angle, value_range: for the measuring, as in `page_skew`.
    batch, device, out, stream: as for every job; see help(pyhough).

    >>> deskew(np.array([[1, 2], [3, 4]], np.uint8), 90).tolist()
    [[3, 1], [4, 2]]
    """
    given = arguments.array(image, "image")
    image = arguments.image(given, "image", batch)
    height, width = arguments.size_of(image, batch)
    size, count = (height, width), len(image) if batch else None
    canvas = _checked_canvas(expand, size)
    fill = _checked_fill(fill, image, batch)
    tallness = _tallness(dpi)
    if batch and not canvas and (angle is None or np.iterable(angle)):
        raise InputError(
            "with expand=True, a batch needs one angle for all, so that its sizes agree"
        )
    if angle is None:
        skews = measure(image, max_angle, dpi, value_range, device, stream, batch)["skew"]
        angle = skews if batch else skews[0]
    turns = [
        turning_back(size, canvas or size_for_corners(size, a, tallness), a, tallness)
        for a in _checked_angles(angle, count) or [0]
    ]
    shape = *turns[0][:2], *given.shape[2 + batch :]
    outputs = (("deskew", shape, image.dtype),)
    request = Request(
        _TURN,
        (given,),
        (turns[0], fill),
        outputs,
        batch=batch,
        device=device,
        out=out,
        stream=stream,
    )
    if len(set(turns)) == 1:
        return execute(request)
    return execute_each(request, [(turn, fill) for turn in turns])
