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
typedef struct {
    CUdeviceptr cells; uint32_t rowWords; uint32_t height; CUdeviceptr words;
    CUdeviceptr parents;
} joinWithinTiles_arguments;
static const PyhoughKernel joinWithinTiles_kernel = {
    "libcanny", "joinWithinTiles", 0, sizeof(joinWithinTiles_arguments), 5, {
    offsetof(joinWithinTiles_arguments, cells),
    offsetof(joinWithinTiles_arguments, rowWords),
    offsetof(joinWithinTiles_arguments, height),
    offsetof(joinWithinTiles_arguments, words),
    offsetof(joinWithinTiles_arguments, parents)}};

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
typedef struct {
    CUdeviceptr words; CUdeviceptr parents; uint32_t rowWords; uint32_t height;
} joinAcrossTiles_arguments;
static const PyhoughKernel joinAcrossTiles_kernel = {
    "libcanny", "joinAcrossTiles", 0, sizeof(joinAcrossTiles_arguments), 4, {
    offsetof(joinAcrossTiles_arguments, words),
    offsetof(joinAcrossTiles_arguments, parents),
    offsetof(joinAcrossTiles_arguments, rowWords),
    offsetof(joinAcrossTiles_arguments, height)}};

/* Launch: (rowWords / 32, h / 8, n) of 256. Needs: nwh bytes out. */
static inline CUresult launch_writeCannyEdges(
    CUfunction function, PyhoughLaunch launch,
    /* const Word* */ CUdeviceptr words, /* u32* */ CUdeviceptr parents,
    uint32_t rowWords, int32_t width, uint32_t height, /* u8* */ CUdeviceptr out) {
    void* params[] = {
        &words, &parents, &rowWords, &width, &height, &out};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr words; CUdeviceptr parents; uint32_t rowWords; int32_t width;
    uint32_t height; CUdeviceptr out;
} writeCannyEdges_arguments;
static const PyhoughKernel writeCannyEdges_kernel = {
    "libcanny", "writeCannyEdges", 0, sizeof(writeCannyEdges_arguments), 6, {
    offsetof(writeCannyEdges_arguments, words),
    offsetof(writeCannyEdges_arguments, parents),
    offsetof(writeCannyEdges_arguments, rowWords),
    offsetof(writeCannyEdges_arguments, width),
    offsetof(writeCannyEdges_arguments, height),
    offsetof(writeCannyEdges_arguments, out)}};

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
typedef struct {
    CUdeviceptr image; int64_t strideImage; int64_t pitch; uint32_t channels;
    int32_t width; int32_t height; int32_t aperture; uint32_t isL2; uint32_t samples;
    CUdeviceptr histograms;
} sampleStrengths_arguments;
static const PyhoughKernel sampleStrengths_kernel = {
    "libcanny", "sampleStrengths", 0, sizeof(sampleStrengths_arguments), 10, {
    offsetof(sampleStrengths_arguments, image),
    offsetof(sampleStrengths_arguments, strideImage),
    offsetof(sampleStrengths_arguments, pitch),
    offsetof(sampleStrengths_arguments, channels),
    offsetof(sampleStrengths_arguments, width),
    offsetof(sampleStrengths_arguments, height),
    offsetof(sampleStrengths_arguments, aperture),
    offsetof(sampleStrengths_arguments, isL2),
    offsetof(sampleStrengths_arguments, samples),
    offsetof(sampleStrengths_arguments, histograms)}};

