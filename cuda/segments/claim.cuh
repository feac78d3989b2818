// The rounds. In each, seeds grow into tracks, each track bids for its edges, and those that win
// most of theirs take them off the map. No result depends on the order of the lists.
#pragma once

#include "track.cuh"

constexpr int kTrackThreads = 128;
// A track grows by a look at each end: a short one, while its slope is only the seed's own, and
// then half a warp's worth.
constexpr int kFirstLook = 8, kLook = kWarp / 2;
constexpr int kBreakingGap = 6;  // So many misses in a row end a track.
constexpr int kEndWindow = 4;
constexpr int kEndHits = 3;       // It ends on a hit, with so many among its last kEndWindow steps.
constexpr int kSlopeWeight = 4;   // An edge's own direction counts as a lever arm of 2 px.
constexpr int kLeastSupport = 9;  // So many pixels of its length must have an edge.
constexpr int kWonFifths = 4;
// Above this much contrast for each pixel, an image is texture or noise, and a segment needs more.
constexpr int kBusyContrast = 5;
constexpr u32 kSpentSeed = 1u << 31, kBidOfAnyRound = (1u << 29) - 1;
static_assert(kRounds <= 7, "a Crest and a bid have 3 bits for the round");

// Lists the seeds that are still free and fall on this round's spacing. Every seed on a long line
// would grow the same track, so the first rounds take the long lines from a few.
// Launch: any of 256.
// Needs: room for as many as there are seeds.
KERNEL wakeSeeds(const u32* seeds, Crest* map, i32 width, i32 height, i32 mostFactor, i32 round,
                 u32 spacing, SegmentTally* tally, u32* awake) {
    const EdgePlane plane(map, tally, width, height, mostFactor);
    for (u32 from = blockIdx.x * blockDim.x; from < tally->seeds; from += globalThreads()) {
        const u32 i = from + threadIdx.x, seed = i < tally->seeds ? seeds[i] : kSpentSeed;
        bool wakes = false;
        if (!(seed & kSpentSeed)) {
            const Crest crest = map[plane.placeOf(seed)];
            wakes =
                !crest.takenBy() && (crest.alongX() ? seed >> 16 : seed & 0xffff) % spacing == 0;
        }
        const u32 place = blockAppend(&tally->awake[round], wakes);
        if (wakes) awake[place] = i;
    }
}

// Least squares, a few edges at a time. The earlier ones balance about the track as it is, so only
// their weight need be kept.
struct RunningFit {
    Exact n = 1, sumT = 0, sumTT = 0;

    // Every lane brings its hit, or a miss.
    DEVICE void add(Track& track, const Probe& probe, Exact stretch, Hit hit, int t) {
        t = hit ? t : 0;
        const int lean = -track.polarity * (probe.along(hit.crest) * kTrackOne +
                                            probe.across(hit.crest) * track.slope) >>
                         8;
        n = n + __popc(__ballot_sync(kAllLanes, bool(hit)));
        sumT = sumT + warpSum(t), sumTT = sumTT + warpSum(u32(t * t));
        const Exact sumD = warpSum(hit.distance), sumTD = warpSum(t * hit.distance);
        const Exact pull = stretch * warpSum(lean) * (float(kSlopeWeight) / kUnit);
        const Exact meanT = sumT / n;
        const Exact turn =
            (sumTD - meanT * sumD + pull) / (sumTT - meanT * sumT + n * kSlopeWeight);
        track.start += ((sumD / n - turn * meanT) * (kTrackOne / kPixel)).rounded();
        track.slope = clamp(track.slope + (turn * (kTrackOne / kPixel)).rounded(), -kSteepestSlope,
                            kSteepestSlope);
    }
};

struct Advance {
    int steps;
    bool goesOn;
};

// Returns how far one end moves, given a bit for each step of its look that is a hit.
DEVICE Advance advanceOf(u32 hits, int look) {
    static_assert(kBreakingGap == 6 && kEndWindow == 4 && kEndHits == 3,
                  "the shifts spell these out");
    const u32 recent = hits << 8 | 0xff;  // the track so far counts as hits
    const u32 pairs = recent | recent << 1, fours = pairs | pairs << 2;
    const u32 breaks = ~(fours | pairs << 4) >> 8 & ((1 << look) - 1);
    const u32 a = recent << 1, b = recent << 2, c = recent << 3;
    const u32 ends = (recent & ((a & b) | (a & c) | (b & c))) >> 8 & ~breaks & (breaks - 1);
    return {32 - __clz(ends), ends && !breaks};
}

