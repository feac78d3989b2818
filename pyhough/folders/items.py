"""The pictures of a run, in order: files, pages and frames. Each comes with a way to load it."""

import os
from argparse import Namespace
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import ExitStack, closing, suppress
from functools import partial
from itertools import count, cycle, groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pyhough.arrays.host import pooled_empty
from pyhough.errors import Error, InputError
from pyhough.files import gpu_jpeg
from pyhough.files.kinds import JPEG_SUFFIXES, holds_a_stack, is_video, suffix_of
from pyhough.files.page import Page, Picture, Reading
from pyhough.files.reading import first_page, open_pages
from pyhough.files.stacks import ONE_PAGE, Stack
from pyhough.files.volumes import open_volumes
from pyhough.folders import names
from pyhough.folders.paths import Task
from pyhough.folders.shared_range import shared_range

Load = Callable[[], Sequence[Picture]]
Opener = Callable[[Path], Generator[Page, None, None]]


class Item(NamedTuple):
    task: Task
    device: Any
    load: Load
    """This gives a picture of each view. It may raise what went wrong with the file."""
    stack: Stack = ONE_PAGE
    places: tuple[int, ...] = (0,)
    """Its index in the stack. A volume has one for each slice."""
    page: int | None = None
    """It counts the file's pages, or its volumes, from 1."""
    frame: int | None = None
    time: float | None = None
    rate: Any = None
    ahead: int | None = None
    """If it holds its pixels already, how many such items may wait."""
    value_range: Any = None
    """The range that all the pages of its file share."""

    @property
    def page_part(self) -> str:
        return names.page_part(self.page, self.frame)

    @property
    def label(self) -> str:
        noun = "volume" if len(self.places) > 1 else "page"
        place = f" frame {self.frame}" if self.frame is not None else f" {noun} {self.page}"
        return f"{self.task.source}{place if self.page_part else ''}"


def _fail(error: Exception) -> Sequence[Picture]:
    raise error


def _loaded(pages: Sequence[Page]) -> Load:
    """Decode now, since the next page will take this one's place."""
    try:
        return partial(list, [page.read() for page in pages])
    except Error as error:
        return partial(_fail, error)


def _in_step(paths: Sequence[Path], open_file: Opener) -> Iterator[list[Page]]:
    with ExitStack() as stack:
        files = [stack.enter_context(closing(open_file(path))) for path in paths]
        for done in count():
            pages = [page for file in files if (page := next(file, None))]
            if not pages:
                return
            if len(pages) < len(files):
                raise InputError(f"only one of {paths[0]} and {paths[1]} has over {done} pages")
            yield pages


