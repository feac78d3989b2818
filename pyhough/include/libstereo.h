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
#define kOctetLabels 8
#define kNoBelief 65535
#define kPaddingCost 64515
#define kStereoThreads 128
#define kWindowOctets 4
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
typedef struct {
    CUdeviceptr gray; int64_t pitch; int32_t width; CUdeviceptr taps; int32_t radius;
    CUdeviceptr across;
} smoothAcross_arguments;
static const PyhoughKernel smoothAcross_kernel = {
    "libstereo", "smoothAcross", 0, sizeof(smoothAcross_arguments), 6, {
    offsetof(smoothAcross_arguments, gray), offsetof(smoothAcross_arguments, pitch),
    offsetof(smoothAcross_arguments, width), offsetof(smoothAcross_arguments, taps),
    offsetof(smoothAcross_arguments, radius), offsetof(smoothAcross_arguments, across)}};

/* Launch: (w / 128, h) of 128. Needs: the same taps; wh bytes out. */
static inline CUresult launch_smoothDown(
    CUfunction function, PyhoughLaunch launch,
    /* const u16* */ CUdeviceptr across, int32_t width, int32_t height,
    /* const i32* */ CUdeviceptr taps, int32_t radius, /* u8* */ CUdeviceptr smooth) {
    void* params[] = {
        &across, &width, &height, &taps, &radius, &smooth};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr across; int32_t width; int32_t height; CUdeviceptr taps; int32_t radius;
    CUdeviceptr smooth;
} smoothDown_arguments;
static const PyhoughKernel smoothDown_kernel = {
    "libstereo", "smoothDown", 0, sizeof(smoothDown_arguments), 6, {
    offsetof(smoothDown_arguments, across), offsetof(smoothDown_arguments, width),
    offsetof(smoothDown_arguments, height), offsetof(smoothDown_arguments, taps),
    offsetof(smoothDown_arguments, radius), offsetof(smoothDown_arguments, smooth)}};

/* Launch: (w / 2 / 128, h / 2) of 128. Needs: bytes out for half the size, rounded up. */
static inline CUresult launch_halveView(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr gray, int64_t pitch, int32_t width, int32_t height,
    /* u8* */ CUdeviceptr halved) {
    void* params[] = {
        &gray, &pitch, &width, &height, &halved};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr gray; int64_t pitch; int32_t width; int32_t height; CUdeviceptr halved;
} halveView_arguments;
static const PyhoughKernel halveView_kernel = {
    "libstereo", "halveView", 0, sizeof(halveView_arguments), 5, {
    offsetof(halveView_arguments, gray), offsetof(halveView_arguments, pitch),
    offsetof(halveView_arguments, width), offsetof(halveView_arguments, height),
    offsetof(halveView_arguments, halved)}};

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
typedef struct {
    CUdeviceptr left; CUdeviceptr right; PyhoughViewSettings views;
    CUdeviceptr leftFeatures; CUdeviceptr rightFeatures; CUdeviceptr rightGray;
} describeViews_arguments;
static const PyhoughKernel describeViews_kernel = {
    "libstereo", "describeViews", 0, sizeof(describeViews_arguments), 6, {
    offsetof(describeViews_arguments, left), offsetof(describeViews_arguments, right),
    offsetof(describeViews_arguments, views),
    offsetof(describeViews_arguments, leftFeatures),
    offsetof(describeViews_arguments, rightFeatures),
    offsetof(describeViews_arguments, rightGray)}};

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
typedef struct {
    CUdeviceptr guide; int64_t pitch; int32_t strideX; int32_t width; int32_t height;
    uint32_t step; uint32_t jump; CUdeviceptr penalties; CUdeviceptr halved;
} measureTies_arguments;
static const PyhoughKernel measureTies_kernel = {
    "libstereo", "measureTies", 1, sizeof(measureTies_arguments), 9, {
    offsetof(measureTies_arguments, guide), offsetof(measureTies_arguments, pitch),
    offsetof(measureTies_arguments, strideX), offsetof(measureTies_arguments, width),
    offsetof(measureTies_arguments, height), offsetof(measureTies_arguments, step),
    offsetof(measureTies_arguments, jump), offsetof(measureTies_arguments, penalties),
    offsetof(measureTies_arguments, halved)}};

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
typedef struct {
    CUdeviceptr labels; CUdeviceptr mirroredRight; int32_t width; int32_t minDisparity;
    uint32_t guided; CUdeviceptr valid; CUdeviceptr margins;
} crossCheck_arguments;
static const PyhoughKernel crossCheck_kernel = {
    "libstereo", "crossCheck", 0, sizeof(crossCheck_arguments), 7, {
    offsetof(crossCheck_arguments, labels),
    offsetof(crossCheck_arguments, mirroredRight),
    offsetof(crossCheck_arguments, width), offsetof(crossCheck_arguments, minDisparity),
    offsetof(crossCheck_arguments, guided), offsetof(crossCheck_arguments, valid),
    offsetof(crossCheck_arguments, margins)}};

