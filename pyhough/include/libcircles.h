/* libcircles.cubin's constants and launchers. `make generate` writes this file from cuda/. */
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
#define kFaintestRim 64
#define kOctaves 4
#define kFirstOctave 4
#define kVoteScale 1024
#define kLeastCentreVotes 10294
#define kCentreTile 64
#define kCentreRim 2
#define kCentreInner 60
#define kCentreThreads 256
#define kCentreBlocks 5
#define kOutside 16
#define kSmallestVoting 16
#define kSparseRadius 16
#define kBlobOctave 4
#define kUnreadCrest 1
#define kRays 64
#define kRayBits 14
#define kRimReach 2
#define kFitRounds 2
#define kReweightings 3
#define kFullWeight 128
#define kLongestStep 4096
#define kLeastBand 102
#define kBandOfRadius 50
#define kLeastRun 4
#define kLeastRadius 1152
#define kFewestRays 16
#define kFaintestBlob 512
#define kLongestHidden 9
#define kNearFoot 1024
#define kFarFoot 8192
#define kFollowThreads 128
#define kFollowBlocks 6
#define kUndecided 0
#define kDropped 1
#define kKept 2
#define kSmallestCellShift 14
#define kFaintestSeed 384
#define kSmallestBlob 3
#define kLargestBlob 12
#define kSureBlob 9
#define kLastBlob 16
#define kSoftBlur 4
#define kWholeRays 56
#define kPackedRays 20
#define kRingRays 48
#define kOuterSamples 5
#define kFaintestSpeck 2048
#define kSpeckRadius 2048
#define kBlobRank 52
#define kPi 3.1415926535897931
#define kLeastSectors 11
#define kFineShare 0.69999998807907104
#define kSharpStep 0.34999999403953552
#define kSmallRadius 14
#define kOvalAllowance 0.017999999225139618
#define kOvalCost 10
#define kBlurShrinkage 45875
#define kSameWidths 3
#define kSameRimPercent 3
#define kSameCentrePercent 35
#define kCentreBytes 12
#define kCircleTallyBytes 24
#define kColourBytes 4
#define kCrestBytes 4
#define kDirectionBytes 8
#define kMarksBytes 8
#define kPyramidLevelBytes 20
#define kReportBytes 16
#define kRimCandidateBytes 48

typedef struct {
    int32_t width;
    int32_t height;
    uint32_t firstPixel;
    uint32_t firstTile;
    uint32_t firstMark;
} PyhoughPyramidLevel;

typedef struct {
    int32_t cos;
    int32_t sin;
} PyhoughDirection;

typedef struct {
    uint32_t room;
    uint32_t candidateRoom;
    uint32_t chains;
    int32_t minRadius;
    int32_t maxRadius;
} PyhoughFollowLimits;

typedef struct {
    float x;
    float y;
    float radius;
    float coverage;
} PyhoughCircle;

typedef struct {
    uint64_t key;
    PyhoughCircle circle;
} PyhoughRankedCircle;

/* Launch: (w / 32, h / 32) of kGradientThreads, for each level from 0, with that one's
   size. Needs: the image for level 0, or else null; a colour, a gradient and a crest
   for each pixel of the pyramid, and marks for each 32; a region, or null. */
static inline CUresult launch_measureLevel(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr image, PyhoughPictureShape shape,
    /* const u8* */ CUdeviceptr region, int64_t regionPitch,
    /* const PyramidLevel* */ CUdeviceptr levels, int32_t number, int32_t levelCount,
    /* Colour* */ CUdeviceptr colours, /* short2* */ CUdeviceptr gradients,
    /* Crest* */ CUdeviceptr crests, /* Marks* */ CUdeviceptr marks) {
    void* params[] = {
        &image, &shape, &region, &regionPitch, &levels, &number, &levelCount, &colours,
        &gradients, &crests, &marks};
    return pyhough_launch(function, launch, params);
}

/* Launch: (all the levels' tiles of kCentreInner, kOctaves) of kCentreThreads. Needs: a
   zeroed tally; room for `room` centres. The tally counts those that do not fit, too. */
