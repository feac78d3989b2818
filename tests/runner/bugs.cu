// With BUG=1, each kernel has the bug that it is named for. A line at fault ends with that name.
#include <cooperative_groups.h>

#define PARAMETERS const float *x, float *y, int n
#define HERE (int(blockIdx.x * blockDim.x + threadIdx.x))

__global__ void read_after(PARAMETERS) {
    if (HERE < n) y[HERE] = x[min(HERE + 1, n - 1 + BUG)];  // read_after
}

__global__ void read_before(PARAMETERS) {
    if (HERE < n) y[HERE] = __ldg(x + max(HERE - 1, -BUG));  // read_before
}

__global__ void write_far(PARAMETERS) {
    if (HERE < n) y[HERE] = x[HERE];
    if (BUG && HERE == 0) y[n + 200000] = 1;  // write_far
}

__global__ void atomic_after(PARAMETERS) {
    if (HERE < n + BUG) atomicAdd(y + HERE, 1.0f);  // atomic_after
}

__global__ void misaligned(PARAMETERS) {
    const float2 two = reinterpret_cast<const float2*>(x + BUG)[HERE / 4];  // misaligned
    if (HERE < n) y[HERE] = two.x + two.y;
}

__global__ void shared_overrun(PARAMETERS) {
    __shared__ float tile[256];
    tile[threadIdx.x] = x[HERE % n];
    __syncthreads();
    if (HERE < n) y[HERE] = tile[threadIdx.x * (1 + BUG * n / 200)];  // shared_overrun
}

__global__ void race(PARAMETERS) {
    __shared__ float tile[256];
    tile[threadIdx.x] = x[HERE % n];
    if (!BUG) __syncthreads();
    if (HERE < n) y[HERE] = tile[255 - threadIdx.x];  // race
}

__global__ void warp_race(PARAMETERS) {
    __shared__ float tile[256];
    tile[threadIdx.x] = x[HERE % n];
    if (!BUG) __syncwarp();
    if (HERE < n) y[HERE] = tile[threadIdx.x ^ 3];  // warp_race
}

__global__ void global_race(PARAMETERS) {
    if (HERE < n && HERE) y[HERE] = 1;
    if (HERE < n) BUG ? * y += x[HERE] : atomicAdd(y, x[HERE]);
}

__global__ void divergent(PARAMETERS) {
    __shared__ float tile[256];
    tile[threadIdx.x] = x[HERE % n];
    if (!BUG || threadIdx.x % 3 == 0) __syncthreads();  // divergent
    if (HERE < n) y[HERE] = 1 + tile[threadIdx.x];
    __syncthreads();
}

__global__ void unset_shared(PARAMETERS) {
    __shared__ float tile[256];
    if (HERE < n || !BUG) tile[threadIdx.x] = HERE < n ? x[HERE] : 0;
    __syncthreads();
    float most = 0;
    for (int i = 0; i < 256; i++) most = fmaxf(most, tile[i]);
    if (HERE < n) y[HERE] = most;
}

__global__ void not_a_number(PARAMETERS) {
    if (HERE < n) y[HERE] = 1 + sqrtf(x[HERE] - BUG * 0.5f);
}

// These are right in either case, though a checker might think otherwise.

__global__ void early_exit(PARAMETERS) {
    __shared__ float tile[256];
    if (HERE >= n) return;
    tile[threadIdx.x] = x[HERE];
    __syncthreads();
    y[HERE] = 1 + tile[0];
}

__global__ void same_flag(PARAMETERS) {
    __shared__ int any;
    if (threadIdx.x == 0) any = 1;
    __syncthreads();
    if (x[HERE % n] > 0.5f) any = 2;
    __syncthreads();
    if (HERE < n) y[HERE] = any;
}

__global__ void float_sum(PARAMETERS) {
    for (int i = 0; i < 3000 && HERE < n; i++) atomicAdd(y + HERE % 3, x[HERE]);
}

__device__ int kept;
__global__ void compact(PARAMETERS) {
    if (HERE < n) y[atomicAdd(&kept, 1)] = 1 + x[HERE];
}
