// Which steps of a line have an edge, and how far that support goes. A whole block finds it.
#pragma once

#include "walk.cuh"

// A hit is a step that has an edge. It is a stray unless some window around it has this many.
constexpr int kWindow = 16, kWindowHits = 6;
constexpr int kDashScore = 6;  // on a dashed line, a hit makes up for this many misses
// A gap misses this many steps more than its length, since the blur rounds off its two sides.
constexpr int kBlurredSteps = 2;
constexpr int kAnyGap = -1;  // for maxGap: solid or dashed, as the line itself shows
constexpr int kFitThreads = 128, kMostHitWords = kMaxSide / 32;
static_assert(kWindow == 16, "a window is half a word");

// The steps from `from` up to `to`.
struct Span {
    int from, to;
};

struct Extent {
    int first, last, hits;

    DEVICE int steps() const { return last - first + 1; }
};

// Of 32 steps' hits, those in a window that has enough, and starts among the first 16 steps.
DEVICE u32 withoutStrays(u32 hits) {
    u32 crowded = 0;
#pragma unroll
    for (int from = 0; from < kWindow; from++)
        if (__popc(hits & 0xffffu << from) >= kWindowHits) crowded |= 0xffffu << from;
    return hits & crowded;
}

// These two pack their fields into one integer, so that min and max compare them field by field.
static_assert(kMaxSide < 0xffff, "a step fits 16 bits");

// The running total before a step. The least is the lowest, and of those the earliest.
struct Dip {
    i64 key;

    DEVICE static Dip of(int total, int step) { return {i64(total) * 65536 + step}; }
    DEVICE i64 total() const { return key >> 16; }
    DEVICE int step() const { return key & 0xffff; }
    DEVICE void lowerTo(Dip other) { key = min(key, other.key); }
};

// The steps from `first` to `last`. The greatest has the best score, and of those ends earliest.
struct Stretch {
    i64 key;

    DEVICE static Stretch of(i64 score, int first, int last) {
        return {score << 32 | i64(65534 - last) << 16 | first};
    }
    DEVICE int score() const { return int(key >> 32); }
    DEVICE int first() const { return key & 0xffff; }
    DEVICE int last() const { return 65534 - int(key >> 16 & 0xffff); }
};

// The stretch that scores most, where a hit gains `hitScore` and a miss costs 1. It ends where the
// running total stands highest above its lowest so far. A warp does this, a lane for each word.
DEVICE Extent bestStretch(const u32* hits, int words, int hitScore) {
    Dip lowestBefore = Dip::of(0, 0);
    Stretch best = Stretch::of(0, 0, -1);
    int totalBefore = 0;
    for (int from = 0; from < words; from += kWarp) {
        const int word = from + laneIndex();
        const u32 bits = word < words ? hits[word] : 0;
        const int gain = __popc(bits) * (hitScore + 1) - 32;
        const int opening = totalBefore + int(warpPrefixSum(gain)) - gain;
        auto totalAt = [&](int bit) {
            return opening + __popc(bits & ((1u << bit) - 1)) * (hitScore + 1) - bit;
        };
        auto dipAt = [&](int bit) { return Dip::of(totalAt(bit), 32 * word + bit); };
        // A stretch starts at a hit that follows a miss, and ends at one that precedes a miss.
        const u32 starts = bits & ~(bits << 1), ends = bits & ~(bits >> 1);
        Dip lowest = lowestBefore;
        for (u32 rest = starts; rest; rest &= rest - 1) lowest.lowerTo(dipAt(__ffs(rest) - 1));
        for (u32 by = 1; by < kWarp; by *= 2)
            lowest.lowerTo({__shfl_up_sync(kAllLanes, lowest.key, by)});
        Dip low = {__shfl_up_sync(kAllLanes, lowest.key, 1)};
        if (laneIndex() == 0) low = lowestBefore;
        for (u32 s = starts, e = ends; s; s &= s - 1, e &= e - 1) {
            low.lowerTo(dipAt(__ffs(s) - 1));
            const int last = __ffs(e) - 1;
            const i64 score = totalAt(last) + hitScore - low.total();
            best.key = max(best.key, Stretch::of(score, low.step(), 32 * word + last).key);
        }
        lowestBefore = {__shfl_sync(kAllLanes, lowest.key, kWarp - 1)};
        totalBefore = __shfl_sync(kAllLanes, opening + gain, kWarp - 1);
    }
    best = {warpMax(best.key)};
    Extent extent = {best.first(), best.last(), 0};
    extent.hits = (best.score() + extent.steps()) / (hitScore + 1);
    return extent;
}

