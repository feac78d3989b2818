"""libstereo's constants and launchers. `make generate` writes this file from cuda/."""

from typing import NamedTuple

from pyhough.kernels import Export, Launcher, Pointer, Sizes, record, struct_type

CENSUS_BITS = 16777215
MAX_DISPARITIES = 512
RIGHT_PADDING = 512
FULL_TIE = 40
MOST_CONTRAST = 30
JUMP_UNIT = 256
LARGEST_SLOPE = 15
SLOPE_REACH = 6
LEAST_AGREEMENT = 3
TEXTURE_UNIT = 256
ROW_UNIT = 256
PATCH = 8
PLACE_UNIT = 256
TRUST_UNIT = 256
LANE_LABELS = 16
PAIRS = 8
OCTET_LABELS = 8
NO_BELIEF = 65535
PADDING_COST = 64515
STEREO_THREADS = 128
WINDOW_OCTETS = 4
WINDOW_LABELS = 32
PACKED_THREADS = 64
SWEEP_BLOCKS = 16
DETAIL_SCALE = 81
SLOPE_SCALE = 324
PRIOR_WEIGHT = 300
MISMATCH_BYTES = 8
PENALTIES_BYTES = 8
PLANE_SUMS_BYTES = 96
ROW_OFFSET_BYTES = 12
SLOPES_BYTES = 4
WINDOW_BYTES = 4

VIEW_SETTINGS = struct_type(40, [
    ("left_pitch", "q"), ("pitch", "q"), ("width", "i"), ("height", "i"),
    ("min_disparity", "i"), ("guided", "I"), ("mirrored", "I"), ("right_pitch", "I"),
])


class ViewSettings(NamedTuple):
    left_pitch: int
    pitch: int
    width: int
    height: int
    min_disparity: int
    guided: int
    mirrored: int
    right_pitch: int


NARROW_LEVEL = struct_type(40, [
    ("width", "i"), ("height", "i"), ("labels", "i"), ("number", "I"),
    ("window_width", "I"), ("depth", "I"), ("full_width", "i"), ("full_height", "i"),
    ("right_pitch", "I"), ("data_cap", "I"),
])


class NarrowLevel(NamedTuple):
    width: int
    height: int
    labels: int
    number: int
    window_width: int
    depth: int
    full_width: int
    full_height: int
    right_pitch: int
    data_cap: int


SWEEP_SETTINGS = struct_type(32, [
    ("width", "i"), ("height", "i"), ("labels", "i"), ("step", "I"), ("cap", "I"),
    ("parity", "I"), ("backwards", "I"), ("subpixel", "I"),
])


class SweepSettings(NamedTuple):
    width: int
    height: int
    labels: int
    step: int
    cap: int
    parity: int
    backwards: int
    subpixel: int


