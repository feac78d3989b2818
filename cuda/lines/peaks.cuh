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
constexpr int kListWidth = 64, kListHeight = 64;

struct __align__(8) Voter {
    u16 x, y;
    u32 best;  // Its best score so far, above 6 bits that say in which of its rows that lies.
};

// Returns a direction's cosine and sine, times 2^14.
DEVICE int2 normalOf(int direction) {
    double sine, cosine;
    sincospi(direction * (1.0 / kHalfTurn), &sine, &cosine);
    return make_int2(int(rint(cosine * 16384)), int(rint(sine * 16384)));
}

// Sorts a tile's voters into their buckets, and clears the claims on its edges.
// Launch: (w / kListWidth, h / kListHeight) of kPeakThreads.
// Needs: room for wh voters and claims.
KERNEL __launch_bounds__(kPeakThreads, 4) listVoters(const Edge* edges, LineSettings settings,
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
        // Whole sectors of four claims are cheaper to write than scattered ones.
        const bool isNearEdge = __ballot_sync(kAllLanes, mine[i].bits) >> (laneIndex() & ~3) & 15;
        if (isNearEdge && x < settings.width && top + i < settings.height)
            claims[(top + i) * settings.width + x] = 0;
        if (isVoter(mine[i], x, top + i, settings.voterSpacing))
            ranks[i] = atomicAdd(&places[mine[i].direction() / kBucketDirections], 1);
    }
    __syncthreads();
    if (places[bucket])
        places[bucket] = start.before + atomicAdd(&tally->voters[0][bucket].count, places[bucket]);
    __syncthreads();
#pragma unroll
    for (int i = 0; i < kEach; i++) {
        if (!isVoter(mine[i], x, top + i, settings.voterSpacing)) continue;
        voters[places[mine[i].direction() / kBucketDirections] + ranks[i]] = {u16(x), u16(top + i),
                                                                              0};
    }
}

// The voters that a block hears. Each lane knows one bucket, and a warp takes a batch at a time.
struct Audience {
    static constexpr u32 kInFlight = 4, kBatch = kInFlight * kWarp;
    u32 start, count, batchesUpTo, batches;

    DEVICE Audience(const LineTally* tally, int round) {
        const u32 bucket = (blockIdx.x + kBuckets - kVoteBuckets + laneIndex()) % kBuckets;
        const bool isHeard = laneIndex() < kHeardBuckets;
        start = isHeard ? tally->bucketStarts[bucket] : 0;
        count = isHeard ? tally->voters[round][bucket].count : 0;
        batchesUpTo = warpPrefixSum((count + kBatch - 1) / kBatch);
        batches = __shfl_sync(kAllLanes, batchesUpTo, kWarp - 1);
    }

    // Calls visit(voter, its place in the list, which of its own rows is the block's first).
    template <class Visit>
    DEVICE void forEachVoter(const Voter* voters, Visit visit) const {
        for (u32 batch = warpIndex(); batch < batches; batch += blockDim.x / kWarp) {
            const u32 heard = __popc(__ballot_sync(kAllLanes, batchesUpTo <= batch));
            const u32 mine = start + (batchesUpTo - 1 - batch) * kBatch;
            const u32 first = __shfl_sync(kAllLanes, mine, heard) + laneIndex();
            const u32 stop = __shfl_sync(kAllLanes, start + count, heard);
            const u32 turn = (kHeardBuckets - 1 - heard) * kBucketDirections;
            Voter loaded[kInFlight];
#pragma unroll
            for (u32 k = 0; k < kInFlight; k++)
                loaded[k] = voters[min(first + k * kWarp, stop - 1)];
#pragma unroll
            for (u32 k = 0; k < kInFlight; k++)
                if (first + k * kWarp < stop) visit(loaded[k], first + k * kWarp, turn);
        }
    }
};

// One row of a block's cells. Its origin is the picture's centre. The sums may wrap round.
struct __align__(16) VoteRow {
    u32 cos, sin, origin, shift;

    DEVICE u32 cellOf(Voter voter) const {
        return (voter.x * cos + voter.y * sin + origin) >> shift;
    }
};

// The rows of the accumulator that a block owns, one after another, in shared memory.
struct VoteBox {
    VoteRow rows[kBucketDirections];
    u32 cells[kBucketDirections * kMostRadii];

    // Four rows of radii are also this many quads of cells.
    DEVICE uint4* quads() { return reinterpret_cast<uint4*>(cells); }

