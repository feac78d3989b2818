// Reading percentiles off a histogram, with a whole block.
#pragma once

#include "common.cuh"

template <int Bins, int Threads>
struct Percentiles {
    static constexpr int kBinsEach = Bins / Threads;
    static_assert(Bins % Threads == 0, "the threads share the bins out evenly");
    u32 counts[kBinsEach];
    Prefix prefix;

    DEVICE explicit Percentiles(const u32* histogram) {
        u32 mine = 0;
#pragma unroll
        for (int i = 0; i < kBinsEach; i++)
            mine += counts[i] = histogram[kBinsEach * threadIdx.x + i];
        prefix = blockPrefixSum(mine);
    }

    // One thread writes the first bin by which this share is reached. A barrier must follow.
    DEVICE void find(u64 perMille, int& sharedBin) const {
        const u64 wanted = max(perMille * prefix.total, u64(1));
        u64 below = prefix.before;
        if (prefix.total == 0 && threadIdx.x == 0) sharedBin = 0;
#pragma unroll
        for (int i = 0; i < kBinsEach; below += counts[i++])
            if (1000 * below < wanted && 1000 * (below + counts[i]) >= wanted)
                sharedBin = kBinsEach * threadIdx.x + i;
    }
};