EXPORTS = {
    "smoothAcross": Export(
        "libstereo", "smoothAcross",
        "gray pitch width taps radius across",
        "P q i P i P",
    ),
    "smoothDown": Export(
        "libstereo", "smoothDown",
        "across width height taps radius smooth",
        "P i i P i P",
    ),
    "halveView": Export(
        "libstereo", "halveView",
        "gray pitch width height halved",
        "P q i i P",
    ),
    "describeViews": Export(
        "libstereo", "describeViews",
        "left right views leftFeatures rightFeatures rightGray",
        "P P 40s P P P",
    ),
    "measureTies": Export(
        "libstereo", "measureTies",
        "guide pitch strideX width height step jump penalties halved",
        "P q i i i I I P P", waits=True,
    ),
    "crossCheck": Export(
        "libstereo", "crossCheck",
        "labels mirroredRight width minDisparity guided valid margins",
        "P P i i I P P",
    ),
    "fillInvalid": Export(
        "libstereo", "fillInvalid",
        "labels valid width",
        "P P i", waits=True,
    ),
    "toDisparities": Export(
        "libstereo", "toDisparities",
        "labels valid width height median minDisparity disparity",
        "P P i i I i P", waits=True,
    ),
    "pairSlopes": Export(
        "libstereo", "pairSlopes",
        "left leftPitch right rightPitch labels width height minDisparity slopes",
        "P q P q P i i i P",
    ),
    "poolMargins": Export(
        "libstereo", "poolMargins",
        "margins valid slopes width height leastConfidence confidence disparity",
        "P P P i i I P P", waits=True,
    ),
    "moveRows": Export(
        "libstereo", "moveRows",
        "gray pitch width height offset moved",
        "P q i i P P",
    ),
    "bandPass": Export(
        "libstereo", "bandPass",
        "gray width height band",
        "P i i P",
    ),
    "evenContrast": Export(
        "libstereo", "evenContrast",
        "band width height texture",
        "P i i P",
    ),
    "measureRows": Export(
        "libstereo", "measureRows",
        "left right labels valid width height minDisparity sums",
        "P P P P i i i P",
    ),
    "fitRows": Export(
        "libstereo", "fitRows",
        "sums offset",
        "P P",
    ),
    "sumStoredCosts": Export(
        "libstereo", "sumStoredCosts",
        "costs width height labels sums",
        "P i i i P", waits=True,
    ),
    "sumCensusCosts": Export(
        "libstereo", "sumCensusCosts",
        "left right rightPitch dataCap width height labels number sums",
        "P P I I i i i I P", waits=True,
    ),
    "sweepWide": Export(
        "libstereo", "sweepWide",
        "costs width height labels sent fromParents penalties reach parity backwards "
        "answers",
        "P i i i P I P I I I P", waits=True,
    ),
    "inheritWide": Export(
        "libstereo", "inheritWide",
        "costs width height labels sent fromParents answers",
        "P i i i P I P",
    ),
    "chooseWide": Export(
        "libstereo", "chooseWide",
        "costs width height labels sent fromParents subpixel disparity margins chosen",
        "P i i i P I I P P P", waits=True,
    ),
    "sweepNarrow": Export(
        "libstereo", "sweepNarrow",
        "left right windows level sent fromParents penalties reach parity backwards "
        "answers",
        "P P P 40s P I P I I I P", waits=True,
    ),
    "inheritNarrow": Export(
        "libstereo", "inheritNarrow",
        "left right windows level sent fromParents answers",
        "P P P 40s P I P",
    ),
    "chooseNarrow": Export(
        "libstereo", "chooseNarrow",
        "left right windows level sent fromParents firstRow subpixel disparity margins",
        "P P P 40s P I I I P P", waits=True,
    ),
    "keepInherited": Export(
        "libstereo", "keepInherited",
        "fromEvenParents fromOddParents width height labels fromEven",
        "P P i i i P",
    ),
    "sumDifferenceCosts": Export(
        "libstereo", "sumDifferenceCosts",
        "left rightGray rightPitch dataCap width height labels sums",
        "P P I I i i i P", waits=True,
    ),
    "sweepStoredCosts": Export(
        "libstereo", "sweepStoredCosts",
        "costs settings slots fromEvenParents fromOddParents answers disparity margins",
        "P 32s P P P P P P", waits=True,
    ),
    "sweepDifferenceCosts": Export(
        "libstereo", "sweepDifferenceCosts",
        "left rightGray rightPitch dataCap settings slots fromEvenParents fromOddParents "
        "answers disparity margins",
        "P P I I 32s P P P P P P", waits=True,
    ),
    "finestCostsFloat": Export(
        "libstereo", "finestCostsFloat",
        "left right rightPitch guided weight dataCap costs width height labels",
        "P P I I f f P i i i",
    ),
    "coarserCostsFloat": Export(
        "libstereo", "coarserCostsFloat",
        "children costs childWidth childHeight labels",
        "P P i i i",
    ),
    "clearMessagesFloat": Export(
        "libstereo", "clearMessagesFloat",
        "sent width height labels",
        "P i i i",
    ),
    "updateMessagesFloat": Export(
        "libstereo", "updateMessagesFloat",
        "costs sent width height labels iteration smoothCap",
        "P P i i i i f",
    ),
    "updateGuidedFloat": Export(
        "libstereo", "updateGuidedFloat",
        "costs sent penalties width height labels iteration stepPerTie jumpPerTie reach",
        "P P P i i i i f f i",
    ),
    "inheritMessagesFloat": Export(
        "libstereo", "inheritMessagesFloat",
        "parents sent width height labels",
        "P P i i i",
    ),
    "chooseLabelsFloat": Export(
        "libstereo", "chooseLabelsFloat",
        "costs sent width height labels subpixel perWeight disparity margins",
        "P P i i i I f P P",
    ),
    "finestCostsHalf": Export(
        "libstereo", "finestCostsHalf",
        "left right rightPitch guided weight dataCap costs width height labels",
        "P P I I f f P i i i",
    ),
    "coarserCostsHalf": Export(
        "libstereo", "coarserCostsHalf",
        "children costs childWidth childHeight labels",
        "P P i i i",
    ),
    "clearMessagesHalf": Export(
        "libstereo", "clearMessagesHalf",
        "sent width height labels",
        "P i i i",
    ),
    "updateMessagesHalf": Export(
        "libstereo", "updateMessagesHalf",
        "costs sent width height labels iteration smoothCap",
        "P P i i i i f",
    ),
    "updateGuidedHalf": Export(
        "libstereo", "updateGuidedHalf",
        "costs sent penalties width height labels iteration stepPerTie jumpPerTie reach",
        "P P P i i i i f f i",
    ),
    "inheritMessagesHalf": Export(
        "libstereo", "inheritMessagesHalf",
        "parents sent width height labels",
        "P P i i i",
    ),
    "chooseLabelsHalf": Export(
        "libstereo", "chooseLabelsHalf",
        "costs sent width height labels subpixel perWeight disparity margins",
        "P P i i i I f P P",
    ),
    "findDetails": Export(
        "libstereo", "findDetails",
        "gray pitch width height details",
        "P q i i P",
    ),
    "measureMismatches": Export(
        "libstereo", "measureMismatches",
        "left right labels width height minDisparity mismatches",
        "P P P i i i P", waits=True,
    ),
    "refineLabels": Export(
        "libstereo", "refineLabels",
        "mismatches labels width height refined",
        "P P i i P", waits=True,
    ),
}


