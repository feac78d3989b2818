// The classic preset with 8-bit messages and 16-bit sums. Memory traffic bounds it, so:
//
// - A few lanes own a pixel as its team, and a lane 16 labels, which are one 16-byte access.
// - Each link between two pixels has one slot. A pixel reads what arrived there and overwrites it
// with its
//   answer. Every link has one end with x + y odd, and its slot is [y][side][x / 2] of that pixel.
// - The finest costs are recomputed from the views, and never stored.
// - A level's first sweep reads its parents' messages directly, and its last can choose the labels.
#pragma once

#include "levels.cuh"

constexpr int kPackedThreads = 64;  // Small blocks spread a small pair over more multiprocessors.
constexpr int kSweepBlocks = 16;    // So many on a multiprocessor allow a thread 64 registers.

struct DifferenceCosts {
    const u32* left;
    const u8* rightGray;
    u32 rightPitch, dataCap;

    DEVICE Pairs at(const Level& level, int x, int y, const Team& team) const {
        const u32 mine = left[y * level.width + x];
        // The lane's 16 matches end here, and its first label is the last of them.
        const u32 end = y * rightPitch + kRightPadding + x - kLaneLabels * team.rank;
        const u32 start = end - 15;
        const u32* words = reinterpret_cast<const u32*>(rightGray) + start / 4;
        u32 gaps[4];
#pragma unroll
        for (int i = 0; i < 4; i++)
            gaps[i] = __vabsdiffu4(__funnelshift_r(words[i], words[i + 1], 8 * start),
                                   __byte_perm(mine, 0, 0x3333));
        Pairs costs = widen(make_uint4(
            __byte_perm(gaps[3], gaps[1], 0x6723), __byte_perm(gaps[3], gaps[1], 0x4501),
            __byte_perm(gaps[2], gaps[0], 0x6723), __byte_perm(gaps[2], gaps[0], 0x4501)));
        const u32 cap = x >= level.labels - 1 ? bothHalves(dataCap) : 0;
#pragma unroll
        for (int j = 0; j < kPairs; j++) costs.at[j] = __vminu2(costs.at[j], cap);
        return costs;
    }
};

struct Smoothness {
    u32 step, cap;
};

// Turns two directions' h into their messages: min over k of h(k) + step |d - k|, less its minimum,
// and capped. Two at once, so that each shuffle carries both.
DEVICE void toMessages(Pairs& a, Pairs& b, const Team& team, Smoothness smoothness) {
    const u32 step = bothHalves(smoothness.step), cap = bothHalves(smoothness.cap);
    const u32 lowest = lowestOfBoth(a, b, team);

    // Scan each half's 8 labels upwards, then downwards.
    auto scanHalves = [&](Pairs& h, u32 floor) {
        h.at[0] = __vminu2(h.at[0] - floor, cap);
#pragma unroll
        for (int j = 1; j < kPairs; j++)
            h.at[j] = __viaddmin_u16x2(h.at[j - 1], step, h.at[j] - floor);
        h.at[kPairs - 1] = __vminu2(h.at[kPairs - 1], cap);
#pragma unroll
        for (int j = kPairs - 2; j >= 0; j--)
            h.at[j] = __viaddmin_u16x2(h.at[j + 1], step, h.at[j]);
    };
    scanHalves(a, lows(lowest, lowest));
    scanHalves(b, highs(lowest, lowest));

    // The values at labels 0, 7, 8 and 15, with a's in the low half and b's in the high half.
    const u32 at0 = lows(a.at[0], b.at[0]), at8 = highs(a.at[0], b.at[0]);
    const u32 at7 = lows(a.at[7], b.at[7]), at15 = highs(a.at[7], b.at[7]);
    u32 upwards = __viaddmin_u16x2(at7, 8 * step, at15),
        downwards = __viaddmin_u16x2(at8, 8 * step, at0);
    u32 fromBelow = cap, fromAbove = cap;
    if (team.size > 1) {
        // Influence ends at the cap, which is a lane or two away at the usual settings.
        for (u32 by = 1;
             by < team.size && (by * kLaneLabels + 1) * smoothness.step < smoothness.cap; by *= 2) {
            const u32 toll = by * kLaneLabels * step;
            upwards =
                __viaddmin_u16x2(__shfl_up_sync(kAllLanes, upwards, by, team.size), toll, upwards);
            downwards = __viaddmin_u16x2(__shfl_down_sync(kAllLanes, downwards, by, team.size),
                                         toll, downwards);
        }
        upwards = __shfl_up_sync(kAllLanes, upwards, 1, team.size);
        downwards = __shfl_down_sync(kAllLanes, downwards, 1, team.size);
        if (team.rank > 0) fromBelow = upwards;
        if (team.rank < team.size - 1) fromAbove = downwards;
    }
    const u32 below8 = __viaddmin_u16x2(fromBelow, 8 * step, at7);
    const u32 above7 = __viaddmin_u16x2(fromAbove, 8 * step, at8);

    // Each half takes in what enters at its two ends.
    auto join = [&](Pairs& h, u32 below, u32 above) {
#pragma unroll
        for (int j = 0; j < kPairs; j++) {
            const u32 rising = __viaddmin_u16x2(below, (j + 1) * step, h.at[j]);
            h.at[j] = __vimin3_u16x2(rising, above + (kPairs - j) * step, cap);
        }
    };
    join(a, lows(fromBelow, below8), lows(above7, fromAbove));
    join(b, highs(fromBelow, below8), highs(above7, fromAbove));
}

