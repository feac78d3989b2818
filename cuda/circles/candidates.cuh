// The candidates, and a map of cells in which to find those that lie near each other.
//
// A candidate is filed by its size class and its cell, which is wider than its class's circles.
// The cells are hashed into chains, so the work grows only with the number of candidates.
#pragma once

#include "centres.cuh"
#include "rim.cuh"

constexpr int kFollowThreads = 128, kFollowBlocks = 6;
constexpr u32 kUndecided = 0, kDropped = 1, kKept = 2;
constexpr int kSmallestCellShift = 14;  // Cells are 64 px wide or more, in parts of kPixel.

struct RimCandidate {
    Ring ring;  // It is in parts of kPixel of the image, as the next two are.
    i32 bulge, edgeWidth;
    i32 strength;
    u64 rays;
    u64 key;   // Keys sort by falling merit, and then by a number that no other guess has.
    u32 next;  // This is one more than the number of the next in its chain, or 0.
    u32 fate;
};

// The host shares this struct.
struct FollowLimits {
    u32 room, candidateRoom, chains;
    i32 minRadius, maxRadius;
};

DEVICE u64 candidateKey(u64 merit, u64 cell, int octave, int polarity, int step) {
    return ~merit << 40 | cell << 9 | octave << 7 | (polarity < 0) << 6 | step;
}

DEVICE u32 chainOf(int sizeClass, int column, int row, u32 chains) {
    return __umulhi(column * 0x9e3779b1u + row * 0x85ebca77u + sizeClass * 0xc2b2ae3du, chains);
}

// Files a candidate. The tally also counts those that do not fit.
DEVICE void listCandidate(RimCandidate found, const FollowLimits& limits, CircleTally* tally,
                          u32* chains, RimCandidate* candidates) {
    if (found.ring.radius < limits.minRadius || found.ring.radius > limits.maxRadius) return;
    const u32 place = atomicAdd(&tally->candidates, 1);
    if (place >= limits.candidateRoom) return;
    const int sizeClass = 32 - __clz(2 * found.ring.radius >> kSmallestCellShift),
              shift = kSmallestCellShift + sizeClass;
    atomicOr(&tally->sizeClasses, 1u << sizeClass);
    found.next = atomicExch(
        &chains[chainOf(sizeClass, found.ring.x >> shift, found.ring.y >> shift, limits.chains)],
        place + 1);
    found.fate = kUndecided;
    candidates[place] = found;
}
