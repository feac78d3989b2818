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

// The votes use subnormal floats, whose bits are their value in units of 2^-149. So neither
// a point's coordinates nor its cell needs a conversion. These two keep them under --use_fast_math.
DEVICE float product(float a, float b) {
#ifdef __CUDACC__
    asm("mul.rn.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
#else
    return a * b;
#endif
}

DEVICE float productPlus(float a, float b, float c) {
#ifdef __CUDACC__
    asm("fma.rn.f32 %0, %0, %1, %2;" : "+f"(a) : "f"(b), "f"(c));
    return a;
#else
    return fmaf(a, b, c);
#endif
}

// One angle's way from a point to its cell. A power of two changes no rounding, so the cosine and
// the sine are scaled up until their products are normal floats.
struct CellFinder {
    float cos, sin, origin;

    CellFinder() = default;
    DEVICE CellFinder(Angle angle, int firstCell)
        : cos(angle.cos * 0x1p90f),
          sin(angle.sin * 0x1p90f),
          origin(product(firstCell - angle.firstBin, 0x1p-149f)) {}

    // The sum is unfused, as in OpenCV. It rounds half to even, which an even origin leaves as it
    // is. The top bit is the sign, so a cell of 0 may have it.
    DEVICE u32 cellOf(u32 point) const {
        const float x = __uint_as_float(point & 0xffff), y = __uint_as_float(point >> 16);
        const float rho = __fadd_rn(product(x, cos), product(y, sin));
        return __float_as_uint(productPlus(rho, 0x1p-90f, origin));
    }
};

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
    CellFinder rows[Angles];
#pragma unroll
    for (int a = 0; a < Angles; a++)
        rows[a] = CellFinder(table[min(firstAngle + a, angles - 1)], (firstRow + a) * span);
    auto vote = [&](u32 point) {
#pragma unroll
        for (const CellFinder& row : rows) {
            const u32 offset = row.cellOf(point) << 2;  // This also drops the sign.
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

// This is for rows too long for shared memory. A block holds `window` cells of one row at a time.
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
            const float x = points[i] & 0xffff, y = points[i] >> 16;
            const int bin = __float2int_rn(__fadd_rn(product(x, angle.cos), product(y, angle.sin)));
            const u32 cell = bin - angle.firstBin - start;
            if (cell < cells) atomicAdd(&votes[cell], 1);
        }
        flushVotes(votes, cells, accumulator + job / windows * span + start);
    });
}
