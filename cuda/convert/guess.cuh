// Guessing a picture's range from its extremes and from samples of it.
#pragma once

#include "../common/layout.cuh"
#include "../common/samples.cuh"
#include "ranges.cuh"

// Sorts two arrays in shared memory by a bitonic network. Half of the block's threads take each.
DEVICE void sortBoth(double* first, double* second) {
    constexpr u32 kPairs = kRangeSamples / 2;
    double* values = threadIdx.x < kPairs ? first : second;
    const u32 pair = threadIdx.x % kPairs;
    for (u32 run = 2; run <= kRangeSamples; run *= 2) {
        for (u32 gap = run / 2; gap; gap /= 2) {
            __syncthreads();
            const u32 at = 2 * pair - (pair & (gap - 1));
            const double a = values[at], b = values[at + gap];
            if (at & run ? a < b : a > b) values[at] = b, values[at + gap] = a;
        }
    }
    __syncthreads();
}

// A block owns an image, and a thread one sample: a value, with its neighbours to either side.
// Launch: (1, 1, n) of kRangeSamples.
// Needs: elements aligned to their size; n Surveys from findExtremes.
KERNEL __launch_bounds__(kRangeSamples)
    guessRange(const u8* source, ImageLayout image, u32 noiseIsTexture, Survey* surveys) {
    __shared__ double values[kRangeSamples], bends[kRangeSamples];
    __shared__ u32 marks;
    __shared__ u64 negatedDimLow, dimHigh;
    Survey& survey = surveys[blockIdx.z];
    const double low = -valueOfKey(survey.negatedLow), high = valueOfKey(survey.high);

    const int x = sampleColumn(image.width), y = sampleRow(image.height);
    const u8* channel = source + threadIdx.x % min(image.channels, 3u) * image.strideChannel;
    auto valueAt = [&](int column) {
        const u8* element = image.pixel(channel, blockIdx.z, clamp(column, 0, image.width - 1), y);
        return elementAt(element, image.kind, image.size);
    };
    const double value = valueAt(x), left = valueAt(x - 1) - value, right = valueAt(x + 1) - value;
    const bool isKnown = isfinite(left + right);
    values[threadIdx.x] = isKnown ? value : INFINITY;
    bends[threadIdx.x] = isKnown ? fabs(left + right) : INFINITY;

    // 1. An 8-bit picture keeps its levels.
    if (threadIdx.x == 0) marks = marksOf(low) | marksOf(high), negatedDimLow = dimHigh = 0;
    const int count = __syncthreads_count(isKnown);
    if (isKnown) atomicOr(&marks, marksOf(value));
    __syncthreads();
    if (const double white = eightBitWhite(image.kind, high, marks)) {
        if (threadIdx.x == 0) survey.guessed = {0, white};
        return;
    }

    // 2. Any other gets a range from the bulk of its values.
    sortBoth(values, bends);
    const int skipped = count / kOutlierOneIn;
    Bulk bulk = {low, low, high, 0};
    if (count)
        bulk = {values[skipped], values[count / 2], values[count - 1 - skipped], bends[count / 2]};
    if (image.width * image.height < kFewestNoisyPixels) bulk.roughness = 0;
    Range range = measuredRange(image.kind, low, high, bulk, noiseIsTexture);

    // 3. Look for flat things that stand clear of the noise, and yet too near the background for
    // the range to show them, as dim cells do beside a bright one.
    const double span = range.white - range.black, rise = fabs(value - bulk.median);
    const bool isNear = isKnown && rise < span / (bulk.roughness > 0 ? 64 : 512);
    const bool isDim = isNear && rise > 4 * bulk.roughness && 2 * (fabs(left) + fabs(right)) < rise;
    if (isDim || threadIdx.x == 0) {
        const double found = isDim ? value : bulk.median;
        atomicMax(&negatedDimLow, orderedKey(-fmin(found, bulk.median)));
        atomicMax(&dimHigh, orderedKey(fmax(found, bulk.median)));
    }
    const int near = __syncthreads_count(isNear), dim = __syncthreads_count(isDim);
    if (threadIdx.x != 0) return;
    if (dim >= kFewestDimSamples && 4 * near >= 3 * count && 2048 * bulk.roughness < span) {
        const double least = -valueOfKey(negatedDimLow), most = valueOfKey(dimHigh);
        const double margin = fmax(32 * bulk.roughness - (most - least) / 2, 2 * bulk.roughness);
        range.dimLow = least - margin, range.dimHigh = most + margin;
        // A large share would move a bright thing's edge out to the foot of its blur.
        range.dimShare = 2 * dim > count ? 0.75 : 0.125;
    }
    survey.guessed = range;
}
