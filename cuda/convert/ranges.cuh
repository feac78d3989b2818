// Which values of a picture are black and white. pyhough/pictures/guessing.py has the same rules.
// The factors in them are powers of two, so that a fused multiply-add gives NumPy's bits.
#pragma once

#include "../common/column.cuh"

constexpr u32 kGivenRange = 0, kGuessedRange = 1, kOwnExtremes = 2;
constexpr int kRangeSamples = 1024;
constexpr int kOutlierOneIn = 512;       // So many samples at each end may be hot or dead pixels.
constexpr int kFewestNoisyPixels = 256;  // In a smaller picture, noise cannot be told from content.
constexpr int kFewestRunBits = 6, kFewestDimSamples = 3;

// The host shares this struct.
struct Range {
    double black, white;
    double dimLow, dimHigh, dimShare;  // The values between the first two get this share of levels.
};

// The first four fields only grow, from 0, so that atomics gather them.
struct Survey {
    u64 negatedLow, high, alphaHigh;  // These are the finite extremes, as orderedKey gives them.
    u64 hasMissing;
    Range guessed;
};

// Returns a key that sorts as its number does, and is never 0.
DEVICE u64 orderedKey(double value) {
    const u64 bits = __double_as_longlong(value);
    return bits >> 63 ? ~bits : bits | 1ull << 63;
}

DEVICE double valueOfKey(u64 key) {
    return key ? __longlong_as_double(key >> 63 ? key ^ 1ull << 63 : ~key) : 0;
}

DEVICE int bitsBeyondEight(double high) {
    return max(0, 24 - __clz(u32(fmin(fmax(high, 0.0), 65535.0))));
}

// Returns the usual white above this value: 1 or 255 for floats, which may overshoot by a 16th, or
// the top of 8 to 16 bits.
DEVICE double usualWhite(u32 kind, double high) {
    if (kind == 'b' || (kind == 'f' && high <= 1 + 1 / 16.0)) return 1;
    if (kind == 'f' && high <= 255 + 255 / 16.0) return 255;
    return (256 << bitsBeyondEight(high)) - 1;
}

// Returns the alpha that means opaque. One of 255, shifted up, counts too.
DEVICE double alphaWhite(u32 kind, double high) {
    const double usual = usualWhite(kind, high);
    return high >= usual - usual / 256 ? fmin(high, usual) : usual;
}

// A value's marks are its 16 bits, and these signs that it does not come from an 8-bit picture.
constexpr u32 kNoWhole = 1 << 16, kNo257Times = 1 << 17, kNo255th = 1 << 18;

DEVICE u32 marksOf(double value) {
    const double level = __dmul_rn(value, 255);
    const bool is255th =
        value >= 0 && value <= 1 && fabs(level - rint(level)) <= rint(level) / 1024;
    const bool isWhole = value >= 0 && value <= 65535 && value == rint(value);
    const u32 whole = isWhole ? u32(value) : kNoWhole;
    return whole | (whole % 257 ? kNo257Times : 0) | (is255th ? 0 : kNo255th);
}

// Returns the white of an 8-bit picture that is stored in a wider type, or 0 for any other.
DEVICE double eightBitWhite(u32 kind, double high, u32 marks) {
    if (kind == 'f' && !(marks & kNo255th)) return 1;
    if (marks & kNoWhole) return 0;
    if (high <= 255) return 255;
    if (!(marks & kNo257Times)) return 65535;
    const u32 bits = marks & 0xffff, unused = __ffs(bits) - 1, run = bits >> unused;
    const u32 needed = bitsBeyondEight(high);
    if (unused < needed) return 0;
    // A dark picture that was shifted up shows by the low bits that no pixel has.
    const bool isDark = (run & (run + 1)) == 0 && __popc(run) >= kFewestRunBits && unused <= 8;
    return 255 << (isDark ? unused : needed);
}

// What the samples say of a picture, less its few most extreme pixels.
struct Bulk {
    double low, median, high;
    double roughness;  // This is the median second difference, or 1.65 times the noise.
};

DEVICE Range measuredRange(u32 kind, double low, double high, Bulk bulk, bool noiseIsTexture) {
    // 1. Drop an extreme that lies far from all the rest.
    const double spread = bulk.high - bulk.low, reach = fmax(2 * spread, 128 * bulk.roughness);
    if (spread > 0 && high - bulk.high > reach) high = bulk.high;
    if (spread > 0 && bulk.low - low > reach) low = bulk.low;

    // 2. Give no more than a level to a count, or to the noise of a picture that has little else.
    const double used = high - low, usual = usualWhite(kind, high);
    const double forNoise = noiseIsTexture ? 0 : 256 * bulk.roughness - 32 * spread;
    const double span = fmax(fmax(used, forNoise), kind == 'f' ? 0.0 : 255.0);

    // 3. Keep the usual range if the picture fills a quarter of it, or cannot be stretched.
    const bool fits = low >= -usual / 16 && high <= usual + usual / 16;
    if (fits && (4 * used >= usual || span >= usual || span == 0)) return {0, usual};

    // 4. Share out the spare levels, so that a bright picture stays bright.
    const double below = fits ? fmin(fmax(low / (usual - used), 0.0), 1.0) : 0.5;
    const double black = low - __dmul_rn(span - used, below);
    return {black, black + span};
}

struct Scale {
    Range range;
    double top, factor, dimFactor;  // White becomes `top`.

    DEVICE Scale(Range range, u32 top)
        : range(range),
          top(top),
          factor(range.white == range.black ? 0 : top / (range.white - range.black)),
          dimFactor(range.dimShare == 0 ? 0 : top / (range.dimHigh - range.dimLow)) {}

    // Clips a level to 0 and `top`. NaN gives 0.
    DEVICE double clipped(double level) const { return level > top ? top : level > 0 ? level : 0; }

    DEVICE u32 of(double value) const {
        const double level = clipped(__dmul_rn(value - range.black, factor));
        if (range.dimShare == 0) return u32(rint(level));
        const double dim = clipped(__dmul_rn(value - range.dimLow, dimFactor));
        return u32(rint(level + __dmul_rn(dim - level, range.dimShare)));
    }
};
