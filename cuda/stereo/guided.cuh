// The guided presets with 8-bit messages. A team of lanes owns a pixel, as labels.cuh explains.
//
// The two finest levels hold 15 of 16 pixels, and hardly ever move one to a label that the third
// level thought little of. So:
//
// - The coarse levels are wide: they hold all labels, and store their costs.
// - Each pixel of the last wide level chooses a window: its four best octets of 8 labels.
// - Its descendants are narrow: they hold only those, in two lanes, and recompute their costs.
// - A message is stored as its support, which is what a jump costs less the message. A label
//   outside the sender's window then has support 0.
#pragma once

#include "census.cuh"

constexpr int kWindowOctets = 4, kWindowLabels = kWindowOctets * kOctetLabels;

// Returns a wide level's team, which has room for a whole window, however few the labels.
DEVICE Team wideTeam(int labels) {
    return Team::of(max(labels, kWindowLabels));
}

// The numbers of four octets, a byte each, rising.
struct Window {
    u32 bytes;

    DEVICE u32 octet(int place) const { return bytes >> 8 * place & 255; }

    // Returns where this octet is, or -1. Adding 0x7f sets the top bit of every byte that differs.
    DEVICE int placeOf(u32 octet) const {
        const u32 equal = ~((bytes ^ octet * 0x01010101) + 0x7f7f7f7f) & 0x80808080;
        return (31 - __clz(equal)) >> 3;
    }
};

// The windows of the last wide level, which is `depth` levels above a narrow one.
struct Windows {
    const Window* all;
    u32 width, depth;

    DEVICE Window at(int x, int y) const { return all[(y >> depth) * width + (x >> depth)]; }
};

// What pixels last sent: [y][x][side][octet], a byte for each label. With a `shift` of 1 they are
// the level above, and each pixel has sent what its parent did. A border pixel supports nothing.
struct Sent {
    const uint2* supports;  // null for none
    Level senders;
    u32 shift, isWide;

    DEVICE bool isFrom(int x, int y) const {
        return supports && senders.isInterior(x >> shift, y >> shift);
    }

    DEVICE const uint2* message(int x, int y, int side) const {
        const u32 octets = isWide ? 2 * wideTeam(senders.labels).used : kWindowOctets;
        return supports + u64(4 * ((y >> shift) * senders.width + (x >> shift)) + side) * octets;
    }
};

// These two go from the order of the labels to the one that widen takes, and back.
DEVICE uint4 interleaved(uint4 b) {
    return make_uint4(lows(b.x, b.z), highs(b.x, b.z), lows(b.y, b.w), highs(b.y, b.w));
}

DEVICE uint4 inOrder(uint4 p) {
    return make_uint4(lows(p.x, p.y), lows(p.z, p.w), highs(p.x, p.y), highs(p.z, p.w));
}

// For a lane's two octets: 0xffff in the half of one whose neighbouring label the team lacks.
struct Gaps {
    u32 before, after;
};

// The two kinds of level. Each says which labels a lane holds, what they cost, and what the pixel
// at (x, y) sent for them.
struct Wide {
    StoredCosts stored;

    DEVICE static Team team(int labels) { return wideTeam(labels); }
    DEVICE Octets octets(int, int, const Team& team) const { return team.octets(); }

    DEVICE Gaps gaps(int, int, const Team& team) const {
        return {team.rank == 0 ? 0xffffu : 0, team.rank == team.used - 1 ? 0xffff0000 : 0};
    }

    DEVICE Pairs costs(const Level& level, int x, int y, const Team& team, Octets) const {
        return stored.at(level, x, y, team);
    }

    DEVICE uint4 support(const Sent& sent, int x, int y, int side, const Team& team, Octets) const {
        return reinterpret_cast<const uint4*>(sent.message(x, y, side))[team.rank];
    }
};

struct Narrow {
    Features features;
    u32 number;
    Windows windows;

    DEVICE static Team team(int) { return {2, 2, threadIdx.x % 2}; }

    DEVICE Octets octets(int x, int y, const Team& team) const {
        const Window mine = windows.at(x, y);
        return {int(kOctetLabels * mine.octet(2 * team.rank)),
                int(kOctetLabels * mine.octet(2 * team.rank + 1))};
    }

