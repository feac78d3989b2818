"""Module and Kernel: a loaded cubin, PTX or fatbin, and the functions in it."""

import ctypes
import operator
import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from pyhough.driver import capture
from pyhough.driver.array import DeviceArray, is_foreign
from pyhough.driver.calls import INVALID_VALUE, NOT_FOUND, call, cu
from pyhough.driver.device import Device, as_device
from pyhough.driver.handles import Owned
from pyhough.driver.ordering import order_for
from pyhough.driver.signature import Signature
from pyhough.errors import CudaError, InputError

Dim3 = tuple[int, int, int]
Dimensions = int | Sequence[int]


def dim3(value: Any) -> Dim3:
    sizes: Any = (value, 1, 1) if type(value) is int else (*value, 1, 1)[:3]
    return sizes


class Module(Owned):
    """A file of kernels, loaded on one GPU with cuModuleLoad."""

    def __init__(self, path: str | os.PathLike[str], device: Device | int = 0) -> None:
        self.path = Path(path)
        if not self.path.is_file():
            raise InputError(f"{self.path}: no such file")
        self.device = as_device(device)
        with self.device:
            try:
                self.handle = call(cu.cuModuleLoad, os.fsencode(self.path), subject=self)
            except CudaError as error:
                major, minor = self.device.capability
                message = f"{self.path} does not load on sm_{major}{minor}: {error}"
                raise CudaError(message, error.call, error.result) from None

    def kernel_names(self) -> list[str]:
        with self.device:
            count = call(cu.cuModuleGetFunctionCount, self.handle)
            functions = call(cu.cuModuleEnumerateFunctions, count, self.handle) if count else []
            return sorted(call(cu.cuFuncGetName, function).decode() for function in functions)

    def kernel(self, name: str, signature: str | None = None) -> "Kernel":
        """Look a kernel up. To launch it, declare its parameters: "float* x, u32 count"."""
        kernel = Kernel(self, name, Signature(signature or ""))
        if signature is not None:
            kernel.check_signature()
        return kernel

    def _destruction(self) -> tuple[Any, ...]:
        return cu.cuModuleUnload, self.handle


class Launch(NamedTuple):
    """The subject of a cuLaunchKernel call."""

    kernel: "Kernel"
    grid: Dim3
    block: Dim3
    shared: int
    arguments: Sequence[Any]


class PackedLaunch:
    """A launch with its arguments as the driver takes them. The context must be current."""

    def __init__(self, launch: Launch) -> None:
        self.launch, kernel = launch, launch.kernel
        kernel.allow_shared(launch.shared)
        self.values, self._addresses = kernel.signature.pack(kernel.name, launch.arguments)
        """Eight bytes for each argument. They may be changed between launches."""
        self.params = ctypes.addressof(self._addresses)
        self._shape = kernel.handle, *launch.grid, *launch.block, launch.shared

    def issue(self, stream: int) -> None:
        call(cu.cuLaunchKernel, *self._shape, stream, self.params, 0, subject=self.launch)


