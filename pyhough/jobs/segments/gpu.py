"""Segments: edges, four rounds of three launches, and the report, with one wait."""

from typing import NamedTuple, TypedDict

import numpy as np

from pyhough.arrays.array import DeviceArray
from pyhough.engine.branch import Branch
from pyhough.engine.convert import as_picture, region_arguments, shape_of
from pyhough.engine.grids import blocks
from pyhough.engine.queue import Queue
from pyhough.jobs import reports
from pyhough.jobs.records import Detection
from pyhough.jobs.segments.plan import ROUNDS, Plan, sharp_factor
from pyhough.kernels import libsegments
from pyhough.kernels.common import GRADIENT_SIDE, GRADIENT_THREADS, SAMPLE_THREADS, SEGMENT
from pyhough.kernels.libsegments import SEED_SPACING, TRACK_THREADS
from pyhough.pictures import samples

_THREADS = 256
_SEEDS_FOR_A_BLOCK = 128  # This counts the room for seeds, most of which stays empty.
_REPORT = reports.Layout(SEGMENT, most_ranked=65536)


class _Plane(TypedDict):
    """The edge map, and what tells a kernel its working size."""

    map: DeviceArray
    width: int
    height: int
    most_factor: int
    tally: DeviceArray


class _Found(NamedTuple):
    keys: DeviceArray
    lines: DeviceArray
    tally: DeviceArray


def _grid(queue: Queue, seeds: DeviceArray, threads: int) -> int:
    return min(
        blocks(len(seeds), _SEEDS_FOR_A_BLOCK * threads // TRACK_THREADS),
        queue.device.resident_blocks(threads),
    )


def _find_edges(
    queue: Queue, image: DeviceArray, region: DeviceArray | None, plane: _Plane, bids: DeviceArray
) -> DeviceArray:
    """Fill the edge map, and return the seeds from which tracks may grow."""
    height, width = image.shape[:2]
    if plane["most_factor"] > 1:
        libsegments.measure_softness(
            queue,
            blocks(samples.count(height, width), SAMPLE_THREADS),
            SAMPLE_THREADS,
            image=image,
            shape=shape_of(image),
            most_factor=plane["most_factor"],
            tally=plane["tally"],
        )
    # On every eighth row and column, no two neighbours are seeds.
    seeds = queue.scratch("seeds", (height + 8) * (width + 8) // SEED_SPACING, np.uint32)
    libsegments.find_crests(
        queue,
        (blocks(width, GRADIENT_SIDE), blocks(height, GRADIENT_SIDE)),
        GRADIENT_THREADS,
        image=image,
        shape=shape_of(image),
        **region_arguments(queue, region),
        most_factor=plane["most_factor"],
        tally=plane["tally"],
        map=plane["map"],
        bids=bids,
        seeds=seeds,
    )
    return seeds


def _stage_edges(queue: Queue, plane: _Plane) -> None:
    """Show the edge map to a debugging tool. Only the GPU knows its size, so this waits."""
    if isinstance(queue, Branch) and queue.wants("edge"):
        differences = queue.download(plane["tally"]).view(np.uint64)[
            1 - 2 * libsegments.MOST_SHRINK :
        ]
        factor = sharp_factor(differences.tolist(), plane["most_factor"])
        height, width = plane["height"] // factor, plane["width"] // factor
        working = plane["map"].reshape(-1)[: height * width].reshape(height, width)
        queue.stage("edge", working, lambda found: (found != 0) * np.uint8(255))


def _search(queue: Queue, image: DeviceArray, plan: Plan, region: DeviceArray | None) -> _Found:
    height, width = image.shape[:2]
    tally = queue.scratch("tally", libsegments.SEGMENT_TALLY_BYTES, np.uint8)
    queue.zero(tally)
    edge_map, bids = (queue.scratch(name, (height, width), np.uint32) for name in ("map", "bids"))
    plane = _Plane(
        map=edge_map, width=width, height=height, most_factor=plan.most_factor, tally=tally
    )
    picture = as_picture(queue, image)
    seeds = _find_edges(queue, picture, region, plane, bids)
    _stage_edges(queue, plane)

    awake = queue.scratch("awake", len(seeds), np.uint32)
    tracks = queue.scratch("tracks", (len(seeds), libsegments.TRACK_BYTES), np.uint8)
    winners = queue.scratch("winners", (len(seeds), libsegments.WINNER_BYTES), np.uint8)
    warps = _grid(queue, seeds, TRACK_THREADS), TRACK_THREADS
    for number, (spacing, least_support) in enumerate(ROUNDS):
        libsegments.wake_seeds(
            queue,
            _grid(queue, seeds, _THREADS),
            _THREADS,
            seeds=seeds,
            **plane,
            round=number,
            spacing=spacing,
            awake=awake,
        )
        libsegments.grow_tracks(
            queue,
            *warps,
            seeds=seeds,
            awake=awake,
            **plane,
            round=number,
            least_support=least_support,
            bids=bids,
            tracks=tracks,
        )
        libsegments.claim_edges(
            queue,
            *warps,
            tracks=tracks,
            bids=bids,
            **plane,
            round=number,
            least_merit=plan.least_merit,
            winners=winners,
        )

    keys = queue.scratch("keys", len(seeds), np.uint64)
    lines = queue.scratch("lines", len(seeds), SEGMENT)
    libsegments.describe_segments(
        queue,
        *warps,
        winners=winners,
        bids=bids,
        map=edge_map,
        image=picture,
        shape=shape_of(picture),
        most_factor=plan.most_factor,
        tally=tally,
        min_length=plan.min_length,
        keys=keys,
        lines=lines,
    )
    return _Found(keys, lines, tally)


def report_bytes(images: int, plan: Plan) -> int:
    return _REPORT.size(images, plan.max_segments)


def find_segments(
    queue: Queue,
    image: DeviceArray,
    plan: Plan,
    report: DeviceArray,
    region: DeviceArray | None = None,
) -> None:
    keys, lines, tally = _search(queue, image, plan, region)
    libsegments.rank_segments(
        queue,
        _grid(queue, keys, _THREADS),
        _THREADS,
        keys=keys,
        lines=lines,
        tally=tally,
        capacity=_REPORT.most_ranked,
        wanted=_REPORT.room(len(report)),
        report=report,
    )


def read_segments(content: memoryview, images: int, plan: Plan) -> list[Detection | None]:
    return _REPORT.read(content, images, plan.max_segments)


def find_many_segments(
    branch: Branch, image: DeviceArray, plan: Plan, region: DeviceArray | None = None
) -> Detection:
    """Search an image again that has more segments than its report holds."""
    keys, lines, tally = _search(branch, image, plan, region)
    edges, found = branch.download(tally[:8]).view(np.uint32).tolist()
    order = np.argsort(branch.download(keys[:found]))[: plan.max_segments]
    return Detection(branch.download(lines[:found])[order], edges, 0)
