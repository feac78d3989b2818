"""libcircles's constants and launchers. `make generate` writes this file from cuda/."""

from typing import NamedTuple

from pyhough.kernels import Export, Launcher, Pointer, Sizes, record, struct_type
from pyhough.kernels.common import CIRCLE, PICTURE_SHAPE, PictureShape

FAINTEST_RIM = 64
OCTAVES = 4
FIRST_OCTAVE = 4
VOTE_SCALE = 1024
LEAST_CENTRE_VOTES = 10294
CENTRE_TILE = 64
CENTRE_RIM = 2
CENTRE_INNER = 60
CENTRE_THREADS = 256
CENTRE_BLOCKS = 5
OUTSIDE = 16
SMALLEST_VOTING = 16
SPARSE_RADIUS = 16
BLOB_OCTAVE = 4
UNREAD_CREST = 1
RAYS = 64
RAY_BITS = 14
RIM_REACH = 2
FIT_ROUNDS = 2
REWEIGHTINGS = 3
FULL_WEIGHT = 128
LONGEST_STEP = 4096
LEAST_BAND = 102
BAND_OF_RADIUS = 50
LEAST_RUN = 4
LEAST_RADIUS = 1152
FEWEST_RAYS = 16
FAINTEST_BLOB = 512
LONGEST_HIDDEN = 9
NEAR_FOOT = 1024
FAR_FOOT = 8192
FOLLOW_THREADS = 128
FOLLOW_BLOCKS = 6
UNDECIDED = 0
DROPPED = 1
KEPT = 2
SMALLEST_CELL_SHIFT = 14
FAINTEST_SEED = 384
SMALLEST_BLOB = 3
LARGEST_BLOB = 12
SURE_BLOB = 9
LAST_BLOB = 16
SOFT_BLUR = 4
WHOLE_RAYS = 56
PACKED_RAYS = 20
RING_RAYS = 48
OUTER_SAMPLES = 5
FAINTEST_SPECK = 2048
SPECK_RADIUS = 2048
BLOB_RANK = 52
LEAST_SECTORS = 11
FINE_SHARE = 0.69999998807907104
SHARP_STEP = 0.34999999403953552
SMALL_RADIUS = 14
OVAL_ALLOWANCE = 0.017999999225139618
OVAL_COST = 10
BLUR_SHRINKAGE = 45875
SAME_WIDTHS = 3
SAME_RIM_PERCENT = 3
SAME_CENTRE_PERCENT = 35
CENTRE_BYTES = 12
CIRCLE_TALLY_BYTES = 24
COLOUR_BYTES = 4
CREST_BYTES = 4
DIRECTION_BYTES = 8
MARKS_BYTES = 8
PYRAMID_LEVEL_BYTES = 20
REPORT_BYTES = 16
RIM_CANDIDATE_BYTES = 48

PYRAMID_LEVEL = struct_type(20, [
    ("width", "i"), ("height", "i"), ("first_pixel", "I"), ("first_tile", "I"),
    ("first_mark", "I"),
])

FOLLOW_LIMITS = struct_type(20, [
    ("room", "I"), ("candidate_room", "I"), ("chains", "I"), ("min_radius", "i"),
    ("max_radius", "i"),
])


class FollowLimits(NamedTuple):
    room: int
    candidate_room: int
    chains: int
    min_radius: int
    max_radius: int


RANKED_CIRCLE = struct_type(24, [
    ("key", "Q"), ("circle", CIRCLE),
])

EXPORTS = {
    "measureLevel": Export(
        "libcircles", "measureLevel",
        "image shape region regionPitch levels number levelCount colours gradients crests "
        "marks",
        "P 24s P q P i i P P P P",
    ),
    "voteForCentres": Export(
        "libcircles", "voteForCentres",
        "crests marks levels levelCount leastRadius mostRadius room tally centres",
        "P P P i i i I P P",
    ),
    "makeDirections": Export(
        "libcircles", "makeDirections",
        "directions",
        "P",
    ),
    "seedBlobs": Export(
        "libcircles", "seedBlobs",
        "gradients levels room tally centres",
        "P P I P P",
    ),
    "followBlobs": Export(
        "libcircles", "followBlobs",
        "centres limits gradients levels region regionPitch directions tally chains "
        "candidates",
        "P 20s P P P q P P P P",
    ),
    "followGuesses": Export(
        "libcircles", "followGuesses",
        "centres limits gradients levels region regionPitch directions tally chains "
        "candidates",
        "P 20s P P P q P P P P",
    ),
    "dropRepeats": Export(
        "libcircles", "dropRepeats",
        "candidates chains limits directions concentric tally wanted report",
        "P P 20s P I P I P",
    ),
    "reportCircles": Export(
        "libcircles", "reportCircles",
        "tally report",
        "P P",
    ),
}


