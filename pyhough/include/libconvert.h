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
typedef struct {
    CUdeviceptr source; PyhoughImageLayout image; uint32_t noiseIsTexture;
    CUdeviceptr surveys;
} guessRange_arguments;
static const PyhoughKernel guessRange_kernel = {
    "libconvert", "guessRange", 0, sizeof(guessRange_arguments), 4, {
    offsetof(guessRange_arguments, source), offsetof(guessRange_arguments, image),
    offsetof(guessRange_arguments, noiseIsTexture),
    offsetof(guessRange_arguments, surveys)}};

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
typedef struct {
    CUdeviceptr source; PyhoughImageLayout image; CUdeviceptr surveys;
    CUdeviceptr pixels; uint32_t sampleBytes; CUdeviceptr cells; uint32_t cellCount;
    int32_t firstLevel; int32_t topLevel;
} averageKnown_arguments;
static const PyhoughKernel averageKnown_kernel = {
    "libconvert", "averageKnown", 0, sizeof(averageKnown_arguments), 9, {
    offsetof(averageKnown_arguments, source), offsetof(averageKnown_arguments, image),
    offsetof(averageKnown_arguments, surveys), offsetof(averageKnown_arguments, pixels),
    offsetof(averageKnown_arguments, sampleBytes),
    offsetof(averageKnown_arguments, cells),
    offsetof(averageKnown_arguments, cellCount),
    offsetof(averageKnown_arguments, firstLevel),
    offsetof(averageKnown_arguments, topLevel)}};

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
typedef struct {
    CUdeviceptr source; PyhoughImageLayout image; CUdeviceptr surveys;
    CUdeviceptr pixels; uint32_t sampleBytes; CUdeviceptr cells; uint32_t cellCount;
    int32_t topLevel;
} fillMissing_arguments;
static const PyhoughKernel fillMissing_kernel = {
    "libconvert", "fillMissing", 0, sizeof(fillMissing_arguments), 8, {
    offsetof(fillMissing_arguments, source), offsetof(fillMissing_arguments, image),
    offsetof(fillMissing_arguments, surveys), offsetof(fillMissing_arguments, pixels),
    offsetof(fillMissing_arguments, sampleBytes),
    offsetof(fillMissing_arguments, cells), offsetof(fillMissing_arguments, cellCount),
    offsetof(fillMissing_arguments, topLevel)}};

/* Launch: (w / 256, h, n) of 256. Needs: bytes or bools; nwh or 3nwh bytes out. */
static inline CUresult launch_toPixels(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr source, PyhoughImageLayout image,
    /* u8* */ CUdeviceptr pixels) {
    void* params[] = {
        &source, &image, &pixels};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr source; PyhoughImageLayout image; CUdeviceptr pixels;
} toPixels_arguments;
static const PyhoughKernel toPixels_kernel = {
    "libconvert", "toPixels", 0, sizeof(toPixels_arguments), 3, {
    offsetof(toPixels_arguments, source), offsetof(toPixels_arguments, image),
    offsetof(toPixels_arguments, pixels)}};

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
typedef struct {
    CUdeviceptr mask; int64_t strideImage; int64_t pitch; CUdeviceptr region;
    int64_t strideRegion; int64_t regionPitch; CUdeviceptr kept; uint32_t width;
} keepWithin_arguments;
static const PyhoughKernel keepWithin_kernel = {
    "libconvert", "keepWithin", 0, sizeof(keepWithin_arguments), 8, {
    offsetof(keepWithin_arguments, mask), offsetof(keepWithin_arguments, strideImage),
    offsetof(keepWithin_arguments, pitch), offsetof(keepWithin_arguments, region),
    offsetof(keepWithin_arguments, strideRegion),
    offsetof(keepWithin_arguments, regionPitch), offsetof(keepWithin_arguments, kept),
    offsetof(keepWithin_arguments, width)}};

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
typedef struct {
    CUdeviceptr source; PyhoughImageLayout image; CUdeviceptr surveys;
} findExtremes_arguments;
static const PyhoughKernel findExtremes_kernel = {
    "libconvert", "findExtremes", 0, sizeof(findExtremes_arguments), 3, {
    offsetof(findExtremes_arguments, source), offsetof(findExtremes_arguments, image),
    offsetof(findExtremes_arguments, surveys)}};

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
typedef struct {
    CUdeviceptr source; PyhoughImageLayout image; CUdeviceptr surveys; uint32_t rule;
    PyhoughRange given; uint32_t sampleBytes; CUdeviceptr pixels;
} scalePixels_arguments;
static const PyhoughKernel scalePixels_kernel = {
    "libconvert", "scalePixels", 0, sizeof(scalePixels_arguments), 7, {
    offsetof(scalePixels_arguments, source), offsetof(scalePixels_arguments, image),
    offsetof(scalePixels_arguments, surveys), offsetof(scalePixels_arguments, rule),
    offsetof(scalePixels_arguments, given),
    offsetof(scalePixels_arguments, sampleBytes),
    offsetof(scalePixels_arguments, pixels)}};

/* Launch: (w / 256, h, n) of 256. Needs: elements aligned to their size; nwh bytes out. */
static inline CUresult launch_toMask(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr source, PyhoughImageLayout image,
    /* u8* */ CUdeviceptr mask) {
    void* params[] = {
        &source, &image, &mask};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr source; PyhoughImageLayout image; CUdeviceptr mask;
} toMask_arguments;
static const PyhoughKernel toMask_kernel = {
    "libconvert", "toMask", 0, sizeof(toMask_arguments), 3, {
    offsetof(toMask_arguments, source), offsetof(toMask_arguments, image),
    offsetof(toMask_arguments, mask)}};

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
typedef struct {
    CUdeviceptr packed; int64_t planeBytes; uint32_t size; CUdeviceptr target;
    int64_t stridePlane; int64_t strideY; int64_t strideX; uint32_t width;
    uint32_t height; uint32_t planes;
} scatter_arguments;
static const PyhoughKernel scatter_kernel = {
    "libconvert", "scatter", 0, sizeof(scatter_arguments), 10, {
    offsetof(scatter_arguments, packed), offsetof(scatter_arguments, planeBytes),
    offsetof(scatter_arguments, size), offsetof(scatter_arguments, target),
    offsetof(scatter_arguments, stridePlane), offsetof(scatter_arguments, strideY),
    offsetof(scatter_arguments, strideX), offsetof(scatter_arguments, width),
    offsetof(scatter_arguments, height), offsetof(scatter_arguments, planes)}};
