"""Gray, Sobel and edges."""

from typing import Any, Unpack, overload

import numpy as np
from numpy.typing import NDArray

from pyhough.core import arguments
from pyhough.core.dispatch import compute
from pyhough.core.hints import Anywhere, DeviceChoice, GpuArray, OnGpu, Out
from pyhough.core.job import Job, for_one
from pyhough.core.pixels import LUMA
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
    image: GpuArray, *, weights: str = ..., out: None = ..., **where: Unpack[OnGpu]
) -> DeviceArray: ...
@overload
def gray(
    image: Any, *, weights: str = ..., out: None = ..., **where: Unpack[Anywhere]
) -> NDArray[np.uint8]: ...
@overload
def gray(image: Any, *, weights: str = ..., out: Out, **where: Unpack[Anywhere]) -> Out: ...
def gray(
    image: Any,
    *,
    weights: str = "bt601",
    batch: bool = False,
    device: DeviceChoice = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """The (h, w) uint8 gray of an image. `weights` is "bt601" (as cv2), "bt709" or "mean".

    >>> gray(np.array([[[255, 0, 0], [255, 255, 255]]], np.uint8)).tolist()
    [[76, 255]]
    """
    image, weights = (
        arguments.image(image, "image", batch),
        arguments.choice(weights, "weights", LUMA),
    )
    outputs = (("gray", arguments.size_of(image, batch), _UINT8),)
    return compute(_GRAY, (image,), (weights,), outputs, device, out, stream, batch)


@overload
def sobel_gradients(
    image: GpuArray, *, out: None = ..., **where: Unpack[OnGpu]
) -> tuple[DeviceArray, DeviceArray]: ...
@overload
def sobel_gradients(
    image: Any, *, out: None = ..., **where: Unpack[Anywhere]
) -> tuple[NDArray[np.int16], NDArray[np.int16]]: ...
@overload
def sobel_gradients(image: Any, *, out: Out, **where: Unpack[Anywhere]) -> Out: ...
def sobel_gradients(
    image: Any,
    *,
    batch: bool = False,
    device: DeviceChoice = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """(gx, gy) in int16, positive to the right and downwards. The border is replicated.

    >>> sobel_gradients(np.array([[0, 10, 20]], np.uint8))[0].tolist()
    [[40, 80, 40]]
    """
    image = arguments.image(image, "image", batch)
    size = arguments.size_of(image, batch)
    outputs = ("gx", size, _INT16), ("gy", size, _INT16)
    return compute(_GRADIENTS, (image,), (), outputs, device, out, stream, batch)


@overload
def sobel(
    image: GpuArray, *, mode: str = ..., out: None = ..., **where: Unpack[OnGpu]
) -> DeviceArray: ...
@overload
def sobel(
    image: Any, *, mode: str = ..., out: None = ..., **where: Unpack[Anywhere]
) -> NDArray[np.uint8]: ...
@overload
def sobel(image: Any, *, mode: str = ..., out: Out, **where: Unpack[Anywhere]) -> Out: ...
def sobel(
    image: Any,
    *,
    mode: str = "magnitude",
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
    image, mode = (
        arguments.image(image, "image", batch),
        arguments.choice(mode, "mode", SOBEL_MODES),
    )
    outputs = (("sobel", arguments.size_of(image, batch), _UINT8),)
    return compute(_SOBEL, (image,), (mode,), outputs, device, out, stream, batch)


@overload
def edges(
    image: GpuArray, threshold: float = ..., *, out: None = ..., **where: Unpack[OnGpu]
) -> DeviceArray: ...
@overload
def edges(
    image: Any, threshold: float = ..., *, out: None = ..., **where: Unpack[Anywhere]
) -> NDArray[np.uint8]: ...
@overload
def edges(image: Any, threshold: float = ..., *, out: Out, **where: Unpack[Anywhere]) -> Out: ...
def edges(
    image: Any,
    threshold: float = 0.2,
    *,
    batch: bool = False,
    device: DeviceChoice = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """An (h, w) uint8 mask: 255 where |gx| + |gy| > 2040 * threshold, and 0 on the border.

    >>> edges(np.array([[0, 0, 0, 255, 255]] * 3, np.uint8))[1].tolist()
    [0, 0, 255, 255, 0]
    """
    image, threshold = (
        arguments.image(image, "image", batch),
        arguments.number(threshold, "threshold", 0, 1),
    )
    outputs = (("edge", arguments.size_of(image, batch), _UINT8),)
    return compute(_EDGES, (image,), (threshold,), outputs, device, out, stream, batch)
