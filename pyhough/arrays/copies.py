"""Copies between the host and a GPU. The context must be current.

The copy engines need pinned memory. A caller's ordinary array is never pinned: it passes through
pinned chunks of our own, and each chunk travels while the host's threads fill the next.
"""

import ctypes
import math
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from pyhough.arrays import pinned
from pyhough.arrays.device import Device
from pyhough.arrays.ordering import chosen_stream
from pyhough.arrays.strided import Shape, Strided
from pyhough.driver import memory, streams
from pyhough.errors import CudaError, InputError
from pyhough.observe import observers
from pyhough.paths import BUILT
from pyhough.per_thread import PerThread

T = TypeVar("T")
SMALLEST_PINNED_RESULT = 1 << 19
SMALLEST_STAGED = 1 << 20  # Below this, the driver's own staging is as fast.
_MOST_CHUNKS, _MOST_THREADS = 8, 12
_CUDA_LIBRARIES = "torch", "cupy", "jax", "numba"
_stages = PerThread(True)


class Copy(NamedTuple):
    """One copy between the host and a GPU, as the debugging tools see it."""

    array: Any
    host: NDArray[Any]


@cache
def _host_copy() -> Callable[[int, int, int], object]:
    """Return parallel_copy.c's memcpy, or the plain one in a checkout that is not built."""
    if not (path := BUILT / "parallel_copy.so").is_file():
        return ctypes.memmove
    native = ctypes.CDLL(str(path)).parallel_copy
    native.argtypes = ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int
    threads = min(_MOST_THREADS, len(os.sched_getaffinity(0)))
    return lambda target, source, size: native(target, source, size, threads)


def leave_staging_to_driver() -> None:
    """For a thread among many busy ones: no core is free to help, and each chunk costs the GIL."""
    _stages.value = False


def _check_copy(array: Strided, host: NDArray[Any]) -> None:
    # The driver copies bytes, and would ignore strides and overrun a short buffer.
    if (array.shape, array.dtype) != (host.shape, host.dtype):
        raise InputError(
            f"{array.name} is {array.shape} {array.dtype}, "
            f"and the host array {host.shape} {host.dtype}"
        )
    if not (array.contiguous and host.flags.c_contiguous):
        raise InputError(f"{array.name}: both sides of a copy must be contiguous")


def _needs_staging(address: int, size: int) -> bool:
    first = memory.pointer_attribute("BUFFER_ID", address)
    if not first:  # A tool is to see one plain copy.
        return size >= SMALLEST_STAGED and _stages.value and not observers()
    # The driver refuses a copy that starts in a pinned range and ends outside it.
    return first != memory.pointer_attribute("BUFFER_ID", address + size - 1)


class Copier:
    """The copies of one call on one stream. It holds their host memory until they have ended."""

    def __init__(self, device: Device, stream: int) -> None:
        self._device, self._stream = device, stream
        self._hosts: list[NDArray[Any]] = []
        self._chunks: list[pinned.Bytes] = []

    def wait(self) -> None:
        streams.synchronize(self._stream)
        self.let_go()

    def let_go(self) -> None:
        """Give the host memory up. The stream must have been waited for."""
        self._hosts.clear()
        while self._chunks:
            self._device.pinned.return_chunk(self._chunks.pop())

    def _take_chunk(self) -> int:
        self._chunks.append(self._device.pinned.take_chunk())
        return self._chunks[-1].ctypes.data

    def empty(self, shape: Shape, dtype: np.dtype[Any]) -> NDArray[Any]:
        """Return a host array to download into."""
        is_small = math.prod(shape) * dtype.itemsize < SMALLEST_PINNED_RESULT
        if is_small or chosen_stream() or observers():  # The pool may wait for the whole GPU.
            return np.empty(shape, dtype)
        host, was_used = self._device.pinned.empty(shape, dtype, is_result=True)
        # A copy from pinned memory reads it late, and PyTorch does not keep the array until then.
        if was_used and not sys.modules.keys().isdisjoint(_CUDA_LIBRARIES):
            self._device.allocator.follow_everything(self._stream)
        return host

    def upload(self, array: Strided, host: NDArray[Any]) -> None:
        """Start a copy to the GPU."""
        _check_copy(array, host)
        address, size = host.ctypes.data, host.nbytes
        if size == 0:
            return
        if not _needs_staging(address, size):
            self._hosts.append(host)
            memory.upload(array.pointer, address, size, self._stream, Copy(array, host))
            return
        for start in range(0, size, pinned.CHUNK_BYTES):
            if len(self._chunks) >= _MOST_CHUNKS:
                self.wait()
            chunk, length = self._take_chunk(), min(pinned.CHUNK_BYTES, size - start)
            _host_copy()(chunk, address + start, length)
            memory.upload(array.pointer + start, chunk, length, self._stream)

    def download(self, array: Strided, host: NDArray[Any]) -> None:
        """Start a copy to the host."""
        _check_copy(array, host)
        if not host.flags.writeable:
            raise InputError(f"{array.name}: the host array is read-only")
        address, size = host.ctypes.data, host.nbytes
        if size == 0:
            return
        if not _needs_staging(address, size):
            self._hosts.append(host)
            memory.download(address, array.pointer, size, self._stream, Copy(array, host))
            return
        # Two chunks take turns: the GPU fills one while the host empties the other.
        filling, emptying = self._take_chunk(), self._take_chunk()
        memory.download(filling, array.pointer, min(pinned.CHUNK_BYTES, size), self._stream)
        for start in range(0, size, pinned.CHUNK_BYTES):
            streams.synchronize(self._stream)
            filling, emptying = emptying, filling
            end = min(start + pinned.CHUNK_BYTES, size)
            if length := min(pinned.CHUNK_BYTES, size - end):
                memory.download(filling, array.pointer + end, length, self._stream)
            _host_copy()(address + start, emptying, end - start)
        self.let_go()

    def fetch(self, array: Strided) -> NDArray[Any]:
        """Wait for the stream, and return a packed host copy of an array of any strides."""
        if not array.contiguous and array.size:
            raw = array.raw()
            content, offset = self.fetch(raw), array.pointer - raw.pointer
            return np.ndarray(array.shape, array.dtype, content, offset, array.strides).copy()
        host = self.empty(array.shape, array.dtype)
        if array.size:
            self.download(array, host)
        self.wait()
        return host


def copy_now(device: Device, stream: int, copy: Callable[[Copier], T]) -> T:
    """Call `copy`, and wait for what it has started.

    This is no `with` block, since an interrupt at the start of an __exit__ would skip the wait.
    """
    copier = Copier(device, stream)
    try:
        device.in_flight.add(copier)
        result = copy(copier)
        copier.wait()
    except BaseException:
        with suppress(CudaError):
            copier.wait()
        device.in_flight.discard(copier)
        raise
    device.in_flight.discard(copier)
    return result
