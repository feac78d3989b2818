/* Copies between the GPU and ordinary host memory. The driver would stage those on one thread,
   which cannot keep the bus busy. pyhough/arrays/copies.py is this file in Python. */
#define _GNU_SOURCE
#include <sched.h>

#include "common.h"

enum { SMALLEST_STAGED = 1 << 20, CHUNK_BYTES = 4 << 20, CHUNKS = 8, MOST_THREADS = 12 };

/* This is pyhough/arrays/parallel_copy.c. */
void ph_parallel_copy(char* target, const char* source, size_t size, int threads);

static void copy_on_host(char* target, const char* source, size_t size) {
    cpu_set_t cores;
    const int count = sched_getaffinity(0, sizeof cores, &cores) ? 1 : CPU_COUNT(&cores);
    ph_parallel_copy(target, source, size, smaller(count, MOST_THREADS));
}

/* One chunk travels while the next is filled. */
static CUresult upload(CUdeviceptr target, const char* source, size_t size, char* chunks,
                       CUstream stream) {
    CUresult result = CUDA_SUCCESS;
    for (size_t start = 0; start < size && !result; start += CHUNK_BYTES) {
        const size_t length = smaller(CHUNK_BYTES, size - start);
        char* chunk = chunks + start % (CHUNKS * CHUNK_BYTES);
        if (chunk == chunks && (result = cuStreamSynchronize(stream))) break;
        copy_on_host(chunk, source + start, length);
        result = cuMemcpyHtoDAsync(target + start, chunk, length, stream);
    }
    return result;
}

/* Two chunks take turns: the GPU fills one while the host empties the other. */
static CUresult download(char* target, CUdeviceptr source, size_t size, char* chunks,
                         CUstream stream) {
    CUresult result = cuMemcpyDtoHAsync(chunks, source, smaller(CHUNK_BYTES, size), stream);
    for (size_t start = 0; start < size && !result; start += CHUNK_BYTES) {
        if ((result = cuStreamSynchronize(stream))) break;
        const size_t end = smaller(start + CHUNK_BYTES, size);
        if (end < size)
            result = cuMemcpyDtoHAsync(chunks + end % (2 * CHUNK_BYTES), source + end,
                                       smaller(CHUNK_BYTES, size - end), stream);
        copy_on_host(target + start, chunks + start % (2 * CHUNK_BYTES), end - start);
    }
    return result;
}

CUresult ph_staged_copy(const CUDA_MEMCPY2D* copy, CUstream stream, void** chunks) {
    const void* host = copy->srcHost ? copy->srcHost : copy->dstHost;
    const size_t size = copy->WidthInBytes * copy->Height;
    CUmemorytype known; /* The driver knows only memory that is pinned, which needs no staging. */
    if (!host || size < SMALLEST_STAGED || copy->srcPitch != copy->dstPitch ||
        cuPointerGetAttribute(&known, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (CUdeviceptr)host) ==
            CUDA_SUCCESS)
        return cuMemcpy2DAsync(copy, stream);

    const CUresult result = *chunks ? CUDA_SUCCESS : cuMemAllocHost(chunks, CHUNKS * CHUNK_BYTES);
    if (result != CUDA_SUCCESS) return result;
    return copy->srcHost ? upload(copy->dstDevice, copy->srcHost, size, *chunks, stream)
                         : download(copy->dstHost, copy->srcDevice, size, *chunks, stream);
}
