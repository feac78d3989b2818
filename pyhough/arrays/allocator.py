"""Device memory: the one allocator of each GPU, and when a slab may go back to it.

A slab is freed in a stream that follows all the work on it. Where that work is known to lie on
one timeline, the next call on that timeline frees it. The rest are swept up in batches, by a
stream that waits for everything that the GPU has been given.
"""

import os
import threading
from collections import defaultdict, deque
from collections.abc import Callable
from operator import attrgetter

from pyhough import observe
from pyhough.arrays.timelines import Timeline
from pyhough.driver import capture, memory, streams
from pyhough.driver.calls import OUT_OF_MEMORY
from pyhough.driver.gpu import Gpu
from pyhough.errors import CudaError

ANYWHERE = "any stream"
"""The `last_use` of a slab that several timelines, or another library, may have used."""
USUAL_SHARE = 1 / 8
"""Of a GPU's memory, what pyhough may keep between calls unless `chosen_limit` is set."""
# Dropped slabs wait for a sweep until there are this many, or they hold this share of the limit.
_SWEEP_SLABS, _SWEEP_SHARE = 64, 1 / 32
_MOST_PINNED = 1 << 30

chosen_limit: int | None = None


def readable_size(size: float) -> str:
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if size >= scale:
            return f"{size / scale:.1f} {unit}"
    return f"{size:.0f} bytes"


class Slab:
    """One allocation. `size` bytes at `pointer` have `guard` more on each side."""

    __slots__ = (
        "device",
        "followers",
        "guard",
        "is_freed",
        "last_use",
        "live",
        "name",
        "pinned",
        "pointer",
        "size",
        "writer",
    )

    def __init__(self, device: Gpu, name: str, size: int) -> None:
        self.device, self.name, self.size = device, name, size
        self.pointer = self.guard = 0
        self.live, self.pinned, self.is_freed = True, False, False
        self.last_use: Timeline | str | None = None
        """Where work on it may be pending."""
        self.writer: Timeline | None = None
        self.followers: tuple[Timeline, ...] = ()
        """The other timelines that have used it since the writer."""


