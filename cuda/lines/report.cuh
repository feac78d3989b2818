// From the lines that were found to the report, strongest first.
#pragma once

#include "../common/reports.cuh"
#include "../common/width.cuh"
#include "settings.cuh"

// A line is a repeat if this share of it lies within a stronger one, or this many working pixels
// beyond.
constexpr double kCoveredShare = 0.601, kCoverReach = 1.37;

// Brings a line's ends and width to the caller's pixels.
DEVICE Segment endsOf(const FoundLine& line, const LineSettings& settings) {
    auto pointAt = [&](double t) {
        const double v = line.place + line.slope * t, inset = (settings.factor - 1) / 2.0;
        return make_double2((line.isSteep ? v : t) * settings.factor + inset + settings.left,
                            (line.isSteep ? t : v) * settings.factor + inset + settings.top);
    };
    const double2 from = pointAt(line.t0), to = pointAt(line.t1);
    return Segment::between(from.x, from.y, to.x, to.y, line.width * settings.factor, line.votes);
}

// A thread describes a line.
// Launch: any of 256.
// Needs: room for lineRoom keys and segments.
KERNEL describeFoundLines(const FoundLine* lines, LineSettings settings, const LineTally* tally,
                          u64* keys, Segment* segments) {
    for (u32 i = globalThread(); i < min(tally->lines, u32(settings.lineRoom));
         i += globalThreads())
        keys[i] = u64(~lines[i].votes) << 38 | lines[i].order,
        segments[i] = endsOf(lines[i], settings);
}

DEVICE bool covers(const Segment& other, const Segment& line, int factor) {
    const double spanX = double(other.x1) - other.x0, spanY = double(other.y1) - other.y0;
    const double length = sqrt(spanX * spanX + spanY * spanY), dx = spanX / length,
                 dy = spanY / length;
    const double xs[] = {double(line.x0) - other.x0, double(line.x1) - other.x0};
    const double ys[] = {double(line.y0) - other.y0, double(line.y1) - other.y0};
    double along[2], across[2], shared[2];
    for (int end = 0; end < 2; end++) {
        along[end] = xs[end] * dx + ys[end] * dy, across[end] = ys[end] * dx - xs[end] * dy;
        shared[end] = fmin(fmax(along[end], 0.0), length);
    }
    if (fabs(shared[1] - shared[0]) <= kCoveredShare * hypot(xs[1] - xs[0], ys[1] - ys[0]))
        return false;
    const double drift = (across[1] - across[0]) / (along[1] - along[0]);
    const double reach = fmaxf(other.width, line.width) / 2 + kCoverReach * factor;
    return fabs(across[0] + (shared[0] - along[0]) * drift) < reach &&
           fabs(across[0] + (shared[1] - along[0]) * drift) < reach;
}

// Sorts by counting, with a warp for each line. One that a stronger line covers gets no votes. If a
// list has overflowed, the report's count is above kMostLines.
// Launch: any of 256.
// Needs: a report with room for `wanted` segments.
KERNEL reportLines(const u64* keys, const Segment* segments, LineSettings settings,
                   const LineTally* tally, u32 wanted, Report* report) {
    const bool fits =
        int(tally->flanks) <= settings.flankRoom && int(tally->lines) <= settings.lineRoom;
    const u32 count = fits ? tally->lines : kMostLines + 1;
    if (globalThread() == 0) *report = {tally->edges.count, 0, count, 0};
    if (count > wanted) return;
    for (u32 i = globalThread() / kWarp; i < count; i += globalThreads() / kWarp) {
        const Segment line = segments[i];
        u32 stronger = 0, covering = 0;
        for (u32 other = laneIndex(); other < count; other += kWarp)
            if (keys[other] < keys[i])
                stronger++, covering += covers(segments[other], line, settings.factor);
        const u32 rank = warpSum(stronger), isCovered = warpSum(covering);
        // A field from each lane crosses the bus as one write.
        constexpr u32 kFields = sizeof(Segment) / sizeof(u32), kVotesField = 2;
        if (laneIndex() < kFields)
            reinterpret_cast<u32*>(report + 1)[rank * kFields + laneIndex()] =
                isCovered && laneIndex() == kVotesField
                    ? 0
                    : reinterpret_cast<const u32*>(segments + i)[laneIndex()];
    }
}
