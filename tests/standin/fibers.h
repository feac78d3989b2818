// What kernels compiled by g++ share with the stand-in driver.
#pragma once

#include <vector_types.h>

#include <cstddef>
#include <cstdint>

extern uint3 threadIdx, blockIdx;
extern dim3 blockDim, gridDim;

namespace standin {

struct Kernel {
    const char* name;
    void (*invoke)(void** arguments);
    unsigned parameterCount;
    const size_t* parameterSizes;
};

struct Variable {
    const char* name;
    void* address;
    size_t size;
};

// Diverged: the threads of a warp did not reach a shuffle together.
// Waiting: the kernel started `early`, and stopped where it waits for the one before it.
enum class Outcome { Done, Diverged, Waiting };

// Runs every block in turn.
Outcome runGrid(const Kernel& kernel, dim3 grid, dim3 block, size_t sharedBytes, void** arguments,
                bool early);

void waitForPrevious();
void blockBarrier();
// Waits for the warp, and returns each lane's value. Lanes that have exited give 0.
const uint64_t* warpExchange(uint64_t value);
unsigned lane();
extern void* dynamicSharedMemory;

}  // namespace standin
