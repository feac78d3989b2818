// Canny's first half: the pixels whose strength is a peak across their edge, as two bits each.
//
// A cell is a u32 for 16 pixels of a row. Its low half marks the candidates, which are the peaks
// above the low threshold, and its high half those above the high one. A row has an even number of
// cells. Of two equal neighbours, the left or upper one is the peak; on a diagonal, neither is.
// In a colour image, each pixel has the gradient of its first strongest channel.
#pragma once

#include "../common/strips.cuh"
#include "thresholds.cuh"

// tan(22.5 degrees) is kTangent / 2^15, and tan(67.5 degrees) is 2 more.
constexpr int kTangent = 13573;
constexpr int kMostL2Threshold = 32767;

DEVICE int cellsInRow(int width) {
    return (width + 31) / 32 * 2;
}

// Returns what a strength must exceed. Chosen thresholds are in the user's units, and given ones
// are not.
DEVICE Thresholds limitsOf(const Thresholds* chosen, Thresholds given, int aperture, bool isL2) {
    if (!chosen) return given;
    auto limit = [&](int threshold) {
        const double scaled = aperture == 7 ? threshold / 16.0 : threshold;
        const double capped = fmin(scaled, double(kMostL2Threshold));
        return int(isL2 ? capped * capped : scaled);
    };
    return {limit(chosen[blockIdx.z].low), limit(chosen[blockIdx.z].high)};
}

DEVICE u32 bitsOf(__half2 pair) {
    return reinterpret_cast<const u32&>(pair);
}

DEVICE __half2 pairOf(u32 bits) {
    return reinterpret_cast<const __half2&>(bits);
}

DEVICE __half2 pick(u32 mask, __half2 ifSet, __half2 ifClear) {
    return pairOf((mask & bitsOf(ifSet)) | (~mask & bitsOf(ifClear)));
}

// Returns run x tan(22.5 degrees) - rise, whose sign is exact. The tangent comes in two parts, each
// exact as a half, and a sum near 0 needs no rounding.
DEVICE __half2 belowTangent(__half2 run, __half2 rise) {
    constexpr float kCoarse = (kTangent >> 8) / 128.0f, kFine = (kTangent & 255) / 32768.0f;
    const __half2 coarse = __hfma2(run, __float2half2_rn(kCoarse), __hneg2(rise));
    return __hfma2(run, __float2half2_rn(kFine), coarse);
}

// Returns |gx| + |gy| for a lane's pixels and their two neighbours. From `inside` on it is 0.
DEVICE Row strengthsOf(const RowGradients& g, int inside) {
    Row row;
#pragma unroll
    for (int i = 0; i < kHalfChunk; i++) row.at[i + 1] = __hadd2(__habs2(g.x[i]), __habs2(g.y[i]));
    if (inside < kChunk) {
#pragma unroll
        for (int i = 0; i < kHalfChunk; i++) {
            const u32 kept = i + kHalfChunk < inside ? ~0u : i < inside ? 0xffff : 0;
            row.at[i + 1] = pairOf(bitsOf(row.at[i + 1]) & kept);
        }
    }
    const u32 first = bitsOf(row.at[1]), last = bitsOf(row.at[kHalfChunk]);
    row.at[0] = pairOf(__byte_perm(__shfl_up_sync(kAllLanes, last, 1), last, 0x5432));
    row.at[kHalfChunk + 1] =
        pairOf(__byte_perm(first, __shfl_down_sync(kAllLanes, first, 1), 0x5432));
    return row;
}

DEVICE u32 cellOf(const RowGradients& g, const Row& above, const Row& level, const Row& below,
                  __half2 low, __half2 high) {
    const __half2 zero = __float2half2_rn(0), one = __float2half2_rn(1);
    u32 bytes = 0;  // candidates 0 to 7, strong ones 0 to 7, and the same for 8 to 15
#pragma unroll
    for (int i = 0; i < kHalfChunk; i++) {
        const __half2 run = __habs2(g.x[i]), rise = __habs2(g.y[i]), here = level.at[i + 1];
        const __half2 pastDouble = __hfma2(run, __float2half2_rn(-2), rise);
        const u32 acrossX = __hgt2_mask(belowTangent(run, rise), zero);
        const u32 acrossY = __hgt2_mask(zero, belowTangent(run, pastDouble));
        const u32 falling = __hgt2_mask(__hmul2(g.x[i], g.y[i]), zero);
        const __half2 upper =
            pick(acrossY, above.at[i + 1], pick(falling, above.at[i], above.at[i + 2]));
        const __half2 lower =
            pick(acrossY, below.at[i + 1], pick(falling, below.at[i + 2], below.at[i]));
        const __half2 first = pick(acrossX, level.at[i], upper);
        const __half2 second =
            __hsub2(pick(acrossX, level.at[i + 2], lower), pick(acrossX | acrossY, one, zero));
        const u32 isCandidate = __hgt2_mask(here, __hmax2(__hmax2(first, second), low));
        const u32 isHigh = __hgt2_mask(here, high);
        bytes |= isCandidate & (isHigh | 0x00ff00ff) & 0x01010101 << i;
    }
    return __byte_perm(bytes, 0, 0x3120);
}

