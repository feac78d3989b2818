/* libsegments.cubin's constants and launchers. `make generate` writes this file from cuda/. */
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
#define kUnitSlope 128
#define kUnit 127
#define kSampleThreads 256
#define kMostSamples 32768
#define kSampleStepX 3242174889
#define kSampleStepY 2447445414
#define kMostShrink 8
#define kSoftHalves 11
#define kSeedSpacing 8
#define kRounds 4
#define kTrackOne 65536
#define kSteepestSlope 98304
#define kFarthestStep 8000
#define kAlignedCosine 0.92387998104095459
#define kTrackThreads 128
#define kFirstLook 8
#define kLook 16
#define kBreakingGap 6
#define kEndWindow 4
#define kEndHits 3
#define kSlopeWeight 4
#define kLeastSupport 9
#define kWonFifths 4
#define kBusyContrast 5
#define kSpentSeed 2147483648
#define kBidOfAnyRound 536870911
#define kPi 3.1415926535897931
#define kThinStroke 704
#define kStrokeReach 4
#define kStrokeSamples 2
#define kCrestBytes 4
#define kReportBytes 16
#define kSegmentBytes 32
#define kSegmentTallyBytes 176
#define kTrackBytes 24
#define kWinnerBytes 28

/* Launch: samples / kSampleThreads of kSampleThreads, if mostFactor is above 1. Needs: a
   zeroed tally. */
static inline CUresult launch_measureSoftness(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr image, PyhoughPictureShape shape, int32_t mostFactor,
    /* SegmentTally* */ CUdeviceptr tally) {
    void* params[] = {
        &image, &shape, &mostFactor, &tally};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr image; PyhoughPictureShape shape; int32_t mostFactor; CUdeviceptr tally;
} measureSoftness_arguments;
static const PyhoughKernel measureSoftness_kernel = {
    "libsegments", "measureSoftness", 0, sizeof(measureSoftness_arguments), 4, {
    offsetof(measureSoftness_arguments, image),
    offsetof(measureSoftness_arguments, shape),
    offsetof(measureSoftness_arguments, mostFactor),
    offsetof(measureSoftness_arguments, tally)}};

/* Launch: (w / 32, h / 32) of kGradientThreads, for the full size; blocks past the working
   size end. Needs: a map and bids of wh; room for 2 (w + 8)(h + 8) / 16 seeds; a
   region, or null. */
static inline CUresult launch_findCrests(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr image, PyhoughPictureShape shape,
    /* const u8* */ CUdeviceptr region, int64_t regionPitch, int32_t mostFactor,
    /* SegmentTally* */ CUdeviceptr tally, /* Crest* */ CUdeviceptr map,
    /* u32* */ CUdeviceptr bids, /* u32* */ CUdeviceptr seeds) {
    void* params[] = {
        &image, &shape, &region, &regionPitch, &mostFactor, &tally, &map, &bids, &seeds};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr image; PyhoughPictureShape shape; CUdeviceptr region;
    int64_t regionPitch; int32_t mostFactor; CUdeviceptr tally; CUdeviceptr map;
    CUdeviceptr bids; CUdeviceptr seeds;
} findCrests_arguments;
static const PyhoughKernel findCrests_kernel = {
    "libsegments", "findCrests", 0, sizeof(findCrests_arguments), 9, {
    offsetof(findCrests_arguments, image), offsetof(findCrests_arguments, shape),
    offsetof(findCrests_arguments, region), offsetof(findCrests_arguments, regionPitch),
    offsetof(findCrests_arguments, mostFactor), offsetof(findCrests_arguments, tally),
    offsetof(findCrests_arguments, map), offsetof(findCrests_arguments, bids),
    offsetof(findCrests_arguments, seeds)}};

/* Launch: any of 256. Needs: room for as many as there are seeds. */
static inline CUresult launch_wakeSeeds(
    CUfunction function, PyhoughLaunch launch,
    /* const u32* */ CUdeviceptr seeds, /* Crest* */ CUdeviceptr map, int32_t width,
    int32_t height, int32_t mostFactor, int32_t round, uint32_t spacing,
    /* SegmentTally* */ CUdeviceptr tally, /* u32* */ CUdeviceptr awake) {
    void* params[] = {
        &seeds, &map, &width, &height, &mostFactor, &round, &spacing, &tally, &awake};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr seeds; CUdeviceptr map; int32_t width; int32_t height;
    int32_t mostFactor; int32_t round; uint32_t spacing; CUdeviceptr tally;
    CUdeviceptr awake;
} wakeSeeds_arguments;
static const PyhoughKernel wakeSeeds_kernel = {
    "libsegments", "wakeSeeds", 0, sizeof(wakeSeeds_arguments), 9, {
    offsetof(wakeSeeds_arguments, seeds), offsetof(wakeSeeds_arguments, map),
    offsetof(wakeSeeds_arguments, width), offsetof(wakeSeeds_arguments, height),
    offsetof(wakeSeeds_arguments, mostFactor), offsetof(wakeSeeds_arguments, round),
    offsetof(wakeSeeds_arguments, spacing), offsetof(wakeSeeds_arguments, tally),
    offsetof(wakeSeeds_arguments, awake)}};

