"""Host memory that kernels and the copy engines reach directly."""

import ctypes
from typing import Any

from pyhough import observe
from pyhough.driver.calls import call, cu
from pyhough.driver.device import Device
from pyhough.driver.handles import Owned
from pyhough.driver.memory import Block


class PinnedAllocation(Owned):
    """It has one address on the host and on the GPU. The context must be current."""

    def __init__(self, device: Device, size: int, name: str) -> None:
        self.device = device
        self.block = block = Block(device, name, size)
        block.pinned = True
        self.handle = call(cu.cuMemAllocHost, max(size, 1), subject=block)
        self.pointer = block.pointer = int(self.handle)
        self.bytes = memoryview((ctypes.c_ubyte * size).from_address(self.pointer)).cast("B")
        observe.announce(lambda observer: observer.allocated(block, 0))

    def destroy(self) -> None:
        self.block.live = False
        super().destroy()

    def _destruction(self) -> tuple[Any, ...]:
        return cu.cuMemFreeHost, self.handle
