"""A pool of threads that makes do with as many as the system allows."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, Self, TypeVar

T = TypeVar("T")


def _fulfil(future: Future[T], work: Callable[[], T]) -> None:
    try:
        future.set_result(work())
    except Exception as error:
        future.set_exception(error)


class Workers:
    """With none, `submit` does the work itself."""

    def __init__(self, wanted: int) -> None:
        self._queue: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()
        self.count, self._is_open = 0, True
        with suppress(RuntimeError):  # "can't start new thread"
            while self.count < wanted:
                threading.Thread(target=self._serve).start()
                self.count += 1

    def _serve(self) -> None:
        while self._is_open and (job := self._queue.get()):
            _fulfil(*job)
            del job  # which holds an image

    def submit(self, work: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        if self.count:
            self._queue.put((future, work))
        else:
            _fulfil(future, work)
        return future

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._is_open = False
        for _thread in range(self.count):
            self._queue.put(None)
