// Floats whose every operation is rounded by itself. The compiler would fuse a * b + c, which NumPy
// cannot; with these, a formula gives the same bits in a kernel as in the reference.
#pragma once

#include "common.cuh"

struct Exact {
    float value;

    Exact() = default;
    template <class Number>
    DEVICE constexpr Exact(Number number) : value(float(number)) {}

    DEVICE int rounded() const { return __float2int_rn(value); }
    DEVICE Exact root() const { return __fsqrt_rn(value); }
};

// clang-format off
DEVICE Exact operator+(Exact a, Exact b) { return __fadd_rn(a.value, b.value); }
DEVICE Exact operator-(Exact a, Exact b) { return __fadd_rn(a.value, -b.value); }
DEVICE Exact operator*(Exact a, Exact b) { return __fmul_rn(a.value, b.value); }
DEVICE Exact operator/(Exact a, Exact b) { return __fdiv_rn(a.value, b.value); }
DEVICE bool operator<(Exact a, Exact b) { return a.value < b.value; }
DEVICE bool operator>(Exact a, Exact b) { return a.value > b.value; }
// clang-format on
