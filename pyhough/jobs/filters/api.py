"""Gray, Sobel and edges."""

from typing import Any, Unpack, overload

import numpy as np
from numpy.typing import NDArray

from pyhough.core import arguments
from pyhough.core.dispatch import compute
from pyhough.core.hints import DeviceChoice, GpuArray, Out, PictureAnywhere, PictureOnGpu
from pyhough.core.job import Job, for_one
from pyhough.core.pixels import LUMA
from pyhough.core.ranges import ValueRange
from pyhough.core.scaling import for_filter
from pyhough.driver.array import DeviceArray
from pyhough.errors import InputError
from pyhough.jobs.filters import gpu, reference
from pyhough.jobs.filters.plan import Size
from pyhough.kernels.common import SCHARR, TAP_REACH

_GRAY = Job(("image",), reference.gray, for_one(gpu.gray), gpu.gray, halo=0)
_GRADIENTS = Job(("image",), reference.gradients, for_one(gpu.gradients), gpu.gradients, halo=1)
_SIZED = Job(
    ("image",),
    reference.sized_gradients,
    for_one(gpu.sized_gradients),
    gpu.sized_gradients,
    halo=TAP_REACH,
)
_SOBEL = Job(("image",), reference.sobel, for_one(gpu.sobel), gpu.sobel, halo=1)
_EDGES = Job(("image",), reference.edges, for_one(gpu.edges), gpu.edges, halo=1)
_UINT8, _INT16, _INT32 = np.dtype(np.uint8), np.dtype(np.int16), np.dtype(np.int32)
SOBEL_MODES = ("magnitude", "classic")


def checked_aperture(size: Any, allowed: tuple[int, ...]) -> int:
    if isinstance(size, str) and size == "scharr":
        return SCHARR
    if isinstance(size, int | np.integer) and size in allowed:
        return int(size)
    raise InputError(f"size must be {', '.join(map(str, allowed))} or 'scharr', not {size!r}")


@overload
def gray(
    image: GpuArray, *, weights: str = ..., out: None = ..., **where: Unpack[PictureOnGpu]
) -> DeviceArray: ...
@overload
def gray(
    image: Any, *, weights: str = ..., out: None = ..., **where: Unpack[PictureAnywhere]
) -> NDArray[np.uint8]: ...
@overload
def gray(image: Any, *, weights: str = ..., out: Out, **where: Unpack[PictureAnywhere]) -> Out: ...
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
    """The (h, w) uint8 gray of an image.

    image: (h, w) gray, or (h, w, 3 or 4) RGB or RGBA.
    weights: "bt601", as in OpenCV; "bt709"; or "mean".
    value_range: (black, white), or "auto" for the image's extremes. By default white is 255, 65535
        or 1.0, by the type.
    batch, device, out, stream: as for every job; see help(pyhough).

    >>> gray(np.array([[[255, 0, 0], [255, 255, 255]]], np.uint8)).tolist()
    [[76, 255]]
    """
    image = arguments.image(image, "image", batch, value_range)
    weights = arguments.choice(weights, "weights", LUMA)
    outputs = (("gray", arguments.size_of(image, batch), _UINT8),)
    call = for_filter(_GRAY, image, (weights,), value_range, batch)
    return compute(*call, outputs, device, out, stream, batch)


