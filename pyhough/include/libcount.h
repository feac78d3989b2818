/* libcount.cubin's constants and launchers. `make generate` writes this file from cuda/. */
#pragma once

#include "launch.h"
#include "structs.h"

#define kWarp 32
#define kMaxSide 32768
#define kMaxPixels 268435456
#define kAllLanes 4294967295
#define kRounder 12582912
#define kChunk 16
#define kCountThreads 512
#define kChunksPerLane 4
#define kPieceBytes 2048
#define kAxisBytes 16

typedef struct {
    int64_t length;
    int64_t stride;
} PyhoughAxis;

/* Launch: (full / n, n) of kCountThreads; under 65,536 blocks for each array. Needs:
   `progress` at 0, as it leaves it, unless an array has one block; piecesPerRow =
   (rowBytes + 15) / kPieceBytes. */
static inline CUresult launch_countRows8(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr data, int64_t strideArray, int64_t pitch,
    int64_t rowBytes, uint32_t piecesPerRow, uint32_t pieces, uint32_t sign,
    uint64_t repeats, /* u64* */ CUdeviceptr progress, /* u64* */ CUdeviceptr total) {
    void* params[] = {
        &data, &strideArray, &pitch, &rowBytes, &piecesPerRow, &pieces, &sign, &repeats,
        &progress, &total};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr data; int64_t strideArray; int64_t pitch; int64_t rowBytes;
    uint32_t piecesPerRow; uint32_t pieces; uint32_t sign; uint64_t repeats;
    CUdeviceptr progress; CUdeviceptr total;
} countRows8_arguments;
static const PyhoughKernel countRows8_kernel = {
    "libcount", "countRows8", 0, sizeof(countRows8_arguments), 10, {
    offsetof(countRows8_arguments, data), offsetof(countRows8_arguments, strideArray),
    offsetof(countRows8_arguments, pitch), offsetof(countRows8_arguments, rowBytes),
    offsetof(countRows8_arguments, piecesPerRow),
    offsetof(countRows8_arguments, pieces), offsetof(countRows8_arguments, sign),
    offsetof(countRows8_arguments, repeats), offsetof(countRows8_arguments, progress),
    offsetof(countRows8_arguments, total)}};

/* Launch: (full / n, n) of kCountThreads; under 65,536 blocks for each array. Needs:
   `progress` at 0, as it leaves it, unless an array has one block; piecesPerRow =
   (rowBytes + 15) / kPieceBytes. */
static inline CUresult launch_countRows16(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr data, int64_t strideArray, int64_t pitch,
    int64_t rowBytes, uint32_t piecesPerRow, uint32_t pieces, uint32_t sign,
    uint64_t repeats, /* u64* */ CUdeviceptr progress, /* u64* */ CUdeviceptr total) {
    void* params[] = {
        &data, &strideArray, &pitch, &rowBytes, &piecesPerRow, &pieces, &sign, &repeats,
        &progress, &total};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr data; int64_t strideArray; int64_t pitch; int64_t rowBytes;
    uint32_t piecesPerRow; uint32_t pieces; uint32_t sign; uint64_t repeats;
    CUdeviceptr progress; CUdeviceptr total;
} countRows16_arguments;
static const PyhoughKernel countRows16_kernel = {
    "libcount", "countRows16", 0, sizeof(countRows16_arguments), 10, {
    offsetof(countRows16_arguments, data), offsetof(countRows16_arguments, strideArray),
    offsetof(countRows16_arguments, pitch), offsetof(countRows16_arguments, rowBytes),
    offsetof(countRows16_arguments, piecesPerRow),
    offsetof(countRows16_arguments, pieces), offsetof(countRows16_arguments, sign),
    offsetof(countRows16_arguments, repeats), offsetof(countRows16_arguments, progress),
    offsetof(countRows16_arguments, total)}};

/* Launch: (full / n, n) of kCountThreads; under 65,536 blocks for each array. Needs:
   `progress` at 0, as it leaves it, unless an array has one block; piecesPerRow =
   (rowBytes + 15) / kPieceBytes. */
