"""libcount's constants and launchers. `make generate` writes this file from cuda/."""

from pyhough.kernels import Export, Launcher, Pointer, Sizes, struct_type

COUNT_THREADS = 512
CHUNKS_PER_LANE = 4
PIECE_BYTES = 2048
AXIS_BYTES = 16

AXIS = struct_type(16, [
    ("length", "q"), ("stride", "q"),
])

EXPORTS = {
    "countRows8": Export(
        "libcount", "countRows8",
        "data strideArray pitch rowBytes piecesPerRow pieces sign repeats progress total",
        "P q q q I I I Q P P",
    ),
    "countRows16": Export(
        "libcount", "countRows16",
        "data strideArray pitch rowBytes piecesPerRow pieces sign repeats progress total",
        "P q q q I I I Q P P",
    ),
    "countRows32": Export(
        "libcount", "countRows32",
        "data strideArray pitch rowBytes piecesPerRow pieces sign repeats progress total",
        "P q q q I I I Q P P",
    ),
    "countRows64": Export(
        "libcount", "countRows64",
        "data strideArray pitch rowBytes piecesPerRow pieces sign repeats progress total",
        "P q q q I I I Q P P",
    ),
    "countStrided": Export(
        "libcount", "countStrided",
        "data strideArray axes axisCount elements size isFloat repeats progress total",
        "P q P I Q I I Q P P",
    ),
}


def count_rows8(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    data: Pointer, stride_array: int, pitch: int, row_bytes: int, pieces_per_row: int,
    pieces: int, sign: int, repeats: int, progress: Pointer, total: Pointer,
) -> None:
    """Launch: (full / n, n) of kCountThreads; under 65,536 blocks for each array. Needs:
    `progress` at 0, as it leaves it, unless an array has one block; piecesPerRow =
    (rowBytes + 15) / kPieceBytes."""
    run.launch(EXPORTS["countRows8"], grid, block, shared, [
        data, stride_array, pitch, row_bytes, pieces_per_row, pieces, sign, repeats,
        progress, total,
    ])


def count_rows16(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    data: Pointer, stride_array: int, pitch: int, row_bytes: int, pieces_per_row: int,
    pieces: int, sign: int, repeats: int, progress: Pointer, total: Pointer,
) -> None:
    """Launch: (full / n, n) of kCountThreads; under 65,536 blocks for each array. Needs:
    `progress` at 0, as it leaves it, unless an array has one block; piecesPerRow =
    (rowBytes + 15) / kPieceBytes."""
    run.launch(EXPORTS["countRows16"], grid, block, shared, [
        data, stride_array, pitch, row_bytes, pieces_per_row, pieces, sign, repeats,
        progress, total,
    ])


def count_rows32(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    data: Pointer, stride_array: int, pitch: int, row_bytes: int, pieces_per_row: int,
    pieces: int, sign: int, repeats: int, progress: Pointer, total: Pointer,
) -> None:
    """Launch: (full / n, n) of kCountThreads; under 65,536 blocks for each array. Needs:
    `progress` at 0, as it leaves it, unless an array has one block; piecesPerRow =
    (rowBytes + 15) / kPieceBytes."""
    run.launch(EXPORTS["countRows32"], grid, block, shared, [
        data, stride_array, pitch, row_bytes, pieces_per_row, pieces, sign, repeats,
        progress, total,
    ])


def count_rows64(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    data: Pointer, stride_array: int, pitch: int, row_bytes: int, pieces_per_row: int,
    pieces: int, sign: int, repeats: int, progress: Pointer, total: Pointer,
) -> None:
    """Launch: (full / n, n) of kCountThreads; under 65,536 blocks for each array. Needs:
    `progress` at 0, as it leaves it, unless an array has one block; piecesPerRow =
    (rowBytes + 15) / kPieceBytes."""
    run.launch(EXPORTS["countRows64"], grid, block, shared, [
        data, stride_array, pitch, row_bytes, pieces_per_row, pieces, sign, repeats,
        progress, total,
    ])


def count_strided(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    data: Pointer, stride_array: int, axes: Pointer, axis_count: int, elements: int,
    size: int, is_float: int, repeats: int, progress: Pointer, total: Pointer,
) -> None:
    """Launch: (full / n, n) of kCountThreads; under 65,536 blocks for each array. Needs:
    `progress` at 0, as it leaves it, unless an array has one block; an Axis for each
    dimension, and one at least."""
    run.launch(EXPORTS["countStrided"], grid, block, shared, [
        data, stride_array, axes, axis_count, elements, size, is_float, repeats,
        progress, total,
    ])
