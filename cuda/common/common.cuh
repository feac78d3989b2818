// Types, and the warp and block operations that several libraries use.
#pragma once

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;
using i16 = short;
using i32 = int;
using i64 = long long;

#define KERNEL extern "C" __global__ void
#define DEVICE __device__ __forceinline__

constexpr u32 kWarp = 32;
constexpr int kMaxSide = 32768;  // An image's coordinates fit 15 bits.
constexpr int kMaxPixels = 1 << 28;
constexpr u32 kAllLanes = 0xffffffff;

static_assert(4ll * kMaxPixels <= 0x7fffffff, "offsets within an image fit an int");

// Adding 1.5 * 2^23 rounds a float half to even, and leaves the integer in the sum's low bits.
constexpr float kRounder = 12582912.0f;

// These four suit one-dimensional launches.
DEVICE u32 laneIndex() {
    return threadIdx.x % kWarp;
}

DEVICE u32 warpIndex() {
    return threadIdx.x / kWarp;
}

DEVICE u32 globalThread() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

DEVICE u32 globalThreads() {
    return gridDim.x * blockDim.x;
}

DEVICE int clamp(int value, int low, int high) {
    return min(max(value, low), high);
}

// Returns a bit for each of the 32 numbers from `start` on that lies from `first` up to `stop`.
DEVICE u32 bitsWithin(int start, int first, int stop) {
    return u32(~0ull << clamp(first - start, 0, 32) & ~(~0ull << clamp(stop - start, 0, 32)));
}

template <class T>
DEVICE T* dynamicShared() {
#ifdef __CUDACC__
    extern __shared__ uint4 memory[];
    return reinterpret_cast<T*>(memory);
#else
    return static_cast<T*>(standin::dynamicSharedMemory);
#endif
}

// Returns a root that is within one unit in the last place, in one instruction.
DEVICE float roughSqrt(float value) {
#ifdef __CUDACC__
    asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(value));
    return value;
#else
    return sqrtf(value);
#endif
}

DEVICE float roughInverseSqrt(float value) {
#ifdef __CUDACC__
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(value));
    return value;
#else
    return float(1 / sqrt(double(value)));
#endif
}

// A kernel whose first statement is this may start before the previous one has ended, which hides
// its launch. It then sees all earlier writes. Such a kernel must not use __restrict__ or __ldg:
// they promise that memory stays as it was when the kernel started.
DEVICE void waitForPreviousKernel() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;\n\tgriddepcontrol.wait;" ::: "memory");
#elif !defined(__CUDACC__)
    standin::waitForPrevious();
#endif
}

// One instruction reduces 32-bit integers over a warp, from sm_80 on.
template <class T>
constexpr bool kReducesAtOnce =
#if __CUDA_ARCH__ >= 800
    sizeof(T) == 4;
#else
    false;
#endif

// The warp reductions give every lane the result.
template <class T>
DEVICE T warpSum(T value) {
    if constexpr (kReducesAtOnce<T>)
        value = __reduce_add_sync(kAllLanes, value);
    else
        for (u32 by = 1; by < kWarp; by *= 2) value += __shfl_xor_sync(kAllLanes, value, by);
    return value;
}

template <class T>
DEVICE T warpMin(T value) {
    if constexpr (kReducesAtOnce<T>)
        value = __reduce_min_sync(kAllLanes, value);
    else
        for (u32 by = 1; by < kWarp; by *= 2)
            value = min(value, __shfl_xor_sync(kAllLanes, value, by));
    return value;
}

template <class T>
DEVICE T warpMax(T value) {
    if constexpr (kReducesAtOnce<T>)
        value = __reduce_max_sync(kAllLanes, value);
    else
        for (u32 by = 1; by < kWarp; by *= 2)
            value = max(value, __shfl_xor_sync(kAllLanes, value, by));
    return value;
}

// Returns the sum over this lane and those before it.
DEVICE u32 warpPrefixSum(u32 value) {
    for (u32 by = 1; by < kWarp; by *= 2) {
        u32 earlier = __shfl_up_sync(kAllLanes, value, by);
        if (laneIndex() >= by) value += earlier;
    }
    return value;
}

struct Prefix {
    u32 before;  // the sum over the threads before this one
    u32 total;
};

// Sums over the block's threads. It has one barrier, and another must pass before the next call.
DEVICE Prefix blockPrefixSum(u32 value) {
    __shared__ u32 warpTotals[kWarp];
    const u32 inclusive = warpPrefixSum(value);
    if (laneIndex() == kWarp - 1) warpTotals[warpIndex()] = inclusive;
    __syncthreads();
    const u32 total = laneIndex() < blockDim.x / kWarp ? warpTotals[laneIndex()] : 0;
    return {inclusive - value + warpSum(laneIndex() < warpIndex() ? total : 0), warpSum(total)};
}

// Reserves `count` places for each thread at the end of a list, with one atomic for the block.
DEVICE u32 blockAppend(u32* length, u32 count) {
    __shared__ u32 start;
    const Prefix prefix = blockPrefixSum(count);
    if (threadIdx.x == 0) start = prefix.total ? atomicAdd(length, prefix.total) : 0;
    __syncthreads();
    return start + prefix.before;
}
