"""Recording a job's launches once, and replaying them for any arrays of the same layout.

While a job is recorded, its arrays and its scratch have false addresses: a slot's number in the top
byte, and an offset below. A replay gives each slot its true address.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from pyhough.arrays.allocator import Slab
from pyhough.arrays.array import DeviceArray
from pyhough.arrays.device import Device
from pyhough.arrays.strided import Shape
from pyhough.driver.graph import Graph, Step
from pyhough.driver.launch import Fill
from pyhough.engine import library
from pyhough.engine.queue import Transform
from pyhough.kernels import Export, Sizes

_SLOT = 1 << 56
_ALIGNMENT = 256
_FEWEST_GRAPH_STEPS = 3  # Fewer launch as fast one by one.


class Program:
    """A Queue that keeps what it is given. Slot 1 is the scratch, and the arrays follow it."""

    def __init__(
        self, device: Device, name: str, make_table: Callable[[str, NDArray[Any]], DeviceArray]
    ) -> None:
        self.device, self.name, self.purpose = device, name, "scratch"
        self.scratch_bytes = 0
        self._make_table = make_table
        self._tables: list[DeviceArray] = []
        self._steps: list[Step] = []
        self._uses: list[list[tuple[Step, int, int]]] = [[]]
        """For each slot from 1: the step, the index of its word, and the offset."""
        self._addresses: Sequence[int] = ()
        self._graph: Graph | None = None

    def _placeholder(self, name: str, address: int, shape: Shape, dtype: Any) -> DeviceArray:
        slab = Slab(self.device, name, 0)
        slab.pointer = address
        return DeviceArray.over(slab, shape, dtype)

    def slot_for(self, array: DeviceArray) -> DeviceArray:
        """Return what stands for this array during the recording."""
        self._uses.append([])
        address = len(self._uses) * _SLOT
        packed = self._placeholder(array.name, address, array.shape, array.dtype)
        return packed.restrided(address, array.shape, array.strides)

    def scratch(self, name: str, shape: int | Shape, dtype: DTypeLike) -> DeviceArray:
        shape = (shape,) if isinstance(shape, int) else shape
        dtype = np.dtype(dtype)
        array = self._placeholder(name, _SLOT + self.scratch_bytes, shape, dtype)
        self.scratch_bytes += -(-math.prod(shape) * dtype.itemsize // _ALIGNMENT) * _ALIGNMENT
        return array

    def table(self, name: str, values: NDArray[Any]) -> DeviceArray:
        self._tables.append(self._make_table(name, values))
        return self._tables[-1]

    def zero(self, array: DeviceArray) -> None:
        self._add(Fill(array), [0])

    def launch(
        self, export: Export, grid: Sizes, block: Sizes, shared: int, arguments: Sequence[Any]
    ) -> None:
        step = library.launch_of(export, self.device, grid, block, shared, arguments)
        self._add(step, step.kernel.parameters.pointer_words)

    def _add(self, step: Step, pointers: Sequence[int]) -> None:
        self._steps.append(step)
        for index in pointers:
            slot = (step.words[index] + _SLOT // 2) // _SLOT  # An offset may be negative.
            if slot:
                self._uses[slot - 1].append((step, index, step.words[index] - slot * _SLOT))

    def wants(self, stage: str) -> bool:
        return False

    def stage(self, name: str, array: DeviceArray, transform: Transform | None = None) -> None:
        pass

    def play(self, addresses: Sequence[int], stream: int, as_graph: bool) -> None:
        """Queue the work, given each slot's address. The context must be current."""
        if addresses != self._addresses:
            self._bind(addresses)
        if as_graph and len(self._steps) >= _FEWEST_GRAPH_STEPS:
            self._graph = self._graph or Graph(self.device, self.name, self._steps)
            self._graph.launch(stream)
        else:
            for step in self._steps:
                step.issue(stream)

    def _bind(self, addresses: Sequence[int]) -> None:
        changed = set()
        for slot, address in enumerate(addresses):
            if not self._addresses or address != self._addresses[slot]:
                for step, index, offset in self._uses[slot]:
                    step.words[index] = address + offset
                    changed.add(step)
        self._addresses = addresses
        if self._graph:
            for step in changed:
                self._graph.update(step)

    def destroy(self) -> None:
        if self._graph:
            self._graph.destroy()
        self._tables.clear()
