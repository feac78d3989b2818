// A bit for each edge, sorted by direction, so that a walk reads 32 pixels beside it in one word.
//
// There is a plane for each of eight sectors of the half turn. It marks the edges that can run
// along a line whose normal is in that sector. A plane has words of 32 rows for flat lines, and
// then words of 32 columns for steep ones. Either way the next word is a step along the line, so
// the loads of a warp are adjacent.
#pragma once

#include "edges.cuh"

// An edge runs along a line if its direction is this near, in quarter degrees.
constexpr int kAligned = 48;
constexpr int kSectors = 8, kSector = kHalfTurn / kSectors;

DEVICE int wordsOfOneWay(int width, int height) {
    return (width + 31) / 32 * ((height + 31) / 32) * 32;
}

// A block owns 32 x 32 pixels, a warp one sector of them, and a lane a column.
// Launch: (w / 32, h / 32) of 32 x kSectors.
// Needs: 2 x kSectors x 32 words for each block.
KERNEL __launch_bounds__(kWarp* kSectors) markEdges(const Gradient* __restrict__ edgeMap, i32 width,
                                                    i32 height, u32* __restrict__ marks) {
    __shared__ u8 sectors[kWarp][kWarp];  // a bit for each that the pixel is in
    const int x = blockIdx.x * kWarp + laneIndex(), top = blockIdx.y * kWarp;
#pragma unroll
    for (int row = warpIndex(); row < int(kWarp); row += kSectors) {
        const Gradient edge =
            x < width && top + row < height ? edgeMap[(top + row) * width + x] : Gradient{0};
        const int first = (edge.direction() + kHalfTurn - kAligned) / kSector,
                  last = (edge.direction() + kHalfTurn + kAligned) / kSector;
        const u32 bits = ((2 << (last - first)) - 1) << first % kSectors;
        sectors[row][laneIndex()] = edge.counts() ? bits | bits >> kSectors : 0;
    }
    __syncthreads();
    u32 ofColumn = 0, ofRow = 0;
#pragma unroll 8
    for (u32 row = 0; row < kWarp; row++) {
        const u32 isMarked = sectors[row][laneIndex()] >> warpIndex() & 1,
                  across = __ballot_sync(kAllLanes, isMarked);
        ofColumn |= isMarked << row;
        if (row == laneIndex()) ofRow = across;
    }
    const int y = top + laneIndex(), words = wordsOfOneWay(width, height);
    marks += 2 * words * warpIndex();
    if (x < width) marks[blockIdx.y * width + x] = ofColumn;
    if (y < height) marks[words + blockIdx.x * height + y] = ofRow;
}
