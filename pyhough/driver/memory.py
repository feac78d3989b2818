"""Blocks of pooled device memory and of pinned host memory."""

import ctypes
from typing import Any

from pyhough.driver.calls import OUT_OF_MEMORY, call, cu
from pyhough.driver.device import Device
from pyhough.driver.handles import Owned
from pyhough.driver.streams import LEGACY
from pyhough.errors import CudaError
from pyhough.observe import observers


def readable_size(size: float) -> str:
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if size >= scale:
            return f"{size / scale:.1f} {unit}"
    return f"{size:.0f} bytes"


def out_of_memory(device: Device, size: int, purpose: str) -> CudaError:
    return CudaError(
        f"out of memory on GPU {device.index}: {purpose} needs {readable_size(size)}, "
        f"and {readable_size(device.memory_free())} is free",
        "cuMemAllocFromPoolAsync",
        OUT_OF_MEMORY,
    )


class Allocation(Owned):
    """Device memory from the pool, usable in the order of `stream`. The context must be current."""

    def __init__(self, device: Device, size: int, name: str, stream: int) -> None:
        self.device, self.size, self.name = device, size, name
        self.guard = max((observer.guard_bytes for observer in observers()), default=0)
        total = max(size, 1) + 2 * self.guard
        if total > device.memory:
            raise out_of_memory(device, size, name)
        try:
            self.handle = call(cu.cuMemAllocFromPoolAsync, total, device.pool, stream, subject=self)
        except CudaError as error:
            if error.result == OUT_OF_MEMORY:
                raise out_of_memory(device, size, name) from None
            raise
        self.pointer = int(self.handle) + self.guard

    def _destruction(self) -> tuple[Any, ...]:
        return cu.cuMemFreeAsync, self.handle, LEGACY


class PinnedAllocation(Owned):
    """Host memory that kernels and the copy engines reach directly, at the same address."""

    guard = 0

    def __init__(self, device: Device, size: int, name: str) -> None:
        self.device, self.size, self.name = device, size, name
        self.handle = call(cu.cuMemAllocHost, max(size, 1), subject=self)
        self.pointer = int(self.handle)
        self.bytes = memoryview((ctypes.c_ubyte * size).from_address(self.pointer)).cast("B")

    def _destruction(self) -> tuple[Any, ...]:
        return cu.cuMemFreeHost, self.handle
