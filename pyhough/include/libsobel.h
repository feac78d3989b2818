/* libsobel.cubin's constants and launchers. `make generate` writes this file from cuda/. */
#pragma once

#include "launch.h"
#include "structs.h"

#define kWarp 32
#define kMaxSide 32768
#define kMaxPixels 268435456
#define kAllLanes 4294967295
#define kRounder 12582912
#define kRowsAtOnce 8
#define kChunk 16
#define kStripColumns 480
#define kHalfChunk 8
#define kScharr -1
#define kQuad 4
#define kOuterLanes 2
#define kSliderColumns 112
#define kTapReach 3
#define kTaps 7

/* Launch: ((w + 15) / 2048, h, n) of 128. Needs: nwh bytes out. */
static inline CUresult launch_toGray(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr rgb, int64_t strideImage, int64_t pitch,
    /* u8* */ CUdeviceptr gray, int32_t width, uint32_t weights) {
    void* params[] = {
        &rgb, &strideImage, &pitch, &gray, &width, &weights};
    return pyhough_launch(function, launch, params);
}

/* Launch: ((w + 15) / kStripColumns, h / stripRows, n) of 32. Needs: nwh bytes out; for
   gradients, nwh int16 in each of `out` and `outY`. Only edges reads `limit`, which is
   2040 x the threshold. Any stripRows is right, and 2 to 12 are fastest. */
static inline CUresult launch_gradientsOfGray(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr image, int64_t strideImage, int64_t pitch,
    /* u8* */ CUdeviceptr out, /* u8* */ CUdeviceptr outY, int32_t width,
    int32_t height, int32_t stripRows, float limit) {
    void* params[] = {
        &image, &strideImage, &pitch, &out, &outY, &width, &height, &stripRows, &limit};
    return pyhough_launch(function, launch, params);
}

/* Launch: ((w + 15) / kStripColumns, h / stripRows, n) of 32. Needs: nwh bytes out; for
   gradients, nwh int16 in each of `out` and `outY`. Only edges reads `limit`, which is
   2040 x the threshold. Any stripRows is right, and 2 to 12 are fastest. */
static inline CUresult launch_gradientsOfRgb(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr image, int64_t strideImage, int64_t pitch,
    /* u8* */ CUdeviceptr out, /* u8* */ CUdeviceptr outY, int32_t width,
    int32_t height, int32_t stripRows, float limit) {
    void* params[] = {
        &image, &strideImage, &pitch, &out, &outY, &width, &height, &stripRows, &limit};
    return pyhough_launch(function, launch, params);
}

/* Launch: ((w + 15) / kStripColumns, h / stripRows, n) of 32. Needs: nwh bytes out; for
   gradients, nwh int16 in each of `out` and `outY`. Only edges reads `limit`, which is
   2040 x the threshold. Any stripRows is right, and 2 to 12 are fastest. */
static inline CUresult launch_magnitudeOfGray(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr image, int64_t strideImage, int64_t pitch,
    /* u8* */ CUdeviceptr out, /* u8* */ CUdeviceptr outY, int32_t width,
    int32_t height, int32_t stripRows, float limit) {
    void* params[] = {
        &image, &strideImage, &pitch, &out, &outY, &width, &height, &stripRows, &limit};
    return pyhough_launch(function, launch, params);
}

/* Launch: ((w + 15) / kStripColumns, h / stripRows, n) of 32. Needs: nwh bytes out; for
   gradients, nwh int16 in each of `out` and `outY`. Only edges reads `limit`, which is
   2040 x the threshold. Any stripRows is right, and 2 to 12 are fastest. */
static inline CUresult launch_magnitudeOfRgb(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr image, int64_t strideImage, int64_t pitch,
    /* u8* */ CUdeviceptr out, /* u8* */ CUdeviceptr outY, int32_t width,
    int32_t height, int32_t stripRows, float limit) {
    void* params[] = {
        &image, &strideImage, &pitch, &out, &outY, &width, &height, &stripRows, &limit};
    return pyhough_launch(function, launch, params);
}

