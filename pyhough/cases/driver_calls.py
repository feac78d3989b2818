"""The driver calls that only a case needs: memory at an address of our choice, and the stack."""

from contextlib import ExitStack
from typing import Any

from pyhough.arrays.device import Device
from pyhough.driver.calls import call, call_quietly, cu
from pyhough.driver.handles import Owned

GRANULE = 32 << 20
"""The driver takes addresses from the system in multiples of this, and grants no finer wish."""


class MappedRange(Owned):
    """Device memory at `address`, which is the wished one unless something else lies there."""

    def __init__(self, device: Device, wish: int, size: int) -> None:
        self.device, self.handle = device, ExitStack()
        undo = self.handle.callback
        properties, access = cu.CUmemAllocationProp(), cu.CUmemAccessDesc()
        properties.type = cu.CUmemAllocationType.CU_MEM_ALLOCATION_TYPE_PINNED
        access.flags = cu.CUmemAccess_flags.CU_MEM_ACCESS_FLAGS_PROT_READWRITE
        for location in properties.location, access.location:
            location.type = cu.CUmemLocationType.CU_MEM_LOCATION_TYPE_DEVICE
            location.id = device.index
        with device:
            self.address = int(call(cu.cuMemAddressReserve, size, 0, wish, 0))
            undo(call_quietly, cu.cuMemAddressFree, self.address, size)
            memory = call(cu.cuMemCreate, size, properties, 0)
            undo(call_quietly, cu.cuMemRelease, memory)
            call(cu.cuMemMap, self.address, size, 0, memory, 0)
            undo(call_quietly, cu.cuMemUnmap, self.address, size)
            call(cu.cuMemSetAccess, self.address, size, [access], 1)

    def _destroy(self, handle: Any) -> None:
        call_quietly(cu.cuCtxSynchronize)  # Unmapping waits for nothing.
        handle.close()


def grow_stacks(device: Device, size: int) -> None:
    """Give each thread at least so many bytes of stack, as a recursive kernel needs."""
    with device:
        if size > call(cu.cuCtxGetLimit, cu.CUlimit.CU_LIMIT_STACK_SIZE):
            call(cu.cuCtxSetLimit, cu.CUlimit.CU_LIMIT_STACK_SIZE, size)


def error_name(result: int) -> str:
    known = {int(each): each.name for each in cu.CUresult}
    return known.get(result, f"CUresult {result}")
