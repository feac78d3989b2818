"""The refined detector on the GPU: edges, two rounds of flanks, strokes, and faint lines."""

from typing import NamedTuple

import numpy as np

from pyhough.arrays.array import DeviceArray
from pyhough.engine.branch import Branch
from pyhough.engine.convert import RegionArguments, as_picture, region_arguments, shape_of
from pyhough.engine.grids import blocks
from pyhough.engine.queue import Queue, zeroed
from pyhough.jobs import reports
from pyhough.jobs.edges.gpu_edge_map import map_edges
from pyhough.jobs.lines.plan import Plan, chosen, too_many_lines
from pyhough.jobs.records import Detection
from pyhough.kernels import liblines as k
from pyhough.kernels.common import DIRECTIONS, SEGMENT, WARP

_THREADS = 256
_PIXELS_FOR_A_BLOCK, _MOST_BLOCKS = 512, 4096  # A busy photo has a peak for every two such blocks.
_REPORT = reports.Layout(SEGMENT, k.MOST_LINES)


class _Sums(NamedTuple):
    tally: DeviceArray
    clutter: DeviceArray
    fruitful: DeviceArray
    hidden: DeviceArray


def _new_sums(queue: Queue, plan: Plan) -> _Sums:
    cells = ((plan.height >> k.CLUTTER_SHIFT) + 3) * ((plan.width >> k.CLUTTER_SHIFT) + 3)
    sizes = 4 * cells, DIRECTIONS * plan.radii // 8, plan.small_height * plan.small_width + 1
    return _Sums(*zeroed(queue, k.LINE_TALLY_BYTES, *sizes))


def _grid(plan: Plan, items_each: int = 1) -> int:
    """Return enough blocks for the usual number of peaks or flanks. They stride over any more."""
    usual = min(blocks(plan.height * plan.width, _PIXELS_FOR_A_BLOCK), _MOST_BLOCKS)
    return blocks(usual, items_each)


def _find_flanks(
    queue: Queue, edges: DeviceArray, plan: Plan, sums: _Sums
) -> tuple[DeviceArray, DeviceArray]:
    """Return the flanks, and their supports, in which they have been gathered into strokes."""
    settings, tally, pixels = plan.settings, sums.tally, edges.size
    voters, leftovers, claims = (
        queue.scratch(name, pixels, np.uint64) for name in ("voters", "leftovers", "claims")
    )
    backed = queue.scratch("backed", pixels, np.uint32)
    peaks = queue.scratch("peaks", blocks(pixels, plan.fewest_backers), np.uint32)
    flanks = queue.scratch("flanks", (plan.flank_room, k.FLANK_BYTES), np.uint8)
    supports = queue.scratch("supports", (plan.flank_room, k.SUPPORT_BYTES), np.uint8)
    vote_threads = min(WARP * (1 + blocks(plan.radii, WARP)), k.PEAK_THREADS)
    walk_bytes = k.WALK_BYTES_PER_WORD * blocks(max(edges.shape), 32)
    scores = None
    if queue.wants("accumulator"):
        scores = queue.scratch("accumulator", (DIRECTIONS, plan.radii), np.int32)
        queue.zero(scores)

    tiles = blocks(plan.width, k.LIST_WIDTH), blocks(plan.height, k.LIST_HEIGHT)
    k.list_voters(
        queue, tiles, k.PEAK_THREADS,
        edges=edges, settings=settings, tally=tally, voters=voters, claims=claims,
    )  # fmt: skip
    for number in range(k.VOTE_ROUNDS):
        if number:
            k.list_leftovers(
                queue, _grid(plan, 4), _THREADS,
                voters=voters, backed=backed, fruitful=sums.fruitful, edges=edges,
                settings=settings, tally=tally, leftovers=leftovers,
            )  # fmt: skip
            voters, scores = leftovers, None
        k.vote_near_gradient(
            queue, k.BUCKETS, vote_threads,
            voters=voters, settings=settings, tally=tally, round=number, scores=scores,
        )  # fmt: skip
        if scores is not None:
            queue.stage("accumulator", scores)
        k.find_backed_cells(
            queue, k.BUCKETS, vote_threads,
            voters=voters, settings=settings, tally=tally, round=number, backed=backed, peaks=peaks,
        )  # fmt: skip
        k.fit_flanks(
            queue, _grid(plan, 4**number), k.FLANK_THREADS, shared=walk_bytes,
            peaks=peaks, edges=edges, settings=settings, tally=tally, round=number, claims=claims,
            fruitful=sums.fruitful, flanks=flanks,
        )  # fmt: skip
        k.settle_claims(
            queue, _grid(plan), k.FLANK_THREADS,
            flanks=flanks, edges=edges, settings=settings, tally=tally, round=number, claims=claims,
            supports=supports,
        )  # fmt: skip

    k.sum_clutter(
        queue, (blocks(plan.width, _THREADS), blocks(plan.height, 1 << k.CLUTTER_SHIFT)), _THREADS,
        edges=edges, settings=settings, clutter=sums.clutter,
    )  # fmt: skip
    k.pair_flanks(
        queue, _grid(plan, 4), k.STROKE_THREADS,
        flanks=flanks, supports=supports, edges=edges, claims=claims, clutter=sums.clutter,
        settings=settings, tally=tally,
    )  # fmt: skip
    k.gather_strokes(
        queue,
        _grid(plan, 16),
        WARP,
        flanks=flanks,
        supports=supports,
        settings=settings,
        tally=tally,
    )
    return flanks, supports


