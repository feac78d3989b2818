// Thin edges with no threshold to choose, for segments and circles: a block finds those of a tile.
#pragma once

#include "exact.cuh"
#include "gradients.cuh"

constexpr int kUnitSlope = 128;  // A ramp of one gray level a pixel has this MediumFilter gradient.
constexpr int kUnit = 127;       // the length of an edge's direction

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
    // Returns the root of a quarter of the magnitude.
    DEVICE int contrast() const { return bits >> 22 & 63; }
    DEVICE bool alongX() const { return bits >> 28 & 1; }
    DEVICE u32 takenBy() const { return bits >> 29; }
    DEVICE static u32 taking(int round) { return u32(round + 1) << 29; }
};

// The outermost pixels hold no crest, so that a walk can clamp its places to the picture.
DEVICE bool isInner(int x, int y, int width, int height) {
    return x > 0 && y > 0 && x < width - 1 && y < height - 1;
}

// Returns the top of the parabola through the three magnitudes, from 0 to kPixel across the pixel.
DEVICE u32 crestPlace(u32 rise, u32 fall) {
    return (kPixel * rise + (rise + fall) / 2) / (rise + fall);
}

template <class Filter>
DEVICE Crest crestAt(const GradientTile<Filter>& tile, int x, int y, int leastMagnitude) {
    const int at = tile.at(x, y), magnitude = tile.magnitudes[at];
    const Slopes slopes = tile.across(at);
    if (magnitude < leastMagnitude || !isCrest(slopes.rise, slopes.fall)) return {0};
    return Crest::of(tile.gradients[at], magnitude, crestPlace(slopes.rise, slopes.fall),
                     slopes.alongX);
}
