// From flanks to lines. Opposite flanks pair into strokes, and each line is then judged against the
// clutter around it: the edges that no flank explains.
#pragma once

#include "../common/width.cuh"
#include "claims.cuh"

constexpr int kStrokeThreads = 128;
constexpr int kRayTries = 4;    // A ray starts at the first hit in this many steps.
constexpr int kOpposite = 103;  // Two flanks face each other to within 26 degrees.
// A line's merit must reach the telling length times kBar, plus kClutterBar times its clutter.
constexpr double kBar = 0.45, kClutterBar = 12;
// The blur spreads a stroke that is thinner than this, so it is measured again.
constexpr double kBlurredWidth = 3.5;
constexpr int kThinSamples = 8;

// Each lane casts a ray to one side. The flank that the most and the shortest rays meet is the
// partner.
DEVICE Pairing pairingOn(int side, const Walk& walk, int step, const Hit& ray, const Edge* edges,
                         const u64* claims, int widestStroke) {
    constexpr int kInFlight = 12;
    const int towards = walk.lightIsAhead != ray.isReversed ? side : -side;
    const int reach = ray ? widestStroke * walk.stretch >> 8 : 0;
    int partner = -1, distance = 0;
    for (int from = 1; from <= reach && distance == 0; from += kInFlight) {
        Edge passed[kInFlight];
#pragma unroll
        for (int i = 0; i < kInFlight; i++)
            passed[i] = walk.edgeAt(edges, step, ray.row + towards * (from + i));
        u32 opposite = 0;
#pragma unroll
        for (int i = 0; i < kInFlight; i++) {
            const Edge edge = passed[i];
            const int turn = abs(edge.direction() - ray.edge.direction());
            opposite |=
                ((edge.bits != 0) & (from + i <= reach) & (abs(turn - kHalfTurn) <= kOpposite))
                << i;
        }
        for (; opposite && distance == 0; opposite &= opposite - 1) {
            const int reached = from + __ffs(opposite) - 1,
                      pixel = walk.pixelAt(step, ray.row + towards * reached);
            const int mine = ray.edge.size(), theirs = edges[pixel].size();
            if (!(claims[pixel] & kOwned)) continue;
            distance = reached;
            if (2 * mine < 5 * theirs && 2 * theirs < 5 * mine) partner = u32(claims[pixel]);
        }
    }
    const u32 met = __ballot_sync(kAllLanes, partner >= 0);
    if (met == 0 || 5 * __popc(met) < 2 * __popc(__ballot_sync(kAllLanes, bool(ray)))) return {};

    Pairing best = {};
    int mostNearness = 0;
    for (u32 rest = met; rest;) {
        const int other = __shfl_sync(kAllLanes, partner, __ffs(rest) - 1);
        const bool meets = partner == other;
        const u32 rays = __ballot_sync(kAllLanes, meets);
        const int nearness = warpSum(meets ? 256 / distance : 0),
                  distances = warpSum(meets ? distance : 0);
        if (nearness > mostNearness)
            mostNearness = nearness,
            best = {side, other, distances * kPixel * kPixel / (__popc(rays) * walk.stretch)};
        rest &= ~rays;
    }
    return best;
}

