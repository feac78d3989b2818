"""libcircles's constants and launchers. `make generate` writes this file from cuda/."""

from pyhough.kernels import Export, Launcher, Pointer, Sizes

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

EXPORTS = {
    "measureLevel": Export(
        "libcircles", "measureLevel",
        "const u8* image, i64 pitch, u32 channels, const u8* region, i64 regionPitch, "
        "const PyramidLevel* levels, i32 number, i32 levelCount, u16* grays, short2* gradients, "
        "Crest* crests",
    ),
    "voteForCentres": Export(
        "libcircles", "voteForCentres",
        "const Crest* crests, const PyramidLevel* levels, i32 levelCount, i32 leastRadius, "
        "i32 mostRadius, u32 room, CircleTally* tally, Centre* centres",
    ),
    "followGuesses": Export(
        "libcircles", "followGuesses",
        "const Centre* centres, u32 room, const short2* gradients, const PyramidLevel* levels, "
        "const u8* region, i64 regionPitch, const Direction* directions, i32 minRadius, "
        "i32 maxRadius, u32 candidateRoom, CircleTally* tally, u64* keys, "
        "RimCandidate* candidates",
    ),
    "rankCandidates": Export(
        "libcircles", "rankCandidates",
        "const u64* keys, const RimCandidate* candidates, const CircleTally* tally, "
        "u32 candidateRoom, RimCandidate* ranked, Outline* outlines, u32* fates",
    ),
    "dropRepeats": Export(
        "libcircles", "dropRepeats",
        "const RimCandidate* ranked, const Outline* outlines, const Direction* directions, "
        "u32 candidateRoom, u32 concentric, CircleTally* tally, u32* fates",
    ),
    "reportCircles": Export(
        "libcircles", "reportCircles",
        "const RimCandidate* ranked, const u32* fates, const CircleTally* tally, "
        "u32 candidateRoom, u32 wanted, Report* report",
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
    centres: Pointer, room: int, gradients: Pointer, levels: Pointer, region: Pointer,
    region_pitch: int, directions: Pointer, min_radius: int, max_radius: int,
    candidate_room: int, tally: Pointer, keys: Pointer, candidates: Pointer,
) -> None:
    """Launch: any of kFollowThreads. Needs: kRays directions; room for `candidateRoom` keys
    and candidates. The tally counts all."""
    run.launch(EXPORTS["followGuesses"], grid, block, shared, [
        centres, room, gradients, levels, region, region_pitch, directions, min_radius,
        max_radius, candidate_room, tally, keys, candidates,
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
