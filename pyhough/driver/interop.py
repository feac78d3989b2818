"""Other libraries' GPU arrays: recognising one, and reading where it lies."""

import sys
from functools import lru_cache
from typing import Any

import numpy as np

from pyhough.driver import dlpack
from pyhough.driver.calls import INVALID_VALUE, call, cu
from pyhough.driver.device import Device, gpu_count
from pyhough.driver.dlpack import Layout
from pyhough.driver.ordering import chosen_stream
from pyhough.driver.streams import LEGACY
from pyhough.errors import CudaError, InputError

_REFUSALS = AttributeError, BufferError, KeyError, RuntimeError, TypeError


class Borrowed:
    """The owner of a view of another library's array."""

    __slots__ = ("kept", "library")

    def __init__(self, library: str | None, kept: object) -> None:
        self.library = library
        """"torch" or "cupy", whose current streams we know."""
        self.kept = kept
        """What keeps the memory and its stream alive."""


@lru_cache(maxsize=64)
def library_of(kind: type) -> str | None:
    for base in kind.__mro__:
        if (base.__module__, base.__name__) in (("torch", "Tensor"), ("cupy", "ndarray")):
            return base.__module__
    return None


def is_on_gpu(value: Any) -> bool:
    """Whether this is a GPU array of any library."""
    if library := library_of(type(value)):  # type: ignore[arg-type]
        return library == "cupy" or value.is_cuda
    try:
        if hasattr(value, "__dlpack_device__"):
            return value.__dlpack_device__()[0] in (dlpack.CUDA, dlpack.CUDA_MANAGED)
        return hasattr(value, "__cuda_array_interface__")
    except _REFUSALS:  # `borrow` reports it
        return True


def cupy_address(value: Any, type_number: int | None, device: Device) -> int:
    """Of a contiguous CuPy array of this type on this GPU, and else 0. A view takes longer."""
    if library_of(type(value)) != "cupy" or value.dtype.num != type_number:  # type: ignore[arg-type]
        return 0
    memory = value.data
    return memory.ptr if memory.device_id == device.index and value.flags.c_contiguous else 0


def borrow(foreign: Any, name: str) -> tuple[Borrowed, Layout, Device, int]:
    """An array's owner, layout and GPU, and the stream in whose order its values are ready."""
    library = library_of(type(foreign))  # type: ignore[arg-type]
    try:
        has_dlpack = library is None and hasattr(foreign, "__dlpack__")
        if has_dlpack:
            interface = getattr(foreign, "__cuda_array_interface__", {})
        else:
            interface = foreign.__cuda_array_interface__
        if has_dlpack and not interface.get("stream"):  # as JAX's, which names none
            stream, stream_object, _ = chosen_stream() or (LEGACY, None, None)
            capsule, layout = dlpack.take(foreign, stream, name)
            if interface and interface["data"][1]:
                layout = layout._replace(read_only=True)
            kept: tuple[object, ...] = foreign, capsule, stream_object
        else:
            layout = _layout_of(interface, name)
            stream = interface.get("stream") or LEGACY
            kept = (foreign,)
    except _REFUSALS as error:
        raise InputError(f"{name} cannot be shared as a GPU array: {error}") from None
    device = (
        Device(foreign.get_device())
        if library == "torch"
        else _device_holding(layout.pointer, name)
    )
    if library == "cupy" and stream != LEGACY:  # its arrays name a stream that they do not own
        kept += (sys.modules["cupy"].cuda.get_current_stream(device.index),)
    return Borrowed(library, kept), layout, device, stream


def _layout_of(interface: dict[str, Any], name: str) -> Layout:
    dtype, strides = np.dtype(interface["typestr"]), interface.get("strides")
    if interface.get("mask") is not None:
        raise InputError(f"{name}: masked GPU arrays are not supported")
    pointer, read_only = interface["data"]
    return Layout(pointer, tuple(interface["shape"]), strides and tuple(strides), dtype, read_only)


def _device_holding(pointer: int, name: str) -> Device:
    if pointer == 0:
        return Device(0)
    gpu_count()
    which = cu.CUpointer_attribute.CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL
    try:
        return Device(call(cu.cuPointerGetAttribute, which, pointer))
    except CudaError as error:
        if error.result == INVALID_VALUE:
            raise InputError(f"{name} does not point to GPU memory") from None
        raise
