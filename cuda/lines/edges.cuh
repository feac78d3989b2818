// From a picture to thin, oriented, sub-pixel edges, with a threshold that suits the picture.
// In all the line kernels, w and h count working pixels: those of the picture after shrinking.
#pragma once

#include "../common/edge.cuh"
#include "../common/samples.cuh"
#include "histogram.cuh"

constexpr int kFaintestEdge = 288;  // This is a ramp of 1.5 levels a pixel.
// In a grainy picture, the noise has this much of the edges' size.
constexpr int kGrainPercent = 4;
constexpr int kInkReach = 24, kShrinkRows = 4;
// Edges are sorted by their direction into buckets of one degree.
constexpr int kBucketDirections = 4, kBuckets = kDirections / kBucketDirections;

// The host shares this struct.
struct Working {
    i32 factor, width, height;
    i32 edgeGain;      // The threshold of the edges, in 256ths of the usual one.
    i32 voterSpacing;  // Only the edges at these steps along their lines are counted as voters.
    i32 planes;        // 1 for the luma alone, or 3.
};

struct EdgeTally {
    u32 magnitudes[kLogBins], buckets[kBuckets];
    u64 inkCubes;
    i32 threshold;
    u32 count;
    u32 grain;  // The gradient of the noise, or 0 if that is slight beside the edges.

    // Returns 1 if the rarer tone is light, and -1 if it is dark.
    DEVICE int ink() const { return i64(inkCubes) > 0 ? 1 : -1; }
};

// A thread owns kShrinkRows working pixels of a column.
// Launch: (w / 256, h / kShrinkRows) of 256.
// Needs: wh colours out.
KERNEL shrinkPicture(const u8* image, PictureShape shape, Working working, Colour* colours) {
    const int x = globalThread(), top = blockIdx.y * kShrinkRows;
    if (x >= working.width) return;
    withPicture(image, shape, [&](auto picture) {
        auto shrink = [&](auto colourIn) {
            Colour column[kShrinkRows];
#pragma unroll
            for (int i = 0; i < kShrinkRows; i++) column[i] = colourIn(top + i);
#pragma unroll
            for (int i = 0; i < kShrinkRows; i++)
                if (top + i < working.height) colours[(top + i) * working.width + x] = column[i];
        };
        // A constant factor unrolls the loops.
        if (working.factor == 1)
            shrink([&](int y) { return picture.at(x, y, 1); });
        else if (working.factor == 2 && picture.hasPairs())
            shrink([&](int y) { return picture.halved(x, y); });
        else
            shrink([&](int y) { return picture.at(x, y, working.factor); });
    });
}

// A thread measures the gradient at one sample, and how far its tone lies from those around. The
// rarer tone lies further, so it sets the sign of the sum of their cubes.
// Launch: samples / kSampleThreads of kSampleThreads.
// Needs: a zeroed tally; a region of the picture's size, or null.
KERNEL __launch_bounds__(kSampleThreads)
    sampleGradients(const Colour* colours, Working working, PictureShape shape, const u8* region,
                    i64 regionPitch, EdgeTally* tally) {
    __shared__ LogHistogram histogram;
    histogram.clear();
    const int width = working.width, height = working.height;
    const int x = sampleColumn(width), y = sampleRow(height);
    auto colourAt = [&](int right, int down) {
        return colours[clamp(y + down, 0, height - 1) * width + clamp(x + right, 0, width - 1)];
    };
    i64 excess = 0;
    if (int(globalThread()) < width * height &&
        Region{region, regionPitch, shape.width, shape.height}.holds(x, y, working.factor)) {
        Colour around[5][5];
#pragma unroll
        for (int i = 0; i < 25; i++) around[i / 5][i % 5] = colourAt(i / 5 - 2, i % 5 - 2);
#pragma unroll
        for (int i = 0; i < 9; i++)
            excess += around[2][2].luma() -
                      colourAt((i / 3 - 1) * kInkReach, (i % 3 - 1) * kInkReach).luma();
        StrongestGradient<SharpFilter> gradient;
        for (int plane = 0; plane < working.planes; plane++) {
            int smoothed[5], derived[5], column[5];
#pragma unroll
            for (int i = 0; i < 5; i++) {
#pragma unroll
                for (int j = 0; j < 5; j++) column[j] = around[i][j].plane(plane);
                smoothed[i] = SharpFilter::smooth(column + 2),
                derived[i] = SharpFilter::derive(column + 2);
            }
            gradient.add(plane, smoothed + 2, derived + 2);
        }
        histogram.add(magnitudeOf(gradient.best.x, gradient.best.y));
    }
    excess >>= 8;
    const i64 cubes = warpSum(excess * excess * excess);
    if (laneIndex() == 0) atomicAdd(&tally->inkCubes, u64(cubes));
    histogram.addTo(tally->magnitudes);
}

