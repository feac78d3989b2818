// What all the steps of the line detector share. pyhough/jobs/lines/plan.py computes the settings.
#pragma once

#include "edges.cuh"

constexpr int kVoteRounds = 2;  // The edges that are left over vote once more.
constexpr int kMostLines = 1 << 15;
constexpr int kLongestWalk = 1 << 14;  // No side has more working pixels.
constexpr int kAnyGap = -1;
constexpr int kClutterShift = 4;  // Clutter is summed in cells of 16 x 16 pixels.

// Lengths are in working pixels.
// The host shares this struct.
struct LineSettings {
    double minLength;
    double tellingLength;  // A clean line of this length is no accident.
    i32 factor, width, height;
    i32 left, top;  // Where the picture lies in the caller's image.
    i32 rhoShift, radii;
    i32 voterSpacing, fewestBackers, fewestHits, maxGap, widestStroke, flankRoom;
    i32 smallFactor, smallWidth, smallHeight, shortestFaint, slopeSteps;  // For faint lines.
    i32 lineRoom;

    // The cells have a border of empty ones, so that every pixel has four around it.
    DEVICE int clutterPitch() const { return (width >> kClutterShift) + 3; }
    DEVICE int clutterCell(int x, int y) const {
        return ((y >> kClutterShift) + 1) * clutterPitch() + (x >> kClutterShift) + 1;
    }
};

// Counters that all blocks add to are kept apart, so that their atomics do not queue together.
struct Counter {
    u32 count, padding[7];
};

struct LineTally {
    EdgeTally edges;
    u32 voterCount, bucketStarts[kBuckets];
    Counter voters[kVoteRounds][kBuckets];
    u32 peaks[kVoteRounds], flanks, lines, sharpLines;
    u32 ridges[kLogBins], scores[kLogBins];
    i32 brightest, darkest;  // The best scores of faint lines of each sign.
};
