"""liblines's constants and launchers. `make generate` writes this file from cuda/."""

from typing import NamedTuple

from pyhough.kernels import Export, Launcher, Pointer, Sizes, record, struct_type
from pyhough.kernels.common import PICTURE_SHAPE, PictureShape

LOG_BINS = 1024
FAINTEST_EDGE = 288
GRAIN_PERCENT = 4
INK_REACH = 24
SHRINK_ROWS = 4
BUCKET_DIRECTIONS = 4
BUCKETS = 360
VOTE_ROUNDS = 2
MOST_LINES = 32768
LONGEST_WALK = 16384
ANY_GAP = -1
CLUTTER_SHIFT = 4
CHUNK_STEPS = 16
LANE_CHUNKS = 4
WINDOW_HITS = 7
SOLID_GAIN = 3
DASHED_GAIN = 12
DASH_GAP = 8
WIDEST_GAP = 35
VOTE_BUCKETS = 6
HEARD_BUCKETS = 13
MOST_RADII = 2400
PEAK_THREADS = 512
LIST_WIDTH = 64
LIST_HEIGHT = 64
ALIGNED = 72
FLANK_THREADS = 256
FLANK_BLOCKS = 4
WALK_BYTES_PER_WORD = 96
SEARCH_BAND = 384
NEAR_BORDER = 8
SHORT_FLANK = 2
PASSES = 3
GROWTH = 96
OWNED = 9223372036854775808
FAR_AWAY = 268435456
GAP_COST = 5
SMALL_DIAGONAL = 512
RIDGE_SIDE = 32
RIDGE_THREADS = 1024
MEDIAN_REACH = 6
MEDIAN_SIDE = 13
RIDGE_UNIT = 32
RIDGE_PER_GRAIN = 200
STROKE_THREADS = 128
RAY_TRIES = 4
OPPOSITE = 103
BAR = 0.45000000000000001
CLUTTER_BAR = 12
BLURRED_WIDTH = 3.5
THIN_SAMPLES = 8
SUM_THREADS = 768
FAINT_THREADS = 256
SCORE_UNIT = 128
LEAST_PEAK = 8
LEAST_FAINT = 10
SHARP_LINES_PER_DEVIATION = 4
PARTS = 8
FAINT_SAMPLES = 256
HILL_SHARE = 0.78000000000000003
COVERED_SHARE = 0.60099999999999998
COVER_REACH = 1.3700000000000001
COLOUR_BYTES = 4
EDGE_BYTES = 4
EDGE_TALLY_BYTES = 5560
FLANK_BYTES = 80
FOUND_LINE_BYTES = 56
LINE_TALLY_BYTES = 38264
REPORT_BYTES = 16
SEGMENT_BYTES = 32
SUPPORT_BYTES = 232
VOTER_BYTES = 8

WORKING = struct_type(24, [
    ("factor", "i"), ("width", "i"), ("height", "i"), ("edge_gain", "i"),
    ("voter_spacing", "i"), ("planes", "i"),
])


class Working(NamedTuple):
    factor: int
    width: int
    height: int
    edge_gain: int
    voter_spacing: int
    planes: int


LINE_SETTINGS = struct_type(96, [
    ("min_length", "d"), ("telling_length", "d"), ("factor", "i"), ("width", "i"),
    ("height", "i"), ("left", "i"), ("top", "i"), ("rho_shift", "i"), ("radii", "i"),
    ("voter_spacing", "i"), ("fewest_backers", "i"), ("fewest_hits", "i"),
    ("max_gap", "i"), ("widest_stroke", "i"), ("flank_room", "i"),
    ("small_factor", "i"), ("small_width", "i"), ("small_height", "i"),
    ("shortest_faint", "i"), ("slope_steps", "i"), ("line_room", "i"),
])


class LineSettings(NamedTuple):
    min_length: float
    telling_length: float
    factor: int
    width: int
    height: int
    left: int
    top: int
    rho_shift: int
    radii: int
    voter_spacing: int
    fewest_backers: int
    fewest_hits: int
    max_gap: int
    widest_stroke: int
    flank_room: int
    small_factor: int
    small_width: int
    small_height: int
    shortest_faint: int
    slope_steps: int
    line_room: int