    DEVICE Gaps gaps(int x, int y, const Team& team) const {
        const Window mine = windows.at(x, y);
        auto gapAfter = [&](int place) {
            return mine.octet(place + 1) - mine.octet(place) == 1 ? 0 : 0xffffu;
        };
        const u32 within = gapAfter(2 * team.rank), between = gapAfter(1);
        return {lows(team.rank == 0 ? 0xffff : between, within),
                lows(within, team.rank == 0 ? between : 0xffff)};
    }

    DEVICE Pairs costs(const Level&, int x, int y, const Team&, Octets mine) const {
        return features.at(x, y, number, mine);
    }

    DEVICE uint4 support(const Sent& sent, int x, int y, int side, const Team&, Octets mine) const {
        const uint2* message = sent.message(x, y, side);
        const Window theirs = windows.at(x, y);
        auto of = [&](u32 octet) {
            const int place = theirs.placeOf(octet);
            return place < 0 ? make_uint2(0, 0) : message[sent.isWide ? octet : place];
        };
        const uint2 low = of(u32(mine.low) / kOctetLabels);
        const uint2 high = of(u32(mine.high) / kOctetLabels);
        return make_uint4(low.x, low.y, high.x, high.y);
    }
};

// Returns the cost less the four supports that arrive, raised so that it cannot be negative.
template <class Kind>
DEVICE Beliefs gather(Kind kind, const Level& level, Place at, const Team& team, const Sent& sent,
                      uint4 (&supports)[4]) {
    Beliefs beliefs = {{}, team.octets(), team, level.labels};
    if (at.isActive) {
        beliefs.mine = kind.octets(at.x, at.y, team);
#pragma unroll
        for (int side = 0; side < 4; side++) {
            const int x = at.x + stepX(side), y = at.y + stepY(side);
            if (sent.isFrom(x, y))
                supports[side] = kind.support(sent, x, y, side ^ 1, team, beliefs.mine);
        }
        beliefs.values = kind.costs(level, at.x, at.y, team, beliefs.mine);
    }
    padLabels(beliefs.values, beliefs.mine, level.labels);
    Pairs total = {};
#pragma unroll
    for (int side = 0; side < 4; side++)
        add(total, widen(supports[side] = interleaved(supports[side])));
#pragma unroll
    for (int j = 0; j < kPairs; j++) beliefs.values.at[j] += bothHalves(4 * 255) - total.at[j];
    return beliefs;
}

// Each label passes its value to its two neighbours, for one step.
DEVICE void spread(Pairs& values, u32 step, Gaps gaps, const Team& team) {
    Pairs moved;
#pragma unroll
    for (int j = 0; j < kPairs; j++) moved.at[j] = values.at[j] + step;
    const u32 first = moved.at[0], last = moved.at[kPairs - 1];
    const u32 below = __shfl_up_sync(kAllLanes, last, 1, team.size);
    const u32 above = __shfl_down_sync(kAllLanes, first, 1, team.size);
    // 0x5432 joins the high half of one word and the low half of the next.
    const u32 beforeFirst = __byte_perm(below, last, 0x5432) | gaps.before;
    const u32 afterLast = __byte_perm(first, above, 0x5432) | gaps.after;
#pragma unroll
    for (int j = 0; j < kPairs; j++)
        values.at[j] = __vimin3_u16x2(values.at[j], j > 0 ? moved.at[j - 1] : beforeFirst,
                                      j < kPairs - 1 ? moved.at[j + 1] : afterLast);
}

// Turns the h of `side` and the next one into messages: the least of h(k) + step |d - k| for k
// within reach, less the lowest h, and at most a jump.
DEVICE void toGuidedMessages(Pairs (&h)[2], Penalties penalties, int side, u32 reach, Gaps gaps,
                             const Team& team) {
    const u32 lowest = lowestOfBoth(h[0], h[1], team);
    u32 steps[2];
#pragma unroll
    for (int i = 0; i < 2; i++) {
        const u32 inBothHalves = 0x4040 + 0x0101 * (side + i);
        const u32 floor = i ? highs(lowest, lowest) : lows(lowest, lowest);
        const u32 jump = __byte_perm(penalties.jumps, 0, inBothHalves);
        steps[i] = __byte_perm(penalties.steps, 0, inBothHalves);
#pragma unroll
        for (int j = 0; j < kPairs; j++) h[i].at[j] = __vminu2(h[i].at[j] - floor, jump);
    }
#pragma unroll 1
    for (u32 by = 0; by < reach; by++) {
        spread(h[0], steps[0], gaps, team);
        spread(h[1], steps[1], gaps, team);
    }
}

