// A page's skew, from the edge map of libhough's keepStrongEdges.
//
// For each angle the edges vote into a profile across it, by how squarely they face it and with the
// sign of their contrast. The profile's sum of squares, its energy, peaks where lines of text line
// up. A lane owns an angle and its profile lies in one bank, so no two votes of a warp conflict.
// The coarse search has a profile for each tile, so that columns need not be in line with each
// other. The fine one sums the tiles' profiles over the page.
#pragma once

#include "../common/gradients.cuh"

constexpr int kPageTile = 128, kPageThreads = 256;
constexpr int kTileBins = 192;  // a tile's diagonal, and empty bins at both ends
// Coarse angles are half degrees over the half turn. Fine ones are a tenth of that.
constexpr int kCoarseAngles = 360, kFinePerCoarse = 10, kFineAngles = 2 * kWarp;
constexpr int kFineTurn = 2 * kCoarseAngles * kFinePerCoarse;
constexpr int kRimShare = 40;  // no edge counts within a 40th of the page from its border
constexpr int kCosineBits = 18;

// The host shares this struct.
struct SkewTables {
    i32 cosines[kFineTurn];
    i32 weights[2 * kCoarseAngles];  // by the half degrees from an angle to an edge's gradient
};

// The host shares this struct.
struct SkewTally {
    u64 coarse[kCoarseAngles];
    u64 fine[kFineAngles];  // around the best coarse one
};

// In sixteenths of a pixel from half a pixel before its tile's corner, and in half degrees.
struct PageEdge {
    u32 x : 11, y : 11, direction : 10;
};

// For each column and row, how far from the opposite border its outermost edges lie.
struct Outermost {
    u32 *top, *bottom, *left, *right;

    DEVICE Outermost(u32* all, int width, int height)
        : top(all), bottom(all + width), left(all + 2 * width), right(all + 2 * width + height) {}
};

// A thread owns an edge.
// Launch: any of 256.
// Needs: keepStrongEdges's list, and its tally, which starts with the length; 2 (w + h) zeroed
// words.
KERNEL findOutermostEdges(const uint2* edges, const u32* count, i32 width, i32 height,
                          u32* outermost) {
    const Outermost found(outermost, width, height);
    auto raise = [](u32* at, u32 value) {
        if (*const_cast<volatile u32*>(at) < value) atomicMax(at, value);
    };
    for (u32 i = globalThread(); i < *count; i += globalThreads()) {
        const u32 x = edges[i].x & 0xffff, y = edges[i].x >> 16;
        raise(found.top + x, height - y), raise(found.bottom + x, y);
        raise(found.left + y, width - x), raise(found.right + y, x);
    }
}

// A block lists the edges of a tile, less the scan's own frame: those at its rim, and each
// outermost one that is dark on its outer side.
// Launch: (w / kPageTile, h / kPageTile) of kPageThreads.
// Needs: room for kPageTile x kPageTile edges, and a count, for each tile.
KERNEL __launch_bounds__(kPageThreads)
    listPageEdges(const Edge* __restrict__ edgeMap, u32* outermost, const SkewTables* tables,
                  i32 width, i32 height, PageEdge* __restrict__ lists, u32* counts) {
    constexpr int kRowsAtOnce = kPageThreads / kPageTile;
    __shared__ u32 count;
    if (threadIdx.x == 0) count = 0;
    __syncthreads();
    const Outermost frame(outermost, width, height);
    const u32 tile = blockIdx.y * gridDim.x + blockIdx.x, column = threadIdx.x % kPageTile;
    const u32 x = blockIdx.x * kPageTile + column, top = blockIdx.y * kPageTile;
    const u32 rimX = width / kRimShare, rimY = height / kRimShare;
    u64 present = 0;
#pragma unroll 16
    for (int i = 0; i < kPageTile / kRowsAtOnce; i++) {
        const u32 y = top + kRowsAtOnce * i + threadIdx.x / kPageTile;
        if (x - rimX < width - 2 * rimX && y - rimY < height - 2 * rimY)
            present |= u64(edgeMap[y * width + x].bits != 0) << i;
    }
    for (; present; present &= present - 1) {
        const u32 row = kRowsAtOnce * (__ffsll(present) - 1) + threadIdx.x / kPageTile;
        const u32 y = top + row;
        const Edge edge = edgeMap[y * width + x];
        const u32 direction = edge.direction() / 2;
        const int rightwards = tables->weights[direction];
        const int downwards =
            tables->weights[(direction + 3 * kCoarseAngles / 2) % (2 * kCoarseAngles)];
        if ((downwards > 0 && frame.top[x] == height - y) ||
            (downwards < 0 && frame.bottom[x] == y) ||
            (rightwards > 0 && frame.left[y] == width - x) ||
            (rightwards < 0 && frame.right[y] == x))
            continue;
        const u32 place = min((edge.offset() + kPixel / 2) / 16, 15);
        lists[tile * kPageTile * kPageTile + atomicAdd(&count, 1)] = {
            16 * column + (edge.alongX() ? place : 8), 16 * row + (edge.alongX() ? 8 : place),
            direction};
    }
    __syncthreads();
    if (threadIdx.x == 0) counts[tile] = count;
}

