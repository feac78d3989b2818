"""Device memory: the one allocator of each GPU, and when a block may go back to it.

A block is freed in a stream that follows all the work on it. Where that work is known to lie on
one timeline, the next call on that timeline frees it. The rest are swept up in batches, by a
stream that waits for everything that the GPU has been given.
"""

import os
import threading
from collections import defaultdict, deque
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pyhough import observe
from pyhough.driver import capture
from pyhough.driver.calls import OUT_OF_MEMORY, call, cu, driver_version
from pyhough.errors import CudaError

if TYPE_CHECKING:
    from pyhough.driver.device import Device
    from pyhough.driver.ordering import Timeline

ANYWHERE = "any stream"
"""The `last_use` of a block that several timelines, or another library, may have used."""
USUAL_SHARE = 1 / 8
"""Of a GPU's memory, what pyhough may keep between calls unless `chosen_limit` is set."""
# Dropped blocks wait for a sweep until there are this many, or they hold this share of the limit.
_SWEEP_BLOCKS, _SWEEP_SHARE = 64, 1 / 32
_MOST_PINNED = 1 << 30

chosen_limit: int | None = None


def readable_size(size: float) -> str:
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if size >= scale:
            return f"{size / scale:.1f} {unit}"
    return f"{size:.0f} bytes"


class Block:
    """One allocation. `size` bytes at `pointer` have `guard` more on each side."""

    __slots__ = (
        "device",
        "followers",
        "guard",
        "last_use",
        "live",
        "name",
        "pinned",
        "pointer",
        "size",
        "writer",
    )

    def __init__(self, device: "Device", name: str, size: int) -> None:
        self.device, self.name, self.size = device, name, size
        self.pointer = self.guard = 0
        self.pinned, self.live = False, True
        self.last_use: Timeline | str | None = None
        """Where work on it may be pending."""
        self.writer: Timeline | None = None
        self.followers: tuple[Timeline, ...] = ()
        """The timelines that have waited for the writer."""


