// Kernels that the debugging tools launch beside the one under test.
#include "common/common.cuh"

DEVICE void spin(i64 cycles) {
    for (const i64 start = clock64(); clock64() - start < cycles;) {
    }
}

// Keeps the stream busy while the host queues a launch between two events, so that they time the
// kernel and not the host.
// Launch: 1 of 1.
// Needs: nothing.
KERNEL idle(i64 cycles) {
    spin(cycles);
}

// Shared memory keeps its bytes from one kernel to the next, so this sets what an uninitialised
// read will find. A block takes all that a multiprocessor has, and stays until the others have
// theirs.
// Launch: twice as many blocks as multiprocessors, of any size.
// Needs: 4 x `words` bytes of shared memory, which is the most that a block can have.
KERNEL fillShared(u32 value, u32 words, i64 cycles) {
    volatile u32* memory = dynamicShared<u32>();
    for (u32 i = threadIdx.x; i < words; i += blockDim.x) memory[i] = value;
    if (threadIdx.x == 0) spin(cycles);
}