/* Launch: (w / 128, h) of 128. Needs: what crossCheck found. */
static inline CUresult launch_fillInvalid(
    CUfunction function, PyhoughLaunch launch,
    /* float* */ CUdeviceptr labels, /* const u32* */ CUdeviceptr valid, int32_t width) {
    void* params[] = {
        &labels, &valid, &width};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr labels; CUdeviceptr valid; int32_t width;
} fillInvalid_arguments;
static const PyhoughKernel fillInvalid_kernel = {
    "libstereo", "fillInvalid", 1, sizeof(fillInvalid_arguments), 3, {
    offsetof(fillInvalid_arguments, labels), offsetof(fillInvalid_arguments, valid),
    offsetof(fillInvalid_arguments, width)}};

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
typedef struct {
    CUdeviceptr labels; CUdeviceptr valid; int32_t width; int32_t height;
    uint32_t median; int32_t minDisparity; CUdeviceptr disparity;
} toDisparities_arguments;
static const PyhoughKernel toDisparities_kernel = {
    "libstereo", "toDisparities", 1, sizeof(toDisparities_arguments), 7, {
    offsetof(toDisparities_arguments, labels), offsetof(toDisparities_arguments, valid),
    offsetof(toDisparities_arguments, width), offsetof(toDisparities_arguments, height),
    offsetof(toDisparities_arguments, median),
    offsetof(toDisparities_arguments, minDisparity),
    offsetof(toDisparities_arguments, disparity)}};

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
typedef struct {
    CUdeviceptr left; int64_t leftPitch; CUdeviceptr right; int64_t rightPitch;
    CUdeviceptr labels; int32_t width; int32_t height; int32_t minDisparity;
    CUdeviceptr slopes;
} pairSlopes_arguments;
static const PyhoughKernel pairSlopes_kernel = {
    "libstereo", "pairSlopes", 0, sizeof(pairSlopes_arguments), 9, {
    offsetof(pairSlopes_arguments, left), offsetof(pairSlopes_arguments, leftPitch),
    offsetof(pairSlopes_arguments, right), offsetof(pairSlopes_arguments, rightPitch),
    offsetof(pairSlopes_arguments, labels), offsetof(pairSlopes_arguments, width),
    offsetof(pairSlopes_arguments, height),
    offsetof(pairSlopes_arguments, minDisparity), offsetof(pairSlopes_arguments, slopes)}};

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
typedef struct {
    CUdeviceptr margins; CUdeviceptr valid; CUdeviceptr slopes; int32_t width;
    int32_t height; uint32_t leastConfidence; CUdeviceptr confidence;
    CUdeviceptr disparity;
} poolMargins_arguments;
static const PyhoughKernel poolMargins_kernel = {
    "libstereo", "poolMargins", 1, sizeof(poolMargins_arguments), 8, {
    offsetof(poolMargins_arguments, margins), offsetof(poolMargins_arguments, valid),
    offsetof(poolMargins_arguments, slopes), offsetof(poolMargins_arguments, width),
    offsetof(poolMargins_arguments, height),
    offsetof(poolMargins_arguments, leastConfidence),
    offsetof(poolMargins_arguments, confidence),
    offsetof(poolMargins_arguments, disparity)}};

/* Launch: (w / 128, h) of 128. Needs: wh bytes out. */
static inline CUresult launch_moveRows(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr gray, int64_t pitch, int32_t width, int32_t height,
    /* const RowOffset* */ CUdeviceptr offset, /* u8* */ CUdeviceptr moved) {
    void* params[] = {
        &gray, &pitch, &width, &height, &offset, &moved};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr gray; int64_t pitch; int32_t width; int32_t height; CUdeviceptr offset;
    CUdeviceptr moved;
} moveRows_arguments;
static const PyhoughKernel moveRows_kernel = {
    "libstereo", "moveRows", 0, sizeof(moveRows_arguments), 6, {
    offsetof(moveRows_arguments, gray), offsetof(moveRows_arguments, pitch),
    offsetof(moveRows_arguments, width), offsetof(moveRows_arguments, height),
    offsetof(moveRows_arguments, offset), offsetof(moveRows_arguments, moved)}};

/* Launch: (w / 128, h) of 128. Needs: wh values out. */
static inline CUresult launch_bandPass(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr gray, int32_t width, int32_t height,
    /* i16* */ CUdeviceptr band) {
    void* params[] = {
        &gray, &width, &height, &band};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr gray; int32_t width; int32_t height; CUdeviceptr band;
} bandPass_arguments;
static const PyhoughKernel bandPass_kernel = {
    "libstereo", "bandPass", 0, sizeof(bandPass_arguments), 4, {
    offsetof(bandPass_arguments, gray), offsetof(bandPass_arguments, width),
    offsetof(bandPass_arguments, height), offsetof(bandPass_arguments, band)}};

