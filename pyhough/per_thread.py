"""A setting that each thread has for itself, and changes for the length of a block."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

T = TypeVar("T")


class PerThread(threading.local, Generic[T]):
    """A ContextVar would not do: destructors change these settings too, and Python 3.11 corrupts
    its memory if the garbage collector sets one ContextVar while another is being set.
    """

    def __init__(self, default: T) -> None:
        self.value = default
        self._stack = [[default]]  # Each value has a list of its own, which identifies its block.

    @contextmanager
    def holding(self, value: T) -> Iterator[T]:
        stack, entry = self._stack, [value]
        depth = len(stack)
        try:
            stack.append(entry)
            self.value = value
            yield value
        finally:
            # After an interrupt this may run late, when an outer block has removed the entry.
            if len(stack) > depth and stack[depth] is entry:
                self.value = stack[depth - 1][0]
                del stack[depth:]
