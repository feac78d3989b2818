/* libcanny.cubin's constants and launchers. `make generate` writes this file from cuda/. */
#pragma once

#include "launch.h"
#include "structs.h"

#define kWarp 32
#define kMaxSide 32768
#define kMaxPixels 268435456
#define kAllLanes 4294967295
#define kRounder 12582912
#define kChunk 16
#define kTileWords 4
#define kTileRows 64
#define kTileThreads 256
#define kTileColumns 128
#define kTileNodes 4096
#define kSureNode 0
#define kNoNode 4294967295
#define kStripColumns 480
#define kHalfChunk 8
#define kSampleThreads 256
#define kMostSamples 32768
#define kSampleStepX 3242174889
#define kSampleStepY 2447445414
#define kScharr -1
#define kQuad 4
#define kOuterLanes 2
#define kSliderColumns 112
#define kTapReach 3
#define kTaps 7
#define kStrengthBins 2048
#define kLeastHigh 20
#define kTangent 13573
#define kMostL2Threshold 32767
#define kThresholdsBytes 8
#define kWordBytes 16

/* Launch: (rowWords / kTileWords, h / kTileRows, n) of kTileThreads. Needs: two cells and
   a Word for each word; kTileNodes parents for each tile, and 1 more an image. */
static inline CUresult launch_joinWithinTiles(
    CUfunction function, PyhoughLaunch launch,
    /* const uint2* */ CUdeviceptr cells, uint32_t rowWords, uint32_t height,
    /* Word* */ CUdeviceptr words, /* u32* */ CUdeviceptr parents) {
    void* params[] = {
        &cells, &rowWords, &height, &words, &parents};
    return pyhough_launch(function, launch, params);
}

/* Launch: (the longer side / 256, rowWords / kTileWords + h / kTileRows, n) of 256. Needs:
   what joinWithinTiles left. */
static inline CUresult launch_joinAcrossTiles(
    CUfunction function, PyhoughLaunch launch,
    /* const Word* */ CUdeviceptr words, /* u32* */ CUdeviceptr parents,
    uint32_t rowWords, uint32_t height) {
    void* params[] = {
        &words, &parents, &rowWords, &height};
    return pyhough_launch(function, launch, params);
}

/* Launch: (rowWords / 32, h / 8, n) of 256. Needs: nwh bytes out. */
static inline CUresult launch_writeCannyEdges(
    CUfunction function, PyhoughLaunch launch,
    /* const Word* */ CUdeviceptr words, /* u32* */ CUdeviceptr parents,
    uint32_t rowWords, int32_t width, uint32_t height, /* u8* */ CUdeviceptr out) {
    void* params[] = {
        &words, &parents, &rowWords, &width, &height, &out};
    return pyhough_launch(function, launch, params);
}

/* Launch: (samples / kSampleThreads, 1, n) of kSampleThreads. Needs: n zeroed histograms
   of kStrengthBins. */
static inline CUresult launch_sampleStrengths(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr image, int64_t strideImage, int64_t pitch,
    uint32_t channels, int32_t width, int32_t height, int32_t aperture, uint32_t isL2,
    uint32_t samples, /* u32* */ CUdeviceptr histograms) {
    void* params[] = {
        &image, &strideImage, &pitch, &channels, &width, &height, &aperture, &isL2,
        &samples, &histograms};
    return pyhough_launch(function, launch, params);
}

/* Launch: (1, 1, n) of kSampleThreads. Needs: n Thresholds out. */
static inline CUresult launch_chooseThresholds(
    CUfunction function, PyhoughLaunch launch,
    /* const u32* */ CUdeviceptr histograms, int32_t aperture,
    /* Thresholds* */ CUdeviceptr chosen) {
    void* params[] = {
        &histograms, &aperture, &chosen};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w rounded up to 32 / kStripColumns, h / stripRows, n) of 32. Needs: n x h x 2 x
   (w / 32) cells out; `chosen` null, or it overrides `low` and `high`. */
static inline CUresult launch_peaksOfGray(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr image, int64_t strideImage, int64_t pitch,
    int32_t width, int32_t height, int32_t stripRows, int32_t low, int32_t high,
    /* const Thresholds* */ CUdeviceptr chosen, /* u32* */ CUdeviceptr cells) {
    void* params[] = {
        &image, &strideImage, &pitch, &width, &height, &stripRows, &low, &high, &chosen,
        &cells};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w rounded up to 32 / kStripColumns, h / stripRows, n) of 32. Needs: n x h x 2 x
   (w / 32) cells out; `chosen` null, or it overrides `low` and `high`. */
static inline CUresult launch_peaksOfRgb(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr image, int64_t strideImage, int64_t pitch,
    int32_t width, int32_t height, int32_t stripRows, int32_t low, int32_t high,
    /* const Thresholds* */ CUdeviceptr chosen, /* u32* */ CUdeviceptr cells) {
    void* params[] = {
        &image, &strideImage, &pitch, &width, &height, &stripRows, &low, &high, &chosen,
        &cells};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w rounded up to 32 / kSliderColumns, h / stripRows, n) of 32. Needs: n x h x 2
   x (w / 32) cells out; `chosen` null, or it overrides `low` and `high`. */
static inline CUresult launch_sizedPeaksOfGray(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr image, int64_t strideImage, int64_t pitch,
    int32_t width, int32_t height, int32_t stripRows, int32_t aperture, uint32_t isL2,
    int32_t low, int32_t high, /* const Thresholds* */ CUdeviceptr chosen,
    /* u32* */ CUdeviceptr cells) {
    void* params[] = {
        &image, &strideImage, &pitch, &width, &height, &stripRows, &aperture, &isL2,
        &low, &high, &chosen, &cells};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w rounded up to 32 / kSliderColumns, h / stripRows, n) of 32. Needs: n x h x 2
   x (w / 32) cells out; `chosen` null, or it overrides `low` and `high`. */
static inline CUresult launch_sizedPeaksOfRgb(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr image, int64_t strideImage, int64_t pitch,
    int32_t width, int32_t height, int32_t stripRows, int32_t aperture, uint32_t isL2,
    int32_t low, int32_t high, /* const Thresholds* */ CUdeviceptr chosen,
    /* u32* */ CUdeviceptr cells) {
    void* params[] = {
        &image, &strideImage, &pitch, &width, &height, &stripRows, &aperture, &isL2,
        &low, &high, &chosen, &cells};
    return pyhough_launch(function, launch, params);
}
