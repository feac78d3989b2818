/* libstereo.cubin's constants and launchers. `make generate` writes this file from cuda/. */
#pragma once

#include "launch.h"

#define kWarp 32
#define kMaxSide 32768
#define kMaxPixels 268435456
#define kAllLanes 4294967295
#define kRounder 12582912
#define kChunk 16
#define kCensusBits 16777215
#define kMaxDisparities 512
#define kRightPadding 512
#define kLaneLabels 16
#define kPairs 8
#define kPaddingCost 64515
#define kStereoThreads 128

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

/* Launch: (rightPitch / 128, h, 2) of 128. Needs: wh left features; h rows of the right
   ones, of kRightPadding + w + 4 or more, a multiple of 4. */
static inline CUresult launch_describeViews(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr left, int64_t leftPitch,
    /* const u8* */ CUdeviceptr right, int64_t pitch, int32_t width, int32_t height,
    uint32_t census, uint32_t mirrored, uint32_t rightPitch,
    /* u32* */ CUdeviceptr leftFeatures, /* u32* */ CUdeviceptr rightFeatures,
    /* u8* */ CUdeviceptr rightGray) {
    void* params[] = {
        &left, &leftPitch, &right, &pitch, &width, &height, &census, &mirrored,
        &rightPitch, &leftFeatures, &rightFeatures, &rightGray};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 128, h) of 128. Needs: wh values in each. */
static inline CUresult launch_crossCheck(
    CUfunction function, PyhoughLaunch launch,
    /* float* */ CUdeviceptr disparity, /* const float* */ CUdeviceptr mirroredRight,
    int32_t width) {
    void* params[] = {
        &disparity, &mirroredRight, &width};
    return pyhough_launch(function, launch, params);
}

/* Launch: (t x (w / 2) / 128, h) of kStereoThreads. Needs: a buffer of slots out. */
static inline CUresult launch_keepInherited(
    CUfunction function, PyhoughLaunch launch,
    /* const uint4* */ CUdeviceptr fromEvenParents,
    /* const uint4* */ CUdeviceptr fromOddParents, int32_t width, int32_t height,
    int32_t labels, /* uint4* */ CUdeviceptr fromEven) {
    void* params[] = {
        &fromEvenParents, &fromOddParents, &width, &height, &labels, &fromEven};
    return pyhough_launch(function, launch, params);
}

/* Launch: (t x (w / 2) / 128, h / 2) of kStereoThreads. Needs: a buffer for the costs of
   the parents. */
static inline CUresult launch_sumStoredCosts(
    CUfunction function, PyhoughLaunch launch,
    /* const uint4* */ CUdeviceptr costs, /* const u32* */ CUdeviceptr left,
    /* const u32* */ CUdeviceptr right, /* const u8* */ CUdeviceptr rightGray,
    uint32_t rightPitch, uint32_t dataCap, int32_t width, int32_t height,
    int32_t labels, /* uint4* */ CUdeviceptr sums) {
    void* params[] = {
        &costs, &left, &right, &rightGray, &rightPitch, &dataCap, &width, &height,
        &labels, &sums};
    return pyhough_launch(function, launch, params);
}

/* Launch: (t x (w / 2) / 128, h - 2) of kStereoThreads. Needs: null `slots` reads what the
   parents sent; null `answers` or `disparity` skips that output. */
