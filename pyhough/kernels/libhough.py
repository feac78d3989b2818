"""libhough's constants and launchers. `make generate` writes this file from cuda/."""

from typing import NamedTuple

from pyhough.kernels import Export, Launcher, Pointer, Sizes, record, struct_type

VOTE_BINS = 4096
SELECT_THREADS = 1024
TILE_SIDE = 32
COMPACT_THREADS = 256
COMPACT_COLUMNS = 256
VOTE_THREADS = 1024
BAND_ROWS = 32
BAND_ANGLES = 30
BAND_THREADS = 256
ANGLE_BYTES = 16
LINE_BYTES = 28
REPORT_BYTES = 16
TALLY_BYTES = 16400

LINE_CELLS = struct_type(24, [
    ("radii", "I"), ("rho_step", "f"), ("min_theta", "f"), ("theta_step", "f"),
    ("width", "i"), ("height", "i"),
])


class LineCells(NamedTuple):
    radii: int
    rho_step: float
    min_theta: float
    theta_step: float
    width: int
    height: int


ANGLE = struct_type(16, [
    ("cos", "f"), ("sin", "f"), ("first_bin", "i"), ("unused", "i"),
])

EXPORTS = {
    "rgbToGray": Export(
        "libhough", "rgbToGray",
        "rgb gray width height",
        "P P I I",
    ),
    "sobel": Export(
        "libhough", "sobel",
        "gray edge width height threshold",
        "P P I I f",
    ),
    "houghLine": Export(
        "libhough", "houghLine",
        "edges count accumulator angle_step radius_step angles radii",
        "P I P f f H H",
    ),
    "renderLinesPolar": Export(
        "libhough", "renderLinesPolar",
        "lines count frame width height angle_step radius_step",
        "P I P I I f f",
    ),
    "selectPeaks": Export(
        "libhough", "selectPeaks",
        "peaks room tally wanted selected",
        "P I P I P", waits=True,
    ),
    "mergeRuns": Export(
        "libhough", "mergeRuns",
        "keys count runLength merged",
        "P I I P",
    ),
    "compactEdges": Export(
        "libhough", "compactEdges",
        "mask strideImage pitch width height points counts tally accumulator cellQuads",
        "P q q i i P P P P I",
    ),
    "rankLines": Export(
        "libhough", "rankLines",
        "keys room tally wasSelected capacity wanted cells reports",
        "P I P I I I 24s P", waits=True,
    ),
    "describeLines": Export(
        "libhough", "describeLines",
        "keys count cells lines",
        "P I 24s P",
    ),
    "vote1Angles": Export(
        "libhough", "vote1Angles",
        "points pixels counts table angles span accumulator",
        "P I P P I I P",
    ),
    "vote2Angles": Export(
        "libhough", "vote2Angles",
        "points pixels counts table angles span accumulator",
        "P I P P I I P",
    ),
    "vote3Angles": Export(
        "libhough", "vote3Angles",
        "points pixels counts table angles span accumulator",
        "P I P P I I P",
    ),
    "vote4Angles": Export(
        "libhough", "vote4Angles",
        "points pixels counts table angles span accumulator",
        "P I P P I I P",
    ),
    "vote5Angles": Export(
        "libhough", "vote5Angles",
        "points pixels counts table angles span accumulator",
        "P I P P I I P",
    ),
    "vote6Angles": Export(
        "libhough", "vote6Angles",
        "points pixels counts table angles span accumulator",
        "P I P P I I P",
    ),
    "vote7Angles": Export(
        "libhough", "vote7Angles",
        "points pixels counts table angles span accumulator",
        "P I P P I I P",
    ),
    "vote8Angles": Export(
        "libhough", "vote8Angles",
        "points pixels counts table angles span accumulator",
        "P I P P I I P",
    ),
    "voteWindows": Export(
        "libhough", "voteWindows",
        "points pixels counts table angles span accumulator window",
        "P I P P I I P I",
    ),
    "findPeaks": Export(
        "libhough", "findPeaks",
        "accumulator table angles span radii threshold counts tally peaks",
        "P P I I I I P P P", waits=True,
    ),
    "voteAndFindPeaks": Export(
        "libhough", "voteAndFindPeaks",
        "points pixels counts table angles span radii threshold tally peaks",
        "P I P P I I I I P P",
    ),
    "spreadAccumulator": Export(
        "libhough", "spreadAccumulator",
        "accumulator table angles span radii counts votes",
        "P P I I I P P",
    ),
}


def rgb_to_gray(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    rgb: Pointer, gray: Pointer, width: int, height: int,
) -> None:
    """Launch: (w / 32, h / 32) of 32 x 32. Needs: 3wh bytes in, and wh out."""
    run.launch(EXPORTS["rgbToGray"], grid, block, shared, [
        rgb, gray, width, height,
    ])


