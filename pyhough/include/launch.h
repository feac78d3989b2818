/* What the headers of the libraries share: the shape of a launch, and what a kernel takes. */
#pragma once

#include <cuda.h>
#include <stddef.h>
#include <stdint.h>

/* Sizes that an initialiser leaves out count as 1: {.grid = {blocks}, .block = {256}}. */
typedef struct {
    unsigned grid[3], block[3];
    unsigned shared;
    CUstream stream;
} PyhoughLaunch;

enum { PYHOUGH_MOST_PARAMETERS = 12, PYHOUGH_MOST_ARGUMENT_BYTES = 192 };

/* NAME_kernel says where a kernel is, and where its parameters lie in NAME_arguments. */
typedef struct {
    const char *library, *name;
    int waits; /* Its first statement waits for the kernel before it, so it may start early. */
    int argument_bytes, parameters, offsets[PYHOUGH_MOST_PARAMETERS];
} PyhoughKernel;

static inline CUresult pyhough_launch(CUfunction function, PyhoughLaunch at, void** params) {
    for (int i = 1; i < 3; i++) {
        if (at.grid[i] == 0) at.grid[i] = 1;
        if (at.block[i] == 0) at.block[i] = 1;
    }
    return cuLaunchKernel(function, at.grid[0], at.grid[1], at.grid[2], at.block[0], at.block[1],
                          at.block[2], at.shared, at.stream, params, 0);
}
