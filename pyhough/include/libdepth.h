/* libdepth.cubin's constants and launchers. `make generate` writes this file from cuda/. */
#pragma once

#include "launch.h"
#include "structs.h"

#define kWarp 32
#define kMaxSide 32768
#define kMaxPixels 268435456
#define kAllLanes 4294967295
#define kRounder 12582912
#define kRowsAtOnce 8

/* Launch: (w / 128, h / kRowsAtOnce, n) of 128. Needs: elements aligned to their size; nwh
   depths out. */
static inline CUresult launch_toDepths(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr source, int64_t strideImage, int64_t strideY,
    int64_t strideX, uint32_t kind, uint32_t size, uint32_t width, uint32_t height,
    float scale, float offset, /* float* */ CUdeviceptr depths) {
    void* params[] = {
        &source, &strideImage, &strideY, &strideX, &kind, &size, &width, &height,
        &scale, &offset, &depths};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 128, h / kRowsAtOnce, n) of 128. Needs: elements aligned to their size; q's
   16 values, row by row; 3nwh values out. */
static inline CUresult launch_toPoints(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr source, int64_t strideImage, int64_t strideY,
    int64_t strideX, uint32_t kind, uint32_t size, uint32_t width, uint32_t height,
    /* const double* */ CUdeviceptr q, /* float* */ CUdeviceptr points) {
    void* params[] = {
        &source, &strideImage, &strideY, &strideX, &kind, &size, &width, &height, &q,
        &points};
    return pyhough_launch(function, launch, params);
}
