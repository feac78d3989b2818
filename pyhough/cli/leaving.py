"""Ending the process at once, on a signal or an error, with no half-written file."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from pyhough import console
from pyhough.files.atomic import abandon_files

_UNWINDING_SECONDS = 0.3


class Signalled(KeyboardInterrupt):
    """Ctrl-C, SIGTERM or SIGHUP has come. A shell shows `status` for a command that it ended."""

    def __init__(self, number: int) -> None:
        self.status = 128 + number


def leave(status: int) -> NoReturn:
    """End the process without waiting for the workers, which may be deep in a long job."""
    with suppress(OSError):
        console.flush()
        sys.stderr.flush()
    abandon_files()
    os._exit(status)


def _raise_signalled(number: int, _frame: object) -> NoReturn:
    raise Signalled(number)


def _handle_signals(handler: Callable[[int, object], None]) -> None:
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)  # Windows has no SIGHUP.
        if number and signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, handler)


def _watch(pipe: int) -> NoReturn:
    number = os.read(pipe, 1)[0]
    time.sleep(_UNWINDING_SECONDS)
    abandon_files()
    os._exit(128 + number)


def end_on_signals() -> None:
    """Make each signal that would end the process raise Signalled in the main thread.

    Python runs a handler only between two of its own steps, so never while the driver waits for a
    stuck kernel. It does write the signal's number to a pipe at once, where a thread waits for it.
    """
    _handle_signals(_raise_signalled)
    if sys.platform == "linux":
        reading, writing = os.pipe()
        os.set_blocking(writing, False)
        signal.set_wakeup_fd(writing)
        with suppress(RuntimeError):  # The system allows no further thread.
            threading.Thread(target=_watch, args=(reading,), daemon=True).start()


def stop_raising() -> None:
    """Let a signal end the process at once. An exception during exit would print a traceback."""
    _handle_signals(lambda number, _frame: os._exit(128 + number))
