// countNonZero, in one launch. The result has 64 bits and goes straight to pinned memory.
// blockIdx.y is the array of a batch. Each has its own `progress` and `total`.
#include "common/bytes.cuh"
#include "common/elements.cuh"

constexpr u32 kCountThreads = 512;
constexpr int kChunksPerLane = 4;
constexpr i64 kPieceBytes = kWarp * kChunksPerLane * kChunk;
static_assert(kCountThreads % kWarp == 0, "finishCount sums whole warps");

// One atomic for each block adds its count, above, and takes a ticket, in the low 16 bits. The last
// block so holds the total with no fence. It leaves `progress` at zero for the next launch.
// `repeats` is how often a broadcast repeats each element.
DEVICE void finishCount(u64 count, u64 repeats, u64* progress, u64* total) {
    __shared__ u64 ofWarp[kCountThreads / kWarp];
    count = warpSum(count);
    if (laneIndex() == 0) ofWarp[warpIndex()] = count;
    __syncthreads();
    if (threadIdx.x != 0) return;
    for (u32 warp = 1; warp < kCountThreads / kWarp; warp++) count += ofWarp[warp];
    if (gridDim.x == 1) {
        total[blockIdx.y] = count * repeats;
        return;
    }
    progress += blockIdx.y, total += blockIdx.y;
    const u64 before = atomicAdd(progress, count << 16 | 1);
    if ((before & 0xffff) == gridDim.x - 1)
        *total = ((before >> 16) + count) * repeats, *progress = 0;
}

// Counts a chunk's elements that are not zero. `sign` holds the sign bits of the floats in a word,
// which do not count.
template <int Size>
DEVICE u32 countChunk(const Words<4>& chunk, u32 sign) {
    u32 count = 0;
#pragma unroll
    for (int i = 0; i < 4; i++) {
        const u32 word = chunk.at[i] & ~sign;
        if (Size == 1) count |= nonzeroBytes(chunk.at[i]) >> i;
        if (Size == 2) count |= ((((word & 0x7fff7fff) + 0x7fff7fff) | word) & 0x80008000) >> i;
        if (Size == 4) count += word != 0;
        if (Size == 8 && i % 2) count += (word | chunk.at[i & 2]) != 0;
    }
    return Size <= 2 ? __popc(count) : count;
}

// Counts in rows of packed elements. A warp takes a piece of 2 kB at a time, four aligned loads for
// each lane.
template <int Size>
DEVICE void countRows(const u8* __restrict__ data, i64 pitch, i64 rowBytes, u32 piecesPerRow,
                      u32 pieces, u32 sign, u64 repeats, u64* progress, u64* total) {
    u64 count = 0;
    for (u32 piece = globalThread() / kWarp; piece < pieces; piece += globalThreads() / kWarp) {
        const u8* row = data + piece / piecesPerRow * pitch;
        const i64 first = piece % piecesPerRow * kPieceBytes - misalignment(row);
        const i64 mine = first + laneIndex() * kChunk;
        Words<4> chunks[kChunksPerLane];
        if (first >= 0 && first + kPieceBytes <= rowBytes) {
#pragma unroll
            for (int i = 0; i < kChunksPerLane; i++)
                setChunk(chunks[i], 0, reinterpret_cast<const uint4*>(row + mine)[i * kWarp]);
        } else {
#pragma unroll
            for (int i = 0; i < kChunksPerLane; i++)
                chunks[i] = loadChunk(row, mine + i * kWarp * kChunk, rowBytes);
        }
        u32 inPiece = 0;
#pragma unroll
        for (int i = 0; i < kChunksPerLane; i++) inPiece += countChunk<Size>(chunks[i], sign);
        count += inPiece;
    }
    finishCount(count, repeats, progress, total);
}

#define COUNT_KERNEL(name, size)                                                                \
    KERNEL __launch_bounds__(kCountThreads)                                                     \
        name(const u8* data, i64 strideArray, i64 pitch, i64 rowBytes, u32 piecesPerRow,        \
             u32 pieces, u32 sign, u64 repeats, u64* progress, u64* total) {                    \
        countRows<size>(data + blockIdx.y * strideArray, pitch, rowBytes, piecesPerRow, pieces, \
                        sign, repeats, progress, total);                                        \
    }

// These count in rows of packed elements of 8 to 64 bits.
// Launch: (full / n, n) of kCountThreads; under 65,536 blocks for each array.
// Needs: `progress` at 0, as it leaves it, unless an array has one block; piecesPerRow = (rowBytes
// + 15) / kPieceBytes.
COUNT_KERNEL(countRows8, 1)
COUNT_KERNEL(countRows16, 2)
COUNT_KERNEL(countRows32, 4)
COUNT_KERNEL(countRows64, 8)

// The host shares this struct.
struct Axis {
    i64 length, stride;
};

// Counts in any other layout. A thread owns an element at a time. The axes run from the fastest.
// Launch: (full / n, n) of kCountThreads; under 65,536 blocks for each array.
// Needs: `progress` at 0, as it leaves it, unless an array has one block; an Axis for each
// dimension, and one at least.
KERNEL __launch_bounds__(kCountThreads)
    countStrided(const u8* data, i64 strideArray, const Axis* axes, u32 axisCount, u64 elements,
                 u32 size, u32 isFloat, u64 repeats, u64* progress, u64* total) {
    u64 count = 0;
    for (u64 i = globalThread(); i < elements; i += globalThreads()) {
        const u8* element = data + blockIdx.y * strideArray;
        u64 rest = i;
        for (u32 a = 0; a + 1 < axisCount; rest /= axes[a++].length)
            element += rest % axes[a].length * axes[a].stride;
        count += isNonzero(element + rest * axes[axisCount - 1].stride, size, isFloat);
    }
    finishCount(count, repeats, progress, total);
}
