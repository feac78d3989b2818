"""Where a job runs, and how its arrays get there and back."""

import warnings
from collections.abc import Callable, Sequence
from functools import cache, partial
from operator import attrgetter
from typing import Any, Literal, NamedTuple

import numpy as np

from pyhough import observe
from pyhough.core.arguments import Array
from pyhough.core.convert import scatter
from pyhough.driver.array import DeviceArray, Shape, is_foreign
from pyhough.driver.device import Device, as_device
from pyhough.driver.memory import Allocation
from pyhough.errors import InputError, NoGpuError, Notice, OutOfMemoryError
from pyhough.runtime.run import Run, begin

DeviceChoice = Device | int | Literal["cpu"] | None


class Job(NamedTuple):
    """`pipeline(run, *inputs, *settings, *outputs)` equals `reference(*inputs, *settings)`."""

    pipeline: Callable[..., Any]
    reference: Callable[..., Any]
    inputs: tuple[str, ...]


Output = tuple[str, Shape, np.dtype[Any]]
_is_contiguous = attrgetter("contiguous")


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


def _overlap(first: DeviceArray, second: DeviceArray) -> bool:
    if first.owner is not second.owner and type(first.owner) is type(second.owner) is Allocation:
        return False
    (a, b), (c, d) = first.extent, second.extent
    return a < d and c < b


def _checked_target(target: Any, output: Output, others: Sequence[Array]) -> Array:
    name, shape, dtype = output
    if type(target) is not DeviceArray and not isinstance(target, np.ndarray):
        if not is_foreign(target):
            raise InputError(f"out must be a NumPy or GPU array, not {type(target).__name__}")
        target = DeviceArray.view(target, name="out")
    if target.shape != shape or target.dtype != dtype:
        raise InputError(
            f"out must be {shape} {dtype} for {name}, not {target.shape} {target.dtype}"
        )
    if 0 in target.strides and any(
        n > 1 and not s for n, s in zip(shape, target.strides, strict=True)
    ):
        raise InputError("out is read-only, as a broadcast view")
    if not (target.writable if type(target) is DeviceArray else target.flags.writeable):
        raise InputError("out is read-only")
    if type(target) is DeviceArray:
        for other in others:
            if type(other) is DeviceArray and _overlap(target, other):
                raise InputError("out overlaps another array of this call")
    return target


def _checked_out(out: Any, outputs: Sequence[Output], inputs: Sequence[Array]) -> tuple[Array, ...]:
    if len(outputs) == 1:
        return (_checked_target(out, outputs[0], inputs),)
    if not isinstance(out, tuple | list) or len(out) != 2:
        raise InputError("out must be a tuple of 2 arrays")
    first = _checked_target(out[0], outputs[0], inputs)
    return first, _checked_target(out[1], outputs[1], (*inputs, first))


def _run_reference(
    job: Job, inputs: Sequence[Array], settings: tuple[Any, ...], outputs: Sequence[Output]
) -> Any:
    with observe.only():
        hosts = [np.asarray(values) for values in inputs]
    try:
        result = job.reference(*hosts, *settings)
    except MemoryError as error:
        raise OutOfMemoryError(f"out of host memory: {error}") from None
    parts = result if len(outputs) > 1 else (result,)
    for (name, _, _), part in zip(outputs, parts, strict=False):
        observe.stage(name, part.view)
    return result


def _run_pipeline(
    run: Run,
    job: Job,
    inputs: Sequence[Array],
    settings: tuple[Any, ...],
    outputs: Sequence[Output],
    targets: Sequence[Array | None],
) -> Any:
    stays = False
    sources = []
    for name, values in zip(job.inputs, inputs, strict=True):
        if isinstance(values, DeviceArray):
            stays = True
            sources.append(values)
        else:
            sources.append(run.upload(name, values))
    if not outputs:
        return job.pipeline(run, *sources, *settings)

    buffers = []
    for target, (name, shape, dtype) in zip(targets, outputs, strict=True):
        if isinstance(target, DeviceArray) and target.contiguous:
            buffers.append(target)
        elif stays and target is None:
            buffers.append(run.allocate(name, shape, dtype))
        else:  # the suffix keeps it apart from the pipeline's own scratch
            buffers.append(run.scratch(f"{name}_out", shape, dtype))
    job.pipeline(run, *sources, *settings, *buffers)

    results: list[Array] = []
    for target, buffer, (name, _, _) in zip(targets, buffers, outputs, strict=True):
        run.stage(name, buffer)
        if isinstance(target, np.ndarray) or (target is None and not stays):
            results.append(run.download(buffer, target))
            continue
        if observe.observers():
            run.hand_over(buffer)
        if target is not None and target is not buffer:
            scatter(run, buffer, target)
        results.append(buffer)
    return results[0] if len(results) == 1 else tuple(results)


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
    targets: tuple[Any, ...] = (
        (None,) * len(outputs) if out is None else _checked_out(out, outputs, inputs)
    )
    arrays = inputs + targets
    on_device = [array for array in arrays if type(array) is DeviceArray]
    gpu = _choose(device, on_device)
    if gpu is None:
        if any(isinstance(target, DeviceArray) for target in targets):
            raise InputError("out is on a GPU, and this call runs on the CPU")
        result = _run_reference(job, inputs, settings, outputs)
        if out is not None:
            for target, part in zip(targets, result if len(targets) > 1 else [result], strict=True):
                target[...] = part
    else:
        with begin(gpu, on_device, stream) as run:
            if observe.observers():
                run.wait()
                observe.announce("job", partial(_run_reference, job, inputs, settings, outputs))
            elif len(on_device) == len(arrays) and all(map(_is_contiguous, targets)):
                # Nothing to copy or allocate: the call that must cost least.
                result = job.pipeline(run, *inputs, *settings, *targets)
                return result if out is None else out
            result = _run_pipeline(run, job, inputs, settings, outputs, targets)
    return result if out is None else out
