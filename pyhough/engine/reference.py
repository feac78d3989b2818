"""Running a request in NumPy, and showing any result to the debugging tools."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough import observe
from pyhough.engine.request import Request
from pyhough.errors import OutOfMemoryError


def as_stages(request: Request, results: Sequence[Any]) -> observe.Results:
    """Return the results as host arrays, by name. The reports of a batch become one array."""
    report = request.job.report
    if report is None:
        names = (name for name, _, _ in request.outputs)
        return dict(zip(names, map(np.asarray, results), strict=True))
    if all(isinstance(each, int) for each in results):
        return {report.name: np.array(results, np.uint64)}
    return {report.name: np.concatenate([each.records for each in results])}


def offer_stages(request: Request, results: Sequence[Any]) -> None:
    report = request.job.report
    names = [report.name] if report else [name for name, _, _ in request.outputs]
    if any(map(observe.wanted, names)):
        with observe.only():
            stages = as_stages(request, results)
        for name, values in stages.items():
            observe.stage(name, values.view)


def _of_image(request: Request, inputs: Sequence[NDArray[Any]]) -> Sequence[Any]:
    result = request.in_numpy(inputs)
    return result if len(request.outputs) > 1 else [result]


def _of_batch(request: Request, stacks: Sequence[NDArray[Any]]) -> Sequence[Any]:
    if request.job.report:
        return [request.in_numpy(images) for images in zip(*stacks, strict=True)]
    results = [np.empty((len(stacks[0]), *shape), dtype) for _, shape, dtype in request.outputs]
    for number, images in enumerate(zip(*stacks, strict=True)):
        for stack, part in zip(results, _of_image(request, images), strict=True):
            stack[number] = part
    return results


def run_reference(request: Request) -> Sequence[Any]:
    """Return an array for each output, or a report's result for each image."""
    with observe.only():
        inputs = [np.asarray(values) for values in request.inputs]
    try:
        with observe.hiding_stages(request.batch):
            results = (_of_batch if request.batch else _of_image)(request, inputs)
    except MemoryError as error:
        raise OutOfMemoryError(f"out of host memory: {error}") from None
    offer_stages(request, results)
    return results
