/* What replay.c needs besides the driver: checked calls, and files of raw bytes. */
#include <cuda.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int8_t i8;
typedef int16_t i16;
typedef int32_t i32;
typedef int64_t i64;

#define CHECK(call) check(call, #call, __LINE__)

static inline void check(CUresult result, const char* call, int line) {
    const char* name = "an unknown error";
    if (result == CUDA_SUCCESS) return;
    cuGetErrorName(result, &name);
    fprintf(stderr, "replay.c:%d: %s failed with %s\n", line, call, name);
    exit(2);
}

static inline u8* allocate(size_t size) {
    u8* bytes = malloc(size + 1);
    if (bytes) return bytes;
    fprintf(stderr, "out of host memory\n");
    exit(2);
}

static inline u8* read_file(const char* path, size_t size) {
    u8* bytes = allocate(size);
    FILE* file = fopen(path, "rb");
    if (!file || fread(bytes, 1, size, file) != size) {
        fprintf(stderr, "cannot read %zu bytes from %s\n", size, path);
        exit(2);
    }
    fclose(file);
    return bytes;
}

/* 1 if the bytes differ from the file's, and 0 if they match. */
static inline int differs(const void* found, const char* path, size_t size) {
    u8* want = read_file(path, size);
    size_t i = 0;
    while (i < size && ((const u8*)found)[i] == want[i]) i++;
    if (i < size)
        printf("%s: byte %zu is %d, not %d\n", path, i, ((const u8*)found)[i], want[i]);
    else
        printf("%s: matches\n", path);
    free(want);
    return i < size;
}

/* A pitch of 0 means one row, for tex1Dfetch. */
static inline CUtexObject texture(CUdeviceptr texels, CUarray_format format, unsigned channels,
                                  size_t bytes_or_width, size_t height, size_t pitch,
                                  CUaddress_mode outside, CUfilter_mode between, unsigned flags) {
    CUtexObject made;
    const CUDA_RESOURCE_DESC row = {.resType = CU_RESOURCE_TYPE_LINEAR,
                                    .res.linear = {texels, format, channels, bytes_or_width}};
    const CUDA_RESOURCE_DESC picture = {
        .resType = CU_RESOURCE_TYPE_PITCH2D,
        .res.pitch2D = {texels, format, channels, bytes_or_width, height, pitch}};
    const CUDA_TEXTURE_DESC reading = {{outside, outside, outside}, between, flags};
    CHECK(cuTexObjectCreate(&made, pitch ? &picture : &row, &reading, NULL));
    return made;
}

/* This is cuLaunchKernel with attributes. A cluster of 0 blocks means none. */
static inline CUresult launch_with(CUfunction kernel, unsigned gx, unsigned gy, unsigned gz,
                                   unsigned bx, unsigned by, unsigned bz, unsigned shared,
                                   int cooperative, unsigned cx, unsigned cy, unsigned cz,
                                   void** params) {
    CUlaunchAttribute attributes[] = {
        {.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value.cooperative = cooperative},
        {.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, .value.clusterDim = {cx, cy, cz}}};
    const CUlaunchConfig config = {gx, gy, gz, bx, by, bz, shared, NULL, attributes, cx ? 2 : 1};
    return cuLaunchKernelEx(&config, kernel, params, NULL);
}
