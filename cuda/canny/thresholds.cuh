// Canny's thresholds, chosen from a sample of the image's gradients.
#pragma once

#include "../common/percentiles.cuh"
#include "../common/samples.cuh"
#include "../common/taps.cuh"

// A bin is the strength that the same step would have with an aperture of 3.
constexpr int kStrengthBins = 2048;
constexpr int kLeastHigh = 20;  // a step of five gray levels

struct Thresholds {
    i32 low, high;
};

// Returns the gradient of a step of one gray level.
DEVICE int stepGain(int aperture) {
    return aperture == 7 ? 640 : aperture == 5 ? 48 : aperture == 3 ? 4 : 16;
}

// A thread owns a sample.
// Launch: (samples / kSampleThreads, 1, n) of kSampleThreads.
// Needs: n zeroed histograms of kStrengthBins.
KERNEL __launch_bounds__(kSampleThreads)
    sampleStrengths(const u8* __restrict__ image, i64 strideImage, i64 pitch, u32 channels,
                    i32 width, i32 height, i32 aperture, u32 isL2, u32 samples, u32* histograms) {
    __shared__ u32 histogram[kStrengthBins];
    for (int i = threadIdx.x; i < kStrengthBins; i += kSampleThreads) histogram[i] = 0;
    __syncthreads();
    if (globalThread() < samples) {
        const int x = sampleColumn(width), y = sampleRow(height);
        const Taps slope = slopeTaps(aperture), smoothing = smoothingTaps(aperture);
        const int reach = max(aperture / 2, 1);
        int strength = 0;
        for (u32 c = 0; c < channels; c++) {
            i64 gx = 0, gy = 0;
            for (int j = -reach; j <= reach; j++) {
                const u8* row =
                    image + blockIdx.z * strideImage + clamp(y + j, 0, height - 1) * pitch;
                for (int i = -reach; i <= reach; i++) {
                    const int value = row[clamp(x + i, 0, width - 1) * channels + c];
                    gx += value * slope[kTapReach + i] * smoothing[kTapReach + j];
                    gy += value * smoothing[kTapReach + i] * slope[kTapReach + j];
                }
            }
            strength = max(strength, isL2 ? int(sqrt(double(gx * gx + gy * gy)))
                                          : abs(int(gx)) + abs(int(gy)));
        }
        atomicAdd(&histogram[4 * strength / stepGain(aperture)], 1);
    }
    __syncthreads();
    for (int i = threadIdx.x; i < kStrengthBins; i += kSampleThreads)
        if (histogram[i]) atomicAdd(&histograms[blockIdx.z * kStrengthBins + i], histogram[i]);
}

// A block owns an image. The high threshold follows the contrast of its strong edges, and stays
// above its noise, which the flattest tenth shows. In an image that is all texture, that tenth is
// no noise, so the strongest edges cap it.
// Launch: (1, 1, n) of kSampleThreads.
// Needs: n Thresholds out.
KERNEL __launch_bounds__(kSampleThreads)
    chooseThresholds(const u32* histograms, i32 aperture, Thresholds* chosen) {
    __shared__ int flat, strong, strongest;
    const Percentiles<kStrengthBins, kSampleThreads> all(histograms + blockIdx.z * kStrengthBins);
    all.find(100, flat), all.find(990, strong), all.find(999, strongest);
    __syncthreads();
    const int noise = min(10 * flat, 6 * strongest / 10);
    const int high = max(max(4 * strong / 10, noise), kLeastHigh) * stepGain(aperture) / 4;
    if (threadIdx.x == 0) chosen[blockIdx.z] = {2 * high / 5, high};
}
