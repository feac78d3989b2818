// A kernel to try with `pyhough run`. docs/own-kernels.md sweeps its macros.

#ifndef TILE
#define TILE 32
#endif
#ifndef PAD
#define PAD 0  // 1 puts each element of a tile's column in its own bank
#endif

// A block of TILE x any threads moves one tile, so that both reads and writes go along rows.
__global__ void transpose(const float* in, float* out, int width, int height) {
    __shared__ float tile[TILE][TILE + PAD];
    const int left = blockIdx.x * TILE, top = blockIdx.y * TILE, x = threadIdx.x;
    for (int y = threadIdx.y; y < TILE; y += blockDim.y)
        if (left + x < width && top + y < height) tile[y][x] = in[(top + y) * width + left + x];
    __syncthreads();
    for (int y = threadIdx.y; y < TILE; y += blockDim.y)
        if (top + x < height && left + y < width) out[(left + y) * height + top + x] = tile[x][y];
}
