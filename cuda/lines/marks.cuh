// A bit for each edge, sorted by direction, so that a walk reads 32 pixels beside it in one word.
//
// There is a plane for each of eight sectors of the half turn. It marks the edges that can run
// along a line whose normal is in that sector. A plane has words of 32 rows for flat lines, and
// then words of 32 columns for steep ones. Either way the next word is a step along the line, so
// the loads of a warp are adjacent.
#pragma once

#include "../common/crests.cuh"

// An edge runs along a line if its direction is this near, in quarter degrees.
constexpr int kAligned = 48;
constexpr int kSectors = 8, kSector = kHalfTurn / kSectors;

DEVICE int wordsOfOneWay(int width, int height) {
    return (width + 31) / 32 * ((height + 31) / 32) * 32;
}

static_assert(kGradientThreads == kSectors * kWarp, "a warp clears and stores one sector");

// The marks of a block's 32 x 32 pixels, in shared memory. A barrier must lie between the steps.
struct TileMarks {
    u32 ofColumn[kSectors][kWarp], ofRow[kSectors][kWarp];

    DEVICE void clear() {
        ofColumn[warpIndex()][laneIndex()] = ofRow[warpIndex()][laneIndex()] = 0;
    }

    DEVICE void add(int column, int row, int direction) {
        const int last = (direction + kHalfTurn + kAligned) / kSector;
        for (int sector = (direction + kHalfTurn - kAligned) / kSector; sector <= last; sector++) {
            atomicOr(&ofColumn[sector % kSectors][column], 1u << row);
            atomicOr(&ofRow[sector % kSectors][row], 1u << column);
        }
    }

    DEVICE void store(u32* marks, int width, int height) const {
        const int x = blockIdx.x * kWarp + laneIndex(), y = blockIdx.y * kWarp + laneIndex();
        const int words = wordsOfOneWay(width, height);
        marks += 2 * words * warpIndex();
        if (x < width) marks[blockIdx.y * width + x] = ofColumn[warpIndex()][laneIndex()];
        if (y < height) marks[words + blockIdx.x * height + y] = ofRow[warpIndex()][laneIndex()];
    }
};