class Allocator:
    """The context must be current for every method."""

    def __init__(self, device: "Device") -> None:
        self.device = device
        self.dropped: deque[Block] = deque()
        """Blocks whose last reference has gone. A destructor may add to it at any moment."""
        self.caches: list[Callable[[], None]] = []
        """Functions that drop what is kept for later calls."""
        self.allocated = 0
        self._waiting: defaultdict[object, list[Block]] = defaultdict(list)
        self._waiting_bytes = self._waiting_blocks = self._swept_bytes = 0
        self._lock = threading.RLock()
        self.busy = False

        self._pool = self._create_pool() if device.attribute("MEMORY_POOLS_SUPPORTED") else None
        non_blocking = cu.CUstream_flags.CU_STREAM_NON_BLOCKING
        self.setup_stream = int(call(cu.cuStreamCreate, non_blocking))
        """For work that waits for no other: new arrays, and tables."""
        self._sweeper = int(call(cu.cuStreamCreate, non_blocking))
        self._everything = call(cu.cuEventCreate, cu.CUevent_flags.CU_EVENT_DISABLE_TIMING)
        self.apply_limit()

    def _create_pool(self) -> Any:
        properties = cu.CUmemPoolProps()
        properties.allocType = cu.CUmemAllocationType.CU_MEM_ALLOCATION_TYPE_PINNED
        properties.location.type = cu.CUmemLocationType.CU_MEM_LOCATION_TYPE_DEVICE
        properties.location.id = self.device.index
        return call(cu.cuMemPoolCreate, properties)

    def apply_limit(self) -> None:
        """At each wait, the driver shrinks the pool to the limit, or to what is in use."""
        total = int(self.device.memory * USUAL_SHARE) if chosen_limit is None else chosen_limit
        host_memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        self.pinned_limit = min(total // 4, _MOST_PINNED, host_memory // 16)
        """The part of the budget that goes to pinned results."""
        self.limit = total - self.pinned_limit
        if self._pool is not None:
            threshold = cu.CUmemPool_attribute.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD
            call(cu.cuMemPoolSetAttribute, self._pool, threshold, cu.cuuint64_t(self.limit))

    def allocate(self, name: str, size: int, stream: int, *, capturing: bool = False) -> Block:
        """A block that is usable in the order of `stream`. All caches go before this fails."""
        block = Block(self.device, name, size)
        if watched := observe.observers():
            block.guard = observe.mode().guard_bytes
        if not self._take(block, stream):
            if capturing or size > self.device.memory:
                raise self._out_of_memory(block)
            self.give_back()
            if not self._take(block, stream):
                self.give_back()  # the pool keeps what it gathered for a request that failed
                raise self._out_of_memory(block)
        if watched:
            observe.announce(lambda observer: observer.allocated(block, stream))
        return block

    def allocate_now(self, name: str, size: int, *, capturing: bool = False) -> Block:
        """A block that is usable in any stream, and may be used in any without our knowledge."""
        block = self.allocate(name, size, self.setup_stream, capturing=capturing)
        block.last_use = ANYWHERE
        try:
            call(cu.cuStreamSynchronize, self.setup_stream)
        except BaseException:
            self.drop(block)
            raise
        return block

    def _take(self, block: Block, stream: int) -> bool:
        total = (block.size or 1) + 2 * block.guard
        if total > self.device.memory:
            return False
        try:
            if self._pool is None:
                start = call(cu.cuMemAlloc, total, subject=block)
            else:
                start = call(cu.cuMemAllocFromPoolAsync, total, self._pool, stream, subject=block)
        except CudaError as error:
            if error.result == OUT_OF_MEMORY:
                return False
            raise
        block.pointer = int(start) + block.guard
        with self._lock:
            self.allocated += block.size
        return True

    def _out_of_memory(self, block: Block) -> CudaError:
        return CudaError(
            f"out of memory on GPU {self.device.index}: {block.name} needs "
            f"{readable_size(block.size)}, and {readable_size(self.free_bytes())} is free",
            "cuMemAlloc" if self._pool is None else "cuMemAllocFromPoolAsync",
            OUT_OF_MEMORY,
        )

    def free(self, block: Block, stream: int) -> None:
        """`stream` must follow all the work on the block."""
        block.live = False
        with self._lock:
            self.allocated -= block.size
        if self._pool is None:  # this waits for the whole GPU
            call(cu.cuMemFree, block.pointer - block.guard, subject=block)
        else:
            call(cu.cuMemFreeAsync, block.pointer - block.guard, stream, subject=block)

    def drop(self, block: Block) -> None:
        """Have the block freed later. This calls no driver, and needs no context."""
        block.live = False
        self.dropped.append(block)

    def collect(self, timeline: "Timeline | None", stream: int) -> None:
        """Free the dropped blocks that `stream` follows, and sweep if many others wait."""
        with self._lock:
            self.busy = True
            try:
                self._free_or_queue(timeline, stream)
                if (
                    self._waiting_blocks > _SWEEP_BLOCKS
                    or self._waiting_bytes > self.limit * _SWEEP_SHARE
                ):
                    self._sweep()
            finally:
                self.busy = False
        if self._swept_bytes > self.limit:  # the host is far ahead, or a large array has gone
            self._wait_for_sweeps()

    def _free_or_queue(self, timeline: "Timeline | None", stream: int) -> None:
        while self.dropped:
            block = self.dropped.popleft()
            if block.last_use is timeline or block.last_use is None:
                self.free(block, stream)
            else:
                self._waiting[block.last_use].append(block)
                self._waiting_bytes += block.size
                self._waiting_blocks += 1
        if timeline in self._waiting:
            self._free_waiting(timeline, stream)

    def _free_waiting(self, last_use: object, stream: int) -> None:
        blocks = self._waiting[last_use]
        while blocks:
            self._waiting_bytes -= blocks[-1].size
            self._waiting_blocks -= 1
            self.free(blocks.pop(), stream)
        del self._waiting[last_use]

    def follow_everything(self, stream: int) -> None:
        """Make a stream wait for all the work that the GPU has been given, by any library."""
        if driver_version() >= (12, 5):
            call(cu.cuCtxRecordEvent, self.device.context, self._everything)
            call(cu.cuStreamWaitEvent, stream, self._everything, 0)
        else:
            call(cu.cuCtxSynchronize)

    def _sweep(self) -> None:
        self.follow_everything(self._sweeper)
        self._swept_bytes += self._waiting_bytes
        for last_use in list(self._waiting):
            self._free_waiting(last_use, self._sweeper)
        capture.forget_dead_graphs()

    def _wait_for_sweeps(self) -> None:
        self._swept_bytes = 0
        call(cu.cuStreamSynchronize, self._sweeper)

    def give_back(self) -> None:
        """Wait for the GPU, and return to the driver all that no array or running call holds."""
        call(cu.cuCtxSynchronize)
        capture.forget_dead_graphs()
        for evict in self.caches:
            evict()
        with self._lock:
            self.busy = True
            try:
                self._free_or_queue(None, self._sweeper)
                self._sweep()
            finally:
                self.busy = False
        self._wait_for_sweeps()
        if self._pool is not None:
            call(cu.cuMemPoolTrimTo, self._pool, 0)

    def held_bytes(self) -> int:
        with self._lock:
            dropped = sum(block.size for block in self.dropped.copy())
            return self.allocated - self._waiting_bytes - dropped

    def free_bytes(self) -> int:
        free, _ = call(cu.cuMemGetInfo)
        if self._pool is None:
            return free + self.allocated - self.held_bytes()
        reserved = cu.CUmemPool_attribute.CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT
        return free + int(call(cu.cuMemPoolGetAttribute, self._pool, reserved)) - self.held_bytes()
