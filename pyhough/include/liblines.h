/* liblines.cubin's constants and launchers. `make generate` writes this file from cuda/. */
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
#define kSampleThreads 256
#define kMostSamples 32768
#define kSampleStepX 3242174889
#define kSampleStepY 2447445414
#define kLogBins 1024
#define kFaintestEdge 288
#define kGrainPercent 4
#define kInkReach 24
#define kShrinkRows 4
#define kBucketDirections 4
#define kBuckets 360
#define kVoteRounds 2
#define kMostLines 32768
#define kLongestWalk 16384
#define kAnyGap -1
#define kClutterShift 4
#define kChunkSteps 16
#define kLaneChunks 4
#define kWindowHits 7
#define kSolidGain 3
#define kDashedGain 12
#define kDashGap 8
#define kWidestGap 35
#define kPi 3.1415926535897931
#define kVoteBuckets 6
#define kHeardBuckets 13
#define kMostRadii 2400
#define kPeakThreads 512
#define kListWidth 64
#define kListHeight 64
#define kAligned 72
#define kFlankThreads 256
#define kFlankBlocks 4
#define kWalkBytesPerWord 96
#define kSearchBand 384
#define kNearBorder 8
#define kShortFlank 2
#define kPasses 3
#define kGrowth 96
#define kOwned 9223372036854775808
#define kFarAway 268435456
#define kGapCost 5
#define kSmallDiagonal 512
#define kRidgeSide 32
#define kRidgeThreads 1024
#define kMedianReach 6
#define kMedianSide 13
#define kRidgeUnit 32
#define kRidgePerGrain 200
#define kStrokeThreads 128
#define kRayTries 4
#define kOpposite 103
#define kBar 0.45000000000000001
#define kClutterBar 12
#define kBlurredWidth 3.5
#define kThinSamples 8
#define kSumThreads 768
#define kFaintThreads 256
#define kScoreUnit 128
#define kLeastPeak 8
#define kLeastFaint 10
#define kSharpLinesPerDeviation 4
#define kParts 8
#define kFaintSamples 256
#define kHillShare 0.78000000000000003
#define kCoveredShare 0.60099999999999998
#define kCoverReach 1.3700000000000001
#define kColourBytes 4
#define kEdgeBytes 4
#define kEdgeTallyBytes 5560
#define kFlankBytes 80
#define kFoundLineBytes 56
#define kLineTallyBytes 38264
#define kReportBytes 16
#define kSegmentBytes 32
#define kSupportBytes 232
#define kVoterBytes 8

typedef struct {
    int32_t factor;
    int32_t width;
    int32_t height;
    int32_t edgeGain;
    int32_t voterSpacing;
    int32_t planes;
} PyhoughWorking;

typedef struct {
    double minLength;
    double tellingLength;
    int32_t factor;
    int32_t width;
    int32_t height;
    int32_t left;
    int32_t top;
    int32_t rhoShift;
    int32_t radii;
    int32_t voterSpacing;
    int32_t fewestBackers;
    int32_t fewestHits;
    int32_t maxGap;
    int32_t widestStroke;
    int32_t flankRoom;
    int32_t smallFactor;
    int32_t smallWidth;
    int32_t smallHeight;
    int32_t shortestFaint;
    int32_t slopeSteps;
    int32_t lineRoom;
} PyhoughLineSettings;

/* Launch: (w / 256, h / kShrinkRows) of 256. Needs: wh colours out. */
static inline CUresult launch_shrinkPicture(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr image, PyhoughPictureShape shape,
    PyhoughWorking working, /* Colour* */ CUdeviceptr colours) {
    void* params[] = {
        &image, &shape, &working, &colours};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr image; PyhoughPictureShape shape; PyhoughWorking working;
    CUdeviceptr colours;
} shrinkPicture_arguments;
static const PyhoughKernel shrinkPicture_kernel = {
    "liblines", "shrinkPicture", 0, sizeof(shrinkPicture_arguments), 4, {
    offsetof(shrinkPicture_arguments, image), offsetof(shrinkPicture_arguments, shape),
    offsetof(shrinkPicture_arguments, working),
    offsetof(shrinkPicture_arguments, colours)}};

