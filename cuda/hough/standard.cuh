// The standard transform, equal to cv2.HoughLines: compact, vote, find peaks, sort.
//
// The accumulator has a row of `span` cells for each angle, trimmed to the bins that it can reach.
#pragma once

#include "../bytes.cuh"
#include "peaks.cuh"

struct alignas(16) Angle {
    float cos, sin;  // divided by the rho step
    i32 firstBin;    // the rounded rho of the row's first cell; even
    i32 unused;
};

constexpr u32 kTileSide = 32;
constexpr u32 kCompactThreads = 256;
constexpr u32 kVoteThreads = 1024;
constexpr float kSmallestFloat = 0x1p-149f;

// One bit for each byte that is not zero.
DEVICE u32 nonzeroBits(const Words<4>& chunk) {
    u32 bits = 0;
#pragma unroll
    for (int i = 0; i < 4; i++) bits |= nonzeroBytes(chunk.at[i]) * 0x00204081 >> 28 << 4 * i;
    return bits;
}

// Lists the edges as y << 16 | x, tile by tile, and clears the accumulator on the side.
// A block owns 8 tiles of 32 x 32 pixels in a row; once they are bits, a warp owns a tile and a
// lane a row of it. Voting needs this order: see voteAngles.
KERNEL __launch_bounds__(kCompactThreads)
    compactEdges(const u8* __restrict__ mask, i64 pitch, i32 width, i32 height, u32* points,
                 Tally* tally, uint4* accumulator, u32 cellQuads) {
    constexpr u32 kTiles = kCompactThreads / kWarp, kChunks = kTiles * kTileSide / kChunk;
    constexpr u32 kRowsAtOnce = kCompactThreads / kChunks, kPasses = kTileSide / kRowsAtOnce;
    __shared__ u16 bits[kTileSide][kChunks + 2];
    const int left = blockIdx.x * kTiles * kTileSide, top = blockIdx.y * kTileSide;
    const int chunk = threadIdx.x % kChunks, firstRow = threadIdx.x / kChunks;

    // Loads are aligned, so a row's bits start up to 15 pixels early.
    Words<4> chunks[kPasses];
#pragma unroll
    for (u32 pass = 0; pass < kPasses; pass++) {
        const int y = top + firstRow + pass * kRowsAtOnce;
        const u8* row = mask + y * pitch;
        chunks[pass] =
            loadChunk(row, left + chunk * kChunk - misalignment(row), y < height ? width : 0);
    }
    const u32 block = blockIdx.y * gridDim.x + blockIdx.x;
    for (u32 i = block * kCompactThreads + threadIdx.x; i < cellQuads;
         i += gridDim.y * globalThreads())
        accumulator[i] = make_uint4(0, 0, 0, 0);
#pragma unroll
    for (u32 pass = 0; pass < kPasses; pass++)
        bits[firstRow + pass * kRowsAtOnce][chunk] = nonzeroBits(chunks[pass]);
    __syncthreads();

    u32 edges = bits[laneIndex()][2 * warpIndex()] | u32(bits[laneIndex()][2 * warpIndex() + 1])
                                                         << 16;
    const int y = top + laneIndex();
    const u32 origin = (y << 16) + left + warpIndex() * kTileSide - misalignment(mask + y * pitch);
    u32* point = points + blockAppend(&tally->edges, __popc(edges));
    for (; edges; edges &= edges - 1) *point++ = origin + __ffs(edges) - 1;
}

DEVICE float2 coordinatesOf(u32 point) {
    constexpr u32 kTwoTo23 = 0x4B000000;  // cheaper than a conversion
    return make_float2(__uint_as_float(__byte_perm(point, kTwoTo23, 0x7410)) - 8388608.0f,
                       __uint_as_float(__byte_perm(point, kTwoTo23, 0x7432)) - 8388608.0f);
}

