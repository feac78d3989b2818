"""Printing beside a progress bar, and leaving at once without a half-written file."""

import io
import json
import os
import sys
import threading
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any, NoReturn, TextIO, TypeVar

T = TypeVar("T")

writing = threading.Lock()
"""Held while a file is written."""
_bar: Any = None


def prepare() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # file names need not be valid text


def _print(text: str, file: TextIO) -> None:
    if _bar is None:
        file.write(text + "\n")
    else:
        _bar.write(text, file)
    file.flush()


def show(text: str) -> None:
    """A result, on stdout."""
    _print(text, sys.stdout)


def show_json(value: object) -> None:
    show(json.dumps(value, allow_nan=False))


def tell(text: str) -> None:
    """A notice or an error, as one line on stderr."""
    _print("pyhough: " + " ".join(text.splitlines()), sys.stderr)


def tell_lines(text: str) -> None:
    """The same, for a message whose further lines are a list, or a compiler's."""
    _print("pyhough: " + text, sys.stderr)


def pass_on(log: str) -> None:
    """Another program's warnings, as it wrote them."""
    if log.strip():
        _print(log.strip(), sys.stderr)


def show_table(rows: list[list[str]], left: Collection[int]) -> None:
    """`left` numbers the columns that are aligned to the left."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            cell.ljust(widths[i]) if i in left else cell.rjust(widths[i])
            for i, cell in enumerate(row)
        )
        show("  ".join(cells).rstrip())


def with_progress(items: Iterable[T], total: int, unit: str = "file") -> Iterable[T]:
    global _bar
    if total < 2 or not sys.stderr.isatty():
        return items
    from tqdm import tqdm  # here, since its import slows every start

    _bar = tqdm(items, total=total, unit=unit, leave=False)
    return _bar


def leave(status: int) -> NoReturn:
    """End the process without waiting for the workers, which may be deep in a long job."""
    writing.acquire(timeout=5)
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(status)
