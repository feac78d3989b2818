// From an image to thin edges, at the scale where it is sharp, and the seeds among them.
#pragma once

#include "../common/crests.cuh"
#include "../common/samples.cuh"

constexpr int kMostShrink = 8;
// Across a sharp step, the fourth powers of the differences double with the distance. Across a soft
// one they grow sixteenfold. This many halves part the two.
constexpr int kSoftHalves = 11;
constexpr int kSeedSpacing = 8, kRounds = 4;

struct SegmentTally {
    u32 edges, found, seeds, accepted;
    u32 awake[kRounds], tracks[kRounds];
    u64 contrasts;
    u64 differences[2 * kMostShrink - 1];  // for each distance

    // Returns the factor that makes the image sharp. Noise is sharp at any scale, so the last soft
    // one counts.
    DEVICE int factor(int mostFactor) const {
        int factor = mostFactor;
        while (factor > 1 &&
               2 * differences[2 * (factor - 1)] <= kSoftHalves * differences[factor - 1])
            factor--;
        return factor;
    }
};

// A thread owns a sample, and compares it with the pixels to its right and below.
// Launch: samples / kSampleThreads of kSampleThreads, if mostFactor is above 1.
// Needs: a zeroed tally.
KERNEL __launch_bounds__(kSampleThreads)
    measureSoftness(const u8* image, PictureShape shape, i32 mostFactor, SegmentTally* tally) {
    auto levelAt = [&](int x, int y) {
        int level;
        withPicture(image, shape, [&](auto picture) { level = picture.at(x, y, 1).luma() >> 8; });
        return level;
    };
    const int x = sampleColumn(shape.width), y = sampleRow(shape.height), here = levelAt(x, y);
    u64 mine = 0;  // lane d keeps the warp's sum for distance d
#pragma unroll 2
    for (int distance = 1; distance <= 2 * (mostFactor - 1); distance++) {
        const i64 across = levelAt(x + distance, y) - here;
        const i64 down = levelAt(x, y + distance) - here;
        const u64 sum = warpSum(across * across * across * across + down * down * down * down);
        if (int(laneIndex()) == distance) mine = sum;
    }
    if (mine) atomicAdd(&tally->differences[laneIndex()], mine);
}

// A block owns 32 x 32 working pixels, and a thread four. It clears the bids of its edges, and
// lists as y << 16 | x those whose place along their line is a multiple of kSeedSpacing.
// Launch: (w / 32, h / 32) of kGradientThreads, for the full size; blocks past the working size
// end.
// Needs: a map and bids of wh; room for 2 (w + 8)(h + 8) / 16 seeds; a region, or null.
KERNEL __launch_bounds__(kGradientThreads)
    findCrests(const u8* image, PictureShape shape, const u8* region, i64 regionPitch,
               i32 mostFactor, SegmentTally* tally, Crest* map, u32* bids, u32* seeds) {
    constexpr int kEach = kGradientSide * kGradientSide / kGradientThreads;
    __shared__ GradientTile<MediumFilter> tile;
    const int factor = tally->factor(mostFactor);
    const int left = blockIdx.x * kGradientSide, top = blockIdx.y * kGradientSide;
    const int width = shape.width / factor, height = shape.height / factor;
    if (left >= width || top >= height) return;
    withPicture(image, shape, [&](auto picture) {
        auto loadBy = [&](int by) {
            tile.load(left, top, width, height, [&](int x, int y) { return picture.at(x, y, by); });
        };
        factor == 1 ? loadBy(1) : loadBy(factor);
    });
    tile.measure(shape.channels);

    const int x = left + laneIndex(), firstY = top + kEach * warpIndex();
    u32 edges = 0, contrasts = 0, seeded = 0;
    for (int i = 0, y = firstY; i < kEach && x < width && y < height; i++, y++) {
        const bool counts =
            isInner(x, y, width, height) &&
            Region{region, regionPitch, shape.width, shape.height}.holds(x, y, factor);
        const Crest crest = counts ? crestAt(tile, x - left, y - top, kUnitSlope) : Crest{0};
        if (crest.bits) {
            edges++, contrasts += crest.contrast();
            seeded |= ((crest.alongX() ? y : x) % kSeedSpacing == 0) << i;
        }
        map[y * width + x] = crest, bids[y * width + x] = 0;
    }
    u32 place = blockAppend(&tally->seeds, __popc(seeded));
    for (; seeded; seeded &= seeded - 1) seeds[place++] = (firstY + __ffs(seeded) - 1) << 16 | x;
    constexpr u32 kEdgeBits = 12;  // a block has 1024 at most, so one sum serves for both
    const u32 both = blockPrefixSum(contrasts << kEdgeBits | edges).total;
    if (threadIdx.x == 0 && both) {
        atomicAdd(&tally->edges, both % (1 << kEdgeBits));
        atomicAdd(&tally->contrasts, u64(both >> kEdgeBits));
    }
}