def smooth_across(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    gray: Pointer, pitch: int, width: int, taps: Pointer, radius: int, across: Pointer,
) -> None:
    """Launch: (w / 128, h) of 128. Needs: 2 x radius + 1 taps; wh values out."""
    run.launch(EXPORTS["smoothAcross"], grid, block, shared, [
        gray, pitch, width, taps, radius, across,
    ])


def smooth_down(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    across: Pointer, width: int, height: int, taps: Pointer, radius: int,
    smooth: Pointer,
) -> None:
    """Launch: (w / 128, h) of 128. Needs: the same taps; wh bytes out."""
    run.launch(EXPORTS["smoothDown"], grid, block, shared, [
        across, width, height, taps, radius, smooth,
    ])


def halve_view(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    gray: Pointer, pitch: int, width: int, height: int, halved: Pointer,
) -> None:
    """Launch: (w / 2 / 128, h / 2) of 128. Needs: bytes out for half the size, rounded up."""
    run.launch(EXPORTS["halveView"], grid, block, shared, [
        gray, pitch, width, height, halved,
    ])


def describe_views(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    left: Pointer, right: Pointer, views: ViewSettings, left_features: Pointer,
    right_features: Pointer, right_gray: Pointer,
) -> None:
    """Launch: (rightPitch / 128, h, 2) of 128. Needs: wh left features; h rows of the right
    ones, of kRightPadding + w + 4 or more, a multiple of 4."""
    run.launch(EXPORTS["describeViews"], grid, block, shared, [
        left, right, record(views, VIEW_SETTINGS), left_features, right_features,
        right_gray,
    ])


def measure_ties(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    guide: Pointer, pitch: int, stride_x: int, width: int, height: int, step: int,
    jump: int, penalties: Pointer, halved: Pointer,
) -> None:
    """Launch: (w / 128, h) of 128. Needs: a `strideX` of 1, or -1 to mirror; wh Penalties;
    step x jump / kJumpUnit of 255 at most."""
    run.launch(EXPORTS["measureTies"], grid, block, shared, [
        guide, pitch, stride_x, width, height, step, jump, penalties, halved,
    ])


def cross_check(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    labels: Pointer, mirrored_right: Pointer, width: int, min_disparity: int,
    guided: int, valid: Pointer, margins: Pointer,
) -> None:
    """Launch: (w / 128, h) of 128. Needs: wh labels of each view; h x (w / 32) words out.
    `mirroredRight` and `margins` may be null."""
    run.launch(EXPORTS["crossCheck"], grid, block, shared, [
        labels, mirrored_right, width, min_disparity, guided, valid, margins,
    ])


