"""Checked copies between the host and a GPU. The context must be current."""

import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from mmap import PAGESIZE
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyhough.driver import pinned, registry
from pyhough.driver.calls import call, call_quietly, cu
from pyhough.driver.device import Device
from pyhough.driver.registry import PORTABLE, READ_ONLY
from pyhough.errors import InputError
from pyhough.observe import observers

if TYPE_CHECKING:
    from pyhough.driver.array import DeviceArray

SMALLEST_PINNED_RESULT = 1 << 19
MOST_PINNED_INPUT = 1 << 30  # at one time, for one call
_SMALLEST_SHARE, _LARGEST_SHARE = 8 << 20, 64 << 20
_CUDA_LIBRARIES = "torch", "cupy", "jax", "numba"


class Copy(NamedTuple):
    """The subject of a cuMemcpy call."""

    array: "DeviceArray"
    host: NDArray[Any]


def _check_copy(array: "DeviceArray", host: NDArray[Any]) -> None:
    # The driver copies bytes, and would ignore strides and overrun a short buffer.
    if (array.shape, array.dtype) != (host.shape, host.dtype):
        raise InputError(
            f"{array.name} is {array.shape} {array.dtype}, "
            f"and the host array {host.shape} {host.dtype}"
        )
    if not (array.contiguous and host.flags.c_contiguous):
        raise InputError(f"{array.name}: both sides of a copy must be contiguous")


class Copier:
    """The copies of one call. `close` it once they have ended.

    With `may_pin`, large arrays are pinned meanwhile, and results come from the pinned pool. Both
    can wait for the whole GPU.
    """

    def __init__(self, device: Device, *, may_pin: bool) -> None:
        self._device, self._may_pin = device, may_pin and not observers()
        self._claims: list[registry.Claim] = []
        self._hosts: list[NDArray[Any]] = []
        self.pinned_bytes = 0

    def close(self) -> None:
        while self._claims:
            registry.give_up(self._claims.pop())
        self._hosts.clear()
        self.pinned_bytes = 0

    def empty(self, shape: tuple[int, ...], dtype: np.dtype[Any], stream: int) -> NDArray[Any]:
        """A host array for `stream` to download into."""
        if not self._may_pin or math.prod(shape) * dtype.itemsize < SMALLEST_PINNED_RESULT:
            return np.empty(shape, dtype)
        host, was_used = pinned.pool_of(self._device).empty(shape, dtype, is_result=True)
        # A copy from pinned memory reads it late, and PyTorch does not keep the array until then.
        if was_used and not sys.modules.keys().isdisjoint(_CUDA_LIBRARIES):
            self._device.allocator.follow_everything(stream)
        return host

    def _claim(self, start: int, end: int, flags: int | None) -> registry.Claim:
        wanted = self._may_pin and self.pinned_bytes + end - start <= 2 * MOST_PINNED_INPUT
        claim = registry.claim(start, end, flags if wanted else None)
        self._claims.append(claim)
        if claim.flags is not None and claim.users == 1:
            self.pinned_bytes += claim.end - claim.start
        return claim

    def _let_go_if_unpinned(self) -> None:
        if self._claims[-1].flags is None:
            registry.give_up(self._claims.pop())

    def pin_ahead(self, host: NDArray[Any], start: int, end: int) -> None:
        """Pin the pages from byte `start` to `end` of a packed input, for uploads to follow.

        Pinning has a high fixed cost, so only a large input goes in parts, which overlap its copy.
        """
        if not self._may_pin or host.nbytes < registry.SMALLEST_PINNED:
            return
        share = min(host.nbytes // 2 + PAGESIZE, _LARGEST_SHARE)
        share = host.nbytes if share < _SMALLEST_SHARE else share
        flags = PORTABLE | READ_ONLY if self._device.pins_read_only else PORTABLE
        first = host.ctypes.data
        end = min(end + PAGESIZE, host.nbytes)  # a read-only pin begins only at the next page
        while start < end:
            share_end = min(start + share, host.nbytes)
            start = self._claim(first + start, first + share_end, flags).end - first
            self._let_go_if_unpinned()

    def upload(self, array: "DeviceArray", host: NDArray[Any], stream: int) -> None:
        """Start a copy to the GPU."""
        _check_copy(array, host)
        self._hosts.append(host)
        first = at = host.ctypes.data
        end = first + host.nbytes
        while at < end:
            self.pin_ahead(host, at - first, at - first + 1)
            size = min(self._claim(at, end, None).end, end) - at
            call(
                cu.cuMemcpyHtoDAsync,
                array.pointer + at - first,
                at,
                size,
                stream,
                subject=Copy(array, host),
            )
            self._let_go_if_unpinned()
            at += size

    def download(self, array: "DeviceArray", host: NDArray[Any], stream: int) -> None:
        """Start a copy to the host."""
        _check_copy(array, host)
        if not host.flags.writeable:
            raise InputError(f"{array.name}: the host array is read-only")
        self._hosts.append(host)
        first = at = host.ctypes.data
        end = first + host.nbytes
        while at < end:
            claim = self._claim(at, end, PORTABLE)
            if (claim.flags or 0) & READ_ONLY:  # it lies among the rows of some input
                host[...] = self.fetch(array, stream)
                return
            size = min(claim.end, end) - at
            call(
                cu.cuMemcpyDtoHAsync,
                at,
                array.pointer + at - first,
                size,
                stream,
                subject=Copy(array, host),
            )
            self._let_go_if_unpinned()
            at += size

    def fetch(self, array: "DeviceArray", stream: int) -> NDArray[Any]:
        """Wait for a packed host copy of an array of any strides."""
        if array.size == 0:
            return np.empty(array.shape, array.dtype)
        if not array.contiguous:
            raw = array.raw()
            memory, offset = self.fetch(raw, stream), array.pointer - raw.pointer
            return np.ndarray(array.shape, array.dtype, memory, offset, array.strides).copy()
        host = self.empty(array.shape, array.dtype, stream)
        self.download(array, host, stream)
        call(cu.cuStreamSynchronize, stream)
        return host


@contextmanager
def copying(device: Device, stream: int, *, may_pin: bool) -> Iterator[Copier]:
    """A Copier whose copies, all on this stream, have ended when the block does."""
    copier = Copier(device, may_pin=may_pin)
    try:
        yield copier
        call(cu.cuStreamSynchronize, stream)
    except BaseException:
        call_quietly(cu.cuStreamSynchronize, stream)
        raise
    finally:
        copier.close()
