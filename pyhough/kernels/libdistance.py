"""libdistance's constants and launchers. `make generate` writes this file from cuda/."""

from typing import NamedTuple

from pyhough.kernels import Export, Launcher, Pointer, Sizes, record, struct_type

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

AXIS_LINES = struct_type(56, [
    ("stride_image", "q"), ("stride_outer", "q"), ("stride_inner", "q"),
    ("stride_along", "q"), ("inner", "I"), ("lines", "I"), ("length", "i"),
    ("size", "I"), ("is_float", "I"), ("marks", "i"),
])


class AxisLines(NamedTuple):
    stride_image: int
    stride_outer: int
    stride_inner: int
    stride_along: int
    inner: int
    lines: int
    length: int
    size: int
    is_float: int
    marks: int


PASS_SETTINGS = struct_type(104, [
    ("axis", AXIS_LINES), ("spacing_first", "d"), ("spacing_inner", "d"),
    ("spacing_along", "d"), ("first_columns", "I"), ("end_columns", "I"),
    ("sites_are_zero", "I"), ("tile_lines", "I"), ("writes", "i"),
])


class PassSettings(NamedTuple):
    axis: AxisLines
    spacing_first: float
    spacing_inner: float
    spacing_along: float
    first_columns: int
    end_columns: int
    sites_are_zero: int
    tile_lines: int
    writes: int