def _sum_ridges(
    queue: Queue,
    picture: DeviceArray,
    colours: DeviceArray,
    region: RegionArguments,
    plan: Plan,
    sums: _Sums,
    lines: DeviceArray,
) -> None:
    """Add the faint lines. The kernels decide on the GPU whether the picture could have any."""
    settings, tally, shape = plan.settings, sums.tally, shape_of(picture)
    height, width = plan.small_height, plan.small_width
    tiles = blocks(width, k.RIDGE_SIDE), blocks(height, k.RIDGE_SIDE)
    slopes = 2 * plan.slope_steps + 1, 2
    ridges = queue.scratch("ridges", (height, width), np.int32)
    evened = queue.scratch("evened", 2 * height * width, np.int16)
    scores = queue.scratch("scores", (*slopes, width + height + 2), np.int16)
    k.find_ridges(
        queue,
        tiles,
        k.RIDGE_THREADS,
        colours=colours,
        settings=settings,
        tally=tally,
        ridges=ridges,
    )
    k.even_ridges(
        queue, tiles, k.RIDGE_THREADS,
        ridges=ridges, hidden=sums.hidden, shape=shape, **region, settings=settings, tally=tally,
        evened=evened,
    )  # fmt: skip
    k.sum_along_lines(
        queue, slopes, k.SUM_THREADS, evened=evened, settings=settings, tally=tally, scores=scores
    )
    k.follow_ridges(
        queue, slopes, k.FAINT_THREADS,
        evened=evened, scores=scores, image=picture, shape=shape, settings=settings, tally=tally,
        lines=lines,
    )  # fmt: skip


def find_lines(
    queue: Queue,
    image: DeviceArray,
    plan: Plan,
    report: DeviceArray,
    region: DeviceArray | None = None,
) -> None:
    if region is not None:
        image, region = image[plan.window], region[plan.window]
    picture, where = as_picture(queue, image), region_arguments(queue, region)
    sums = _new_sums(queue, plan)
    settings, tally = plan.settings, sums.tally

    colours, edges = map_edges(queue, picture, plan.working, where, tally, plan.voter_spacing)
    flanks, supports = _find_flanks(queue, edges, plan, sums)
    lines = queue.scratch("lines", (plan.line_room, k.FOUND_LINE_BYTES), np.uint8)
    k.judge_strokes(
        queue, _grid(plan, 4), k.STROKE_THREADS,
        flanks=flanks, supports=supports, image=picture, shape=shape_of(picture),
        settings=settings, tally=tally, lines=lines, hidden=sums.hidden,
    )  # fmt: skip
    if plan.seeks_faint:
        _sum_ridges(queue, picture, colours, where, plan, sums, lines)

    keys = queue.scratch("keys", plan.line_room, np.uint64)
    segments = queue.scratch("segments", plan.line_room, SEGMENT)
    k.describe_found_lines(
        queue, _grid(plan, 256), _THREADS,
        lines=lines, settings=settings, tally=tally, keys=keys, segments=segments,
    )  # fmt: skip
    k.report_lines(
        queue, _grid(plan, 16), _THREADS,
        keys=keys, segments=segments, settings=settings, tally=tally,
        wanted=_REPORT.room(len(report)), report=report,
    )  # fmt: skip


def report_bytes(images: int, plan: Plan) -> int:
    return _REPORT.size(images, plan.line_room)


def read_lines(content: memoryview, images: int, plan: Plan) -> list[Detection | None]:
    return [
        found and chosen(found.records, found.edges, plan)
        for found in _REPORT.read(content, images, None)
    ]


def find_many_lines(
    branch: Branch, image: DeviceArray, plan: Plan, region: DeviceArray | None = None
) -> Detection:
    """Search an image again that had more lines than its share of a batch's report."""
    report = branch.scratch("report", report_bytes(1, plan), np.uint8)
    find_lines(branch, image, plan, report, region)
    (found,) = read_lines(branch.download(report).data, 1, plan)
    if found is None:
        raise too_many_lines()
    return found
