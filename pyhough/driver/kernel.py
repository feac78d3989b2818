"""Kernel: a __global__ function of a loaded module, and its launches."""

import ctypes
import math
import operator
import os
import struct
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from pyhough.driver import capture
from pyhough.driver.array import DeviceArray
from pyhough.driver.calls import INVALID_VALUE, call, cu, failure
from pyhough.driver.interop import cupy_address
from pyhough.driver.launch_arguments import checked_bytes, checked_pointer, is_address
from pyhough.driver.ordering import order_for
from pyhough.driver.signature import Parameter, Signature
from pyhough.errors import CudaError, InputError
from pyhough.observe import observers
from pyhough.toolchain.names import demangle

if TYPE_CHECKING:
    from pyhough.driver.module import Module

Dim3 = tuple[int, int, int]
Dimensions = int | Sequence[int]
_MOST_SHAPES = 64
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
        self._shapes: dict[tuple[Any, Any, int], tuple[Any, ...]] = {}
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
    def _thread_limit(self) -> int:
        return self.attribute("MAX_THREADS_PER_BLOCK")

    def _checked_shape(self, grid: Any, block: Any, shared: Any) -> tuple[Any, ...]:
        """cuLaunchKernel's first eight arguments."""
        grid_sizes = _checked_sizes("grid", grid)
        block_sizes = _checked_sizes("block", block)
        if math.prod(block_sizes) > self._thread_limit:
            raise InputError(f"block: {self.demangled} takes {self._thread_limit} threads at most")
        if not (hasattr(shared, "__index__") and 0 <= shared <= self.shared_limit):
            raise InputError(f"shared must be from 0 to {self.shared_limit} bytes, not {shared}")
        if shared and not self._shared_allowed:
            with self.device:
                self.allow_shared(shared)
        return self.handle, *grid_sizes, *block_sizes, int(shared)

    def _remember_shape(self, grid: Any, block: Any, shared: Any) -> tuple[Any, ...]:
        shape = self._checked_shape(grid, block, shared)
        if len(self._shapes) > _MOST_SHAPES:
            self._shapes.clear()
        with suppress(TypeError):  # a list is no key
            self._shapes[grid, block, shared] = shape
        return shape

    def _checked(self, parameter: Parameter, value: Any) -> DeviceArray | int | bytes:
        if parameter.is_pointer or (parameter.may_be_pointer and is_address(value)):
            found = checked_pointer(self.demangled, parameter, value, self.is_lenient)
            if isinstance(found, DeviceArray) and found.device is not self.device and found.size:
                where = f"GPU {self.device.index}"
                raise InputError(f"{self.demangled} is on {where}, and {parameter} is not")
            return found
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
        # People launch in loops, so the usual case calls few other functions.
        device, signature, is_watched = self.device, self.signature, observers()
        try:
            shape = self._shapes[grid, block, shared]
        except (KeyError, TypeError):
            shape = self._remember_shape(grid, block, shared)
        values, checked, arrays, targets = [*arguments], [*arguments], [], []
        lent: tuple[object, ...] = ()
        if len(values) != signature.count:
            raise signature.misfit(self.demangled, values)
        for i, parameter in signature.not_numbers:
            value = values[i]
            if not (
                type(value) is DeviceArray
                and value.dtype.num == parameter.points_to
                and value.contiguous
                and value.device is device
            ):
                if not is_watched and (address := cupy_address(value, parameter.points_to, device)):
                    values[i] = address
                    lent += (value,)
                    continue
                value = values[i] = checked[i] = self._checked(parameter, value)
                if not isinstance(value, DeviceArray):
                    continue
            values[i] = value.pointer
            arrays.append(value)
            if value.block and not parameter.is_read_only:
                targets.append(value.block)

        try:
            buffer = self._spare_buffers.pop()  # threads may launch at once
        except IndexError:
            words, addresses = signature.new_buffer()
            buffer = words, ctypes.addressof(addresses), addresses
        try:
            signature.layout.pack_into(buffer[0], 0, *values)
        except (struct.error, OverflowError, TypeError):
            raise signature.misfit(self.demangled, values) from None
        with device:
            order = order_for(device, arrays, stream)
            order.begin(arrays)
            if is_watched:
                launch = Launch(self, shape[1:4], shape[4:7], shape[7], checked)
                call(cu.cuLaunchKernel, *shape, order.stream, buffer[1], 0, subject=launch)
            elif status := cu.cuLaunchKernel(*shape, order.stream, buffer[1], 0)[0]:
                raise failure("cuLaunchKernel", status)
            for target in targets:
                if target.writer is not order.timeline or target.followers:
                    order.note_write(target)
            order.end(arrays)
            if lent:
                order.keep_lent("cupy", lent)
            if order.capturing:
                capture.keep_for_graph(order.stream, [self])
        self._spare_buffers.append(buffer)
