// How far the right view's rows lie below the left one's, as a plane, from matches at half size.
// The sums are integers, so that their order changes nothing.
#pragma once

#include "finish.cuh"

constexpr int kTextureUnit = 256, kRowUnit = 256;
constexpr int kPatch = 8;  // A square of this side shares one estimate.
constexpr int kPlaceUnit = 256, kTrustUnit = 256;

// The offset at the centre, and its change across and down the view, in kRowUnit parts of a row.
struct RowOffset {
    i32 centre, across, down;
};

// The normal equations of the plane's three numbers. The last column is the right-hand side.
struct PlaneSums {
    i64 at[3][4];
};

// Returns a column or a row, from -kPlaceUnit / 2 to kPlaceUnit / 2.
DEVICE int placeOf(int i, int size) {
    return i * kPlaceUnit / size - kPlaceUnit / 2;
}

// Launch: (w / 128, h) of 128.
// Needs: wh bytes out.
KERNEL moveRows(const u8* gray, i64 pitch, i32 width, i32 height, const RowOffset* offset,
                u8* moved) {
    const int x = globalThread(), y = blockIdx.y;
    if (x >= width) return;
    static_assert(kPlaceUnit == 1 << 8 && kRowUnit == 1 << 8, "shifts round down, as NumPy does");
    const int tilt = offset->across * placeOf(x, width) + offset->down * placeOf(y, height);
    const int by = offset->centre + (tilt >> 8), row = y + (by >> 8), part = by & (kRowUnit - 1);
    const Plane<u8> plane = {gray, pitch, width, height};
    const int blend = plane.at(x, row) * (kRowUnit - part) + plane.at(x, row + 1) * part;
    moved[y * width + x] = (blend + kRowUnit / 2) / kRowUnit;
}

// Writes 81 times the difference between the 3x3 mean and the 9x9 mean.
// Launch: (w / 128, h) of 128.
// Needs: wh values out.
KERNEL bandPass(const u8* gray, i32 width, i32 height, i16* band) {
    const int x = globalThread(), y = blockIdx.y;
    const Plane<u8> plane = {gray, width, width, height};
    if (x < width) band[y * width + x] = 9 * plane.boxSum<1>(x, y) - plane.boxSum<4>(x, y);
}

// Divides the band by its mean magnitude nearby plus 2 gray levels, which takes out the contrast.
// Launch: (w / 128, h) of 128.
// Needs: wh values out.
KERNEL evenContrast(const i16* band, i32 width, i32 height, i16* texture) {
    const int x = globalThread(), y = blockIdx.y;
    const Plane<i16> plane = {band, width, width, height};
    if (x >= width) return;
    const int strength = plane.boxSum<4>(x, y) + 2 * 81 * 81;
    texture[y * width + x] = kTextureUnit * 81 * plane.at(x, y) / strength;
}

// A thread owns a patch. It takes a Lucas-Kanade step in x and y, and adds y's to the sums.
// Launch: (w / kPatch / 32, h / kPatch) of 32.
// Needs: the half-size textures, labels and check; zeroed sums.
KERNEL measureRows(const i16* left, const i16* right, const float* labels, const u32* valid,
                   i32 width, i32 height, i32 minDisparity, PlaneSums* sums) {
    const Plane<i16> mine = {left, width, width, height}, theirs = {right, width, width, height};
    const int firstX = globalThread() * kPatch, firstY = blockIdx.y * kPatch;
    i64 xx = 1, xy = 0, yy = 0, xe = 0, ye = 0, ee = 0;  // of the slopes, and the gap e
    int count = 0, matches = 0;
    for (int y = firstY; y < min(firstY + kPatch, height); y++) {
        for (int x = firstX; x < min(firstX + kPatch, width); x++) {
            if (!Validity{valid, width}.at(x, y)) continue;
            const int match = x - int(labels[y * width + x]) - minDisparity;
            const i64 gx = mine.at(x + 1, y) - mine.at(x - 1, y);
            const i64 gy = mine.at(x, y + 1) - mine.at(x, y - 1);
            const i64 e = 2 * (mine.at(x, y) - theirs.at(match, y));
            xx += gx * gx, xy += gx * gy, yy += gy * gy, xe += gx * e, ye += gy * e, ee += e * e;
            count++, matches += match;
        }
    }
    i64 trust = 0, terms[4] = {};
    if (2 * count >= kPatch * kPatch) {
        const double information = yy + 1 - double(xy) * xy / xx, pull = ye - double(xy) * xe / xx;
        const double misfit = ee - double(xe) * xe / xx - pull * pull / information;
        const double floor = 4 * kTextureUnit * kTextureUnit;
        trust = rint(fmin(kTrustUnit * information / (misfit + floor), 65536.0));
        terms[0] = kPlaceUnit, terms[1] = placeOf(matches / count, width);
        terms[2] = placeOf(firstY + kPatch / 2, height);
        terms[3] = rint(2 * kRowUnit * fmin(fmax(pull / information, -2.0), 2.0));
    }
#pragma unroll
    for (int i = 0; i < 12; i++) {
        const i64 total = warpSum(trust * terms[i / 4] * terms[i % 4]);
        if (laneIndex() == 0)
            atomicAdd(reinterpret_cast<u64*>(&sums->at[i / 4][i % 4]), u64(total));
    }
}

// Returns the determinant of the three columns a, b and c.
DEVICE double determinant(const double (&m)[3][4], int a, int b, int c) {
    auto minor = [&](int i, int j) {
        return __dmul_rn(m[i][b], m[j][c]) - __dmul_rn(m[j][b], m[i][c]);
    };
    return __dmul_rn(m[0][a], minor(1, 2)) - __dmul_rn(m[1][a], minor(0, 2)) +
           __dmul_rn(m[2][a], minor(0, 1));
}

// Solves for the plane by Cramer's rule, and adds it to the offset. One patch's worth of trust in
// no change keeps views without texture as they are.
// Launch: 1 of 1.
// Needs: what measureRows summed; an offset that starts as zeros.
KERNEL fitRows(const PlaneSums* sums, RowOffset* offset) {
    double m[3][4];
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 4; j++)
            m[i][j] = sums->at[i][j] + (i == j) * kTrustUnit * kPlaceUnit * kPlaceUnit;
    auto solved = [&](int a, int b, int c) {
        return int(rint(kPlaceUnit * determinant(m, a, b, c) / determinant(m, 0, 1, 2)));
    };
    offset->centre += solved(3, 1, 2);
    offset->across += solved(0, 3, 2);
    offset->down += solved(0, 1, 3);
}
