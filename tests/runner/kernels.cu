// Kernels as people write them, for the tests of `Module`, `run` and `inspect`.
#include <cuda_fp16.h>

#include <cstdint>
#include <cstdio>

#ifndef STEP
#define STEP 1
#endif

__constant__ float taps[3];
__device__ unsigned launches = 10;

struct Affine {
    float gain;
    double offset;
};

namespace demo {

__device__ int bias[2];

template <class T, unsigned Times = 1>
__global__ void scale(T* values, T factor, uint32_t n) {
    for (unsigned i = 0; i < Times && threadIdx.x < n; i++)
        values[threadIdx.x] = values[threadIdx.x] * factor + bias[1];
}

template __global__ void scale<float>(float*, float, uint32_t);
template __global__ void scale<uint32_t>(uint32_t*, uint32_t, uint32_t);

}  // namespace demo

__global__ void fir(const float* __restrict__ x, float* y, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i == 0) launches++;
    if (i < n) y[i] = STEP * (taps[0] * x[i] + taps[1] * x[i + 1] + taps[2] * x[i + 2]);
}

__global__ void mixed(Affine a, bool flag, float4 v, long long big, const float4* maybe,
                      double* out) {
    out[0] = a.gain, out[1] = a.offset, out[2] = flag, out[3] = v.w, out[4] = big;
    out[5] = maybe ? maybe->y : -1;
}

__global__ void fill(int* out) {
    *out = 1;
}

__global__ void fill(float* out) {
    *out = 2;
}

extern "C" __global__ void plain(float* out, float value, long long offset) {
    out[offset] = value;
}

__global__ void tally(const unsigned char* x, unsigned* bins) {
    atomicAdd(bins + x[threadIdx.x], 1);
}

__global__ void unsteady(long long* out) {
    *out = clock64();
}

// Waits for a lock, which it leaves open. It gives up in the end, so that no test hangs a GPU.
__global__ void locked(volatile int* lock) {
    for (const long long start = clock64(); *lock && clock64() - start < 60000000000;) {
    }
}

struct Rows {
    short height;
    const float* data;
    float2 gains;
    float* sums;
    int width;
};

__global__ void add_rows(Rows rows) {
    for (int x = 0; x < rows.width; x++)
        rows.sums[threadIdx.x] += STEP * rows.gains.y * rows.data[threadIdx.x * rows.width + x];
}

// It takes as long as its input and its variable say, and clears both.
__device__ int further_cycles;
__global__ void countdown(int* cycles) {
    for (const long long start = clock64(); clock64() - start < min(*cycles, further_cycles);) {
    }
    *cycles = further_cycles = 0;
}

__global__ void ratio(const float* x, float* y, int N) {
    if (threadIdx.x < N) y[threadIdx.x] = x[threadIdx.x] / x[N - 1 - threadIdx.x];
}

// It adds one to the number that each entry points to, and then swaps two entries.
__global__ void follow(int** entries) {
    ++*entries[0], ++*entries[1];
    int* first = entries[0];
    entries[0] = entries[1], entries[1] = first;
}

static __global__ void __launch_bounds__(128) roomy(float* values, int at) {
    __shared__ float tile[100];
    float many[300];
    for (int i = 0; i < at; i++) many[i] = tile[i] = values[i];
    __syncthreads();
    values[0] = many[at / 2] + tile[threadIdx.x];
}

#ifdef __CUDACC__
int main() {
    roomy<<<1, 1>>>(nullptr, 0);
    std::puts("host code is ignored");
}
#endif
