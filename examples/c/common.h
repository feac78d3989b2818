/* What the example programs share: checked calls, the GPU, and image files. */
#pragma once

#include <ctype.h>
#include <cuda.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef CUBINS
#define CUBINS "pyhough/cubins"
#endif
#define CHECK(call) check(call, #call)

static inline void fail(const char* subject, const char* why) {
    fprintf(stderr, "%s: %s\n", subject, why);
    exit(1);
}

static inline void check(CUresult result, const char* call) {
    const char* name = "an unknown error";
    if (result == CUDA_SUCCESS) return;
    cuGetErrorName(result, &name);
    fail(call, name);
}

/* How many blocks of `size` cover `count`. */
static inline uint32_t blocks(uint64_t count, uint32_t size) {
    return (count + size - 1) / size;
}

static inline uint32_t smaller(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static inline void* allocate(size_t size) {
    void* memory = malloc(size + 1);
    if (!memory) fail("malloc", "out of memory");
    return memory;
}

static inline double number(const char* text, double low, double high) {
    char* rest;
    const double value = strtod(text, &rest);
    if (rest != text && !*rest && value >= low && value <= high) return value;
    fprintf(stderr, "%s is not a number from %g to %g\n", text, low, high);
    exit(2);
}

/* The GPU. The programs leave its memory to be freed at their exit. */

static CUdevice device;

static inline void open_gpu(int index) {
    CUcontext context;
    CHECK(cuInit(0));
    CHECK(cuDeviceGet(&device, index));
    CHECK(cuDevicePrimaryCtxRetain(&context, device));
    CHECK(cuCtxSetCurrent(context));
}

static inline uint32_t attribute(CUdevice_attribute which) {
    int value;
    CHECK(cuDeviceGetAttribute(&value, which, device));
    return value;
}

/* The PTX serves a GPU that has no cubin in CUBINS. */
static inline CUmodule load_library(const char* name) {
    char path[4096];
    CUmodule module;
    const uint32_t major = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    snprintf(path, sizeof path, "%s/sm_%u/%s.cubin", CUBINS, major == 7 ? 75 : 10 * major, name);
    if (access(path, R_OK)) snprintf(path, sizeof path, "%s/compute_75/%s.ptx", CUBINS, name);
    check(cuModuleLoad(&module, path), path);
    return module;
}

static inline CUfunction kernel(CUmodule module, const char* name) {
    CUfunction function;
    check(cuModuleGetFunction(&function, module, name), name);
    return function;
}

/* Over 48 kB of shared memory takes a request. */
static inline void allow_shared(CUfunction function, int size) {
    CHECK(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, size));
}

static inline CUdeviceptr scratch(size_t size) {
    CUdeviceptr buffer;
    CHECK(cuMemAlloc(&buffer, size ? size : 1));
    return buffer;
}

/* Device memory with a copy of `content`, or with zeros if that is NULL. */
static inline CUdeviceptr on_device(const void* content, size_t size) {
    const CUdeviceptr buffer = scratch(size);
    if (size) CHECK(content ? cuMemcpyHtoD(buffer, content, size) : cuMemsetD8(buffer, 0, size));
    return buffer;
}

/* Waits for the kernels. */
static inline void* on_host(CUdeviceptr buffer, size_t size) {
    void* content = allocate(size);
    CHECK(cuMemcpyDtoH(content, buffer, size));
    return content;
}

/* Binary PGM and PPM files with 8-bit samples. `pyhough sobel -o x.pgm` writes such a file. */

typedef struct {
    uint32_t width, height, channels;
    uint8_t* pixels;
} Image;

static inline uint32_t header_number(FILE* file) {
    int c, comment = 0;
    uint32_t value = 0;
    while ((c = fgetc(file)) != EOF && (comment || c == '#' || isspace(c)))
        comment = c == '#' || (comment && c != '\n');
    for (; isdigit(c) && value < 100000; c = fgetc(file)) value = 10 * value + (c - '0');
    return value;
}

/* Returns what is wrong, or NULL. */
static inline const char* read_image(FILE* file, Image* image) {
    const int kind = fgetc(file) == 'P' ? fgetc(file) : 0;
    image->channels = kind == '6' ? 3 : 1;
    image->width = header_number(file);
    image->height = header_number(file);
    if ((kind != '5' && kind != '6') || header_number(file) != 255)
        return "not an 8-bit PGM or PPM";
    const size_t pixels = (size_t)image->width * image->height;
    if (!pixels || pixels > 1 << 28 || image->width > 32768 || image->height > 32768)
        return "empty or too large";
    image->pixels = allocate(pixels * image->channels);
    return fread(image->pixels, image->channels, pixels, file) == pixels ? NULL : "truncated";
}

static inline FILE* open_file(const char* path, const char* mode) {
    FILE* file = fopen(path, mode);
    if (!file) perror(path), exit(1);
    return file;
}

static inline Image read_gray(const char* path) {
    Image image;
    FILE* file = open_file(path, "rb");
    const char* fault = read_image(file, &image);
    if (fault || image.channels != 1) fail(path, fault ? fault : "not gray");
    fclose(file);
    return image;
}

static inline void close_written(FILE* file, const char* path) {
    if (ferror(file) | fclose(file)) fail(path, "cannot be written");
}

static inline void write_pgm(const char* path, const uint8_t* pixels, int width, int height) {
    FILE* file = open_file(path, "wb");
    fprintf(file, "P5\n%d %d\n255\n", width, height);
    fwrite(pixels, width, height, file);
    close_written(file, path);
}

/* PFM holds floats, from the bottom row up. */
static inline void write_pfm(const char* path, const float* values, int width, int height) {
    FILE* file = open_file(path, "wb");
    fprintf(file, "Pf\n%d %d\n-1.0\n", width, height);
    for (int y = height - 1; y >= 0; y--) fwrite(values + y * width, sizeof(float), width, file);
    close_written(file, path);
}
