// Histograms in which each doubling has 32 bins, so that they suit values of any size.
#pragma once

#include "../common/percentiles.cuh"

constexpr int kLogBins = 1024;

// A block's own counts, in shared memory.
struct LogHistogram {
    u32 counts[kLogBins];

    DEVICE void clear() {
        for (u32 i = threadIdx.x; i < kLogBins; i += blockDim.x) counts[i] = 0;
        __syncthreads();
    }

    DEVICE void add(u32 value) {
        atomicAdd(&counts[(__float_as_uint(float(value + 1)) >> 18) - (127 << 5)], 1);
    }

    DEVICE void addTo(u32* whole) {
        __syncthreads();
        for (u32 i = threadIdx.x; i < kLogBins; i += blockDim.x)
            if (counts[i]) atomicAdd(&whole[i], counts[i]);
    }

    DEVICE static int leastOf(int bin) {
        return int(__uint_as_float((bin + (127 << 5)) << 18)) - 1;
    }
};

// Returns the deviation of the noise, from a histogram of its sizes. The whole block reads it.
template <int Threads>
DEVICE int deviationOf(const u32* histogram) {
    __shared__ int medianBin;
    Percentiles<kLogBins, Threads>(histogram).find(500, medianBin);
    __syncthreads();
    return 3 * LogHistogram::leastOf(medianBin) / 2;
}