/* Launch: samples / kSampleThreads of kSampleThreads. Needs: a zeroed tally; a region of
   the picture's size, or null. */
static inline CUresult launch_sampleGradients(
    CUfunction function, PyhoughLaunch launch,
    /* const Colour* */ CUdeviceptr colours, PyhoughWorking working,
    PyhoughPictureShape shape, /* const u8* */ CUdeviceptr region, int64_t regionPitch,
    /* EdgeTally* */ CUdeviceptr tally) {
    void* params[] = {
        &colours, &working, &shape, &region, &regionPitch, &tally};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr colours; PyhoughWorking working; PyhoughPictureShape shape;
    CUdeviceptr region; int64_t regionPitch; CUdeviceptr tally;
} sampleGradients_arguments;
static const PyhoughKernel sampleGradients_kernel = {
    "liblines", "sampleGradients", 0, sizeof(sampleGradients_arguments), 6, {
    offsetof(sampleGradients_arguments, colours),
    offsetof(sampleGradients_arguments, working),
    offsetof(sampleGradients_arguments, shape),
    offsetof(sampleGradients_arguments, region),
    offsetof(sampleGradients_arguments, regionPitch),
    offsetof(sampleGradients_arguments, tally)}};

/* Launch: 1 of kGradientThreads. Needs: what sampleGradients left. */
static inline CUresult launch_chooseEdgeThreshold(
    CUfunction function, PyhoughLaunch launch,
    PyhoughWorking working, /* EdgeTally* */ CUdeviceptr tally) {
    void* params[] = {
        &working, &tally};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    PyhoughWorking working; CUdeviceptr tally;
} chooseEdgeThreshold_arguments;
static const PyhoughKernel chooseEdgeThreshold_kernel = {
    "liblines", "chooseEdgeThreshold", 0, sizeof(chooseEdgeThreshold_arguments), 2, {
    offsetof(chooseEdgeThreshold_arguments, working),
    offsetof(chooseEdgeThreshold_arguments, tally)}};

/* Launch: (w / kGradientSide, h / kGradientSide) of kGradientThreads. Needs: what
   chooseEdgeThreshold left; wh edges out. */
static inline CUresult launch_mapEdges(
    CUfunction function, PyhoughLaunch launch,
    /* const Colour* */ CUdeviceptr colours, PyhoughWorking working,
    PyhoughPictureShape shape, /* const u8* */ CUdeviceptr region, int64_t regionPitch,
    /* EdgeTally* */ CUdeviceptr tally, /* Edge* */ CUdeviceptr edges) {
    void* params[] = {
        &colours, &working, &shape, &region, &regionPitch, &tally, &edges};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr colours; PyhoughWorking working; PyhoughPictureShape shape;
    CUdeviceptr region; int64_t regionPitch; CUdeviceptr tally; CUdeviceptr edges;
} mapEdges_arguments;
static const PyhoughKernel mapEdges_kernel = {
    "liblines", "mapEdges", 0, sizeof(mapEdges_arguments), 7, {
    offsetof(mapEdges_arguments, colours), offsetof(mapEdges_arguments, working),
    offsetof(mapEdges_arguments, shape), offsetof(mapEdges_arguments, region),
    offsetof(mapEdges_arguments, regionPitch), offsetof(mapEdges_arguments, tally),
    offsetof(mapEdges_arguments, edges)}};

/* Launch: (w / kListWidth, h / kListHeight) of kPeakThreads. Needs: room for wh voters and
   claims. */
