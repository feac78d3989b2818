"""The pictures of a run, in order: files, pages and frames. Each comes with a way to load it."""

import os
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing, suppress
from functools import partial
from itertools import count, cycle, groupby
from pathlib import Path
from typing import Any, NamedTuple

from pyhough import console
from pyhough.arrays.host import pinned_empty
from pyhough.errors import Error, InputError
from pyhough.files import gpu_jpeg
from pyhough.files.kinds import is_tiff, is_video
from pyhough.files.page import Page, Picture, Reading
from pyhough.files.reading import first_page, open_pages
from pyhough.files.volumes import read_volume
from pyhough.folders import names
from pyhough.folders.paths import Task
from pyhough.folders.workers import Workers

Load = Callable[[], Sequence[Picture]]


class Item(NamedTuple):
    task: Task
    device: Any
    load: Load
    """Gives a picture of each view. It may raise what went wrong with the file."""
    page: int | None = None
    frame: int | None = None
    time: float | None = None
    rate: Any = None
    ahead: int | None = None
    """If it holds its pixels already, how many such items may wait."""

    @property
    def page_part(self) -> str:
        return names.page_part(self.page, self.frame)

    @property
    def label(self) -> str:
        place = f" frame {self.frame}" if self.frame is not None else f" page {self.page}"
        return f"{self.task.source}{place if self.page_part else ''}"


def _fail(error: Exception) -> Sequence[Picture]:
    raise error


def _loaded(pages: Sequence[Page]) -> Load:
    """Decode now, since the next page will take this one's place."""
    try:
        with console.collected_notices() as notices:
            pictures = [page.read() for page in pages]
    except Error as error:
        return partial(_fail, error)

    def load() -> Sequence[Picture]:
        for notice in notices:
            console.notice(notice)
        return pictures

    return load


def _in_step(paths: Sequence[Path], how: Reading) -> Iterator[list[Page]]:
    with ExitStack() as stack:
        files = [stack.enter_context(closing(open_pages(path, how))) for path in paths]
        for done in count():
            pages = [page for file in files if (page := next(file, None))]
            if not pages:
                return
            if len(pages) < len(files):
                raise InputError(f"only one of {paths[0]} and {paths[1]} has over {done} pages")
            yield pages


class Items:
    def __init__(
        self, options: Namespace, devices: Sequence[Any], how: Reading, volumes: bool | None
    ) -> None:
        self._options, self._volumes = options, volumes
        or_volume = "; --volume takes it as a volume" if volumes is not None else ""
        self._how = how._replace(shape_advice=or_volume)
        self._pages_advice = f" (--pages all takes each{or_volume})"
        self._devices = cycle(devices)
        self._decoders = {}
        if options.decoder == "gpu":
            self._decoders = {device: gpu_jpeg.decoder_of(device) for device in devices}
        self.skipped = 0
        self.decoded_on_cpu: list[Path] = []

    def _is_done(self, picture: Path) -> bool:
        is_done = self._options.skip_existing and os.path.exists(picture)  # noqa: PTH110
        self.skipped += is_done
        return is_done

    def _first_pages(self, task: Task, device: Any) -> list[Picture]:
        how = self._how
        if self._volumes:
            return [read_volume(task.source, how, self._options.sampling is not None)]
        if device != "cpu":  # the pool's memory needs no pinning, and no fresh pages
            how = how._replace(empty=partial(pinned_empty, device=device))
        return [first_page(path, how, self._pages_advice) for path in task.views]

    def _pages(self, task: Task) -> Iterator[Item]:
        wanted, number, options = self._options.pages, 0, self._options
        item = Item(task, None, list, ahead=options.jobs + 1)
        try:
            for number, pages in enumerate(_in_step(task.views, self._how), 1):
                time, rate = pages[0].time, pages[0].rate
                place = {"page": number} if time is None else {"frame": number - 1}
                this = item._replace(time=time, rate=rate, **place)  # type: ignore[arg-type]
                is_lost = any(page.is_lost for page in pages)
                is_wanted = not is_lost and (not wanted or number in wanted)
                if task.only_file and number > 1 and not (wanted or task.holds_pages):
                    raise InputError(
                        f"{task.source} has several pages, and {task.only_file} holds one"
                    )
                if is_wanted and not self._is_done(task.picture(this.page_part)):
                    yield this._replace(device=next(self._devices), load=_loaded(pages))
                if wanted and wanted.ends_at(number):
                    return
            if wanted and wanted.highest > number:
                raise InputError(f"{task.source} has no page {wanted.highest}; it has {number}")
        except Error as error:
            yield item._replace(load=partial(_fail, error))

    def _has_pages(self, task: Task) -> bool:
        """A file of one page is left for a worker to decode."""
        if is_video(task.source):
            return not self._volumes
        if not (self._options.pages or self._how.with_scan):
            return False
        try:
            with closing(open_pages(task.source, self._how)) as pages:
                is_single = next(pages) and not next(pages, None)
        except Error:
            return True
        return not is_single or bool(self._options.pages and self._options.pages.highest > 1)

    def count(self, tasks: Sequence[Task]) -> int | None:
        """For a progress bar. None where it would take decoding."""
        if self._options.pages or any(is_video(task.source) for task in tasks):
            return None
        books = [task for task in tasks if self._how.with_scan and is_tiff(task.source)]
        total = len(tasks) - len(books)
        for task in books:
            with suppress(Error):
                total += sum(1 for _ in open_pages(task.source, self._how))
        return total

    def _from_batch(self, batch: Future[dict[Path, Any]], task: Task, device: Any) -> list[Picture]:
        # Popped, so that each image's memory goes back as soon as it is done.
        arrays = [batch.result().pop(path, None) for path in task.views]
        if any(array is None for array in arrays):
            self.decoded_on_cpu.append(task.source)
            return self._first_pages(task, device)
        return list(map(Picture, arrays))

    def _stills(self, tasks: list[Task], readers: Workers) -> Iterator[Item]:
        page = 1 if self._options.pages else None
        tasks = [t for t in tasks if not self._is_done(t.picture(names.page_part(page, None)))]
        done = 0
        while done < len(tasks):
            device = next(self._devices)
            if decoder := self._decoders.get(device):
                length = decoder.batch_length(tasks[done].source) // len(tasks[done].views)
                group = tasks[done : done + max(1, length)]
                paths = [path for task in group for path in task.views]
                batch = readers.submit(partial(decoder.decode, paths))
                ahead = (gpu_jpeg.BATCHES_AT_ONCE + 2) * len(group) * len(self._decoders)
                for task in group:
                    load = partial(self._from_batch, batch, task, device)
                    yield Item(task, device, load, page, ahead=ahead)
            else:
                group = [tasks[done]]
                yield Item(group[0], device, partial(self._first_pages, group[0], device), page)
            done += len(group)

    def of(self, tasks: Sequence[Task], readers: Workers) -> Iterator[Item]:
        """`readers` run the batches of a GPU's decoder."""
        for has_pages, group in groupby(tasks, self._has_pages):
            if not has_pages:
                yield from self._stills(list(group), readers)
                continue
            for task in group:
                if not (task.holds_pages and self._is_done(task.picture())):
                    yield from self._pages(task)
