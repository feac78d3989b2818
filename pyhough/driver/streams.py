"""Streams, events, and the order of our work among the caller's."""

from collections.abc import Iterable
from typing import Any

from pyhough.driver.calls import call, cu
from pyhough.driver.device import Device, as_device
from pyhough.driver.handles import Owned
from pyhough.errors import InputError

LEGACY = 1
"""CU_STREAM_LEGACY. All asynchronous work of pyhough follows this stream, and then precedes it."""
PER_THREAD = 2


def stream_handle(stream: Any) -> int:
    """The handle of our own, CuPy's, PyTorch's or cuda.core's stream, or of an integer."""
    if hasattr(stream, "__cuda_stream__"):
        handle = stream.__cuda_stream__()[1]
    else:
        handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if not isinstance(handle, int | cu.CUstream) or int(handle) < 0:
        raise InputError(f"stream must be a CUDA stream or its handle, not {stream!r}")
    return int(handle) or LEGACY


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


def choose_stream(requested: Any, arrays: Iterable[Any]) -> tuple[int, set[int]]:
    """The stream to work on, and the others that the work must follow and then precede."""
    stream = None if requested is None else stream_handle(requested)
    others = {LEGACY}
    for array in arrays:
        if array.stream != LEGACY:
            stream = stream or array.stream
            others.add(array.stream)
    stream = stream or LEGACY
    others.discard(stream)
    return stream, others
