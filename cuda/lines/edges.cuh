// The refined detector, from an image to thin, oriented, sub-pixel edges.
// Here w and h are in working pixels: those of the image after shrinking.
#pragma once

#include "../common/crests.cuh"
#include "../common/percentiles.cuh"
#include "../hough/peaks.cuh"
#include "marks.cuh"

// Gradient magnitudes are in 1/128 of a gray level, and their histogram's bins 16 of those.
constexpr int kMagnitudeBins = 2048, kFaintestEdge = 256;
constexpr int kShrinkThreads = 128;

// cos and sin of each direction times 2^14, and the direction of each slope from 0 to 1.
// The host shares this struct.
struct Tables {
    i32 cos[kDirections], sin[kDirections], arctan[257];
};

struct EdgeTally : Tally {
    u64 brightness;
    u32 segments;
    u32 magnitudes[kMagnitudeBins];
};

// atan2 by table, which makes it the same on the host.
DEVICE int directionOf(int x, int y, const Tables* tables) {
    const u32 small = min(abs(x), abs(y)), large = max(abs(x), abs(y));
    int angle = tables->arctan[(256 * small + large / 2) / max(large, 1u)];
    if (abs(y) > abs(x)) angle = kQuarterTurn - angle;
    if (x < 0) angle = kHalfTurn - angle;
    return y < 0 && angle ? kDirections - angle : angle;
}

// The sums of 16 columns' gray over `factor` rows. Pair i holds columns 2i and 2i + 1.
template <int Channels>
DEVICE Words<8> sumColumns(const u8* top, i64 pitch, int x, int columns, u32 factor) {
    Words<8> pairs = {};
    for (u32 row = 0; row < factor; row++) {
        const Words<4> gray =
            bt601().of(fetchWithinRow<Channels>(top + row * pitch, x, columns).pixels());
#pragma unroll
        for (int i = 0; i < 8; i++)
            pairs.at[i] += __byte_perm(gray.at[i / 2], 0, i % 2 ? 0x4342 : 0x4140);
    }
    return pairs;
}

// A working pixel is the mean of `factor` squared pixels, in sixteenths of a level. A block owns a
// piece of a row of them. Its threads sum down 16 columns each, and then across.
// Launch: (w / (16 x floor(kShrinkThreads / factor)), h) of kShrinkThreads.
// Needs: wh values out; a factor up to kShrinkThreads.
KERNEL __launch_bounds__(kShrinkThreads)
    shrinkToGray(const u8* __restrict__ image, i64 pitch, u32 channels, u32 factor, u16* gray,
                 u32 width) {
    __shared__ __align__(16) Words<8> sums[kShrinkThreads];
    const u32 piece = kShrinkThreads / factor * kChunk;  // whole chunks keep the loads aligned
    const u32 left = blockIdx.x * piece, count = min(piece, width - left);
    const u8* top = image + blockIdx.y * factor * pitch;
    const int x = left * factor + threadIdx.x * kChunk, columns = width * factor;
    if (threadIdx.x * kChunk < count * factor)
        sums[threadIdx.x] = channels == 1 ? sumColumns<1>(top, pitch, x, columns, factor)
                                          : sumColumns<3>(top, pitch, x, columns, factor);
    __syncthreads();
    for (u32 i = threadIdx.x; i < count; i += kShrinkThreads) {
        u32 total = 0;
        for (u32 k = 0; k < factor; k++)
            total += reinterpret_cast<const u16*>(sums)[i * factor + k];
        gray[blockIdx.y * width + left + i] =
            (16 * total + factor * factor / 2) / (factor * factor);
    }
}

