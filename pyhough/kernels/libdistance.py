"""libdistance's constants and launchers. `make generate` writes this file from cuda/."""

from pyhough.kernels import Export, Launcher, Pointer, Sizes

BAND = 32
FAR = 65535
MARKS_NONZERO = 0
MARKS_ZERO = 1
MARKS_CROSSING = 2
MARKS_OTHER_LABEL = 3
SPAN = 128
MOST_SQUARED = 1200000000
ANCHOR_BYTES = 1024
ROW_WORD_SIZE = 16
FOR_NEXT_PASS = 0
AS_SQUARES = 1
AS_ROOTS = 2
NO_PLACE = 65535

EXPORTS = {
    "packColumns": Export(
        "libdistance", "packColumns",
        "const u8* mask, i64 strideImage, i64 pitch, i32 width, i32 height, u32 columns, "
        "u32 sitesAreZero, u32* sites",
    ),
    "linkBands": Export(
        "libdistance", "linkBands",
        "const u32* sites, u32 columns, i32 bands, u16* gaps",
    ),
    "packAxis": Export(
        "libdistance", "packAxis",
        "const u8* source, i64 strideImage, i64 strideOuter, i64 strideInner, i64 strideAlong, "
        "u32 inner, u32 size, u32 isFloat, u32 lines, i32 length, u32 columns, i32 marks, "
        "u32* words",
    ),
    "distanceRows": Export(
        "libdistance", "distanceRows",
        "const u32* sites, const u32* gaps, u32 columns, i32 width, i32 height, u32 squared, "
        "double spacingY, double spacingX, u8* spill, u32* distances, i32* indices",
    ),
    "distanceRowsGeneral": Export(
        "libdistance", "distanceRowsGeneral",
        "const u32* sites, const u32* gaps, u32 columns, i32 width, i32 height, u32 squared, "
        "double spacingY, double spacingX, u8* spill, u32* distances, i32* indices",
    ),
    "distanceRowsSpaced": Export(
        "libdistance", "distanceRowsSpaced",
        "const u32* sites, const u32* gaps, u32 columns, i32 width, i32 height, u32 squared, "
        "double spacingY, double spacingX, u8* spill, u32* distances, i32* indices",
    ),
    "distanceRowsSided": Export(
        "libdistance", "distanceRowsSided",
        "const u32* sites, const u32* gaps, u32 columns, const u8* source, i64 strideImage, "
        "i64 strideY, i64 strideX, u32 size, u32 isFloat, i32 width, i32 marks, u32 sitesAreZero, "
        "u32 squared, u32* distances",
    ),
    "searchLinesFirst": Export(
        "libdistance", "searchLinesFirst",
        "const u32* firstWords, const u32* firstGaps, u32 firstColumns, const u32* earlier, "
        "const u32* endWords, const u32* endGaps, u32 endColumns, const u8* source, "
        "i64 strideImage, i64 strideOuter, i64 strideInner, i64 strideAlong, u32 inner, u32 size, "
        "u32 isFloat, u32 lines, i32 length, i32 marks, u32 sitesAreZero, i32 writes, "
        "double spacingFirst, double spacingInner, double spacingAlong, u32 tileLines, u8* spill, "
        "u32* out, i32* indices",
    ),
    "searchLinesLast": Export(
        "libdistance", "searchLinesLast",
        "const u32* firstWords, const u32* firstGaps, u32 firstColumns, const u32* earlier, "
        "const u32* endWords, const u32* endGaps, u32 endColumns, const u8* source, "
        "i64 strideImage, i64 strideOuter, i64 strideInner, i64 strideAlong, u32 inner, u32 size, "
        "u32 isFloat, u32 lines, i32 length, i32 marks, u32 sitesAreZero, i32 writes, "
        "double spacingFirst, double spacingInner, double spacingAlong, u32 tileLines, u8* spill, "
        "u32* out, i32* indices",
    ),
    "searchLines": Export(
        "libdistance", "searchLines",
        "const u32* firstWords, const u32* firstGaps, u32 firstColumns, const u32* earlier, "
        "const u32* endWords, const u32* endGaps, u32 endColumns, const u8* source, "
        "i64 strideImage, i64 strideOuter, i64 strideInner, i64 strideAlong, u32 inner, u32 size, "
        "u32 isFloat, u32 lines, i32 length, i32 marks, u32 sitesAreZero, i32 writes, "
        "double spacingFirst, double spacingInner, double spacingAlong, u32 tileLines, u8* spill, "
        "u32* out, i32* indices",
    ),
    "trackLines": Export(
        "libdistance", "trackLines",
        "const u32* firstWords, const u32* firstGaps, u32 firstColumns, const u32* earlier, "
        "const u32* endWords, const u32* endGaps, u32 endColumns, const u8* source, "
        "i64 strideImage, i64 strideOuter, i64 strideInner, i64 strideAlong, u32 inner, u32 size, "
        "u32 isFloat, u32 lines, i32 length, i32 marks, u32 sitesAreZero, i32 writes, "
        "double spacingFirst, double spacingInner, double spacingAlong, u32 tileLines, u8* spill, "
        "u32* out, i32* indices",
    ),
    "trackLinesSpaced": Export(
        "libdistance", "trackLinesSpaced",
        "const u32* firstWords, const u32* firstGaps, u32 firstColumns, const u32* earlier, "
        "const u32* endWords, const u32* endGaps, u32 endColumns, const u8* source, "
        "i64 strideImage, i64 strideOuter, i64 strideInner, i64 strideAlong, u32 inner, u32 size, "
        "u32 isFloat, u32 lines, i32 length, i32 marks, u32 sitesAreZero, i32 writes, "
        "double spacingFirst, double spacingInner, double spacingAlong, u32 tileLines, u8* spill, "
        "u32* out, i32* indices",
    ),
}


