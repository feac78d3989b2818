"""DeviceArray: a typed, strided view of GPU memory."""

import math
import operator
import sys
from contextlib import nullcontext, suppress
from typing import Any, NoReturn, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from pyhough.arrays import dlpack, interop
from pyhough.arrays.allocator import ANYWHERE, Slab
from pyhough.arrays.copies import copy_now
from pyhough.arrays.device import Device, as_device, opened
from pyhough.arrays.libraries import Borrowed, library_of
from pyhough.arrays.ordering import Order, chosen_stream, order_for
from pyhough.arrays.strided import Shape, Strided, is_packed, packed_strides
from pyhough.driver import capture, memory
from pyhough.driver.streams import LEGACY
from pyhough.errors import Error, ExportError, InputError

_BACKWARDS = "has a negative stride, which PyTorch and DLPack cannot take; flip it after sharing it"
_LARGE_BYTES = 256 << 20


class SlabOwner:
    """Owns a slab, for the arrays that view it."""

    __slots__ = ("device", "slab")

    def __init__(self, device: Device, slab: Slab) -> None:
        self.device, self.slab = device, slab

    def __del__(self, exiting: Any = sys.is_finalizing) -> None:
        device, size = self.device, self.slab.size
        device.allocator.drop(self.slab)
        # The next call frees it. A slab too large to keep cannot wait for one.
        if size > device.allocator.limit and not exiting() and size > _LARGE_BYTES:
            _collect_now(device)


def _collect_now(device: Device) -> None:
    if device in opened() and not device.allocator.busy:
        with suppress(Error), device:
            if not order_for(device).capturing:
                device.allocator.collect(None, device.allocator.setup_stream)


def _packed_on_host(values: Any) -> NDArray[Any]:
    if is_foreign(values):
        raise InputError("the values are on a GPU already; DeviceArray.view takes them as they are")
    try:
        values = np.asarray(values)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"the values are not an array: {error}") from None
    return np.asarray(values, values.dtype.newbyteorder("="), order="C")


class _BackwardStrides(tuple[int, ...]):
    """PyTorch aborts the process on a negative stride, but passes on an error from indexing."""

    def __getitem__(self, _: Any) -> NoReturn:
        raise ExportError(f"this DeviceArray {_BACKWARDS}")


