// The standard transform, from the peaks to sorted lines.
#pragma once

#include "peaks.cuh"

// Narrows [near, far] to where `origin + t * direction` lies in 0..size - 1.
DEVICE void clipToImage(double origin, double direction, int size, double& near, double& far) {
    if (fabs(direction) < 1e-6) return;
    const double a = -origin / direction, b = (size - 1 - origin) / direction;
    near = fmax(near, fmin(a, b)), far = fmin(far, fmax(a, b));
}

// What line each cell of the accumulator stands for, in an image of this size.
// The host shares this struct.
struct LineCells {
    u32 radii;
    float rhoStep, minTheta, thetaStep;
    i32 width, height;
};

DEVICE Line lineOf(u64 key, const LineCells& cells) {
    const u32 cell = u32(key);
    const float rho = __fmul_rn(int(cell % cells.radii) - int(cells.radii - 1) / 2, cells.rhoStep);
    const float theta = __fadd_rn(cells.minTheta, __fmul_rn(cell / cells.radii, cells.thetaStep));
    double s, c, near = -INFINITY, far = INFINITY;
    sincos(double(theta), &s, &c);
    clipToImage(rho * c, s, cells.width, near, far);
    clipToImage(rho * s, -c, cells.height, near, far);
    if (near > far) near = far = (near + far) / 2;  // rounding took the line past a corner
    auto x = [&](double t) { return float(fmin(fmax(rho * c + t * s, 0.0), cells.width - 1.0)); };
    auto y = [&](double t) { return float(fmin(fmax(rho * s - t * c, 0.0), cells.height - 1.0)); };
    return {rho, theta, i32(votesOf(key)), x(near), y(near), x(far), y(far)};
}

static_assert(sizeof(Line) == 7 * sizeof(float), "rankLines writes a field from each of 7 lanes");

// Sorts by counting: a warp owns a peak, ranks it among all, and writes its line to the host.
// That is quadratic, so with more than `capacity` peaks it reports only how many there are.
// Launch: (any, n) of 256.
// Needs: for each image, `room` keys, and a report followed by `wanted` lines.
KERNEL rankLines(const u64* keys, u32 room, const Tally* tally, u32 wasSelected, u32 capacity,
                 u32 wanted, LineCells cells, Report* reports) {
    waitForPreviousKernel();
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
        const Line line = lineOf(keys[i], cells);
        // A field from each of seven lanes crosses the bus as one write.
        const float fields[] = {line.rho, line.theta, __uint_as_float(line.votes), line.x0, line.y0,
                                line.x1,  line.y1};
        float mine = 0;
#pragma unroll
        for (u32 field = 0; field < 7; field++) mine = laneIndex() == field ? fields[field] : mine;
        if (laneIndex() < 7) reinterpret_cast<float*>(report->lines() + rank)[laneIndex()] = mine;
    }
}

// Writes the lines of keys that mergeRuns has sorted. A thread owns a line.
// Launch: count / 256 of 256.
// Needs: room for `count` lines.
KERNEL describeLines(const u64* keys, u32 count, LineCells cells, Line* lines) {
    const u32 i = globalThread();
    if (i < count) lines[i] = lineOf(keys[i], cells);
}
