// From peaks to flanks. A flank is one side of a stroke, or a step.
//
// A block owns a peak. Its threads share out the steps of a walk, and leave the hits in shared
// memory. Its first warp chooses their extent, and all then sum them for the fit. The kernel lasts
// as long as the peak with the most flanks, so each of these steps is kept short.
#pragma once

#include "extent.cuh"
#include "peaks.cuh"
#include "walk.cuh"

constexpr int kFlankThreads = 256, kFlankBlocks = 4;
// A word of 32 steps takes two Findings of 36 bytes, its dense hits, and five waiting flanks.
constexpr int kWalkBytesPerWord = 96;
// A peak is rough. Later fits take edges within a pixel.
constexpr int kSearchBand = 3 * kPixel / 2;
constexpr int kNearBorder = 8;
constexpr int kShortFlank = 2;  // A flank is short if it has under this many times the fewest hits.
constexpr int kPasses = 3;
constexpr int kGrowth = 96;  // A flank looks this far past its ends, or its own length.

struct Flank {
    Walk walk;
    Track track;
    i32 first, stop, hits;
    u64 bid;  // From the top it has the round, the strength, and 22 bits for the peak's cell.
    bool isArc;
};

// What a walk has found at each step, in shared memory.
struct Findings {
    u32* words;
    signed char* aways;  // How far each hit lies from the track, in 64ths of a pixel.

    DEVICE Hits search(const Edge* edges, Walk walk, Track track, int first, int stop, int band,
                       bool isSigned) const {
        walk.forEachStep(edges, track, first, stop, [&](const Near& near) {
            const Hit hit = walk.pick(near, track, band, isSigned);
            const u32 hits = __ballot_sync(kAllLanes, bool(hit));
            aways[near.step] = clamp((hit.away + 2) >> 2, -127, 127);
            if (laneIndex() == 0) words[near.step / 32] = hits;
        });
        __syncthreads();
        return {words, first, stop};
    }
};

// Least squares for away = place + lean w + curve q. Over the flank, w runs from -128 to 128, and q
// is its square over 128. So the sums fit 32 bits, and their order does not matter.
struct Correction {
    enum { kN, kW, kQ, kA, kWW, kWQ, kQQ, kWA, kQA, kTightness, kSums };
    int sums[kSums] = {};
    int length, centre, scale;

    DEVICE explicit Correction(Extent extent)
        : length(extent.stop - extent.first),
          centre(extent.first + length / 2),
          scale((128 << 16) / (length / 2 + 1)) {}

    // It has no branch, so that the work on several steps overlaps.
    DEVICE void add(bool counts, int step, int away) {
        const int w = counts ? ((step - centre) * scale + 32768) >> 16 : 0, q = (w * w + 64) >> 7;
        sums[kN] += counts, sums[kW] += w, sums[kQ] += q, sums[kA] += counts ? away : 0;
        sums[kWW] += w * w, sums[kWQ] += w * q, sums[kQQ] += q * q;
        sums[kWA] += w * away, sums[kQA] += q * away;
    }

    // Moves a track onto its hits. It is straight unless they bow clearly. Returns their bow in
    // pixels.
    DEVICE float apply(Track& track, bool mayBow) const {
        const Exact share = Exact(1) / sums[kN];
        auto mean = [&](int i) { return share * sums[i]; };
        const Exact w = mean(kW), q = mean(kQ), a = mean(kA);
        const Exact ww = mean(kWW) - w * w, wq = mean(kWQ) - w * q, qq = mean(kQQ) - q * q;
        const Exact wa = mean(kWA) - w * a, qa = mean(kQA) - q * a;
        Exact curve = (qa * ww - wa * wq) / fmaxf((qq * ww - wq * wq).value, 1);
        const Exact perStep = Exact(scale) * 0x1p-16f, bowPerCurve = perStep * perStep * 0x1p-5f;
        Exact bow = track.bow + curve * bowPerCurve;
        const Exact pixels = Exact(fabsf(bow.value)) * (length * length) * (1.0f / kPixel);
        if (!(mayBow && pixels > 2)) bow = 0, curve = Exact(-track.bow.value) / bowPerCurve;
        const Exact lean = (wa - curve * wq) / fmaxf(ww.value, 1), moved = centre - track.centre;
        track = {centre, track.exactlyAt(moved) + (a - lean * w - curve * q) * 4,
                 track.slope + track.bow * 2 * moved + perStep * 4 * lean, bow};
        return pixels.value;
    }
};

