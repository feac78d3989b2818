"""DeviceArray: a typed, strided view of GPU memory."""

import math
import operator
import sys
from contextlib import nullcontext, suppress
from functools import lru_cache
from types import SimpleNamespace
from typing import Any, NoReturn, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from pyhough.driver import capture, copies, dlpack, interop
from pyhough.driver.device import Device, as_device, forked
from pyhough.driver.memory import ANYWHERE, Block
from pyhough.driver.ordering import Order, order_for
from pyhough.driver.streams import LEGACY
from pyhough.errors import Error, ExportError, InputError

_BACKWARDS = "has a negative stride, which PyTorch and DLPack cannot take; flip it after sharing it"
_LARGE_BYTES = 256 << 20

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


class Allocation:
    """Owns a block, for the arrays that view it."""

    __slots__ = ("block",)

    def __init__(self, block: Block) -> None:
        self.block = block

    def __del__(self, exiting: Any = sys.is_finalizing) -> None:
        block = self.block
        allocator = block.device.allocator
        allocator.drop(block)
        # The next call frees it. A block too large to keep cannot wait for one.
        if block.size > allocator.limit and not exiting() and block.size > _LARGE_BYTES:
            _collect_now(block.device)


def _collect_now(device: Device) -> None:
    if not forked() and not device.allocator.busy:
        with suppress(Error), device:
            if not order_for(device).capturing:
                device.allocator.collect(None, device.allocator.setup_stream)


class _BackwardStrides(tuple[int, ...]):
    """PyTorch aborts the process on a negative stride, but passes on an error from indexing."""

    def __getitem__(self, _: Any) -> NoReturn:
        raise ExportError(f"this DeviceArray {_BACKWARDS}")