DEVICE Words<4> channelOf(const Words<4>& gray, int) {
    return gray;
}

DEVICE Words<4> channelOf(const Words<12>& rgb, int channel) {
    Words<4> plane;
#pragma unroll
    for (int i = 0; i < 4; i++) {
        auto byteAt = [&](int at) { return rgb.at[at / 4] >> at % 4 * 8; };
        const int first = 12 * i + channel;
        plane.at[i] =
            packBytes(byteAt(first), byteAt(first + 3), byteAt(first + 6), byteAt(first + 9));
    }
    return plane;
}

DEVICE void keepStronger(RowGradients& best, const RowGradients& other) {
#pragma unroll
    for (int i = 0; i < kHalfChunk; i++) {
        auto strength = [&](const RowGradients& g) {
            return __hadd2(__habs2(g.x[i]), __habs2(g.y[i]));
        };
        const u32 isStronger = __hgt2_mask(strength(other), strength(best));
        best.x[i] = pick(isStronger, other.x[i], best.x[i]),
        best.y[i] = pick(isStronger, other.y[i], best.y[i]);
    }
}

template <int Channels>
DEVICE void peaksOfStrip(const u8* image, i64 pitch, int width, int height, int stripRows,
                         Thresholds limits, u32* __restrict__ cells) {
    constexpr int kPastAnyStrength = 2048;
    const int x = stripColumn(), top = blockIdx.y * stripRows;
    const int bottom = min(top + stripRows, height), rowCells = cellsInRow(width);
    const bool writes = laneIndex() - 1 < kWarp - 2 && x / kChunk < rowCells;
    const __half2 low = __float2half2_rn(min(limits.low, kPastAnyStrength));
    const __half2 high = __float2half2_rn(min(limits.high, kPastAnyStrength));
    const StripReader<Channels> fetch(image, pitch, width, height);
    const Widener widen(x, width);

    const Fetched<Channels> first = fetch(top - 2), second = fetch(top - 1);
    Fetched<Channels> next = fetch(top);
    Row above[Channels], level[Channels];
#pragma unroll
    for (int c = 0; c < Channels; c++)
        above[c] = widen(channelOf(first.pixels(), c)),
        level[c] = widen(channelOf(second.pixels(), c));
    Row older = {}, old = {};
    RowGradients oldGradients = {};
    // Each turn measures row y, and then judges the row before it.
#pragma unroll 1
    for (int y = top - 1; y <= bottom; y++) {
        const Words<4 * Channels> pixels = next.pixels();
        if (y < bottom) next = fetch(y + 2);
        RowGradients g;
#pragma unroll
        for (int c = 0; c < Channels; c++) {
            const Row below = widen(channelOf(pixels, c));
            const RowGradients own = RowGradients::of(above[c], level[c], below);
            c == 0 ? void(g = own) : keepStronger(g, own);
            above[c] = level[c], level[c] = below;
        }
        const Row strengths = strengthsOf(g, x >= 0 && u32(y) < u32(height) ? width - x : 0);
        if (y > top) {
            const u32 cell = cellOf(oldGradients, older, old, strengths, low, high);
            if (writes) cells[(y - 1) * rowCells + x / kChunk] = cell;
        }
        older = old, old = strengths, oldGradients = g;
    }
}

#define PEAKS_KERNEL(name, channels)                                                              \
    KERNEL __launch_bounds__(kWarp)                                                               \
        name(const u8* image, i64 strideImage, i64 pitch, i32 width, i32 height, i32 stripRows,   \
             i32 low, i32 high, const Thresholds* chosen, u32* cells) {                           \
        peaksOfStrip<channels>(image + blockIdx.z * strideImage, pitch, width, height, stripRows, \
                               limitsOf(chosen, {low, high}, 3, false),                           \
                               cells + u64(blockIdx.z) * height * cellsInRow(width));             \
    }

// These take the usual case, an aperture of 3 and |gx| + |gy|, two pixels at a time. A block is one
// warp.
// Launch: (w rounded up to 32 / kStripColumns, h / stripRows, n) of 32.
// Needs: n x h x 2 x (w / 32) cells out; `chosen` null, or it overrides `low` and `high`.
PEAKS_KERNEL(peaksOfGray, 1)
PEAKS_KERNEL(peaksOfRgb, 3)

