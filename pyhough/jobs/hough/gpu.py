"""The standard Hough transform: compact, vote, find peaks, select and rank, with one sync."""

import numpy as np

from pyhough import observe
from pyhough.core.convert import as_mask
from pyhough.core.grids import blocks
from pyhough.core.records import LINE, Detection, Lines
from pyhough.driver.array import DeviceArray
from pyhough.driver.library import Export
from pyhough.jobs.filters import gpu as filters
from pyhough.jobs.hough import peaks
from pyhough.jobs.hough.plan import Grid
from pyhough.runtime.run import Run

_VOTING = (
    "const u32* points, const Tally* tally, const Angle* table, u32 angles, u32 span, "
    "u32* accumulator"
)
_TRIMMED = "const u32* accumulator, const Angle* table, u32 angles, u32 span, u32 radii"
_GEOMETRY = "u32 radii, float rhoStep, float minTheta, float thetaStep, i32 width, i32 height"
COMPACT_EDGES = Export(
    "libhough",
    "compactEdges",
    "const u8* mask, i64 pitch, i32 width, i32 height, u32* points, Tally* tally, "
    "uint4* accumulator, u32 cellQuads",
)
VOTE_ANGLES = {n: Export("libhough", f"vote{n}Angles", _VOTING) for n in range(1, 9)}
VOTE_WINDOWS = Export("libhough", "voteWindows", f"{_VOTING}, u32 window")
FIND_PEAKS = Export("libhough", "findPeaks", f"{_TRIMMED}, u32 threshold, Tally* tally, u64* peaks")
SPREAD_ACCUMULATOR = Export("libhough", "spreadAccumulator", f"{_TRIMMED}, u32* votes")
RANK_LINES = Export(
    "libhough",
    "rankLines",
    "const u64* keys, const Tally* tally, u32 wasSelected, u32 capacity, u32 wanted, "
    f"{_GEOMETRY}, Report* report",
)
MERGE_RUNS = Export(
    "libhough", "mergeRuns", "const u64* keys, u32 count, u32 runLength, u64* merged"
)
DESCRIBE_LINES = Export(
    "libhough", "describeLines", f"const u64* keys, u32 count, {_GEOMETRY}, Line* lines"
)
_THREADS = 256


def _geometry(grid: Grid) -> tuple[float, ...]:
    return grid.radii, grid.rho, grid.min_theta, grid.theta, grid.width, grid.height


def _vote(
    run: Run, mask: DeviceArray, table: DeviceArray, grid: Grid
) -> tuple[DeviceArray, DeviceArray]:
    mask = as_mask(run, mask)
    height, width = mask.shape
    tally = run.scratch("tally", peaks.TALLY_WORDS, np.uint32)
    points = run.scratch("points", height * width, np.uint32)
    accumulator = run.scratch("accumulator", (grid.angles, grid.span), np.uint32)

    run.zero(tally)
    run.launch(
        COMPACT_EDGES, (blocks(width + 15, 256), blocks(height, 32)), _THREADS,
        mask, mask.strides[0], width, height, points, tally, accumulator, accumulator.size // 4,
    )  # fmt: skip

    voting = points, tally, table, grid.angles, grid.span, accumulator
    voters, room = run.device.multiprocessors, run.device.shared_per_block // 16 * 4
    if grid.span <= room:
        rows = min(len(VOTE_ANGLES), room // grid.span)
        run.launch(VOTE_ANGLES[rows], voters, 1024, *voting, shared=4 * rows * grid.span)
    else:
        run.launch(VOTE_WINDOWS, voters, 1024, *voting, room, shared=4 * room)
    return accumulator, tally


def accumulator(run: Run, mask: DeviceArray, grid: Grid, votes: DeviceArray) -> None:
    table = run.table("angles", grid.table)
    trimmed, _ = _vote(run, mask, table, grid)
    run.launch(
        SPREAD_ACCUMULATOR, blocks(votes.size, _THREADS), _THREADS,
        trimmed, table, grid.angles, grid.span, grid.radii, votes,
    )  # fmt: skip


def _peak_list(run: Run, name: str, grid: Grid) -> DeviceArray:
    # No two cells side by side are both peaks.
    return run.scratch(name, grid.angles * grid.span // 2, np.uint64)


def _find(
    run: Run,
    mask: DeviceArray,
    table: DeviceArray,
    report: DeviceArray,
    grid: Grid,
    threshold: int,
    max_lines: int | None,
) -> None:
    accumulator, tally = _vote(run, mask, table, grid)
    observe.stage("accumulator", lambda: grid.untrimmed(run.download(accumulator)))

    keys = _peak_list(run, "peaks", grid)
    searchers = min(blocks(accumulator.size // 4, _THREADS), run.device.resident_blocks(_THREADS))
    run.launch(
        FIND_PEAKS, searchers, _THREADS,
        accumulator, table, grid.angles, grid.span, grid.radii, threshold, tally, keys,
    )  # fmt: skip
    if max_lines is not None:
        keys = peaks.select(run, keys, tally, max_lines)
    run.launch(
        RANK_LINES, run.device.resident_blocks(_THREADS) // 2, _THREADS,
        keys, tally, max_lines is not None, peaks.REPORT_LINES, max_lines or peaks.REPORT_LINES,
        *_geometry(grid), report,
    )  # fmt: skip


def _sort_long_list(run: Run, grid: Grid, count: int, max_lines: int | None) -> Lines:
    keys = _peak_list(run, "peaks" if max_lines is None else "selected", grid)
    spare = run.scratch("merged", count, np.uint64)
    for doubling in range((count - 1).bit_length()):
        run.launch(MERGE_RUNS, blocks(count, _THREADS), _THREADS, keys, count, 1 << doubling, spare)
        keys, spare = spare, keys
    count = min(count, max_lines or count)
    lines = run.scratch("lines", count, LINE)
    run.launch(
        DESCRIBE_LINES, blocks(count, _THREADS), _THREADS, keys, count, *_geometry(grid), lines
    )
    return run.download(lines)


def lines_in_mask(
    run: Run, mask: DeviceArray, grid: Grid, threshold: int, max_lines: int | None
) -> Detection:
    table, report = run.table("angles", grid.table), peaks.report_mailbox(run)
    run.replay(_find, mask, table, report, grid, threshold, max_lines)
    edges, best_votes, count = peaks.read_header(run, report)
    if count <= peaks.REPORT_LINES:
        lines = peaks.read_lines(run, report, min(count, max_lines or count))
    else:
        lines = _sort_long_list(run, grid, count, max_lines)
    observe.stage("lines", lambda: lines)
    return Detection(lines, edges, best_votes)


def lines_in_image(
    run: Run,
    image: DeviceArray,
    edge_threshold: float,
    grid: Grid,
    threshold: int,
    max_lines: int | None,
) -> Detection:
    gray = run.scratch("gray", image.shape[:2], np.uint8)
    edge = run.scratch("edge", image.shape[:2], np.uint8)
    filters.gray(run, image, "bt601", gray)
    run.stage("gray", gray)
    filters.edges(run, gray, edge_threshold, edge)
    run.stage("edge", edge)
    return lines_in_mask(run, edge, grid, threshold, max_lines)
