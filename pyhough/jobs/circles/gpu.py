"""Circles: a launch for each level of the pyramid and five more, with one wait."""

from typing import NamedTuple

import numpy as np

from pyhough.arrays.array import DeviceArray
from pyhough.engine.convert import RegionArguments, as_pixels, region_arguments
from pyhough.engine.grids import blocks
from pyhough.engine.lane import Lane
from pyhough.engine.queue import Queue
from pyhough.jobs import reports
from pyhough.jobs.circles.plan import DIRECTIONS, Plan
from pyhough.jobs.records import Detection
from pyhough.kernels import libcircles
from pyhough.kernels.common import GRADIENT_SIDE, GRADIENT_THREADS
from pyhough.kernels.libcircles import CIRCLE, FOLLOW_THREADS, RIM_CANDIDATE_BYTES

_THREADS = 256
_PIXELS_FOR_A_BLOCK = 1024
_FOLLOW_WAVES = 8  # guesses differ in their cost, and small shares even that out
# Ten times what photos need. An image with more is done again, with as much room as it takes.
_PIXELS_FOR_A_CENTRE, _PIXELS_FOR_A_CANDIDATE, _SPARE_ROOM = 8, 64, 256
_REPORT = reports.Layout(CIRCLE, most_ranked=65536)


class _Room(NamedTuple):
    centres: int
    candidates: int


def _usual_room(plan: Plan) -> _Room:
    return _Room(
        centres=plan.pixels // _PIXELS_FOR_A_CENTRE + _SPARE_ROOM,
        candidates=plan.pixels // _PIXELS_FOR_A_CANDIDATE + _SPARE_ROOM,
    )


def _grid(queue: Queue, plan: Plan, threads: int, waves: int = 1) -> tuple[int, int]:
    most = waves * queue.device.resident_blocks(threads)
    return min(blocks(plan.pixels, _PIXELS_FOR_A_BLOCK), most), threads


def _build_pyramid(
    queue: Queue, image: DeviceArray, plan: Plan, levels: DeviceArray, region: RegionArguments
) -> tuple[DeviceArray, DeviceArray]:
    """All the levels' gradients and edges."""
    grays = queue.scratch("grays", plan.pixels, np.uint16)
    gradients, crests = (
        queue.scratch(name, plan.pixels, np.uint32) for name in ("gradients", "crests")
    )
    for number, (width, height, *_) in enumerate(plan.levels.tolist()):
        libcircles.measure_level(
            queue,
            (blocks(width, GRADIENT_SIDE), blocks(height, GRADIENT_SIDE)),
            GRADIENT_THREADS,
            image=None if number else image,
            pitch=image.strides[0],
            channels=image.strides[1],
            **region,
            levels=levels,
            number=number,
            level_count=len(levels),
            grays=grays,
            gradients=gradients,
            crests=crests,
        )
    finest = crests[: image.shape[0] * image.shape[1]]
    queue.stage("edge", finest, lambda found: (found != 0).reshape(image.shape[:2]) * np.uint8(255))
    return gradients, crests


def _search(
    queue: Queue,
    image: DeviceArray,
    plan: Plan,
    region: DeviceArray | None,
    room: _Room,
    report: DeviceArray,
) -> None:
    levels = queue.table("levels", plan.levels)
    directions = queue.table("directions", DIRECTIONS)
    tally = queue.scratch("tally", libcircles.CIRCLE_TALLY_BYTES, np.uint8)
    queue.zero(tally)
    where = region_arguments(queue, region)
    gradients, crests = _build_pyramid(queue, as_pixels(queue, image[None])[0], plan, levels, where)

    centres = queue.scratch("centres", (room.centres, libcircles.CENTRE_BYTES), np.uint8)
    libcircles.vote_for_centres(
        queue,
        (plan.tiles, libcircles.OCTAVES),
        libcircles.CENTRE_THREADS,
        crests=crests,
        levels=levels,
        level_count=len(levels),
        least_radius=plan.least_guess,
        most_radius=plan.most_guess,
        room=room.centres,
        tally=tally,
        centres=centres,
    )

    keys = queue.scratch("keys", room.candidates, np.uint64)
    candidates, ranked = (
        queue.scratch(name, (room.candidates, RIM_CANDIDATE_BYTES), np.uint8)
        for name in ("candidates", "ranked")
    )
    libcircles.follow_guesses(
        queue,
        *_grid(queue, plan, FOLLOW_THREADS, _FOLLOW_WAVES),
        centres=centres,
        limits=libcircles.FollowLimits(
            room=room.centres,
            candidate_room=room.candidates,
            min_radius=plan.min_radius,
            max_radius=plan.max_radius,
        ),
        gradients=gradients,
        levels=levels,
        **where,
        directions=directions,
        tally=tally,
        keys=keys,
        candidates=candidates,
    )

    outlines = queue.scratch("outlines", (room.candidates, libcircles.OUTLINE_BYTES), np.uint8)
    fates = queue.scratch("fates", room.candidates, np.uint32)
    libcircles.rank_candidates(
        queue,
        *_grid(queue, plan, _THREADS),
        keys=keys,
        candidates=candidates,
        tally=tally,
        candidate_room=room.candidates,
        ranked=ranked,
        outlines=outlines,
        fates=fates,
    )
    libcircles.drop_repeats(
        queue,
        *_grid(queue, plan, FOLLOW_THREADS),
        ranked=ranked,
        outlines=outlines,
        directions=directions,
        candidate_room=room.candidates,
        concentric=plan.concentric,
        tally=tally,
        fates=fates,
    )
    libcircles.report_circles(
        queue,
        1,
        _THREADS,
        ranked=ranked,
        fates=fates,
        tally=tally,
        candidate_room=room.candidates,
        wanted=_REPORT.room(len(report)),
        report=report,
    )


def report_bytes(images: int, plan: Plan) -> int:
    return _REPORT.size(images, plan.max_circles)


def find_circles(
    queue: Queue,
    image: DeviceArray,
    plan: Plan,
    report: DeviceArray,
    region: DeviceArray | None = None,
) -> None:
    _search(queue, image, plan, region, _usual_room(plan), report)


def _room_for(report: memoryview, room: _Room) -> _Room:
    centres, candidates, *_ = reports.HEADER.unpack_from(report)
    return _Room(max(room.centres, centres), max(room.candidates, candidates))


def read_circles(content: memoryview, images: int, plan: Plan) -> list[Detection | None]:
    room, size = _usual_room(plan), len(content) // images
    return [
        found if _room_for(content[size * number :], room) == room else None
        for number, found in enumerate(_REPORT.read(content, images, plan.max_circles))
    ]


def find_many_circles(
    run: Lane, image: DeviceArray, plan: Plan, region: DeviceArray | None = None
) -> Detection:
    """For an image that outgrew a list or the report. Each try tells how much room it lacked."""
    room = _usual_room(plan)
    while True:
        layout = _REPORT._replace(most_ranked=room.candidates)
        report = run.scratch(
            "report", reports.HEADER.size + room.candidates * CIRCLE.itemsize, np.uint8
        )
        _search(run, image, plan, region, room, report)
        content = run.download(report).data
        needed, found = _room_for(content, room), layout.read(content, 1, plan.max_circles)[0]
        if needed == room and found:
            return found
        room = needed
