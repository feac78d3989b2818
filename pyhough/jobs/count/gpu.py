"""countNonZero: one launch over a view as it lies in memory."""

import math

import numpy as np

from pyhough import observe
from pyhough.core.grids import blocks
from pyhough.driver.array import DeviceArray
from pyhough.jobs.count.plan import as_rows, layout_of
from pyhough.kernels import libcount
from pyhough.kernels.common import CHUNK, WARP
from pyhough.kernels.libcount import COUNT_THREADS, PIECE_BYTES
from pyhough.runtime.queue import Queue
from pyhough.runtime.run import Run

_COUNT_ROWS = {
    1: libcount.count_rows8,
    2: libcount.count_rows16,
    4: libcount.count_rows32,
    8: libcount.count_rows64,
}
_SIGN_BITS = {2: 0x80008000, 4: 0x80000000, 8: 0x80000000}  # of the floats in a word
_WAVES = 4  # several waves of blocks end more evenly than one
_NO_PROGRESS = np.zeros(1, np.uint64)


def report_bytes() -> int:
    return 8


def count_nonzero(queue: Queue, array: DeviceArray, report: DeviceArray) -> None:
    size, is_float = array.dtype.itemsize, array.dtype.kind == "f"
    layout = layout_of(array.shape, array.strides, size)
    data = array.raw() if layout.offset else array
    progress = queue.table("progress", _NO_PROGRESS)
    most = _WAVES * queue.device.resident_blocks(COUNT_THREADS)
    if found := as_rows(layout, size):
        row_bytes, rows = found
        pieces_per_row = blocks(row_bytes + CHUNK - 1, PIECE_BYTES)
        pieces = pieces_per_row * rows.length
        _COUNT_ROWS[size](
            queue,
            min(most, blocks(pieces, COUNT_THREADS // WARP)),
            COUNT_THREADS,
            data=data,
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
            min(most, blocks(elements, COUNT_THREADS)),
            COUNT_THREADS,
            data=data,
            axes=queue.table("axes", np.array(layout.axes, np.int64)),
            axis_count=len(layout.axes),
            elements=elements,
            size=size,
            is_float=is_float,
            repeats=layout.repeats,
            progress=progress,
            total=report,
        )


def read_count(run: Run, array: DeviceArray, report: DeviceArray) -> int:
    count = int.from_bytes(run.read(report, 8), "little")
    observe.stage("count", lambda: np.array([count], np.uint64))
    return count
