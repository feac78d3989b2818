// The standard transform, from the accumulator to sorted lines.
#pragma once

#include "../common/bytes.cuh"
#include "vote.cuh"

// The rows from `firstAngle` on.
struct Accumulator {
    const u32* cells;
    const Angle* table;
    u32 angles, span, firstAngle = 0;

    DEVICE u32 at(u32 angle, int bin) const {
        if (angle >= angles) return 0;
        const u32 column = bin - table[angle].firstBin;
        return column < span ? cells[(angle - firstAngle) * span + column] : 0;
    }
};

// A peak's cell is its index in the untrimmed accumulator, whose rows have `radii` cells.
struct PeakSearch {
    u32 radii, threshold;
    Tally* tally;
    u64* peaks;

    // Lists the peaks among four cells, and returns the most votes there. Few cells pass the
    // threshold, and only those look at neighbours.
    DEVICE u32 inQuad(const Accumulator& all, u32 quad) const {
        const uint4 votes = reinterpret_cast<const uint4*>(all.cells)[quad];
        const u32 most = max(max(votes.x, votes.y), max(votes.z, votes.w));
        if (most <= threshold) return most;
        const u32 a = all.firstAngle + 4 * quad / all.span;
        const int firstBin = all.table[a].firstBin + int(4 * quad % all.span);
        const u32 row[6] = {all.at(a, firstBin - 1), votes.x, votes.y, votes.z, votes.w,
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
        return most;
    }
};

// A thread owns four cells at a time.
// The count of edges moves to the tally, which leaves it 0 for the next run of compactEdges.
// Launch: (full / n, n) of 256.
// Needs: room for angles x span / 2 peaks for each image.
KERNEL findPeaks(const u32* __restrict__ accumulator, const Angle* __restrict__ table, u32 angles,
                 u32 span, u32 radii, u32 threshold, u32* counts, Tally* tally, u64* peaks) {
    const u64 image = blockIdx.y;
    const u32 quads = angles * span / 4;
    const Accumulator all = {accumulator + image * 4 * quads, table, angles, span};
    const PeakSearch search = {radii, threshold, tally + image, peaks + image * 2 * quads};
    if (globalThread() == 0) search.tally->edges = counts[image], counts[image] = 0;
    u32 best = 0;
    for (u32 quad = globalThread(); quad < quads; quad += globalThreads())
        best = max(best, search.inQuad(all, quad));
    noteBestVotes(search.tally, best);
}

constexpr u32 kBandRows = 32, kBandAngles = kBandRows - 2, kBandThreads = 256;

// For a batch of small images, whose accumulators would cost more to store than to fill. A block
// owns a band of angles and one more on each side, and the votes never leave its shared memory.
// Launch: (angles / kBandAngles, n) of kBandThreads; 4 x kBandRows x span shared.
// Needs: what the vote kernels and findPeaks do, but no accumulator. It leaves `counts` as it is.
KERNEL __launch_bounds__(kBandThreads)
    voteAndFindPeaks(const u32* points, u32 pixels, const u32* counts, const Angle* table,
                     u32 angles, u32 span, u32 radii, u32 threshold, Tally* tally, u64* peaks) {
    constexpr u32 kAnglesAtOnce = 8;
    const u64 image = blockIdx.y;
    const u32 from = blockIdx.x * kBandAngles, to = min(from + kBandAngles, angles);
    const u32 top = max(from, 1u) - 1;
    const Accumulator band = {clearedVotes(kBandRows * span), table, angles, span, top};
    const PeakSearch search = {radii, threshold, tally + image,
                               peaks + image * (angles * span / 2)};
    if (globalThread() == 0) search.tally->edges = counts[image];
#pragma unroll 1
    for (u32 row = 0; row < kBandRows && top + row < angles; row += kAnglesAtOnce)
        castVotes<kAnglesAtOnce, kBandThreads>(points + image * pixels, 0, counts[image], table,
                                               top + row, angles, span, row);
    __syncthreads();
    u32 best = 0;
    for (u32 quad = (from - top) * span / 4 + threadIdx.x; quad < (to - top) * span / 4;
         quad += kBandThreads)
        best = max(best, search.inQuad(band, quad));
    noteBestVotes(search.tally, best);
}

// Writes the untrimmed accumulator, and puts the count of edges back to 0. A thread owns a cell.
// Launch: (angles x radii / 256, n) of 256.
// Needs: votes of [n][angles][radii].
KERNEL spreadAccumulator(const u32* accumulator, const Angle* table, u32 angles, u32 span,
                         u32 radii, u32* counts, u32* votes) {
    const u32 cell = globalThread();
    if (cell >= angles * radii) return;
    const u64 image = blockIdx.y;
    if (cell == 0) counts[image] = 0;
    const Accumulator all = {accumulator + image * (angles * span), table, angles, span};
    votes[image * (angles * radii) + cell] =
        all.at(cell / radii, int(cell % radii) - int(radii - 1) / 2);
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

static_assert(sizeof(Line) == 7 * sizeof(float), "rankLines writes a field from each of 7 lanes");

// Sorts by counting: a warp owns a peak, ranks it among all, and writes its line to the host.
// That is quadratic, so with more than `capacity` peaks it reports only how many there are.
// Launch: (any, n) of 256.
// Needs: for each image, `room` keys, and a report followed by `wanted` lines.
KERNEL rankLines(const u64* keys, u32 room, const Tally* tally, u32 wasSelected, u32 capacity,
                 u32 wanted, u32 radii, float rhoStep, float minTheta, float thetaStep, i32 width,
                 i32 height, Report* reports) {
    const u64 image = blockIdx.y;
    keys += image * room, tally += image;
    Report* report = reinterpret_cast<Report*>(reinterpret_cast<u8*>(reports) +
                                               image * (sizeof(Report) + wanted * sizeof(Line)));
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
// Launch: count / 256 of 256.
// Needs: room for `count` lines.
KERNEL describeLines(const u64* keys, u32 count, u32 radii, float rhoStep, float minTheta,
                     float thetaStep, i32 width, i32 height, Line* lines) {
    const u32 i = globalThread();
    if (i < count) lines[i] = lineOf(keys[i], radii, rhoStep, minTheta, thetaStep, width, height);
}
