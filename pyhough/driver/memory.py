"""Device memory, pinned host memory, and copies. A `subject` is for the debugging tools."""

from typing import Any

from pyhough.driver.calls import call, call_quietly, cu
from pyhough.driver.gpu import Gpu
from pyhough.driver.handles import Owned
from pyhough.errors import CudaError


class Pool:
    """Device memory that is allocated and freed in the order of a stream, with no wait."""

    def __init__(self, device: Gpu) -> None:
        properties = cu.CUmemPoolProps()
        properties.allocType = cu.CUmemAllocationType.CU_MEM_ALLOCATION_TYPE_PINNED
        properties.location.type = cu.CUmemLocationType.CU_MEM_LOCATION_TYPE_DEVICE
        properties.location.id = device.index
        self.handle = call(cu.cuMemPoolCreate, properties)

    def allocate(self, size: int, stream: int, subject: object) -> int:
        return int(call(cu.cuMemAllocFromPoolAsync, size, self.handle, stream, subject=subject))

    def free(self, pointer: int, stream: int, subject: object) -> None:
        call(cu.cuMemFreeAsync, pointer, stream, subject=subject)

    def keep_at_most(self, size: int) -> None:
        """At each wait, the driver shrinks the pool to this size, or to what is in use."""
        threshold = cu.CUmemPool_attribute.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD
        call(cu.cuMemPoolSetAttribute, self.handle, threshold, cu.cuuint64_t(size))

    def trim(self) -> None:
        call(cu.cuMemPoolTrimTo, self.handle, 0)

    def reserved_bytes(self) -> int:
        reserved = cu.CUmemPool_attribute.CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT
        return int(call(cu.cuMemPoolGetAttribute, self.handle, reserved))


def allocate(size: int, subject: object) -> int:
    return int(call(cu.cuMemAlloc, size, subject=subject))


def free(pointer: int, subject: object) -> None:
    """Free device memory. This waits for the whole GPU."""
    call(cu.cuMemFree, pointer, subject=subject)


def free_bytes() -> int:
    return call(cu.cuMemGetInfo)[0]


class MappedMemory(Owned):
    """Pinned host memory that kernels can write. `handle` is its address on both sides."""

    def __init__(self, device: Gpu, size: int, subject: object) -> None:
        self.device, self._subject = device, subject
        self.handle = int(call(cu.cuMemAllocHost, max(size, 1), subject=subject))

    def _destroy(self, handle: Any) -> None:
        call_quietly(cu.cuMemFreeHost, handle, subject=self._subject)


def pin(address: int, size: int) -> bool:
    """Pin host memory for every GPU, and return False if the system refuses.

    The memory must not be freed before `unpin`. The driver would go on copying from its old pages.
    """
    try:
        call(cu.cuMemHostRegister, address, size, cu.CU_MEMHOSTREGISTER_PORTABLE)
    except CudaError as error:
        if error.sticky:
            raise
        return False
    return True


def unpin(address: int) -> None:
    """Unpin host memory. This waits for the whole GPU."""
    call(cu.cuMemHostUnregister, address)


def pointer_attribute(name: str, address: int) -> int:
    """Return CU_POINTER_ATTRIBUTE_<name>. Ordinary host memory has 0, and a negative ordinal."""
    which = getattr(cu.CUpointer_attribute, f"CU_POINTER_ATTRIBUTE_{name}")
    return int(call(cu.cuPointerGetAttributes, 1, [which], address)[0])


# A copy moves bytes, and knows nothing of strides. With pinned memory it only starts here. With
# ordinary memory, the driver has read or written the host's side when the call returns.


def upload(pointer: int, host: int, size: int, stream: int, subject: object = None) -> None:
    call(cu.cuMemcpyHtoDAsync, pointer, host, size, stream, subject=subject)


def download(host: int, pointer: int, size: int, stream: int, subject: object = None) -> None:
    call(cu.cuMemcpyDtoHAsync, host, pointer, size, stream, subject=subject)


def copy(target: int, source: int, size: int, stream: int) -> None:
    call(cu.cuMemcpyDtoDAsync, target, source, size, stream)


def fill(pointer: int, byte: int, size: int, stream: int, subject: object = None) -> None:
    call(cu.cuMemsetD8Async, pointer, byte, size, stream, subject=subject)
