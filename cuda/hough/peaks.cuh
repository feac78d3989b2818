// Lists of accumulator peaks: adding to one, keeping its strongest, and sorting it.
#pragma once

#include "../common/reports.cuh"

constexpr u32 kVoteBins = 4096;
constexpr u32 kSelectThreads = 1024;
static_assert(kVoteBins % kSelectThreads == 0, "selectPeaks shares the bins out evenly");

// The counts that pass from kernel to kernel, so that the host never has to wait for one.
struct Tally {
    u32 edges;
    u32 bestVotes;
    u32 peaks;
    u32 selected;
    u32 histogram[kVoteBins];  // of the peaks' votes
};

// Returns a peak's key. Keys are unique, and sort by falling votes, then by cell.
DEVICE u64 peakKey(u32 votes, u32 cell) {
    return u64(~votes) << 32 | cell;
}

DEVICE u32 votesOf(u64 key) {
    return ~u32(key >> 32);
}

// Returns the histogram's bin. Each count under 2048 has one, and each doubling after that 128.
DEVICE u32 voteBin(u32 votes) {
    if (votes < 2048) return votes;
    const u32 doublings = 20 - __clz(votes);
    return min(2048 + 128 * doublings + (votes >> (doublings + 4)) % 128, kVoteBins - 1);
}

DEVICE void addPeak(Tally* tally, u64* peaks, u32 votes, u32 cell) {
    peaks[atomicAdd(&tally->peaks, 1)] = peakKey(votes, cell);
    atomicAdd(&tally->histogram[voteBin(votes)], 1);
}

// Every thread of the block calls this, with the most votes that it has seen.
DEVICE void noteBestVotes(Tally* tally, u32 votes) {
    __shared__ u32 warpBest[kWarp];
    votes = warpMax(votes);
    if (laneIndex() == 0) warpBest[warpIndex()] = votes;
    __syncthreads();
    votes = warpMax(laneIndex() < blockDim.x / kWarp ? warpBest[laneIndex()] : 0);
    if (threadIdx.x == 0) atomicMax(&tally->bestVotes, votes);
}

// Copies the `wanted` strongest peaks, and any that share the weakest one's bin, in no order.
// Each block finds that bin for itself, with a thread for four bins.
// Launch: (any, n) of kSelectThreads.
// Needs: `room` keys for each image, in `peaks` and in `selected`.
KERNEL __launch_bounds__(kSelectThreads)
    selectPeaks(const u64* peaks, u32 room, Tally* tally, u32 wanted, u64* selected) {
    waitForPreviousKernel();
    constexpr u32 kBinsEach = kVoteBins / kSelectThreads;
    const u64 image = blockIdx.y;
    peaks += image * room, selected += image * room, tally += image;
    __shared__ u32 lowestBin;
    const u32 count = tally->peaks, topBin = kVoteBins - 1 - kBinsEach * threadIdx.x;
    u32 counts[kBinsEach], mine = 0;
    for (u32 i = 0; i < kBinsEach; i++) mine += counts[i] = tally->histogram[topBin - i];
    if (threadIdx.x == 0) lowestBin = 0;
    u32 stronger = blockPrefixSum(mine).before;
    for (u32 i = 0; i < kBinsEach; stronger += counts[i++])
        if (stronger < wanted && stronger + counts[i] >= wanted) lowestBin = topBin - i;
    __syncthreads();

    for (u32 start = blockIdx.x * blockDim.x; start < count; start += globalThreads()) {
        const u32 i = start + threadIdx.x;
        const bool keep = i < count && voteBin(votesOf(peaks[i])) >= lowestBin;
        const u32 place = blockAppend(&tally->selected, keep);
        if (keep) selected[place] = peaks[i];
    }
}

// One pass of a merge sort, for lists too long to rank. A run is `runLength` keys that are in order
// already. A thread owns a key, and finds its place among those of the neighbouring run.
// Launch: count / 256 of 256, once for each doubling of runLength.
// Needs: room for `count` keys in `merged`.
KERNEL mergeRuns(const u64* keys, u32 count, u32 runLength, u64* merged) {
    const u32 i = globalThread();
    if (i >= count) return;
    const u32 run = i / runLength, other = min((run ^ 1) * runLength, count);
    u32 low = other, high = min(other + runLength, count);
    while (low < high) {
        const u32 middle = (low + high) / 2;
        if (keys[middle] < keys[i])
            low = middle + 1;
        else
            high = middle;
    }
    merged[(run & ~1u) * runLength + i % runLength + (low - other)] = keys[i];
}
