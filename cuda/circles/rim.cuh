// Fitting a circle to the edges on 64 rays from its centre, with a warp. A lane owns two opposite
// rays, and a set of rays is a u64. Lengths are in parts of kPixel of the level.
#pragma once

#include "pyramid.cuh"

constexpr int kRays = 64, kRayBits = 14;  // A ray's cosine and sine have 14 bits of fraction.
constexpr int kRimReach = 2;              // A rim's edge is sought so many pixels to each side.
constexpr int kFitRounds = 2, kReweightings = 3, kFullWeight = 128;
constexpr int kLongestStep = 16 * kPixel;
constexpr int kLeastBand = 102;
constexpr int kBandOfRadius = 50;  // An edge is on the rim within 0.4 px and 2% of the radius.
constexpr int kLeastRun = 4;       // Rays count in runs of this many.
constexpr int kLeastRadius = 9 * kPixel / 2;
constexpr int kFewestRays = kRays / 4;
// A rim that is broken or oval needs this gradient, and may have gaps of this many rays.
constexpr int kFaintestBlob = 512, kLongestHidden = 9;
constexpr int kNearFoot = 4 * kPixel, kFarFoot = 32 * kPixel;

struct Direction {
    i32 cos, sin;

    DEVICE Direction opposite() const { return {-cos, -sin}; }
    DEVICE int along(int2 gradient) const {
        return (gradient.x * cos + gradient.y * sin) >> kRayBits;
    }
    DEVICE int across(int2 gradient) const {
        return abs(gradient.x * sin - gradient.y * cos) >> kRayBits;
    }
};

// Launch: 1 of kRays.
// Needs: kRays directions out.
KERNEL makeDirections(Direction* directions) {
    double sine, cosine;
    sincospi(threadIdx.x * (2.0 / kRays), &sine, &cosine);
    directions[threadIdx.x] = {int(rint(cosine * (1 << kRayBits))),
                               int(rint(sine * (1 << kRayBits)))};
}

struct Ring {
    i32 x, y, radius;

    DEVICE int2 pointAt(Direction ray, i64 distance) const {
        constexpr int kHalf = 1 << (kRayBits - 1);
        return make_int2(x + int((distance * ray.cos + kHalf) >> kRayBits),
                         y + int((distance * ray.sin + kHalf) >> kRayBits));
    }
};

// One level's gradients, which are 0 outside it.
struct Field {
    const short2* __restrict__ gradients;  // These are the whole pyramid's.
    u32 first;
    int width, height, number;
    Region region;

    // Neither of these two has a branch, so that the loads for several points overlap.
    DEVICE int2 nearest(int2 point) const {
        const u32 x = (point.x + kPixel / 2) >> 8, y = (point.y + kPixel / 2) >> 8;
        const bool isInside = x < u32(width) && y < u32(height);
        const short2 g = gradients[isInside ? first + y * width + x : 0];
        return make_int2(isInside ? g.x : 0, isInside ? g.y : 0);
    }

    DEVICE int2 between(int2 point) const {
        const u32 x = point.x >> 8, y = point.y >> 8;
        const bool isInside = x < u32(width - 1) && y < u32(height - 1);
        const u32 at = first + y * width + x;
        const short2* upper = gradients + (isInside ? at : 0);
        const short2* lower = gradients + (isInside ? at + width : 0);
        const short2 a = upper[0], b = upper[1], c = lower[0], d = lower[1];
        const int right = point.x & 255, down = isInside ? point.y & 255 : 0;
        const int up = isInside ? kPixel - down : 0, left = kPixel - right;
        auto mixed = [&](int a, int b, int c, int d) {
            const int sum =
                a * (up * left) + b * (up * right) + c * (down * left) + d * (down * right);
            return (sum + kPixel * kPixel / 2) >> 16;
        };
        return make_int2(mixed(a.x, b.x, c.x, d.x), mixed(a.y, b.y, c.y, d.y));
    }

    DEVICE bool counts(int2 point) const {
        return region.holds(clamp((point.x + kPixel / 2) >> 8, 0, width - 1) << number,
                            clamp((point.y + kPixel / 2) >> 8, 0, height - 1) << number, 1);
    }
};

struct Pyramid {
    const short2* gradients;
    const PyramidLevel* levels;
    Region region;

    DEVICE Field field(int number) const {
        const PyramidLevel level = levels[number];
        return {gradients, level.firstPixel, level.width, level.height, number, region};
    }
};

// Returns true if a gradient is within 18 degrees of the ray, or for a blob within 45.
DEVICE bool facesAlong(int slope, int across, bool isBlob = false) {
    return slope > kFaintestRim && slope > (isBlob ? 1 : 3) * across;
}

// The strongest step on one ray. But for a blob's, it must have fallen to three quarters 2 px away,
// which a ramp has not.
struct Step {
    int strength, offset, bend;  // all 0 for none