// Returns atan2(y, x) in quarter degrees, by a polynomial that is right to 0.1 degrees.
DEVICE int directionOf(int x, int y) {
    const u32 small = min(abs(x), abs(y)), large = max(abs(x), abs(y));
    const u32 slope = (256 * small + large / 2) / max(large, 1u);
    int angle =
        (slope * (180 * 256 + ((256 - slope) * (56 * 256 + 15 * slope) >> 8)) + 32768) >> 16;
    if (abs(y) > abs(x)) angle = kQuarterTurn - angle;
    if (x < 0) angle = kHalfTurn - angle;
    return y < 0 && angle ? kDirections - angle : angle;
}

// Sets the threshold above the noise, which the lower quartile measures, but well below the
// strongest edges.
// Launch: 1 of kGradientThreads.
// Needs: what sampleGradients left.
KERNEL __launch_bounds__(kGradientThreads) chooseEdgeThreshold(Working working, EdgeTally* tally) {
    __shared__ int quartileBin, topBin;
    const Percentiles<kLogBins, kGradientThreads> all(tally->magnitudes);
    all.find(250, quartileBin), all.find(990, topBin);
    __syncthreads();
    if (threadIdx.x != 0) return;
    const int quartile = LogHistogram::leastOf(quartileBin), top = LogHistogram::leastOf(topBin);
    const int usual = max(max(kFaintestEdge, 7 * top / 100), min(11 * quartile / 5, top / 3));
    tally->threshold = max(usual * working.edgeGain >> 8, 16);
    tally->grain = 100 * quartile > kGrainPercent * top ? quartile : 0;
}

DEVICE bool isVoter(Edge edge, int x, int y, int spacing) {
    return edge.bits && ((edge.alongX() ? y : x) & (spacing - 1)) == 0;
}

// Places a crest at the top of the parabola through three magnitudes.
DEVICE Edge edgeOf(const GradientTile<SharpFilter>& tile, int at) {
    const short2 gradient = tile.gradients[at];
    // Past the middle of a thin stroke the gradient turns round, and counts as negative.
    auto dropTo = [&](int near) {
        const bool hasTurned =
            gradient.x * tile.gradients[near].x + gradient.y * tile.gradients[near].y < 0;
        return tile.magnitudes[at] - (hasTurned ? -1 : 1) * tile.magnitudes[near];
    };
    const bool alongX = abs(gradient.x) >= abs(gradient.y);
    const u32 rise = dropTo(at - (alongX ? 1 : tile.kSide)),
              fall = dropTo(at + (alongX ? 1 : tile.kSide));
    return Edge::of(directionOf(gradient.x, gradient.y), alongX,
                    min(128 * rise / (rise + fall), 127u), tile.magnitudes[at]);
}

// Maps the crests of the gradient's magnitude, and counts the voters of each bucket. A block owns
// 32 x 32 pixels, and a lane a column of them.
// Launch: (w / kGradientSide, h / kGradientSide) of kGradientThreads.
// Needs: what chooseEdgeThreshold left; wh edges out.
KERNEL __launch_bounds__(kGradientThreads)
    mapEdges(const Colour* __restrict__ colours, Working working, PictureShape shape,
             const u8* region, i64 regionPitch, EdgeTally* tally, Edge* edges) {
    __shared__ GradientTile<SharpFilter> tile;
    __shared__ u32 buckets[kBuckets];
    const int width = working.width, height = working.height;
    const int left = blockIdx.x * kGradientSide, top = blockIdx.y * kGradientSide;
    for (int i = threadIdx.x; i < kBuckets; i += kGradientThreads) buckets[i] = 0;
    tile.load(left, top, width, height, [&](int x, int y) { return colours[y * width + x]; });
    const int threshold = tally->threshold;
    tile.measure(working.planes);

    // Few pixels are crests, so they are gathered first.
    __shared__ u16 crests[kGradientSide * kGradientSide];
    u32 rows = 0;
    for (int row = warpIndex(); row < kGradientSide; row += kGradientThreads / kWarp) {
        const int x = left + laneIndex(), y = top + row, at = tile.at(laneIndex(), row);
        if (x >= width || y >= height) break;
        const Slopes slopes = tile.across(at);
        if (tile.magnitudes[at] >= threshold && isCrest(slopes.rise, slopes.fall) &&
            Region{region, regionPitch, shape.width, shape.height}.holds(x, y, working.factor))
            rows |= 1u << row;
        else
            edges[y * width + x] = {0};
    }
    const Prefix prefix = blockPrefixSum(__popc(rows));
    for (u32 place = prefix.before; rows; rows &= rows - 1)
        crests[place++] = (__ffs(rows) - 1) * kGradientSide + laneIndex();
    if (threadIdx.x == 0) atomicAdd(&tally->count, prefix.total);
    __syncthreads();

    for (u32 i = threadIdx.x; i < prefix.total; i += kGradientThreads) {
        const int column = crests[i] % kGradientSide, row = crests[i] / kGradientSide;
        const Edge edge = edgeOf(tile, tile.at(column, row));
        edges[(top + row) * width + left + column] = edge;
        if (isVoter(edge, left + column, top + row, working.voterSpacing))
            atomicAdd(&buckets[edge.direction() / kBucketDirections], 1);
    }
    __syncthreads();
    for (int i = threadIdx.x; i < kBuckets; i += kGradientThreads)
        if (buckets[i]) atomicAdd(&tally->buckets[i], buckets[i]);
}
