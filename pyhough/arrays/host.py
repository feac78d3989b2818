"""Pinned NumPy arrays, for callers and for the commands."""

import operator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from pyhough.arrays.device import Device, as_device
from pyhough.arrays.ordering import order_for
from pyhough.errors import InputError, NoGpuError


def pinned_empty(
    shape: int | tuple[int, ...], dtype: DTypeLike = np.uint8, *, device: Device | int = 0
) -> NDArray[Any]:
    """Return an uninitialised NumPy array that a GPU copies to and from at the bus's full speed.

    Fill it with your frames, or pass it as `out=`, and reuse it: pinning is slow. Where there is no
    GPU, or the system refuses, the array is an ordinary one.

    shape, dtype: as for `np.empty`.
    device: the GPU that pins it. Every GPU can use it.
    """
    try:
        shape = tuple(map(operator.index, shape if np.iterable(shape) else (shape,)))
        outline = np.broadcast_to(np.empty((), dtype), shape)
    except (TypeError, ValueError) as error:
        raise InputError(f"pinned_empty: bad shape or dtype: {error}") from None
    try:
        gpu = as_device(device)
    except NoGpuError:
        return np.empty(shape, dtype)
    if outline.nbytes == 0 or outline.dtype.hasobject or gpu.problem:
        return np.empty(shape, dtype)
    with gpu:
        order_for(gpu).refuse_capture("pinned_empty may wait for the GPU")
        array, was_used = gpu.pinned.empty(shape, outline.dtype, is_result=False)
    if was_used:  # Some copy from the earlier array may still be queued.
        gpu.synchronize()
    return array


def pooled_empty(shape: tuple[int, ...], dtype: DTypeLike, device: Device) -> NDArray[Any]:
    """Return pinned memory with no wait, for a command, in which no other library copies late."""
    with device:
        return device.pinned.empty(shape, np.dtype(dtype), is_result=False)[0]