def fill_invalid(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    labels: Pointer, valid: Pointer, width: int,
) -> None:
    """Launch: (w / 128, h) of 128. Needs: what crossCheck found."""
    run.launch(EXPORTS["fillInvalid"], grid, block, shared, [
        labels, valid, width,
    ])


def to_disparities(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    labels: Pointer, valid: Pointer, width: int, height: int, median: int,
    min_disparity: int, disparity: Pointer,
) -> None:
    """Launch: (w / 128, h) of 128. Needs: wh values in and out. An invalid pixel gives NaN,
    unless `valid` is null."""
    run.launch(EXPORTS["toDisparities"], grid, block, shared, [
        labels, valid, width, height, median, min_disparity, disparity,
    ])


def pair_slopes(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    left: Pointer, left_pitch: int, right: Pointer, right_pitch: int, labels: Pointer,
    width: int, height: int, min_disparity: int, slopes: Pointer,
) -> None:
    """Launch: (w / 128, h) of 128. Needs: both gray views; wh Slopes out."""
    run.launch(EXPORTS["pairSlopes"], grid, block, shared, [
        left, left_pitch, right, right_pitch, labels, width, height, min_disparity,
        slopes,
    ])


def pool_margins(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    margins: Pointer, valid: Pointer, slopes: Pointer, width: int, height: int,
    least_confidence: int, confidence: Pointer, disparity: Pointer,
) -> None:
    """Launch: (w / 128, h) of 128. Needs: the margins that crossCheck left; what pairSlopes
    found, or null; wh bytes out."""
    run.launch(EXPORTS["poolMargins"], grid, block, shared, [
        margins, valid, slopes, width, height, least_confidence, confidence, disparity,
    ])


def move_rows(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    gray: Pointer, pitch: int, width: int, height: int, offset: Pointer, moved: Pointer,
) -> None:
    """Launch: (w / 128, h) of 128. Needs: wh bytes out."""
    run.launch(EXPORTS["moveRows"], grid, block, shared, [
        gray, pitch, width, height, offset, moved,
    ])


def band_pass(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    gray: Pointer, width: int, height: int, band: Pointer,
) -> None:
    """Launch: (w / 128, h) of 128. Needs: wh values out."""
    run.launch(EXPORTS["bandPass"], grid, block, shared, [
        gray, width, height, band,
    ])


def even_contrast(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    band: Pointer, width: int, height: int, texture: Pointer,
) -> None:
    """Launch: (w / 128, h) of 128. Needs: wh values out."""
    run.launch(EXPORTS["evenContrast"], grid, block, shared, [
        band, width, height, texture,
    ])


def measure_rows(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    left: Pointer, right: Pointer, labels: Pointer, valid: Pointer, width: int,
    height: int, min_disparity: int, sums: Pointer,
) -> None:
    """Launch: (w / kPatch / 32, h / kPatch) of 32. Needs: the half-size textures, labels and
    check; zeroed sums."""
    run.launch(EXPORTS["measureRows"], grid, block, shared, [
        left, right, labels, valid, width, height, min_disparity, sums,
    ])


def fit_rows(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    sums: Pointer, offset: Pointer,
) -> None:
    """Launch: 1 of 1. Needs: what measureRows summed; an offset that starts as zeros."""
    run.launch(EXPORTS["fitRows"], grid, block, shared, [
        sums, offset,
    ])


def sum_stored_costs(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    costs: Pointer, width: int, height: int, labels: int, sums: Pointer,
) -> None:
    """Launch: (t x (w / 2) / kStereoThreads, h / 2) of kStereoThreads, or more of fewer.
    Needs: a buffer for the costs of the parents."""
    run.launch(EXPORTS["sumStoredCosts"], grid, block, shared, [
        costs, width, height, labels, sums,
    ])


def sum_census_costs(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    left: Pointer, right: Pointer, right_pitch: int, data_cap: int, width: int,
    height: int, labels: int, number: int, sums: Pointer,
) -> None:
    """Launch: (8t x (w / 2^number) / kStereoThreads, h / 2^number) of kStereoThreads. Needs:
    the finest level's size; a `number` of 2 at most; a buffer for that level's costs."""
    run.launch(EXPORTS["sumCensusCosts"], grid, block, shared, [
        left, right, right_pitch, data_cap, width, height, labels, number, sums,
    ])


