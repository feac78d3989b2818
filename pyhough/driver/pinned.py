"""Host memory that kernels and the copy engines reach directly."""

import ctypes
import math
import mmap
import threading
from collections import deque
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough import observe
from pyhough.driver import registry
from pyhough.driver.calls import call, call_quietly, cu
from pyhough.driver.device import Device
from pyhough.driver.handles import Owned
from pyhough.driver.memory import Block


class PinnedAllocation(Owned):
    """For reports. It has one address on the host and on the GPU. The context must be current."""

    def __init__(self, device: Device, size: int) -> None:
        self.device = device
        self.block = block = Block(device, "report", size)
        block.pinned = True
        self.handle = call(cu.cuMemAllocHost, max(size, 1), subject=block)
        self.pointer = block.pointer = int(self.handle)
        self.bytes = memoryview((ctypes.c_ubyte * size).from_address(self.pointer)).cast("B")
        ctypes.memset(self.pointer, 0, size)  # an exported C program compares all of it
        observe.announce(lambda observer: observer.allocated(block, 0))

    def destroy(self) -> None:
        self.block.live = False
        super().destroy()

    def _destruction(self) -> tuple[Any, ...]:
        return cu.cuMemFreeHost, self.handle


class _Lease:
    """The base of an array in a pool's memory. That goes back with the array's last view."""

    def __init__(
        self, pool: "PinnedPool", memory: NDArray[np.uint8], size: int, is_result: bool
    ) -> None:
        self._returned, self._loan = pool.returned, (memory, is_result)
        self.__array_interface__ = memory.__array_interface__ | {"shape": (size,)}

    def __del__(self) -> None:
        self._returned.append(self._loan)


def _size_class(size: int) -> int:
    """Rounded up by a quarter at most, so that similar sizes share memory."""
    step = max(mmap.PAGESIZE, 1 << max(0, size.bit_length() - 3))
    return -(-size // step) * step


class PinnedPool:
    """Pinned memory for NumPy arrays. NumPy owns it, so it outlasts the driver and survives fork.

    Results and idle memory stay within the pinned limit. The context must be current.
    """

    def __init__(self, device: Device) -> None:
        self.device = device
        self.returned: deque[tuple[NDArray[np.uint8], bool]] = deque()
        self._idle: list[NDArray[np.uint8]] = []
        self._in_results = 0
        self._lock = threading.RLock()
        device.allocator.caches.append(lambda: self.shrink(0))

    def shrink(self, limit: int) -> None:
        with self._lock:
            self._take_back()
            while self._idle and self._in_results + sum(map(len, self._idle)) > limit:
                memory = self._idle.pop(0)
                call_quietly(cu.cuMemHostUnregister, memory.ctypes.data)

    def _take_back(self) -> None:
        while self.returned:
            memory, was_result = self.returned.popleft()
            self._idle.append(memory)
            self._in_results -= len(memory) * was_result

    def empty(
        self, shape: tuple[int, ...], dtype: np.dtype[Any], *, is_result: bool
    ) -> tuple[NDArray[Any], bool]:
        """An array, pinned if possible, and whether its memory has been in another array."""
        size = math.prod(shape) * dtype.itemsize
        limit = self.device.allocator.pinned_limit
        rounded = _size_class(size)
        with self._lock:
            self._take_back()
            if is_result and self._in_results + rounded > limit:
                self.shrink(limit)
                return np.empty(shape, dtype), False
            fitting = [i for i, memory in enumerate(self._idle) if len(memory) == rounded]
            memory = self._idle.pop(fitting[-1]) if fitting else np.empty(rounded, np.uint8)
            self.shrink(limit - rounded * is_result)
            if not fitting and not registry.register(
                memory.ctypes.data, rounded, registry.PORTABLE
            ):
                return np.empty(shape, dtype), False
            self._in_results += rounded * is_result
            lease = _Lease(self, memory, size, is_result)
        return np.asarray(lease).view(dtype).reshape(shape), bool(fitting)


_pools: dict[Device, PinnedPool] = {}
_opening = threading.Lock()


def pool_of(device: Device) -> PinnedPool:
    with _opening:
        if device not in _pools:
            _pools[device] = PinnedPool(device)
        return _pools[device]