// One thread moves a flank onto the hits that have been summed.
DEVICE void moveFlank(Flank& flank, Extent extent, const Correction& correction, int pass,
                      const LineSettings& settings) {
    const float bow = correction.apply(flank.track, pass > 0);
    flank.first = extent.first, flank.stop = extent.stop, flank.hits = extent.hits;
    if (pass < kPasses - 1) return;
    // The strength counts the hits that keep tightly to the track, and favours solid flanks.
    const int length = extent.stop - extent.first;
    const int tightness = correction.sums[Correction::kTightness];
    flank.bid |= u64(((Exact(extent.hits) / length).root() * (tightness >> 8 << 4)).value) << 22;
    // An arc bows like a circle that is smaller than the picture.
    const double stretch = double(flank.walk.stretch) / kPixel, chord = length * stretch;
    flank.isArc = bow > 1.5f &&
                  chord * chord * stretch / 2 < double(bow) * max(settings.width, settings.height);
}

// The block moves a flank onto the best piece of these hits. Returns false if there is none.
DEVICE bool refit(Flank& flank, const Hits& hits, const signed char* aways, u16* dense, int pass,
                  const LineSettings& settings) {
    __shared__ Extent best;
    __shared__ int totals[Correction::kSums];
    hits.markDense(dense);
    if (warpIndex() == 0) {
        // Most spans have too few hits, and to count them is far quicker than to choose among them.
        const bool hasEnough = pass > 0 || hits.countOf(dense) >= settings.fewestHits;
        const Extent found =
            hasEnough ? extentOf(dense, hits.first, hits.stop, settings.maxGap) : Extent{};
        if (laneIndex() == 0) best = found;
        if (laneIndex() < Correction::kSums) totals[laneIndex()] = 0;
    }
    __syncthreads();
    const Extent extent = best;
    if (extent.hits < settings.fewestHits) return false;

    Correction correction(extent);
    if (int(kWarp * warpIndex()) < correction.length) {
        // A line that crosses at a shallow angle would drag a fit to all the hits along.
        const int tight = pass == 0 ? 127 : flank.walk.stretch / 8;
#pragma unroll 2
        for (u32 step = extent.first + threadIdx.x; int(step) < extent.stop; step += blockDim.x) {
            const int away = aways[step], distance = flank.walk.distanceOf(4 * away);
            const bool isHit = dense[step / kChunkSteps] >> step % kChunkSteps & 1;
            correction.add(isHit && abs(away) <= tight, step, away);
            correction.sums[Correction::kTightness] += isHit * falloff(distance * distance >> 7);
        }
        int mine = 0;
#pragma unroll
        for (u32 i = 0; i < Correction::kSums; i++)
            if (const int sum = warpSum(correction.sums[i]); i == laneIndex()) mine = sum;
        if (mine) atomicAdd(&totals[laneIndex()], mine);
    }
    __syncthreads();
    if (totals[Correction::kN] < kWindowHits) return false;

    if (threadIdx.x == 0) {
        for (int i = 0; i < Correction::kSums; i++) correction.sums[i] = totals[i];
        moveFlank(flank, extent, correction, pass, settings);
    }
    __syncthreads();
    return true;
}

// Fits the best piece of a span's hits, and follows it outwards. Returns false if there is none.
// The flank is in shared memory, and starts as the peak's line.
DEVICE bool grow(Flank& flank, const Edge* edges, Findings findings, const Hits span,
                 Findings spare, u16* dense, const LineSettings& settings) {
    Hits hits = span;
#pragma unroll 1
    for (int pass = 0;;) {
        if (!refit(flank, hits, findings.aways, dense, pass, settings)) return false;
        if (pass == kPasses - 1) return true;
        // A short flank lay wholly within the first band, so it can do with one fit less.
        pass = flank.hits < kShortFlank * settings.fewestHits ? kPasses - 1 : pass + 1;
        // For the last fit the contrast may change its sign, as on a chessboard.
        const int reach = max(kGrowth, flank.stop - flank.first) + max(settings.maxGap, 0);
        findings = spare;
        hits = findings.search(edges, flank.walk, flank.track, max(flank.first - reach, span.first),
                               min(flank.stop + reach, span.stop), kPixel, pass < kPasses - 1);
    }
}

