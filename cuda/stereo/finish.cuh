// After belief propagation: the left-right check, filling, the median and the confidence.
// A thread owns a pixel, and blockIdx.y is its row.
#pragma once

#include "views.cuh"

// A bit for each pixel, in rows of whole words.
struct Validity {
    const u32* words;
    int width;

    DEVICE int rowWords() const { return (width + 31) / 32; }
    DEVICE u32 word(int i, int y) const { return words[y * rowWords() + i]; }
    DEVICE bool at(int x, int y) const { return word(x / 32, y) >> x % 32 & 1; }

    // These two return the nearest valid column on that side of x, or -1.
    DEVICE int before(int x, int y) const {
        int i = x / 32;
        u32 bits = word(i, y) & ((1u << x % 32) - 1);
        while (!bits && i > 0) bits = word(--i, y);
        return bits ? 32 * i + 31 - __clz(bits) : -1;
    }

    DEVICE int after(int x, int y) const {
        int i = x / 32;
        u32 bits = word(i, y) & ~1u << x % 32;
        while (!bits && i < rowWords() - 1) bits = word(++i, y);
        return bits ? 32 * i + __ffs(bits) - 1 : -1;
    }
};

// A pixel is valid if its match is inside the right view, and their labels differ by 1 at most.
// The margins of the others become 0. `guided` compares whole labels.
// Launch: (w / 128, h) of 128.
// Needs: wh labels of each view; h x (w / 32) words out. `mirroredRight` and `margins` may be null.
KERNEL crossCheck(const float* labels, const float* mirroredRight, i32 width, i32 minDisparity,
                  u32 guided, u32* valid, u8* margins) {
    const int x = globalThread(), y = blockIdx.y;
    bool isValid = false;
    if (x < width) {
        const float mine = guided ? wholeLabel(labels[y * width + x]) : labels[y * width + x];
        const int match = x - __float2int_rn(mine) - minDisparity;
        isValid = match >= 0 && match < width;
        if (isValid && mirroredRight)
            isValid = fabsf(mine - mirroredRight[y * width + width - 1 - match]) <= 1;
        if (margins && !isValid) margins[y * width + x] = 0;
    }
    const u32 bits = __ballot_sync(kAllLanes, isValid);
    if (laneIndex() == 0 && x < width) valid[y * ((width + 31) / 32) + x / 32] = bits;
}

// What one view cannot see is mostly background. So an invalid pixel takes the smaller of the
// nearest valid labels to its left and right.
// Launch: (w / 128, h) of 128.
// Needs: what crossCheck found.
KERNEL fillInvalid(float* labels, const u32* valid, i32 width) {
    waitForPreviousKernel();
    const int x = globalThread(), y = blockIdx.y;
    const Validity validity = {valid, width};
    if (x >= width || validity.at(x, y)) return;
    float* row = labels + y * width;
    const int before = validity.before(x, y), after = validity.after(x, y);
    if (before >= 0 || after >= 0)
        row[x] = fminf(before >= 0 ? row[before] : INFINITY, after >= 0 ? row[after] : INFINITY);
}

DEVICE void order(float& low, float& high) {
    const float lower = fminf(low, high);
    high = fmaxf(low, high), low = lower;
}

// Of any 14 of the 25 values, the lowest and the highest cannot be the median. So each round drops
// those two, and takes one more value in.
DEVICE float medianOf25(const Plane<float>& plane, int x, int y) {
    constexpr int kHeld = 14, kRounds = 25 - kHeld + 1;
    auto value = [&](int i) { return plane.at(x + i % 5 - 2, y + i / 5 - 2); };
    float held[kHeld];
#pragma unroll
    for (int i = 0; i < kHeld; i++) held[i] = value(i);
#pragma unroll
    for (int first = 0; first < kRounds; first++) {
        const int last = kHeld - 1, middle = (first + last) / 2;
#pragma unroll
        for (int i = first; i <= middle; i++) order(held[i], held[last + first - i]);
#pragma unroll
        for (int i = first + 1; i <= middle; i++) order(held[first], held[i]);
#pragma unroll
        for (int i = (first + last + 1) / 2; i < last; i++) order(held[i], held[last]);
        if (first < kRounds - 1) held[last] = value(kHeld + first);
    }
    return held[kRounds];
}

