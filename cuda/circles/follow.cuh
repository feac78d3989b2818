// From each centre to its radii, and from each of those guesses down the pyramid to a candidate.
#pragma once

#include "candidates.cuh"

// A radius is tried if so many of 32 sectors have an edge there.
constexpr int kLeastSectors = 11;
// The finest level with this share of the best coverage gives the result.
constexpr float kFineShare = 0.7f;
constexpr float kSharpStep = 0.35f;  // A step that bends less is as wide as several pixels.
// A small loop in print is seldom round. Below this radius in widths of its edge, each per cent of
// ovalness past the allowance costs a tenth of the coverage.
constexpr float kSmallRadius = 14, kOvalAllowance = 0.018f, kOvalCost = 10;
// The blur draws a rim in by this, divided by its radius.
constexpr int kBlurShrinkage = 7 * kPixel * kPixel / 10;

// Returns the coverage that a circle needs, by its radius in widths of its edge.
DEVICE Exact neededCoverage(Exact size) {
    auto past = [&](float from, float to) {
        return Exact(fminf(fmaxf(size.value, from), to)) - from;
    };
    return Exact(0.9f) - past(5, 10) * 0.02f - past(10, 20) * 0.025f - past(20, 40) * 0.005f;
}

// Returns by how much the guess has more coverage than it needs, on its best level.
DEVICE float follow(const Pyramid& pyramid, int number, Ring ring, int polarity,
                    const Direction* directions, RimCandidate& found, float& fullest) {
    float margin = -1, roundMargin = -1, size = 0;
    fullest = 0;
    for (; number >= 0; number--) {
        const Rim rim = fitRim(pyramid.field(number), ring, polarity, directions);
        if (rim.rays == 0 || rim.ring.radius < kLeastRadius) break;
        const Exact width = fmaxf((Exact(kSharpStep) / rim.sharpness).value, 1);
        const Exact here = Exact(rim.ring.radius) * (1.0f / kPixel) / width;
        const Exact coverage = rim.credit + __popcll(rim.rays) * (1.0f / kRays);
        const Exact spare = coverage - neededCoverage(here);
        const Exact oval = Exact(fmaxf((rim.ovalness - kOvalAllowance).value, 0)) * kOvalCost;
        margin = fmaxf(margin, spare.value), roundMargin = fmaxf(roundMargin, (spare - oval).value);
        size = fmaxf(size, here.value), fullest = fmaxf(fullest, coverage.value);
        if (!(coverage < Exact(fullest) * kFineShare)) {
            const int scale = 1 << number;
            const int radius = rim.ring.radius + kBlurShrinkage / rim.ring.radius;
            found.ring = {rim.ring.x * scale, rim.ring.y * scale, radius * scale};
            found.strength = rim.strength, found.bulge = 0;
            found.rays = rim.rays, found.edgeWidth = (width * (kPixel * scale)).rounded();
        }
        ring = {2 * rim.ring.x, 2 * rim.ring.y, 2 * rim.ring.radius};
    }
    return size < kSmallRadius ? roundMargin : margin;
}

// Returns a bit for each radius from `low` to twice that, at which the sectors with an edge peak.
DEVICE u64 likelyRadii(const Field& field, Ring centre, int polarity, int low, Direction ray) {
    int slopes[2] = {}, ranks[2] = {};
    bool faces = false;
    u32 edges[2] = {};  // the sectors that have one, at the last two radii
    u64 likely = 0;
    // A slope at `radius` settles the edges one before, the sectors two before, and a peak three
    // before.
#pragma unroll 2
    for (int radius = low - 3; radius <= 2 * low + 3; radius++) {
        const int2 gradient = field.nearest(centre.pointAt(ray, radius * kPixel));
        const int slope = polarity * ray.along(gradient);
        const u32 now =
            __ballot_sync(kAllLanes, faces && isCrest(slopes[1] - slopes[0], slopes[1] - slope));
        const int rank = 64 * __popc(edges[0] | edges[1] | now) + __popc(edges[1]);
        if (radius >= low + 3 && ranks[1] >= 64 * kLeastSectors &&
            isCrest(ranks[1] - ranks[0], ranks[1] - rank))
            likely |= 1ull << (radius - 3 - low);
        faces = facesAlong(slope, ray.across(gradient));
        slopes[0] = slopes[1], slopes[1] = slope, edges[0] = edges[1], edges[1] = now,
        ranks[0] = ranks[1], ranks[1] = rank;
    }
    return likely;
}

// A warp owns a centre.
// Launch: any of kFollowThreads.
// Needs: kRays directions; room for `candidateRoom` candidates; zeroed chains.
KERNEL __launch_bounds__(kFollowThreads, kFollowBlocks)
    followGuesses(const Centre* centres, FollowLimits limits, const short2* gradients,
                  const PyramidLevel* levels, const u8* region, i64 regionPitch,
                  const Direction* directions, CircleTally* tally, u32* chains,
                  RimCandidate* candidates) {
    const Pyramid pyramid = {
        gradients, levels, {region, regionPitch, levels[0].width, levels[0].height}};
    const u32 count = min(tally->centres, limits.room);
    for (u32 i = globalThread() / kWarp; i < count; i += globalThreads() / kWarp) {
        const Centre centre = centres[i];
        if (centre.octave == kBlobOctave) continue;
        const int low = kFirstOctave << centre.octave;
        const Ring middle = {centre.x * kPixel, centre.y * kPixel, 0};
        u64 radii = likelyRadii(pyramid.field(centre.level), middle, centre.polarity, low,
                                directions[2 * laneIndex()]);
        for (; radii; radii &= radii - 1) {
            const int step = __ffsll(radii) - 1;
            RimCandidate found;
            float fullest;
            const float margin =
                follow(pyramid, centre.level, {middle.x, middle.y, (low + step) * kPixel},
                       centre.polarity, directions, found, fullest);
            if (margin < 0 || laneIndex() != 0) continue;
            const u64 merit = __float2int_rn(fullest * 1024) << 10 | __float2int_rn(margin * 1024);
            found.key =
                candidateKey(merit, centre.cell(levels), centre.octave, centre.polarity, step);
            listCandidate(found, limits, tally, chains, candidates);
        }
    }
}
