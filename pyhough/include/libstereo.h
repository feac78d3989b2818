/* libstereo.cubin's constants and launchers. `make generate` writes this file from cuda/. */
#pragma once

#include "launch.h"
#include "structs.h"

#define kWarp 32
#define kMaxSide 32768
#define kMaxPixels 268435456
#define kAllLanes 4294967295
#define kRounder 12582912
#define kCensusBits 16777215
#define kMaxDisparities 512
#define kRightPadding 512
#define kFullTie 40
#define kMostContrast 30
#define kJumpUnit 256
#define kLargestSlope 15
#define kSlopeReach 6
#define kLeastAgreement 3
#define kTextureUnit 256
#define kRowUnit 256
#define kPatch 8
#define kPlaceUnit 256
#define kTrustUnit 256
#define kChunk 16
#define kLaneLabels 16
#define kPairs 8
#define kBlockLabels 8
#define kNoBelief 65535
#define kPaddingCost 64515
#define kStereoThreads 128
#define kWindowBlocks 4
#define kWindowLabels 32
#define kPackedThreads 64
#define kSweepBlocks 16
#define kDetailScale 81
#define kSlopeScale 324
#define kPriorWeight 300
#define kMismatchBytes 8
#define kPenaltiesBytes 8
#define kPlaneSumsBytes 96
#define kRowOffsetBytes 12
#define kSlopesBytes 4
#define kWindowBytes 4

typedef struct {
    int64_t leftPitch;
    int64_t pitch;
    int32_t width;
    int32_t height;
    int32_t minDisparity;
    uint32_t guided;
    uint32_t mirrored;
    uint32_t rightPitch;
} PyhoughViewSettings;

typedef struct {
    int32_t width;
    int32_t height;
    int32_t labels;
    uint32_t number;
    uint32_t windowWidth;
    uint32_t depth;
    int32_t fullWidth;
    int32_t fullHeight;
    uint32_t rightPitch;
    uint32_t dataCap;
} PyhoughNarrowLevel;

typedef struct {
    int32_t width;
    int32_t height;
    int32_t labels;
    uint32_t step;
    uint32_t cap;
    uint32_t parity;
    uint32_t backwards;
    uint32_t subpixel;
} PyhoughSweepSettings;

/* Launch: (w / 128, h) of 128. Needs: 2 x radius + 1 taps; wh values out. */
static inline CUresult launch_smoothAcross(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr gray, int64_t pitch, int32_t width,
    /* const i32* */ CUdeviceptr taps, int32_t radius, /* u16* */ CUdeviceptr across) {
    void* params[] = {
        &gray, &pitch, &width, &taps, &radius, &across};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 128, h) of 128. Needs: the same taps; wh bytes out. */
static inline CUresult launch_smoothDown(
    CUfunction function, PyhoughLaunch launch,
    /* const u16* */ CUdeviceptr across, int32_t width, int32_t height,
    /* const i32* */ CUdeviceptr taps, int32_t radius, /* u8* */ CUdeviceptr smooth) {
    void* params[] = {
        &across, &width, &height, &taps, &radius, &smooth};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 2 / 128, h / 2) of 128. Needs: bytes out for half the size, rounded up. */
static inline CUresult launch_halveView(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr gray, int64_t pitch, int32_t width, int32_t height,
    /* u8* */ CUdeviceptr halved) {
    void* params[] = {
        &gray, &pitch, &width, &height, &halved};
    return pyhough_launch(function, launch, params);
}

/* Launch: (rightPitch / 128, h, 2) of 128. Needs: wh left features; h rows of the right
   ones, of kRightPadding + w + 4 or more, a multiple of 4. */
static inline CUresult launch_describeViews(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr left, /* const u8* */ CUdeviceptr right,
    PyhoughViewSettings views, /* u32* */ CUdeviceptr leftFeatures,
    /* u32* */ CUdeviceptr rightFeatures, /* u8* */ CUdeviceptr rightGray) {
    void* params[] = {
        &left, &right, &views, &leftFeatures, &rightFeatures, &rightGray};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 128, h) of 128. Needs: a `strideX` of 1, or -1 to mirror; wh Penalties;
   step x jump / kJumpUnit of 255 at most. */
static inline CUresult launch_measureTies(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr guide, int64_t pitch, int32_t strideX, int32_t width,
    int32_t height, uint32_t step, uint32_t jump,
    /* Penalties* */ CUdeviceptr penalties, /* u8* */ CUdeviceptr halved) {
    void* params[] = {
        &guide, &pitch, &strideX, &width, &height, &step, &jump, &penalties, &halved};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 128, h) of 128. Needs: wh labels of each view; h x (w / 32) words out.
   `mirroredRight` and `margins` may be null. */
