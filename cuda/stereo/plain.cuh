// The six stages of belief propagation as six plain kernels, for messages of float or half.
//
// A thread owns a pixel, and blockIdx.y is its row. Costs are [label][y][x], and the messages that
// pixels send are [direction][label][y][x], for up, down, left and right. Sums are always in float.
#pragma once

#include <cuda_fp16.h>

#include "views.cuh"

template <class T>
struct Volume {
    T* values;
    int width, height, labels;

    DEVICE T& at(int label, int x, int y, int direction = 0) const {
        return values[(u64(direction * labels + label) * height + y) * width + x];
    }

    // What the neighbour on that side has sent to (x, y). Direction ^ 1 is the opposite one.
    DEVICE float arriving(int label, int x, int y, int side) const {
        return at(label, x + (side == 3) - (side == 2), y + (side == 1) - (side == 0), side ^ 1);
    }
};

template <class T>
DEVICE void finestCosts(const u32* left, const u32* right, u32 rightPitch, u32 census, float weight,
                        float dataCap, Volume<T> costs) {
    const int x = globalThread(), y = blockIdx.y;
    if (x >= costs.width) return;
    const u32 mine = left[y * costs.width + x];
    for (int d = 0; d < costs.labels; d++) {
        const u32 other = right[y * rightPitch + kRightPadding + x - d];
        const float difference = fminf(abs(int(mine >> 24) - int(other >> 24)), dataCap);
        const float cost = difference + __popc((mine ^ other) & kCensusBits);
        costs.at(d, x, y) = census || x >= costs.labels - 1 ? weight * cost : 0.0f;
    }
}

template <class T>
DEVICE void coarserCosts(Volume<const T> children, Volume<T> costs) {
    const int x = globalThread(), y = blockIdx.y;
    if (x >= costs.width) return;
    for (int d = 0; d < costs.labels; d++) {
        float total = 0;
        for (int cy = 2 * y; cy < min(2 * y + 2, children.height); cy++)
            for (int cx = 2 * x; cx < min(2 * x + 2, children.width); cx++)
                total += float(children.at(d, cx, cy));
        costs.at(d, x, y) = total;
    }
}

template <class T>
DEVICE void clearMessages(Volume<T> sent) {
    const int x = globalThread(), y = blockIdx.y;
    if (x >= sent.width) return;
    for (int direction = 0; direction < 4; direction++)
        for (int d = 0; d < sent.labels; d++) sent.at(d, x, y, direction) = 0.0f;
}

// Here a thread owns one message of an interior pixel with x + y + iteration odd: blockIdx.x % 4 is
// its direction. It keeps the message in shared memory, which has `labels` floats for each thread.
template <class T>
DEVICE void updateMessages(Volume<const T> costs, Volume<T> sent, int iteration, float smoothCap) {
    const int direction = blockIdx.x % 4, y = blockIdx.y + 1;
    const int x = 1 + (y + iteration) % 2 + 2 * (blockIdx.x / 4 * blockDim.x + threadIdx.x);
    if (x >= sent.width - 1 || y >= sent.height - 1) return;
    auto message = [](int d) -> float& {
        return dynamicShared<float>()[d * blockDim.x + threadIdx.x];
    };
    const int a = direction < 1, b = 1 + (direction < 2), c = 2 + (direction < 3);

    float lowest = INFINITY, running = INFINITY, total = 0;
#pragma unroll 8
    for (int d = 0; d < sent.labels; d++) {
        const float h = sent.arriving(d, x, y, a) + sent.arriving(d, x, y, b) +
                        sent.arriving(d, x, y, c) + float(costs.at(d, x, y));
        lowest = fminf(lowest, h);
        message(d) = running = fminf(h, running + 1);
    }
    running = INFINITY;
    for (int d = sent.labels - 1; d >= 0; d--) {
        running = fminf(message(d), running + 1);
        total += message(d) = fminf(running, lowest + smoothCap);
    }
    for (int d = 0; d < sent.labels; d++)
        sent.at(d, x, y, direction) = message(d) - __fdiv_rn(total, sent.labels);
}

