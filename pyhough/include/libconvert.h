/* libconvert.cubin's constants and launchers. `make generate` writes this file from cuda/. */
#pragma once

#include "launch.h"
#include "structs.h"

#define kWarp 32
#define kMaxSide 32768
#define kMaxPixels 268435456
#define kAllLanes 4294967295
#define kRounder 12582912
#define kSampleThreads 256
#define kMostSamples 32768
#define kSampleStepX 3242174889
#define kSampleStepY 2447445414
#define kRowsAtOnce 8
#define kGivenRange 0
#define kGuessedRange 1
#define kOwnExtremes 2
#define kRangeSamples 1024
#define kOutlierOneIn 512
#define kFewestNoisyPixels 256
#define kFewestRunBits 6
#define kFewestDimSamples 3
#define kNoWhole 65536
#define kNo257Times 131072
#define kNo255th 262144
#define kLevelsAtOnce 5
#define kKnownTile 16
#define kKnownCellBytes 8
#define kSurveyBytes 72

typedef struct {
    double black;
    double white;
    double dimLow;
    double dimHigh;
    double dimShare;
} PyhoughRange;

/* Launch: (1, 1, n) of kRangeSamples. Needs: elements aligned to their size; n Surveys
   from findExtremes. */
static inline CUresult launch_guessRange(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr source, PyhoughImageLayout image,
    uint32_t noiseIsTexture, /* Survey* */ CUdeviceptr surveys) {
    void* params[] = {
        &source, &image, &noiseIsTexture, &surveys};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 2^firstLevel / kKnownTile, h / 2^firstLevel / kKnownTile, n) of
   (kKnownTile, kKnownTile). Needs: what scalePixels wrote; cellCount KnownCells for
   each image, with the finer levels made. */
static inline CUresult launch_averageKnown(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr source, PyhoughImageLayout image,
    /* const Survey* */ CUdeviceptr surveys, /* u8* */ CUdeviceptr pixels,
    uint32_t sampleBytes, /* KnownCell* */ CUdeviceptr cells, uint32_t cellCount,
    int32_t firstLevel, int32_t topLevel) {
    void* params[] = {
        &source, &image, &surveys, &pixels, &sampleBytes, &cells, &cellCount,
        &firstLevel, &topLevel};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 256, up to h, n) of 256. Needs: what averageKnown made. */
static inline CUresult launch_fillMissing(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr source, PyhoughImageLayout image,
    /* const Survey* */ CUdeviceptr surveys, /* u8* */ CUdeviceptr pixels,
    uint32_t sampleBytes, /* KnownCell* */ CUdeviceptr cells, uint32_t cellCount,
    int32_t topLevel) {
    void* params[] = {
        &source, &image, &surveys, &pixels, &sampleBytes, &cells, &cellCount, &topLevel};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 256, h, n) of 256. Needs: bytes or bools; nwh or 3nwh bytes out. */
static inline CUresult launch_toPixels(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr source, PyhoughImageLayout image,
    /* u8* */ CUdeviceptr pixels) {
    void* params[] = {
        &source, &image, &pixels};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 256, h, n) of 256. Needs: nwh bytes out. */
static inline CUresult launch_keepWithin(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr mask, int64_t strideImage, int64_t pitch,
    /* const u8* */ CUdeviceptr region, int64_t strideRegion, int64_t regionPitch,
    /* u8* */ CUdeviceptr kept, uint32_t width) {
    void* params[] = {
        &mask, &strideImage, &pitch, &region, &strideRegion, &regionPitch, &kept, &width};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 256, up to h / kRowsAtOnce, n) of 256. Needs: elements aligned to their
   size; n Surveys, zeroed or from another view of the scene. */
static inline CUresult launch_findExtremes(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr source, PyhoughImageLayout image,
    /* Survey* */ CUdeviceptr surveys) {
    void* params[] = {
        &source, &image, &surveys};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 256, up to h / kRowsAtOnce, n) of 256. Needs: n Surveys, or null for
   kGivenRange with no alpha; nwh or 3nwh samples out. */
static inline CUresult launch_scalePixels(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr source, PyhoughImageLayout image,
    /* const Survey* */ CUdeviceptr surveys, uint32_t rule, PyhoughRange given,
    uint32_t sampleBytes, /* u8* */ CUdeviceptr pixels) {
    void* params[] = {
        &source, &image, &surveys, &rule, &given, &sampleBytes, &pixels};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 256, h, n) of 256. Needs: elements aligned to their size; nwh bytes out. */
static inline CUresult launch_toMask(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr source, PyhoughImageLayout image,
    /* u8* */ CUdeviceptr mask) {
    void* params[] = {
        &source, &image, &mask};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 256, up to h, up to n) of 256. Needs: n planes of wh elements of `size`
   bytes, `planeBytes` apart. */
static inline CUresult launch_scatter(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr packed, int64_t planeBytes, uint32_t size,
    /* u8* */ CUdeviceptr target, int64_t stridePlane, int64_t strideY, int64_t strideX,
    uint32_t width, uint32_t height, uint32_t planes) {
    void* params[] = {
        &packed, &planeBytes, &size, &target, &stridePlane, &strideY, &strideX, &width,
        &height, &planes};
    return pyhough_launch(function, launch, params);
}
