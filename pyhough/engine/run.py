"""Run: one call on a GPU, from its place in the caller's streams to its last buffer."""

import math
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import Any

import numpy as np

from pyhough import observe
from pyhough.arrays.allocator import Slab
from pyhough.arrays.array import DeviceArray, SlabOwner
from pyhough.arrays.device import Device
from pyhough.arrays.ordering import order_for
from pyhough.arrays.strided import Shape
from pyhough.driver import capture, streams
from pyhough.engine.branch import Branch
from pyhough.engine.workspace import Mailbox, Workspace, acquire, release
from pyhough.errors import CudaError

_BYTE = np.dtype(np.uint8)
_SMALLEST_MAILBOX = 1 << 12


class Run(Branch):
    """The main branch of a call. `fork` gives more, whose work overlaps.

    A call goes `begin`, work, `end` and `release`. If anything fails or interrupts it before the
    last, it goes to `abandon`. So only a workspace whose call has ended well serves another.
    The context must be current throughout.
    """

    __slots__ = ("_forks", "_is_apart", "_relaxation", "_results", "arrays")

    def __init__(self, device: Device, arrays: Sequence[DeviceArray], stream: Any) -> None:
        order = order_for(device, arrays, stream)
        # With host arrays alone there is nothing to follow, and threads can overlap.
        self._is_apart = not (arrays or order.alone or order.capturing) and stream is None
        stepwise = bool(observe.observers()) and observe.mode().stepwise
        if stepwise or order.capturing:
            workspace = Workspace(device, capturing=order.capturing)
        else:
            workspace = acquire(device, order, self._is_apart)
        Branch.__init__(self, order, workspace, order.stream, stepwise)
        self.arrays = arrays
        """The caller's GPU arrays."""
        self._forks: tuple[Branch, ...] = ()
        self._results: tuple[DeviceArray, ...] = ()
        self._relaxation: ExitStack | None = None

    def begin(self) -> None:
        """Follow the work that is pending on the call's arrays and streams."""
        order = self.order
        self.device.in_flight.add(self)
        if self._is_apart:
            self.stream = self.workspace.own_stream()
            self.device.allocator.collect(None, self.stream)
        elif order.capturing:
            self._relaxation = ExitStack()
            self._relaxation.enter_context(capture.relaxed())
            order.begin(self.arrays)
        else:
            order.begin(self.arrays)

    def _take(self, name: str, size: int) -> Slab:
        if self.device.allocator.dropped and not (self._is_apart or self.order.capturing):
            self.device.allocator.collect(self.order.timeline, self.order.home)
        return super()._take(name, size)

    def end(self) -> None:
        """Free the temporaries, wait for any host array, and have later work follow the call."""
        allocator = self.device.allocator
        if self._relaxation:
            self._leave_to_graph(self._relaxation)
            return
        if allocator.dropped and not self._is_apart:
            allocator.collect(self.order.timeline, self.order.home)
        is_over_limit = allocator.allocated > allocator.limit
        if self._copier or self._forks or self._temporaries or is_over_limit:
            self._clear_up(is_over_limit)
        if self.pending:
            self.order.end(self.arrays)
        self.workspace.timeline = self.order.timeline if self.pending else None

    def release(self) -> None:
        self.device.in_flight.discard(self)
        if self.stepwise:
            self.workspace.destroy()
        elif not self.order.capturing:
            release(self.workspace, self.has_grown)

    def abandon(self) -> None:
        """Wait for what has been queued, and destroy the workspace, which may be in any state."""
        allocator = self.device.allocator
        if self._relaxation:
            self._leave_to_graph(self._relaxation)
        elif not self.order.capturing:
            for branch in (*self._forks, self):
                with suppress(CudaError):
                    branch.wait()
                if branch._copier:
                    branch._copier.let_go()
                while branch._temporaries:
                    allocator.drop(branch._temporaries.pop())
            self.workspace.destroy()
            with suppress(CudaError):
                allocator.collect(None, allocator.setup_stream)
                streams.synchronize(allocator.setup_stream)
        self.device.in_flight.discard(self)

    def _clear_up(self, is_over_limit: bool) -> None:
        is_too_large = is_over_limit and self.workspace.size > self.device.allocator.limit
        copiers = []
        for branch in (*self._forks, self):
            if is_too_large:
                branch.free_scratch()
            branch.free_temporaries()
            self.has_grown |= branch.has_grown
            if branch._copier:
                copiers.append(branch._copier)
        self.join()
        # The pool shrinks only at a wait, which a call that has waited can afford again.
        if (copiers and self.pending) or (is_over_limit and not self.pending):
            self.wait()
        for copier in copiers:
            copier.let_go()

    def _leave_to_graph(self, relaxation: ExitStack) -> None:
        with relaxation:
            self.free_scratch()
            owners = [SlabOwner(self.device, slab) for slab in self._temporaries]
            capture.keep_for_graph(self.stream, [self.workspace, *self._results, *owners])
            self._temporaries.clear()
            self.order.end(self.arrays)

    def allocate(self, name: str, shape: Shape, dtype: np.dtype[Any]) -> DeviceArray:
        """Return a new result, which outlives the call."""
        size, order, slab = math.prod(shape) * dtype.itemsize, self.order, None
        if not (order.capturing or observe.observers()):
            slab = self.device.allocator.recycle(name, size, order.timeline)
        slab = slab or self._take(name, size)
        if not order.capturing:
            slab.last_use = slab.writer = order.timeline
        array = DeviceArray.over(slab, shape, dtype, SlabOwner(self.device, slab))
        self._results += (array,)
        return array

    def mailbox(self, shape: Shape) -> DeviceArray:
        """Return pinned bytes for kernels to leave reports in. Their owner is a Mailbox."""
        workspace = self.workspace
        if workspace.report is None or workspace.report.shape != shape:
            size = math.prod(shape)
            if workspace.mailbox is None or workspace.mailbox.slab.size < size:
                roomy = max(_SMALLEST_MAILBOX, 1 << (size - 1).bit_length())
                workspace.mailbox = Mailbox(self.device, size if self.stepwise else roomy)
                self.has_grown = True
            mailbox = workspace.mailbox
            workspace.report = DeviceArray.over(mailbox.slab, shape, _BYTE, mailbox)
        return workspace.report

    def fork(self, number: int) -> Branch:
        """Return the side branch of this number. It starts behind the main branch's work so far."""
        if self.stepwise or self.order.capturing:
            return self
        if number == len(self._forks):
            if number == len(self.workspace.branches):
                self.workspace.branches.append(Workspace(self.device))
            workspace = self.workspace.branches[number]
            branch = Branch(self.order, workspace, workspace.own_stream(), stepwise=False)
            self._forks += (branch,)
            self.device.timelines.order([self.stream], [branch.stream])
        return self._forks[number]

    def join(self) -> None:
        """Make the main branch follow the others."""
        for branch in self._forks:
            if branch.pending:
                self.device.timelines.order([branch.stream], [self.stream])
                branch.pending, self.pending = False, True
