// A program with a bug, for the hunt in docs/debugging.md. It scales each row to a sum of 1.
#include <cmath>
#include <cstdio>
#include <vector>

#ifndef THREADS
#define THREADS 256
#endif

__global__ void sum_rows(const float* values, float* sums, int width) {
    __shared__ float partial[THREADS];
    const float* row = values + blockIdx.x * width;
    float sum = 0;
    for (int x = threadIdx.x; x < width; x += THREADS) sum += row[x];
    partial[threadIdx.x] = sum;
    __syncthreads();
    for (int half = THREADS / 2; half > 0; half /= 2) {
        if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
        if (half > 64) __syncthreads();
    }
    if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}

__global__ void divide_rows(float* values, const float* sums, int width) {
    for (int x = threadIdx.x; x < width; x += blockDim.x)
        values[blockIdx.x * width + x] /= sums[blockIdx.x];
}

int main() {
    const int height = 3000, width = 1000;
    std::vector<float> host(height * width);
    float *values, *sums;
    cudaMalloc(&values, host.size() * sizeof(float));
    cudaMalloc(&sums, height * sizeof(float));
    for (int step = 1; step <= 3; step++) {
        for (size_t i = 0; i < host.size(); i++) host[i] = i * step % 101;
        cudaMemcpy(values, host.data(), host.size() * sizeof(float), cudaMemcpyHostToDevice);
        sum_rows<<<height, THREADS>>>(values, sums, width);
        divide_rows<<<height, 256>>>(values, sums, width);
        cudaMemcpy(host.data(), values, host.size() * sizeof(float), cudaMemcpyDeviceToHost);
        int wrong = 0;
        for (int y = 0; y < height; y++) {
            double sum = 0;
            for (int x = 0; x < width; x++) sum += host[y * width + x];
            wrong += std::fabs(sum - 1) > 1e-4;
        }
        std::printf("step %d: %d rows are wrong\n", step, wrong);
    }
}