/* Launch: ((w + 15) / kStripColumns, h / stripRows, n) of 32. Needs: nwh bytes out; for
   gradients, nwh int16 in each of `out` and `outY`. Only edges reads `limit`, which is
   2040 x the threshold. Any stripRows is right, and 2 to 12 are fastest. */
static inline CUresult launch_classicOfGray(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr image, int64_t strideImage, int64_t pitch,
    /* u8* */ CUdeviceptr out, /* u8* */ CUdeviceptr outY, int32_t width,
    int32_t height, int32_t stripRows, float limit) {
    void* params[] = {
        &image, &strideImage, &pitch, &out, &outY, &width, &height, &stripRows, &limit};
    return pyhough_launch(function, launch, params);
}

/* Launch: ((w + 15) / kStripColumns, h / stripRows, n) of 32. Needs: nwh bytes out; for
   gradients, nwh int16 in each of `out` and `outY`. Only edges reads `limit`, which is
   2040 x the threshold. Any stripRows is right, and 2 to 12 are fastest. */
static inline CUresult launch_classicOfRgb(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr image, int64_t strideImage, int64_t pitch,
    /* u8* */ CUdeviceptr out, /* u8* */ CUdeviceptr outY, int32_t width,
    int32_t height, int32_t stripRows, float limit) {
    void* params[] = {
        &image, &strideImage, &pitch, &out, &outY, &width, &height, &stripRows, &limit};
    return pyhough_launch(function, launch, params);
}

/* Launch: ((w + 15) / kStripColumns, h / stripRows, n) of 32. Needs: nwh bytes out; for
   gradients, nwh int16 in each of `out` and `outY`. Only edges reads `limit`, which is
   2040 x the threshold. Any stripRows is right, and 2 to 12 are fastest. */
static inline CUresult launch_edgesOfGray(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr image, int64_t strideImage, int64_t pitch,
    /* u8* */ CUdeviceptr out, /* u8* */ CUdeviceptr outY, int32_t width,
    int32_t height, int32_t stripRows, float limit) {
    void* params[] = {
        &image, &strideImage, &pitch, &out, &outY, &width, &height, &stripRows, &limit};
    return pyhough_launch(function, launch, params);
}

/* Launch: ((w + 15) / kStripColumns, h / stripRows, n) of 32. Needs: nwh bytes out; for
   gradients, nwh int16 in each of `out` and `outY`. Only edges reads `limit`, which is
   2040 x the threshold. Any stripRows is right, and 2 to 12 are fastest. */
static inline CUresult launch_edgesOfRgb(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr image, int64_t strideImage, int64_t pitch,
    /* u8* */ CUdeviceptr out, /* u8* */ CUdeviceptr outY, int32_t width,
    int32_t height, int32_t stripRows, float limit) {
    void* params[] = {
        &image, &strideImage, &pitch, &out, &outY, &width, &height, &stripRows, &limit};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / kSliderColumns, h / stripRows, n) of 32. Needs: nwh int16 in each of `outX`
   and `outY`; int32 for an aperture of 7. */
static inline CUresult launch_sizedGradients(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr gray, int64_t strideImage, int64_t pitch,
    /* u8* */ CUdeviceptr outX, /* u8* */ CUdeviceptr outY, int32_t width,
    int32_t height, int32_t stripRows, int32_t aperture, uint32_t reflects) {
    void* params[] = {
        &gray, &strideImage, &pitch, &outX, &outY, &width, &height, &stripRows,
        &aperture, &reflects};
    return pyhough_launch(function, launch, params);
}

/* Launch: (w / 128, h, n) of 128. Needs: elements aligned to their size; nwh floats out. */
static inline CUresult launch_exactMagnitude(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr source, PyhoughImageLayout image,
    /* float* */ CUdeviceptr magnitude) {
    void* params[] = {
        &source, &image, &magnitude};
    return pyhough_launch(function, launch, params);
}
