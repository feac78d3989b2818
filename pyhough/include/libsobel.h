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
typedef struct {
    CUdeviceptr rgb; int64_t strideImage; int64_t pitch; CUdeviceptr gray;
    int32_t width; uint32_t weights;
} toGray_arguments;
static const PyhoughKernel toGray_kernel = {
    "libsobel", "toGray", 0, sizeof(toGray_arguments), 6, {
    offsetof(toGray_arguments, rgb), offsetof(toGray_arguments, strideImage),
    offsetof(toGray_arguments, pitch), offsetof(toGray_arguments, gray),
    offsetof(toGray_arguments, width), offsetof(toGray_arguments, weights)}};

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
typedef struct {
    CUdeviceptr image; int64_t strideImage; int64_t pitch; CUdeviceptr out;
    CUdeviceptr outY; int32_t width; int32_t height; int32_t stripRows; float limit;
} gradientsOfGray_arguments;
static const PyhoughKernel gradientsOfGray_kernel = {
    "libsobel", "gradientsOfGray", 0, sizeof(gradientsOfGray_arguments), 9, {
    offsetof(gradientsOfGray_arguments, image),
    offsetof(gradientsOfGray_arguments, strideImage),
    offsetof(gradientsOfGray_arguments, pitch),
    offsetof(gradientsOfGray_arguments, out), offsetof(gradientsOfGray_arguments, outY),
    offsetof(gradientsOfGray_arguments, width),
    offsetof(gradientsOfGray_arguments, height),
    offsetof(gradientsOfGray_arguments, stripRows),
    offsetof(gradientsOfGray_arguments, limit)}};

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
typedef struct {
    CUdeviceptr image; int64_t strideImage; int64_t pitch; CUdeviceptr out;
    CUdeviceptr outY; int32_t width; int32_t height; int32_t stripRows; float limit;
} gradientsOfRgb_arguments;
static const PyhoughKernel gradientsOfRgb_kernel = {
    "libsobel", "gradientsOfRgb", 0, sizeof(gradientsOfRgb_arguments), 9, {
    offsetof(gradientsOfRgb_arguments, image),
    offsetof(gradientsOfRgb_arguments, strideImage),
    offsetof(gradientsOfRgb_arguments, pitch), offsetof(gradientsOfRgb_arguments, out),
    offsetof(gradientsOfRgb_arguments, outY), offsetof(gradientsOfRgb_arguments, width),
    offsetof(gradientsOfRgb_arguments, height),
    offsetof(gradientsOfRgb_arguments, stripRows),
    offsetof(gradientsOfRgb_arguments, limit)}};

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
typedef struct {
    CUdeviceptr image; int64_t strideImage; int64_t pitch; CUdeviceptr out;
    CUdeviceptr outY; int32_t width; int32_t height; int32_t stripRows; float limit;
} magnitudeOfGray_arguments;
static const PyhoughKernel magnitudeOfGray_kernel = {
    "libsobel", "magnitudeOfGray", 0, sizeof(magnitudeOfGray_arguments), 9, {
    offsetof(magnitudeOfGray_arguments, image),
    offsetof(magnitudeOfGray_arguments, strideImage),
    offsetof(magnitudeOfGray_arguments, pitch),
    offsetof(magnitudeOfGray_arguments, out), offsetof(magnitudeOfGray_arguments, outY),
    offsetof(magnitudeOfGray_arguments, width),
    offsetof(magnitudeOfGray_arguments, height),
    offsetof(magnitudeOfGray_arguments, stripRows),
    offsetof(magnitudeOfGray_arguments, limit)}};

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
typedef struct {
    CUdeviceptr image; int64_t strideImage; int64_t pitch; CUdeviceptr out;
    CUdeviceptr outY; int32_t width; int32_t height; int32_t stripRows; float limit;
} magnitudeOfRgb_arguments;
static const PyhoughKernel magnitudeOfRgb_kernel = {
    "libsobel", "magnitudeOfRgb", 0, sizeof(magnitudeOfRgb_arguments), 9, {
    offsetof(magnitudeOfRgb_arguments, image),
    offsetof(magnitudeOfRgb_arguments, strideImage),
    offsetof(magnitudeOfRgb_arguments, pitch), offsetof(magnitudeOfRgb_arguments, out),
    offsetof(magnitudeOfRgb_arguments, outY), offsetof(magnitudeOfRgb_arguments, width),
    offsetof(magnitudeOfRgb_arguments, height),
    offsetof(magnitudeOfRgb_arguments, stripRows),
    offsetof(magnitudeOfRgb_arguments, limit)}};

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
typedef struct {
    CUdeviceptr image; int64_t strideImage; int64_t pitch; CUdeviceptr out;
    CUdeviceptr outY; int32_t width; int32_t height; int32_t stripRows; float limit;
} classicOfGray_arguments;
static const PyhoughKernel classicOfGray_kernel = {
    "libsobel", "classicOfGray", 0, sizeof(classicOfGray_arguments), 9, {
    offsetof(classicOfGray_arguments, image),
    offsetof(classicOfGray_arguments, strideImage),
    offsetof(classicOfGray_arguments, pitch), offsetof(classicOfGray_arguments, out),
    offsetof(classicOfGray_arguments, outY), offsetof(classicOfGray_arguments, width),
    offsetof(classicOfGray_arguments, height),
    offsetof(classicOfGray_arguments, stripRows),
    offsetof(classicOfGray_arguments, limit)}};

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
typedef struct {
    CUdeviceptr image; int64_t strideImage; int64_t pitch; CUdeviceptr out;
    CUdeviceptr outY; int32_t width; int32_t height; int32_t stripRows; float limit;
} classicOfRgb_arguments;
static const PyhoughKernel classicOfRgb_kernel = {
    "libsobel", "classicOfRgb", 0, sizeof(classicOfRgb_arguments), 9, {
    offsetof(classicOfRgb_arguments, image),
    offsetof(classicOfRgb_arguments, strideImage),
    offsetof(classicOfRgb_arguments, pitch), offsetof(classicOfRgb_arguments, out),
    offsetof(classicOfRgb_arguments, outY), offsetof(classicOfRgb_arguments, width),
    offsetof(classicOfRgb_arguments, height),
    offsetof(classicOfRgb_arguments, stripRows), offsetof(classicOfRgb_arguments, limit)}};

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
typedef struct {
    CUdeviceptr image; int64_t strideImage; int64_t pitch; CUdeviceptr out;
    CUdeviceptr outY; int32_t width; int32_t height; int32_t stripRows; float limit;
} edgesOfGray_arguments;
static const PyhoughKernel edgesOfGray_kernel = {
    "libsobel", "edgesOfGray", 0, sizeof(edgesOfGray_arguments), 9, {
    offsetof(edgesOfGray_arguments, image),
    offsetof(edgesOfGray_arguments, strideImage),
    offsetof(edgesOfGray_arguments, pitch), offsetof(edgesOfGray_arguments, out),
    offsetof(edgesOfGray_arguments, outY), offsetof(edgesOfGray_arguments, width),
    offsetof(edgesOfGray_arguments, height), offsetof(edgesOfGray_arguments, stripRows),
    offsetof(edgesOfGray_arguments, limit)}};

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
typedef struct {
    CUdeviceptr image; int64_t strideImage; int64_t pitch; CUdeviceptr out;
    CUdeviceptr outY; int32_t width; int32_t height; int32_t stripRows; float limit;
} edgesOfRgb_arguments;
static const PyhoughKernel edgesOfRgb_kernel = {
    "libsobel", "edgesOfRgb", 0, sizeof(edgesOfRgb_arguments), 9, {
    offsetof(edgesOfRgb_arguments, image), offsetof(edgesOfRgb_arguments, strideImage),
    offsetof(edgesOfRgb_arguments, pitch), offsetof(edgesOfRgb_arguments, out),
    offsetof(edgesOfRgb_arguments, outY), offsetof(edgesOfRgb_arguments, width),
    offsetof(edgesOfRgb_arguments, height), offsetof(edgesOfRgb_arguments, stripRows),
    offsetof(edgesOfRgb_arguments, limit)}};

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
typedef struct {
    CUdeviceptr gray; int64_t strideImage; int64_t pitch; CUdeviceptr outX;
    CUdeviceptr outY; int32_t width; int32_t height; int32_t stripRows;
    int32_t aperture; uint32_t reflects;
} sizedGradients_arguments;
static const PyhoughKernel sizedGradients_kernel = {
    "libsobel", "sizedGradients", 0, sizeof(sizedGradients_arguments), 10, {
    offsetof(sizedGradients_arguments, gray),
    offsetof(sizedGradients_arguments, strideImage),
    offsetof(sizedGradients_arguments, pitch), offsetof(sizedGradients_arguments, outX),
    offsetof(sizedGradients_arguments, outY), offsetof(sizedGradients_arguments, width),
    offsetof(sizedGradients_arguments, height),
    offsetof(sizedGradients_arguments, stripRows),
    offsetof(sizedGradients_arguments, aperture),
    offsetof(sizedGradients_arguments, reflects)}};

/* Launch: (w / 128, h, n) of 128. Needs: elements aligned to their size; nwh floats out. */
static inline CUresult launch_exactMagnitude(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr source, PyhoughImageLayout image,
    /* float* */ CUdeviceptr magnitude) {
    void* params[] = {
        &source, &image, &magnitude};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr source; PyhoughImageLayout image; CUdeviceptr magnitude;
} exactMagnitude_arguments;
static const PyhoughKernel exactMagnitude_kernel = {
    "libsobel", "exactMagnitude", 0, sizeof(exactMagnitude_arguments), 3, {
    offsetof(exactMagnitude_arguments, source),
    offsetof(exactMagnitude_arguments, image),
    offsetof(exactMagnitude_arguments, magnitude)}};