def measure_level(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    image: Pointer, shape: PictureShape, region: Pointer, region_pitch: int,
    levels: Pointer, number: int, level_count: int, colours: Pointer,
    gradients: Pointer, crests: Pointer, marks: Pointer,
) -> None:
    """Launch: (w / 32, h / 32) of kGradientThreads, for each level from 0, with that one's
    size. Needs: the image for level 0, or else null; a colour, a gradient and a crest
    for each pixel of the pyramid, and marks for each 32; a region, or null."""
    run.launch(EXPORTS["measureLevel"], grid, block, shared, [
        image, record(shape, PICTURE_SHAPE), region, region_pitch, levels, number,
        level_count, colours, gradients, crests, marks,
    ])


def vote_for_centres(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    crests: Pointer, marks: Pointer, levels: Pointer, level_count: int,
    least_radius: int, most_radius: int, room: int, tally: Pointer, centres: Pointer,
) -> None:
    """Launch: (all the levels' tiles of kCentreInner, kOctaves) of kCentreThreads. Needs: a
    zeroed tally; room for `room` centres. The tally counts those that do not fit, too."""
    run.launch(EXPORTS["voteForCentres"], grid, block, shared, [
        crests, marks, levels, level_count, least_radius, most_radius, room, tally,
        centres,
    ])


def make_directions(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    directions: Pointer,
) -> None:
    """Launch: 1 of kRays. Needs: kRays directions out."""
    run.launch(EXPORTS["makeDirections"], grid, block, shared, [
        directions,
    ])


def seed_blobs(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    gradients: Pointer, levels: Pointer, room: int, tally: Pointer, centres: Pointer,
) -> None:
    """Launch: (w / 60, h / 60, the levels less one) of 1024. Needs: room for `room` centres.
    The tally counts those that do not fit, too."""
    run.launch(EXPORTS["seedBlobs"], grid, block, shared, [
        gradients, levels, room, tally, centres,
    ])


def follow_blobs(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    centres: Pointer, limits: FollowLimits, gradients: Pointer, levels: Pointer,
    region: Pointer, region_pitch: int, directions: Pointer, tally: Pointer,
    chains: Pointer, candidates: Pointer,
) -> None:
    """Launch: any of kFollowThreads. Needs: kRays directions; room for `candidateRoom`
    candidates; zeroed chains."""
    run.launch(EXPORTS["followBlobs"], grid, block, shared, [
        centres, record(limits, FOLLOW_LIMITS), gradients, levels, region, region_pitch,
        directions, tally, chains, candidates,
    ])


def follow_guesses(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    centres: Pointer, limits: FollowLimits, gradients: Pointer, levels: Pointer,
    region: Pointer, region_pitch: int, directions: Pointer, tally: Pointer,
    chains: Pointer, candidates: Pointer,
) -> None:
    """Launch: any of kFollowThreads. Needs: kRays directions; room for `candidateRoom`
    candidates; zeroed chains."""
    run.launch(EXPORTS["followGuesses"], grid, block, shared, [
        centres, record(limits, FOLLOW_LIMITS), gradients, levels, region, region_pitch,
        directions, tally, chains, candidates,
    ])


def drop_repeats(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    candidates: Pointer, chains: Pointer, limits: FollowLimits, directions: Pointer,
    concentric: int, tally: Pointer, wanted: int, report: Pointer,
) -> None:
    """Launch: any of kFollowThreads. Needs: a report with room for `wanted` circles."""
    run.launch(EXPORTS["dropRepeats"], grid, block, shared, [
        candidates, chains, record(limits, FOLLOW_LIMITS), directions, concentric,
        tally, wanted, report,
    ])


def report_circles(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    tally: Pointer, report: Pointer,
) -> None:
    """Launch: 1 of 1. Needs: the report that dropRepeats filled."""
    run.launch(EXPORTS["reportCircles"], grid, block, shared, [
        tally, report,
    ])