static inline CUresult launch_crossCheck(
    CUfunction function, PyhoughLaunch launch,
    /* const float* */ CUdeviceptr labels, /* const float* */ CUdeviceptr mirroredRight,
    int32_t width, int32_t minDisparity, uint32_t guided, /* u32* */ CUdeviceptr valid,
    /* u8* */ CUdeviceptr margins) {
    void* params[] = {
        &labels, &mirroredRight, &width, &minDisparity, &guided, &valid, &margins};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 128, h) of 128. Needs: what crossCheck found. */
static inline CUresult launch_fillInvalid(
    CUfunction function, PyhoughLaunch launch,
    /* float* */ CUdeviceptr labels, /* const u32* */ CUdeviceptr valid, int32_t width) {
    void* params[] = {
        &labels, &valid, &width};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 128, h) of 128. Needs: wh values in and out. An invalid pixel gives NaN,
   unless `valid` is null. */
static inline CUresult launch_toDisparities(
    CUfunction function, PyhoughLaunch launch,
    /* const float* */ CUdeviceptr labels, /* const u32* */ CUdeviceptr valid,
    int32_t width, int32_t height, uint32_t median, int32_t minDisparity,
    /* float* */ CUdeviceptr disparity) {
    void* params[] = {
        &labels, &valid, &width, &height, &median, &minDisparity, &disparity};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 128, h) of 128. Needs: both gray views; wh Slopes out. */
static inline CUresult launch_pairSlopes(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr left, int64_t leftPitch,
    /* const u8* */ CUdeviceptr right, int64_t rightPitch,
    /* const float* */ CUdeviceptr labels, int32_t width, int32_t height,
    int32_t minDisparity, /* Slopes* */ CUdeviceptr slopes) {
    void* params[] = {
        &left, &leftPitch, &right, &rightPitch, &labels, &width, &height, &minDisparity,
        &slopes};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 128, h) of 128. Needs: the margins that crossCheck left; what pairSlopes
   found, or null; wh bytes out. */
static inline CUresult launch_poolMargins(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr margins, /* const u32* */ CUdeviceptr valid,
    /* const Slopes* */ CUdeviceptr slopes, int32_t width, int32_t height,
    uint32_t leastConfidence, /* u8* */ CUdeviceptr confidence,
    /* float* */ CUdeviceptr disparity) {
    void* params[] = {
        &margins, &valid, &slopes, &width, &height, &leastConfidence, &confidence,
        &disparity};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 128, h) of 128. Needs: wh bytes out. */
static inline CUresult launch_moveRows(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr gray, int64_t pitch, int32_t width, int32_t height,
    /* const RowOffset* */ CUdeviceptr offset, /* u8* */ CUdeviceptr moved) {
    void* params[] = {
        &gray, &pitch, &width, &height, &offset, &moved};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 128, h) of 128. Needs: wh values out. */
static inline CUresult launch_bandPass(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr gray, int32_t width, int32_t height,
    /* i16* */ CUdeviceptr band) {
    void* params[] = {
        &gray, &width, &height, &band};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 128, h) of 128. Needs: wh values out. */
static inline CUresult launch_evenContrast(
    CUfunction function, PyhoughLaunch launch,
    /* const i16* */ CUdeviceptr band, int32_t width, int32_t height,
    /* i16* */ CUdeviceptr texture) {
    void* params[] = {
        &band, &width, &height, &texture};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / kPatch / 32, h / kPatch) of 32. Needs: the half-size textures, labels and
   check; zeroed sums. */
static inline CUresult launch_measureRows(
    CUfunction function, PyhoughLaunch launch,
    /* const i16* */ CUdeviceptr left, /* const i16* */ CUdeviceptr right,
    /* const float* */ CUdeviceptr labels, /* const u32* */ CUdeviceptr valid,
    int32_t width, int32_t height, int32_t minDisparity,
    /* PlaneSums* */ CUdeviceptr sums) {
    void* params[] = {
        &left, &right, &labels, &valid, &width, &height, &minDisparity, &sums};
    return pyhough_launch(function, launch, params);
}

