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
