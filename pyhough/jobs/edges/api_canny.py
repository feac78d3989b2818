"""Canny's edges."""

import sys
from typing import Any

import numpy as np

from pyhough.engine.execute import execute
from pyhough.engine.request import DeviceChoice, Job, Request
from pyhough.jobs.edges import gpu_canny, reference_canny
from pyhough.jobs.edges.api import checked_aperture
from pyhough.jobs.edges.plan import Canny, Size
from pyhough.pictures import arguments
from pyhough.pictures.ranges import ValueRange, rule_for

_CANNY = Job(
    ("image",),
    gpu_canny.edges,
    reference_canny.edges,
    takes_stacks=True,
)
_UINT8, _INT32 = np.dtype(np.uint8), np.dtype(np.int32)
_HIGH_OVER_LOW = 2.5


def checked_settings(low: Any, high: Any, size: Any = 3, l2: Any = False) -> Canny:
    canny = Canny(None, checked_aperture(size, (3, 5, 7)), arguments.flag(l2, "l2"))
    if low is None and high is None:
        return canny
    if low is not None:
        low = arguments.number(low, "low", 0)
    if high is None:
        high = min(low * _HIGH_OVER_LOW, sys.float_info.max)
    high = arguments.number(high, "high", 0)
    low = high / _HIGH_OVER_LOW if low is None else low
    return canny._replace(thresholds=(min(low, high), max(low, high)))


def canny(
    image: Any,
    low: float | None = None,
    high: float | None = None,
    *,
    size: Size = 3,
    l2: bool = False,
    value_range: ValueRange = None,
    batch: bool = False,
    device: DeviceChoice = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Return thin edges, as an (h, w) uint8 mask of 0 and 255. It equals `cv2.Canny`.

    image: (h, w) gray, or (h, w, 3 or 4) RGB or RGBA. Each pixel goes by its strongest channel.
    low, high: an edge's strength passes `low` all along it, and `high` somewhere. With size 3, a
        step of one gray level has a strength of 4. With neither, both are chosen for each image;
        with one, `high` is 2.5 times `low`.
    size: the Sobel operator's: 3, 5, 7 or "scharr". There is no other blur.
    l2: the strength is hypot(gx, gy), in place of |gx| + |gy|.
    value_range: (black, white), or "auto" for the image's extremes. By default it is guessed.
    batch, device, out, stream: as for every job; see help(pyhough).

    >>> canny(np.array([[0, 0, 90, 200, 200]] * 3, np.uint8), 50, 150)[1].tolist()
    [0, 0, 255, 0, 0]
    """
    image = arguments.image(image, "image", batch)
    outputs = (("canny", arguments.size_of(image, batch), _UINT8),)
    settings = checked_settings(low, high, size, l2)
    rule = rule_for([image], value_range)
    request = Request(
        _CANNY,
        (image,),
        (settings,),
        outputs,
        rule=rule,
        batch=batch,
        device=device,
        out=out,
        stream=stream,
    )
    return execute(request)


def with_thresholds(
    image: Any, settings: Canny, value_range: ValueRange, device: DeviceChoice
) -> tuple[Any, tuple[float, float]]:
    """Return one image's mask, and the thresholds that made it."""
    image = arguments.image(image)
    outputs = ("canny", image.shape[:2], _UINT8), ("thresholds", (2,), _INT32)
    settings = settings._replace(gives_thresholds=settings.thresholds is None)
    rule = rule_for([image], value_range)
    request = Request(_CANNY, (image,), (settings,), outputs, rule=rule, device=device)
    if settings.thresholds:
        request.outputs = outputs[:1]
        return execute(request), settings.thresholds
    mask, chosen = execute(request)
    return mask, tuple(np.asarray(chosen).tolist())
