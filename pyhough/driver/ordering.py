"""The order of a call among the caller's other work.

Every call has a home stream. The call follows what is pending there, and later work there follows
the call. Home is the legacy stream, or the one that `on_stream` names, or one that is being
captured. With the legacy stream as home, the streams of the inputs, of PyTorch and of CuPy are
treated alike.
"""

import sys
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakValueDictionary

from pyhough.driver import capture
from pyhough.driver.calls import call, cu, is_done
from pyhough.driver.device import Device
from pyhough.driver.memory import ANYWHERE, Block
from pyhough.driver.streams import (
    LEGACY,
    PER_THREAD,
    Event,
    check_stream_device,
    current_stream,
    stream_handle,
)
from pyhough.errors import InputError
from pyhough.observe import observers

if TYPE_CHECKING:
    from pyhough.driver.array import DeviceArray

_MOST_UNJOINED = 64


class _Choice(NamedTuple):
    handle: int
    stream: Any
    orders: dict[Device, "Order"]
    """Those of the block's earlier calls."""


_chosen: ContextVar[_Choice | None] = ContextVar("on_stream", default=None)
chosen_stream = _chosen.get
"""What `on_stream` was given, or None."""


@contextmanager
def on_stream(stream: Any) -> Iterator[None]:
    """Order the calls of this block, in this thread, by one stream alone.

    They neither wait for the legacy stream nor hold it up, so calls on different streams overlap.
    Other libraries' arrays must be ready in that stream's order. None restores the usual order.
    """
    token = _chosen.set(None if stream is None else _Choice(stream_handle(stream), stream, {}))
    try:
        yield
    finally:
        _chosen.reset(token)


class Timeline:
    """Our work on one home stream. It can be waited for after that stream has been destroyed."""

    def __init__(self, device: Device, *, is_legacy: bool = False) -> None:
        self.is_legacy = is_legacy
        self.end = Event(device, timing=False)

    def precede(self, stream: int) -> None:
        if self.is_legacy:
            call(cu.cuEventRecord, self.end.handle, LEGACY)
        call(cu.cuStreamWaitEvent, stream, self.end.handle, 0)

    def is_done(self) -> bool:
        if self.is_legacy:
            return is_done(cu.cuStreamQuery, LEGACY)
        return is_done(cu.cuEventQuery, self.end.handle)


class _Timelines:
    """Those of one GPU, and the other libraries' arrays that their work still reads."""

    def __init__(self, device: Device) -> None:
        self.device = device
        self.legacy = Timeline(device, is_legacy=True)
        self.usual = Order(self, LEGACY, (), LEGACY, self.legacy)
        """The order of a call that meets no stream but the legacy one."""
        self.unjoined: set[Timeline] = set()
        """These have work that the legacy stream has not waited for."""
        self.borrowed: deque[tuple[Event, list[object]]] = deque()
        self._by_stream: WeakValueDictionary[int, Timeline] = WeakValueDictionary()
        self._lock = threading.RLock()

    def of(self, stream: int) -> Timeline:
        if stream == LEGACY:
            return self.legacy
        identity = int(call(cu.cuStreamGetId, stream))  # a handle may be a dead stream's, reused
        with self._lock:
            timeline = self._by_stream.get(identity)
            if timeline is None:
                timeline = self._by_stream[identity] = Timeline(self.device)
        return timeline

    def advance(self, timeline: Timeline, stream: int) -> None:
        with self._lock:
            call(cu.cuEventRecord, timeline.end.handle, stream)
            if timeline not in self.unjoined:
                if len(self.unjoined) >= _MOST_UNJOINED:
                    self.unjoined = {other for other in self.unjoined if not other.is_done()}
                self.unjoined.add(timeline)

    def join(self) -> None:
        with self._lock:
            for timeline in self.unjoined:
                timeline.precede(LEGACY)
            self.unjoined.clear()

    def borrow(self, owners: list[object], stream: int) -> None:
        done = Event(self.device, timing=False)
        call(cu.cuEventRecord, done.handle, stream)
        self.borrowed.append((done, owners))

    def return_borrowed(self) -> None:
        with self._lock:
            while self.borrowed and is_done(cu.cuEventQuery, self.borrowed[0][0].handle):
                self.borrowed.popleft()


class _ThreadEvents(threading.local):
    def __init__(self) -> None:
        self.events: dict[Device, Event] = {}


_timelines: dict[Device, _Timelines] = {}
_local = _ThreadEvents()


def _open_timelines(device: Device) -> _Timelines:
    timelines = _timelines.setdefault(device, _Timelines(device))
    device.allocator.caches.append(timelines.return_borrowed)
    return timelines


