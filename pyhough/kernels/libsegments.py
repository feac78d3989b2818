"""libsegments's constants and launchers. `make generate` writes this file from cuda/."""

from pyhough.kernels import Export, Launcher, Pointer, Sizes, record
from pyhough.kernels.common import PICTURE_SHAPE, PictureShape

MOST_SHRINK = 8
SOFT_HALVES = 11
SEED_SPACING = 8
ROUNDS = 4
TRACK_ONE = 65536
STEEPEST_SLOPE = 98304
FARTHEST_STEP = 8000
ALIGNED_COSINE = 0.92387998104095459
TRACK_THREADS = 128
FIRST_LOOK = 8
LOOK = 16
BREAKING_GAP = 6
END_WINDOW = 4
END_HITS = 3
SLOPE_WEIGHT = 4
LEAST_SUPPORT = 9
WON_FIFTHS = 4
BUSY_CONTRAST = 5
SPENT_SEED = 2147483648
BID_OF_ANY_ROUND = 536870911
THIN_STROKE = 704
STROKE_REACH = 4
STROKE_SAMPLES = 2
CREST_BYTES = 4
REPORT_BYTES = 16
SEGMENT_BYTES = 32
SEGMENT_TALLY_BYTES = 176
TRACK_BYTES = 24
WINNER_BYTES = 28

EXPORTS = {
    "measureSoftness": Export(
        "libsegments", "measureSoftness",
        "image shape mostFactor tally",
        "P 24s i P",
    ),
    "findCrests": Export(
        "libsegments", "findCrests",
        "image shape region regionPitch mostFactor tally map bids seeds",
        "P 24s P q i P P P P",
    ),
    "wakeSeeds": Export(
        "libsegments", "wakeSeeds",
        "seeds map width height mostFactor round spacing tally awake",
        "P P i i i i I P P",
    ),
    "growTracks": Export(
        "libsegments", "growTracks",
        "seeds awake map width height mostFactor round leastSupport tally bids tracks",
        "P P P i i i i i P P P",
    ),
    "claimEdges": Export(
        "libsegments", "claimEdges",
        "tracks bids map width height mostFactor round leastMerit tally winners",
        "P P P i i i i f P P",
    ),
    "describeSegments": Export(
        "libsegments", "describeSegments",
        "winners bids map image shape mostFactor minLength tally keys lines",
        "P P P P 24s i f P P P",
    ),
    "rankSegments": Export(
        "libsegments", "rankSegments",
        "keys lines tally capacity wanted report",
        "P P P I I P",
    ),
}


def measure_softness(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    image: Pointer, shape: PictureShape, most_factor: int, tally: Pointer,
) -> None:
    """Launch: samples / kSampleThreads of kSampleThreads, if mostFactor is above 1. Needs: a
    zeroed tally."""
    run.launch(EXPORTS["measureSoftness"], grid, block, shared, [
        image, record(shape, PICTURE_SHAPE), most_factor, tally,
    ])


def find_crests(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    image: Pointer, shape: PictureShape, region: Pointer, region_pitch: int,
    most_factor: int, tally: Pointer, map: Pointer, bids: Pointer, seeds: Pointer,
) -> None:
    """Launch: (w / 32, h / 32) of kGradientThreads, for the full size; blocks past the working
    size end. Needs: a map and bids of wh; room for 2 (w + 8)(h + 8) / 16 seeds; a
    region, or null."""
    run.launch(EXPORTS["findCrests"], grid, block, shared, [
        image, record(shape, PICTURE_SHAPE), region, region_pitch, most_factor, tally,
        map, bids, seeds,
    ])


def wake_seeds(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    seeds: Pointer, map: Pointer, width: int, height: int, most_factor: int, round: int,
    spacing: int, tally: Pointer, awake: Pointer,
) -> None:
    """Launch: any of 256. Needs: room for as many as there are seeds."""
    run.launch(EXPORTS["wakeSeeds"], grid, block, shared, [
        seeds, map, width, height, most_factor, round, spacing, tally, awake,
    ])


def grow_tracks(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    seeds: Pointer, awake: Pointer, map: Pointer, width: int, height: int,
    most_factor: int, round: int, least_support: int, tally: Pointer, bids: Pointer,
    tracks: Pointer,
) -> None:
    """Launch: any of kTrackThreads. Needs: room for as many tracks as there are seeds."""
    run.launch(EXPORTS["growTracks"], grid, block, shared, [
        seeds, awake, map, width, height, most_factor, round, least_support, tally,
        bids, tracks,
    ])


def claim_edges(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    tracks: Pointer, bids: Pointer, map: Pointer, width: int, height: int,
    most_factor: int, round: int, least_merit: float, tally: Pointer, winners: Pointer,
) -> None:
    """Launch: any of kTrackThreads. Needs: room for as many winners as there are seeds."""
    run.launch(EXPORTS["claimEdges"], grid, block, shared, [
        tracks, bids, map, width, height, most_factor, round, least_merit, tally,
        winners,
    ])


def describe_segments(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    winners: Pointer, bids: Pointer, map: Pointer, image: Pointer, shape: PictureShape,
    most_factor: int, min_length: float, tally: Pointer, keys: Pointer, lines: Pointer,
) -> None:
    """Launch: any of kTrackThreads. Needs: room for as many keys and lines as there are
    winners."""
    run.launch(EXPORTS["describeSegments"], grid, block, shared, [
        winners, bids, map, image, record(shape, PICTURE_SHAPE), most_factor,
        min_length, tally, keys, lines,
    ])


def rank_segments(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    keys: Pointer, lines: Pointer, tally: Pointer, capacity: int, wanted: int,
    report: Pointer,
) -> None:
    """Launch: any of 256. Needs: a report with room for `wanted` lines."""
    run.launch(EXPORTS["rankSegments"], grid, block, shared, [
        keys, lines, tally, capacity, wanted, report,
    ])
