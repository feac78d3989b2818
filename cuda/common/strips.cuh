// The 3x3 Sobel operator, for a warp that walks down a strip of 480 columns with three rows in
// registers, so that each pixel is loaded about once. A lane owns 16 columns. Lanes 0 and 31 write
// nothing: they load the columns beside the strip, and pass them on by shuffle. The sums are in
// pairs of halves, which are exact up to 2048 and halve the registers, so that enough warps fit to
// cover the loads.
#pragma once

#include <cuda_fp16.h>

#include "luma.cuh"

constexpr int kStripColumns = (kWarp - 2) * kChunk;
constexpr int kHalfChunk = kChunk / 2;

// A lane's 16 pixels and one on each side. Pair i holds pixels i - 1 and i + 7.
struct Row {
    __half2 at[kHalfChunk + 2];
};

// Returns two of a word's bytes as halves. With 0x64 above it, a byte reads as 1024 + its value.
DEVICE __half2 halvesOf(u32 word, u32 low, u32 high) {
    const u32 bits = __byte_perm(word, 0x64, 0x4040 | high << 8 | low);
    return __hsub2(reinterpret_cast<const __half2&>(bits), __float2half2_rn(1024));
}

DEVICE __half2 smoothed(__half2 before, __half2 at, __half2 after) {
    return __hfma2(at, __float2half2_rn(2), __hadd2(before, after));
}

// Makes a lane's Row from its 16 gray pixels, repeating the image's first and last column.
//
// Where the image ends among a lane's pixels, the byte after the last one takes its value:
//
//     loaded     a b c d | e f ? ? | ? ? ? ? | ? ? ? ?
//     used       a b c d | e f f ? | ? ? ? ? | ? ? ? ?
//
// __byte_perm(previous word, word, selector) does that. Each hex digit of a selector names the
// source of one byte: 0 to 3 in the previous word, and 4 to 7 in this one.
struct Widener {
    static constexpr u32 kKeepEveryByte = 0x7654;
    bool isFirst, isLast;
    u32 selectors[4];

    DEVICE static u32 takeFromTheLeft(u32 byte) { return kKeepEveryByte - (1 << 4 * byte); }

    DEVICE Widener(int x, int width) : isFirst(x == 0), isLast(x + kChunk == width) {
#pragma unroll
        for (int word = 0; word < 4; word++) {
            const u32 pastTheEnd = width - x - 4 * word;
            selectors[word] = pastTheEnd < 4 ? takeFromTheLeft(pastTheEnd) : kKeepEveryByte;
        }
    }

    DEVICE Row operator()(const Words<4>& gray) const {
        const u32 before = __shfl_up_sync(kAllLanes, gray.at[3], 1);
        const u32 after = __shfl_down_sync(kAllLanes, gray.at[0], 1);
        u32 words[4];
#pragma unroll
        for (int i = 0; i < 4; i++)
            words[i] = __byte_perm(gray.at[max(i - 1, 0)], gray.at[i], selectors[i]);
        Row row;
#pragma unroll
        for (int i = 0; i < 4; i++) {
            const u32 mixed = __byte_perm(words[i / 2], words[i / 2 + 2], i % 2 ? 0x7632 : 0x5410);
            row.at[2 * i + 1] = halvesOf(mixed, 0, 2), row.at[2 * i + 2] = halvesOf(mixed, 1, 3);
        }
        row.at[0] = halvesOf(__byte_perm(isFirst ? words[0] << 24 : before, words[1], 0x73), 0, 1);
        row.at[kHalfChunk + 1] =
            halvesOf(__byte_perm(words[2], isLast ? words[3] >> 24 : after, 0x40), 0, 1);
        return row;
    }
};

// Returns the first of a lane's columns, where blockIdx.x is the strip.
DEVICE int stripColumn() {
    return blockIdx.x * kStripColumns + (int(laneIndex()) - 1) * kChunk;
}

// Loads a lane's pixels of any row. Beyond the image, its first and last row repeat.
template <int Channels>
struct StripReader {
    const u8* __restrict__ image;
    i64 pitch;
    int width, height, x;
    u32 innerRows;  // Their loads may run on into the next row, which spares a test.

    DEVICE StripReader(const u8* image, i64 pitch, int width, int height)
        : image(image),
          pitch(pitch),
          width(width),
          height(height),
          x(clamp(stripColumn(), 0, (width - 1) / kChunk * kChunk)),
          innerRows(pitch >= 64 || pitch <= -64 ? max(height - 2, 0) : 0) {}

    DEVICE Fetched<Channels> operator()(int y) const {
        if (u32(y - 1) < innerRows) return fetchChunks<Channels>(image + y * pitch, x);
        return fetchWithinRow<Channels>(image + clamp(y, 0, height - 1) * pitch, x, width);
    }
};

// The gradients of a lane's 16 pixels. Pair i holds pixels i and i + 8.
struct RowGradients {
    __half2 x[kHalfChunk], y[kHalfChunk];

    DEVICE static RowGradients of(const Row& above, const Row& level, const Row& below) {
        Row smooth, rise;
#pragma unroll
        for (int i = 0; i < kHalfChunk + 2; i++) {
            smooth.at[i] = smoothed(above.at[i], level.at[i], below.at[i]);
            rise.at[i] = __hsub2(below.at[i], above.at[i]);
        }
        RowGradients g;
#pragma unroll
        for (int i = 0; i < kHalfChunk; i++) {
            g.x[i] = __hsub2(smooth.at[i + 2], smooth.at[i]);
            g.y[i] = smoothed(rise.at[i], rise.at[i + 1], rise.at[i + 2]);
        }
        return g;
    }
};
