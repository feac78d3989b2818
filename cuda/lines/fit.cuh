// The refined detector, from each accumulator peak to the segments along it.
#pragma once

#include "support.cuh"

constexpr int kCandidates = 1024;  // the peaks that are fitted
constexpr int kMostPieces = 32;    // of one peak's line
constexpr int kClaimCells = 64;    // the parts of a segment that a stronger one can take from it
constexpr int kSurroundings = 20;  // the pixels on each side that a line is judged against
constexpr int kSearchBand = 2 * kPixel, kFitBand = 5 * kPixel / 4;
constexpr double kLeastChance = 0.01, kMostChance = 0.5;  // that one step hits an edge
// Edges that keep this close to a line on average, in pixels, count in full; closer ones for more.
constexpr double kTightDistance = 0.22, kLeastTightness = 0.4, kMostTightness = 1.25;
constexpr double kLeastSag = 0.6;  // in pixels; a straight line's noise reaches this
// Where over this share of the pixels are edges, chance has more tries, and a line needs more.
constexpr double kClutteredShare = 0.08, kMostClutter = 1.5;
static_assert(kClaimCells == 64, "Segment::cells has a bit for each");
static_assert(kSurroundings + 1 < 32, "Walker::occupied has a bit for each row of one side");
static_assert(kCandidates == kWarp * kWarp, "chooseLines has a thread for each, in 32 warps");

struct Segment {
    Track track;
    u64 cells;  // a bit for each 64th that has support
    double halfWidth;
    i32 steep, first, last;
    i32 votes;  // 0 for what is no line
    u32 order;  // its peak's rank, and then its place among that one's pieces

    // No two are equal.
    DEVICE u32 strength() const {
        return votes ? u32(votes + 1) * (kCandidates * kMostPieces) - 1 - order : 0;
    }
};

// Sums over a track's edges, with t counted from the extent's start. Being integers, they come out
// the same in any order.
struct Moments {
    i64 tt, td;
    i32 n, t, d, absD, middleN, middleD;
    u32 cells[2];
};

// `support` picks the steps to use, or is null for all that have an edge.
DEVICE Moments sumMoments(const Walker& walker, Extent extent, int band, int polarity,
                          const Support* support) {
    __shared__ Moments ofWarp[kFitThreads / kWarp];
    Moments m = {};
    u64 cells = 0;
    for (int t = threadIdx.x; t < extent.steps(); t += kFitThreads) {
        const int at = extent.first + t;
        if (support && !(support->hits[at / 32] >> at % 32 & 1)) continue;
        const int d = support && at < kRememberedSteps ? support->distances[at]
                                                       : walker.probe(at, band, polarity);
        if (d == kNoHit) continue;
        m.n++, m.t += t, m.d += d, m.tt += t * t, m.td += i64(t) * d, m.absD += abs(d);
        if (4 * t >= extent.steps() && 4 * t < 3 * extent.steps()) m.middleN++, m.middleD += d;
        cells |= 1ull << t * kClaimCells / extent.steps();
    }
    for (u32 by = 1; by < kWarp; by *= 2) cells |= __shfl_xor_sync(kAllLanes, cells, by);
    m = {warpSum(m.tt),      warpSum(m.td),      warpSum(m.n),
         warpSum(m.t),       warpSum(m.d),       warpSum(m.absD),
         warpSum(m.middleN), warpSum(m.middleD), {u32(cells), u32(cells >> 32)}};
    if (laneIndex() == 0) ofWarp[warpIndex()] = m;
    __syncthreads();
    m = {};
    for (const Moments& w : ofWarp) {
        m.tt += w.tt, m.td += w.td, m.n += w.n, m.t += w.t, m.d += w.d, m.absD += w.absD;
        m.middleN += w.middleN, m.middleD += w.middleD;
        m.cells[0] |= w.cells[0], m.cells[1] |= w.cells[1];
    }
    __syncthreads();
    return m;
}

// Moves the walker to the least-squares line, if there is a usable one.
DEVICE bool refit(Walker& walker, const Moments& m, int first) {
    if (m.n < 4) return false;
    const double turn = double(m.n * m.td - i64(m.t) * m.d) / double(m.n * m.tt - i64(m.t) * m.t);
    const double shift = (m.d - __dmul_rn(turn, m.t)) / m.n;
    const i64 slope = llrint(turn * 4096), total = walker.track.slope + slope;
    if (total > 3 * kOne / 2 || total < -3 * kOne / 2) return false;
    walker.follow({walker.track.start + llrint(shift * 4096) - slope * first, int(total)});
    return true;
}

// Whether the edges bow as a circle smaller than the image would.
DEVICE bool isCurved(const Moments& m, int steps, int size) {
    if (m.middleN == 0 || m.middleN == m.n) return false;
    const double sag =
        2 * fabs(double(m.middleD) / m.middleN - double(m.d - m.middleD) / (m.n - m.middleN));
    return sag > kLeastSag * kPixel && sag * 8 * size > double(steps) * steps * kPixel;
}

