// The standard transform's votes, equal to those of cv2.HoughLines.
//
// The accumulator has a row of `span` cells for each angle, trimmed to the bins that it can reach.
#pragma once

#include "peaks.cuh"

// The host shares this struct.
struct alignas(16) Angle {
    float cos, sin;  // divided by the rho step
    i32 firstBin;    // the rounded rho of the row's first cell; even
    i32 unused;
};

constexpr u32 kVoteThreads = 1024;

DEVICE float2 coordinatesOf(u32 point) {
    constexpr u32 kTwoTo23 = 0x4B000000;  // cheaper than a conversion
    return make_float2(__uint_as_float(__byte_perm(point, kTwoTo23, 0x7410)) - 8388608.0f,
                       __uint_as_float(__byte_perm(point, kTwoTo23, 0x7432)) - 8388608.0f);
}

// Unfused, as in OpenCV.
DEVICE float rhoOf(float2 point, float cos, float sin) {
    return __fadd_rn(__fmul_rn(point.x, cos), __fmul_rn(point.y, sin));
}

// value * 2^-149 + origin, with subnormals kept even under --use_fast_math.
DEVICE float toSubnormal(float value, float origin) {
#ifdef __CUDACC__
    asm("fma.rn.f32 %0, %0, 0f00000001, %1;" : "+f"(value) : "f"(origin));
    return value;
#else
    return fmaf(value, 0x1p-149f, origin);
#endif
}

// Adds the block's votes to the accumulator, two cells at a time, and leaves its own at zero.
DEVICE void flushVotes(u32* votes, u32 cells, u32* accumulator) {
    u64* pairs = reinterpret_cast<u64*>(votes);
    __syncthreads();
#pragma unroll 4
    for (u32 i = threadIdx.x; i < cells / 2; i += kVoteThreads) {
        if (const u64 counts = pairs[i]) {
            atomicAdd(reinterpret_cast<u64*>(accumulator) + i, counts);
            pairs[i] = 0;
        }
    }
    __syncthreads();
}

DEVICE u32* clearedVotes(u32 cells) {
    for (u32 i = threadIdx.x; i < cells / 4; i += blockDim.x)
        dynamicShared<uint4>()[i] = make_uint4(0, 0, 0, 0);
    __syncthreads();
    return dynamicShared<u32>();
}

// Every job needs every point. Calls `work(job, first, last)` for this block's even share of that.
template <class Work>
DEVICE void shareOut(u32 jobs, u32 points, Work work) {
    const u32 slices = (points + kVoteThreads - 1) / kVoteThreads;
    const u64 total = u64(jobs) * slices, end = total * (blockIdx.x + 1) / gridDim.x;
    for (u64 at = total * blockIdx.x / gridDim.x; at < end;) {
        const u32 job = at / slices, first = at - u64(job) * slices;
        const u32 last = min(u64(slices), first + (end - at));
        work(job, first * kVoteThreads, min(last * kVoteThreads, points));
        at += last - first;
    }
}

// The block adds the votes of the points from `first` up to `last` to the rows of `Angles` angles,
// in shared memory. A lane owns a point. A warp's 32 points lie close together, so at any angle
// their bins are under 32 apart or little more. Different bins are then in different banks, and the
// hardware merges votes for the same bin. Rows past the last angle repeat it.
template <int Angles, u32 Threads>
DEVICE void castVotes(const u32* points, u32 first, u32 last, const Angle* table, u32 firstAngle,
                      u32 angles, u32 span, u32 firstRow) {
    constexpr int kInFlight = 8;
    float cos[Angles], sin[Angles], origin[Angles];
#pragma unroll
    for (int a = 0; a < Angles; a++) {
        const Angle angle = table[min(firstAngle + a, angles - 1)];
        cos[a] = angle.cos, sin[a] = angle.sin;
        origin[a] = toSubnormal(int((firstRow + a) * span) - angle.firstBin, 0);
    }
    auto vote = [&](u32 point) {
        const float2 at = coordinatesOf(point);
#pragma unroll
        for (int a = 0; a < Angles; a++) {
            // The bits of a subnormal are the integer that it rounds to, half to even: here, the
            // cell. An even origin leaves ties as they are.
            const float cell = toSubnormal(rhoOf(at, cos[a], sin[a]), origin[a]);
            const u32 offset = __float_as_uint(cell) << 2;  // which also drops the sign of -0
            atomicAdd(reinterpret_cast<u32*>(dynamicShared<u8>() + offset), 1);
        }
    };
    u32 i = first + threadIdx.x;
    for (; i + (kInFlight - 1) * Threads < last; i += kInFlight * Threads) {
        const u32* next = points + i;  // one address, and constant offsets from it
        u32 batch[kInFlight];
#pragma unroll
        for (int k = 0; k < kInFlight; k++) batch[k] = next[k * Threads];
#pragma unroll
        for (int k = 0; k < kInFlight; k++) vote(batch[k]);
    }
    for (; i < last; i += Threads) vote(points[i]);
}

