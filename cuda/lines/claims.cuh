// A flank that has won most of its edges stays, and takes them all. No result depends on the order
// of the lists.
#pragma once

#include "flanks.cuh"

// An edge's claim is the highest bid for it. A flank that stays puts its number there, with this
// bit.
constexpr u64 kOwned = 1ull << 63;

constexpr int kFarAway = 1 << 28;
constexpr int kGapCost = 5;  // Paper between two strokes counts as this much wider than ink.

// The sums that a regression needs, over points (t, v) in parts of kPixel.
struct Moments {
    i64 n, t, v, tt, tv, vv;
};

// The flanks that make one line, summed in the record of the strongest.
struct Stroke {
    Moments sides[2];
    u64 merit, clutter, sizes;
    // These are its ends as seen along the strongest: kFarAway - one, and kFarAway + the other.
    u32 low, high;
};

struct Pairing {
    i32 side;  // 1 if the other flank lies towards the light, -1 towards the dark, and 0 for none.
    i32 partner, width;
};

// What is learnt of a flank once all have been fitted. It starts as zeros.
struct Support {
    Moments moments;  // These stay 0 for a flank that does not stay.
    u64 ends[2];      // Its last hit, and the complement of its first, as t above v.
    u32 reversed, merit, clutter, sizes;
    Pairing pairings[2];  // One is across the ink, and the other across the paper.
    Stroke stroke;

    DEVICE Pairing pairing() const {
        const Pairing inked = pairings[0], blank = pairings[1];
        return blank.side && (!inked.side || kGapCost * blank.width < inked.width) ? blank : inked;
    }
};

DEVICE int flankCount(const LineTally* tally, const LineSettings& settings) {
    return min(tally->flanks, u32(settings.flankRoom));
}

DEVICE void addTo(i64& total, i64 part) {
    atomicAdd(reinterpret_cast<u64*>(&total), u64(part));
}

// A block owns a flank of this round.
// Launch: any of kFlankThreads.
// Needs: what fitFlanks left; a support for each flank.
KERNEL __launch_bounds__(kFlankThreads)
    settleClaims(const Flank* flanks, Edge* edges, LineSettings settings, const LineTally* tally,
                 i32 round, u64* claims, Support* supports) {
    for (int number = blockIdx.x; number < flankCount(tally, settings); number += gridDim.x) {
        const Walk walk = flanks[number].walk;
        const Track track = flanks[number].track;
        const int first = flanks[number].first, stop = flanks[number].stop;
        const u64 bid = flanks[number].bid;
        if (int(bid >> 48) != round) continue;
        Support& support = supports[number];
        __syncthreads();
        if (threadIdx.x < sizeof(Support) / sizeof(u32))
            reinterpret_cast<u32*>(&support)[threadIdx.x] = 0;
        u32 counts = 0;
        walk.forEachStep(edges, track, first, stop, [&](const Near& near) {
            if (const Hit hit = walk.pick(near, track))
                counts += 1 << 16 | (claims[hit.pixel] == bid);
        });
        counts = blockPrefixSum(counts).total;
        const u32 hits = counts >> 16, won = counts & 0xffff;
        if (won < kWindowHits || 5 * won < 3 * hits) continue;

        Moments sums = {};
        u64 last = 0, notFirst = 0;
        u32 reversed = 0, merit = 0;
        walk.forEachStep(edges, track, first, stop, [&](const Near& near) {
            const Hit hit = walk.pick(near, track);
            // Where lines cross, the edges point elsewhere. They are no clutter all the same.
#pragma unroll
            for (int i = 0; i < 3; i++) {
                const u32 marks = Edge::kExplained |
                                  (round == 0 && hit && hit.row == near.row(i) ? Edge::kTaken : 0);
                if (near.edges[i].bits && marks & ~near.edges[i].bits)
                    atomicOr(&edges[walk.pixelAt(near.step, near.row(i))].bits, marks);
            }
            if (!hit) return;
            atomicCAS(&claims[hit.pixel], bid, kOwned | number);
            const int t = near.step * kPixel, v = hit.across, distance = walk.distanceOf(hit.away);
            sums.t += t, sums.v += v, sums.tt += i64(t) * t, sums.tv += i64(t) * v,
                sums.vv += i64(v) * v;
            last = u64(t) << 32 | u32(v), notFirst = max(notFirst, ~last);
            reversed += hit.isReversed;
            merit += falloff((distance * distance >> 5) + (hit.turn * hit.turn >> 2));
        });
        if (!__ballot_sync(kAllLanes, notFirst != 0)) continue;
        sums = {hits,
                warpSum(sums.t),
                warpSum(sums.v),
                warpSum(sums.tt),
                warpSum(sums.tv),
                warpSum(sums.vv)};
        last = warpMax(last), notFirst = warpMax(notFirst), reversed = warpSum(reversed),
        merit = warpSum(merit);
        if (laneIndex() != 0) continue;
        Moments& all = support.moments;
        addTo(all.t, sums.t), addTo(all.v, sums.v), addTo(all.tt, sums.tt), addTo(all.tv, sums.tv),
            addTo(all.vv, sums.vv);
        atomicMax(&support.ends[0], last), atomicMax(&support.ends[1], notFirst);
        atomicAdd(&support.reversed, reversed), atomicAdd(&support.merit, merit);
        atomicMax(reinterpret_cast<u64*>(&all.n), u64(sums.n));
    }
}

// Sums the sizes of the edges that lie on no flank. A thread owns a column of a cell.
// Launch: (w / 256, h / 16) of 256.
// Needs: (w / 16 + 3) x (h / 16 + 3) zeroed cells.
KERNEL sumClutter(const Edge* edges, LineSettings settings, u32* clutter) {
    constexpr int kSide = 1 << kClutterShift;
    const int x = globalThread(), top = blockIdx.y * kSide;
    u32 sum = 0;
#pragma unroll
    for (int y = 0; y < kSide; y++) {
        const Edge edge = x < settings.width && top + y < settings.height
                              ? edges[(top + y) * settings.width + x]
                              : Edge{0};
        sum += edge.bits & Edge::kExplained ? 0 : edge.size();
    }
    for (int by = 1; by < kSide; by *= 2) sum += __shfl_xor_sync(kAllLanes, sum, by);
    if (sum && x % kSide == 0) clutter[settings.clutterCell(x, top)] = sum;
}
