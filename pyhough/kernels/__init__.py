"""What cuda/ declares, in Python. `make generate` writes every other file of this folder."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

Sizes = int | Sequence[int]
"""A grid or a block, of one to three dimensions."""


class _Addressed(Protocol):
    pointer: int


Pointer = _Addressed | None


class Export(NamedTuple):
    """A kernel of one of our libraries."""

    library: str
    name: str
    names: str
    codes: str
    """The parameters' names, and their types as driver/parameters.py takes them."""
    waits: bool = False
    """Its first statement waits for the kernel before it, so it may start early."""


def struct_type(size: int, fields: list[Any]) -> np.dtype[np.void]:
    """Return the NumPy type of a C struct of this many bytes."""
    packed = np.dtype(fields)
    return packed if packed.itemsize == size else np.dtype(fields, align=True)


def record(values: tuple[Any, ...], dtype: np.dtype[np.void]) -> Any:
    """Return a struct as a kernel takes it, with zeros for its padding."""
    packed = np.zeros(1, dtype)
    packed[0] = values
    return packed[0]


class Launcher(Protocol):
    def launch(
        self, export: Export, grid: Sizes, block: Sizes, shared: int, arguments: Sequence[Any]
    ) -> None: ...