static inline CUresult launch_listVoters(
    CUfunction function, PyhoughLaunch launch,
    /* const Edge* */ CUdeviceptr edges, PyhoughLineSettings settings,
    /* LineTally* */ CUdeviceptr tally, /* Voter* */ CUdeviceptr voters,
    /* u64* */ CUdeviceptr claims) {
    void* params[] = {
        &edges, &settings, &tally, &voters, &claims};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr edges; PyhoughLineSettings settings; CUdeviceptr tally;
    CUdeviceptr voters; CUdeviceptr claims;
} listVoters_arguments;
static const PyhoughKernel listVoters_kernel = {
    "liblines", "listVoters", 0, sizeof(listVoters_arguments), 5, {
    offsetof(listVoters_arguments, edges), offsetof(listVoters_arguments, settings),
    offsetof(listVoters_arguments, tally), offsetof(listVoters_arguments, voters),
    offsetof(listVoters_arguments, claims)}};

/* Launch: kBuckets of `radii` in whole warps, from two up to kPeakThreads. Needs:
   kDirections x radii zeroed scores to look at, or null. */
static inline CUresult launch_voteNearGradient(
    CUfunction function, PyhoughLaunch launch,
    /* Voter* */ CUdeviceptr voters, PyhoughLineSettings settings,
    /* const LineTally* */ CUdeviceptr tally, int32_t round,
    /* i32* */ CUdeviceptr scores) {
    void* params[] = {
        &voters, &settings, &tally, &round, &scores};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr voters; PyhoughLineSettings settings; CUdeviceptr tally; int32_t round;
    CUdeviceptr scores;
} voteNearGradient_arguments;
static const PyhoughKernel voteNearGradient_kernel = {
    "liblines", "voteNearGradient", 0, sizeof(voteNearGradient_arguments), 5, {
    offsetof(voteNearGradient_arguments, voters),
    offsetof(voteNearGradient_arguments, settings),
    offsetof(voteNearGradient_arguments, tally),
    offsetof(voteNearGradient_arguments, round),
    offsetof(voteNearGradient_arguments, scores)}};

/* Launch: kBuckets of `radii` in whole warps, from two up to kPeakThreads. Needs: room for
   a backed cell for each voter, and for wh / fewestBackers peaks. */
static inline CUresult launch_findBackedCells(
    CUfunction function, PyhoughLaunch launch,
    /* const Voter* */ CUdeviceptr voters, PyhoughLineSettings settings,
    /* LineTally* */ CUdeviceptr tally, int32_t round, /* u32* */ CUdeviceptr backed,
    /* u32* */ CUdeviceptr peaks) {
    void* params[] = {
        &voters, &settings, &tally, &round, &backed, &peaks};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr voters; PyhoughLineSettings settings; CUdeviceptr tally; int32_t round;
    CUdeviceptr backed; CUdeviceptr peaks;
} findBackedCells_arguments;
static const PyhoughKernel findBackedCells_kernel = {
    "liblines", "findBackedCells", 0, sizeof(findBackedCells_arguments), 6, {
    offsetof(findBackedCells_arguments, voters),
    offsetof(findBackedCells_arguments, settings),
    offsetof(findBackedCells_arguments, tally),
    offsetof(findBackedCells_arguments, round),
    offsetof(findBackedCells_arguments, backed),
    offsetof(findBackedCells_arguments, peaks)}};