// A warp grows the seed's track, with half its lanes at each end. Returns the hits.
DEVICE Exact grow(const EdgePlane& plane, u32 seed, int round, Track& track) {
    const Crest crest = plane.crests[plane.placeOf(seed)];
    const int across = crest.alongX() ? crest.x() : crest.y();
    const int along = crest.alongX() ? crest.y() : crest.x();
    track = {seed,
             crest.offset() * (kTrackOne / kPixel),
             -along * kTrackOne / across,
             0,
             0,
             0,
             crest.alongX(),
             i16(across > 0 ? 1 : -1)};
    const bool looksBack = laneIndex() < kLook;
    const int ahead = laneIndex() % kLook + 1;
    RunningFit fit;
    for (int look = kFirstLook;; look = kLook) {
        const Exact stretch = track.stretch();
        const Probe probe(plane, track, stretch, kPixel);
        const int t = looksBack ? track.first - ahead : track.last + ahead;
        const Hit hit = ahead <= look && abs(t) <= kFarthestStep ? probe.freeEdge(t, round) : Hit{};
        const u32 hits = __ballot_sync(kAllLanes, bool(hit));
        const Advance back = advanceOf(hits & 0xffff, look), forth = advanceOf(hits >> kLook, look);
        if (back.steps + forth.steps == 0) return fit.n;
        track.first -= back.steps, track.last += forth.steps;
        fit.add(track, probe, stretch, ahead <= (looksBack ? back : forth).steps ? hit : Hit{}, t);
        if (!back.goesOn && !forth.goesOn) return fit.n;
    }
}

// Returns a track's bid. From the top it has the round, the support in quarter pixels, and enough
// of the seed's place to tell it from any other whose track runs with it. A seed's t is a multiple
// of 8, which leaves 3 bits free.
DEVICE u32 bidOf(const Track& track, int round, Exact support) {
    const u32 quarters = min((support * 4).rounded(), 16383);
    const u32 seed = track.seedT() | track.seedV() % 4 << 1 | track.isSteep;
    return Crest::taking(round) | quarters << 15 | seed;
}

// A warp owns a seed.
// Launch: any of kTrackThreads.
// Needs: room for as many tracks as there are seeds.
KERNEL __launch_bounds__(kTrackThreads)
    growTracks(u32* seeds, const u32* awake, Crest* map, i32 width, i32 height, i32 mostFactor,
               i32 round, i32 leastSupport, SegmentTally* tally, u32* bids, Track* tracks) {
    const EdgePlane plane(map, tally, width, height, mostFactor);
    const u32 count = tally->awake[round];
    for (u32 i = globalThread() / kWarp; i < count; i += globalThreads() / kWarp) {
        Track track;
        const Exact hits = grow(plane, seeds[awake[i]], round, track);
        const Exact stretch = track.stretch(), support = hits * stretch;
        if (support < kLeastSupport && laneIndex() == 0) seeds[awake[i]] = kSpentSeed;
        if (support < leastSupport) continue;
        track.bid = bidOf(track, round, support);
        const Probe probe(plane, track, stretch, kPixel);
        for (int t = track.first + laneIndex(); t <= track.last; t += kWarp)
            if (const Hit hit = probe.freeEdge(t, round)) atomicMax(&bids[hit.place], track.bid);
        if (laneIndex() == 0) tracks[atomicAdd(&tally->tracks[round], 1)] = track;
    }
}

// Says whether support x root(gradient) / (mean squared offset + 0.01)^0.75 passes, in gray levels
// and pixels. Fourth powers need no root.
DEVICE bool hasMerit(Exact hits, Exact contrasts, Exact squares, Exact stretch, Exact leastMerit) {
    const Exact scatter = squares / (hits * stretch * stretch * (kPixel * kPixel)) + 0.01f;
    const Exact strength = contrasts * stretch / leastMerit;
    const Exact squared = strength * strength * (4.0f / kUnitSlope);
    return squared * squared > scatter * scatter * scatter;
}

struct Winner {
    Track track;
    i32 hits;
};

// A warp owns a track. If that won enough of its edges it takes them all, and with merit, is
// listed.
// Launch: any of kTrackThreads.
// Needs: room for as many winners as there are seeds.
KERNEL __launch_bounds__(kTrackThreads)
    claimEdges(const Track* tracks, const u32* bids, Crest* map, i32 width, i32 height,
               i32 mostFactor, i32 round, float leastMerit, SegmentTally* tally, Winner* winners) {
    const EdgePlane plane(map, tally, width, height, mostFactor);
    const u32 count = tally->tracks[round];
    const Exact busyness = Exact(tally->contrasts) / (kBusyContrast * plane.width * plane.height);
    if (busyness > 1) leastMerit = (busyness * leastMerit).value;
    for (u32 i = globalThread() / kWarp; i < count; i += globalThreads() / kWarp) {
        const Track track = tracks[i];
        const Exact stretch = track.stretch();
        const Probe probe(plane, track, stretch, kPixel);
        u32 hits = 0, won = 0, contrasts = 0, squares = 0;
        for (int t = track.first + laneIndex(); t <= track.last; t += kWarp)
            if (const Hit hit = probe.freeEdge(t, round))
                hits++, won += bids[hit.place] == track.bid;
        hits = warpSum(hits);
        if (hits == 0 || 5 * warpSum(won) < kWonFifths * hits) continue;
        for (int t = track.first + laneIndex(); t <= track.last; t += kWarp) {
            if (const Hit hit = probe.freeEdge(t, round)) {
                map[hit.place].bits = hit.crest.bits | Crest::taking(round);
                contrasts += hit.crest.contrast(), squares += hit.distance * hit.distance;
            }
        }
        const bool counts =
            hasMerit(hits, warpSum(contrasts), warpSum(squares), stretch, leastMerit);
        if (counts && !(stretch * hits < kLeastSupport) && laneIndex() == 0)
            winners[atomicAdd(&tally->accepted, 1)] = {track, i32(hits)};
    }
}