// One tile's profiles, for an angle in each lane.
struct Profiles {
    i32 votes[kTileBins][kWarp];
    i32 weights[4 * kCoarseAngles];  // twice over, which saves wrapping

    // The weights go by `coarse`, and the places by `fine`. Returns the lane's first bin, counted
    // from the page's corner. The tile is blockIdx.x and .y.
    DEVICE int vote(const PageEdge* lists, const u32* counts, const SkewTables* tables, int coarse,
                    int fine) {
        for (int i = threadIdx.x; i < kTileBins * int(kWarp); i += kPageThreads)
            votes[i / kWarp][i % kWarp] = 0;
        for (int i = threadIdx.x; i < 4 * kCoarseAngles; i += kPageThreads)
            weights[i] = tables->weights[i % (2 * kCoarseAngles)];
        __syncthreads();
        const i64 cos = tables->cosines[(fine + kFineTurn) % kFineTurn];
        const i64 sin = tables->cosines[(fine + 3 * kFineTurn / 4) % kFineTurn];
        const i64 corner = 16 * kPageTile * (blockIdx.x * cos + blockIdx.y * sin);
        const int firstBin =
            int((corner + 8 * kPageTile * (cos + sin)) >> (kCosineBits + 4)) - kTileBins / 2;
        const int origin = int(corner - i64(firstBin) * (16 << kCosineBits));
        const int* myWeights = weights + 2 * kCoarseAngles - coarse;
        const int* firstWeights = weights + 2 * kCoarseAngles - __shfl_sync(kAllLanes, coarse, 0);
        const int* lastWeights =
            weights + 2 * kCoarseAngles - __shfl_sync(kAllLanes, coarse, kWarp - 1);

        const u32 tile = blockIdx.y * gridDim.x + blockIdx.x, count = counts[tile];
        const u32* list = reinterpret_cast<const u32*>(lists + tile * kPageTile * kPageTile);
        for (u32 start = kWarp * warpIndex(); start < count; start += kPageThreads) {
            const u32 mine = start + laneIndex() < count ? list[start + laneIndex()] : 0;
            const u32 direction = reinterpret_cast<const PageEdge&>(mine).direction;
            const bool votesHere =
                start + laneIndex() < count && (firstWeights[direction] || lastWeights[direction]);
            for (u32 rest = __ballot_sync(kAllLanes, votesHere); rest; rest &= rest - 1) {
                const u32 bits = __shfl_sync(kAllLanes, mine, __ffs(rest) - 1);
                const PageEdge edge = reinterpret_cast<const PageEdge&>(bits);
                const int sixteenths =
                    (origin + int(edge.x) * int(cos) + int(edge.y) * int(sin)) >> kCosineBits;
                const int weight = myWeights[edge.direction], upper = weight * (sixteenths & 15);
                atomicAdd(&votes[sixteenths >> 4][laneIndex()], 16 * weight - upper);
                atomicAdd(&votes[(sixteenths >> 4) + 1][laneIndex()], upper);
            }
        }
        __syncthreads();
        return firstBin;
    }
};

