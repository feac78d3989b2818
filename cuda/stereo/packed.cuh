// Belief propagation with 8-bit messages and 16-bit sums. Memory traffic bounds it, so:
//
// - A few lanes own a pixel as its team, and a lane 16 labels, which are one 16-byte access.
// - Each edge of the grid has one slot. A pixel reads what arrived there and overwrites it with its
//   answer. Every edge has one end with x + y odd, and its slot is [y][x / 2][side] of that pixel.
// - The finest costs are recomputed from the features, and never stored.
// - A level's first sweep reads its parents' messages directly, and its last can choose the labels.
#pragma once

#include "labels.cuh"

constexpr int kStereoThreads = 128;

enum class Cost { Stored, Difference, Census };

struct Level {
    int width, height, labels;

    DEVICE bool isInterior(int x, int y) const {
        return u32(x - 1) < u32(max(width - 2, 0)) && u32(y - 1) < u32(max(height - 2, 0));
    }

    DEVICE Level parent() const { return {(width + 1) / 2, (height + 1) / 2, labels}; }

    // Sides are up, down, left and right; side ^ 1 is the opposite one.
    DEVICE static int stepX(int side) { return (side == 3) - (side == 2); }
    DEVICE static int stepY(int side) { return (side == 1) - (side == 0); }

    DEVICE u64 slot(int x, int y, int side, const Team& team) const {
        if ((x + y) % 2 == 0) x += stepX(side), y += stepY(side), side ^= 1;
        return u64(4 * (y * ((width + 1) / 2) + (x >> 1)) + side) * team.used + team.rank;
    }

    // Stored costs are two chunks for each lane. The two colours of a row lie apart.
    DEVICE u64 costChunk(int x, int y, const Team& team) const {
        return u64((2 * y + (x & 1)) * ((width + 1) / 2) + (x >> 1)) * 2 * team.used + team.rank;
    }
};

struct Costs {
    const uint4* stored;
    const u32 *left, *right;
    const u8* rightGray;
    u32 rightPitch, dataCap;

    template <Cost Kind>
    DEVICE Pairs at(const Level& level, int x, int y, const Team& team) const {
        Pairs costs;
        if constexpr (Kind == Cost::Stored) {
            const uint4* chunk = stored + level.costChunk(x, y, team);
            setChunk(costs, 0, chunk[0]), setChunk(costs, 1, chunk[team.used]);
        } else {
            const u32 mine = left[y * level.width + x];
            // The lane's 16 matches end here, and its first label is the last of them.
            const u32 end = y * rightPitch + kRightPadding + x - kLaneLabels * team.rank,
                      start = end - 15;
            const u32* words = reinterpret_cast<const u32*>(rightGray) + start / 4;
            u32 gaps[4];
#pragma unroll
            for (int i = 0; i < 4; i++)
                gaps[i] = __vabsdiffu4(__funnelshift_r(words[i], words[i + 1], 8 * start),
                                       __byte_perm(mine, 0, 0x3333));
            costs = widen(make_uint4(
                __byte_perm(gaps[3], gaps[1], 0x6723), __byte_perm(gaps[3], gaps[1], 0x4501),
                __byte_perm(gaps[2], gaps[0], 0x6723), __byte_perm(gaps[2], gaps[0], 0x4501)));
            const u32 cap = Kind == Cost::Census || x >= level.labels - 1 ? bothHalves(dataCap) : 0;
            auto hamming = [&](int label) {
                return __popc((mine ^ (right + end)[-label]) & kCensusBits);
            };
#pragma unroll
            for (int j = 0; j < kPairs; j++) {
                costs.at[j] = __vminu2(costs.at[j], cap);
                if (Kind == Cost::Census) costs.at[j] += hamming(j) + (hamming(j + kPairs) << 16);
            }
        }
        return costs;
    }
};

// A team owns a parent, and sums the costs of its children.
template <Cost Kind>
DEVICE void sumCosts(Costs costs, Level children, uint4* sums) {
    const Team team = Team::of(children.labels);
    const int x = team.index(), y = blockIdx.y;
    if (2 * x >= children.width || team.rank >= team.used) return;
    Pairs total = {};
#pragma unroll
    for (int i = 0; i < 4; i++)
        if (2 * x + i % 2 < children.width && 2 * y + i / 2 < children.height)
            add(total, costs.at<Kind>(children, 2 * x + i % 2, 2 * y + i / 2, team));
    uint4* chunk = sums + children.parent().costChunk(x, y, team);
    chunk[0] = make_uint4(total.at[0], total.at[1], total.at[2], total.at[3]);
    chunk[team.used] = make_uint4(total.at[4], total.at[5], total.at[6], total.at[7]);
}

// Where the messages that arrive at a pixel are. A border pixel only ever sends zeros.
struct Arrivals {
    const uint4* slots;  // this level's; or null, to take what each neighbour's parent sent
    const uint4 *fromEvenParents, *fromOddParents;  // null for zeros

    DEVICE uint4 inherited(const Level& level, int x, int y, int side, const Team& team) const {
        const Level parents = level.parent();
        x >>= 1, y >>= 1;
        if (!fromEvenParents || !parents.isInterior(x, y)) return make_uint4(0, 0, 0, 0);
        return ((x + y) % 2 ? fromOddParents : fromEvenParents)[parents.slot(x, y, side, team)];
    }

