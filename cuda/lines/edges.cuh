// The refined detector, from an image to thin, oriented, sub-pixel edges.
// Here w and h are in working pixels: those of the image after shrinking.
#pragma once

#include "../common/gradients.cuh"
#include "../common/percentiles.cuh"
#include "../hough/peaks.cuh"

// Gradient magnitudes are in 1/128 of a gray level, and their histogram's bins 16 of those.
constexpr int kMagnitudeBins = 2048, kFaintestEdge = 256;
constexpr int kEdgeThreads = 256, kPixelsPerThread = 8;

// cos and sin of each direction times 2^14, and the direction of each slope from 0 to 1.
struct Tables {
    i32 cos[kDirections], sin[kDirections], arctan[257];
};

struct EdgeTally : Tally {
    u64 brightness;
    u32 segments;
    u32 magnitudes[kMagnitudeBins];
};

// atan2 by table, which makes it the same on the host.
DEVICE int directionOf(int x, int y, const Tables* __restrict__ tables) {
    const u32 small = min(abs(x), abs(y)), large = max(abs(x), abs(y));
    int angle = tables->arctan[(256 * small + large / 2) / max(large, 1u)];
    if (abs(y) > abs(x)) angle = kQuarterTurn - angle;
    if (x < 0) angle = kHalfTurn - angle;
    return y < 0 && angle ? kDirections - angle : angle;
}

// A thread owns a working pixel: the mean of `factor` squared pixels, in sixteenths of a level.
// Launch: (w / 256, h) of 256.
// Needs: wh values out.
KERNEL shrinkToGray(const u8* image, i64 pitch, u32 channels, u32 factor, u16* gray, u32 width) {
    const u32 x = globalThread(), y = blockIdx.y;
    if (x < width) gray[y * width + x] = Picture{image, pitch, channels, factor}.grayAt(x, y);
}

// A block owns 32 x 32 pixels, and filters down and then across in shared memory. Gradients
// outside the region are kept for their neighbours' sake, but do not count.
// Launch: (w / 32, h / 32) of kEdgeThreads.
// Needs: a zeroed tally; wh gradients; a region of the full size, or null.
KERNEL __launch_bounds__(kEdgeThreads)
    measureGradients(const u16* gray, i32 width, i32 height, const u8* region, i64 regionPitch,
                     u32 factor, const Tables* tables, Gradient* gradients, EdgeTally* tally) {
    constexpr int kSide = 32, kHalo = 3, kWide = kSide + 2 * kHalo;
    __shared__ int tile[kWide * kWide], smoothed[kSide * kWide], derived[kSide * kWide];
    __shared__ u32 histogram[kMagnitudeBins];
    const int left = blockIdx.x * kSide, top = blockIdx.y * kSide;
    for (int i = threadIdx.x; i < kMagnitudeBins; i += kEdgeThreads) histogram[i] = 0;
    for (int i = threadIdx.x; i < kWide * kWide; i += kEdgeThreads)
        tile[i] = gray[clamp(top + i / kWide - kHalo, 0, height - 1) * width +
                       clamp(left + i % kWide - kHalo, 0, width - 1)];
    __syncthreads();
    for (int i = threadIdx.x; i < kSide * kWide; i += kEdgeThreads) {
        smoothed[i] = smooth7(tile + kHalo * kWide + i, kWide);
        derived[i] = derive7(tile + kHalo * kWide + i, kWide);
    }
    __syncthreads();
    u32 brightness = 0;
    for (int i = threadIdx.x; i < kSide * kSide; i += kEdgeThreads) {
        const int x = left + i % kSide, y = top + i / kSide;
        const int at = i / kSide * kWide + i % kSide + kHalo;
        if (x >= width || y >= height) continue;
        const int gx = (derive7(smoothed + at, 1) + 64) >> 7;
        const int gy = (smooth7(derived + at, 1) + 64) >> 7;
        const int magnitude = magnitudeOf(gx, gy);
        const bool counts = Region{region, regionPitch, factor}.holds(x, y);
        gradients[y * width + x] =
            Gradient::of(magnitude, abs(gx) >= abs(gy), directionOf(gx, gy, tables), counts);
        if (!counts) continue;
        atomicAdd(&histogram[magnitude >> 4], 1);
        brightness += tile[kHalo * kWide + at];
    }
    brightness = blockPrefixSum(brightness).total;
    if (threadIdx.x == 0) atomicAdd(&tally->brightness, u64(brightness));
    for (int i = threadIdx.x; i < kMagnitudeBins; i += kEdgeThreads)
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
    const Percentiles<kMagnitudeBins, kEdgeThreads> all(tally->magnitudes);
    all.find(250, quartileBin), all.find(990, topBin);
    __syncthreads();
    const int quartile = 16 * quartileBin + 8, top = 16 * topBin + 8;
    const int floor = max(kFaintestEdge, min(5 * quartile / 2, top / 2));
    return {max(top, 5 * floor) * share >> 10, floor,
            int(tally->brightness / max(all.prefix.total, 1u)) + 1};
}

// Keeps the crests of the magnitude, as a map and as a list of (y << 16 | x, direction).
// A thread owns 8 pixels, a block's width apart.
// Launch: wh / (kPixelsPerThread x kEdgeThreads) of kEdgeThreads.
// Needs: a map of wh, and room for wh edges.
KERNEL __launch_bounds__(kEdgeThreads)
    thinEdges(const u16* __restrict__ gray, const Gradient* __restrict__ gradients, u32 width,
              u32 height, i32 share, EdgeTally* tally, Gradient* __restrict__ edgeMap,
              uint2* edges) {
    const EdgeThreshold threshold = edgeThreshold(tally, share);
    uint2 found[kPixelsPerThread];
    u32 kept = 0;
#pragma unroll
    for (int k = 0; k < kPixelsPerThread; k++) {
        const u32 i = (blockIdx.x * kPixelsPerThread + k) * kEdgeThreads + threadIdx.x;
        const u32 x = i % width, y = i / width;
        Gradient edge = {0};
        if (isInner(x, y, width, height)) {
            const Gradient here = gradients[i];
            const u32 step = here.alongX() ? 1 : width;
            const int rise = here.magnitude() - gradients[i - step].magnitude();
            const int fall = here.magnitude() - gradients[i + step].magnitude();
            if (isCrest(rise, fall) && here.counts() &&
                threshold.passes(here.magnitude(), gray[i])) {
                edge = Gradient::of(crestPlace(rise, fall), here.alongX(), here.direction());
                found[k] = make_uint2(y << 16 | x, here.direction());
                kept |= 1 << k;
            }
        }
        if (y < height) edgeMap[i] = edge;
    }
    u32 place = blockAppend(&tally->edges, __popc(kept));
#pragma unroll
    for (int k = 0; k < kPixelsPerThread; k++)
        if (kept >> k & 1) edges[place++] = found[k];
}
