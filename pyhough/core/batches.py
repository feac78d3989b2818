"""Running a job in pieces, on several lanes: the images of a batch, or the strips of an image.

While one piece is computed, the next is uploaded and the last is downloaded. The host waits once.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from pyhough.core.arguments import Array
from pyhough.core.convert import scatter
from pyhough.core.grids import MOST_GRID_ROWS, blocks
from pyhough.core.job import Job
from pyhough.driver.array import DeviceArray
from pyhough.driver.calls import OUT_OF_MEMORY
from pyhough.driver.copies import MOST_PINNED_INPUT
from pyhough.errors import CudaError
from pyhough.runtime.lane import Lane
from pyhough.runtime.run import Run

PIECE_BYTES = 16 << 20
"""Of the larger way over the bus. Smaller pieces cost the host more than their overlap saves."""
_MOST_PIECES = 8  # unless they would pass the size below
_LARGEST_PIECE = 64 << 20
_COPY_LANES, _IMAGE_LANES = 3, 8
SMALLEST_BUDGET = 64 << 20


def host_bytes(arrays: Sequence[Array]) -> int:
    return sum(array.nbytes for array in arrays if isinstance(array, np.ndarray))


def deliver(lane: Lane, buffer: DeviceArray, target: Array) -> None:
    """The kernels write packed arrays on the GPU. Any other target gets a copy of one."""
    if isinstance(target, np.ndarray):
        lane.send(buffer, target)
        return
    if lane.stepwise:
        lane.hand_over(buffer)
    if target is not buffer:
        lane.replay(scatter, [buffer], (), [target])


def _piece_length(inputs: Sequence[Array], outputs: Sequence[Array]) -> int:
    travelling = max(host_bytes(inputs), host_bytes(outputs))
    pieces = min(round(travelling / PIECE_BYTES), _MOST_PIECES)
    return blocks(len(inputs[0]), max(1, pieces, travelling // _LARGEST_PIECE))


def _replay_stack(
    lane: Lane,
    job: Job,
    inputs: Sequence[DeviceArray],
    settings: tuple[Any, ...],
    outputs: Sequence[DeviceArray],
) -> None:
    """As many images at a time as there is scratch for."""
    assert job.enqueue_stack is not None
    count, done = len(inputs[0]), 0
    step = min(count, MOST_GRID_ROWS)
    budget = max(lane.device.allocator.limit, SMALLEST_BUDGET)
    while done < count:
        sources, buffers = inputs, outputs
        if step < count:
            sources, buffers = ([a[done : done + step] for a in side] for side in (inputs, outputs))
        try:
            most = budget if step > 1 else math.inf
            fitted = lane.replay(job.enqueue_stack, sources, settings, buffers, most)
        except CudaError as error:
            if error.result != OUT_OF_MEMORY or step == 1:
                raise
            fitted = False
        if fitted:
            done += step
        else:
            step = blocks(step, 2)


def _run_piece(
    lane: Lane,
    job: Job,
    inputs: Sequence[Array],
    settings: tuple[Any, ...],
    outputs: Sequence[Array],
    inner: slice | None,
) -> None:
    """`inner` is the part of a strip that the outputs take, without its halo. A batch has none."""
    assert job.enqueue is not None
    sources = [
        values if isinstance(values, DeviceArray) else lane.upload(name, values)
        for name, values in zip(job.inputs, inputs, strict=True)
    ]
    buffers = [
        target
        if isinstance(target, DeviceArray) and target.contiguous
        else lane.scratch("piece", (len(sources[0]), *target.shape[1:]), target.dtype)
        for target in outputs
    ]
    if inner:
        lane.replay(job.enqueue, sources, settings, buffers)
    elif job.enqueue_stack:
        _replay_stack(lane, job, sources, settings, buffers)
    else:
        for i in range(len(sources[0])):
            lane.replay(job.enqueue, [a[i] for a in sources], settings, [a[i] for a in buffers])
    for buffer, target in zip(buffers, outputs, strict=True):
        deliver(lane, buffer[inner] if inner else buffer, target)
    lane.free_temporaries()


def _affordable_lanes(first: Lane, wanted: int) -> int:
    """Each lane has scratch of its own, as much as the first."""
    size = first.workspace.size
    room = first.device.allocator.limit // 2
    if size * wanted > SMALLEST_BUDGET:
        room = min(room, first.device.allocator.free_bytes() // 2)
    return max(1, min(wanted, room // max(size, 1)))


def run_in_pieces(
    run: Run,
    job: Job,
    inputs: Sequence[Array],
    settings: tuple[Any, ...],
    outputs: Sequence[Array],
    halo: int | None = None,
) -> None:
    """Fill the outputs. Arrays are cut along their first axis: images, or with a `halo`, rows."""
    count, length, lanes = len(inputs[0]), len(inputs[0]), _COPY_LANES
    copier = run.copier if host_bytes((*inputs, *outputs)) else None
    if copier:
        length = _piece_length(inputs, outputs)
    if halo is None and not job.enqueue_stack:  # one image alone may not fill the GPU
        length = min(length, blocks(count, _IMAGE_LANES)) if copier else 1
        lanes = _IMAGE_LANES
    if length == count and halo is None:
        _run_piece(run, job, inputs, settings, outputs, None)
        return
    for number, start in enumerate(range(0, count, length)):
        end = min(start + length, count)
        low, high = max(start - (halo or 0), 0), min(end + (halo or 0), count)
        sources = [values[low:high] for values in inputs]
        inner = None if halo is None else slice(start - low, end - low)
        for values in inputs:
            if isinstance(values, np.ndarray) and values.flags.c_contiguous:
                step = values.nbytes // count
                run.copier.pin_ahead(values, low * step, high * step)
        lane = run.fork(number % lanes)
        _run_piece(lane, job, sources, settings, [target[start:end] for target in outputs], inner)
        if number == 0:
            lanes = _affordable_lanes(lane, lanes)
        if copier and copier.pinned_bytes > MOST_PINNED_INPUT:
            run.join()
            run.wait()
            copier.close()
    run.join()
