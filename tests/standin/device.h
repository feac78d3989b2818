// CUDA C++ for g++: the keywords and the intrinsics that our kernels use.
#pragma once

#include <cuda_fp16.h>
#include <math.h>
#include <vector_functions.h>

#include <algorithm>
#include <cstring>
#include <ctime>
#include <type_traits>
#include <utility>

#include "fibers.h"

#undef __global__
#undef __device__
#undef __shared__
#undef __constant__
#undef __forceinline__
#undef __launch_bounds__
#ifdef STANDIN_LIST_KERNELS
#define __global__ STANDIN_KERNEL
#else
#define __global__
#endif
#define __device__
#define __constant__
#define __shared__ static
#define __forceinline__ inline
#define __launch_bounds__(...)

namespace standin {

template <class To, class From>
To bitsAs(From from) {
    To to{};
    memcpy(&to, &from, std::min(sizeof to, sizeof from));
    return to;
}

template <class... Parameters, size_t... I>
void unpack(void (*kernel)(Parameters...), void** arguments, std::index_sequence<I...>) {
    kernel(*static_cast<Parameters*>(arguments[I])...);
}

template <auto Function, class... Parameters>
Kernel describe(const char* name, void (*)(Parameters...)) {
    static const size_t sizes[] = {sizeof(Parameters)..., 0};
    auto invoke = [](void** arguments) {
        unpack(Function, arguments, std::index_sequence_for<Parameters...>{});
    };
    return {name, invoke, sizeof...(Parameters), sizes};
}

template <auto Function>
Kernel describe(const char* name) {
    return describe<Function>(name, Function);
}

template <class Operation>
unsigned eachPart(int bits, unsigned a, unsigned b, Operation operation) {
    unsigned result = 0, mask = (1u << bits) - 1;
    for (int shift = 0; shift < 32; shift += bits)
        result |= (operation(a >> shift & mask, b >> shift & mask) & mask) << shift;
    return result;
}

}  // namespace standin

// clang-format off
template <class A, class B> std::common_type_t<A, B> min(A a, B b) { using T = std::common_type_t<A, B>; return std::min<T>(a, b); }
template <class A, class B> std::common_type_t<A, B> max(A a, B b) { using T = std::common_type_t<A, B>; return std::max<T>(a, b); }

inline void __syncthreads() { standin::blockBarrier(); }
inline int __syncthreads_count(int vote) {
    static int count;
    count = 0, __syncthreads(), count += vote != 0, __syncthreads();
    return std::exchange(vote, count), __syncthreads(), vote;
}
inline int __syncthreads_or(int vote) { return __syncthreads_count(vote) != 0; }
inline void __syncwarp() { standin::warpExchange(0); }
template <class T> T __shfl_sync(unsigned, T value, unsigned from) {
    return standin::bitsAs<T>(standin::warpExchange(standin::bitsAs<uint64_t>(value))[from % 32]);
}
template <class T> T __shfl_xor_sync(unsigned mask, T value, unsigned flip) { return __shfl_sync(mask, value, standin::lane() ^ flip); }
template <class T> T __shfl_up_sync(unsigned mask, T value, unsigned by, unsigned width = 32) {
    return __shfl_sync(mask, value, standin::lane() - (standin::lane() % width >= by ? by : 0));
}
template <class T> T __shfl_down_sync(unsigned mask, T value, unsigned by, unsigned width = 32) {
    return __shfl_sync(mask, value, standin::lane() + (standin::lane() % width + by < width ? by : 0));
}
inline unsigned __ballot_sync(unsigned, bool vote) {
    const uint64_t* votes = standin::warpExchange(vote);
    unsigned bits = 0;
    for (int i = 0; i < 32; i++) bits |= unsigned(votes[i]) << i;
    return bits;
}

// Declared alone: only sm_80 and later call these.
template <class T> T __reduce_add_sync(unsigned, T);
template <class T> T __reduce_min_sync(unsigned, T);
template <class T> T __reduce_max_sync(unsigned, T);

