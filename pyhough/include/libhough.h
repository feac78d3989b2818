/* libhough.cubin's constants and launchers. `make generate` writes this file from cuda/. */
#pragma once

#include "launch.h"
#include "structs.h"

#define kWarp 32
#define kMaxSide 32768
#define kMaxPixels 268435456
#define kAllLanes 4294967295
#define kRounder 12582912
#define kChunk 16
#define kPi 3.1415926535897931
#define kVoteBins 4096
#define kSelectThreads 1024
#define kTileSide 32
#define kCompactThreads 256
#define kCompactColumns 256
#define kVoteThreads 1024
#define kBandRows 32
#define kBandAngles 30
#define kBandThreads 256
#define kAngleBytes 16
#define kLineBytes 28
#define kReportBytes 16
#define kTallyBytes 16400

typedef struct {
    uint32_t radii;
    float rhoStep;
    float minTheta;
    float thetaStep;
    int32_t width;
    int32_t height;
} PyhoughLineGrid;

typedef struct {
    float cos;
    float sin;
    int32_t firstBin;
    int32_t unused;
} PyhoughAngle;

/* Launch: (w / 32, h / 32) of 32 x 32. Needs: 3wh bytes in, and wh out. */
static inline CUresult launch_rgbToGray(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr rgb, /* u8* */ CUdeviceptr gray, uint32_t width,
    uint32_t height) {
    void* params[] = {
        &rgb, &gray, &width, &height};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 32, h / 32) of 32 x 32. Needs: wh bytes in, and wh out. */
static inline CUresult launch_sobel(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr gray, /* u8* */ CUdeviceptr edge, uint32_t width,
    uint32_t height, float threshold) {
    void* params[] = {
        &gray, &edge, &width, &height, &threshold};
    return pyhough_launch(function, launch, params);
}

/* Launch: count / 32 of 32. Needs: edges as x << 16 | y, and a zeroed accumulator of
   [radii][angles]. */
static inline CUresult launch_houghLine(
    CUfunction function, PyhoughLaunch launch,
    /* const u32* */ CUdeviceptr edges, uint32_t count,
    /* u32* */ CUdeviceptr accumulator, float angle_step, float radius_step,
    uint16_t angles, uint16_t radii) {
    void* params[] = {
        &edges, &count, &accumulator, &angle_step, &radius_step, &angles, &radii};
    return pyhough_launch(function, launch, params);
}

/* Launch: count / 32 of 32. Needs: lines as angle << 16 | radius, and a frame of wh zeroed
   bytes. */
static inline CUresult launch_renderLinesPolar(
    CUfunction function, PyhoughLaunch launch,
    /* const u32* */ CUdeviceptr lines, uint32_t count, /* u8* */ CUdeviceptr frame,
    uint32_t width, uint32_t height, float angle_step, float radius_step) {
    void* params[] = {
        &lines, &count, &frame, &width, &height, &angle_step, &radius_step};
    return pyhough_launch(function, launch, params);
}

/* Launch: (any, n) of kSelectThreads. Needs: `room` keys for each image, in `peaks` and in
   `selected`. */
static inline CUresult launch_selectPeaks(
    CUfunction function, PyhoughLaunch launch,
    /* const u64* */ CUdeviceptr peaks, uint32_t room, /* Tally* */ CUdeviceptr tally,
    uint32_t wanted, /* u64* */ CUdeviceptr selected) {
    void* params[] = {
        &peaks, &room, &tally, &wanted, &selected};
    return pyhough_launch(function, launch, params);
}

/* Launch: count / 256 of 256, once for each doubling of runLength. Needs: room for `count`
   keys in `merged`. */
static inline CUresult launch_mergeRuns(
    CUfunction function, PyhoughLaunch launch,
    /* const u64* */ CUdeviceptr keys, uint32_t count, uint32_t runLength,
    /* u64* */ CUdeviceptr merged) {
    void* params[] = {
        &keys, &count, &runLength, &merged};
    return pyhough_launch(function, launch, params);
}

/* Launch: ((w + 15) / kCompactColumns, h / kTileSide, n) of kCompactThreads. Needs: for
   each image, a count of 0; room for wh points; a tally; an accumulator of
   [angles][span], in `cellQuads` fours. */
static inline CUresult launch_compactEdges(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr mask, int64_t strideImage, int64_t pitch, int32_t width,
    int32_t height, /* u32* */ CUdeviceptr points, /* u32* */ CUdeviceptr counts,
    /* Tally* */ CUdeviceptr tally, /* uint4* */ CUdeviceptr accumulator,
    uint32_t cellQuads) {
    void* params[] = {
        &mask, &strideImage, &pitch, &width, &height, &points, &counts, &tally,
        &accumulator, &cellQuads};
    return pyhough_launch(function, launch, params);
}

