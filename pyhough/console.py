"""What a command prints: results, notices and errors, beside a progress bar."""

import ctypes
import io
import json
import os
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, TextIO, TypeVar

from pyhough.per_thread import PerThread

T = TypeVar("T")

_bar: Any = None
_notices = PerThread[list[str] | None](None)


def prepare() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # File names need not be valid text.


def _print(text: str, file: TextIO) -> None:
    if _bar is None:
        file.write(text + "\n")
    else:
        _bar.write(text, file)
    file.flush()


def show(text: str) -> None:
    """Print a result, on stdout."""
    _print(text, sys.stdout)


def show_json(value: object) -> None:
    show(json.dumps(value, allow_nan=False))


def tell(text: str) -> None:
    """Print a notice or an error, as one line on stderr."""
    tell_lines(" ".join(text.splitlines()))


def tell_lines(text: str) -> None:
    """Print a message on stderr, keeping its lines, which may be a list or a compiler's."""
    pass_on("pyhough: " + text)


def pass_on(log: str) -> None:
    """Print another program's warnings, as it wrote them."""
    if log.strip():
        try:
            _print(log.strip(), sys.stderr)
        except OSError:  # No one is listening, which is no reason to stop.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


def notice(text: str) -> None:
    """Print a notice now, or with the result of the picture that this thread is working on."""
    collected = _notices.value
    tell(text) if collected is None else collected.append(text)


def collected_notices() -> AbstractContextManager[Any]:
    """Give a list that takes this thread's notices."""
    return _notices.holding([])


def flush() -> None:
    """Flush Python's stdout and C's, through which a kernel's printf goes."""
    sys.stdout.flush()
    if sys.platform == "linux":
        ctypes.CDLL(None).fflush(None)


@contextmanager
def diverting_stdout(*, to_stderr: bool) -> Iterator[None]:
    """Send all that is printed to stderr, or nowhere."""
    flush()
    kept, other = os.dup(1), os.dup(2) if to_stderr else os.open(os.devnull, os.O_WRONLY)
    os.dup2(other, 1)
    try:
        yield
    finally:
        flush()
        os.dup2(kept, 1)
        os.close(kept)
        os.close(other)


def show_table(rows: list[list[str]], left: Collection[int]) -> None:
    """Print rows in columns. `left` numbers the columns that are aligned to the left."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            cell.ljust(widths[i]) if i in left else cell.rjust(widths[i])
            for i, cell in enumerate(row)
        )
        show("  ".join(cells).rstrip())


def with_progress(items: Iterable[T], count: Callable[[], int | None], unit: str) -> Iterable[T]:
    global _bar
    if not sys.stderr.isatty() or (total := count()) in (0, 1):
        return items
    from tqdm import tqdm  # Its import would slow every start.

    _bar = tqdm(items, total=total, unit=unit, leave=False)
    return _bar
