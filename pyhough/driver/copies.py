"""Checked copies between the host and a GPU. The context must be current."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyhough.driver import staging
from pyhough.driver.calls import call, cu
from pyhough.driver.streams import PER_THREAD
from pyhough.errors import InputError
from pyhough.observe import observers

if TYPE_CHECKING:
    from pyhough.driver.array import DeviceArray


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


def _can_stage(stream: int) -> bool:
    # Observers watch one thread, and the per-thread stream belongs to one.
    return stream != PER_THREAD and not observers()


def upload(array: "DeviceArray", host: NDArray[Any], stream: int) -> None:
    """Start a copy to the GPU."""
    _check_copy(array, host)
    if host.nbytes >= staging.SMALLEST_UPLOAD and _can_stage(stream):
        staging.copy(
            array.device, host.ctypes.data, array.pointer, host.nbytes, stream, to_host=False
        )
    elif host.size:
        arguments = array.pointer, host.ctypes.data, host.nbytes, stream
        call(cu.cuMemcpyHtoDAsync, *arguments, subject=Copy(array, host))


def download(array: "DeviceArray", host: NDArray[Any], stream: int) -> None:
    """Copy to the host and wait."""
    _check_copy(array, host)
    if not host.flags.writeable:
        raise InputError(f"{array.name}: the host array is read-only")
    if host.nbytes >= staging.SMALLEST_DOWNLOAD and _can_stage(stream):
        staging.copy(
            array.device, host.ctypes.data, array.pointer, host.nbytes, stream, to_host=True
        )
    elif host.size:
        arguments = host.ctypes.data, array.pointer, host.nbytes, stream
        call(cu.cuMemcpyDtoHAsync, *arguments, subject=Copy(array, host))
        call(cu.cuStreamSynchronize, stream)


def fetch(array: "DeviceArray", stream: int) -> NDArray[Any]:
    """A packed host copy of an array of any strides."""
    if array.contiguous or array.size == 0:
        host = np.empty(array.shape, array.dtype)
        if array.size:
            download(array, host, stream)
        return host
    raw = array.raw()
    offset = array.pointer - raw.pointer
    return np.ndarray(array.shape, array.dtype, fetch(raw, stream), offset, array.strides).copy()
