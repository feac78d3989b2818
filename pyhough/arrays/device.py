"""Device: a GPU, with all that pyhough keeps on it."""

import operator
import threading
from typing import Any, Self

from pyhough.arrays.allocator import Allocator
from pyhough.arrays.pinned import PinnedPool
from pyhough.arrays.timelines import Timelines
from pyhough.driver.gpu import Gpu, forked, gpu_count
from pyhough.errors import InputError, NoGpuError

_opened: dict[int, Any] = {}
_lock = threading.RLock()


class Device(Gpu):
    """A GPU. `Device(0)` is always the same object, and any thread may use it.

    `with device:` makes its primary context current, which CuPy and PyTorch share, and restores
    the caller's afterwards.
    """

    def __new__(cls, index: int = 0) -> Self:
        if type(index) is int and index in _opened:
            return _opened[index]
        try:
            index = operator.index(index)
        except TypeError:
            raise InputError(f"a GPU index is an integer, not {index!r}") from None
        with _lock:
            if index not in _opened:
                device = super().__new__(cls)
                device._open(index)
                if device.problem:  # A GPU that is busy now may be free at the next try.
                    return device
                device._equip()
                _opened[index] = device
        return _opened[index]

    def _equip(self) -> None:
        with self:
            self.allocator = Allocator(self)
            self.timelines = Timelines(self)
        self.pinned = PinnedPool(self.allocator)
        self.allocator.caches += self.timelines.trim, self.pinned.trim
        self.in_flight: set[object] = set()
        """What queued work may still touch. An interrupt that skips the wait leaks it, safely."""

    def resident_blocks(self, threads: int) -> int:
        """Return how many light blocks of this size fill the GPU."""
        return self.multiprocessors * (self.threads_per_multiprocessor // threads)

    def memory_held(self) -> int:
        """Return the bytes in pyhough's live arrays and scratch buffers."""
        return 0 if self.problem else self.allocator.held_bytes()

    def memory_free(self) -> int:
        """Return the bytes that new arrays could take."""
        with self:
            return self.allocator.free_bytes()

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return Device, (self.index,)

    def __repr__(self) -> str:
        return f"<Device {self.index}: {self.name}>"


def opened() -> list[Device]:
    """Return the GPUs that this process has used."""
    return [] if forked() else list(_opened.values())


def as_device(device: Device | int) -> Device:
    return device if isinstance(device, Device) else Device(device)


def devices() -> list[Device]:
    """Return every GPU of this machine, or an empty list if it has none."""
    try:
        return [Device(index) for index in range(gpu_count())]
    except NoGpuError:
        return []
