// The pyramid. Pixel i of level k lies at i x 2^k in the image. The levels follow each other in one
// buffer.
#pragma once

#include "../common/crests.cuh"

constexpr int kFaintestRim = kUnitSlope / 2;

// The host shares this struct.
struct PyramidLevel {
    i32 width, height;
    u32 firstPixel, firstTile, firstMark;
};

// A bit for each of 32 pixels of a row, which is set for an edge.
struct __align__(8) Marks {
    u32 edges, sparse;  // The second has only every other edge along a rim.

    DEVICE static u32 of(const PyramidLevel& level, int x, int y) {
        return level.firstMark + y * ((level.width + 31) / 32) + x / 32;
    }
};

struct CircleTally {
    u32 centres, candidates, tickets, settled, kept;
    u32 sizeClasses;  // It has a bit for each that holds a candidate.
};

// A block owns 32 x 32 pixels of level `number`. It writes their gradients and edges, and their
// part of the next level: every other pixel of the blur [1 4 6 4 1].
// Launch: (w / 32, h / 32) of kGradientThreads, for each level from 0, with that one's size.
// Needs: the image for level 0, or else null; a colour, a gradient and a crest for each pixel of the
// pyramid, and marks for each 32; a region, or null.
KERNEL __launch_bounds__(kGradientThreads)
    measureLevel(const u8* image, PictureShape shape, const u8* region, i64 regionPitch,
                 const PyramidLevel* levels, i32 number, i32 levelCount, Colour* colours,
                 short2* gradients, Crest* crests, Marks* marks) {
    __shared__ GradientTile<SoftFilter> tile;
    const PyramidLevel level = levels[number];
    const int left = blockIdx.x * kGradientSide, top = blockIdx.y * kGradientSide;
    auto load = [&](auto colourAt) { tile.load(left, top, level.width, level.height, colourAt); };
    if (image)
        withPicture(image, shape,
                    [&](auto picture) { load([&](int x, int y) { return picture.at(x, y, 1); }); });
    else
        load([&](int x, int y) { return colours[level.firstPixel + y * level.width + x]; });
    tile.measure(shape.channels);
    const int x = left + laneIndex();
    for (int y = top + warpIndex(); y < min(top + kGradientSide, level.height);
         y += kGradientThreads / kWarp) {
        const u32 at = level.firstPixel + y * level.width + x;
        const bool counts = isInner(x, y, level.width, level.height) &&
                            Region{region, regionPitch, shape.width, shape.height}.holds(
                                x << number, y << number, 1);
        const Crest crest = counts ? crestAt(tile, x - left, y - top, kFaintestRim) : Crest{0};
        if (x < level.width)
            gradients[at] = tile.gradients[tile.at(x - left, y - top)], crests[at] = crest;
        const u32 edges = __ballot_sync(kAllLanes, crest.bits);
        const u32 atEvenSteps = __ballot_sync(kAllLanes, (crest.alongX() ? y : x) % 2 == 0);
        if (x == left) marks[Marks::of(level, x, y)] = {edges, edges & atEvenSteps};
    }
    if (number + 1 == levelCount) return;

    static_assert(kGradientThreads == kGradientSide * kGradientSide / 4,
                  "a thread for each pixel of the next level");
    const PyramidLevel next = levels[number + 1];
    const int column = threadIdx.x % (kGradientSide / 2), row = threadIdx.x / (kGradientSide / 2);
    if (left / 2 + column >= next.width || top / 2 + row >= next.height) return;
    const Colour* middle =
        tile.pixels + (2 * row + tile.kReach + 1) * tile.kWide + 2 * column + tile.kReach + 1;
    auto blurred = [&](int plane) {
        int values[5], smoothed[5];
#pragma unroll
        for (int i = 0; i < 5; i++) {
#pragma unroll
            for (int j = 0; j < 5; j++)
                values[j] = middle[(j - 2) * tile.kWide + i - 2].plane(plane);
            smoothed[i] = MediumFilter::smooth(values + 2);
        }
        return (MediumFilter::smooth(smoothed + 2) + 128) >> 8;
    };
    auto chroma = [&](int plane) { return shape.channels == 1 ? 0 : (blurred(plane) + 128) >> 8; };
    colours[next.firstPixel + (top / 2 + row) * next.width + left / 2 + column] =
        Colour::of(blurred(0), chroma(1), chroma(2));
}
