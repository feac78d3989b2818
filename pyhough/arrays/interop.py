"""Other libraries' GPU arrays: recognising one, and reading where it lies."""

import sys
from typing import Any

import numpy as np

from pyhough.arrays import dlpack
from pyhough.arrays.device import Device
from pyhough.arrays.dlpack import Layout
from pyhough.arrays.libraries import Borrowed, current_stream, library_of
from pyhough.arrays.ordering import chosen_stream, order_for
from pyhough.arrays.strided import OTHER_CONTEXT
from pyhough.driver.gpu import gpu_count
from pyhough.driver.memory import pointer_attribute
from pyhough.driver.streams import LEGACY
from pyhough.errors import InputError

_REFUSALS = AttributeError, BufferError, KeyError, RuntimeError, TypeError


def is_on_gpu(value: Any) -> bool:
    """Say whether this is a GPU array of any library."""
    if library := library_of(type(value)):
        return library == "cupy" or value.is_cuda
    try:
        if hasattr(value, "__dlpack_device__"):
            return value.__dlpack_device__()[0] in (dlpack.CUDA, dlpack.CUDA_MANAGED)
        return hasattr(value, "__cuda_array_interface__")
    except _REFUSALS:  # `borrow` reports it.
        return True


def cupy_address(value: Any, type_number: int | None, device: Device) -> int:
    """Return a CuPy array's address if a kernel can take it as it is, else 0.

    This skips building a view.
    """
    if library_of(type(value)) != "cupy" or value.dtype.num != type_number:
        return 0
    memory = value.data
    return memory.ptr if memory.device_id == device.index and value.flags.c_contiguous else 0


def borrow(foreign: Any, name: str) -> tuple[Borrowed, Layout, Device, int]:
    """Return an array's owner, layout and GPU, and the stream in whose order it is ready."""
    library = library_of(type(foreign))
    if library == "torch" and (foreign.is_neg() or foreign.is_conj()):
        raise InputError(f"{name} is a lazy view; pass its .resolve_neg() or .resolve_conj()")
    try:
        has_dlpack = library is None and hasattr(foreign, "__dlpack__")
        if has_dlpack:
            interface = getattr(foreign, "__cuda_array_interface__", {})
        else:
            interface = foreign.__cuda_array_interface__
        if has_dlpack and not interface.get("stream"):  # JAX names none.
            stream, stream_object, _ = chosen_stream() or (LEGACY, None, None)
            capsule, layout = dlpack.take(foreign, stream, name)
            if interface and interface["data"][1]:
                layout = layout._replace(read_only=True)
            kept: tuple[object, ...] = capsule, stream_object
        else:
            layout = _layout_of(interface, name)
            stream = interface.get("stream") or LEGACY
            kept = ()
    except _REFUSALS as error:
        raise InputError(f"{name} cannot be shared as a GPU array: {error}") from None
    device = (
        Device(foreign.get_device())
        if library == "torch"
        else _device_holding(layout.pointer, name)
    )
    if library == "cupy" and stream != LEGACY:  # Its arrays name a stream that they do not own.
        kept += (sys.modules["cupy"].cuda.get_current_stream(device.index),)
    context = pointer_attribute("CONTEXT", layout.pointer) if library is None else None
    if context and not device.problem and context != int(device.context):
        return Borrowed(foreign, library, kept, context), layout, device, OTHER_CONTEXT
    return Borrowed(foreign, library, kept), layout, device, stream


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
    index = pointer_attribute("DEVICE_ORDINAL", pointer)
    if index < 0:
        raise InputError(f"{name} does not point to GPU memory")
    return Device(index)


def _converted(tensor: Any) -> Any:
    return tensor.float() if tensor.dtype == sys.modules["torch"].bfloat16 else tensor.resolve_neg()


def plain_tensor(tensor: Any) -> Any:
    """Have PyTorch convert a tensor whose bytes we would misread: bfloat16, or lazily negated."""
    torch = sys.modules["torch"]
    if not (tensor.is_neg() or tensor.dtype == torch.bfloat16):
        return tensor
    if not tensor.is_cuda:
        return _converted(tensor)
    with Device(tensor.get_device()) as device:
        order = order_for(device)
        if not (order.alone or order.capturing):  # The call's `stream=` may still be writing it.
            device.allocator.follow_everything(order.stream)
        stream = torch.cuda.current_stream(tensor.device)
        if order.stream != current_stream("torch", device):
            stream = torch.cuda.ExternalStream(order.stream, tensor.device)
        with torch.cuda.stream(stream):
            converted = _converted(tensor)
        if not order.capturing:
            device.timelines.borrow([tensor], order.stream)
    return converted
