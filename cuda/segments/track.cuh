// A track: a line through a seed, and the edges along it.
//
// It is walked along its longer axis t, counted from the seed. It lies at (start + slope x t) /
// kTrackOne on the other axis, v, counted from the seed's pixel.
#pragma once

#include "edges.cuh"

constexpr int kTrackOne = 1 << 16, kSteepestSlope = 3 * kTrackOne / 2;
constexpr int kFarthestStep = 8000;         // It keeps a warp's sums within 32 bits.
constexpr float kAlignedCosine = 0.92388f;  // An edge runs along a track if within 22.5 degrees.

struct Track {
    u32 seed;  // y << 16 | x
    i32 start, slope;
    i16 first, last;  // its steps
    u32 bid;
    i16 isSteep;   // t is y
    i16 polarity;  // 1 if it is lighter where v is greater, or else -1

    DEVICE int seedT() const { return isSteep ? seed >> 16 : seed & 0xffff; }
    DEVICE int seedV() const { return isSteep ? seed & 0xffff : seed >> 16; }
    DEVICE int steps() const { return last - first + 1; }

    // Returns the length of one step.
    DEVICE Exact stretch() const {
        const Exact rise = Exact(slope) * (1.0f / kTrackOne);
        return (rise * rise + 1).root();
    }
};

struct EdgePlane {
    Crest* crests;
    int factor, width, height;

    DEVICE EdgePlane(Crest* map, const SegmentTally* tally, int fullWidth, int fullHeight,
                     int mostFactor)
        : crests(map),
          factor(tally->factor(mostFactor)),
          width(fullWidth / factor),
          height(fullHeight / factor) {}

    DEVICE int placeOf(u32 seed) const { return (seed >> 16) * width + (seed & 0xffff); }
};

struct Hit {
    Crest crest;  // 0 for a miss
    int place;
    int distance;  // from the track along v, in parts of kPixel

    DEVICE explicit operator bool() const { return crest.bits; }
};

// Reads the edges within a band of a track.
struct Probe {
    const EdgePlane& plane;
    const Track& track;
    int band, leastFacing;

    DEVICE Probe(const EdgePlane& plane, const Track& track, Exact stretch, int pixelParts)
        : plane(plane),
          track(track),
          band((stretch * pixelParts).rounded()),
          leastFacing((stretch * (kAlignedCosine * kUnit) * kTrackOne).rounded()) {}

    DEVICE int along(Crest crest) const { return track.isSteep ? crest.y() : crest.x(); }
    DEVICE int across(Crest crest) const { return track.isSteep ? crest.x() : crest.y(); }

    // Returns the nearest edge that counts and has this polarity, among 2 x Reach + 1 pixels at
    // step t.
    template <int Reach, class Counts>
    DEVICE Hit nearest(int t, int polarity, Counts counts) const {
        const int centre = track.start + track.slope * t, middle = (centre + kTrackOne / 2) >> 16;
        const int length = track.isSteep ? plane.height : plane.width;
        const int breadth = track.isSteep ? plane.width : plane.height;
        const int strideT = track.isSteep ? plane.width : 1;
        const int strideV = track.isSteep ? 1 : plane.width;
        // The border has no edges, so clamping finds none.
        const int column = clamp(track.seedT() + t, 0, length - 1) * strideT;
        Hit loaded[2 * Reach + 1], best = {};
#pragma unroll
        for (int i = 0; i <= 2 * Reach; i++) {
            loaded[i].place =
                column + clamp(track.seedV() + middle + i - Reach, 0, breadth - 1) * strideV;
            loaded[i].crest = plane.crests[loaded[i].place];
        }
        int least = band;
#pragma unroll
        for (int i = 0; i <= 2 * Reach; i++) {
            const Crest crest = loaded[i].crest;
            const int offset = crest.alongX() == track.isSteep
                                   ? crest.offset()
                                   : -crest.offset() * track.slope >> 16;
            const int distance = (middle + i - Reach) * kPixel + offset - (centre >> 8);
            const int facing = polarity * (across(crest) * kTrackOne - along(crest) * track.slope);
            if (facing >= leastFacing && abs(distance) < least && counts(crest))
                best = {crest, loaded[i].place, distance}, least = abs(distance);
        }
        return best;
    }

    // Returns an edge that was free when this round began.
    DEVICE Hit freeEdge(int t, int round) const {
        return nearest<1>(t, track.polarity,
                          [&](Crest crest) { return crest.takenBy() - 1 >= u32(round); });
    }
};