// How many aligned edges lie at each distance from the track, with its polarity and against it.
struct Profile {
    static constexpr int kBins = 2 * kSurroundings + 1;
    u32 same[kBins], opposite[kBins];

    DEVICE void measure(const Walker& walker, Extent extent, int polarity) {
        if (threadIdx.x < kBins) same[threadIdx.x] = opposite[threadIdx.x] = 0;
        __syncthreads();
        for (int t = extent.first + threadIdx.x; t <= extent.last; t += kFitThreads) {
            u64 rest = walker.occupied(t, -kSurroundings, 0) |
                       u64(walker.occupied(t, 0, kSurroundings)) << kSurroundings;
            for (; rest; rest &= rest - 1) {
                const int rows = __ffsll(rest) - 1 - kSurroundings;
                const Edge edge = walker.load(t, rows);
                const int sign = walker.polarityOf(edge);
                const u32 bin =
                    ((walker.distanceOf(edge, t, rows) + kPixel / 2) >> 8) + kSurroundings;
                if (sign && bin < kBins)
                    atomicAdd(sign == polarity ? &same[bin] : &opposite[bin], 1);
            }
        }
        __syncthreads();
    }

    // The offset of the nearest well-supported ridge of the opposite polarity, or 0.
    DEVICE int otherFlank(u32 support, int widest) const {
        for (int away = 2; away <= widest; away++) {
            for (int offset = -away; offset <= away; offset += 2 * away) {
                const u32* at = opposite + kSurroundings + offset;
                if (at[0] >= max(at[-1], at[1]) && 2 * (at[-1] + at[0] + at[1]) >= support)
                    return offset;
            }
        }
        return 0;
    }

    // The mean offset of a flank that is not parallel, as on a lane marking in perspective; or 0.
    DEVICE int taperingFlank(u32 support, int widest) const {
        for (int side = -1; side <= 1; side += 2) {
            u32 edges = 0, moment = 0, clutter = 0;
            for (int away = 2; away <= widest; away++) {
                const int at = kSurroundings + side * away;
                edges += opposite[at], moment += opposite[at] * away, clutter += same[at];
            }
            if (3 * edges >= 2 * support && 2 * clutter < edges) return side * int(moment / edges);
        }
        return 0;
    }

    // How likely one step is to hit an edge, judged by the tracks around the line's own.
    DEVICE double chance(int flank, int steps) const {
        u32 edges = 0, tracks = 0;
        for (int offset = -kSurroundings; offset <= kSurroundings; offset++)
            if (abs(offset) > 1 && abs(offset - flank) > 1)
                edges += same[kSurroundings + offset] + opposite[kSurroundings + offset], tracks++;
        return fmin(
            fmax(double(edges) / (tracks * steps) * (2.0 * kFitBand / kPixel), kLeastChance),
            kMostChance);
    }
};

// Minus the logarithm of the odds that chance gives this much support, weighted by how closely the
// edges keep to the line.
DEVICE double evidence(const Moments& m, int steps, double chance) {
    const double share = fmin(double(m.n) / steps, 0.999);
    if (share <= chance) return 0;
    const double tightness =
        fmin(fmax(kTightDistance * kPixel * m.n / (m.absD + 1), kLeastTightness), kMostTightness);
    return steps * (share * log(share / chance) + (1 - share) * log((1 - share) / (1 - chance))) *
           tightness;
}

// The working image, its accumulator, and what a line must have.
// The host shares this struct.
struct FitSettings {
    i32 width, height, factor, radii, rhoShift;
    i32 peakVotes, minVotes, minDashedVotes, widestStroke;
    double minLength, maxGap, significance;
};

// The middle of a stroke, if its other flank holds up to a fit.
DEVICE Segment centred(Walker walker, Segment segment, Extent extent, int flank, int band,
                       int polarity) {
    walker.follow({segment.track.start + i64(flank) * kOne, segment.track.slope});
#pragma unroll 1
    for (int pass = 0; pass < 3; pass++) {
        const int width = pass == 0 ? band : pass == 1 ? kSearchBand : kFitBand;
        const Moments m = sumMoments(walker, extent, width, -polarity, nullptr);
        if (5 * m.n < 2 * extent.hits || !refit(walker, m, extent.first)) return segment;
    }
    segment.halfWidth = abs(flank) / stretchOf(segment.track) / 2;
    segment.track = {(segment.track.start + walker.track.start) >> 1,
                     (segment.track.slope + walker.track.slope) >> 1};
    return segment;
}

