"""The one hook through which the debugging tools see a run."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from numpy.typing import NDArray

from pyhough.per_thread import PerThread

Results = dict[str, NDArray[Any]]


class Mode(NamedTuple):
    """How a tool needs jobs to run."""

    stepwise: bool = True
    """Kernels launch one by one, on fresh buffers, with no graph."""
    guard_bytes: int = 0
    """Room to leave on each side of every new device buffer."""


@dataclass
class Call:
    """One driver call. `subject` is the launch, copy or buffer that it concerns, if any."""

    name: str
    arguments: tuple[Any, ...]
    subject: Any
    status: str = ""
    results: tuple[Any, ...] = ()

    @property
    def succeeded(self) -> bool:
        return self.status == "CUDA_SUCCESS"


class Observer:
    """Each method is an event, and does nothing unless it is overridden."""

    mode = Mode()

    def before_call(self, call: Call) -> None:
        """The driver is about to be called."""

    def after_call(self, call: Call) -> None:
        """The driver has answered, with success or not."""

    def allocated(self, slab: Any, stream: int) -> None:
        """A new Slab is usable in this stream. Its `live` turns false when it is dropped."""

    def reusing(self, slab: Any, stream: int) -> None:
        """A job is about to use scratch that holds what earlier ones left."""

    def job(self, reference: Callable[[], object]) -> None:
        """A GPU job starts. `reference` runs its NumPy twin on the same input."""

    def job_done(self, results: Callable[[], Results], again: Callable[[], Results]) -> None:
        """The job has ended. `again` repeats it, into new buffers each time."""

    def wants(self, stage: str) -> bool:
        """Say whether to compute this stage, and pass it to `stage`."""
        return False

    def stage(self, name: str, values: NDArray[Any]) -> None:
        """A job has produced an intermediate or final result."""

    def result(self, array: Any) -> None:
        """The caller gets this DeviceArray, with no copy by the driver."""


_observers = PerThread[tuple[Observer, ...]](())
# Every driver call asks, and this way no Python function runs.
observers: Callable[[], tuple[Observer, ...]] = partial(getattr, _observers, "value")
_shows_stages = PerThread(True)


def only(*watching: Observer) -> AbstractContextManager[object]:
    """Replace the calling thread's observers; with no argument, hide from them."""
    return _observers.holding(watching)


def watch(observer: Observer) -> AbstractContextManager[object]:
    """Add an observer to the calling thread."""
    return only(*observers(), observer)


def mode() -> Mode:
    """Return the mode that meets the needs of all the observers."""
    modes = [observer.mode for observer in observers()]
    return Mode(any(m.stepwise for m in modes), max((m.guard_bytes for m in modes), default=0))


def announce(event: Callable[[Observer], None]) -> None:
    """Tell every observer. They do not see one another's driver calls."""
    if watching := observers():
        with only():
            for observer in watching:
                event(observer)


def hiding_stages(hides: bool = True) -> AbstractContextManager[object]:
    """Offer no stage in this block. Inside a batch, it would be that of some one image."""
    return _shows_stages.holding(_shows_stages.value and not hides)


def wanted(name: str) -> bool:
    return _shows_stages.value and any(observer.wants(name) for observer in observers())


def stage(name: str, fetch: Callable[[], NDArray[Any]]) -> None:
    """Offer a stage. `fetch` runs at once if an observer wants it, and otherwise never."""
    if wanted(name):
        watching = [observer for observer in observers() if observer.wants(name)]
        with only():
            values = fetch()
            for observer in watching:
                observer.stage(name, values)
