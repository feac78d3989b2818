"""Kernel: a __global__ function of a loaded module, and its launches."""

import ctypes
import operator
import os
import struct
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from pyhough.driver import capture
from pyhough.driver.array import DeviceArray, is_foreign
from pyhough.driver.calls import INVALID_VALUE, call, cu
from pyhough.driver.launch_arguments import RawPointer, checked_bytes, checked_pointer
from pyhough.driver.ordering import order_for
from pyhough.driver.signature import Parameter, Signature
from pyhough.errors import CudaError, InputError
from pyhough.observe import observers
from pyhough.toolchain.names import demangle

if TYPE_CHECKING:
    from pyhough.driver.module import Module

Dim3 = tuple[int, int, int]
Dimensions = int | Sequence[int]
_LIMITS = {"grid": (2**31 - 1, 65535, 65535), "block": (1024, 1024, 64)}  # on every GPU


def dim3(value: Any) -> Dim3:
    sizes: Any = (value, 1, 1) if type(value) is int else (*value, 1, 1)[:3]
    return sizes


def _checked_sizes(what: str, value: Any) -> Dim3:
    limits = _LIMITS[what]
    try:
        sizes = [operator.index(n) for n in (value if hasattr(value, "__len__") else [value])]
    except TypeError:
        sizes = []
    if not 1 <= len(sizes) <= 3 or any(
        not 1 <= size <= limit for size, limit in zip(sizes, limits, strict=False)
    ):
        raise InputError(f"{what} must be 1 to 3 integers from 1 up to {limits}, not {value!r}")
    return dim3(sizes)


@lru_cache(maxsize=256, typed=True)
def _checked_shape(grid: Any, block: Any, shared: Any, limits: tuple[str, int, int]) -> Any:
    """The seven sizes that cuLaunchKernel takes."""
    name, most_threads, most_shared = limits
    grid, block = _checked_sizes("grid", grid), _checked_sizes("block", block)
    if block[0] * block[1] * block[2] > most_threads:
        raise InputError(f"block: {name} takes {most_threads} threads at most")
    if not (hasattr(shared, "__index__") and 0 <= shared <= most_shared):
        raise InputError(f"shared must be from 0 to {most_shared} bytes, not {shared}")
    return *grid, *block, int(shared)


class Launch(NamedTuple):
    """The subject of a cuLaunchKernel call."""

    kernel: "Kernel"
    grid: Dim3
    block: Dim3
    shared: int
    arguments: Sequence[Any]
    """Numbers and bytes; for a pointer, a DeviceArray, an address or None."""


class PackedLaunch:
    """A launch with its arguments as the driver takes them. The context must be current."""

    def __init__(self, launch: Launch) -> None:
        self.launch, kernel, signature = launch, launch.kernel, launch.kernel.signature
        kernel.allow_shared(launch.shared)
        self.values, self._addresses = signature.new_buffer()
        """A word for each argument of our own kernels. They may be changed between launches."""
        numbers = [0 if a is None else getattr(a, "pointer", a) for a in launch.arguments]
        try:
            signature.layout.pack_into(self.values, 0, *numbers)
        except (struct.error, OverflowError):
            raise signature.misfit(kernel.name, numbers) from None
        self.params = ctypes.addressof(self._addresses)
        self._shape = kernel.handle, *launch.grid, *launch.block, launch.shared

    def issue(self, stream: int) -> None:
        call(cu.cuLaunchKernel, *self._shape, stream, self.params, 0, subject=self.launch)


