// The gradients from which the detectors find their edges. A block measures a tile of them.
#pragma once

#include "picture.cuh"

// Gradient directions are in quarter degrees, over the full turn.
constexpr int kDirections = 1440, kHalfTurn = kDirections / 2, kQuarterTurn = kDirections / 4;
constexpr int kPixel = 256;  // Positions across an edge are in these parts of a pixel.
constexpr int kGradientSide = 32, kGradientThreads = 256;

// This is the blur [1 2 1] and then Sobel. A ramp of one level a pixel gives 128.
struct MediumFilter {
    static constexpr int kReach = 2, kShift = 8;
    DEVICE static int smooth(const int* at) {
        return at[-2] + at[2] + 4 * (at[-1] + at[1]) + 6 * at[0];
    }
    DEVICE static int derive(const int* at) { return at[2] - at[-2] + 2 * (at[1] - at[-1]); }
};

// This one tells closer lines apart. The same ramp gives 192.
struct SharpFilter : MediumFilter {
    DEVICE static int derive(const int* at) { return at[2] - at[-2] + 4 * (at[1] - at[-1]); }
};

// This is the blur [1 4 6 4 1] and then Sobel. The same ramp gives 256.
struct SoftFilter {
    static constexpr int kReach = 3, kShift = 11;
    DEVICE static int smooth(const int* at) {
        return at[-3] + at[3] + 6 * (at[-2] + at[2]) + 15 * (at[-1] + at[1]) + 20 * at[0];
    }
    DEVICE static int derive(const int* at) {
        return at[3] - at[-3] + 4 * (at[2] - at[-2]) + 5 * (at[1] - at[-1]);
    }
};

DEVICE int magnitudeOf(int gx, int gy) {
    return __float2int_rn(__fsqrt_rn(gx * gx + gy * gy));
}

// Keeps the luma's gradient, or a chroma's where that is clearly stronger.
template <class Filter>
struct StrongestGradient {
    int2 luma, best;

    // It takes a row of the plane that has been filtered down its columns, in both ways.
    DEVICE void add(int plane, const int* smoothed, const int* derived) {
        constexpr int kHalf = 1 << (Filter::kShift - 1);
        const int x = (Filter::derive(smoothed) + kHalf) >> Filter::kShift;
        const int y = (Filter::smooth(derived) + kHalf) >> Filter::kShift;
        if (plane == 0) {
            luma = best = make_int2(x, y);
        } else if (const int square = x * x + y * y;
                   square > 2 * (best.x * best.x + best.y * best.y)) {
            // It points to the lighter side, so that its sign holds where the planes take turns.
            best = x * luma.x + y * luma.y < -(square >> 3) ? make_int2(-x, -y) : make_int2(x, y);
        }
    }
};

// How the magnitude runs through a pixel, along the axis that is nearer to its gradient.
struct Slopes {
    int rise, fall;  // They are from the pixel before, and to the one after.
    bool alongX;
};

// A crest is a pixel whose magnitude has risen from one neighbour, and does not rise to the other.
DEVICE bool isCrest(int rise, int fall) {
    return rise > 0 && fall >= 0;
}

// The gradients of a block's square of pixels and of one more all around, in shared memory.
template <class Filter>
struct GradientTile {
    static constexpr int kReach = Filter::kReach, kSide = kGradientSide + 2,
                         kWide = kSide + 2 * kReach;
    // A thread filters this many pixels down a column, and then along a row. They share most of
    // their taps. The last runs overhang the tile, so the arrays have rows to spare.
    static constexpr int kDown = 6, kAlong = 5, kRunsDown = 6, kRunsAlong = 7;
    static constexpr int kLoads = 7;
    Colour pixels[kLoads * kRunsDown * kWide];
    int smoothed[(kSide + 2) * kWide], derived[(kSide + 2) * kWide];
    short2 gradients[kSide * kSide];
    u16 magnitudes[kSide * kSide];

    // Returns the place of the square's pixel (x, y) among the gradients and magnitudes.
    DEVICE static int at(int x, int y) { return (y + 1) * kSide + x + 1; }

    DEVICE Slopes across(int at) const {
        const bool alongX = abs(gradients[at].x) >= abs(gradients[at].y);
        const int step = alongX ? 1 : kSide;
        return {magnitudes[at] - magnitudes[at - step], magnitudes[at] - magnitudes[at + step],
                alongX};
    }

    // Loads the tile's pixels. Beyond the picture, its border repeats.
    template <class ColourAt>
    DEVICE void load(int left, int top, int width, int height, ColourAt colourAt) {
        if (threadIdx.x >= kRunsDown * kWide) return;
        const int x = clamp(left + int(threadIdx.x % kWide) - kReach - 1, 0, width - 1);
        const int y = top + threadIdx.x / kWide - kReach - 1;
#pragma unroll
        for (int i = 0; i < kLoads; i++)
            pixels[threadIdx.x + i * kRunsDown * kWide] =
                colourAt(x, clamp(y + i * kRunsDown, 0, height - 1));
    }

    DEVICE void measure(int planes) {
        const int row = threadIdx.x / kRunsAlong, column = threadIdx.x % kRunsAlong * kAlong;
        StrongestGradient<Filter> found[kAlong];
        for (int plane = 0; plane < planes; plane++) {
            __syncthreads();
            if (threadIdx.x < kRunsDown * kWide) filterDown(plane);
            __syncthreads();
            if (row >= kSide) continue;
            int smooth[kAlong + 2 * kReach], derive[kAlong + 2 * kReach];
#pragma unroll
            for (int i = 0; i < kAlong + 2 * kReach; i++) {
                smooth[i] = smoothed[row * kWide + column + i];
                derive[i] = derived[row * kWide + column + i];
            }
#pragma unroll
            for (int i = 0; i < kAlong; i++)
                found[i].add(plane, smooth + kReach + i, derive + kReach + i);
        }
#pragma unroll
        for (int i = 0; i < kAlong; i++) {
            if (row >= kSide || column + i >= kSide) break;
            const int2 best = found[i].best;
            gradients[row * kSide + column + i] = make_short2(best.x, best.y);
            magnitudes[row * kSide + column + i] = magnitudeOf(best.x, best.y);
        }
        __syncthreads();
    }

    DEVICE void filterDown(int plane) {
        const int first = threadIdx.x / kWide * kDown * kWide + threadIdx.x % kWide;
        int values[kDown + 2 * kReach];
#pragma unroll
        for (int i = 0; i < kDown + 2 * kReach; i++)
            values[i] = pixels[first + i * kWide].plane(plane);
#pragma unroll
        for (int i = 0; i < kDown; i++) {
            smoothed[first + i * kWide] = Filter::smooth(values + kReach + i);
            derived[first + i * kWide] = Filter::derive(values + kReach + i);
        }
    }
};