/* Launch: (w / 128, h) of 128. Needs: wh values out. */
static inline CUresult launch_evenContrast(
    CUfunction function, PyhoughLaunch launch,
    /* const i16* */ CUdeviceptr band, int32_t width, int32_t height,
    /* i16* */ CUdeviceptr texture) {
    void* params[] = {
        &band, &width, &height, &texture};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr band; int32_t width; int32_t height; CUdeviceptr texture;
} evenContrast_arguments;
static const PyhoughKernel evenContrast_kernel = {
    "libstereo", "evenContrast", 0, sizeof(evenContrast_arguments), 4, {
    offsetof(evenContrast_arguments, band), offsetof(evenContrast_arguments, width),
    offsetof(evenContrast_arguments, height), offsetof(evenContrast_arguments, texture)}};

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
typedef struct {
    CUdeviceptr left; CUdeviceptr right; CUdeviceptr labels; CUdeviceptr valid;
    int32_t width; int32_t height; int32_t minDisparity; CUdeviceptr sums;
} measureRows_arguments;
static const PyhoughKernel measureRows_kernel = {
    "libstereo", "measureRows", 0, sizeof(measureRows_arguments), 8, {
    offsetof(measureRows_arguments, left), offsetof(measureRows_arguments, right),
    offsetof(measureRows_arguments, labels), offsetof(measureRows_arguments, valid),
    offsetof(measureRows_arguments, width), offsetof(measureRows_arguments, height),
    offsetof(measureRows_arguments, minDisparity), offsetof(measureRows_arguments, sums)}};

