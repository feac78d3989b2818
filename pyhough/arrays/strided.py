"""Strided: where an array's elements lie on a GPU, and its views. Nothing here calls the driver."""

import math
from functools import lru_cache
from types import SimpleNamespace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pyhough.arrays.allocator import Slab
from pyhough.arrays.device import Device
from pyhough.driver.streams import LEGACY
from pyhough.errors import InputError

OTHER_CONTEXT = -1
"""The `stream` of an array from a context of its own, whose streams we cannot use."""
Shape = tuple[int, ...]


@lru_cache(maxsize=64)
def packed_strides(shape: Shape, itemsize: int) -> Shape:
    strides = []
    for length in reversed(shape):
        strides.append(itemsize)
        itemsize *= length
    return tuple(reversed(strides))


def is_packed(shape: Shape, strides: Shape, itemsize: int) -> bool:
    packed = packed_strides(shape, itemsize)
    return strides == packed or all(
        length == 1 or stride == wanted
        for length, stride, wanted in zip(shape, strides, packed, strict=True)
    )


class Strided:
    __slots__ = (
        "__weakref__",
        "contiguous",
        "device",
        "dtype",
        "name",
        "owner",
        "pointer",
        "shape",
        "slab",
        "stream",
        "strides",
        "writable",
    )
    slab: Slab | None
    """None for another library's memory."""
    contiguous: bool
    device: Device
    dtype: np.dtype[Any]
    name: str
    owner: Any
    """What keeps the memory alive."""
    pointer: int
    shape: Shape
    stream: int
    """Its values are ready in this stream's order."""
    strides: Shape
    writable: bool

    @classmethod
    def over(cls, slab: Slab, shape: Shape, dtype: np.dtype[Any], owner: Any = None) -> Self:
        """Return a packed array at the start of a slab."""
        self = object.__new__(cls)
        self.device = slab.device  # type: ignore[assignment]
        self.name, self.pointer, self.shape, self.dtype = slab.name, slab.pointer, shape, dtype
        self.strides = packed_strides(shape, dtype.itemsize)
        self.slab, self.owner, self.stream = slab, owner, LEGACY
        self.writable = self.contiguous = True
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
        """Return another view of the same memory. Nothing checks its bounds."""
        view = object.__new__(type(self))
        view.device, view.name, view.owner = self.device, self.name, self.owner
        view.slab, view.stream, view.writable = self.slab, self.stream, self.writable
        view.pointer, view.shape, view.strides = pointer, shape, strides
        view.dtype = self.dtype if dtype is None else np.dtype(dtype)
        view.contiguous = is_packed(shape, strides, view.dtype.itemsize)
        return view

    def raw(self) -> Self:
        """Return the bytes of `extent`."""
        low, high = self.extent
        return self.restrided(low, (high - low,), (1,), np.uint8)

    def outline(self) -> NDArray[Any]:
        """Return a NumPy array of this address and layout, for arithmetic. Never read it."""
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
        if type(index) is int and self.shape and 0 <= index < self.shape[0]:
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
        """Return a view with another shape, in which one length may be -1. It never copies."""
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