/* Launch: any of 256. Needs: room for wh leftovers. */
static inline CUresult launch_listLeftovers(
    CUfunction function, PyhoughLaunch launch,
    /* const Voter* */ CUdeviceptr voters, /* const u32* */ CUdeviceptr backed,
    /* const u32* */ CUdeviceptr fruitful, /* const Edge* */ CUdeviceptr edges,
    PyhoughLineSettings settings, /* LineTally* */ CUdeviceptr tally,
    /* Voter* */ CUdeviceptr leftovers) {
    void* params[] = {
        &voters, &backed, &fruitful, &edges, &settings, &tally, &leftovers};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr voters; CUdeviceptr backed; CUdeviceptr fruitful; CUdeviceptr edges;
    PyhoughLineSettings settings; CUdeviceptr tally; CUdeviceptr leftovers;
} listLeftovers_arguments;
static const PyhoughKernel listLeftovers_kernel = {
    "liblines", "listLeftovers", 0, sizeof(listLeftovers_arguments), 7, {
    offsetof(listLeftovers_arguments, voters),
    offsetof(listLeftovers_arguments, backed),
    offsetof(listLeftovers_arguments, fruitful),
    offsetof(listLeftovers_arguments, edges),
    offsetof(listLeftovers_arguments, settings),
    offsetof(listLeftovers_arguments, tally),
    offsetof(listLeftovers_arguments, leftovers)}};

/* Launch: any of kFlankThreads, with kWalkBytesPerWord of shared memory for each 32 steps
   of the longer side. Needs: room for flankRoom flanks, though the tally counts all; a
   zeroed bit for each cell. */
static inline CUresult launch_fitFlanks(
    CUfunction function, PyhoughLaunch launch,
    /* const u32* */ CUdeviceptr peaks, /* const Edge* */ CUdeviceptr edges,
    PyhoughLineSettings settings, /* LineTally* */ CUdeviceptr tally, int32_t round,
    /* u64* */ CUdeviceptr claims, /* u32* */ CUdeviceptr fruitful,
    /* Flank* */ CUdeviceptr flanks) {
    void* params[] = {
        &peaks, &edges, &settings, &tally, &round, &claims, &fruitful, &flanks};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr peaks; CUdeviceptr edges; PyhoughLineSettings settings;
    CUdeviceptr tally; int32_t round; CUdeviceptr claims; CUdeviceptr fruitful;
    CUdeviceptr flanks;
} fitFlanks_arguments;
static const PyhoughKernel fitFlanks_kernel = {
    "liblines", "fitFlanks", 0, sizeof(fitFlanks_arguments), 8, {
    offsetof(fitFlanks_arguments, peaks), offsetof(fitFlanks_arguments, edges),
    offsetof(fitFlanks_arguments, settings), offsetof(fitFlanks_arguments, tally),
    offsetof(fitFlanks_arguments, round), offsetof(fitFlanks_arguments, claims),
    offsetof(fitFlanks_arguments, fruitful), offsetof(fitFlanks_arguments, flanks)}};

/* Launch: any of kFlankThreads. Needs: what fitFlanks left; a support for each flank. */
static inline CUresult launch_settleClaims(
    CUfunction function, PyhoughLaunch launch,
    /* const Flank* */ CUdeviceptr flanks, /* Edge* */ CUdeviceptr edges,
    PyhoughLineSettings settings, /* const LineTally* */ CUdeviceptr tally,
    int32_t round, /* u64* */ CUdeviceptr claims, /* Support* */ CUdeviceptr supports) {
    void* params[] = {
        &flanks, &edges, &settings, &tally, &round, &claims, &supports};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr flanks; CUdeviceptr edges; PyhoughLineSettings settings;
    CUdeviceptr tally; int32_t round; CUdeviceptr claims; CUdeviceptr supports;
} settleClaims_arguments;
static const PyhoughKernel settleClaims_kernel = {
    "liblines", "settleClaims", 0, sizeof(settleClaims_arguments), 7, {
    offsetof(settleClaims_arguments, flanks), offsetof(settleClaims_arguments, edges),
    offsetof(settleClaims_arguments, settings), offsetof(settleClaims_arguments, tally),
    offsetof(settleClaims_arguments, round), offsetof(settleClaims_arguments, claims),
    offsetof(settleClaims_arguments, supports)}};