/* Launch: 1 of 1. Needs: what measureRows summed; an offset that starts as zeros. */
static inline CUresult launch_fitRows(
    CUfunction function, PyhoughLaunch launch,
    /* const PlaneSums* */ CUdeviceptr sums, /* RowOffset* */ CUdeviceptr offset) {
    void* params[] = {
        &sums, &offset};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr sums; CUdeviceptr offset;
} fitRows_arguments;
static const PyhoughKernel fitRows_kernel = {
    "libstereo", "fitRows", 0, sizeof(fitRows_arguments), 2, {
    offsetof(fitRows_arguments, sums), offsetof(fitRows_arguments, offset)}};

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
typedef struct {
    CUdeviceptr costs; int32_t width; int32_t height; int32_t labels; CUdeviceptr sums;
} sumStoredCosts_arguments;
static const PyhoughKernel sumStoredCosts_kernel = {
    "libstereo", "sumStoredCosts", 1, sizeof(sumStoredCosts_arguments), 5, {
    offsetof(sumStoredCosts_arguments, costs),
    offsetof(sumStoredCosts_arguments, width),
    offsetof(sumStoredCosts_arguments, height),
    offsetof(sumStoredCosts_arguments, labels), offsetof(sumStoredCosts_arguments, sums)}};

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
typedef struct {
    CUdeviceptr left; CUdeviceptr right; uint32_t rightPitch; uint32_t dataCap;
    int32_t width; int32_t height; int32_t labels; uint32_t number; CUdeviceptr sums;
} sumCensusCosts_arguments;
static const PyhoughKernel sumCensusCosts_kernel = {
    "libstereo", "sumCensusCosts", 1, sizeof(sumCensusCosts_arguments), 9, {
    offsetof(sumCensusCosts_arguments, left), offsetof(sumCensusCosts_arguments, right),
    offsetof(sumCensusCosts_arguments, rightPitch),
    offsetof(sumCensusCosts_arguments, dataCap),
    offsetof(sumCensusCosts_arguments, width),
    offsetof(sumCensusCosts_arguments, height),
    offsetof(sumCensusCosts_arguments, labels),
    offsetof(sumCensusCosts_arguments, number), offsetof(sumCensusCosts_arguments, sums)}};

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
typedef struct {
    CUdeviceptr costs; int32_t width; int32_t height; int32_t labels; CUdeviceptr sent;
    uint32_t fromParents; CUdeviceptr penalties; uint32_t reach; uint32_t parity;
    uint32_t backwards; CUdeviceptr answers;
} sweepWide_arguments;
static const PyhoughKernel sweepWide_kernel = {
    "libstereo", "sweepWide", 1, sizeof(sweepWide_arguments), 11, {
    offsetof(sweepWide_arguments, costs), offsetof(sweepWide_arguments, width),
    offsetof(sweepWide_arguments, height), offsetof(sweepWide_arguments, labels),
    offsetof(sweepWide_arguments, sent), offsetof(sweepWide_arguments, fromParents),
    offsetof(sweepWide_arguments, penalties), offsetof(sweepWide_arguments, reach),
    offsetof(sweepWide_arguments, parity), offsetof(sweepWide_arguments, backwards),
    offsetof(sweepWide_arguments, answers)}};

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
typedef struct {
    CUdeviceptr costs; int32_t width; int32_t height; int32_t labels; CUdeviceptr sent;
    uint32_t fromParents; CUdeviceptr answers;
} inheritWide_arguments;
static const PyhoughKernel inheritWide_kernel = {
    "libstereo", "inheritWide", 0, sizeof(inheritWide_arguments), 7, {
    offsetof(inheritWide_arguments, costs), offsetof(inheritWide_arguments, width),
    offsetof(inheritWide_arguments, height), offsetof(inheritWide_arguments, labels),
    offsetof(inheritWide_arguments, sent), offsetof(inheritWide_arguments, fromParents),
    offsetof(inheritWide_arguments, answers)}};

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
typedef struct {
    CUdeviceptr costs; int32_t width; int32_t height; int32_t labels; CUdeviceptr sent;
    uint32_t fromParents; uint32_t subpixel; CUdeviceptr disparity; CUdeviceptr margins;
    CUdeviceptr chosen;
} chooseWide_arguments;
static const PyhoughKernel chooseWide_kernel = {
    "libstereo", "chooseWide", 1, sizeof(chooseWide_arguments), 10, {
    offsetof(chooseWide_arguments, costs), offsetof(chooseWide_arguments, width),
    offsetof(chooseWide_arguments, height), offsetof(chooseWide_arguments, labels),
    offsetof(chooseWide_arguments, sent), offsetof(chooseWide_arguments, fromParents),
    offsetof(chooseWide_arguments, subpixel), offsetof(chooseWide_arguments, disparity),
    offsetof(chooseWide_arguments, margins), offsetof(chooseWide_arguments, chosen)}};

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
typedef struct {
    CUdeviceptr left; CUdeviceptr right; CUdeviceptr windows; PyhoughNarrowLevel level;
    CUdeviceptr sent; uint32_t fromParents; CUdeviceptr penalties; uint32_t reach;
    uint32_t parity; uint32_t backwards; CUdeviceptr answers;
} sweepNarrow_arguments;
static const PyhoughKernel sweepNarrow_kernel = {
    "libstereo", "sweepNarrow", 1, sizeof(sweepNarrow_arguments), 11, {
    offsetof(sweepNarrow_arguments, left), offsetof(sweepNarrow_arguments, right),
    offsetof(sweepNarrow_arguments, windows), offsetof(sweepNarrow_arguments, level),
    offsetof(sweepNarrow_arguments, sent), offsetof(sweepNarrow_arguments, fromParents),
    offsetof(sweepNarrow_arguments, penalties), offsetof(sweepNarrow_arguments, reach),
    offsetof(sweepNarrow_arguments, parity), offsetof(sweepNarrow_arguments, backwards),
    offsetof(sweepNarrow_arguments, answers)}};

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
typedef struct {
    CUdeviceptr left; CUdeviceptr right; CUdeviceptr windows; PyhoughNarrowLevel level;
    CUdeviceptr sent; uint32_t fromParents; CUdeviceptr answers;
} inheritNarrow_arguments;
static const PyhoughKernel inheritNarrow_kernel = {
    "libstereo", "inheritNarrow", 0, sizeof(inheritNarrow_arguments), 7, {
    offsetof(inheritNarrow_arguments, left), offsetof(inheritNarrow_arguments, right),
    offsetof(inheritNarrow_arguments, windows),
    offsetof(inheritNarrow_arguments, level), offsetof(inheritNarrow_arguments, sent),
    offsetof(inheritNarrow_arguments, fromParents),
    offsetof(inheritNarrow_arguments, answers)}};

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
typedef struct {
    CUdeviceptr left; CUdeviceptr right; CUdeviceptr windows; PyhoughNarrowLevel level;
    CUdeviceptr sent; uint32_t fromParents; uint32_t firstRow; uint32_t subpixel;
    CUdeviceptr disparity; CUdeviceptr margins;
} chooseNarrow_arguments;
static const PyhoughKernel chooseNarrow_kernel = {
    "libstereo", "chooseNarrow", 1, sizeof(chooseNarrow_arguments), 10, {
    offsetof(chooseNarrow_arguments, left), offsetof(chooseNarrow_arguments, right),
    offsetof(chooseNarrow_arguments, windows), offsetof(chooseNarrow_arguments, level),
    offsetof(chooseNarrow_arguments, sent),
    offsetof(chooseNarrow_arguments, fromParents),
    offsetof(chooseNarrow_arguments, firstRow),
    offsetof(chooseNarrow_arguments, subpixel),
    offsetof(chooseNarrow_arguments, disparity),
    offsetof(chooseNarrow_arguments, margins)}};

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
typedef struct {
    CUdeviceptr fromEvenParents; CUdeviceptr fromOddParents; int32_t width;
    int32_t height; int32_t labels; CUdeviceptr fromEven;
} keepInherited_arguments;
static const PyhoughKernel keepInherited_kernel = {
    "libstereo", "keepInherited", 0, sizeof(keepInherited_arguments), 6, {
    offsetof(keepInherited_arguments, fromEvenParents),
    offsetof(keepInherited_arguments, fromOddParents),
    offsetof(keepInherited_arguments, width), offsetof(keepInherited_arguments, height),
    offsetof(keepInherited_arguments, labels),
    offsetof(keepInherited_arguments, fromEven)}};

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
typedef struct {
    CUdeviceptr left; CUdeviceptr rightGray; uint32_t rightPitch; uint32_t dataCap;
    int32_t width; int32_t height; int32_t labels; CUdeviceptr sums;
} sumDifferenceCosts_arguments;
static const PyhoughKernel sumDifferenceCosts_kernel = {
    "libstereo", "sumDifferenceCosts", 1, sizeof(sumDifferenceCosts_arguments), 8, {
    offsetof(sumDifferenceCosts_arguments, left),
    offsetof(sumDifferenceCosts_arguments, rightGray),
    offsetof(sumDifferenceCosts_arguments, rightPitch),
    offsetof(sumDifferenceCosts_arguments, dataCap),
    offsetof(sumDifferenceCosts_arguments, width),
    offsetof(sumDifferenceCosts_arguments, height),
    offsetof(sumDifferenceCosts_arguments, labels),
    offsetof(sumDifferenceCosts_arguments, sums)}};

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
typedef struct {
    CUdeviceptr costs; PyhoughSweepSettings settings; CUdeviceptr slots;
    CUdeviceptr fromEvenParents; CUdeviceptr fromOddParents; CUdeviceptr answers;
    CUdeviceptr disparity; CUdeviceptr margins;
} sweepStoredCosts_arguments;
static const PyhoughKernel sweepStoredCosts_kernel = {
    "libstereo", "sweepStoredCosts", 1, sizeof(sweepStoredCosts_arguments), 8, {
    offsetof(sweepStoredCosts_arguments, costs),
    offsetof(sweepStoredCosts_arguments, settings),
    offsetof(sweepStoredCosts_arguments, slots),
    offsetof(sweepStoredCosts_arguments, fromEvenParents),
    offsetof(sweepStoredCosts_arguments, fromOddParents),
    offsetof(sweepStoredCosts_arguments, answers),
    offsetof(sweepStoredCosts_arguments, disparity),
    offsetof(sweepStoredCosts_arguments, margins)}};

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
typedef struct {
    CUdeviceptr left; CUdeviceptr rightGray; uint32_t rightPitch; uint32_t dataCap;
    PyhoughSweepSettings settings; CUdeviceptr slots; CUdeviceptr fromEvenParents;
    CUdeviceptr fromOddParents; CUdeviceptr answers; CUdeviceptr disparity;
    CUdeviceptr margins;
} sweepDifferenceCosts_arguments;
static const PyhoughKernel sweepDifferenceCosts_kernel = {
    "libstereo", "sweepDifferenceCosts", 1, sizeof(sweepDifferenceCosts_arguments), 11, {
    offsetof(sweepDifferenceCosts_arguments, left),
    offsetof(sweepDifferenceCosts_arguments, rightGray),
    offsetof(sweepDifferenceCosts_arguments, rightPitch),
    offsetof(sweepDifferenceCosts_arguments, dataCap),
    offsetof(sweepDifferenceCosts_arguments, settings),
    offsetof(sweepDifferenceCosts_arguments, slots),
    offsetof(sweepDifferenceCosts_arguments, fromEvenParents),
    offsetof(sweepDifferenceCosts_arguments, fromOddParents),
    offsetof(sweepDifferenceCosts_arguments, answers),
    offsetof(sweepDifferenceCosts_arguments, disparity),
    offsetof(sweepDifferenceCosts_arguments, margins)}};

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
typedef struct {
    CUdeviceptr left; CUdeviceptr right; uint32_t rightPitch; uint32_t guided;
    float weight; float dataCap; CUdeviceptr costs; int32_t width; int32_t height;
    int32_t labels;
} finestCostsFloat_arguments;
static const PyhoughKernel finestCostsFloat_kernel = {
    "libstereo", "finestCostsFloat", 0, sizeof(finestCostsFloat_arguments), 10, {
    offsetof(finestCostsFloat_arguments, left),
    offsetof(finestCostsFloat_arguments, right),
    offsetof(finestCostsFloat_arguments, rightPitch),
    offsetof(finestCostsFloat_arguments, guided),
    offsetof(finestCostsFloat_arguments, weight),
    offsetof(finestCostsFloat_arguments, dataCap),
    offsetof(finestCostsFloat_arguments, costs),
    offsetof(finestCostsFloat_arguments, width),
    offsetof(finestCostsFloat_arguments, height),
    offsetof(finestCostsFloat_arguments, labels)}};