/* Launch: any of kTrackThreads. Needs: room for as many tracks as there are seeds. */
static inline CUresult launch_growTracks(
    CUfunction function, PyhoughLaunch launch,
    /* u32* */ CUdeviceptr seeds, /* const u32* */ CUdeviceptr awake,
    /* Crest* */ CUdeviceptr map, int32_t width, int32_t height, int32_t mostFactor,
    int32_t round, int32_t leastSupport, /* SegmentTally* */ CUdeviceptr tally,
    /* u32* */ CUdeviceptr bids, /* Track* */ CUdeviceptr tracks) {
    void* params[] = {
        &seeds, &awake, &map, &width, &height, &mostFactor, &round, &leastSupport,
        &tally, &bids, &tracks};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr seeds; CUdeviceptr awake; CUdeviceptr map; int32_t width;
    int32_t height; int32_t mostFactor; int32_t round; int32_t leastSupport;
    CUdeviceptr tally; CUdeviceptr bids; CUdeviceptr tracks;
} growTracks_arguments;
static const PyhoughKernel growTracks_kernel = {
    "libsegments", "growTracks", 0, sizeof(growTracks_arguments), 11, {
    offsetof(growTracks_arguments, seeds), offsetof(growTracks_arguments, awake),
    offsetof(growTracks_arguments, map), offsetof(growTracks_arguments, width),
    offsetof(growTracks_arguments, height), offsetof(growTracks_arguments, mostFactor),
    offsetof(growTracks_arguments, round), offsetof(growTracks_arguments, leastSupport),
    offsetof(growTracks_arguments, tally), offsetof(growTracks_arguments, bids),
    offsetof(growTracks_arguments, tracks)}};

/* Launch: any of kTrackThreads. Needs: room for as many winners as there are seeds. */
static inline CUresult launch_claimEdges(
    CUfunction function, PyhoughLaunch launch,
    /* const Track* */ CUdeviceptr tracks, /* const u32* */ CUdeviceptr bids,
    /* Crest* */ CUdeviceptr map, int32_t width, int32_t height, int32_t mostFactor,
    int32_t round, float leastMerit, /* SegmentTally* */ CUdeviceptr tally,
    /* Winner* */ CUdeviceptr winners) {
    void* params[] = {
        &tracks, &bids, &map, &width, &height, &mostFactor, &round, &leastMerit, &tally,
        &winners};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr tracks; CUdeviceptr bids; CUdeviceptr map; int32_t width;
    int32_t height; int32_t mostFactor; int32_t round; float leastMerit;
    CUdeviceptr tally; CUdeviceptr winners;
} claimEdges_arguments;
static const PyhoughKernel claimEdges_kernel = {
    "libsegments", "claimEdges", 0, sizeof(claimEdges_arguments), 10, {
    offsetof(claimEdges_arguments, tracks), offsetof(claimEdges_arguments, bids),
    offsetof(claimEdges_arguments, map), offsetof(claimEdges_arguments, width),
    offsetof(claimEdges_arguments, height), offsetof(claimEdges_arguments, mostFactor),
    offsetof(claimEdges_arguments, round), offsetof(claimEdges_arguments, leastMerit),
    offsetof(claimEdges_arguments, tally), offsetof(claimEdges_arguments, winners)}};

/* Launch: any of kTrackThreads. Needs: room for as many keys and lines as there are
   winners. */
static inline CUresult launch_describeSegments(
    CUfunction function, PyhoughLaunch launch,
    /* const Winner* */ CUdeviceptr winners, /* const u32* */ CUdeviceptr bids,
    /* Crest* */ CUdeviceptr map, /* const u8* */ CUdeviceptr image,
    PyhoughPictureShape shape, int32_t mostFactor, float minLength,
    /* SegmentTally* */ CUdeviceptr tally, /* u64* */ CUdeviceptr keys,
    /* Segment* */ CUdeviceptr lines) {
    void* params[] = {
        &winners, &bids, &map, &image, &shape, &mostFactor, &minLength, &tally, &keys,
        &lines};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr winners; CUdeviceptr bids; CUdeviceptr map; CUdeviceptr image;
    PyhoughPictureShape shape; int32_t mostFactor; float minLength; CUdeviceptr tally;
    CUdeviceptr keys; CUdeviceptr lines;
} describeSegments_arguments;
static const PyhoughKernel describeSegments_kernel = {
    "libsegments", "describeSegments", 0, sizeof(describeSegments_arguments), 10, {
    offsetof(describeSegments_arguments, winners),
    offsetof(describeSegments_arguments, bids),
    offsetof(describeSegments_arguments, map),
    offsetof(describeSegments_arguments, image),
    offsetof(describeSegments_arguments, shape),
    offsetof(describeSegments_arguments, mostFactor),
    offsetof(describeSegments_arguments, minLength),
    offsetof(describeSegments_arguments, tally),
    offsetof(describeSegments_arguments, keys),
    offsetof(describeSegments_arguments, lines)}};

/* Launch: any of 256. Needs: a report with room for `wanted` lines. */
static inline CUresult launch_rankSegments(
    CUfunction function, PyhoughLaunch launch,
    /* const u64* */ CUdeviceptr keys, /* const Segment* */ CUdeviceptr lines,
    /* const SegmentTally* */ CUdeviceptr tally, uint32_t capacity, uint32_t wanted,
    /* Report* */ CUdeviceptr report) {
    void* params[] = {
        &keys, &lines, &tally, &capacity, &wanted, &report};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr keys; CUdeviceptr lines; CUdeviceptr tally; uint32_t capacity;
    uint32_t wanted; CUdeviceptr report;
} rankSegments_arguments;
static const PyhoughKernel rankSegments_kernel = {
    "libsegments", "rankSegments", 0, sizeof(rankSegments_arguments), 6, {
    offsetof(rankSegments_arguments, keys), offsetof(rankSegments_arguments, lines),
    offsetof(rankSegments_arguments, tally), offsetof(rankSegments_arguments, capacity),
    offsetof(rankSegments_arguments, wanted), offsetof(rankSegments_arguments, report)}};