class DeviceArray:
    """An array on a GPU. CuPy, PyTorch and JAX take it without a copy, and slicing gives a view.

    `DeviceArray(shape, dtype)` is uninitialised. `from_host` uploads, `view` wraps another
    library's array, `upload` writes in place, and `numpy` downloads.
    """

    __slots__ = (
        "__weakref__",
        "block",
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
    block: Block | None
    """None for another library's memory."""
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
            allocator, capturing = gpu.allocator, order_for(gpu).capturing
            if allocator.dropped and not capturing:
                allocator.collect(None, allocator.setup_stream)
            with capture.relaxed() if capturing else nullcontext():
                size = math.prod(shape) * dtype.itemsize
                block = allocator.allocate_now(name, size, capturing=capturing)
            return cls.over(block, shape, dtype, Allocation(block))

    @classmethod
    def over(cls, block: Block, shape: Shape, dtype: np.dtype[Any], owner: Any = None) -> Self:
        """A packed array at the start of a block."""
        self = object.__new__(cls)
        self.device, self.name, self.pointer = block.device, block.name, block.pointer
        self.shape = shape
        self.dtype = dtype
        self.strides = packed_strides(shape, dtype.itemsize)
        self.block, self.owner, self.stream = block, owner, LEGACY
        self.writable = self.contiguous = True
        return self

    @classmethod
    def from_host(cls, values: ArrayLike, device: Device | int = 0, *, name: str = "array") -> Self:
        """Upload a copy."""
        values = np.asarray(values)
        values = np.asarray(values, values.dtype.newbyteorder("="), order="C")
        self = cls(values.shape, values.dtype, device, name=name)
        with self.device as gpu:
            order, stream = order_for(gpu), gpu.allocator.setup_stream
            order.refuse_capture("from_host reads the host's memory")
            with copies.copying(gpu, stream, may_pin=not order.alone) as copier:
                copier.upload(self, values, stream)
        return self

    @classmethod
    def view(cls, foreign: Any, *, name: str = "array") -> Self:
        """Wrap a GPU array that has `__cuda_array_interface__` or DLPack, and keep it alive."""
        if isinstance(foreign, cls):
            self = foreign.restrided(foreign.pointer, foreign.shape, foreign.strides)
            self.name = name
            return self
        self = object.__new__(cls)
        self.owner, layout, self.device, self.stream = interop.borrow(foreign, name)
        self.pointer, self.shape, strides, self.dtype, read_only = layout
        self.name, self.block, self.writable = name, None, not read_only
        itemsize = self.dtype.itemsize
        self.strides = strides or packed_strides(self.shape, itemsize)
        self.contiguous = not strides or _is_packed(self.shape, strides, itemsize)
        if itemsize > 1:
            self._check_elements()
        return self

    @classmethod
    def argument(cls, foreign: Any, name: str) -> Self:
        """`view`, for the length of one call, which itself asks CuPy where it is working."""
        if interop.library_of(type(foreign)) != "cupy":  # type: ignore[arg-type]
            return cls.view(foreign, name=name)
        self = object.__new__(cls)
        memory = foreign.data
        self.pointer, self.device = memory.ptr, Device(max(memory.device_id, 0))
        self.shape, self.strides, self.dtype = foreign.shape, foreign.strides, foreign.dtype
        self.name, self.block, self.stream, self.writable = name, None, LEGACY, True
        self.owner = interop.Borrowed("cupy", foreign)
        self.contiguous = foreign.flags.c_contiguous
        if self.dtype.itemsize > 1:
            self._check_elements()
        return self

    def _check_elements(self) -> None:
        if not self.dtype.isnative:
            raise InputError(f"{self.name}: big-endian GPU arrays are not supported")
        if math.gcd(self.pointer, *self.strides) % self.dtype.alignment:
            raise InputError(f"{self.name}: the elements are not aligned to their size")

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
        view.block, view.stream, view.writable = self.block, self.stream, self.writable
        view.pointer, view.shape, view.strides = pointer, shape, strides
        view.dtype = self.dtype if dtype is None else np.dtype(dtype)
        view.contiguous = _is_packed(shape, strides, view.dtype.itemsize)
        return view

    def raw(self) -> Self:
        """The bytes of `extent`."""
        low, high = self.extent
        return self.restrided(low, (high - low,), (1,), np.uint8)

    def outline(self) -> NDArray[Any]:
        """A NumPy array with this one's address and layout, for arithmetic. Never read it."""
        interface = {
            "version": 3,
            "data": (self.pointer or self.dtype.itemsize, not self.writable),
            "shape": self.shape,
            "strides": self.strides,
            "typestr": self.dtype.str,
        }
        return np.asarray(SimpleNamespace(__array_interface__=interface, kept=self))

    def _rearranged(self, whole: NDArray[Any], part: NDArray[Any]) -> Self:
        offset = part.ctypes.data - whole.ctypes.data
        return self.restrided(self.pointer + offset, part.shape, part.strides)

    def __getitem__(self, index: Any) -> Self:
        if type(index) is int and self.shape and 0 <= index < self.shape[0]:  # a batch's next image
            start = self.pointer + index * self.strides[0]
            return self.restrided(start, self.shape[1:], self.strides[1:])
        if type(index) is slice and self.shape and index.step is None:
            first, end, _ = index.indices(self.shape[0])
            shape = max(end - first, 0), *self.shape[1:]
            return self.restrided(self.pointer + first * self.strides[0], shape, self.strides)
        parts = index if isinstance(index, tuple) else (index,)
        basic = (int, np.integer, slice, type(None), type(...))
        if not all(type(part) is not bool and isinstance(part, basic) for part in parts):
            raise InputError("a DeviceArray takes integers and slices as indices")
        whole = self.outline()
        return self._rearranged(whole, whole[parts if ... in parts else (*parts, ...)])

    def reshape(self, *shape: Any) -> Self:
        """A view with another shape, in which one length may be -1. It never copies."""
        whole = self.outline()
        try:
            return self._rearranged(whole, whole.reshape(*shape, copy=False))
        except (TypeError, ValueError) as error:
            raise InputError(f"{self.name} {self.shape} cannot take that shape: {error}") from None

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a DeviceArray of no dimensions has no length")
        return self.shape[0]

    def __bool__(self) -> bool:
        return True

    @property
    def T(self) -> Self:
        return self.restrided(self.pointer, self.shape[::-1], self.strides[::-1])

    def upload(self, values: ArrayLike) -> None:
        """Overwrite this array, which must be contiguous, with host values of its shape and type.

        The copy follows pending work, and has ended when this returns.
        """
        values = np.asarray(values)
        values = np.asarray(values, values.dtype.newbyteorder("="), order="C")
        if not self.writable:
            raise InputError(f"{self.name} is read-only")
        with self.device:
            order = order_for(self.device, [self])
            order.refuse_capture("upload reads the host's memory")
            order.begin([self])
            with copies.copying(self.device, order.stream, may_pin=not order.alone) as copier:
                copier.upload(self, values, order.stream)

    def numpy(self) -> NDArray[Any]:
        """Wait for pending work, and download a copy."""
        with self.device:
            order = order_for(self.device, [self])
            order.refuse_capture("a download returns to the host")
            order.begin([self])
            with copies.copying(self.device, order.stream, may_pin=not order.alone) as copier:
                return copier.fetch(self, order.stream)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise InputError("a DeviceArray reaches the host only as a copy")
        return np.asarray(self.numpy(), dtype)

    def _share(self, consumer: int | None = None) -> Order:
        """Make the consumer's stream, or all those that it may be using, wait for the values."""
        if self.block is not None:
            self.block.last_use = ANYWHERE
        with self.device:
            order = order_for(self.device, [self], consumer)
            order.begin([self])
            if consumer is None or order.capturing:
                order.end([self])
        return order

    def _shared_strides(self) -> Shape:
        """Without the negative strides that lead nowhere."""
        pairs = zip(self.shape, self.strides, strict=True)
        return tuple(stride if length > 1 else abs(stride) for length, stride in pairs)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        strides = None if self.contiguous else self._shared_strides()
        order = self._share()
        return {
            "version": 3,
            "data": (self.pointer if self.size else 0, not self.writable),
            "shape": self.shape,
            "typestr": self.dtype.str,
            "strides": _BackwardStrides(strides) if strides and min(strides) < 0 else strides,
            "stream": None if order.capturing else order.home,
        }

    def __dlpack_device__(self) -> tuple[int, int]:
        return dlpack.CUDA, self.device.index

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        if dl_device == (dlpack.CPU, 0) and copy is not False:
            return self.numpy().__dlpack__(max_version=max_version)
        if copy or dl_device not in (None, self.__dlpack_device__()):
            raise ExportError(f"{self.name} is shared on its own GPU, and with no copy")
        strides = self._shared_strides()
        if min(strides, default=0) < 0:
            raise ExportError(f"{self.name} {_BACKWARDS}")
        if stream != -1:  # which asks for no order
            self._share(stream or LEGACY)
        elif self.block is not None:
            self.block.last_use = ANYWHERE
        outline = self.restrided(self.pointer, self.shape, strides).outline()
        try:
            return dlpack.give(outline, self.device.index, max_version)
        except BufferError as error:
            raise ExportError(f"{self.name}: {error}") from None

    def __reduce__(self) -> Any:
        raise InputError("a DeviceArray cannot be pickled or copied; pass its .numpy()")

    def __repr__(self) -> str:
        return f"<DeviceArray {self.shape} {self.dtype} on GPU {self.device.index}>"


def is_foreign(value: Any) -> bool:
    """Whether this is another library's GPU array."""
    return not isinstance(value, DeviceArray) and interop.is_on_gpu(value)
