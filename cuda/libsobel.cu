// Gray conversion and the 3x3 Sobel filters. Images are 8-bit gray or RGB, at any address and
// pitch. blockIdx.z is the image of a batch. Inputs lie `strideImage` bytes apart, and outputs are
// packed.
#include <cuda_fp16.h>

#include "common/luma.cuh"

// A thread converts the 16 pixels of one aligned chunk of output row blockIdx.y.
// `weights` is 0 for BT.601, 1 for BT.709 and 2 for the mean.
// Launch: ((w + 15) / 2048, h, n) of 128.
// Needs: nwh bytes out.
KERNEL toGray(const u8* __restrict__ rgb, i64 strideImage, i64 pitch, u8* __restrict__ gray,
              i32 width, u32 weights) {
    const Luma luma = weights == 0 ? bt601() : weights == 1 ? bt709() : channelMean();
    u8* row = gray + (u64(blockIdx.z) * gridDim.y + blockIdx.y) * width;
    const int x = int(globalThread()) * kChunk - misalignment(row);
    if (x >= width) return;
    const Words<12> pixels =
        fetchWithinRow<3>(rgb + blockIdx.z * strideImage + blockIdx.y * pitch, x, width).pixels();
    storeChunk(row, x, width, luma.of(pixels).at);
}

// The Sobel kernels. A block is one warp, which owns a strip of 480 columns and `stripRows` rows,
// and walks down it with three rows in registers, so each pixel is loaded about once. A lane owns
// 16 columns. Lanes 0 and 31 write nothing: they load the columns beside the strip, and pass them
// on by shuffle. The sums are in pairs of halves, which are exact up to 2048 and halve the
// registers, so that enough warps fit to cover the loads.

constexpr int kStripColumns = (kWarp - 2) * kChunk;

enum class Filter { Gradients, Magnitude, Classic, Edges };

constexpr int kHalfChunk = kChunk / 2;

// A lane's 16 pixels and one on each side. Pair i holds pixels i - 1 and i + 7.
struct Row {
    __half2 at[kHalfChunk + 2];
};

// Two of a word's bytes as halves. Under 0x64, a byte reads as 1024 + its value.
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

// The low bits of the result hold the output value.
template <Filter F>
DEVICE u32 respond(float gx, float gy, float limit) {
    if (F == Filter::Edges) return fabsf(gx) + fabsf(gy) > limit ? 255 : 0;
    if (F == Filter::Classic)
        return gx + gy > 60 ? __float_as_uint(fminf(gx + gy, 255) + kRounder) : 0;
    // gx² + gy² is even, so adding 1 moves it off every tie, and too little to cross one.
    const float length = roughSqrt(fminf(fmaf(gx, gx, fmaf(gy, gy, 1)), 1020 * 1020));
    return __float_as_uint(fmaf(length, 0.25f, kRounder));
}

// Writes each inner lane's words at `start`. In an unaligned row, a lane writes the aligned chunks
// that begin in the lane before it.
template <int N>
DEVICE void storeStripRow(u8* row, int start, int rowBytes, Words<N> words) {
    const int early = misalignment(row);
    if (early != 0) {
        Words<N + 4> joined;
#pragma unroll
        for (int i = 0; i < 4; i++)
            joined.at[i] = __shfl_up_sync(kAllLanes, words.at[N - 4 + i], 1);
#pragma unroll
        for (int i = 0; i < N; i++) joined.at[4 + i] = words.at[i];
        words = skipBytes(joined, kChunk - early);
    }
    if (laneIndex() == 0 || laneIndex() == kWarp - 1) return;
#pragma unroll
    for (int i = 0; i < N / 4; i++)
        storeChunk(row, start - early + i * kChunk, rowBytes, words.at + 4 * i);
}

DEVICE Words<8> packShorts(const float (&values)[kChunk]) {
    Words<8> words;
#pragma unroll
    for (int i = 0; i < 8; i++)
        words.at[i] = __byte_perm(__float_as_uint(values[2 * i] + kRounder),
                                  __float_as_uint(values[2 * i + 1] + kRounder), 0x5410);
    return words;
}

// 255 in the bytes of the pixels x to x + 15 that are in neither the first nor the last column.
DEVICE Words<4> innerColumns(int x, int width) {
    Words<4> mask = {};
#pragma unroll
    for (int i = 0; i < kChunk; i++)
        if (x + i > 0 && x + i < width - 1) mask.at[i / 4] |= 255u << i % 4 * 8;
    return mask;
}