/* Launch: (w / 256, h / 16) of 256. Needs: (w / 16 + 3) x (h / 16 + 3) zeroed cells. */
static inline CUresult launch_sumClutter(
    CUfunction function, PyhoughLaunch launch,
    /* const Edge* */ CUdeviceptr edges, PyhoughLineSettings settings,
    /* u32* */ CUdeviceptr clutter) {
    void* params[] = {
        &edges, &settings, &clutter};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr edges; PyhoughLineSettings settings; CUdeviceptr clutter;
} sumClutter_arguments;
static const PyhoughKernel sumClutter_kernel = {
    "liblines", "sumClutter", 0, sizeof(sumClutter_arguments), 3, {
    offsetof(sumClutter_arguments, edges), offsetof(sumClutter_arguments, settings),
    offsetof(sumClutter_arguments, clutter)}};

/* Launch: (sw / kRidgeSide, sh / kRidgeSide) of kRidgeThreads. Needs: sw x sh ridges out. */
static inline CUresult launch_findRidges(
    CUfunction function, PyhoughLaunch launch,
    /* const Colour* */ CUdeviceptr colours, PyhoughLineSettings settings,
    /* LineTally* */ CUdeviceptr tally, /* i32* */ CUdeviceptr ridges) {
    void* params[] = {
        &colours, &settings, &tally, &ridges};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr colours; PyhoughLineSettings settings; CUdeviceptr tally;
    CUdeviceptr ridges;
} findRidges_arguments;
static const PyhoughKernel findRidges_kernel = {
    "liblines", "findRidges", 0, sizeof(findRidges_arguments), 4, {
    offsetof(findRidges_arguments, colours), offsetof(findRidges_arguments, settings),
    offsetof(findRidges_arguments, tally), offsetof(findRidges_arguments, ridges)}};

/* Launch: (sw / kRidgeSide, sh / kRidgeSide) of kRidgeThreads. Needs: 2 x sw x sh values
   out; a region of the picture's size, or null. */
static inline CUresult launch_evenRidges(
    CUfunction function, PyhoughLaunch launch,
    /* const i32* */ CUdeviceptr ridges, /* const u8* */ CUdeviceptr hidden,
    PyhoughPictureShape shape, /* const u8* */ CUdeviceptr region, int64_t regionPitch,
    PyhoughLineSettings settings, /* const LineTally* */ CUdeviceptr tally,
    /* i16* */ CUdeviceptr evened) {
    void* params[] = {
        &ridges, &hidden, &shape, &region, &regionPitch, &settings, &tally, &evened};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr ridges; CUdeviceptr hidden; PyhoughPictureShape shape;
    CUdeviceptr region; int64_t regionPitch; PyhoughLineSettings settings;
    CUdeviceptr tally; CUdeviceptr evened;
} evenRidges_arguments;
static const PyhoughKernel evenRidges_kernel = {
    "liblines", "evenRidges", 0, sizeof(evenRidges_arguments), 8, {
    offsetof(evenRidges_arguments, ridges), offsetof(evenRidges_arguments, hidden),
    offsetof(evenRidges_arguments, shape), offsetof(evenRidges_arguments, region),
    offsetof(evenRidges_arguments, regionPitch),
    offsetof(evenRidges_arguments, settings), offsetof(evenRidges_arguments, tally),
    offsetof(evenRidges_arguments, evened)}};

/* Launch: any of kStrokeThreads. Needs: what settleClaims and sumClutter left. */
static inline CUresult launch_pairFlanks(
    CUfunction function, PyhoughLaunch launch,
    /* const Flank* */ CUdeviceptr flanks, /* Support* */ CUdeviceptr supports,
    /* const Edge* */ CUdeviceptr edges, /* const u64* */ CUdeviceptr claims,
    /* const u32* */ CUdeviceptr clutter, PyhoughLineSettings settings,
    /* const LineTally* */ CUdeviceptr tally) {
    void* params[] = {
        &flanks, &supports, &edges, &claims, &clutter, &settings, &tally};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr flanks; CUdeviceptr supports; CUdeviceptr edges; CUdeviceptr claims;
    CUdeviceptr clutter; PyhoughLineSettings settings; CUdeviceptr tally;
} pairFlanks_arguments;
static const PyhoughKernel pairFlanks_kernel = {
    "liblines", "pairFlanks", 0, sizeof(pairFlanks_arguments), 7, {
    offsetof(pairFlanks_arguments, flanks), offsetof(pairFlanks_arguments, supports),
    offsetof(pairFlanks_arguments, edges), offsetof(pairFlanks_arguments, claims),
    offsetof(pairFlanks_arguments, clutter), offsetof(pairFlanks_arguments, settings),
    offsetof(pairFlanks_arguments, tally)}};

