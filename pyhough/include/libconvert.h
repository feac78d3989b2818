/* libconvert.cubin's constants and launchers. `make generate` writes this file from cuda/. */
#pragma once

#include "launch.h"
#include "structs.h"

#define kWarp 32
#define kMaxSide 32768
#define kMaxPixels 268435456
#define kAllLanes 4294967295
#define kRounder 12582912
#define kRowsAtOnce 8
#define kGivenRange 0
#define kGuessedRange 1
#define kOwnExtremes 2
#define kMostUnitFloat 8
#define kMostByteFloat 300
#define kMostSpareBits 6
#define kFewestRunBits 6
#define kExtremesBytes 32

/* Launch: (w / 256, h, n) of 256. Needs: elements aligned to their size; nwh or 3nwh bytes
   out. */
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
   size; n Extremes, zeroed or from another view of the scene. */
static inline CUresult launch_findExtremes(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr source, PyhoughImageLayout image,
    /* Extremes* */ CUdeviceptr extremes) {
    void* params[] = {
        &source, &image, &extremes};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 256, up to h / kRowsAtOnce, n) of 256. Needs: what findExtremes found, or
   null for kGivenRange with no alpha; nwh or 3nwh samples out. */
static inline CUresult launch_scalePixels(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr source, PyhoughImageLayout image,
    /* const Extremes* */ CUdeviceptr extremes, uint32_t rule, double black,
    double white, uint32_t sampleBytes, /* u8* */ CUdeviceptr pixels) {
    void* params[] = {
        &source, &image, &extremes, &rule, &black, &white, &sampleBytes, &pixels};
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

/* Launch: 1 of 1. Needs: nothing. */
static inline CUresult launch_idle(
    CUfunction function, PyhoughLaunch launch,
    int64_t cycles) {
    void* params[] = {
        &cycles};
    return pyhough_launch(function, launch, params);
}
