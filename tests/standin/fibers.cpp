// Runs a block's threads as fibers, each until it meets a barrier or a warp operation.
#include "fibers.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

uint3 threadIdx, blockIdx;
dim3 blockDim, gridDim;

#ifdef __x86_64__
// swapcontext makes a system call for each switch, which is 15 times slower than this.
using Context = void*;
extern "C" void switchContext(Context* from, Context* to);
asm(R"(
    .text
switchContext:
    push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15
    mov %rsp, (%rdi)
    mov (%rsi), %rsp
    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx
    ret
)");

static void makeContext(Context* context, char* stack, size_t size, void (*entry)()) {
    void** top = reinterpret_cast<void**>(stack + size) - 2;
    *top = reinterpret_cast<void*>(entry);
    *context = top - 6;
}
#else
#include <ucontext.h>
using Context = ucontext_t;
static void switchContext(Context* from, Context* to) {
    swapcontext(from, to);
}

static void makeContext(Context* context, char* stack, size_t size, void (*entry)()) {
    getcontext(context);
    context->uc_stack = {stack, 0, size};
    makecontext(context, entry, 0);
}
#endif

namespace standin {

void* dynamicSharedMemory;

namespace {

// Not a multiple of the page size, or all the stacks' tops would share a few cache sets.
constexpr size_t kStackBytes = 64 * 1024 + 192;
constexpr unsigned kMaxThreads = 1024;

enum class State { Ready, AtWarp, AtBarrier, AtWait, Done };

struct Fiber {
    Context context;
    State state;
    uint3 index;
    uint64_t offered;
};

Fiber fibers[kMaxThreads];
Context scheduler;
unsigned current;
uint64_t exchanged[32];
const Kernel* runningKernel;
void** runningArguments;
bool backwards, startedEarly;

void pause(State state) {
    fibers[current].state = state;
    switchContext(&fibers[current].context, &scheduler);
}

void fiberMain() {
    for (;;) {
        runningKernel->invoke(runningArguments);
        pause(State::Done);
    }
}

bool runWarpToBarrier(unsigned first, unsigned lanes) {
    for (;;) {
        unsigned atWarp = 0, atBarrier = 0;
        for (unsigned i = 0; i < lanes; i++) {
            current = first + (backwards ? lanes - 1 - i : i);
            Fiber& fiber = fibers[current];
            if (fiber.state == State::Done) continue;
            threadIdx = fiber.index;
            switchContext(&scheduler, &fiber.context);
            if (fiber.state == State::AtWait) return false;
            atWarp += fiber.state == State::AtWarp;
            atBarrier += fiber.state == State::AtBarrier;
        }
        if (!atWarp) return true;
        if (atBarrier) return false;
        for (unsigned i = 0; i < 32; i++) {
            bool present = i < lanes && fibers[first + i].state == State::AtWarp;
            exchanged[i] = present ? fibers[first + i].offered : 0;
        }
    }
}

bool runBlock(unsigned threads) {
    const unsigned warps = (threads + 31) / 32;
    for (unsigned i = 0; i < threads; i++) fibers[i].state = State::Ready;
    auto unfinished = [](const Fiber& fiber) { return fiber.state != State::Done; };
    while (std::any_of(fibers, fibers + threads, unfinished)) {
        for (unsigned i = 0; i < warps; i++) {
            unsigned first = 32 * (backwards ? warps - 1 - i : i);
            if (!runWarpToBarrier(first, std::min(32u, threads - first))) return false;
        }
    }
    return true;
}

}  // namespace

void waitForPrevious() {
    if (startedEarly) pause(State::AtWait);
}

void blockBarrier() {
    pause(State::AtBarrier);
}

const uint64_t* warpExchange(uint64_t value) {
    fibers[current].offered = value;
    pause(State::AtWarp);
    return exchanged;
}

unsigned lane() {
    return current % 32;
}

Outcome runGrid(const Kernel& kernel, dim3 grid, dim3 block, size_t sharedBytes, void** arguments,
                bool early) {
    static char* stacks =
        static_cast<char*>(mmap(nullptr, kMaxThreads * kStackBytes, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    const unsigned threads = block.x * block.y * block.z;
    for (unsigned i = 0; i < threads; i++) {
        fibers[i].index = {i % block.x, i / block.x % block.y, i / block.x / block.y};
        makeContext(&fibers[i].context, stacks + i * kStackBytes, kStackBytes, fiberMain);
    }
    gridDim = grid, blockDim = block, runningKernel = &kernel, runningArguments = arguments;
    startedEarly = early;
    dynamicSharedMemory = malloc(sharedBytes);

    // A missing barrier shows in one order of the threads or in the other, so both take turns.
    static unsigned launches;
    const bool blocksBackwards = __builtin_parity(++launches * 2654435761u);
    const uint64_t blocks = uint64_t(grid.x) * grid.y * grid.z;
    bool converged = true;
    for (uint64_t i = 0; i < blocks && converged; i++) {
        uint64_t n = blocksBackwards ? blocks - 1 - i : i;
        blockIdx = {unsigned(n % grid.x), unsigned(n / grid.x % grid.y),
                    unsigned(n / grid.x / grid.y)};
        backwards = blocksBackwards ^ (i & 1);
        memset(dynamicSharedMemory, 0xA5, sharedBytes);
        converged = runBlock(threads);
    }
    free(dynamicSharedMemory);
    if (converged) return Outcome::Done;
    return fibers[current].state == State::AtWait ? Outcome::Waiting : Outcome::Diverged;
}

}  // namespace standin
