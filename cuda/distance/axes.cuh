// Words of 32 voxels along any axis of a volume, as packColumns makes them for an image's columns.
//
// The volume is seen as lines of `length` voxels along that axis. Line a x inner + b is at a on the
// outer of the other two axes, and at b on the inner one.
#pragma once

#include "../common/elements.cuh"
#include "columns.cuh"

// What a bit marks: a site, or a voxel that differs from the one before it.
constexpr int kMarksNonzero = 0, kMarksZero = 1, kMarksCrossing = 2, kMarksOtherLabel = 3;

// A stack of volumes, as lines along one axis.
// The host shares this struct.
struct AxisLines {
    i64 strideImage, strideOuter, strideInner, strideAlong;  // in bytes
    u32 inner, lines;
    i32 length;
    u32 size, isFloat;  // of an element
    i32 marks;
};

// One of the caller's volumes.
struct Voxels {
    const u8* __restrict__ first;
    i64 strideOuter, strideInner, strideAlong;
    u32 inner, size, isFloat;

    DEVICE static Voxels of(const u8* source, u64 image, const AxisLines& axis) {
        return {source + image * axis.strideImage,
                axis.strideOuter,
                axis.strideInner,
                axis.strideAlong,
                axis.inner,
                axis.size,
                axis.isFloat};
    }

    DEVICE const u8* line(u32 number) const {
        return first + number / inner * strideOuter + number % inner * strideInner;
    }
};

template <class Bits>
DEVICE bool isMarked(Bits here, Bits before, int marks, bool isFloat) {
    if (marks == kMarksOtherLabel) return here != before;
    return isNonzero(here, isFloat) !=
           (marks == kMarksCrossing ? isNonzero(before, isFloat) : marks == kMarksZero);
}

// A thread owns a word, so that a warp reads adjacent lines.
template <class Bits>
DEVICE void packAcross(const Voxels& voxels, u32 lines, int length, u32 columns, int marks,
                       u32* words) {
    const u32 line = globalThread();
    if (line >= columns) return;
    const int top = blockIdx.y * kBand, rows = line < lines ? min(kBand, length - top) : 0;
    const u8* first = voxels.line(min(line, lines - 1)) + top * voxels.strideAlong;
    auto at = [&](int row) {
        return *reinterpret_cast<const Bits*>(first + row * voxels.strideAlong);
    };
    Bits before = at(top > 0 && marks >= kMarksCrossing ? -1 : 0);
    u32 word = 0;
#pragma unroll 16
    for (int row = 0; row < rows; row++) {
        const Bits here = at(row);
        word |= u32(isMarked(here, before, marks, voxels.isFloat)) << row, before = here;
    }
    words[blockIdx.y * columns + line] = line < lines ? word : 0;
}

// A warp owns the words of 32 lines, and reads along each in turn.
template <class Bits>
DEVICE void packAlong(const Voxels& voxels, u32 lines, int length, u32 columns, int marks,
                      u32* words) {
    const u32 line = globalThread();
    if (line >= columns) return;
    const int place = blockIdx.y * kBand + laneIndex();
    const i64 own = voxels.line(min(line, lines - 1)) - voxels.first;
    const u8* here = voxels.first + min(place, length - 1) * voxels.strideAlong;
    const u8* before = voxels.first + clamp(place - 1, 0, length - 1) * voxels.strideAlong;
    u32 word = 0;
#pragma unroll 8
    for (u32 lane = 0; lane < kWarp; lane++) {
        const i64 start = __shfl_sync(kAllLanes, own, lane);
        const bool marked =
            isMarked(*reinterpret_cast<const Bits*>(here + start),
                     *reinterpret_cast<const Bits*>(before + start), marks, voxels.isFloat);
        const u32 bits = __ballot_sync(kAllLanes, marked && place < length);
        if (lane == laneIndex()) word = bits;
    }
    words[blockIdx.y * columns + line] = line < lines ? word : 0;
}

// Launch: (columns / 128, bands, n) of 128.
// Needs: columns = lines rounded up to a multiple of 32, and bands = length / 32; words of
// [n][bands][columns]; elements aligned to their size.
KERNEL __launch_bounds__(128) packAxis(const u8* source, AxisLines axis, u32 columns, u32* words) {
    const Voxels voxels = Voxels::of(source, blockIdx.z, axis);
    words += u64(blockIdx.z) * gridDim.y * columns;
    const bool liesAlong = axis.length > kBand / 2 && axis.strideAlong * axis.strideAlong <= 256;
    auto pack = [&](auto zero) {
        if (liesAlong)
            return packAlong<decltype(zero)>(voxels, axis.lines, axis.length, columns, axis.marks,
                                             words);
        packAcross<decltype(zero)>(voxels, axis.lines, axis.length, columns, axis.marks, words);
    };
    withBits(axis.size, pack);
}

// One axis's words, and their gaps from linkBands, which a single band does without.
struct PackedAxis {
    const u32* __restrict__ words, * __restrict__ gaps;
    u32 columns;

    DEVICE PackedAxis ofImage(u64 image, int length) const {
        const u64 before = image * ((length + kBand - 1) / kBand) * columns;
        return {words ? words + before : nullptr, gaps ? gaps + before : nullptr, columns};
    }

    DEVICE Reach reach(u32 line, u32 place, bool marksChanges) const {
        const u32 at = place / kBand * columns + line;
        return {words[at], gaps ? gaps[at] : ~0u, int(place % kBand), marksChanges};
    }
};