/* Launch: (w / 128, h) of 128. Needs: costs of half the size, rounded up. */
static inline CUresult launch_coarserCostsFloat(
    CUfunction function, PyhoughLaunch launch,
    /* const float* */ CUdeviceptr children, /* float* */ CUdeviceptr costs,
    int32_t childWidth, int32_t childHeight, int32_t labels) {
    void* params[] = {
        &children, &costs, &childWidth, &childHeight, &labels};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr children; CUdeviceptr costs; int32_t childWidth; int32_t childHeight;
    int32_t labels;
} coarserCostsFloat_arguments;
static const PyhoughKernel coarserCostsFloat_kernel = {
    "libstereo", "coarserCostsFloat", 0, sizeof(coarserCostsFloat_arguments), 5, {
    offsetof(coarserCostsFloat_arguments, children),
    offsetof(coarserCostsFloat_arguments, costs),
    offsetof(coarserCostsFloat_arguments, childWidth),
    offsetof(coarserCostsFloat_arguments, childHeight),
    offsetof(coarserCostsFloat_arguments, labels)}};

/* Launch: (w / 128, h) of 128. Needs: messages of [4][labels][h][w], on the coarsest
   level. */
static inline CUresult launch_clearMessagesFloat(
    CUfunction function, PyhoughLaunch launch,
    /* float* */ CUdeviceptr sent, int32_t width, int32_t height, int32_t labels) {
    void* params[] = {
        &sent, &width, &height, &labels};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr sent; int32_t width; int32_t height; int32_t labels;
} clearMessagesFloat_arguments;
static const PyhoughKernel clearMessagesFloat_kernel = {
    "libstereo", "clearMessagesFloat", 0, sizeof(clearMessagesFloat_arguments), 4, {
    offsetof(clearMessagesFloat_arguments, sent),
    offsetof(clearMessagesFloat_arguments, width),
    offsetof(clearMessagesFloat_arguments, height),
    offsetof(clearMessagesFloat_arguments, labels)}};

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
typedef struct {
    CUdeviceptr costs; CUdeviceptr sent; int32_t width; int32_t height; int32_t labels;
    int32_t iteration; float smoothCap;
} updateMessagesFloat_arguments;
static const PyhoughKernel updateMessagesFloat_kernel = {
    "libstereo", "updateMessagesFloat", 0, sizeof(updateMessagesFloat_arguments), 7, {
    offsetof(updateMessagesFloat_arguments, costs),
    offsetof(updateMessagesFloat_arguments, sent),
    offsetof(updateMessagesFloat_arguments, width),
    offsetof(updateMessagesFloat_arguments, height),
    offsetof(updateMessagesFloat_arguments, labels),
    offsetof(updateMessagesFloat_arguments, iteration),
    offsetof(updateMessagesFloat_arguments, smoothCap)}};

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
typedef struct {
    CUdeviceptr costs; CUdeviceptr sent; CUdeviceptr penalties; int32_t width;
    int32_t height; int32_t labels; int32_t iteration; float stepPerTie;
    float jumpPerTie; int32_t reach;
} updateGuidedFloat_arguments;
static const PyhoughKernel updateGuidedFloat_kernel = {
    "libstereo", "updateGuidedFloat", 0, sizeof(updateGuidedFloat_arguments), 10, {
    offsetof(updateGuidedFloat_arguments, costs),
    offsetof(updateGuidedFloat_arguments, sent),
    offsetof(updateGuidedFloat_arguments, penalties),
    offsetof(updateGuidedFloat_arguments, width),
    offsetof(updateGuidedFloat_arguments, height),
    offsetof(updateGuidedFloat_arguments, labels),
    offsetof(updateGuidedFloat_arguments, iteration),
    offsetof(updateGuidedFloat_arguments, stepPerTie),
    offsetof(updateGuidedFloat_arguments, jumpPerTie),
    offsetof(updateGuidedFloat_arguments, reach)}};