def pack_columns(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    mask: Pointer, stride_image: int, pitch: int, width: int, height: int, columns: int,
    sites_are_zero: int, sites: Pointer,
) -> None:
    """Launch: (columns / 256, bands, n) of 64. Needs: columns = w rounded up to a multiple of
    32, and bands = h / 32; sites of [n][bands][columns]."""
    run.launch(EXPORTS["packColumns"], grid, block, shared, [
        mask, stride_image, pitch, width, height, columns, sites_are_zero, sites,
    ])


def link_bands(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    sites: Pointer, columns: int, bands: int, gaps: Pointer,
) -> None:
    """Launch: (columns / 32, n) of whole warps, up to 1024. Needs: gaps of
    [n][bands][columns][2]."""
    run.launch(EXPORTS["linkBands"], grid, block, shared, [
        sites, columns, bands, gaps,
    ])


def pack_axis(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    source: Pointer, stride_image: int, stride_outer: int, stride_inner: int,
    stride_along: int, inner: int, size: int, is_float: int, lines: int, length: int,
    columns: int, marks: int, words: Pointer,
) -> None:
    """Launch: (columns / 128, bands, n) of 128. Needs: columns = lines rounded up to a
    multiple of 32, and bands = length / 32; words of [n][bands][columns]; elements
    aligned to their size."""
    run.launch(EXPORTS["packAxis"], grid, block, shared, [
        source, stride_image, stride_outer, stride_inner, stride_along, inner, size,
        is_float, lines, length, columns, marks, words,
    ])


def distance_rows(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    sites: Pointer, gaps: Pointer, columns: int, width: int, height: int, squared: int,
    spacing_y: float, spacing_x: float, spill: Pointer, distances: Pointer,
    indices: Pointer,
) -> None:
    """Launch: (h or fewer, n) of 32 x (w / 1024); 4 x columns shared, or 8 x if spaced. Needs:
    nwh distances. The last two also take 2nwh indices, and `spill` with a row for each
    block in place of shared memory."""
    run.launch(EXPORTS["distanceRows"], grid, block, shared, [
        sites, gaps, columns, width, height, squared, spacing_y, spacing_x, spill,
        distances, indices,
    ])


def distance_rows_general(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    sites: Pointer, gaps: Pointer, columns: int, width: int, height: int, squared: int,
    spacing_y: float, spacing_x: float, spill: Pointer, distances: Pointer,
    indices: Pointer,
) -> None:
    """Launch: (h or fewer, n) of 32 x (w / 1024); 4 x columns shared, or 8 x if spaced. Needs:
    nwh distances. The last two also take 2nwh indices, and `spill` with a row for each
    block in place of shared memory."""
    run.launch(EXPORTS["distanceRowsGeneral"], grid, block, shared, [
        sites, gaps, columns, width, height, squared, spacing_y, spacing_x, spill,
        distances, indices,
    ])


