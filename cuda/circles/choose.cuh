// From the candidates to the circles. Best first, one is dropped if half its rim lies on kept ones.
#pragma once

#include "../common/reports.cuh"
#include "follow.cuh"

constexpr u32 kUndecided = 0, kDropped = 1, kKept = 2;
// Two rims are one within three widths of an edge and 3% of the radius; an echo with under half the
// strength, within twice that. Two centres are one within the same three widths and 15%.
constexpr int kSameWidths = 3, kSameRimPercent = 3, kSameCentrePercent = 15;

// The host shares this struct.
struct Circle {
    float x, y, radius, coverage;
};

// Sorts by counting, with a warp for each candidate.
// Launch: any of 256.
// Needs: room for `candidateRoom` of each.
KERNEL rankCandidates(const u64* keys, const RimCandidate* candidates, const CircleTally* tally,
                      u32 candidateRoom, RimCandidate* ranked, Outline* outlines, u32* fates) {
    const u32 count = min(tally->candidates, candidateRoom);
    for (u32 i = globalThread() / kWarp; i < count; i += globalThreads() / kWarp) {
        const u32 rank = rankAmong(keys, count, keys[i]);
        if (laneIndex() == 0)
            ranked[rank] = candidates[i], outlines[rank] = candidates[i].outline,
            fates[rank] = kUndecided;
    }
}

DEVICE i64 squareOf(i64 value) {
    return value * value;
}

// One candidate, beside a better one.
struct Rivals {
    Ring mine, theirs;
    int reach, centreReach;

    DEVICE Rivals(const RimCandidate& candidate, Outline better)
        : mine(candidate.outline.ring), theirs(better.ring) {
        const int least = kSameWidths * candidate.edgeWidth;
        const int hundredth = min(mine.radius, theirs.radius) / 100;
        reach = (least + kSameRimPercent * hundredth)
                << (2 * candidate.outline.strength < better.strength);
        centreReach = least + kSameCentrePercent * hundredth;
    }

    DEVICE i64 apartSquared() const {
        return squareOf(mine.x - theirs.x) + squareOf(mine.y - theirs.y);
    }
    DEVICE bool shareCentre() const { return apartSquared() < squareOf(centreReach); }
    DEVICE bool mayMeet() const {
        return apartSquared() < squareOf(mine.radius + theirs.radius + reach + 2);
    }

    // Rims that bend apart, as of discs that touch, are not one.
    DEVICE bool meetOn(Direction ray) const {
        const int2 point = mine.pointAt(ray, mine.radius);
        const i64 x = point.x - theirs.x, y = point.y - theirs.y, squared = x * x + y * y;
        return x * ray.cos + y * ray.sin > 0 && squared > squareOf(max(theirs.radius - reach, 0)) &&
               squared < squareOf(theirs.radius + reach);
    }
};

// A warp owns a candidate, and waits for the fate of each better one that lies on its rim. Warps
// take their candidates in order, so whichever one waits for is already at work.
// Launch: any of kFollowThreads.
// Needs: what rankCandidates left.
KERNEL __launch_bounds__(kFollowThreads)
    dropRepeats(const RimCandidate* __restrict__ ranked, const Outline* __restrict__ outlines,
                const Direction* directions, u32 candidateRoom, u32 concentric, CircleTally* tally,
                u32* fates) {
    volatile u32* settled = fates;
    const Direction ray = directions[laneIndex()];
    const u32 count = min(tally->candidates, candidateRoom);
    for (;;) {
        const u32 rank =
            __shfl_sync(kAllLanes, laneIndex() == 0 ? atomicAdd(&tally->tickets, 1) : 0, 0);
        if (rank >= count) return;
        const RimCandidate mine = ranked[rank];
        u64 own = mine.rays;
        auto stands = [&] { return 2 * __popcll(own) > __popcll(mine.rays); };
        for (u32 from = 0; from < rank && stands(); from += kWarp) {
            const bool isNear =
                from + laneIndex() < rank && Rivals(mine, outlines[from + laneIndex()]).mayMeet();
            for (u32 rest = __ballot_sync(kAllLanes, isNear); rest && stands(); rest &= rest - 1) {
                const u32 better = from + __ffs(rest) - 1;
                const Rivals rivals(mine, outlines[better]);
                const u64 shared =
                    !concentric && rivals.shareCentre()
                        ? ~0ull
                        : raysWhere(rivals.meetOn(ray), rivals.meetOn(ray.opposite()));
                if ((shared & own) == 0) continue;
                u32 fate;
                do fate = __shfl_sync(kAllLanes, u32(settled[better]), 0);
                while (fate == kUndecided);
                if (fate == kKept) own &= ~shared;
            }
        }
        if (laneIndex() == 0) settled[rank] = stands() ? kKept : kDropped;
    }
}

// The report's first two counts are the centres and the candidates, whether or not they had room.
// Launch: 1 of 256.
// Needs: a report with room for `wanted` circles.
KERNEL reportCircles(const RimCandidate* ranked, const u32* fates, const CircleTally* tally,
                     u32 candidateRoom, u32 wanted, Report* report) {
    const u32 count = min(tally->candidates, candidateRoom);
    const u32 share = (count + blockDim.x - 1) / blockDim.x;
    const u32 from = threadIdx.x * share, to = min(from + share, count);
    u32 kept = 0;
    for (u32 i = from; i < to; i++) kept += fates[i] == kKept;
    const Prefix prefix = blockPrefixSum(kept);
    for (u32 i = from, place = prefix.before; i < to && place < wanted; i++) {
        const Ring ring = ranked[i].outline.ring;
        if (fates[i] == kKept)
            reinterpret_cast<Circle*>(report + 1)[place++] = {
                ring.x * (1.0f / kPixel), ring.y * (1.0f / kPixel), ring.radius * (1.0f / kPixel),
                ranked[i].coverage};
    }
    if (threadIdx.x == 0) *report = {tally->centres, tally->candidates, prefix.total, 0};
}
