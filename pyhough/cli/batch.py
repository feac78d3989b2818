"""Runs an image command on each input. Threads overlap decoding, GPU work and encoding."""

import os
import threading
from argparse import Namespace
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from pyhough import debug
from pyhough.cli import console, debugging, paths
from pyhough.cli.options import UsageError, chosen_devices
from pyhough.errors import CudaError, Error
from pyhough.files import pictures
from pyhough.files.images import encode_image, write_atomically


class Result(NamedTuple):
    """What a command has to say about one input."""

    shape: tuple[int, ...]
    fields: dict[str, Any]
    text: str
    notices: Sequence[str] = ()
    picture: Callable[[str], NDArray[Any]] | None = None
    """Makes the array to save, given the file's suffix."""


class Command(NamedTuple):
    work: Callable[[Path, Any, Namespace], Result]
    tag: str
    stages: Sequence[str]
    """Those that these options give."""
    draws: bool = True


class _Outcome(NamedTuple):
    """With neither a result nor an error, the task never ran."""

    result: Result | None = None
    error: str | None = None


def save(path: Path, values: NDArray[Any]) -> None:
    content = encode_image(path, values)
    with console.writing:
        write_atomically(path, content)


def _perform(command: Command, options: Namespace, task: paths.Task, device: Any) -> Result:
    everything = "all" in options.dump
    with (
        debug.stages(*() if everything else options.dump) if options.dump else nullcontext() as kept
    ):
        result = command.work(task.source, device, options)
    draws = result.picture is not None and not options.no_image
    for name, values in (kept or {}).items():
        if not (draws and name == command.tag):  # the result's own picture has this name
            save(Path(f"{task.stem}.{name}.png"), pictures.of_stage(values))
        if everything:
            save(Path(f"{task.stem}.{name}.npy"), values)
    if result.picture and draws:  # last, so that its presence means that all is done
        save(task.picture, result.picture(task.picture.suffix.lower()))

    height, width = (*result.shape, None, None)[:2]
    fields = {"file": str(task.source), "width": width, "height": height}
    fields |= {"device": device if device == "cpu" else device.index, **result.fields}
    fields["output"] = str(task.picture) if draws else None
    first, *rest = result.text.split("\n")
    text = "\n".join([f"{task.source}: {first}" + f" -> {task.picture}" * draws, *rest])
    return result._replace(fields=fields, text=text, picture=None)


def _attempt(work: Callable[[], Result], source: Path, stop: threading.Event) -> _Outcome:
    if stop.is_set():
        return _Outcome()
    try:
        return _Outcome(work())
    except (Error, MemoryError) as error:
        if isinstance(error, CudaError) and error.sticky:
            if stop.is_set():
                return _Outcome()
            stop.set()
        message = str(error) or "out of host memory"
        return _Outcome(error=message if str(source) in message else f"{source}: {message}")


def _in_order(calls: Iterable[Callable[[], _Outcome]], workers: int) -> Iterator[_Outcome]:
    if workers == 1:
        yield from (call() for call in calls)
        return
    # A waiting outcome is only text, so memory is that of the images in the workers' hands.
    pool = ThreadPoolExecutor(workers)
    waiting: deque[Future[_Outcome]] = deque()
    try:
        for call in calls:
            waiting.append(pool.submit(call))
            if len(waiting) > 4 * workers:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _report(tasks: Sequence[paths.Task], outcomes: Iterable[_Outcome], as_json: bool) -> int:
    failed, left = 0, []
    for (result, error), task in zip(
        console.with_progress(outcomes, len(tasks)), tasks, strict=True
    ):
        if result:
            console.show_json(result.fields) if as_json else console.show(result.text)
            for notice in result.notices:
                console.tell(f"{task.source}: {notice}")
        elif error:
            failed += 1
            console.tell(error)
        else:
            left.append(task.source)
    if left:
        console.tell(
            f"stopped, since the GPU is unusable; {len(left)} left undone, from {left[0]}; "
            "--skip-existing resumes"
        )
    if len(tasks) > 1:
        console.tell(f"{len(tasks) - failed - len(left)} done, {failed} failed")
    return int(bool(failed or left))


def process(command: Command, options: Namespace, also_read: Sequence[Path] = ()) -> int:
    if absent := set(options.dump) - {*command.stages, "all"}:
        raise UsageError(
            f"-d {min(absent)}: with these options the stages are {', '.join(command.stages)}"
        )
    if options.skip_existing and (options.no_image or not command.draws):
        raise UsageError("--skip-existing looks for pictures, and this run writes none")
    sources = paths.expand(options.inputs, [command.tag, *command.stages])
    tags = [command.tag, *(command.stages if "all" in options.dump else options.dump)]
    tasks = paths.plan(sources, options.output, tags, also_read)
    if options.skip_existing:
        tasks = [task for task in tasks if not os.path.exists(task.picture)]  # noqa: PTH110
        console.tell(f"{len(sources) - len(tasks)} skipped, as their pictures exist")

    with debugging.tools(options, [*sources, *also_read]):
        devices, stop = chosen_devices(options), threading.Event()
        calls = (
            partial(_attempt, partial(_perform, command, options, task, device), task.source, stop)
            for task, device in zip(tasks, cycle(devices))
        )
        workers = 1 if debugging.observing(options) else max(1, min(options.jobs, len(tasks)))
        return _report(tasks, _in_order(calls, workers), options.json)
