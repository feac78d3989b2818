"""Where a job runs: on a GPU, on a GPU under the debugging tools, or in NumPy."""

import warnings
from collections.abc import Sequence
from contextlib import nullcontext
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyhough import observe
from pyhough.core import execution
from pyhough.core.arguments import Array
from pyhough.core.hints import DeviceChoice
from pyhough.core.job import Job
from pyhough.core.records import LINE
from pyhough.core.targets import Output, apart_from, checked_out
from pyhough.driver.array import DeviceArray
from pyhough.driver.device import Device, as_device
from pyhough.errors import InputError, NoGpuError, Notice, OutOfMemoryError
from pyhough.runtime.run import Run


class _Task(NamedTuple):
    job: Job
    inputs: tuple[Array, ...]
    settings: tuple[Any, ...]
    outputs: tuple[Output, ...]
    batch: bool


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


def _as_stages(task: _Task, result: Any) -> observe.Results:
    """A result on the host, by name."""
    if task.outputs:
        parts = result if len(task.outputs) > 1 else (result,)
        return {out[0]: np.asarray(part) for out, part in zip(task.outputs, parts, strict=True)}
    if isinstance(result, int | np.ndarray):
        return {"count": np.array(result, np.uint64, ndmin=1)}
    found = [each.records for each in (result if task.batch else [result])]
    return {task.job.result: np.concatenate(found or [np.empty(0, LINE)])}


def _reference_loop(task: _Task, stacks: Sequence[NDArray[Any]]) -> Any:
    results = (task.job.reference(*images, *task.settings) for images in zip(*stacks, strict=True))
    if not task.outputs:
        return np.fromiter(results, np.int64) if task.job.result == "count" else list(results)
    stacked = tuple(np.empty(shape, dtype) for _, shape, dtype in task.outputs)
    for number, result in enumerate(results):
        for stack, part in zip(stacked, result if len(stacked) > 1 else [result], strict=True):
            stack[number] = part
    return stacked if len(stacked) > 1 else stacked[0]


def _run_reference(task: _Task) -> Any:
    with observe.only():
        hosts = [np.asarray(values) for values in task.inputs]
    try:
        if task.batch:
            with observe.without_stages():
                result = _reference_loop(task, hosts)
        else:
            result = task.job.reference(*hosts, *task.settings)
    except MemoryError as error:
        raise OutOfMemoryError(f"out of host memory: {error}") from None
    if observe.observers():
        _offer_stages(task, result)
    return result


def _offer_stages(task: _Task, result: Any) -> None:
    names = [output[0] for output in task.outputs] or list(_as_stages(task, result))
    if any(map(observe.wanted, names)):
        with observe.only():
            stages = _as_stages(task, result)
        for name, values in stages.items():
            observe.stage(name, values.view)


def _run_observed(
    gpu: Device,
    task: _Task,
    targets: Sequence[Array],
    on_device: Sequence[DeviceArray],
    stream: Any,
) -> Any:
    job, inputs, settings, outputs, batch = task
    with Run(gpu, on_device, stream) as run:
        run.order.refuse_capture("a debugging tool waits for each step of this call")
        run.wait()
        observe.announce(lambda observer: observer.job(lambda: _run_reference(task)))
        with observe.without_stages() if batch else nullcontext():
            perform = execution.run_batch if batch else execution.run_one
            result = perform(run, job, inputs, settings, outputs, targets)
    _offer_stages(task, result)
    repeats = []  # kept, so that the next has other addresses

    def again() -> observe.Results:
        repeats.append(_run_observed(gpu, task, (), on_device, stream))
        return _as_stages(task, repeats[-1])

    observe.announce(lambda observer: observer.job_done(lambda: _as_stages(task, result), again))
    return result


def compute(
    job: Job,
    inputs: tuple[Array, ...],
    settings: tuple[Any, ...],
    outputs: tuple[Output, ...],
    device: DeviceChoice,
    out: Any,
    stream: Any,
    batch: bool = False,
) -> Any:
    """Run a job on validated inputs. `outputs` are one image's; with none, it gives a value."""
    if batch:
        outputs = tuple([(name, (len(inputs[0]), *shape), dtype) for name, shape, dtype in outputs])
    targets: tuple[Array, ...] = ()
    if out is not None:
        targets = checked_out(out, outputs, inputs)
        inputs = apart_from(targets, inputs)
    on_device = []
    for array in inputs + targets:
        if type(array) is DeviceArray:
            on_device.append(array)
    if device is None and len(on_device) == 1:
        gpu: Device | None = on_device[0].device
    else:
        gpu = _choose(device, on_device)

    if gpu is None:
        if any(isinstance(target, DeviceArray) for target in targets):
            raise InputError("out is on a GPU, and this call runs on the CPU")
        result = _run_reference(_Task(job, inputs, settings, outputs, batch))
        for target, part in zip(targets, result if len(targets) > 1 else [result], strict=False):
            target[...] = part  # type: ignore[index]
    elif observe.observers():
        task = _Task(job, inputs, settings, outputs, batch)
        result = _run_observed(gpu, task, targets, on_device, stream)
    else:
        with Run(gpu, on_device, stream) as run:
            perform = execution.run_batch if batch else execution.run_one
            result = perform(run, job, inputs, settings, outputs, targets)
    return result if out is None else out
