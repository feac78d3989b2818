// Which of a walk's hits make a flank. Hits are bits in shared memory, one for each step.
// A warp looks at 32 chunks of steps at a time, and a flank starts and ends with a chunk's hits.
#pragma once

#include "settings.cuh"

constexpr int kChunkSteps = 16;
// A byte of hits counts if it has this many, with the byte before it or the one after.
constexpr int kWindowHits = 7;
// A miss costs 2. A hit earns this much in a solid line, and in a dashed one.
constexpr int kSolidGain = 3, kDashedGain = 12;
// A dashed line has two or more gaps of this length, and none over this percentage of its own.
constexpr int kDashGap = 8, kWidestGap = 35;

// Returns a bit for each of the 32 steps from this one on that lies from `first` up to `stop`.
DEVICE u32 stepsWithin(int step, int first, int stop) {
    return u32(~0ull << clamp(first - step, 0, 32) & ~(~0ull << clamp(stop - step, 0, 32)));
}

// The hits of the steps from `first` up to `stop`.
struct Hits {
    const u32* words;
    int first, stop;

    // Returns the 32 bits from this step on, which is -32 or more.
    DEVICE u32 from(int step) const {
        auto word = [&](int i) { return words[clamp(i, first / 32, (stop - 1) / 32)]; };
        return __funnelshift_r(word(step >> 5), word((step >> 5) + 1), step) &
               stepsWithin(step, first, stop);
    }

    // Returns those of the two bytes from this step on that count.
    DEVICE u32 denseFrom(int step) const {
        const u32 around = from(step - 8);
        auto pairAt = [&](int bit) {
            return __popc(around >> bit & 0xffff) >= kWindowHits ? 0xffffu << bit : 0;
        };
        return u16((around & (pairAt(0) | pairAt(8) | pairAt(16))) >> 8);
    }
};

struct Chunk {
    int first, last, hits;
    int rank;  // The number of hits before it.
    int gap;   // The misses since the last of those, or 0.
};

// Every lane calls visit(chunk), with its own among each 32.
template <class Visit>
DEVICE void forEachChunk(const Hits& hits, int first, int stop, int size, Visit visit) {
    int rank = 0, last = 0;
    for (int group = first & -size; group < stop; group += kWarp * size) {
        const int step = group + laneIndex() * size;
        const u32 bits =
            step < stop ? hits.denseFrom(step & -8) >> step % 8 & ((1 << size) - 1) : 0;
        const u32 lanes = __ballot_sync(kAllLanes, bits);
        if (lanes == 0) continue;
        Chunk chunk = {step + __ffs(bits) - 1, step + 31 - __clz(bits), __popc(bits), 0, 0};
        chunk.rank = rank + warpPrefixSum(chunk.hits) - chunk.hits;
        const u32 earlier = lanes & ((1u << laneIndex()) - 1);
        const int before = __shfl_sync(kAllLanes, chunk.last, 31 - __clz(earlier));
        if (bits && chunk.rank) chunk.gap = chunk.first - 1 - (earlier ? before : last);
        visit(chunk);
        rank += warpSum(chunk.hits), last = max(last, warpMax(bits ? chunk.last : 0));
    }
}

// Returns the least of the values of this lane and those before it.
template <class T>
DEVICE T warpMinSoFar(T value) {
    for (u32 by = 1; by < kWarp; by *= 2) value = min(value, __shfl_up_sync(kAllLanes, value, by));
    return value;
}

struct Extent {
    int first, stop, hits;
};

// Finds the stretch whose hits most outweigh its misses. It starts where their balance is lowest.
// A key has a balance or a score above a step, so that the earlier of two equals wins.
struct BestStretch {
    int gain;
    u32 lowest = ~0u, bestKey = 0, bestFirst = 0;

    DEVICE u32 balance(int step, int rank) const {
        return (gain + 2) * rank + 2 * (kLongestWalk - 1 - step);
    }

    DEVICE void add(const Chunk& chunk) {
        const u32 mine =
            chunk.hits ? balance(chunk.first, chunk.rank) * kLongestWalk + chunk.first : ~0u;
        const u32 start = min(lowest, warpMinSoFar(mine));
        const int score = balance(chunk.last, chunk.rank + chunk.hits - 1) - start / kLongestWalk;
        const u32 key = u32(score + 1) * kLongestWalk + (kLongestWalk - 1 - chunk.last);
        if (chunk.hits && score >= 0 && key > bestKey)
            bestKey = key, bestFirst = start % kLongestWalk;
        lowest = __shfl_sync(kAllLanes, start, kWarp - 1);
    }

    DEVICE Extent extent() const {
        const u32 key = warpMax(bestKey);
        if (key == 0) return {};
        const int first = warpMax(bestKey == key ? bestFirst : 0),
                  last = kLongestWalk - 1 - key % kLongestWalk;
        return {first, last + 1,
                (int(key / kLongestWalk) - 1 + 2 * (last - first)) / (gain + 2) + 1};
    }
};

// Finds the stretch with the most hits that has no gap longer than this.
DEVICE Extent fullestStretch(const Hits& hits, int maxGap) {
    // A chunk must be too short to hold such a gap.
    const int size = min(kChunkSteps, 1 << (31 - __clz(maxGap + 2)));
    u32 latest = ~0u;
    Extent best = {};
    forEachChunk(hits, hits.first, hits.stop, size, [&](const Chunk& chunk) {
        const bool starts = chunk.hits && (chunk.rank == 0 || chunk.gap > maxGap);
        const u32 start =
            min(latest, warpMinSoFar(starts ? ~u32(chunk.rank * kLongestWalk + chunk.first) : ~0u));
        const int count = chunk.rank + chunk.hits - ~start / kLongestWalk;
        if (chunk.hits && count > best.hits)
            best = {int(~start % kLongestWalk), chunk.last + 1, count};
        latest = __shfl_sync(kAllLanes, start, kWarp - 1);
    });
    const int most = warpMax(best.hits),
              stop = warpMin(best.hits == most ? best.stop : kLongestWalk);
    return {warpMax(best.hits == most && best.stop == stop ? best.first : 0), stop, most};
}

// A warp chooses the best solid stretch, unless three or more dashes have much more support.
DEVICE Extent extentOf(const Hits& hits, int maxGap) {
    if (maxGap != kAnyGap) return fullestStretch(hits, maxGap);
    BestStretch solids = {kSolidGain}, dashes = {kDashedGain};
    forEachChunk(hits, hits.first, hits.stop, kChunkSteps,
                 [&](const Chunk& chunk) { solids.add(chunk), dashes.add(chunk); });
    const Extent solid = solids.extent(), dashed = dashes.extent();
    if (4 * dashed.hits <= 5 * solid.hits) return solid;
    int gaps = 0, widest = 0;
    forEachChunk(hits, dashed.first, dashed.stop, kChunkSteps, [&](const Chunk& chunk) {
        gaps += chunk.gap >= kDashGap, widest = max(widest, chunk.gap);
    });
    gaps = warpSum(gaps), widest = warpMax(widest);
    return gaps >= 2 && 100 * widest <= kWidestGap * (dashed.stop - 1 - dashed.first) ? dashed
                                                                                      : solid;
}