/* Launch: (w / 128, h) of 128. Needs: the messages of the level above. */
static inline CUresult launch_inheritMessagesFloat(
    CUfunction function, PyhoughLaunch launch,
    /* const float* */ CUdeviceptr parents, /* float* */ CUdeviceptr sent,
    int32_t width, int32_t height, int32_t labels) {
    void* params[] = {
        &parents, &sent, &width, &height, &labels};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr parents; CUdeviceptr sent; int32_t width; int32_t height;
    int32_t labels;
} inheritMessagesFloat_arguments;
static const PyhoughKernel inheritMessagesFloat_kernel = {
    "libstereo", "inheritMessagesFloat", 0, sizeof(inheritMessagesFloat_arguments), 5, {
    offsetof(inheritMessagesFloat_arguments, parents),
    offsetof(inheritMessagesFloat_arguments, sent),
    offsetof(inheritMessagesFloat_arguments, width),
    offsetof(inheritMessagesFloat_arguments, height),
    offsetof(inheritMessagesFloat_arguments, labels)}};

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
typedef struct {
    CUdeviceptr costs; CUdeviceptr sent; int32_t width; int32_t height; int32_t labels;
    uint32_t subpixel; float perWeight; CUdeviceptr disparity; CUdeviceptr margins;
} chooseLabelsFloat_arguments;
static const PyhoughKernel chooseLabelsFloat_kernel = {
    "libstereo", "chooseLabelsFloat", 0, sizeof(chooseLabelsFloat_arguments), 9, {
    offsetof(chooseLabelsFloat_arguments, costs),
    offsetof(chooseLabelsFloat_arguments, sent),
    offsetof(chooseLabelsFloat_arguments, width),
    offsetof(chooseLabelsFloat_arguments, height),
    offsetof(chooseLabelsFloat_arguments, labels),
    offsetof(chooseLabelsFloat_arguments, subpixel),
    offsetof(chooseLabelsFloat_arguments, perWeight),
    offsetof(chooseLabelsFloat_arguments, disparity),
    offsetof(chooseLabelsFloat_arguments, margins)}};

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
typedef struct {
    CUdeviceptr left; CUdeviceptr right; uint32_t rightPitch; uint32_t guided;
    float weight; float dataCap; CUdeviceptr costs; int32_t width; int32_t height;
    int32_t labels;
} finestCostsHalf_arguments;
static const PyhoughKernel finestCostsHalf_kernel = {
    "libstereo", "finestCostsHalf", 0, sizeof(finestCostsHalf_arguments), 10, {
    offsetof(finestCostsHalf_arguments, left),
    offsetof(finestCostsHalf_arguments, right),
    offsetof(finestCostsHalf_arguments, rightPitch),
    offsetof(finestCostsHalf_arguments, guided),
    offsetof(finestCostsHalf_arguments, weight),
    offsetof(finestCostsHalf_arguments, dataCap),
    offsetof(finestCostsHalf_arguments, costs),
    offsetof(finestCostsHalf_arguments, width),
    offsetof(finestCostsHalf_arguments, height),
    offsetof(finestCostsHalf_arguments, labels)}};