// Returns the line of a peak, from border to border.
DEVICE Flank roughFlank(u32 cell, int round, const LineSettings& settings) {
    const int direction = cell / settings.radii, radius = cell % settings.radii;
    const int2 normal = normalOf(direction);
    const i64 rho = (radius - settings.radii / 2) * (1ll << (14 + settings.rhoShift)) +
                    settings.width / 2 * normal.x + settings.height / 2 * normal.y;
    const bool isSteep = abs(normal.x) > abs(normal.y);
    const int along = isSteep ? normal.y : normal.x, across = isSteep ? normal.x : normal.y;
    Walk walk;
    walk.direction = direction, walk.stretch = (kPixel << 14) / abs(across),
    walk.shrink = (kPixel << 16) / walk.stretch;
    walk.length = isSteep ? settings.height : settings.width;
    walk.breadth = isSteep ? settings.width : settings.height;
    walk.stepStride = isSteep ? settings.width : 1, walk.rowStride = isSteep ? 1 : settings.width;
    walk.taken = round ? Edge::kTaken : 0, walk.isSteep = isSteep, walk.lightIsAhead = across > 0;
    const Track track = {0, double(rho * kPixel) / across, double(-along * kPixel) / across, 0};
    // These are the steps at which it comes near the picture, and leaves it.
    auto stepAt = [&](int row) {
        return int(
            fmin(fmax(floor(double(rho - i64(row) * across) / along), 0.0), double(walk.length)));
    };
    const int ends[] = {along ? stepAt(-kNearBorder) : 0,
                        along ? stepAt(walk.breadth + kNearBorder) : walk.length};
    return {walk, track, min(ends[0], ends[1]), max(ends[0], ends[1]), 0, u64(round) << 48 | cell,
            false};
}

// Takes the best flank along each peak, and then those in the spans on each side of it. Each flank
// bids for its edges.
// Launch: any of kFlankThreads, with kWalkBytesPerWord of shared memory for each 32 steps of the longer side.
// Needs: room for flankRoom flanks, though the tally counts all; a zeroed bit for each cell.
KERNEL __launch_bounds__(kFlankThreads, kFlankBlocks)
    fitFlanks(const u32* peaks, const Edge* __restrict__ edges, LineSettings settings,
              LineTally* tally, i32 round, u64* claims, u32* fruitful, Flank* flanks) {
    __shared__ Flank rough, flank;
    const int words = (max(settings.width, settings.height) + 31) / 32;
    u32* memory = dynamicShared<u32>();
    const Findings found = {memory, reinterpret_cast<signed char*>(memory + words)};
    const Findings spare = {memory + 9 * words,
                            reinterpret_cast<signed char*>(memory + 10 * words)};
    u16* dense = reinterpret_cast<u16*>(memory + 18 * words);
    // These are the flanks whose far side has yet to be searched. Each has kWindowHits steps or
    // more.
    ushort2* waiting = reinterpret_cast<ushort2*>(memory + 19 * words);
    for (u32 peak = blockIdx.x; peak < tally->peaks[round]; peak += gridDim.x) {
        const u32 cell = peaks[peak];
        __syncthreads();
        if (threadIdx.x == 0) rough = roughFlank(cell, round, settings);
        __syncthreads();
        Hits span = found.search(edges, rough.walk, rough.track, rough.first, rough.stop,
                                 kSearchBand << settings.rhoShift, true);
        for (int depth = 0; depth >= 0; __syncthreads()) {
            if (threadIdx.x == 0) flank = rough;
            if (span.stop - span.first < settings.fewestHits ||
                !grow(flank, edges, found, span, spare, dense, settings)) {
                if (--depth >= 0)
                    span = {found.words, waiting[depth].y,
                            depth ? waiting[depth - 1].x : rough.stop};
                continue;
            }
            const Flank fitted = flank;
            // The last thread lists the flank, since a short one leaves it nothing to bid for.
            if (threadIdx.x == kFlankThreads - 1) {
                waiting[depth] = make_ushort2(fitted.first, fitted.stop);
                atomicOr(&fruitful[cell / 32], 1u << cell % 32);
                if (const int place = atomicAdd(&tally->flanks, 1); place < settings.flankRoom)
                    flanks[place] = flank;
            }
            fitted.walk.forEachStep(edges, fitted.track, fitted.first, fitted.stop,
                                    [&](const Near& near) {
                                        if (const Hit hit = fitted.walk.pick(near, fitted.track))
                                            atomicMax(&claims[hit.pixel], fitted.bid);
                                    });
            depth++, span.stop = flank.first;
        }
    }
}
