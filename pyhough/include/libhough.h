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
} PyhoughLineCells;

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
typedef struct {
    CUdeviceptr rgb; CUdeviceptr gray; uint32_t width; uint32_t height;
} rgbToGray_arguments;
static const PyhoughKernel rgbToGray_kernel = {
    "libhough", "rgbToGray", 0, sizeof(rgbToGray_arguments), 4, {
    offsetof(rgbToGray_arguments, rgb), offsetof(rgbToGray_arguments, gray),
    offsetof(rgbToGray_arguments, width), offsetof(rgbToGray_arguments, height)}};

/* Launch: (w / 32, h / 32) of 32 x 32. Needs: wh bytes in, and wh out. */
static inline CUresult launch_sobel(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr gray, /* u8* */ CUdeviceptr edge, uint32_t width,
    uint32_t height, float threshold) {
    void* params[] = {
        &gray, &edge, &width, &height, &threshold};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr gray; CUdeviceptr edge; uint32_t width; uint32_t height;
    float threshold;
} sobel_arguments;
static const PyhoughKernel sobel_kernel = {
    "libhough", "sobel", 0, sizeof(sobel_arguments), 5, {
    offsetof(sobel_arguments, gray), offsetof(sobel_arguments, edge),
    offsetof(sobel_arguments, width), offsetof(sobel_arguments, height),
    offsetof(sobel_arguments, threshold)}};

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
typedef struct {
    CUdeviceptr edges; uint32_t count; CUdeviceptr accumulator; float angle_step;
    float radius_step; uint16_t angles; uint16_t radii;
} houghLine_arguments;
static const PyhoughKernel houghLine_kernel = {
    "libhough", "houghLine", 0, sizeof(houghLine_arguments), 7, {
    offsetof(houghLine_arguments, edges), offsetof(houghLine_arguments, count),
    offsetof(houghLine_arguments, accumulator),
    offsetof(houghLine_arguments, angle_step),
    offsetof(houghLine_arguments, radius_step), offsetof(houghLine_arguments, angles),
    offsetof(houghLine_arguments, radii)}};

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
typedef struct {
    CUdeviceptr lines; uint32_t count; CUdeviceptr frame; uint32_t width;
    uint32_t height; float angle_step; float radius_step;
} renderLinesPolar_arguments;
static const PyhoughKernel renderLinesPolar_kernel = {
    "libhough", "renderLinesPolar", 0, sizeof(renderLinesPolar_arguments), 7, {
    offsetof(renderLinesPolar_arguments, lines),
    offsetof(renderLinesPolar_arguments, count),
    offsetof(renderLinesPolar_arguments, frame),
    offsetof(renderLinesPolar_arguments, width),
    offsetof(renderLinesPolar_arguments, height),
    offsetof(renderLinesPolar_arguments, angle_step),
    offsetof(renderLinesPolar_arguments, radius_step)}};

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
typedef struct {
    CUdeviceptr peaks; uint32_t room; CUdeviceptr tally; uint32_t wanted;
    CUdeviceptr selected;
} selectPeaks_arguments;
static const PyhoughKernel selectPeaks_kernel = {
    "libhough", "selectPeaks", 1, sizeof(selectPeaks_arguments), 5, {
    offsetof(selectPeaks_arguments, peaks), offsetof(selectPeaks_arguments, room),
    offsetof(selectPeaks_arguments, tally), offsetof(selectPeaks_arguments, wanted),
    offsetof(selectPeaks_arguments, selected)}};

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
typedef struct {
    CUdeviceptr keys; uint32_t count; uint32_t runLength; CUdeviceptr merged;
} mergeRuns_arguments;
static const PyhoughKernel mergeRuns_kernel = {
    "libhough", "mergeRuns", 0, sizeof(mergeRuns_arguments), 4, {
    offsetof(mergeRuns_arguments, keys), offsetof(mergeRuns_arguments, count),
    offsetof(mergeRuns_arguments, runLength), offsetof(mergeRuns_arguments, merged)}};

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
typedef struct {
    CUdeviceptr mask; int64_t strideImage; int64_t pitch; int32_t width; int32_t height;
    CUdeviceptr points; CUdeviceptr counts; CUdeviceptr tally; CUdeviceptr accumulator;
    uint32_t cellQuads;
} compactEdges_arguments;
static const PyhoughKernel compactEdges_kernel = {
    "libhough", "compactEdges", 0, sizeof(compactEdges_arguments), 10, {
    offsetof(compactEdges_arguments, mask),
    offsetof(compactEdges_arguments, strideImage),
    offsetof(compactEdges_arguments, pitch), offsetof(compactEdges_arguments, width),
    offsetof(compactEdges_arguments, height), offsetof(compactEdges_arguments, points),
    offsetof(compactEdges_arguments, counts), offsetof(compactEdges_arguments, tally),
    offsetof(compactEdges_arguments, accumulator),
    offsetof(compactEdges_arguments, cellQuads)}};