    DEVICE static Step on(const Field& field, Ring ring, Direction ray, int polarity, bool isBlob) {
        constexpr int kSamples = 2 * kRimReach + 5;
        int slopes[kSamples], across[kSamples];
        auto pointOf = [&](int i) {
            return ring.pointAt(ray, ring.radius + (i - kSamples / 2) * kPixel);
        };
#pragma unroll
        for (int i = 0; i < kSamples; i++) {
            const int2 gradient = field.between(pointOf(i));
            slopes[i] = polarity * ray.along(gradient), across[i] = ray.across(gradient);
        }
        u32 leftOut = 0;
#pragma unroll 1
        for (int i = 2; field.region.mask && i < kSamples - 2; i++)
            leftOut |= !field.counts(pointOf(i)) << i;
        int strength = 0, place = 0, rise = 0, fall = 0;
#pragma unroll
        for (int i = 2; i < kSamples - 2; i++) {
            const int slope = slopes[i], up = slope - slopes[i - 1], down = slope - slopes[i + 1];
            const bool falls = isBlob || 2 * (slopes[i - 2] + slopes[i + 2]) < 3 * slope;
            if ((slope > strength) & isCrest(up, down) & facesAlong(slope, across[i], isBlob) &
                falls & !(leftOut >> i & 1))
                strength = slope, place = i - kSamples / 2, rise = up, fall = down;
        }
        if (strength == 0) return {};
        return {strength, place * kPixel + int(crestPlace(rise, fall)) - kPixel / 2, rise + fall};
    }
};

// Finds the steps on a lane's two rays. The loop keeps the code within the instruction cache.
DEVICE void findSteps(const Field& field, Ring ring, Direction ray, int polarity, bool isBlob,
                      Step (&steps)[2]) {
#pragma unroll 1
    for (int i = 0; i < 2; i++, ray = ray.opposite())
        steps[0] = steps[1], steps[1] = Step::on(field, ring, ray, polarity, isBlob);
}

// Returns the change of a ring that best explains the offsets, by weighted least squares. The sums
// are in integers, with directions cut to 8 bits.
DEVICE Ring bestChange(int cos, int sin, const int (&weights)[2], const Step (&steps)[2]) {
    const int both = weights[0] + weights[1], lopsided = weights[0] - weights[1];
    const int pushes[] = {weights[0] * steps[0].offset, weights[1] * steps[1].offset};
    auto sum = [](int part, float scale) { return Exact(warpSum(part)) * scale; };
    const Exact ridge = kFullWeight / 100.0f;
    const Exact n = sum(both, 1) + ridge;
    const Exact outwards = sum(pushes[0] + pushes[1], 1);
    const Exact c = sum(lopsided * cos, 0x1p-8f);
    const Exact s = sum(lopsided * sin, 0x1p-8f);
    const Exact meanC = c / n;
    const Exact meanS = s / n;
    const Exact cc = sum(both * cos * cos, 0x1p-16f) + ridge - meanC * c;
    const Exact ss = sum(both * sin * sin, 0x1p-16f) + ridge - meanS * s;
    const Exact cs = sum(both * cos * sin, 0x1p-16f) - meanC * s, determinant = cc * ss - cs * cs;
    const Exact pushX = sum((pushes[0] - pushes[1]) * cos, 0x1p-8f) - meanC * outwards;
    const Exact pushY = sum((pushes[0] - pushes[1]) * sin, 0x1p-8f) - meanS * outwards;
    const Exact x = (pushX * ss - pushY * cs) / determinant;
    const Exact y = (pushY * cc - pushX * cs) / determinant;
    auto bounded = [](Exact change) {
        return clamp(change.rounded(), -kLongestStep, kLongestStep);
    };
    return {bounded(x), bounded(y), bounded(outwards / n - meanC * x - meanS * y)};
}

// Returns how far a change moves a ring on a lane's first ray, or on the opposite one.
DEVICE int pushOf(Ring change, int cos, int sin, bool isOpposite) {
    const int shift = (change.x * cos + change.y * sin + 128) >> 8;
    return change.radius + (isOpposite ? -shift : shift);
}

DEVICE int weightOf(int error, int band) {
    const Exact ratio = Exact(2 * error) / band;
    return (Exact(kFullWeight) / (ratio * ratio + 1)).rounded();
}

// Sums the lanes' values for those of their two rays that are in the set.
DEVICE int sumOver(u64 rays, int first, int second) {
    return warpSum((rays >> laneIndex() & 1 ? first : 0) +
                   (rays >> (kWarp + laneIndex()) & 1 ? second : 0));
}

DEVICE u64 raysWhere(bool first, bool second) {
    return __ballot_sync(kAllLanes, first) | u64(__ballot_sync(kAllLanes, second)) << 32;
}

DEVICE u64 turnedBy(u64 rays, int by) {
    return rays << by | rays >> (kRays - by);
}

