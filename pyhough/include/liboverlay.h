/* liboverlay.cubin's constants and launchers. `make generate` writes this file from cuda/. */
#pragma once

#include "launch.h"
#include "structs.h"

#define kWarp 32
#define kMaxSide 32768
#define kMaxPixels 268435456
#define kAllLanes 4294967295
#define kRounder 12582912
#define kCodeThreads 128
#define kPartBytes 128
#define kPaethFilter 4
#define kEnd 256
#define kSymbols 284
#define kShortestRun 3
#define kLongestCode 15
#define kFixedHeaderBits 90
#define kHeaderBits 1234
#define kAdlerModulus 65521
#define kCodingBytes 3424
#define kPackedBytes 4

/* Launch: a block of any size for each segment. Needs: x0, y0, x1 and y1 of each, under
   46,000 apart; wh inks out. */
static inline CUresult launch_drawSegments(
    CUfunction function, PyhoughLaunch launch,
    /* const i32* */ CUdeviceptr ends, int32_t ink, int32_t pen, int32_t width,
    int32_t height, /* u8* */ CUdeviceptr inks) {
    void* params[] = {
        &ends, &ink, &pen, &width, &height, &inks};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr ends; int32_t ink; int32_t pen; int32_t width; int32_t height;
    CUdeviceptr inks;
} drawSegments_arguments;
static const PyhoughKernel drawSegments_kernel = {
    "liboverlay", "drawSegments", 0, sizeof(drawSegments_arguments), 6, {
    offsetof(drawSegments_arguments, ends), offsetof(drawSegments_arguments, ink),
    offsetof(drawSegments_arguments, pen), offsetof(drawSegments_arguments, width),
    offsetof(drawSegments_arguments, height), offsetof(drawSegments_arguments, inks)}};

/* Launch: (w / 256, h) of 256. Needs: 8-bit RGB; wh inks; three bytes of colour for each
   ink; h rows of 1 + 3w bytes out. */
static inline CUresult launch_paintAndFilter(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr source, PyhoughImageLayout image,
    /* const u8* */ CUdeviceptr inks, /* const u8* */ CUdeviceptr colours,
    /* u8* */ CUdeviceptr filtered) {
    void* params[] = {
        &source, &image, &inks, &colours, &filtered};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr source; PyhoughImageLayout image; CUdeviceptr inks; CUdeviceptr colours;
    CUdeviceptr filtered;
} paintAndFilter_arguments;
static const PyhoughKernel paintAndFilter_kernel = {
    "liboverlay", "paintAndFilter", 0, sizeof(paintAndFilter_arguments), 5, {
    offsetof(paintAndFilter_arguments, source),
    offsetof(paintAndFilter_arguments, image), offsetof(paintAndFilter_arguments, inks),
    offsetof(paintAndFilter_arguments, colours),
    offsetof(paintAndFilter_arguments, filtered)}};

/* Launch: size / (kCodeThreads x kPartBytes) of kCodeThreads. Needs: a zeroed Coding. */
static inline CUresult launch_countTokens(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr bytes, uint32_t size, /* Coding* */ CUdeviceptr coding) {
    void* params[] = {
        &bytes, &size, &coding};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr bytes; uint32_t size; CUdeviceptr coding;
} countTokens_arguments;
static const PyhoughKernel countTokens_kernel = {
    "liboverlay", "countTokens", 0, sizeof(countTokens_arguments), 3, {
    offsetof(countTokens_arguments, bytes), offsetof(countTokens_arguments, size),
    offsetof(countTokens_arguments, coding)}};

/* Launch: 1 of kWarp. Needs: what countTokens left; a zeroed result. */
static inline CUresult launch_chooseCodes(
    CUfunction function, PyhoughLaunch launch,
    uint32_t size, /* Coding* */ CUdeviceptr coding, /* Packed* */ CUdeviceptr packed) {
    void* params[] = {
        &size, &coding, &packed};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    uint32_t size; CUdeviceptr coding; CUdeviceptr packed;
} chooseCodes_arguments;
static const PyhoughKernel chooseCodes_kernel = {
    "liboverlay", "chooseCodes", 0, sizeof(chooseCodes_arguments), 3, {
    offsetof(chooseCodes_arguments, size), offsetof(chooseCodes_arguments, coding),
    offsetof(chooseCodes_arguments, packed)}};

/* Launch: the same as countTokens. Needs: what chooseCodes left; a span out for each
   block, which gets its length in bits. */
static inline CUresult launch_measureTokens(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr bytes, uint32_t size,
    /* const Coding* */ CUdeviceptr coding, /* u64* */ CUdeviceptr spans) {
    void* params[] = {
        &bytes, &size, &coding, &spans};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr bytes; uint32_t size; CUdeviceptr coding; CUdeviceptr spans;
} measureTokens_arguments;
static const PyhoughKernel measureTokens_kernel = {
    "liboverlay", "measureTokens", 0, sizeof(measureTokens_arguments), 4, {
    offsetof(measureTokens_arguments, bytes), offsetof(measureTokens_arguments, size),
    offsetof(measureTokens_arguments, coding), offsetof(measureTokens_arguments, spans)}};

/* Launch: 1 of kWarp. Needs: what measureTokens left; `room` bytes for the stream. */
static inline CUresult launch_finishStream(
    CUfunction function, PyhoughLaunch launch,
    uint32_t size, /* const Coding* */ CUdeviceptr coding, /* u64* */ CUdeviceptr spans,
    uint32_t count, uint32_t room, /* Packed* */ CUdeviceptr packed) {
    void* params[] = {
        &size, &coding, &spans, &count, &room, &packed};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    uint32_t size; CUdeviceptr coding; CUdeviceptr spans; uint32_t count; uint32_t room;
    CUdeviceptr packed;
} finishStream_arguments;
static const PyhoughKernel finishStream_kernel = {
    "liboverlay", "finishStream", 0, sizeof(finishStream_arguments), 6, {
    offsetof(finishStream_arguments, size), offsetof(finishStream_arguments, coding),
    offsetof(finishStream_arguments, spans), offsetof(finishStream_arguments, count),
    offsetof(finishStream_arguments, room), offsetof(finishStream_arguments, packed)}};

/* Launch: the same as countTokens. Needs: what finishStream left. */
static inline CUresult launch_writeTokens(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr bytes, uint32_t size,
    /* const Coding* */ CUdeviceptr coding, /* const u64* */ CUdeviceptr spans,
    /* Packed* */ CUdeviceptr packed) {
    void* params[] = {
        &bytes, &size, &coding, &spans, &packed};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr bytes; uint32_t size; CUdeviceptr coding; CUdeviceptr spans;
    CUdeviceptr packed;
} writeTokens_arguments;
static const PyhoughKernel writeTokens_kernel = {
    "liboverlay", "writeTokens", 0, sizeof(writeTokens_arguments), 5, {
    offsetof(writeTokens_arguments, bytes), offsetof(writeTokens_arguments, size),
    offsetof(writeTokens_arguments, coding), offsetof(writeTokens_arguments, spans),
    offsetof(writeTokens_arguments, packed)}};