// Finds the crests of the gradient's magnitude, however faint, and what a threshold is chosen by.
// A block owns 32 x 32 pixels, and a lane a column of them. Pixels outside the region do not count.
// Launch: (w / kGradientSide, h / kGradientSide) of kGradientThreads.
// Needs: a zeroed tally; a map and magnitudes of wh; a region of the full size, or null.
KERNEL __launch_bounds__(kGradientThreads)
    findLineCrests(const u16* __restrict__ gray, i32 width, i32 height, const u8* region,
                   i64 regionPitch, u32 factor, const Tables* tables, Edge* edgeMap,
                   u16* magnitudes, EdgeTally* tally) {
    __shared__ GradientTile<7> tile;
    __shared__ u32 histogram[kMagnitudeBins];
    const int left = blockIdx.x * kGradientSide, top = blockIdx.y * kGradientSide;
    for (int i = threadIdx.x; i < kMagnitudeBins; i += kGradientThreads) histogram[i] = 0;
    tile.measure(left, top, width, height, [&](int x, int y) { return gray[y * width + x]; });

    u32 brightness = 0;
    for (int row = warpIndex(); row < kGradientSide; row += kGradientThreads / kWarp) {
        const int x = left + laneIndex(), y = top + row, at = tile.at(laneIndex(), row);
        if (x >= width || y >= height) break;
        const int magnitude = tile.magnitudes[at];
        Edge edge = {0};
        if (Region{region, regionPitch, factor}.holds(x, y)) {
            atomicAdd(&histogram[magnitude >> 4], 1);
            brightness += gray[y * width + x];
            const Ridge across = tile.across(at);
            if (isInner(x, y, width, height) && isCrest(across.rise, across.fall))
                edge = Edge::of(crestPlace(across.rise, across.fall), across.alongX,
                                directionOf(tile.gradients[at].x, tile.gradients[at].y, tables));
        }
        edgeMap[y * width + x] = edge, magnitudes[y * width + x] = magnitude;
    }
    brightness = blockPrefixSum(brightness).total;
    if (threadIdx.x == 0) atomicAdd(&tally->brightness, u64(brightness));
    for (int i = threadIdx.x; i < kMagnitudeBins; i += kGradientThreads)
        if (histogram[i]) atomicAdd(&tally->magnitudes[i], histogram[i]);
}

struct EdgeThreshold {
    int level, floor, mean;

    // Shade lowers an edge's contrast as much as the brightness of its lighter side.
    DEVICE bool passes(int magnitude, int gray) const {
        const int lighterSide = clamp(gray + (magnitude >> 4), mean / 4, mean);
        return magnitude >= min(floor, level) && (magnitude + 1) * mean > level * lighterSide;
    }
};

// The whole block reads the 25th and 99th percentiles off the histogram.
DEVICE EdgeThreshold edgeThreshold(const EdgeTally* tally, int share) {
    __shared__ int quartileBin, topBin;
    const Percentiles<kMagnitudeBins, kGradientThreads> all(tally->magnitudes);
    all.find(250, quartileBin), all.find(990, topBin);
    __syncthreads();
    const int quartile = 16 * quartileBin + 8, top = 16 * topBin + 8;
    const int floor = max(kFaintestEdge, min(5 * quartile / 2, top / 2));
    return {max(top, 5 * floor) * share >> 10, floor,
            int(tally->brightness / max(all.prefix.total, 1u)) + 1};
}

// Takes the faint crests off the map, lists the others as (y << 16 | x, direction), and marks them.
// A block owns 32 x 32 pixels, and a lane a column of them.
// Launch: (w / kGradientSide, h / kGradientSide) of kGradientThreads.
// Needs: room for wh edges; 2 x kSectors x 32 words of marks for each block, or null.
KERNEL __launch_bounds__(kGradientThreads)
    keepStrongEdges(const u16* gray, const u16* magnitudes, i32 width, i32 height, i32 share,
                    EdgeTally* tally, Edge* edgeMap, uint2* edges, u32* marks) {
    constexpr int kWarps = kGradientThreads / kWarp, kRowsEach = kGradientSide / kWarps;
    __shared__ TileMarks tileMarks;
    const int x = blockIdx.x * kGradientSide + laneIndex(), top = blockIdx.y * kGradientSide;
    Edge crests[kRowsEach];
    u32 magnitude[kRowsEach], level[kRowsEach];
#pragma unroll
    for (int k = 0; k < kRowsEach; k++) {
        // The border holds no crest, so it can stand for what lies beyond it.
        const int at =
            min(top + int(warpIndex()) + k * kWarps, height - 1) * width + min(x, width - 1);
        crests[k] = edgeMap[at], magnitude[k] = magnitudes[at], level[k] = gray[at];
    }
    tileMarks.clear();
    const EdgeThreshold threshold = edgeThreshold(tally, share);

    u32 kept = 0;
#pragma unroll
    for (int k = 0; k < kRowsEach; k++) {
        const int row = warpIndex() + k * kWarps;
        if (crests[k].bits == 0) continue;
        if (threshold.passes(magnitude[k], level[k])) {
            kept |= 1 << k;
            if (marks) tileMarks.add(laneIndex(), row, crests[k].direction());
        } else {
            edgeMap[(top + row) * width + x] = {0};
        }
    }
    u32 place = blockAppend(&tally->edges, __popc(kept));
#pragma unroll
    for (int k = 0; k < kRowsEach; k++)
        if (kept >> k & 1)
            edges[place++] =
                make_uint2((top + warpIndex() + k * kWarps) << 16 | x, crests[k].direction());
    if (marks) tileMarks.store(marks, width, height);
}