// Returns the rays that lie in a run of this many.
template <int Length>
DEVICE u64 inRuns(u64 rays) {
    u64 ends = rays;
#pragma unroll
    for (int by = 1; by < Length; by++) ends &= turnedBy(rays, by);
    u64 all = ends;
#pragma unroll
    for (int by = 1; by < Length; by++) all |= turnedBy(ends, kRays - by);
    return all;
}

// A step that leads smoothly into a steeper slope inside it is only the foot of a bright
// thing's blur. `whole` is the step's slope, summed over all the rays.
DEVICE bool isFoot(const Field& field, Ring ring, Direction ray, int polarity, int whole) {
#pragma unroll 1
    for (int depth = kNearFoot, last = whole; depth <= kFarFoot; depth += depth / 2) {
        auto slopeOn = [&](Direction way) {
            return polarity * way.along(field.between(ring.pointAt(way, ring.radius - depth)));
        };
        const int slope = warpSum(slopeOn(ray) + slopeOn(ray.opposite()));
        if (32 * slope <= whole || slope >= 3 * last) return false;
        if (slope > whole) return true;
        last = slope;
    }
    return false;
}

struct Rim {
    Ring ring;
    u64 rays;
    Exact credit;  // Its breaks, or its part outside the picture, earn this coverage.
    int strength;
    Exact sharpness;  // the bend of its steps over their strength
    Exact ovalness;   // how far it bulges as an ellipse, over its radius
};

DEVICE Rim fitRim(const Field& field, Ring ring, int polarity, const Direction* directions) {
    const Direction ray = directions[laneIndex()], doubled = directions[2 * laneIndex()];
    const int cos = ray.cos / 64, sin = ray.sin / 64;
    Step steps[2] = {};
    int errors[2], band;
#pragma unroll 1
    for (int round = 0; round < kFitRounds; round++) {
        findSteps(field, ring, ray, polarity, false, steps);
        band = kLeastBand + max(ring.radius, 0) / kBandOfRadius;
        int weights[] = {steps[0].strength ? kFullWeight : 0, steps[1].strength ? kFullWeight : 0};
        Ring change;
#pragma unroll 1
        for (int pass = 0; pass < kReweightings; pass++) {
            change = bestChange(cos, sin, weights, steps);
#pragma unroll
            for (int i = 0; i < 2; i++) {
                errors[i] = steps[i].offset - pushOf(change, cos, sin, i);
                weights[i] = steps[i].strength ? weightOf(errors[i], band) : 0;
            }
        }
        ring = {ring.x + change.x, ring.y + change.y, ring.radius + change.radius};
    }

    const u64 near = raysWhere(steps[0].strength && abs(errors[0]) < band,
                               steps[1].strength && abs(errors[1]) < band);
    // Short runs count if they lie all round a plain inside, as on a worn coin.
    const u64 pairs = inRuns<2>(near);
    bool isBroken = __popcll(pairs) >= kFewestRays && inRuns<kLongestHidden + 1>(~pairs) == 0;
    if (isBroken) {
        auto halfwayOn = [&](Direction way) {
            const int2 gradient = field.between(ring.pointAt(way, ring.radius >> 1));
            return magnitudeOf(gradient.x, gradient.y);
        };
        const int inside = warpSum(halfwayOn(ray) + halfwayOn(ray.opposite()));
        isBroken = sumOver(pairs, steps[0].strength, steps[1].strength) / __popcll(pairs) >=
                   max(inside / 10, kFaintestBlob);
    }
    const u64 rays = isBroken ? pairs : inRuns<kLeastRun>(near);
    const int count = __popcll(rays);
    const int strength = sumOver(rays, steps[0].strength, steps[1].strength);
    if (count < kFewestRays) return {};
    if (isFoot(field, ring, ray, polarity, kRays * (strength / count))) return {};
    auto isOutside = [&](Direction way) {
        const int2 point = ring.pointAt(way, ring.radius);
        const int x = point.x >> 8, y = point.y >> 8;
        return min(x, y) < kRimReach || x >= field.width - kRimReach ||
               y >= field.height - kRimReach;
    };
    const int outside = __popcll(raysWhere(isOutside(ray), isOutside(ray.opposite())));
    const bool isCut = 8 * count >= 7 * (kRays - outside);
    const Exact bend = sumOver(rays, steps[0].bend, steps[1].bend);
    const Exact bulgeX =
        sumOver(rays, errors[0] * (doubled.cos / 64), errors[1] * (doubled.cos / 64));
    const Exact bulgeY =
        sumOver(rays, errors[0] * (doubled.sin / 64), errors[1] * (doubled.sin / 64));
    return {ring,
            rays,
            (isBroken ? 5 * (kRays - count) : 4 * isCut * outside) * (0.125f / kRays),
            strength / count,
            bend / strength,
            (bulgeX * bulgeX + bulgeY * bulgeY).root() / (Exact(ring.radius) * (128 * count))};
}
