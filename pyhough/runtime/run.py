"""Run: one call on a GPU, from its place in the caller's streams to its last buffer."""

import ctypes
import math
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import Any, Self

import numpy as np
from numpy.lib.array_utils import byte_bounds
from numpy.typing import DTypeLike, NDArray

from pyhough import observe
from pyhough.driver import capture, copies, library
from pyhough.driver.array import Allocation, DeviceArray, Shape
from pyhough.driver.calls import OUT_OF_MEMORY, call, call_quietly, cu
from pyhough.driver.device import Device
from pyhough.driver.graph import Fill
from pyhough.driver.memory import Block
from pyhough.driver.module import dim3
from pyhough.driver.ordering import Order
from pyhough.driver.pinned import PinnedAllocation
from pyhough.errors import CudaError
from pyhough.kernels import Export, Sizes
from pyhough.runtime import workspace
from pyhough.runtime.queue import Transform
from pyhough.runtime.replay import Program
from pyhough.runtime.workspace import Workspace

_BYTE = np.dtype(np.uint8)
_SMALLEST_MAILBOX = 1 << 16


class Run:
    """`with Run(...) as run:` follows the pending work on `arrays` and `stream`.

    `replay` is the fast way to queue a job. A Run is also a Queue itself, which launches at once,
    on buffers that last until the block ends.
    """

    purpose = ""
    _pending = False
    """Whether the stream has work of this call that the host has not waited for."""
    _must_wait = False
    _has_grown = False
    _stepwise = False
    _relaxation: ExitStack | None = None

    def __init__(
        self, device: Device, arrays: Sequence[DeviceArray] = (), stream: Any = None
    ) -> None:
        self.device, self._arrays, self._requested = device, arrays, stream
        self._temporaries: list[Block] = []
        self._in_flight: list[object] = []

    def __enter__(self) -> Self:
        device = self.device
        device.__enter__()
        try:
            self.order = order = Order(device, self._arrays, self._requested)
            on_own_stream = not self._arrays and self._requested is None and not order.alone
            self._stepwise = bool(observe.observers()) and observe.mode().stepwise
            if self._stepwise or order.capturing:
                self._workspace = Workspace(device, capturing=order.capturing)
            else:
                self._workspace = workspace.acquire(device, order, on_own_stream=on_own_stream)
        except BaseException as error:
            device.__exit__(error)
            raise
        self.stream = order.stream
        try:
            self._begin(on_own_stream and not order.capturing)
        except BaseException as error:
            self.__exit__(error)
            raise
        return self

    def _begin(self, on_own_stream: bool) -> None:
        order, allocator = self.order, self.device.allocator
        if on_own_stream:
            self.stream, self._must_wait = self._workspace.own_stream(), True
        else:
            order.begin()
        self._pending = True
        if order.capturing:
            self._relaxation = ExitStack()
            self._relaxation.enter_context(capture.relaxed())
        elif allocator.dropped and on_own_stream:
            allocator.collect(None, self.stream)
        elif allocator.dropped:
            allocator.collect(order.timeline, order.home)

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            if self.order.capturing:
                self._end_capture()
            elif failure:
                self._abandon()
            else:
                try:
                    self._end()
                except BaseException:
                    failure = True
                    self._abandon()
                    raise
        finally:
            self.device.__exit__(failure)

    def _end(self) -> None:
        space, allocator = self._workspace, self.device.allocator
        if self._must_wait and self._pending:
            self.wait()
        over_limit = allocator.allocated > allocator.limit
        if over_limit and space.size > allocator.limit:
            self._free_scratch()
        if self._temporaries:
            self._free_temporaries(0)
        if over_limit and not self._pending:
            self.wait()  # the pool shrinks only at a wait
        self.order.end(pending=self._pending)
        space.timeline = self.order.timeline if self._pending else None
        if self._stepwise:
            space.destroy()
        else:
            workspace.release(space, has_grown=self._has_grown)

    def _abandon(self) -> None:
        """After a failure, which may have left the workspace in any state."""
        call_quietly(cu.cuStreamSynchronize, self.stream)
        allocator = self.device.allocator
        for block in self._temporaries:
            allocator.drop(block)
        self._temporaries.clear()
        self._workspace.destroy()
        with suppress(CudaError):
            allocator.collect(None, allocator.setup_stream)
            call(cu.cuStreamSynchronize, allocator.setup_stream)

    def _end_capture(self) -> None:
        try:
            for block in filter(None, [self._workspace.scratch, *self._temporaries]):
                self._in_flight.append(Allocation(block))
            capture.keep_for_graph(self.stream, [self._workspace, self._in_flight])
            self.order.end()
        finally:
            if self._relaxation:
                self._relaxation.close()

    # Memory

    def _take(self, name: str, size: int) -> Block:
        allocator = self.device.allocator
        if self.order.capturing:  # outside the graph, which then finds it there on every launch
            return allocator.allocate_now(name, size, capturing=True)
        try:
            return allocator.allocate(name, size, self.stream)
        except CudaError as error:
            if error.result != OUT_OF_MEMORY or not self._workspace.scratch:
                raise
        self._free_scratch()
        return allocator.allocate(name, size, self.stream)

    def _free_scratch(self) -> None:
        scratch, self._workspace.scratch = self._workspace.scratch, None
        if scratch and self.order.capturing:
            self._temporaries.append(scratch)
        elif scratch:
            self.device.allocator.free(scratch, self.stream)

    def _free_temporaries(self, kept: int) -> None:
        while len(self._temporaries) > kept:
            self.device.allocator.free(self._temporaries.pop(), self.stream)

    def allocate(self, name: str, shape: Shape, dtype: np.dtype[Any]) -> DeviceArray:
        """A new result, which outlives the call."""
        block = self._take(name, math.prod(shape) * dtype.itemsize)
        array = DeviceArray.over(block, shape, dtype, Allocation(block))
        if self.order.capturing:
            self._in_flight.append(array)
        else:
            block.last_use = block.writer = self.order.timeline
        return array

    def scratch(self, name: str, shape: int | Shape, dtype: DTypeLike) -> DeviceArray:
        shape, dtype = (shape,) if isinstance(shape, int) else shape, np.dtype(dtype)
        self._temporaries.append(self._take(name, math.prod(shape) * dtype.itemsize))
        return DeviceArray.over(self._temporaries[-1], shape, dtype)

    def mailbox(self, size: int) -> DeviceArray:
        """Pinned bytes, where kernels leave a report for `read`. A call has one."""
        space = self._workspace
        if space.mailbox is None or space.mailbox.block.size < size:
            roomy = size if self._stepwise else max(_SMALLEST_MAILBOX, 1 << size.bit_length())
            space.mailbox = PinnedAllocation(self.device, roomy, "report")
        return DeviceArray.over(space.mailbox.block, (size,), _BYTE, space.mailbox)

    # Launches

    def replay(
        self,
        enqueue: Callable[..., None],
        inputs: Sequence[DeviceArray],
        settings: tuple[Any, ...],
        outputs: Sequence[DeviceArray],
    ) -> None:
        """Do `enqueue(queue, *inputs, *settings, *outputs)`; from the second time, as a graph."""
        self._pending = True
        if self._stepwise:
            earlier = len(self._temporaries)
            enqueue(self, *inputs, *settings, *outputs)
            self._free_temporaries(earlier)
            return
        space, key, addresses = self._workspace, [enqueue, library.build, settings], [0]
        for array in (*inputs, *outputs):
            key += array.shape, array.strides, array.dtype
            addresses.append(array.pointer)
        program = space.programs.get(known := tuple(key))
        if program is None:
            program = Program(self.device, enqueue.__module__.split(".")[-2], space.table)
            space.keep(known, program)
            slots = [program.slot_for(array) for array in (*inputs, *outputs)]
            enqueue(program, *slots[: len(inputs)], *settings, *slots[len(inputs) :])
            as_graph = bool(observe.observers())  # a profile is to show the lasting state
        else:
            space.programs.move_to_end(known)
            as_graph = not self.order.capturing
        if program.scratch_bytes:
            if space.scratch is None or space.scratch.size < program.scratch_bytes:
                self._free_scratch()
                space.scratch = self._take(program.purpose, program.scratch_bytes)
                self._has_grown = True
            scratch = space.scratch
            addresses[0] = scratch.pointer
            if observe.observers():
                observe.announce(lambda observer: observer.reusing(scratch, self.stream))
        program.play(addresses, self.stream, as_graph=as_graph)

    def launch(
        self, export: Export, grid: Sizes, block: Sizes, shared: int, arguments: Sequence[Any]
    ) -> None:
        self._pending = True
        kernel = library.kernel(export, self.device)
        kernel.enqueue(dim3(grid), dim3(block), shared, arguments, self.stream)

    def zero(self, array: DeviceArray) -> None:
        self._pending = True
        Fill(array).issue(self.stream)

    def wait(self) -> None:
        call(cu.cuStreamSynchronize, self.stream)
        self._pending = False

    # Between the host and the GPU

    def upload(self, name: str, values: NDArray[Any]) -> DeviceArray:
        """Copy a host array into scratch. A dense view, like bgr[..., ::-1], keeps its strides."""
        self._in_flight.append(values)
        self._pending = self._must_wait = True  # the array may be pinned, and then is read late
        low, high = (0, 0) if values.flags.c_contiguous else byte_bounds(values)
        if low == high or not values.flags.aligned or high - low > 2 * values.nbytes:
            values = np.asarray(values, order="C")
            array = self.scratch(name, values.shape, values.dtype)
            copies.upload(array, values, self.stream)
            return array
        # The GPU rearranges it far faster than the host would.
        memory = np.ctypeslib.as_array((ctypes.c_uint8 * (high - low)).from_address(low))
        raw = self.scratch(name, memory.shape, np.uint8)
        copies.upload(raw, memory, self.stream)
        start = raw.pointer + values.ctypes.data - low
        return raw.restrided(start, values.shape, values.strides, values.dtype)

    table = upload

    def download(self, array: DeviceArray, into: NDArray[Any] | None = None) -> NDArray[Any]:
        """Copy to the host and wait."""
        if into is None:
            into = copies.fetch(array, self.stream)
        elif into.flags.c_contiguous:
            copies.download(array, into, self.stream)
        else:
            into[...] = copies.fetch(array, self.stream)
        self._pending &= array.size == 0
        return into

    def read(self, report: DeviceArray, size: int) -> memoryview:
        """The first bytes of a report in the mailbox, after `wait`. They last for this call."""
        if self._stepwise:
            observe.announce(lambda observer: observer.result(report, size))
        start = report.pointer - report.owner.pointer
        return report.owner.bytes[start : start + size]

    # For the debugging tools

    def wants(self, stage: str) -> bool:
        return observe.wanted(stage)

    def stage(self, name: str, array: DeviceArray, transform: Transform | None = None) -> None:
        if self._stepwise:
            observe.stage(name, lambda: (transform or np.asarray)(copies.fetch(array, self.stream)))

    def hand_over(self, array: DeviceArray) -> None:
        """Tell the tools that this array is a result which stays on the GPU."""
        if self._stepwise:
            self.wait()
            observe.announce(lambda observer: observer.result(array, array.nbytes))