def sobel(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    gray: Pointer, edge: Pointer, width: int, height: int, threshold: float,
) -> None:
    """Launch: (w / 32, h / 32) of 32 x 32. Needs: wh bytes in, and wh out."""
    run.launch(EXPORTS["sobel"], grid, block, shared, [
        gray, edge, width, height, threshold,
    ])


def hough_line(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    edges: Pointer, count: int, accumulator: Pointer, angle_step: float,
    radius_step: float, angles: int, radii: int,
) -> None:
    """Launch: count / 32 of 32. Needs: edges as x << 16 | y, and a zeroed accumulator of
    [radii][angles]."""
    run.launch(EXPORTS["houghLine"], grid, block, shared, [
        edges, count, accumulator, angle_step, radius_step, angles, radii,
    ])


def render_lines_polar(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    lines: Pointer, count: int, frame: Pointer, width: int, height: int,
    angle_step: float, radius_step: float,
) -> None:
    """Launch: count / 32 of 32. Needs: lines as angle << 16 | radius, and a frame of wh zeroed
    bytes."""
    run.launch(EXPORTS["renderLinesPolar"], grid, block, shared, [
        lines, count, frame, width, height, angle_step, radius_step,
    ])


def select_peaks(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    peaks: Pointer, room: int, tally: Pointer, wanted: int, selected: Pointer,
) -> None:
    """Launch: (any, n) of kSelectThreads. Needs: `room` keys for each image, in `peaks` and in
    `selected`."""
    run.launch(EXPORTS["selectPeaks"], grid, block, shared, [
        peaks, room, tally, wanted, selected,
    ])


def merge_runs(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    keys: Pointer, count: int, run_length: int, merged: Pointer,
) -> None:
    """Launch: count / 256 of 256, once for each doubling of runLength. Needs: room for `count`
    keys in `merged`."""
    run.launch(EXPORTS["mergeRuns"], grid, block, shared, [
        keys, count, run_length, merged,
    ])


def compact_edges(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    mask: Pointer, stride_image: int, pitch: int, width: int, height: int,
    points: Pointer, counts: Pointer, tally: Pointer, accumulator: Pointer,
    cell_quads: int,
) -> None:
    """Launch: ((w + 15) / kCompactColumns, h / kTileSide, n) of kCompactThreads. Needs: for
    each image, a count of 0; room for wh points; a tally; an accumulator of
    [angles][span], in `cellQuads` fours."""
    run.launch(EXPORTS["compactEdges"], grid, block, shared, [
        mask, stride_image, pitch, width, height, points, counts, tally, accumulator,
        cell_quads,
    ])


def rank_lines(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    keys: Pointer, room: int, tally: Pointer, was_selected: int, capacity: int,
    wanted: int, cells: LineCells, reports: Pointer,
) -> None:
    """Launch: (any, n) of 256. Needs: for each image, `room` keys, and a report followed by
    `wanted` lines."""
    run.launch(EXPORTS["rankLines"], grid, block, shared, [
        keys, room, tally, was_selected, capacity, wanted, record(cells, LINE_CELLS),
        reports,
    ])


def describe_lines(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    keys: Pointer, count: int, cells: LineCells, lines: Pointer,
) -> None:
    """Launch: count / 256 of 256. Needs: room for `count` lines."""
    run.launch(EXPORTS["describeLines"], grid, block, shared, [
        keys, count, record(cells, LINE_CELLS), lines,
    ])


def vote1_angles(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    points: Pointer, pixels: int, counts: Pointer, table: Pointer, angles: int,
    span: int, accumulator: Pointer,
) -> None:
    """Launch: (multiprocessors or fewer, n) of kVoteThreads; 4 x N x span shared, for N
    angles. Needs: an Angle for each row, and a span that is a multiple of 4."""
    run.launch(EXPORTS["vote1Angles"], grid, block, shared, [
        points, pixels, counts, table, angles, span, accumulator,
    ])


def vote2_angles(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    points: Pointer, pixels: int, counts: Pointer, table: Pointer, angles: int,
    span: int, accumulator: Pointer,
) -> None:
    """Launch: (multiprocessors or fewer, n) of kVoteThreads; 4 x N x span shared, for N
    angles. Needs: an Angle for each row, and a span that is a multiple of 4."""
    run.launch(EXPORTS["vote2Angles"], grid, block, shared, [
        points, pixels, counts, table, angles, span, accumulator,
    ])


