// The small copy in which faint lines are sought, with its background taken off and its noise made
// even. Its size is sw x sh. These kernels end at once unless the picture is grainy.
#pragma once

#include "settings.cuh"

constexpr int kSmallDiagonal = 512;
constexpr int kRidgeSide = 32, kRidgeThreads = kRidgeSide * kRidgeSide;
constexpr int kMedianReach = 6, kMedianSide = 2 * kMedianReach + 1;
constexpr int kRidgeUnit = 32;  // This is one deviation of the noise, in the evened copy.
// The noise of the small copy is taken to be at least a fifth of that of one pixel.
constexpr int kRidgePerGrain = 200;

DEVICE int medianOf(const int* first, int stride) {
    int values[kMedianSide];
#pragma unroll
    for (int i = 0; i < kMedianSide; i++) values[i] = first[i * stride];
    // Each pass moves the largest that is left to the end.
#pragma unroll
    for (int stop = kMedianSide; stop > kMedianReach; stop--) {
#pragma unroll
        for (int i = 1; i < stop; i++) {
            const int larger = max(values[i - 1], values[i]);
            values[i - 1] = min(values[i - 1], values[i]), values[i] = larger;
        }
    }
    return values[kMedianReach];
}

// Shrinks the luma, blurs it, and takes the background off. That is a median, so that a step leaves
// nothing. A thread owns a pixel.
// Launch: (sw / kRidgeSide, sh / kRidgeSide) of kRidgeThreads.
// Needs: sw x sh ridges out.
KERNEL __launch_bounds__(kRidgeThreads)
    findRidges(const Colour* colours, LineSettings settings, LineTally* tally, i32* ridges) {
    constexpr int kSoft = kRidgeSide + 2 * kMedianReach, kWide = kSoft + 2;
    __shared__ int small[kWide * kWide], soft[kSoft * kSoft], medians[kSoft * kRidgeSide];
    __shared__ LogHistogram histogram;
    if (tally->edges.grain == 0) return;
    if (blockIdx.y == 0 && globalThread() == 0) tally->sharpLines = tally->lines;
    const int left = blockIdx.x * kRidgeSide, top = blockIdx.y * kRidgeSide,
              factor = settings.smallFactor;
    for (int i = threadIdx.x; i < kWide * kWide; i += kRidgeThreads) {
        const int x = clamp(left + i % kWide - kMedianReach - 1, 0, settings.smallWidth - 1);
        const int y = clamp(top + i / kWide - kMedianReach - 1, 0, settings.smallHeight - 1);
        i64 sum = 0;
        for (int down = 0; down < factor; down++)
            for (int right = 0; right < factor; right++)
                sum += colours[(y * factor + down) * settings.width + x * factor + right].luma();
        small[i] = 4 * sum / (factor * factor);
    }
    histogram.clear();
    for (int i = threadIdx.x; i < kSoft * kSoft; i += kRidgeThreads) {
        auto blurred = [](const int* row) { return row[0] + 4 * row[1] + row[2]; };
        const int* corner = small + i / kSoft * kWide + i % kSoft;
        soft[i] = blurred(corner) + 4 * blurred(corner + kWide) + blurred(corner + 2 * kWide);
    }
    __syncthreads();
    for (int i = threadIdx.x; i < kSoft * kRidgeSide; i += kRidgeThreads)
        medians[i] = medianOf(soft + i / kRidgeSide * kSoft + i % kRidgeSide, 1);
    __syncthreads();
    const int x = left + laneIndex(), y = top + warpIndex();
    if (x < settings.smallWidth && y < settings.smallHeight) {
        const int ridge = soft[(warpIndex() + kMedianReach) * kSoft + laneIndex() + kMedianReach] -
                          medianOf(medians + threadIdx.x, kRidgeSide);
        ridges[y * settings.smallWidth + x] = ridge;
        histogram.add(abs(ridge));
    }
    histogram.addTo(tally->ridges);
}

// Scales the ridges to their noise, clips them so that a star counts little, and takes the local
// mean off. It writes them by columns and then by rows, so that each step of a walk is contiguous.
// Launch: (sw / kRidgeSide, sh / kRidgeSide) of kRidgeThreads.
// Needs: 2 x sw x sh values out; a region of the picture's size, or null.
KERNEL __launch_bounds__(kRidgeThreads)
    evenRidges(const i32* ridges, const u8* hidden, PictureShape shape, const u8* region,
               i64 regionPitch, LineSettings settings, const LineTally* tally, i16* evened) {
    constexpr int kWide = kRidgeSide + 2 * kMedianReach, kArea = kMedianSide * kMedianSide;
    __shared__ int clipped[kWide * kWide], rowSums[kWide * kRidgeSide];
    if (tally->edges.grain == 0) return;
    const int deviation =
        max(deviationOf<kRidgeThreads>(tally->ridges), kRidgePerGrain * int(tally->edges.grain));
    const int width = settings.smallWidth, height = settings.smallHeight,
              factor = settings.smallFactor;
    const int left = blockIdx.x * kRidgeSide, top = blockIdx.y * kRidgeSide;
    auto counts = [&](int x, int y) {
        return u32(x) < u32(width) && u32(y) < u32(height) && !hidden[y * width + x] &&
               Region{region, regionPitch, shape.width, shape.height}.holds(
                   x * factor + factor / 2, y * factor + factor / 2, settings.factor);
    };
    for (int i = threadIdx.x; i < kWide * kWide; i += kRidgeThreads) {
        const int x = left + i % kWide - kMedianReach, y = top + i / kWide - kMedianReach;
        const int ridge = counts(x, y) ? ridges[y * width + x] : 0;
        clipped[i] = clamp(ridge * kRidgeUnit / deviation, -5 * kRidgeUnit / 2, 5 * kRidgeUnit / 2);
    }
    __syncthreads();
    for (int i = threadIdx.x; i < kWide * kRidgeSide; i += kRidgeThreads) {
        int sum = 0;
        for (int k = 0; k < kMedianSide; k++)
            sum += clipped[i / kRidgeSide * kWide + i % kRidgeSide + k];
        rowSums[i] = sum;
    }
    __syncthreads();
    const int x = left + laneIndex(), y = top + warpIndex();
    if (x >= width || y >= height) return;
    int excess = kArea * clipped[(warpIndex() + kMedianReach) * kWide + laneIndex() + kMedianReach];
    for (int k = 0; k < kMedianSide; k++) excess -= rowSums[threadIdx.x + k * kRidgeSide];
    evened[x * height + y] = evened[(height + y) * width + x] = counts(x, y) ? excess / kArea : 0;
}