// Unfused, as in OpenCV.
DEVICE float rhoOf(float2 point, float cos, float sin) {
    return __fadd_rn(__fmul_rn(point.x, cos), __fmul_rn(point.y, sin));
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
    for (u32 i = threadIdx.x; i < cells / 4; i += kVoteThreads)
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

// A block holds the rows of `Angles` angles in shared memory, and a lane owns a point.
// A warp's 32 points lie close together, so at any angle their bins are under 32 apart or little
// more. Different bins are then in different banks, and the hardware merges votes for the same bin.
template <int Angles>
DEVICE void voteAngles(const u32* __restrict__ points, const Tally* tally,
                       const Angle* __restrict__ table, u32 angles, u32 span, u32* accumulator) {
    constexpr int kInFlight = 4;
    u32* votes = clearedVotes(Angles * span);
    waitForPreviousKernel();
    const u32 count = tally->edges;
    shareOut((angles + Angles - 1) / Angles, count, [&](u32 group, u32 first, u32 last) {
        float cos[Angles], sin[Angles], origin[Angles];
#pragma unroll
        for (int a = 0; a < Angles; a++) {
            const Angle angle = table[min(group * Angles + a, angles - 1)];
            cos[a] = angle.cos, sin[a] = angle.sin;
            origin[a] = float(int(a * span) - angle.firstBin) * kSmallestFloat;
        }
        auto vote = [&](u32 point) {
            const float2 at = coordinatesOf(point);
#pragma unroll
            for (int a = 0; a < Angles; a++) {
                // The bits of a subnormal are the integer that it rounds to, half to even: here,
                // the cell. An even origin leaves ties as they are.
                const float cell = fmaf(rhoOf(at, cos[a], sin[a]), kSmallestFloat, origin[a]);
                const u32 offset = __float_as_uint(cell) << 2;  // which also drops the sign of -0
                atomicAdd(reinterpret_cast<u32*>(reinterpret_cast<u8*>(votes) + offset), 1);
            }
        };
        u32 i = first + threadIdx.x;
        for (; i + (kInFlight - 1) * kVoteThreads < last; i += kInFlight * kVoteThreads) {
            u32 batch[kInFlight];
#pragma unroll
            for (int k = 0; k < kInFlight; k++) batch[k] = points[i + k * kVoteThreads];
#pragma unroll
            for (int k = 0; k < kInFlight; k++) vote(batch[k]);
        }
        for (; i < last; i += kVoteThreads) vote(points[i]);
        // Only the last group can be short, so its spare rows need no clearing.
        const u32 rows = min(u32(Angles), angles - group * Angles);
        flushVotes(votes, rows * span, accumulator + group * Angles * span);
    });
}

#define VOTE_KERNEL(name, count)                                                              \
    KERNEL __launch_bounds__(kVoteThreads)                                                    \
        name(const u32* points, const Tally* tally, const Angle* table, u32 angles, u32 span, \
             u32* accumulator) {                                                              \
        voteAngles<count>(points, tally, table, angles, span, accumulator);                   \
    }

VOTE_KERNEL(vote1Angles, 1)
VOTE_KERNEL(vote2Angles, 2)
VOTE_KERNEL(vote3Angles, 3)
VOTE_KERNEL(vote4Angles, 4)
VOTE_KERNEL(vote5Angles, 5)
VOTE_KERNEL(vote6Angles, 6)
VOTE_KERNEL(vote7Angles, 7)
VOTE_KERNEL(vote8Angles, 8)

// For rows too long for shared memory: a block holds `window` cells of one row at a time.
KERNEL __launch_bounds__(kVoteThreads)
    voteWindows(const u32* points, const Tally* tally, const Angle* table, u32 angles, u32 span,
                u32* accumulator, u32 window) {
    const u32 windows = (span + window - 1) / window;
    u32* votes = clearedVotes(window);
    shareOut(angles * windows, tally->edges, [&](u32 job, u32 first, u32 last) {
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

struct Accumulator {
    const u32* __restrict__ cells;
    const Angle* __restrict__ table;
    u32 angles, span;

    DEVICE u32 at(u32 angle, int bin) const {
        if (angle >= angles) return 0;
        const u32 column = bin - table[angle].firstBin;
        return column < span ? cells[angle * span + column] : 0;
    }
};

// A thread owns four cells at a time. Few pass the threshold, and only those look at neighbours.
// A peak's cell is its index in the untrimmed accumulator, whose rows have `radii` cells.
KERNEL findPeaks(const u32* accumulator, const Angle* table, u32 angles, u32 span, u32 radii,
                 u32 threshold, Tally* tally, u64* peaks) {
    const Accumulator all = {accumulator, table, angles, span};
    waitForPreviousKernel();
    u32 best = 0;
    for (u32 quad = globalThread(); quad < angles * span / 4; quad += globalThreads()) {
        Words<4> votes;
        setChunk(votes, 0, reinterpret_cast<const uint4*>(accumulator)[quad]);
        const u32 most = max(max(votes.at[0], votes.at[1]), max(votes.at[2], votes.at[3]));
        best = max(best, most);
        if (most <= threshold) continue;
        const u32 a = 4 * quad / span;
        const int firstBin = table[a].firstBin + int(4 * quad - a * span);
        const u32 row[6] = {
            all.at(a, firstBin - 1), votes.at[0], votes.at[1], votes.at[2], votes.at[3],
            all.at(a, firstBin + 4)};
#pragma unroll
        for (int i = 0; i < 4; i++) {
            const int bin = firstBin + i;
            const u32 here = row[i + 1], radius = bin + (radii - 1) / 2;
            if (here <= threshold || here <= row[i] || here < row[i + 2] || radius >= radii)
                continue;
            const u32 before = all.at(a - 1, bin), after = all.at(a + 1, bin);
            if (here > before && here >= after) addPeak(tally, peaks, here, a * radii + radius);
        }
    }
    noteBestVotes(tally, best);
}

// Writes the untrimmed accumulator. A thread owns a cell.
KERNEL spreadAccumulator(const u32* accumulator, const Angle* table, u32 angles, u32 span,
                         u32 radii, u32* votes) {
    const u32 cell = globalThread();
    if (cell >= angles * radii) return;
    const Accumulator all = {accumulator, table, angles, span};
    votes[cell] = all.at(cell / radii, int(cell % radii) - int(radii - 1) / 2);
}

// Narrows [near, far] to where `origin + t * direction` lies in 0..size - 1.
DEVICE void clipToImage(double origin, double direction, int size, double& near, double& far) {
    if (fabs(direction) < 1e-6) return;
    const double a = -origin / direction, b = (size - 1 - origin) / direction;
    near = fmax(near, fmin(a, b)), far = fmin(far, fmax(a, b));
}

DEVICE Line lineOf(u64 key, u32 radii, float rhoStep, float minTheta, float thetaStep, int width,
                   int height) {
    const u32 cell = u32(key);
    const float rho = __fmul_rn(int(cell % radii) - int(radii - 1) / 2, rhoStep);
    const float theta = __fadd_rn(minTheta, __fmul_rn(cell / radii, thetaStep));
    double s, c, near = -INFINITY, far = INFINITY;
    sincos(double(theta), &s, &c);
    clipToImage(rho * c, s, width, near, far);
    clipToImage(rho * s, -c, height, near, far);
    if (near > far) near = far = (near + far) / 2;  // rounding took the line past a corner
    auto x = [&](double t) { return float(fmin(fmax(rho * c + t * s, 0.0), width - 1.0)); };
    auto y = [&](double t) { return float(fmin(fmax(rho * s - t * c, 0.0), height - 1.0)); };
    return {rho, theta, i32(votesOf(key)), x(near), y(near), x(far), y(far)};
}

// Sorts by counting: a warp owns a peak, ranks it among all, and writes its line to the host.
// That is quadratic, so with more than `capacity` peaks it reports only how many there are.
KERNEL rankLines(const u64* keys, const Tally* tally, u32 wasSelected, u32 capacity, u32 wanted,
                 u32 radii, float rhoStep, float minTheta, float thetaStep, i32 width, i32 height,
                 Report* report) {
    waitForPreviousKernel();
    const u32 count = wasSelected ? tally->selected : tally->peaks;
    if (globalThread() == 0) *report = {tally->edges, tally->bestVotes, count, 0};
    if (count > capacity) return;
    for (u32 i = globalThread() / kWarp; i < count; i += globalThreads() / kWarp) {
        const u32 rank = rankAmong(keys, count, keys[i]);
        if (rank >= wanted) continue;
        const Line line = lineOf(keys[i], radii, rhoStep, minTheta, thetaStep, width, height);
        // A field from each of seven lanes crosses the bus as one write.
        const float fields[] = {line.rho, line.theta, __uint_as_float(line.votes), line.x0, line.y0,
                                line.x1,  line.y1};
        float mine = 0;
#pragma unroll
        for (u32 field = 0; field < 7; field++) mine = laneIndex() == field ? fields[field] : mine;
        if (laneIndex() < 7) reinterpret_cast<float*>(report->lines() + rank)[laneIndex()] = mine;
    }
}

// The lines of keys that mergeRuns has sorted. A thread owns a line.
KERNEL describeLines(const u64* keys, u32 count, u32 radii, float rhoStep, float minTheta,
                     float thetaStep, i32 width, i32 height, Line* lines) {
    const u32 i = globalThread();
    if (i < count) lines[i] = lineOf(keys[i], radii, rhoStep, minTheta, thetaStep, width, height);
}
