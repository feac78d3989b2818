// The stages of belief propagation as plain kernels, for messages of float or half.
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

    // Returns what the neighbour on that side has sent to (x, y). Direction ^ 1 is the opposite
    // one.
    DEVICE float arriving(int label, int x, int y, int side) const {
        return at(label, x + stepX(side), y + stepY(side), side ^ 1);
    }
};

template <class T>
DEVICE void finestCosts(const u32* left, const u32* right, u32 rightPitch, u32 guided, float weight,
                        float dataCap, Volume<T> costs) {
    const int x = globalThread(), y = blockIdx.y;
    if (x >= costs.width) return;
    const u32 mine = left[y * costs.width + x];
    for (int d = 0; d < costs.labels; d++) {
        const u32 other = right[y * rightPitch + kRightPadding + x - d];
        const float difference = fminf(abs(int(mine >> 24) - int(other >> 24)), dataCap);
        const float cost = difference + __popc((mine ^ other) & kCensusBits);
        costs.at(d, x, y) = guided || x >= costs.labels - 1 ? weight * cost : 0.0f;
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

// In an update, a thread owns one message of an interior pixel with x + y + iteration odd:
// blockIdx.x % 4 is its direction. Shared memory has `labels` floats for each thread to work in.
struct Sender {
    int x, y, direction;

    DEVICE static Sender in(int iteration) {
        const int y = blockIdx.y + 1;
        const int x = 1 + (y + iteration) % 2 + 2 * (blockIdx.x / 4 * blockDim.x + threadIdx.x);
        return {x, y, int(blockIdx.x % 4)};
    }

    // Returns the cost, plus what arrived from the three other sides.
    template <class T>
    DEVICE float h(int d, Volume<const T> costs, Volume<T> sent) const {
        const int a = direction < 1, b = 1 + (direction < 2), c = 2 + (direction < 3);
        return sent.arriving(d, x, y, a) + sent.arriving(d, x, y, b) + sent.arriving(d, x, y, c) +
               float(costs.at(d, x, y));
    }

    DEVICE static float& kept(int d) {
        return dynamicShared<float>()[d * blockDim.x + threadIdx.x];
    }
};

template <class T>
DEVICE void updateMessages(Volume<const T> costs, Volume<T> sent, int iteration, float smoothCap) {
    const Sender me = Sender::in(iteration);
    if (me.x >= sent.width - 1 || me.y >= sent.height - 1) return;
    float lowest = INFINITY, running = INFINITY, total = 0;
#pragma unroll 8
    for (int d = 0; d < sent.labels; d++) {
        const float h = me.h(d, costs, sent);
        lowest = fminf(lowest, h);
        me.kept(d) = running = fminf(h, running + 1);
    }
    running = INFINITY;
    for (int d = sent.labels - 1; d >= 0; d--) {
        running = fminf(me.kept(d), running + 1);
        total += me.kept(d) = fminf(running, lowest + smoothCap);
    }
    for (int d = 0; d < sent.labels; d++)
        sent.at(d, me.x, me.y, me.direction) = me.kept(d) - __fdiv_rn(total, sent.labels);
}

// The penalties are measureTies's for a step of kFullTie and a jump of kJumpUnit: the bare ties.
template <class T>
DEVICE void updateGuided(Volume<const T> costs, Volume<T> sent, const Penalties* penalties,
                         int iteration, float stepPerTie, float jumpPerTie, int reach) {
    const Sender me = Sender::in(iteration);
    if (me.x >= sent.width - 1 || me.y >= sent.height - 1) return;
    const Penalties ties = penalties[me.y * sent.width + me.x];
    const float step = (ties.steps >> 8 * me.direction & 255) * stepPerTie;
    const float jump = (ties.jumps >> 8 * me.direction & 255) * jumpPerTie;
    float lowest = INFINITY;
#pragma unroll 8
    for (int d = 0; d < sent.labels; d++) lowest = fminf(lowest, me.kept(d) = me.h(d, costs, sent));
    for (int d = 0; d < sent.labels; d++) me.kept(d) = fminf(me.kept(d) - lowest, jump);
    for (int by = 0; by < reach; by++) {  // each label passes its value to its two neighbours
        float before = INFINITY;
        for (int d = 0; d < sent.labels; d++) {
            const float here = me.kept(d), after = d + 1 < sent.labels ? me.kept(d + 1) : INFINITY;
            me.kept(d) = fminf(here, __fadd_rn(fminf(before, after), step));
            before = here;
        }
    }
    for (int d = 0; d < sent.labels; d++) sent.at(d, me.x, me.y, me.direction) = me.kept(d);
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
                         float perWeight, float* disparity, u8* margins) {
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
    if (!margins) return;
    float second = INFINITY;
    for (int d = 0; d < costs.labels; d++)
        if (abs(d - best) > 1) second = fminf(second, belief(d));
    margins[blockIdx.y * costs.width + globalThread()] =
        fminf(rintf((second - lowest) * perWeight), 255);
}

// clang-format off
#define PLAIN_KERNELS(T, Suffix)                                                                    \
    /* Launch: (w / 128, h) of 128.                                                                 \
       Needs: costs of [labels][h][w]. */                                                           \
    KERNEL finestCosts##Suffix(const u32* left, const u32* right, u32 rightPitch, u32 guided,       \
                               float weight, float dataCap, T* costs, i32 width, i32 height,        \
                               i32 labels) {                                                        \
        finestCosts<T>(left, right, rightPitch, guided, weight, dataCap,                            \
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
    /* Launch: (4 x (w / 64), h) of 32; 128 x labels shared.                                        \
       Needs: wh Penalties. It takes the place of updateMessages in the guided presets. */          \
    KERNEL updateGuided##Suffix(const T* costs, T* sent, const Penalties* penalties, i32 width,     \
                                i32 height, i32 labels, i32 iteration, float stepPerTie,            \
                                float jumpPerTie, i32 reach) {                                      \
        updateGuided<T>({costs, width, height, labels}, {sent, width, height, labels}, penalties,   \
                        iteration, stepPerTie, jumpPerTie, reach);                                  \
    }                                                                                               \
    /* Launch: (w / 128, h) of 128.                                                                 \
       Needs: the messages of the level above. */                                                   \
    KERNEL inheritMessages##Suffix(const T* parents, T* sent, i32 width, i32 height, i32 labels) {  \
        inheritMessages<T>({parents, (width + 1) / 2, (height + 1) / 2, labels},                    \
                           {sent, width, height, labels});                                          \
    }                                                                                               \
    /* Launch: (w / 128, h) of 128.                                                                 \
       Needs: wh disparities; wh margins, or null. */                                               \
    KERNEL chooseLabels##Suffix(const T* costs, const T* sent, i32 width, i32 height, i32 labels,   \
                                u32 subpixel, float perWeight, float* disparity, u8* margins) {     \
        chooseLabels<T>({costs, width, height, labels}, {sent, width, height, labels}, subpixel,    \
                        perWeight, disparity, margins);                                             \
    }
// clang-format on

PLAIN_KERNELS(float, Float)
PLAIN_KERNELS(__half, Half)
