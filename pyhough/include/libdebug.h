/* libdebug.cubin's constants and launchers. `make generate` writes this file from cuda/. */
#pragma once

#include "launch.h"
#include "structs.h"

#define kWarp 32
#define kMaxSide 32768
#define kMaxPixels 268435456
#define kAllLanes 4294967295
#define kRounder 12582912

/* Launch: 1 of 1. Needs: nothing. */
static inline CUresult launch_idle(
    CUfunction function, PyhoughLaunch launch,
    int64_t cycles) {
    void* params[] = {
        &cycles};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    int64_t cycles;
} idle_arguments;
static const PyhoughKernel idle_kernel = {
    "libdebug", "idle", 0, sizeof(idle_arguments), 1, {
    offsetof(idle_arguments, cycles)}};

/* Launch: twice as many blocks as multiprocessors, of any size. Needs: 4 x `words` bytes
   of shared memory, which is the most that a block can have. */
static inline CUresult launch_fillShared(
    CUfunction function, PyhoughLaunch launch,
    uint32_t value, uint32_t words, int64_t cycles) {
    void* params[] = {
        &value, &words, &cycles};
    return pyhough_launch(function, launch, params);
}
typedef struct {
    uint32_t value; uint32_t words; int64_t cycles;
} fillShared_arguments;
static const PyhoughKernel fillShared_kernel = {
    "libdebug", "fillShared", 0, sizeof(fillShared_arguments), 3, {
    offsetof(fillShared_arguments, value), offsetof(fillShared_arguments, words),
    offsetof(fillShared_arguments, cycles)}};
