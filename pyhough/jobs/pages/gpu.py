"""Pages: the skew from edges and two rounds of votes, with one wait; and the turn."""

import numpy as np

from pyhough.arrays.array import DeviceArray
from pyhough.engine.convert import as_pixels, layout_of, region_arguments
from pyhough.engine.grids import blocks
from pyhough.engine.queue import Queue, zeroed
from pyhough.jobs.edges.gpu_edge_map import map_edges
from pyhough.jobs.pages.plan import Plan, as_table, judged, turns_in_integers
from pyhough.jobs.records import Detection
from pyhough.kernels import libpages
from pyhough.kernels.common import SAMPLE_THREADS, WARP
from pyhough.kernels.liblines import EDGE_TALLY_BYTES
from pyhough.kernels.libpages import (
    COARSE_ANGLES,
    FINE_ANGLES,
    PAGE_THREADS,
    PAGE_TILE,
    Turn,
)

_TURN_BLOCK = 32, 4


def turn(
    queue: Queue, image: DeviceArray, turn: Turn, fill: tuple[float, ...] | None, out: DeviceArray
) -> None:
    layout = layout_of(image[None])
    if fill:
        paper = queue.table("fill", as_table(fill))
    else:
        paper = queue.scratch("paper", layout.channels, np.float64)
        libpages.find_paper(queue, 1, SAMPLE_THREADS, source=image, image=layout, paper=paper)
    launch, (across, down), threads = libpages.turn_pixels, _TURN_BLOCK, _TURN_BLOCK
    if turns_in_integers(image.dtype, layout.channels):
        launch, across, down, threads = libpages.turn_bytes, 128, libpages.TURN_ROWS, (128, 1)
    grid = blocks(turn.out_width, across), blocks(turn.out_height, down)
    launch(queue, grid, threads, source=image, image=layout, turn=turn, paper=paper, out=out)


def measure(queue: Queue, image: DeviceArray, plan: Plan, report: DeviceArray) -> None:
    pixels = as_pixels(queue, image[None])[0]
    if plan.squaring:
        squared = queue.scratch("squared", (*plan.squaring[:2], *pixels.shape[2:]), np.uint8)
        turn(queue, pixels, plan.squaring, None, squared)
        pixels = squared
    height, width, reach = plan.working.height, plan.working.width, plan.coarse_reach
    tiles = blocks(width, PAGE_TILE), blocks(height, PAGE_TILE)
    edge_tally, tally, counts, outermost, profiles = zeroed(
        queue,
        EDGE_TALLY_BYTES,
        libpages.SKEW_TALLY_BYTES,
        libpages.TILE_COUNTS_BYTES * tiles[0] * tiles[1],
        4 * 2 * (width + height),
        4 * plan.bins * FINE_ANGLES,
    )

    tables = queue.scratch("tables", libpages.SKEW_TABLES_BYTES, np.uint8)
    libpages.make_skew_tables(
        queue, blocks(libpages.FINE_TURN, PAGE_THREADS), PAGE_THREADS, tables=tables
    )
    _, edges = map_edges(queue, pixels, plan.working, region_arguments(queue, None), edge_tally)
    libpages.find_outermost_edges(
        queue, (blocks(width, PAGE_THREADS), blocks(height, WARP)), PAGE_THREADS,
        edges=edges, width=width, height=height, outermost=outermost,
    )  # fmt: skip
    lists = queue.scratch("lists", (*tiles, PAGE_TILE**2), np.uint32)
    libpages.list_page_edges(
        queue, (tiles[0], blocks(height, 16)), PAGE_THREADS,
        edges=edges, outermost=outermost, width=width, height=height, lists=lists, counts=counts,
    )  # fmt: skip

    for with_ruled in False, True:
        libpages.vote_coarsely(
            queue, (*tiles, blocks(COARSE_ANGLES, WARP)), PAGE_THREADS,
            lists=lists, counts=counts, with_ruled=with_ruled, tables=tables, tally=tally,
        )  # fmt: skip
        if not with_ruled:
            queue.stage("energy", tally, lambda content: content.view(np.int64)[:COARSE_ANGLES])
            libpages.judge_letters(queue, 1, WARP, tally=tally, coarse_reach=reach)
    libpages.vote_finely(
        queue, (*tiles, FINE_ANGLES // WARP), PAGE_THREADS,
        lists=lists, counts=counts, tables=tables, tally=tally, coarse_reach=reach, bins=plan.bins,
        page_profiles=profiles,
    )  # fmt: skip
    libpages.report_energies(
        queue, FINE_ANGLES // WARP, 1024,
        tally=tally, page_profiles=profiles, bins=plan.bins, report=report,
    )  # fmt: skip


def report_bytes(images: int, plan: Plan) -> int:
    return libpages.SKEW_ENERGIES.itemsize


def read_skew(content: memoryview, images: int, plan: Plan) -> list[Detection]:
    energies = np.frombuffer(content, libpages.SKEW_ENERGIES)
    return [judged(each["coarse"].view("i8"), each["fine"].view("i8"), plan) for each in energies]
