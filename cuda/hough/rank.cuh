// The standard transform, from the accumulator to sorted lines.
#pragma once

#include "../common/bytes.cuh"
#include "vote.cuh"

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
// The count of edges moves to the tally, which leaves it 0 for the next run of compactEdges.
// Launch: (full / n, n) of 256.
// Needs: room for angles x span / 2 peaks for each image.
KERNEL findPeaks(const u32* accumulator, const Angle* table, u32 angles, u32 span, u32 radii,
                 u32 threshold, u32* counts, Tally* tally, u64* peaks) {
    const u64 image = blockIdx.y;
    accumulator += image * (angles * span), peaks += image * (angles * span / 2), tally += image;
    const Accumulator all = {accumulator, table, angles, span};
    if (globalThread() == 0) tally->edges = counts[image], counts[image] = 0;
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