class Items:
    def __init__(
        self,
        options: Namespace,
        devices: Sequence[Any],
        how: Reading,
        volumes: bool | None,
        has_range: bool,
    ) -> None:
        self._options, self._volumes, self._has_range = options, volumes, has_range
        or_volume = "; --volume takes it as a volume" if volumes is not None else ""
        self._how = how._replace(shape_advice=or_volume)
        if devices[0] != "cpu":  # The pool's memory needs no staging, and no fresh pages.
            empty = partial(pooled_empty, dtype=np.uint8, device=devices[0])
            self._how = self._how._replace(empty=empty)
        self._open: Opener = partial(open_volumes if volumes else open_pages, how=self._how)
        self._devices = cycle(devices)
        self._decoders = {}
        if options.decoder == "gpu" and not volumes:
            self._decoders = {device: gpu_jpeg.decoder_of(device) for device in devices}
        self.skipped = 0
        self.decoded_on_cpu: list[Path] = []

    def _is_done(self, picture: Path) -> bool:
        is_done = self._options.skip_existing and os.path.exists(picture)  # noqa: PTH110
        self.skipped += is_done
        return is_done

    def _first_pages(self, paths: Sequence[Path]) -> list[Picture]:
        return [first_page(path, self._how) for path in paths]

    def _read_open(
        self, page: Page, file: Generator[Page, None, None], task: Task
    ) -> list[Picture]:
        with closing(file):
            return [page.read(), *self._first_pages(task.partners)]

    def _first_item(self, task: Task, first: Page) -> Item:
        """Return what all the items of a file have in common."""
        options = self._options
        item = Item(task, None, list, ahead=1 if self._volumes else options.jobs + 1)
        if first.is_alone:
            return item
        task = task.of_several_pages()
        if task.only_file and not (options.pages or task.holds_pages):
            cause = f"{task.source} has several pages, and {task.only_file} holds one"
            raise InputError(f"{cause}; name a .tif or a folder/, or pick one with --pages")
        return item._replace(task=task)

    def _with_range(self, item: Item, ranges: dict[Any, Any]) -> Item:
        """Give a page the range of its file. `ranges` keeps the one found for each type."""
        if self._options.value_range or not self._has_range:
            return item
        try:
            values = item.load()[0].values
        except Error:  # The worker will say so.
            return item
        if values.dtype not in ranges:
            ranges[values.dtype] = shared_range(item.task.views, self._how, values)
        return item._replace(value_range=ranges[values.dtype])

    def _pages(self, task: Task) -> Iterator[Item]:
        """Decode a file's pages here, one after another."""
        wanted, number, item = self._options.pages, 0, Item(task, None, list)
        ranges: dict[Any, Any] = {}
        try:
            for number, pages in enumerate(_in_step(task.views, self._open), 1):
                first = pages[0]
                if number == 1:
                    item = self._first_item(task, first)
                    if item.task.holds_pages and self._is_done(item.task.picture()):
                        return
                this = item._replace(stack=first.stack, places=first.places)
                if first.time is not None:
                    this = this._replace(frame=number - 1, time=first.time, rate=first.rate)
                elif wanted or not first.is_alone:
                    this = this._replace(page=number)
                is_lost = any(page.is_lost for page in pages)
                is_wanted = not is_lost and (not wanted or number in wanted)
                if is_wanted and not self._is_done(item.task.picture(this.page_part)):
                    this = this._replace(device=next(self._devices), load=_loaded(pages))
                    yield this if first.is_alone else self._with_range(this, ranges)
                if wanted and wanted.ends_at(number):
                    return
            if wanted and wanted.highest > number:
                raise InputError(f"{task.source} has no page {wanted.highest}; it has {number}")
        except Error as error:
            yield item._replace(load=partial(_fail, error))

    def _still(self, task: Task) -> Item | None:
        """Return the item of a file that holds one picture, which a worker is to decode."""
        wanted = self._options.pages
        if (wanted and wanted.highest > 1) or not os.path.isfile(task.source):  # noqa: PTH113
            return None
        item = Item(task, None, partial(self._first_pages, task.views), page=1 if wanted else None)
        # A look at each JPEG would hold up a large folder.
        if suffix_of(task.source) in JPEG_SUFFIXES and not self._volumes:
            return item
        file = self._open(task.source)
        with suppress(Error):
            if (first := next(file)).is_alone:
                load = partial(self._read_open, first, file, task)
                return item._replace(load=load, stack=first.stack, places=first.places)
        file.close()
        return None

    def count(self, tasks: Sequence[Task]) -> int | None:
        """Count the items for a progress bar, or return None where that would take decoding."""
        if self._options.pages or any(is_video(task.source) for task in tasks):
            return None
        stacks = [t.source for t in tasks if holds_a_stack(t.source) and t.source.is_file()]
        total = len(tasks) - len(stacks)
        for path in stacks:
            with suppress(Error):
                total += sum(1 for _ in self._open(path))
        return total

    def _from_batch(self, batch: Future[dict[Path, Any]], task: Task) -> list[Picture]:
        # They are popped, so that each image's memory goes back as soon as it is done.
        arrays = [batch.result().pop(path, None) for path in task.views]
        if any(array is None for array in arrays):
            self.decoded_on_cpu.append(task.source)
            return self._first_pages(task.views)
        return list(map(Picture, arrays))

    def _stills(self, items: Iterator[Item], readers: Executor) -> Iterator[Item]:
        items = (each for each in items if not self._is_done(each.task.picture(each.page_part)))
        for first in items:
            device = next(self._devices)
            if not (decoder := self._decoders.get(device)):
                yield first._replace(device=device)
                continue
            length = decoder.batch_length(first.task.source) // len(first.task.views)
            group = [first, *islice(items, max(0, length - 1))]
            batch = readers.submit(decoder.decode, [p for each in group for p in each.task.views])
            ahead = (gpu_jpeg.BATCHES_AT_ONCE + 2) * len(group) * len(self._decoders)
            for item in group:
                load = partial(self._from_batch, batch, item.task)
                yield item._replace(device=device, load=load, ahead=ahead)

    def of(self, tasks: Sequence[Task], readers: Executor) -> Iterator[Item]:
        """Yield the items of all tasks in order. `readers` run the batches of a GPU's decoder."""
        looked_at = (self._still(task) or task for task in tasks)
        group: Any
        for kind, group in groupby(looked_at, type):
            if kind is Item:
                yield from self._stills(group, readers)
            else:
                for task in group:
                    yield from self._pages(task)
