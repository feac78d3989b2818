"""Run: one call on a GPU, from its place in the caller's streams to its last buffer."""

import math
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import Any, Self

import numpy as np

from pyhough import observe
from pyhough.driver import capture
from pyhough.driver.array import Allocation, DeviceArray, Shape
from pyhough.driver.calls import call, call_quietly, cu
from pyhough.driver.device import Device
from pyhough.driver.ordering import order_for, order_streams
from pyhough.driver.pinned import PinnedAllocation
from pyhough.errors import CudaError
from pyhough.runtime.lane import Lane
from pyhough.runtime.workspace import Workspace, acquire, release

_BYTE = np.dtype(np.uint8)
_SMALLEST_MAILBOX = 1 << 12


class Run(Lane):
    """`with Run(...) as run:` follows the pending work on `arrays` and `stream`.

    It is the call's main lane. `fork` gives more, whose work overlaps.
    """

    __slots__ = ("_arrays", "_forks", "_relaxation", "_requested", "_results")

    def __init__(
        self, device: Device, arrays: Sequence[DeviceArray] = (), stream: Any = None
    ) -> None:
        self.device, self._arrays, self._requested = device, arrays, stream
        self._forks: tuple[Lane, ...] = ()

    def __enter__(self) -> Self:
        device, arrays = self.device, self._arrays
        device.__enter__()
        try:
            order = order_for(device, arrays, self._requested)
            # With host arrays alone there is nothing to follow, and threads can overlap.
            is_apart = not (arrays or order.alone or order.capturing) and self._requested is None
            stepwise = bool(observe.observers()) and observe.mode().stepwise
            if stepwise or order.capturing:
                workspace = Workspace(device, capturing=order.capturing)
            else:
                workspace = acquire(device, order, is_apart)
        except BaseException as error:
            device.__exit__(error)
            raise
        Lane.__init__(self, order, workspace, order.stream, stepwise)
        try:
            if is_apart:
                self.stream = workspace.own_stream()
                device.allocator.collect(None, self.stream)
            elif order.capturing:
                self._begin_capture()
            else:
                order.begin(arrays)
                if device.allocator.dropped:
                    device.allocator.collect(order.timeline, order.home)
        except BaseException as error:
            self.__exit__(error)
            raise
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            if self.order.capturing:
                self._end_capture()
            elif not failure:
                self._end()
        except BaseException:
            failure = True
            raise
        finally:
            if failure and not self.order.capturing:
                self._abandon()
            self.device.__exit__(failure)

    def _end(self) -> None:
        workspace, allocator = self.workspace, self.device.allocator
        if (
            self._copier
            or self._forks
            or self._temporaries
            or allocator.allocated > allocator.limit
        ):
            self._clear_up()
        if self.pending:
            self.order.end(self._arrays)
            workspace.timeline = self.order.timeline
        else:
            workspace.timeline = None
        if self.stepwise:
            workspace.destroy()
        else:
            release(workspace, self.has_grown)

    def _clear_up(self) -> None:
        allocator = self.device.allocator
        is_large = allocator.allocated > allocator.limit
        is_too_large = is_large and self.workspace.size > allocator.limit
        for lane in (*self._forks, self):
            if is_too_large:
                lane.free_scratch()
            lane.free_temporaries()
            self.has_grown |= lane.has_grown
        self.join()
        # The pool shrinks only at a wait, which a call that has waited can afford again.
        if (self._copier and self.pending) or (is_large and not self.pending):
            self.wait()
        if self._copier:
            self._copier.close()

    def _abandon(self) -> None:
        """After a failure, which may have left the workspace in any state."""
        allocator = self.device.allocator
        for lane in (*self._forks, self):
            call_quietly(cu.cuStreamSynchronize, lane.stream)
            while lane._temporaries:
                allocator.drop(lane._temporaries.pop())
        if self._copier:
            self._copier.close()
        self.workspace.destroy()
        with suppress(CudaError):
            allocator.collect(None, allocator.setup_stream)
            call(cu.cuStreamSynchronize, allocator.setup_stream)

    def _begin_capture(self) -> None:
        self._results: list[DeviceArray] = []
        self._relaxation = ExitStack()
        self._relaxation.enter_context(capture.relaxed())
        self.order.begin(self._arrays)

    def _end_capture(self) -> None:
        with self._relaxation:
            self.free_scratch()
            owners = map(Allocation, self._temporaries)
            capture.keep_for_graph(self.stream, [self.workspace, *self._results, *owners])
            self.order.end(self._arrays)

    def allocate(self, name: str, shape: Shape, dtype: np.dtype[Any]) -> DeviceArray:
        """A new result, which outlives the call."""
        block = self._take(name, math.prod(shape) * dtype.itemsize)
        array = DeviceArray.over(block, shape, dtype, Allocation(block))
        if self.order.capturing:
            self._results.append(array)
        else:
            block.last_use = block.writer = self.order.timeline
        return array

    def mailbox(self, shape: Shape) -> DeviceArray:
        """Pinned bytes, where kernels leave reports. Its owner's `bytes` are the host's view."""
        workspace = self.workspace
        if workspace.report is None or workspace.report.shape != shape:
            size = math.prod(shape)
            if workspace.mailbox is None or workspace.mailbox.block.size < size:
                roomy = max(_SMALLEST_MAILBOX, 1 << (size - 1).bit_length())
                workspace.mailbox = PinnedAllocation(self.device, size if self.stepwise else roomy)
                self.has_grown = True
            mailbox = workspace.mailbox
            workspace.report = DeviceArray.over(mailbox.block, shape, _BYTE, mailbox)
        return workspace.report

    def fork(self, number: int) -> Lane:
        """The side lane of this number. When new to the call, it follows the main lane so far."""
        if self.stepwise or self.order.capturing:
            return self
        if number == len(self._forks):
            if number == len(self.workspace.lanes):
                self.workspace.lanes.append(Workspace(self.device))
            workspace = self.workspace.lanes[number]
            lane = Lane(self.order, workspace, workspace.own_stream(), stepwise=False)
            lane._copier = self._copier
            self._forks += (lane,)
            order_streams(self.device, [self.stream], [lane.stream])
        return self._forks[number]

    def join(self) -> None:
        """Make the main lane follow the others."""
        for lane in self._forks:
            if lane.pending:
                order_streams(self.device, [lane.stream], [self.stream])
                lane.pending, self.pending = False, True
