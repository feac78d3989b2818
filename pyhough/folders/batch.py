"""Runs an image command on each picture. Threads overlap decoding, GPU work and encoding."""

import threading
from argparse import Namespace
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyhough import console, debug
from pyhough.errors import CudaError, Error, InputError
from pyhough.files import gpu_jpeg
from pyhough.files.atomic import write_atomically
from pyhough.files.kinds import is_video
from pyhough.files.page import Reading
from pyhough.files.video_writing import as_frame
from pyhough.files.volumes import write_volume
from pyhough.files.writing import write_image
from pyhough.folders import memory
from pyhough.folders.crowding import Turnstile
from pyhough.folders.extras import Extra
from pyhough.folders.items import Item, Items
from pyhough.folders.listing import first_names
from pyhough.folders.paths import Plan
from pyhough.folders.reporting import Outcome, Report, Result
from pyhough.folders.workers import Workers
from pyhough.pictures import drawing


class Command(NamedTuple):
    work: Callable[..., Result]
    """`work(*images, device, options)`. An image is on the host or on that device."""
    tag: str
    stages: Sequence[str]
    """Those that these options give."""
    draws: bool = True
    reads_mask: bool = False
    any_shape: bool = False
    partner: Path | None = None
    """The file or the folder with the other view of the one input."""
    extras: Sequence[Extra] = ()
    volumes: bool | None = None
    """Whether each file is one volume. None if the command has no such option."""
    rewrites: bool = False
    """It writes every page of an input anew. `work` gets the Item and its Picture, not an image."""


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot create {folder}: {error.strerror}") from None


def _save_stages(
    kept: dict[str, NDArray[Any]], item: Item, taken: Path | None, exact: bool
) -> None:
    for name, values in kept.items():
        stem = f"{item.task.stem}{item.page_part}.{name}"
        if Path(f"{stem}.png") != taken:  # the result's own picture may have this name
            write_image(Path(f"{stem}.png"), drawing.of_stage(values))
        if exact:
            write_image(Path(f"{stem}.npy"), values)


def _save_extras(command: Command, result: Result, item: Item) -> dict[str, str]:
    writers, written = dict(result.extras), {}
    for extra in command.extras:
        path = extra.path(item.task, item.page_part)
        _make_folder(path.parent)
        writers[extra.tag](path)
        written[extra.tag] = str(path)
    return written


def _described(result: Result, item: Item, output: Path | None, written: dict[str, str]) -> Result:
    height, width = (*result.shape, None, None)[:2]
    fields: dict[str, Any] = {"file": str(item.task.source)}
    if item.frame is not None:
        fields |= {"frame": item.frame, "time": item.time}
    elif item.page:
        fields["page"] = item.page
    device = item.device if item.device == "cpu" else item.device.index
    fields |= {"width": width, "height": height, "device": device, **result.fields}
    fields |= written
    fields["output"] = output and str(output)
    files = ", ".join(filter(None, [fields["output"], *written.values()]))
    first, *rest = result.text.split("\n")
    text = "\n".join([f"{item.label}: {first}" + (f" -> {files}" if files else ""), *rest])
    return result._replace(fields=fields, text=text, picture=None, extras=())


def _perform(command: Command, options: Namespace, item: Item, turnstile: Turnstile) -> Outcome:
    everything = "all" in options.dump
    keeping: Any = (
        debug.stages(*() if everything else options.dump) if options.dump else nullcontext({})
    )
    with console.collected_notices() as notices:
        loaded = item.load()
        if command.reads_mask and (why := loaded[0].disguise):
            notices.append(
                f"the mask was taken as it looks, and {why}; --stored-values takes its numbers"
            )
        with keeping as kept:
            given = (item, *loaded) if command.rewrites else (each.values for each in loaded)
            result = turnstile.run(partial(command.work, *given, item.device, options))

    draw = None if options.no_image else result.picture
    output, frame = item.task.picture(item.page_part) if draw else None, None
    if kept or draw:
        _make_folder(item.task.stem.parent)
    _save_stages(kept, item, output, everything)
    written = _save_extras(command, result, item)
    if draw and output:  # last, so that its presence means that all is done
        values = draw(output.suffix.lower())
        if is_video(output):
            frame = as_frame(output, np.asarray(values), item.task.is_lossless)
        elif item.task.is_book and item.page_part:
            frame = values
        elif command.volumes:
            write_volume(output, values)
        elif isinstance(values, bytes):
            write_atomically(output, values)
        else:
            write_image(output, np.asarray(values))
    result = result._replace(notices=[*dict.fromkeys(notices), *result.notices])
    result = _described(result, item, output, written)
    return Outcome(item._replace(load=list), result, frame=frame)


def _attempt(
    command: Command, options: Namespace, item: Item, stop: threading.Event, turnstile: Turnstile
) -> Outcome:
    emptied = item._replace(load=list)
    if stop.is_set():
        return Outcome(emptied)
    try:
        return _perform(command, options, item, turnstile)
    except (Error, MemoryError) as error:
        if isinstance(error, CudaError) and error.sticky:
            if stop.is_set():
                return Outcome(emptied)
            stop.set()
        message = str(error) or "out of host memory"
        is_named = str(item.task.source) in message and not item.page_part
        return Outcome(emptied, error=message if is_named else f"{item.label}: {message}")


def _in_order(
    items: Iterable[Item], attempt: Callable[[Item], Outcome], workers: Workers
) -> Iterator[Outcome]:
    # A file that waits is only a name, and an outcome only text, so memory is that of the images
    # in the workers' hands. Items that hold pixels say how many of them may wait.
    waiting: deque[Future[Outcome]] = deque()
    for item in items:
        waiting.append(workers.submit(partial(attempt, item)))
        while waiting and (waiting[0].done() or len(waiting) > (item.ahead or 4 * workers.count)):
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


def process(
    command: Command,
    plan: Plan,
    devices: Sequence[Any],
    options: Namespace,
    *,
    is_watched: bool,
) -> int:
    """Do every task, and return the exit status. A run that a tool watches stays on this thread."""
    report, tasks = Report(options.json, has_every_page=not options.pages), plan.tasks
    for failure in plan.failures:
        report.fail(failure)
    how = Reading(options.stored_values, any_shape=command.any_shape, with_scan=command.rewrites)
    items = Items(options, devices, how, command.volumes)
    has_pages = command.rewrites or options.pages or any(is_video(task.source) for task in tasks)
    threads = options.jobs if has_pages else min(options.jobs, len(tasks))
    if threads == 1 or is_watched:
        threads = 0
    if threads:
        memory.keep_freed_memory()
    reader_count = 0
    if threads and options.decoder == "gpu":
        # One reader fetches files while the others' batches are decoded.
        reader_count = (gpu_jpeg.BATCHES_AT_ONCE + 1) * len(devices)
    with Workers(threads) as workers, Workers(reader_count) as readers:
        attempt = partial(
            _attempt, command, options, stop=threading.Event(), turnstile=Turnstile(workers.count)
        )
        outcomes = _in_order(items.of(tasks, readers), attempt, workers)
        for outcome in console.with_progress(outcomes, partial(items.count, tasks), "picture"):
            report.add(outcome)
    if options.skip_existing:
        console.tell(f"{items.skipped} skipped, as their pictures exist")
    if others := sorted(items.decoded_on_cpu):
        console.tell(f"{len(others):,} went to the CPU's decoder: {first_names(others)}")
    return report.finish()
