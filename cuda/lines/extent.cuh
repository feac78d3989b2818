// Which of a walk's hits make a flank. Hits are bits in shared memory, one for each step.
// A flank starts and ends with the hits of a chunk of steps, and a lane owns a few such chunks.
#pragma once

#include "settings.cuh"

constexpr int kChunkSteps = 16, kLaneChunks = 4;
// A byte of hits counts if it has this many, with the byte before it or the one after.
constexpr int kWindowHits = 7;
// A miss costs 2. A hit earns this much in a solid line, and in a dashed one.
constexpr int kSolidGain = 3, kDashedGain = 12;
// A dashed line has two or more gaps of this length, and none over this percentage of its own.
constexpr int kDashGap = 8, kWidestGap = 35;

// The hits of the steps from `first` up to `stop`.
struct Hits {
    const u32* words;
    int first, stop;

    // Returns the 32 bits from this step on, which is -32 or more.
    DEVICE u32 from(int step) const {
        auto word = [&](int i) { return words[clamp(i, first / 32, (stop - 1) / 32)]; };
        return __funnelshift_r(word(step >> 5), word((step >> 5) + 1), step) &
               bitsWithin(step, first, stop);
    }

    // The block writes those that count, in one number for each chunk.
    DEVICE void markDense(u16* dense) const {
        for (int chunk = first / kChunkSteps + threadIdx.x; chunk * kChunkSteps < stop;
             chunk += blockDim.x) {
            const u32 around = from(chunk * kChunkSteps - 8);
            auto pairAt = [&](int bit) {
                return __popc(around >> bit & 0xffff) >= kWindowHits ? 0xffffu << bit : 0;
            };
            dense[chunk] = u16((around & (pairAt(0) | pairAt(8) | pairAt(16))) >> 8);
        }
        __syncthreads();
    }

    // A warp counts those that markDense has written.
    DEVICE int countOf(const u16* dense) const {
        int count = 0;
        for (int chunk = first / kChunkSteps + laneIndex(); chunk * kChunkSteps < stop;
             chunk += kWarp)
            count += __popc(dense[chunk]);
        return warpSum(count);
    }
};

struct Chunk {
    int first, last, hits;
    int rank;  // The number of hits before it.
    int gap;   // The misses since the last of those, or 0.
};

using Chunks = Chunk[kLaneChunks];

// Every lane calls visit(chunks), with its own few in a row. Each has `size` steps.
template <class Visit>
DEVICE void forEachChunk(const u16* dense, int first, int stop, int size, Visit visit) {
    int hitsSoFar = 0, lastSoFar = 0;
#pragma unroll 1
    for (int group = first & -size; group < stop; group += kWarp * kLaneChunks * size) {
        Chunks chunks;
        int hits = 0, last = 0;
#pragma unroll
        for (int i = 0; i < kLaneChunks; i++) {
            const u32 step = group + (kLaneChunks * laneIndex() + i) * size;
            const u32 whole = int(step) < stop ? dense[step / kChunkSteps] : 0;
            const u32 bits = whole >> step % kChunkSteps & ((1 << size) - 1);
            chunks[i] = {int(step) + __ffs(bits) - 1, int(step) + 31 - __clz(bits), __popc(bits)};
            hits += chunks[i].hits, last = bits ? chunks[i].last : last;
        }
        const u32 earlier = __ballot_sync(kAllLanes, hits) & ((1u << laneIndex()) - 1);
        const int lastEarlier = __shfl_sync(kAllLanes, last, 31 - __clz(earlier));
        int rank = hitsSoFar + warpPrefixSum(hits) - hits;
        int before = earlier ? lastEarlier : lastSoFar;
#pragma unroll
        for (Chunk& chunk : chunks) {
            chunk.rank = rank, chunk.gap = chunk.hits && rank ? chunk.first - 1 - before : 0;
            rank += chunk.hits, before = chunk.hits ? chunk.last : before;
        }
        visit(chunks);
        hitsSoFar += warpSum(hits), lastSoFar = max(lastSoFar, warpMax(last));
    }
}

