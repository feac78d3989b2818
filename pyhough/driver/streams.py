"""Streams and events. A stream is passed around as its handle, an integer."""

from typing import Any

from pyhough.driver.calls import NOT_READY, call, call_quietly, cu, driver_version, failure
from pyhough.driver.gpu import Gpu, gpu_of_context
from pyhough.driver.handles import Owned
from pyhough.observe import observers

LEGACY, PER_THREAD = 1, 2  # These are CU_STREAM_LEGACY and CU_STREAM_PER_THREAD.


def _is_done(query: Any, handle: Any) -> bool:
    """Query a stream or an event. That changes nothing, so the observers are not told."""
    (status,) = query(handle)
    if status and status != NOT_READY:
        raise failure(query.__name__, status)
    return not status


def synchronize(stream: int) -> None:
    if observers():
        call(cu.cuStreamSynchronize, stream)
    elif status := cu.cuStreamSynchronize(stream)[0]:
        raise failure("cuStreamSynchronize", status)


def is_idle(stream: int) -> bool:
    return _is_done(cu.cuStreamQuery, stream)


def is_capturing(stream: int) -> bool:
    status, capturing = cu.cuStreamIsCapturing(stream)
    if status:
        raise failure("cuStreamIsCapturing", status)
    return bool(capturing)


def identity(stream: int) -> int:
    """Return a number that no other stream ever has. A handle may be a dead stream's, reused."""
    return int(call(cu.cuStreamGetId, stream))


def gpu_of_stream(stream: int, likely: Gpu) -> int:
    context = call(cu.cuStreamGetCtx, stream)
    return likely.index if int(context) == int(likely.context) else gpu_of_context(context)


class StreamHandle(Owned):
    """A stream that does not wait for the legacy one."""

    def __init__(self, device: Gpu) -> None:
        self.device = device
        self.handle = int(call(cu.cuStreamCreate, cu.CUstream_flags.CU_STREAM_NON_BLOCKING))

    def _destroy(self, handle: Any) -> None:
        call_quietly(cu.cuStreamDestroy, cu.CUstream(handle))


class EventHandle(Owned):
    """A point in a stream, which the host or another stream can wait for."""

    def __init__(self, device: Gpu, *, timing: bool = False) -> None:
        flags = cu.CUevent_flags
        self.device = device
        self.handle = call(
            cu.cuEventCreate, flags.CU_EVENT_DEFAULT if timing else flags.CU_EVENT_DISABLE_TIMING
        )

    def mark(self, stream: int) -> None:
        if observers():
            call(cu.cuEventRecord, self.handle, stream)
        elif status := cu.cuEventRecord(self.handle, stream)[0]:
            raise failure("cuEventRecord", status)

    def precede(self, stream: int) -> None:
        """Make the stream's later work wait for this event."""
        call(cu.cuStreamWaitEvent, stream, self.handle, 0)

    def precede_with_everything(self, stream: int) -> None:
        """Make the stream's later work wait for all that any library has given the GPU."""
        if driver_version() >= (12, 5):
            call(cu.cuCtxRecordEvent, self.device.context, self.handle)
            self.precede(stream)
        else:
            call(cu.cuCtxSynchronize)

    def is_done(self) -> bool:
        return _is_done(cu.cuEventQuery, self.handle)

    def seconds_since(self, start: "EventHandle") -> float:
        """Wait for this event, and return the time since `start`. This needs no context."""
        with self.device:
            call(cu.cuEventSynchronize, self.handle)
            return call(cu.cuEventElapsedTime, start.handle, self.handle) / 1000

    def _destroy(self, handle: Any) -> None:
        call_quietly(cu.cuEventDestroy, handle)