DEVICE u64 answerChunk(const Level& level, int x, int y, int side, const Team& team) {
    return u64(4 * (y * level.width + x) + side) * team.used + team.rank;
}

template <class Kind>
DEVICE void sweepGuided(Kind kind, Level level, Sent sent, const Penalties* allPenalties, u32 reach,
                        u32 parity, bool backwards, uint4* answers) {
    const Team team = Kind::team(level.labels);
    const Place at = Place::inSweep(level, team, parity, backwards);
    if (!__ballot_sync(kAllLanes, at.isActive)) return;
    const Penalties penalties = at.isActive ? allPenalties[at.y * level.width + at.x] : Penalties{};
    const Gaps gaps = at.isActive ? kind.gaps(at.x, at.y, team) : Gaps{};
    uint4 supports[4] = {};
    const Pairs belief = gather(kind, level, at, team, sent, supports).values;
#pragma unroll
    for (int side = 0; side < 4; side += 2) {
        Pairs h[2] = {widen(supports[side]), widen(supports[side + 1])};
        add(h[0], belief), add(h[1], belief);
        toGuidedMessages(h, penalties, side, reach, gaps, team);
#pragma unroll
        for (int i = 0; i < 2; i++) {
            const u32 jump = __byte_perm(penalties.jumps, 0, 0x1111 * (side + i));
            const uint4 m = inOrder(narrow(h[i]));
            if (at.isActive)
                answers[answerChunk(level, at.x, at.y, side + i, team)] =
                    make_uint4(jump - m.x, jump - m.y, jump - m.z, jump - m.w);
        }
    }
}

// Stores what the even pixels inherit, for a level whose one iteration never reaches them.
template <class Kind>
DEVICE void inheritGuided(Kind kind, Level level, Sent sent, uint4* answers) {
    const Team team = Kind::team(level.labels);
    const Place at = Place::inSweep(level, team, 0, false);
    for (int side = 0; side < 4 && at.isActive; side++) {
        const Octets mine = kind.octets(at.x, at.y, team);
        answers[answerChunk(level, at.x, at.y, side, team)] =
            sent.isFrom(at.x, at.y) ? kind.support(sent, at.x, at.y, side, team, mine) : uint4{};
    }
}

// Returns the octets of lowest belief. Of equal ones it takes the first.
DEVICE Window bestWindow(const Beliefs& beliefs) {
    if (beliefs.labels <= kWindowLabels) return {0x03020100};
    const u32 lowest = lowestOfHalves(beliefs.values), octet = 2 * beliefs.team.rank;
    u32 keys[] = {(lowest & 0xffff) << 8 | octet, lowest >> 16 << 8 | (octet + 1)};
    u32 chosen[kWindowOctets], bytes = 0;
#pragma unroll
    for (u32& best : chosen) {
        const u32 key = beliefs.least(min(keys[0], keys[1]));
        for (u32& mine : keys) mine = mine == key ? ~0u : mine;
        best = key & 255;
    }
#pragma unroll
    for (const u32 best : chosen) {
        int place = 0;
        for (const u32 other : chosen) place += other < best;
        bytes |= best << 8 * place;
    }
    return {bytes};
}

// Here every pixel has a team, and one of the border stands in for the nearest interior one.
template <class Kind>
DEVICE Beliefs chooseGuided(Kind kind, Level level, Sent sent, u32 firstRow, bool subpixel,
                            float* labels, u8* margins) {
    const Team team = Kind::team(level.labels);
    const int x = team.index();
    const int y = firstRow + blockIdx.y;
    const int marginX = level.width > 2;
    const int marginY = level.height > 2;
    const Place at = {clamp(x, marginX, level.width - 1 - marginX),
                      clamp(y, marginY, level.height - 1 - marginY), team.rank < team.used};
    uint4 supports[4] = {};
    const Beliefs beliefs = gather(kind, level, at, team, sent, supports);
    if (!labels) return beliefs;
    const Best best = beliefs.best();
    const float label = subpixel ? beliefs.betweenLabels(best) : best.label;
    const u32 margin = margins ? beliefs.margin(best) : 0;
    if (team.rank == 0 && x < level.width) {
        labels[y * level.width + x] = label;
        if (margins) margins[y * level.width + x] = margin;
    }
    return beliefs;
}