/* Launch: 1 of 1. Needs: what measureRows summed; an offset that starts as zeros. */
static inline CUresult launch_fitRows(
    CUfunction function, PyhoughLaunch launch,
    /* const PlaneSums* */ CUdeviceptr sums, /* RowOffset* */ CUdeviceptr offset) {
    void* params[] = {
        &sums, &offset};
    return pyhough_launch(function, launch, params);
}

/* Launch: (t x (w / 2) / kStereoThreads, h / 2) of kStereoThreads, or more of fewer.
   Needs: a buffer for the costs of the parents. */
static inline CUresult launch_sumStoredCosts(
    CUfunction function, PyhoughLaunch launch,
    /* const uint4* */ CUdeviceptr costs, int32_t width, int32_t height, int32_t labels,
    /* uint4* */ CUdeviceptr sums) {
    void* params[] = {
        &costs, &width, &height, &labels, &sums};
    return pyhough_launch(function, launch, params);
}

/* Launch: (8t x (w / 2^number) / kStereoThreads, h / 2^number) of kStereoThreads. Needs:
   the finest level's size; a `number` of 2 at most; a buffer for that level's costs. */
static inline CUresult launch_sumCensusCosts(
    CUfunction function, PyhoughLaunch launch,
    /* const u32* */ CUdeviceptr left, /* const u32* */ CUdeviceptr right,
    uint32_t rightPitch, uint32_t dataCap, int32_t width, int32_t height,
    int32_t labels, uint32_t number, /* u32* */ CUdeviceptr sums) {
    void* params[] = {
        &left, &right, &rightPitch, &dataCap, &width, &height, &labels, &number, &sums};
    return pyhough_launch(function, launch, params);
}

/* Launch: (t x (w / 2) / kStereoThreads, h - 2) of kStereoThreads. Needs: an interior; 64t
   bytes of answers a pixel. `sent` is they, the parents', or null. */
static inline CUresult launch_sweepWide(
    CUfunction function, PyhoughLaunch launch,
    /* const uint4* */ CUdeviceptr costs, int32_t width, int32_t height, int32_t labels,
    /* const uint2* */ CUdeviceptr sent, uint32_t fromParents,
    /* const Penalties* */ CUdeviceptr penalties, uint32_t reach, uint32_t parity,
    uint32_t backwards, /* uint4* */ CUdeviceptr answers) {
    void* params[] = {
        &costs, &width, &height, &labels, &sent, &fromParents, &penalties, &reach,
        &parity, &backwards, &answers};
    return pyhough_launch(function, launch, params);
}

/* Launch: (t x (w / 2) / kStereoThreads, h - 2) of kStereoThreads. Needs: the same. */
static inline CUresult launch_inheritWide(
    CUfunction function, PyhoughLaunch launch,
    /* const uint4* */ CUdeviceptr costs, int32_t width, int32_t height, int32_t labels,
    /* const uint2* */ CUdeviceptr sent, uint32_t fromParents,
    /* uint4* */ CUdeviceptr answers) {
    void* params[] = {
        &costs, &width, &height, &labels, &sent, &fromParents, &answers};
    return pyhough_launch(function, launch, params);
}

/* Launch: (t x w / kStereoThreads, h) of kStereoThreads. Needs: wh values in each output
   that is not null. */
static inline CUresult launch_chooseWide(
    CUfunction function, PyhoughLaunch launch,
    /* const uint4* */ CUdeviceptr costs, int32_t width, int32_t height, int32_t labels,
    /* const uint2* */ CUdeviceptr sent, uint32_t fromParents, uint32_t subpixel,
    /* float* */ CUdeviceptr disparity, /* u8* */ CUdeviceptr margins,
    /* Window* */ CUdeviceptr chosen) {
    void* params[] = {
        &costs, &width, &height, &labels, &sent, &fromParents, &subpixel, &disparity,
        &margins, &chosen};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / kStereoThreads, h - 2) of kStereoThreads. Needs: an interior; 128 bytes of
   answers a pixel. `sent` is they or the parents'. */
static inline CUresult launch_sweepNarrow(
    CUfunction function, PyhoughLaunch launch,
    /* const u32* */ CUdeviceptr left, /* const u32* */ CUdeviceptr right,
    /* const Window* */ CUdeviceptr windows, PyhoughNarrowLevel level,
    /* const uint2* */ CUdeviceptr sent, uint32_t fromParents,
    /* const Penalties* */ CUdeviceptr penalties, uint32_t reach, uint32_t parity,
    uint32_t backwards, /* uint4* */ CUdeviceptr answers) {
    void* params[] = {
        &left, &right, &windows, &level, &sent, &fromParents, &penalties, &reach,
        &parity, &backwards, &answers};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / kStereoThreads, h - 2) of kStereoThreads. Needs: the same. */
