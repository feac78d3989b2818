// The refined detector's accumulator: a row for each gradient direction, over the full turn.
#pragma once

#include "edges.cuh"

constexpr int kVoteReach = 32;  // an edge votes this many directions to each side of its own
constexpr int kPeakDirections = 4, kPeakRadii = 2;  // a peak is the highest cell this far around
constexpr int kMostVoteRows = kWarp / 2;
constexpr int kMostRadii = 2048;

// A block owns `rows` directions in shared memory, and reads every edge. Only one in
// twenty points near its directions, so a warp tests 32 and then votes for two at a time, with a
// lane for each row. The scores are the votes smoothed by [1 2 1] along rho.
// Launch: kDirections / rows of 1024; 4 x rows x radii shared.
// Needs: scores of [kDirections][radii]; rows up to kMostVoteRows.
KERNEL __launch_bounds__(1024)
    voteNearGradient(const uint2* __restrict__ edges, const Tally* tally, const Tables* tables,
                     i32 width, i32 height, i32 rhoShift, i32 radii, i32 rows, u32* scores) {
    constexpr u32 kInFlight = 4, kHalfWarp = kWarp / 2;
    u32* votes = dynamicShared<u32>();
    const int first = blockIdx.x * rows, row = laneIndex() % kHalfWarp;
    rows = min(rows, kDirections - first);
    for (int i = threadIdx.x; i < rows * radii; i += blockDim.x) votes[i] = 0;
    __syncthreads();

    const int direction = min(first + row, kDirections - 1), shift = 14 + rhoShift;
    const int cos = tables->cos[direction], sin = tables->sin[direction];
    const int origin = (1 << (shift - 1)) - width / 2 * cos - height / 2 * sin;
    const u32 count = tally->edges, lowest = (first - kVoteReach + kDirections) % kDirections;
    for (u32 start = warpIndex() * kWarp * kInFlight; start < count;
         start += blockDim.x * kInFlight) {
        uint2 batch[kInFlight];
#pragma unroll
        for (u32 k = 0; k < kInFlight; k++) {
            const u32 i = start + k * kWarp + laneIndex();
            batch[k] = i < count ? edges[i] : make_uint2(0, 4 * kDirections);
        }
#pragma unroll
        for (u32 k = 0; k < kInFlight; k++) {
            // The last of the block's rows that this edge reaches.
            const u32 lastRow = batch[k].y - lowest + (batch[k].y < lowest ? kDirections : 0);
            u32 near = __ballot_sync(kAllLanes, lastRow < u32(rows + 2 * kVoteReach));
            while (near) {
                const u32 rest = near & (near - 1), mine = laneIndex() < kHalfWarp ? near : rest;
                const u32 point = __shfl_sync(kAllLanes, batch[k].x, __ffs(mine) - 1);
                const u32 turn = __shfl_sync(kAllLanes, lastRow, __ffs(mine) - 1) - row;
                const int rho =
                    (int(point & 0xffff) * cos + int(point >> 16) * sin + origin) >> shift;
                if (mine && row < rows && turn <= 2 * kVoteReach)
                    atomicAdd(&votes[row * radii + radii / 2 + rho], 1);
                near = rest & (rest - 1);
            }
        }
    }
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

// A block owns a direction. Its threads list the cells that beat their nearest neighbours, and then
// share out the few that need the whole window. The angle range is `directions` from
// `firstDirection`.
// Launch: kDirections of 128.
// Needs: radii up to kMostRadii; room for kDirections x radii / 8 peaks.
KERNEL findScorePeaks(const u32* scores, i32 radii, u32 threshold, i32 firstDirection,
                      i32 directions, Tally* tally, u64* peaks) {
    __shared__ u16 localPeaks[kMostRadii / 2];  // no two are neighbours
    __shared__ u32 localPeakCount;
    const int direction = blockIdx.x;
    const bool inRange = (direction - firstDirection + kHalfTurn) % kHalfTurn < directions;
    const u32* row = scores + direction * radii;
    if (threadIdx.x == 0) localPeakCount = 0;
    __syncthreads();
    u32 best = 0;
    for (int radius = kPeakRadii + threadIdx.x; radius < radii - kPeakRadii; radius += blockDim.x) {
        const u32 score = row[radius];
        best = max(best, score);
        if (inRange && score > threshold &&
            isHighest<1, 1>(scores, radii, direction, radius, score))
            localPeaks[atomicAdd(&localPeakCount, 1)] = radius;
    }
    noteBestVotes(tally, best);
    for (u32 i = threadIdx.x; i < localPeakCount; i += blockDim.x) {
        const int radius = localPeaks[i];
        if (isHighest<kPeakDirections, kPeakRadii>(scores, radii, direction, radius, row[radius]))
            addPeak(tally, peaks, row[radius], direction * radii + radius);
    }
}
