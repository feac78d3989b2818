"""Keeping the stages of a job."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numpy.typing import NDArray

from pyhough.observe import Observer, watch


class _Recorder(Observer):
    def __init__(self, names: tuple[str, ...]) -> None:
        self.names = names
        self.kept: dict[str, NDArray[Any]] = {}

    def wants(self, stage: str) -> bool:
        return not self.names or stage in self.names

    def stage(self, name: str, values: NDArray[Any]) -> None:
        self.kept[name] = values.copy()


@contextmanager
def stages(*names: str) -> Iterator[dict[str, NDArray[Any]]]:
    """Give a dict that fills with these stages, or with all, from a GPU or the reference."""
    recorder = _Recorder(names)
    with watch(recorder):
        yield recorder.kept