def order_streams(device: Device, earlier: Sequence[int], later: Sequence[int]) -> None:
    """Make the `later` streams wait for the `earlier` ones. The context must be current."""
    if device not in _local.events:
        _local.events[device] = Event(device, timing=False)
    _local.events[device].order(earlier, later)


def order_for(
    device: Device, arrays: Sequence["DeviceArray"] = (), requested: Any = None
) -> "Order":
    """Where a call on these arrays runs. The context must be current."""
    home, chosen = LEGACY, chosen_stream()
    if chosen and requested is None and device in chosen.orders:
        known = chosen.orders[device]
        status, is_capturing = cu.cuStreamIsCapturing(known.home)
        if not (status or is_capturing):
            return known
    timelines = _timelines.get(device) or _open_timelines(device)
    streams = []
    if requested is not None:
        streams.append(stream_handle(requested))
        check_stream_device(streams[0], device)
    if chosen:
        home = chosen.handle
        check_stream_device(home, device)
    else:
        for array in arrays:
            if array.stream != LEGACY:
                streams.append(array.stream)
        for library in ("torch", "cupy"):
            if library in sys.modules and (stream := current_stream(library, device)) != LEGACY:
                streams.append(stream)
        if not streams:
            return timelines.usual

    streams.append(home)
    if len(streams) > 2 or streams[0] == home:
        streams = list(dict.fromkeys(streams))
    captured = []
    for stream in streams:
        if stream != LEGACY and call(cu.cuStreamIsCapturing, stream):
            captured.append(stream)
    if captured:
        return Order(
            timelines, captured[0], captured[1:], captured[0], timelines.legacy, capturing=True
        )
    order = Order(timelines, streams[0], streams[1:], home, timelines.of(home), alone=bool(chosen))
    if chosen and requested is None and home > PER_THREAD and not observers():
        chosen.orders[device] = order
    return order


class Order:
    """A call's work goes on `stream`, between `begin` and `end`."""

    def __init__(
        self,
        timelines: _Timelines,
        stream: int,
        others: Sequence[int],
        home: int,
        timeline: Timeline,
        *,
        alone: bool = False,
        capturing: bool = False,
    ) -> None:
        self._timelines, self.device = timelines, timelines.device
        self.stream, self.home, self.timeline = stream, home, timeline
        self.others = others
        """The streams to follow, and then to precede."""
        self.alone = alone
        """Inside `on_stream`, where nothing may wait for the whole GPU."""
        self.capturing = capturing

    def refuse_capture(self, what: str) -> None:
        if self.capturing:
            raise InputError(f"{what}, so it cannot be captured in a CUDA graph")

    def begin(self, arrays: Sequence["DeviceArray"]) -> None:
        if not self.capturing:
            if self.alone:
                for array in arrays:
                    block = array.block
                    if block and block.writer and block.writer is not self.timeline:
                        self._follow(block, block.writer)
            elif self._timelines.unjoined:
                self._timelines.join()
            if self._timelines.borrowed:
                self._timelines.return_borrowed()
        if self.others:
            order_streams(self.device, self.others, [self.stream])

    def _follow(self, block: Block, writer: Timeline) -> None:
        if self.timeline not in block.followers:
            writer.precede(self.home)
            block.followers = (*block.followers[-_MOST_UNJOINED:], self.timeline)

    def note_write(self, block: Block | None) -> None:
        if block is not None and not self.capturing:
            block.writer, block.followers = self.timeline, ()

    def end(self, arrays: Sequence["DeviceArray"]) -> None:
        """A call that has waited for its work can leave this out."""
        if self.others:
            order_streams(self.device, [self.stream], self.others)
        if self.capturing:
            self._leave_to_graph(arrays)
            return
        timeline, lent = self.timeline, []
        for array in arrays:
            if (block := array.block) is not None:
                if block.last_use is not timeline:
                    block.last_use = ANYWHERE
            elif not self._lender_waits(array.owner.library):
                lent.append(array.owner)
        if lent:
            self._timelines.borrow(lent, self.stream)
        if not timeline.is_legacy:
            self._timelines.advance(timeline, self.home)

    def keep_lent(self, library: str, arrays: Sequence[object]) -> None:
        """What `end` does for views, for arrays of which none was made."""
        if not self.capturing and not self._lender_waits(library):
            self._timelines.borrow(list(arrays), self.stream)

    def _lender_waits(self, library: str | None) -> bool:
        """PyTorch and CuPy reuse memory in the order of their stream. Others know nothing of us."""
        if library is None:
            return False
        return not self.alone or current_stream(library, self.device) == self.home

    def _leave_to_graph(self, arrays: Sequence["DeviceArray"]) -> None:
        for array in arrays:
            if array.block is not None:
                array.block.last_use = ANYWHERE
                capture.keep_for_graph(self.stream, [array.owner])
