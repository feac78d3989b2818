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
typedef struct {
    CUdeviceptr source; int64_t strideImage; int64_t strideY; int64_t strideX;
    uint32_t kind; uint32_t size; uint32_t width; uint32_t height; float scale;
    float offset; CUdeviceptr depths;
} toDepths_arguments;
static const PyhoughKernel toDepths_kernel = {
    "libdepth", "toDepths", 0, sizeof(toDepths_arguments), 11, {
    offsetof(toDepths_arguments, source), offsetof(toDepths_arguments, strideImage),
    offsetof(toDepths_arguments, strideY), offsetof(toDepths_arguments, strideX),
    offsetof(toDepths_arguments, kind), offsetof(toDepths_arguments, size),
    offsetof(toDepths_arguments, width), offsetof(toDepths_arguments, height),
    offsetof(toDepths_arguments, scale), offsetof(toDepths_arguments, offset),
    offsetof(toDepths_arguments, depths)}};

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
typedef struct {
    CUdeviceptr source; int64_t strideImage; int64_t strideY; int64_t strideX;
    uint32_t kind; uint32_t size; uint32_t width; uint32_t height; CUdeviceptr q;
    CUdeviceptr points;
} toPoints_arguments;
static const PyhoughKernel toPoints_kernel = {
    "libdepth", "toPoints", 0, sizeof(toPoints_arguments), 10, {
    offsetof(toPoints_arguments, source), offsetof(toPoints_arguments, strideImage),
    offsetof(toPoints_arguments, strideY), offsetof(toPoints_arguments, strideX),
    offsetof(toPoints_arguments, kind), offsetof(toPoints_arguments, size),
    offsetof(toPoints_arguments, width), offsetof(toPoints_arguments, height),
    offsetof(toPoints_arguments, q), offsetof(toPoints_arguments, points)}};
