"""Circles: a launch for each level of the pyramid and seven more, with one wait."""

from typing import NamedTuple

import numpy as np

from pyhough.arrays.array import DeviceArray
from pyhough.engine.branch import Branch
from pyhough.engine.convert import RegionArguments, as_picture, region_arguments, shape_of
from pyhough.engine.grids import blocks
from pyhough.engine.queue import Queue, zeroed
from pyhough.jobs import reports
from pyhough.jobs.circles.plan import Plan
from pyhough.jobs.records import Detection
from pyhough.kernels import libcircles
from pyhough.kernels.common import GRADIENT_SIDE, GRADIENT_THREADS
from pyhough.kernels.libcircles import FOLLOW_THREADS, RANKED_CIRCLE, RAYS, RIM_CANDIDATE_BYTES

_PIXELS_FOR_A_BLOCK = 1024
_DROP_BLOCKS = 2  # This is for each multiprocessor. More would only queue for their tickets.
_FOLLOW_WAVES = 8  # Guesses differ in their cost, and small shares even that out.
# Ten times what photos need. An image with more is done again, with as much room as it takes.
_PIXELS_FOR_A_CENTRE, _PIXELS_FOR_A_CANDIDATE, _SPARE_ROOM = 8, 64, 256
_REPORT = reports.Layout(RANKED_CIRCLE, most_ranked=65536)


class _Room(NamedTuple):
    centres: int
    candidates: int


def _usual_room(plan: Plan) -> _Room:
    return _Room(
        centres=plan.pixels // _PIXELS_FOR_A_CENTRE + _SPARE_ROOM,
        candidates=plan.pixels // _PIXELS_FOR_A_CANDIDATE + _SPARE_ROOM,
    )


def _build_pyramid(
    queue: Queue, image: DeviceArray, plan: Plan, levels: DeviceArray, region: RegionArguments
) -> tuple[DeviceArray, DeviceArray, DeviceArray]:
    """Return all the levels' gradients, their edges, and the marks of those."""
    colours, gradients, crests = (
        queue.scratch(name, plan.pixels, np.uint32) for name in ("colours", "gradients", "crests")
    )
    marks = queue.scratch("marks", plan.marks, np.uint64)
    for number, (width, height, *_) in enumerate(plan.levels.tolist()):
        libcircles.measure_level(
            queue,
            (blocks(width, GRADIENT_SIDE), blocks(height, GRADIENT_SIDE)),
            GRADIENT_THREADS,
            image=None if number else image,
            shape=shape_of(image),
            **region,
            levels=levels,
            number=number,
            level_count=len(levels),
            colours=colours,
            gradients=gradients,
            crests=crests,
            marks=marks,
        )
    finest = crests[: image.shape[0] * image.shape[1]]
    queue.stage("edge", finest, lambda found: (found != 0).reshape(image.shape[:2]) * np.uint8(255))
    return gradients, crests, marks


def _search(
    queue: Queue,
    image: DeviceArray,
    plan: Plan,
    region: DeviceArray | None,
    room: _Room,
    report: DeviceArray,
) -> None:
    levels = queue.table("levels", plan.levels)
    tally, chains = zeroed(queue, libcircles.CIRCLE_TALLY_BYTES, 4 * room.candidates)
    directions = queue.scratch("directions", (RAYS, libcircles.DIRECTION_BYTES), np.uint8)
    libcircles.make_directions(queue, 1, RAYS, directions=directions)
    where = region_arguments(queue, region)
    gradients, crests, marks = _build_pyramid(queue, as_picture(queue, image), plan, levels, where)

    centres = queue.scratch("centres", (room.centres, libcircles.CENTRE_BYTES), np.uint8)
    if len(levels) > 1:
        height, width = image.shape[:2]
        libcircles.seed_blobs(
            queue, (blocks(width, 60), blocks(height, 60), len(levels) - 1), 1024,
            gradients=gradients, levels=levels, room=room.centres, tally=tally, centres=centres,
        )  # fmt: skip
    libcircles.vote_for_centres(
        queue,
        (plan.tiles, libcircles.OCTAVES),
        libcircles.CENTRE_THREADS,
        crests=crests,
        marks=marks,
        levels=levels,
        level_count=len(levels),
        least_radius=plan.least_guess,
        most_radius=plan.most_guess,
        room=room.centres,
        tally=tally,
        centres=centres,
    )

    candidates = queue.scratch("candidates", (room.candidates, RIM_CANDIDATE_BYTES), np.uint8)
    limits = libcircles.FollowLimits(*room, len(chains) // 4, plan.min_radius, plan.max_radius)
    most = _FOLLOW_WAVES * queue.device.resident_blocks(FOLLOW_THREADS)
    followers = min(blocks(plan.pixels, _PIXELS_FOR_A_BLOCK), most)
    for follow in libcircles.follow_blobs, libcircles.follow_guesses:
        follow(
            queue, followers, FOLLOW_THREADS,
            centres=centres, limits=limits, gradients=gradients, levels=levels, **where,
            directions=directions, tally=tally, chains=chains, candidates=candidates,
        )  # fmt: skip
    libcircles.drop_repeats(
        queue, _DROP_BLOCKS * queue.device.multiprocessors, FOLLOW_THREADS,
        candidates=candidates, chains=chains, limits=limits, directions=directions,
        concentric=plan.concentric, tally=tally, wanted=_REPORT.room(len(report)), report=report,
    )  # fmt: skip
    libcircles.report_circles(queue, 1, 1, tally=tally, report=report)


def _in_order(found: Detection, plan: Plan) -> Detection:
    order = np.argsort(found.records["key"])[: plan.max_circles]
    return Detection(found.records["circle"][order], 0, 0)


def report_bytes(images: int, plan: Plan) -> int:
    return _REPORT.size(images, None)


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
        _in_order(found, plan)
        if found and _room_for(content[size * number :], room) == room
        else None
        for number, found in enumerate(_REPORT.read(content, images, None))
    ]


def find_many_circles(
    branch: Branch, image: DeviceArray, plan: Plan, region: DeviceArray | None = None
) -> Detection:
    """Search an image that outgrew a list or the report. Each try tells what room it lacked."""
    room = _usual_room(plan)
    while True:
        layout = _REPORT._replace(most_ranked=room.candidates)
        report = branch.scratch(
            "report", reports.HEADER.size + room.candidates * RANKED_CIRCLE.itemsize, np.uint8
        )
        _search(branch, image, plan, region, room, report)
        content = branch.download(report).data
        needed, found = _room_for(content, room), layout.read(content, 1, None)[0]
        if needed == room and found:
            return _in_order(found, plan)
        room = needed