EXPORTS = {
    "packColumns": Export(
        "libdistance", "packColumns",
        "mask strideImage pitch width height columns sitesAreZero sites",
        "P q q i i I I P",
    ),
    "linkBands": Export(
        "libdistance", "linkBands",
        "sites columns bands gaps",
        "P I i P",
    ),
    "packAxis": Export(
        "libdistance", "packAxis",
        "source axis columns words",
        "P 56s I P",
    ),
    "distanceRows": Export(
        "libdistance", "distanceRows",
        "sites gaps columns width height squared spacingY spacingX spill distances "
        "indices",
        "P P I i i I d d P P P",
    ),
    "distanceRowsGeneral": Export(
        "libdistance", "distanceRowsGeneral",
        "sites gaps columns width height squared spacingY spacingX spill distances "
        "indices",
        "P P I i i I d d P P P",
    ),
    "distanceRowsSpaced": Export(
        "libdistance", "distanceRowsSpaced",
        "sites gaps columns width height squared spacingY spacingX spill distances "
        "indices",
        "P P I i i I d d P P P",
    ),
    "distanceRowsSided": Export(
        "libdistance", "distanceRowsSided",
        "sites gaps columns source rows sitesAreZero squared distances",
        "P P I P 56s I I P",
    ),
    "searchLinesFirst": Export(
        "libdistance", "searchLinesFirst",
        "source settings firstWords firstGaps earlier endWords endGaps spill out indices",
        "P 104s P P P P P P P P",
    ),
    "searchLinesLast": Export(
        "libdistance", "searchLinesLast",
        "source settings firstWords firstGaps earlier endWords endGaps spill out indices",
        "P 104s P P P P P P P P",
    ),
    "searchLines": Export(
        "libdistance", "searchLines",
        "source settings firstWords firstGaps earlier endWords endGaps spill out indices",
        "P 104s P P P P P P P P",
    ),
    "trackLines": Export(
        "libdistance", "trackLines",
        "source settings firstWords firstGaps earlier endWords endGaps spill out indices",
        "P 104s P P P P P P P P",
    ),
    "trackLinesSpaced": Export(
        "libdistance", "trackLinesSpaced",
        "source settings firstWords firstGaps earlier endWords endGaps spill out indices",
        "P 104s P P P P P P P P",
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
    source: Pointer, axis: AxisLines, columns: int, words: Pointer,
) -> None:
    """Launch: (columns / 128, bands, n) of 128. Needs: columns = lines rounded up to a
    multiple of 32, and bands = length / 32; words of [n][bands][columns]; elements
    aligned to their size."""
    run.launch(EXPORTS["packAxis"], grid, block, shared, [
        source, record(axis, AXIS_LINES), columns, words,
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
    sites: Pointer, gaps: Pointer, columns: int, source: Pointer, rows: AxisLines,
    sites_are_zero: int, squared: int, distances: Pointer,
) -> None:
    """Launch: (h, n) of 32 x (w / 1024); 4 x columns + columns / 2 shared. Needs: packAxis's
    words of the changes down each column, and their gaps; nwh distances."""
    run.launch(EXPORTS["distanceRowsSided"], grid, block, shared, [
        sites, gaps, columns, source, record(rows, AXIS_LINES), sites_are_zero, squared,
        distances,
    ])


def search_lines_first(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    source: Pointer, settings: PassSettings, first_words: Pointer, first_gaps: Pointer,
    earlier: Pointer, end_words: Pointer, end_gaps: Pointer, spill: Pointer,
    out: Pointer, indices: Pointer,
) -> None:
    """Launch: (lines / tileLines or fewer, n) of a multiple of 32 and of tileLines, which is a
    power of 2. Shared, for each line: 16 x (length / 4, made odd), or 32 x if spaced,
    and 2 x (length / kSpan + 1). Needs: n x lines x length words out. The last two
    track sites. They also take indices, with a plane for each axis, and `spill` with a
    tile for each block in place of the first part of shared memory."""
    run.launch(EXPORTS["searchLinesFirst"], grid, block, shared, [
        source, record(settings, PASS_SETTINGS), first_words, first_gaps, earlier,
        end_words, end_gaps, spill, out, indices,
    ])


def search_lines_last(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    source: Pointer, settings: PassSettings, first_words: Pointer, first_gaps: Pointer,
    earlier: Pointer, end_words: Pointer, end_gaps: Pointer, spill: Pointer,
    out: Pointer, indices: Pointer,
) -> None:
    """Launch: (lines / tileLines or fewer, n) of a multiple of 32 and of tileLines, which is a
    power of 2. Shared, for each line: 16 x (length / 4, made odd), or 32 x if spaced,
    and 2 x (length / kSpan + 1). Needs: n x lines x length words out. The last two
    track sites. They also take indices, with a plane for each axis, and `spill` with a
    tile for each block in place of the first part of shared memory."""
    run.launch(EXPORTS["searchLinesLast"], grid, block, shared, [
        source, record(settings, PASS_SETTINGS), first_words, first_gaps, earlier,
        end_words, end_gaps, spill, out, indices,
    ])


def search_lines(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    source: Pointer, settings: PassSettings, first_words: Pointer, first_gaps: Pointer,
    earlier: Pointer, end_words: Pointer, end_gaps: Pointer, spill: Pointer,
    out: Pointer, indices: Pointer,
) -> None:
    """Launch: (lines / tileLines or fewer, n) of a multiple of 32 and of tileLines, which is a
    power of 2. Shared, for each line: 16 x (length / 4, made odd), or 32 x if spaced,
    and 2 x (length / kSpan + 1). Needs: n x lines x length words out. The last two
    track sites. They also take indices, with a plane for each axis, and `spill` with a
    tile for each block in place of the first part of shared memory."""
    run.launch(EXPORTS["searchLines"], grid, block, shared, [
        source, record(settings, PASS_SETTINGS), first_words, first_gaps, earlier,
        end_words, end_gaps, spill, out, indices,
    ])


def track_lines(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    source: Pointer, settings: PassSettings, first_words: Pointer, first_gaps: Pointer,
    earlier: Pointer, end_words: Pointer, end_gaps: Pointer, spill: Pointer,
    out: Pointer, indices: Pointer,
) -> None:
    """Launch: (lines / tileLines or fewer, n) of a multiple of 32 and of tileLines, which is a
    power of 2. Shared, for each line: 16 x (length / 4, made odd), or 32 x if spaced,
    and 2 x (length / kSpan + 1). Needs: n x lines x length words out. The last two
    track sites. They also take indices, with a plane for each axis, and `spill` with a
    tile for each block in place of the first part of shared memory."""
    run.launch(EXPORTS["trackLines"], grid, block, shared, [
        source, record(settings, PASS_SETTINGS), first_words, first_gaps, earlier,
        end_words, end_gaps, spill, out, indices,
    ])


def track_lines_spaced(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    source: Pointer, settings: PassSettings, first_words: Pointer, first_gaps: Pointer,
    earlier: Pointer, end_words: Pointer, end_gaps: Pointer, spill: Pointer,
    out: Pointer, indices: Pointer,
) -> None:
    """Launch: (lines / tileLines or fewer, n) of a multiple of 32 and of tileLines, which is a
    power of 2. Shared, for each line: 16 x (length / 4, made odd), or 32 x if spaced,
    and 2 x (length / kSpan + 1). Needs: n x lines x length words out. The last two
    track sites. They also take indices, with a plane for each axis, and `spill` with a
    tile for each block in place of the first part of shared memory."""
    run.launch(EXPORTS["trackLinesSpaced"], grid, block, shared, [
        source, record(settings, PASS_SETTINGS), first_words, first_gaps, earlier,
        end_words, end_gaps, spill, out, indices,
    ])