static inline CUresult launch_inheritNarrow(
    CUfunction function, PyhoughLaunch launch,
    /* const u32* */ CUdeviceptr left, /* const u32* */ CUdeviceptr right,
    /* const Window* */ CUdeviceptr windows, PyhoughNarrowLevel level,
    /* const uint2* */ CUdeviceptr sent, uint32_t fromParents,
    /* uint4* */ CUdeviceptr answers) {
    void* params[] = {
        &left, &right, &windows, &level, &sent, &fromParents, &answers};
    return pyhough_launch(function, launch, params);
}

/* Launch: (2w / kStereoThreads, the rows to label) of kStereoThreads. Needs: wh labels
   out; wh margins, or null. */
static inline CUresult launch_chooseNarrow(
    CUfunction function, PyhoughLaunch launch,
    /* const u32* */ CUdeviceptr left, /* const u32* */ CUdeviceptr right,
    /* const Window* */ CUdeviceptr windows, PyhoughNarrowLevel level,
    /* const uint2* */ CUdeviceptr sent, uint32_t fromParents, uint32_t firstRow,
    uint32_t subpixel, /* float* */ CUdeviceptr disparity, /* u8* */ CUdeviceptr margins) {
    void* params[] = {
        &left, &right, &windows, &level, &sent, &fromParents, &firstRow, &subpixel,
        &disparity, &margins};
    return pyhough_launch(function, launch, params);
}

/* Launch: (t x (w / 2) / kPackedThreads, h) of kPackedThreads. Needs: a buffer of slots
   out. */
static inline CUresult launch_keepInherited(
    CUfunction function, PyhoughLaunch launch,
    /* const uint4* */ CUdeviceptr fromEvenParents,
    /* const uint4* */ CUdeviceptr fromOddParents, int32_t width, int32_t height,
    int32_t labels, /* uint4* */ CUdeviceptr fromEven) {
    void* params[] = {
        &fromEvenParents, &fromOddParents, &width, &height, &labels, &fromEven};
    return pyhough_launch(function, launch, params);
}

/* Launch: (t x (w / 2) / kPackedThreads, h / 2) of kPackedThreads. Needs: a buffer for the
   costs of the parents. */
static inline CUresult launch_sumDifferenceCosts(
    CUfunction function, PyhoughLaunch launch,
    /* const u32* */ CUdeviceptr left, /* const u8* */ CUdeviceptr rightGray,
    uint32_t rightPitch, uint32_t dataCap, int32_t width, int32_t height,
    int32_t labels, /* uint4* */ CUdeviceptr sums) {
    void* params[] = {
        &left, &rightGray, &rightPitch, &dataCap, &width, &height, &labels, &sums};
    return pyhough_launch(function, launch, params);
}

/* Launch: (t x (w / 2) / kPackedThreads, h - 2) of kPackedThreads. Needs: null `slots`
   reads what the parents sent; a null output is skipped. */
static inline CUresult launch_sweepStoredCosts(
    CUfunction function, PyhoughLaunch launch,
    /* const uint4* */ CUdeviceptr costs, PyhoughSweepSettings settings,
    /* const uint4* */ CUdeviceptr slots,
    /* const uint4* */ CUdeviceptr fromEvenParents,
    /* const uint4* */ CUdeviceptr fromOddParents, /* uint4* */ CUdeviceptr answers,
    /* float* */ CUdeviceptr disparity, /* u8* */ CUdeviceptr margins) {
    void* params[] = {
        &costs, &settings, &slots, &fromEvenParents, &fromOddParents, &answers,
        &disparity, &margins};
    return pyhough_launch(function, launch, params);
}

/* Launch: (t x (w / 2) / kPackedThreads, h - 2) of kPackedThreads. Needs: the same, for
   the finest level. */
static inline CUresult launch_sweepDifferenceCosts(
    CUfunction function, PyhoughLaunch launch,
    /* const u32* */ CUdeviceptr left, /* const u8* */ CUdeviceptr rightGray,
    uint32_t rightPitch, uint32_t dataCap, PyhoughSweepSettings settings,
    /* const uint4* */ CUdeviceptr slots,
    /* const uint4* */ CUdeviceptr fromEvenParents,
    /* const uint4* */ CUdeviceptr fromOddParents, /* uint4* */ CUdeviceptr answers,
    /* float* */ CUdeviceptr disparity, /* u8* */ CUdeviceptr margins) {
    void* params[] = {
        &left, &rightGray, &rightPitch, &dataCap, &settings, &slots, &fromEvenParents,
        &fromOddParents, &answers, &disparity, &margins};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 128, h) of 128. Needs: costs of [labels][h][w]. */