/* Launch: (any, n) of 256. Needs: for each image, `room` keys, and a report followed by
   `wanted` lines. */
static inline CUresult launch_rankLines(
    CUfunction function, PyhoughLaunch launch,
    /* const u64* */ CUdeviceptr keys, uint32_t room,
    /* const Tally* */ CUdeviceptr tally, uint32_t wasSelected, uint32_t capacity,
    uint32_t wanted, PyhoughLineGrid cells, /* Report* */ CUdeviceptr reports) {
    void* params[] = {
        &keys, &room, &tally, &wasSelected, &capacity, &wanted, &cells, &reports};
    return pyhough_launch(function, launch, params);
}

/* Launch: count / 256 of 256. Needs: room for `count` lines. */
static inline CUresult launch_describeLines(
    CUfunction function, PyhoughLaunch launch,
    /* const u64* */ CUdeviceptr keys, uint32_t count, PyhoughLineGrid cells,
    /* Line* */ CUdeviceptr lines) {
    void* params[] = {
        &keys, &count, &cells, &lines};
    return pyhough_launch(function, launch, params);
}

/* Launch: (multiprocessors or fewer, n) of kVoteThreads; 4 x N x span shared, for N
   angles. Needs: an Angle for each row, and a span that is a multiple of 4. */
static inline CUresult launch_vote1Angles(
    CUfunction function, PyhoughLaunch launch,
    /* const u32* */ CUdeviceptr points, uint32_t pixels,
    /* const u32* */ CUdeviceptr counts, /* const Angle* */ CUdeviceptr table,
    uint32_t angles, uint32_t span, /* u32* */ CUdeviceptr accumulator) {
    void* params[] = {
        &points, &pixels, &counts, &table, &angles, &span, &accumulator};
    return pyhough_launch(function, launch, params);
}

/* Launch: (multiprocessors or fewer, n) of kVoteThreads; 4 x N x span shared, for N
   angles. Needs: an Angle for each row, and a span that is a multiple of 4. */
static inline CUresult launch_vote2Angles(
    CUfunction function, PyhoughLaunch launch,
    /* const u32* */ CUdeviceptr points, uint32_t pixels,
    /* const u32* */ CUdeviceptr counts, /* const Angle* */ CUdeviceptr table,
    uint32_t angles, uint32_t span, /* u32* */ CUdeviceptr accumulator) {
    void* params[] = {
        &points, &pixels, &counts, &table, &angles, &span, &accumulator};
    return pyhough_launch(function, launch, params);
}

/* Launch: (multiprocessors or fewer, n) of kVoteThreads; 4 x N x span shared, for N
   angles. Needs: an Angle for each row, and a span that is a multiple of 4. */
static inline CUresult launch_vote3Angles(
    CUfunction function, PyhoughLaunch launch,
    /* const u32* */ CUdeviceptr points, uint32_t pixels,
    /* const u32* */ CUdeviceptr counts, /* const Angle* */ CUdeviceptr table,
    uint32_t angles, uint32_t span, /* u32* */ CUdeviceptr accumulator) {
    void* params[] = {
        &points, &pixels, &counts, &table, &angles, &span, &accumulator};
    return pyhough_launch(function, launch, params);
}

/* Launch: (multiprocessors or fewer, n) of kVoteThreads; 4 x N x span shared, for N
   angles. Needs: an Angle for each row, and a span that is a multiple of 4. */
static inline CUresult launch_vote4Angles(
    CUfunction function, PyhoughLaunch launch,
    /* const u32* */ CUdeviceptr points, uint32_t pixels,
    /* const u32* */ CUdeviceptr counts, /* const Angle* */ CUdeviceptr table,
    uint32_t angles, uint32_t span, /* u32* */ CUdeviceptr accumulator) {
    void* params[] = {
        &points, &pixels, &counts, &table, &angles, &span, &accumulator};
    return pyhough_launch(function, launch, params);
}

/* Launch: (multiprocessors or fewer, n) of kVoteThreads; 4 x N x span shared, for N
   angles. Needs: an Angle for each row, and a span that is a multiple of 4. */
static inline CUresult launch_vote5Angles(
    CUfunction function, PyhoughLaunch launch,
    /* const u32* */ CUdeviceptr points, uint32_t pixels,
    /* const u32* */ CUdeviceptr counts, /* const Angle* */ CUdeviceptr table,
    uint32_t angles, uint32_t span, /* u32* */ CUdeviceptr accumulator) {
    void* params[] = {
        &points, &pixels, &counts, &table, &angles, &span, &accumulator};
    return pyhough_launch(function, launch, params);
}

/* Launch: (multiprocessors or fewer, n) of kVoteThreads; 4 x N x span shared, for N
   angles. Needs: an Angle for each row, and a span that is a multiple of 4. */
