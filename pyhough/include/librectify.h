/* librectify.cubin's constants and launchers. `make generate` writes this file from cuda/. */
#pragma once

#include "launch.h"
#include "structs.h"

#define kWarp 32
#define kMaxSide 32768
#define kMaxPixels 268435456
#define kAllLanes 4294967295
#define kRounder 12582912
#define kNodeStep 4
#define kNodeFraction 256
#define kNowhere -67108864
#define kNodeBytes 8

/* Launch: (outWidth / 32, outHeight / 8, n) of (32, 8). Needs: 8-bit gray or RGB with
   packed rows; (outHeight / kNodeStep + 1) rows of (outWidth / kNodeStep + 1) nodes; a
   packed result with as many channels. */
static inline CUresult launch_rectifyView(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr raw, int64_t strideImage, int64_t pitch, int32_t width,
    int32_t height, uint32_t channels, /* const Node* */ CUdeviceptr nodes,
    int32_t outWidth, int32_t outHeight, /* u8* */ CUdeviceptr rectified) {
    void* params[] = {
        &raw, &strideImage, &pitch, &width, &height, &channels, &nodes, &outWidth,
        &outHeight, &rectified};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr raw; int64_t strideImage; int64_t pitch; int32_t width; int32_t height;
    uint32_t channels; CUdeviceptr nodes; int32_t outWidth; int32_t outHeight;
    CUdeviceptr rectified;
} rectifyView_arguments;
static const PyhoughKernel rectifyView_kernel = {
    "librectify", "rectifyView", 0, sizeof(rectifyView_arguments), 10, {
    offsetof(rectifyView_arguments, raw), offsetof(rectifyView_arguments, strideImage),
    offsetof(rectifyView_arguments, pitch), offsetof(rectifyView_arguments, width),
    offsetof(rectifyView_arguments, height), offsetof(rectifyView_arguments, channels),
    offsetof(rectifyView_arguments, nodes), offsetof(rectifyView_arguments, outWidth),
    offsetof(rectifyView_arguments, outHeight),
    offsetof(rectifyView_arguments, rectified)}};
