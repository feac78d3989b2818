/* libdistance.cubin's constants and launchers. `make generate` writes this file from cuda/. */
#pragma once

#include "launch.h"
#include "structs.h"

#define kWarp 32
#define kMaxSide 32768
#define kMaxPixels 268435456
#define kAllLanes 4294967295
#define kRounder 12582912
#define kChunk 16
#define kBand 32
#define kFar 65535
#define kMarksNonzero 0
#define kMarksZero 1
#define kMarksCrossing 2
#define kMarksOtherLabel 3
#define kSpan 128
#define kMostSquared 1200000000
#define kAnchorBytes 1024
#define kRowWordSize 16
#define kForNextPass 0
#define kAsSquares 1
#define kAsRoots 2
#define kNoPlace 65535

typedef struct {
    int64_t strideImage;
    int64_t strideOuter;
    int64_t strideInner;
    int64_t strideAlong;
    uint32_t inner;
    uint32_t lines;
    int32_t length;
    uint32_t size;
    uint32_t isFloat;
    int32_t marks;
} PyhoughAxisLines;

typedef struct {
    PyhoughAxisLines axis;
    double spacingFirst;
    double spacingInner;
    double spacingAlong;
    uint32_t firstColumns;
    uint32_t endColumns;
    uint32_t sitesAreZero;
    uint32_t tileLines;
    int32_t writes;
} PyhoughPassSettings;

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

/* Launch: (columns / 128, bands, n) of 128. Needs: columns = lines rounded up to a
   multiple of 32, and bands = length / 32; words of [n][bands][columns]; elements
   aligned to their size. */
