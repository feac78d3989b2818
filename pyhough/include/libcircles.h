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
    uint32_t room;
    uint32_t candidateRoom;
    uint32_t chains;
    int32_t minRadius;
    int32_t maxRadius;
} PyhoughFollowLimits;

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
typedef struct {
    CUdeviceptr image; PyhoughPictureShape shape; CUdeviceptr region;
    int64_t regionPitch; CUdeviceptr levels; int32_t number; int32_t levelCount;
    CUdeviceptr colours; CUdeviceptr gradients; CUdeviceptr crests; CUdeviceptr marks;
} measureLevel_arguments;
static const PyhoughKernel measureLevel_kernel = {
    "libcircles", "measureLevel", 0, sizeof(measureLevel_arguments), 11, {
    offsetof(measureLevel_arguments, image), offsetof(measureLevel_arguments, shape),
    offsetof(measureLevel_arguments, region),
    offsetof(measureLevel_arguments, regionPitch),
    offsetof(measureLevel_arguments, levels), offsetof(measureLevel_arguments, number),
    offsetof(measureLevel_arguments, levelCount),
    offsetof(measureLevel_arguments, colours),
    offsetof(measureLevel_arguments, gradients),
    offsetof(measureLevel_arguments, crests), offsetof(measureLevel_arguments, marks)}};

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
typedef struct {
    CUdeviceptr crests; CUdeviceptr marks; CUdeviceptr levels; int32_t levelCount;
    int32_t leastRadius; int32_t mostRadius; uint32_t room; CUdeviceptr tally;
    CUdeviceptr centres;
} voteForCentres_arguments;
static const PyhoughKernel voteForCentres_kernel = {
    "libcircles", "voteForCentres", 0, sizeof(voteForCentres_arguments), 9, {
    offsetof(voteForCentres_arguments, crests),
    offsetof(voteForCentres_arguments, marks),
    offsetof(voteForCentres_arguments, levels),
    offsetof(voteForCentres_arguments, levelCount),
    offsetof(voteForCentres_arguments, leastRadius),
    offsetof(voteForCentres_arguments, mostRadius),
    offsetof(voteForCentres_arguments, room), offsetof(voteForCentres_arguments, tally),
    offsetof(voteForCentres_arguments, centres)}};

/* Launch: 1 of kRays. Needs: kRays directions out. */
static inline CUresult launch_makeDirections(
    CUfunction function, PyhoughLaunch launch,
    /* Direction* */ CUdeviceptr directions) {
    void* params[] = {
        &directions};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr directions;
} makeDirections_arguments;
static const PyhoughKernel makeDirections_kernel = {
    "libcircles", "makeDirections", 0, sizeof(makeDirections_arguments), 1, {
    offsetof(makeDirections_arguments, directions)}};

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
typedef struct {
    CUdeviceptr gradients; CUdeviceptr levels; uint32_t room; CUdeviceptr tally;
    CUdeviceptr centres;
} seedBlobs_arguments;
static const PyhoughKernel seedBlobs_kernel = {
    "libcircles", "seedBlobs", 0, sizeof(seedBlobs_arguments), 5, {
    offsetof(seedBlobs_arguments, gradients), offsetof(seedBlobs_arguments, levels),
    offsetof(seedBlobs_arguments, room), offsetof(seedBlobs_arguments, tally),
    offsetof(seedBlobs_arguments, centres)}};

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
typedef struct {
    CUdeviceptr centres; PyhoughFollowLimits limits; CUdeviceptr gradients;
    CUdeviceptr levels; CUdeviceptr region; int64_t regionPitch; CUdeviceptr directions;
    CUdeviceptr tally; CUdeviceptr chains; CUdeviceptr candidates;
} followBlobs_arguments;
static const PyhoughKernel followBlobs_kernel = {
    "libcircles", "followBlobs", 0, sizeof(followBlobs_arguments), 10, {
    offsetof(followBlobs_arguments, centres), offsetof(followBlobs_arguments, limits),
    offsetof(followBlobs_arguments, gradients), offsetof(followBlobs_arguments, levels),
    offsetof(followBlobs_arguments, region),
    offsetof(followBlobs_arguments, regionPitch),
    offsetof(followBlobs_arguments, directions), offsetof(followBlobs_arguments, tally),
    offsetof(followBlobs_arguments, chains), offsetof(followBlobs_arguments, candidates)}};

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
typedef struct {
    CUdeviceptr centres; PyhoughFollowLimits limits; CUdeviceptr gradients;
    CUdeviceptr levels; CUdeviceptr region; int64_t regionPitch; CUdeviceptr directions;
    CUdeviceptr tally; CUdeviceptr chains; CUdeviceptr candidates;
} followGuesses_arguments;
static const PyhoughKernel followGuesses_kernel = {
    "libcircles", "followGuesses", 0, sizeof(followGuesses_arguments), 10, {
    offsetof(followGuesses_arguments, centres),
    offsetof(followGuesses_arguments, limits),
    offsetof(followGuesses_arguments, gradients),
    offsetof(followGuesses_arguments, levels),
    offsetof(followGuesses_arguments, region),
    offsetof(followGuesses_arguments, regionPitch),
    offsetof(followGuesses_arguments, directions),
    offsetof(followGuesses_arguments, tally), offsetof(followGuesses_arguments, chains),
    offsetof(followGuesses_arguments, candidates)}};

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
typedef struct {
    CUdeviceptr candidates; CUdeviceptr chains; PyhoughFollowLimits limits;
    CUdeviceptr directions; uint32_t concentric; CUdeviceptr tally; uint32_t wanted;
    CUdeviceptr report;
} dropRepeats_arguments;
static const PyhoughKernel dropRepeats_kernel = {
    "libcircles", "dropRepeats", 0, sizeof(dropRepeats_arguments), 8, {
    offsetof(dropRepeats_arguments, candidates),
    offsetof(dropRepeats_arguments, chains), offsetof(dropRepeats_arguments, limits),
    offsetof(dropRepeats_arguments, directions),
    offsetof(dropRepeats_arguments, concentric), offsetof(dropRepeats_arguments, tally),
    offsetof(dropRepeats_arguments, wanted), offsetof(dropRepeats_arguments, report)}};

/* Launch: 1 of 1. Needs: the report that dropRepeats filled. */
static inline CUresult launch_reportCircles(
    CUfunction function, PyhoughLaunch launch,
    /* const CircleTally* */ CUdeviceptr tally, /* Report* */ CUdeviceptr report) {
    void* params[] = {
        &tally, &report};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr tally; CUdeviceptr report;
} reportCircles_arguments;
static const PyhoughKernel reportCircles_kernel = {
    "libcircles", "reportCircles", 0, sizeof(reportCircles_arguments), 2, {
    offsetof(reportCircles_arguments, tally), offsetof(reportCircles_arguments, report)}};
