"""countNonZero: one launch over a view as it lies in memory."""

import math

import numpy as np

from pyhough.arrays.array import DeviceArray
from pyhough.engine.convert import as_mask
from pyhough.engine.grids import blocks
from pyhough.engine.queue import Queue
from pyhough.jobs.count.plan import as_rows, layout_of
from pyhough.kernels import libcount
from pyhough.kernels.common import CHUNK, WARP
from pyhough.kernels.libcount import COUNT_THREADS, PIECE_BYTES

_COUNT_ROWS = {
    1: libcount.count_rows8,
    2: libcount.count_rows16,
    4: libcount.count_rows32,
    8: libcount.count_rows64,
}
_SIGN_BITS = {2: 0x80008000, 4: 0x80000000, 8: 0x80000000}  # They mark a word's signs, by size.
_WAVES = 4  # Several waves of blocks end more evenly than one.
# Only arrays that have several blocks each use it, so no more than there are blocks in the waves.
_NO_PROGRESS = np.zeros(4096, np.uint64)


def report_bytes(images: int) -> int:
    return 8


def count_nonzero(queue: Queue, arrays: DeviceArray, report: DeviceArray) -> None:
    size = arrays.dtype.itemsize
    is_float = arrays.dtype.kind == "f"
    count = len(arrays)
    layout = layout_of(arrays.shape[1:], arrays.strides[1:], size)
    forwards = (arrays.strides[0], *map(abs, arrays.strides[1:]))
    data = arrays.restrided(arrays.pointer + layout.offset, arrays.shape, forwards)
    progress = queue.table("progress", _NO_PROGRESS)
    waves = min(_WAVES * queue.device.resident_blocks(COUNT_THREADS), 2 * len(_NO_PROGRESS))
    most = max(1, waves // count)
    if found := as_rows(layout, size):
        row_bytes, rows = found
        pieces_per_row = blocks(row_bytes + CHUNK - 1, PIECE_BYTES)
        pieces = pieces_per_row * rows.length
        _COUNT_ROWS[size](
            queue,
            (min(most, blocks(pieces, COUNT_THREADS // WARP)), count),
            COUNT_THREADS,
            data=data,
            stride_array=data.strides[0],
            pitch=rows.stride,
            row_bytes=row_bytes,
            pieces_per_row=pieces_per_row,
            pieces=pieces,
            sign=_SIGN_BITS[size] if is_float else 0,
            repeats=layout.repeats,
            progress=progress,
            total=report,
        )
    else:
        elements = math.prod(axis.length for axis in layout.axes)
        libcount.count_strided(
            queue,
            (min(most, blocks(elements, COUNT_THREADS)), count),
            COUNT_THREADS,
            data=data,
            stride_array=data.strides[0],
            axes=queue.table("axes", np.array(layout.axes, libcount.AXIS)),
            axis_count=len(layout.axes),
            elements=elements,
            size=size,
            is_float=is_float,
            repeats=layout.repeats,
            progress=progress,
            total=report,
        )


def count_pixels(queue: Queue, images: DeviceArray, report: DeviceArray) -> None:
    count_nonzero(queue, as_mask(queue, images), report)


def read_counts(content: memoryview, images: int) -> list[int]:
    return content.cast("q").tolist()
