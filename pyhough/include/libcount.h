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