/* Launch: (any, n) of 256. Needs: for each image, `room` keys, and a report followed by
   `wanted` lines. */
static inline CUresult launch_rankLines(
    CUfunction function, PyhoughLaunch launch,
    /* const u64* */ CUdeviceptr keys, uint32_t room,
    /* const Tally* */ CUdeviceptr tally, uint32_t wasSelected, uint32_t capacity,
    uint32_t wanted, PyhoughLineCells cells, /* Report* */ CUdeviceptr reports) {
    void* params[] = {
        &keys, &room, &tally, &wasSelected, &capacity, &wanted, &cells, &reports};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr keys; uint32_t room; CUdeviceptr tally; uint32_t wasSelected;
    uint32_t capacity; uint32_t wanted; PyhoughLineCells cells; CUdeviceptr reports;
} rankLines_arguments;
static const PyhoughKernel rankLines_kernel = {
    "libhough", "rankLines", 1, sizeof(rankLines_arguments), 8, {
    offsetof(rankLines_arguments, keys), offsetof(rankLines_arguments, room),
    offsetof(rankLines_arguments, tally), offsetof(rankLines_arguments, wasSelected),
    offsetof(rankLines_arguments, capacity), offsetof(rankLines_arguments, wanted),
    offsetof(rankLines_arguments, cells), offsetof(rankLines_arguments, reports)}};

