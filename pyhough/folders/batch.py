"""Runs an image command on each picture. Threads overlap decoding, GPU work and encoding."""

import threading
from argparse import Namespace
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, nullcontext
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyhough import console, debug
from pyhough.arrays.copies import leave_staging_to_driver
from pyhough.errors import CudaError, Error, InputError
from pyhough.files import gpu_jpeg, gpu_png
from pyhough.files.atomic import write_atomically
from pyhough.files.kinds import holds_a_stack, is_video, suffix_of
from pyhough.files.reading import reading_of
from pyhough.files.video_writing import as_frame
from pyhough.files.writing import storable, write_image
from pyhough.folders import memory
from pyhough.folders.crowding import Turnstile
from pyhough.folders.extras import Extra
from pyhough.folders.items import Item, Items
from pyhough.folders.listing import first_names
from pyhough.folders.paths import Plan
from pyhough.folders.reporting import Outcome, Reporter, Result
from pyhough.pictures import drawing

_MOST_WAITING_FILES = 64


class Command(NamedTuple):
    work: Callable[..., Result]
    """`work(*images, device, options)`. An image is on the host or on that device.

    The options are this picture's own. They have its `stack`, and the `suffix` of its output.
    """
    tag: str
    stages: Sequence[str]
    """The stages that the command has with these options."""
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
        if not folder.is_dir():  # Threads would queue for the lock that mkdir takes.
            folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot create {folder}: {error.strerror}") from None


def _save_stages(
    kept: dict[str, NDArray[Any]], item: Item, taken: Path | None, exact: bool
) -> None:
    for name, values in kept.items():
        stem = f"{item.task.stem}{item.page_part}.{name}"
        if Path(f"{stem}.png") != taken:  # The result's own picture may have this name.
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
    if item.places and (place := item.stack.place(item.places[0], "Z" * (len(item.places) > 1))):
        fields["place"] = place
    device = item.device if item.device == "cpu" else item.device.index
    fields |= {"width": width, "height": height, "device": device, **result.fields}
    fields |= written
    fields["output"] = output and str(output)
    files = ", ".join(filter(None, [fields["output"], *written.values()]))
    first, *rest = result.text.split("\n")
    text = "\n".join([f"{item.label}: {first}" + (f" -> {files}" if files else ""), *rest])
    return result._replace(fields=fields, text=text, picture=None, extras=())


def _save_picture(values: Any, command: Command, item: Item, output: Path) -> Any:
    """Write a picture, or return it for the writer of the video or the book that it goes into."""
    if is_video(output):
        return as_frame(output, np.asarray(values), item.task.is_lossless)
    if isinstance(values, bytes):
        write_atomically(output, values)
    elif not holds_a_stack(output):
        write_image(output, np.asarray(values))
    else:
        from pyhough.files.stack_writing import write_stack  # tifffile would slow every start.

        values = values if isinstance(values, tuple) else storable(np.asarray(values), output)
        pages = list(values) if command.volumes else [values]
        if item.task.is_book and item.page_part:
            return pages
        write_stack(output, pages, item.stack)
    return None


def _perform(command: Command, options: Namespace, item: Item, turnstile: Turnstile) -> Outcome:
    everything = "all" in options.dump
    keeping: Any = (
        debug.stages(*() if everything else options.dump) if options.dump else nullcontext({})
    )
    picture = item.task.picture(item.page_part)
    own = {"stack": item.stack, "suffix": suffix_of(picture)}
    options = Namespace(**vars(options) | own)
    options.value_range = options.value_range or item.value_range
    with console.collected_notices() as notices:
        loaded = item.load()
        with keeping as kept:
            given = (item, *loaded) if command.rewrites else (each.values for each in loaded)
            result = turnstile.run(partial(command.work, *given, item.device, options))

    item = item._replace(stack=result.stack or item.stack)
    draw = None if options.no_image else result.picture
    output, frame = picture if draw else None, None
    if kept or draw:
        _make_folder(item.task.stem.parent)
    _save_stages(kept, item, output, everything)
    written = _save_extras(command, result, item)
    if draw:  # The picture comes last, so that its presence means that all is done.
        values = draw(options.suffix)
        if gpu_png.suits(values, picture, item.device):
            turnstile.run(partial(gpu_png.write, picture, values, item.device))
        else:
            frame = _save_picture(values, command, item, picture)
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
    items: Iterable[Item], attempt: Callable[[Item], Outcome], workers: Executor, threads: int
) -> Iterator[Outcome]:
    # A file that waits is open but not decoded, and an outcome is only text, so memory is that of
    # the images in the workers' hands. Items that hold pixels say how many of them may wait.
    usual = threads + min(3 * threads, _MOST_WAITING_FILES)
    waiting: deque[Future[Outcome]] = deque()
    for item in items:
        try:
            waiting.append(workers.submit(attempt, item))
        except RuntimeError as error:
            raise Error(f"{error}; pass a lower -j") from None
        while waiting and (waiting[0].done() or len(waiting) > (item.ahead or usual)):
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
    reporter, tasks = Reporter(options.json, has_every_page=not options.pages), plan.tasks
    for failure in plan.failures:
        reporter.fail(failure)
    how = reading_of(options.stored_values, command.reads_mask)
    how = how._replace(any_shape=command.any_shape, with_scan=command.rewrites)
    # A mask has no range, and the pages of a book are scans in their own right.
    has_range = not (command.reads_mask or command.rewrites)
    items = Items(options, devices, how, command.volumes, has_range)
    has_pages = options.pages or any(is_video(t.source) or holds_a_stack(t.source) for t in tasks)
    is_one_photo = len(tasks) == 1 and not has_pages
    threads = 1 if is_watched or is_one_photo else options.jobs
    attempt = partial(
        _attempt, command, options, stop=threading.Event(), turnstile=Turnstile(threads)
    )
    # One reader fetches files while the others' batches are decoded on the GPU.
    readers = ThreadPoolExecutor((gpu_jpeg.BATCHES_AT_ONCE + 1) * len(devices))
    workers = ThreadPoolExecutor(threads, initializer=leave_staging_to_driver)
    with ExitStack() as stack:
        for pool in readers, workers:  # After Ctrl-C, nothing is to wait for a stuck kernel.
            stack.callback(pool.shutdown, wait=False, cancel_futures=True)
        outcomes: Iterator[Outcome] = map(attempt, items.of(tasks, readers))
        if threads > 1:
            memory.keep_freed_memory()
            outcomes = _in_order(items.of(tasks, readers), attempt, workers, threads)
        for outcome in console.with_progress(outcomes, partial(items.count, tasks), "picture"):
            reporter.add(outcome)
    if options.skip_existing:
        console.tell(f"{items.skipped} skipped, as their pictures exist")
    if others := sorted(items.decoded_on_cpu):
        console.tell(f"{len(others):,} went to the CPU's decoder: {first_names(others)}")
    return reporter.finish()