static inline CUresult launch_voteForCentres(
    CUfunction function, PyhoughLaunch launch,
    /* const Crest* */ CUdeviceptr crests, /* const Marks* */ CUdeviceptr marks,
    /* const PyramidLevel* */ CUdeviceptr levels, int32_t levelCount,
    int32_t leastRadius, int32_t mostRadius, uint32_t room,
    /* CircleTally* */ CUdeviceptr tally, /* Centre* */ CUdeviceptr centres) {
    void* params[] = {
        &crests, &marks, &levels, &levelCount, &leastRadius, &mostRadius, &room, &tally,
        &centres};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 60, h / 60, the levels less one) of 1024. Needs: room for `room` centres.
   The tally counts those that do not fit, too. */
static inline CUresult launch_seedBlobs(
    CUfunction function, PyhoughLaunch launch,
    /* const short2* */ CUdeviceptr gradients,
    /* const PyramidLevel* */ CUdeviceptr levels, uint32_t room,
    /* CircleTally* */ CUdeviceptr tally, /* Centre* */ CUdeviceptr centres) {
    void* params[] = {
        &gradients, &levels, &room, &tally, &centres};
    return pyhough_launch(function, launch, params);
}

/* Launch: any of kFollowThreads. Needs: kRays directions; room for `candidateRoom`
   candidates; zeroed chains. */
static inline CUresult launch_followBlobs(
    CUfunction function, PyhoughLaunch launch,
    /* const Centre* */ CUdeviceptr centres, PyhoughFollowLimits limits,
    /* const short2* */ CUdeviceptr gradients,
    /* const PyramidLevel* */ CUdeviceptr levels, /* const u8* */ CUdeviceptr region,
    int64_t regionPitch, /* const Direction* */ CUdeviceptr directions,
    /* CircleTally* */ CUdeviceptr tally, /* u32* */ CUdeviceptr chains,
    /* RimCandidate* */ CUdeviceptr candidates) {
    void* params[] = {
        &centres, &limits, &gradients, &levels, &region, &regionPitch, &directions,
        &tally, &chains, &candidates};
    return pyhough_launch(function, launch, params);
}

/* Launch: any of kFollowThreads. Needs: kRays directions; room for `candidateRoom`
   candidates; zeroed chains. */
static inline CUresult launch_followGuesses(
    CUfunction function, PyhoughLaunch launch,
    /* const Centre* */ CUdeviceptr centres, PyhoughFollowLimits limits,
    /* const short2* */ CUdeviceptr gradients,
    /* const PyramidLevel* */ CUdeviceptr levels, /* const u8* */ CUdeviceptr region,
    int64_t regionPitch, /* const Direction* */ CUdeviceptr directions,
    /* CircleTally* */ CUdeviceptr tally, /* u32* */ CUdeviceptr chains,
    /* RimCandidate* */ CUdeviceptr candidates) {
    void* params[] = {
        &centres, &limits, &gradients, &levels, &region, &regionPitch, &directions,
        &tally, &chains, &candidates};
    return pyhough_launch(function, launch, params);
}

/* Launch: any of kFollowThreads. Needs: a report with room for `wanted` circles. */
static inline CUresult launch_dropRepeats(
    CUfunction function, PyhoughLaunch launch,
    /* RimCandidate* */ CUdeviceptr candidates, /* const u32* */ CUdeviceptr chains,
    PyhoughFollowLimits limits, /* const Direction* */ CUdeviceptr directions,
    uint32_t concentric, /* CircleTally* */ CUdeviceptr tally, uint32_t wanted,
    /* Report* */ CUdeviceptr report) {
    void* params[] = {
        &candidates, &chains, &limits, &directions, &concentric, &tally, &wanted,
        &report};
    return pyhough_launch(function, launch, params);
}

/* Launch: 1 of 1. Needs: the report that dropRepeats filled. */
static inline CUresult launch_reportCircles(
    CUfunction function, PyhoughLaunch launch,
    /* const CircleTally* */ CUdeviceptr tally, /* Report* */ CUdeviceptr report) {
    void* params[] = {
        &tally, &report};
    return pyhough_launch(function, launch, params);
}