def vote3_angles(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    points: Pointer, pixels: int, counts: Pointer, table: Pointer, angles: int,
    span: int, accumulator: Pointer,
) -> None:
    """Launch: (multiprocessors or fewer, n) of kVoteThreads; 4 x N x span shared, for N
    angles. Needs: an Angle for each row, and a span that is a multiple of 4."""
    run.launch(EXPORTS["vote3Angles"], grid, block, shared, [
        points, pixels, counts, table, angles, span, accumulator,
    ])


def vote4_angles(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    points: Pointer, pixels: int, counts: Pointer, table: Pointer, angles: int,
    span: int, accumulator: Pointer,
) -> None:
    """Launch: (multiprocessors or fewer, n) of kVoteThreads; 4 x N x span shared, for N
    angles. Needs: an Angle for each row, and a span that is a multiple of 4."""
    run.launch(EXPORTS["vote4Angles"], grid, block, shared, [
        points, pixels, counts, table, angles, span, accumulator,
    ])


def vote5_angles(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    points: Pointer, pixels: int, counts: Pointer, table: Pointer, angles: int,
    span: int, accumulator: Pointer,
) -> None:
    """Launch: (multiprocessors or fewer, n) of kVoteThreads; 4 x N x span shared, for N
    angles. Needs: an Angle for each row, and a span that is a multiple of 4."""
    run.launch(EXPORTS["vote5Angles"], grid, block, shared, [
        points, pixels, counts, table, angles, span, accumulator,
    ])


def vote6_angles(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    points: Pointer, pixels: int, counts: Pointer, table: Pointer, angles: int,
    span: int, accumulator: Pointer,
) -> None:
    """Launch: (multiprocessors or fewer, n) of kVoteThreads; 4 x N x span shared, for N
    angles. Needs: an Angle for each row, and a span that is a multiple of 4."""
    run.launch(EXPORTS["vote6Angles"], grid, block, shared, [
        points, pixels, counts, table, angles, span, accumulator,
    ])


def vote7_angles(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    points: Pointer, pixels: int, counts: Pointer, table: Pointer, angles: int,
    span: int, accumulator: Pointer,
) -> None:
    """Launch: (multiprocessors or fewer, n) of kVoteThreads; 4 x N x span shared, for N
    angles. Needs: an Angle for each row, and a span that is a multiple of 4."""
    run.launch(EXPORTS["vote7Angles"], grid, block, shared, [
        points, pixels, counts, table, angles, span, accumulator,
    ])


def vote8_angles(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    points: Pointer, pixels: int, counts: Pointer, table: Pointer, angles: int,
    span: int, accumulator: Pointer,
) -> None:
    """Launch: (multiprocessors or fewer, n) of kVoteThreads; 4 x N x span shared, for N
    angles. Needs: an Angle for each row, and a span that is a multiple of 4."""
    run.launch(EXPORTS["vote8Angles"], grid, block, shared, [
        points, pixels, counts, table, angles, span, accumulator,
    ])


def vote_windows(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    points: Pointer, pixels: int, counts: Pointer, table: Pointer, angles: int,
    span: int, accumulator: Pointer, window: int,
) -> None:
    """Launch: (multiprocessors or fewer, n) of kVoteThreads; 4 x window shared. Needs: a span
    and a window that are multiples of 4."""
    run.launch(EXPORTS["voteWindows"], grid, block, shared, [
        points, pixels, counts, table, angles, span, accumulator, window,
    ])


def find_peaks(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    accumulator: Pointer, table: Pointer, angles: int, span: int, radii: int,
    threshold: int, counts: Pointer, tally: Pointer, peaks: Pointer,
) -> None:
    """Launch: (full / n, n) of 256. Needs: room for angles x span / 2 peaks for each image."""
    run.launch(EXPORTS["findPeaks"], grid, block, shared, [
        accumulator, table, angles, span, radii, threshold, counts, tally, peaks,
    ])


def vote_and_find_peaks(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    points: Pointer, pixels: int, counts: Pointer, table: Pointer, angles: int,
    span: int, radii: int, threshold: int, tally: Pointer, peaks: Pointer,
) -> None:
    """Launch: (angles / kBandAngles, n) of kBandThreads; 4 x kBandRows x span shared. Needs:
    what the vote kernels and findPeaks do, but no accumulator. It leaves `counts` as it
    is."""
    run.launch(EXPORTS["voteAndFindPeaks"], grid, block, shared, [
        points, pixels, counts, table, angles, span, radii, threshold, tally, peaks,
    ])


def spread_accumulator(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    accumulator: Pointer, table: Pointer, angles: int, span: int, radii: int,
    counts: Pointer, votes: Pointer,
) -> None:
    """Launch: (angles x radii / 256, n) of 256. Needs: votes of [n][angles][radii]."""
    run.launch(EXPORTS["spreadAccumulator"], grid, block, shared, [
        accumulator, table, angles, span, radii, counts, votes,
    ])