/* Launch: count / 256 of 256. Needs: room for `count` lines. */
static inline CUresult launch_describeLines(
    CUfunction function, PyhoughLaunch launch,
    /* const u64* */ CUdeviceptr keys, uint32_t count, PyhoughLineCells cells,
    /* Line* */ CUdeviceptr lines) {
    void* params[] = {
        &keys, &count, &cells, &lines};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr keys; uint32_t count; PyhoughLineCells cells; CUdeviceptr lines;
} describeLines_arguments;
static const PyhoughKernel describeLines_kernel = {
    "libhough", "describeLines", 0, sizeof(describeLines_arguments), 4, {
    offsetof(describeLines_arguments, keys), offsetof(describeLines_arguments, count),
    offsetof(describeLines_arguments, cells), offsetof(describeLines_arguments, lines)}};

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
typedef struct {
    CUdeviceptr points; uint32_t pixels; CUdeviceptr counts; CUdeviceptr table;
    uint32_t angles; uint32_t span; CUdeviceptr accumulator;
} vote1Angles_arguments;
static const PyhoughKernel vote1Angles_kernel = {
    "libhough", "vote1Angles", 0, sizeof(vote1Angles_arguments), 7, {
    offsetof(vote1Angles_arguments, points), offsetof(vote1Angles_arguments, pixels),
    offsetof(vote1Angles_arguments, counts), offsetof(vote1Angles_arguments, table),
    offsetof(vote1Angles_arguments, angles), offsetof(vote1Angles_arguments, span),
    offsetof(vote1Angles_arguments, accumulator)}};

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
typedef struct {
    CUdeviceptr points; uint32_t pixels; CUdeviceptr counts; CUdeviceptr table;
    uint32_t angles; uint32_t span; CUdeviceptr accumulator;
} vote2Angles_arguments;
static const PyhoughKernel vote2Angles_kernel = {
    "libhough", "vote2Angles", 0, sizeof(vote2Angles_arguments), 7, {
    offsetof(vote2Angles_arguments, points), offsetof(vote2Angles_arguments, pixels),
    offsetof(vote2Angles_arguments, counts), offsetof(vote2Angles_arguments, table),
    offsetof(vote2Angles_arguments, angles), offsetof(vote2Angles_arguments, span),
    offsetof(vote2Angles_arguments, accumulator)}};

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
typedef struct {
    CUdeviceptr points; uint32_t pixels; CUdeviceptr counts; CUdeviceptr table;
    uint32_t angles; uint32_t span; CUdeviceptr accumulator;
} vote3Angles_arguments;
static const PyhoughKernel vote3Angles_kernel = {
    "libhough", "vote3Angles", 0, sizeof(vote3Angles_arguments), 7, {
    offsetof(vote3Angles_arguments, points), offsetof(vote3Angles_arguments, pixels),
    offsetof(vote3Angles_arguments, counts), offsetof(vote3Angles_arguments, table),
    offsetof(vote3Angles_arguments, angles), offsetof(vote3Angles_arguments, span),
    offsetof(vote3Angles_arguments, accumulator)}};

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
typedef struct {
    CUdeviceptr points; uint32_t pixels; CUdeviceptr counts; CUdeviceptr table;
    uint32_t angles; uint32_t span; CUdeviceptr accumulator;
} vote4Angles_arguments;
static const PyhoughKernel vote4Angles_kernel = {
    "libhough", "vote4Angles", 0, sizeof(vote4Angles_arguments), 7, {
    offsetof(vote4Angles_arguments, points), offsetof(vote4Angles_arguments, pixels),
    offsetof(vote4Angles_arguments, counts), offsetof(vote4Angles_arguments, table),
    offsetof(vote4Angles_arguments, angles), offsetof(vote4Angles_arguments, span),
    offsetof(vote4Angles_arguments, accumulator)}};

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
typedef struct {
    CUdeviceptr points; uint32_t pixels; CUdeviceptr counts; CUdeviceptr table;
    uint32_t angles; uint32_t span; CUdeviceptr accumulator;
} vote5Angles_arguments;
static const PyhoughKernel vote5Angles_kernel = {
    "libhough", "vote5Angles", 0, sizeof(vote5Angles_arguments), 7, {
    offsetof(vote5Angles_arguments, points), offsetof(vote5Angles_arguments, pixels),
    offsetof(vote5Angles_arguments, counts), offsetof(vote5Angles_arguments, table),
    offsetof(vote5Angles_arguments, angles), offsetof(vote5Angles_arguments, span),
    offsetof(vote5Angles_arguments, accumulator)}};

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
typedef struct {
    CUdeviceptr points; uint32_t pixels; CUdeviceptr counts; CUdeviceptr table;
    uint32_t angles; uint32_t span; CUdeviceptr accumulator;
} vote6Angles_arguments;
static const PyhoughKernel vote6Angles_kernel = {
    "libhough", "vote6Angles", 0, sizeof(vote6Angles_arguments), 7, {
    offsetof(vote6Angles_arguments, points), offsetof(vote6Angles_arguments, pixels),
    offsetof(vote6Angles_arguments, counts), offsetof(vote6Angles_arguments, table),
    offsetof(vote6Angles_arguments, angles), offsetof(vote6Angles_arguments, span),
    offsetof(vote6Angles_arguments, accumulator)}};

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
typedef struct {
    CUdeviceptr points; uint32_t pixels; CUdeviceptr counts; CUdeviceptr table;
    uint32_t angles; uint32_t span; CUdeviceptr accumulator;
} vote7Angles_arguments;
static const PyhoughKernel vote7Angles_kernel = {
    "libhough", "vote7Angles", 0, sizeof(vote7Angles_arguments), 7, {
    offsetof(vote7Angles_arguments, points), offsetof(vote7Angles_arguments, pixels),
    offsetof(vote7Angles_arguments, counts), offsetof(vote7Angles_arguments, table),
    offsetof(vote7Angles_arguments, angles), offsetof(vote7Angles_arguments, span),
    offsetof(vote7Angles_arguments, accumulator)}};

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
typedef struct {
    CUdeviceptr points; uint32_t pixels; CUdeviceptr counts; CUdeviceptr table;
    uint32_t angles; uint32_t span; CUdeviceptr accumulator;
} vote8Angles_arguments;
static const PyhoughKernel vote8Angles_kernel = {
    "libhough", "vote8Angles", 0, sizeof(vote8Angles_arguments), 7, {
    offsetof(vote8Angles_arguments, points), offsetof(vote8Angles_arguments, pixels),
    offsetof(vote8Angles_arguments, counts), offsetof(vote8Angles_arguments, table),
    offsetof(vote8Angles_arguments, angles), offsetof(vote8Angles_arguments, span),
    offsetof(vote8Angles_arguments, accumulator)}};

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
typedef struct {
    CUdeviceptr points; uint32_t pixels; CUdeviceptr counts; CUdeviceptr table;
    uint32_t angles; uint32_t span; CUdeviceptr accumulator; uint32_t window;
} voteWindows_arguments;
static const PyhoughKernel voteWindows_kernel = {
    "libhough", "voteWindows", 0, sizeof(voteWindows_arguments), 8, {
    offsetof(voteWindows_arguments, points), offsetof(voteWindows_arguments, pixels),
    offsetof(voteWindows_arguments, counts), offsetof(voteWindows_arguments, table),
    offsetof(voteWindows_arguments, angles), offsetof(voteWindows_arguments, span),
    offsetof(voteWindows_arguments, accumulator),
    offsetof(voteWindows_arguments, window)}};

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
typedef struct {
    CUdeviceptr accumulator; CUdeviceptr table; uint32_t angles; uint32_t span;
    uint32_t radii; uint32_t threshold; CUdeviceptr counts; CUdeviceptr tally;
    CUdeviceptr peaks;
} findPeaks_arguments;
static const PyhoughKernel findPeaks_kernel = {
    "libhough", "findPeaks", 1, sizeof(findPeaks_arguments), 9, {
    offsetof(findPeaks_arguments, accumulator), offsetof(findPeaks_arguments, table),
    offsetof(findPeaks_arguments, angles), offsetof(findPeaks_arguments, span),
    offsetof(findPeaks_arguments, radii), offsetof(findPeaks_arguments, threshold),
    offsetof(findPeaks_arguments, counts), offsetof(findPeaks_arguments, tally),
    offsetof(findPeaks_arguments, peaks)}};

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
typedef struct {
    CUdeviceptr points; uint32_t pixels; CUdeviceptr counts; CUdeviceptr table;
    uint32_t angles; uint32_t span; uint32_t radii; uint32_t threshold;
    CUdeviceptr tally; CUdeviceptr peaks;
} voteAndFindPeaks_arguments;
static const PyhoughKernel voteAndFindPeaks_kernel = {
    "libhough", "voteAndFindPeaks", 0, sizeof(voteAndFindPeaks_arguments), 10, {
    offsetof(voteAndFindPeaks_arguments, points),
    offsetof(voteAndFindPeaks_arguments, pixels),
    offsetof(voteAndFindPeaks_arguments, counts),
    offsetof(voteAndFindPeaks_arguments, table),
    offsetof(voteAndFindPeaks_arguments, angles),
    offsetof(voteAndFindPeaks_arguments, span),
    offsetof(voteAndFindPeaks_arguments, radii),
    offsetof(voteAndFindPeaks_arguments, threshold),
    offsetof(voteAndFindPeaks_arguments, tally),
    offsetof(voteAndFindPeaks_arguments, peaks)}};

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
typedef struct {
    CUdeviceptr accumulator; CUdeviceptr table; uint32_t angles; uint32_t span;
    uint32_t radii; CUdeviceptr counts; CUdeviceptr votes;
} spreadAccumulator_arguments;
static const PyhoughKernel spreadAccumulator_kernel = {
    "libhough", "spreadAccumulator", 0, sizeof(spreadAccumulator_arguments), 7, {
    offsetof(spreadAccumulator_arguments, accumulator),
    offsetof(spreadAccumulator_arguments, table),
    offsetof(spreadAccumulator_arguments, angles),
    offsetof(spreadAccumulator_arguments, span),
    offsetof(spreadAccumulator_arguments, radii),
    offsetof(spreadAccumulator_arguments, counts),
    offsetof(spreadAccumulator_arguments, votes)}};
