// turnPixels for 8-bit gray and RGB, in integers.
//
// A weight has 14 bits of fraction. The sum along a row is rounded to 8 bits of fraction, so that
// the sum of the four rows fits in 32 bits.
#pragma once

#include "turn.cuh"

constexpr int kWeightBits = 14, kRowDroppedBits = 6;
constexpr int kTurnRows = 8;  // A thread makes this many pixels, one below another.

struct ByteCubic {
    int first, weights[4];

    DEVICE explicit ByteCubic(i64 place) {
        constexpr int kDropped = 25 - kWeightBits, kHalf = 1 << (kDropped - 1);
        const int rounded = int((place + (1 << 23)) >> (kPlaceBits - kPhaseBits));
        const int f = rounded & 255, ff = f * f, fff = ff * f;
        first = (rounded >> kPhaseBits) - 1;
        weights[0] = (-fff + 512 * ff - 65536 * f + kHalf) >> kDropped;
        weights[2] = (-3 * fff + 1024 * ff + 65536 * f + kHalf) >> kDropped;
        weights[3] = (fff - 256 * ff + kHalf) >> kDropped;
        weights[1] = (1 << kWeightBits) - weights[0] - weights[2] - weights[3];
    }
};

// Each word holds the four pixels of one row. The result stays within their values.
DEVICE u8 interpolatedByte(const u32 (&rows)[4], const ByteCubic& x, const ByteCubic& y) {
    constexpr int kFraction = 2 * kWeightBits - kRowDroppedBits;
    const int leftWeights = __byte_perm(x.weights[0], x.weights[1], 0x5410);
    const int rightWeights = __byte_perm(x.weights[2], x.weights[3], 0x5410);
    int sum = 1 << (kFraction - 1);
    u32 lows = ~0u, highs = 0;
#pragma unroll
    for (int i = 0; i < 4; i++) {
        const int centred = rows[i] ^ 0x80808080;  // With signed weights, dp2a takes signed bytes.
        const int left = __dp2a_lo(leftWeights, centred, 1 << (kRowDroppedBits - 1));
        sum += y.weights[i] * (__dp2a_hi(rightWeights, centred, left) >> kRowDroppedBits);
        // The high byte decides between halves, so no mask is needed for the odd pixels.
        const u32 evenPixels = rows[i] << 8;
        lows = __vimin3_u16x2(lows, rows[i], evenPixels);
        highs = __vimax3_u16x2(highs, rows[i], evenPixels);
    }
    const int low = min(lows, lows << 16) >> 24, high = max(highs, highs << 16) >> 24;
    return clamp((sum >> kFraction) + 128, low, high);
}

// Two aligned words hold four bytes at any address.
DEVICE u32 fourBytesAt(const u8* at) {
    const u32 offset = reinterpret_cast<u64>(at) % 4;
    const u32* words = reinterpret_cast<const u32*>(at - offset);
    return __funnelshift_r(words[0], words[1], 8 * offset);
}

// A thread owns kTurnRows pixels of one column of the result. Outside the source lies paper.
// Launch: (outWidth / 128, outHeight / kTurnRows) of 128.
// Needs: bytes with no alpha; a packed result; a double of paper for each channel.
KERNEL __launch_bounds__(128) turnBytes(const u8* __restrict__ source, ImageLayout image, Turn turn,
                                        const double* __restrict__ paper, u8* __restrict__ out) {
    const int column = globalThread(), top = blockIdx.y * kTurnRows;
    if (column >= turn.outWidth) return;
    i64 placeX = turn.originX + column * turn.xPerX + top * turn.xPerY;
    i64 placeY = turn.originY + column * turn.yPerX + top * turn.yPerY;
    const int width = image.width, height = image.height;
#pragma unroll 1
    for (int row = top; row < min(top + kTurnRows, turn.outHeight); row++) {
        const ByteCubic x(placeX), y(placeY);
        placeX += turn.xPerY, placeY += turn.yPerY;
        const u8* corner = source + y.first * image.strideY + x.first * image.strideX;
        u8* pixel = out + (i64(row) * turn.outWidth + column) * image.channels;
        // The margins keep even the aligned words inside the rows.
        const bool isInside =
            x.first >= 3 && x.first + 8 <= width && y.first >= 0 && y.first + 4 <= height;
        u32 rows[4] = {};
        if (isInside && image.strideX == 1 && image.channels == 1) {
#pragma unroll
            for (int i = 0; i < 4; i++) rows[i] = fourBytesAt(corner + i * image.strideY);
            *pixel = interpolatedByte(rows, x, y);
            continue;
        }
#pragma unroll 1
        for (u32 channel = 0; channel < image.channels; channel++, corner += image.strideChannel) {
            const u32 outside = paper[channel];
#pragma unroll 1
            for (int right = 0; right < 4; right++) {
                const u8* at = corner + right * image.strideX;
                const bool isInColumn = u32(x.first + right) < u32(width);
#pragma unroll
                for (int i = 0; i < 4; i++, at += image.strideY) {
                    const bool isThere = isInColumn && u32(y.first + i) < u32(height);
                    rows[i] = __funnelshift_r(rows[i], isThere ? *at : outside, 8);
                }
            }
            pixel[channel] = interpolatedByte(rows, x, y);
        }
    }
}
