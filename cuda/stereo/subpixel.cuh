// Sub-pixel labels, by one Lucas-Kanade step. The parabola through the beliefs clings to whole
// numbers, so it serves only as a prior. A thread owns a pixel, and blockIdx.y is its row.
#pragma once

#include "views.cuh"

constexpr int kDetailScale = 81;  // A detail is 81 times a gray difference.
constexpr int kSlopeScale = 4 * kDetailScale;
constexpr int kPriorWeight = 300;  // It weighs against a sum of squared gradients, in levels.

// Writes the view less its 9x9 mean, which takes out differences of brightness.
// Launch: (w / 128, h) of 128.
// Needs: wh details out.
KERNEL findDetails(const u8* gray, i64 pitch, i32 width, i32 height, i16* details) {
    const int x = globalThread(), y = blockIdx.y;
    const Plane<u8> plane = {gray, pitch, width, height};
    if (x < width) details[y * width + x] = kDetailScale * plane.at(x, y) - plane.boxSum<4>(x, y);
}

// A pixel's match at its whole label. A further disparity of gap / slope would close the gap.
struct alignas(8) Mismatch {
    i32 slope;  // times kSlopeScale
    i32 gap;    // likewise, and as if the label were 0, so that neighbours can be pooled
};

// Launch: (w / 128, h) of 128.
// Needs: both views' details; wh Mismatches out.
KERNEL measureMismatches(const i16* left, const i16* right, const float* labels, i32 width,
                         i32 height, i32 minDisparity, Mismatch* mismatches) {
    waitForPreviousKernel();
    const int x = globalThread(), y = blockIdx.y;
    if (x >= width) return;
    const Plane<i16> mine = {left, width, width, height}, theirs = {right, width, width, height};
    const int label = wholeLabel(labels[y * width + x]), match = x - label - minDisparity;
    const int slope =
        mine.at(x + 1, y) - mine.at(x - 1, y) + theirs.at(match + 1, y) - theirs.at(match - 1, y);
    mismatches[y * width + x] = {slope, 4 * (theirs.at(match, y) - mine.at(x, y)) + slope * label};
}

// Pools the 5x5 neighbours whose label is within 1. The worse they fit, the more the prior counts.
// Launch: (w / 128, h) of 128.
// Needs: labels with the parabola's fraction; wh labels out.
KERNEL refineLabels(const Mismatch* mismatches, const float* labels, i32 width, i32 height,
                    float* refined) {
    waitForPreviousKernel();
    const int x = globalThread(), y = blockIdx.y;
    if (x >= width) return;
    const Plane<Mismatch> all = {mismatches, width, width, height};
    const Plane<float> plane = {labels, width, width, height};
    const int label = wholeLabel(plane.at(x, y));
    i64 slopes = 1, products = 0, gaps = 0;  // the 1 spares a flat patch a division by zero
#pragma unroll
    for (int i = 0; i < 25; i++) {
        const int nearX = x + i % 5 - 2, nearY = y + i / 5 - 2;
        if (abs(wholeLabel(plane.at(nearX, nearY)) - label) > 1) continue;
        const Mismatch near = all.at(nearX, nearY);
        const int gap = near.gap - near.slope * label;
        slopes += i64(near.slope) * near.slope, products += i64(near.slope) * gap;
        gaps += i64(gap) * gap;
    }
    const double misfit = gaps - double(products) * products / slopes;
    const double prior = kPriorWeight * kSlopeScale * kSlopeScale + misfit;
    const double step = (products + __dmul_rn(prior, plane.at(x, y) - label)) / (slopes + prior);
    refined[y * width + x] = label + float(fmin(fmax(step, -0.5), 0.5));
}
