"""DeviceArray: a typed, strided view of GPU memory, and checked copies to and from it."""

import math
import operator
from functools import lru_cache
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import ArrayLike, DTypeLike, NDArray

from pyhough.driver import staging
from pyhough.driver.calls import INVALID_VALUE, call, cu
from pyhough.driver.device import Device, as_device, gpu_count
from pyhough.driver.memory import Allocation
from pyhough.driver.streams import LEGACY, PER_THREAD
from pyhough.errors import CudaError, InputError
from pyhough.observe import observers

Shape = tuple[int, ...]


@lru_cache(maxsize=64)
def packed_strides(shape: Shape, itemsize: int) -> Shape:
    strides = []
    for length in reversed(shape):
        strides.append(itemsize)
        itemsize *= length
    return tuple(reversed(strides))


def _is_packed(shape: Shape, strides: Shape, itemsize: int) -> bool:
    packed = packed_strides(shape, itemsize)
    return strides == packed or all(
        length == 1 or stride == wanted
        for length, stride, wanted in zip(shape, strides, packed, strict=True)
    )


class DeviceArray:
    """An array on a GPU. CuPy and PyTorch take it without a copy, and slicing gives a view.

    `DeviceArray(shape, dtype)` is uninitialised. `from_host` uploads, `view` wraps another
    library's array, and `numpy` downloads.
    """

    __slots__ = (
        "__weakref__",
        "contiguous",
        "device",
        "dtype",
        "name",
        "owner",
        "pointer",
        "shape",
        "stream",
        "strides",
        "writable",
    )
    contiguous: bool
    device: Device
    dtype: np.dtype[Any]
    name: str
    owner: Any
    pointer: int
    shape: Shape
    stream: int
    strides: Shape
    writable: bool

    def __new__(
        cls,
        shape: int | Shape,
        dtype: DTypeLike = np.uint8,
        device: Device | int = 0,
        *,
        name: str = "array",
    ) -> Self:
        try:
            shape = tuple(map(operator.index, shape if np.iterable(shape) else (shape,)))
            dtype = np.dtype(dtype)
        except TypeError as error:
            raise InputError(f"{name}: bad shape or dtype: {error}") from None
        if min(shape, default=0) < 0 or dtype.hasobject or not dtype.isnative:
            raise InputError(f"{name}: a GPU cannot hold shape {shape} of {dtype}")
        with as_device(device) as gpu:
            memory = Allocation(gpu, math.prod(shape) * dtype.itemsize, name, LEGACY)
        return cls.over(memory, shape, dtype)

    @classmethod
    def over(cls, memory: Any, shape: Shape, dtype: np.dtype[Any]) -> Self:
        """A packed array at the start of an allocation."""
        self = object.__new__(cls)
        self.device, self.name, self.pointer = memory.device, memory.name, memory.pointer
        self.shape, self.dtype, self.strides = shape, dtype, packed_strides(shape, dtype.itemsize)
        self.owner, self.stream, self.writable, self.contiguous = memory, LEGACY, True, True
        return self

    @classmethod
    def from_host(cls, values: ArrayLike, device: Device | int = 0, *, name: str = "array") -> Self:
        """Upload a copy."""
        values = np.asarray(values)
        values = np.asarray(values, values.dtype.newbyteorder("="), order="C")
        self = cls(values.shape, values.dtype, device, name=name)
        with self.device:
            upload(self, values, LEGACY)
            call(cu.cuStreamSynchronize, LEGACY)
        return self

    @classmethod
    def view(cls, foreign: Any, *, name: str = "array") -> Self:
        """Wrap anything that has `__cuda_array_interface__`, and keep it alive."""
        try:
            interface = foreign.__cuda_array_interface__
        except (AttributeError, RuntimeError, TypeError, KeyError) as error:
            raise InputError(f"{name} cannot be shared as a GPU array: {error}") from None
        self = object.__new__(cls)
        self.name, self.owner = name, foreign
        self.pointer, read_only = interface["data"]
        self.shape, self.dtype = tuple(interface["shape"]), np.dtype(interface["typestr"])
        itemsize = self.dtype.itemsize
        self.strides = tuple(interface.get("strides") or packed_strides(self.shape, itemsize))
        self.contiguous = _is_packed(self.shape, self.strides, itemsize)
        self.stream, self.writable = interface.get("stream") or LEGACY, not read_only
        if interface.get("mask") is not None or not self.dtype.isnative:
            raise InputError(f"{name}: masked and big-endian GPU arrays are not supported")
        if itemsize > 1 and math.gcd(self.pointer, *self.strides) % self.dtype.alignment:
            raise InputError(f"{name}: the elements are not aligned to their size")
        self.device = _device_holding(self.pointer, name)
        return self

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    @property
    def extent(self) -> tuple[int, int]:
        """The address of the lowest byte, and one past that of the highest."""
        if self.contiguous:
            return self.pointer, self.pointer + self.nbytes
        low, high = self.pointer, self.pointer + self.dtype.itemsize
        for length, stride in zip(self.shape, self.strides, strict=True):
            if length == 0:
                return self.pointer, self.pointer
            if stride < 0:
                low += stride * (length - 1)
            else:
                high += stride * (length - 1)
        return low, high

    def restrided(self, pointer: int, shape: Shape, strides: Shape, dtype: Any = None) -> Self:
        """Another view of the same memory. Nothing checks its bounds."""
        view = object.__new__(type(self))
        view.device, view.name, view.owner = self.device, self.name, self.owner
        view.stream, view.writable = self.stream, self.writable
        view.pointer, view.shape, view.strides = pointer, shape, strides
        view.dtype = self.dtype if dtype is None else np.dtype(dtype)
        view.contiguous = _is_packed(shape, strides, view.dtype.itemsize)
        return view

    def raw(self) -> Self:
        """The bytes of `extent`."""
        low, high = self.extent
        return self.restrided(low, (high - low,), (1,), np.uint8)

    def __getitem__(self, index: Any) -> Self:
        parts = index if isinstance(index, tuple) else (index,)
        basic = (int, np.integer, slice, type(None), type(...))
        if not all(type(part) is not bool and isinstance(part, basic) for part in parts):
            raise InputError("a DeviceArray takes integers and slices as indices")
        # NumPy does the arithmetic, on a view that is never read.
        whole = as_strided(np.empty(1, self.dtype), self.shape, self.strides)
        part = whole[parts if ... in parts else (*parts, ...)]
        offset = part.ctypes.data - whole.ctypes.data
        return self.restrided(self.pointer + offset, part.shape, part.strides)

    @property
    def T(self) -> Self:
        return self.restrided(self.pointer, self.shape[::-1], self.strides[::-1])

    def numpy(self) -> NDArray[Any]:
        """Wait for pending work, and download a copy."""
        with self.device:
            return fetch(self, self.stream)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise InputError("a DeviceArray reaches the host only as a copy")
        return np.asarray(self.numpy(), dtype)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return {
            "version": 3,
            "data": (self.pointer if self.size else 0, not self.writable),
            "shape": self.shape,
            "typestr": self.dtype.str,
            "strides": None if self.contiguous else self.strides,
            "stream": self.stream,
        }

    def __reduce__(self) -> Any:
        raise InputError("a DeviceArray cannot be pickled or copied; pass its .numpy()")

    def __repr__(self) -> str:
        return f"<DeviceArray {self.shape} {self.dtype} on GPU {self.device.index}>"


