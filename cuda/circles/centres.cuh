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
constexpr int kCentreThreads = 448;
constexpr int kOutside =
    16;  // A centre may lie this many of its level's pixels outside the picture.
constexpr int kSmallestVoting = 16;  // A level with a shorter side only seeds blobs.
constexpr int kSparseRadius =
    16;  // From here on, every other edge along a rim votes, with twice the weight.
constexpr int kBlobOctave = kOctaves;  // This marks a centre that is the seed of a blob.

DEVICE int tilesAcross(const PyramidLevel& level) {
    return (level.width + 2 * kOutside + kCentreInner - 1) / kCentreInner;
}

struct Centre {
    i32 x, y;
    u8 level, octave;
    i16 polarity;  // 1 if the circle is lighter outside, or else -1

    // Numbers the places that a centre may have, over the whole pyramid.
    DEVICE u64 cell(const PyramidLevel* levels) const {
        return (levels[level].firstTile * kCentreInner +
                (y + kOutside) * tilesAcross(levels[level])) *
                   u64(kCentreInner) +
               x + kOutside;
    }
};

DEVICE void listCentre(Centre centre, u32 room, CircleTally* tally, Centre* centres) {
    if (const u32 place = atomicAdd(&tally->centres, 1); place < room) centres[place] = centre;
}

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

// An edge, its place from the tile's corner, and which way along its gradient it votes.
struct __align__(8) Voting {
    Crest crest;
    signed char column, row;  // They are counted from the tile's middle.
    bool isOutwards;

    DEVICE VoteRay ray() const {
        return {crest, column + kCentreTile / 2, row + kCentreTile / 2, isOutwards ? -1 : 1};
    }
};

// A warp gathers the few items that need work, so that all its lanes are busy when it does that.
struct WarpQueue {
    Voting* items;  // There is room for 2 kWarp, in shared memory.
    int count;

    DEVICE void push(bool isWanted, Voting item) {
        const u32 lanes = __ballot_sync(kAllLanes, isWanted);
        if (isWanted) items[count + __popc(lanes & ((1u << laneIndex()) - 1))] = item;
        count += __popc(lanes);
    }

    // Gives each lane an item. Once they have run out, a lane gets one with no edge.
    DEVICE Voting pop() {
        __syncwarp();
        const Voting item = int(laneIndex()) < count ? items[count - 1 - laneIndex()] : Voting{};
        count = max(count - int(kWarp), 0);
        __syncwarp();
        return item;
    }
};

// A block owns a tile of one level's centres, for one octave. Each warp queues the rays
// of the edges around that may reach the tile, and casts 32 at a time. Then the block lists the
// peaks.
// Launch: (all the levels' tiles of kCentreInner, kOctaves) of kCentreThreads.
// Needs: a zeroed tally; room for `room` centres. The tally counts those that do not fit, too.
KERNEL __launch_bounds__(kCentreThreads, 4)
    voteForCentres(const Crest* __restrict__ crests, const PyramidLevel* levels, i32 levelCount,
                   i32 leastRadius, i32 mostRadius, u32 room, CircleTally* tally, Centre* centres) {
    __shared__ u32 votes[2][kCentreTile][kCentreTile], weights[(kFirstOctave << kOctaves) + 1];
    __shared__ Voting queues[kCentreThreads / kWarp][2][2 * kWarp];
    int number = levelCount - 1;
    while (levels[number].firstTile > blockIdx.x) number--;
    const PyramidLevel level = levels[number];
    const int octave = kOctaves - 1 - blockIdx.y;  // The slowest blocks start first.
    const int low = kFirstOctave << octave, reach = 2 * low + 1;
    if (number > 0 && min(level.width, level.height) < kSmallestVoting) return;
    if (2 * low << number < leastRadius || low << number > mostRadius) return;

    const bool isSparse = low >= kSparseRadius;
    const int across = tilesAcross(level);
    const int tile = blockIdx.x - level.firstTile;
    const int left = tile % across * kCentreInner - kCentreRim - kOutside;
    const int top = tile / across * kCentreInner - kCentreRim - kOutside;
    const int fromX = max(left - reach, 0);
    const int wide = min(left + kCentreTile + reach, level.width) - fromX;
    const int fromY = max(top - reach, 0);
    const int pixels = max(wide, 0) * max(min(top + kCentreTile + reach, level.height) - fromY, 0);
    if (pixels == 0) return;
    for (int i = threadIdx.x; i < 2 * kCentreTile * kCentreTile; i += kCentreThreads)
        (&votes[0][0][0])[i] = 0;
    if (int(threadIdx.x) <= low)
        weights[low + threadIdx.x] = (kVoteScale + (low + threadIdx.x) / 2) / (low + threadIdx.x)
                                     << isSparse;
    __syncthreads();

    WarpQueue edges = {queues[warpIndex()][0], 0}, rays = {queues[warpIndex()][1], 0};
    auto castRays = [&] {
        const Voting mine = rays.pop();
        const VoteRay ray = mine.ray();
#pragma unroll 4
        for (int radius = low; radius <= 2 * low && mine.crest.bits; radius++) {
            const u32 column = ray.columnAt(radius), row = ray.rowAt(radius);
            if ((column | row) < kCentreTile)
                atomicAdd(&votes[mine.isOutwards][row][column], weights[radius]);
        }
    };
    auto aimEdges = [&] {
        Voting mine = edges.pop();
#pragma unroll 1
        for (int way = 0; way < 2; way++, mine.isOutwards = true) {
            rays.push(mine.crest.bits && mine.ray().nearsTile(low), mine);
            if (rays.count >= int(kWarp)) castRays();
        }
    };
    const u32 perRow = 0xffffffff / wide;
    auto edgeAt = [&](int pixel) {
        const int down = __umulhi(pixel + 1, perRow), x = fromX + pixel - down * wide,
                  y = fromY + down;
        const Crest crest =
            pixel < pixels ? crests[level.firstPixel + y * level.width + x] : Crest{0};
        return Voting{crest, (signed char)(x - left - kCentreTile / 2),
                      (signed char)(y - top - kCentreTile / 2), false};
    };
    // The next two loads are under way while this one is queued.
    Voting here = edgeAt(threadIdx.x), next = edgeAt(threadIdx.x + kCentreThreads);
    for (int pixel = threadIdx.x; pixel - int(laneIndex()) < pixels; pixel += kCentreThreads) {
        edges.push(
            here.crest.bits && !(isSparse && (here.crest.alongX() ? here.row : here.column) % 2),
            here);
        here = next, next = edgeAt(pixel + 2 * kCentreThreads);
        if (edges.count >= int(kWarp)) aimEdges();
    }
    aimEdges(), castRays();
    __syncthreads();

    for (int i = threadIdx.x; i < 2 * kCentreTile * kCentreInner; i += kCentreThreads) {
        const int side = i / kCentreTile % 2;
        const int column = i % kCentreTile;
        const int row = i / (2 * kCentreTile) + kCentreRim;
        if (u32(column - kCentreRim) >= kCentreInner || left + column >= level.width + kOutside ||
            top + row >= level.height + kOutside)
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
        if (isPeak)
            listCentre({left + column, top + row, u8(number), u8(octave), i16(side ? -1 : 1)}, room,
                       tally, centres);
    }
}
