"""Pages: the skew from edges and two rounds of votes, with one wait; and the turn."""

import numpy as np

from pyhough.core.convert import as_pixels, image_arguments
from pyhough.core.grids import blocks
from pyhough.core.records import Detection
from pyhough.driver.array import DeviceArray
from pyhough.jobs.lines.gpu_edges import Edges, find_edges
from pyhough.jobs.pages.plan import TABLES, Plan, Turn, as_table, judged
from pyhough.kernels import libpages
from pyhough.kernels.common import SAMPLE_THREADS, WARP
from pyhough.kernels.libpages import (
    COARSE_ANGLES,
    FINE_ANGLES,
    PAGE_THREADS,
    PAGE_TILE,
    SKEW_TALLY_BYTES,
)
from pyhough.runtime.queue import Queue

_THREADS, _TURN_BLOCK = 256, (32, 4)
_PIXELS_FOR_A_THREAD = 8  # of which one may be an edge


def turn(queue: Queue, image: DeviceArray, turn: Turn, out: DeviceArray) -> None:
    source, height = image_arguments(image[None]), image.shape[0]
    if turn.fill:
        paper = queue.table("fill", as_table(turn.fill))
    else:
        paper = queue.scratch("paper", source["channels"], np.float64)
        libpages.find_paper(queue, 1, SAMPLE_THREADS, **source, height=height, paper=paper)
    libpages.turn_pixels(
        queue,
        (blocks(turn.width, _TURN_BLOCK[0]), blocks(turn.height, _TURN_BLOCK[1])),
        _TURN_BLOCK,
        **source,
        height=height,
        origin_x=turn.origin_x,
        origin_y=turn.origin_y,
        x_per_x=turn.x_per_x,
        x_per_y=turn.x_per_y,
        y_per_x=turn.y_per_x,
        y_per_y=turn.y_per_y,
        paper=paper,
        out=out,
        out_width=turn.width,
        out_height=turn.height,
    )


def _list_edges(
    queue: Queue, edges: Edges, tables: DeviceArray, outermost: DeviceArray
) -> tuple[DeviceArray, DeviceArray]:
    """Each tile's list, and their lengths."""
    height, width = edges.map.shape
    grid = min(
        blocks(height * width, _PIXELS_FOR_A_THREAD * _THREADS),
        queue.device.resident_blocks(_THREADS),
    )
    libpages.find_outermost_edges(
        queue,
        grid,
        _THREADS,
        edges=edges.list,
        count=edges.tally,
        width=width,
        height=height,
        outermost=outermost,
    )
    tiles = blocks(width, PAGE_TILE), blocks(height, PAGE_TILE)
    lists = queue.scratch("lists", (*tiles, PAGE_TILE**2), np.uint32)
    counts = queue.scratch("counts", tiles, np.uint32)
    libpages.list_page_edges(
        queue,
        tiles,
        PAGE_THREADS,
        edge_map=edges.map,
        outermost=outermost,
        tables=tables,
        width=width,
        height=height,
        lists=lists,
        counts=counts,
    )
    return lists, counts


def measure(queue: Queue, image: DeviceArray, plan: Plan, report: DeviceArray) -> None:
    pixels = as_pixels(queue, image[None])[0]
    if plan.squaring:
        squared = queue.scratch("squared", (*plan.squaring[:2], *pixels.shape[2:]), np.uint8)
        turn(queue, pixels, plan.squaring, squared)
        pixels = squared
    edges = find_edges(queue, pixels, plan.working)
    tables = queue.table("tables", TABLES)

    # One fill clears all three.
    sizes = SKEW_TALLY_BYTES // 4, 2 * plan.bins * FINE_ANGLES, 2 * sum(edges.map.shape)
    sums = queue.scratch("sums", sum(sizes), np.int32)
    queue.zero(sums)
    tally, profiles, outermost = sums[: sizes[0]], sums[sizes[0] : -sizes[2]], sums[-sizes[2] :]

    lists, counts = _list_edges(queue, edges, tables, outermost)
    libpages.vote_coarsely(
        queue,
        (*counts.shape, blocks(COARSE_ANGLES, WARP)),
        PAGE_THREADS,
        lists=lists,
        counts=counts,
        tables=tables,
        tally=tally,
    )
    queue.stage("energy", tally, lambda words: words.view(np.int64)[:COARSE_ANGLES])
    libpages.vote_finely(
        queue,
        (*counts.shape, 2 * FINE_ANGLES // WARP),
        PAGE_THREADS,
        lists=lists,
        counts=counts,
        tables=tables,
        tally=tally,
        coarse_reach=plan.coarse_reach,
        bins=plan.bins,
        page_profiles=profiles,
    )
    libpages.report_energies(
        queue,
        FINE_ANGLES // WARP,
        1024,
        tally=tally,
        page_profiles=profiles,
        bins=plan.bins,
        report=report,
    )


def report_bytes(images: int, plan: Plan) -> int:
    return SKEW_TALLY_BYTES


def read_skew(report: memoryview, plan: Plan) -> Detection:
    energies = np.frombuffer(report, np.int64)
    return judged(energies[:COARSE_ANGLES], energies[COARSE_ANGLES:], plan)
