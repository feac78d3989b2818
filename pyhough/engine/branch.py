"""Branch: a stream with a workspace, on which a call queues its work."""

import math
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds
from numpy.typing import DTypeLike, NDArray

from pyhough import observe
from pyhough.arrays.allocator import Slab
from pyhough.arrays.array import DeviceArray
from pyhough.arrays.copies import Copier
from pyhough.arrays.ordering import Order
from pyhough.arrays.strided import Shape
from pyhough.driver import streams
from pyhough.driver.calls import OUT_OF_MEMORY
from pyhough.driver.launch import Fill
from pyhough.engine import library
from pyhough.engine.queue import Transform
from pyhough.engine.replay import Program
from pyhough.engine.request import Request
from pyhough.engine.workspace import Workspace
from pyhough.errors import CudaError
from pyhough.kernels import Export, Sizes


class Branch:
    """`replay` is the fast way to queue a job. A Branch is also a Queue itself, which launches at
    once, on temporary buffers that last until `free_temporaries` or the end of the call.
    """

    __slots__ = (
        "_copier",
        "_temporaries",
        "device",
        "has_grown",
        "order",
        "pending",
        "purpose",
        "stepwise",
        "stream",
        "workspace",
    )
    purpose: str

    def __init__(self, order: Order, workspace: Workspace, stream: int, stepwise: bool) -> None:
        self.device = order.device
        self.order, self.workspace, self.stream, self.stepwise = order, workspace, stream, stepwise
        self.pending = True
        """Whether the stream may have work that the host has not waited for."""
        self.has_grown = False
        self._temporaries: list[Slab] = []
        self._copier: Copier | None = None

    # Memory

    def _take(self, name: str, size: int) -> Slab:
        allocator = self.device.allocator
        if self.order.capturing:  # The graph then finds it there on every launch.
            return allocator.allocate_now(name, size, capturing=True)
        try:
            return allocator.allocate(name, size, self.stream)
        except CudaError as error:
            if error.result != OUT_OF_MEMORY or not self.workspace.scratch:
                raise
        self.free_scratch()
        return allocator.allocate(name, size, self.stream)

    def free_scratch(self) -> None:
        if self.workspace.scratch:
            self._temporaries.append(self.workspace.scratch)
            self.workspace.scratch = None
            self.free_temporaries(len(self._temporaries) - 1)

    def free_temporaries(self, kept: int = 0) -> None:
        """Free all but the first few. A graph that is being captured needs them for good."""
        while len(self._temporaries) > kept and not self.order.capturing:
            self.device.allocator.free(self._temporaries.pop(), self.stream)

    def scratch(self, name: str, shape: int | Shape, dtype: DTypeLike) -> DeviceArray:
        shape = (shape,) if isinstance(shape, int) else shape
        dtype = np.dtype(dtype)
        slab = self._take(name, math.prod(shape) * dtype.itemsize)
        self._temporaries.append(slab)
        return DeviceArray.over(slab, shape, dtype)

    # Launches

    def replay(
        self,
        request: Request,
        inputs: Sequence[DeviceArray],
        outputs: Sequence[DeviceArray],
        most_scratch: float = math.inf,
    ) -> bool:
        """Queue the job's launches for these arrays; from the second time, as a graph.

        If they need over `most_scratch` bytes, do nothing and return False.
        """
        self.pending, enqueue = True, request.job.enqueue
        if self.stepwise:
            earlier = len(self._temporaries)
            request.on_gpu(enqueue, self, inputs, outputs)
            self.free_temporaries(earlier)
            return True
        space, addresses = self.workspace, [0]
        key: tuple[Any, ...] = enqueue, library.build, request.settings, request.rule, request.batch
        for array in (*inputs, *outputs):
            key += array.shape, array.strides, array.dtype
            addresses.append(array.pointer)
        is_repeat = key == space.latest_key  # This is quicker than to hash it.
        program = space.latest if is_repeat else space.programs.get(key)
        if program is None:
            program = Program(self.device, enqueue.__module__.split(".")[-2], space.table)
            space.keep(key, program)
            slots = [program.slot_for(array) for array in (*inputs, *outputs)]
            request.on_gpu(enqueue, program, slots[: len(inputs)], slots[len(inputs) :])
            as_graph = bool(observe.observers())  # A tool is to see the lasting state.
        else:
            as_graph = not self.order.capturing
        if size := program.scratch_bytes:
            if size > most_scratch:
                return False
            scratch = space.scratch
            if scratch is None or scratch.size < size or observe.observers():
                scratch = self._ready_scratch(program)
            addresses[0] = scratch.pointer
        program.play(addresses, self.stream, as_graph)
        if not is_repeat:
            space.programs.move_to_end(key)
            space.latest, space.latest_key = program, key
        return True

    def _ready_scratch(self, program: Program) -> Slab:
        space = self.workspace
        if space.scratch is None or space.scratch.size < program.scratch_bytes:
            self.free_scratch()
            space.scratch = self._take(program.purpose, program.scratch_bytes)
            self.has_grown = True
        scratch = space.scratch
        observe.announce(lambda observer: observer.reusing(scratch, self.stream))
        return scratch

    def launch(
        self, export: Export, grid: Sizes, block: Sizes, shared: int, arguments: Sequence[Any]
    ) -> None:
        self.pending = True
        library.launch_of(export, self.device, grid, block, shared, arguments).issue(self.stream)

    def zero(self, array: DeviceArray) -> None:
        self.pending = True
        Fill(array).issue(self.stream)

    def wait(self) -> None:
        streams.synchronize(self.stream)
        self.pending = False

    # Between the host and the GPU. A call that does any of this ends with a wait.

    @property
    def copier(self) -> Copier:
        if self._copier is None:
            self._copier = Copier(self.device, self.stream)
        return self._copier

    def upload(self, name: str, values: NDArray[Any]) -> DeviceArray:
        """Copy to a temporary. A dense view, like bgr[..., ::-1], keeps its strides."""
        self.pending = True
        low, high = (0, 0) if values.flags.c_contiguous else byte_bounds(values)
        if low == high or not values.flags.aligned or high - low > 2 * values.nbytes:
            values = np.asarray(values, order="C")
            array = self.scratch(name, values.shape, values.dtype)
            self.copier.upload(array, values)
            return array
        # The GPU rearranges it far faster than the host would.
        span = {"version": 3, "data": (low, True), "shape": (high - low,), "typestr": "u1"}
        memory = np.asarray(SimpleNamespace(__array_interface__=span, kept=values))
        raw = self.scratch(name, memory.shape, np.uint8)
        self.copier.upload(raw, memory)
        start = raw.pointer + values.ctypes.data - low
        return raw.restrided(start, values.shape, values.strides, values.dtype)

    def table(self, name: str, values: NDArray[Any]) -> DeviceArray:
        return self.upload(name, values)

    def send(self, array: DeviceArray, host: NDArray[Any]) -> None:
        """Start a copy to a host array of any strides."""
        self.pending = True
        if host.flags.c_contiguous:
            self.copier.download(array, host)
        else:
            host[...] = self.download(array)

    def download(self, array: DeviceArray) -> NDArray[Any]:
        """Copy to the host and wait."""
        host = self.copier.fetch(array)
        self.pending = False
        return host

    # For the debugging tools

    def wants(self, stage: str) -> bool:
        return observe.wanted(stage)

    def stage(self, name: str, array: DeviceArray, transform: Transform | None = None) -> None:
        if self.stepwise:
            observe.stage(name, lambda: (transform or np.asarray)(self.download(array)))

    def hand_over(self, array: DeviceArray) -> None:
        """Tell the tools that the caller gets this array with no copy by the driver."""
        self.wait()
        observe.announce(lambda observer: observer.result(array))
