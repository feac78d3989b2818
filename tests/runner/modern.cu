// Kernels that only a real GPU runs: textures, clusters, whole-grid barriers and short floats.
#include <cooperative_groups.h>
#include <cuda_bf16.h>
#include <cuda_fp8.h>

#include <cstdio>

namespace cg = cooperative_groups;

__global__ void sample(cudaTextureObject_t picture, float* out, int width, float shift) {
    const int x = threadIdx.x, y = blockIdx.x;
    out[y * width + x] = tex2D<float>(picture, x + 0.5f + shift, y + 0.5f);
}

struct Colours {
    int width;
    cudaTextureObject_t picture;
};

__global__ void green(Colours colours, unsigned char* out) {
    out[blockIdx.x * colours.width + threadIdx.x] =
        tex2D<uchar4>(colours.picture, threadIdx.x, blockIdx.x).y;
}

__global__ void fetch(cudaTextureObject_t row, int* out) {
    out[threadIdx.x] = tex1Dfetch<int>(row, threadIdx.x);
}

__global__ void neighbours(int* out) {
    __shared__ int mine;
    const cg::cluster_group cluster = cg::this_cluster();
    mine = blockIdx.x;
    cluster.sync();
    out[blockIdx.x] = *cluster.map_shared_rank(&mine, cluster.num_blocks() - 1);
    cluster.sync();
}

__global__ void mirror(int* values) {
    const cg::grid_group grid = cg::this_grid();
    const int other = values[grid.size() - 1 - grid.thread_rank()];
    grid.sync();
    values[grid.thread_rank()] = other;
}

__global__ void shorts(const __nv_fp8_e4m3* x, __nv_bfloat16 gain, __nv_bfloat16* y,
                       __nv_fp8_e5m2* z) {
    y[threadIdx.x] = __nv_bfloat16(float(x[threadIdx.x])) * gain;
    z[threadIdx.x] = __nv_fp8_e5m2(float(x[threadIdx.x]));
}

__global__ void talk(int* out) {
    printf("the kernel talks\n");
    *out = 1;
}
