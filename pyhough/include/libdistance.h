/* libdistance.cubin's constants and launchers. `make generate` writes this file from cuda/. */
#pragma once

#include "launch.h"

#define kWarp 32
#define kMaxSide 32768
#define kMaxPixels 268435456
#define kAllLanes 4294967295
#define kRounder 12582912
#define kChunk 16
#define kBand 32
#define kFar 65535
#define kSpan 128
#define kAnchorBytes 1024

/* Launch: (columns / 256, bands, n) of 64. Needs: columns = w rounded up to a multiple of
   32, and bands = h / 32; sites of [n][bands][columns]. */
static inline CUresult launch_packColumns(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr mask, int64_t strideImage, int64_t pitch, int32_t width,
    int32_t height, uint32_t columns, uint32_t sitesAreZero,
    /* u32* */ CUdeviceptr sites) {
    void* params[] = {
        &mask, &strideImage, &pitch, &width, &height, &columns, &sitesAreZero, &sites};
    return pyhough_launch(function, launch, params);
}

/* Launch: (columns / 32, n) of whole warps, up to 1024. Needs: gaps of
   [n][bands][columns][2]. */
static inline CUresult launch_linkBands(
    CUfunction function, PyhoughLaunch launch,
    /* const u32* */ CUdeviceptr sites, uint32_t columns, int32_t bands,
    /* u16* */ CUdeviceptr gaps) {
    void* params[] = {
        &sites, &columns, &bands, &gaps};
    return pyhough_launch(function, launch, params);
}

/* Launch: (h or fewer, n) of 32 x (w / 1024); 4 x columns shared, or 8 x if spaced. Needs:
   nwh distances. The last two also take 2nwh indices, and `spill` with a row for each
   block in place of shared memory. */
static inline CUresult launch_distanceRows(
    CUfunction function, PyhoughLaunch launch,
    /* const u32* */ CUdeviceptr sites, /* const u32* */ CUdeviceptr gaps,
    uint32_t columns, int32_t width, int32_t height, uint32_t squared, double spacingY,
    double spacingX, /* u8* */ CUdeviceptr spill, /* u32* */ CUdeviceptr distances,
    /* i32* */ CUdeviceptr indices) {
    void* params[] = {
        &sites, &gaps, &columns, &width, &height, &squared, &spacingY, &spacingX,
        &spill, &distances, &indices};
    return pyhough_launch(function, launch, params);
}

/* Launch: (h or fewer, n) of 32 x (w / 1024); 4 x columns shared, or 8 x if spaced. Needs:
   nwh distances. The last two also take 2nwh indices, and `spill` with a row for each
   block in place of shared memory. */
static inline CUresult launch_distanceRowsGeneral(
    CUfunction function, PyhoughLaunch launch,
    /* const u32* */ CUdeviceptr sites, /* const u32* */ CUdeviceptr gaps,
    uint32_t columns, int32_t width, int32_t height, uint32_t squared, double spacingY,
    double spacingX, /* u8* */ CUdeviceptr spill, /* u32* */ CUdeviceptr distances,
    /* i32* */ CUdeviceptr indices) {
    void* params[] = {
        &sites, &gaps, &columns, &width, &height, &squared, &spacingY, &spacingX,
        &spill, &distances, &indices};
    return pyhough_launch(function, launch, params);
}

/* Launch: (h or fewer, n) of 32 x (w / 1024); 4 x columns shared, or 8 x if spaced. Needs:
   nwh distances. The last two also take 2nwh indices, and `spill` with a row for each
   block in place of shared memory. */
static inline CUresult launch_distanceRowsSpaced(
    CUfunction function, PyhoughLaunch launch,
    /* const u32* */ CUdeviceptr sites, /* const u32* */ CUdeviceptr gaps,
    uint32_t columns, int32_t width, int32_t height, uint32_t squared, double spacingY,
    double spacingX, /* u8* */ CUdeviceptr spill, /* u32* */ CUdeviceptr distances,
    /* i32* */ CUdeviceptr indices) {
    void* params[] = {
        &sites, &gaps, &columns, &width, &height, &squared, &spacingY, &spacingX,
        &spill, &distances, &indices};
    return pyhough_launch(function, launch, params);
}
