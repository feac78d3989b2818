// The pyramid of the 8-bit paths: its levels, their stored costs, and the order of a sweep.
#pragma once

#include "labels.cuh"

constexpr int kStereoThreads = 128;

struct Level {
    int width, height, labels;

    DEVICE bool isInterior(int x, int y) const {
        return u32(x - 1) < u32(max(width - 2, 0)) && u32(y - 1) < u32(max(height - 2, 0));
    }

    DEVICE Level parent() const { return {(width + 1) / 2, (height + 1) / 2, labels}; }

    // Stored costs are two chunks of 16 bytes for each lane. The two colours of a row lie apart.
    DEVICE u64 costChunk(int x, int y, const Team& team) const {
        return u64((2 * y + (x & 1)) * ((width + 1) / 2) + (x >> 1)) * 2 * team.used + team.rank;
    }
};

struct StoredCosts {
    const uint4* chunks;

    DEVICE Pairs at(const Level& level, int x, int y, const Team& team) const {
        const uint4* chunk = chunks + level.costChunk(x, y, team);
        Pairs costs;
        setChunk(costs, 0, chunk[0]), setChunk(costs, 1, chunk[team.used]);
        return costs;
    }
};

// A team owns a parent, and sums the costs of its children.
template <class Costs>
DEVICE void sumCosts(Costs costs, Level children, uint4* sums) {
    const Team team = Team::of(children.labels);
    const int x = team.index(), y = blockIdx.y;
    if (2 * x >= children.width || team.rank >= team.used) return;
    Pairs total = {};
#pragma unroll
    for (int i = 0; i < 4; i++)
        if (2 * x + i % 2 < children.width && 2 * y + i / 2 < children.height)
            add(total, costs.at(children, 2 * x + i % 2, 2 * y + i / 2, team));
    uint4* chunk = sums + children.parent().costChunk(x, y, team);
    chunk[0] = make_uint4(total.at[0], total.at[1], total.at[2], total.at[3]);
    chunk[team.used] = make_uint4(total.at[4], total.at[5], total.at[6], total.at[7]);
}

// Launch: (t x (w / 2) / kStereoThreads, h / 2) of kStereoThreads, or more of fewer.
// Needs: a buffer for the costs of the parents.
KERNEL __launch_bounds__(kStereoThreads)
    sumStoredCosts(const uint4* costs, i32 width, i32 height, i32 labels, uint4* sums) {
    waitForPreviousKernel();
    sumCosts(StoredCosts{costs}, {width, height, labels}, sums);
}

// A team's pixel in a sweep over one colour of the checkerboard: those with (x + y) % 2 == parity.
// `backwards` takes the rows from the bottom, where the last sweep ended and the cache holds them.
struct Place {
    int x, y;
    bool isActive;  // inside the border, in a lane that holds labels

    DEVICE static Place inSweep(const Level& level, const Team& team, u32 parity, bool backwards) {
        const int marginX = level.width > 2, marginY = level.height > 2;
        const int y = marginY + (backwards ? gridDim.y - 1 - blockIdx.y : blockIdx.y);
        const int x = 2 * team.index() + ((y + parity) & 1);
        return {x, y, x >= marginX && x < level.width - marginX && team.rank < team.used};
    }
};
