"""Pinned host memory: arrays for results and for `pinned_empty`, and chunks to stage copies in.

pyhough pins only memory of its own. NumPy allocates it, so it outlasts the driver and survives a
fork. The context must be current throughout.
"""

import math
import mmap
import threading
from collections import deque
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough.arrays.allocator import Allocator
from pyhough.driver import memory
from pyhough.errors import CudaError

Bytes = NDArray[np.uint8]
CHUNK_BYTES = 4 << 20

# Memory enters this before it is pinned, and leaves after it is unpinned. So at whatever line an
# interrupt comes, NumPy cannot free pages from which the driver would go on copying.
_pinned: dict[int, Bytes] = {}


def _new_pinned(size: int) -> Bytes | None:
    new = np.empty(size, np.uint8)
    _pinned[id(new)] = new
    if memory.pin(new.ctypes.data, size):
        return new
    del _pinned[id(new)]
    return None


def _unpin(old: Bytes) -> None:
    with suppress(CudaError):
        memory.unpin(old.ctypes.data)
        del _pinned[id(old)]


class _Lease:
    """The base of an array in a pool's memory. That goes back with the array's last view."""

    def __init__(self, pool: "PinnedPool", lent: Bytes, size: int, is_result: bool) -> None:
        self._returned, self._loan = pool.returned, (lent, is_result)
        self.__array_interface__ = lent.__array_interface__ | {"shape": (size,)}

    def __del__(self) -> None:
        self._returned.append(self._loan)


def _size_class(size: int) -> int:
    """Round a size up by a quarter at most, so that similar sizes share memory."""
    step = max(mmap.PAGESIZE, 1 << max(0, size.bit_length() - 3))
    return -(-size // step) * step


class PinnedPool:
    """Keeps pinned memory for reuse, within the allocator's limits."""

    def __init__(self, allocator: Allocator) -> None:
        self._limits = allocator
        self.returned: deque[tuple[Bytes, bool]] = deque()
        self._idle: list[Bytes] = []
        self._idle_chunks: list[Bytes] = []
        self._in_results = self._in_chunks = 0
        self._lock = threading.RLock()

    def trim(self) -> None:
        """Unpin and free all that is idle."""
        with self._lock:
            self._take_back()
            self._shrink(0)
            self._drop_chunks()

    def _drop_chunks(self) -> None:
        while self._idle_chunks:
            self._in_chunks -= len(self._idle_chunks[-1])
            _unpin(self._idle_chunks.pop())

    def _take_idle(self, size: int) -> Bytes | None:
        fitting = [i for i, idle in enumerate(self._idle) if len(idle) == size]
        return self._idle.pop(fitting[-1]) if fitting else None

    def _shrink(self, limit: int) -> None:
        while self._idle and self._in_results + sum(map(len, self._idle)) > limit:
            _unpin(self._idle.pop(0))

    def _take_back(self) -> None:
        while self.returned:
            lent, was_result = self.returned.popleft()
            self._idle.append(lent)
            self._in_results -= len(lent) * was_result

    def empty(
        self, shape: tuple[int, ...], dtype: np.dtype[Any], *, is_result: bool
    ) -> tuple[NDArray[Any], bool]:
        """Return an array, pinned if possible, and whether its memory has been another array's."""
        size = math.prod(shape) * dtype.itemsize
        limit, rounded = self._limits.pinned_limit, _size_class(size)
        with self._lock:
            self._take_back()
            if is_result and self._in_results + rounded > limit:
                self._shrink(limit)
                return np.empty(shape, dtype), False
            used = self._take_idle(rounded)
            self._shrink(limit - rounded * is_result)
            lent = _new_pinned(rounded) if used is None else used
            if lent is None:
                return np.empty(shape, dtype), False
            self._in_results += rounded * is_result
            lease = _Lease(self, lent, size, is_result)
        return np.asarray(lease).view(dtype).reshape(shape), used is not None

    def take_chunk(self) -> Bytes:
        """Return CHUNK_BYTES of memory, pinned unless the limit or the system forbids it."""
        with self._lock:
            if self._idle_chunks:
                return self._idle_chunks.pop()
            has_room = self._in_chunks + CHUNK_BYTES <= self._limits.staging_limit
            if has_room and (chunk := _new_pinned(CHUNK_BYTES)) is not None:
                self._in_chunks += CHUNK_BYTES
                return chunk
        return np.empty(CHUNK_BYTES, np.uint8)

    def return_chunk(self, chunk: Bytes) -> None:
        """Take a chunk back once its copy has ended."""
        if id(chunk) in _pinned:
            self._idle_chunks.append(chunk)