// The most hits that have no longer gap between them. Of equals, the first.
DEVICE Extent longestChain(const u32* hits, int words, int mostMissed) {
    Extent best = {0, -1, 0}, chain = best;
    for (int word = 0; word < words; word++) {
        u32 starts = hits[word] & ~(hits[word] << 1), ends = hits[word] & ~(hits[word] >> 1);
        for (; starts; starts &= starts - 1, ends &= ends - 1) {
            const int first = 32 * word + __ffs(starts) - 1, last = 32 * word + __ffs(ends) - 1;
            if (chain.hits == 0 || first - chain.last > mostMissed + 1) chain = {first, last, 0};
            chain.last = last, chain.hits += last - first + 1;
            if (chain.hits > best.hits) best = chain;
        }
    }
    return best;
}

constexpr int kRememberedSteps = 2048;

struct Support {
    u32 hits[kMostHitWords + 1];      // a bit for each step
    i16 distances[kRememberedSteps];  // of the first steps; the others are probed again

    // A warp counts.
    DEVICE int hitsIn(Span span) const {
        int count = 0;
        for (int word = span.from / 32 + laneIndex(); 32 * word < span.to; word += kWarp) {
            const u32 fromOn = ~0u << max(span.from - 32 * word, 0);
            const u32 upTo = ~0u >> max(32 * word + 32 - span.to, 0);
            count += __popc(hits[word] & fromOn & upTo);
        }
        return warpSum(count);
    }
};

// Sets the bit of each step of a span, not empty, that has an edge. Most have no mark near them, so
// the threads first list those that do, and then share them out.
DEVICE void findHits(const Walker& walker, Span span, int band, int polarity, u32* hits,
                     Support& support) {
    constexpr int kListed = 2048, kInFlight = 4;
    static_assert(kListed / kFitThreads <= 32 && kListed / kFitThreads % kInFlight == 0);
    __shared__ u16 listed[kListed];
    __shared__ u32 count;
    for (int from = span.from; from < span.to; from += kListed) {
        const int to = min(from + kListed, span.to), mine = from + threadIdx.x;
        if (threadIdx.x == 0) count = 0;
        u32 near = 0;
        for (int round = 0; mine + round * kFitThreads < to; round += kInFlight) {
#pragma unroll
            for (int k = round; k < round + kInFlight; k++) {
                const int t = mine + k * kFitThreads;
                near |= u32(walker.mayHit(min(t, to - 1), Walker::reachOf(band)) & (t < to)) << k;
            }
        }
        __syncthreads();
        for (u32 place = near ? atomicAdd(&count, __popc(near)) : 0; near; near &= near - 1)
            listed[place++] = mine + (__ffs(near) - 1) * kFitThreads;
        __syncthreads();
        for (u32 i = threadIdx.x; i < count; i += kFitThreads) {
            const int t = listed[i], distance = walker.probe(t, band, polarity);
            if (distance == kNoHit) continue;
            atomicOr(&hits[t / 32], 1u << t % 32);
            if (t < kRememberedSteps) support.distances[t] = distance;
        }
        __syncthreads();
    }
}

// Marks the span's steps that have an edge, strays aside, and returns how far the line goes. With
// no maxGap, a solid line ends where it stops being solid. Only a dashed one bridges long gaps.
DEVICE Extent findSupport(const Walker& walker, Span span, int band, int polarity, double maxGap,
                          Support& support) {
    u32* hits = support.hits;
    __shared__ u32 raw[kMostHitWords + 1];
    __shared__ Extent solid, dashed;
    const int words = (walker.length + 31) / 32;
    for (int word = threadIdx.x; word <= words; word += kFitThreads) raw[word] = hits[word] = 0;
    findHits(walker, span, band, polarity, raw, support);

    for (int half = threadIdx.x; half < 2 * words; half += kFitThreads) {
        const int word = half / 2, shift = half % 2 * kWindow;
        const u32 kept = withoutStrays(__funnelshift_r(raw[word], raw[word + 1], shift));
        if (kept) atomicOr(&hits[word], kept << shift);
        if (shift && kept >> kWindow) atomicOr(&hits[word + 1], kept >> kWindow);
    }
    __syncthreads();

    if (maxGap != kAnyGap) {
        const int mostMissed = int(maxGap / stretchOf(walker.track)) + kBlurredSteps;
        if (threadIdx.x == 0) solid = dashed = longestChain(hits, words, mostMissed);
    } else if (warpIndex() < 2) {
        const Extent extent = bestStretch(hits, words, warpIndex() ? kDashScore : 1);
        if (laneIndex() == 0) (warpIndex() ? dashed : solid) = extent;
    }
    __syncthreads();
    return 3 * solid.hits >= 2 * dashed.hits ? solid : dashed;
}
