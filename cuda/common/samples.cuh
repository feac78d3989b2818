// A sample of an image's pixels, one for each thread.
#pragma once

#include "common.cuh"

constexpr int kSampleThreads = 256, kMostSamples = 1 << 15;
// Multiples of these, as fractions of 2^32, cover a square evenly and keep to no lattice.
constexpr u32 kSampleStepX = 3242174889, kSampleStepY = 2447445414;

DEVICE int sampleColumn(int width) {
    return __umulhi(globalThread() * kSampleStepX, width);
}

DEVICE int sampleRow(int height) {
    return __umulhi(globalThread() * kSampleStepY, height);
}
