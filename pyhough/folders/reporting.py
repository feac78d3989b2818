"""What becomes of a run's outcomes, in the order of its inputs: lines, notices and videos."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pyhough import console
from pyhough.errors import Error
from pyhough.files.stacks import Stack
from pyhough.files.video_writing import VideoWriter
from pyhough.folders.items import Item
from pyhough.folders.paths import Task

_MOST_NOTICES = 3  # One file's pages get no more.


class Result(NamedTuple):
    """What a command has to say about one picture."""

    shape: tuple[int, ...]
    fields: dict[str, Any]
    text: str
    notices: Sequence[str] = ()
    picture: Callable[[str], Any] | None = None
    """This makes the array or the bytes to save, given the file's suffix."""
    extras: Sequence[tuple[str, Callable[[Path], None]]] = ()
    """The tag of each further output, and what writes it."""
    stack: Stack | None = None
    """The picture's axes and spacing, where they are not the input's."""


class Outcome(NamedTuple):
    """How one item ended. With neither a result nor an error, it never ran."""

    item: Item
    result: Result | None = None
    error: str | None = None
    frame: Any = None
    """A frame for the task's video, or a list of pages for its book."""


class Reporter:
    def __init__(self, as_json: bool, has_every_page: bool) -> None:
        self._as_json, self._has_every_page = as_json, has_every_page
        self.done = self.failed = 0
        self._left: dict[Path, None] = {}
        self._task: Task | None = None
        self._writer: Any = None
        """A VideoWriter or a StackWriter."""
        self._writer_failed = False
        self._notices = 0

    def fail(self, message: str) -> None:
        self.failed += 1
        console.tell(message)

    def _end_task(self) -> None:
        if self._task and self._notices > _MOST_NOTICES:
            console.tell(f"{self._task.source}: {self._notices - _MOST_NOTICES:,} more notices")
        if self._writer and self._task:
            try:
                if self._task.source in self._left:
                    self._writer.abandon()
                else:
                    self._writer.close()
            except Error as error:
                self.fail(str(error))
        self._writer, self._writer_failed, self._notices = None, False, 0

    def _give_up_writing(self) -> None:
        if self._writer:
            self._writer.abandon()
        self._writer, self._writer_failed = None, True

    def _add_frame(self, item: Item, frame: Any) -> None:
        try:
            if item.task.is_book:
                from pyhough.files.stack_writing import StackWriter  # It would slow every start.

                self._writer = self._writer or StackWriter(item.task.picture())
                for page, place in zip(frame, item.places, strict=True):
                    self._writer.add(page, item.stack, place)
            else:
                self._writer = self._writer or VideoWriter(
                    item.task.picture(), item.task.source, self._has_every_page
                )
                self._writer.add(frame, item.time, item.rate)
        except Error as error:
            self._give_up_writing()
            self.fail(str(error))

    def add(self, outcome: Outcome) -> None:
        item, result, error, frame = outcome
        if item.task is not self._task:
            self._end_task()
            self._task = item.task
        if error:
            self.fail(error)
            if item.task.is_book and not self._writer_failed and (self._writer or item.page_part):
                self._give_up_writing()
                console.tell(f"{item.task.picture()} is not written, as it would lack a page")
        elif not result:
            self._left[item.task.source] = None
        else:
            self.done += 1
            if frame is not None and not self._writer_failed:
                self._add_frame(item, frame)
            console.show_json(result.fields) if self._as_json else console.show(result.text)
            for notice in result.notices:
                self._notices += bool(item.page_part)
                if self._notices <= _MOST_NOTICES:
                    console.tell(
                        notice if str(item.task.source) in notice else f"{item.label}: {notice}"
                    )

    def finish(self) -> int:
        """Return the exit status."""
        self._end_task()
        if self._left:
            console.tell(
                f"stopped, since the GPU is unusable; {len(self._left)} left undone, "
                f"from {next(iter(self._left))}; --skip-existing resumes"
            )
        if self.done + self.failed + len(self._left) > 1:
            console.tell(f"{self.done} done, {self.failed} failed")
        return int(bool(self.failed or self._left))
