// Before and after belief propagation: smoothing, matching features, and the left-right check.
// A thread owns a pixel, and blockIdx.y is its row.
#pragma once

#include "../common/common.cuh"

// A feature is a pixel's 24 census bits, below its gray value.
constexpr u32 kCensusBits = 0xffffff;
constexpr int kMaxDisparities = 512;
// The right view's rows of features start with copies of their first, so x - d needs no clamp.
constexpr int kRightPadding = kMaxDisparities;

// The taps sum to 256. The two passes round once, at the end.
// Launch: (w / 128, h) of 128.
// Needs: 2 x radius + 1 taps; wh values out.
KERNEL smoothAcross(const u8* gray, i64 pitch, i32 width, const i32* taps, i32 radius,
                    u16* across) {
    const int x = globalThread(), y = blockIdx.y;
    if (x >= width) return;
    int total = 0;
    for (int i = -radius; i <= radius; i++)
        total += taps[radius + i] * gray[y * pitch + clamp(x + i, 0, width - 1)];
    across[y * width + x] = total;
}

// Launch: (w / 128, h) of 128.
// Needs: the same taps; wh bytes out.
KERNEL smoothDown(const u16* across, i32 width, i32 height, const i32* taps, i32 radius,
                  u8* smooth) {
    const int x = globalThread(), y = blockIdx.y;
    if (x >= width) return;
    int total = 32768;
    for (int i = -radius; i <= radius; i++)
        total += taps[radius + i] * across[clamp(y + i, 0, height - 1) * width + x];
    smooth[y * width + x] = total >> 16;
}

DEVICE u32 featureAt(const u8* gray, i64 pitch, int width, int height, int x, int y, bool census) {
    const u32 centre = gray[y * pitch + x];
    u32 code = 0;
    if (census) {
        for (int dy = -2; dy <= 2; dy++) {
            const u8* row = gray + clamp(y + dy, 0, height - 1) * pitch;
            for (int dx = -2; dx <= 2; dx++)
                if (dx || dy) code = code << 1 | (row[clamp(x + dx, 0, width - 1)] < centre);
        }
    }
    return centre << 24 | code;
}

// blockIdx.z is 0 for the left view and 1 for the right, whose rows have `rightPitch` features and
// also go to `rightGray` as bytes. `mirrored` flips both views, to solve for the other one.
// Launch: (rightPitch / 128, h, 2) of 128.
// Needs: wh left features; h rows of the right ones, of kRightPadding + w + 4 or more, a multiple
// of 4.
KERNEL describeViews(const u8* left, i64 leftPitch, const u8* right, i64 pitch, i32 width,
                     i32 height, u32 census, u32 mirrored, u32 rightPitch, u32* leftFeatures,
                     u32* rightFeatures, u8* rightGray) {
    const int i = globalThread(), y = blockIdx.y;
    if (blockIdx.z == 0 && i < width) {
        const int x = mirrored ? width - 1 - i : i;
        leftFeatures[y * width + i] = featureAt(left, leftPitch, width, height, x, y, census);
    } else if (blockIdx.z == 1 && u32(i) < rightPitch) {
        const int x = clamp(i - kRightPadding, 0, width - 1);
        const u32 feature =
            featureAt(right, pitch, width, height, mirrored ? width - 1 - x : x, y, census);
        rightFeatures[y * rightPitch + i] = feature, rightGray[y * rightPitch + i] = feature >> 24;
    }
}

// NaN where the pixel's match is outside the right view, or disagrees by more than 1.
// Launch: (w / 128, h) of 128.
// Needs: wh values in each.
KERNEL crossCheck(float* disparity, const float* mirroredRight, i32 width) {
    const int x = globalThread(), y = blockIdx.y;
    if (x >= width) return;
    const float mine = disparity[y * width + x];
    const int match = x - __float2int_rn(mine);
    if (match < 0 || fabsf(mine - mirroredRight[y * width + width - 1 - match]) > 1)
        disparity[y * width + x] = NAN;
}

// The lowest point of the parabola through a label's belief and its neighbours'.
DEVICE float interpolated(int label, float before, float at, float after) {
    const float fall = before - at, rise = after - at;
    return label + __fdiv_rn(fall - rise, 2 * (fall + rise));
}