template <class T>
DEVICE void inheritMessages(Volume<const T> parents, Volume<T> sent) {
    const int x = globalThread(), y = blockIdx.y;
    if (x >= sent.width) return;
    for (int direction = 0; direction < 4; direction++)
        for (int d = 0; d < sent.labels; d++)
            sent.at(d, x, y, direction) = parents.at(d, x / 2, y / 2, direction);
}

// A border pixel takes the label of the nearest interior one.
template <class T>
DEVICE void chooseLabels(Volume<const T> costs, Volume<const T> sent, bool subpixel,
                         float* disparity) {
    if (int(globalThread()) >= costs.width) return;
    const int marginX = costs.width > 2, marginY = costs.height > 2;
    const int x = clamp(globalThread(), marginX, costs.width - 1 - marginX);
    const int y = clamp(blockIdx.y, marginY, costs.height - 1 - marginY);
    auto belief = [&](int d) {
        float arrived = 0;
        for (int side = 0; side < 4 && marginX && marginY; side++)
            arrived += sent.arriving(d, x, y, side);
        return arrived + float(costs.at(d, x, y));
    };
    int best = 0;
    float lowest = INFINITY;
    for (int d = 0; d < costs.labels; d++)
        if (const float value = belief(d); value < lowest) lowest = value, best = d;
    const bool between = subpixel && best > 0 && best < costs.labels - 1;
    disparity[blockIdx.y * costs.width + globalThread()] =
        between ? interpolated(best, belief(best - 1), lowest, belief(best + 1)) : best;
}

// clang-format off
#define PLAIN_KERNELS(T, Suffix)                                                                    \
    /* Launch: (w / 128, h) of 128.                                                                 \
       Needs: costs of [labels][h][w]. */                                                           \
    KERNEL finestCosts##Suffix(const u32* left, const u32* right, u32 rightPitch, u32 census,       \
                               float weight, float dataCap, T* costs, i32 width, i32 height,        \
                               i32 labels) {                                                        \
        finestCosts<T>(left, right, rightPitch, census, weight, dataCap,                            \
                       {costs, width, height, labels});                                             \
    }                                                                                               \
    /* Launch: (w / 128, h) of 128.                                                                 \
       Needs: costs of half the size, rounded up. */                                                \
    KERNEL coarserCosts##Suffix(const T* children, T* costs, i32 childWidth, i32 childHeight,       \
                                i32 labels) {                                                       \
        coarserCosts<T>({children, childWidth, childHeight, labels},                                \
                        {costs, (childWidth + 1) / 2, (childHeight + 1) / 2, labels});              \
    }                                                                                               \
    /* Launch: (w / 128, h) of 128.                                                                 \
       Needs: messages of [4][labels][h][w], on the coarsest level. */                              \
    KERNEL clearMessages##Suffix(T* sent, i32 width, i32 height, i32 labels) {                      \
        clearMessages<T>({sent, width, height, labels});                                            \
    }                                                                                               \
    /* Launch: (4 x (w / 64), h) of 32; 128 x labels shared.                                        \
       Needs: one launch for each iteration. */                                                     \
    KERNEL updateMessages##Suffix(const T* costs, T* sent, i32 width, i32 height, i32 labels,       \
                                  i32 iteration, float smoothCap) {                                 \
        updateMessages<T>({costs, width, height, labels}, {sent, width, height, labels}, iteration, \
                          smoothCap);                                                               \
    }                                                                                               \
    /* Launch: (w / 128, h) of 128.                                                                 \
       Needs: the messages of the level above. */                                                   \
    KERNEL inheritMessages##Suffix(const T* parents, T* sent, i32 width, i32 height, i32 labels) {  \
        inheritMessages<T>({parents, (width + 1) / 2, (height + 1) / 2, labels},                    \
                           {sent, width, height, labels});                                          \
    }                                                                                               \
    /* Launch: (w / 128, h) of 128.                                                                 \
       Needs: wh disparities. */                                                                    \
    KERNEL chooseLabels##Suffix(const T* costs, const T* sent, i32 width, i32 height, i32 labels,   \
                                u32 subpixel, float* disparity) {                                   \
        chooseLabels<T>({costs, width, height, labels}, {sent, width, height, labels}, subpixel,    \
                        disparity);                                                                 \
    }
// clang-format on

PLAIN_KERNELS(float, Float)
PLAIN_KERNELS(__half, Half)
