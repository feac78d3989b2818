// The refined detector's last step: one line from each group of segments that run together.
#pragma once

#include "fit.cuh"

constexpr double kClaimCosine = 0.9612616959383189;  // of 16 degrees

// A segment from (x, y), `length` long in the direction (dx, dy).
struct Candidate {
    double x, y, dx, dy, length, halfWidth;

    DEVICE static Candidate of(const Segment& s) {
        const double stretch = stretchOf(s.track), length = (s.last - s.first) * stretch;
        const double t = s.first, v = double(s.track.start + i64(s.track.slope) * s.first) / kOne;
        const double dt = 1 / stretch, dv = double(s.track.slope) / kOne / stretch;
        return s.steep ? Candidate{v, t, dv, dt, length, s.halfWidth}
                       : Candidate{t, v, dt, dv, length, s.halfWidth};
    }

    // In the pixels of the whole image.
    DEVICE Line line(int factor, int left, int top, int votes) const {
        const double x0 = left + x * factor + (factor - 1) / 2.0;
        const double y0 = top + y * factor + (factor - 1) / 2.0;
        return Line::of(x0, y0, dx, dy, length * factor, votes);
    }
};

// The cells c with low < start + (c + 0.5) * step < high.
DEVICE u64 cellsBetween(double start, double step, double low, double high) {
    if (step == 0) return low < start && start < high ? ~0ull : 0;
    const double a = (low - start) / step - 0.5, b = (high - start) / step - 0.5;
    const double first = fmax(floor(fmin(a, b)) + 1, 0.0);
    const double last = fmin(ceil(fmax(a, b)) - 1, kClaimCells - 1.0);
    return first > last ? 0 : ~0ull << int(first) & ~0ull >> (kClaimCells - 1 - int(last));
}

// The cells of `c` that run beside the winner.
DEVICE u64 cellsClaimed(const Candidate& c, const Candidate& winner, double minDistance) {
    const double cosine = c.dx * winner.dx + c.dy * winner.dy;
    if (fabs(cosine) < kClaimCosine) return 0;
    const double x = c.x - winner.x, y = c.y - winner.y, cell = c.length / kClaimCells;
    const double sine = __dmul_rn(c.dy, winner.dx) - __dmul_rn(c.dx, winner.dy);
    const double across = y * winner.dx - x * winner.dy;
    const double zone = fmax(minDistance, c.halfWidth + winner.halfWidth + 1.5);
    if (fabs(across) > zone + fabs(sine) * c.length) return 0;
    return cellsBetween(across, cell * sine, -zone, zone) &
           cellsBetween(x * winner.dx + y * winner.dy, cell * cosine, -zone, winner.length + zone);
}

// A segment for each thread, in any order. If there are too many, those of the weakest peaks go:
// they mostly repeat the pieces of a stronger peak nearby.
DEVICE Segment dealSegments(const Segment* segments, u32 count) {
    if (count <= kCandidates) return threadIdx.x < count ? segments[threadIdx.x] : Segment{};
    __shared__ u32 dealt[kCandidates];
    auto before = [&](u32 order) {
        u32 mine = 0;
        for (u32 i = threadIdx.x; i < count; i += kCandidates) mine += segments[i].order < order;
        __syncthreads();
        return blockPrefixSum(mine);
    };
    u32 end = 0;
    for (u32 bit = kCandidates * kMostPieces / 2; bit; bit /= 2)
        if (before(end | bit).total <= kCandidates) end |= bit;
    for (u32 i = threadIdx.x, place = before(end).before; i < count; i += kCandidates)
        if (segments[i].order < end) dealt[place++] = i;
    __syncthreads();
    return segments[dealt[threadIdx.x]];
}

// One block, with a thread for each segment. In each round the strongest that is left wins, and the
// others give up the cells beside it. A segment that keeps under 60% of its support drops out.
// Launch: 1 of kCandidates.
// Needs: a report with room for `maxLines` lines.
KERNEL __launch_bounds__(kCandidates)
    chooseLines(const Segment* segments, const EdgeTally* tally, i32 factor, i32 left, i32 top,
                double minDistance, double minTheta, double maxTheta, u32 maxLines,
                Report* report) {
    __shared__ u32 strongestOfWarp[kWarp];
    __shared__ Candidate winner;
    const Segment segment = dealSegments(segments, tally->segments);
    const Candidate mine = Candidate::of(segment);
    const double turned = Line::thetaOf(mine.dx, mine.dy) - minTheta;
    const bool inRange = turned - floor(turned / kPi) * kPi <= maxTheta - minTheta;
    u32 strength = inRange ? segment.strength() : 0;
    u64 unclaimed = segment.cells;

    u32 count = 0, place = kCandidates;
    for (; count < maxLines; count++) {
        const u32 strongestHere = warpMax(strength);
        if (laneIndex() == 0) strongestOfWarp[warpIndex()] = strongestHere;
        __syncthreads();
        const u32 strongest = warpMax(strongestOfWarp[laneIndex()]);
        if (strongest == 0) break;
        if (strength == strongest) winner = mine, place = count, strength = 0;
        __syncthreads();
        if (strength) {
            unclaimed &= ~cellsClaimed(mine, winner, minDistance);
            if (5 * __popcll(unclaimed) < 3 * __popcll(segment.cells)) strength = 0;
        }
    }
    if (place < count) report->lines()[place] = mine.line(factor, left, top, segment.votes);
    if (threadIdx.x == 0) *report = {tally->edges, tally->bestVotes, count, 0};
}
