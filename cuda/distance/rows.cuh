// From the vertical distances to the result, a row at a time.
#pragma once

#include "envelope.cuh"

constexpr int kAnchorBytes = 1024;  // static shared memory, which the row cannot have
static_assert(2 * (kMaxSide / kSpan + 1) <= kAnchorBytes);

struct Columns {
    const u32* __restrict__ sites, * __restrict__ gaps;
    u32 columns;
    i32 width, height;
};

struct Results {
    u32* distances;
    i32* indices;
    u32 squared;
};

template <class Metric, bool General>
DEVICE void writePixel(const Envelope<Metric>& row, typename Envelope<Metric>::Best best, int x,
                       int y, const Columns& in, const Results& out, Metric metric) {
    constexpr bool kSpaced = sizeof(typename Metric::Value) == 8;
    const i64 pixel = i64(y * in.width) + x;  // In 32 bits, each x would need its own address.
    if constexpr (!kSpaced) {
        const int squared = row.squareOf(best, x);
        if (General && out.squared)
            out.distances[pixel] = squared >= SquarePixels::kNoSite ? ~0u : squared;
        else
            out.distances[pixel] = __float_as_uint(rootOf(squared));
    }
    if (kSpaced || (General && out.indices)) {
        const int column = row.columnIn(best.quad, x), word = y / kBand * in.columns + column;
        const Reach g(in.sites[word], in.gaps[word], y % kBand);
        const bool none = g.distance() >= kFar;
        if constexpr (kSpaced) {
            const double dy = g.distance() * metric.spacingY, dx = (x - column) * metric.spacingX;
            out.distances[pixel] =
                __float_as_uint(none ? INFINITY : float(sqrt(dx * dx + dy * dy)));
        }
        if (out.indices) {
            out.indices[pixel] = none ? -1 : y + g.offset();
            out.indices[in.width * in.height + pixel] = none ? -1 : column;
        }
    }
}

// The block fills in f for row y, from the words of its columns.
template <bool MarksChanges, class Metric>
DEVICE void loadRow(const Envelope<Metric>& row, Metric metric, const u32* sites, const u32* gaps,
                    u32 columns, int width, int y) {
    using T = typename Metric::Value;
    const u32 band = y / kBand * columns;
#pragma unroll 2
    for (int quad = threadIdx.x; 4 * quad < width; quad += blockDim.x) {
        Words<4> words, beyond;
        setChunk(words, 0, reinterpret_cast<const uint4*>(sites + band)[quad]);
        setChunk(beyond, 0, reinterpret_cast<const uint4*>(gaps + band)[quad]);
        Quad<T> q;
#pragma unroll
        for (int i = 0; i < 4; i++) {
            const T k = 4 * quad + i - row.middle;
            const Reach reach(words.at[i], beyond.at[i], y % kBand, MarksChanges);
            q.at[i] = metric.rise(reach.distance()) + k * k;
        }
        row.f[quad] = q;
    }
}

// A block owns a row at a time, and its warps share out the anchors and then the spans.
template <class Metric, bool General>
DEVICE void transformRows(Columns in, Results out, Metric metric, Quad<typename Metric::Value>* f) {
    __shared__ u16 anchors[kMaxSide / kSpan + 1];
    const int quads = (in.width + 3) / 4, spans = spansOf(in.width);
    // The shuffle tells the compiler that a warp's lanes agree, which thins out its branches.
    const int warp = __shfl_sync(kAllLanes, warpIndex(), 0), warps = blockDim.x / kWarp;
    const Envelope<Metric> row = {f, in.width / 2};
    for (int y = blockIdx.x; y < in.height; y += gridDim.x) {
        loadRow<false>(row, metric, in.sites, in.gaps, in.columns, in.width, y);
        if (threadIdx.x == 0) anchors[0] = 0, anchors[spans] = quads - 1;
        __syncthreads();

        row.placeAllAnchors(anchors, in.width, warp, warps);
        for (int span = warp; span < spans; span += warps)
            row.template solveSpan<General>(anchors, span, in.width, [&](int x, auto best) {
                writePixel<Metric, General>(row, best, x, y, in, out, metric);
            });
        __syncthreads();
    }
}

// The general kernels also give squares and indices. f is in shared memory; or, for a row too long
// for that, in this block's part of `spill`.
#define ROW_KERNEL(name, Metric, general, ...)                                                   \
    KERNEL __launch_bounds__(1024, 1)                                                            \
        name(const u32* sites, const u32* gaps, u32 columns, i32 width, i32 height, u32 squared, \
             double spacingY, double spacingX, u8* spill, u32* distances, i32* indices) {        \
        using Q = Quad<Metric::Value>;                                                           \
        const u64 image = blockIdx.y, pixels = image * u32(width * height);                      \
        const u64 words = image * ((height + kBand - 1) / kBand * columns);                      \
        Q* f = general && spill ? reinterpret_cast<Q*>(spill) +                                  \
                                      (image * gridDim.x + blockIdx.x) * (columns / 4)           \
                                : dynamicShared<Q>();                                            \
        transformRows<Metric, general>(                                                          \
            {sites + words, gaps + words, columns, width, height},                               \
            {distances + pixels, indices ? indices + 2 * pixels : nullptr, squared},             \
            Metric{__VA_ARGS__}, f);                                                             \
    }

// Launch: (h or fewer, n) of 32 x (w / 1024); 4 x columns shared, or 8 x if spaced.
// Needs: nwh distances. The last two also take 2nwh indices, and `spill` with a row for each block
// in place of shared memory.
ROW_KERNEL(distanceRows, SquarePixels, false)
ROW_KERNEL(distanceRowsGeneral, SquarePixels, true)
ROW_KERNEL(distanceRowsSpaced, SpacedPixels, true, spacingY, spacingX)
