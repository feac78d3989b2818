// Testing an element of any numeric type for zero, by its bits.
#pragma once

#include "common.cuh"

// The sign of a float does not count, so -0.0 is zero and NaN is not.
template <class Bits>
DEVICE bool isNonzero(Bits bits, bool isFloat) {
    return Bits(bits << isFloat) != 0;
}

// Calls `work` with a zero of this many bytes.
template <class Work>
DEVICE void withBits(u32 size, Work work) {
    size == 1 ? work(u8()) : size == 2 ? work(u16()) : size == 4 ? work(u32()) : work(u64());
}

DEVICE bool isNonzero(const u8* element, u32 size, bool isFloat) {
    bool result;
    withBits(size, [&](auto zero) {
        result = isNonzero(*reinterpret_cast<const decltype(zero)*>(element), isFloat);
    });
    return result;
}
