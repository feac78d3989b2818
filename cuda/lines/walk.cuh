// Walking along a line. A walk takes one step for each column, or for each row if it is steep.
#pragma once

#include "../common/exact.cuh"
#include "settings.cuh"

constexpr int kAligned = 72;  // An edge runs along a walk if it is within 18 degrees of it.

// At step centre + u, a track lies across at place + slope u + bow u^2, in parts of kPixel.
struct Track {
    i32 centre;
    Exact place, slope, bow;

    DEVICE Exact exactlyAt(Exact u) const { return (bow * u + slope) * u + place; }
    DEVICE int at(int step) const {
        return clamp(exactlyAt(step - centre).rounded(), -(1 << 30), 1 << 30);
    }
};

// The three pixels across a step that are nearest to a track.
struct Near {
    Edge edges[3];
    int step, across;

    DEVICE int row(int i) const { return ((across + kPixel / 2) >> 8) - 1 + i; }
};

struct Hit {
    Edge edge;  // It is 0 for a miss.
    int pixel, row;
    int across, away;  // They are in parts of kPixel: from the border, and from the track.
    int turn;          // It is from the walk's direction or its opposite, whichever is nearer.
    bool isReversed;

    DEVICE explicit operator bool() const { return edge.bits; }
};

struct Walk {
    i32 direction;
    i32 stretch;  // The length of a step, in parts of kPixel.
    i32 shrink;   // Its inverse, in parts of 65536.
    i32 length, breadth, stepStride, rowStride;
    u32 taken;  // An edge with this bit is not free.
    bool isSteep;
    bool lightIsAhead;  // An edge with the walk's direction is lighter in the later rows.

    DEVICE int pixelAt(int step, int row) const { return step * stepStride + row * rowStride; }

    DEVICE Edge edgeAt(const Edge* edges, int step, int row) const {
        return u32(row) < u32(breadth) ? edges[pixelAt(step, row)] : Edge{0};
    }

    // Loads the pixels across a step. One before `first`, or from `stop` on, has no edges.
    DEVICE Near near(const Edge* edges, const Track& track, int step, int first, int stop) const {
        Near found = {{}, step, track.at(step)};
        const u32 rows = step >= first && step < stop ? breadth : 0;
#pragma unroll
        for (int i = 0; i < 3; i++)
            if (u32(found.row(i)) < rows) found.edges[i] = edges[pixelAt(step, found.row(i))];
        return found;
    }

    // Returns how far an edge is turned from the walk's direction, up to half a turn.
    DEVICE int turnOf(Edge edge) const {
        const int turn = abs(edge.direction() - direction);
        return min(turn, kDirections - turn);
    }

    // Picks the nearest free edge that runs along the walk, within a band of the track. It has no
    // branch, so that the work on the three pixels overlaps.
    DEVICE Hit pick(const Near& found, const Track& track, int band = kPixel,
                    bool isSigned = false) const {
        const int slope = track.slope.rounded();
        const int leastReversed = isSigned ? kDirections : kHalfTurn - kAligned;
        Hit best = {};
        int least = (band * stretch >> 8) + 1;
#pragma unroll
        for (int i = 0; i < 3; i++) {
            const Edge edge = found.edges[i];
            const int turn = turnOf(edge), row = found.row(i);
            // An edge that was placed along the other axis moves across by the track's slope.
            const int shift = (edge.alongX() == isSteep ? -kPixel : slope) * edge.offset() >> 8;
            const int away = row * kPixel - shift - found.across;
            const bool isFree = (edge.bits != 0) & ((edge.bits & taken) == 0);
            const bool isAligned = (turn <= kAligned) | (turn >= leastReversed);
            if (isFree & isAligned & (abs(away) < least))
                best.edge = edge, best.row = row, best.away = away, least = abs(away);
        }
        const int turn = turnOf(best.edge);
        best.pixel = pixelAt(found.step, best.row), best.across = found.across + best.away;
        best.turn = min(turn, kHalfTurn - turn), best.isReversed = turn > kQuarterTurn;
        return best;
    }

    // Calls visit(near) for each step. The block shares them out, and each warp gets whole words of
    // 32, so the steps at the ends may lie outside the range.
    template <class Visit>
    DEVICE void forEachStep(const Edge* edges, const Track& track, int first, int stop,
                            Visit visit) const {
        const int lane = laneIndex(), stride = blockDim.x;
        int word = first / 32 * 32 + threadIdx.x - lane;
        if (word >= stop) return;
        Near next = near(edges, track, word + lane, first, stop);
        for (; word < stop; word += stride) {
            // The next loads are under way while this step is looked at.
            const Near here = next;
            next = near(edges, track, word + stride + lane, first, stop);
            visit(here);
        }
    }

    // Returns how far a hit lies from its track, at right angles to that.
    DEVICE int distanceOf(int away) const { return abs(away) * shrink >> 16; }
};

// Returns about 256 exp(-misfit / 256).
DEVICE int falloff(int misfit) {
    const int left = max(768 - misfit, 0) / 3;
    return left * left * left >> 16;
}