// A warp owns one side of a flank, and a lane a 32nd of its length. They find its partner there,
// and its clutter.
// Launch: any of kStrokeThreads.
// Needs: what settleClaims and sumClutter left.
KERNEL __launch_bounds__(kStrokeThreads)
    pairFlanks(const Flank* flanks, Support* supports, const Edge* edges, const u64* claims,
               const u32* clutter, LineSettings settings, const LineTally* tally) {
    for (int i = globalThread() / kWarp; i < 2 * flankCount(tally, settings);
         i += globalThreads() / kWarp) {
        const Flank flank = flanks[i / 2];
        Support& support = supports[i / 2];
        const int hits = support.moments.n;
        if (hits == 0) continue;
        const Walk walk = flank.walk;
        const int length = flank.stop - flank.first;
        // The rays' places within their parts vary, lest they all fall on the crossings of a table.
        const u32 part = kWarp * laneIndex() + 13 * laneIndex() % kWarp;
        int step = flank.first + part * length / (kWarp * kWarp);
        Hit ray = {};
        Near tries[kRayTries];
#pragma unroll
        for (int k = 0; k < kRayTries; k++)
            tries[k] = walk.near(edges, flank.track, step + k, flank.first, flank.stop);
#pragma unroll
        for (int k = 0; k < kRayTries; k++)
            if (!ray && !(ray = walk.pick(tries[k], flank.track))) step++;

        u32 around = 0;
        if (ray) {
            constexpr int kHalfCell = 1 << (kClutterShift - 1);
            const int x = walk.isSteep ? ray.row : step, y = walk.isSteep ? step : ray.row;
            const u32* cell = clutter + settings.clutterCell(x + kHalfCell, y + kHalfCell);
            around = cell[0] + cell[-1] + cell[-settings.clutterPitch()] +
                     cell[-settings.clutterPitch() - 1];
        }
        // A flank whose contrast often changes its sign is a step.
        const bool isMixed = 5 * abs(hits - 2 * int(support.reversed)) < 3 * hits;
        const int ink = tally->edges.ink(), widest = isMixed ? 0 : settings.widestStroke;
        const Pairing found = pairingOn(i % 2 ? -ink : ink, walk, step, ray, edges, claims, widest);
        const u32 sizes = warpSum(ray.edge.size());
        around = warpSum(around);
        if (laneIndex() != 0) continue;
        support.pairings[i % 2] = found;
        if (i % 2 == 0) support.clutter = around, support.sizes = sizes;
    }
}

// Returns the next flank on the way to a stroke's strongest, or -1 if this is that one.
DEVICE int strongerPartner(const Flank* flanks, const Support* supports, int number) {
    const Pairing mine = supports[number].pairing();
    if (mine.side == 0) return -1;
    const Pairing theirs = supports[mine.partner].pairing();
    auto rank = [&](int i) { return flanks[i].bid << 16 | flanks[i].first; };
    bool agrees = theirs.side == mine.side &&
                  max(mine.width, theirs.width) < 2 * min(mine.width, theirs.width) + 2 * kPixel;
    // A dashed flank has few rays, and may have missed a partner of about its own size.
    if (theirs.side == 0)
        agrees = 3 * supports[number].moments.n > 2 * supports[mine.partner].moments.n;
    return agrees && rank(mine.partner) > rank(number) ? mine.partner : -1;
}

// Returns a flank's slope in parts of 65536.
DEVICE int leanOf(const Flank& flank) {
    return (flank.track.slope * 256).rounded();
}

// A thread adds a flank to its stroke.
// Launch: any of kWarp.
// Needs: what pairFlanks left.
KERNEL gatherStrokes(const Flank* flanks, Support* supports, LineSettings settings,
                     const LineTally* tally) {
    for (int i = globalThread(); i < flankCount(tally, settings); i += globalThreads()) {
        const Flank& flank = flanks[i];
        const Support& support = supports[i];
        const Moments mine = support.moments;
        if (mine.n == 0) continue;
        int root = i, side = 0;
        for (int next; (next = strongerPartner(flanks, supports, root)) >= 0;)
            root = next, side ^= 1;

        // A flank near 45 degrees may have been walked along the other axis.
        const bool swaps = flank.walk.isSteep != flanks[root].walk.isSteep;
        Stroke& stroke = supports[root].stroke;
        Moments& sum = stroke.sides[side];
        addTo(sum.n, mine.n), addTo(sum.t, swaps ? mine.v : mine.t),
            addTo(sum.v, swaps ? mine.t : mine.v);
        addTo(sum.tt, swaps ? mine.vv : mine.tt), addTo(sum.tv, mine.tv);
        const u64 ends[] = {support.ends[0], ~support.ends[1]};
        for (const u64 end : ends) {
            const i64 t = int(end >> 32), v = int(end), lean = leanOf(flanks[root]);
            const int along = swaps ? v + (lean * t >> 16) : t + (lean * v >> 16);
            atomicMax(&stroke.low, kFarAway - along), atomicMax(&stroke.high, kFarAway + along);
        }
        // The merit counts the steps whose edges keep tightly to the track. Gaps lower it.
        i64 merit = flank.isArc ? 0 : i64(support.merit) * flank.walk.stretch >> 8;
        if (settings.maxGap == kAnyGap) merit = merit * mine.n / (flank.stop - flank.first);
        atomicAdd(&stroke.merit, u64(merit));
        atomicAdd(&stroke.clutter, u64(support.clutter)),
            atomicAdd(&stroke.sizes, u64(support.sizes));
    }
}