// Every thread of the block takes the same path, since all see the same sums.
DEVICE Segment fitPiece(Walker walker, int polarity, Span span, const FitSettings& settings,
                        Support& support) {
    __shared__ Profile profile;
    Extent extent;
    Moments m;
    // Two wide passes settle on one flank. Two narrow ones take both polarities, as on a
    // chessboard.
#pragma unroll 1
    for (int pass = 0; pass < 4; pass++) {
        const int band = pass == 0   ? kSearchBand << settings.rhoShift
                         : pass == 1 ? kSearchBand
                                     : kFitBand;
        const int sign = pass < 2 ? polarity : kEitherPolarity;
        extent = findSupport(walker, span, band, sign, settings.maxGap, support);
        if (2 * extent.hits < settings.peakVotes) return {};
        m = sumMoments(walker, extent, band, sign, &support);
        if (!refit(walker, m, extent.first)) return {};
    }

    const int steps = extent.steps();
    const double stretch = stretchOf(walker.track);
    const int votes = int(llrint(m.n * stretch * settings.factor));
    if ((steps + 4) * stretch < settings.minLength || votes <= settings.minVotes) return {};
    if (3 * m.n < 2 * steps && votes <= settings.minDashedVotes) return {};
    if (isCurved(m, steps, max(walker.length, walker.breadth))) return {};
    if (evidence(m, steps, kLeastChance) < settings.significance) return {};
    profile.measure(walker, extent, polarity);
    const int widest = min(int(settings.widestStroke * stretch), kSurroundings - 1);
    int flank = profile.otherFlank(m.n, widest);
    if (evidence(m, steps, profile.chance(flank, steps)) < settings.significance) return {};

    Segment segment = {walker.track,
                       u64(m.cells[1]) << 32 | m.cells[0],
                       0,
                       walker.steep,
                       extent.first,
                       extent.last,
                       votes};
    const int band = flank ? kSearchBand : widest * kPixel / 2;
    if (flank == 0) flank = profile.taperingFlank(m.n, widest);
    return flank ? centred(walker, segment, extent, flank, band, polarity) : segment;
}

// The best piece of a peak's line, and then those of what is left on each side of a piece.
DEVICE void fitPieces(const Walker& walker, int polarity, u32 rank, const FitSettings& settings,
                      EdgeTally* tally, Segment* segments) {
    __shared__ Support support;
    __shared__ Span spans[kMostPieces];
    for (int next = 0, count = 1; next < count; next++) {
        const Span span = next ? spans[next] : Span{0, walker.length};
        Segment segment = fitPiece(walker, polarity, span, settings, support);
        if (segment.votes) {
            segment.order = rank * kMostPieces + next;
            if (threadIdx.x == 0) segments[atomicAdd(&tally->segments, 1)] = segment;
            const Span sides[] = {{span.from, segment.first}, {segment.last + 1, span.to}};
            for (const Span rest : sides) {
                const double votes =
                    support.hitsIn(rest) * stretchOf(walker.track) * settings.factor;
                if (votes <= settings.minVotes || count == kMostPieces) continue;
                if (threadIdx.x == 0) spans[count] = rest;
                count++;
            }
        }
        __syncthreads();
    }
}

// A block owns a peak, and lists its segments. Fitting every peak before any is accepted
// leaves the serial part, chooseLines, nothing but geometry.
// Launch: full, of kFitThreads, after selectPeaks.
// Needs: room for kCandidates x kMostPieces segments; marks with w + h words to spare.
KERNEL __launch_bounds__(kFitThreads, 1024 / kFitThreads)
    fitPeaks(const u64* selected, EdgeTally* tally, const Edge* edgeMap, const u32* marks,
             const Tables* tables, FitSettings settings, Segment* segments) {
    const int width = settings.width, height = settings.height, radii = settings.radii;
    const double clutter = tally->edges / (kClutteredShare * (width * height));
    settings.significance *= fmin(fmax(clutter, 1.0), kMostClutter);
    for (u32 i = blockIdx.x; i < tally->selected; i += gridDim.x) {
        const u64 key = selected[i];
        u32 stronger = 0;
#pragma unroll 8
        for (u32 other = threadIdx.x; other < tally->selected; other += kFitThreads)
            stronger += selected[other] < key;
        const u32 rank = blockPrefixSum(stronger).total, cell = u32(key);
        __syncthreads();
        if (rank >= kCandidates) continue;
        const int cos = tables->cos[cell / radii], sin = tables->sin[cell / radii];
        const double rho = double(int(cell % radii) - radii / 2) * (1 << (14 + settings.rhoShift)) +
                           (width / 2 * cos + height / 2 * sin);
        const bool steep = abs(cos) > abs(sin);
        const int along = steep ? sin : cos, across = steep ? cos : sin;
        Walker walker = steep ? Walker{edgeMap, marks, tables, true, height, width, width, 1}
                              : Walker{edgeMap, marks, tables, false, width, height, 1, width};
        walker.follow({llrint(rho * kOne / across), int(llrint(-double(along) * kOne / across))});
        fitPieces(walker, across > 0 ? 1 : -1, rank, settings, tally, segments);
    }
}
