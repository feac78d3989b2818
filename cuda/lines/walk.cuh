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
    int turn;          // It is from the walk's direction, or from its opposite.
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

    DEVICE Near near(const Edge* edges, const Track& track, int step) const {
        Near found = {{}, step, track.at(step)};
#pragma unroll
        for (int i = 0; i < 3; i++) found.edges[i] = edgeAt(edges, step, found.row(i));
        return found;
    }

    // Picks the nearest free edge that runs along the walk, within a band of the track.
    DEVICE Hit pick(const Near& found, const Track& track, int band = kPixel,
                    bool isSigned = false) const {
        const auto& [near, step, across] = found;
        const int slope = track.slope.rounded();
        Hit best = {};
        int least = (band * stretch >> 8) + 1;
#pragma unroll
        for (int i = 0; i < 3; i++) {
            int turn = near[i].direction() - direction;
            turn += turn < -kQuarterTurn       ? kDirections
                    : turn >= 3 * kQuarterTurn ? -kDirections
                                               : 0;
            const bool isReversed = turn >= kQuarterTurn;
            if (isReversed) turn -= kHalfTurn;
            const int offset =
                near[i].alongX() == isSteep ? near[i].offset() : -(slope * near[i].offset() >> 8);
            const int row = found.row(i), away = row * kPixel + offset - across;
            const bool isFree = near[i].bits && !(near[i].bits & taken);
            if (isFree && abs(turn) <= kAligned && !(isReversed && isSigned) && abs(away) < least) {
                best = {near[i], pixelAt(step, row), row, across + away, away, turn, isReversed};
                least = abs(away);
            }
        }
        return best;
    }

    // Calls visit(near) for each step. The block shares them out, and each warp gets whole words of
    // 32, so the steps at the ends may lie outside the range.
    template <class Visit>
    DEVICE void forEachStep(const Edge* edges, const Track& track, int first, int stop,
                            Visit visit) const {
        const int lane = laneIndex(), stride = blockDim.x;
        if (first >= stop) return;
        int word = first / 32 * 32 + threadIdx.x - lane;
        Near next = near(edges, track, min(word + lane, stop - 1));
        for (; word < stop; word += stride) {
            // The next loads are under way while this step is looked at.
            Near here = next;
            next = near(edges, track, min(word + stride + lane, stop - 1));
            here.step = word + lane;
            if (here.step < first || here.step >= stop)
                here.edges[0] = here.edges[1] = here.edges[2] = {0};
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
