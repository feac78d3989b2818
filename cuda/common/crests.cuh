// Thin edges with no threshold to choose, for the detectors: a block finds those of a tile.
#pragma once

#include "exact.cuh"
#include "gradients.cuh"

// The blur [1 2 1] convolved with each half of the Sobel operator.
DEVICE int smooth5(const int* at, int step) {
    return at[-2 * step] + at[2 * step] + 4 * (at[-step] + at[step]) + 6 * at[0];
}

DEVICE int derive5(const int* at, int step) {
    return at[2 * step] - at[-2 * step] + 2 * (at[step] - at[-step]);
}

constexpr int kGradientSide = 32, kGradientThreads = 256;
constexpr int kUnitSlope = 128;  // the gradient of a ramp of one gray level a pixel

// How the magnitude runs through a pixel, along the axis that is nearer to its gradient.
struct Ridge {
    int rise, fall;  // from the pixel before, and to the one after
    bool alongX;
};

// The gradients of a block's square of pixels and of one more all around, in shared memory.
template <int Aperture>
struct GradientTile {
    static constexpr int kReach = Aperture / 2, kSide = kGradientSide + 2,
                         kWide = kSide + 2 * kReach;
    static constexpr int kShift = Aperture == 7 ? 7 : 4;
    int gray[kWide * kWide], smoothed[kSide * kWide], derived[kSide * kWide];
    short2 gradients[kSide * kSide];
    u16 magnitudes[kSide * kSide];

    // The place of the square's pixel (x, y) in those two.
    DEVICE static int at(int x, int y) { return (y + 1) * kSide + x + 1; }

    DEVICE static int smooth(const int* at, int step) {
        return Aperture == 7 ? smooth7(at, step) : smooth5(at, step);
    }
    DEVICE static int derive(const int* at, int step) {
        return Aperture == 7 ? derive7(at, step) : derive5(at, step);
    }

    DEVICE Ridge across(int at) const {
        const bool alongX = abs(gradients[at].x) >= abs(gradients[at].y);
        const int step = alongX ? 1 : kSide;
        return {magnitudes[at] - magnitudes[at - step], magnitudes[at] - magnitudes[at + step],
                alongX};
    }

    // It filters down and then across. The image's border repeats.
    template <class GrayAt>
    DEVICE void measure(int left, int top, int width, int height, GrayAt grayAt) {
        for (int i = threadIdx.x; i < kWide * kWide; i += kGradientThreads)
            gray[i] = grayAt(clamp(left + i % kWide - kReach - 1, 0, width - 1),
                             clamp(top + i / kWide - kReach - 1, 0, height - 1));
        __syncthreads();
        for (int i = threadIdx.x; i < kSide * kWide; i += kGradientThreads) {
            smoothed[i] = smooth(gray + kReach * kWide + i, kWide);
            derived[i] = derive(gray + kReach * kWide + i, kWide);
        }
        __syncthreads();
        for (int i = threadIdx.x; i < kSide * kSide; i += kGradientThreads) {
            const int middle = i / kSide * kWide + i % kSide + kReach;
            const int gx = (derive(smoothed + middle, 1) + (1 << kShift) / 2) >> kShift;
            const int gy = (smooth(derived + middle, 1) + (1 << kShift) / 2) >> kShift;
            gradients[i] = make_short2(gx, gy), magnitudes[i] = magnitudeOf(gx, gy);
        }
        __syncthreads();
    }
};

constexpr int kUnit = 127;  // the length of an edge's direction

// A pixel of the edge map, where 0 means no edge. From the low bits: the gradient's direction in
// two signed bytes, 6 bits of place, 6 of contrast, the axis, and for segments, 1 + the round that
// took it.
struct Crest {
    u32 bits;

    DEVICE static Crest of(short2 gradient, int magnitude, u32 place, bool alongX) {
        const Exact scale = Exact(kUnit) / magnitude;
        const u8 x = (scale * gradient.x).rounded(), y = (scale * gradient.y).rounded();
        const u32 contrast = Exact(magnitude / 4).root().rounded();
        return {x | y << 8 | min(place / 4, 63u) << 16 | contrast << 22 | alongX << 28};
    }
    DEVICE int x() const { return (signed char)bits; }
    DEVICE int y() const { return (signed char)(bits >> 8); }
    DEVICE int offset() const { return 4 * (bits >> 16 & 63) + 2 - kPixel / 2; }
    // The root of a quarter of the magnitude.
    DEVICE int contrast() const { return bits >> 22 & 63; }
    DEVICE bool alongX() const { return bits >> 28 & 1; }
    DEVICE u32 takenBy() const { return bits >> 29; }
    DEVICE static u32 taking(int round) { return u32(round + 1) << 29; }
};

template <int Aperture>
DEVICE Crest crestAt(const GradientTile<Aperture>& tile, int x, int y, int leastMagnitude) {
    const int at = tile.at(x, y), magnitude = tile.magnitudes[at];
    const Ridge ridge = tile.across(at);
    if (magnitude < leastMagnitude || !isCrest(ridge.rise, ridge.fall)) return {0};
    return Crest::of(tile.gradients[at], magnitude, crestPlace(ridge.rise, ridge.fall),
                     ridge.alongX);
}