EXPORTS = {
    "shrinkPicture": Export(
        "liblines", "shrinkPicture",
        "image shape working colours",
        "P 24s 24s P",
    ),
    "sampleGradients": Export(
        "liblines", "sampleGradients",
        "colours working shape region regionPitch tally",
        "P 24s 24s P q P",
    ),
    "chooseEdgeThreshold": Export(
        "liblines", "chooseEdgeThreshold",
        "working tally",
        "24s P",
    ),
    "mapEdges": Export(
        "liblines", "mapEdges",
        "colours working shape region regionPitch tally edges",
        "P 24s 24s P q P P",
    ),
    "listVoters": Export(
        "liblines", "listVoters",
        "edges settings tally voters claims",
        "P 96s P P P",
    ),
    "voteNearGradient": Export(
        "liblines", "voteNearGradient",
        "voters settings tally round scores",
        "P 96s P i P",
    ),
    "findBackedCells": Export(
        "liblines", "findBackedCells",
        "voters settings tally round backed peaks",
        "P 96s P i P P",
    ),
    "listLeftovers": Export(
        "liblines", "listLeftovers",
        "voters backed fruitful edges settings tally leftovers",
        "P P P P 96s P P",
    ),
    "fitFlanks": Export(
        "liblines", "fitFlanks",
        "peaks edges settings tally round claims fruitful flanks",
        "P P 96s P i P P P",
    ),
    "settleClaims": Export(
        "liblines", "settleClaims",
        "flanks edges settings tally round claims supports",
        "P P 96s P i P P",
    ),
    "sumClutter": Export(
        "liblines", "sumClutter",
        "edges settings clutter",
        "P 96s P",
    ),
    "findRidges": Export(
        "liblines", "findRidges",
        "colours settings tally ridges",
        "P 96s P P",
    ),
    "evenRidges": Export(
        "liblines", "evenRidges",
        "ridges hidden shape region regionPitch settings tally evened",
        "P P 24s P q 96s P P",
    ),
    "pairFlanks": Export(
        "liblines", "pairFlanks",
        "flanks supports edges claims clutter settings tally",
        "P P P P P 96s P",
    ),
    "gatherStrokes": Export(
        "liblines", "gatherStrokes",
        "flanks supports settings tally",
        "P P 96s P",
    ),
    "judgeStrokes": Export(
        "liblines", "judgeStrokes",
        "flanks supports image shape settings tally lines hidden",
        "P P P 24s 96s P P P",
    ),
    "sumAlongLines": Export(
        "liblines", "sumAlongLines",
        "evened settings tally scores",
        "P 96s P P",
    ),
    "followRidges": Export(
        "liblines", "followRidges",
        "evened scores image shape settings tally lines",
        "P P P 24s 96s P P",
    ),
    "describeFoundLines": Export(
        "liblines", "describeFoundLines",
        "lines settings tally keys segments",
        "P 96s P P P",
    ),
    "reportLines": Export(
        "liblines", "reportLines",
        "keys segments settings tally wanted report",
        "P P 96s P I P",
    ),
}


def shrink_picture(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    image: Pointer, shape: PictureShape, working: Working, colours: Pointer,
) -> None:
    """Launch: (w / 256, h / kShrinkRows) of 256. Needs: wh colours out."""
    run.launch(EXPORTS["shrinkPicture"], grid, block, shared, [
        image, record(shape, PICTURE_SHAPE), record(working, WORKING), colours,
    ])


def sample_gradients(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    colours: Pointer, working: Working, shape: PictureShape, region: Pointer,
    region_pitch: int, tally: Pointer,
) -> None:
    """Launch: samples / kSampleThreads of kSampleThreads. Needs: a zeroed tally; a region of
    the picture's size, or null."""
    run.launch(EXPORTS["sampleGradients"], grid, block, shared, [
        colours, record(working, WORKING), record(shape, PICTURE_SHAPE), region,
        region_pitch, tally,
    ])


