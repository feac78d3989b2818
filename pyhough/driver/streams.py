"""Streams and events: our own, and those of the caller's libraries."""

import sys
from collections.abc import Iterable
from typing import Any

from pyhough.driver.calls import call, cu
from pyhough.driver.device import Device, as_device
from pyhough.driver.handles import Owned
from pyhough.errors import InputError

LEGACY, PER_THREAD = 1, 2
"""CU_STREAM_LEGACY and CU_STREAM_PER_THREAD."""
_LOWEST_ADDRESS = 1 << 16  # any other handle is a pointer, which the driver follows unchecked


def stream_handle(stream: Any) -> int:
    """The handle of our own, CuPy's, PyTorch's or cuda.core's stream, or of an integer."""
    if hasattr(stream, "__cuda_stream__"):
        handle = stream.__cuda_stream__()[1]
    elif hasattr(stream, "stream_id") and "torch" in sys.modules:
        handle = _handle_of_torch_stream(stream)
    else:
        handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    is_number = type(handle) is int or type(handle).__name__ == "CUstream"
    number = int(handle) if is_number else -1
    if 0 <= number <= PER_THREAD or _LOWEST_ADDRESS <= number < 2**64:
        return number or LEGACY
    raise InputError(f"stream must be a CUDA stream or its handle, not {stream!r}")


def _handle_of_torch_stream(stream: Any) -> int | None:
    if stream.device.type != "cuda":
        return None
    return (
        sys.modules["torch"]
        .cuda.Stream(
            stream_id=stream.stream_id,
            device_index=stream.device_index,
            device_type=stream.device_type,
        )
        .cuda_stream
    )


def current_stream(library: str, device: Device) -> int:
    """Where "torch" or "cupy" is working now. The legacy stream if the caller has not loaded it."""
    cuda = getattr(sys.modules.get(library), "cuda", None)
    if cuda is None:
        return LEGACY
    if library == "cupy":
        return cuda.get_current_stream(device.index).ptr or LEGACY
    if not cuda.is_initialized():
        return LEGACY
    return cuda.current_stream(device.index).cuda_stream or LEGACY


def check_stream_device(stream: int, device: Device) -> None:
    """The context must be current."""
    if stream <= PER_THREAD:
        return
    context = call(cu.cuStreamGetCtx, stream)
    if int(context) == int(device.context):
        return
    call(cu.cuCtxPushCurrent, context)
    try:
        index = int(call(cu.cuCtxGetDevice))
    finally:
        call(cu.cuCtxPopCurrent)
    if index != device.index:
        raise InputError(f"the stream is on GPU {index}, and this call runs on GPU {device.index}")


class Stream(Owned):
    """A non-blocking stream."""

    def __init__(self, device: Device | int = 0) -> None:
        self.device = as_device(device)
        with self.device:
            self.handle = call(cu.cuStreamCreate, cu.CUstream_flags.CU_STREAM_NON_BLOCKING)

    def synchronize(self) -> None:
        with self.device:
            call(cu.cuStreamSynchronize, self.handle)

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, int(self.handle)

    def _destruction(self) -> tuple[Any, ...]:
        return cu.cuStreamDestroy, self.handle


class Event(Owned):
    """A point in a stream, for timing or for ordering."""

    def __init__(self, device: Device | int = 0, *, timing: bool = True) -> None:
        self.device = as_device(device)
        flags = cu.CUevent_flags
        with self.device:
            self.handle = call(
                cu.cuEventCreate,
                flags.CU_EVENT_DEFAULT if timing else flags.CU_EVENT_DISABLE_TIMING,
            )

    def record(self, stream: Any = LEGACY) -> None:
        with self.device:
            call(cu.cuEventRecord, self.handle, stream_handle(stream))

    def seconds_since(self, start: "Event") -> float:
        """Wait for this event, and return the time since `start`."""
        with self.device:
            call(cu.cuEventSynchronize, self.handle)
            return call(cu.cuEventElapsedTime, start.handle, self.handle) / 1000

    def order(self, earlier: Iterable[int], later: Iterable[int]) -> None:
        """Make the `later` streams wait for the `earlier` ones. The context must be current."""
        for first in earlier:
            call(cu.cuEventRecord, self.handle, first)
            for second in later:
                call(cu.cuStreamWaitEvent, second, self.handle, 0)

    def _destruction(self) -> tuple[Any, ...]:
        return cu.cuEventDestroy, self.handle
