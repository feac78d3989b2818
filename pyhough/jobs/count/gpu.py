"""countNonZero: one launch over a view as it lies in memory."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyhough import observe
from pyhough.core.grids import blocks
from pyhough.driver.array import DeviceArray, Shape
from pyhough.driver.library import Export
from pyhough.runtime.run import Run

COUNT_ROWS = {
    size: Export(
        "libcount",
        f"countRows{8 * size}",
        "const u8* data, i64 pitch, i64 rowBytes, u32 piecesPerRow, u32 pieces, u32 sign, "
        "u64* progress, u64* total",
    )
    for size in (1, 2, 4, 8)
}
COUNT_STRIDED = Export(
    "libcount",
    "countStrided",
    "const u8* data, const Axis* axes, u32 axisCount, u64 elements, u32 size, u32 isFloat, "
    "u64* progress, u64* total",
)
_THREADS, _PIECE_BYTES, _SHORTEST_ROW = 512, 2048, 64


class _Layout(NamedTuple):
    """A view's elements in the order of memory, which is as good as any for a count."""

    offset: int
    repeats: int
    axes: NDArray[np.int64]
    rows: tuple[int, int, int, int] | None
    """The pitch, row bytes, pieces per row and pieces, if it is rows of packed elements."""


@lru_cache(maxsize=64)
def _layout(shape: Shape, strides: Shape, size: int) -> _Layout:
    offset, repeats = 0, 1
    axes: list[list[int]] = []
    for length, stride in sorted(zip(shape, strides, strict=True), key=lambda axis: abs(axis[1])):
        offset += min(0, stride * (length - 1))
        if stride == 0 or length == 1:
            repeats *= length
        elif axes and axes[-1][0] * axes[-1][1] == abs(stride):
            axes[-1][0] *= length
        else:
            axes.append([length, abs(stride)])
    (columns, step), (height, pitch) = [*axes, [1, size], [1, size]][:2]
    rows = None
    if len(axes) <= 2 and step == size and (height == 1 or columns * size >= _SHORTEST_ROW):
        pieces_per_row = blocks(columns * size + 15, _PIECE_BYTES)
        rows = pitch, columns * size, pieces_per_row, pieces_per_row * height
    return _Layout(offset, repeats, np.array(axes, np.int64), rows)


def start(run: Run, array: DeviceArray) -> tuple[DeviceArray, int]:
    """Launch the count. Returns its mailbox, and how often a broadcast repeats each element."""
    size, is_float = array.dtype.itemsize, array.dtype.kind == "f"
    offset, repeats, axes, rows = _layout(array.shape, array.strides, size)
    data = array.raw() if offset else array
    progress = run.scratch("progress", 1, np.uint64, zeroed=True)
    total = run.mailbox("total", 8)
    most = 4 * run.device.resident_blocks(_THREADS)  # several waves end more evenly than one
    if rows:
        sign = is_float * (0x80008000 if size == 2 else 0x80000000)
        grid = min(most, blocks(rows[3], _THREADS // 32))
        run.launch(COUNT_ROWS[size], grid, _THREADS, data, *rows, sign, progress, total)
    else:
        elements = array.size // repeats
        run.launch(
            COUNT_STRIDED, min(most, blocks(elements, _THREADS)), _THREADS,
            data, run.table("axes", axes), len(axes), elements, size, is_float, progress, total,
        )  # fmt: skip
    return total, repeats


def count_nonzero(run: Run, array: DeviceArray) -> int:
    count = 0
    if 0 not in array.shape:
        total, repeats = start(run, array)
        run.wait()
        count = int.from_bytes(run.read(total, 8), "little") * repeats
    observe.stage("count", lambda: np.array([count], np.uint64))
    return count