// Returns the least of the values of this lane and those before it.
template <class T>
DEVICE T warpMinSoFar(T value) {
    for (u32 by = 1; by < kWarp; by *= 2) value = min(value, __shfl_up_sync(kAllLanes, value, by));
    return value;
}

// Replaces each chunk's value by the least so far. `least` carries that to the next chunks.
DEVICE void keepLeastSoFar(u32 (&values)[kLaneChunks], u32& least) {
#pragma unroll
    for (int i = 1; i < kLaneChunks; i++) values[i] = min(values[i], values[i - 1]);
    const u32 upToMine = warpMinSoFar(values[kLaneChunks - 1]);
    const u32 earlier = __shfl_up_sync(kAllLanes, upToMine, 1);
#pragma unroll
    for (u32& value : values) value = min(min(value, least), laneIndex() ? earlier : ~0u);
    least = min(least, __shfl_sync(kAllLanes, upToMine, kWarp - 1));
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

    DEVICE void add(const Chunks& chunks) {
        u32 starts[kLaneChunks];
#pragma unroll
        for (int i = 0; i < kLaneChunks; i++) {
            const auto [first, last, hits, rank, gap] = chunks[i];
            starts[i] = hits ? balance(first, rank) * kLongestWalk + first : ~0u;
        }
        keepLeastSoFar(starts, lowest);
#pragma unroll
        for (int i = 0; i < kLaneChunks; i++) {
            const auto [first, last, hits, rank, gap] = chunks[i];
            const int score = balance(last, rank + hits - 1) - starts[i] / kLongestWalk;
            const u32 key = u32(score + 1) * kLongestWalk + (kLongestWalk - 1 - last);
            if (hits && score >= 0 && key > bestKey)
                bestKey = key, bestFirst = starts[i] % kLongestWalk;
        }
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
DEVICE Extent fullestStretch(const u16* dense, int from, int to, int maxGap) {
    // A chunk must be too short to hold such a gap.
    const int size = min(kChunkSteps, 1 << (31 - __clz(maxGap + 2)));
    u32 latest = ~0u;
    Extent best = {};
    forEachChunk(dense, from, to, size, [&](const Chunks& chunks) {
        u32 starts[kLaneChunks];
#pragma unroll
        for (int i = 0; i < kLaneChunks; i++) {
            const auto [first, last, hits, rank, gap] = chunks[i];
            starts[i] =
                hits && (rank == 0 || gap > maxGap) ? ~u32(rank * kLongestWalk + first) : ~0u;
        }
        keepLeastSoFar(starts, latest);
#pragma unroll
        for (int i = 0; i < kLaneChunks; i++) {
            const auto [first, last, hits, rank, gap] = chunks[i];
            const int count = rank + hits - ~starts[i] / kLongestWalk;
            if (hits && count > best.hits) best = {int(~starts[i] % kLongestWalk), last + 1, count};
        }
    });
    const int most = warpMax(best.hits),
              stop = warpMin(best.hits == most ? best.stop : kLongestWalk);
    return {warpMax(best.hits == most && best.stop == stop ? best.first : 0), stop, most};
}

// A warp chooses the best solid stretch, unless three or more dashes have much more support.
DEVICE Extent extentOf(const u16* dense, int first, int stop, int maxGap) {
    if (maxGap != kAnyGap) return fullestStretch(dense, first, stop, maxGap);
    BestStretch solids = {kSolidGain}, dashes = {kDashedGain};
    forEachChunk(dense, first, stop, kChunkSteps,
                 [&](const Chunks& chunks) { solids.add(chunks), dashes.add(chunks); });
    const Extent solid = solids.extent(), dashed = dashes.extent();
    if (4 * dashed.hits <= 5 * solid.hits) return solid;
    int gaps = 0, widest = 0;
    forEachChunk(dense, dashed.first, dashed.stop, kChunkSteps, [&](const Chunks& chunks) {
        for (const Chunk& chunk : chunks)
            gaps += chunk.gap >= kDashGap, widest = max(widest, chunk.gap);
    });
    gaps = warpSum(gaps), widest = warpMax(widest);
    return gaps >= 2 && 100 * widest <= kWidestGap * (dashed.stop - 1 - dashed.first) ? dashed
                                                                                      : solid;
}
