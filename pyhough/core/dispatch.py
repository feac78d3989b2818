"""Where a job runs, and how its arrays get there and back."""

import warnings
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from pyhough import observe
from pyhough.core.arguments import Array
from pyhough.core.convert import scatter
from pyhough.core.hints import DeviceChoice
from pyhough.core.targets import Output, checked_out
from pyhough.driver.array import DeviceArray
from pyhough.driver.device import Device, as_device
from pyhough.errors import InputError, NoGpuError, Notice, OutOfMemoryError
from pyhough.runtime.run import Run


class Job(NamedTuple):
    """One computation, on the GPU and in NumPy: `reference(*inputs, *settings)` is its result."""

    inputs: tuple[str, ...]
    reference: Callable[..., Any]
    enqueue: Callable[..., None] | None
    """`enqueue(queue, *inputs, *settings, *outputs)` launches, and never waits."""
    report_bytes: Callable[..., int] | None = None
    """If the result is no array, the one output is a report of `report_bytes(*settings)`."""
    finish: Callable[..., Any] | None = None
    """`finish(run, *inputs, *settings, report)` then makes the result from it, after the wait."""


class Task(NamedTuple):
    """A job with its validated arguments."""

    job: Job
    inputs: tuple[Array, ...]
    settings: tuple[Any, ...]
    outputs: tuple[Output, ...]


@cache
def default_device() -> Device | None:
    """GPU 0, or None for the reference if this machine has no GPU."""
    try:
        return Device(0)
    except NoGpuError as error:
        warnings.warn(f"{error}; using the slower NumPy reference", Notice, stacklevel=5)
        return None


def _choose(device: Any, arrays: Sequence[DeviceArray]) -> Device | None:
    if device is None:
        chosen = arrays[0].device if arrays else default_device()
    elif isinstance(device, str):
        if device != "cpu":
            raise InputError(f"device must be a GPU index, a Device or 'cpu', not {device!r}")
        return None
    else:
        chosen = as_device(device)
    for array in arrays:
        if array.device is not chosen and chosen and array.size:
            raise InputError(
                f"{array.name} is on GPU {array.device.index}, "
                f"and this call runs on GPU {chosen.index}"
            )
    return chosen


def _run_reference(task: Task) -> Any:
    with observe.only():
        hosts = [np.asarray(values) for values in task.inputs]
    try:
        result = task.job.reference(*hosts, *task.settings)
    except MemoryError as error:
        raise OutOfMemoryError(f"out of host memory: {error}") from None
    parts = result if len(task.outputs) > 1 else (result,)
    for (name, _, _), part in zip(task.outputs, parts, strict=False):
        observe.stage(name, part.view)
    return result


def _refuse_capture(run: Run, task: Task, targets: Sequence[Array]) -> None:
    if not task.outputs:
        run.order.refuse_capture("this call returns lines or a count to the host")
    if any(isinstance(array, np.ndarray) for array in (*task.inputs, *targets)):
        run.order.refuse_capture("this call has an array on the host")
    if observe.observers():
        run.order.refuse_capture("a debugging tool waits for each step of this call")


def _report(run: Run, task: Task, sources: Sequence[DeviceArray]) -> Any:
    job, _, settings, _ = task
    assert job.finish is not None
    if job.enqueue is None or job.report_bytes is None:
        return job.finish(run, *sources, *settings)
    report = run.mailbox(job.report_bytes(*settings))
    run.replay(job.enqueue, sources, settings, (report,))
    run.wait()
    return job.finish(run, *sources, *settings, report)


def _deliver(run: Run, buffer: DeviceArray, target: Array | None, stays: bool) -> Array:
    if isinstance(target, np.ndarray) or (target is None and not stays):
        return run.download(buffer, target)
    run.hand_over(buffer)
    if target is None:
        return buffer
    run.order.note_write(target.block)
    if target is not buffer:
        run.replay(scatter, (buffer,), (), (target,))
    return target


def _run_on_gpu(run: Run, task: Task, targets: Sequence[Array]) -> Any:
    job, inputs, settings, outputs = task
    if run.order.capturing:
        _refuse_capture(run, task, targets)
    stays = False
    sources = []
    for name, values in zip(job.inputs, inputs, strict=True):
        if isinstance(values, DeviceArray):
            stays = True
            sources.append(values)
        else:
            sources.append(run.upload(name, values))
    if not outputs or job.enqueue is None:
        return _report(run, task, sources)

    buffers = []
    for number, output in enumerate(outputs):
        target = targets[number] if targets else None
        if isinstance(target, DeviceArray) and target.contiguous:
            buffers.append(target)
        elif stays and target is None:
            buffers.append(run.allocate(*output))
        else:
            buffers.append(run.scratch(*output))
    run.replay(job.enqueue, sources, settings, buffers)

    results = []
    for number, buffer in enumerate(buffers):
        run.stage(outputs[number][0], buffer)
        results.append(_deliver(run, buffer, targets[number] if targets else None, stays))
    return results[0] if len(results) == 1 else tuple(results)


def _on_host(task: Task, result: Any) -> observe.Results:
    if not task.outputs:
        return {"result": np.asarray(getattr(result, "lines", result))}
    parts = result if len(task.outputs) > 1 else (result,)
    return {name: np.asarray(part) for (name, _, _), part in zip(task.outputs, parts, strict=True)}


def _run_observed(
    gpu: Device, task: Task, targets: Sequence[Array], on_device: Sequence[DeviceArray], stream: Any
) -> Any:
    # A host input may also be the target, and the tools need it as it was.
    kept = task._replace(
        inputs=tuple(a if isinstance(a, DeviceArray) else a.copy("K") for a in task.inputs)
    )
    with Run(gpu, on_device, stream) as run:
        _refuse_capture(run, task, targets)
        run.wait()
        observe.announce(lambda observer: observer.job(lambda: _run_reference(task)))
        result = _run_on_gpu(run, task, targets)

    repeats = []  # kept, so that the next has other addresses

    def again() -> observe.Results:
        repeats.append(compute(*kept, gpu, None, stream))
        return _on_host(task, repeats[-1])

    observe.announce(lambda observer: observer.job_done(lambda: _on_host(task, result), again))
    return result


def compute(
    job: Job,
    inputs: tuple[Array, ...],
    settings: tuple[Any, ...],
    outputs: tuple[Output, ...],
    device: DeviceChoice,
    out: Any,
    stream: Any,
) -> Any:
    """Run a job on validated inputs. With no `outputs`, it returns a value on the host."""
    task = Task(job, inputs, settings, outputs)
    targets = () if out is None else checked_out(out, outputs, inputs)
    on_device = [array for array in inputs + targets if type(array) is DeviceArray]
    gpu = _choose(device, on_device)
    if gpu is None:
        if any(isinstance(target, DeviceArray) for target in targets):
            raise InputError("out is on a GPU, and this call runs on the CPU")
        result = _run_reference(task)
        for target, part in zip(targets, result if len(targets) > 1 else [result], strict=False):
            target[...] = part  # type: ignore[index]
    elif observe.observers():
        result = _run_observed(gpu, task, targets, on_device, stream)
    else:
        with Run(gpu, on_device, stream) as run:
            result = _run_on_gpu(run, task, targets)
    return result if out is None else out