static inline CUresult launch_sweepStoredCosts(
    CUfunction function, PyhoughLaunch launch,
    /* const uint4* */ CUdeviceptr costs, /* const u32* */ CUdeviceptr left,
    /* const u32* */ CUdeviceptr right, /* const u8* */ CUdeviceptr rightGray,
    uint32_t rightPitch, uint32_t dataCap, int32_t width, int32_t height,
    int32_t labels, /* const uint4* */ CUdeviceptr slots,
    /* const uint4* */ CUdeviceptr fromEvenParents,
    /* const uint4* */ CUdeviceptr fromOddParents, uint32_t step, uint32_t cap,
    uint32_t parity, uint32_t backwards, uint32_t subpixel,
    /* uint4* */ CUdeviceptr answers, /* float* */ CUdeviceptr disparity) {
    void* params[] = {
        &costs, &left, &right, &rightGray, &rightPitch, &dataCap, &width, &height,
        &labels, &slots, &fromEvenParents, &fromOddParents, &step, &cap, &parity,
        &backwards, &subpixel, &answers, &disparity};
    return pyhough_launch(function, launch, params);
}

/* Launch: (t x (w / 2) / 128, h / 2) of kStereoThreads. Needs: a buffer for the costs of
   the parents. */
static inline CUresult launch_sumDifferenceCosts(
    CUfunction function, PyhoughLaunch launch,
    /* const uint4* */ CUdeviceptr costs, /* const u32* */ CUdeviceptr left,
    /* const u32* */ CUdeviceptr right, /* const u8* */ CUdeviceptr rightGray,
    uint32_t rightPitch, uint32_t dataCap, int32_t width, int32_t height,
    int32_t labels, /* uint4* */ CUdeviceptr sums) {
    void* params[] = {
        &costs, &left, &right, &rightGray, &rightPitch, &dataCap, &width, &height,
        &labels, &sums};
    return pyhough_launch(function, launch, params);
}

/* Launch: (t x (w / 2) / 128, h - 2) of kStereoThreads. Needs: null `slots` reads what the
   parents sent; null `answers` or `disparity` skips that output. */
static inline CUresult launch_sweepDifferenceCosts(
    CUfunction function, PyhoughLaunch launch,
    /* const uint4* */ CUdeviceptr costs, /* const u32* */ CUdeviceptr left,
    /* const u32* */ CUdeviceptr right, /* const u8* */ CUdeviceptr rightGray,
    uint32_t rightPitch, uint32_t dataCap, int32_t width, int32_t height,
    int32_t labels, /* const uint4* */ CUdeviceptr slots,
    /* const uint4* */ CUdeviceptr fromEvenParents,
    /* const uint4* */ CUdeviceptr fromOddParents, uint32_t step, uint32_t cap,
    uint32_t parity, uint32_t backwards, uint32_t subpixel,
    /* uint4* */ CUdeviceptr answers, /* float* */ CUdeviceptr disparity) {
    void* params[] = {
        &costs, &left, &right, &rightGray, &rightPitch, &dataCap, &width, &height,
        &labels, &slots, &fromEvenParents, &fromOddParents, &step, &cap, &parity,
        &backwards, &subpixel, &answers, &disparity};
    return pyhough_launch(function, launch, params);
}

/* Launch: (t x (w / 2) / 128, h / 2) of kStereoThreads. Needs: a buffer for the costs of
   the parents. */
static inline CUresult launch_sumCensusCosts(
    CUfunction function, PyhoughLaunch launch,
    /* const uint4* */ CUdeviceptr costs, /* const u32* */ CUdeviceptr left,
    /* const u32* */ CUdeviceptr right, /* const u8* */ CUdeviceptr rightGray,
    uint32_t rightPitch, uint32_t dataCap, int32_t width, int32_t height,
    int32_t labels, /* uint4* */ CUdeviceptr sums) {
    void* params[] = {
        &costs, &left, &right, &rightGray, &rightPitch, &dataCap, &width, &height,
        &labels, &sums};
    return pyhough_launch(function, launch, params);
}

/* Launch: (t x (w / 2) / 128, h - 2) of kStereoThreads. Needs: null `slots` reads what the
   parents sent; null `answers` or `disparity` skips that output. */