class Kernel:
    """A __global__ function, from `Module.kernel`. It keeps its module loaded.

    `name` is its symbol, and `demangled` its name in C++.
    """

    def __init__(self, module: "Module", name: str, signature: Signature | None = None) -> None:
        self.module, self.name, self.device = module, name, module.device
        self.demangled = demangle(name).name
        self.may_start_early = self._shared_allowed = False
        self.is_lenient = False
        """Whether a cast or a pitched view is only a Notice."""
        with self.device:
            self.handle = call(
                cu.cuModuleGetFunction, module.handle, os.fsencode(name), subject=self
            )
        if signature is not None:
            self.signature = signature
        self._spare_buffers: list[tuple[Any, int, Any]] = []

    @cached_property
    def signature(self) -> Signature:
        """Unless declared: the types in a mangled name, or else the compiled sizes alone."""
        sizes, types = self.parameter_sizes, demangle(self.name).types
        if types is None or len(types) != len(sizes):
            types = ("",) * len(sizes)
        parameters = [Parameter(kind, "", i + 1, sizes[i]) for i, kind in enumerate(types)]
        for i, parameter in enumerate(parameters):
            if parameter.size != sizes[i]:  # a struct that has the name of a type we know
                parameters[i] = Parameter("", parameter.type, i + 1, sizes[i])
        return Signature(parameters)

    def attribute(self, name: str) -> int:
        """CU_FUNC_ATTRIBUTE_<name>, such as "NUM_REGS"."""
        which = getattr(cu.CUfunction_attribute, f"CU_FUNC_ATTRIBUTE_{name}", None)
        if which is None:
            raise InputError(f"the driver has no kernel attribute {name!r}")
        with self.device:
            return call(cu.cuFuncGetAttribute, which, self.handle)

    @cached_property
    def parameter_sizes(self) -> list[int]:
        """The size in bytes of each parameter, as compiled."""
        sizes: list[int] = []
        with self.device:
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
                f"{self.demangled} takes {len(built)} arguments, of {built} bytes, not {len(given)}"
            )
        types = demangle(self.name).types or [""] * len(built)
        for size, kind, parameter in zip(built, types, given, strict=False):
            declared = f"`{parameter.type} {parameter.name}`"
            which = f"argument {parameter.number} of {self.demangled}"
            if size != parameter.size:
                raise InputError(f"{which} has {size} bytes, and {declared} has {parameter.size}")
            if parameter.garbles(Parameter(kind, "", parameter.number)):
                raise InputError(f"{which} is `{kind}`, not {declared}")

    def occupancy(self, threads: int, shared: int) -> float:
        """The share of a multiprocessor's threads that such blocks can fill."""
        with self.device as device:
            blocks = call(
                cu.cuOccupancyMaxActiveBlocksPerMultiprocessor, self.handle, threads, shared
            )
        return blocks * -(-threads // 32) * 32 / device.threads_per_multiprocessor

    @cached_property
    def shared_limit(self) -> int:
        """The most dynamic shared memory that a block can have."""
        return self.device.shared_per_block - self.attribute("SHARED_SIZE_BYTES")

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

    @cached_property
    def _limits(self) -> tuple[str, int, int]:
        return self.demangled, self.attribute("MAX_THREADS_PER_BLOCK"), self.shared_limit

    @cached_property
    def _not_numbers(self) -> list[tuple[int, Parameter]]:
        """`struct` itself checks the others."""
        numbered = enumerate(self.signature.parameters)
        return [(i, p) for i, p in numbered if not p.is_number]

    def _checked(self, parameter: Parameter, value: Any) -> DeviceArray | int | bytes:
        if parameter.is_pointer:
            return checked_pointer(self.demangled, parameter, value, self.is_lenient)
        is_address = (
            value is None or isinstance(value, DeviceArray | RawPointer) or is_foreign(value)
        )
        if parameter.may_be_pointer and is_address:
            return checked_pointer(self.demangled, parameter, value, self.is_lenient)
        content = checked_bytes(self.demangled, parameter, value)
        return int.from_bytes(content, "little") if parameter.may_be_pointer else content

    def __call__(
        self,
        grid: Dimensions,
        block: Dimensions,
        *arguments: Any,
        shared: int = 0,
        stream: Any = None,
    ) -> None:
        """Launch without waiting.

        A pointer takes a contiguous GPU array of its type, from any library; None; or a RawPointer.
        A vector takes a sequence, and a struct a NumPy record or bytes. `shared` is in bytes.
        """
        device, signature = self.device, self.signature
        try:
            shape = _checked_shape(grid, block, shared, self._limits)
        except TypeError:  # a list is no key
            shape = _checked_shape.__wrapped__(grid, block, shared, self._limits)
        if len(arguments) != len(signature.parameters):
            count = len(signature.parameters)
            raise InputError(f"{self.demangled}: takes {count} arguments, not {len(arguments)}")

        values, checked, arrays, written = list(arguments), list(arguments), [], []
        for i, parameter in self._not_numbers:
            value = arguments[i]
            is_array = type(value) is DeviceArray
            if not (is_array and value.dtype is parameter.points_to and value.contiguous):
                value = values[i] = checked[i] = self._checked(parameter, value)
            if is_array or isinstance(value, DeviceArray):
                if value.device is not device and value.size:
                    raise InputError(
                        f"{self.demangled} is on GPU {device.index}, and {parameter} is not"
                    )
                arrays.append(value)
                values[i] = value.pointer
                if not parameter.is_read_only:
                    written.append(value.block)

        try:
            buffer = self._spare_buffers.pop()  # threads may launch at once
        except IndexError:
            words, addresses = signature.new_buffer()
            buffer = words, ctypes.addressof(addresses), addresses
        try:
            signature.layout.pack_into(buffer[0], 0, *values)
        except (struct.error, OverflowError, TypeError):
            raise signature.misfit(self.demangled, values) from None
        launch = Launch(self, shape[:3], shape[3:6], shape[6], checked) if observers() else None
        with device:
            if shared:
                self.allow_shared(shared)
            order = order_for(device, arrays, stream)
            order.begin(arrays)
            call(cu.cuLaunchKernel, self.handle, *shape, order.stream, buffer[1], 0, subject=launch)
            for target in written:
                order.note_write(target)
            order.end(arrays)
            if order.capturing:
                capture.keep_for_graph(order.stream, [self])
        self._spare_buffers.append(buffer)
