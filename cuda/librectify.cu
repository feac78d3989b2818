// Resampling a camera's raw view into the rectified one.
//
// The host works out the lens once, for a mesh of nodes kNodeStep pixels apart. That map is a 16th
// of a full one, so it stays in the cache, and this kernel needs to know no model of a lens.
#include "common/common.cuh"

constexpr int kNodeStep = 4, kNodeFraction = 256;
constexpr int kNowhere = -(1 << 26);  // This x marks a node whose ray the lens cannot see.

// A node's place in the raw view, in units of 1 / kNodeFraction pixels.
struct alignas(8) Node {
    i32 x, y;
};

// A thread owns a pixel of the result, which is black if it lies outside the raw view.
// Launch: (outWidth / 32, outHeight / 8, n) of (32, 8).
// Needs: 8-bit gray or RGB with packed rows; (outHeight / kNodeStep + 1) rows of (outWidth /
// kNodeStep + 1) nodes; a packed result with as many channels.
KERNEL __launch_bounds__(256)
    rectifyView(const u8* __restrict__ raw, i64 strideImage, i64 pitch, i32 width, i32 height,
                u32 channels, const Node* __restrict__ nodes, i32 outWidth, i32 outHeight,
                u8* __restrict__ rectified) {
    const int column = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column >= outWidth || row >= outHeight) return;

    // 1. Find the pixel's place in the raw view, between the four nodes around it.
    const int nodesInRow = (outWidth + kNodeStep - 1) / kNodeStep + 1;
    const Node* first = nodes + row / kNodeStep * nodesInRow + column / kNodeStep;
    const int across = column % kNodeStep, down = row % kNodeStep;
    int x = kNodeStep * kNodeStep / 2, y = x;
    bool isSeen = true;
#pragma unroll
    for (int i = 0; i < 4; i++) {
        const Node node = first[i / 2 * nodesInRow + i % 2];
        const int weight =
            (i % 2 ? across : kNodeStep - across) * (i / 2 ? down : kNodeStep - down);
        x += weight * node.x, y += weight * node.y;
        isSeen &= node.x != kNowhere;
    }
    static_assert(kNodeStep == 4 && kNodeFraction == 256, "the shifts below divide by these");
    x >>= 4, y >>= 4;
    isSeen &= u32(x + 128) < u32(width << 8) && u32(y + 128) < u32(height << 8);

    // 2. Blend the four raw pixels around that place.
    x = clamp(x, 0, (width - 1) << 8), y = clamp(y, 0, (height - 1) << 8);
    const u32 right = x & 255, below = y & 255;
    const u8* top = raw + blockIdx.z * strideImage + (y >> 8) * pitch + (x >> 8) * channels;
    const u8* bottom = below ? top + pitch : top;
    const u32 next = right ? channels : 0;
    u8* out = rectified + ((u64(blockIdx.z) * outHeight + row) * outWidth + column) * channels;
#pragma unroll
    for (u32 c = 0; c < 3; c++) {
        if (c == channels) break;
        const u32 upper = top[c] * (256 - right) + top[c + next] * right;
        const u32 lower = bottom[c] * (256 - right) + bottom[c + next] * right;
        out[c] = isSeen ? (upper * (256 - below) + lower * below + (1 << 15)) >> 16 : 0;
    }
}