static inline CUresult launch_countRows32(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr data, int64_t strideArray, int64_t pitch,
    int64_t rowBytes, uint32_t piecesPerRow, uint32_t pieces, uint32_t sign,
    uint64_t repeats, /* u64* */ CUdeviceptr progress, /* u64* */ CUdeviceptr total) {
    void* params[] = {
        &data, &strideArray, &pitch, &rowBytes, &piecesPerRow, &pieces, &sign, &repeats,
        &progress, &total};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr data; int64_t strideArray; int64_t pitch; int64_t rowBytes;
    uint32_t piecesPerRow; uint32_t pieces; uint32_t sign; uint64_t repeats;
    CUdeviceptr progress; CUdeviceptr total;
} countRows32_arguments;
static const PyhoughKernel countRows32_kernel = {
    "libcount", "countRows32", 0, sizeof(countRows32_arguments), 10, {
    offsetof(countRows32_arguments, data), offsetof(countRows32_arguments, strideArray),
    offsetof(countRows32_arguments, pitch), offsetof(countRows32_arguments, rowBytes),
    offsetof(countRows32_arguments, piecesPerRow),
    offsetof(countRows32_arguments, pieces), offsetof(countRows32_arguments, sign),
    offsetof(countRows32_arguments, repeats), offsetof(countRows32_arguments, progress),
    offsetof(countRows32_arguments, total)}};

/* Launch: (full / n, n) of kCountThreads; under 65,536 blocks for each array. Needs:
   `progress` at 0, as it leaves it, unless an array has one block; piecesPerRow =
   (rowBytes + 15) / kPieceBytes. */
static inline CUresult launch_countRows64(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr data, int64_t strideArray, int64_t pitch,
    int64_t rowBytes, uint32_t piecesPerRow, uint32_t pieces, uint32_t sign,
    uint64_t repeats, /* u64* */ CUdeviceptr progress, /* u64* */ CUdeviceptr total) {
    void* params[] = {
        &data, &strideArray, &pitch, &rowBytes, &piecesPerRow, &pieces, &sign, &repeats,
        &progress, &total};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr data; int64_t strideArray; int64_t pitch; int64_t rowBytes;
    uint32_t piecesPerRow; uint32_t pieces; uint32_t sign; uint64_t repeats;
    CUdeviceptr progress; CUdeviceptr total;
} countRows64_arguments;
static const PyhoughKernel countRows64_kernel = {
    "libcount", "countRows64", 0, sizeof(countRows64_arguments), 10, {
    offsetof(countRows64_arguments, data), offsetof(countRows64_arguments, strideArray),
    offsetof(countRows64_arguments, pitch), offsetof(countRows64_arguments, rowBytes),
    offsetof(countRows64_arguments, piecesPerRow),
    offsetof(countRows64_arguments, pieces), offsetof(countRows64_arguments, sign),
    offsetof(countRows64_arguments, repeats), offsetof(countRows64_arguments, progress),
    offsetof(countRows64_arguments, total)}};

/* Launch: (full / n, n) of kCountThreads; under 65,536 blocks for each array. Needs:
   `progress` at 0, as it leaves it, unless an array has one block; an Axis for each
   dimension, and one at least. */
static inline CUresult launch_countStrided(
    CUfunction function, PyhoughLaunch launch,
    /* const u8* */ CUdeviceptr data, int64_t strideArray,
    /* const Axis* */ CUdeviceptr axes, uint32_t axisCount, uint64_t elements,
    uint32_t size, uint32_t isFloat, uint64_t repeats, /* u64* */ CUdeviceptr progress,
    /* u64* */ CUdeviceptr total) {
    void* params[] = {
        &data, &strideArray, &axes, &axisCount, &elements, &size, &isFloat, &repeats,
        &progress, &total};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    CUdeviceptr data; int64_t strideArray; CUdeviceptr axes; uint32_t axisCount;
    uint64_t elements; uint32_t size; uint32_t isFloat; uint64_t repeats;
    CUdeviceptr progress; CUdeviceptr total;
} countStrided_arguments;
static const PyhoughKernel countStrided_kernel = {
    "libcount", "countStrided", 0, sizeof(countStrided_arguments), 10, {
    offsetof(countStrided_arguments, data),
    offsetof(countStrided_arguments, strideArray),
    offsetof(countStrided_arguments, axes), offsetof(countStrided_arguments, axisCount),
    offsetof(countStrided_arguments, elements), offsetof(countStrided_arguments, size),
    offsetof(countStrided_arguments, isFloat),
    offsetof(countStrided_arguments, repeats),
    offsetof(countStrided_arguments, progress), offsetof(countStrided_arguments, total)}};