def sweep_wide(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    costs: Pointer, width: int, height: int, labels: int, sent: Pointer,
    from_parents: int, penalties: Pointer, reach: int, parity: int, backwards: int,
    answers: Pointer,
) -> None:
    """Launch: (t x (w / 2) / kStereoThreads, h - 2) of kStereoThreads. Needs: an interior; 64t
    bytes of answers a pixel. `sent` is they, the parents', or null."""
    run.launch(EXPORTS["sweepWide"], grid, block, shared, [
        costs, width, height, labels, sent, from_parents, penalties, reach, parity,
        backwards, answers,
    ])


def inherit_wide(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    costs: Pointer, width: int, height: int, labels: int, sent: Pointer,
    from_parents: int, answers: Pointer,
) -> None:
    """Launch: (t x (w / 2) / kStereoThreads, h - 2) of kStereoThreads. Needs: the same."""
    run.launch(EXPORTS["inheritWide"], grid, block, shared, [
        costs, width, height, labels, sent, from_parents, answers,
    ])


def choose_wide(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    costs: Pointer, width: int, height: int, labels: int, sent: Pointer,
    from_parents: int, subpixel: int, disparity: Pointer, margins: Pointer,
    chosen: Pointer,
) -> None:
    """Launch: (t x w / kStereoThreads, h) of kStereoThreads. Needs: wh values in each output
    that is not null."""
    run.launch(EXPORTS["chooseWide"], grid, block, shared, [
        costs, width, height, labels, sent, from_parents, subpixel, disparity, margins,
        chosen,
    ])


def sweep_narrow(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    left: Pointer, right: Pointer, windows: Pointer, level: NarrowLevel, sent: Pointer,
    from_parents: int, penalties: Pointer, reach: int, parity: int, backwards: int,
    answers: Pointer,
) -> None:
    """Launch: (w / kStereoThreads, h - 2) of kStereoThreads. Needs: an interior; 128 bytes of
    answers a pixel. `sent` is they or the parents'."""
    run.launch(EXPORTS["sweepNarrow"], grid, block, shared, [
        left, right, windows, record(level, NARROW_LEVEL), sent, from_parents,
        penalties, reach, parity, backwards, answers,
    ])


def inherit_narrow(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    left: Pointer, right: Pointer, windows: Pointer, level: NarrowLevel, sent: Pointer,
    from_parents: int, answers: Pointer,
) -> None:
    """Launch: (w / kStereoThreads, h - 2) of kStereoThreads. Needs: the same."""
    run.launch(EXPORTS["inheritNarrow"], grid, block, shared, [
        left, right, windows, record(level, NARROW_LEVEL), sent, from_parents, answers,
    ])


def choose_narrow(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    left: Pointer, right: Pointer, windows: Pointer, level: NarrowLevel, sent: Pointer,
    from_parents: int, first_row: int, subpixel: int, disparity: Pointer,
    margins: Pointer,
) -> None:
    """Launch: (2w / kStereoThreads, the rows to label) of kStereoThreads. Needs: wh labels
    out; wh margins, or null."""
    run.launch(EXPORTS["chooseNarrow"], grid, block, shared, [
        left, right, windows, record(level, NARROW_LEVEL), sent, from_parents,
        first_row, subpixel, disparity, margins,
    ])


def keep_inherited(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    from_even_parents: Pointer, from_odd_parents: Pointer, width: int, height: int,
    labels: int, from_even: Pointer,
) -> None:
    """Launch: (t x (w / 2) / kPackedThreads, h) of kPackedThreads. Needs: a buffer of slots
    out."""
    run.launch(EXPORTS["keepInherited"], grid, block, shared, [
        from_even_parents, from_odd_parents, width, height, labels, from_even,
    ])


def sum_difference_costs(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    left: Pointer, right_gray: Pointer, right_pitch: int, data_cap: int, width: int,
    height: int, labels: int, sums: Pointer,
) -> None:
    """Launch: (t x (w / 2) / kPackedThreads, h / 2) of kPackedThreads. Needs: a buffer for the
    costs of the parents."""
    run.launch(EXPORTS["sumDifferenceCosts"], grid, block, shared, [
        left, right_gray, right_pitch, data_cap, width, height, labels, sums,
    ])


