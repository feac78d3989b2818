// Walking along a line in the edge map, with a whole block: which steps have an edge, and how far
// the support goes. The line lies at v = (start + slope * t) / kOne, where t is its longer axis.
#pragma once

#include "edges.cuh"

constexpr int kOne = 1 << 20, kAligned = 48;
constexpr int kWindow = 16, kWindowHits = 6, kDashScore = 6;
constexpr int kFitThreads = 256, kMostHitWords = 32768 / 32;
constexpr int kEitherPolarity = 0, kNoHit = 1 << 29;

struct Track {
    i64 start;
    int slope;
};

struct Extent {
    int first, last, hits;

    DEVICE int steps() const { return last - first + 1; }
};

// Reads the edges beside one track.
struct Walker {
    const Gradient* __restrict__ edgeMap;
    const Tables* tables;
    bool steep;
    int length, breadth, strideT, strideV;
    Track track;
    int normal;

    DEVICE void follow(Track next) {
        track = next;
        const int along = -(track.slope >> 6), across = kOne >> 6;
        normal = steep ? directionOf(across, along, tables) : directionOf(along, across, tables);
    }

    DEVICE int centreAt(int t) const { return int((track.start + i64(track.slope) * t) >> 12); }

    // The pixel `rows` beside the track, which must be in the image.
    DEVICE Gradient load(int t, int rows) const {
        return edgeMap[t * strideT + (((centreAt(t) + kPixel / 2) >> 8) + rows) * strideV];
    }

    // A bit for each of N rows from `from` that has an edge, up to `to`. Few have, so this is worth
    // doing before any arithmetic.
    template <int N>
    DEVICE u32 occupied(int t, int from, int to) const {
        const int first = ((centreAt(t) + kPixel / 2) >> 8) + from;
        const int low = clamp(-first, 0, N),
                  high = clamp(min(breadth - first, to - from + 1), 0, N);
        const u32 inside = ((1u << high) - 1) & (~0u << low);
        const u32 start = t * strideT + u32(first) * strideV;
        u32 found = 0;
#pragma unroll
        for (int i = 0; i < N; i++)
            if (inside >> i & 1) found |= (edgeMap[start + i * strideV].bits >> 12 & 1) << i;
        return found;
    }

    // 1 or -1 for an edge that runs along the track, by which side is lighter; otherwise 0.
    DEVICE int polarityOf(Gradient edge) const {
        const int apart = abs(edge.direction() - normal), turn = min(apart, kDirections - apart);
        return turn <= kAligned ? 1 : turn >= kHalfTurn - kAligned ? -1 : 0;
    }

    DEVICE int distanceOf(Gradient edge, int t, int rows) const {
        const int centre = centreAt(t), v = ((centre + kPixel / 2) >> 8) + rows;
        const int offset =
            edge.alongX() == steep ? edge.offset() : -edge.offset() * track.slope >> 20;
        return v * kPixel + offset - centre;
    }

    // The distance to the nearest edge within the band, or kNoHit.
    DEVICE int probe(int t, int band, int polarity) const {
        constexpr int kAtOnce = 7;
        const int reach = (band + kPixel) >> 8;
        int nearest = 2 * kNoHit + 1;
        for (int from = -reach; from <= reach; from += kAtOnce) {
            for (u32 rest = occupied<kAtOnce>(t, from, reach); rest; rest &= rest - 1) {
                const int rows = from + __ffs(rest) - 1;
                const Gradient edge = load(t, rows);
                const int sign = polarityOf(edge), distance = distanceOf(edge, t, rows);
                if (sign != 0 && sign != -polarity && abs(distance) <= band)
                    nearest = min(nearest, 2 * abs(distance) + (distance > 0));
            }
        }
        return nearest & 1 ? nearest >> 1 : -(nearest >> 1);
    }
};

// The hits of a word that lie in some window with enough others.
DEVICE u32 withoutStrays(u32 before, u32 word, u32 after) {
    const u64 around = before >> 16 | u64(word) << 16 | u64(after) << 48;
    u64 crowded = 0;
#pragma unroll
    for (int from = 1; from < 48; from++)
        if (__popc(u32(around >> from) & 0xffff) >= kWindowHits) crowded |= 0xffffull << from;
    return word & u32(crowded >> kWindow);
}