/* Launch: (1, 1, n) of kSampleThreads. Needs: n Thresholds out. */
static inline CUresult launch_chooseThresholds(
    CUfunction function, PyhoughLaunch launch,
    /* const u32* */ CUdeviceptr histograms, int32_t aperture,
    /* Thresholds* */ CUdeviceptr chosen) {
    void* params[] = {
        &histograms, &aperture, &chosen};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr histograms; int32_t aperture; CUdeviceptr chosen;
} chooseThresholds_arguments;
static const PyhoughKernel chooseThresholds_kernel = {
    "libcanny", "chooseThresholds", 0, sizeof(chooseThresholds_arguments), 3, {
    offsetof(chooseThresholds_arguments, histograms),
    offsetof(chooseThresholds_arguments, aperture),
    offsetof(chooseThresholds_arguments, chosen)}};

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
typedef struct {
    CUdeviceptr image; int64_t strideImage; int64_t pitch; int32_t width;
    int32_t height; int32_t stripRows; int32_t low; int32_t high; CUdeviceptr chosen;
    CUdeviceptr cells;
} peaksOfGray_arguments;
static const PyhoughKernel peaksOfGray_kernel = {
    "libcanny", "peaksOfGray", 0, sizeof(peaksOfGray_arguments), 10, {
    offsetof(peaksOfGray_arguments, image),
    offsetof(peaksOfGray_arguments, strideImage),
    offsetof(peaksOfGray_arguments, pitch), offsetof(peaksOfGray_arguments, width),
    offsetof(peaksOfGray_arguments, height), offsetof(peaksOfGray_arguments, stripRows),
    offsetof(peaksOfGray_arguments, low), offsetof(peaksOfGray_arguments, high),
    offsetof(peaksOfGray_arguments, chosen), offsetof(peaksOfGray_arguments, cells)}};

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
typedef struct {
    CUdeviceptr image; int64_t strideImage; int64_t pitch; int32_t width;
    int32_t height; int32_t stripRows; int32_t low; int32_t high; CUdeviceptr chosen;
    CUdeviceptr cells;
} peaksOfRgb_arguments;
static const PyhoughKernel peaksOfRgb_kernel = {
    "libcanny", "peaksOfRgb", 0, sizeof(peaksOfRgb_arguments), 10, {
    offsetof(peaksOfRgb_arguments, image), offsetof(peaksOfRgb_arguments, strideImage),
    offsetof(peaksOfRgb_arguments, pitch), offsetof(peaksOfRgb_arguments, width),
    offsetof(peaksOfRgb_arguments, height), offsetof(peaksOfRgb_arguments, stripRows),
    offsetof(peaksOfRgb_arguments, low), offsetof(peaksOfRgb_arguments, high),
    offsetof(peaksOfRgb_arguments, chosen), offsetof(peaksOfRgb_arguments, cells)}};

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
typedef struct {
    CUdeviceptr image; int64_t strideImage; int64_t pitch; int32_t width;
    int32_t height; int32_t stripRows; int32_t aperture; uint32_t isL2; int32_t low;
    int32_t high; CUdeviceptr chosen; CUdeviceptr cells;
} sizedPeaksOfGray_arguments;
static const PyhoughKernel sizedPeaksOfGray_kernel = {
    "libcanny", "sizedPeaksOfGray", 0, sizeof(sizedPeaksOfGray_arguments), 12, {
    offsetof(sizedPeaksOfGray_arguments, image),
    offsetof(sizedPeaksOfGray_arguments, strideImage),
    offsetof(sizedPeaksOfGray_arguments, pitch),
    offsetof(sizedPeaksOfGray_arguments, width),
    offsetof(sizedPeaksOfGray_arguments, height),
    offsetof(sizedPeaksOfGray_arguments, stripRows),
    offsetof(sizedPeaksOfGray_arguments, aperture),
    offsetof(sizedPeaksOfGray_arguments, isL2),
    offsetof(sizedPeaksOfGray_arguments, low),
    offsetof(sizedPeaksOfGray_arguments, high),
    offsetof(sizedPeaksOfGray_arguments, chosen),
    offsetof(sizedPeaksOfGray_arguments, cells)}};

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
typedef struct {
    CUdeviceptr image; int64_t strideImage; int64_t pitch; int32_t width;
    int32_t height; int32_t stripRows; int32_t aperture; uint32_t isL2; int32_t low;
    int32_t high; CUdeviceptr chosen; CUdeviceptr cells;
} sizedPeaksOfRgb_arguments;
static const PyhoughKernel sizedPeaksOfRgb_kernel = {
    "libcanny", "sizedPeaksOfRgb", 0, sizeof(sizedPeaksOfRgb_arguments), 12, {
    offsetof(sizedPeaksOfRgb_arguments, image),
    offsetof(sizedPeaksOfRgb_arguments, strideImage),
    offsetof(sizedPeaksOfRgb_arguments, pitch),
    offsetof(sizedPeaksOfRgb_arguments, width),
    offsetof(sizedPeaksOfRgb_arguments, height),
    offsetof(sizedPeaksOfRgb_arguments, stripRows),
    offsetof(sizedPeaksOfRgb_arguments, aperture),
    offsetof(sizedPeaksOfRgb_arguments, isL2), offsetof(sizedPeaksOfRgb_arguments, low),
    offsetof(sizedPeaksOfRgb_arguments, high),
    offsetof(sizedPeaksOfRgb_arguments, chosen),
    offsetof(sizedPeaksOfRgb_arguments, cells)}};
