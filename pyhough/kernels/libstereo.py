"""libstereo's constants and launchers. `make generate` writes this file from cuda/."""

from pyhough.kernels import Export, Launcher, Pointer, Sizes

CENSUS_BITS = 16777215
MAX_DISPARITIES = 512
RIGHT_PADDING = 512
FULL_TIE = 40
MOST_CONTRAST = 30
JUMP_UNIT = 256
TEXTURE_UNIT = 256
ROW_UNIT = 256
PATCH = 8
PLACE_UNIT = 256
TRUST_UNIT = 256
LANE_LABELS = 16
PAIRS = 8
BLOCK_LABELS = 8
NO_BELIEF = 65535
PADDING_COST = 64515
STEREO_THREADS = 128
WINDOW_BLOCKS = 4
WINDOW_LABELS = 32
SWEEP_BLOCKS = 8
DETAIL_SCALE = 81
SLOPE_SCALE = 324
PRIOR_WEIGHT = 300
MISMATCH_BYTES = 8
PENALTIES_BYTES = 8
PLANE_SUMS_BYTES = 96
ROW_OFFSET_BYTES = 12
WINDOW_BYTES = 4

EXPORTS = {
    "smoothAcross": Export(
        "libstereo", "smoothAcross",
        "const u8* gray, i64 pitch, i32 width, const i32* taps, i32 radius, u16* across",
    ),
    "smoothDown": Export(
        "libstereo", "smoothDown",
        "const u16* across, i32 width, i32 height, const i32* taps, i32 radius, u8* smooth",
    ),
    "halveView": Export(
        "libstereo", "halveView",
        "const u8* gray, i64 pitch, i32 width, i32 height, u8* halved",
    ),
    "describeViews": Export(
        "libstereo", "describeViews",
        "const u8* left, i64 leftPitch, const u8* right, i64 pitch, i32 width, i32 height, "
        "u32 guided, u32 mirrored, i32 minDisparity, u32 rightPitch, u32* leftFeatures, "
        "u32* rightFeatures, u8* rightGray",
    ),
    "measureTies": Export(
        "libstereo", "measureTies",
        "const u8* guide, i64 pitch, i32 strideX, i32 width, i32 height, u32 step, u32 jump, "
        "Penalties* penalties, u8* halved",
        waits=True,
    ),
    "crossCheck": Export(
        "libstereo", "crossCheck",
        "const float* labels, const float* mirroredRight, i32 width, i32 minDisparity, "
        "u32 guided, u32* valid, u8* margins",
    ),
    "fillInvalid": Export(
        "libstereo", "fillInvalid",
        "float* labels, const u32* valid, i32 width",
        waits=True,
    ),
    "toDisparities": Export(
        "libstereo", "toDisparities",
        "const float* labels, const u32* valid, i32 width, i32 height, u32 median, "
        "i32 minDisparity, float* disparity",
        waits=True,
    ),
    "poolMargins": Export(
        "libstereo", "poolMargins",
        "const u8* margins, const u32* valid, i32 width, i32 height, u8* confidence",
        waits=True,
    ),
    "moveRows": Export(
        "libstereo", "moveRows",
        "const u8* gray, i64 pitch, i32 width, i32 height, const RowOffset* offset, u8* moved",
    ),
    "bandPass": Export(
        "libstereo", "bandPass",
        "const u8* gray, i32 width, i32 height, i16* band",
    ),
    "evenContrast": Export(
        "libstereo", "evenContrast",
        "const i16* band, i32 width, i32 height, i16* texture",
    ),
    "measureRows": Export(
        "libstereo", "measureRows",
        "const i16* left, const i16* right, const float* labels, const u32* valid, i32 width, "
        "i32 height, i32 minDisparity, PlaneSums* sums",
    ),
    "fitRows": Export(
        "libstereo", "fitRows",
        "const PlaneSums* sums, RowOffset* offset",
    ),
    "sumStoredCosts": Export(
        "libstereo", "sumStoredCosts",
        "const uint4* costs, i32 width, i32 height, i32 labels, uint4* sums",
        waits=True,
    ),
    "sumCensusCosts": Export(
        "libstereo", "sumCensusCosts",
        "const u32* left, const u32* right, u32 rightPitch, u32 dataCap, i32 width, i32 height, "
        "i32 labels, u32 number, u32* sums",
        waits=True,
    ),
    "sweepWide": Export(
        "libstereo", "sweepWide",
        "const uint4* costs, i32 width, i32 height, i32 labels, const uint2* sent, "
        "u32 fromParents, const Penalties* penalties, u32 reach, u32 parity, u32 backwards, "
        "uint4* answers",
        waits=True,
    ),
    "inheritWide": Export(
        "libstereo", "inheritWide",
        "const uint4* costs, i32 width, i32 height, i32 labels, const uint2* sent, "
        "u32 fromParents, uint4* answers",
    ),
    "chooseWide": Export(
        "libstereo", "chooseWide",
        "const uint4* costs, i32 width, i32 height, i32 labels, const uint2* sent, "
        "u32 fromParents, u32 subpixel, float* disparity, u8* margins, Window* chosen",
        waits=True,
    ),
    "sweepNarrow": Export(
        "libstereo", "sweepNarrow",
        "const u32* left, const u32* right, u32 rightPitch, u32 dataCap, i32 fullWidth, "
        "i32 fullHeight, u32 number, const Window* windows, u32 windowWidth, u32 depth, "
        "i32 width, i32 height, i32 labels, const uint2* sent, u32 fromParents, "
        "const Penalties* penalties, u32 reach, u32 parity, u32 backwards, uint4* answers",
        waits=True,
    ),
    "inheritNarrow": Export(
        "libstereo", "inheritNarrow",
        "const u32* left, const u32* right, u32 rightPitch, u32 dataCap, i32 fullWidth, "
        "i32 fullHeight, u32 number, const Window* windows, u32 windowWidth, u32 depth, "
        "i32 width, i32 height, i32 labels, const uint2* sent, u32 fromParents, uint4* answers",
    ),
    "chooseNarrow": Export(
        "libstereo", "chooseNarrow",
        "const u32* left, const u32* right, u32 rightPitch, u32 dataCap, i32 fullWidth, "
        "i32 fullHeight, u32 number, const Window* windows, u32 windowWidth, u32 depth, "
        "i32 width, i32 height, i32 labels, const uint2* sent, u32 fromParents, u32 subpixel, "
        "float* disparity, u8* margins",
        waits=True,
    ),
    "keepInherited": Export(
        "libstereo", "keepInherited",
        "const uint4* fromEvenParents, const uint4* fromOddParents, i32 width, i32 height, "
        "i32 labels, uint4* fromEven",
    ),
    "sumDifferenceCosts": Export(
        "libstereo", "sumDifferenceCosts",
        "const u32* left, const u8* rightGray, u32 rightPitch, u32 dataCap, i32 width, "
        "i32 height, i32 labels, uint4* sums",
        waits=True,
    ),
    "sweepStoredCosts": Export(
        "libstereo", "sweepStoredCosts",
        "const uint4* costs, i32 width, i32 height, i32 labels, const uint4* slots, "
        "const uint4* fromEvenParents, const uint4* fromOddParents, u32 step, u32 cap, "
        "u32 parity, u32 backwards, u32 subpixel, uint4* answers, float* disparity, u8* margins",
        waits=True,
    ),
    "sweepDifferenceCosts": Export(
        "libstereo", "sweepDifferenceCosts",
        "const u32* left, const u8* rightGray, u32 rightPitch, u32 dataCap, i32 width, "
        "i32 height, i32 labels, const uint4* slots, const uint4* fromEvenParents, "
        "const uint4* fromOddParents, u32 step, u32 cap, u32 parity, u32 backwards, u32 subpixel, "
        "uint4* answers, float* disparity, u8* margins",
        waits=True,
    ),
    "finestCostsFloat": Export(
        "libstereo", "finestCostsFloat",
        "const u32* left, const u32* right, u32 rightPitch, u32 guided, float weight, "
        "float dataCap, float* costs, i32 width, i32 height, i32 labels",
    ),
    "coarserCostsFloat": Export(
        "libstereo", "coarserCostsFloat",
        "const float* children, float* costs, i32 childWidth, i32 childHeight, i32 labels",
    ),
    "clearMessagesFloat": Export(
        "libstereo", "clearMessagesFloat",
        "float* sent, i32 width, i32 height, i32 labels",
    ),
    "updateMessagesFloat": Export(
        "libstereo", "updateMessagesFloat",
        "const float* costs, float* sent, i32 width, i32 height, i32 labels, i32 iteration, "
        "float smoothCap",
    ),
    "updateGuidedFloat": Export(
        "libstereo", "updateGuidedFloat",
        "const float* costs, float* sent, const Penalties* penalties, i32 width, i32 height, "
        "i32 labels, i32 iteration, float stepPerTie, float jumpPerTie, i32 reach",
    ),
    "inheritMessagesFloat": Export(
        "libstereo", "inheritMessagesFloat",
        "const float* parents, float* sent, i32 width, i32 height, i32 labels",
    ),
    "chooseLabelsFloat": Export(
        "libstereo", "chooseLabelsFloat",
        "const float* costs, const float* sent, i32 width, i32 height, i32 labels, u32 subpixel, "
        "float perWeight, float* disparity, u8* margins",
    ),
    "finestCostsHalf": Export(
        "libstereo", "finestCostsHalf",
        "const u32* left, const u32* right, u32 rightPitch, u32 guided, float weight, "
        "float dataCap, __half* costs, i32 width, i32 height, i32 labels",
    ),
    "coarserCostsHalf": Export(
        "libstereo", "coarserCostsHalf",
        "const __half* children, __half* costs, i32 childWidth, i32 childHeight, i32 labels",
    ),
    "clearMessagesHalf": Export(
        "libstereo", "clearMessagesHalf",
        "__half* sent, i32 width, i32 height, i32 labels",
    ),
    "updateMessagesHalf": Export(
        "libstereo", "updateMessagesHalf",
        "const __half* costs, __half* sent, i32 width, i32 height, i32 labels, i32 iteration, "
        "float smoothCap",
    ),
    "updateGuidedHalf": Export(
        "libstereo", "updateGuidedHalf",
        "const __half* costs, __half* sent, const Penalties* penalties, i32 width, i32 height, "
        "i32 labels, i32 iteration, float stepPerTie, float jumpPerTie, i32 reach",
    ),
    "inheritMessagesHalf": Export(
        "libstereo", "inheritMessagesHalf",
        "const __half* parents, __half* sent, i32 width, i32 height, i32 labels",
    ),
    "chooseLabelsHalf": Export(
        "libstereo", "chooseLabelsHalf",
        "const __half* costs, const __half* sent, i32 width, i32 height, i32 labels, "
        "u32 subpixel, float perWeight, float* disparity, u8* margins",
    ),
    "findDetails": Export(
        "libstereo", "findDetails",
        "const u8* gray, i64 pitch, i32 width, i32 height, i16* details",
    ),
    "measureMismatches": Export(
        "libstereo", "measureMismatches",
        "const i16* left, const i16* right, const float* labels, i32 width, i32 height, "
        "i32 minDisparity, Mismatch* mismatches",
        waits=True,
    ),
    "refineLabels": Export(
        "libstereo", "refineLabels",
        "const Mismatch* mismatches, const float* labels, i32 width, i32 height, float* refined",
        waits=True,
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
    left: Pointer, left_pitch: int, right: Pointer, pitch: int, width: int, height: int,
    guided: int, mirrored: int, min_disparity: int, right_pitch: int,
    left_features: Pointer, right_features: Pointer, right_gray: Pointer,
) -> None:
    """Launch: (rightPitch / 128, h, 2) of 128. Needs: wh left features; h rows of the right
    ones, of kRightPadding + w + 4 or more, a multiple of 4."""
    run.launch(EXPORTS["describeViews"], grid, block, shared, [
        left, left_pitch, right, pitch, width, height, guided, mirrored, min_disparity,
        right_pitch, left_features, right_features, right_gray,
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


def pool_margins(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    margins: Pointer, valid: Pointer, width: int, height: int, confidence: Pointer,
) -> None:
    """Launch: (w / 128, h) of 128. Needs: the margins that crossCheck left; wh bytes out."""
    run.launch(EXPORTS["poolMargins"], grid, block, shared, [
        margins, valid, width, height, confidence,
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
    """Launch: (t x (w / 2) / 128, h / 2) of kStereoThreads. Needs: a buffer for the costs of
    the parents."""
    run.launch(EXPORTS["sumStoredCosts"], grid, block, shared, [
        costs, width, height, labels, sums,
    ])


def sum_census_costs(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    left: Pointer, right: Pointer, right_pitch: int, data_cap: int, width: int,
    height: int, labels: int, number: int, sums: Pointer,
) -> None:
    """Launch: (8t x (w / 2^number) / 128, h / 2^number) of kStereoThreads. Needs: the finest
    level's size; a `number` of 2 at most; a buffer for that level's costs."""
    run.launch(EXPORTS["sumCensusCosts"], grid, block, shared, [
        left, right, right_pitch, data_cap, width, height, labels, number, sums,
    ])


def sweep_wide(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    costs: Pointer, width: int, height: int, labels: int, sent: Pointer,
    from_parents: int, penalties: Pointer, reach: int, parity: int, backwards: int,
    answers: Pointer,
) -> None:
    """Launch: (t x (w / 2) / 128, h - 2) of kStereoThreads. Needs: an interior; 64t bytes of
    answers a pixel. `sent` is they, the parents', or null."""
    run.launch(EXPORTS["sweepWide"], grid, block, shared, [
        costs, width, height, labels, sent, from_parents, penalties, reach, parity,
        backwards, answers,
    ])


def inherit_wide(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    costs: Pointer, width: int, height: int, labels: int, sent: Pointer,
    from_parents: int, answers: Pointer,
) -> None:
    """Launch: (t x (w / 2) / 128, h - 2) of kStereoThreads. Needs: the same."""
    run.launch(EXPORTS["inheritWide"], grid, block, shared, [
        costs, width, height, labels, sent, from_parents, answers,
    ])


def choose_wide(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    costs: Pointer, width: int, height: int, labels: int, sent: Pointer,
    from_parents: int, subpixel: int, disparity: Pointer, margins: Pointer,
    chosen: Pointer,
) -> None:
    """Launch: (t x w / 128, h) of kStereoThreads. Needs: wh values in each output that is not
    null."""
    run.launch(EXPORTS["chooseWide"], grid, block, shared, [
        costs, width, height, labels, sent, from_parents, subpixel, disparity, margins,
        chosen,
    ])


def sweep_narrow(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    left: Pointer, right: Pointer, right_pitch: int, data_cap: int, full_width: int,
    full_height: int, number: int, windows: Pointer, window_width: int, depth: int,
    width: int, height: int, labels: int, sent: Pointer, from_parents: int,
    penalties: Pointer, reach: int, parity: int, backwards: int, answers: Pointer,
) -> None:
    """Launch: (w / 128, h - 2) of kStereoThreads. Needs: an interior; 128 bytes of answers a
    pixel. `sent` is they or the parents'."""
    run.launch(EXPORTS["sweepNarrow"], grid, block, shared, [
        left, right, right_pitch, data_cap, full_width, full_height, number, windows,
        window_width, depth, width, height, labels, sent, from_parents, penalties,
        reach, parity, backwards, answers,
    ])


def inherit_narrow(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    left: Pointer, right: Pointer, right_pitch: int, data_cap: int, full_width: int,
    full_height: int, number: int, windows: Pointer, window_width: int, depth: int,
    width: int, height: int, labels: int, sent: Pointer, from_parents: int,
    answers: Pointer,
) -> None:
    """Launch: (w / 128, h - 2) of kStereoThreads. Needs: the same."""
    run.launch(EXPORTS["inheritNarrow"], grid, block, shared, [
        left, right, right_pitch, data_cap, full_width, full_height, number, windows,
        window_width, depth, width, height, labels, sent, from_parents, answers,
    ])


def choose_narrow(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    left: Pointer, right: Pointer, right_pitch: int, data_cap: int, full_width: int,
    full_height: int, number: int, windows: Pointer, window_width: int, depth: int,
    width: int, height: int, labels: int, sent: Pointer, from_parents: int,
    subpixel: int, disparity: Pointer, margins: Pointer,
) -> None:
    """Launch: (2w / 128, h) of kStereoThreads. Needs: wh labels out; wh margins, or null."""
    run.launch(EXPORTS["chooseNarrow"], grid, block, shared, [
        left, right, right_pitch, data_cap, full_width, full_height, number, windows,
        window_width, depth, width, height, labels, sent, from_parents, subpixel,
        disparity, margins,
    ])


def keep_inherited(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    from_even_parents: Pointer, from_odd_parents: Pointer, width: int, height: int,
    labels: int, from_even: Pointer,
) -> None:
    """Launch: (t x (w / 2) / 128, h) of kStereoThreads. Needs: a buffer of slots out."""
    run.launch(EXPORTS["keepInherited"], grid, block, shared, [
        from_even_parents, from_odd_parents, width, height, labels, from_even,
    ])


def sum_difference_costs(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    left: Pointer, right_gray: Pointer, right_pitch: int, data_cap: int, width: int,
    height: int, labels: int, sums: Pointer,
) -> None:
    """Launch: (t x (w / 2) / 128, h / 2) of kStereoThreads. Needs: a buffer for the costs of
    the parents."""
    run.launch(EXPORTS["sumDifferenceCosts"], grid, block, shared, [
        left, right_gray, right_pitch, data_cap, width, height, labels, sums,
    ])


def sweep_stored_costs(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    costs: Pointer, width: int, height: int, labels: int, slots: Pointer,
    from_even_parents: Pointer, from_odd_parents: Pointer, step: int, cap: int,
    parity: int, backwards: int, subpixel: int, answers: Pointer, disparity: Pointer,
    margins: Pointer,
) -> None:
    """Launch: (t x (w / 2) / 128, h - 2) of kStereoThreads. Needs: null `slots` reads what the
    parents sent; a null output is skipped."""
    run.launch(EXPORTS["sweepStoredCosts"], grid, block, shared, [
        costs, width, height, labels, slots, from_even_parents, from_odd_parents, step,
        cap, parity, backwards, subpixel, answers, disparity, margins,
    ])


def sweep_difference_costs(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    left: Pointer, right_gray: Pointer, right_pitch: int, data_cap: int, width: int,
    height: int, labels: int, slots: Pointer, from_even_parents: Pointer,
    from_odd_parents: Pointer, step: int, cap: int, parity: int, backwards: int,
    subpixel: int, answers: Pointer, disparity: Pointer, margins: Pointer,
) -> None:
    """Launch: (t x (w / 2) / 128, h - 2) of kStereoThreads. Needs: the same, for the finest
    level."""
    run.launch(EXPORTS["sweepDifferenceCosts"], grid, block, shared, [
        left, right_gray, right_pitch, data_cap, width, height, labels, slots,
        from_even_parents, from_odd_parents, step, cap, parity, backwards, subpixel,
        answers, disparity, margins,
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