// The host shares this struct.
struct NarrowLevel {
    i32 width, height, labels;
    u32 number;
    u32 windowWidth, depth;  // The level that chose the windows is so wide, and so far above.
    i32 fullWidth, fullHeight;
    u32 rightPitch, dataCap;
};

DEVICE Sent sentTo(Level level, const uint2* sent, u32 fromParents, bool isWide) {
    const int shift = fromParents;
    return {sent,
            {(level.width + shift) >> shift, (level.height + shift) >> shift, level.labels},
            fromParents,
            isWide};
}

DEVICE Narrow narrowOf(const u32* left, const u32* right, const Window* windows,
                       const NarrowLevel& level) {
    return {{left, right, level.rightPitch, level.dataCap, level.fullWidth, level.fullHeight},
            level.number,
            {windows, level.windowWidth, level.depth}};
}

// A narrow level reads wide messages only from parents that chose the windows themselves.
// clang-format off
#define LEVEL_PARAMETERS i32 width, i32 height, i32 labels, const uint2* sent, u32 fromParents
#define WIDE_ARGUMENTS \
    Wide{{costs}}, {width, height, labels}, sentTo({width, height, labels}, sent, fromParents, true)
#define NARROW_PARAMETERS \
    const u32* left, const u32* right, const Window* windows, NarrowLevel level, \
    const uint2* sent, u32 fromParents
#define NARROW_ARGUMENTS \
    narrowOf(left, right, windows, level), {level.width, level.height, level.labels}, \
    sentTo({level.width, level.height, level.labels}, sent, fromParents, fromParents == level.depth)
// clang-format on

// Launch: (t x (w / 2) / kStereoThreads, h - 2) of kStereoThreads.
// Needs: an interior; 64t bytes of answers a pixel. `sent` is they, the parents', or null.
KERNEL __launch_bounds__(kStereoThreads)
    sweepWide(const uint4* costs, LEVEL_PARAMETERS, const Penalties* penalties, u32 reach,
              u32 parity, u32 backwards, uint4* answers) {
    waitForPreviousKernel();
    sweepGuided(WIDE_ARGUMENTS, penalties, reach, parity, backwards, answers);
}

// Launch: (t x (w / 2) / kStereoThreads, h - 2) of kStereoThreads.
// Needs: the same.
KERNEL inheritWide(const uint4* costs, LEVEL_PARAMETERS, uint4* answers) {
    inheritGuided(WIDE_ARGUMENTS, answers);
}

// Launch: (t x w / kStereoThreads, h) of kStereoThreads.
// Needs: wh values in each output that is not null.
KERNEL __launch_bounds__(kStereoThreads)
    chooseWide(const uint4* costs, LEVEL_PARAMETERS, u32 subpixel, float* disparity, u8* margins,
               Window* chosen) {
    waitForPreviousKernel();
    const Beliefs beliefs = chooseGuided(WIDE_ARGUMENTS, 0, subpixel, disparity, margins);
    if (!chosen) return;
    const Window window = bestWindow(beliefs);
    const int x = beliefs.team.index();
    if (beliefs.team.rank == 0 && x < width) chosen[blockIdx.y * width + x] = window;
}

// Launch: (w / kStereoThreads, h - 2) of kStereoThreads.
// Needs: an interior; 128 bytes of answers a pixel. `sent` is they or the parents'.
KERNEL __launch_bounds__(kStereoThreads)
    sweepNarrow(NARROW_PARAMETERS, const Penalties* penalties, u32 reach, u32 parity, u32 backwards,
                uint4* answers) {
    waitForPreviousKernel();
    sweepGuided(NARROW_ARGUMENTS, penalties, reach, parity, backwards, answers);
}

// Launch: (w / kStereoThreads, h - 2) of kStereoThreads.
// Needs: the same.
KERNEL inheritNarrow(NARROW_PARAMETERS, uint4* answers) {
    inheritGuided(NARROW_ARGUMENTS, answers);
}

// Launch: (2w / kStereoThreads, the rows to label) of kStereoThreads.
// Needs: wh labels out; wh margins, or null.
KERNEL __launch_bounds__(kStereoThreads)
    chooseNarrow(NARROW_PARAMETERS, u32 firstRow, u32 subpixel, float* disparity, u8* margins) {
    waitForPreviousKernel();
    chooseGuided(NARROW_ARGUMENTS, firstRow, subpixel, disparity, margins);
}