static inline CUresult launch_sweepCensusCosts(
    CUfunction function, PyhoughLaunch launch,
    /* const uint4* */ CUdeviceptr costs, /* const u32* */ CUdeviceptr left,
    /* const u32* */ CUdeviceptr right, /* const u8* */ CUdeviceptr rightGray,
    uint32_t rightPitch, uint32_t dataCap, int32_t width, int32_t height,
    int32_t labels, /* const uint4* */ CUdeviceptr slots,
    /* const uint4* */ CUdeviceptr fromEvenParents,
    /* const uint4* */ CUdeviceptr fromOddParents, uint32_t step, uint32_t cap,
    uint32_t parity, uint32_t backwards, uint32_t subpixel,
    /* uint4* */ CUdeviceptr answers, /* float* */ CUdeviceptr disparity) {
    void* params[] = {
        &costs, &left, &right, &rightGray, &rightPitch, &dataCap, &width, &height,
        &labels, &slots, &fromEvenParents, &fromOddParents, &step, &cap, &parity,
        &backwards, &subpixel, &answers, &disparity};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 128, h) of 128. Needs: costs of [labels][h][w]. */
static inline CUresult launch_finestCostsFloat(
    CUfunction function, PyhoughLaunch launch,
    /* const u32* */ CUdeviceptr left, /* const u32* */ CUdeviceptr right,
    uint32_t rightPitch, uint32_t census, float weight, float dataCap,
    /* float* */ CUdeviceptr costs, int32_t width, int32_t height, int32_t labels) {
    void* params[] = {
        &left, &right, &rightPitch, &census, &weight, &dataCap, &costs, &width, &height,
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

/* Launch: (w / 128, h) of 128. Needs: the messages of the level above. */
static inline CUresult launch_inheritMessagesFloat(
    CUfunction function, PyhoughLaunch launch,
    /* const float* */ CUdeviceptr parents, /* float* */ CUdeviceptr sent,
    int32_t width, int32_t height, int32_t labels) {
    void* params[] = {
        &parents, &sent, &width, &height, &labels};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 128, h) of 128. Needs: wh disparities. */
static inline CUresult launch_chooseLabelsFloat(
    CUfunction function, PyhoughLaunch launch,
    /* const float* */ CUdeviceptr costs, /* const float* */ CUdeviceptr sent,
    int32_t width, int32_t height, int32_t labels, uint32_t subpixel,
    /* float* */ CUdeviceptr disparity) {
    void* params[] = {
        &costs, &sent, &width, &height, &labels, &subpixel, &disparity};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 128, h) of 128. Needs: costs of [labels][h][w]. */
static inline CUresult launch_finestCostsHalf(
    CUfunction function, PyhoughLaunch launch,
    /* const u32* */ CUdeviceptr left, /* const u32* */ CUdeviceptr right,
    uint32_t rightPitch, uint32_t census, float weight, float dataCap,
    /* __half* */ CUdeviceptr costs, int32_t width, int32_t height, int32_t labels) {
    void* params[] = {
        &left, &right, &rightPitch, &census, &weight, &dataCap, &costs, &width, &height,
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

/* Launch: (w / 128, h) of 128. Needs: the messages of the level above. */
static inline CUresult launch_inheritMessagesHalf(
    CUfunction function, PyhoughLaunch launch,
    /* const __half* */ CUdeviceptr parents, /* __half* */ CUdeviceptr sent,
    int32_t width, int32_t height, int32_t labels) {
    void* params[] = {
        &parents, &sent, &width, &height, &labels};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 128, h) of 128. Needs: wh disparities. */
static inline CUresult launch_chooseLabelsHalf(
    CUfunction function, PyhoughLaunch launch,
    /* const __half* */ CUdeviceptr costs, /* const __half* */ CUdeviceptr sent,
    int32_t width, int32_t height, int32_t labels, uint32_t subpixel,
    /* float* */ CUdeviceptr disparity) {
    void* params[] = {
        &costs, &sent, &width, &height, &labels, &subpixel, &disparity};
    return pyhough_launch(function, launch, params);
}
