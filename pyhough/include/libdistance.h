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
typedef struct {
    CUdeviceptr mask; int64_t strideImage; int64_t pitch; int32_t width; int32_t height;
    uint32_t columns; uint32_t sitesAreZero; CUdeviceptr sites;
} packColumns_arguments;
static const PyhoughKernel packColumns_kernel = {
    "libdistance", "packColumns", 0, sizeof(packColumns_arguments), 8, {
    offsetof(packColumns_arguments, mask), offsetof(packColumns_arguments, strideImage),
    offsetof(packColumns_arguments, pitch), offsetof(packColumns_arguments, width),
    offsetof(packColumns_arguments, height), offsetof(packColumns_arguments, columns),
    offsetof(packColumns_arguments, sitesAreZero),
    offsetof(packColumns_arguments, sites)}};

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
typedef struct {
    CUdeviceptr sites; uint32_t columns; int32_t bands; CUdeviceptr gaps;
} linkBands_arguments;
static const PyhoughKernel linkBands_kernel = {
    "libdistance", "linkBands", 0, sizeof(linkBands_arguments), 4, {
    offsetof(linkBands_arguments, sites), offsetof(linkBands_arguments, columns),
    offsetof(linkBands_arguments, bands), offsetof(linkBands_arguments, gaps)}};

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
typedef struct {
    CUdeviceptr source; PyhoughAxisLines axis; uint32_t columns; CUdeviceptr words;
} packAxis_arguments;
static const PyhoughKernel packAxis_kernel = {
    "libdistance", "packAxis", 0, sizeof(packAxis_arguments), 4, {
    offsetof(packAxis_arguments, source), offsetof(packAxis_arguments, axis),
    offsetof(packAxis_arguments, columns), offsetof(packAxis_arguments, words)}};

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
typedef struct {
    CUdeviceptr sites; CUdeviceptr gaps; uint32_t columns; int32_t width;
    int32_t height; uint32_t squared; double spacingY; double spacingX;
    CUdeviceptr spill; CUdeviceptr distances; CUdeviceptr indices;
} distanceRows_arguments;
static const PyhoughKernel distanceRows_kernel = {
    "libdistance", "distanceRows", 0, sizeof(distanceRows_arguments), 11, {
    offsetof(distanceRows_arguments, sites), offsetof(distanceRows_arguments, gaps),
    offsetof(distanceRows_arguments, columns), offsetof(distanceRows_arguments, width),
    offsetof(distanceRows_arguments, height), offsetof(distanceRows_arguments, squared),
    offsetof(distanceRows_arguments, spacingY),
    offsetof(distanceRows_arguments, spacingX), offsetof(distanceRows_arguments, spill),
    offsetof(distanceRows_arguments, distances),
    offsetof(distanceRows_arguments, indices)}};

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
typedef struct {
    CUdeviceptr sites; CUdeviceptr gaps; uint32_t columns; int32_t width;
    int32_t height; uint32_t squared; double spacingY; double spacingX;
    CUdeviceptr spill; CUdeviceptr distances; CUdeviceptr indices;
} distanceRowsGeneral_arguments;
static const PyhoughKernel distanceRowsGeneral_kernel = {
    "libdistance", "distanceRowsGeneral", 0, sizeof(distanceRowsGeneral_arguments), 11, {
    offsetof(distanceRowsGeneral_arguments, sites),
    offsetof(distanceRowsGeneral_arguments, gaps),
    offsetof(distanceRowsGeneral_arguments, columns),
    offsetof(distanceRowsGeneral_arguments, width),
    offsetof(distanceRowsGeneral_arguments, height),
    offsetof(distanceRowsGeneral_arguments, squared),
    offsetof(distanceRowsGeneral_arguments, spacingY),
    offsetof(distanceRowsGeneral_arguments, spacingX),
    offsetof(distanceRowsGeneral_arguments, spill),
    offsetof(distanceRowsGeneral_arguments, distances),
    offsetof(distanceRowsGeneral_arguments, indices)}};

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
typedef struct {
    CUdeviceptr sites; CUdeviceptr gaps; uint32_t columns; int32_t width;
    int32_t height; uint32_t squared; double spacingY; double spacingX;
    CUdeviceptr spill; CUdeviceptr distances; CUdeviceptr indices;
} distanceRowsSpaced_arguments;
static const PyhoughKernel distanceRowsSpaced_kernel = {
    "libdistance", "distanceRowsSpaced", 0, sizeof(distanceRowsSpaced_arguments), 11, {
    offsetof(distanceRowsSpaced_arguments, sites),
    offsetof(distanceRowsSpaced_arguments, gaps),
    offsetof(distanceRowsSpaced_arguments, columns),
    offsetof(distanceRowsSpaced_arguments, width),
    offsetof(distanceRowsSpaced_arguments, height),
    offsetof(distanceRowsSpaced_arguments, squared),
    offsetof(distanceRowsSpaced_arguments, spacingY),
    offsetof(distanceRowsSpaced_arguments, spacingX),
    offsetof(distanceRowsSpaced_arguments, spill),
    offsetof(distanceRowsSpaced_arguments, distances),
    offsetof(distanceRowsSpaced_arguments, indices)}};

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
typedef struct {
    CUdeviceptr sites; CUdeviceptr gaps; uint32_t columns; CUdeviceptr source;
    PyhoughAxisLines rows; uint32_t sitesAreZero; uint32_t squared;
    CUdeviceptr distances;
} distanceRowsSided_arguments;
static const PyhoughKernel distanceRowsSided_kernel = {
    "libdistance", "distanceRowsSided", 0, sizeof(distanceRowsSided_arguments), 8, {
    offsetof(distanceRowsSided_arguments, sites),
    offsetof(distanceRowsSided_arguments, gaps),
    offsetof(distanceRowsSided_arguments, columns),
    offsetof(distanceRowsSided_arguments, source),
    offsetof(distanceRowsSided_arguments, rows),
    offsetof(distanceRowsSided_arguments, sitesAreZero),
    offsetof(distanceRowsSided_arguments, squared),
    offsetof(distanceRowsSided_arguments, distances)}};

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
typedef struct {
    CUdeviceptr source; PyhoughPassSettings settings; CUdeviceptr firstWords;
    CUdeviceptr firstGaps; CUdeviceptr earlier; CUdeviceptr endWords;
    CUdeviceptr endGaps; CUdeviceptr spill; CUdeviceptr out; CUdeviceptr indices;
} searchLinesFirst_arguments;
static const PyhoughKernel searchLinesFirst_kernel = {
    "libdistance", "searchLinesFirst", 0, sizeof(searchLinesFirst_arguments), 10, {
    offsetof(searchLinesFirst_arguments, source),
    offsetof(searchLinesFirst_arguments, settings),
    offsetof(searchLinesFirst_arguments, firstWords),
    offsetof(searchLinesFirst_arguments, firstGaps),
    offsetof(searchLinesFirst_arguments, earlier),
    offsetof(searchLinesFirst_arguments, endWords),
    offsetof(searchLinesFirst_arguments, endGaps),
    offsetof(searchLinesFirst_arguments, spill),
    offsetof(searchLinesFirst_arguments, out),
    offsetof(searchLinesFirst_arguments, indices)}};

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
typedef struct {
    CUdeviceptr source; PyhoughPassSettings settings; CUdeviceptr firstWords;
    CUdeviceptr firstGaps; CUdeviceptr earlier; CUdeviceptr endWords;
    CUdeviceptr endGaps; CUdeviceptr spill; CUdeviceptr out; CUdeviceptr indices;
} searchLinesLast_arguments;
static const PyhoughKernel searchLinesLast_kernel = {
    "libdistance", "searchLinesLast", 0, sizeof(searchLinesLast_arguments), 10, {
    offsetof(searchLinesLast_arguments, source),
    offsetof(searchLinesLast_arguments, settings),
    offsetof(searchLinesLast_arguments, firstWords),
    offsetof(searchLinesLast_arguments, firstGaps),
    offsetof(searchLinesLast_arguments, earlier),
    offsetof(searchLinesLast_arguments, endWords),
    offsetof(searchLinesLast_arguments, endGaps),
    offsetof(searchLinesLast_arguments, spill),
    offsetof(searchLinesLast_arguments, out),
    offsetof(searchLinesLast_arguments, indices)}};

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
typedef struct {
    CUdeviceptr source; PyhoughPassSettings settings; CUdeviceptr firstWords;
    CUdeviceptr firstGaps; CUdeviceptr earlier; CUdeviceptr endWords;
    CUdeviceptr endGaps; CUdeviceptr spill; CUdeviceptr out; CUdeviceptr indices;
} searchLines_arguments;
static const PyhoughKernel searchLines_kernel = {
    "libdistance", "searchLines", 0, sizeof(searchLines_arguments), 10, {
    offsetof(searchLines_arguments, source), offsetof(searchLines_arguments, settings),
    offsetof(searchLines_arguments, firstWords),
    offsetof(searchLines_arguments, firstGaps),
    offsetof(searchLines_arguments, earlier), offsetof(searchLines_arguments, endWords),
    offsetof(searchLines_arguments, endGaps), offsetof(searchLines_arguments, spill),
    offsetof(searchLines_arguments, out), offsetof(searchLines_arguments, indices)}};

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
typedef struct {
    CUdeviceptr source; PyhoughPassSettings settings; CUdeviceptr firstWords;
    CUdeviceptr firstGaps; CUdeviceptr earlier; CUdeviceptr endWords;
    CUdeviceptr endGaps; CUdeviceptr spill; CUdeviceptr out; CUdeviceptr indices;
} trackLines_arguments;
static const PyhoughKernel trackLines_kernel = {
    "libdistance", "trackLines", 0, sizeof(trackLines_arguments), 10, {
    offsetof(trackLines_arguments, source), offsetof(trackLines_arguments, settings),
    offsetof(trackLines_arguments, firstWords),
    offsetof(trackLines_arguments, firstGaps), offsetof(trackLines_arguments, earlier),
    offsetof(trackLines_arguments, endWords), offsetof(trackLines_arguments, endGaps),
    offsetof(trackLines_arguments, spill), offsetof(trackLines_arguments, out),
    offsetof(trackLines_arguments, indices)}};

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
typedef struct {
    CUdeviceptr source; PyhoughPassSettings settings; CUdeviceptr firstWords;
    CUdeviceptr firstGaps; CUdeviceptr earlier; CUdeviceptr endWords;
    CUdeviceptr endGaps; CUdeviceptr spill; CUdeviceptr out; CUdeviceptr indices;
} trackLinesSpaced_arguments;
static const PyhoughKernel trackLinesSpaced_kernel = {
    "libdistance", "trackLinesSpaced", 0, sizeof(trackLinesSpaced_arguments), 10, {
    offsetof(trackLinesSpaced_arguments, source),
    offsetof(trackLinesSpaced_arguments, settings),
    offsetof(trackLinesSpaced_arguments, firstWords),
    offsetof(trackLinesSpaced_arguments, firstGaps),
    offsetof(trackLinesSpaced_arguments, earlier),
    offsetof(trackLinesSpaced_arguments, endWords),
    offsetof(trackLinesSpaced_arguments, endGaps),
    offsetof(trackLinesSpaced_arguments, spill),
    offsetof(trackLinesSpaced_arguments, out),
    offsetof(trackLinesSpaced_arguments, indices)}};