class Kernel:
    """A __global__ function, from `Module.kernel`. It keeps its module loaded."""

    def __init__(self, module: Module, name: str, signature: Signature) -> None:
        self.module, self.name, self.signature = module, name, signature
        self.may_start_early = False
        self._shared_allowed = False
        with module.device:
            try:
                self.handle = call(
                    cu.cuModuleGetFunction, module.handle, os.fsencode(name), subject=self
                )
            except CudaError as error:
                if error.result != NOT_FOUND:
                    raise
                names = ", ".join(module.kernel_names()) or "none"
                raise InputError(f"{module.path} has no kernel {name!r}; it has {names}") from None

    def attribute(self, name: str) -> int:
        """CU_FUNC_ATTRIBUTE_<name>, such as "NUM_REGS"."""
        which = getattr(cu.CUfunction_attribute, f"CU_FUNC_ATTRIBUTE_{name}", None)
        if which is None:
            raise InputError(f"the driver has no kernel attribute {name!r}")
        with self.module.device:
            return call(cu.cuFuncGetAttribute, which, self.handle)

    @cached_property
    def parameter_sizes(self) -> list[int]:
        """The size in bytes of each parameter, as compiled."""
        sizes: list[int] = []
        with self.module.device:
            while True:
                try:
                    sizes.append(call(cu.cuFuncGetParamInfo, self.handle, len(sizes))[1])
                except CudaError as error:
                    if error.result != INVALID_VALUE:  # the driver's only sign of the list's end
                        raise
                    return sizes

    def check_signature(self) -> None:
        built, given = self.parameter_sizes, self.signature.parameters
        if len(given) != len(built):
            raise InputError(
                f"{self.name} takes {len(built)} arguments, of {built} bytes, not {len(given)}"
            )
        for number, (size, parameter) in enumerate(zip(built, given, strict=True), 1):
            if size != parameter.size:
                raise InputError(
                    f"argument {number} of {self.name} has {size} bytes, "
                    f"and `{parameter.type} {parameter.name}` has {parameter.size}"
                )

    def occupancy(self, threads: int, shared: int) -> float:
        """The share of a multiprocessor's threads that such blocks can fill."""
        with self.module.device as device:
            blocks = call(
                cu.cuOccupancyMaxActiveBlocksPerMultiprocessor, self.handle, threads, shared
            )
        return blocks * -(-threads // 32) * 32 / device.threads_per_multiprocessor

    @cached_property
    def shared_limit(self) -> int:
        """The most dynamic shared memory that a block can have."""
        return self.module.device.shared_per_block - self.attribute("SHARED_SIZE_BYTES")

    def allow_shared(self, shared: int) -> None:
        """Over 48 kB takes a request. The context must be current."""
        if shared and not self._shared_allowed:
            which = cu.CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
            call(cu.cuFuncSetAttribute, self.handle, which, self.shared_limit)
            self._shared_allowed = True

    def enqueue(
        self, grid: Dim3, block: Dim3, shared: int, arguments: Sequence[Any], stream: int
    ) -> None:
        """cuLaunchKernel and no more. The context must be current."""
        PackedLaunch(Launch(self, grid, block, shared, arguments)).issue(stream)

    def __call__(
        self,
        grid: Dimensions,
        block: Dimensions,
        *arguments: Any,
        shared: int = 0,
        stream: Any = None,
    ) -> None:
        """Launch without waiting. Pointer arguments are GPU arrays of any library, or None."""
        device = self.module.device
        self.check_signature()
        grid, block = self._checked("grid", grid), self._checked("block", block)
        threads = block[0] * block[1] * block[2]
        if threads > self._thread_limit:
            raise InputError(f"block: {self.name} takes {self._thread_limit} threads at most")
        if not (isinstance(shared, int) and 0 <= shared <= self.shared_limit):
            raise InputError(f"shared must be from 0 to {self.shared_limit} bytes, not {shared}")
        arguments = tuple(
            DeviceArray.view(argument) if is_foreign(argument) else argument
            for argument in arguments
        )
        arrays = [argument for argument in arguments if isinstance(argument, DeviceArray)]
        if any(array.device is not device for array in arrays):
            raise InputError(f"{self.name} is on GPU {device.index}, and an argument is not")
        with device:
            packed = PackedLaunch(Launch(self, grid, block, shared, arguments))
            order = order_for(device, arrays, stream)
            order.begin(arrays)
            packed.issue(order.stream)
            for parameter, argument in zip(self.signature.parameters, arguments, strict=True):
                if isinstance(argument, DeviceArray) and not parameter.type.startswith("const "):
                    order.note_write(argument.block)
            order.end(arrays)
            if order.capturing:
                capture.keep_for_graph(order.stream, [self])

    @cached_property
    def _thread_limit(self) -> int:
        return self.attribute("MAX_THREADS_PER_BLOCK")

    @staticmethod
    def _checked(what: str, value: Any) -> Dim3:
        # The same on every GPU that CUDA supports.
        limits = (2**31 - 1, 65535, 65535) if what == "grid" else (1024, 1024, 64)
        try:
            sizes = [operator.index(n) for n in (value if hasattr(value, "__len__") else [value])]
        except TypeError:
            sizes = []
        if not 1 <= len(sizes) <= 3 or any(
            not 1 <= size <= limit for size, limit in zip(sizes, limits, strict=False)
        ):
            raise InputError(f"{what} must be 1 to 3 integers from 1 up to {limits}, not {value!r}")
        return dim3(sizes)