// With `median`, each label is first replaced by that of its 5x5 neighbours.
// Launch: (w / 128, h) of 128.
// Needs: wh values in and out. An invalid pixel gives NaN, unless `valid` is null.
KERNEL toDisparities(const float* labels, const u32* valid, i32 width, i32 height, u32 median,
                     i32 minDisparity, float* disparity) {
    waitForPreviousKernel();
    const int x = globalThread(), y = blockIdx.y;
    if (x >= width) return;
    const Plane<float> plane = {labels, width, width, height};
    const float label = median ? medianOf25(plane, x, y) : plane.at(x, y);
    const bool isKept = !valid || Validity{valid, width}.at(x, y);
    disparity[y * width + x] = isKept ? label + minDisparity : NAN;
}

// The slopes along the row at a pixel, and at its match. In a blank region each is only its own
// view's noise, however sure the smoothness has made the beliefs.
constexpr int kLargestSlope = 15, kSlopeReach = 6;
// A confidence is scaled from 0 to 1 as the slopes' correlation goes from these tenths to twice
// them.
constexpr int kLeastAgreement = 3;

struct alignas(4) Slopes {
    signed char mine, theirs;
    u16 isBlack;  // The pixel or its match lies where a rectified view has no pixels.
};

// Launch: (w / 128, h) of 128.
// Needs: both gray views; wh Slopes out.
KERNEL pairSlopes(const u8* left, i64 leftPitch, const u8* right, i64 rightPitch,
                  const float* labels, i32 width, i32 height, i32 minDisparity, Slopes* slopes) {
    const int x = globalThread(), y = blockIdx.y;
    if (x >= width) return;
    const Plane<u8> mine = {left, leftPitch, width, height},
                    theirs = {right, rightPitch, width, height};
    const int match = x - wholeLabel(labels[y * width + x]) - minDisparity;
    auto slope = [&](const Plane<u8>& view, int at) -> signed char {
        return clamp(view.at(at + 1, y) - view.at(at - 1, y), -kLargestSlope, kLargestSlope);
    };
    const bool isBlack = !mine.boxSum<1>(x, y) || !theirs.boxSum<1>(match, y);
    slopes[y * width + x] = {slope(mine, x), slope(theirs, match), isBlack};
}

// The confidence is the mean margin of every second pixel within 4, or 0 for an invalid pixel.
// Where it is under leastConfidence, the disparity becomes NaN.
// Launch: (w / 128, h) of 128.
// Needs: the margins that crossCheck left; what pairSlopes found, or null; wh bytes out.
KERNEL poolMargins(const u8* margins, const u32* valid, const Slopes* slopes, i32 width, i32 height,
                   u32 leastConfidence, u8* confidence, float* disparity) {
    waitForPreviousKernel();
    const int x = globalThread(), y = blockIdx.y;
    if (x >= width) return;
    const Plane<u8> plane = {margins, width, width, height};
    u32 total = 0;
#pragma unroll
    for (int i = 0; i < 25; i++) total += plane.at(x + 2 * (i % 5 - 2), y + 2 * (i / 5 - 2));
    u32 sureness = Validity{valid, width}.at(x, y) ? (total + 12) / 25 : 0;

    if (slopes) {
        const Plane<Slopes> all = {slopes, width, width, height};
        int products = 0, squares = 1;
#pragma unroll
        for (int dy = -kSlopeReach; dy <= kSlopeReach; dy += 2) {
#pragma unroll
            for (int dx = -kSlopeReach; dx <= kSlopeReach; dx += 2) {
                const Slopes near = all.at(x + dx, y + dy);
                products += near.mine * near.theirs;
                squares += near.mine * near.mine + near.theirs * near.theirs;
            }
        }
        const int least = kLeastAgreement * squares;
        sureness =
            all.at(x, y).isBlack ? 0 : sureness * clamp(20 * products - least, 0, least) / least;
    }
    confidence[y * width + x] = sureness;
    if (sureness < leastConfidence) disparity[y * width + x] = NAN;
}
