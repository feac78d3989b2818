// Which values of a picture are black and white. pyhough/pictures/ranges.py has the same rules.
#pragma once

#include "../common/column.cuh"

constexpr u32 kGivenRange = 0, kGuessedRange = 1, kOwnExtremes = 2;
constexpr u32 kMostUnitFloat = 8;    // floats up to here are 0 to 1, with highlights
constexpr u32 kMostByteFloat = 300;  // and up to here 0 to 255, with overshoot
constexpr u32 kMostSpareBits = 6;    // a picture in 16 bits may use from 8 to 14
constexpr u32 kFewestRunBits = 6;

// Of a picture's finite colour values. Each field only grows, from 0, so that atomics gather it.
struct Extremes {
    u64 negatedLow, high, alphaHigh;  // as orderedKey gives them
    u64 bits;                         // those that any integer has set
};

struct Range {
    double black, white;
};

// Keys sort as their numbers do, and none is 0.
DEVICE u64 orderedKey(double value) {
    const u64 bits = __double_as_longlong(value);
    return bits >> 63 ? ~bits : bits | 1ull << 63;
}

DEVICE double valueOfKey(u64 key) {
    return key ? __longlong_as_double(key >> 63 ? key ^ 1ull << 63 : ~key) : 0;
}

// The range that a picture with this highest value was most likely made for.
DEVICE Range guessedRange(u32 kind, u32 size, double high, u32 bits) {
    if (kind == 'b' || (kind == 'f' && high <= kMostUnitFloat)) return {0, 1};
    if (size == 1 || (kind == 'f' && high <= kMostByteFloat)) return {0, 255};
    if (high >= 256 << kMostSpareBits) return {0, 65535};
    int shift = max(0, 24 - __clz(u32(fmax(high, 0.0))));
    // A dark picture that was shifted up shows by the low bits that no pixel has.
    const int unused = bits ? __ffs(bits) - 1 : 0;
    const u32 run = bits >> unused;
    if ((run & (run + 1)) == 0 && __popc(run) >= int(kFewestRunBits) &&
        unused <= int(kMostSpareBits))
        shift = max(shift, unused);
    const double black = ((1 << shift) - 1) / 2.0;  // so that rounding gives value >> shift
    return {black, black + (255 << shift)};
}

struct Scale {
    double black, factor;
    u32 top;  // This is what white becomes.

    DEVICE Scale(Range range, u32 top)
        : black(range.black),
          factor(range.white == range.black ? 0 : top / (range.white - range.black)),
          top(top) {}

    // NaN gives 0.
    DEVICE u32 of(double value) const {
        const double scaled = (value - black) * factor;
        return scaled > top ? top : scaled > 0 ? u32(rint(scaled)) : 0;
    }
};