// Returns where a lane's 16 labels lie in a buffer of slots.
DEVICE u64 slotChunk(const Level& level, int x, int y, int side, const Team& team) {
    if ((x + y) % 2 == 0) x += stepX(side), y += stepY(side), side ^= 1;
    return u64((4 * y + side) * ((level.width + 1) / 2) + (x >> 1)) * team.used + team.rank;
}

// Where the messages that arrive at a pixel are. A border pixel only ever sends zeros.
struct Arrivals {
    const uint4* slots;  // this level's; or null, to take what each neighbour's parent sent
    const uint4 *fromEvenParents, *fromOddParents;  // null for zeros

    DEVICE uint4 inherited(const Level& level, int x, int y, int side, const Team& team) const {
        const Level parents = level.parent();
        x >>= 1, y >>= 1;
        if (!fromEvenParents || !parents.isInterior(x, y)) return make_uint4(0, 0, 0, 0);
        const uint4* sent = (x + y) % 2 ? fromOddParents : fromEvenParents;
        return sent[slotChunk(parents, x, y, side, team)];
    }

    DEVICE uint4 at(const Level& level, int x, int y, int side, const Team& team) const {
        const int fromX = x + stepX(side), fromY = y + stepY(side);
        if (!slots) return inherited(level, fromX, fromY, side ^ 1, team);
        return level.isInterior(fromX, fromY) ? slots[slotChunk(level, x, y, side, team)]
                                              : make_uint4(0, 0, 0, 0);
    }
};

// Where the labels go, and their margins unless that is null.
struct Decision {
    bool subpixel;
    float* labels;
    u8* margins;

    // A pixel next to the border also fills the border beside it.
    DEVICE void make(const Beliefs& beliefs, const Level& level, Place at) const {
        const Best best = beliefs.best();
        const float label = subpixel ? beliefs.betweenLabels(best) : best.label;
        const u32 margin = margins ? beliefs.margin(best) : 0;
        if (!at.isActive || beliefs.team.rank != 0) return;
        auto first = [](int i, int size) { return i - (size > 2 && i == 1); };
        auto last = [](int i, int size) { return i + (size > 2 && i == size - 2); };
#pragma unroll 1
        for (int y = first(at.y, level.height); y <= last(at.y, level.height); y++) {
#pragma unroll 1
            for (int x = first(at.x, level.width); x <= last(at.x, level.width); x++) {
                labels[y * level.width + x] = label;
                if (margins) margins[y * level.width + x] = margin;
            }
        }
    }
};