// The strengths of a lane's four pixels, between those of its neighbours.
struct QuadStrengths {
    int at[kQuad + 2];
};

DEVICE int sixteenthToEven(int value) {
    return (value + 7 + (value >> 4 & 1)) >> 4;
}

DEVICE bool isPeak(int gx, int gy, const int* above, const int* level, const int* below) {
    const int run = abs(gx), rise = abs(gy) << 15, here = *level;
    if (rise < kTangent * run) return here > level[-1] && here >= level[1];
    if (rise > (kTangent + (2 << 15)) * run) return here > *above && here >= *below;
    return here > ((gx ^ gy) < 0 ? max(above[1], below[-1]) : max(above[-1], below[1]));
}

template <int Channels>
DEVICE void peaksOfSlider(const u8* image, i64 pitch, int width, int height, int stripRows,
                          int aperture, bool isL2, Thresholds limits, u32* __restrict__ cells) {
    const int x = sliderColumn(), top = blockIdx.y * stripRows;
    const int bottom = min(top + stripRows, height), rowCells = cellsInRow(width);
    const bool writes = isInnerLane() && x % kChunk == 0 && x / kChunk < rowCells;
    Slider sliders[Channels];
#pragma unroll
    for (int c = 0; c < Channels; c++)
        sliders[c] = Slider(image + c, pitch, Channels, width, height, aperture, false, top - 1);
    QuadStrengths older = {}, old = {};
    QuadGradients oldGradients = {};
    for (int y = top - 1; y <= bottom; y++) {
        QuadGradients g;
        QuadStrengths strengths;
#pragma unroll
        for (int c = 0; c < Channels; c++) {
            const QuadGradients own = sliders[c].next();
#pragma unroll
            for (int i = 0; i < kQuad; i++) {
                const int gx = aperture == 7 ? sixteenthToEven(own.x[i]) : own.x[i];
                const int gy = aperture == 7 ? sixteenthToEven(own.y[i]) : own.y[i];
                const bool inside = u32(x + i) < u32(width) && u32(y) < u32(height);
                const int strength = !inside ? 0
                                     : isL2  ? u32(gx) * gx + u32(gy) * gy
                                             : abs(gx) + abs(gy);
                if (c == 0 || strength > strengths.at[i + 1])
                    g.x[i] = gx, g.y[i] = gy, strengths.at[i + 1] = strength;
            }
        }
        strengths.at[0] = __shfl_up_sync(kAllLanes, strengths.at[kQuad], 1);
        strengths.at[kQuad + 1] = __shfl_down_sync(kAllLanes, strengths.at[1], 1);
        if (y > top) {
            u32 cell = 0;
#pragma unroll
            for (int i = 1; i <= kQuad; i++)
                if (old.at[i] > limits.low && isPeak(oldGradients.x[i - 1], oldGradients.y[i - 1],
                                                     older.at + i, old.at + i, strengths.at + i))
                    cell |= (old.at[i] > limits.high ? 0x10001 : 1) << (i - 1);
            cell |= __shfl_down_sync(kAllLanes, cell, 1) << kQuad;
            cell |= __shfl_down_sync(kAllLanes, cell, 2) << 2 * kQuad;
            if (writes) cells[(y - 1) * rowCells + x / kChunk] = cell;
        }
        older = old, old = strengths, oldGradients = g;
    }
}

#define SIZED_PEAKS_KERNEL(name, channels)                                                         \
    KERNEL __launch_bounds__(kWarp)                                                                \
        name(const u8* image, i64 strideImage, i64 pitch, i32 width, i32 height, i32 stripRows,    \
             i32 aperture, u32 isL2, i32 low, i32 high, const Thresholds* chosen, u32* cells) {    \
        peaksOfSlider<channels>(image + blockIdx.z * strideImage, pitch, width, height, stripRows, \
                                aperture, isL2, limitsOf(chosen, {low, high}, aperture, isL2),     \
                                cells + u64(blockIdx.z) * height * cellsInRow(width));             \
    }

// These take every other case. A block is one warp, and four lanes make a cell.
// Launch: (w rounded up to 32 / kSliderColumns, h / stripRows, n) of 32.
// Needs: n x h x 2 x (w / 32) cells out; `chosen` null, or it overrides `low` and `high`.
SIZED_PEAKS_KERNEL(sizedPeaksOfGray, 1)
SIZED_PEAKS_KERNEL(sizedPeaksOfRgb, 3)