class DeviceArray(Strided):
    """An array on a GPU. CuPy, PyTorch and JAX take it without a copy, and slicing gives a view.

    `DeviceArray(shape, dtype)` is uninitialised. `from_host` uploads, `view` wraps another
    library's array, `upload` writes in place, and `numpy` downloads.
    """

    __slots__ = ("_shared_on",)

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
                slab = allocator.allocate_now(name, size, capturing=capturing)
            return cls.over(slab, shape, dtype, SlabOwner(gpu, slab))

    @classmethod
    def from_host(cls, values: ArrayLike, device: Device | int = 0, *, name: str = "array") -> Self:
        """Upload a copy."""
        values = _packed_on_host(values)
        self = cls(values.shape, values.dtype, device, name=name)
        with self.device as gpu:
            order_for(gpu).refuse_capture("from_host reads the host's memory")
            copy_now(gpu, gpu.allocator.setup_stream, lambda copier: copier.upload(self, values))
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
        self.name, self.slab, self.writable = name, None, not read_only
        itemsize = self.dtype.itemsize
        self.strides = strides or packed_strides(self.shape, itemsize)
        self.contiguous = not strides or is_packed(self.shape, strides, itemsize)
        if itemsize > 1:
            self._check_elements()
        return self

    @classmethod
    def argument(cls, foreign: Any, name: str) -> Self:
        """Wrap an array for one call. The call asks CuPy for its stream, so this skips that."""
        if library_of(type(foreign)) != "cupy":
            return cls.view(foreign, name=name)
        self = object.__new__(cls)
        data = foreign.data
        self.pointer, self.device = data.ptr, Device(max(data.device_id, 0))
        self.shape, self.strides, self.dtype = foreign.shape, foreign.strides, foreign.dtype
        self.name, self.slab, self.stream, self.writable = name, None, LEGACY, True
        self.owner = Borrowed(foreign, "cupy")
        self.contiguous = foreign.flags.c_contiguous
        if self.dtype.itemsize > 1:
            self._check_elements()
        return self

    def _check_elements(self) -> None:
        if not self.dtype.isnative:
            raise InputError(f"{self.name}: big-endian GPU arrays are not supported")
        if math.gcd(self.pointer, *self.strides) % self.dtype.alignment:
            raise InputError(f"{self.name}: the elements are not aligned to their size")

    def upload(self, values: ArrayLike) -> None:
        """Overwrite this array, which must be contiguous, with host values of its shape and type.

        The copy follows pending work, and has ended when this returns.
        """
        values = _packed_on_host(values)
        if not self.writable:
            raise InputError(f"{self.name} is read-only")
        with self.device:
            order = order_for(self.device, [self])
            order.refuse_capture("upload reads the host's memory")
            order.begin([self])
            order.begin_write(self)
            copy_now(self.device, order.stream, lambda copier: copier.upload(self, values))

    def numpy(self) -> NDArray[Any]:
        """Wait for pending work, and download a copy."""
        with self.device:
            order = order_for(self.device, [self])
            order.refuse_capture("a download returns to the host")
            order.begin([self])
            return copy_now(self.device, order.stream, lambda copier: copier.fetch(self))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise InputError("a DeviceArray reaches the host only as a copy")
        return np.asarray(self.numpy(), dtype)

    def _share(self, consumer: int | None = None) -> Order:
        """Make the consumer's stream, or all those that it may be using, wait for the values."""
        if self.slab is not None:
            self.slab.last_use = ANYWHERE
        with self.device:
            order = order_for(self.device, [self], consumer)
            order.begin([self])
            if consumer is None or order.capturing:
                order.end([self])
        return order

    def _shared_strides(self) -> Shape:
        """Return the strides, less the signs of those that lead nowhere."""
        pairs = zip(self.shape, self.strides, strict=True)
        return tuple(stride if length > 1 else abs(stride) for length, stride in pairs)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        strides = None if self.contiguous else self._shared_strides()
        order = self._share()
        if chosen := chosen_stream():
            # The consumer may use the stream's handle for as long as it holds this array.
            self._shared_on: dict[int, object] = getattr(self, "_shared_on", {})
            self._shared_on[chosen.handle] = chosen.stream
        return {
            "version": 3,
            "data": (self.pointer if self.size else 0, not self.writable),
            "shape": self.shape,
            "typestr": self.dtype.str,
            "strides": _BackwardStrides(strides) if strides and min(strides) < 0 else strides,
            "stream": None if order.capturing else order.home,
        }

    def _copy(self) -> Self:
        raw = self.raw()
        twin = type(self)(raw.shape, np.uint8, self.device, name=self.name)
        with self.device:
            order = order_for(self.device, [self])
            order.begin([self])
            order.begin_write(twin)
            memory.copy(twin.pointer, raw.pointer, raw.nbytes, order.stream)
            order.end([self, twin])
        start = twin.pointer + self.pointer - raw.pointer
        return twin.restrided(start, self.shape, self.strides, self.dtype)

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
        if dl_device not in (None, self.__dlpack_device__()):
            raise ExportError(f"{self.name} can be shared only on GPU {self.device.index}")
        if copy:
            return self._copy().__dlpack__(stream=stream, max_version=max_version)
        strides = self._shared_strides()
        if min(strides, default=0) < 0:
            raise ExportError(f"{self.name} {_BACKWARDS}")
        if stream != -1:  # That value asks for no order.
            self._share(stream or LEGACY)
        elif self.slab is not None:
            self.slab.last_use = ANYWHERE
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
    """Say whether this is another library's GPU array."""
    return not isinstance(value, DeviceArray) and interop.is_on_gpu(value)