template <Filter F, int Channels>
DEVICE void filterStrip(const u8* __restrict__ image, i64 pitch, u8* __restrict__ out,
                        u8* __restrict__ outY, int width, int height, int stripRows, float limit) {
    const int x = blockIdx.x * kStripColumns + (int(laneIndex()) - 1) * kChunk;
    const int top = blockIdx.y * stripRows, bottom = min(top + stripRows, height);
    const Luma luma = F == Filter::Classic ? channelMean() : bt601();
    const Words<4> inner = innerColumns(x, width);
    const Widener widen(x, width);
    // Loads from an inner row may run on into its neighbours, which saves testing for its ends.
    const u32 innerRows = pitch >= 64 || pitch <= -64 ? max(height - 2, 0) : 0;
    const int loadX = clamp(x, 0, (width - 1) / kChunk * kChunk);
    auto fetch = [&](int y) {
        if (u32(y - 1) < innerRows) return fetchChunks<Channels>(image + y * pitch, loadX);
        return fetchWithinRow<Channels>(image + clamp(y, 0, height - 1) * pitch, loadX, width);
    };

    const Fetched<Channels> first = fetch(top - 1), second = fetch(top);
    Fetched<Channels> next = fetch(top + 1);
    Row above = widen(luma.of(first.pixels())), level = widen(luma.of(second.pixels()));
#pragma unroll 1
    for (int y = top; y < bottom; y++) {
        const Row below = widen(luma.of(next.pixels()));
        if (y + 1 < bottom) next = fetch(y + 2);
        Row smooth, rise;
#pragma unroll
        for (int i = 0; i < kHalfChunk + 2; i++) {
            smooth.at[i] = smoothed(above.at[i], level.at[i], below.at[i]);
            rise.at[i] = __hsub2(below.at[i], above.at[i]);
        }
        float gx[kChunk], gy[kChunk];
#pragma unroll
        for (int i = 0; i < kHalfChunk; i++) {
            const __half2 across = __hsub2(smooth.at[i + 2], smooth.at[i]);
            const __half2 down = smoothed(rise.at[i], rise.at[i + 1], rise.at[i + 2]);
            gx[i] = __low2float(across), gx[i + kHalfChunk] = __high2float(across);
            gy[i] = __low2float(down), gy[i + kHalfChunk] = __high2float(down);
        }
        above = level, level = below;

        if constexpr (F == Filter::Gradients) {
            storeStripRow(out + 2 * y * width, 2 * x, 2 * width, packShorts(gx));
            storeStripRow(outY + 2 * y * width, 2 * x, 2 * width, packShorts(gy));
        } else {
            auto at = [&](int i) { return respond<F>(gx[i], gy[i], limit); };
            Words<4> words;
#pragma unroll
            for (int i = 0; i < 4; i++) {
                words.at[i] = packBytes(at(4 * i), at(4 * i + 1), at(4 * i + 2), at(4 * i + 3));
                if (F != Filter::Magnitude)
                    words.at[i] &= y > 0 && y < height - 1 ? inner.at[i] : 0;
            }
            storeStripRow(out + y * width, x, width, words);
        }
    }
}

#define SOBEL_KERNEL(name, filter, channels)                                            \
    KERNEL __launch_bounds__(kWarp)                                                     \
        name(const u8* image, i64 strideImage, i64 pitch, u8* out, u8* outY, i32 width, \
             i32 height, i32 stripRows, float limit) {                                  \
        const u64 before = u64(blockIdx.z) * (width * height);                          \
        const bool isWide = filter == Filter::Gradients;                                \
        filterStrip<filter, channels>(                                                  \
            image + blockIdx.z * strideImage, pitch, out + (before << isWide),          \
            isWide ? outY + 2 * before : nullptr, width, height, stripRows, limit);     \
    }

// Launch: ((w + 15) / kStripColumns, h / stripRows, n) of 32.
// Needs: nwh bytes out; for gradients, nwh int16 in each of `out` and `outY`. Only edges reads
// `limit`, which is 2040 x the threshold. Any stripRows is right, and 2 to 12 are fastest.
SOBEL_KERNEL(gradientsOfGray, Filter::Gradients, 1)
SOBEL_KERNEL(gradientsOfRgb, Filter::Gradients, 3)
SOBEL_KERNEL(magnitudeOfGray, Filter::Magnitude, 1)
SOBEL_KERNEL(magnitudeOfRgb, Filter::Magnitude, 3)
SOBEL_KERNEL(classicOfGray, Filter::Classic, 1)
SOBEL_KERNEL(classicOfRgb, Filter::Classic, 3)
SOBEL_KERNEL(edgesOfGray, Filter::Edges, 1)
SOBEL_KERNEL(edgesOfRgb, Filter::Edges, 3)