def choose_edge_threshold(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    working: Working, tally: Pointer,
) -> None:
    """Launch: 1 of kGradientThreads. Needs: what sampleGradients left."""
    run.launch(EXPORTS["chooseEdgeThreshold"], grid, block, shared, [
        record(working, WORKING), tally,
    ])


def map_edges(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    colours: Pointer, working: Working, shape: PictureShape, region: Pointer,
    region_pitch: int, tally: Pointer, edges: Pointer,
) -> None:
    """Launch: (w / kGradientSide, h / kGradientSide) of kGradientThreads. Needs: what
    chooseEdgeThreshold left; wh edges out."""
    run.launch(EXPORTS["mapEdges"], grid, block, shared, [
        colours, record(working, WORKING), record(shape, PICTURE_SHAPE), region,
        region_pitch, tally, edges,
    ])


def list_voters(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    edges: Pointer, settings: LineSettings, tally: Pointer, voters: Pointer,
    claims: Pointer,
) -> None:
    """Launch: (w / kListWidth, h / kListHeight) of kPeakThreads. Needs: room for wh voters and
    claims."""
    run.launch(EXPORTS["listVoters"], grid, block, shared, [
        edges, record(settings, LINE_SETTINGS), tally, voters, claims,
    ])


def vote_near_gradient(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    voters: Pointer, settings: LineSettings, tally: Pointer, round: int, scores: Pointer,
) -> None:
    """Launch: kBuckets of `radii` in whole warps, from two up to kPeakThreads. Needs:
    kDirections x radii zeroed scores to look at, or null."""
    run.launch(EXPORTS["voteNearGradient"], grid, block, shared, [
        voters, record(settings, LINE_SETTINGS), tally, round, scores,
    ])


def find_backed_cells(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    voters: Pointer, settings: LineSettings, tally: Pointer, round: int,
    backed: Pointer, peaks: Pointer,
) -> None:
    """Launch: kBuckets of `radii` in whole warps, from two up to kPeakThreads. Needs: room for
    a backed cell for each voter, and for wh / fewestBackers peaks."""
    run.launch(EXPORTS["findBackedCells"], grid, block, shared, [
        voters, record(settings, LINE_SETTINGS), tally, round, backed, peaks,
    ])


def list_leftovers(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    voters: Pointer, backed: Pointer, fruitful: Pointer, edges: Pointer,
    settings: LineSettings, tally: Pointer, leftovers: Pointer,
) -> None:
    """Launch: any of 256. Needs: room for wh leftovers."""
    run.launch(EXPORTS["listLeftovers"], grid, block, shared, [
        voters, backed, fruitful, edges, record(settings, LINE_SETTINGS), tally,
        leftovers,
    ])


def fit_flanks(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    peaks: Pointer, edges: Pointer, settings: LineSettings, tally: Pointer, round: int,
    claims: Pointer, fruitful: Pointer, flanks: Pointer,
) -> None:
    """Launch: any of kFlankThreads, with kWalkBytesPerWord of shared memory for each 32 steps
    of the longer side. Needs: room for flankRoom flanks, though the tally counts all; a
    zeroed bit for each cell."""
    run.launch(EXPORTS["fitFlanks"], grid, block, shared, [
        peaks, edges, record(settings, LINE_SETTINGS), tally, round, claims, fruitful,
        flanks,
    ])


def settle_claims(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    flanks: Pointer, edges: Pointer, settings: LineSettings, tally: Pointer, round: int,
    claims: Pointer, supports: Pointer,
) -> None:
    """Launch: any of kFlankThreads. Needs: what fitFlanks left; a support for each flank."""
    run.launch(EXPORTS["settleClaims"], grid, block, shared, [
        flanks, edges, record(settings, LINE_SETTINGS), tally, round, claims, supports,
    ])


def sum_clutter(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    edges: Pointer, settings: LineSettings, clutter: Pointer,
) -> None:
    """Launch: (w / 256, h / 16) of 256. Needs: (w / 16 + 3) x (h / 16 + 3) zeroed cells."""
    run.launch(EXPORTS["sumClutter"], grid, block, shared, [
        edges, record(settings, LINE_SETTINGS), clutter,
    ])


