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
#define kRuns 256
#define kShortestRun 3
#define kTokens 385
#define kPaethFilter 4
#define kAdlerModulus 65521
#define kTokenCodeBytes 8
#define kTokenTallyBytes 1560

typedef struct {
    uint32_t bits;
    uint32_t length;
} PyhoughTokenCode;

typedef struct {
    uint64_t sum;
    uint64_t weightedSum;
    uint32_t counts[385];
} PyhoughTokenTally;

/* Launch: (w / 256, h) of 256. Needs: 8-bit RGB; a byte of ink for each pixel, and three
   bytes of colour for each ink; h rows of 1 + 3w bytes out. */
static inline CUresult launch_paintAndFilter(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr source, PyhoughImageLayout image,
    /* const u8* */ CUdeviceptr inks, PyhoughImageLayout layer,
    /* const u8* */ CUdeviceptr colours, /* u8* */ CUdeviceptr filtered) {
    void* params[] = {
        &source, &image, &inks, &layer, &colours, &filtered};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr source; PyhoughImageLayout image; CUdeviceptr inks;
    PyhoughImageLayout layer; CUdeviceptr colours; CUdeviceptr filtered;
} paintAndFilter_arguments;
static const PyhoughKernel paintAndFilter_kernel = {
    "liboverlay", "paintAndFilter", 0, sizeof(paintAndFilter_arguments), 6, {
    offsetof(paintAndFilter_arguments, source),
    offsetof(paintAndFilter_arguments, image), offsetof(paintAndFilter_arguments, inks),
    offsetof(paintAndFilter_arguments, layer),
    offsetof(paintAndFilter_arguments, colours),
    offsetof(paintAndFilter_arguments, filtered)}};

/* Launch: size / (kCodeThreads x kPartBytes) of kCodeThreads. Needs: a zeroed tally. */
static inline CUresult launch_countTokens(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr bytes, uint32_t size,
    /* TokenTally* */ CUdeviceptr tally) {
    void* params[] = {
        &bytes, &size, &tally};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr bytes; uint32_t size; CUdeviceptr tally;
} countTokens_arguments;
static const PyhoughKernel countTokens_kernel = {
    "liboverlay", "countTokens", 0, sizeof(countTokens_arguments), 3, {
    offsetof(countTokens_arguments, bytes), offsetof(countTokens_arguments, size),
    offsetof(countTokens_arguments, tally)}};

/* Launch: the same as countTokens. Needs: kTokens codes; a length out for each block, in
   bits. */
static inline CUresult launch_measureTokens(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr bytes, uint32_t size,
    /* const TokenCode* */ CUdeviceptr codes, /* u32* */ CUdeviceptr lengths) {
    void* params[] = {
        &bytes, &size, &codes, &lengths};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr bytes; uint32_t size; CUdeviceptr codes; CUdeviceptr lengths;
} measureTokens_arguments;
static const PyhoughKernel measureTokens_kernel = {
    "liboverlay", "measureTokens", 0, sizeof(measureTokens_arguments), 4, {
    offsetof(measureTokens_arguments, bytes), offsetof(measureTokens_arguments, size),
    offsetof(measureTokens_arguments, codes), offsetof(measureTokens_arguments, lengths)}};

/* Launch: the same as countTokens. Needs: for each block, the bit at which it starts; a
   zeroed stream. */
static inline CUresult launch_writeTokens(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr bytes, uint32_t size,
    /* const TokenCode* */ CUdeviceptr codes, /* const u64* */ CUdeviceptr starts,
    /* u32* */ CUdeviceptr stream) {
    void* params[] = {
        &bytes, &size, &codes, &starts, &stream};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr bytes; uint32_t size; CUdeviceptr codes; CUdeviceptr starts;
    CUdeviceptr stream;
} writeTokens_arguments;
static const PyhoughKernel writeTokens_kernel = {
    "liboverlay", "writeTokens", 0, sizeof(writeTokens_arguments), 5, {
    offsetof(writeTokens_arguments, bytes), offsetof(writeTokens_arguments, size),
    offsetof(writeTokens_arguments, codes), offsetof(writeTokens_arguments, starts),
    offsetof(writeTokens_arguments, stream)}};
