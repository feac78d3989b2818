"""Gray, Sobel and edges."""

from typing import Any

import numpy as np

from pyhough.engine.execute import execute
from pyhough.engine.request import DeviceChoice, Job, Request
from pyhough.errors import InputError
from pyhough.jobs.edges import gpu, reference
from pyhough.jobs.edges.plan import Size
from pyhough.kernels.common import SCHARR, TAP_REACH
from pyhough.pictures import arguments
from pyhough.pictures.pixels import LUMA
from pyhough.pictures.ranges import ValueRange, rule_for

_GRAY = Job(("image",), gpu.gray, reference.gray, takes_stacks=True, halo=0)
_GRADIENTS = Job(("image",), gpu.gradients, reference.gradients, takes_stacks=True, halo=1)
_SIZED = Job(
    ("image",),
    gpu.sized_gradients,
    reference.sized_gradients,
    takes_stacks=True,
    halo=TAP_REACH,
)
_SOBEL = Job(("image",), gpu.sobel, reference.sobel, takes_stacks=True, halo=1)
_EXACT_SOBEL = Job(("image",), gpu.exact_sobel, reference.exact_sobel, takes_stacks=True, halo=1)
_EDGES = Job(("image",), gpu.edges, reference.edges, takes_stacks=True, halo=1)
_UINT8, _INT16, _INT32 = np.dtype(np.uint8), np.dtype(np.int16), np.dtype(np.int32)
_FLOAT32 = np.dtype(np.float32)
SOBEL_MODES = ("magnitude", "classic", "exact")


def checked_aperture(size: Any, allowed: tuple[int, ...]) -> int:
    if isinstance(size, str) and size == "scharr":
        return SCHARR
    if isinstance(size, int | np.integer) and size in allowed:
        return int(size)
    raise InputError(f"size must be {', '.join(map(str, allowed))} or 'scharr', not {size!r}")


def gray(
    image: Any,
    *,
    weights: str = "bt601",
    value_range: ValueRange = None,
    batch: bool = False,
    device: DeviceChoice = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Return the (h, w) uint8 gray of an image.

    image: (h, w) gray, or (h, w, 3 or 4) RGB or RGBA.
    weights: "bt601", as in OpenCV; "bt709"; or "mean".
    value_range: (black, white), or "auto" for the image's extremes. By default it is guessed.
    batch, device, out, stream: as for every job; see help(pyhough).

    >>> gray(np.array([[[255, 0, 0], [255, 255, 255]]], np.uint8)).tolist()
    [[76, 255]]
    """
    image = arguments.image(image, "image", batch)
    weights = arguments.choice(weights, "weights", LUMA)
    outputs = (("gray", arguments.size_of(image, batch), _UINT8),)
    rule = rule_for([image], value_range)
    request = Request(
        _GRAY,
        (image,),
        (weights,),
        outputs,
        rule=rule,
        batch=batch,
        device=device,
        out=out,
        stream=stream,
    )
    return execute(request)


def sobel_gradients(
    image: Any,
    *,
    size: Size = 3,
    border: str = "replicate",
    value_range: ValueRange = None,
    batch: bool = False,
    device: DeviceChoice = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Return (gx, gy), each (h, w), positive to the right and downwards, and equal to `cv2.Sobel`.

    image: (h, w) gray, or (h, w, 3 or 4) RGB or RGBA.
    size: 1, 3, 5, 7 or "scharr". The results are int16, but int32 for 7.
    border: "replicate" repeats the last pixel. "reflect", OpenCV's default, mirrors about it.
    value_range: (black, white), or "auto" for the image's extremes. By default it is guessed.
    batch, device, out, stream: as for every job; see help(pyhough).

    >>> sobel_gradients(np.array([[0, 10, 20]], np.uint8))[0].tolist()
    [[40, 80, 40]]
    """
    image = arguments.image(image, "image", batch)
    aperture = checked_aperture(size, (1, 3, 5, 7))
    reflects = arguments.choice(border, "border", ("replicate", "reflect")) == "reflect"
    shape = arguments.size_of(image, batch)
    dtype = _INT32 if aperture == 7 else _INT16
    outputs = ("gx", shape, dtype), ("gy", shape, dtype)
    job, settings = (
        (_SIZED, (aperture, reflects)) if reflects or aperture != 3 else (_GRADIENTS, ())
    )
    rule = rule_for([image], value_range)
    request = Request(
        job,
        (image,),
        settings,
        outputs,
        rule=rule,
        batch=batch,
        device=device,
        out=out,
        stream=stream,
    )
    return execute(request)


def sobel(
    image: Any,
    *,
    mode: str = "magnitude",
    value_range: ValueRange = None,
    batch: bool = False,
    device: DeviceChoice = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Return the (h, w) edge strength, in uint8 unless it is exact.

    image: (h, w) gray, or (h, w, 3 or 4) RGB or RGBA.
    mode: "magnitude" is hypot(gx, gy) / 4, rounded and capped at 255. "classic" is the signed sum
        gx + gy of the channels' mean, capped at 255, kept where it is above 60, and 0 on the
        border. "exact" is hypot(gx, gy) / 4 as float32, in the image's own units, with no range
        and no regard to alpha.
    value_range: (black, white), or "auto" for the image's extremes. By default it is guessed.
    batch, device, out, stream: as for every job; see help(pyhough).

    >>> sobel(np.array([[0, 10, 20]], np.uint8)).tolist()
    [[10, 20, 10]]
    """
    image = arguments.image(image, "image", batch)
    mode = arguments.choice(mode, "mode", SOBEL_MODES)
    is_exact = mode == "exact"
    if is_exact and value_range is not None:
        raise InputError("the exact mode keeps the image's own units, and takes no value_range")
    outputs = (("sobel", arguments.size_of(image, batch), _FLOAT32 if is_exact else _UINT8),)
    request = Request(
        _EXACT_SOBEL if is_exact else _SOBEL,
        (image,),
        () if is_exact else (mode,),
        outputs,
        rule=None if is_exact else rule_for([image], value_range),
        batch=batch,
        device=device,
        out=out,
        stream=stream,
    )
    return execute(request)


def edges(
    image: Any,
    threshold: float = 0.2,
    *,
    value_range: ValueRange = None,
    batch: bool = False,
    device: DeviceChoice = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Return an (h, w) uint8 mask: 255 where |gx| + |gy| > 2040 * threshold, and 0 on the border.

    image: (h, w) gray, or (h, w, 3 or 4) RGB or RGBA.
    threshold: 0 to 1. A step from black to white reaches 0.5.
    value_range: (black, white), or "auto" for the image's extremes. By default it is guessed.
    batch, device, out, stream: as for every job; see help(pyhough).

    >>> edges(np.array([[0, 0, 0, 255, 255]] * 3, np.uint8))[1].tolist()
    [0, 0, 255, 255, 0]
    """
    image = arguments.image(image, "image", batch)
    threshold = arguments.number(threshold, "threshold", 0, 1)
    outputs = (("edge", arguments.size_of(image, batch), _UINT8),)
    rule = rule_for([image], value_range)
    request = Request(
        _EDGES,
        (image,),
        (threshold,),
        outputs,
        rule=rule,
        batch=batch,
        device=device,
        out=out,
        stream=stream,
    )
    return execute(request)