class Allocator:
    """Allocates and frees one GPU's memory. The context must be current for every method."""

    def __init__(self, device: Gpu) -> None:
        self.device = device
        self.dropped: deque[Slab] = deque()
        """Slabs whose last reference has gone. A destructor may add to it at any moment."""
        self.caches: list[Callable[[], None]] = []
        """Functions that drop what is kept for later calls."""
        self.allocated = 0
        self._waiting: defaultdict[object, list[Slab]] = defaultdict(list)
        self._waiting_bytes = self._waiting_slabs = self._swept_bytes = 0
        self._lock = threading.RLock()
        self.busy = False
        """It keeps a destructor from collecting in the middle of a collection."""

        self._pool = memory.Pool(device) if device.attribute("MEMORY_POOLS_SUPPORTED") else None
        self._streams = streams.StreamHandle(device), streams.StreamHandle(device)
        self.setup_stream: int = self._streams[0].handle
        """For work that waits for no other: new arrays, and tables."""
        self._sweeper: int = self._streams[1].handle
        self._everything = streams.EventHandle(device)
        self.apply_limit()

    def apply_limit(self) -> None:
        """Share the cache limit out among pinned results, staging and device memory."""
        total = int(self.device.memory * USUAL_SHARE) if chosen_limit is None else chosen_limit
        host_memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        self.pinned_limit = min(total // 4, _MOST_PINNED, host_memory // 16)
        self.staging_limit = self.pinned_limit // 2
        self.limit = total - self.pinned_limit - self.staging_limit
        if self._pool is not None:
            self._pool.keep_at_most(self.limit)

    def allocate(self, name: str, size: int, stream: int, *, capturing: bool = False) -> Slab:
        """Return a slab that is usable in this stream. All caches go before this fails."""
        slab = Slab(self.device, name, size)
        if watched := observe.observers():
            slab.guard = observe.mode().guard_bytes
        if not self._take(slab, stream):
            if capturing or size > self.device.memory:
                raise self._out_of_memory(slab)
            self.give_back()
            if not self._take(slab, stream):
                self.give_back()  # The pool keeps what it gathered for the failed request.
                raise self._out_of_memory(slab)
        if watched:
            observe.announce(lambda observer: observer.allocated(slab, stream))
        return slab

    def recycle(self, name: str, size: int, timeline: Timeline) -> Slab | None:
        """Return the last dropped slab if it suits, which spares a loop two driver calls."""
        with self._lock:
            if not self.dropped:
                return None
            slab = self.dropped.pop()
        if slab.size != size or slab.last_use is not timeline or slab.guard or slab.is_freed:
            self.dropped.append(slab)
            return None
        slab.name, slab.live, slab.followers = name, True, ()
        return slab

    def allocate_now(self, name: str, size: int, *, capturing: bool = False) -> Slab:
        """Return a slab that any stream may use at once, even without our knowledge."""
        slab = self.allocate(name, size, self.setup_stream, capturing=capturing)
        slab.last_use = ANYWHERE
        try:
            streams.synchronize(self.setup_stream)
        except BaseException:
            self.drop(slab)
            raise
        return slab

    def _take(self, slab: Slab, stream: int) -> bool:
        total = (slab.size or 1) + 2 * slab.guard
        if total > self.device.memory:
            return False
        try:
            if self._pool is None:
                start = memory.allocate(total, slab)
            else:
                start = self._pool.allocate(total, stream, slab)
        except CudaError as error:
            if error.result == OUT_OF_MEMORY:
                return False
            raise
        slab.pointer = start + slab.guard
        with self._lock:
            self.allocated += slab.size
        return True

    def _out_of_memory(self, slab: Slab) -> CudaError:
        return CudaError(
            f"out of memory on GPU {self.device.index}: {slab.name} needs "
            f"{readable_size(slab.size)}, and {readable_size(self.free_bytes())} is free",
            "cuMemAlloc" if self._pool is None else "cuMemAllocFromPoolAsync",
            OUT_OF_MEMORY,
        )

    def free(self, slab: Slab, stream: int) -> None:
        """Free a slab in a stream that follows all the work on it."""
        if slab.is_freed:  # The clean-up after an interrupt may come by a second time.
            return
        slab.live, slab.is_freed = False, True
        with self._lock:
            self.allocated -= slab.size
        if self._pool is None:
            memory.free(slab.pointer - slab.guard, slab)
        else:
            self._pool.free(slab.pointer - slab.guard, stream, slab)

    def drop(self, slab: Slab) -> None:
        """Have the slab freed later. This calls no driver, and needs no context."""
        slab.live = False
        self.dropped.append(slab)

    def collect(self, timeline: Timeline | None, stream: int) -> None:
        """Free the dropped slabs that `stream` follows, and sweep if many others wait."""
        with self._lock:
            self.busy = True
            self._free_or_queue(timeline, stream)
            holds_much = self._waiting_bytes > self.limit * _SWEEP_SHARE
            if holds_much or self._waiting_slabs > _SWEEP_SLABS:
                self._sweep()
            self.busy = False
        if self._swept_bytes > self.limit:  # The host is far ahead, or a large array has gone.
            self._wait_for_sweeps()

    def _free_or_queue(self, timeline: Timeline | None, stream: int) -> None:
        while self.dropped:
            slab = self.dropped.popleft()
            if slab.last_use is timeline or slab.last_use is None:
                self.free(slab, stream)
            else:
                self._waiting[slab.last_use].append(slab)
                self._waiting_bytes += slab.size
                self._waiting_slabs += 1
        if timeline in self._waiting:
            self._free_waiting(timeline, stream)

    def _free_waiting(self, last_use: object, stream: int) -> None:
        slabs = self._waiting[last_use]
        while slabs:
            self._waiting_bytes -= slabs[-1].size
            self._waiting_slabs -= 1
            self.free(slabs.pop(), stream)
        del self._waiting[last_use]

    def follow_everything(self, stream: int) -> None:
        """Make a stream wait for all the work that the GPU has been given, by any library."""
        self._everything.precede_with_everything(stream)

    def _sweep(self) -> None:
        self.follow_everything(self._sweeper)
        self._swept_bytes += self._waiting_bytes
        for last_use in list(self._waiting):
            self._free_waiting(last_use, self._sweeper)
        capture.forget_dead_graphs()

    def _wait_for_sweeps(self) -> None:
        self._swept_bytes = 0
        streams.synchronize(self._sweeper)

    def give_back(self) -> None:
        """Wait for the GPU, and return to the driver all that no array or running call holds."""
        self.device.synchronize()
        capture.forget_dead_graphs()
        for evict in self.caches:
            evict()
        with self._lock:
            self.busy = True
            self._free_or_queue(None, self._sweeper)
            self._sweep()
            self.busy = False
        self._wait_for_sweeps()
        if self._pool is not None:
            self._pool.trim()

    def held_bytes(self) -> int:
        with self._lock:
            dropped = sum(map(attrgetter("size"), self.dropped.copy()))
            return self.allocated - self._waiting_bytes - dropped

    def free_bytes(self) -> int:
        ours = self.allocated if self._pool is None else self._pool.reserved_bytes()
        return memory.free_bytes() + ours - self.held_bytes()
