// Votes for centres. An edge votes along its gradient, both ways, for each whole radius of an
// octave.
#pragma once

#include "pyramid.cuh"

constexpr int kOctaves = 4, kFirstOctave = 4;  // radii from 4 to 8, and so on up to 64
// A vote is this over its radius, so that every whole circle gets the same.
constexpr int kVoteScale = 1024;
// A fifth of a whole circle's votes, as they peak after smoothing: 2 pi x 8 x kVoteScale / 5.
constexpr int kLeastCentreVotes = 10294;
// A tile's outer two cells only serve its inner ones.
constexpr int kCentreTile = 64, kCentreRim = 2, kCentreInner = kCentreTile - 2 * kCentreRim;
constexpr int kCentreThreads = 512, kPixelsAtOnce = 4 * kCentreThreads;

struct Centre {
    u16 x, y;
    u8 level, octave;
    i16 polarity;  // 1 if the circle is lighter outside, or else -1
};

// The cells that an edge votes for, one way along its gradient.
struct VoteRay {
    int x, y, stepX, stepY;  // in 64ths of kPixel, from the tile's corner, and rounded

    DEVICE VoteRay(Crest crest, int column, int row, int polarity) {
        constexpr int kPerUnit = 64 * kPixel / kUnit;
        x = 64 * (column * kPixel + kPixel / 2 + (crest.alongX() ? crest.offset() : 0));
        y = 64 * (row * kPixel + kPixel / 2 + (crest.alongX() ? 0 : crest.offset()));
        stepX = -polarity * kPerUnit * crest.x(), stepY = -polarity * kPerUnit * crest.y();
    }
    DEVICE int columnAt(int radius) const { return (x + radius * stepX) >> 14; }
    DEVICE int rowAt(int radius) const { return (y + radius * stepY) >> 14; }

    DEVICE bool nearsTile(int low) const {
        auto overlaps = [](int a, int b) { return max(a, b) >= 0 && min(a, b) < kCentreTile; };
        return overlaps(columnAt(low), columnAt(2 * low)) && overlaps(rowAt(low), rowAt(2 * low));
    }
};

// A block owns a tile of one level's centres, for the octave blockIdx.y. In turn it lists the rays
// of some edges around that may reach the tile, and gives each to a thread. Then it lists the
// peaks.
// Launch: (all the levels' tiles of kCentreInner, kOctaves) of kCentreThreads.
// Needs: a zeroed tally; room for `room` centres. The tally counts those that do not fit, too.
KERNEL __launch_bounds__(kCentreThreads)
    voteForCentres(const Crest* __restrict__ crests, const PyramidLevel* levels, i32 levelCount,
                   i32 leastRadius, i32 mostRadius, u32 room, CircleTally* tally, Centre* centres) {
    __shared__ u32 votes[2][kCentreTile][kCentreTile], weights[(kFirstOctave << kOctaves) + 1],
        rayCounts[2];
    __shared__ u16 rays[2 * kPixelsAtOnce];
    int number = levelCount - 1;
    while (levels[number].firstTile > blockIdx.x) number--;
    const PyramidLevel level = levels[number];
    const int low = kFirstOctave << blockIdx.y, reach = 2 * low + 1;
    if (2 * low << number < leastRadius || low << number > mostRadius) return;

    const int across = (level.width + kCentreInner - 1) / kCentreInner;
    const int tile = blockIdx.x - level.firstTile;
    const int left = tile % across * kCentreInner - kCentreRim;
    const int top = tile / across * kCentreInner - kCentreRim;
    const int fromX = max(left - reach, 0);
    const int wide = min(left + kCentreTile + reach, level.width) - fromX;
    const int fromY = max(top - reach, 0);
    const int pixels = wide * (min(top + kCentreTile + reach, level.height) - fromY);
    const u32 perRow = 0xffffffff / wide;
    auto rayOf = [&](u32 pixel, int polarity, Crest& crest) {
        const int row = __umulhi(pixel + 1, perRow), column = pixel - row * wide;
        crest = crests[level.firstPixel + (fromY + row) * level.width + fromX + column];
        return VoteRay(crest, fromX + column - left, fromY + row - top, polarity);
    };
    for (int i = threadIdx.x; i < 2 * kCentreTile * kCentreTile; i += kCentreThreads)
        (&votes[0][0][0])[i] = 0;
    if (int(threadIdx.x) <= low)
        weights[low + threadIdx.x] = (kVoteScale + (low + threadIdx.x) / 2) / (low + threadIdx.x);
    if (threadIdx.x < 2) rayCounts[threadIdx.x] = 0;
    __syncthreads();

    for (int from = 0, turn = 0; from < pixels; from += kPixelsAtOnce, turn ^= 1) {
        u32 found = 0;  // two bits for each of the thread's pixels
#pragma unroll
        for (int i = 0; i < kPixelsAtOnce / kCentreThreads; i++) {
            Crest crest;
            const int pixel = from + i * kCentreThreads + threadIdx.x;
            const VoteRay in = rayOf(min(pixel, pixels - 1), 1, crest);
            const VoteRay out = rayOf(min(pixel, pixels - 1), -1, crest);
            if (pixel < pixels && crest.bits)
                found |= (in.nearsTile(low) | out.nearsTile(low) << 1) << 2 * i;
        }
        for (u32 place = found ? atomicAdd(&rayCounts[turn], __popc(found)) : 0; found;
             found &= found - 1) {
            const u32 bit = __ffs(found) - 1;
            rays[place++] = 2 * (bit / 2 * kCentreThreads + threadIdx.x) + bit % 2;
        }
        if (threadIdx.x == 0) rayCounts[turn ^ 1] = 0;
        __syncthreads();
        for (u32 i = threadIdx.x; i < rayCounts[turn]; i += kCentreThreads) {
            Crest crest;
            const VoteRay ray = rayOf(from + rays[i] / 2, rays[i] % 2 ? -1 : 1, crest);
            auto& cells = votes[rays[i] % 2];
#pragma unroll 4
            for (int radius = low; radius <= 2 * low; radius++) {
                const u32 column = ray.columnAt(radius), row = ray.rowAt(radius);
                if ((column | row) < kCentreTile) atomicAdd(&cells[row][column], weights[radius]);
            }
        }
        __syncthreads();
    }

    for (int i = threadIdx.x; i < 2 * kCentreTile * kCentreInner; i += kCentreThreads) {
        const int side = i / kCentreTile % 2;
        const int column = i % kCentreTile;
        const int row = i / (2 * kCentreTile) + kCentreRim;
        if (u32(column - kCentreRim) >= kCentreInner || left + column >= level.width ||
            top + row >= level.height)
            continue;
        auto smoothedAt = [&](int x, int y) {
            auto of = [&](const u32* at) { return at[-1] + 2 * at[0] + at[1]; };
            return of(&votes[side][y - 1][x]) + 2 * of(&votes[side][y][x]) +
                   of(&votes[side][y + 1][x]);
        };
        const u32 here = smoothedAt(column, row);
        bool isPeak = here >= kLeastCentreVotes;
#pragma unroll 1
        for (int j = 0; j < 9 && isPeak; j++)
            isPeak = here >= smoothedAt(column + j % 3 - 1, row + j / 3 - 1);
        if (const u32 place = isPeak ? atomicAdd(&tally->centres, 1) : room; place < room)
            centres[place] = {u16(left + column), u16(top + row), u8(number), u8(blockIdx.y),
                              i16(side ? -1 : 1)};
    }
}