/* Launch: (w / 128, h) of 128. Needs: costs of half the size, rounded up. */
static inline CUresult launch_coarserCostsHalf(
    CUfunction function, PyhoughLaunch launch,
    /* const __half* */ CUdeviceptr children, /* __half* */ CUdeviceptr costs,
    int32_t childWidth, int32_t childHeight, int32_t labels) {
    void* params[] = {
        &children, &costs, &childWidth, &childHeight, &labels};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr children; CUdeviceptr costs; int32_t childWidth; int32_t childHeight;
    int32_t labels;
} coarserCostsHalf_arguments;
static const PyhoughKernel coarserCostsHalf_kernel = {
    "libstereo", "coarserCostsHalf", 0, sizeof(coarserCostsHalf_arguments), 5, {
    offsetof(coarserCostsHalf_arguments, children),
    offsetof(coarserCostsHalf_arguments, costs),
    offsetof(coarserCostsHalf_arguments, childWidth),
    offsetof(coarserCostsHalf_arguments, childHeight),
    offsetof(coarserCostsHalf_arguments, labels)}};

/* Launch: (w / 128, h) of 128. Needs: messages of [4][labels][h][w], on the coarsest
   level. */
static inline CUresult launch_clearMessagesHalf(
    CUfunction function, PyhoughLaunch launch,
    /* __half* */ CUdeviceptr sent, int32_t width, int32_t height, int32_t labels) {
    void* params[] = {
        &sent, &width, &height, &labels};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr sent; int32_t width; int32_t height; int32_t labels;
} clearMessagesHalf_arguments;
static const PyhoughKernel clearMessagesHalf_kernel = {
    "libstereo", "clearMessagesHalf", 0, sizeof(clearMessagesHalf_arguments), 4, {
    offsetof(clearMessagesHalf_arguments, sent),
    offsetof(clearMessagesHalf_arguments, width),
    offsetof(clearMessagesHalf_arguments, height),
    offsetof(clearMessagesHalf_arguments, labels)}};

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
typedef struct {
    CUdeviceptr costs; CUdeviceptr sent; int32_t width; int32_t height; int32_t labels;
    int32_t iteration; float smoothCap;
} updateMessagesHalf_arguments;
static const PyhoughKernel updateMessagesHalf_kernel = {
    "libstereo", "updateMessagesHalf", 0, sizeof(updateMessagesHalf_arguments), 7, {
    offsetof(updateMessagesHalf_arguments, costs),
    offsetof(updateMessagesHalf_arguments, sent),
    offsetof(updateMessagesHalf_arguments, width),
    offsetof(updateMessagesHalf_arguments, height),
    offsetof(updateMessagesHalf_arguments, labels),
    offsetof(updateMessagesHalf_arguments, iteration),
    offsetof(updateMessagesHalf_arguments, smoothCap)}};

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
typedef struct {
    CUdeviceptr costs; CUdeviceptr sent; CUdeviceptr penalties; int32_t width;
    int32_t height; int32_t labels; int32_t iteration; float stepPerTie;
    float jumpPerTie; int32_t reach;
} updateGuidedHalf_arguments;
static const PyhoughKernel updateGuidedHalf_kernel = {
    "libstereo", "updateGuidedHalf", 0, sizeof(updateGuidedHalf_arguments), 10, {
    offsetof(updateGuidedHalf_arguments, costs),
    offsetof(updateGuidedHalf_arguments, sent),
    offsetof(updateGuidedHalf_arguments, penalties),
    offsetof(updateGuidedHalf_arguments, width),
    offsetof(updateGuidedHalf_arguments, height),
    offsetof(updateGuidedHalf_arguments, labels),
    offsetof(updateGuidedHalf_arguments, iteration),
    offsetof(updateGuidedHalf_arguments, stepPerTie),
    offsetof(updateGuidedHalf_arguments, jumpPerTie),
    offsetof(updateGuidedHalf_arguments, reach)}};

