// Disparities to depths and to points. A thread owns kRowsAtOnce pixels of a column, and blockIdx.z
// is its image. The disparities may have any type, and their strides are in bytes.
#include "common/column.cuh"

// Writes scale / (d + offset), and NaN for a point behind the cameras.
// Launch: (w / 128, h / kRowsAtOnce, n) of 128.
// Needs: elements aligned to their size; nwh depths out.
KERNEL toDepths(const u8* source, i64 strideImage, i64 strideY, i64 strideX, u32 kind, u32 size,
                u32 width, u32 height, float scale, float offset, float* depths) {
    const u32 x = globalThread(), y = blockIdx.y * kRowsAtOnce;
    if (x >= width) return;
    const u8* top = source + blockIdx.z * strideImage + x * strideX;
    const Column disparities(top, strideY, y, height, kind, size);
    float* out = depths + (u64(blockIdx.z) * height + y) * width + x;
#pragma unroll
    for (u32 i = 0; i < kRowsAtOnce; i++) {
        const float parallax = float(disparities.at[i]) + offset;
        if (y + i < height) out[i * width] = parallax < 0 ? NAN : __fdiv_rn(scale, fabsf(parallax));
    }
}

// (X, Y, Z, W) = q (x, y, d, 1), and the point is (X, Y, Z) / W. It is worked in doubles, since
// x less the centre's x would lose its digits in floats.
// Launch: (w / 128, h / kRowsAtOnce, n) of 128.
// Needs: elements aligned to their size; q's 16 values, row by row; 3nwh values out.
KERNEL toPoints(const u8* source, i64 strideImage, i64 strideY, i64 strideX, u32 kind, u32 size,
                u32 width, u32 height, const double* __restrict__ q, float* points) {
    const u32 x = globalThread(), y = blockIdx.y * kRowsAtOnce;
    if (x >= width) return;
    const u8* top = source + blockIdx.z * strideImage + x * strideX;
    const Column disparities(top, strideY, y, height, kind, size);
    float* out = points + 3 * ((u64(blockIdx.z) * height + y) * width + x);
#pragma unroll
    for (u32 i = 0; i < kRowsAtOnce; i++) {
        if (y + i >= height) break;
        auto product = [&](int row) {
            const double* m = q + 4 * row;
            return __dmul_rn(m[0], x) + m[3] + __dmul_rn(m[1], y + i) +
                   __dmul_rn(m[2], disparities.at[i]);
        };
        const double scale = 1 / product(3);
#pragma unroll
        for (int axis = 0; axis < 3; axis++) out[3 * i * width + axis] = product(axis) * scale;
    }
}
