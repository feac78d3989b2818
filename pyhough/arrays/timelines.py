"""What pyhough has pending on each stream of a GPU. The context must be current throughout."""

import threading
from collections import deque
from collections.abc import Sequence
from itertools import filterfalse, product
from weakref import WeakValueDictionary

from pyhough.driver import streams
from pyhough.driver.gpu import Gpu
from pyhough.driver.streams import LEGACY, EventHandle

MOST_TRACKED = 64
"""A list of timelines that grows past this is cleared of those that are done."""


class Timeline:
    """Our work on one home stream. It can be waited for after that stream has been destroyed."""

    def __init__(self, device: Gpu, *, is_legacy: bool = False) -> None:
        self.is_legacy = is_legacy
        self.end = EventHandle(device)

    def precede(self, stream: int) -> None:
        if self.is_legacy:
            self.end.mark(LEGACY)
        self.end.precede(stream)

    def is_done(self) -> bool:
        return streams.is_idle(LEGACY) if self.is_legacy else self.end.is_done()


class Timelines:
    """The timelines of one GPU, and the other libraries' arrays that their work still uses."""

    def __init__(self, device: Gpu) -> None:
        self.device = device
        self.legacy = Timeline(device, is_legacy=True)
        self.unjoined: set[Timeline] = set()
        """These have work that the legacy stream has not waited for."""
        self.borrowed: deque[tuple[EventHandle, Sequence[object]]] = deque()
        self._spare_events: list[EventHandle] = []
        self._by_stream: WeakValueDictionary[int, Timeline] = WeakValueDictionary()
        self._link = EventHandle(device)
        self._lock = threading.RLock()

    def of(self, stream: int) -> Timeline:
        if stream == LEGACY:
            return self.legacy
        identity = streams.identity(stream)
        with self._lock:
            timeline = self._by_stream.get(identity)
            if timeline is None:
                timeline = self._by_stream[identity] = Timeline(self.device)
        return timeline

    def order(self, earlier: Sequence[int], later: Sequence[int]) -> None:
        """Make the `later` streams wait for the `earlier` ones."""
        for first, second in product(earlier, later):
            with self._lock:
                self._link.mark(first)
                self._link.precede(second)

    def advance(self, timeline: Timeline, stream: int) -> None:
        """Extend a timeline to all that its stream has been given."""
        with self._lock:
            timeline.end.mark(stream)
            if timeline not in self.unjoined:
                if len(self.unjoined) >= MOST_TRACKED:
                    self.unjoined = set(filterfalse(Timeline.is_done, self.unjoined))
                self.unjoined.add(timeline)

    def join(self) -> None:
        """Make the legacy stream wait for every timeline."""
        with self._lock:
            self._join()

    def _join(self) -> None:
        for timeline in self.unjoined:
            timeline.precede(LEGACY)
        self.unjoined.clear()

    def borrow(self, owners: Sequence[object], stream: int) -> None:
        """Keep another library's arrays alive until this stream has used them."""
        with self._lock:
            done = self._spare_events.pop() if self._spare_events else EventHandle(self.device)
            done.mark(stream)
            self.borrowed.append((done, owners))

    def return_borrowed(self) -> None:
        while self.borrowed:
            with self._lock:
                if not (self.borrowed and self.borrowed[0][0].is_done()):
                    return
                self._spare_events.append(self.borrowed.popleft()[0])

    def trim(self) -> None:
        self.return_borrowed()
        with self._lock:
            self._spare_events.clear()