def distance_rows_spaced(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    sites: Pointer, gaps: Pointer, columns: int, width: int, height: int, squared: int,
    spacing_y: float, spacing_x: float, spill: Pointer, distances: Pointer,
    indices: Pointer,
) -> None:
    """Launch: (h or fewer, n) of 32 x (w / 1024); 4 x columns shared, or 8 x if spaced. Needs:
    nwh distances. The last two also take 2nwh indices, and `spill` with a row for each
    block in place of shared memory."""
    run.launch(EXPORTS["distanceRowsSpaced"], grid, block, shared, [
        sites, gaps, columns, width, height, squared, spacing_y, spacing_x, spill,
        distances, indices,
    ])


def distance_rows_sided(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    sites: Pointer, gaps: Pointer, columns: int, source: Pointer, stride_image: int,
    stride_y: int, stride_x: int, size: int, is_float: int, width: int, marks: int,
    sites_are_zero: int, squared: int, distances: Pointer,
) -> None:
    """Launch: (h, n) of 32 x (w / 1024); 4 x columns + columns / 2 shared. Needs: packAxis's
    words of the changes down each column, and their gaps; nwh distances."""
    run.launch(EXPORTS["distanceRowsSided"], grid, block, shared, [
        sites, gaps, columns, source, stride_image, stride_y, stride_x, size, is_float,
        width, marks, sites_are_zero, squared, distances,
    ])


def search_lines_first(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    first_words: Pointer, first_gaps: Pointer, first_columns: int, earlier: Pointer,
    end_words: Pointer, end_gaps: Pointer, end_columns: int, source: Pointer,
    stride_image: int, stride_outer: int, stride_inner: int, stride_along: int,
    inner: int, size: int, is_float: int, lines: int, length: int, marks: int,
    sites_are_zero: int, writes: int, spacing_first: float, spacing_inner: float,
    spacing_along: float, tile_lines: int, spill: Pointer, out: Pointer,
    indices: Pointer,
) -> None:
    """Launch: (lines / tileLines or fewer, n) of a multiple of 32 and of tileLines, which is a
    power of 2. Shared, for each line: 16 x (length / 4, made odd), or 32 x if spaced,
    and 2 x (length / kSpan + 1). Needs: n x lines x length words out. The last two
    track sites. They also take indices, with a plane for each axis, and `spill` with a
    tile for each block in place of the first part of shared memory."""
    run.launch(EXPORTS["searchLinesFirst"], grid, block, shared, [
        first_words, first_gaps, first_columns, earlier, end_words, end_gaps,
        end_columns, source, stride_image, stride_outer, stride_inner, stride_along,
        inner, size, is_float, lines, length, marks, sites_are_zero, writes,
        spacing_first, spacing_inner, spacing_along, tile_lines, spill, out, indices,
    ])


def search_lines_last(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    first_words: Pointer, first_gaps: Pointer, first_columns: int, earlier: Pointer,
    end_words: Pointer, end_gaps: Pointer, end_columns: int, source: Pointer,
    stride_image: int, stride_outer: int, stride_inner: int, stride_along: int,
    inner: int, size: int, is_float: int, lines: int, length: int, marks: int,
    sites_are_zero: int, writes: int, spacing_first: float, spacing_inner: float,
    spacing_along: float, tile_lines: int, spill: Pointer, out: Pointer,
    indices: Pointer,
) -> None:
    """Launch: (lines / tileLines or fewer, n) of a multiple of 32 and of tileLines, which is a
    power of 2. Shared, for each line: 16 x (length / 4, made odd), or 32 x if spaced,
    and 2 x (length / kSpan + 1). Needs: n x lines x length words out. The last two
    track sites. They also take indices, with a plane for each axis, and `spill` with a
    tile for each block in place of the first part of shared memory."""
    run.launch(EXPORTS["searchLinesLast"], grid, block, shared, [
        first_words, first_gaps, first_columns, earlier, end_words, end_gaps,
        end_columns, source, stride_image, stride_outer, stride_inner, stride_along,
        inner, size, is_float, lines, length, marks, sites_are_zero, writes,
        spacing_first, spacing_inner, spacing_along, tile_lines, spill, out, indices,
    ])