/* Launch: (w / 128, h) of 128. Needs: the messages of the level above. */
static inline CUresult launch_inheritMessagesHalf(
    CUfunction function, PyhoughLaunch launch,
    /* const __half* */ CUdeviceptr parents, /* __half* */ CUdeviceptr sent,
    int32_t width, int32_t height, int32_t labels) {
    void* params[] = {
        &parents, &sent, &width, &height, &labels};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr parents; CUdeviceptr sent; int32_t width; int32_t height;
    int32_t labels;
} inheritMessagesHalf_arguments;
static const PyhoughKernel inheritMessagesHalf_kernel = {
    "libstereo", "inheritMessagesHalf", 0, sizeof(inheritMessagesHalf_arguments), 5, {
    offsetof(inheritMessagesHalf_arguments, parents),
    offsetof(inheritMessagesHalf_arguments, sent),
    offsetof(inheritMessagesHalf_arguments, width),
    offsetof(inheritMessagesHalf_arguments, height),
    offsetof(inheritMessagesHalf_arguments, labels)}};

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
typedef struct {
    CUdeviceptr costs; CUdeviceptr sent; int32_t width; int32_t height; int32_t labels;
    uint32_t subpixel; float perWeight; CUdeviceptr disparity; CUdeviceptr margins;
} chooseLabelsHalf_arguments;
static const PyhoughKernel chooseLabelsHalf_kernel = {
    "libstereo", "chooseLabelsHalf", 0, sizeof(chooseLabelsHalf_arguments), 9, {
    offsetof(chooseLabelsHalf_arguments, costs),
    offsetof(chooseLabelsHalf_arguments, sent),
    offsetof(chooseLabelsHalf_arguments, width),
    offsetof(chooseLabelsHalf_arguments, height),
    offsetof(chooseLabelsHalf_arguments, labels),
    offsetof(chooseLabelsHalf_arguments, subpixel),
    offsetof(chooseLabelsHalf_arguments, perWeight),
    offsetof(chooseLabelsHalf_arguments, disparity),
    offsetof(chooseLabelsHalf_arguments, margins)}};

/* Launch: (w / 128, h) of 128. Needs: wh details out. */
static inline CUresult launch_findDetails(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr gray, int64_t pitch, int32_t width, int32_t height,
    /* i16* */ CUdeviceptr details) {
    void* params[] = {
        &gray, &pitch, &width, &height, &details};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr gray; int64_t pitch; int32_t width; int32_t height; CUdeviceptr details;
} findDetails_arguments;
static const PyhoughKernel findDetails_kernel = {
    "libstereo", "findDetails", 0, sizeof(findDetails_arguments), 5, {
    offsetof(findDetails_arguments, gray), offsetof(findDetails_arguments, pitch),
    offsetof(findDetails_arguments, width), offsetof(findDetails_arguments, height),
    offsetof(findDetails_arguments, details)}};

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
typedef struct {
    CUdeviceptr left; CUdeviceptr right; CUdeviceptr labels; int32_t width;
    int32_t height; int32_t minDisparity; CUdeviceptr mismatches;
} measureMismatches_arguments;
static const PyhoughKernel measureMismatches_kernel = {
    "libstereo", "measureMismatches", 1, sizeof(measureMismatches_arguments), 7, {
    offsetof(measureMismatches_arguments, left),
    offsetof(measureMismatches_arguments, right),
    offsetof(measureMismatches_arguments, labels),
    offsetof(measureMismatches_arguments, width),
    offsetof(measureMismatches_arguments, height),
    offsetof(measureMismatches_arguments, minDisparity),
    offsetof(measureMismatches_arguments, mismatches)}};

/* Launch: (w / 128, h) of 128. Needs: labels with the parabola's fraction; wh labels out. */
static inline CUresult launch_refineLabels(
    CUfunction function, PyhoughLaunch launch,
    /* const Mismatch* */ CUdeviceptr mismatches, /* const float* */ CUdeviceptr labels,
    int32_t width, int32_t height, /* float* */ CUdeviceptr refined) {
    void* params[] = {
        &mismatches, &labels, &width, &height, &refined};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr mismatches; CUdeviceptr labels; int32_t width; int32_t height;
    CUdeviceptr refined;
} refineLabels_arguments;
static const PyhoughKernel refineLabels_kernel = {
    "libstereo", "refineLabels", 1, sizeof(refineLabels_arguments), 5, {
    offsetof(refineLabels_arguments, mismatches),
    offsetof(refineLabels_arguments, labels), offsetof(refineLabels_arguments, width),
    offsetof(refineLabels_arguments, height), offsetof(refineLabels_arguments, refined)}};
