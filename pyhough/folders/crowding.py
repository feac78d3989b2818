"""Letting fewer workers compute at once when they run out of memory together."""

import threading
from collections.abc import Callable
from typing import TypeVar

from pyhough.driver.calls import OUT_OF_MEMORY
from pyhough.errors import CudaError

T = TypeVar("T")


class Turnstile:
    """Work that runs out of memory is tried again in less company, and fails only alone."""

    def __init__(self, workers: int) -> None:
        self._most = self._allowed = max(workers, 1)
        self._inside = 0
        self._changed = threading.Condition()

    def run(self, work: Callable[[], T]) -> T:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._inside < self._allowed)
                self._inside += 1
                is_alone = self._allowed == 1
            try:
                return work()
            except (CudaError, MemoryError) as error:
                if isinstance(error, CudaError) and error.result != OUT_OF_MEMORY:
                    raise
                with self._changed:
                    if is_alone:  # This file is too large, which says nothing of the others.
                        self._allowed = self._most
                        raise
                    self._allowed = max(1, min(self._allowed, self._inside - 1))
            finally:
                with self._changed:
                    self._inside -= 1
                    self._changed.notify_all()