// Returns the place and the slope of the line through one side's hits.
DEVICE double2 regression(const Moments& sums) {
    const double n = sums.n, t = sums.t / n, v = sums.v / n;
    const double slope = (sums.tv / n - t * v) / (sums.tt / n - t * t);
    return make_double2((v - slope * t) / kPixel, slope);
}

// Returns the middle of a stroke, or a step itself. Each end gains the pixel that the blur rounded
// off.
DEVICE FoundLine lineOf(const Flank& root, const Stroke& stroke, bool isStroke,
                        const LineSettings& settings) {
    const double2 near = regression(stroke.sides[0]),
                  far = isStroke ? regression(stroke.sides[1]) : near;
    FoundLine line;
    line.place = (near.x + far.x) / 2, line.slope = (near.y + far.y) / 2,
    line.isSteep = root.walk.isSteep;
    const double lean = leanOf(root) / 65536.0;
    auto footOf = [&](int along) {
        return (double(along) / kPixel - lean * line.place) / (1 + lean * line.slope);
    };
    line.t0 = fmax(footOf(kFarAway - stroke.low) - 1 / line.stretch(), 0.0);
    line.t1 = fmin(footOf(stroke.high - kFarAway) + 1 / line.stretch(), root.walk.length - 1.0);
    line.width = fabs(near.x - far.x + (near.y - far.y) * (line.t0 + line.t1) / 2) / line.stretch();
    line.votes =
        max(stroke.sides[0].n, stroke.sides[1].n) * root.walk.stretch * settings.factor >> 8;
    line.order = root.bid % (1 << 22) << 15 | root.first;
    return line;
}

DEVICE void listLine(const FoundLine& line, const LineSettings& settings, LineTally* tally,
                     FoundLine* lines) {
    if (const int place = atomicAdd(&tally->lines, 1); place < settings.lineRoom)
        lines[place] = line;
}

// A warp marks the pixels of the small copy that lie near a line, so that it is not found twice.
DEVICE void hideFromFaintSearch(const FoundLine& line, const LineSettings& settings, u8* hidden) {
    const int factor = settings.smallFactor, reach = 8 + int(line.width / factor + 0.01);
    const int length = line.isSteep ? settings.smallHeight : settings.smallWidth;
    const int breadth = line.isSteep ? settings.smallWidth : settings.smallHeight;
    const int first = max(int(line.t0 / factor + 0.01) - reach, 0);
    const int last = min(int(line.t1 / factor + 0.01) + reach, length - 1);
    for (int step = first + laneIndex(); step <= last; step += kWarp) {
        const int middle = int(floor(line.place / factor + line.slope * step + 0.51));
        for (int row = max(middle - reach, 0); row <= min(middle + reach, breadth - 1); row++)
            hidden[line.isSteep ? step * settings.smallWidth + row
                                : row * settings.smallWidth + step] = 1;
    }
}

// A warp owns a stroke, and lists it if it is long enough and stands out from its clutter.
// Launch: any of kStrokeThreads.
// Needs: room for lineRoom lines, though the tally counts all; a zeroed byte for each pixel of the small copy.
KERNEL __launch_bounds__(kStrokeThreads)
    judgeStrokes(const Flank* flanks, const Support* supports, const u8* image, PictureShape shape,
                 LineSettings settings, LineTally* tally, FoundLine* lines, u8* hidden) {
    for (int i = globalThread() / kWarp; i < flankCount(tally, settings);
         i += globalThreads() / kWarp) {
        const Stroke& stroke = supports[i].stroke;
        if (stroke.sides[0].n == 0) continue;
        const bool isStroke = 10 * stroke.sides[1].n >= 3 * stroke.sides[0].n;
        FoundLine line = lineOf(flanks[i], stroke, isStroke, settings);
        const double clutter =
            double(stroke.clutter) / (4 << 2 * kClutterShift) / max(stroke.sizes, 1ull);
        const double merit = double(stroke.merit) / kPixel / (isStroke ? 1.4 : 1);
        const double length = (line.t1 - line.t0) * line.stretch() + 2.01;
        if (length < settings.minLength ||
            merit < settings.tellingLength * (kBar + kClutterBar * clutter))
            continue;
        if (isStroke && line.width < kBlurredWidth)
            line.width *= fmin(widthShare<kThinSamples>(image, shape, settings.factor, line), 1.0);
        if (tally->edges.grain) hideFromFaintSearch(line, settings, hidden);
        if (laneIndex() == 0) listLine(line, settings, tally, lines);
    }
}
