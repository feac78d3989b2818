"""libcount's constants and launchers. `make generate` writes this file from cuda/."""

from pyhough.kernels import Export, Launcher, Pointer, Sizes

COUNT_THREADS = 512
CHUNKS_PER_LANE = 4
PIECE_BYTES = 2048
AXIS_BYTES = 16

EXPORTS = {
    "countRows8": Export(
        "libcount", "countRows8",
        "const u8* data, i64 strideArray, i64 pitch, i64 rowBytes, u32 piecesPerRow, u32 pieces, "
        "u32 sign, u64 repeats, u64* progress, u64* total",
    ),
    "countRows16": Export(
        "libcount", "countRows16",
        "const u8* data, i64 strideArray, i64 pitch, i64 rowBytes, u32 piecesPerRow, u32 pieces, "
        "u32 sign, u64 repeats, u64* progress, u64* total",
    ),
    "countRows32": Export(
        "libcount", "countRows32",
        "const u8* data, i64 strideArray, i64 pitch, i64 rowBytes, u32 piecesPerRow, u32 pieces, "
        "u32 sign, u64 repeats, u64* progress, u64* total",
    ),
    "countRows64": Export(
        "libcount", "countRows64",
        "const u8* data, i64 strideArray, i64 pitch, i64 rowBytes, u32 piecesPerRow, u32 pieces, "
        "u32 sign, u64 repeats, u64* progress, u64* total",
    ),
    "countStrided": Export(
        "libcount", "countStrided",
        "const u8* data, i64 strideArray, const Axis* axes, u32 axisCount, u64 elements, "
        "u32 size, u32 isFloat, u64 repeats, u64* progress, u64* total",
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
