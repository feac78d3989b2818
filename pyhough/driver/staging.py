"""Large copies between pageable host memory and a GPU.

The driver stages such a copy through pinned memory on one thread, which is several times slower
than the bus. Here a few threads share the staging, each with two pinned slots in turn.
"""

import ctypes
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial
from queue import SimpleQueue

from pyhough.driver.calls import call, cu
from pyhough.driver.device import Device
from pyhough.driver.pinned import PinnedAllocation
from pyhough.driver.streams import Event

# Below these sizes, waking the threads costs what they save. A download gains sooner, since they
# also share the page faults of a new array.
SMALLEST_UPLOAD, SMALLEST_DOWNLOAD = 48_000_000, 30_000_000
SLOT_BYTES = 4 << 20
WORKERS = min(8, len(os.sched_getaffinity(0)))

Piece = tuple[int, int, int]
"""A host address, a device address and a size."""


class _Worker:
    def __init__(self, device: Device) -> None:
        self.device = device
        self.memory = PinnedAllocation(device, 2 * SLOT_BYTES, "staging")
        self.slots = [
            (self.memory.pointer + i * SLOT_BYTES, Event(device, timing=False)) for i in (0, 1)
        ]
        self.orders: SimpleQueue[tuple[Future[None], Callable[[], None]]] = SimpleQueue()
        # Not an executor's thread, which would refuse work once the main thread has ended.
        threading.Thread(target=self._serve, name="pyhough-staging", daemon=True).start()

    def _serve(self) -> None:
        while True:
            done, work = self.orders.get()
            try:
                with self.device:
                    work()
                done.set_result(None)
            except Exception as error:
                done.set_exception(error)

    def upload(self, pieces: list[Piece], stream: int) -> None:
        for number, (host, target, size) in enumerate(pieces):
            slot, free = self.slots[number % 2]
            call(cu.cuEventSynchronize, free.handle)
            ctypes.memmove(slot, host, size)
            call(cu.cuMemcpyHtoDAsync, target, slot, size, stream)
            call(cu.cuEventRecord, free.handle, stream)

    def download(self, pieces: list[Piece], stream: int) -> None:
        for _, free in self.slots:
            call(cu.cuEventSynchronize, free.handle)
        for number in range(len(pieces) + 1):
            if number < len(pieces):
                (slot, filled), (_, source, size) = self.slots[number % 2], pieces[number]
                call(cu.cuMemcpyDtoHAsync, slot, source, size, stream)
                call(cu.cuEventRecord, filled.handle, stream)
            if number > 0:
                (slot, filled), (host, _, size) = self.slots[1 - number % 2], pieces[number - 1]
                call(cu.cuEventSynchronize, filled.handle)
                ctypes.memmove(host, slot, size)


_workers: dict[Device, list[_Worker]] = {}
_starting = threading.Lock()


def copy(device: Device, host: int, pointer: int, size: int, stream: int, *, to_host: bool) -> None:
    """Returns when the host memory is no longer in use. The context must be current."""
    with _starting:
        workers = _workers.setdefault(device, [])
        while len(workers) < WORKERS:
            workers.append(_Worker(device))
    share = -(-size // (WORKERS * 4096)) * 4096
    waiting = []
    for start, worker in zip(range(0, size, share), workers, strict=False):
        end = min(start + share, size)
        pieces = [
            (host + at, pointer + at, min(SLOT_BYTES, end - at))
            for at in range(start, end, SLOT_BYTES)
        ]
        waiting.append(done := Future[None]())
        worker.orders.put(
            (done, partial(worker.download if to_host else worker.upload, pieces, stream))
        )
    try:
        wait(waiting)
    except BaseException:  # after Ctrl-C too, the workers must finish before the memory goes
        wait(waiting)
        raise
    for done in waiting:
        done.result()
