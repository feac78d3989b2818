// The refined detector's accumulator: a row for each gradient direction, over the full turn.
#pragma once

#include "edges.cuh"

constexpr int kVoteReach = 32;  // an edge votes this many directions to each side of its own
constexpr int kPeakDirections = 4, kPeakRadii = 2;  // a peak is the highest cell this far around
constexpr int kMostVoteRows = 16, kNearVoteThreads = 1024, kScorePeakThreads = 256;
constexpr int kNearVoteBytes = 17 << 10;  // of static shared memory, which the rows cannot have
constexpr int kMostRadii = 2048;

// A block owns `rows` directions in shared memory, and reads every edge. Only one in twenty points
// near its directions, so each warp queues those until it has one for every lane. The scores are
// the votes smoothed by [1 2 1] along rho.
// Launch: kDirections / rows of kNearVoteThreads; 4 x rows x radii shared.
// Needs: scores of [kDirections][radii]; rows up to kMostVoteRows.
KERNEL __launch_bounds__(kNearVoteThreads)
    voteNearGradient(const uint2* __restrict__ edges, const Tally* tally, const Tables* tables,
                     i32 width, i32 height, i32 rhoShift, i32 radii, i32 rows, u32* scores) {
    constexpr u32 kInFlight = 8;
    struct __align__(16) Row {
        int cos, sin, origin, middleCell;
    };
    __shared__ Row ofRow[kMostVoteRows];
    __shared__ uint2 queues[kNearVoteThreads / kWarp][2 * kWarp];
    static_assert(sizeof ofRow + sizeof queues <= kNearVoteBytes);
    u32* votes = dynamicShared<u32>();
    const int first = blockIdx.x * rows, shift = 14 + rhoShift;
    rows = min(rows, kDirections - first);
    for (int i = threadIdx.x; i < rows * radii; i += blockDim.x) votes[i] = 0;
    if (const int row = threadIdx.x; row < rows) {
        const int cos = tables->cos[first + row], sin = tables->sin[first + row];
        ofRow[row] = {cos, sin, (1 << (shift - 1)) - width / 2 * cos - height / 2 * sin,
                      row * radii + radii / 2};
    }
    __syncthreads();

    // In a queue, an edge has the last of the block's rows that it reaches, in place of a
    // direction.
    auto vote = [&](uint2 edge) {
        const int x = edge.x & 0xffff, y = edge.x >> 16;
        for (int row = 0; row < rows; row++) {
            const Row r = ofRow[row];
            if (edge.y - row <= 2 * kVoteReach)
                atomicAdd(&votes[r.middleCell + ((x * r.cos + y * r.sin + r.origin) >> shift)], 1);
        }
    };
    uint2* queue = queues[warpIndex()];
    u32 queued = 0;
    const u32 count = tally->edges, lowest = (first - kVoteReach + kDirections) % kDirections;
    for (u32 start = warpIndex() * kWarp; start < count; start += kNearVoteThreads * kInFlight) {
        uint2 batch[kInFlight];
#pragma unroll
        for (u32 k = 0; k < kInFlight; k++) {
            const u32 i = start + k * kNearVoteThreads + laneIndex();
            batch[k] = i < count ? edges[i] : make_uint2(0, 4 * kDirections);
        }
#pragma unroll
        for (uint2 edge : batch) {
            edge.y += (edge.y < lowest ? kDirections : 0) - lowest;
            const bool isNear = edge.y < u32(rows + 2 * kVoteReach);
            const u32 near = __ballot_sync(kAllLanes, isNear);
            if (isNear) queue[queued + __popc(near & ((1u << laneIndex()) - 1))] = edge;
            queued += __popc(near);
            if (queued < kWarp) continue;
            queued -= kWarp;
            __syncwarp();
            vote(queue[queued + laneIndex()]);
            __syncwarp();
        }
    }
    __syncwarp();
    if (laneIndex() < queued) vote(queue[laneIndex()]);
    __syncthreads();

    // Each row has empty cells at both ends, so neighbours in the next row do no harm.
    for (int i = threadIdx.x; i < rows * radii; i += blockDim.x) {
        const bool inner = i > 0 && i < rows * radii - 1;
        scores[first * radii + i] = inner ? votes[i - 1] + 2 * votes[i] + votes[i + 1] : 0;
    }
}

// Whether no cell within these reaches is higher. Of equal cells, the first wins.
template <int Directions, int Radii>
DEVICE bool isHighest(const u32* __restrict__ scores, int radii, int direction, int radius,
                      u32 score) {
    bool highest = true;
#pragma unroll
    for (int turn = -Directions; turn <= Directions; turn++) {
        const u32* row = scores + (direction + turn + kDirections) % kDirections * radii + radius;
#pragma unroll
        for (int shift = -Radii; shift <= Radii; shift++)
            highest &=
                turn < 0 || (turn == 0 && shift < 0) ? score > row[shift] : score >= row[shift];
    }
    return highest;
}

// A block owns a direction. Its threads list the cells that beat their neighbours in the row, and
// then share them out. The angle range is `directions` from `firstDirection`.
// Launch: kDirections of kScorePeakThreads.
// Needs: radii up to kMostRadii; room for kDirections x radii / 8 peaks.
KERNEL __launch_bounds__(kScorePeakThreads)
    findScorePeaks(const u32* __restrict__ scores, i32 radii, u32 threshold, i32 firstDirection,
                   i32 directions, Tally* tally, u64* peaks) {
    __shared__ u16 localPeaks[kMostRadii / 2];  // no two are neighbours
    __shared__ u32 localPeakCount;
    const int direction = blockIdx.x;
    const bool inRange = (direction - firstDirection + kHalfTurn) % kHalfTurn < directions;
    const u32* row = scores + direction * radii;
    if (threadIdx.x == 0) localPeakCount = 0;
    __syncthreads();
    u32 best = 0, found = 0;
#pragma unroll
    for (int k = 0; k < kMostRadii / kScorePeakThreads; k++) {
        const int wanted = kPeakRadii + k * kScorePeakThreads + threadIdx.x;
        const int radius = min(wanted, radii - kPeakRadii - 1);
        const u32 score = row[radius];
        best = max(best, score);
        found |= u32((score > max(row[radius - 1], threshold)) & (score >= row[radius + 1]) &
                     (radius == wanted))
                 << k;
    }
    if (inRange && found)
        for (u32 place = atomicAdd(&localPeakCount, __popc(found)); found; found &= found - 1)
            localPeaks[place++] = kPeakRadii + (__ffs(found) - 1) * kScorePeakThreads + threadIdx.x;
    noteBestVotes(tally, best);
    for (u32 i = threadIdx.x; i < localPeakCount; i += blockDim.x) {
        const int radius = localPeaks[i];
        if (isHighest<1, 1>(scores, radii, direction, radius, row[radius]) &&
            isHighest<kPeakDirections, kPeakRadii>(scores, radii, direction, radius, row[radius]))
            addPeak(tally, peaks, row[radius], direction * radii + radius);
    }
}
