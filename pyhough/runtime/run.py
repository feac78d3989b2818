"""Run: what a pipeline works with. It allocates, uploads, launches and downloads on one stream.

A Run serves one call at a time and then waits for the next, with its scratch buffers and graphs.
"""

import ctypes
import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, Self

import numpy as np
from numpy.lib.array_utils import byte_bounds
from numpy.typing import DTypeLike, NDArray

from pyhough import observe
from pyhough.driver import library
from pyhough.driver.array import DeviceArray, Shape, download, fetch, upload
from pyhough.driver.calls import OUT_OF_MEMORY, call, call_quietly, cu
from pyhough.driver.device import KEPT_SHARE, Device
from pyhough.driver.graph import Graph, Step
from pyhough.driver.library import Export
from pyhough.driver.memory import Allocation, PinnedAllocation, out_of_memory
from pyhough.driver.module import Dimensions, Launch, dim3
from pyhough.driver.streams import LEGACY, Event, Stream, choose_stream
from pyhough.errors import CudaError

_GRAPHS_KEPT = 32
_idle: defaultdict[Device, list["Run"]] = defaultdict(list)


def begin(device: Device, arrays: Sequence[DeviceArray] = (), stream: Any = None) -> "Run":
    """A Run for one `with` block, in order with the pending work on `arrays` and `stream`."""
    try:
        run = Run(device) if observe.observers() else _idle[device].pop()
    except IndexError:
        run = Run(device)
    if arrays or stream is not None:
        run.stream, run.others = choose_stream(stream, arrays)
    else:
        run.stream, run.others = run.private_stream(), None
    return run


def release_memory() -> None:
    """Give the driver back all device memory that pyhough keeps between calls."""
    for device, runs in list(_idle.items()):
        runs.clear()
        with device:
            call(cu.cuStreamSynchronize, LEGACY)
            call(cu.cuMemPoolTrimTo, device.pool, 0)


