"""Pages: the skew from edges and two rounds of votes, with one wait; and the turn."""

import numpy as np

from pyhough.arrays.array import DeviceArray
from pyhough.engine.convert import as_pixels, layout_of
from pyhough.engine.grids import blocks
from pyhough.engine.queue import Queue
from pyhough.jobs.edges.gpu_crests import Edges, find_edges
from pyhough.jobs.pages.plan import TABLES, Plan, as_table, judged
from pyhough.jobs.records import Detection
from pyhough.kernels import libpages
from pyhough.kernels.common import SAMPLE_THREADS, WARP
from pyhough.kernels.libpages import (
    COARSE_ANGLES,
    FINE_ANGLES,
    PAGE_THREADS,
    PAGE_TILE,
    SKEW_TALLY_BYTES,
    Turn,
)

_THREADS, _TURN_BLOCK = 256, (32, 4)
_PIXELS_FOR_A_THREAD = 8  # of which one may be an edge


def turn(
    queue: Queue, image: DeviceArray, turn: Turn, fill: tuple[float, ...] | None, out: DeviceArray
) -> None:
    layout = layout_of(image[None])
    if fill:
        paper = queue.table("fill", as_table(fill))
    else:
        paper = queue.scratch("paper", layout.channels, np.float64)
        libpages.find_paper(queue, 1, SAMPLE_THREADS, source=image, image=layout, paper=paper)
    libpages.turn_pixels(
        queue,
        (blocks(turn.out_width, _TURN_BLOCK[0]), blocks(turn.out_height, _TURN_BLOCK[1])),
        _TURN_BLOCK,
        source=image,
        image=layout,
        turn=turn,
        paper=paper,
        out=out,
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
        turn(queue, pixels, plan.squaring, None, squared)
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


def read_skew(content: memoryview, images: int, plan: Plan) -> list[Detection]:
    energies = np.frombuffer(content, libpages.SKEW_TALLY)
    return [judged(each["coarse"].view("i8"), each["fine"].view("i8"), plan) for each in energies]
