// Plain round things that have no crisp, whole, circular rim: ovals, soft spots, and discs that
// touch.
//
// Their votes scatter, or are too few. But on a coarse level, where their radius is about 4 px, the
// gradient points outwards all around each. From there they are fitted as ellipses, on finer
// levels.
#pragma once

#include "candidates.cuh"

constexpr int kFaintestSeed = 384;
// A seed is first tried at these radii, in pixels.
constexpr int kSmallestBlob = 3, kLargestBlob = 12;
// A sharp blob is judged from the first radius on, and followed to finer levels up to the second.
constexpr int kSureBlob = 9, kLastBlob = 16;
// An edge is soft if the square of its width, in pixels, reaches this.
constexpr int kSoftBlur = 4;
// A whole blob has this many rays on its rim, and one among others the second.
constexpr int kWholeRays = 56, kPackedRays = 20;
// A loop in print is a hole in a stroke, whose far side shows on this many rays.
constexpr int kRingRays = 48, kOuterSamples = 5;
// A speck of dust in an enlarged photo looks like a small blob, so that needs a stronger rim.
constexpr int kFaintestSpeck = 2048, kSpeckRadius = 8 * kPixel;
constexpr int kBlobRank = 52;  // A true circle with more rays than this ranks above any blob.

// Returns the least outward gradient on eight points around a pixel, and the least inward one.
DEVICE int2 leastAround(const Field& field, int x, int y, int straight, int diagonal) {
    int least = 1 << 30, most = -least;
#pragma unroll
    for (int i = 0; i < 9; i++) {
        const int right = i % 3 - 1, down = i / 3 - 1, reach = right && down ? diagonal : straight;
        const int2 gradient =
            field.nearest(make_int2((x + reach * right) * kPixel, (y + reach * down) * kPixel));
        const int outwards = (right && down ? 2 : 3) * (right * gradient.x + down * gradient.y);
        if (i != 4) least = min(least, outwards), most = max(most, outwards);
    }
    return make_int2(least, -most);
}

// A block owns 30 x 30 pixels of the level blockIdx.z + 1, and lists the seeds among them.
// Launch: (w / 60, h / 60, the levels less one) of 1024.
// Needs: room for `room` centres. The tally counts those that do not fit, too.
KERNEL __launch_bounds__(1024) seedBlobs(const short2* gradients, const PyramidLevel* levels,
                                         u32 room, CircleTally* tally, Centre* centres) {
    __shared__ int scores[2][kWarp][kWarp];
    const Field field = Pyramid{gradients, levels, {}}.field(blockIdx.z + 1);
    const int left = blockIdx.x * (kWarp - 2), top = blockIdx.y * (kWarp - 2), column = laneIndex(),
              row = warpIndex();
    if (left >= field.width || top >= field.height) return;
    const int x = left + column - 1, y = top + row - 1;
    const int2 near = leastAround(field, x, y, 2, 2), far = leastAround(field, x, y, 4, 3);
    scores[0][row][column] = max(near.x, far.x), scores[1][row][column] = max(near.y, far.y);
    __syncthreads();
    if (min(row, column) == 0 || max(row, column) == kWarp - 1) return;
    for (int side = 0; side < 2; side++) {
        const int score = scores[side][row][column];
        bool isPeak = score > kFaintestSeed;
        for (int i = 0; i < 9 && isPeak; i++)
            isPeak = score >= scores[side][row + i / 3 - 1][column + i % 3 - 1] + (i < 4);
        if (isPeak)
            listCentre({x, y, u8(field.number), kBlobOctave, i16(side ? -1 : 1)}, room, tally,
                       centres);
    }
}

// An ellipse that a warp fits. It lies outside its mean circle by a wave that goes round twice.
struct Blob {
    Direction ray, doubled;
    int polarity;
    Ring ring;
    int2 bulge;
    u64 found;
    Step steps[2];
    int errors[2];

    DEVICE Direction way(int i) const { return i ? ray.opposite() : ray; }
    DEVICE int wave(int2 of) const {
        return (of.x * (doubled.cos / 64) + of.y * (doubled.sin / 64)) >> 8;
    }

    // Starts at the radius where the rays' slopes are steepest, all told. Returns false if the rim
    // there is faint.
    DEVICE bool begin(const Field& field) {
        int steepest = -(1 << 30);
#pragma unroll 2
        for (int radius = kSmallestBlob * kPixel; radius <= kLargestBlob * kPixel;
             radius += kPixel) {
            auto slopeOn = [&](int i) {
                return way(i).along(field.between(ring.pointAt(way(i), radius)));
            };
            const int sum = polarity * warpSum(slopeOn(0) + slopeOn(1));
            if (sum > steepest) steepest = sum, ring.radius = radius;
        }
        return steepest >= kPackedRays * kFaintestBlob;
    }