static inline CUresult launch_finestCostsFloat(
    CUfunction function, PyhoughLaunch launch,
    /* const u32* */ CUdeviceptr left, /* const u32* */ CUdeviceptr right,
    uint32_t rightPitch, uint32_t guided, float weight, float dataCap,
    /* float* */ CUdeviceptr costs, int32_t width, int32_t height, int32_t labels) {
    void* params[] = {
        &left, &right, &rightPitch, &guided, &weight, &dataCap, &costs, &width, &height,
        &labels};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 128, h) of 128. Needs: costs of half the size, rounded up. */
static inline CUresult launch_coarserCostsFloat(
    CUfunction function, PyhoughLaunch launch,
    /* const float* */ CUdeviceptr children, /* float* */ CUdeviceptr costs,
    int32_t childWidth, int32_t childHeight, int32_t labels) {
    void* params[] = {
        &children, &costs, &childWidth, &childHeight, &labels};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 128, h) of 128. Needs: messages of [4][labels][h][w], on the coarsest
   level. */
static inline CUresult launch_clearMessagesFloat(
    CUfunction function, PyhoughLaunch launch,
    /* float* */ CUdeviceptr sent, int32_t width, int32_t height, int32_t labels) {
    void* params[] = {
        &sent, &width, &height, &labels};
    return pyhough_launch(function, launch, params);
}

/* Launch: (4 x (w / 64), h) of 32; 128 x labels shared. Needs: one launch for each
   iteration. */
static inline CUresult launch_updateMessagesFloat(
    CUfunction function, PyhoughLaunch launch,
    /* const float* */ CUdeviceptr costs, /* float* */ CUdeviceptr sent, int32_t width,
    int32_t height, int32_t labels, int32_t iteration, float smoothCap) {
    void* params[] = {
        &costs, &sent, &width, &height, &labels, &iteration, &smoothCap};
    return pyhough_launch(function, launch, params);
}

/* Launch: (4 x (w / 64), h) of 32; 128 x labels shared. Needs: wh Penalties. It takes the
   place of updateMessages in the guided presets. */
static inline CUresult launch_updateGuidedFloat(
    CUfunction function, PyhoughLaunch launch,
    /* const float* */ CUdeviceptr costs, /* float* */ CUdeviceptr sent,
    /* const Penalties* */ CUdeviceptr penalties, int32_t width, int32_t height,
    int32_t labels, int32_t iteration, float stepPerTie, float jumpPerTie, int32_t reach) {
    void* params[] = {
        &costs, &sent, &penalties, &width, &height, &labels, &iteration, &stepPerTie,
        &jumpPerTie, &reach};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 128, h) of 128. Needs: the messages of the level above. */
static inline CUresult launch_inheritMessagesFloat(
    CUfunction function, PyhoughLaunch launch,
    /* const float* */ CUdeviceptr parents, /* float* */ CUdeviceptr sent,
    int32_t width, int32_t height, int32_t labels) {
    void* params[] = {
        &parents, &sent, &width, &height, &labels};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 128, h) of 128. Needs: wh disparities; wh margins, or null. */
static inline CUresult launch_chooseLabelsFloat(
    CUfunction function, PyhoughLaunch launch,
    /* const float* */ CUdeviceptr costs, /* const float* */ CUdeviceptr sent,
    int32_t width, int32_t height, int32_t labels, uint32_t subpixel, float perWeight,
    /* float* */ CUdeviceptr disparity, /* u8* */ CUdeviceptr margins) {
    void* params[] = {
        &costs, &sent, &width, &height, &labels, &subpixel, &perWeight, &disparity,
        &margins};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 128, h) of 128. Needs: costs of [labels][h][w]. */
static inline CUresult launch_finestCostsHalf(
    CUfunction function, PyhoughLaunch launch,
    /* const u32* */ CUdeviceptr left, /* const u32* */ CUdeviceptr right,
    uint32_t rightPitch, uint32_t guided, float weight, float dataCap,
    /* __half* */ CUdeviceptr costs, int32_t width, int32_t height, int32_t labels) {
    void* params[] = {
        &left, &right, &rightPitch, &guided, &weight, &dataCap, &costs, &width, &height,
        &labels};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 128, h) of 128. Needs: costs of half the size, rounded up. */
