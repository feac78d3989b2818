"""The order of a call among the caller's other work.

Every call has a home stream. The call follows what is pending there, and later work there follows
the call. Home is the legacy stream, or the one that `on_stream` names, or one that is being
captured. With the legacy stream as home, the streams of the inputs, of PyTorch and of CuPy are
treated alike.
"""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, NamedTuple

from pyhough.arrays.allocator import ANYWHERE, Slab
from pyhough.arrays.device import Device
from pyhough.arrays.libraries import current_stream, stream_handle
from pyhough.arrays.strided import OTHER_CONTEXT, Strided
from pyhough.arrays.timelines import MOST_TRACKED, Timeline
from pyhough.driver import capture, streams
from pyhough.driver.gpu import synchronize_context
from pyhough.driver.streams import LEGACY, PER_THREAD
from pyhough.errors import InputError
from pyhough.observe import observers


@dataclass(slots=True)
class Order:
    """A call's work goes on `stream`, between `begin` and `end`. The context must be current."""

    device: Device
    stream: int
    others: Sequence[int]
    """The streams to follow, and then to precede."""
    home: int
    timeline: Timeline
    alone: bool = False
    """The call is inside `on_stream`, where nothing may wait for the whole GPU."""
    capturing: bool = False
    contexts: Sequence[int] = ()
    """The other contexts that its arrays come from. Only the host can wait for those."""

    def refuse_capture(self, what: str) -> None:
        if self.capturing:
            raise InputError(f"{what}, so it cannot be captured in a CUDA graph")

    def begin(self, arrays: Sequence[Strided]) -> None:
        timelines = self.device.timelines
        if not self.capturing:
            if self.alone:
                for array in arrays:
                    slab = array.slab
                    if slab and slab.writer and slab.writer is not self.timeline:
                        self._follow(slab, slab.writer)
            elif timelines.unjoined:
                timelines.join()
            if timelines.borrowed:
                timelines.return_borrowed()
            for context in self.contexts:
                synchronize_context(context)
        if self.others:
            timelines.order(self.others, [self.stream])

    def _follow(self, slab: Slab, writer: Timeline) -> None:
        if self.timeline not in slab.followers:
            writer.precede(self.home)
            self._add_follower(slab)

    def _add_follower(self, slab: Slab) -> None:
        if len(slab.followers) >= MOST_TRACKED:
            slab.followers = tuple(other for other in slab.followers if not other.is_done())
        slab.followers += (self.timeline,)

    def begin_write(self, array: Strided) -> None:
        """Follow those who still read the old values, and become the array's writer."""
        slab = array.slab
        if slab is None:
            array.owner.note_write()
        elif (slab.followers or slab.writer is not self.timeline) and not self.capturing:
            for reader in slab.followers if self.alone else ():
                if reader is not self.timeline:
                    reader.precede(self.stream)
            slab.writer, slab.followers = self.timeline, ()

    def end(self, arrays: Sequence[Strided]) -> None:
        """Have later work follow the call. A call that has waited can skip this, or repeat it."""
        if self.others:
            self.device.timelines.order([self.stream], self.others)
        if self.capturing:
            self._leave_to_graph(arrays)
            return
        timeline, borrowed = self.timeline, []
        for array in arrays:
            slab = array.slab
            if slab is None:
                if array.owner.library and self.stream == LEGACY and not self.others:
                    array.owner.note_use_on_legacy_stream()
                else:
                    borrowed.append(array.owner)
            elif slab.last_use is not timeline:
                slab.last_use = ANYWHERE
                if slab.writer is not timeline and timeline not in slab.followers:
                    self._add_follower(slab)
        if borrowed:
            self.device.timelines.borrow(borrowed, self.stream)
        if not timeline.is_legacy:
            self.device.timelines.advance(timeline, self.home)
        if self.contexts:
            streams.synchronize(self.stream)

    def _leave_to_graph(self, arrays: Sequence[Strided]) -> None:
        for array in arrays:
            if array.slab is not None:
                array.slab.last_use = ANYWHERE
                capture.keep_for_graph(self.stream, [array.owner])


class Choice(NamedTuple):
    """The stream that `on_stream` was given."""

    handle: int
    stream: Any
    orders: dict[Device, Order]
    """The order of the block's earlier calls, which later ones can reuse."""


_chosen: ContextVar[Choice | None] = ContextVar("on_stream", default=None)
chosen_stream = _chosen.get
_on_legacy_stream: dict[Device, Order] = {}


@contextmanager
def on_stream(stream: Any) -> Iterator[None]:
    """Order the calls of this block, in this thread, by one stream alone.

    They neither wait for the legacy stream nor hold it up, so calls on different streams overlap.
    Other libraries' arrays must be ready in that stream's order. None restores the usual order.
    """
    before = chosen_stream()
    choice = None if stream is None else Choice(stream_handle(stream), stream, {})
    try:
        _chosen.set(choice)
        yield
    finally:
        if chosen_stream() is choice:  # After an interrupt this may run late, in another block.
            _chosen.set(before)


def _checked(stream: int, device: Device) -> int:
    if stream > PER_THREAD and (index := streams.gpu_of_stream(stream, device)) != device.index:
        raise InputError(f"the stream is on GPU {index}, and this call runs on GPU {device.index}")
    return stream


def order_for(device: Device, arrays: Sequence[Strided] = (), requested: Any = None) -> Order:
    """Decide where a call on these arrays runs. The context must be current."""
    chosen = chosen_stream()
    known = chosen and requested is None and chosen.orders.get(device)
    if known and not streams.is_capturing(known.home):
        return known
    involved = [] if requested is None else [_checked(stream_handle(requested), device)]
    contexts = []
    if chosen:
        home = _checked(chosen.handle, device)
    else:
        home = LEGACY
        for array in arrays:
            if array.stream == OTHER_CONTEXT:
                contexts.append(array.owner.context)
            elif array.stream != LEGACY:
                involved.append(array.stream)
        for library in ("torch", "cupy"):
            if library in sys.modules and (stream := current_stream(library, device)) != LEGACY:
                involved.append(stream)
        if not (involved or contexts):
            if device not in _on_legacy_stream:
                _on_legacy_stream[device] = Order(device, home, (), home, device.timelines.legacy)
            return _on_legacy_stream[device]

    involved = list(dict.fromkeys([*involved, home]))
    captured = [stream for stream in involved if stream != LEGACY and streams.is_capturing(stream)]
    if captured:
        first, *others = captured
        return Order(device, first, others, first, device.timelines.legacy, capturing=True)
    first, *others = involved
    timeline = device.timelines.of(home)
    order = Order(device, first, others, home, timeline, alone=bool(chosen), contexts=contexts)
    if chosen and requested is None and home > PER_THREAD and not observers():
        chosen.orders[device] = order
    return order
