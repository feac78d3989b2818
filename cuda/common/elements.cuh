// Testing an element of any numeric type for zero, by its bits.
#pragma once

#include "common.cuh"

// The sign of a float does not count, so -0.0 is zero and NaN is not.
template <class Bits>
DEVICE bool isNonzero(Bits bits, bool isFloat) {
    return Bits(bits << isFloat) != 0;
}

DEVICE bool isNonzero(const u8* element, u32 size, bool isFloat) {
    const u64 bits = size == 1   ? *element
                     : size == 2 ? *reinterpret_cast<const u16*>(element)
                     : size == 4 ? *reinterpret_cast<const u32*>(element)
                                 : *reinterpret_cast<const u64*>(element);
    return isFloat ? bits << 1 << (64 - 8 * size) : bits;
}