// One fiber runs at a time, so plain arithmetic is atomic.
template <class T, class V> T atomicAdd(T* at, V value) { return std::exchange(*at, *at + T(value)); }
template <class T> T atomicExch(T* at, T value) { return std::exchange(*at, value); }
template <class T> T atomicOr(T* at, T value) { return std::exchange(*at, *at | value); }
template <class T, class V> T atomicMin(T* at, V value) { return std::exchange(*at, std::min(*at, T(value))); }
template <class T> T atomicCAS(T* at, T expected, T value) { return std::exchange(*at, *at == expected ? value : *at); }
inline long long __double_as_longlong(double x) { return standin::bitsAs<long long>(x); }
inline double __longlong_as_double(long long x) { return standin::bitsAs<double>(x); }
template <class T, class V> T atomicMax(T* at, V value) { return std::exchange(*at, std::max(*at, T(value))); }

inline long long clock64() { static long long now = clock(); return now += 100000; }
inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __ffs(unsigned x) { return __builtin_ffs(x); }
inline int __ffsll(unsigned long long x) { return __builtin_ffsll(x); }
inline int __clz(unsigned x) { return x ? __builtin_clz(x) : 32; }
inline unsigned __brev(unsigned x) {
    x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
    x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
    return __builtin_bswap32((x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f));
}
inline int __dp4a(int a, int b, int sum) {
    for (int shift = 0; shift < 32; shift += 8) sum += int8_t(a >> shift) * int8_t(b >> shift);
    return sum;
}
inline unsigned __umulhi(unsigned a, unsigned b) { return uint64_t(a) * b >> 32; }
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) { return (uint64_t(high) << 32 | low) >> by % 32; }
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned choice) {
    uint64_t bytes = uint64_t(high) << 32 | low;
    unsigned result = 0;
    for (int i = 0; i < 4; i++) result |= unsigned(bytes >> 8 * (choice >> 4 * i & 7) & 255) << 8 * i;
    return result;
}
inline unsigned __dp2a_lo(unsigned a, unsigned b, unsigned sum) { return sum + (a & 0xffff) * (b & 255) + (a >> 16) * (b >> 8 & 255); }
inline unsigned __dp2a_hi(unsigned a, unsigned b, unsigned sum) { return __dp2a_lo(a, b >> 16, sum); }
inline unsigned __vabsdiffu4(unsigned a, unsigned b) { return standin::eachPart(8, a, b, [](int x, int y) { return abs(x - y); }); }
inline unsigned __vminu2(unsigned a, unsigned b) { return standin::eachPart(16, a, b, min<unsigned, unsigned>); }
inline unsigned __vadd2(unsigned a, unsigned b) { return standin::eachPart(16, a, b, [](int x, int y) { return x + y; }); }
inline unsigned __viaddmin_u16x2(unsigned a, unsigned b, unsigned c) { return __vminu2(__vadd2(a, b), c); }
inline int __dp2a_lo(int a, int b, int sum) { return sum + short(a) * int8_t(b) + (a >> 16) * int8_t(b >> 8); }
inline int __dp2a_hi(int a, int b, int sum) { return __dp2a_lo(a, b >> 16, sum); }
inline unsigned __vimax3_u16x2(unsigned a, unsigned b, unsigned c) { return ~__vminu2(__vminu2(~a, ~b), ~c); }
inline unsigned __vimin3_u16x2(unsigned a, unsigned b, unsigned c) { return __vminu2(__vminu2(a, b), c); }

// Floats hold these products and sums exactly, so that they are rounded once.
inline __half2 __hfma2(__half2 a, __half2 b, __half2 c) {
    return __floats2half2_rn(__low2float(a) * __low2float(b) + __low2float(c), __high2float(a) * __high2float(b) + __high2float(c));
}
inline float __fadd_rn(float a, float b) { return a + b; }
inline float __fmul_rn(float a, float b) { return a * b; }
inline float __fdiv_rn(float a, float b) { return a / b; }
inline float __fsqrt_rn(float a) { return sqrtf(a); }
inline void sincospi(double halfTurns, double* sine, double* cosine) { sincos(halfTurns * M_PI, sine, cosine); }
inline double __dmul_rn(double a, double b) { return a * b; }
inline int __float2int_rn(float a) { return int(fminf(fmaxf(rintf(a), -2147483648.f), 2147483520.f)); }
inline unsigned __float_as_uint(float a) { return standin::bitsAs<unsigned>(a); }
inline float __uint_as_float(unsigned a) { return standin::bitsAs<float>(a); }
// clang-format on
