// Arithmetic on one pixel's labels, which are its candidate disparities. Neighbouring lanes of a
// warp share the pixel and hold 16 labels each. Those lanes are the pixel's team.
#pragma once

#include "../common/bytes.cuh"
#include "views.cuh"

constexpr int kLaneLabels = 16, kPairs = kLaneLabels / 2;
// The cost of a label past the last. A 16-bit sum has room above it for four messages.
constexpr u32 kPaddingCost = 65535 - 4 * 255;
static_assert(kMaxDisparities <= kWarp * kLaneLabels, "a team fits in a warp");

// Pair j holds label j in its low half and label j + 8 in its high half. A scan along the labels
// then runs through both halves at once.
using Pairs = Words<kPairs>;

DEVICE u32 bothHalves(u32 value) {
    return value * 0x10001;
}

// In memory a message's word i holds the bytes of labels 2i, 2i + 1, 2i + 8 and 2i + 9.
DEVICE Pairs widen(uint4 bytes) {
    const u32 words[] = {bytes.x, bytes.y, bytes.z, bytes.w};
    Pairs pairs;
#pragma unroll
    for (int i = 0; i < 4; i++) {
        pairs.at[2 * i] = words[i] & 0x00ff00ff;
        pairs.at[2 * i + 1] = __byte_perm(words[i], 0, 0x4341);
    }
    return pairs;
}

DEVICE uint4 narrow(const Pairs& p) {
    return make_uint4(p.at[0] + 256 * p.at[1], p.at[2] + 256 * p.at[3], p.at[4] + 256 * p.at[5],
                      p.at[6] + 256 * p.at[7]);
}

// No half ever carries into the next, so plain additions will do.
DEVICE void add(Pairs& total, const Pairs& more) {
#pragma unroll
    for (int j = 0; j < kPairs; j++) total.at[j] += more.at[j];
}

// The lanes of one pixel: a power of two of them, of which the first `used` hold labels.
struct Team {
    u32 size, used, rank;

    DEVICE static Team of(u32 labels) {
        const u32 used = (labels + kLaneLabels - 1) / kLaneLabels,
                  size = 1u << (32 - __clz(used - 1));
        return {size, used, threadIdx.x & (size - 1)};
    }

    // Which team of the block's row this is.
    DEVICE int index() const { return globalThread() >> (31 - __clz(size)); }

    template <class Combine>
    DEVICE u32 reduce(u32 value, Combine combine) const {
#pragma unroll
        for (u32 by = 1; by < kWarp; by *= 2) {
            if (by >= size) break;
            value = combine(value, __shfl_xor_sync(kAllLanes, value, by));
        }
        return value;
    }
};

// Gives the labels past the last a cost that never wins.
DEVICE void padLabels(Pairs& costs, const Team& team, int labels) {
    const int real = labels - kLaneLabels * int(team.rank);
    if (real >= kLaneLabels) return;
#pragma unroll
    for (int j = 0; j < kPairs; j++) {
        if (j >= real) costs.at[j] = __byte_perm(costs.at[j], kPaddingCost, 0x3254);
        if (j + kPairs >= real) costs.at[j] = __byte_perm(costs.at[j], kPaddingCost, 0x5410);
    }
}

DEVICE u32 lowestOfHalves(const Pairs& h) {
    const u32 first = __vimin3_u16x2(h.at[0], h.at[1], h.at[2]);
    const u32 second = __vimin3_u16x2(h.at[3], h.at[4], h.at[5]);
    return __vimin3_u16x2(first, second, __vminu2(h.at[6], h.at[7]));
}

struct Smoothness {
    u32 step, cap;
};

// Turns two directions' h into their messages: min over k of h(k) + step |d - k|, less its minimum,
// and capped. Two at once, so that each shuffle carries both.
DEVICE void toMessages(Pairs& a, Pairs& b, const Team& team, Smoothness smoothness) {
    const u32 step = bothHalves(smoothness.step), cap = bothHalves(smoothness.cap);
    auto lows = [](u32 x, u32 y) { return __byte_perm(x, y, 0x5410); };
    auto highs = [](u32 x, u32 y) { return __byte_perm(x, y, 0x7632); };
    const u32 lowA = lowestOfHalves(a), lowB = lowestOfHalves(b);
    const u32 lowest = team.reduce(__vminu2(lows(lowA, lowB), highs(lowA, lowB)),
                                   [](u32 x, u32 y) { return __vminu2(x, y); });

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

// The first label of lowest belief, in every lane of the team.
DEVICE float bestLabel(const Pairs& belief, const Team& team, int labels, bool subpixel) {
    u32 key = ~0u;  // belief << 16 | label
#pragma unroll
    for (int j = 0; j < kPairs; j++)
        key = min(key, min(belief.at[j] << 16 | j, (belief.at[j] & 0xffff0000) | (j + kPairs)));
    key = team.reduce(key + kLaneLabels * team.rank, [](u32 x, u32 y) { return min(x, y); });
    const int best = key & 0xffff;
    if (!subpixel) return best;

    auto beliefAt = [&](int label) {
        const u32 i = label - kLaneLabels * team.rank;
        u32 pair = 0;
#pragma unroll
        for (u32 j = 0; j < kPairs; j++) pair = i == j || i == j + kPairs ? belief.at[j] : pair;
        return i < kPairs ? pair & 0xffff : pair >> 16;
    };
    const u32 around = team.reduce(beliefAt(best - 1) | beliefAt(best + 1) << 16,
                                   [](u32 x, u32 y) { return x | y; });
    return best > 0 && best < labels - 1
               ? interpolated(best, around & 0xffff, key >> 16, around >> 16)
               : best;
}
