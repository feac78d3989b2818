// RGB to gray in exact integers: (red * R + green * G + blue * B + bias) / divisor.
#pragma once

#include "bytes.cuh"

struct Luma {
    u32 redGreen, blue, bias, reciprocal;

    DEVICE constexpr Luma(u32 red, u32 green, u32 blue, u32 bias, u32 divisor)
        : redGreen(red | green << 16),
          blue(blue),
          bias(bias),
          reciprocal(u32(((1ull << 32) + divisor - 1) / divisor)) {}

    // R, G and B are the low three bytes.
    DEVICE u32 of(u32 rgb) const {
        return __umulhi(__dp2a_hi(blue, rgb, __dp2a_lo(redGreen, rgb, bias)), reciprocal);
    }

    DEVICE u32 of(const u8* rgb) const { return of(rgb[0] | rgb[1] << 8 | rgb[2] << 16); }

    DEVICE Words<4> of(const Words<12>& rgb) const {
        Words<4> gray;
#pragma unroll
        for (int i = 0; i < 4; i++) {
            const u32 a = rgb.at[3 * i], b = rgb.at[3 * i + 1], c = rgb.at[3 * i + 2];
            gray.at[i] = packBytes(of(a), of(__funnelshift_r(a, b, 24)),
                                   of(__funnelshift_r(b, c, 16)), of(c >> 8));
        }
        return gray;
    }

    DEVICE Words<4> of(const Words<4>& gray) const { return gray; }
};

// These are OpenCV's fixed-point weights.
DEVICE Luma bt601() {
    return {9798, 19235, 3735, 16384, 32768};
}

DEVICE Luma bt709() {
    return {1063, 3576, 361, 2500, 5000};
}

DEVICE Luma channelMean() {
    return {1, 1, 1, 0, 3};
}
