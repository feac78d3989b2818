// Reading elements of any numeric type as doubles.
#pragma once

#include <cuda_fp16.h>

#include "common.cuh"

// Calls `work` with a zero of the elements' type. `kind` is NumPy's letter for it: b, u, i or f.
template <class Work>
DEVICE void withType(u32 kind, u32 size, Work work) {
    if (kind == 'f') return size == 2 ? work(__half()) : size == 4 ? work(0.0f) : work(0.0);
    if (size == 1) return kind == 'i' ? work((signed char)0) : work(u8());
    if (size == 2) return kind == 'i' ? work(short()) : work(u16());
    if (size == 4) return kind == 'i' ? work(i32()) : work(u32());
    return kind == 'i' ? work(i64()) : work(u64());
}

template <class T>
DEVICE double toDouble(T value) {
    return value;
}

DEVICE double toDouble(__half value) {
    return __half2float(value);
}

DEVICE double elementAt(const u8* at, u32 kind, u32 size) {
    double value;
    withType(kind, size,
             [&](auto zero) { value = toDouble(*reinterpret_cast<const decltype(zero)*>(at)); });
    return kind == 'b' && value ? 1 : value;
}

constexpr u32 kRowsAtOnce = 8;

// A thread's elements of several rows, loaded together. Rows past the last repeat it.
struct Column {
    double at[kRowsAtOnce];

    DEVICE Column(const u8* top, i64 strideY, u32 y, u32 height, u32 kind, u32 size) {
        withType(kind, size, [&](auto zero) {
            decltype(zero) loaded[kRowsAtOnce];
#pragma unroll
            for (u32 i = 0; i < kRowsAtOnce; i++)
                loaded[i] = *reinterpret_cast<const decltype(zero)*>(top + min(y + i, height - 1) *
                                                                               strideY);
#pragma unroll
            for (u32 i = 0; i < kRowsAtOnce; i++) at[i] = toDouble(loaded[i]);
        });
#pragma unroll
        for (u32 i = 0; i < kRowsAtOnce; i++) at[i] = kind == 'b' && at[i] ? 1 : at[i];
    }
};