static inline CUresult launch_coarserCostsHalf(
    CUfunction function, PyhoughLaunch launch,
    /* const __half* */ CUdeviceptr children, /* __half* */ CUdeviceptr costs,
    int32_t childWidth, int32_t childHeight, int32_t labels) {
    void* params[] = {
        &children, &costs, &childWidth, &childHeight, &labels};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 128, h) of 128. Needs: messages of [4][labels][h][w], on the coarsest
   level. */
static inline CUresult launch_clearMessagesHalf(
    CUfunction function, PyhoughLaunch launch,
    /* __half* */ CUdeviceptr sent, int32_t width, int32_t height, int32_t labels) {
    void* params[] = {
        &sent, &width, &height, &labels};
    return pyhough_launch(function, launch, params);
}

/* Launch: (4 x (w / 64), h) of 32; 128 x labels shared. Needs: one launch for each
   iteration. */
static inline CUresult launch_updateMessagesHalf(
    CUfunction function, PyhoughLaunch launch,
    /* const __half* */ CUdeviceptr costs, /* __half* */ CUdeviceptr sent,
    int32_t width, int32_t height, int32_t labels, int32_t iteration, float smoothCap) {
    void* params[] = {
        &costs, &sent, &width, &height, &labels, &iteration, &smoothCap};
    return pyhough_launch(function, launch, params);
}

/* Launch: (4 x (w / 64), h) of 32; 128 x labels shared. Needs: wh Penalties. It takes the
   place of updateMessages in the guided presets. */
static inline CUresult launch_updateGuidedHalf(
    CUfunction function, PyhoughLaunch launch,
    /* const __half* */ CUdeviceptr costs, /* __half* */ CUdeviceptr sent,
    /* const Penalties* */ CUdeviceptr penalties, int32_t width, int32_t height,
    int32_t labels, int32_t iteration, float stepPerTie, float jumpPerTie, int32_t reach) {
    void* params[] = {
        &costs, &sent, &penalties, &width, &height, &labels, &iteration, &stepPerTie,
        &jumpPerTie, &reach};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 128, h) of 128. Needs: the messages of the level above. */
static inline CUresult launch_inheritMessagesHalf(
    CUfunction function, PyhoughLaunch launch,
    /* const __half* */ CUdeviceptr parents, /* __half* */ CUdeviceptr sent,
    int32_t width, int32_t height, int32_t labels) {
    void* params[] = {
        &parents, &sent, &width, &height, &labels};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 128, h) of 128. Needs: wh disparities; wh margins, or null. */
static inline CUresult launch_chooseLabelsHalf(
    CUfunction function, PyhoughLaunch launch,
    /* const __half* */ CUdeviceptr costs, /* const __half* */ CUdeviceptr sent,
    int32_t width, int32_t height, int32_t labels, uint32_t subpixel, float perWeight,
    /* float* */ CUdeviceptr disparity, /* u8* */ CUdeviceptr margins) {
    void* params[] = {
        &costs, &sent, &width, &height, &labels, &subpixel, &perWeight, &disparity,
        &margins};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 128, h) of 128. Needs: wh details out. */
static inline CUresult launch_findDetails(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr gray, int64_t pitch, int32_t width, int32_t height,
    /* i16* */ CUdeviceptr details) {
    void* params[] = {
        &gray, &pitch, &width, &height, &details};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 128, h) of 128. Needs: both views' details; wh Mismatches out. */
static inline CUresult launch_measureMismatches(
    CUfunction function, PyhoughLaunch launch,
    /* const i16* */ CUdeviceptr left, /* const i16* */ CUdeviceptr right,
    /* const float* */ CUdeviceptr labels, int32_t width, int32_t height,
    int32_t minDisparity, /* Mismatch* */ CUdeviceptr mismatches) {
    void* params[] = {
        &left, &right, &labels, &width, &height, &minDisparity, &mismatches};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 128, h) of 128. Needs: labels with the parabola's fraction; wh labels out. */
static inline CUresult launch_refineLabels(
    CUfunction function, PyhoughLaunch launch,
    /* const Mismatch* */ CUdeviceptr mismatches, /* const float* */ CUdeviceptr labels,
    int32_t width, int32_t height, /* float* */ CUdeviceptr refined) {
    void* params[] = {
        &mismatches, &labels, &width, &height, &refined};
    return pyhough_launch(function, launch, params);
}
