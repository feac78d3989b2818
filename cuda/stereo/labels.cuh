// Arithmetic on one pixel's labels, which are its candidate disparities. Neighbouring lanes of a
// warp share the pixel and hold 16 labels each. Those lanes are the pixel's team.
#pragma once

#include "../common/bytes.cuh"
#include "views.cuh"

constexpr int kLaneLabels = 16, kPairs = kLaneLabels / 2, kOctetLabels = kPairs;
// The cost of a label past the last. A 16-bit sum has room above it for four messages.
constexpr u32 kNoBelief = 65535, kPaddingCost = kNoBelief - 4 * 255;
static_assert(kMaxDisparities <= kWarp * kLaneLabels, "a team fits in a warp");

// A lane's labels are two octets of 8. Pair j holds label j of the first octet in its low half, and
// of the second in its high half. A scan along the labels then runs through both halves at once.
using Pairs = Words<kPairs>;

// The first label of each of a lane's octets.
struct Octets {
    int low, high;
};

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
        const u32 used = (labels + kLaneLabels - 1) / kLaneLabels;
        const u32 size = 1u << (32 - __clz(used - 1));
        return {size, used, threadIdx.x & (size - 1)};
    }

    // Returns this lane's labels, in a team that holds all of them.
    DEVICE Octets octets() const {
        return {int(kLaneLabels * rank), int(kLaneLabels * rank + kOctetLabels)};
    }

    // Returns which team of the block's row this is.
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

DEVICE u32 lows(u32 a, u32 b) {
    return __byte_perm(a, b, 0x5410);
}

DEVICE u32 highs(u32 a, u32 b) {
    return __byte_perm(a, b, 0x7632);
}

// Gives the labels past the last a cost that never wins.
DEVICE void padLabels(Pairs& costs, Octets mine, int labels) {
    if (labels - mine.high >= kOctetLabels) return;
#pragma unroll
    for (int j = 0; j < kPairs; j++) {
        if (j >= labels - mine.low) costs.at[j] = lows(kPaddingCost, costs.at[j] >> 16);
        if (j >= labels - mine.high) costs.at[j] = lows(costs.at[j], kPaddingCost);
    }
}

DEVICE u32 lowestOfHalves(const Pairs& h) {
    const u32 first = __vimin3_u16x2(h.at[0], h.at[1], h.at[2]);
    const u32 second = __vimin3_u16x2(h.at[3], h.at[4], h.at[5]);
    return __vimin3_u16x2(first, second, __vminu2(h.at[6], h.at[7]));
}

// Returns a's lowest value over all labels in the low half, and b's in the high half.
DEVICE u32 lowestOfBoth(const Pairs& a, const Pairs& b, const Team& team) {
    const u32 lowA = lowestOfHalves(a), lowB = lowestOfHalves(b);
    return team.reduce(__vminu2(lows(lowA, lowB), highs(lowA, lowB)),
                       [](u32 x, u32 y) { return __vminu2(x, y); });
}

struct Best {
    int label;
    u32 belief;
};

// A pixel's beliefs. Each method gives its answer to every lane of the team.
struct Beliefs {
    Pairs values;
    Octets mine;
    Team team;
    int labels;

    DEVICE u32 least(u32 value) const {
        return team.reduce(value, [](u32 x, u32 y) { return min(x, y); });
    }

    // Returns the first label of lowest belief.
    DEVICE Best best() const {
        u32 low = ~0u, high = ~0u;  // belief << 16 | the label within the octet
#pragma unroll
        for (int j = 0; j < kPairs; j++) {
            low = min(low, values.at[j] << 16 | j);
            high = min(high, (values.at[j] & 0xffff0000) | j);
        }
        const u32 key = least(min(low + mine.low, high + mine.high));
        return {int(key & 0xffff), key >> 16};
    }

    // Returns the lowest belief among the labels that pass the test, or kNoBelief.
    template <class Test>
    DEVICE u32 lowestWhere(Test test) const {
        u32 lowest = kNoBelief;
#pragma unroll
        for (int j = 0; j < kPairs; j++) {
            const int low = mine.low + j, high = mine.high + j;
            if (low < labels && test(low)) lowest = min(lowest, values.at[j] & 0xffff);
            if (high < labels && test(high)) lowest = min(lowest, values.at[j] >> 16);
        }
        return least(lowest);
    }

    // Returns how far the best belief lies below that of any label which is not its neighbour.
    DEVICE u32 margin(Best best) const {
        const u32 second = lowestWhere([&](int label) { return abs(label - best.label) > 1; });
        return min(second - best.belief, 255u);
    }

    DEVICE float betweenLabels(Best best) const {
        const u32 before = lowestWhere([&](int label) { return label == best.label - 1; });
        const u32 after = lowestWhere([&](int label) { return label == best.label + 1; });
        if (before == kNoBelief || after == kNoBelief) return best.label;
        return interpolated(best.label, before, best.belief, after);
    }
};