static inline CUresult launch_packAxis(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr source, PyhoughAxisLines axis, uint32_t columns,
    /* u32* */ CUdeviceptr words) {
    void* params[] = {
        &source, &axis, &columns, &words};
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

/* Launch: (h, n) of 32 x (w / 1024); 4 x columns + columns / 2 shared. Needs: packAxis's
   words of the changes down each column, and their gaps; nwh distances. */
static inline CUresult launch_distanceRowsSided(
    CUfunction function, PyhoughLaunch launch,
    /* const u32* */ CUdeviceptr sites, /* const u32* */ CUdeviceptr gaps,
    uint32_t columns, /* const u8* */ CUdeviceptr source, PyhoughAxisLines rows,
    uint32_t sitesAreZero, uint32_t squared, /* u32* */ CUdeviceptr distances) {
    void* params[] = {
        &sites, &gaps, &columns, &source, &rows, &sitesAreZero, &squared, &distances};
    return pyhough_launch(function, launch, params);
}

/* Launch: (lines / tileLines or fewer, n) of a multiple of 32 and of tileLines, which is a
   power of 2. Shared, for each line: 16 x (length / 4, made odd), or 32 x if spaced,
   and 2 x (length / kSpan + 1). Needs: n x lines x length words out. The last two track
   sites. They also take indices, with a plane for each axis, and `spill` with a tile
   for each block in place of the first part of shared memory. */
static inline CUresult launch_searchLinesFirst(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr source, PyhoughPassSettings settings,
    /* const u32* */ CUdeviceptr firstWords, /* const u32* */ CUdeviceptr firstGaps,
    /* const u32* */ CUdeviceptr earlier, /* const u32* */ CUdeviceptr endWords,
    /* const u32* */ CUdeviceptr endGaps, /* u8* */ CUdeviceptr spill,
    /* u32* */ CUdeviceptr out, /* i32* */ CUdeviceptr indices) {
    void* params[] = {
        &source, &settings, &firstWords, &firstGaps, &earlier, &endWords, &endGaps,
        &spill, &out, &indices};
    return pyhough_launch(function, launch, params);
}

/* Launch: (lines / tileLines or fewer, n) of a multiple of 32 and of tileLines, which is a
   power of 2. Shared, for each line: 16 x (length / 4, made odd), or 32 x if spaced,
   and 2 x (length / kSpan + 1). Needs: n x lines x length words out. The last two track
   sites. They also take indices, with a plane for each axis, and `spill` with a tile
   for each block in place of the first part of shared memory. */
static inline CUresult launch_searchLinesLast(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr source, PyhoughPassSettings settings,
    /* const u32* */ CUdeviceptr firstWords, /* const u32* */ CUdeviceptr firstGaps,
    /* const u32* */ CUdeviceptr earlier, /* const u32* */ CUdeviceptr endWords,
    /* const u32* */ CUdeviceptr endGaps, /* u8* */ CUdeviceptr spill,
    /* u32* */ CUdeviceptr out, /* i32* */ CUdeviceptr indices) {
    void* params[] = {
        &source, &settings, &firstWords, &firstGaps, &earlier, &endWords, &endGaps,
        &spill, &out, &indices};
    return pyhough_launch(function, launch, params);
}

/* Launch: (lines / tileLines or fewer, n) of a multiple of 32 and of tileLines, which is a
   power of 2. Shared, for each line: 16 x (length / 4, made odd), or 32 x if spaced,
   and 2 x (length / kSpan + 1). Needs: n x lines x length words out. The last two track
   sites. They also take indices, with a plane for each axis, and `spill` with a tile
   for each block in place of the first part of shared memory. */
static inline CUresult launch_searchLines(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr source, PyhoughPassSettings settings,
    /* const u32* */ CUdeviceptr firstWords, /* const u32* */ CUdeviceptr firstGaps,
    /* const u32* */ CUdeviceptr earlier, /* const u32* */ CUdeviceptr endWords,
    /* const u32* */ CUdeviceptr endGaps, /* u8* */ CUdeviceptr spill,
    /* u32* */ CUdeviceptr out, /* i32* */ CUdeviceptr indices) {
    void* params[] = {
        &source, &settings, &firstWords, &firstGaps, &earlier, &endWords, &endGaps,
        &spill, &out, &indices};
    return pyhough_launch(function, launch, params);
}

/* Launch: (lines / tileLines or fewer, n) of a multiple of 32 and of tileLines, which is a
   power of 2. Shared, for each line: 16 x (length / 4, made odd), or 32 x if spaced,
   and 2 x (length / kSpan + 1). Needs: n x lines x length words out. The last two track
   sites. They also take indices, with a plane for each axis, and `spill` with a tile
   for each block in place of the first part of shared memory. */
static inline CUresult launch_trackLines(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr source, PyhoughPassSettings settings,
    /* const u32* */ CUdeviceptr firstWords, /* const u32* */ CUdeviceptr firstGaps,
    /* const u32* */ CUdeviceptr earlier, /* const u32* */ CUdeviceptr endWords,
    /* const u32* */ CUdeviceptr endGaps, /* u8* */ CUdeviceptr spill,
    /* u32* */ CUdeviceptr out, /* i32* */ CUdeviceptr indices) {
    void* params[] = {
        &source, &settings, &firstWords, &firstGaps, &earlier, &endWords, &endGaps,
        &spill, &out, &indices};
    return pyhough_launch(function, launch, params);
}

/* Launch: (lines / tileLines or fewer, n) of a multiple of 32 and of tileLines, which is a
   power of 2. Shared, for each line: 16 x (length / 4, made odd), or 32 x if spaced,
   and 2 x (length / kSpan + 1). Needs: n x lines x length words out. The last two track
   sites. They also take indices, with a plane for each axis, and `spill` with a tile
   for each block in place of the first part of shared memory. */
static inline CUresult launch_trackLinesSpaced(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr source, PyhoughPassSettings settings,
    /* const u32* */ CUdeviceptr firstWords, /* const u32* */ CUdeviceptr firstGaps,
    /* const u32* */ CUdeviceptr earlier, /* const u32* */ CUdeviceptr endWords,
    /* const u32* */ CUdeviceptr endGaps, /* u8* */ CUdeviceptr spill,
    /* u32* */ CUdeviceptr out, /* i32* */ CUdeviceptr indices) {
    void* params[] = {
        &source, &settings, &firstWords, &firstGaps, &earlier, &endWords, &endGaps,
        &spill, &out, &indices};
    return pyhough_launch(function, launch, params);
}
