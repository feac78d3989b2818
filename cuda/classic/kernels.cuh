// The four kernels of the classic method, kept plain as in examples/c/hough.c. Their signatures are
// stable, and each is right for any launch shape.
#pragma once

#include "../common/common.cuh"

#define FOR_EACH_PIXEL(x, y, width, height)                                                      \
    for (u32 y = blockIdx.y * blockDim.y + threadIdx.y; y < height; y += gridDim.y * blockDim.y) \
        for (u32 x = blockIdx.x * blockDim.x + threadIdx.x; x < width; x += gridDim.x * blockDim.x)

// A thread's place in its block and in the grid, counted over all three dimensions.
struct Place {
    u32 thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    u32 threads = blockDim.x * blockDim.y * blockDim.z;
    u64 blockStart =
        ((u64(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x) * threads;
    u64 gridThreads = u64(gridDim.x) * gridDim.y * gridDim.z * threads;
};

// Returns an angle's cosine and sine. Taken in double and rounded, they are the same on a GPU and
// on the host.
DEVICE float2 normalAt(u32 angle, float angleStep) {
    const double theta = double(angle) * angleStep;
    return make_float2(float(cos(theta)), float(sin(theta)));
}

// A thread converts a pixel, with BT.709's weights, and rounds it.
// Launch: (w / 32, h / 32) of 32 x 32.
// Needs: 3wh bytes in, and wh out.
KERNEL rgbToGray(const u8* rgb, u8* gray, u32 width, u32 height) {
    FOR_EACH_PIXEL(x, y, width, height) {
        const u64 i = u64(y) * width + x;
        gray[i] = (2126 * rgb[3 * i] + 7152 * rgb[3 * i + 1] + 722 * rgb[3 * i + 2] + 5000) / 10000;
    }
}

// Writes 255 where |gx| + |gy| exceeds `threshold` of its full scale, 2040. The border is 0.
// Launch: (w / 32, h / 32) of 32 x 32.
// Needs: wh bytes in, and wh out.
KERNEL sobel(const u8* gray, u8* edge, u32 width, u32 height, float threshold) {
    FOR_EACH_PIXEL(x, y, width, height) {
        const u64 i = u64(y) * width + x;
        bool isEdge = false;
        if (x > 0 && y > 0 && x < width - 1 && y < height - 1) {
            const u8 *mid = gray + i, *up = mid - width, *down = mid + width;
            const int gx = up[1] + 2 * mid[1] + down[1] - up[-1] - 2 * mid[-1] - down[-1];
            const int gy = down[-1] + 2 * down[0] + down[1] - up[-1] - 2 * up[0] - up[1];
            isEdge = abs(gx) + abs(gy) > 2040 * threshold;
        }
        edge[i] = isEdge ? 255 : 0;
    }
}

// A thread owns an edge, x << 16 | y, and votes once for each angle. The block's threads share the
// work of the sines and cosines, a batch at a time.
// Launch: count / 32 of 32.
// Needs: edges as x << 16 | y, and a zeroed accumulator of [radii][angles].
KERNEL houghLine(const u32* edges, u32 count, u32* accumulator, float angle_step, float radius_step,
                 u16 angles, u16 radii) {
    constexpr u32 kBatch = 256;
    __shared__ float2 normals[kBatch];
    const Place place;
    if (place.blockStart >= count) return;
    for (u32 first = 0; first < angles; first += kBatch) {
        const u32 batch = min(kBatch, angles - first);
        for (u32 a = place.thread; a < batch; a += place.threads)
            normals[a] = normalAt(first + a, angle_step);
        __syncthreads();
        for (u64 i = place.blockStart + place.thread; i < count; i += place.gridThreads) {
            const float x = edges[i] >> 16, y = edges[i] & 0xffff;
            for (u32 a = 0; a < batch; a++) {
                // __fmul_rn keeps nvcc from fusing these, which would move a few votes.
                const float rho = __fmul_rn(x, normals[a].x) + __fmul_rn(y, normals[a].y);
                const float r = rintf(__fdiv_rn(rho, radius_step));
                if (r >= 0 && r < radii) atomicAdd(&accumulator[u32(r) * angles + first + a], 1);
            }
        }
        __syncthreads();
    }
}

// A thread owns a line, angle << 16 | radius. It steps along the longer axis, so leaves no gap.
// Launch: count / 32 of 32.
// Needs: lines as angle << 16 | radius, and a frame of wh zeroed bytes.
KERNEL renderLinesPolar(const u32* lines, u32 count, u8* frame, u32 width, u32 height,
                        float angle_step, float radius_step) {
    const Place place;
    for (u64 i = place.blockStart + place.thread; i < count; i += place.gridThreads) {
        const float2 normal = normalAt(lines[i] >> 16, angle_step);
        const float rho = __fmul_rn(lines[i] & 0xffff, radius_step);
        if (fabsf(normal.y) >= fabsf(normal.x)) {
            for (u32 x = 0; x < width; x++) {
                const float y = rintf(__fdiv_rn(rho - __fmul_rn(x, normal.x), normal.y));
                if (y >= 0 && y < height) frame[u64(y) * width + x] = 255;
            }
        } else {
            for (u32 y = 0; y < height; y++) {
                const float x = rintf(__fdiv_rn(rho - __fmul_rn(y, normal.y), normal.x));
                if (x >= 0 && x < width) frame[u64(y) * width + u32(x)] = 255;
            }
        }
    }
}
