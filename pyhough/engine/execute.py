"""`execute`: the one way from a public function to the GPU, or to the NumPy reference."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from pyhough import observe
from pyhough.arrays.array import DeviceArray
from pyhough.arrays.device import Device, as_device
from pyhough.arrays.ordering import order_for
from pyhough.driver import streams
from pyhough.driver.gpu import gpu_count
from pyhough.engine import pieces
from pyhough.engine.reference import as_stages, offer_stages, run_reference
from pyhough.engine.request import Output, Report, Request
from pyhough.engine.run import Run
from pyhough.engine.targets import apart_from, checked_out
from pyhough.errors import InputError, NoGpuError, Notice
from pyhough.pictures.arguments import Array


def execute(request: Request) -> Any:
    """Return the job's array, or a tuple of several; or for a report, each image's result."""
    outputs: Sequence[Output] = request.outputs
    request.batch = bool(request.batch)
    if request.batch:
        count = len(request.inputs[0])
        outputs = [(name, (count, *shape), dtype) for name, shape, dtype in outputs]
    targets: tuple[Array, ...] = ()
    if request.out is not None:
        targets = checked_out(request.out, outputs, request.inputs)
        request.inputs = apart_from(targets, request.inputs)
    on_gpu = []
    for array in request.inputs + targets:
        if type(array) is DeviceArray:
            on_gpu.append(array)

    if request.device is None and len(on_gpu) == 1:
        device: Device | None = on_gpu[0].device
    else:
        device = _chosen_device(request.device, on_gpu)
    if device is None:
        results = _on_cpu(request, targets)
    elif observe.observers():
        results = _on_gpu_watched(device, request, outputs, targets, on_gpu)
    else:
        results = _on_gpu(device, request, outputs, targets, on_gpu)

    if request.job.report:
        return results
    if targets:
        return request.out
    return results[0] if len(results) == 1 else tuple(results)


def execute_each(request: Request, settings: Sequence[tuple[Any, ...]]) -> Any:
    """Execute a batch whose images each have settings of their own."""
    outputs = [(name, (len(settings), *shape), dtype) for name, shape, dtype in request.outputs]
    out = request.out
    if out is None:
        on_gpu = [array for array in request.inputs if isinstance(array, DeviceArray)]
        device = _chosen_device(request.device, on_gpu) if on_gpu else None
        new = [
            DeviceArray(shape, dtype, device) if device else np.empty(shape, dtype)
            for _, shape, dtype in outputs
        ]
        out = tuple(new) if len(new) > 1 else new[0]
    targets = checked_out(out, outputs, request.inputs)
    stacks = apart_from(targets, request.inputs)
    for number, own in enumerate(settings):
        inputs = tuple(stack[number : number + 1] for stack in stacks)
        parts = [target[number : number + 1] for target in targets]
        part = parts if len(parts) > 1 else parts[0]
        execute(replace(request, inputs=inputs, settings=own, out=part))
    return out


@cache
def _has_gpu() -> bool:
    try:
        return gpu_count() > 0
    except NoGpuError as error:
        warnings.warn(f"{error}; using the slower NumPy reference", Notice, stacklevel=6)
        return False


def default_device() -> Device | None:
    """Return GPU 0, or None for the reference if this machine has no GPU."""
    return Device(0) if _has_gpu() else None


def _chosen_device(choice: Any, on_gpu: Sequence[DeviceArray]) -> Device | None:
    if isinstance(choice, str):
        if choice != "cpu":
            raise InputError(f"device must be a GPU index, a Device or 'cpu', not {choice!r}")
        return None
    if not on_gpu:
        return default_device() if choice is None else as_device(choice)
    device = on_gpu[0].device if choice is None else as_device(choice)
    for array in on_gpu:
        if array.device is not device and array.size:
            raise InputError(
                f"{array.name} is on GPU {array.device.index}, "
                f"and this call runs on GPU {device.index}"
            )
    return device


def _on_cpu(request: Request, targets: Sequence[Any]) -> Sequence[Any]:
    if any(isinstance(target, DeviceArray) for target in targets):
        raise InputError("out is on a GPU, and this call runs on the CPU")
    results = run_reference(request)
    for target, result in zip(targets, results, strict=False):
        target[...] = result
    return results


def _on_gpu(
    device: Device,
    request: Request,
    outputs: Sequence[Output],
    targets: Sequence[Array],
    on_gpu: Sequence[DeviceArray],
) -> Sequence[Any]:
    # This is no `with run:`, since an interrupt at the start of an __exit__ would skip it.
    with device:
        run = Run(device, on_gpu, request.stream)
        try:
            run.begin()
            if run.order.capturing:
                _refuse_host_work(run, request, targets)
            if request.job.report:
                results = _reports(run, request, request.job.report)
            else:
                results = _result_arrays(run, outputs, targets, stay_on_gpu=bool(on_gpu))
                pieces.fill(run, request, results)
            run.end()
        except BaseException:
            run.abandon()
            raise
        run.release()
    return results


def _refuse_host_work(run: Run, request: Request, targets: Sequence[Array]) -> None:
    if request.job.report:
        run.order.refuse_capture("this call returns its result to the host")
    if any(isinstance(array, np.ndarray) for array in (*request.inputs, *targets)):
        run.order.refuse_capture("this call has an array on the host")


def _result_arrays(
    run: Run, outputs: Sequence[Output], targets: Sequence[Array], stay_on_gpu: bool
) -> Sequence[Array]:
    """Return the caller's arrays, or new ones."""
    results = list(targets)
    for target in targets:
        if type(target) is DeviceArray:
            run.order.begin_write(target)
    for name, shape, dtype in outputs[len(targets) :]:
        new = run.allocate(name, shape, dtype) if stay_on_gpu else run.copier.empty(shape, dtype)
        results.append(new)
    return results


def _reports(run: Run, request: Request, report: Report) -> Sequence[Any]:
    count = len(request.inputs[0]) if request.batch else 1
    if count == 0:
        return []
    if request.job.enqueue:
        size = report.size(count, *request.settings)
        mailbox = run.mailbox((count, size) if request.batch else (size,))
        pieces.fill(run, request, (mailbox,))
        run.wait()
        results = report.read(mailbox.owner.bytes[: count * size], count, *request.settings)
    else:
        results = [None] * count
    if report.without_limit and not all(results):
        for number, result in enumerate(results):
            if result is None:
                results[number] = pieces.alone(run, request, report.without_limit, number)
    return results


def _on_gpu_watched(
    device: Device,
    request: Request,
    outputs: Sequence[Output],
    targets: Sequence[Array],
    on_gpu: Sequence[DeviceArray],
) -> Sequence[Any]:
    """Run on the GPU, and let the debugging tools compare that with the reference and a repeat."""
    with device:
        order = order_for(device, on_gpu, request.stream)
        order.refuse_capture("a debugging tool waits for each step of this call")
        order.begin(on_gpu)
        streams.synchronize(order.stream)
    observe.announce(lambda observer: observer.job(lambda: run_reference(request)))
    with observe.hiding_stages(request.batch):
        results = _on_gpu(device, request, outputs, targets, on_gpu)
    offer_stages(request, results)
    repeats = []  # These are kept, so that the next has other addresses.

    def again() -> observe.Results:
        repeats.append(_on_gpu_watched(device, request, outputs, (), on_gpu))
        return as_stages(request, repeats[-1])

    observe.announce(lambda observer: observer.job_done(lambda: as_stages(request, results), again))
    return results
