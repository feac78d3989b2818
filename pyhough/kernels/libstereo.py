"""libstereo's constants and launchers. `make generate` writes this file from cuda/."""

from pyhough.kernels import Export, Launcher, Pointer, Sizes

CENSUS_BITS = 16777215
MAX_DISPARITIES = 512
RIGHT_PADDING = 512
LANE_LABELS = 16
PAIRS = 8
PADDING_COST = 64515
STEREO_THREADS = 128

EXPORTS = {
    "smoothAcross": Export(
        "libstereo", "smoothAcross",
        "const u8* gray, i64 pitch, i32 width, const i32* taps, i32 radius, u16* across",
    ),
    "smoothDown": Export(
        "libstereo", "smoothDown",
        "const u16* across, i32 width, i32 height, const i32* taps, i32 radius, u8* smooth",
    ),
    "describeViews": Export(
        "libstereo", "describeViews",
        "const u8* left, i64 leftPitch, const u8* right, i64 pitch, i32 width, i32 height, "
        "u32 census, u32 mirrored, u32 rightPitch, u32* leftFeatures, u32* rightFeatures, "
        "u8* rightGray",
    ),
    "crossCheck": Export(
        "libstereo", "crossCheck",
        "float* disparity, const float* mirroredRight, i32 width",
    ),
    "keepInherited": Export(
        "libstereo", "keepInherited",
        "const uint4* fromEvenParents, const uint4* fromOddParents, i32 width, i32 height, "
        "i32 labels, uint4* fromEven",
    ),
    "sumStoredCosts": Export(
        "libstereo", "sumStoredCosts",
        "const uint4* costs, const u32* left, const u32* right, const u8* rightGray, "
        "u32 rightPitch, u32 dataCap, i32 width, i32 height, i32 labels, uint4* sums",
        waits=True,
    ),
    "sweepStoredCosts": Export(
        "libstereo", "sweepStoredCosts",
        "const uint4* costs, const u32* left, const u32* right, const u8* rightGray, "
        "u32 rightPitch, u32 dataCap, i32 width, i32 height, i32 labels, const uint4* slots, "
        "const uint4* fromEvenParents, const uint4* fromOddParents, u32 step, u32 cap, "
        "u32 parity, u32 backwards, u32 subpixel, uint4* answers, float* disparity",
        waits=True,
    ),
    "sumDifferenceCosts": Export(
        "libstereo", "sumDifferenceCosts",
        "const uint4* costs, const u32* left, const u32* right, const u8* rightGray, "
        "u32 rightPitch, u32 dataCap, i32 width, i32 height, i32 labels, uint4* sums",
        waits=True,
    ),
    "sweepDifferenceCosts": Export(
        "libstereo", "sweepDifferenceCosts",
        "const uint4* costs, const u32* left, const u32* right, const u8* rightGray, "
        "u32 rightPitch, u32 dataCap, i32 width, i32 height, i32 labels, const uint4* slots, "
        "const uint4* fromEvenParents, const uint4* fromOddParents, u32 step, u32 cap, "
        "u32 parity, u32 backwards, u32 subpixel, uint4* answers, float* disparity",
        waits=True,
    ),
    "sumCensusCosts": Export(
        "libstereo", "sumCensusCosts",
        "const uint4* costs, const u32* left, const u32* right, const u8* rightGray, "
        "u32 rightPitch, u32 dataCap, i32 width, i32 height, i32 labels, uint4* sums",
        waits=True,
    ),
    "sweepCensusCosts": Export(
        "libstereo", "sweepCensusCosts",
        "const uint4* costs, const u32* left, const u32* right, const u8* rightGray, "
        "u32 rightPitch, u32 dataCap, i32 width, i32 height, i32 labels, const uint4* slots, "
        "const uint4* fromEvenParents, const uint4* fromOddParents, u32 step, u32 cap, "
        "u32 parity, u32 backwards, u32 subpixel, uint4* answers, float* disparity",
        waits=True,
    ),
    "finestCostsFloat": Export(
        "libstereo", "finestCostsFloat",
        "const u32* left, const u32* right, u32 rightPitch, u32 census, float weight, "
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
    "inheritMessagesFloat": Export(
        "libstereo", "inheritMessagesFloat",
        "const float* parents, float* sent, i32 width, i32 height, i32 labels",
    ),
    "chooseLabelsFloat": Export(
        "libstereo", "chooseLabelsFloat",
        "const float* costs, const float* sent, i32 width, i32 height, i32 labels, u32 subpixel, "
        "float* disparity",
    ),
    "finestCostsHalf": Export(
        "libstereo", "finestCostsHalf",
        "const u32* left, const u32* right, u32 rightPitch, u32 census, float weight, "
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
    "inheritMessagesHalf": Export(
        "libstereo", "inheritMessagesHalf",
        "const __half* parents, __half* sent, i32 width, i32 height, i32 labels",
    ),
    "chooseLabelsHalf": Export(
        "libstereo", "chooseLabelsHalf",
        "const __half* costs, const __half* sent, i32 width, i32 height, i32 labels, "
        "u32 subpixel, float* disparity",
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


def describe_views(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    left: Pointer, left_pitch: int, right: Pointer, pitch: int, width: int, height: int,
    census: int, mirrored: int, right_pitch: int, left_features: Pointer,
    right_features: Pointer, right_gray: Pointer,
) -> None:
    """Launch: (rightPitch / 128, h, 2) of 128. Needs: wh left features; h rows of the right
    ones, of kRightPadding + w + 4 or more, a multiple of 4."""
    run.launch(EXPORTS["describeViews"], grid, block, shared, [
        left, left_pitch, right, pitch, width, height, census, mirrored, right_pitch,
        left_features, right_features, right_gray,
    ])


def cross_check(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    disparity: Pointer, mirrored_right: Pointer, width: int,
) -> None:
    """Launch: (w / 128, h) of 128. Needs: wh values in each."""
    run.launch(EXPORTS["crossCheck"], grid, block, shared, [
        disparity, mirrored_right, width,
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


def sum_stored_costs(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    costs: Pointer, left: Pointer, right: Pointer, right_gray: Pointer,
    right_pitch: int, data_cap: int, width: int, height: int, labels: int, sums: Pointer,
) -> None:
    """Launch: (t x (w / 2) / 128, h / 2) of kStereoThreads. Needs: a buffer for the costs of
    the parents."""
    run.launch(EXPORTS["sumStoredCosts"], grid, block, shared, [
        costs, left, right, right_gray, right_pitch, data_cap, width, height, labels,
        sums,
    ])


def sweep_stored_costs(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    costs: Pointer, left: Pointer, right: Pointer, right_gray: Pointer,
    right_pitch: int, data_cap: int, width: int, height: int, labels: int,
    slots: Pointer, from_even_parents: Pointer, from_odd_parents: Pointer, step: int,
    cap: int, parity: int, backwards: int, subpixel: int, answers: Pointer,
    disparity: Pointer,
) -> None:
    """Launch: (t x (w / 2) / 128, h - 2) of kStereoThreads. Needs: null `slots` reads what the
    parents sent; null `answers` or `disparity` skips that output."""
    run.launch(EXPORTS["sweepStoredCosts"], grid, block, shared, [
        costs, left, right, right_gray, right_pitch, data_cap, width, height, labels,
        slots, from_even_parents, from_odd_parents, step, cap, parity, backwards,
        subpixel, answers, disparity,
    ])


def sum_difference_costs(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    costs: Pointer, left: Pointer, right: Pointer, right_gray: Pointer,
    right_pitch: int, data_cap: int, width: int, height: int, labels: int, sums: Pointer,
) -> None:
    """Launch: (t x (w / 2) / 128, h / 2) of kStereoThreads. Needs: a buffer for the costs of
    the parents."""
    run.launch(EXPORTS["sumDifferenceCosts"], grid, block, shared, [
        costs, left, right, right_gray, right_pitch, data_cap, width, height, labels,
        sums,
    ])


def sweep_difference_costs(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    costs: Pointer, left: Pointer, right: Pointer, right_gray: Pointer,
    right_pitch: int, data_cap: int, width: int, height: int, labels: int,
    slots: Pointer, from_even_parents: Pointer, from_odd_parents: Pointer, step: int,
    cap: int, parity: int, backwards: int, subpixel: int, answers: Pointer,
    disparity: Pointer,
) -> None:
    """Launch: (t x (w / 2) / 128, h - 2) of kStereoThreads. Needs: null `slots` reads what the
    parents sent; null `answers` or `disparity` skips that output."""
    run.launch(EXPORTS["sweepDifferenceCosts"], grid, block, shared, [
        costs, left, right, right_gray, right_pitch, data_cap, width, height, labels,
        slots, from_even_parents, from_odd_parents, step, cap, parity, backwards,
        subpixel, answers, disparity,
    ])


def sum_census_costs(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    costs: Pointer, left: Pointer, right: Pointer, right_gray: Pointer,
    right_pitch: int, data_cap: int, width: int, height: int, labels: int, sums: Pointer,
) -> None:
    """Launch: (t x (w / 2) / 128, h / 2) of kStereoThreads. Needs: a buffer for the costs of
    the parents."""
    run.launch(EXPORTS["sumCensusCosts"], grid, block, shared, [
        costs, left, right, right_gray, right_pitch, data_cap, width, height, labels,
        sums,
    ])


def sweep_census_costs(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    costs: Pointer, left: Pointer, right: Pointer, right_gray: Pointer,
    right_pitch: int, data_cap: int, width: int, height: int, labels: int,
    slots: Pointer, from_even_parents: Pointer, from_odd_parents: Pointer, step: int,
    cap: int, parity: int, backwards: int, subpixel: int, answers: Pointer,
    disparity: Pointer,
) -> None:
    """Launch: (t x (w / 2) / 128, h - 2) of kStereoThreads. Needs: null `slots` reads what the
    parents sent; null `answers` or `disparity` skips that output."""
    run.launch(EXPORTS["sweepCensusCosts"], grid, block, shared, [
        costs, left, right, right_gray, right_pitch, data_cap, width, height, labels,
        slots, from_even_parents, from_odd_parents, step, cap, parity, backwards,
        subpixel, answers, disparity,
    ])


def finest_costs_float(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    left: Pointer, right: Pointer, right_pitch: int, census: int, weight: float,
    data_cap: float, costs: Pointer, width: int, height: int, labels: int,
) -> None:
    """Launch: (w / 128, h) of 128. Needs: costs of [labels][h][w]."""
    run.launch(EXPORTS["finestCostsFloat"], grid, block, shared, [
        left, right, right_pitch, census, weight, data_cap, costs, width, height, labels,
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
    disparity: Pointer,
) -> None:
    """Launch: (w / 128, h) of 128. Needs: wh disparities."""
    run.launch(EXPORTS["chooseLabelsFloat"], grid, block, shared, [
        costs, sent, width, height, labels, subpixel, disparity,
    ])


def finest_costs_half(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    left: Pointer, right: Pointer, right_pitch: int, census: int, weight: float,
    data_cap: float, costs: Pointer, width: int, height: int, labels: int,
) -> None:
    """Launch: (w / 128, h) of 128. Needs: costs of [labels][h][w]."""
    run.launch(EXPORTS["finestCostsHalf"], grid, block, shared, [
        left, right, right_pitch, census, weight, data_cap, costs, width, height, labels,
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
    disparity: Pointer,
) -> None:
    """Launch: (w / 128, h) of 128. Needs: wh disparities."""
    run.launch(EXPORTS["chooseLabelsHalf"], grid, block, shared, [
        costs, sent, width, height, labels, subpixel, disparity,
    ])
