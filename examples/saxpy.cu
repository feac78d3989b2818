// Kernels to try with `pyhough run`. `--check` finds the bug in the second.

extern "C" __global__ void saxpy(float a, const float* x, float* y, unsigned count) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) y[i] += a * x[i];
}

extern "C" __global__ void saxpyWithBug(float a, const float* x, float* y, unsigned count) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i <= count) y[i] = a * x[i] + 1;
}
