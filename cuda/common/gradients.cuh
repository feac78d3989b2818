// What the detectors share on their way from pixels to thin edges. They work on an image that is
// shrunk by a whole factor, in sixteenths of a gray level. Its pixels are the working pixels.
#pragma once

#include "luma.cuh"

// Gradient directions are in quarter degrees, over the full turn.
constexpr int kDirections = 1440, kHalfTurn = kDirections / 2, kQuarterTurn = kDirections / 4;
constexpr int kBorder = 2;   // pixels that hold no edge
constexpr int kPixel = 256;  // positions across an edge are in these parts of a pixel
static_assert(kDirections <= 2048, "an Edge has 11 bits for its direction");

// A pixel of the edge map of lines and pages, where 0 means no edge.
struct Edge {
    u32 bits;

    DEVICE static Edge of(u32 place, bool alongX, u32 direction) {
        return {place << 16 | 1 << 12 | alongX << 11 | direction};
    }
    DEVICE int direction() const { return bits & 2047; }
    DEVICE bool alongX() const { return bits >> 11 & 1; }
    DEVICE int offset() const { return (bits >> 16) - kPixel / 2; }
};

// 8-bit gray or RGB, seen through its working pixels.
struct Picture {
    const u8* __restrict__ pixels;
    i64 pitch;
    u32 channels, factor;

    DEVICE u32 grayAt(u32 x, u32 y) const {
        u32 total = 0;
        for (u32 j = 0; j < factor; j++) {
            const u8* row = pixels + (y * factor + j) * pitch + x * factor * channels;
            for (u32 i = 0; i < factor; i++)
                total += channels == 1 ? row[i] : bt601().of(row + 3 * i);
        }
        return factor == 1 ? 16 * total : (16 * total + factor * factor / 2) / (factor * factor);
    }
};

// A mask of the full image's size, or null for all of it. A working pixel goes by its middle.
struct Region {
    const u8* __restrict__ mask;
    i64 pitch;
    u32 factor;

    DEVICE bool holds(u32 x, u32 y) const {
        return !mask || mask[(y * factor + factor / 2) * pitch + x * factor + factor / 2];
    }
};

// The blur [1 4 6 4 1] convolved with each half of the Sobel operator.
DEVICE int smooth7(const int* at, int step) {
    return at[-3 * step] + at[3 * step] + 6 * (at[-2 * step] + at[2 * step]) +
           15 * (at[-step] + at[step]) + 20 * at[0];
}

DEVICE int derive7(const int* at, int step) {
    return at[3 * step] - at[-3 * step] + 4 * (at[2 * step] - at[-2 * step]) +
           5 * (at[step] - at[-step]);
}

DEVICE int magnitudeOf(int gx, int gy) {
    return __float2int_rn(__fsqrt_rn(gx * gx + gy * gy));
}

DEVICE bool isInner(u32 x, u32 y, u32 width, u32 height) {
    return x >= kBorder && y >= kBorder && x + kBorder < width && y + kBorder < height;
}

// A crest is a pixel whose magnitude has risen from one neighbour, and does not rise to the other.
DEVICE bool isCrest(int rise, int fall) {
    return rise > 0 && fall >= 0;
}

// The top of the parabola through the three magnitudes, from 0 to kPixel across the pixel.
DEVICE u32 crestPlace(u32 rise, u32 fall) {
    return (kPixel * rise + (rise + fall) / 2) / (rise + fall);
}
