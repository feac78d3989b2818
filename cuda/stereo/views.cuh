// Before belief propagation: smoothing, the features that are matched, and the ties between pixels.
// A thread owns a pixel, and blockIdx.y is its row.
#pragma once

#include "../common/common.cuh"

// A feature is a pixel's 24 census bits, below its gradient + 128. The classic one is a gray value.
constexpr u32 kCensusBits = 0xffffff;
constexpr int kMaxDisparities = 512;
// The right view's rows of features start with copies of their first, so x - d needs no clamp.
constexpr int kRightPadding = kMaxDisparities;

// Neighbours of one gray have the full tie. Each level of contrast takes 1 from it, up to a limit.
constexpr int kFullTie = 40, kMostContrast = 30;
constexpr u32 kJumpUnit = 256;

// An image whose border replicates.
template <class T>
struct Plane {
    const T* values;
    i64 pitch;  // in elements
    int width, height;
    int stepX = 1;

    DEVICE T at(int x, int y) const {
        return values[clamp(y, 0, height - 1) * pitch + clamp(x, 0, width - 1) * stepX];
    }

    // Returns the sum of the magnitudes in a square.
    template <int Radius>
    DEVICE int boxSum(int x, int y) const {
        int total = 0;
#pragma unroll
        for (int dy = -Radius; dy <= Radius; dy++)
#pragma unroll
            for (int dx = -Radius; dx <= Radius; dx++) total += abs(int(at(x + dx, y + dy)));
        return total;
    }

    // Returns the pixel (x, y) of the image at half the size.
    DEVICE int halvedAt(int x, int y) const {
        x *= 2, y *= 2;
        return (at(x, y) + at(x + 1, y) + at(x, y + 1) + at(x + 1, y + 1) + 2) >> 2;
    }
};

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

// Launch: (w / 2 / 128, h / 2) of 128.
// Needs: bytes out for half the size, rounded up.
KERNEL halveView(const u8* gray, i64 pitch, i32 width, i32 height, u8* halved) {
    const int x = globalThread(), y = blockIdx.y, halfWidth = (width + 1) / 2;
    if (x < halfWidth)
        halved[y * halfWidth + x] = Plane<u8>{gray, pitch, width, height}.halvedAt(x, y);
}

DEVICE u32 featureAt(const Plane<u8>& gray, int x, int y, bool guided) {
    const u32 centre = gray.at(x, y);
    if (!guided) return centre << 24;
    u32 census = 0;
    int gradient = 0;
#pragma unroll
    for (int dy = -2; dy <= 2; dy++) {
#pragma unroll
        for (int dx = -2; dx <= 2; dx++) {
            const u32 neighbour = gray.at(x + dx, y + dy);
            if (dx || dy) census = census << 1 | (neighbour < centre);
            if (abs(dx) == 1) gradient += dx * (2 - abs(dy)) * int(neighbour);
        }
    }
    return u32(clamp(gradient, -127, 127) + 128) << 24 | census;
}

// The host shares this struct.
struct ViewSettings {
    i64 leftPitch, pitch;  // of the two gray views
    i32 width, height, minDisparity;
    u32 guided, mirrored, rightPitch;
};

// blockIdx.z is 0 for the left view and 1 for the right, which moves right by `minDisparity`. Its
// rows have `rightPitch` features, whose top bytes also go to `rightGray` unless that is null.
// `mirrored` flips both views, to solve for the other one.
// Launch: (rightPitch / 128, h, 2) of 128.
// Needs: wh left features; h rows of the right ones, of kRightPadding + w + 4 or more, a multiple
// of 4.
KERNEL describeViews(const u8* left, const u8* right, ViewSettings views, u32* leftFeatures,
                     u32* rightFeatures, u8* rightGray) {
    const int i = globalThread(), y = blockIdx.y, width = views.width, height = views.height;
    if (blockIdx.z == 0 && i < width) {
        const int x = views.mirrored ? width - 1 - i : i;
        leftFeatures[y * width + i] =
            featureAt({left, views.leftPitch, width, height}, x, y, views.guided);
    } else if (blockIdx.z == 1 && u32(i) < views.rightPitch) {
        const int x = clamp(i - kRightPadding - views.minDisparity, 0, width - 1);
        const u32 feature = featureAt({right, views.pitch, width, height},
                                      views.mirrored ? width - 1 - x : x, y, views.guided);
        rightFeatures[y * views.rightPitch + i] = feature;
        if (rightGray) rightGray[y * views.rightPitch + i] = feature >> 24;
    }
}

// Sides are up, down, left and right; side ^ 1 is the opposite one.
DEVICE int stepX(int side) {
    return (side == 3) - (side == 2);
}

DEVICE int stepY(int side) {
    return (side == 1) - (side == 0);
}

// What it costs a pixel to differ from its neighbours: a byte for each side.
struct alignas(8) Penalties {
    u32 steps;  // for each label of difference
    u32 jumps;  // at most
};

// A full tie costs `step` across, and half that up and down. A jump costs jump / kJumpUnit steps
// across. This also makes the next level's guide, unless `halved` is null.
// Launch: (w / 128, h) of 128.
// Needs: a `strideX` of 1, or -1 to mirror; wh Penalties; step x jump / kJumpUnit of 255 at most.
KERNEL measureTies(const u8* guide, i64 pitch, i32 strideX, i32 width, i32 height, u32 step,
                   u32 jump, Penalties* penalties, u8* halved) {
    waitForPreviousKernel();
    const int x = globalThread(), y = blockIdx.y;
    if (x >= width) return;
    const Plane<u8> gray = {guide, pitch, width, height, strideX};
    Penalties mine = {};
#pragma unroll
    for (int side = 0; side < 4; side++) {
        const int contrast = abs(gray.at(x + stepX(side), y + stepY(side)) - gray.at(x, y));
        const u32 tie = kFullTie - min(contrast, kMostContrast);
        const u32 across = max(1u, (tie * step + kFullTie / 2) / kFullTie);
        mine.steps |= max(1u, across >> abs(stepY(side))) << 8 * side;
        mine.jumps |= (across * jump + kJumpUnit / 2) / kJumpUnit << 8 * side;
    }
    penalties[y * width + x] = mine;
    if (halved && x % 2 == 0 && y % 2 == 0)
        halved[y / 2 * ((width + 1) / 2) + x / 2] = gray.halvedAt(x / 2, y / 2);
}

// Returns the lowest point of the parabola through a label's belief and its neighbours'.
DEVICE float interpolated(int label, float before, float at, float after) {
    const float fall = before - at, rise = after - at;
    return label + __fdiv_rn(fall - rise, 2 * (fall + rise));
}

// That point lies above label - 0.5, and at most at label + 0.5.
DEVICE int wholeLabel(float label) {
    return int(ceilf(label - 0.5f));
}
