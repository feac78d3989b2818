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
from pyhough.jobs.filters import gpu, reference

_GRAY = Job(("image",), reference.gray, for_one(gpu.gray), gpu.gray, halo=0)
_GRADIENTS = Job(("image",), reference.gradients, for_one(gpu.gradients), gpu.gradients, halo=1)
_SOBEL = Job(("image",), reference.sobel, for_one(gpu.sobel), gpu.sobel, halo=1)
_EDGES = Job(("image",), reference.edges, for_one(gpu.edges), gpu.edges, halo=1)
_UINT8, _INT16 = np.dtype(np.uint8), np.dtype(np.int16)
SOBEL_MODES = ("magnitude", "classic")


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
    """The (h, w) uint8 gray of an image. `weights` is "bt601" (as cv2), "bt709" or "mean".

    `value_range` is (black, white), or "auto" for the image's own extremes. By default white is
    255, 65535 or 1.0, by the type. The other filters take it too.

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
    image: GpuArray, *, out: None = ..., **where: Unpack[PictureOnGpu]
) -> tuple[DeviceArray, DeviceArray]: ...
@overload
def sobel_gradients(
    image: Any, *, out: None = ..., **where: Unpack[PictureAnywhere]
) -> tuple[NDArray[np.int16], NDArray[np.int16]]: ...
@overload
def sobel_gradients(image: Any, *, out: Out, **where: Unpack[PictureAnywhere]) -> Out: ...
def sobel_gradients(
    image: Any,
    *,
    value_range: ValueRange = None,
    batch: bool = False,
    device: DeviceChoice = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """(gx, gy) in int16, positive to the right and downwards. The border is replicated.

    >>> sobel_gradients(np.array([[0, 10, 20]], np.uint8))[0].tolist()
    [[40, 80, 40]]
    """
    image = arguments.image(image, "image", batch, value_range)
    size = arguments.size_of(image, batch)
    outputs = ("gx", size, _INT16), ("gy", size, _INT16)
    call = for_filter(_GRADIENTS, image, (), value_range, batch)
    return compute(*call, outputs, device, out, stream, batch)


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

    "magnitude" is hypot(gx, gy) / 4, rounded and capped at 255. "classic" is the signed sum gx + gy
    of the channels' mean, capped at 255, kept where it is above 60, and 0 on the border.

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

    >>> edges(np.array([[0, 0, 0, 255, 255]] * 3, np.uint8))[1].tolist()
    [0, 0, 255, 255, 0]
    """
    image = arguments.image(image, "image", batch, value_range)
    threshold = arguments.number(threshold, "threshold", 0, 1)
    outputs = (("edge", arguments.size_of(image, batch), _UINT8),)
    call = for_filter(_EDGES, image, (threshold,), value_range, batch)
    return compute(*call, outputs, device, out, stream, batch)