/* Launch: any of kWarp. Needs: what pairFlanks left. */
static inline CUresult launch_gatherStrokes(
    CUfunction function, PyhoughLaunch launch,
    /* const Flank* */ CUdeviceptr flanks, /* Support* */ CUdeviceptr supports,
    PyhoughLineSettings settings, /* const LineTally* */ CUdeviceptr tally) {
    void* params[] = {
        &flanks, &supports, &settings, &tally};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr flanks; CUdeviceptr supports; PyhoughLineSettings settings;
    CUdeviceptr tally;
} gatherStrokes_arguments;
static const PyhoughKernel gatherStrokes_kernel = {
    "liblines", "gatherStrokes", 0, sizeof(gatherStrokes_arguments), 4, {
    offsetof(gatherStrokes_arguments, flanks),
    offsetof(gatherStrokes_arguments, supports),
    offsetof(gatherStrokes_arguments, settings),
    offsetof(gatherStrokes_arguments, tally)}};

/* Launch: any of kStrokeThreads. Needs: room for lineRoom lines, though the tally counts
   all; a zeroed byte for each pixel of the small copy. */
static inline CUresult launch_judgeStrokes(
    CUfunction function, PyhoughLaunch launch,
    /* const Flank* */ CUdeviceptr flanks, /* const Support* */ CUdeviceptr supports,
    /* const u8* */ CUdeviceptr image, PyhoughPictureShape shape,
    PyhoughLineSettings settings, /* LineTally* */ CUdeviceptr tally,
    /* FoundLine* */ CUdeviceptr lines, /* u8* */ CUdeviceptr hidden) {
    void* params[] = {
        &flanks, &supports, &image, &shape, &settings, &tally, &lines, &hidden};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr flanks; CUdeviceptr supports; CUdeviceptr image;
    PyhoughPictureShape shape; PyhoughLineSettings settings; CUdeviceptr tally;
    CUdeviceptr lines; CUdeviceptr hidden;
} judgeStrokes_arguments;
static const PyhoughKernel judgeStrokes_kernel = {
    "liblines", "judgeStrokes", 0, sizeof(judgeStrokes_arguments), 8, {
    offsetof(judgeStrokes_arguments, flanks),
    offsetof(judgeStrokes_arguments, supports), offsetof(judgeStrokes_arguments, image),
    offsetof(judgeStrokes_arguments, shape), offsetof(judgeStrokes_arguments, settings),
    offsetof(judgeStrokes_arguments, tally), offsetof(judgeStrokes_arguments, lines),
    offsetof(judgeStrokes_arguments, hidden)}};

/* Launch: (2 slopeSteps + 1, 2) of kSumThreads. Needs: sw + sh + 2 scores out for each
   block. */
static inline CUresult launch_sumAlongLines(
    CUfunction function, PyhoughLaunch launch,
    /* const i16* */ CUdeviceptr evened, PyhoughLineSettings settings,
    /* LineTally* */ CUdeviceptr tally, /* i16* */ CUdeviceptr scores) {
    void* params[] = {
        &evened, &settings, &tally, &scores};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr evened; PyhoughLineSettings settings; CUdeviceptr tally;
    CUdeviceptr scores;
} sumAlongLines_arguments;
static const PyhoughKernel sumAlongLines_kernel = {
    "liblines", "sumAlongLines", 0, sizeof(sumAlongLines_arguments), 4, {
    offsetof(sumAlongLines_arguments, evened),
    offsetof(sumAlongLines_arguments, settings),
    offsetof(sumAlongLines_arguments, tally), offsetof(sumAlongLines_arguments, scores)}};

