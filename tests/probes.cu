// Kernels for testing the driver layer and the debugging tools.

extern "C" __global__ void poke(unsigned char* buffer, long long offset) {
    buffer[offset] = 1;
}

extern "C" __global__ void widths(signed char a, unsigned short b, long long c, double d,
                                  double* out) {
    out[0] = a, out[1] = b, out[2] = c, out[3] = d;
}

// Takes its time, then fills the buffer.
extern "C" __global__ void slowFill(unsigned char* buffer, unsigned count, unsigned char value) {
    for (const long long start = clock64(); clock64() - start < 100000000;) {
    }
    for (unsigned i = threadIdx.x; i < count; i += blockDim.x) buffer[i] = value;
}