def is_foreign(value: Any) -> bool:
    """Whether this is another library's GPU array."""
    if isinstance(value, DeviceArray):
        return False
    try:
        return hasattr(value, "__cuda_array_interface__")
    except (RuntimeError, TypeError, KeyError):  # PyTorch's refusals, which `view` reports
        return True


def _device_holding(pointer: int, name: str) -> Device:
    if pointer == 0:
        return Device(0)
    gpu_count()
    which = cu.CUpointer_attribute.CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL
    try:
        return Device(call(cu.cuPointerGetAttribute, which, pointer))
    except CudaError as error:
        if error.result == INVALID_VALUE:
            raise InputError(f"{name} does not point to GPU memory") from None
        raise


class Copy(NamedTuple):
    """The subject of a cuMemcpy call."""

    array: DeviceArray
    host: NDArray[Any]


def _check_copy(array: DeviceArray, host: NDArray[Any]) -> None:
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


def upload(array: DeviceArray, host: NDArray[Any], stream: int) -> None:
    """Start a copy to the GPU. The context must be current."""
    _check_copy(array, host)
    if host.nbytes >= staging.SMALLEST_UPLOAD and _can_stage(stream):
        staging.copy(
            array.device, host.ctypes.data, array.pointer, host.nbytes, stream, to_host=False
        )
    elif host.size:
        arguments = array.pointer, host.ctypes.data, host.nbytes, stream
        call(cu.cuMemcpyHtoDAsync, *arguments, subject=Copy(array, host))


def download(array: DeviceArray, host: NDArray[Any], stream: int) -> None:
    """Copy to the host and wait. The context must be current."""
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


def fetch(array: DeviceArray, stream: int) -> NDArray[Any]:
    """A packed host copy of an array of any strides. The context must be current."""
    if array.contiguous or array.size == 0:
        host = np.empty(array.shape, array.dtype)
        if array.size:
            download(array, host, stream)
        return host
    raw = array.raw()
    offset = array.pointer - raw.pointer
    return np.ndarray(array.shape, array.dtype, fetch(raw, stream), offset, array.strides).copy()
