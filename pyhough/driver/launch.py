"""The two steps that a job is made of: a kernel's launch, and a fill with zeros."""

import ctypes
from collections.abc import Sequence
from typing import Any

from pyhough.driver import memory
from pyhough.driver.calls import call, cu, failure
from pyhough.driver.module import Function
from pyhough.driver.parameters import POINTER
from pyhough.observe import observers

Dim3 = tuple[int, int, int]


def dim3(value: Any) -> Dim3:
    sizes: Any = (value, 1, 1) if type(value) is int else (*value, 1, 1)[:3]
    return sizes


class Launch:
    """A kernel, its shape, and `words`, which hold its arguments and may change between issues."""

    arguments: Sequence[Any] = ()
    """As they were given, for the debugging tools."""

    def __init__(self, kernel: Function, grid: Dim3, block: Dim3, shared: int) -> None:
        self.kernel, self.grid, self.block, self.shared = kernel, grid, block, shared
        kernel.allow_shared(shared)
        self.words = (ctypes.c_uint64 * (kernel.parameters.layout.size // 8))()
        # This is C's `void* params[]`, with the address of each argument.
        addresses = [ctypes.addressof(self.words) + 8 * at for at in kernel.parameters.first_words]
        self._params = (ctypes.c_uint64 * len(addresses))(*addresses)
        self.params = ctypes.addressof(self._params)
        self._shape = kernel.handle, *grid, *block, shared

    def pack(self, arguments: Sequence[Any]) -> None:
        """Take numbers, NumPy records for structs, and for pointers arrays or None."""
        self.arguments, values = arguments, []
        for code, value in zip(self.kernel.parameters.codes, arguments, strict=True):
            if code == POINTER:
                value = 0 if value is None else value.pointer
            values.append(value.tobytes() if code.endswith("s") else value)
        self.kernel.parameters.layout.pack_into(self.words, 0, *values)

    def issue(self, stream: int) -> None:
        if observers():
            call(cu.cuLaunchKernel, *self._shape, stream, self.params, 0, subject=self)
        elif status := cu.cuLaunchKernel(*self._shape, stream, self.params, 0)[0]:
            raise failure("cuLaunchKernel", status)


class Fill:
    """Zeros for a packed array. `words[0]` is its address, which may change between issues."""

    def __init__(self, array: Any) -> None:
        self.array, self.size, self.words = array, array.nbytes, [array.pointer]

    def issue(self, stream: int) -> None:
        memory.fill(self.words[0], 0, self.size, stream, subject=self.array)
