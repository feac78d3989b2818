"""The two steps that a job is made of: a kernel's launch, and a fill with zeros."""

import ctypes
from collections.abc import Sequence
from typing import Any, NamedTuple

from pyhough.driver import memory
from pyhough.driver.calls import call, cu, failure
from pyhough.driver.module import Function
from pyhough.driver.parameters import POINTER
from pyhough.observe import observers

Dim3 = tuple[int, int, int]
PORTABLE_CLUSTER = 8


def dim3(value: Any) -> Dim3:
    sizes: Any = (value, 1, 1) if type(value) is int else (*value, 1, 1)[:3]
    return sizes


class LaunchShape(NamedTuple):
    grid: Dim3
    block: Dim3
    shared: int = 0
    cooperative: bool = False
    cluster: Dim3 | None = None


def _config(shape: LaunchShape) -> Any:
    """Describe a launch that has attributes, for cuLaunchKernelEx."""
    config, cooperative, cluster = (
        cu.CUlaunchConfig(),
        cu.CUlaunchAttribute(),
        cu.CUlaunchAttribute(),
    )
    config.gridDimX, config.gridDimY, config.gridDimZ = shape.grid
    config.blockDimX, config.blockDimY, config.blockDimZ = shape.block
    config.sharedMemBytes = shape.shared
    cooperative.id = cu.CUlaunchAttributeID.CU_LAUNCH_ATTRIBUTE_COOPERATIVE
    cooperative.value.cooperative = int(shape.cooperative)
    cluster.id = cu.CUlaunchAttributeID.CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION
    sizes = cluster.value.clusterDim
    sizes.x, sizes.y, sizes.z = shape.cluster or (1, 1, 1)
    config.attrs, config.numAttrs = [cooperative, cluster], 2 if shape.cluster else 1
    return config


class Launch:
    """A kernel, its shape, and `words`, which hold its arguments and may change between issues."""

    arguments: Sequence[Any] = ()
    """The arguments as they were given, for the debugging tools."""
    stream = 0
    """The stream of the last issue that a debugging tool saw."""

    def __init__(self, kernel: Function, shape: LaunchShape) -> None:
        self.kernel, self.shape = kernel, shape
        self.grid, self.block, self.shared = shape[:3]
        kernel.allow_shared(shape.shared)
        self._config = _config(shape) if shape.cooperative or shape.cluster else None
        self.words = (ctypes.c_uint64 * (kernel.parameters.layout.size // 8))()
        # This is C's `void* params[]`, with the address of each argument.
        addresses = [ctypes.addressof(self.words) + 8 * at for at in kernel.parameters.first_words]
        self._params = (ctypes.c_uint64 * len(addresses))(*addresses)
        self.params = ctypes.addressof(self._params)
        self._shape = kernel.handle, *shape.grid, *shape.block, shape.shared

    def pack(self, arguments: Sequence[Any]) -> None:
        """Take numbers, NumPy records for structs, and for pointers arrays or None."""
        self.arguments, values = arguments, []
        for code, value in zip(self.kernel.parameters.codes, arguments, strict=True):
            if code == POINTER:
                value = 0 if value is None else value.pointer
            values.append(value.tobytes() if code.endswith("s") else value)
        self.kernel.parameters.layout.pack_into(self.words, 0, *values)

    def issue(self, stream: int) -> None:
        if self._config:
            self._config.hStream = self.stream = stream
            call(
                cu.cuLaunchKernelEx, self._config, self.kernel.handle, self.params, 0, subject=self
            )
        elif observers():
            self.stream = stream
            call(cu.cuLaunchKernel, *self._shape, stream, self.params, 0, subject=self)
        elif status := cu.cuLaunchKernel(*self._shape, stream, self.params, 0)[0]:
            raise failure("cuLaunchKernel", status)


class Fill:
    """Zeros for a packed array. `words[0]` is its address, which may change between issues."""

    def __init__(self, array: Any) -> None:
        self.array, self.size, self.words = array, array.nbytes, [array.pointer]

    def issue(self, stream: int) -> None:
        memory.fill(self.words[0], 0, self.size, stream, subject=self.array)
