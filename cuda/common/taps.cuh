// The Sobel operator at any aperture, for a warp that slides down a strip of 112 columns. A lane
// owns 4 of them. Two lanes on each side write nothing, and pass their values inwards by shuffle.
#pragma once

#include "bytes.cuh"

constexpr int kScharr = -1;  // This is an aperture too, beside 1, 3, 5 and 7.
constexpr int kQuad = 4, kOuterLanes = 2, kSliderColumns = (kWarp - 2 * kOuterLanes) * kQuad;
constexpr int kTapReach = 3, kTaps = 2 * kTapReach + 1;

// Seven taps, as the signed bytes of two words.
struct Taps {
    u32 low, high;

    Taps() = default;
    DEVICE constexpr Taps(int a, int b, int c, int d, int e, int f, int g)
        : low(u8(a) | u8(b) << 8 | u8(c) << 16 | u32(u8(d)) << 24),
          high(u8(e) | u8(f) << 8 | u8(g) << 16) {}

    DEVICE int operator[](int i) const { return (signed char)((i < 4 ? low : high) >> i % 4 * 8); }

    // Returns the taps' sum over seven pixels, which are signed bytes too.
    DEVICE int over(u32 lowPixels, u32 highPixels) const {
        return __dp4a(int(lowPixels), int(low), __dp4a(int(highPixels), int(high), 0));
    }
};

DEVICE Taps slopeTaps(int aperture) {
    return aperture == 7   ? Taps(-1, -4, -5, 0, 5, 4, 1)
           : aperture == 5 ? Taps(0, -1, -2, 0, 2, 1, 0)
                           : Taps(0, 0, -1, 0, 1, 0, 0);
}

DEVICE Taps smoothingTaps(int aperture) {
    return aperture == 7   ? Taps(1, 6, 15, 20, 15, 6, 1)
           : aperture == 5 ? Taps(0, 1, 4, 6, 4, 1, 0)
           : aperture == 3 ? Taps(0, 0, 1, 2, 1, 0, 0)
           : aperture == 1 ? Taps(0, 0, 0, 1, 0, 0, 0)
                           : Taps(0, 0, 3, 10, 3, 0, 0);
}

// Returns the row or column that stands for any other. A reflection does not repeat the last one.
DEVICE int withinBorder(int at, int size, bool reflects) {
    if (!reflects || size == 1 || u32(at) < u32(size)) return clamp(at, 0, size - 1);
    const int folded = abs(at) % (2 * size - 2);
    return folded < size ? folded : 2 * size - 2 - folded;
}

// Returns the first of a lane's columns, where blockIdx.x is the strip.
DEVICE int sliderColumn() {
    return blockIdx.x * kSliderColumns + (int(laneIndex()) - kOuterLanes) * kQuad;
}

DEVICE bool isInnerLane() {
    return laneIndex() - kOuterLanes < kWarp - 2 * kOuterLanes;
}

struct QuadGradients {
    int x[kQuad], y[kQuad];
};

// Each row is filtered across once, and then adds its part to the seven rows of output around it.
struct Slider {
    const u8* __restrict__ gray;
    i64 pitch;
    int height, row, columns[kQuad];
    bool reflects;
    Taps slope, smoothing;
    u32 fetched[kQuad];                        // a row ahead, so that the loads have time
    QuadGradients unfinished[kTaps - 1] = {};  // from the nearest row

    Slider() = default;

    // `next` will give row `top` first. The pixels lie `stride` bytes apart.
    DEVICE Slider(const u8* gray, i64 pitch, int stride, int width, int height, int aperture,
                  bool reflects, int top)
        : gray(gray),
          pitch(pitch),
          height(height),
          row(top - kTapReach),
          reflects(reflects),
          slope(slopeTaps(aperture)),
          smoothing(smoothingTaps(aperture)) {
#pragma unroll
        for (int i = 0; i < kQuad; i++)
            columns[i] = stride * withinBorder(sliderColumn() + i, width, reflects);
        fetch();
#pragma unroll 1
        for (int i = 1; i < kTaps; i++) next();
    }

    DEVICE void fetch() {
        const u8* at = gray + withinBorder(row++, height, reflects) * pitch;
#pragma unroll
        for (int i = 0; i < kQuad; i++) fetched[i] = at[columns[i]];
    }

    DEVICE QuadGradients next() {
        // Taking 128 off each pixel makes it a signed byte, and changes no gradient.
        const u32 own = packBytes(fetched[0], fetched[1], fetched[2], fetched[3]) ^ 0x80808080;
        fetch();
        const u32 before = __shfl_up_sync(kAllLanes, own, 1);
        const u32 after = __shfl_down_sync(kAllLanes, own, 1);
        QuadGradients g;
#pragma unroll
        for (int i = 0; i < kQuad; i++) {
            const u32 window = 0x4321 + 0x1111 * i;  // four bytes, from the (i + 1)th
            const u32 low = __byte_perm(before, own, window);
            const u32 high = __byte_perm(own, after, window);
            const int across = slope.over(low, high), smooth = smoothing.over(low, high);
            g.x[i] = unfinished[0].x[i] + smoothing[kTaps - 1] * across;
            g.y[i] = unfinished[0].y[i] + slope[kTaps - 1] * smooth;
#pragma unroll
            for (int k = 1; k < kTaps; k++) {
                const QuadGradients later = k < kTaps - 1 ? unfinished[k] : QuadGradients{};
                unfinished[k - 1].x[i] = later.x[i] + smoothing[kTaps - 1 - k] * across;
                unfinished[k - 1].y[i] = later.y[i] + slope[kTaps - 1 - k] * smooth;
            }
        }
        return g;
    }
};