    DEVICE uint4 at(const Level& level, int x, int y, int side, const Team& team) const {
        const int fromX = x + Level::stepX(side), fromY = y + Level::stepY(side);
        if (!slots) return inherited(level, fromX, fromY, side ^ 1, team);
        return level.isInterior(fromX, fromY) ? slots[level.slot(x, y, side, team)]
                                              : make_uint4(0, 0, 0, 0);
    }
};

// A pixel next to the border also fills the border beside it.
DEVICE void writeLabel(float* disparity, const Level& level, int x, int y, float label) {
    const int marginX = level.width > 2, marginY = level.height > 2;
    for (int row = y - (marginY && y == 1); row <= y + (marginY && y == level.height - 2); row++)
        for (int column = x - (marginX && x == 1); column <= x + (marginX && x == level.width - 2);
             column++)
            disparity[row * level.width + column] = label;
}

// One colour of the checkerboard: the pixels with (x + y) % 2 == parity. It sends to `answers` and
// chooses into `disparity`, unless they are null. `backwards` takes the rows from the bottom, where
// the last sweep ended and the cache still holds them.
template <Cost Kind>
DEVICE void sweep(Costs costs, Level level, Arrivals arrivals, Smoothness smoothness, u32 parity,
                  bool backwards, bool subpixel, uint4* answers, float* disparity) {
    const Team team = Team::of(level.labels);
    const int marginX = level.width > 2, marginY = level.height > 2;
    const int y = marginY + (backwards ? gridDim.y - 1 - blockIdx.y : blockIdx.y);
    const int x = 2 * team.index() + ((y + parity) & 1);
    const bool active = x >= marginX && x < level.width - marginX && team.rank < team.used;
    if (!__ballot_sync(kAllLanes, active)) return;

    uint4 arrived[4] = {};
    Pairs belief = {};
    if (active) {
#pragma unroll
        for (int side = 0; side < 4; side++) arrived[side] = arrivals.at(level, x, y, side, team);
        belief = costs.at<Kind>(level, x, y, team);
    }
    padLabels(belief, team, level.labels);
    Pairs h[4];
#pragma unroll
    for (int side = 0; side < 4; side++) add(belief, h[side] = widen(arrived[side]));

    if (disparity) {
        const float label = bestLabel(belief, team, level.labels, subpixel);
        if (active && team.rank == 0) writeLabel(disparity, level, x, y, label);
    }
    if (!answers) return;
#pragma unroll
    for (int side = 0; side < 4; side += 2) {
#pragma unroll
        for (int j = 0; j < kPairs; j++) {
            h[side].at[j] = belief.at[j] - h[side].at[j];
            h[side + 1].at[j] = belief.at[j] - h[side + 1].at[j];
        }
        toMessages(h[side], h[side + 1], team, smoothness);
        if (active) {
            answers[level.slot(x, y, side, team)] = narrow(h[side]);
            answers[level.slot(x, y, side + 1, team)] = narrow(h[side + 1]);
        }
    }
}

// After a level of one iteration, the even pixels still hold what they inherited. This stores it.
// Launch: (t x (w / 2) / 128, h) of kStereoThreads.
// Needs: a buffer of slots out.
KERNEL keepInherited(const uint4* fromEvenParents, const uint4* fromOddParents, i32 width,
                     i32 height, i32 labels, uint4* fromEven) {
    const Level level = {width, height, labels};
    const Team team = Team::of(labels);
    const Arrivals arrivals = {nullptr, fromEvenParents, fromOddParents};
    const int y = blockIdx.y, x = 2 * team.index() + y % 2;
    if (!level.isInterior(x, y) || team.rank >= team.used) return;
    for (int side = 0; side < 4; side++)
        fromEven[level.slot(x, y, side, team)] = arrivals.inherited(level, x, y, side, team);
}

// clang-format off
#define COST_PARAMETERS                                                                         \
    const uint4* costs, const u32* left, const u32* right, const u8* rightGray, u32 rightPitch, \
    u32 dataCap, i32 width, i32 height, i32 labels
#define COST_ARGUMENTS {costs, left, right, rightGray, rightPitch, dataCap}, {width, height, labels}

#define PACKED_KERNELS(Kind)                                                                    \
    /* Launch: (t x (w / 2) / 128, h / 2) of kStereoThreads.                                    \
       Needs: a buffer for the costs of the parents. */                                         \
    KERNEL __launch_bounds__(kStereoThreads) sum##Kind##Costs(COST_PARAMETERS, uint4* sums) {   \
        waitForPreviousKernel();                                                                \
        sumCosts<Cost::Kind>(COST_ARGUMENTS, sums);                                             \
    }                                                                                           \
    /* Launch: (t x (w / 2) / 128, h - 2) of kStereoThreads.                                    \
       Needs: null `slots` reads what the parents sent; null `answers` or `disparity` skips that\
       output. */                                                                               \
    KERNEL __launch_bounds__(kStereoThreads) sweep##Kind##Costs(                                \
        COST_PARAMETERS, const uint4* slots, const uint4* fromEvenParents,                      \
        const uint4* fromOddParents, u32 step, u32 cap, u32 parity, u32 backwards,              \
        u32 subpixel, uint4* answers, float* disparity) {                                       \
        waitForPreviousKernel();                                                                \
        sweep<Cost::Kind>(COST_ARGUMENTS, {slots, fromEvenParents, fromOddParents},             \
                          {step, cap}, parity, backwards, subpixel, answers, disparity);        \
    }
// clang-format on

PACKED_KERNELS(Stored)
PACKED_KERNELS(Difference)
PACKED_KERNELS(Census)
