// What a detector hands to the host: a few counts, and records in the order of their keys.
#pragma once

#include "common.cuh"

constexpr double kPi = 3.14159265358979323846;

// The host shares this struct.
struct Line {
    float rho, theta;
    i32 votes;
    float x0, y0, x1, y1;
};

// A line that has been measured. Its width is a stroke's, or 0 for a step.
// The host shares this struct.
struct Segment {
    float rho, theta;
    i32 votes;
    float x0, y0, x1, y1, width;

    DEVICE static Segment between(double x0, double y0, double x1, double y1, double width,
                                  int votes) {
        // Theta runs from 0 up to pi, also once it is a float.
        double theta = atan2(x1 - x0, y0 - y1);
        if (theta < 0) theta += kPi;
        theta = float(theta) < float(kPi) ? fabs(theta) : 0;
        const double rho = x0 * cos(theta) + y0 * sin(theta);
        return {float(rho), float(theta), votes,     float(x0),
                float(y0),  float(x1),    float(y1), float(width)};
    }
};

// The host shares this struct.
struct Circle {
    float x, y, radius, coverage;
};

// What the host reads, from pinned memory. The records follow it.
// The host shares this struct.
struct Report {
    u32 edges, bestVotes, count, unused;

    DEVICE Line* lines() { return reinterpret_cast<Line*>(this + 1); }
};

// Returns a key's place in sorted order. The whole warp counts.
DEVICE u32 rankAmong(const u64* keys, u32 count, u64 key) {
    constexpr u32 kInFlight = 16;
    u32 smaller = 0;
    keys += laneIndex();
    for (int left = count - laneIndex(); left > 0; left -= kInFlight * kWarp) {
#pragma unroll
        for (int k = 0; k < int(kInFlight * kWarp); k += kWarp)
            smaller += (k < left ? keys[k] : key) < key;
        keys += kInFlight * kWarp;
    }
    return warpSum(smaller);
}

// Sorts by counting: a warp owns a record, and writes it to its place if that is among the wanted.
// A field from each lane crosses the bus as one write.
template <class Record>
DEVICE void reportInOrder(const u64* keys, const Record* records, u32 count, u32 wanted,
                          Report* report) {
    constexpr u32 kFields = sizeof(Record) / sizeof(u32);
    for (u32 i = globalThread() / kWarp; i < count; i += globalThreads() / kWarp) {
        const u32 rank = rankAmong(keys, count, keys[i]);
        if (rank < wanted && laneIndex() < kFields)
            reinterpret_cast<u32*>(report + 1)[rank * kFields + laneIndex()] =
                reinterpret_cast<const u32*>(records + i)[laneIndex()];
    }
}