// A block holds the rows of `Angles` angles at a time.
template <int Angles>
DEVICE void voteAngles(const u32* points, u32 count, const Angle* __restrict__ table, u32 angles,
                       u32 span, u32* accumulator) {
    u32* votes = clearedVotes(Angles * span);
    shareOut((angles + Angles - 1) / Angles, count, [&](u32 group, u32 first, u32 last) {
        castVotes<Angles, kVoteThreads>(points, first, last, table, group * Angles, angles, span,
                                        0);
        // Only the last group can be short, so its spare rows need no clearing.
        const u32 rows = min(u32(Angles), angles - group * Angles);
        flushVotes(votes, rows * span, accumulator + group * Angles * span);
    });
}

// Without the 1, ptxas saves registers for a second block by loading points one by one: 45% slower.
#define VOTE_KERNEL(name, count)                                                               \
    KERNEL __launch_bounds__(kVoteThreads, 1)                                                  \
        name(const u32* points, u32 pixels, const u32* counts, const Angle* table, u32 angles, \
             u32 span, u32* accumulator) {                                                     \
        const u64 image = blockIdx.y;                                                          \
        voteAngles<count>(points + image * pixels, counts[image], table, angles, span,         \
                          accumulator + image * (angles * span));                              \
    }

// Launch: (multiprocessors or fewer, n) of kVoteThreads; 4 x N x span shared, for N angles.
// Needs: an Angle for each row, and a span that is a multiple of 4.
VOTE_KERNEL(vote1Angles, 1)
VOTE_KERNEL(vote2Angles, 2)
VOTE_KERNEL(vote3Angles, 3)
VOTE_KERNEL(vote4Angles, 4)
VOTE_KERNEL(vote5Angles, 5)
VOTE_KERNEL(vote6Angles, 6)
VOTE_KERNEL(vote7Angles, 7)
VOTE_KERNEL(vote8Angles, 8)

// For rows too long for shared memory: a block holds `window` cells of one row at a time.
// Launch: (multiprocessors or fewer, n) of kVoteThreads; 4 x window shared.
// Needs: a span and a window that are multiples of 4.
KERNEL __launch_bounds__(kVoteThreads)
    voteWindows(const u32* points, u32 pixels, const u32* counts, const Angle* table, u32 angles,
                u32 span, u32* accumulator, u32 window) {
    const u64 image = blockIdx.y;
    points += image * pixels, accumulator += image * (angles * span);
    const u32 windows = (span + window - 1) / window;
    u32* votes = clearedVotes(window);
    shareOut(angles * windows, counts[image], [&](u32 job, u32 first, u32 last) {
        const Angle angle = table[job / windows];
        const u32 start = job % windows * window, cells = min(window, span - start);
        for (u32 i = first + threadIdx.x; i < last; i += kVoteThreads) {
            const int bin = __float2int_rn(rhoOf(coordinatesOf(points[i]), angle.cos, angle.sin));
            const u32 cell = bin - angle.firstBin - start;
            if (cell < cells) atomicAdd(&votes[cell], 1);
        }
        flushVotes(votes, cells, accumulator + job / windows * span + start);
    });
}