class Run:
    stream: int
    others: set[int] | None
    """The streams to follow and then precede. None for a call that has host arrays alone."""

    def __init__(self, device: Device) -> None:
        self.device = device
        self._reusable = not observe.observers()
        self._own_stream: Stream | None = None
        self._event: Event | None = None
        self._buffers: dict[str, Allocation] = {}
        self._mailboxes: dict[str, DeviceArray] = {}
        self._tables: dict[str, tuple[NDArray[Any], DeviceArray]] = {}
        self._graphs: dict[Hashable, Graph | None] = {}
        self._steps: list[Step] | None = None
        self._in_flight: list[object] = []
        self._left_work_pending = False
        self._must_wait = False

    def private_stream(self) -> int:
        """A stream that lets this call overlap with those of other threads."""
        self._own_stream = self._own_stream or Stream(self.device)
        return int(self._own_stream.handle)

    def _order(self, earlier: Any, later: Any) -> None:
        self._event = self._event or Event(self.device, timing=False)
        self._event.order(earlier, later)

    def __enter__(self) -> Self:
        self.device.__enter__()
        try:
            if self.others:
                self._order(self.others, [self.stream])
            elif self.others is None and self._left_work_pending:
                self._order([LEGACY], [self.stream])
        except BaseException as error:
            self.device.__exit__(error)
            raise
        self._must_wait = self.others is None
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            if not failure:
                if self._must_wait:
                    self.wait()
                if self.others:
                    self._order([self.stream], self.others)
        except BaseException:
            failure = True
            raise
        finally:
            if failure:
                call_quietly(cu.cuStreamSynchronize, self.stream)
            self._in_flight.clear()
            self._left_work_pending = self.others is not None
            # A failed call may leave its scratch in any state.
            if failure or not self._reusable:
                self._destroy_everything()
            self.device.__exit__(failure)
        if self._reusable:
            _idle[self.device].append(self)

    def _destroy_everything(self) -> None:
        """At once: a traceback can hold on to the buffers for as long as it likes."""
        pinned = [mailbox.owner for mailbox in self._mailboxes.values()]
        for owned in (
            *self._graphs.values(),
            *self._buffers.values(),
            *pinned,
            self._event,
            self._own_stream,
        ):
            if owned is not None:
                owned.destroy()
        self._reusable = False

    def allocate(self, name: str, shape: Shape, dtype: np.dtype[Any]) -> DeviceArray:
        """A new array, which may outlive the call."""
        memory = self._new_memory(name, math.prod(shape) * dtype.itemsize)
        return DeviceArray.over(memory, shape, dtype)

    def _new_memory(self, name: str, size: int) -> Allocation:
        try:
            return Allocation(self.device, size, name, self.stream)
        except CudaError as error:
            if error.result != OUT_OF_MEMORY or not _idle[self.device]:
                raise
        release_memory()
        return Allocation(self.device, size, name, self.stream)

    def scratch(
        self, name: str, shape: int | Shape, dtype: DTypeLike, *, zeroed: bool = False
    ) -> DeviceArray:
        """The buffer of this name, kept between calls, with contents left over.

        A `zeroed` one starts as zeros, and its kernels must leave it so.
        """
        shape, dtype = (shape,) if isinstance(shape, int) else shape, np.dtype(dtype)
        size = math.prod(shape) * dtype.itemsize
        memory = self._buffers.get(name)
        if memory is not None and memory.size >= size:
            return DeviceArray.over(memory, shape, dtype)
        self._graphs.clear()
        if memory is not None:
            self.wait()  # this call may have launched work that uses it
            del self._buffers[name], memory
        self._buffers[name] = self._new_memory(name, size)
        if sum(kept.size for kept in self._buffers.values()) > KEPT_SHARE * self.device.memory:
            self._reusable = False
        array = DeviceArray.over(self._buffers[name], shape, dtype)
        if zeroed:
            self.zero(array)
        return array

    def require(self, sizes: dict[str, int], purpose: str) -> None:
        """Fail now, with the total, if scratch buffers of these names and sizes cannot all fit."""
        held = {name: memory.size for name, memory in self._buffers.items()}
        missing = sum(max(0, size - held.get(name, 0)) for name, size in sizes.items())
        if missing and missing > self.device.memory_free():
            release_memory()
            if missing > self.device.memory_free():
                raise out_of_memory(self.device, sum(sizes.values()), purpose)

    def upload(self, name: str, values: NDArray[Any]) -> DeviceArray:
        """Copy a host array into scratch. A dense view, like bgr[..., ::-1], keeps its strides."""
        low, high = byte_bounds(values)
        if values.flags.c_contiguous or not values.flags.aligned or high - low > 2 * values.nbytes:
            values = np.asarray(values, order="C")
            array = self.scratch(name, values.shape, values.dtype)
            upload(array, values, self.stream)
        else:  # the GPU rearranges it far faster than the host would
            memory = np.ctypeslib.as_array((ctypes.c_uint8 * (high - low)).from_address(low))
            raw = self.scratch(name, memory.shape, np.uint8)
            upload(raw, memory, self.stream)
            start = raw.pointer + values.ctypes.data - low
            array = raw.restrided(start, values.shape, values.strides, values.dtype)
        self._in_flight.append(values)
        self._must_wait = True  # the caller's array may be pinned, and then is read late
        return array

    def table(self, name: str, values: NDArray[Any]) -> DeviceArray:
        """Upload a constant array, unless this very one is there already."""
        known = self._tables.get(name)
        if known is None or known[0] is not values:
            self._tables.pop(name, None)
            known = self._tables[name] = values, self.upload(name, values)
        return known[1]

    def mailbox(self, name: str, size: int) -> DeviceArray:
        """Pinned bytes, of one size for each name, where a kernel leaves a result for `read`."""
        if name not in self._mailboxes:
            memory = PinnedAllocation(self.device, size, name)
            self._mailboxes[name] = DeviceArray.over(memory, (size,), np.dtype(np.uint8))
        return self._mailboxes[name]

    def zero(self, array: DeviceArray) -> None:
        if self._steps is not None:
            self._steps.append(array)
        else:
            call(cu.cuMemsetD8Async, array.pointer, 0, array.nbytes, self.stream, subject=array)

    def launch(
        self, export: Export, grid: Dimensions, block: Dimensions, *arguments: Any, shared: int = 0
    ) -> None:
        kernel = export.on(self.device)
        sizes = dim3(grid), dim3(block)
        if self._steps is None:
            kernel.enqueue(*sizes, shared, arguments, self.stream)
        else:
            self._steps.append(Launch(kernel, *sizes, shared, arguments))

    def replay(self, sequence: Callable[..., None], *arguments: Any) -> None:
        """Do `sequence(self, *arguments)`; as one graph, when the same arguments come again.

        The sequence may ask for scratch, fill it with zeros and launch, and do nothing else.
        """
        if not self._reusable:
            return sequence(self, *arguments)
        key = (
            sequence,
            library.generation,
            *[
                (a.pointer, a.shape, a.strides, a.dtype) if type(a) is DeviceArray else a
                for a in arguments
            ],
        )
        graph = self._graphs.get(key)
        if graph is None:
            if key not in self._graphs:
                sequence(self, *arguments)
                if len(self._graphs) >= _GRAPHS_KEPT:
                    del self._graphs[next(iter(self._graphs))]
                self._graphs[key] = None
                return None
            self._steps = []
            try:
                sequence(self, *arguments)
                graph = self._graphs[key] = Graph(self.device, self._steps)
            finally:
                self._steps = None
        return graph.launch(self.stream)

    def wait(self) -> None:
        call(cu.cuStreamSynchronize, self.stream)
        self._must_wait = False

    def read(self, mailbox: DeviceArray, size: int) -> memoryview:
        """The first bytes of a mailbox, after `wait`. They last until the call ends."""
        if not self._reusable:
            observe.announce("result", mailbox, size)
        return mailbox.owner.bytes[:size]

    def download(self, array: DeviceArray, into: NDArray[Any] | None = None) -> NDArray[Any]:
        """Copy to the host and wait."""
        if into is None:
            into = fetch(array, self.stream)
        elif into.flags.c_contiguous:
            download(array, into, self.stream)
        else:
            into[...] = fetch(array, self.stream)
        self._must_wait = False
        return into

    def stage(self, name: str, array: DeviceArray) -> None:
        """Offer a buffer to the observers, as the stage of this name."""
        if observe.observers():
            observe.stage(name, lambda: fetch(array, self.stream))

    def hand_over(self, array: DeviceArray) -> None:
        """Tell the observers that this array is a result which stays on the GPU."""
        self.wait()
        observe.announce("result", array, array.nbytes)
