// The standard transform, from a mask to a list of edges.
// In a batch, each kernel's last grid dimension is the image, and each image has its own buffers.
#pragma once

#include "../common/bytes.cuh"
#include "peaks.cuh"

constexpr u32 kTileSide = 32;
constexpr u32 kCompactThreads = 256;
constexpr u32 kCompactColumns = kCompactThreads / kWarp * kTileSide;
static_assert(kTileSide == kWarp, "a lane owns a row of a tile");
static_assert(sizeof(Tally) % sizeof(uint4) == 0, "a tally is cleared in fours");
static_assert(kMaxSide <= 1 << 16, "a point packs y and x into a word");

// Returns one bit for each byte that is not zero.
DEVICE u32 nonzeroBits(const Words<4>& chunk) {
    u32 bits = 0;
#pragma unroll
    for (int i = 0; i < 4; i++) bits |= nonzeroBytes(chunk.at[i]) * 0x00204081 >> 28 << 4 * i;
    return bits;
}

// Clears a buffer, with all the threads of one image.
DEVICE void clearQuads(uint4* quads, u32 count) {
    const u32 first = blockIdx.y * globalThreads() + globalThread();
    for (u32 i = first; i < count; i += gridDim.y * globalThreads())
        quads[i] = make_uint4(0, 0, 0, 0);
}

// Lists the edges as y << 16 | x, tile by tile, and clears the tally and the accumulator.
// A block owns 8 tiles of 32 x 32 pixels in a row; once they are bits, a warp owns a tile and a
// lane a row of it. Voting needs this order: see castVotes.
// Launch: ((w + 15) / kCompactColumns, h / kTileSide, n) of kCompactThreads.
// Needs: for each image, a count of 0; room for wh points; a tally; an accumulator of
// [angles][span], in `cellQuads` fours.
KERNEL __launch_bounds__(kCompactThreads)
    compactEdges(const u8* __restrict__ mask, i64 strideImage, i64 pitch, i32 width, i32 height,
                 u32* points, u32* counts, Tally* tally, uint4* accumulator, u32 cellQuads) {
    constexpr u32 kTiles = kCompactThreads / kWarp, kChunks = kTiles * kTileSide / kChunk;
    constexpr u32 kRowsAtOnce = kCompactThreads / kChunks, kPasses = kTileSide / kRowsAtOnce;
    const u64 image = blockIdx.z;
    mask += image * strideImage, points += image * u32(width * height);
    tally += image, accumulator += image * cellQuads;
    __shared__ u16 bits[kTileSide][kChunks + 2];
    const int left = blockIdx.x * kTiles * kTileSide, top = blockIdx.y * kTileSide;
    const int chunk = threadIdx.x % kChunks, firstRow = threadIdx.x / kChunks;

    // Loads are aligned, so a row's bits start up to 15 pixels early.
    Words<4> chunks[kPasses];
#pragma unroll
    for (u32 pass = 0; pass < kPasses; pass++) {
        const int y = top + firstRow + pass * kRowsAtOnce;
        const u8* row = mask + y * pitch;
        chunks[pass] =
            loadChunk(row, left + chunk * kChunk - misalignment(row), y < height ? width : 0);
    }
    clearQuads(accumulator, cellQuads);
    clearQuads(reinterpret_cast<uint4*>(tally), sizeof(Tally) / sizeof(uint4));
#pragma unroll
    for (u32 pass = 0; pass < kPasses; pass++)
        bits[firstRow + pass * kRowsAtOnce][chunk] = nonzeroBits(chunks[pass]);
    __syncthreads();

    u32 edges = bits[laneIndex()][2 * warpIndex()] | u32(bits[laneIndex()][2 * warpIndex() + 1])
                                                         << 16;
    const int y = top + laneIndex();
    const u32 origin = (y << 16) + left + warpIndex() * kTileSide - misalignment(mask + y * pitch);
    u32* point = points + blockAppend(&counts[image], __popc(edges));
    for (; edges; edges &= edges - 1) *point++ = origin + __ffs(edges) - 1;
}
