"""libpages's constants and launchers. `make generate` writes this file from cuda/."""

from typing import NamedTuple

from pyhough.kernels import Export, Launcher, Pointer, Sizes, record, struct_type
from pyhough.kernels.common import IMAGE_LAYOUT, ImageLayout

PAGE_TILE = 128
PAGE_THREADS = 256
RIM_SHARE = 40
FACING = 90
RULE_HOPS = 5
HOP = 4
RULE_BEND = 80
TILE_BINS = 192
COARSE_ANGLES = 360
FINE_PER_COARSE = 10
FINE_ANGLES = 64
FINE_TURN = 7200
PEAK_REACH = 8
LEAST_RISE = 14571110400
RULE_SHIFT = 2
COSINE_BITS = 18
FACING_COSINE = 0.69999999999999996
FACING_SCALE = 256
PLACE_BITS = 32
PHASE_BITS = 8
THIN_STROKE_PIXELS = 4
WEIGHT_BITS = 14
ROW_DROPPED_BITS = 6
TURN_ROWS = 8
EDGE_BYTES = 4
PAGE_EDGE_BYTES = 4
SKEW_ENERGIES_BYTES = 3392
SKEW_TABLES_BYTES = 31680
SKEW_TALLY_BYTES = 5768
TILE_COUNTS_BYTES = 8

SKEW_ENERGIES = struct_type(3392, [
    ("coarse", "Q", 360), ("fine", "Q", 64),
])

TURN = struct_type(56, [
    ("out_height", "i"), ("out_width", "i"), ("origin_x", "q"), ("origin_y", "q"),
    ("x_per_x", "q"), ("x_per_y", "q"), ("y_per_x", "q"), ("y_per_y", "q"),
])


class Turn(NamedTuple):
    out_height: int
    out_width: int
    origin_x: int
    origin_y: int
    x_per_x: int
    x_per_y: int
    y_per_x: int
    y_per_y: int


EXPORTS = {
    "findOutermostEdges": Export(
        "libpages", "findOutermostEdges",
        "edges width height outermost",
        "P i i P",
    ),
    "listPageEdges": Export(
        "libpages", "listPageEdges",
        "edges outermost width height lists counts",
        "P P i i P P",
    ),
    "makeSkewTables": Export(
        "libpages", "makeSkewTables",
        "tables",
        "P",
    ),
    "judgeLetters": Export(
        "libpages", "judgeLetters",
        "tally coarseReach",
        "P i",
    ),
    "voteCoarsely": Export(
        "libpages", "voteCoarsely",
        "lists counts withRuled tables tally",
        "P P I P P",
    ),
    "voteFinely": Export(
        "libpages", "voteFinely",
        "lists counts tables tally coarseReach bins pageProfiles",
        "P P P P i i P",
    ),
    "reportEnergies": Export(
        "libpages", "reportEnergies",
        "tally pageProfiles bins report",
        "P P i P",
    ),
    "findPaper": Export(
        "libpages", "findPaper",
        "source image paper",
        "P 56s P",
    ),
    "turnPixels": Export(
        "libpages", "turnPixels",
        "source image turn paper out",
        "P 56s 56s P P",
    ),
    "turnBytes": Export(
        "libpages", "turnBytes",
        "source image turn paper out",
        "P 56s 56s P P",
    ),
}


def find_outermost_edges(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    edges: Pointer, width: int, height: int, outermost: Pointer,
) -> None:
    """Launch: (w / kPageThreads, h / 32) of kPageThreads. Needs: 2 (w + h) zeroed words."""
    run.launch(EXPORTS["findOutermostEdges"], grid, block, shared, [
        edges, width, height, outermost,
    ])


def list_page_edges(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    edges: Pointer, outermost: Pointer, width: int, height: int, lists: Pointer,
    counts: Pointer,
) -> None:
    """Launch: (w / kPageTile, h / 16) of kPageThreads. Needs: room for kPageTile x kPageTile
    edges, and zeroed counts, for each tile."""
    run.launch(EXPORTS["listPageEdges"], grid, block, shared, [
        edges, outermost, width, height, lists, counts,
    ])


def make_skew_tables(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    tables: Pointer,
) -> None:
    """Launch: kFineTurn / kPageThreads of kPageThreads. Needs: the tables out."""
    run.launch(EXPORTS["makeSkewTables"], grid, block, shared, [
        tables,
    ])


def judge_letters(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    tally: Pointer, coarse_reach: int,
) -> None:
    """Launch: 1 of 32. Needs: the letters' energies."""
    run.launch(EXPORTS["judgeLetters"], grid, block, shared, [
        tally, coarse_reach,
    ])


def vote_coarsely(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    lists: Pointer, counts: Pointer, with_ruled: int, tables: Pointer, tally: Pointer,
) -> None:
    """Launch: (w / kPageTile, h / kPageTile, kCoarseAngles / 32) of kPageThreads. Needs: a
    tally that started as zeros."""
    run.launch(EXPORTS["voteCoarsely"], grid, block, shared, [
        lists, counts, with_ruled, tables, tally,
    ])


def vote_finely(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    lists: Pointer, counts: Pointer, tables: Pointer, tally: Pointer, coarse_reach: int,
    bins: int, page_profiles: Pointer,
) -> None:
    """Launch: (w / kPageTile, h / kPageTile, kFineAngles / 32) of kPageThreads. Needs: zeroed
    page profiles of [kFineAngles / 32][bins][32]."""
    run.launch(EXPORTS["voteFinely"], grid, block, shared, [
        lists, counts, tables, tally, coarse_reach, bins, page_profiles,
    ])


def report_energies(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    tally: Pointer, page_profiles: Pointer, bins: int, report: Pointer,
) -> None:
    """Launch: kFineAngles / 32 of 1024. Needs: a report of one SkewEnergies."""
    run.launch(EXPORTS["reportEnergies"], grid, block, shared, [
        tally, page_profiles, bins, report,
    ])


def find_paper(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    source: Pointer, image: ImageLayout, paper: Pointer,
) -> None:
    """Launch: 1 of kSampleThreads. Needs: a double out for each channel."""
    run.launch(EXPORTS["findPaper"], grid, block, shared, [
        source, record(image, IMAGE_LAYOUT), paper,
    ])


def turn_pixels(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    source: Pointer, image: ImageLayout, turn: Turn, paper: Pointer, out: Pointer,
) -> None:
    """Launch: (outWidth / 32, outHeight / 4) of (32, 4). Needs: elements aligned to their
    size; a packed result of the same type; a double of paper for each channel."""
    run.launch(EXPORTS["turnPixels"], grid, block, shared, [
        source, record(image, IMAGE_LAYOUT), record(turn, TURN), paper, out,
    ])


def turn_bytes(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    source: Pointer, image: ImageLayout, turn: Turn, paper: Pointer, out: Pointer,
) -> None:
    """Launch: (outWidth / 128, outHeight / kTurnRows) of 128. Needs: bytes with no alpha; a
    packed result; a double of paper for each channel."""
    run.launch(EXPORTS["turnBytes"], grid, block, shared, [
        source, record(image, IMAGE_LAYOUT), record(turn, TURN), paper, out,
    ])
