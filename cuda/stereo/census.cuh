// The guided presets' cost: two census codes' Hamming distance, plus their gradients' capped gap.
#pragma once

#include "levels.cuh"

struct Features {
    const u32 *left, *right;
    u32 rightPitch, dataCap;
    int width, height;

    DEVICE const u32* mine(int x, int y) const { return left + (y * width + x); }
    // Label d matches the feature d before this one.
    DEVICE const u32* theirs(int x, int y) const {
        return right + (y * rightPitch + kRightPadding + x);
    }

    // Returns the costs of two labels at once, in the halves of a word.
    DEVICE u32 costs(u32 mine, u32 low, u32 high) const {
        const u32 gaps = __vabsdiffu4(__byte_perm(low, high, 0x7733), __byte_perm(mine, 0, 0x3333));
        const u32 bits =
            __popc((mine ^ low) & kCensusBits) + (__popc((mine ^ high) & kCensusBits) << 16);
        return __vminu2(gaps & 0x00ff00ff, bothHalves(dataCap)) + bits;
    }

    // Adds the costs of the pixel that is `further` to the right of (x, y).
    DEVICE void addCosts(Pairs& total, int x, int y, int further, Octets octets) const {
        const u32 *low = theirs(x, y) - octets.low, *high = theirs(x, y) - octets.high;
#pragma unroll
        for (int j = 0; j < kPairs; j++)
            total.at[j] += costs(mine(x, y)[further], low[further - j], high[further - j]);
    }

    // Returns a lane's costs at a pixel of level 0 or 1.
    DEVICE Pairs at(int x, int y, u32 number, Octets octets) const {
        Pairs total = {};
        x <<= number;
#pragma unroll 1
        for (int row = y << number; row < min((y + 1) << number, height); row++) {
            addCosts(total, x, row, 0, octets);
            if (number == 1 && x + 1 < width) addCosts(total, x, row, 1, octets);
        }
        return total;
    }
};

// Writes the stored costs of level `number`, straight from the views. A thread owns one pair of
// labels of a pixel, so that a warp reads neighbouring features.
// Launch: (8t x (w / 2^number) / kStereoThreads, h / 2^number) of kStereoThreads.
// Needs: the finest level's size; a `number` of 2 at most; a buffer for that level's costs.
KERNEL __launch_bounds__(kStereoThreads)
    sumCensusCosts(const u32* left, const u32* right, u32 rightPitch, u32 dataCap, i32 width,
                   i32 height, i32 labels, u32 number, u32* sums) {
    waitForPreviousKernel();
    const Features features = {left, right, rightPitch, dataCap, width, height};
    const int side = 1 << number, j = threadIdx.x % kPairs;
    const Level level = {(width + side - 1) >> number, (height + side - 1) >> number, labels};
    Team team = Team::of(labels);
    team.rank = globalThread() / kPairs & (team.size - 1);
    const int x = team.index() / kPairs, y = blockIdx.y;
    if (x >= level.width || team.rank >= team.used) return;

    const int firstX = x * side, firstY = y * side, label = team.octets().low + j;
    u32 total = 0;
    auto addChild = [&](int childX, int childY) {
        const u32* match = features.theirs(firstX, childY) - label + childX;
        total +=
            features.costs(features.mine(firstX, childY)[childX], match[0], match[-kOctetLabels]);
    };
    if (side == 4 && firstX + 4 <= width && firstY + 4 <= height) {
#pragma unroll
        for (int i = 0; i < 16; i++) addChild(i % 4, firstY + i / 4);
    } else {
#pragma unroll 1
        for (int row = firstY; row < min(firstY + side, height); row++)
#pragma unroll 1
            for (int i = 0; i < min(side, width - firstX); i++) addChild(i, row);
    }
    sums[4 * (level.costChunk(x, y, team) + j / 4 * team.used) + j % 4] = total;
}