    DEVICE void open(const LineSettings& settings) {
        static_assert(kBucketDirections == 4);
        if (const u32 row = threadIdx.x; row < kBucketDirections) {
            const int2 normal = normalOf(blockIdx.x * kBucketDirections + row);
            const u32 shift = 14 + settings.rhoShift;
            const u32 middle = row * settings.radii + settings.radii / 2;
            const u32 centre = settings.width / 2 * normal.x + settings.height / 2 * normal.y;
            rows[row] = {u32(normal.x), u32(normal.y), ((2 * middle + 1) << (shift - 1)) - centre,
                         shift};
        }
        for (int i = threadIdx.x; i < settings.radii; i += blockDim.x) quads()[i] = {0, 0, 0, 0};
        __syncthreads();
    }

    // Smooths the cells by [1 2 1]. No vote falls near the end of a row, so the rows do not mix.
    DEVICE void smooth(int radii) {
        constexpr int kEach = (kMostRadii + kPeakThreads - 1) / kPeakThreads;
        uint4 smoothed[kEach];
#pragma unroll
        for (int i = 0, at = threadIdx.x; i < kEach; i++, at += blockDim.x) {
            if (at >= radii) break;
            const auto [a, b, c, d] = quads()[at];
            const u32 before = cells[max(4 * at - 1, 0)],
                      after = cells[min(4 * at + 4, 4 * radii - 1)];
            smoothed[i] = {before + 2 * a + b, a + 2 * b + c, b + 2 * c + d, c + 2 * d + after};
        }
        __syncthreads();
#pragma unroll
        for (int i = 0, at = threadIdx.x; i < kEach; i++, at += blockDim.x)
            if (at < radii) quads()[at] = smoothed[i];
        __syncthreads();
    }
};

// Counts the votes, smooths them by [1 2 1] along rho, and tells each voter its best cell here.
// Launch: kBuckets of `radii` in whole warps, from two up to kPeakThreads.
// Needs: kDirections x radii zeroed scores to look at, or null.
KERNEL __launch_bounds__(kPeakThreads, 3)
    voteNearGradient(Voter* voters, LineSettings settings, const LineTally* tally, i32 round,
                     i32* scores) {
    __shared__ VoteBox box;
    const Audience audience(tally, round);
    if (audience.batches == 0) return;
    box.open(settings);
    const VoteRow rows[] = {box.rows[0], box.rows[1], box.rows[2], box.rows[3]};
    audience.forEachVoter(voters, [&](Voter voter, u32, u32) {
#pragma unroll
        for (const VoteRow& row : rows) atomicAdd(&box.cells[row.cellOf(voter)], 1);
    });
    __syncthreads();
    box.smooth(settings.radii);
    const int cells = kBucketDirections * settings.radii;
    for (int i = threadIdx.x; scores && i < cells; i += blockDim.x)
        scores[blockIdx.x * cells + i] = box.cells[i];

    audience.forEachVoter(voters, [&](Voter voter, u32 place, u32 turn) {
        u32 best = 0;
#pragma unroll
        for (int row = 0; row < kBucketDirections; row++)
            best = max(best, 64 * box.cells[rows[row].cellOf(voter)] + turn + row);
        if (best > voter.best) atomicMax(&voters[place].best, best);
    });
}

// Counts each cell's backers, and lists a cell when it has enough.
// Launch: kBuckets of `radii` in whole warps, from two up to kPeakThreads.
// Needs: room for a backed cell for each voter, and for wh / fewestBackers peaks.
KERNEL __launch_bounds__(kPeakThreads, 3)
    findBackedCells(const Voter* voters, LineSettings settings, LineTally* tally, i32 round,
                    u32* backed, u32* peaks) {
    __shared__ VoteBox box;
    const Audience audience(tally, round);
    if (audience.batches == 0) return;
    box.open(settings);
    audience.forEachVoter(voters, [&](Voter voter, u32 place, u32 turn) {
        const u32 row = voter.best % 64 - turn;
        if (row >= kBucketDirections) return;
        const u32 mine = box.rows[row].cellOf(voter);
        const u32 cell = blockIdx.x * kBucketDirections * settings.radii + mine;
        backed[place] = cell;
        if (int(atomicAdd(&box.cells[mine], 1)) + 1 == settings.fewestBackers)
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
        leftovers[tally->bucketStarts[bucket] + atomicAdd(&tally->voters[1][bucket].count, 1)] = {
            voter.x, voter.y, 0};
    }
}
