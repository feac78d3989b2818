/* libconvert.cubin's constants and launchers. `make generate` writes this file from cuda/. */
#pragma once

#include "launch.h"

#define kWarp 32
#define kMaxSide 32768
#define kMaxPixels 268435456
#define kAllLanes 4294967295
#define kRounder 12582912

/* Launch: (w / 256, h) of 256. Needs: elements aligned to their size; wh or 3wh bytes out. */
static inline CUresult launch_toPixels(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr source, int64_t strideY, int64_t strideX,
    int64_t strideChannel, uint32_t channels, uint32_t kind, uint32_t size,
    /* u8* */ CUdeviceptr pixels, uint32_t width) {
    void* params[] = {
        &source, &strideY, &strideX, &strideChannel, &channels, &kind, &size, &pixels,
        &width};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 256, h) of 256. Needs: elements aligned to their size; wh bytes out. */
static inline CUresult launch_toMask(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr source, int64_t strideY, int64_t strideX,
    int64_t strideChannel, uint32_t channels, uint32_t kind, uint32_t size,
    /* u8* */ CUdeviceptr mask, uint32_t width) {
    void* params[] = {
        &source, &strideY, &strideX, &strideChannel, &channels, &kind, &size, &mask,
        &width};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 256, up to h) of 256. Needs: wh elements of `size` bytes. */
static inline CUresult launch_scatter(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr packed, uint32_t size, /* u8* */ CUdeviceptr target,
    int64_t strideY, int64_t strideX, uint32_t width, uint32_t height) {
    void* params[] = {
        &packed, &size, &target, &strideY, &strideX, &width, &height};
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
