"""Stream and Event, for callers."""

from typing import Any

from pyhough.arrays.device import Device, as_device
from pyhough.arrays.libraries import stream_handle
from pyhough.arrays.ordering import order_for
from pyhough.driver import streams


class Stream(streams.StreamHandle):
    """A non-blocking stream."""

    def __init__(self, device: Device | int = 0) -> None:
        with as_device(device) as gpu:
            super().__init__(gpu)

    def synchronize(self) -> None:
        with self.device:
            streams.synchronize(self.handle)

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, self.handle


class Event(streams.EventHandle):
    """A point in a stream, for timing."""

    device: Device

    def __init__(self, device: Device | int = 0, *, timing: bool = True) -> None:
        with as_device(device) as gpu:
            super().__init__(gpu, timing=timing)

    def record(self, stream: Any = None) -> None:
        """Mark this point of a stream. The default is the one on which a call would run now."""
        with self.device:
            self.mark(order_for(self.device).stream if stream is None else stream_handle(stream))