template <class Costs>
DEVICE void sweep(Costs costs, Level level, Arrivals arrivals, Smoothness smoothness, u32 parity,
                  bool backwards, uint4* answers, Decision decision) {
    const Team team = Team::of(level.labels);
    const Place at = Place::inSweep(level, team, parity, backwards);
    if (!__ballot_sync(kAllLanes, at.isActive)) return;

    uint4 arrived[4] = {};
    Pairs belief = {};
    if (at.isActive) {
#pragma unroll
        for (int side = 0; side < 4; side++)
            arrived[side] = arrivals.at(level, at.x, at.y, side, team);
        belief = costs.at(level, at.x, at.y, team);
    }
    padLabels(belief, team.octets(), level.labels);
#pragma unroll
    for (int side = 0; side < 4; side++) add(belief, widen(arrived[side]));

#pragma unroll
    for (int side = 0; side < 4 && answers; side += 2) {
        Pairs a = widen(arrived[side]), b = widen(arrived[side + 1]);
#pragma unroll
        for (int j = 0; j < kPairs; j++)
            a.at[j] = belief.at[j] - a.at[j], b.at[j] = belief.at[j] - b.at[j];
        toMessages(a, b, team, smoothness);
        if (at.isActive) {
            answers[slotChunk(level, at.x, at.y, side, team)] = narrow(a);
            answers[slotChunk(level, at.x, at.y, side + 1, team)] = narrow(b);
        }
    }
    if (decision.labels) decision.make({belief, team.octets(), team, level.labels}, level, at);
}

// After a level of one iteration, the even pixels still hold what they inherited. This stores it.
// Launch: (t x (w / 2) / kPackedThreads, h) of kPackedThreads.
// Needs: a buffer of slots out.
KERNEL keepInherited(const uint4* fromEvenParents, const uint4* fromOddParents, i32 width,
                     i32 height, i32 labels, uint4* fromEven) {
    const Level level = {width, height, labels};
    const Team team = Team::of(labels);
    const Arrivals arrivals = {nullptr, fromEvenParents, fromOddParents};
    const int y = blockIdx.y, x = 2 * team.index() + y % 2;
    if (!level.isInterior(x, y) || team.rank >= team.used) return;
    for (int side = 0; side < 4; side++)
        fromEven[slotChunk(level, x, y, side, team)] = arrivals.inherited(level, x, y, side, team);
}

// Launch: (t x (w / 2) / kPackedThreads, h / 2) of kPackedThreads.
// Needs: a buffer for the costs of the parents.
KERNEL __launch_bounds__(kPackedThreads)
    sumDifferenceCosts(const u32* left, const u8* rightGray, u32 rightPitch, u32 dataCap, i32 width,
                       i32 height, i32 labels, uint4* sums) {
    waitForPreviousKernel();
    sumCosts(DifferenceCosts{left, rightGray, rightPitch, dataCap}, {width, height, labels}, sums);
}

// The host shares this struct.
struct SweepSettings {
    i32 width, height, labels;
    u32 step, cap;
    u32 parity, backwards, subpixel;
};

// clang-format off
#define SWEEP_PARAMETERS \
    SweepSettings settings, const uint4* slots, const uint4* fromEvenParents, \
    const uint4* fromOddParents, uint4* answers, float* disparity, u8* margins
#define SWEEP_ARGUMENTS \
    {settings.width, settings.height, settings.labels}, {slots, fromEvenParents, fromOddParents}, \
    {settings.step, settings.cap}, settings.parity, settings.backwards, answers, \
    {settings.subpixel != 0, disparity, margins}
// clang-format on

// Launch: (t x (w / 2) / kPackedThreads, h - 2) of kPackedThreads.
// Needs: null `slots` reads what the parents sent; a null output is skipped.
KERNEL __launch_bounds__(kPackedThreads, kSweepBlocks)
    sweepStoredCosts(const uint4* costs, SWEEP_PARAMETERS) {
    waitForPreviousKernel();
    sweep(StoredCosts{costs}, SWEEP_ARGUMENTS);
}

// Launch: (t x (w / 2) / kPackedThreads, h - 2) of kPackedThreads.
// Needs: the same, for the finest level.
KERNEL __launch_bounds__(kPackedThreads, kSweepBlocks)
    sweepDifferenceCosts(const u32* left, const u8* rightGray, u32 rightPitch, u32 dataCap,
                         SWEEP_PARAMETERS) {
    waitForPreviousKernel();
    sweep(DifferenceCosts{left, rightGray, rightPitch, dataCap}, SWEEP_ARGUMENTS);
}
