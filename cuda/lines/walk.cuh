// Walking along a line in the edge map, with a whole block: which steps have an edge, and how far
// the support goes. The line lies at v = (start + slope * t) / kOne, where t is its longer axis.
#pragma once

#include "marks.cuh"

constexpr int kOne = 1 << 20;
// A hit is a step that has an edge. It is a stray unless some window around it has this many.
constexpr int kWindow = 16, kWindowHits = 6;
constexpr int kDashScore = 6;  // on a dashed line, a hit makes up for this many misses
// A gap misses this many steps more than its length, since the blur rounds off its two sides.
constexpr int kBlurredSteps = 2;
constexpr int kAnyGap = -1;  // for maxGap: solid or dashed, as the line itself shows
constexpr int kFitThreads = 128, kMostHitWords = kMaxSide / 32;
static_assert(kWindow == 16, "withoutStrays takes half a word from each side");
constexpr int kEitherPolarity = 0, kNoHit = 1 << 29;

struct Track {
    i64 start;
    int slope;
};

// The length of one step along the track.
DEVICE double stretchOf(Track track) {
    const double slope = double(track.slope) / kOne;
    return sqrt(1 + slope * slope);
}

// The steps from `from` up to `to`.
struct Span {
    int from, to;
};

struct Extent {
    int first, last, hits;

    DEVICE int steps() const { return last - first + 1; }
};

// Reads the edges beside one track.
struct Walker {
    const Gradient* __restrict__ edgeMap;
    const u32* __restrict__ allMarks;
    const Tables* tables;
    bool steep;
    int length, breadth, strideT, strideV;
    Track track;
    int normal, firstMark;

    DEVICE void follow(Track next) {
        track = next;
        const int along = -(track.slope >> 6), across = kOne >> 6;
        normal = steep ? directionOf(across, along, tables) : directionOf(along, across, tables);
        firstMark = (2 * (normal / kSector % kSectors) + steep) * wordsOfOneWay(length, breadth);
    }

    DEVICE int centreAt(int t) const { return int((track.start + i64(track.slope) * t) >> 12); }

    // The pixel `rows` beside the track, which must be in the image.
    DEVICE Gradient load(int t, int rows) const {
        return edgeMap[t * strideT + (((centreAt(t) + kPixel / 2) >> 8) + rows) * strideV];
    }

    // A bit for each of up to 32 rows, `from` to `to`, that has an edge of about this direction.
    DEVICE u32 occupied(int t, int from, int to) const {
        const int first = ((centreAt(t) + kPixel / 2) >> 8) + from;
        auto word = [&](int number) {
            return u32(number) < u32(breadth + 31) / 32 ? allMarks[firstMark + number * length + t]
                                                        : 0;
        };
        return __funnelshift_r(word(first >> 5), word((first >> 5) + 1), first) &
               ~0u >> (31 - (to - from));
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
        constexpr int kAtOnce = 32;
        const int reach = (band + kPixel) >> 8;
        int nearest = 2 * kNoHit + 1;
        for (int from = -reach; from <= reach; from += kAtOnce) {
            for (u32 rest = occupied(t, from, min(from + kAtOnce - 1, reach)); rest;
                 rest &= rest - 1) {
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
    u32 hits[kMostHitWords];          // a bit for each step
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

// Marks the span's steps that have an edge, strays aside, and returns how far the line goes. With
// no maxGap, a solid line ends where it stops being solid. Only a dashed one bridges long gaps.
DEVICE Extent findSupport(const Walker& walker, Span span, int band, int polarity, double maxGap,
                          Support& support) {
    u32* hits = support.hits;
    __shared__ u32 raw[kMostHitWords + 2];
    __shared__ Extent solid, dashed;
    const int words = (walker.length + 31) / 32;
    for (int word = warpIndex(); word < words; word += kFitThreads / kWarp) {
        const int t = 32 * word + laneIndex();
        const int distance =
            t >= span.from && t < span.to ? walker.probe(t, band, polarity) : kNoHit;
        if (t < kRememberedSteps) support.distances[t] = distance;
        const u32 bits = __ballot_sync(kAllLanes, distance != kNoHit);
        if (laneIndex() == 0) raw[word + 1] = bits;
    }
    if (threadIdx.x == 0) raw[0] = raw[words + 1] = 0;
    __syncthreads();
    for (int word = threadIdx.x; word < words; word += kFitThreads)
        hits[word] = withoutStrays(raw[word], raw[word + 1], raw[word + 2]);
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