def search_lines(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    first_words: Pointer, first_gaps: Pointer, first_columns: int, earlier: Pointer,
    end_words: Pointer, end_gaps: Pointer, end_columns: int, source: Pointer,
    stride_image: int, stride_outer: int, stride_inner: int, stride_along: int,
    inner: int, size: int, is_float: int, lines: int, length: int, marks: int,
    sites_are_zero: int, writes: int, spacing_first: float, spacing_inner: float,
    spacing_along: float, tile_lines: int, spill: Pointer, out: Pointer,
    indices: Pointer,
) -> None:
    """Launch: (lines / tileLines or fewer, n) of a multiple of 32 and of tileLines, which is a
    power of 2. Shared, for each line: 16 x (length / 4, made odd), or 32 x if spaced,
    and 2 x (length / kSpan + 1). Needs: n x lines x length words out. The last two
    track sites. They also take indices, with a plane for each axis, and `spill` with a
    tile for each block in place of the first part of shared memory."""
    run.launch(EXPORTS["searchLines"], grid, block, shared, [
        first_words, first_gaps, first_columns, earlier, end_words, end_gaps,
        end_columns, source, stride_image, stride_outer, stride_inner, stride_along,
        inner, size, is_float, lines, length, marks, sites_are_zero, writes,
        spacing_first, spacing_inner, spacing_along, tile_lines, spill, out, indices,
    ])


def track_lines(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    first_words: Pointer, first_gaps: Pointer, first_columns: int, earlier: Pointer,
    end_words: Pointer, end_gaps: Pointer, end_columns: int, source: Pointer,
    stride_image: int, stride_outer: int, stride_inner: int, stride_along: int,
    inner: int, size: int, is_float: int, lines: int, length: int, marks: int,
    sites_are_zero: int, writes: int, spacing_first: float, spacing_inner: float,
    spacing_along: float, tile_lines: int, spill: Pointer, out: Pointer,
    indices: Pointer,
) -> None:
    """Launch: (lines / tileLines or fewer, n) of a multiple of 32 and of tileLines, which is a
    power of 2. Shared, for each line: 16 x (length / 4, made odd), or 32 x if spaced,
    and 2 x (length / kSpan + 1). Needs: n x lines x length words out. The last two
    track sites. They also take indices, with a plane for each axis, and `spill` with a
    tile for each block in place of the first part of shared memory."""
    run.launch(EXPORTS["trackLines"], grid, block, shared, [
        first_words, first_gaps, first_columns, earlier, end_words, end_gaps,
        end_columns, source, stride_image, stride_outer, stride_inner, stride_along,
        inner, size, is_float, lines, length, marks, sites_are_zero, writes,
        spacing_first, spacing_inner, spacing_along, tile_lines, spill, out, indices,
    ])


def track_lines_spaced(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    first_words: Pointer, first_gaps: Pointer, first_columns: int, earlier: Pointer,
    end_words: Pointer, end_gaps: Pointer, end_columns: int, source: Pointer,
    stride_image: int, stride_outer: int, stride_inner: int, stride_along: int,
    inner: int, size: int, is_float: int, lines: int, length: int, marks: int,
    sites_are_zero: int, writes: int, spacing_first: float, spacing_inner: float,
    spacing_along: float, tile_lines: int, spill: Pointer, out: Pointer,
    indices: Pointer,
) -> None:
    """Launch: (lines / tileLines or fewer, n) of a multiple of 32 and of tileLines, which is a
    power of 2. Shared, for each line: 16 x (length / 4, made odd), or 32 x if spaced,
    and 2 x (length / kSpan + 1). Needs: n x lines x length words out. The last two
    track sites. They also take indices, with a plane for each axis, and `spill` with a
    tile for each block in place of the first part of shared memory."""
    run.launch(EXPORTS["trackLinesSpaced"], grid, block, shared, [
        first_words, first_gaps, first_columns, earlier, end_words, end_gaps,
        end_columns, source, stride_image, stride_outer, stride_inner, stride_along,
        inner, size, is_float, lines, length, marks, sites_are_zero, writes,
        spacing_first, spacing_inner, spacing_along, tile_lines, spill, out, indices,
    ])
