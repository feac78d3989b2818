"""The standard Hough transform: compact, vote, find peaks, select and rank, with one wait."""

from typing import TypedDict

import numpy as np

from pyhough import observe
from pyhough.core.convert import as_mask
from pyhough.core.grids import blocks
from pyhough.core.records import LINE, Detection, Lines
from pyhough.driver.array import DeviceArray
from pyhough.jobs.filters import gpu as filters
from pyhough.jobs.hough import peaks
from pyhough.jobs.hough.plan import Grid, Search
from pyhough.kernels import libhough
from pyhough.kernels.common import CHUNK
from pyhough.kernels.libhough import COMPACT_COLUMNS, COMPACT_THREADS, TILE_SIDE, VOTE_THREADS
from pyhough.runtime.queue import Queue
from pyhough.runtime.run import Run

_VOTE_ANGLES = (
    libhough.vote1_angles,
    libhough.vote2_angles,
    libhough.vote3_angles,
    libhough.vote4_angles,
    libhough.vote5_angles,
    libhough.vote6_angles,
    libhough.vote7_angles,
    libhough.vote8_angles,
)
_THREADS = 256
_MOST_RANKED = 16384  # ranking is quadratic, so a longer list is sorted by merging


class _Geometry(TypedDict):
    radii: int
    rho_step: float
    min_theta: float
    theta_step: float
    width: int
    height: int


def _geometry(grid: Grid) -> _Geometry:
    return _Geometry(
        radii=grid.radii,
        rho_step=grid.rho,
        min_theta=grid.min_theta,
        theta_step=grid.theta,
        width=grid.width,
        height=grid.height,
    )


def _vote(
    queue: Queue, mask: DeviceArray, grid: Grid, table: DeviceArray
) -> tuple[DeviceArray, DeviceArray]:
    """The trimmed accumulator, and the tally."""
    mask = as_mask(queue, mask)
    height, width = mask.shape
    tally = queue.scratch("tally", libhough.TALLY_BYTES, np.uint8)
    points = queue.scratch("points", height * width, np.uint32)
    accumulator = queue.scratch("accumulator", (grid.angles, grid.span), np.uint32)

    queue.zero(tally)
    tiles = blocks(width + CHUNK - 1, COMPACT_COLUMNS), blocks(height, TILE_SIDE)
    libhough.compact_edges(
        queue,
        tiles,
        COMPACT_THREADS,
        mask=mask,
        pitch=mask.strides[0],
        width=width,
        height=height,
        points=points,
        tally=tally,
        accumulator=accumulator,
        cell_quads=accumulator.size // 4,
    )

    voters = queue.device.multiprocessors
    shared_cells = queue.device.shared_per_block // 16 * 4
    if rows := min(len(_VOTE_ANGLES), shared_cells // grid.span):
        _VOTE_ANGLES[rows - 1](
            queue,
            voters,
            VOTE_THREADS,
            shared=4 * rows * grid.span,
            points=points,
            tally=tally,
            table=table,
            angles=grid.angles,
            span=grid.span,
            accumulator=accumulator,
        )
    else:
        libhough.vote_windows(
            queue,
            voters,
            VOTE_THREADS,
            shared=4 * shared_cells,
            points=points,
            tally=tally,
            table=table,
            angles=grid.angles,
            span=grid.span,
            accumulator=accumulator,
            window=shared_cells,
        )
    return accumulator, tally


def accumulator(queue: Queue, mask: DeviceArray, grid: Grid, votes: DeviceArray) -> None:
    table = queue.table("angles", grid.table)
    trimmed, _ = _vote(queue, mask, grid, table)
    libhough.spread_accumulator(
        queue,
        blocks(votes.size, _THREADS),
        _THREADS,
        accumulator=trimmed,
        table=table,
        angles=grid.angles,
        span=grid.span,
        radii=grid.radii,
        votes=votes,
    )


def _edge_mask(queue: Queue, image: DeviceArray, threshold: float) -> DeviceArray:
    gray = queue.scratch("gray", image.shape[:2], np.uint8)
    filters.gray(queue, image, "bt601", gray)
    queue.stage("gray", gray)
    edge = queue.scratch("edge", image.shape[:2], np.uint8)
    filters.edges(queue, gray, threshold, edge)
    queue.stage("edge", edge)
    return edge


def _find_peaks(queue: Queue, mask: DeviceArray, search: Search) -> tuple[DeviceArray, DeviceArray]:
    """The keys of the peaks that may be wanted, in no order, and the tally."""
    if search.edge_threshold is not None:
        mask = _edge_mask(queue, mask, search.edge_threshold)
    grid = search.grid
    table = queue.table("angles", grid.table)
    accumulator, tally = _vote(queue, mask, grid, table)
    queue.stage("accumulator", accumulator, grid.untrimmed)

    keys = queue.scratch("peaks", accumulator.size // 2, np.uint64)  # no two neighbours are peaks
    searchers = min(blocks(accumulator.size // 4, _THREADS), queue.device.resident_blocks(_THREADS))
    libhough.find_peaks(
        queue,
        searchers,
        _THREADS,
        accumulator=accumulator,
        table=table,
        angles=grid.angles,
        span=grid.span,
        radii=grid.radii,
        threshold=search.threshold,
        tally=tally,
        peaks=keys,
    )
    if search.max_lines is not None:
        keys = peaks.select(queue, keys, tally, search.max_lines)
    return keys, tally


def _reported_lines(search: Search) -> int:
    return min(search.max_lines or _MOST_RANKED, _MOST_RANKED)


def report_bytes(search: Search) -> int:
    return peaks.report_bytes(_reported_lines(search))


def find_lines(queue: Queue, mask: DeviceArray, search: Search, report: DeviceArray) -> None:
    keys, tally = _find_peaks(queue, mask, search)
    libhough.rank_lines(
        queue,
        queue.device.resident_blocks(_THREADS) // 2,
        _THREADS,
        keys=keys,
        tally=tally,
        was_selected=search.max_lines is not None,
        capacity=_MOST_RANKED,
        wanted=_reported_lines(search),
        report=report,
        **_geometry(search.grid),
    )


def _sort_long_list(run: Run, mask: DeviceArray, search: Search, count: int) -> Lines:
    """Find the `count` peaks again, since the first search's scratch is not kept."""
    keys, _ = _find_peaks(run, mask, search)
    spare = run.scratch("merged", count, np.uint64)
    for doubling in range((count - 1).bit_length()):
        libhough.merge_runs(
            run,
            blocks(count, _THREADS),
            _THREADS,
            keys=keys,
            count=count,
            run_length=1 << doubling,
            merged=spare,
        )
        keys, spare = spare, keys
    count = min(count, search.max_lines or count)
    lines = run.scratch("lines", count, LINE)
    libhough.describe_lines(
        run,
        blocks(count, _THREADS),
        _THREADS,
        keys=keys,
        count=count,
        lines=lines,
        **_geometry(search.grid),
    )
    return run.download(lines)


def read_lines(run: Run, mask: DeviceArray, search: Search, report: DeviceArray) -> Detection:
    edges, best_votes, count = peaks.read_header(run, report)
    if count <= _MOST_RANKED:
        lines = peaks.read_lines(run, report, min(count, search.max_lines or count))
    else:
        lines = _sort_long_list(run, mask, search, count)
    observe.stage("lines", lambda: lines)
    return Detection(lines, edges, best_votes)
