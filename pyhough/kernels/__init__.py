"""What cuda/ declares, in Python. `make generate` writes every other file of this folder."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

Sizes = int | Sequence[int]
"""A grid or a block, of one to three dimensions."""


class _Addressed(Protocol):
    pointer: int


Pointer = _Addressed | None


class Export(NamedTuple):
    """A kernel of one of our libraries."""

    library: str
    name: str
    parameters: str
    waits: bool = False
    """Its first statement waits for the kernel before it, so it may start early."""


class Launcher(Protocol):
    def launch(
        self, export: Export, grid: Sizes, block: Sizes, shared: int, arguments: Sequence[Any]
    ) -> None: ...
