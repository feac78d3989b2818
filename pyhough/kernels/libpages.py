"""libpages's constants and launchers. `make generate` writes this file from cuda/."""

from pyhough.kernels import Export, Launcher, Pointer, Sizes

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

EXPORTS = {
    "findOutermostEdges": Export(
        "libpages", "findOutermostEdges",
        "const uint2* edges, const u32* count, i32 width, i32 height, u32* outermost",
    ),
    "listPageEdges": Export(
        "libpages", "listPageEdges",
        "const Edge* edgeMap, u32* outermost, const SkewTables* tables, i32 width, i32 height, "
        "PageEdge* lists, u32* counts",
    ),
    "voteCoarsely": Export(
        "libpages", "voteCoarsely",
        "const PageEdge* lists, const u32* counts, const SkewTables* tables, SkewTally* tally",
    ),
    "voteFinely": Export(
        "libpages", "voteFinely",
        "const PageEdge* lists, const u32* counts, const SkewTables* tables, "
        "const SkewTally* tally, i32 coarseReach, i32 bins, i32* pageProfiles",
    ),
    "reportEnergies": Export(
        "libpages", "reportEnergies",
        "const SkewTally* tally, const i32* pageProfiles, i32 bins, SkewTally* report",
    ),
    "findPaper": Export(
        "libpages", "findPaper",
        "const u8* source, i64 strideY, i64 strideX, i64 strideChannel, u32 channels, u32 kind, "
        "u32 size, i32 width, i32 height, double* paper",
    ),
    "turnPixels": Export(
        "libpages", "turnPixels",
        "const u8* source, i64 strideY, i64 strideX, i64 strideChannel, u32 channels, u32 kind, "
        "u32 size, i32 width, i32 height, i64 originX, i64 originY, i64 xPerX, i64 xPerY, "
        "i64 yPerX, i64 yPerY, const double* paper, u8* out, i32 outWidth, i32 outHeight",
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
    source: Pointer, stride_y: int, stride_x: int, stride_channel: int, channels: int,
    kind: int, size: int, width: int, height: int, paper: Pointer,
) -> None:
    """Launch: 1 of kSampleThreads. Needs: a double out for each channel."""
    run.launch(EXPORTS["findPaper"], grid, block, shared, [
        source, stride_y, stride_x, stride_channel, channels, kind, size, width, height,
        paper,
    ])


def turn_pixels(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    source: Pointer, stride_y: int, stride_x: int, stride_channel: int, channels: int,
    kind: int, size: int, width: int, height: int, origin_x: int, origin_y: int,
    x_per_x: int, x_per_y: int, y_per_x: int, y_per_y: int, paper: Pointer,
    out: Pointer, out_width: int, out_height: int,
) -> None:
    """Launch: (outWidth / 32, outHeight / 4) of (32, 4). Needs: elements aligned to their
    size; a packed result of the same type; a double of paper for each channel."""
    run.launch(EXPORTS["turnPixels"], grid, block, shared, [
        source, stride_y, stride_x, stride_channel, channels, kind, size, width, height,
        origin_x, origin_y, x_per_x, x_per_y, y_per_x, y_per_y, paper, out, out_width,
        out_height,
    ])
