// From the candidates to the circles. Best first, one is dropped if half its rim lies on kept ones.
#pragma once

#include "../common/reports.cuh"
#include "follow.cuh"

// Two rims are one within three widths of an edge and 3% of the radius; an echo with under half the
// strength, within twice that. Two centres are one within the same three widths and 35%.
constexpr int kSameWidths = 3, kSameRimPercent = 3, kSameCentrePercent = 35;

// The host sorts these by their keys.
// The host shares this struct.
struct RankedCircle {
    u64 key;
    Circle circle;
};

DEVICE i64 squareOf(i64 value) {
    return value * value;
}

// One candidate, beside a better one.
struct Rivals {
    Ring mine, theirs;
    int reach, centreReach;

    DEVICE Rivals(const RimCandidate& candidate, const RimCandidate& better)
        : mine(candidate.ring), theirs(better.ring) {
        const int least = kSameWidths * candidate.edgeWidth;
        const int hundredth = min(mine.radius, theirs.radius) / 100;
        reach = (least + kSameRimPercent * hundredth) << (2 * candidate.strength < better.strength);
        reach += candidate.bulge + better.bulge;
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

// A warp returns a candidate's fate, which is undecided if that hangs on a better one's.
DEVICE u32 fateOf(const RimCandidate& mine, const RimCandidate* candidates, const u32* chains,
                  const FollowLimits& limits, u32 sizeClasses, Direction ray, bool concentric) {
    u64 taken = 0, contested = 0;
    auto standsWithout = [&](u64 lost) {
        return 2 * __popcll(mine.rays & ~lost) > __popcll(mine.rays);
    };
    for (; sizeClasses; sizeClasses &= sizeClasses - 1) {
        const int sizeClass = __ffs(sizeClasses) - 1, shift = kSmallestCellShift + sizeClass;
        const int reach =
            mine.ring.radius / 4 * 5 + 2 * kSameWidths * mine.edgeWidth + (5 << (shift - 3));
        const int left = (mine.ring.x - reach) >> shift,
                  columns = ((mine.ring.x + reach) >> shift) - left + 1;
        const int top = (mine.ring.y - reach) >> shift,
                  cells = columns * (((mine.ring.y + reach) >> shift) - top + 1);
        for (int from = 0; from < cells; from += kWarp) {
            // Each lane follows the chain of one cell. The whole warp looks at each better one that
            // is near.
            const int cell = from + laneIndex();
            u32 link = cell < cells ? chains[chainOf(sizeClass, left + cell % columns,
                                                     top + cell / columns, limits.chains)]
                                    : 0;
            for (; __ballot_sync(kAllLanes, link); link = link ? candidates[link - 1].next : 0) {
                const bool isNear = link && candidates[link - 1].key < mine.key &&
                                    Rivals(mine, candidates[link - 1]).mayMeet();
                for (u32 rest = __ballot_sync(kAllLanes, isNear); rest; rest &= rest - 1) {
                    const RimCandidate& better =
                        candidates[__shfl_sync(kAllLanes, link, __ffs(rest) - 1) - 1];
                    const u32 fate = __shfl_sync(
                        kAllLanes, u32(*static_cast<const volatile u32*>(&better.fate)), 0);
                    if (fate == kDropped) continue;
                    const Rivals rivals(mine, better);
                    (fate == kKept ? taken : contested) |=
                        !concentric && rivals.shareCentre()
                            ? ~0ull
                            : raysWhere(rivals.meetOn(ray), rivals.meetOn(ray.opposite()));
                    if (!standsWithout(taken)) return kDropped;
                }
            }
        }
    }
    return standsWithout(taken | contested) ? kKept : kUndecided;
}

// The warps go round and round the candidates, until all are settled. None waits for another.
// Launch: any of kFollowThreads.
// Needs: a report with room for `wanted` circles.
KERNEL __launch_bounds__(kFollowThreads)
    dropRepeats(RimCandidate* candidates, const u32* chains, FollowLimits limits,
                const Direction* directions, u32 concentric, CircleTally* tally, u32 wanted,
                Report* report) {
    const u32 count = min(tally->candidates, limits.candidateRoom);
    if (globalThread() / kWarp >= count) return;
    auto fromFirstLane = [](auto get) {
        return __shfl_sync(kAllLanes, laneIndex() == 0 ? u32(get()) : 0, 0);
    };
    while (fromFirstLane([&] { return *static_cast<volatile u32*>(&tally->settled); }) < count) {
        RimCandidate& mine =
            candidates[fromFirstLane([&] { return atomicAdd(&tally->tickets, 1); }) % count];
        if (fromFirstLane([&] { return *static_cast<volatile u32*>(&mine.fate); }) != kUndecided)
            continue;
        const u32 fate = fateOf(mine, candidates, chains, limits, tally->sizeClasses,
                                directions[laneIndex()], concentric);
        if (laneIndex() != 0 || fate == kUndecided ||
            atomicCAS(&mine.fate, kUndecided, fate) != kUndecided)
            continue;
        atomicAdd(&tally->settled, 1);
        if (const u32 place = fate == kKept ? atomicAdd(&tally->kept, 1) : wanted; place < wanted) {
            const Circle circle = {mine.ring.x * (1.0f / kPixel), mine.ring.y * (1.0f / kPixel),
                                   mine.ring.radius * (1.0f / kPixel),
                                   __popcll(mine.rays) * (1.0f / kRays)};
            reinterpret_cast<RankedCircle*>(report + 1)[place] = {mine.key, circle};
        }
    }
}

// The report's first two counts are the centres and the candidates, whether or not they had room.
// Launch: 1 of 1.
// Needs: the report that dropRepeats filled.
KERNEL reportCircles(const CircleTally* tally, Report* report) {
    *report = {tally->centres, tally->candidates, tally->kept, 0};
}
