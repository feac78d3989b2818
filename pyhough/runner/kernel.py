"""Kernel: a user's __global__ function, whose launches are checked and ordered."""

import math
import operator
import struct
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from pyhough.arrays.array import DeviceArray
from pyhough.arrays.device import Device
from pyhough.arrays.interop import cupy_address
from pyhough.arrays.ordering import order_for
from pyhough.debug.c_syntax import WithHandles
from pyhough.driver import capture
from pyhough.driver.launch import PORTABLE_CLUSTER, Dim3, Launch, LaunchShape, dim3
from pyhough.driver.module import Function, ModuleHandle
from pyhough.driver.parameters import Parameters
from pyhough.driver.streams import LEGACY
from pyhough.engine.grids import blocks
from pyhough.errors import InputError
from pyhough.observe import observers
from pyhough.runner.arguments import checked_bytes, checked_pointer, is_address
from pyhough.runner.signature import Parameter, compiled_signature, declared_signature, misfit
from pyhough.toolchain.names import demangle

Dimensions = int | Sequence[int]
_MOST_SHAPES = 64
# These hold on every GPU.
_LIMITS = {"grid": (2**31 - 1, 65535, 65535), "block": (1024, 1024, 64), "cluster": (16, 16, 16)}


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


class Kernel(Function):
    """A __global__ function, from `Module.kernel`. It keeps its module loaded.

    `name` is its symbol, and `demangled` its name in C++.
    """

    device: Device
    module: Any

    def __init__(
        self,
        module: ModuleHandle,
        name: str,
        declared: str | None = None,
        *,
        checks_types: bool = True,
    ) -> None:
        symbol = demangle(name)
        super().__init__(module, name, symbol.name)
        self.signature = compiled_signature(
            symbol.types if checks_types else None, self.parameter_sizes
        )
        if declared is not None:
            self.signature = declared_signature(self.demangled, declared, self.signature)
        self.parameters = Parameters(
            [each.name or str(each.number) for each in self.signature],
            [each.code for each in self.signature],
        )
        # Packing the arguments checks the numbers.
        self._to_check = [(i, each) for i, each in enumerate(self.signature) if not each.is_number]
        self._idle_launches: dict[tuple[Any, ...], Launch] = {}

    @cached_property
    def _thread_limit(self) -> int:
        return self.attribute("MAX_THREADS_PER_BLOCK")

    def checked_shape(
        self, grid: Any, block: Any, shared: Any, cooperative: Any, cluster: Any
    ) -> LaunchShape:
        grid_sizes, block_sizes = _checked_sizes("grid", grid), _checked_sizes("block", block)
        if math.prod(block_sizes) > self._thread_limit:
            raise InputError(f"block: {self.demangled} takes {self._thread_limit} threads at most")
        if not (hasattr(shared, "__index__") and 0 <= shared <= self.shared_limit):
            raise InputError(f"shared must be from 0 to {self.shared_limit} bytes, not {shared}")
        cluster = None if cluster is None else self._checked_cluster(cluster, grid_sizes)
        if cooperative:
            device, threads = self.device, math.prod(block_sizes)
            resident = self.occupancy(threads, shared) * device.threads_per_multiprocessor
            most = round(resident / (32 * blocks(threads, 32))) * device.multiprocessors
            if math.prod(grid_sizes) > most:
                raise InputError(
                    f"grid: a cooperative launch must fit the GPU, which holds {most} such blocks"
                )
        return LaunchShape(grid_sizes, block_sizes, int(shared), bool(cooperative), cluster)

    def _checked_cluster(self, cluster: Any, grid: Dim3) -> Dim3:
        sizes = _checked_sizes("cluster", cluster)
        if self.device.capability < (9, 0):
            raise InputError(f"cluster: {self.device.name} has none; they need sm_90 or later")
        if any(map(operator.mod, grid, sizes)) or math.prod(sizes) > _LIMITS["cluster"][0]:
            raise InputError(
                f"cluster: {sizes} must divide the grid {grid}, with 16 blocks at most"
            )
        if math.prod(sizes) > PORTABLE_CLUSTER:
            self.set_attribute("NON_PORTABLE_CLUSTER_SIZE_ALLOWED", 1)
        return sizes

    def _checked(self, parameter: Parameter, value: Any) -> DeviceArray | int | bytes:
        if parameter.is_pointer or (parameter.may_be_pointer and is_address(value)):
            found = checked_pointer(self.demangled, parameter, value)
            if isinstance(found, DeviceArray) and found.device is not self.device and found.size:
                where = f"GPU {self.device.index}"
                raise InputError(f"{self.demangled} is on {where}, and {parameter} is not")
            return found
        content = checked_bytes(self.demangled, parameter, value)
        is_word = parameter.may_be_pointer and not isinstance(content, WithHandles)
        return int.from_bytes(content, "little") if is_word else content

    def __call__(
        self,
        grid: Dimensions,
        block: Dimensions,
        *arguments: Any,
        shared: int = 0,
        stream: Any = None,
        cooperative: bool = False,
        cluster: Dimensions | None = None,
    ) -> None:
        """Launch without waiting.

        A pointer takes a contiguous GPU array of its type, from any library; None; or a RawPointer.
        A vector takes a sequence, and a struct a NumPy record or bytes. `shared` is in bytes.
        `cooperative` lets the whole grid synchronise, and `cluster` is the blocks of a cluster.
        """
        # People launch in loops, so the usual case calls few other functions.
        device, is_watched = self.device, observers()
        shape = grid, block, shared, cooperative, cluster
        try:
            launch = self._idle_launches.pop(shape)  # Another thread makes its own.
        except (KeyError, TypeError):
            launch = Launch(self, self.checked_shape(*shape))
            if len(self._idle_launches) > _MOST_SHAPES:
                self._idle_launches.clear()
        if len(arguments) != len(self.signature):
            raise misfit(self.demangled, self.signature, arguments)

        values, checked, arrays, written, from_cupy = [*arguments], [*arguments], [], [], []
        for i, parameter in self._to_check:
            value = values[i]
            if not (
                type(value) is DeviceArray
                and value.dtype.num == parameter.points_to
                and value.contiguous
                and value.device is device
            ):
                if not is_watched and (address := cupy_address(value, parameter.points_to, device)):
                    values[i] = address
                    from_cupy.append(value)
                    continue
                value = values[i] = checked[i] = self._checked(parameter, value)
                if not isinstance(value, DeviceArray):
                    continue
            values[i] = value.pointer
            arrays.append(value)
            if not parameter.is_read_only:
                written.append(value)
        try:
            self.parameters.layout.pack_into(launch.words, 0, *values)
        except (struct.error, OverflowError, TypeError):
            raise misfit(self.demangled, self.signature, values) from None
        launch.arguments = checked

        with device:
            order = order_for(device, arrays, stream)
            order.begin(arrays)
            try:
                for array in written:
                    order.begin_write(array)
                launch.issue(order.stream)
                order.end(arrays)
            except KeyboardInterrupt:  # The kernel may be running, and later work must follow it.
                order.end(arrays)
                raise
            if order.capturing:
                capture.keep_for_graph(order.stream, [self])
            elif from_cupy and order.stream != LEGACY:
                device.timelines.borrow(from_cupy, order.stream)
        launch.arguments = ()
        try:
            self._idle_launches[shape] = launch
        except TypeError:  # A list is no key.
            return
