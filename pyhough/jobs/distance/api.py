"""The Euclidean distance transform."""

from typing import Any, Literal, Unpack, overload

import numpy as np
from numpy.typing import NDArray

from pyhough.core import arguments
from pyhough.core.dispatch import compute
from pyhough.core.hints import DeviceChoice, GpuArray, Out, PictureAnywhere, PictureOnGpu
from pyhough.core.job import Job, for_one
from pyhough.core.ranges import ValueRange
from pyhough.core.scaling import Call, for_filter
from pyhough.core.targets import Output
from pyhough.driver.array import DeviceArray
from pyhough.errors import InputError
from pyhough.jobs.distance import gpu, reference
from pyhough.jobs.distance.plan import Distance

_DISTANCE = Job(("mask",), reference.transform, for_one(gpu.transform), gpu.transform)
_FLOAT32, _UINT32 = np.dtype(np.float32), np.dtype(np.uint32)
TARGETS = ("nonzero", "zero")
Sampling = float | tuple[float, float] | None


def _checked_sampling(sampling: Any) -> tuple[float, float]:
    pair = list(sampling) if np.iterable(sampling) else [sampling] * 2
    if len(pair) != 2:
        raise InputError(f"sampling must be one spacing, or two as (y, x), not {sampling!r}")
    return arguments.positive(pair[0], "sampling"), arguments.positive(pair[1], "sampling")


@overload
def distance_transform(
    mask: GpuArray,
    *,
    to: str = ...,
    squared: bool = ...,
    return_indices: Literal[False] = ...,
    sampling: Sampling = ...,
    edge_threshold: float | None = ...,
    out: None = ...,
    **where: Unpack[PictureOnGpu],
) -> DeviceArray: ...
@overload
def distance_transform(
    mask: GpuArray,
    *,
    to: str = ...,
    squared: bool = ...,
    return_indices: Literal[True],
    sampling: Sampling = ...,
    edge_threshold: float | None = ...,
    out: None = ...,
    **where: Unpack[PictureOnGpu],
) -> tuple[DeviceArray, DeviceArray]: ...
@overload
def distance_transform(
    mask: Any,
    *,
    to: str = ...,
    squared: bool = ...,
    return_indices: Literal[False] = ...,
    sampling: Sampling = ...,
    edge_threshold: float | None = ...,
    out: None = ...,
    **where: Unpack[PictureAnywhere],
) -> NDArray[Any]: ...
@overload
def distance_transform(
    mask: Any,
    *,
    to: str = ...,
    squared: bool = ...,
    return_indices: Literal[True],
    sampling: Sampling = ...,
    edge_threshold: float | None = ...,
    out: None = ...,
    **where: Unpack[PictureAnywhere],
) -> tuple[NDArray[Any], NDArray[np.int32]]: ...
@overload
def distance_transform(
    mask: Any,
    *,
    to: str = ...,
    squared: bool = ...,
    return_indices: bool = ...,
    sampling: Sampling = ...,
    edge_threshold: float | None = ...,
    out: Out,
    **where: Unpack[PictureAnywhere],
) -> Out: ...
def distance_transform(
    mask: Any,
    *,
    to: str = "nonzero",
    squared: bool = False,
    return_indices: bool = False,
    sampling: Sampling = None,
    edge_threshold: float | None = None,
    value_range: ValueRange = None,
    batch: bool = False,
    device: DeviceChoice = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Each pixel's exact distance to the nearest site, as (h, w) float32; infinite with no site.

    Sites are the nonzero pixels, or with `to="zero"` the zeros, as in SciPy and OpenCV. `squared`
    gives uint32, at its maximum with no site. `return_indices` adds the (2, h, w) int32 row and
    column of the nearest site, or -1. `sampling` is the pixel spacing, (y, x). With an
    `edge_threshold`, the input is an image and its `edges`, in its `value_range`, are the mask.

    >>> distance_transform(np.array([[1, 0, 0], [0, 0, 0]]), squared=True).tolist()
    [[0, 1, 4], [1, 2, 5]]
    """
    if edge_threshold is None:
        mask = arguments.mask(mask, "mask", batch)
        if value_range is not None:
            raise InputError("a mask is zero or not, so value_range needs an edge_threshold")
    else:
        mask = arguments.image(mask, "mask", batch, value_range)
        edge_threshold = arguments.number(edge_threshold, "edge_threshold", 0, 1)
    squared = arguments.flag(squared, "squared")
    return_indices = arguments.flag(return_indices, "return_indices")
    if sampling is not None:
        if squared:
            raise InputError("squared distances are integers, so they cannot take a sampling")
        sampling = _checked_sampling(sampling)
    to_zero = arguments.choice(to, "to", TARGETS) == "zero"
    settings = Distance(to_zero, squared, return_indices, sampling, edge_threshold)
    size = arguments.size_of(mask, batch)
    outputs: tuple[Output, ...] = (("distance", size, _UINT32 if squared else _FLOAT32),)
    if return_indices:
        name = "spaced_indices" if sampling else "indices"
        outputs += ((name, (2, *size), np.dtype(np.int32)),)
    call: Call = _DISTANCE, (mask,), (settings,)
    if edge_threshold is not None:
        call = for_filter(_DISTANCE, mask, (settings,), value_range, batch)
    return compute(*call, outputs, device, out, stream, batch)