def sweep_stored_costs(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    costs: Pointer, settings: SweepSettings, slots: Pointer, from_even_parents: Pointer,
    from_odd_parents: Pointer, answers: Pointer, disparity: Pointer, margins: Pointer,
) -> None:
    """Launch: (t x (w / 2) / kPackedThreads, h - 2) of kPackedThreads. Needs: null `slots`
    reads what the parents sent; a null output is skipped."""
    run.launch(EXPORTS["sweepStoredCosts"], grid, block, shared, [
        costs, record(settings, SWEEP_SETTINGS), slots, from_even_parents,
        from_odd_parents, answers, disparity, margins,
    ])


def sweep_difference_costs(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    left: Pointer, right_gray: Pointer, right_pitch: int, data_cap: int,
    settings: SweepSettings, slots: Pointer, from_even_parents: Pointer,
    from_odd_parents: Pointer, answers: Pointer, disparity: Pointer, margins: Pointer,
) -> None:
    """Launch: (t x (w / 2) / kPackedThreads, h - 2) of kPackedThreads. Needs: the same, for
    the finest level."""
    run.launch(EXPORTS["sweepDifferenceCosts"], grid, block, shared, [
        left, right_gray, right_pitch, data_cap, record(settings, SWEEP_SETTINGS),
        slots, from_even_parents, from_odd_parents, answers, disparity, margins,
    ])


def finest_costs_float(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    left: Pointer, right: Pointer, right_pitch: int, guided: int, weight: float,
    data_cap: float, costs: Pointer, width: int, height: int, labels: int,
) -> None:
    """Launch: (w / 128, h) of 128. Needs: costs of [labels][h][w]."""
    run.launch(EXPORTS["finestCostsFloat"], grid, block, shared, [
        left, right, right_pitch, guided, weight, data_cap, costs, width, height, labels,
    ])


def coarser_costs_float(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    children: Pointer, costs: Pointer, child_width: int, child_height: int, labels: int,
) -> None:
    """Launch: (w / 128, h) of 128. Needs: costs of half the size, rounded up."""
    run.launch(EXPORTS["coarserCostsFloat"], grid, block, shared, [
        children, costs, child_width, child_height, labels,
    ])


def clear_messages_float(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    sent: Pointer, width: int, height: int, labels: int,
) -> None:
    """Launch: (w / 128, h) of 128. Needs: messages of [4][labels][h][w], on the coarsest
    level."""
    run.launch(EXPORTS["clearMessagesFloat"], grid, block, shared, [
        sent, width, height, labels,
    ])


def update_messages_float(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    costs: Pointer, sent: Pointer, width: int, height: int, labels: int, iteration: int,
    smooth_cap: float,
) -> None:
    """Launch: (4 x (w / 64), h) of 32; 128 x labels shared. Needs: one launch for each
    iteration."""
    run.launch(EXPORTS["updateMessagesFloat"], grid, block, shared, [
        costs, sent, width, height, labels, iteration, smooth_cap,
    ])


def update_guided_float(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    costs: Pointer, sent: Pointer, penalties: Pointer, width: int, height: int,
    labels: int, iteration: int, step_per_tie: float, jump_per_tie: float, reach: int,
) -> None:
    """Launch: (4 x (w / 64), h) of 32; 128 x labels shared. Needs: wh Penalties. It takes the
    place of updateMessages in the guided presets."""
    run.launch(EXPORTS["updateGuidedFloat"], grid, block, shared, [
        costs, sent, penalties, width, height, labels, iteration, step_per_tie,
        jump_per_tie, reach,
    ])


def inherit_messages_float(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    parents: Pointer, sent: Pointer, width: int, height: int, labels: int,
) -> None:
    """Launch: (w / 128, h) of 128. Needs: the messages of the level above."""
    run.launch(EXPORTS["inheritMessagesFloat"], grid, block, shared, [
        parents, sent, width, height, labels,
    ])


def choose_labels_float(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    costs: Pointer, sent: Pointer, width: int, height: int, labels: int, subpixel: int,
    per_weight: float, disparity: Pointer, margins: Pointer,
) -> None:
    """Launch: (w / 128, h) of 128. Needs: wh disparities; wh margins, or null."""
    run.launch(EXPORTS["chooseLabelsFloat"], grid, block, shared, [
        costs, sent, width, height, labels, subpixel, per_weight, disparity, margins,
    ])


