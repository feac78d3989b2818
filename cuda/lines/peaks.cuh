// From edges to peaks. Edges vote near their own direction, and then each backs only its best cell.
// Cells with enough backers are the peaks, so there are no side lobes to suppress.
//
// The voters are sorted into buckets by their direction. A block owns the accumulator's rows for
// one bucket, in shared memory, and hears the buckets on both sides.
#pragma once

#include "../common/reports.cuh"
#include "settings.cuh"

constexpr int kVoteBuckets = 6, kHeardBuckets = 2 * kVoteBuckets + 1;
constexpr int kMostRadii = 2400;
constexpr int kPeakThreads = 512;
constexpr int kListWidth = 64, kListHeight = 32;

struct __align__(8) Voter {
    u16 x, y;
    u32 best;  // Its best score so far, above 6 bits that say in which of its rows that lies.
};

// A direction's cosine and sine, times 2^14.
DEVICE int2 normalOf(int direction) {
    const double angle = direction * (2 * kPi / kDirections);
    return make_int2(int(rint(cos(angle) * 16384)), int(rint(sin(angle) * 16384)));
}

// Sorts a tile's voters into their buckets, and clears the claims on its edges.
// Launch: (w / kListWidth, h / kListHeight) of kPeakThreads.
// Needs: room for wh voters and claims.
KERNEL __launch_bounds__(kPeakThreads) listVoters(const Edge* edges, LineSettings settings,
                                                  LineTally* tally, Voter* voters, u64* claims) {
    constexpr int kEach = kListWidth * kListHeight / kPeakThreads;
    __shared__ u32 places[kPeakThreads];
    const int x = blockIdx.x * kListWidth + threadIdx.x % kListWidth;
    const int top = blockIdx.y * kListHeight + threadIdx.x / kListWidth * kEach;
    Edge mine[kEach];
#pragma unroll
    for (int i = 0; i < kEach; i++)
        mine[i] = x < settings.width && top + i < settings.height
                      ? edges[(top + i) * settings.width + x]
                      : Edge{0};
    const u32 bucket = threadIdx.x;
    places[bucket] = 0;
    const Prefix start = blockPrefixSum(bucket < kBuckets ? tally->edges.buckets[bucket] : 0);
    if (blockIdx.x == 0 && blockIdx.y == 0 && bucket < kBuckets)
        tally->bucketStarts[bucket] = start.before;
    if (blockIdx.y == 0 && globalThread() == 0) tally->voterCount = start.total;

    u32 ranks[kEach];
#pragma unroll
    for (int i = 0; i < kEach; i++) {
        // Whole sectors are cheaper to write than scattered words.
        if (x < settings.width && top + i < settings.height)
            claims[(top + i) * settings.width + x] = 0;
        if (isVoter(mine[i], x, top + i, settings.voterSpacing))
            ranks[i] = atomicAdd(&places[mine[i].direction() / kBucketDirections], 1);
    }
    __syncthreads();
    if (places[bucket])
        places[bucket] = start.before + atomicAdd(&tally->voters[0][bucket], places[bucket]);
    __syncthreads();
#pragma unroll
    for (int i = 0; i < kEach; i++) {
        if (!isVoter(mine[i], x, top + i, settings.voterSpacing)) continue;
        voters[places[mine[i].direction() / kBucketDirections] + ranks[i]] = {u16(x), u16(top + i),
                                                                              0};
    }
}

// The rows of the accumulator that a block owns, and the voters that it hears.
struct Ballot {
    u32 cells[kBucketDirections][kMostRadii];
    int2 normals[kBucketDirections];
    u32 starts[kHeardBuckets], before[kHeardBuckets + 1];

    // Returns false if the block hears no voter.
    DEVICE bool open(const LineTally* tally, int round, int radii) {
        if (warpIndex() == 0) {
            const u32 bucket = (blockIdx.x + kBuckets - kVoteBuckets + laneIndex()) % kBuckets;
            const u32 count = tally->voters[round][bucket], end = warpPrefixSum(count);
            if (laneIndex() < kHeardBuckets) starts[laneIndex()] = tally->bucketStarts[bucket];
            if (laneIndex() <= kHeardBuckets) before[laneIndex()] = end - count;
        } else if (const u32 row = threadIdx.x - kWarp; row < kBucketDirections) {
            normals[row] = normalOf(blockIdx.x * kBucketDirections + row);
        }
        for (int i = threadIdx.x; i < radii; i += blockDim.x)
            for (int row = 0; row < kBucketDirections; row++) cells[row][i] = 0;
        __syncthreads();
        return before[kHeardBuckets] > 0;
    }

    // Calls visit(voter, its place in the list, which of its own rows is the block's first).
    template <class Visit>
    DEVICE void forEachVoter(const Voter* voters, Visit visit) const {
        constexpr int kInFlight = 4;
        const u32 count = before[kHeardBuckets];
        u32 heard = 0;
        for (u32 from = threadIdx.x; from < count; from += kInFlight * blockDim.x) {
            Voter batch[kInFlight];
            u32 places[kInFlight], turns[kInFlight];
#pragma unroll
            for (int k = 0; k < kInFlight; k++) {
                const u32 i = min(from + k * blockDim.x, count - 1);
                while (i >= before[heard + 1]) heard++;
                places[k] = starts[heard] + i - before[heard];
                turns[k] = (kHeardBuckets - 1 - heard) * kBucketDirections;
                batch[k] = voters[places[k]];
            }
#pragma unroll
            for (int k = 0; k < kInFlight; k++)
                if (from + k * blockDim.x < count) visit(batch[k], places[k], turns[k]);
        }
    }
};