static inline CUresult launch_vote6Angles(
    CUfunction function, PyhoughLaunch launch,
    /* const u32* */ CUdeviceptr points, uint32_t pixels,
    /* const u32* */ CUdeviceptr counts, /* const Angle* */ CUdeviceptr table,
    uint32_t angles, uint32_t span, /* u32* */ CUdeviceptr accumulator) {
    void* params[] = {
        &points, &pixels, &counts, &table, &angles, &span, &accumulator};
    return pyhough_launch(function, launch, params);
}

/* Launch: (multiprocessors or fewer, n) of kVoteThreads; 4 x N x span shared, for N
   angles. Needs: an Angle for each row, and a span that is a multiple of 4. */
static inline CUresult launch_vote7Angles(
    CUfunction function, PyhoughLaunch launch,
    /* const u32* */ CUdeviceptr points, uint32_t pixels,
    /* const u32* */ CUdeviceptr counts, /* const Angle* */ CUdeviceptr table,
    uint32_t angles, uint32_t span, /* u32* */ CUdeviceptr accumulator) {
    void* params[] = {
        &points, &pixels, &counts, &table, &angles, &span, &accumulator};
    return pyhough_launch(function, launch, params);
}

/* Launch: (multiprocessors or fewer, n) of kVoteThreads; 4 x N x span shared, for N
   angles. Needs: an Angle for each row, and a span that is a multiple of 4. */
static inline CUresult launch_vote8Angles(
    CUfunction function, PyhoughLaunch launch,
    /* const u32* */ CUdeviceptr points, uint32_t pixels,
    /* const u32* */ CUdeviceptr counts, /* const Angle* */ CUdeviceptr table,
    uint32_t angles, uint32_t span, /* u32* */ CUdeviceptr accumulator) {
    void* params[] = {
        &points, &pixels, &counts, &table, &angles, &span, &accumulator};
    return pyhough_launch(function, launch, params);
}

/* Launch: (multiprocessors or fewer, n) of kVoteThreads; 4 x window shared. Needs: a span
   and a window that are multiples of 4. */
static inline CUresult launch_voteWindows(
    CUfunction function, PyhoughLaunch launch,
    /* const u32* */ CUdeviceptr points, uint32_t pixels,
    /* const u32* */ CUdeviceptr counts, /* const Angle* */ CUdeviceptr table,
    uint32_t angles, uint32_t span, /* u32* */ CUdeviceptr accumulator, uint32_t window) {
    void* params[] = {
        &points, &pixels, &counts, &table, &angles, &span, &accumulator, &window};
    return pyhough_launch(function, launch, params);
}

/* Launch: (full / n, n) of 256. Needs: room for angles x span / 2 peaks for each image. */
static inline CUresult launch_findPeaks(
    CUfunction function, PyhoughLaunch launch,
    /* const u32* */ CUdeviceptr accumulator, /* const Angle* */ CUdeviceptr table,
    uint32_t angles, uint32_t span, uint32_t radii, uint32_t threshold,
    /* u32* */ CUdeviceptr counts, /* Tally* */ CUdeviceptr tally,
    /* u64* */ CUdeviceptr peaks) {
    void* params[] = {
        &accumulator, &table, &angles, &span, &radii, &threshold, &counts, &tally,
        &peaks};
    return pyhough_launch(function, launch, params);
}

/* Launch: (angles / kBandAngles, n) of kBandThreads; 4 x kBandRows x span shared. Needs:
   what the vote kernels and findPeaks do, but no accumulator. It leaves `counts` as it
   is. */
static inline CUresult launch_voteAndFindPeaks(
    CUfunction function, PyhoughLaunch launch,
    /* const u32* */ CUdeviceptr points, uint32_t pixels,
    /* const u32* */ CUdeviceptr counts, /* const Angle* */ CUdeviceptr table,
    uint32_t angles, uint32_t span, uint32_t radii, uint32_t threshold,
    /* Tally* */ CUdeviceptr tally, /* u64* */ CUdeviceptr peaks) {
    void* params[] = {
        &points, &pixels, &counts, &table, &angles, &span, &radii, &threshold, &tally,
        &peaks};
    return pyhough_launch(function, launch, params);
}

/* Launch: (angles x radii / 256, n) of 256. Needs: votes of [n][angles][radii]. */
static inline CUresult launch_spreadAccumulator(
    CUfunction function, PyhoughLaunch launch,
    /* const u32* */ CUdeviceptr accumulator, /* const Angle* */ CUdeviceptr table,
    uint32_t angles, uint32_t span, uint32_t radii, /* u32* */ CUdeviceptr counts,
    /* u32* */ CUdeviceptr votes) {
    void* params[] = {
        &accumulator, &table, &angles, &span, &radii, &counts, &votes};
    return pyhough_launch(function, launch, params);
}