// The sum of squares of a lane's profile, smoothed by [1 2 1]. The block's warps share out the
// bins, and its first warp gets the result. Another barrier must pass before the next call.
DEVICE u64 energyOf(const i32* profiles, int bins) {
    __shared__ u64 parts[kWarp][kWarp];
    u64 sum = 0;
#pragma unroll 4
    for (int bin = 1 + warpIndex(); bin < bins - 1; bin += blockDim.x / kWarp) {
        const i32* at = profiles + bin * kWarp + laneIndex();
        const i64 smoothed = at[-int(kWarp)] + 2 * at[0] + at[kWarp];
        sum += smoothed * smoothed;
    }
    parts[warpIndex()][laneIndex()] = sum;
    __syncthreads();
    for (u32 warp = 1; warp < blockDim.x / kWarp && warpIndex() == 0; warp++)
        sum += parts[warp][laneIndex()];
    return sum;
}

// A block owns a tile and 32 angles.
// Launch: (w / kPageTile, h / kPageTile, kCoarseAngles / 32) of kPageThreads.
// Needs: a zeroed tally.
KERNEL __launch_bounds__(kPageThreads) voteCoarsely(const PageEdge* lists, const u32* counts,
                                                    const SkewTables* tables, SkewTally* tally) {
    __shared__ Profiles profiles;
    if (counts[blockIdx.y * gridDim.x + blockIdx.x] == 0) return;
    const int angle = blockIdx.z * kWarp + laneIndex();
    profiles.vote(lists, counts, tables, angle, kFinePerCoarse * angle);
    const u64 energy = energyOf(profiles.votes[0], kTileBins);
    if (warpIndex() == 0 && angle < kCoarseAngles) atomicAdd(&tally->coarse[angle], energy);
}

// The first coarse angle with the most energy, of those within `reach` of upright or sideways.
DEVICE int bestCoarseAngle(const SkewTally* tally, int reach) {
    constexpr int kRightAngle = kCoarseAngles / 2;
    u64 most = 0;
    int best = kCoarseAngles;
    for (int angle = laneIndex(); angle < kCoarseAngles; angle += kWarp) {
        const int off = abs((angle + kRightAngle / 2) % kRightAngle - kRightAngle / 2);
        if (off <= reach && tally->coarse[angle] + 1 > most)
            most = tally->coarse[angle] + 1, best = angle;
    }
    return warpMin(most == warpMax(most) ? best : kCoarseAngles);
}

// A block owns a tile and 32 angles. Every other block takes those across them: rules, margins and
// frames agree with the text.
// Launch: (w / kPageTile, h / kPageTile, 2 x kFineAngles / 32) of kPageThreads.
// Needs: zeroed page profiles of [kFineAngles / 32][2][bins][32].
KERNEL __launch_bounds__(kPageThreads)
    voteFinely(const PageEdge* lists, const u32* counts, const SkewTables* tables,
               const SkewTally* tally, i32 coarseReach, i32 bins, i32* pageProfiles) {
    __shared__ Profiles profiles;
    if (counts[blockIdx.y * gridDim.x + blockIdx.x] == 0) return;
    const int coarse = bestCoarseAngle(tally, coarseReach) + blockIdx.z % 2 * kCoarseAngles / 2;
    const int step = blockIdx.z / 2 * kWarp + laneIndex() - kFineAngles / 2;
    const int firstBin =
        profiles.vote(lists, counts, tables, coarse, kFinePerCoarse * coarse + step);
    i32* page = pageProfiles + ((blockIdx.z * bins + bins / 2 + firstBin) * kWarp + laneIndex());
    for (int bin = warpIndex(); bin < kTileBins; bin += kPageThreads / kWarp)
        if (const int votes = profiles.votes[bin][laneIndex()])
            atomicAdd(page + bin * kWarp, votes);
}

// A block owns 32 fine angles.
// Launch: kFineAngles / 32 of 1024.
// Needs: a report of one SkewTally.
KERNEL __launch_bounds__(1024)
    reportEnergies(const SkewTally* tally, const i32* pageProfiles, i32 bins, SkewTally* report) {
    const u64 energy = energyOf(pageProfiles + blockIdx.x * 2 * bins * kWarp, 2 * bins);
    if (warpIndex() == 0) report->fine[blockIdx.x * kWarp + laneIndex()] = energy;
    if (globalThread() < kCoarseAngles) report->coarse[threadIdx.x] = tally->coarse[threadIdx.x];
}
