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
#define kFacingCosine 0.69999999999999996
#define kFacingScale 256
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
typedef struct {
    CUdeviceptr edges; int32_t width; int32_t height; CUdeviceptr outermost;
} findOutermostEdges_arguments;
static const PyhoughKernel findOutermostEdges_kernel = {
    "libpages", "findOutermostEdges", 0, sizeof(findOutermostEdges_arguments), 4, {
    offsetof(findOutermostEdges_arguments, edges),
    offsetof(findOutermostEdges_arguments, width),
    offsetof(findOutermostEdges_arguments, height),
    offsetof(findOutermostEdges_arguments, outermost)}};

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
typedef struct {
    CUdeviceptr edges; CUdeviceptr outermost; int32_t width; int32_t height;
    CUdeviceptr lists; CUdeviceptr counts;
} listPageEdges_arguments;
static const PyhoughKernel listPageEdges_kernel = {
    "libpages", "listPageEdges", 0, sizeof(listPageEdges_arguments), 6, {
    offsetof(listPageEdges_arguments, edges),
    offsetof(listPageEdges_arguments, outermost),
    offsetof(listPageEdges_arguments, width), offsetof(listPageEdges_arguments, height),
    offsetof(listPageEdges_arguments, lists), offsetof(listPageEdges_arguments, counts)}};

/* Launch: kFineTurn / kPageThreads of kPageThreads. Needs: the tables out. */
static inline CUresult launch_makeSkewTables(
    CUfunction function, PyhoughLaunch launch,
    /* SkewTables* */ CUdeviceptr tables) {
    void* params[] = {
        &tables};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr tables;
} makeSkewTables_arguments;
static const PyhoughKernel makeSkewTables_kernel = {
    "libpages", "makeSkewTables", 0, sizeof(makeSkewTables_arguments), 1, {
    offsetof(makeSkewTables_arguments, tables)}};

/* Launch: 1 of 32. Needs: the letters' energies. */
static inline CUresult launch_judgeLetters(
    CUfunction function, PyhoughLaunch launch,
    /* SkewTally* */ CUdeviceptr tally, int32_t coarseReach) {
    void* params[] = {
        &tally, &coarseReach};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr tally; int32_t coarseReach;
} judgeLetters_arguments;
static const PyhoughKernel judgeLetters_kernel = {
    "libpages", "judgeLetters", 0, sizeof(judgeLetters_arguments), 2, {
    offsetof(judgeLetters_arguments, tally),
    offsetof(judgeLetters_arguments, coarseReach)}};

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
typedef struct {
    CUdeviceptr lists; CUdeviceptr counts; uint32_t withRuled; CUdeviceptr tables;
    CUdeviceptr tally;
} voteCoarsely_arguments;
static const PyhoughKernel voteCoarsely_kernel = {
    "libpages", "voteCoarsely", 0, sizeof(voteCoarsely_arguments), 5, {
    offsetof(voteCoarsely_arguments, lists), offsetof(voteCoarsely_arguments, counts),
    offsetof(voteCoarsely_arguments, withRuled),
    offsetof(voteCoarsely_arguments, tables), offsetof(voteCoarsely_arguments, tally)}};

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
typedef struct {
    CUdeviceptr lists; CUdeviceptr counts; CUdeviceptr tables; CUdeviceptr tally;
    int32_t coarseReach; int32_t bins; CUdeviceptr pageProfiles;
} voteFinely_arguments;
static const PyhoughKernel voteFinely_kernel = {
    "libpages", "voteFinely", 0, sizeof(voteFinely_arguments), 7, {
    offsetof(voteFinely_arguments, lists), offsetof(voteFinely_arguments, counts),
    offsetof(voteFinely_arguments, tables), offsetof(voteFinely_arguments, tally),
    offsetof(voteFinely_arguments, coarseReach), offsetof(voteFinely_arguments, bins),
    offsetof(voteFinely_arguments, pageProfiles)}};

/* Launch: kFineAngles / 32 of 1024. Needs: a report of one SkewEnergies. */
static inline CUresult launch_reportEnergies(
    CUfunction function, PyhoughLaunch launch,
    /* const SkewTally* */ CUdeviceptr tally, /* const i32* */ CUdeviceptr pageProfiles,
    int32_t bins, /* SkewEnergies* */ CUdeviceptr report) {
    void* params[] = {
        &tally, &pageProfiles, &bins, &report};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr tally; CUdeviceptr pageProfiles; int32_t bins; CUdeviceptr report;
} reportEnergies_arguments;
static const PyhoughKernel reportEnergies_kernel = {
    "libpages", "reportEnergies", 0, sizeof(reportEnergies_arguments), 4, {
    offsetof(reportEnergies_arguments, tally),
    offsetof(reportEnergies_arguments, pageProfiles),
    offsetof(reportEnergies_arguments, bins), offsetof(reportEnergies_arguments, report)}};

/* Launch: 1 of kSampleThreads. Needs: a double out for each channel. */
static inline CUresult launch_findPaper(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr source, PyhoughImageLayout image,
    /* double* */ CUdeviceptr paper) {
    void* params[] = {
        &source, &image, &paper};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr source; PyhoughImageLayout image; CUdeviceptr paper;
} findPaper_arguments;
static const PyhoughKernel findPaper_kernel = {
    "libpages", "findPaper", 0, sizeof(findPaper_arguments), 3, {
    offsetof(findPaper_arguments, source), offsetof(findPaper_arguments, image),
    offsetof(findPaper_arguments, paper)}};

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
typedef struct {
    CUdeviceptr source; PyhoughImageLayout image; PyhoughTurn turn; CUdeviceptr paper;
    CUdeviceptr out;
} turnPixels_arguments;
static const PyhoughKernel turnPixels_kernel = {
    "libpages", "turnPixels", 0, sizeof(turnPixels_arguments), 5, {
    offsetof(turnPixels_arguments, source), offsetof(turnPixels_arguments, image),
    offsetof(turnPixels_arguments, turn), offsetof(turnPixels_arguments, paper),
    offsetof(turnPixels_arguments, out)}};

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
typedef struct {
    CUdeviceptr source; PyhoughImageLayout image; PyhoughTurn turn; CUdeviceptr paper;
    CUdeviceptr out;
} turnBytes_arguments;
static const PyhoughKernel turnBytes_kernel = {
    "libpages", "turnBytes", 0, sizeof(turnBytes_arguments), 5, {
    offsetof(turnBytes_arguments, source), offsetof(turnBytes_arguments, image),
    offsetof(turnBytes_arguments, turn), offsetof(turnBytes_arguments, paper),
    offsetof(turnBytes_arguments, out)}};
