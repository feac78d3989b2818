// Gray conversion and the Sobel filters. Images are 8-bit gray or RGB, at any address and
// pitch. blockIdx.z is the image of a batch. Inputs lie `strideImage` bytes apart, and outputs are
// packed.
#include "common/column.cuh"
#include "common/layout.cuh"
#include "common/strips.cuh"
#include "common/taps.cuh"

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

// The 3x3 kernels. A block is one warp, which owns a strip of `stripRows` rows.

enum class Filter { Gradients, Magnitude, Classic, Edges };

// Applies the filter to one gradient. The result's low bits hold the output value.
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

// Returns 255 in the bytes of the pixels x to x + 15 that are in neither the first nor the last
// column.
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
    const int x = stripColumn();
    const int top = blockIdx.y * stripRows, bottom = min(top + stripRows, height);
    const Luma luma = F == Filter::Classic ? channelMean() : bt601();
    const Words<4> inner = innerColumns(x, width);
    const Widener widen(x, width);
    const StripReader<Channels> fetch(image, pitch, width, height);

    const Fetched<Channels> first = fetch(top - 1), second = fetch(top);
    Fetched<Channels> next = fetch(top + 1);
    Row above = widen(luma.of(first.pixels())), level = widen(luma.of(second.pixels()));
#pragma unroll 1
    for (int y = top; y < bottom; y++) {
        const Row below = widen(luma.of(next.pixels()));
        if (y + 1 < bottom) next = fetch(y + 2);
        const RowGradients g = RowGradients::of(above, level, below);
        float gx[kChunk], gy[kChunk];
#pragma unroll
        for (int i = 0; i < kHalfChunk; i++) {
            gx[i] = __low2float(g.x[i]), gx[i + kHalfChunk] = __high2float(g.x[i]);
            gy[i] = __low2float(g.y[i]), gy[i + kHalfChunk] = __high2float(g.y[i]);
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

// Stores the first `count` of four values, in one access if their place allows it.
template <class T>
DEVICE void storeQuad(T* at, const int (&values)[kQuad], int count) {
    if (count < kQuad || reinterpret_cast<u64>(at) % (kQuad * sizeof(T))) {
#pragma unroll
        for (int i = 0; i < kQuad; i++)
            if (i < count) at[i] = values[i];
    } else if constexpr (sizeof(T) == 2) {
        *reinterpret_cast<uint2*>(at) = make_uint2(__byte_perm(values[0], values[1], 0x5410),
                                                   __byte_perm(values[2], values[3], 0x5410));
    } else {
        *reinterpret_cast<uint4*>(at) = make_uint4(values[0], values[1], values[2], values[3]);
    }
}

// Writes the gradients of a gray image, for any aperture and either border. A block is one warp.
// Launch: (w / kSliderColumns, h / stripRows, n) of 32.
// Needs: nwh int16 in each of `outX` and `outY`; int32 for an aperture of 7.
KERNEL __launch_bounds__(kWarp)
    sizedGradients(const u8* __restrict__ gray, i64 strideImage, i64 pitch, u8* outX, u8* outY,
                   i32 width, i32 height, i32 stripRows, i32 aperture, u32 reflects) {
    const int x = sliderColumn(), top = blockIdx.y * stripRows;
    const int bottom = min(top + stripRows, height);
    Slider slider(gray + blockIdx.z * strideImage, pitch, 1, width, height, aperture, reflects,
                  top);
    for (int y = top; y < bottom; y++) {
        const QuadGradients g = slider.next();
        if (!isInnerLane()) continue;
        const i64 at = (i64(blockIdx.z) * height + y) * width + x;
        if (aperture == 7) {
            storeQuad(reinterpret_cast<i32*>(outX) + at, g.x, width - x);
            storeQuad(reinterpret_cast<i32*>(outY) + at, g.y, width - x);
        } else {
            storeQuad(reinterpret_cast<i16*>(outX) + at, g.x, width - x);
            storeQuad(reinterpret_cast<i16*>(outY) + at, g.y, width - x);
        }
    }
}

// Writes hypot(gx, gy) / 4 of the luma in the picture's own units, for any type. A thread owns a
// pixel. Beside a NaN the result is NaN.
// Launch: (w / 128, h, n) of 128.
// Needs: elements aligned to their size; nwh floats out.
KERNEL exactMagnitude(const u8* source, ImageLayout image, float* magnitude) {
    const int x = globalThread(), y = blockIdx.y;
    if (x >= image.width) return;
    double at[3][3];
#pragma unroll
    for (int i = 0; i < 9; i++) {
        const u8* pixel = image.pixel(source, blockIdx.z, clamp(x + i % 3 - 1, 0, image.width - 1),
                                      clamp(y + i / 3 - 1, 0, image.height - 1));
        auto part = [&](u32 channel, double weight) {
            const u8* element = pixel + channel * image.strideChannel;
            return __dmul_rn(elementAt(element, image.kind, image.size), weight / 32768);
        };
        at[i / 3][i % 3] =
            image.channels == 1 ? part(0, 32768) : part(0, 9798) + part(1, 19235) + part(2, 3735);
    }
    const double gx = (at[0][2] - at[0][0]) + 2 * (at[1][2] - at[1][0]) + (at[2][2] - at[2][0]);
    const double gy = (at[2][0] - at[0][0]) + 2 * (at[2][1] - at[0][1]) + (at[2][2] - at[0][2]);
    const double strength = sqrt(__dmul_rn(gx, gx) + __dmul_rn(gy, gy)) / 4;
    magnitude[(u64(blockIdx.z) * image.height + y) * image.width + x] =
        float(isnan(at[1][1]) ? at[1][1] : strength);
}