// The stretch that scores most, where a hit gains `hitScore` and a miss costs 1. It ends where the
// running total stands highest above its lowest so far. A warp does this, with a lane for each
// word.
DEVICE Extent bestStretch(const u32* hits, int words, int hitScore) {
    i64 lowestBefore = 0, best = 65535ll << 16;  // total << 16 | t, and gain << 32 | ~end << 16 | t
    int totalBefore = 0;
    for (int from = 0; from < words; from += kWarp) {
        const int word = from + laneIndex();
        const u32 bits = word < words ? hits[word] : 0;
        const int gain = __popc(bits) * (hitScore + 1) - 32;
        const int opening = totalBefore + int(warpPrefixSum(gain)) - gain;
        auto totalAt = [&](int bit) {
            return opening + __popc(bits & ((1u << bit) - 1)) * (hitScore + 1) - bit;
        };
        // A stretch starts where a run of hits does, and ends likewise.
        const u32 starts = bits & ~(bits << 1), ends = bits & ~(bits >> 1);
        auto lowAt = [&](int bit) { return i64(totalAt(bit)) * 65536 + 32 * word + bit; };
        i64 lowest = lowestBefore;
        for (u32 rest = starts; rest; rest &= rest - 1)
            lowest = min(lowest, lowAt(__ffs(rest) - 1));
        for (u32 by = 1; by < kWarp; by *= 2)
            lowest = min(lowest, __shfl_up_sync(kAllLanes, lowest, by));
        i64 low = __shfl_up_sync(kAllLanes, lowest, 1);
        if (laneIndex() == 0) low = lowestBefore;
        for (u32 s = starts, e = ends; s; s &= s - 1, e &= e - 1) {
            low = min(low, lowAt(__ffs(s) - 1));
            const int last = __ffs(e) - 1;
            const i64 rise = totalAt(last) + hitScore - (low >> 16);
            best = max(best, rise << 32 | i64(65534 - 32 * word - last) << 16 | (low & 0xffff));
        }
        lowestBefore = __shfl_sync(kAllLanes, lowest, kWarp - 1);
        totalBefore = __shfl_sync(kAllLanes, opening + gain, kWarp - 1);
    }
    best = warpMax(best);
    Extent extent = {int(best & 0xffff), 65534 - int(best >> 16 & 0xffff), 0};
    extent.hits = (int(best >> 32) + extent.steps()) / (hitScore + 1);
    return extent;
}

constexpr int kRememberedSteps = 2048;

struct Support {
    u32 hits[kMostHitWords];          // a bit for each step
    i16 distances[kRememberedSteps];  // of the first steps; the others are probed again
};

// Marks the steps with an edge, strays aside, and returns how far the line goes.
// A solid line ends where it stops being solid. Only a dashed one bridges long gaps.
DEVICE Extent findSupport(const Walker& walker, int band, int polarity, Support& support) {
    u32* hits = support.hits;
    __shared__ u32 raw[kMostHitWords + 2];
    __shared__ Extent solid, dashed;
    const int words = (walker.length + 31) / 32;
    for (int word = warpIndex(); word < words; word += kFitThreads / kWarp) {
        const int t = 32 * word + laneIndex();
        const int distance = t < walker.length ? walker.probe(t, band, polarity) : kNoHit;
        if (t < kRememberedSteps) support.distances[t] = distance;
        const u32 bits = __ballot_sync(kAllLanes, distance != kNoHit);
        if (laneIndex() == 0) raw[word + 1] = bits;
    }
    if (threadIdx.x == 0) raw[0] = raw[words + 1] = 0;
    __syncthreads();
    for (int word = threadIdx.x; word < words; word += kFitThreads)
        hits[word] = withoutStrays(raw[word], raw[word + 1], raw[word + 2]);
    __syncthreads();
    if (warpIndex() < 2) {
        const Extent extent = bestStretch(hits, words, warpIndex() ? kDashScore : 1);
        if (laneIndex() == 0) (warpIndex() ? dashed : solid) = extent;
    }
    __syncthreads();
    return 3 * solid.hits >= 2 * dashed.hits ? solid : dashed;
}
