"""libcircles's constants and launchers. `make generate` writes this file from cuda/."""

from typing import NamedTuple

from pyhough.kernels import Export, Launcher, Pointer, Sizes, record, struct_type

FAINTEST_RIM = 64
OCTAVES = 4
FIRST_OCTAVE = 4
VOTE_SCALE = 1024
LEAST_CENTRE_VOTES = 10294
CENTRE_TILE = 64
CENTRE_RIM = 2
CENTRE_INNER = 60
CENTRE_THREADS = 512
PIXELS_AT_ONCE = 2048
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
LONGEST_HIDDEN = 9
FEWEST_RAYS = 16
PLAIN_SHARE = 0.15000000596046448
HIDDEN_CREDIT = 0.60000002384185791
FOLLOW_THREADS = 128
LEAST_SECTORS = 11
LEAST_RADIUS = 1152
FINE_SHARE = 0.69999998807907104
SHARP_STEP = 0.34999999403953552
SMALL_RADIUS = 14
OVAL_ALLOWANCE = 0.017999999225139618
OVAL_COST = 10
BLUR_SHRINKAGE = 45875
UNDECIDED = 0
DROPPED = 1
KEPT = 2
SAME_WIDTHS = 3
SAME_RIM_PERCENT = 3
SAME_CENTRE_PERCENT = 15
CENTRE_BYTES = 8
CIRCLE_TALLY_BYTES = 12
CREST_BYTES = 4
DIRECTION_BYTES = 8
OUTLINE_BYTES = 16
PYRAMID_LEVEL_BYTES = 16
REPORT_BYTES = 16
RIM_CANDIDATE_BYTES = 32

PYRAMID_LEVEL = struct_type(16, [
    ("width", "i"), ("height", "i"), ("first_pixel", "I"), ("first_tile", "I"),
])

DIRECTION = struct_type(8, [
    ("cos", "i"), ("sin", "i"),
])

FOLLOW_LIMITS = struct_type(16, [
    ("room", "I"), ("candidate_room", "I"), ("min_radius", "i"), ("max_radius", "i"),
])


class FollowLimits(NamedTuple):
    room: int
    candidate_room: int
    min_radius: int
    max_radius: int


CIRCLE = struct_type(16, [
    ("x", "f"), ("y", "f"), ("radius", "f"), ("coverage", "f"),
])

EXPORTS = {
    "measureLevel": Export(
        "libcircles", "measureLevel",
        "image pitch channels region regionPitch levels number levelCount grays gradients "
        "crests",
        "P q I P q P i i P P P",
    ),
    "voteForCentres": Export(
        "libcircles", "voteForCentres",
        "crests levels levelCount leastRadius mostRadius room tally centres",
        "P P i i i I P P",
    ),
    "followGuesses": Export(
        "libcircles", "followGuesses",
        "centres limits gradients levels region regionPitch directions tally keys "
        "candidates",
        "P 16s P P P q P P P P",
    ),
    "rankCandidates": Export(
        "libcircles", "rankCandidates",
        "keys candidates tally candidateRoom ranked outlines fates",
        "P P P I P P P",
    ),
    "dropRepeats": Export(
        "libcircles", "dropRepeats",
        "ranked outlines directions candidateRoom concentric tally fates",
        "P P P I I P P",
    ),
    "reportCircles": Export(
        "libcircles", "reportCircles",
        "ranked fates tally candidateRoom wanted report",
        "P P P I I P",
    ),
}


def measure_level(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    image: Pointer, pitch: int, channels: int, region: Pointer, region_pitch: int,
    levels: Pointer, number: int, level_count: int, grays: Pointer, gradients: Pointer,
    crests: Pointer,
) -> None:
    """Launch: (w / 32, h / 32) of kGradientThreads, for each level from 0, with that one's
    size. Needs: the image for level 0, or else null; a gray, a gradient and a crest for
    each pixel of the pyramid; a region, or null."""
    run.launch(EXPORTS["measureLevel"], grid, block, shared, [
        image, pitch, channels, region, region_pitch, levels, number, level_count,
        grays, gradients, crests,
    ])


def vote_for_centres(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    crests: Pointer, levels: Pointer, level_count: int, least_radius: int,
    most_radius: int, room: int, tally: Pointer, centres: Pointer,
) -> None:
    """Launch: (all the levels' tiles of kCentreInner, kOctaves) of kCentreThreads. Needs: a
    zeroed tally; room for `room` centres. The tally counts those that do not fit, too."""
    run.launch(EXPORTS["voteForCentres"], grid, block, shared, [
        crests, levels, level_count, least_radius, most_radius, room, tally, centres,
    ])


def follow_guesses(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    centres: Pointer, limits: FollowLimits, gradients: Pointer, levels: Pointer,
    region: Pointer, region_pitch: int, directions: Pointer, tally: Pointer,
    keys: Pointer, candidates: Pointer,
) -> None:
    """Launch: any of kFollowThreads. Needs: kRays directions; room for `candidateRoom` keys
    and candidates. The tally counts all."""
    run.launch(EXPORTS["followGuesses"], grid, block, shared, [
        centres, record(limits, FOLLOW_LIMITS), gradients, levels, region, region_pitch,
        directions, tally, keys, candidates,
    ])


def rank_candidates(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    keys: Pointer, candidates: Pointer, tally: Pointer, candidate_room: int,
    ranked: Pointer, outlines: Pointer, fates: Pointer,
) -> None:
    """Launch: any of 256. Needs: room for `candidateRoom` of each."""
    run.launch(EXPORTS["rankCandidates"], grid, block, shared, [
        keys, candidates, tally, candidate_room, ranked, outlines, fates,
    ])


def drop_repeats(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    ranked: Pointer, outlines: Pointer, directions: Pointer, candidate_room: int,
    concentric: int, tally: Pointer, fates: Pointer,
) -> None:
    """Launch: any of kFollowThreads. Needs: what rankCandidates left."""
    run.launch(EXPORTS["dropRepeats"], grid, block, shared, [
        ranked, outlines, directions, candidate_room, concentric, tally, fates,
    ])


def report_circles(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    ranked: Pointer, fates: Pointer, tally: Pointer, candidate_room: int, wanted: int,
    report: Pointer,
) -> None:
    """Launch: 1 of 256. Needs: a report with room for `wanted` circles."""
    run.launch(EXPORTS["reportCircles"], grid, block, shared, [
        ranked, fates, tally, candidate_room, wanted, report,
    ])
