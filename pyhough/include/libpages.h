/* libpages.cubin's constants and launchers. `make generate` writes this file from cuda/. */
#pragma once

#include "launch.h"
#include "structs.h"

#define kWarp 32
#define kMaxSide 32768
#define kMaxPixels 268435456
#define kAllLanes 4294967295
#define kRounder 12582912
#define kDirections 1440
#define kHalfTurn 720
#define kQuarterTurn 360
#define kPixel 256
#define kGradientSide 32
#define kGradientThreads 256
#define kPageTile 128
#define kPageThreads 256
#define kRimShare 40
#define kFacing 90
#define kRuleHops 5
#define kHop 4
#define kRuleBend 80
#define kTileBins 192
#define kCoarseAngles 360
#define kFinePerCoarse 10
#define kFineAngles 64
#define kFineTurn 7200
#define kPeakReach 8
#define kLeastRise 14571110400
#define kRuleShift 2
#define kCosineBits 18
#define kRowsAtOnce 8
#define kSampleThreads 256
#define kMostSamples 32768
#define kSampleStepX 3242174889
#define kSampleStepY 2447445414
#define kPlaceBits 32
#define kPhaseBits 8
#define kThinStrokePixels 4
#define kWeightBits 14
#define kRowDroppedBits 6
#define kTurnRows 8
#define kEdgeBytes 4
#define kPageEdgeBytes 4
#define kSkewEnergiesBytes 3392
#define kSkewTablesBytes 31680
#define kSkewTallyBytes 5768
#define kTileCountsBytes 8

typedef struct {
    int32_t cosines[7200];
    int32_t weights[720];
} PyhoughSkewTables;

typedef struct {
    uint64_t coarse[360];
    uint64_t fine[64];
} PyhoughSkewEnergies;

typedef struct {
    int32_t outHeight;
    int32_t outWidth;
    int64_t originX;
    int64_t originY;
    int64_t xPerX;
    int64_t xPerY;
    int64_t yPerX;
    int64_t yPerY;
} PyhoughTurn;

/* Launch: (w / kPageThreads, h / 32) of kPageThreads. Needs: 2 (w + h) zeroed words. */
static inline CUresult launch_findOutermostEdges(
    CUfunction function, PyhoughLaunch launch,
    /* const Edge* */ CUdeviceptr edges, int32_t width, int32_t height,
    /* u32* */ CUdeviceptr outermost) {
    void* params[] = {
        &edges, &width, &height, &outermost};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / kPageTile, h / 16) of kPageThreads. Needs: room for kPageTile x kPageTile
   edges, and zeroed counts, for each tile. */
static inline CUresult launch_listPageEdges(
    CUfunction function, PyhoughLaunch launch,
    /* const Edge* */ CUdeviceptr edges, /* u32* */ CUdeviceptr outermost,
    int32_t width, int32_t height, /* PageEdge* */ CUdeviceptr lists,
    /* TileCounts* */ CUdeviceptr counts) {
    void* params[] = {
        &edges, &outermost, &width, &height, &lists, &counts};
    return pyhough_launch(function, launch, params);
}

/* Launch: 1 of 32. Needs: the letters' energies. */
static inline CUresult launch_judgeLetters(
    CUfunction function, PyhoughLaunch launch,
    /* SkewTally* */ CUdeviceptr tally, int32_t coarseReach) {
    void* params[] = {
        &tally, &coarseReach};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / kPageTile, h / kPageTile, kCoarseAngles / 32) of kPageThreads. Needs: a
   tally that started as zeros. */
static inline CUresult launch_voteCoarsely(
    CUfunction function, PyhoughLaunch launch,
    /* const PageEdge* */ CUdeviceptr lists, /* const TileCounts* */ CUdeviceptr counts,
    uint32_t withRuled, /* const SkewTables* */ CUdeviceptr tables,
    /* SkewTally* */ CUdeviceptr tally) {
    void* params[] = {
        &lists, &counts, &withRuled, &tables, &tally};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / kPageTile, h / kPageTile, kFineAngles / 32) of kPageThreads. Needs: zeroed
   page profiles of [kFineAngles / 32][bins][32]. */
static inline CUresult launch_voteFinely(
    CUfunction function, PyhoughLaunch launch,
    /* const PageEdge* */ CUdeviceptr lists, /* const TileCounts* */ CUdeviceptr counts,
    /* const SkewTables* */ CUdeviceptr tables,
    /* const SkewTally* */ CUdeviceptr tally, int32_t coarseReach, int32_t bins,
    /* i32* */ CUdeviceptr pageProfiles) {
    void* params[] = {
        &lists, &counts, &tables, &tally, &coarseReach, &bins, &pageProfiles};
    return pyhough_launch(function, launch, params);
}

/* Launch: kFineAngles / 32 of 1024. Needs: a report of one SkewEnergies. */
static inline CUresult launch_reportEnergies(
    CUfunction function, PyhoughLaunch launch,
    /* const SkewTally* */ CUdeviceptr tally, /* const i32* */ CUdeviceptr pageProfiles,
    int32_t bins, /* SkewEnergies* */ CUdeviceptr report) {
    void* params[] = {
        &tally, &pageProfiles, &bins, &report};
    return pyhough_launch(function, launch, params);
}

/* Launch: 1 of kSampleThreads. Needs: a double out for each channel. */
static inline CUresult launch_findPaper(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr source, PyhoughImageLayout image,
    /* double* */ CUdeviceptr paper) {
    void* params[] = {
        &source, &image, &paper};
    return pyhough_launch(function, launch, params);
}

/* Launch: (outWidth / 32, outHeight / 4) of (32, 4). Needs: elements aligned to their
   size; a packed result of the same type; a double of paper for each channel. */
static inline CUresult launch_turnPixels(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr source, PyhoughImageLayout image, PyhoughTurn turn,
    /* const double* */ CUdeviceptr paper, /* u8* */ CUdeviceptr out) {
    void* params[] = {
        &source, &image, &turn, &paper, &out};
    return pyhough_launch(function, launch, params);
}

/* Launch: (outWidth / 128, outHeight / kTurnRows) of 128. Needs: bytes with no alpha; a
   packed result; a double of paper for each channel. */
static inline CUresult launch_turnBytes(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr source, PyhoughImageLayout image, PyhoughTurn turn,
    /* const double* */ CUdeviceptr paper, /* u8* */ CUdeviceptr out) {
    void* params[] = {
        &source, &image, &turn, &paper, &out};
    return pyhough_launch(function, launch, params);
}