    DEVICE void refit(const Field& field) {
        const int cos = ray.cos / 64, sin = ray.sin / 64, band = 64 + max(ring.radius, 0) / 40;
        findSteps(field, {ring.x, ring.y, ring.radius + wave(bulge)}, ray, polarity, true, steps);
        const int strongest = warpMax(max(steps[0].strength, steps[1].strength));
        int weights[2];
        for (int i = 0; i < 2; i++) {
            if (6 * steps[i].strength <= strongest) steps[i] = {};
            weights[i] = steps[i].strength ? kFullWeight : 0;
        }
        found = raysWhere(steps[0].strength, steps[1].strength);
        const bool isWhole = __popcll(found) >= kWholeRays;
        Ring change;
        int2 more = {};
#pragma unroll 1
        for (int pass = 0; pass < 2; pass++) {
            change = bestChange(cos, sin, weights, steps);
            for (int i = 0; i < 2; i++)
                errors[i] = steps[i].strength ? steps[i].offset - pushOf(change, cos, sin, i) : 0;
            // On a whole rim the wave is independent of the circle, so its Fourier sums give it.
            auto part = [&](int of) {
                return (Exact(warpSum((errors[0] + errors[1]) * (of / 64))) /
                        (128 * __popcll(found)))
                    .rounded();
            };
            if (isWhole) more = make_int2(part(doubled.cos), part(doubled.sin));
            for (int i = 0; i < 2; i++) {
                errors[i] -= wave(more);
                weights[i] = steps[i].strength ? weightOf(errors[i], band) : 0;
            }
        }
        ring = {ring.x + change.x, ring.y + change.y, ring.radius + change.radius};
        bulge = isWhole ? make_int2(bulge.x + more.x, bulge.y + more.y) : make_int2(0, 0);
    }

    // Returns the square of its edge's width, in pixels.
    DEVICE Exact blur() const {
        return Exact(warpSum(steps[0].strength + steps[1].strength)) /
               max(warpSum(steps[0].bend + steps[1].bend), 1);
    }

    // Returns how far its rim may stray from the ellipse. A soft rim, as a real cell has, may stray
    // by a twelfth of the radius more than a sharp one.
    DEVICE int tolerance() const {
        const Exact squared = blur();
        const int softness = clamp((squared * 64).rounded() - 64 * (kSoftBlur - 1), 0, 64);
        return 31 + ring.radius / 83 + (squared.root() * 10).rounded() +
               ring.radius * softness / (12 * 64);
    }

    DEVICE u64 raysOnRim() const {
        const int most = tolerance();
        return found & raysWhere(abs(errors[0]) < most, abs(errors[1]) < most);
    }

