/* What every job uses: arguments, memory and launches. common.c has the driver's calls.

   A job goes from ph_begin to ph_end. Once anything has failed, these functions do nothing and
   return zeros, so a job need only ask before it relies on an argument or reads a result. */
#pragma once

#include <math.h>
#include <string.h>

#include "launch.h"
#include "pyhough.h"

#define PI 3.14159265358979323846

static inline int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

/* Returns how many blocks of `size` cover `count`. */
static inline int64_t blocks(int64_t count, int64_t size) {
    return (count + size - 1) / size;
}

/* Returns the least power of two that is no less. */
static inline int64_t power_of_two(int64_t least) {
    int64_t power = 1;
    while (power < least) power *= 2;
    return power;
}

static inline double or_default(double value, double usual) {
    return value != 0 ? value : usual;
}

/* A limit of 0 is none. */
static inline int64_t at_most(int64_t count, int64_t limit) {
    return limit ? smaller(count, limit) : count;
}

/* This is for qsort, on items that start with a uint64_t. */
static inline int by_first_key(const void* first, const void* second) {
    const uint64_t a = *(const uint64_t*)first, b = *(const uint64_t*)second;
    return (a > b) - (a < b);
}

/* A job's start and end */

void ph_begin(PyhoughWorkspace* work);
/* Launches what is queued, copies the outputs to where they belong, and returns the status. */
PyhoughStatus ph_end(PyhoughWorkspace* work);
bool ph_failed(const PyhoughWorkspace* work);

typedef struct {
    int multiprocessors, threads_per_multiprocessor, shared_per_block;
} Gpu;

Gpu ph_gpu(const PyhoughWorkspace* work);

/* Returns how many light blocks of this size fill the GPU. */
static inline int resident_blocks(const PyhoughWorkspace* work, int threads) {
    return ph_gpu(work).multiprocessors * (ph_gpu(work).threads_per_multiprocessor / threads);
}

/* Arguments */

__attribute__((format(printf, 3, 4))) void ph_require(PyhoughWorkspace* work, bool holds,
                                                      const char* message, ...);
void ph_require_range(PyhoughWorkspace* work, const char* name, double value, double low,
                      double high);
void ph_require_size(PyhoughWorkspace* work, const char* name, int width, int height);

/* Returns the end of a range of angles, which is half a turn if both ends are 0. */
static inline double checked_max_theta(PyhoughWorkspace* work, double low, double high) {
    ph_require_range(work, "min_theta", low, -1000, 1000);
    ph_require_range(work, "max_theta", high, low, 1000);
    return low == 0 && high == 0 ? PI : high;
}

/* Pixels on the GPU. */
typedef struct {
    CUdeviceptr pixels;
    int64_t pitch;
    int width, height, channels;
} Picture;

/* Checks an image, and uploads it if it is on the host. */
Picture ph_input(PyhoughWorkspace* work, const char* name, PyhoughImage image, int sample_bytes,
                 int slices);
/* Returns packed memory on the GPU, which is the output or will be copied to it. */
CUdeviceptr ph_output(PyhoughWorkspace* work, const char* name, PyhoughOutput output, size_t rows,
                      size_t samples_in_row, int sample_bytes);

static inline bool is_wanted(PyhoughOutput output) {
    return output.device || output.host;
}

static inline PyhoughPictureShape shape_of(Picture picture) {
    return (PyhoughPictureShape){picture.pitch, picture.width, picture.height, picture.channels, 1};
}

static inline PyhoughImageLayout layout_of(Picture picture) {
    return (PyhoughImageLayout){.strideY = picture.pitch,
                                .strideX = picture.channels,
                                .strideChannel = picture.channels > 1,
                                .width = picture.width,
                                .height = picture.height,
                                .channels = picture.channels,
                                .kind = 'u',
                                .size = 1};
}

/* Memory */

/* Returns memory on the host, which the caller frees. The workspace keeps all the rest. */
void* ph_allocate(PyhoughWorkspace* work, size_t bytes);
/* Returns a buffer with any contents, which lasts until the job's end. */
CUdeviceptr ph_scratch(PyhoughWorkspace* work, size_t bytes);
/* Gives buffers of these sizes that hold zeros. They lie together, so one memset clears them. */
void ph_zeroed(PyhoughWorkspace* work, int count, const size_t sizes[], CUdeviceptr* buffers[]);
/* Returns pinned memory, in which a kernel can leave its report. There is one at a time. */
void* ph_mailbox(PyhoughWorkspace* work, size_t bytes);

/* Constant values on the GPU, and a number that goes with them. */
typedef struct {
    CUdeviceptr values;
    int note;
} Table;

/* Returns the table that was made from these settings, or one with no values. */
Table ph_find_table(PyhoughWorkspace* work, const void* key, size_t key_bytes);
Table ph_keep_table(PyhoughWorkspace* work, const void* key, size_t key_bytes, const void* values,
                    size_t bytes, int note);
/* Returns a copy of a few values. A kernel that changes it must change it back. */
CUdeviceptr ph_table(PyhoughWorkspace* work, const void* values, size_t bytes);

/* Launches. They are queued, so that a job that is repeated can go to the GPU as one graph. */

static inline PyhoughLaunch over(int64_t columns, int64_t rows, int threads) {
    return (PyhoughLaunch){.grid = {columns, rows, 1}, .block = {threads, 1, 1}};
}

static inline PyhoughLaunch with_shared(PyhoughLaunch at, size_t bytes) {
    at.shared = bytes;
    return at;
}

void ph_launch(PyhoughWorkspace* work, const PyhoughKernel* kernel, PyhoughLaunch at,
               const void* arguments);

/* The arguments go by their names, and any that is left out is 0. */
#define LAUNCH(work, name, at, ...) LAUNCH_LIKE(work, name, &name##_kernel, at, __VA_ARGS__)
/* This launches one of several kernels that have the same parameters as the named one. */
#define LAUNCH_LIKE(work, name, kernel, at, ...)                                        \
    do {                                                                                \
        _Static_assert(sizeof(name##_arguments) <= PYHOUGH_MOST_ARGUMENT_BYTES, #name); \
        ph_launch(work, kernel, at, &(name##_arguments){__VA_ARGS__});                  \
    } while (0)

/* Launches what is queued, and waits for it. Returns false if anything has failed. */
bool ph_wait(PyhoughWorkspace* work);
/* Does the same, and then copies from the GPU. */
bool ph_download(PyhoughWorkspace* work, void* host, CUdeviceptr buffer, size_t bytes);

/* This is cuMemcpy2DAsync, made faster by pinned chunks that it allocates when it needs them. */
CUresult ph_staged_copy(const CUDA_MEMCPY2D* copy, CUstream stream, void** chunks);

/* The modules that are linked in, for each library from the newest GPU down to its PTX. */
typedef struct {
    const char* library;
    int architecture; /* It is 90 for sm_90, and 0 for PTX. */
    const void* content;
} LinkedModule;

extern const LinkedModule ph_modules[];