def find_ridges(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    colours: Pointer, settings: LineSettings, tally: Pointer, ridges: Pointer,
) -> None:
    """Launch: (sw / kRidgeSide, sh / kRidgeSide) of kRidgeThreads. Needs: sw x sh ridges out."""
    run.launch(EXPORTS["findRidges"], grid, block, shared, [
        colours, record(settings, LINE_SETTINGS), tally, ridges,
    ])


def even_ridges(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    ridges: Pointer, hidden: Pointer, shape: PictureShape, region: Pointer,
    region_pitch: int, settings: LineSettings, tally: Pointer, evened: Pointer,
) -> None:
    """Launch: (sw / kRidgeSide, sh / kRidgeSide) of kRidgeThreads. Needs: 2 x sw x sh values
    out; a region of the picture's size, or null."""
    run.launch(EXPORTS["evenRidges"], grid, block, shared, [
        ridges, hidden, record(shape, PICTURE_SHAPE), region, region_pitch,
        record(settings, LINE_SETTINGS), tally, evened,
    ])


def pair_flanks(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    flanks: Pointer, supports: Pointer, edges: Pointer, claims: Pointer,
    clutter: Pointer, settings: LineSettings, tally: Pointer,
) -> None:
    """Launch: any of kStrokeThreads. Needs: what settleClaims and sumClutter left."""
    run.launch(EXPORTS["pairFlanks"], grid, block, shared, [
        flanks, supports, edges, claims, clutter, record(settings, LINE_SETTINGS), tally,
    ])


def gather_strokes(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    flanks: Pointer, supports: Pointer, settings: LineSettings, tally: Pointer,
) -> None:
    """Launch: any of kWarp. Needs: what pairFlanks left."""
    run.launch(EXPORTS["gatherStrokes"], grid, block, shared, [
        flanks, supports, record(settings, LINE_SETTINGS), tally,
    ])


def judge_strokes(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    flanks: Pointer, supports: Pointer, image: Pointer, shape: PictureShape,
    settings: LineSettings, tally: Pointer, lines: Pointer, hidden: Pointer,
) -> None:
    """Launch: any of kStrokeThreads. Needs: room for lineRoom lines, though the tally counts
    all; a zeroed byte for each pixel of the small copy."""
    run.launch(EXPORTS["judgeStrokes"], grid, block, shared, [
        flanks, supports, image, record(shape, PICTURE_SHAPE),
        record(settings, LINE_SETTINGS), tally, lines, hidden,
    ])


def sum_along_lines(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    evened: Pointer, settings: LineSettings, tally: Pointer, scores: Pointer,
) -> None:
    """Launch: (2 slopeSteps + 1, 2) of kSumThreads. Needs: sw + sh + 2 scores out for each
    block."""
    run.launch(EXPORTS["sumAlongLines"], grid, block, shared, [
        evened, record(settings, LINE_SETTINGS), tally, scores,
    ])


def follow_ridges(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    evened: Pointer, scores: Pointer, image: Pointer, shape: PictureShape,
    settings: LineSettings, tally: Pointer, lines: Pointer,
) -> None:
    """Launch: (2 slopeSteps + 1, 2) of kFaintThreads. Needs: what sumAlongLines left; room for
    lineRoom lines."""
    run.launch(EXPORTS["followRidges"], grid, block, shared, [
        evened, scores, image, record(shape, PICTURE_SHAPE),
        record(settings, LINE_SETTINGS), tally, lines,
    ])


def describe_found_lines(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    lines: Pointer, settings: LineSettings, tally: Pointer, keys: Pointer,
    segments: Pointer,
) -> None:
    """Launch: any of 256. Needs: room for lineRoom keys and segments."""
    run.launch(EXPORTS["describeFoundLines"], grid, block, shared, [
        lines, record(settings, LINE_SETTINGS), tally, keys, segments,
    ])


def report_lines(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    keys: Pointer, segments: Pointer, settings: LineSettings, tally: Pointer,
    wanted: int, report: Pointer,
) -> None:
    """Launch: any of 256. Needs: a report with room for `wanted` segments."""
    run.launch(EXPORTS["reportLines"], grid, block, shared, [
        keys, segments, record(settings, LINE_SETTINGS), tally, wanted, report,
    ])
