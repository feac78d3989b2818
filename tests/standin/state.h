// What the files of the stand-in driver share.
#pragma once

#include <cuda.h>

#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "fibers.h"

namespace standin {

struct Slab {
    enum Kind { Pooled, Device, Pinned, Registered };
    CUdeviceptr start;
    size_t size;
    Kind kind;
    int device;
    bool usable;  // from its allocation's turn in its stream
};

using Blocks = std::vector<std::shared_ptr<Slab>>;

// Something in a stream. It runs only when the host waits for it, or for something after it.
struct Work {
    long number;
    int device;
    bool done;
    std::vector<std::shared_ptr<Work>> after;
    Blocks touched;
    std::function<void()> action;
    std::chrono::steady_clock::time_point time;
};

using WorkPointer = std::shared_ptr<Work>;

}  // namespace standin

struct CUctx_st {
    int device;
};

struct CUfunc_st {
    const standin::Kernel* kernel;
    int device;
    size_t sharedLimit;
    CUmodule module;
};

// A launch, a fill or a copy.
struct CUgraphNode_st {
    CUfunc_st function = {};
    dim3 grid, block;
    size_t shared = 0;
    std::vector<uint64_t> values;  // the arguments; or the addresses that `action` uses
    std::function<void()> action;
    size_t touches = 0;  // how many of the values were in blocks when it was made
    bool follows = false, startsEarly = false;
};

struct CUgraph_st {
    std::vector<std::shared_ptr<CUgraphNode_st>> nodes;
    std::vector<std::shared_ptr<void>> userObjects;
};

namespace standin {

extern std::recursive_mutex lock;
extern CUresult stickyResult;

long setting(const char* name, long otherwise);
size_t totalMemory();
int currentDevice();
CUcontext contextOf(int device);
// Makes every later call fail, as a fault on a GPU does, and says why on stderr.
void fault(const char* why);

// `Unsafe` calls may wait for the GPU, which a capture forbids unless the thread is relaxed.
// A `Releasing` call releases even when it is made to fail, as a lost GPU's would.
enum Needs { Nothing = 0, Context = 1, Releasing = 2 | Context, Unsafe = 4 | Context };

CUresult enter(const char* name, int needs, const std::function<CUresult()>& body);

template <class Body>
CUresult entry(int needs, Body body, const char* name = __builtin_FUNCTION()) {
    if constexpr (std::is_void_v<decltype(body())>)
        return enter(name, needs, [&] { return body(), CUDA_SUCCESS; });
    else
        return enter(name, needs, body);
}

inline CUresult valid(bool condition) {
    return condition ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

extern long liveHandles;

template <class Handle>
Handle* created(Handle value = {}) {
    liveHandles++;
    return new Handle(std::move(value));
}

template <class Handle>
void destroy(Handle* handle) {
    liveHandles--;
    delete handle;
}

// memory.cpp
size_t liveBlocks();
// For a module's variables, which are memory that we did not allocate.
void adopt(CUdeviceptr start, size_t size);
void disown(CUdeviceptr start);
Blocks blocksAt(const std::vector<uint64_t>& addresses);
void trimPool();

// streams.cpp
CUresult refuseUnderCapture();
bool isCapturing(CUstream stream);
CUresult enqueue(CUstream stream, Work work, WorkPointer* queued = nullptr);
CUresult submit(CUstream stream, CUgraphNode_st node);
void finish(WorkPointer work);
void finishEverything();
// Whether work that touches the block is pending, other than what `last` waits for.
bool inUse(const Slab& block, WorkPointer last);

// cupti.cpp
void inject();
// Runs a driver call between its two callbacks.
CUresult announced(const char* name, const void* arguments, const char* kernel,
                   const std::function<CUresult()>& body);
void announceModule(const std::string& cubin);

// graphs.cpp
void run(const CUgraphNode_st& node);

}  // namespace standin
