// Gray conversion and the 3x3 Sobel filters. Images are 8-bit gray or RGB, at any address and
// pitch.
#include "luma.cuh"

// A thread converts the 16 pixels of one aligned chunk of output row blockIdx.y.
// `weights` is 0 for BT.601, 1 for BT.709 and 2 for the mean.
KERNEL toGray(const u8* __restrict__ rgb, i64 pitch, u8* __restrict__ gray, i32 width,
              u32 weights) {
    const Luma luma = weights == 0 ? bt601() : weights == 1 ? bt709() : channelMean();
    u8* row = gray + u64(blockIdx.y) * width;
    const int x = int(globalThread()) * kChunk - misalignment(row);
    if (x >= width) return;
    const Words<12> pixels = fetchPixels<3>(rgb + blockIdx.y * pitch, x, width).pixels();
    storeChunk(row, x, width, luma.of(pixels).at);
}

// The Sobel kernels. A warp owns a strip of 480 columns and `stripRows` rows, and walks down it
// with three rows in registers, so each pixel is loaded about once. A lane owns 16 columns. Lanes 0
// and 31 write nothing: they load the columns beside the strip, and pass them on by shuffle. The
// sums are in floats, where they are exact, because a GPU has twice the float units.

constexpr int kStripColumns = (kWarp - 2) * kChunk;
constexpr int kSobelThreads = 128;

enum class Filter { Gradients, Magnitude, Classic, Edges };

// A lane's 16 pixels and one on each side, each as 32768 + its value. The 32768 cancels out.
struct Row {
    float at[kChunk + 2];
};

DEVICE float byteAsFloat(u32 word, int byte) {
    return __uint_as_float(__byte_perm(word, 0x47000000, 0x7404 | byte << 4));
}

DEVICE Row widen(const Words<4>& gray) {
    Row row;
    row.at[0] = byteAsFloat(__shfl_up_sync(kAllLanes, gray.at[3], 1), 3);
#pragma unroll
    for (int i = 0; i < kChunk; i++) row.at[i + 1] = byteAsFloat(gray.at[i / 4], i % 4);
    row.at[kChunk + 1] = byteAsFloat(__shfl_down_sync(kAllLanes, gray.at[0], 1), 0);
    return row;
}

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
    const int top = (blockIdx.y * (kSobelThreads / kWarp) + warpIndex()) * stripRows;
    const int bottom = min(top + stripRows, height);
    if (top >= height) return;
    const Luma luma = F == Filter::Classic ? channelMean() : bt601();
    const Words<4> inner = innerColumns(x, width);
    auto fetch = [&](int y) {
        return fetchPixels<Channels>(image + clamp(y, 0, height - 1) * pitch, x, width);
    };

    const Fetched<Channels> first = fetch(top - 1), second = fetch(top);
    Fetched<Channels> next = fetch(top + 1);
    Row above = widen(luma.of(first.pixels())), level = widen(luma.of(second.pixels()));
#pragma unroll(F == Filter::Magnitude && Channels == 1 ? 2 : 1)
    for (int y = top; y < bottom; y++) {
        const Row below = widen(luma.of(next.pixels()));
        if (y + 1 < bottom) next = fetch(y + 2);
        Row smooth, rise;
#pragma unroll
        for (int i = 0; i < kChunk + 2; i++) {
            smooth.at[i] = fmaf(level.at[i], 2, above.at[i] + below.at[i]);
            rise.at[i] = below.at[i] - above.at[i];
        }
        float gx[kChunk], gy[kChunk];
#pragma unroll
        for (int i = 0; i < kChunk; i++) {
            gx[i] = smooth.at[i + 2] - smooth.at[i];
            gy[i] = fmaf(rise.at[i + 1], 2, rise.at[i] + rise.at[i + 2]);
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

// Gradients writes int16 gx to `out` and gy to `outY`. Only Edges reads `limit`.
#define SOBEL_KERNEL(name, filter, channels)                                                      \
    KERNEL __launch_bounds__(kSobelThreads)                                                       \
        name(const u8* image, i64 pitch, u8* out, u8* outY, i32 width, i32 height, i32 stripRows, \
             float limit) {                                                                       \
        filterStrip<filter, channels>(image, pitch, out, outY, width, height, stripRows, limit);  \
    }

SOBEL_KERNEL(gradientsOfGray, Filter::Gradients, 1)
SOBEL_KERNEL(gradientsOfRgb, Filter::Gradients, 3)
SOBEL_KERNEL(magnitudeOfGray, Filter::Magnitude, 1)
SOBEL_KERNEL(magnitudeOfRgb, Filter::Magnitude, 3)
SOBEL_KERNEL(classicOfGray, Filter::Classic, 1)
SOBEL_KERNEL(classicOfRgb, Filter::Classic, 3)
SOBEL_KERNEL(edgesOfGray, Filter::Edges, 1)
SOBEL_KERNEL(edgesOfRgb, Filter::Edges, 3)