    // Describes it as a candidate, and returns true if it is a blob.
    DEVICE bool judge(const Field& field, RimCandidate& candidate) const {
        const u64 rays = raysOnRim();
        const int count = __popcll(rays), scale = 1 << field.number,
                  radius = ring.radius + wave(bulge);
        const int strength = sumOver(rays, steps[0].strength, steps[1].strength) / count,
                  whole = kRays * strength;
        const int ovalness =
            Exact(i64(bulge.x) * bulge.x + i64(bulge.y) * bulge.y).root().rounded();
        // The blur draws a rim in. For a soft spot, this is the radius at half its height.
        const int size =
            (Exact(ring.radius * ring.radius) + blur() * (kPixel * kPixel)).root().rounded() *
            scale;
        candidate = {{ring.x * scale, ring.y * scale, size},
                     ovalness * scale,
                     kPixel * scale,
                     strength,
                     rays};

        int inner = 0, reversed = 0, outer = 0, ringRays = 0;
#pragma unroll 1
        for (int i = 0; i < 2; i++) {
            int lowest = 0;
#pragma unroll
            for (int k = 0; k <= kOuterSamples; k++) {
                const int distance =
                    k ? radius + k * max(ring.radius / 4, 3 * kPixel / 2) : radius >> 1;
                const int2 gradient = field.between(ring.pointAt(way(i), distance));
                const int slope = polarity * way(i).along(gradient),
                          steepness = abs(slope) + way(i).across(gradient);
                if (k == 0) inner += steepness, reversed += max(-slope, 0);
                if (k > 0) lowest = min(lowest, slope);
                if (k == kOuterSamples - 1) outer += steepness;
            }
            ringRays += -3 * lowest > strength;
        }
        if (warpSum(ringRays) >= kRingRays ||
            strength < (size < kSpeckRadius ? kFaintestSpeck : kFaintestBlob))
            return false;

        const bool isSharp = blur() < kSoftBlur;
        if (count >= kWholeRays) {
            // It is no flatter than 3 by 4, has no hole, and has an even rim. A soft one has calm
            // surroundings.
            const int unevenness =
                sumOver(rays, abs(steps[0].strength - strength), abs(steps[1].strength - strength));
            return 200 * ovalness < 27 * ring.radius && 20 * warpSum(reversed) < whole &&
                   8 * unevenness < count * strength &&
                   (isSharp || 10 * warpSum(outer) < 3 * whole) &&
                   size >= (isSharp ? kLeastRadius : kLeastRadius - kPixel);
        }
        // Discs that touch hide each other's rims, and leave short runs all round a plain inside.
        auto squared = [&](int i) { return min(abs(errors[i]), 1023) * min(abs(errors[i]), 1023); };
        const i64 allowed = 21ll * tolerance() * tolerance() * __popcll(found);
        return isSharp && count >= kPackedRays && inRuns<kLongestHidden + 1>(~rays) == 0 &&
               30 * ovalness < ring.radius && 8 * warpSum(inner) < whole &&
               10ll * sumOver(found, squared(0), squared(1)) < allowed &&
               ring.radius > kLeastRadius;
    }
};

// Fits a blob from its seed, and follows it to finer levels. The result has no rays if it is none.
DEVICE RimCandidate followBlob(const Pyramid& pyramid, Centre seed, const Direction* directions) {
    Blob blob = {directions[laneIndex()],
                 directions[2 * laneIndex()],
                 seed.polarity,
                 {2 * seed.x * kPixel, 2 * seed.y * kPixel, 0}};
    if (!blob.begin(pyramid.field(seed.level - 1))) return {};
    RimCandidate best = {};
    for (int number = seed.level - 1;; number--) {
        const Field field = pyramid.field(number);
        const int rounds = number == seed.level - 1 ? 3 : 2;  // The first guess is the roughest.
#pragma unroll 1
        for (int round = 0; round < rounds; round++) blob.refit(field);
        const int radius = blob.ring.radius;
        if (radius <= 11 * kPixel / 4 || radius >= 3 * kLastBlob * kPixel ||
            inRuns<kRays / 4>(~blob.raysOnRim()))
            break;
        // While it is small and sharp, our own blur may be what makes it look round.
        const bool mayGoOn = blob.blur() < kSoftBlur && number > 0;
        if (!mayGoOn || radius >= kSureBlob * kPixel) {
            RimCandidate candidate;
            if (!blob.judge(field, candidate)) break;
            best = candidate;
            if (!mayGoOn || radius >= kLastBlob * kPixel) break;
        }
        blob.ring = {2 * blob.ring.x, 2 * blob.ring.y, 2 * radius},
        blob.bulge = make_int2(2 * blob.bulge.x, 2 * blob.bulge.y);
    }
    const int rays = __popcll(best.rays);
    best.key = candidateKey(min(rays, kBlobRank) * (1024 / kRays) << 10 | rays,
                            seed.cell(pyramid.levels), 0, seed.polarity, 63);
    return best;
}

// A warp owns a seed.
// Launch: any of kFollowThreads.
// Needs: kRays directions; room for `candidateRoom` candidates; zeroed chains.
KERNEL __launch_bounds__(kFollowThreads, kFollowBlocks)
    followBlobs(const Centre* centres, FollowLimits limits, const short2* gradients,
                const PyramidLevel* levels, const u8* region, i64 regionPitch,
                const Direction* directions, CircleTally* tally, u32* chains,
                RimCandidate* candidates) {
    const Pyramid pyramid = {
        gradients, levels, {region, regionPitch, levels[0].width, levels[0].height}};
    const u32 count = min(tally->centres, limits.room);
    for (u32 i = globalThread() / kWarp; i < count; i += globalThreads() / kWarp) {
        if (centres[i].octave != kBlobOctave) continue;
        const RimCandidate blob = followBlob(pyramid, centres[i], directions);
        if (blob.rays && laneIndex() == 0) listCandidate(blob, limits, tally, chains, candidates);
    }
}