/* Launch: (2 slopeSteps + 1, 2) of kFaintThreads. Needs: what sumAlongLines left; room for
   lineRoom lines. */
static inline CUresult launch_followRidges(
    CUfunction function, PyhoughLaunch launch,
    /* const i16* */ CUdeviceptr evened, /* const i16* */ CUdeviceptr scores,
    /* const u8* */ CUdeviceptr image, PyhoughPictureShape shape,
    PyhoughLineSettings settings, /* LineTally* */ CUdeviceptr tally,
    /* FoundLine* */ CUdeviceptr lines) {
    void* params[] = {
        &evened, &scores, &image, &shape, &settings, &tally, &lines};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr evened; CUdeviceptr scores; CUdeviceptr image;
    PyhoughPictureShape shape; PyhoughLineSettings settings; CUdeviceptr tally;
    CUdeviceptr lines;
} followRidges_arguments;
static const PyhoughKernel followRidges_kernel = {
    "liblines", "followRidges", 0, sizeof(followRidges_arguments), 7, {
    offsetof(followRidges_arguments, evened), offsetof(followRidges_arguments, scores),
    offsetof(followRidges_arguments, image), offsetof(followRidges_arguments, shape),
    offsetof(followRidges_arguments, settings), offsetof(followRidges_arguments, tally),
    offsetof(followRidges_arguments, lines)}};

/* Launch: any of 256. Needs: room for lineRoom keys and segments. */
static inline CUresult launch_describeFoundLines(
    CUfunction function, PyhoughLaunch launch,
    /* const FoundLine* */ CUdeviceptr lines, PyhoughLineSettings settings,
    /* const LineTally* */ CUdeviceptr tally, /* u64* */ CUdeviceptr keys,
    /* Segment* */ CUdeviceptr segments) {
    void* params[] = {
        &lines, &settings, &tally, &keys, &segments};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr lines; PyhoughLineSettings settings; CUdeviceptr tally;
    CUdeviceptr keys; CUdeviceptr segments;
} describeFoundLines_arguments;
static const PyhoughKernel describeFoundLines_kernel = {
    "liblines", "describeFoundLines", 0, sizeof(describeFoundLines_arguments), 5, {
    offsetof(describeFoundLines_arguments, lines),
    offsetof(describeFoundLines_arguments, settings),
    offsetof(describeFoundLines_arguments, tally),
    offsetof(describeFoundLines_arguments, keys),
    offsetof(describeFoundLines_arguments, segments)}};

/* Launch: any of 256. Needs: a report with room for `wanted` segments. */
static inline CUresult launch_reportLines(
    CUfunction function, PyhoughLaunch launch,
    /* const u64* */ CUdeviceptr keys, /* const Segment* */ CUdeviceptr segments,
    PyhoughLineSettings settings, /* const LineTally* */ CUdeviceptr tally,
    uint32_t wanted, /* Report* */ CUdeviceptr report) {
    void* params[] = {
        &keys, &segments, &settings, &tally, &wanted, &report};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr keys; CUdeviceptr segments; PyhoughLineSettings settings;
    CUdeviceptr tally; uint32_t wanted; CUdeviceptr report;
} reportLines_arguments;
static const PyhoughKernel reportLines_kernel = {
    "liblines", "reportLines", 0, sizeof(reportLines_arguments), 6, {
    offsetof(reportLines_arguments, keys), offsetof(reportLines_arguments, segments),
    offsetof(reportLines_arguments, settings), offsetof(reportLines_arguments, tally),
    offsetof(reportLines_arguments, wanted), offsetof(reportLines_arguments, report)}};
