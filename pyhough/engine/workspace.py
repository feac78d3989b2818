"""What a call keeps for the next one, and the budget for all that is kept."""

import ctypes
import operator
import threading
from collections import OrderedDict
from collections.abc import Hashable
from functools import partial
from itertools import chain
from typing import Any
from weakref import WeakValueDictionary

from numpy.typing import NDArray

from pyhough import observe
from pyhough.arrays import allocator as allocators
from pyhough.arrays.allocator import ANYWHERE, Slab
from pyhough.arrays.array import DeviceArray, SlabOwner
from pyhough.arrays.copies import copy_now
from pyhough.arrays.device import Device, opened
from pyhough.arrays.ordering import Order, order_for
from pyhough.arrays.timelines import Timeline
from pyhough.driver.memory import MappedMemory
from pyhough.driver.streams import StreamHandle
from pyhough.engine.replay import Program
from pyhough.errors import InputError

MOST_PROGRAMS, MOST_WORKSPACES = 64, 32


class Mailbox(MappedMemory):
    """Where kernels leave their reports. `bytes` is the host's view of it."""

    def __init__(self, device: Device, size: int) -> None:
        self.slab = slab = Slab(device, "report", size)
        super().__init__(device, size, slab)
        slab.pointer, slab.pinned = self.handle, True
        self.bytes = memoryview((ctypes.c_ubyte * size).from_address(self.handle)).cast("B")
        ctypes.memset(self.handle, 0, size)  # An exported C program compares all of it.
        observe.announce(lambda observer: observer.allocated(slab, 0))

    def destroy(self) -> None:
        self.slab.live = False
        super().destroy()


class Workspace:
    """The scratch, tables and recorded launches that one call at a time uses.

    The context must be current for every method.
    """

    def __init__(self, device: Device, *, capturing: bool = False) -> None:
        self.device, self._capturing = device, capturing
        self.timeline: Timeline | None = None
        """Where the last call's work may still be pending."""
        self.scratch: Slab | None = None
        self.mailbox: Mailbox | None = None
        self.report: DeviceArray | None = None
        """The part of the mailbox that the last call used."""
        self.branches: list[Workspace] = []
        self.programs: OrderedDict[Hashable, Program] = OrderedDict()
        self.latest: Program | None = None
        self.latest_key: Hashable = None
        self._tables: WeakValueDictionary[int, DeviceArray] = WeakValueDictionary()
        self._stream: StreamHandle | None = None

    @property
    def size(self) -> int:
        mailbox = self.mailbox.slab.size if self.mailbox else 0
        return (
            (self.scratch.size if self.scratch else 0)
            + mailbox
            + sum(branch.size for branch in self.branches)
        )

    def own_stream(self) -> int:
        """Return a stream on which a call with no GPU array can overlap other threads' calls."""
        self._stream = self._stream or StreamHandle(self.device)
        return self._stream.handle

    def table(self, name: str, values: NDArray[Any]) -> DeviceArray:
        """Return the one copy of a constant array, which lasts while a program uses it."""
        table = self._tables.get(id(values))
        if table is None:
            allocator = self.device.allocator
            stream = allocator.setup_stream
            slab = allocator.allocate(name, values.nbytes, stream, capturing=self._capturing)
            slab.last_use = ANYWHERE
            # The host array stays alive with it, so that no other takes its id.
            owner = SlabOwner(self.device, slab), values
            table = DeviceArray.over(slab, values.shape, values.dtype, owner)
            copy_now(self.device, stream, lambda copier: copier.upload(table, values))
            self._tables[id(values)] = table
        return table

    def keep(self, key: Hashable, program: Program) -> None:
        self.programs[key] = program
        self.latest = None
        if len(self.programs) > MOST_PROGRAMS:
            self.programs.popitem(last=False)[1].destroy()

    def destroy(self) -> None:
        """Give everything up now, since a traceback can hold on to a workspace for long."""
        while self.branches:
            self.branches[-1].timeline = self.timeline
            self.branches.pop().destroy()
        for owned in (*self.programs.values(), self.mailbox, self._stream):
            if owned is not None:
                owned.destroy()
        self.programs.clear()
        if self.scratch:
            self.scratch.last_use = self.timeline
            self.device.allocator.drop(self.scratch)
        self.scratch = self.mailbox = self.report = self.latest = self._stream = None


_idle: dict[Device, list[Workspace]] = {}
"""Each list starts with the least recently used."""
_lock = threading.RLock()


def acquire(device: Device, order: Order, on_own_stream: bool) -> Workspace:
    """Return a workspace whose pending work the call follows, or will once it has begun."""
    with _lock:
        idle = _idle.get(device)
        if idle is None:
            idle = _idle[device] = []
            device.allocator.caches.append(partial(_shrink, device, -1))
        wanted = None if on_own_stream else order.timeline
        if idle and (idle[-1].timeline is wanted or (len(idle) == 1 and not idle[0].timeline)):
            return idle.pop()
        return _take_suitable(idle, wanted, not order.alone and not on_own_stream) or Workspace(
            device
        )


def _take_suitable(
    idle: list[Workspace], wanted: Timeline | None, follows_all: bool
) -> Workspace | None:
    suitable = (
        (kept for kept in reversed(idle) if kept.timeline is wanted),
        (kept for kept in reversed(idle) if kept.timeline is None),
        # The legacy stream waits for every timeline. No other may wait for another's work.
        (
            kept
            for kept in reversed(idle)
            if follows_all or (kept.timeline and kept.timeline.is_done())
        ),
    )
    if workspace := next(chain(*suitable), None):
        idle.remove(workspace)
    return workspace


def release(workspace: Workspace, has_grown: bool) -> None:
    idle = _idle[workspace.device]
    with _lock:
        idle.append(workspace)
    if has_grown or len(idle) > MOST_WORKSPACES:
        _shrink(workspace.device, workspace.device.allocator.limit)


def _shrink(device: Device, limit: int) -> None:
    with _lock:
        _destroy_oldest(_idle.get(device, []), limit)


def _destroy_oldest(idle: list[Workspace], limit: int) -> None:
    while idle and (sum(kept.size for kept in idle) > limit or len(idle) > MOST_WORKSPACES):
        idle.pop(0).destroy()


def release_memory() -> None:
    """Wait for the GPUs, and give the driver back all that pyhough keeps between calls."""
    for device in opened():
        with device:
            order_for(device).refuse_capture("release_memory waits for the GPU")
            device.allocator.give_back()


def set_cache_limit(nbytes: int | None) -> None:
    """Bound what pyhough keeps between calls, on each GPU. Arrays in use do not count.

    None restores the default, an eighth of the GPU's memory. Lowering it releases what is kept.
    """
    try:
        limit = None if nbytes is None else operator.index(nbytes)
    except TypeError:
        limit = -1
    if limit is not None and not 0 <= limit < 2**63:
        raise InputError(f"nbytes must be an integer of 0 or more, or None, not {nbytes!r}")
    allocators.chosen_limit = limit
    for device in opened():
        with device:
            order_for(device).refuse_capture("set_cache_limit waits for the GPU")
            before = device.allocator.limit
            device.allocator.apply_limit()
            if device.allocator.limit < before:
                device.allocator.give_back()
