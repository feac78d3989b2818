"""The one hook through which the debugging tools see a run.

While an observer watches a thread, its jobs launch kernels one by one, on fresh buffers.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray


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

    guard_bytes = 0
    """Room to leave on each side of every new device buffer."""

    def before_call(self, call: Call) -> None:
        """The driver is about to be called."""

    def after_call(self, call: Call) -> None:
        """The driver has answered, with success or not."""

    def job(self, reference: Callable[[], object]) -> None:
        """A GPU job starts. `reference` runs its NumPy twin on the same input."""

    def wants(self, stage: str) -> bool:
        """Whether to compute this stage, and pass it to `stage`."""
        return False

    def stage(self, name: str, values: NDArray[Any]) -> None:
        """A job has produced an intermediate or final result."""

    def result(self, array: Any, size: int) -> None:
        """The caller gets `size` bytes of this DeviceArray, with no copy by the driver."""


_observers: ContextVar[tuple[Observer, ...]] = ContextVar("observers", default=())
observers = _observers.get


@contextmanager
def only(*watching: Observer) -> Iterator[None]:
    """Replace the calling thread's observers; with no argument, hide from them."""
    token = _observers.set(watching)
    try:
        yield
    finally:
        _observers.reset(token)


@contextmanager
def watch(observer: Observer) -> Iterator[None]:
    """Add an observer to the calling thread."""
    with only(*observers(), observer):
        yield


def announce(event: str, *details: object) -> None:
    """Tell every observer. They do not see one another's driver calls."""
    if watching := observers():
        with only():
            for observer in watching:
                getattr(observer, event)(*details)


def wanted(name: str) -> bool:
    return any(observer.wants(name) for observer in observers())


def stage(name: str, fetch: Callable[[], NDArray[Any]]) -> None:
    """Offer a stage. `fetch` runs at once if an observer wants it, and otherwise never."""
    if watching := [observer for observer in observers() if observer.wants(name)]:
        with only():
            values = fetch()
            for observer in watching:
                observer.stage(name, values)
