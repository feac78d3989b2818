// Resampling an image of any type by an affine map, with Catmull-Rom weights. Strides are in bytes.
#pragma once

#include "../common/column.cuh"
#include "../common/layout.cuh"
#include "../common/samples.cuh"

constexpr int kPlaceBits = 32, kPhaseBits = 8;  // A place has 32 bits of fraction, and 8 count.
// In one bit, the rarer value is a thin stroke if it has this few of the 16 pixels around a place.
constexpr int kThinStrokePixels = 4;

// The paper's colour is that of the sample of median brightness, since paper covers most of a page,
// in a negative too. A thread owns a sample.
// Launch: 1 of kSampleThreads.
// Needs: a double out for each channel.
KERNEL __launch_bounds__(kSampleThreads)
    findPaper(const u8* source, ImageLayout image, double* paper) {
    __shared__ double brightness[kSampleThreads];
    const u8* pixel = source + sampleRow(image.height) * image.strideY +
                      sampleColumn(image.width) * image.strideX;
    double mine = 0;
    for (u32 c = 0; c < min(image.channels, 3u); c++)
        mine += elementAt(pixel + c * image.strideChannel, image.kind, image.size);
    brightness[threadIdx.x] = mine = isnan(mine) ? 0 : mine;
    __syncthreads();
    u32 darker = 0;
    for (u32 i = 0; i < kSampleThreads; i++)
        darker += brightness[i] < mine || (brightness[i] == mine && i < threadIdx.x);
    if (darker != kSampleThreads / 2) return;
    for (u32 c = 0; c < image.channels; c++)
        paper[c] = elementAt(pixel + c * image.strideChannel, image.kind, image.size);
}

// The four pixels around a place on one axis.
struct Cubic {
    int first, phase;
    double weights[4];

    DEVICE explicit Cubic(i64 place) {
        const i64 rounded =
            (place + (1ll << (kPlaceBits - kPhaseBits - 1))) >> (kPlaceBits - kPhaseBits);
        first = int(rounded >> kPhaseBits) - 1, phase = int(rounded & 255);
        const int f = phase, ff = f * f, fff = ff * f;
        const int scaled[] = {-fff + 512 * ff - 65536 * f, 3 * fff - 1280 * ff + (1 << 25),
                              -3 * fff + 1024 * ff + 65536 * f, fff - 256 * ff};
#pragma unroll
        for (int i = 0; i < 4; i++) weights[i] = scaled[i] * 0x1p-25;
    }

    // Returns the weighted sum. It multiplies and adds apart, as NumPy does.
    DEVICE double of(const double (&values)[4]) const {
        double sum = 0;
#pragma unroll
        for (int i = 0; i < 4; i++) sum += __dmul_rn(weights[i], values[i]);
        return sum;
    }
};

// One channel's 4 x 4 pixels.
struct Patch {
    double at[4][4];

    DEVICE double interpolated(const Cubic& x, const Cubic& y) const {
        return y.of({x.of(at[0]), x.of(at[1]), x.of(at[2]), x.of(at[3])});
    }

    // Clips a value to the patch's own. The weights overshoot, which would leave the range of the
    // type or of the picture.
    DEVICE double withinItsValues(double value) const {
        double low = at[0][0], high = low;
#pragma unroll
        for (int i = 1; i < 16; i++) {
            const double other = at[i / 4][i % 4];
            low = other < low ? other : low, high = other > high ? other : high;
        }
        return value < low ? low : value > high ? high : value;
    }

    // Brings a value back to one bit. A threshold alone would wipe out dots, and break hairlines.
    // So a thin stroke is all within half a diagonal of its pixels, and the joints between diagonal
    // neighbours.
    DEVICE bool asBit(double value, const Cubic& x, const Cubic& y) const {
        int set = 0;
#pragma unroll
        for (int i = 0; i < 16; i++) set += at[i / 4][i % 4] != 0;
        if (min(set, 16 - set) > kThinStrokePixels) return value > 0.5;
        const double ink = set <= kThinStrokePixels;
        bool isInk = false;
#pragma unroll
        for (int i = 0; i < 4; i++) {
            const int dx = x.phase - i % 2 * 256, dy = y.phase - i / 2 * 256;
            const bool reaches =
                dx * dx + dy * dy <= 256 * 256 / 2 || at[2 - i / 2][2 - i % 2] == ink;
            isInk |= at[1 + i / 2][1 + i % 2] == ink && reaches;
        }
        return isInk == bool(ink);
    }
};

// The result's pixel (x, y) comes from (originX + x xPerX + y xPerY, and so on) in the source, with
// kPlaceBits of fraction.
// The host shares this struct.
struct Turn {
    i32 outHeight, outWidth;
    i64 originX, originY, xPerX, xPerY, yPerX, yPerY;
};

// A thread owns a pixel of the result. Outside the source lies paper. Colours count by their alpha.
// Launch: (outWidth / 32, outHeight / 4) of (32, 4).
// Needs: elements aligned to their size; a packed result of the same type; a double of paper for
// each channel.
KERNEL __launch_bounds__(128)
    turnPixels(const u8* __restrict__ source, ImageLayout image, Turn turn,
               const double* __restrict__ paper, u8* __restrict__ out) {
    const int column = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column >= turn.outWidth || row >= turn.outHeight) return;
    const Cubic x(turn.originX + column * turn.xPerX + row * turn.xPerY);
    const Cubic y(turn.originY + column * turn.yPerX + row * turn.yPerY);
    auto patchOf = [&](u32 channel) {
        Patch patch;
        const u8* corner = source + y.first * image.strideY + x.first * image.strideX +
                           channel * image.strideChannel;
        withType(image.kind, image.size, [&](auto zero) {
#pragma unroll
            for (int i = 0; i < 16; i++) {
                const bool inside = u32(x.first + i % 4) < u32(image.width) &&
                                    u32(y.first + i / 4) < u32(image.height);
                const auto* element = reinterpret_cast<const decltype(zero)*>(
                    corner + i / 4 * image.strideY + i % 4 * image.strideX);
                patch.at[i / 4][i % 4] = inside ? toDouble(*element) : paper[channel];
            }
        });
        return patch;
    };

    Patch alpha = {};
    double cover = 0;
#pragma unroll 1
    for (int channel = image.channels - 1; channel >= 0; channel--) {
        Patch patch = patchOf(channel);
        if (image.kind == 'b')
#pragma unroll
            for (int i = 0; i < 16; i++) patch.at[i / 4][i % 4] = patch.at[i / 4][i % 4] != 0;
        double value = patch.interpolated(x, y);
        if (channel == 3) {
            alpha = patch, cover = value;
        } else if (cover > 0) {
            Patch weighted;
#pragma unroll
            for (int i = 0; i < 16; i++)
                weighted.at[i / 4][i % 4] = patch.at[i / 4][i % 4] * alpha.at[i / 4][i % 4];
            value = weighted.interpolated(x, y) / cover;
        }
        value = image.kind == 'b' ? patch.asBit(value, x, y)
                                  : patch.withinItsValues(image.kind == 'f' ? value : rint(value));
        if (x.phase + y.phase == 0) value = patch.at[1][1];
        withType(image.kind, image.size, [&](auto zero) {
            reinterpret_cast<decltype(zero)*>(
                out)[(i64(row) * turn.outWidth + column) * image.channels + channel] =
                decltype(zero)(value);
        });
    }
}