def finest_costs_half(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    left: Pointer, right: Pointer, right_pitch: int, guided: int, weight: float,
    data_cap: float, costs: Pointer, width: int, height: int, labels: int,
) -> None:
    """Launch: (w / 128, h) of 128. Needs: costs of [labels][h][w]."""
    run.launch(EXPORTS["finestCostsHalf"], grid, block, shared, [
        left, right, right_pitch, guided, weight, data_cap, costs, width, height, labels,
    ])


def coarser_costs_half(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    children: Pointer, costs: Pointer, child_width: int, child_height: int, labels: int,
) -> None:
    """Launch: (w / 128, h) of 128. Needs: costs of half the size, rounded up."""
    run.launch(EXPORTS["coarserCostsHalf"], grid, block, shared, [
        children, costs, child_width, child_height, labels,
    ])


def clear_messages_half(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    sent: Pointer, width: int, height: int, labels: int,
) -> None:
    """Launch: (w / 128, h) of 128. Needs: messages of [4][labels][h][w], on the coarsest
    level."""
    run.launch(EXPORTS["clearMessagesHalf"], grid, block, shared, [
        sent, width, height, labels,
    ])


def update_messages_half(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    costs: Pointer, sent: Pointer, width: int, height: int, labels: int, iteration: int,
    smooth_cap: float,
) -> None:
    """Launch: (4 x (w / 64), h) of 32; 128 x labels shared. Needs: one launch for each
    iteration."""
    run.launch(EXPORTS["updateMessagesHalf"], grid, block, shared, [
        costs, sent, width, height, labels, iteration, smooth_cap,
    ])


def update_guided_half(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    costs: Pointer, sent: Pointer, penalties: Pointer, width: int, height: int,
    labels: int, iteration: int, step_per_tie: float, jump_per_tie: float, reach: int,
) -> None:
    """Launch: (4 x (w / 64), h) of 32; 128 x labels shared. Needs: wh Penalties. It takes the
    place of updateMessages in the guided presets."""
    run.launch(EXPORTS["updateGuidedHalf"], grid, block, shared, [
        costs, sent, penalties, width, height, labels, iteration, step_per_tie,
        jump_per_tie, reach,
    ])


def inherit_messages_half(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    parents: Pointer, sent: Pointer, width: int, height: int, labels: int,
) -> None:
    """Launch: (w / 128, h) of 128. Needs: the messages of the level above."""
    run.launch(EXPORTS["inheritMessagesHalf"], grid, block, shared, [
        parents, sent, width, height, labels,
    ])


def choose_labels_half(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    costs: Pointer, sent: Pointer, width: int, height: int, labels: int, subpixel: int,
    per_weight: float, disparity: Pointer, margins: Pointer,
) -> None:
    """Launch: (w / 128, h) of 128. Needs: wh disparities; wh margins, or null."""
    run.launch(EXPORTS["chooseLabelsHalf"], grid, block, shared, [
        costs, sent, width, height, labels, subpixel, per_weight, disparity, margins,
    ])


def find_details(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    gray: Pointer, pitch: int, width: int, height: int, details: Pointer,
) -> None:
    """Launch: (w / 128, h) of 128. Needs: wh details out."""
    run.launch(EXPORTS["findDetails"], grid, block, shared, [
        gray, pitch, width, height, details,
    ])


def measure_mismatches(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    left: Pointer, right: Pointer, labels: Pointer, width: int, height: int,
    min_disparity: int, mismatches: Pointer,
) -> None:
    """Launch: (w / 128, h) of 128. Needs: both views' details; wh Mismatches out."""
    run.launch(EXPORTS["measureMismatches"], grid, block, shared, [
        left, right, labels, width, height, min_disparity, mismatches,
    ])


def refine_labels(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    mismatches: Pointer, labels: Pointer, width: int, height: int, refined: Pointer,
) -> None:
    """Launch: (w / 128, h) of 128. Needs: labels with the parabola's fraction; wh labels out."""
    run.launch(EXPORTS["refineLabels"], grid, block, shared, [
        mismatches, labels, width, height, refined,
    ])
