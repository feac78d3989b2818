// Reading the edges beside a line. It lies at v = (start + slope * t) / kOne, where t is its longer
// axis. A step is one t.
#pragma once

#include "edges.cuh"

constexpr int kOne = 1 << 20;
constexpr int kEitherPolarity = 0, kNoHit = 1 << 29;

struct Track {
    i64 start;
    int slope;
};

// The length of one step along the track.
DEVICE double stretchOf(Track track) {
    const double slope = double(track.slope) / kOne;
    return sqrt(1 + slope * slope);
}

// Reads the edges beside one track.
struct Walker {
    const Edge* __restrict__ edgeMap;
    const u32* __restrict__ allMarks;
    const Tables* tables;
    bool steep;
    int length, breadth, strideT, strideV;
    Track track;
    int normal, firstMark;

    DEVICE void follow(Track next) {
        track = next;
        const int along = -(track.slope >> 6), across = kOne >> 6;
        normal = steep ? directionOf(across, along, tables) : directionOf(along, across, tables);
        firstMark = (2 * (normal / kSector % kSectors) + steep) * wordsOfOneWay(length, breadth);
    }

    DEVICE int centreAt(int t) const { return int((track.start + i64(track.slope) * t) >> 12); }

    // The pixel `rows` beside the track, which must be in the image.
    DEVICE Edge load(int t, int rows) const {
        return edgeMap[t * strideT + (((centreAt(t) + kPixel / 2) >> 8) + rows) * strideV];
    }

    // A bit for each of up to 32 rows, `from` to `to`, that has an edge of about this direction.
    DEVICE u32 occupied(int t, int from, int to) const {
        const int first = ((centreAt(t) + kPixel / 2) >> 8) + from;
        auto word = [&](int number) {
            return u32(number) < u32(breadth + 31) / 32 ? allMarks[firstMark + number * length + t]
                                                        : 0;
        };
        return __funnelshift_r(word(first >> 5), word((first >> 5) + 1), first) &
               ~0u >> (31 - (to - from));
    }

    // 1 or -1 for an edge that runs along the track, by which side is lighter; otherwise 0.
    DEVICE int polarityOf(Edge edge) const {
        const int apart = abs(edge.direction() - normal), turn = min(apart, kDirections - apart);
        return turn <= kAligned ? 1 : turn >= kHalfTurn - kAligned ? -1 : 0;
    }

    DEVICE int distanceOf(Edge edge, int t, int rows) const {
        const int centre = centreAt(t), v = ((centre + kPixel / 2) >> 8) + rows;
        const int offset =
            edge.alongX() == steep ? edge.offset() : -edge.offset() * track.slope >> 20;
        return v * kPixel + offset - centre;
    }

    DEVICE static int reachOf(int band) { return (band + kPixel) >> 8; }

    // False only where `probe` would find nothing. It takes no branch, so that loads can overlap.
    DEVICE bool mayHit(int t, int reach) const {
        const int first = clamp(((centreAt(t) + kPixel / 2) >> 8) - reach, 0, breadth - 1);
        const u32 at = firstMark + (first >> 5) * length + t;
        const u32 rows = __funnelshift_r(allMarks[at], allMarks[at + length], first);
        return (rows << max(31 - 2 * reach, 0) != 0) | (reach > 15);
    }

    // The distance to the nearest edge within the band, or kNoHit.
    DEVICE int probe(int t, int band, int polarity) const {
        constexpr int kAtOnce = 32;
        const int reach = reachOf(band);
        int nearest = 2 * kNoHit + 1;
        for (int from = -reach; from <= reach; from += kAtOnce) {
            for (u32 rest = occupied(t, from, min(from + kAtOnce - 1, reach)); rest;
                 rest &= rest - 1) {
                const int rows = from + __ffs(rest) - 1;
                const Edge edge = load(t, rows);
                const int sign = polarityOf(edge), distance = distanceOf(edge, t, rows);
                if (sign != 0 && sign != -polarity && abs(distance) <= band)
                    nearest = min(nearest, 2 * abs(distance) + (distance > 0));
            }
        }
        return nearest & 1 ? nearest >> 1 : -(nearest >> 1);
    }
};
