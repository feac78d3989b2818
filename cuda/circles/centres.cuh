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
constexpr int kCentreThreads = 256, kCentreBlocks = 5;
// A centre may lie this many of its level's pixels outside the picture.
constexpr int kOutside = 16;
constexpr int kSmallestVoting = 16;  // A level with a shorter side only seeds blobs.
// From this radius on, every other edge along a rim votes, with twice the weight.
constexpr int kSparseRadius = 16;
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

constexpr u32 kUnreadCrest = 1;  // This stands for an edge of which only the place is known yet.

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

using TileVotes = u32[kCentreTile][kCentreTile];

DEVICE void castRay(VoteRay ray, int low, const u32* weights, TileVotes& votes) {
    u32 x = ray.x + low * ray.stepX, y = ray.y + low * ray.stepY;
    auto cast = [&](u32 weight) {
        if ((x | y) < kCentreTile << 14) atomicAdd(&votes[y >> 14][x >> 14], weight);
        x += ray.stepX, y += ray.stepY;
    };
#pragma unroll 1
    for (int radius = low; radius < 2 * low; radius += 4) {
        const uint4 four = *reinterpret_cast<const uint4*>(weights + radius);
        cast(four.x), cast(four.y), cast(four.z), cast(four.w);
    }
    cast(weights[2 * low]);
}

// Calls found(row) for the peaks among some rows of a column, once the votes are smoothed.
template <class Found>
DEVICE void forEachPeak(const TileVotes& votes, int column, int first, int stop, Found found) {
    auto along = [&](int x, int y) { return votes[y][x - 1] + 2 * votes[y][x] + votes[y][x + 1]; };
    u32 above = along(column, first - 1), middle = along(column, first);
    for (int row = first; row < stop; row++) {
        const u32 below = along(column, row + 1), here = above + 2 * middle + below;
        above = middle, middle = below;
        bool isPeak = here >= kLeastCentreVotes;
#pragma unroll 1
        for (int x = column - 1; x <= column + 1 && isPeak; x++) {
            u32 sums[5];
#pragma unroll
            for (int i = 0; i < 5; i++) sums[i] = along(x, row + i - 2);
#pragma unroll
            for (int i = 1; i < 4; i++) isPeak &= here >= sums[i - 1] + 2 * sums[i] + sums[i + 1];
        }
        if (isPeak) found(row);
    }
}

// A block owns a tile of one level's centres, for one octave. Each warp queues the rays
// of the edges around that may reach the tile, and casts 32 at a time. Then the block lists the
// peaks.
// Launch: (all the levels' tiles of kCentreInner, kOctaves) of kCentreThreads.
// Needs: a zeroed tally; room for `room` centres. The tally counts those that do not fit, too.
KERNEL __launch_bounds__(kCentreThreads, kCentreBlocks)
    voteForCentres(const Crest* __restrict__ crests, const Marks* marks, const PyramidLevel* levels,
                   i32 levelCount, i32 leastRadius, i32 mostRadius, u32 room, CircleTally* tally,
                   Centre* centres) {
    __shared__ __align__(16) TileVotes votes[2];
    __shared__ __align__(16) u32 weights[(kFirstOctave << kOctaves) + 1];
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
    const int fromX = max(left - reach, 0), toX = min(left + kCentreTile + reach, level.width);
    const int fromY = max(top - reach, 0), toY = min(top + kCentreTile + reach, level.height);
    if (fromX >= toX || fromY >= toY) return;
    for (u32 i = threadIdx.x; i < sizeof votes / sizeof(uint4); i += kCentreThreads)
        reinterpret_cast<uint4*>(votes)[i] = {0, 0, 0, 0};
    if (int(threadIdx.x) <= low)
        weights[low + threadIdx.x] = (kVoteScale + (low + threadIdx.x) / 2) / (low + threadIdx.x)
                                     << isSparse;
    __syncthreads();

    WarpQueue edges = {queues[warpIndex()][0], 0}, rays = {queues[warpIndex()][1], 0};
    auto castRays = [&] {
        const Voting mine = rays.pop();
        if (mine.crest.bits) castRay(mine.ray(), low, weights, votes[mine.isOutwards]);
    };
    const int middleX = left + kCentreTile / 2, middleY = top + kCentreTile / 2;
    auto aimEdges = [&] {
        Voting mine = edges.pop();
        if (mine.crest.bits)
            mine.crest = crests[level.firstPixel + (middleY + mine.row) * level.width + middleX +
                                mine.column];
#pragma unroll 1
        for (int way = 0; way < 2; way++, mine.isOutwards = true) {
            rays.push(mine.crest.bits && mine.ray().nearsTile(low), mine);
            if (rays.count >= int(kWarp)) castRays();
        }
    };
    // A lane takes the marks of 32 pixels, and queues their edges in turn.
    const int wide = (toX - 1) / 32 - fromX / 32 + 1, words = wide * (toY - fromY);
    for (int word = warpIndex() + laneIndex() * (kCentreThreads / kWarp);
         word - int(laneIndex()) * int(kCentreThreads / kWarp) < words; word += kCentreThreads) {
        const int x = (fromX / 32 + word % wide) * 32, y = fromY + word / wide;
        const Marks mine = word < words ? marks[Marks::of(level, x, y)] : Marks{};
        u32 rest = (isSparse ? mine.sparse : mine.edges) & bitsWithin(x, fromX, toX);
        for (; __ballot_sync(kAllLanes, rest); rest &= rest - 1) {
            const signed char column = x + __ffs(rest) - 1 - middleX, row = y - middleY;
            edges.push(rest, {{kUnreadCrest}, column, row, false});
            if (edges.count >= int(kWarp)) aimEdges();
        }
    }
    aimEdges(), castRays();
    __syncthreads();

    // A thread takes a part of a column, on one side.
    constexpr int kParts = kCentreThreads / (2 * kCentreTile), kPartRows = kCentreInner / kParts;
    static_assert(kParts * 2 * kCentreTile == kCentreThreads && kParts * kPartRows == kCentreInner);
    const int column = threadIdx.x % kCentreTile, side = threadIdx.x / kCentreTile % 2;
    const int first = kCentreRim + threadIdx.x / (2 * kCentreTile) * kPartRows;
    const int stop = min(first + kPartRows, level.height + kOutside - top);
    if (u32(column - kCentreRim) >= kCentreInner || left + column >= level.width + kOutside) return;
    forEachPeak(votes[side], column, first, stop, [&](int row) {
        const i16 polarity = side ? -1 : 1;
        listCentre({left + column, top + row, u8(number), u8(octave), polarity}, room, tally,
                   centres);
    });
}
