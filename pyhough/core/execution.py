"""A job on a GPU: how its arrays get there, and its results back."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pyhough.core import batches
from pyhough.core.arguments import Array
from pyhough.core.job import Job
from pyhough.core.targets import Output
from pyhough.driver.array import DeviceArray
from pyhough.runtime.run import Run


def _refuse_capture(run: Run, arrays: Sequence[Array], outputs: Sequence[Output]) -> None:
    if not outputs:
        run.order.refuse_capture("this call returns its result to the host")
    if any(isinstance(array, np.ndarray) for array in arrays):
        run.order.refuse_capture("this call has an array on the host")


def _on_device(run: Run, job: Job, inputs: Sequence[Array]) -> list[DeviceArray]:
    return [
        values if isinstance(values, DeviceArray) else run.upload(name, values)
        for name, values in zip(job.inputs, inputs, strict=True)
    ]


def _results(
    run: Run, outputs: Sequence[Output], targets: Sequence[Array], stay: bool
) -> Sequence[Array]:
    """The caller's arrays; or new ones, on the GPU if they are to `stay`."""
    if not targets:
        if stay:
            return [run.allocate(*output) for output in outputs]
        return [run.copier.empty(shape, dtype, run.stream) for _, shape, dtype in outputs]
    for target in targets:
        if type(target) is DeviceArray:
            run.order.note_write(target.block)
    return targets


def run_one(
    run: Run,
    job: Job,
    inputs: Any,
    settings: tuple[Any, ...],
    outputs: Sequence[Output],
    targets: Sequence[Array],
) -> Any:
    if run.order.capturing:
        _refuse_capture(run, (*inputs, *targets), outputs)
    on_host = 0
    for values in inputs:
        on_host += type(values) is not DeviceArray
    if not outputs:
        return _read_report(run, job, _on_device(run, job, inputs) if on_host else inputs, settings)

    results: Any = _results(run, outputs, targets, on_host < len(inputs))
    if job.enqueue and not (on_host or targets or run.stepwise):  # the call that must cost least
        run.replay(job.enqueue, inputs, settings, results)
    elif on_host and _goes_in_strips(run, job, inputs, results):
        batches.run_in_pieces(run, job, inputs, settings, results, job.halo)
    else:
        sources = _on_device(run, job, inputs) if on_host else inputs
        buffers: list[DeviceArray] = []
        for result in results:
            is_packed = type(result) is DeviceArray and result.contiguous
            buffers.append(result if is_packed else run.scratch(*outputs[len(buffers)]))
        assert job.enqueue is not None
        run.replay(job.enqueue, sources, settings, buffers)
        for number, result in enumerate(results):
            batches.deliver(run, buffers[number], result)
    return results[0] if len(results) == 1 else tuple(results)


def _goes_in_strips(run: Run, job: Job, inputs: Sequence[Array], results: Sequence[Array]) -> bool:
    if job.halo is None or run.stepwise or any(isinstance(a, DeviceArray) for a in results):
        return False
    (image,) = inputs
    is_packed = isinstance(image, np.ndarray) and image.flags.c_contiguous
    return is_packed and image.nbytes >= 1.5 * batches.PIECE_BYTES


def _read_report(
    run: Run, job: Job, sources: Sequence[DeviceArray], settings: tuple[Any, ...]
) -> Any:
    if job.enqueue and job.report_bytes and job.finish:
        size = job.report_bytes(1, *settings)
        report = run.mailbox((size,))
        run.replay(job.enqueue, sources, settings, (report,))
        content = report.owner.bytes[:size]
        run.wait()
        if run.stepwise:
            run.hand_over(report)
        result = job.finish(content, *settings)
        if result is not None:
            return result
    assert job.direct is not None
    return job.direct(run, *sources, *settings)


def _read_reports(run: Run, job: Job, inputs: Sequence[Array], settings: tuple[Any, ...]) -> Any:
    count = len(inputs[0])
    results: Any = [None] * count
    if count and job.report_bytes and job.finish:
        size = job.report_bytes(count, *settings)
        reports = run.mailbox((count, size))
        batches.run_in_pieces(run, job, inputs, settings, [reports])
        run.wait()
        content = reports.owner.bytes[: count * size]
        if job.finish_stack:
            results = job.finish_stack(np.asarray(content).reshape(count, size), *settings)
        else:
            starts = range(0, len(content), size)
            results = [job.finish(content[at : at + size], *settings) for at in starts]
    if job.result == "count":
        return np.asarray(results, np.int64)

    for number, result in enumerate(results):
        if result is None and job.direct:
            sources = _on_device(run, job, [stack[number] for stack in inputs])
            results[number] = job.direct(run, *sources, *settings)
            run.free_temporaries()
            run.copier.close()
    return results


def run_batch(
    run: Run,
    job: Job,
    inputs: Any,
    settings: tuple[Any, ...],
    outputs: Sequence[Output],
    targets: Sequence[Array],
) -> Any:
    if run.order.capturing:
        _refuse_capture(run, (*inputs, *targets), outputs)
    if not outputs:
        return _read_reports(run, job, inputs, settings)
    stay = any(isinstance(stack, DeviceArray) for stack in inputs)
    results = _results(run, outputs, targets, stay)
    if len(inputs[0]):
        batches.run_in_pieces(run, job, inputs, settings, results)
    return results[0] if len(results) == 1 else tuple(results)
