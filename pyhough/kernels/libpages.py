"""libpages's constants and launchers. `make generate` writes this file from cuda/."""

from typing import NamedTuple

from pyhough.kernels import Export, Launcher, Pointer, Sizes, record, struct_type
from pyhough.kernels.common import IMAGE_LAYOUT, ImageLayout

PAGE_TILE = 128
PAGE_THREADS = 256
TILE_BINS = 192
COARSE_ANGLES = 360
FINE_PER_COARSE = 10
FINE_ANGLES = 64
FINE_TURN = 7200
RIM_SHARE = 40
COSINE_BITS = 18
PLACE_BITS = 32
PHASE_BITS = 8
PAPER_PERCENTILE = 75
THIN_STROKE_PIXELS = 4
EDGE_BYTES = 4
PAGE_EDGE_BYTES = 4
SKEW_TABLES_BYTES = 31680
SKEW_TALLY_BYTES = 3392

SKEW_TABLES = struct_type(31680, [
    ("cosines", "i", 7200), ("weights", "i", 720),
])

SKEW_TALLY = struct_type(3392, [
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
        "edges count width height outermost",
        "P P i i P",
    ),
    "listPageEdges": Export(
        "libpages", "listPageEdges",
        "edgeMap outermost tables width height lists counts",
        "P P P i i P P",
    ),
    "voteCoarsely": Export(
        "libpages", "voteCoarsely",
        "lists counts tables tally",
        "P P P P",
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
}


def find_outermost_edges(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    edges: Pointer, count: Pointer, width: int, height: int, outermost: Pointer,
) -> None:
    """Launch: any of 256. Needs: keepStrongEdges's list, and its tally, which starts with the
    length; 2 (w + h) zeroed words."""
    run.launch(EXPORTS["findOutermostEdges"], grid, block, shared, [
        edges, count, width, height, outermost,
    ])


def list_page_edges(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    edge_map: Pointer, outermost: Pointer, tables: Pointer, width: int, height: int,
    lists: Pointer, counts: Pointer,
) -> None:
    """Launch: (w / kPageTile, h / kPageTile) of kPageThreads. Needs: room for kPageTile x
    kPageTile edges, and a count, for each tile."""
    run.launch(EXPORTS["listPageEdges"], grid, block, shared, [
        edge_map, outermost, tables, width, height, lists, counts,
    ])


def vote_coarsely(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    lists: Pointer, counts: Pointer, tables: Pointer, tally: Pointer,
) -> None:
    """Launch: (w / kPageTile, h / kPageTile, kCoarseAngles / 32) of kPageThreads. Needs: a
    zeroed tally."""
    run.launch(EXPORTS["voteCoarsely"], grid, block, shared, [
        lists, counts, tables, tally,
    ])


def vote_finely(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    lists: Pointer, counts: Pointer, tables: Pointer, tally: Pointer, coarse_reach: int,
    bins: int, page_profiles: Pointer,
) -> None:
    """Launch: (w / kPageTile, h / kPageTile, 2 x kFineAngles / 32) of kPageThreads. Needs:
    zeroed page profiles of [kFineAngles / 32][2][bins][32]."""
    run.launch(EXPORTS["voteFinely"], grid, block, shared, [
        lists, counts, tables, tally, coarse_reach, bins, page_profiles,
    ])


def report_energies(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    tally: Pointer, page_profiles: Pointer, bins: int, report: Pointer,
) -> None:
    """Launch: kFineAngles / 32 of 1024. Needs: a report of one SkewTally."""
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
