// Signed maps and labels, where each pixel looks for one that is unlike itself.
//
// One search still serves for all. A pixel's own run of its line gives right values. What lies past
// the run's ends is farther away than the ends themselves, and so can do no harm: the result is the
// nearer of the search and those ends.
#pragma once

#include "axes.cuh"
#include "rows.cuh"

DEVICE u32 withSign(float distance, bool isNegative) {
    return __float_as_uint(isNegative ? -distance : distance);
}

DEVICE u32 resultOf(int squared, bool asSquare, int marks, bool isSet, bool sitesAreZero) {
    if (marks == kMarksOtherLabel && !isSet) squared = 0;
    if (asSquare) return squared >= SquarePixels::kNoSite ? ~0u : squared;
    return withSign(rootOf(squared), marks == kMarksCrossing && isSet != sitesAreZero);
}

// What is known of 32 pixels of a row.
struct __align__(16) RowWord {
    u32 changes, nonzero;
    int toEarlier, toLater;  // from its first pixel back to a change, and from its last on to one

    DEVICE u32 gaps() const { return min(toEarlier, int(kFar)) | min(toLater, int(kFar)) << 16; }
};

constexpr int kRowWordSize = sizeof(RowWord);

template <class Bits>
DEVICE void markRow(const Voxels& image, int y, int width, int marks, RowWord* words) {
    const u8* row = image.line(y);
    auto at = [&](int x) {
        return *reinterpret_cast<const Bits*>(row + clamp(x, 0, width - 1) * image.strideAlong);
    };
#pragma unroll 4
    for (int left = kWarp * warpIndex(); left < width; left += blockDim.x) {
        const Bits here = at(left + laneIndex()), before = at(left + laneIndex() - 1);
        const u32 changes = __ballot_sync(kAllLanes, isMarked(here, before, marks, image.isFloat));
        const u32 nonzero = __ballot_sync(kAllLanes, isNonzero(here, image.isFloat));
        if (laneIndex() == 0)
            words[left / kWarp].changes = changes, words[left / kWarp].nonzero = nonzero;
    }
}

// One warp sets the words' ways to the changes beyond them, from both ends at once.
DEVICE void linkRow(RowWord* words, int count) {
    constexpr int kNone = 1 << 20;
    int earlier = -kNone, later = kNone;
    for (int from = 0; from < count; from += kWarp) {
        const int up = from + laneIndex(), down = count - 1 - up;
        const u32 ofUp = up < count ? words[up].changes : 0;
        const u32 ofDown = up < count ? words[down].changes : 0;
        const int last = kBand * up + 31 - __clz(ofUp), first = kBand * down + __ffs(ofDown) - 1;
        const u32 haveUp = __ballot_sync(kAllLanes, ofUp);
        const u32 haveDown = __ballot_sync(kAllLanes, ofDown);
        auto nearestOf = [](u32 lanes, int place, int otherwise) {
            const int found = __shfl_sync(kAllLanes, place, 31 - __clz(lanes));
            return lanes ? found : otherwise;
        };
        const u32 before = (1u << laneIndex()) - 1;
        const int toEarlier = kBand * up - nearestOf(haveUp & before, last, earlier);
        const int toLater = nearestOf(haveDown & before, first, later) - (kBand * down + 31);
        if (up < count) words[up].toEarlier = toEarlier, words[down].toLater = toLater;
        earlier = nearestOf(haveUp, last, earlier), later = nearestOf(haveDown, first, later);
    }
}

// An image in square pixels, with no indices. A block owns a row, as in distanceRows, and finds the
// changes along it itself.
// Launch: (h, n) of 32 x (w / 1024); 4 x columns + columns / 2 shared.
// Needs: packAxis's words of the changes down each column, and their gaps; nwh distances.
KERNEL __launch_bounds__(1024, 1)
    distanceRowsSided(const u32* __restrict__ sites, const u32* __restrict__ gaps, u32 columns,
                      const u8* source, AxisLines rows, u32 sitesAreZero, u32 squared,
                      u32* __restrict__ distances) {
    __shared__ u16 anchors[kMaxSide / kSpan + 1];
    const int width = rows.length, marks = rows.marks;
    const int y = blockIdx.x, quads = (width + 3) / 4, spans = spansOf(width);
    const int warp = __shfl_sync(kAllLanes, warpIndex(), 0), warps = blockDim.x / kWarp;
    const Envelope<SquarePixels> row = {dynamicShared<Quad<int>>(), width / 2};
    RowWord* words = reinterpret_cast<RowWord*>(row.f + columns / 4);
    const Voxels image = {source + blockIdx.y * rows.strideImage,
                          rows.strideOuter,
                          0,
                          rows.strideAlong,
                          1,
                          rows.size,
                          rows.isFloat};
    withBits(rows.size, [&](auto zero) { markRow<decltype(zero)>(image, y, width, marks, words); });

    const u64 before = u64(blockIdx.y) * ((gridDim.x + kBand - 1) / kBand) * columns;
    loadRow<true>(row, SquarePixels(), sites + before, gaps + before, columns, width, y);
    if (threadIdx.x == 0) anchors[0] = 0, anchors[spans] = quads - 1;
    __syncthreads();

    if (warp == warps - 1) linkRow(words, columns / kBand);
    row.placeAllAnchors(anchors, width, warp, warps);
    u32* out = distances + (u64(blockIdx.y) * gridDim.x + y) * width;
    for (int span = warp; span < spans; span += warps)
        row.solveSpan<false>(anchors, span, width, [&](int x, auto best) {
            const RowWord word = words[x / kBand];
            const Reach end(word.changes, word.gaps(), laneIndex(), true);
            out[x] = resultOf(min(row.squareOf(best, x), SquarePixels().rise(end.distance())),
                              squared, marks, word.nonzero >> laneIndex() & 1, sitesAreZero);
        });
}