// The accumulator's origin is the picture's centre.
DEVICE int radiusOf(Voter voter, int2 normal, const LineSettings& settings) {
    const int x = voter.x - settings.width / 2, y = voter.y - settings.height / 2;
    const int shift = 14 + settings.rhoShift;
    return settings.radii / 2 + ((x * normal.x + y * normal.y + (1 << (shift - 1))) >> shift);
}

// Counts the votes, smooths them by [1 2 1] along rho, and tells each voter its best cell here.
// Launch: kBuckets of `radii` in whole warps, from two up to kPeakThreads.
// Needs: kDirections x radii zeroed scores to look at, or null.
KERNEL __launch_bounds__(kPeakThreads, 3)
    voteNearGradient(Voter* voters, LineSettings settings, const LineTally* tally, i32 round,
                     i32* scores) {
    __shared__ Ballot ballot;
    if (!ballot.open(tally, round, settings.radii)) return;
    int2 normals[kBucketDirections];
    for (int row = 0; row < kBucketDirections; row++) normals[row] = ballot.normals[row];
    ballot.forEachVoter(voters, [&](Voter voter, u32, u32) {
#pragma unroll
        for (int row = 0; row < kBucketDirections; row++)
            atomicAdd(&ballot.cells[row][radiusOf(voter, normals[row], settings)], 1);
    });
    __syncthreads();

    constexpr int kEach = (kMostRadii + kPeakThreads - 1) / kPeakThreads;
    for (int row = 0; row < kBucketDirections; row++) {
        u32 smoothed[kEach], *cells = ballot.cells[row];
#pragma unroll
        for (int i = 0, at = threadIdx.x + 1; i < kEach; i++, at += blockDim.x)
            if (at < settings.radii - 1)
                smoothed[i] = cells[at - 1] + 2 * cells[at] + cells[at + 1];
        __syncthreads();
#pragma unroll
        for (int i = 0, at = threadIdx.x + 1; i < kEach; i++, at += blockDim.x) {
            if (at >= settings.radii - 1) break;
            cells[at] = smoothed[i];
            if (scores)
                scores[(blockIdx.x * kBucketDirections + row) * settings.radii + at] = smoothed[i];
        }
    }
    __syncthreads();

    ballot.forEachVoter(voters, [&](Voter voter, u32 place, u32 turn) {
        u32 best = 0;
#pragma unroll
        for (int row = 0; row < kBucketDirections; row++)
            best = max(best, ballot.cells[row][radiusOf(voter, normals[row], settings)] << 6 |
                                 (turn + row));
        if (best > voter.best) atomicMax(&voters[place].best, best);
    });
}

// Counts each cell's backers, and lists a cell when it has enough.
// Launch: kBuckets of `radii` in whole warps, from two up to kPeakThreads.
// Needs: room for a backed cell for each voter, and for wh / fewestBackers peaks.
KERNEL __launch_bounds__(kPeakThreads, 3)
    findBackedCells(const Voter* voters, LineSettings settings, LineTally* tally, i32 round,
                    u32* backed, u32* peaks) {
    __shared__ Ballot ballot;
    if (!ballot.open(tally, round, settings.radii)) return;
    ballot.forEachVoter(voters, [&](Voter voter, u32 place, u32 turn) {
        const u32 row = voter.best % 64 - turn;
        if (row >= kBucketDirections) return;
        const int radius = radiusOf(voter, ballot.normals[row], settings);
        const u32 cell = (blockIdx.x * kBucketDirections + row) * settings.radii + radius;
        backed[place] = cell;
        if (int(atomicAdd(&ballot.cells[row][radius], 1)) + 1 == settings.fewestBackers)
            peaks[atomicAdd(&tally->peaks[round], 1)] = cell;
    });
}

// Lists the voters of the second round: those that are still free, though their cell gave a flank.
// A thread owns a voter.
// Launch: any of 256.
// Needs: room for wh leftovers.
KERNEL listLeftovers(const Voter* voters, const u32* backed, const u32* fruitful, const Edge* edges,
                     LineSettings settings, LineTally* tally, Voter* leftovers) {
    for (u32 i = globalThread(); i < tally->voterCount; i += globalThreads()) {
        const Voter voter = voters[i];
        if (!(fruitful[backed[i] / 32] >> backed[i] % 32 & 1)) continue;
        const Edge edge = edges[voter.y * settings.width + voter.x];
        if (edge.bits & Edge::kTaken) continue;
        const u32 bucket = edge.direction() / kBucketDirections;
        leftovers[tally->bucketStarts[bucket] + atomicAdd(&tally->voters[1][bucket], 1)] = {
            voter.x, voter.y, 0};
    }
}