@overload
def sobel_gradients(
    image: GpuArray,
    *,
    size: Size = ...,
    border: str = ...,
    out: None = ...,
    **where: Unpack[PictureOnGpu],
) -> tuple[DeviceArray, DeviceArray]: ...
@overload
def sobel_gradients(
    image: Any,
    *,
    size: Size = ...,
    border: str = ...,
    out: None = ...,
    **where: Unpack[PictureAnywhere],
) -> tuple[NDArray[np.signedinteger], NDArray[np.signedinteger]]: ...
@overload
def sobel_gradients(
    image: Any, *, size: Size = ..., border: str = ..., out: Out, **where: Unpack[PictureAnywhere]
) -> Out: ...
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
    """(gx, gy), each (h, w), positive to the right and downwards, and equal to `cv2.Sobel`.

    image: (h, w) gray, or (h, w, 3 or 4) RGB or RGBA.
    size: 1, 3, 5, 7 or "scharr". The results are int16, but int32 for 7.
    border: "replicate" repeats the last pixel. "reflect", OpenCV's default, mirrors about it.
    value_range: (black, white), or "auto" for the image's extremes. By default white is 255, 65535
        or 1.0, by the type.
    batch, device, out, stream: as for every job; see help(pyhough).

    >>> sobel_gradients(np.array([[0, 10, 20]], np.uint8))[0].tolist()
    [[40, 80, 40]]
    """
    image = arguments.image(image, "image", batch, value_range)
    aperture = checked_aperture(size, (1, 3, 5, 7))
    reflects = arguments.choice(border, "border", ("replicate", "reflect")) == "reflect"
    shape = arguments.size_of(image, batch)
    dtype = _INT32 if aperture == 7 else _INT16
    job, settings = (
        (_SIZED, (aperture, reflects)) if reflects or aperture != 3 else (_GRADIENTS, ())
    )
    call = for_filter(job, image, settings, value_range, batch)
    return compute(*call, (("gx", shape, dtype), ("gy", shape, dtype)), device, out, stream, batch)


@overload
def sobel(
    image: GpuArray, *, mode: str = ..., out: None = ..., **where: Unpack[PictureOnGpu]
) -> DeviceArray: ...
@overload
def sobel(
    image: Any, *, mode: str = ..., out: None = ..., **where: Unpack[PictureAnywhere]
) -> NDArray[np.uint8]: ...
@overload
def sobel(image: Any, *, mode: str = ..., out: Out, **where: Unpack[PictureAnywhere]) -> Out: ...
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
    """The (h, w) uint8 edge strength.

    image: (h, w) gray, or (h, w, 3 or 4) RGB or RGBA.
    mode: "magnitude" is hypot(gx, gy) / 4, rounded and capped at 255. "classic" is the signed sum
        gx + gy of the channels' mean, capped at 255, kept where it is above 60, and 0 on the
        border.
    value_range: (black, white), or "auto" for the image's extremes. By default white is 255, 65535
        or 1.0, by the type.
    batch, device, out, stream: as for every job; see help(pyhough).

    >>> sobel(np.array([[0, 10, 20]], np.uint8)).tolist()
    [[10, 20, 10]]
    """
    image = arguments.image(image, "image", batch, value_range)
    mode = arguments.choice(mode, "mode", SOBEL_MODES)
    outputs = (("sobel", arguments.size_of(image, batch), _UINT8),)
    call = for_filter(_SOBEL, image, (mode,), value_range, batch)
    return compute(*call, outputs, device, out, stream, batch)


@overload
def edges(
    image: GpuArray, threshold: float = ..., *, out: None = ..., **where: Unpack[PictureOnGpu]
) -> DeviceArray: ...
@overload
def edges(
    image: Any, threshold: float = ..., *, out: None = ..., **where: Unpack[PictureAnywhere]
) -> NDArray[np.uint8]: ...
@overload
def edges(
    image: Any, threshold: float = ..., *, out: Out, **where: Unpack[PictureAnywhere]
) -> Out: ...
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
    """An (h, w) uint8 mask: 255 where |gx| + |gy| > 2040 * threshold, and 0 on the border.

    image: (h, w) gray, or (h, w, 3 or 4) RGB or RGBA.
    threshold: 0 to 1. A step from black to white reaches 0.5.
    value_range: (black, white), or "auto" for the image's extremes. By default white is 255, 65535
        or 1.0, by the type.
    batch, device, out, stream: as for every job; see help(pyhough).

    >>> edges(np.array([[0, 0, 0, 255, 255]] * 3, np.uint8))[1].tolist()
    [0, 0, 255, 255, 0]
    """
    image = arguments.image(image, "image", batch, value_range)
    threshold = arguments.number(threshold, "threshold", 0, 1)
    outputs = (("edge", arguments.size_of(image, batch), _UINT8),)
    call = for_filter(_EDGES, image, (threshold,), value_range, batch)
    return compute(*call, outputs, device, out, stream, batch)
