"""Bringing a request's arrays to its kernels: whole, or in pieces that overlap on several branches.

A piece is some images of a batch, or a strip of a large image. While one is computed, the next is
uploaded and the last is downloaded.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from pyhough.arrays.array import DeviceArray
from pyhough.driver.calls import OUT_OF_MEMORY
from pyhough.engine import convert
from pyhough.engine.branch import Branch
from pyhough.engine.grids import MOST_GRID_ROWS, blocks
from pyhough.engine.request import Job, Request
from pyhough.engine.run import Run
from pyhough.errors import CudaError
from pyhough.pictures.arguments import Array

PIECE_BYTES = 16 << 20
"""How much a piece sends one way. Smaller ones cost the host more than their overlap saves."""
_MOST_PIECES = 8  # There are more only if they would pass the size below.
_LARGEST_PIECE = 64 << 20
_COPY_BRANCHES, _IMAGE_BRANCHES = 3, 8
SMALLEST_BUDGET = 64 << 20

_SCATTER = Request(Job(("packed",), convert.scatter, np.copy, takes_stacks=True), (), batch=True)


def fill(run: Run, request: Request, results: Sequence[Array]) -> None:
    """Queue all the work that fills the results."""
    first = request.inputs[0]
    if request.batch:
        if len(first):
            _fill_in_pieces(run, request, results, halo=0)
    elif len(run.arrays) == len(request.inputs) and request.out is None and not run.stepwise:
        # This is what _fill_piece comes to when every array is on the GPU already.
        run.replay(request, request.inputs, results)  # type: ignore[arg-type]
    elif type(first) is not DeviceArray and _goes_in_strips(run, request, first, results):
        _fill_in_pieces(run, request, results, request.job.halo or 0)
    else:
        _fill_piece(run, request, request.inputs, results)


def alone(run: Run, request: Request, function: Callable[..., Any], number: int) -> Any:
    """Return what one of the job's functions gives for the image of this number."""
    inputs = [stack[number : number + 1] if request.batch else stack for stack in request.inputs]
    result = request.on_gpu(function, run, _on_gpu(run, request, inputs))
    run.free_temporaries()
    return result


def _on_gpu(branch: Branch, request: Request, inputs: Sequence[Array]) -> list[DeviceArray]:
    sources: list[DeviceArray] = []
    for values in inputs:
        if not isinstance(values, DeviceArray):
            values = branch.upload((*request.job.inputs, "region")[len(sources)], values)
        sources.append(values)
    return sources


def _fill_piece(
    branch: Branch,
    request: Request,
    inputs: Sequence[Array],
    results: Sequence[Array],
    inner: slice | None = None,
) -> None:
    """Upload, launch and download. `inner` is the part of a strip that lies within its halo."""
    sources, buffers = _on_gpu(branch, request, inputs), list[DeviceArray]()
    for result in results:  # The kernels write packed arrays on the GPU.
        if not (isinstance(result, DeviceArray) and result.contiguous):
            shape = (len(sources[0]), *result.shape[1:]) if inner else result.shape
            result = branch.scratch(request.outputs[len(buffers)][0], shape, result.dtype)
        buffers.append(result)

    if request.batch:
        _replay_stack(branch, request, sources, buffers)
    else:
        branch.replay(request, sources, buffers)

    for number, result in enumerate(results):
        buffer = buffers[number]
        if not isinstance(result, DeviceArray):
            branch.send(buffer[inner] if inner else buffer, result)
            continue
        if branch.stepwise:
            branch.hand_over(buffer)
        if result is not buffer:
            branch.replay(_SCATTER, [buffer], [result])


def _replay_stack(
    branch: Branch, request: Request, inputs: Sequence[DeviceArray], outputs: Sequence[DeviceArray]
) -> None:
    """Launch as many images at a time as the job takes, and as there is scratch for."""
    count, done = len(inputs[0]), 0
    step = min(count, MOST_GRID_ROWS) if request.job.takes_stacks else 1
    budget = max(branch.device.allocator.limit, SMALLEST_BUDGET)
    while done < count:
        sources, buffers = inputs, outputs
        if step < count:
            sources = [stack[done : done + step] for stack in inputs]
            buffers = [stack[done : done + step] for stack in outputs]
        try:
            fitted = branch.replay(request, sources, buffers, budget if step > 1 else math.inf)
        except CudaError as error:
            if error.result != OUT_OF_MEMORY or step == 1:
                raise
            fitted = False
        if fitted:
            done += step
        else:
            step = blocks(step, 2)


def _goes_in_strips(run: Run, request: Request, image: Any, results: Sequence[Array]) -> bool:
    if request.job.halo is None or request.rule:  # A strip lacks the whole picture's extremes.
        return False
    is_large = image.nbytes >= 1.5 * PIECE_BYTES and image.flags.c_contiguous
    return is_large and not run.stepwise and all(isinstance(each, np.ndarray) for each in results)


def _host_bytes(arrays: Sequence[Array]) -> int:
    return sum(array.nbytes for array in arrays if isinstance(array, np.ndarray))


def _affordable_branches(first: Branch, wanted: int) -> int:
    """Return how many branches fit in memory. Each has as much scratch as the first."""
    size = first.workspace.size
    room = first.device.allocator.limit // 2
    if size * wanted > SMALLEST_BUDGET:
        room = min(room, first.device.allocator.free_bytes() // 2)
    return max(1, min(wanted, room // max(size, 1)))


def _fill_in_pieces(run: Run, request: Request, results: Sequence[Array], halo: int) -> None:
    """Cut the arrays along their first axis, of images or of rows."""
    count, branches = len(request.inputs[0]), _COPY_BRANCHES
    travelling = max(_host_bytes(request.inputs), _host_bytes(results))
    overlapping = min(round(travelling / PIECE_BYTES), _MOST_PIECES)
    length = blocks(count, max(1, overlapping, travelling // _LARGEST_PIECE))
    if not request.job.takes_stacks:  # One image alone may not fill the GPU.
        length = min(length, blocks(count, _IMAGE_BRANCHES)) if travelling else 1
        branches = _IMAGE_BRANCHES
    if length == count:
        _fill_piece(run, request, request.inputs, results)
        return
    for number, start in enumerate(range(0, count, length)):
        end = min(start + length, count)
        low, high = max(start - halo, 0), min(end + halo, count)
        inputs = [values[low:high] for values in request.inputs]
        inner = slice(start - low, end - low) if halo else None
        branch = run.fork(number % branches)
        _fill_piece(branch, request, inputs, [result[start:end] for result in results], inner)
        branch.free_temporaries()
        if number == 0:
            branches = _affordable_branches(branch, branches)
    run.join()
