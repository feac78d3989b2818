// A stand-in libcuda.so.1 that runs kernels on the CPU, at once and one at a time.
//
// cuModuleLoad("anywhere/NAME.cubin") opens NAME.so beside this library. These variables describe
// the machine: STANDIN_GPUS, STANDIN_CAPABILITY, STANDIN_MULTIPROCESSORS, STANDIN_SHARED,
// STANDIN_MEMORY and STANDIN_VERSION. STANDIN_FAULT_AT_LAUNCH=n makes launch n fault for good.
#include <cuda.h>
#include <dlfcn.h>

#include <chrono>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "fibers.h"

struct CUctx_st {
    int device;
};
struct CUmemPoolHandle_st {
    int device;
    size_t used;
};
struct CUstream_st {};
struct CUevent_st {
    std::chrono::steady_clock::time_point time;
};
struct CUfunc_st {
    const standin::Kernel* kernel;
    int device;
    size_t sharedLimit;
};
struct CUmod_st {
    std::vector<CUfunc_st> functions;
};
struct CUgraph_st {
    std::vector<std::function<CUresult()>> steps;
};
struct CUgraphExec_st : CUgraph_st {};

namespace {

long setting(const char* name, long otherwise) {
    const char* text = getenv(name);
    return text ? atol(text) : otherwise;
}

long gpuCount() {
    return setting("STANDIN_GPUS", 2);
}

long sharedPerBlock() {
    return setting("STANDIN_SHARED", 227 * 1024);
}

size_t totalMemory() {
    return setting("STANDIN_MEMORY", 8L << 30);
}

struct Block {
    size_t size;
    int device;  // -1 for pinned host memory
};

std::recursive_mutex lock;
thread_local std::vector<CUcontext> contextStack;
CUctx_st contexts[8];
CUmemPoolHandle_st pools[8];
std::map<CUdeviceptr, Block> blocks;
long liveHandles, callCount, launchCount, failingCall = -1;
CUresult failingResult, stickyResult;

enum Needs { Nothing, Context, Releasing };

// A call that releases something does so even when it is made to fail, as a lost GPU's would.
template <class Body>
CUresult entry(Needs needs, Body body) {
    std::lock_guard guard(lock);
    CUresult forced = callCount++ == failingCall ? failingResult : CUDA_SUCCESS;
    if (needs != Nothing && stickyResult) forced = stickyResult;
    if (forced && needs != Releasing) return forced;
    if (needs != Nothing && contextStack.empty()) return CUDA_ERROR_INVALID_CONTEXT;
    CUresult result = CUDA_SUCCESS;
    if constexpr (std::is_void_v<decltype(body())>)
        body();
    else
        result = body();
    return forced ? forced : result;
}

CUresult valid(bool condition) {
    return condition ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

int currentDevice() {
    return contextStack.back()->device;
}

const Block* blockHolding(CUdeviceptr address, size_t size) {
    auto after = blocks.upper_bound(address);
    if (after == blocks.begin()) return nullptr;
    auto& [start, block] = *--after;
    return address + size <= start + block.size ? &block : nullptr;
}

CUresult allocate(CUdeviceptr* address, size_t size, int device) {
    if (size == 0) return CUDA_ERROR_INVALID_VALUE;
    if (device >= 0 && pools[device].used + size > totalMemory()) return CUDA_ERROR_OUT_OF_MEMORY;
    void* memory;
    if (posix_memalign(&memory, 256, size)) return CUDA_ERROR_OUT_OF_MEMORY;
    memset(memory, 0xA5, size);
    blocks[*address = CUdeviceptr(memory)] = {size, device};
    if (device >= 0) pools[device].used += size;
    return CUDA_SUCCESS;
}

CUresult release(CUdeviceptr address) {
    auto found = blocks.find(address);
    if (found == blocks.end()) return CUDA_ERROR_INVALID_VALUE;
    if (found->second.device >= 0) pools[found->second.device].used -= found->second.size;
    blocks.erase(found);
    free(reinterpret_cast<void*>(address));
    return CUDA_SUCCESS;
}

CUresult copy(void* to, const void* from, size_t size, CUdeviceptr onDevice) {
    if (!blockHolding(onDevice, size)) return CUDA_ERROR_INVALID_VALUE;
    memcpy(to, from, size);
    return CUDA_SUCCESS;
}

CUresult fill(CUdeviceptr address, int value, size_t size) {
    if (!blockHolding(address, size)) return CUDA_ERROR_INVALID_VALUE;
    memset(reinterpret_cast<void*>(address), value, size);
    return CUDA_SUCCESS;
}

CUresult launch(CUfunction function, dim3 grid, dim3 block, size_t shared, void** arguments) {
    if (function->device != currentDevice()) return CUDA_ERROR_INVALID_HANDLE;
    const unsigned threads = block.x * block.y * block.z;
    if (!grid.x || !grid.y || !grid.z || grid.y > 65535 || grid.z > 65535 || !threads ||
        threads > 1024 || shared > function->sharedLimit)
        return CUDA_ERROR_INVALID_VALUE;
    // As on a GPU, a fault shows only in a later call.
    if (++launchCount == setting("STANDIN_FAULT_AT_LAUNCH", 0))
        stickyResult = CUDA_ERROR_ILLEGAL_ADDRESS;
    else if (!standin::runGrid(*function->kernel, grid, block, shared, arguments))
        stickyResult = CUDA_ERROR_ILLEGAL_INSTRUCTION;
    return CUDA_SUCCESS;
}

template <class Handle>
CUresult create(Handle** handle, Handle value = {}) {
    return entry(Context, [&] { *handle = new Handle(value), liveHandles++; });
}

template <class Handle>
CUresult destroy(Handle* handle) {
    return entry(Releasing, [&] { delete handle, liveHandles--; });
}

CUresult loadModule(CUmodule* module, std::filesystem::path path) {
    std::string start(4, 0);
    if (!std::ifstream(path).read(start.data(), 4)) return CUDA_ERROR_INVALID_IMAGE;
    if (path.extension() == ".cubin" && start != "\177ELF") return CUDA_ERROR_INVALID_IMAGE;
    Dl_info self;
    dladdr(reinterpret_cast<void*>(cuInit), &self);
    auto twin = std::filesystem::path(self.dli_fname).replace_filename(path.stem()) += ".so";
    void* library = dlopen(twin.c_str(), RTLD_NOW);
    if (!library) return CUDA_ERROR_INVALID_IMAGE;
    *module = new CUmod_st;
    auto kernel = static_cast<const standin::Kernel*>(dlsym(library, "standinKernels"));
    for (; kernel->name; kernel++)
        (*module)->functions.push_back({kernel, currentDevice(), 48 * 1024});
    return CUDA_SUCCESS;
}

int deviceAttribute(CUdevice_attribute which) {
    switch (which) {
        case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
            return setting("STANDIN_CAPABILITY", 90) / 10;
        case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
            return setting("STANDIN_CAPABILITY", 90) % 10;
        case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
            return setting("STANDIN_MULTIPROCESSORS", 3);
        case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
            return sharedPerBlock();
        case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR:
        case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
            return 1024;
        case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
            return 32;
        default:
            return 0;
    }
}

}  // namespace

// clang-format off
extern "C" {

// For tests: fail the call that many calls from now, or none if it is negative.
void standinFailCall(long after, int result) { failingCall = after < 0 ? -1 : callCount + after, failingResult = CUresult(result); }
long standinCallCount() { return callCount; }
long standinLiveObjects() { return liveHandles + blocks.size(); }
long standinContextDepth() { return contextStack.size(); }

CUresult cuInit(unsigned) { return entry(Nothing, [] { return gpuCount() ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE; }); }
CUresult cuDriverGetVersion(int* version) { return entry(Nothing, [&] { *version = setting("STANDIN_VERSION", 13000); }); }
CUresult cuGetErrorName(CUresult result, const char** name) { static std::string text; *name = (text = "CUresult " + std::to_string(result)).c_str(); return CUDA_SUCCESS; }
CUresult cuDeviceGetCount(int* count) { return entry(Nothing, [&] { *count = gpuCount(); }); }
CUresult cuDeviceGet(CUdevice* device, int index) { return entry(Nothing, [&] { *device = index; return index >= 0 && index < gpuCount() ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE; }); }
CUresult cuDeviceGetName(char* name, int size, CUdevice) { return entry(Nothing, [&] { snprintf(name, size, "Stand-in GPU"); }); }
CUresult cuDeviceTotalMem(size_t* size, CUdevice) { return entry(Nothing, [&] { *size = totalMemory(); }); }
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice) { return entry(Nothing, [&] { *value = deviceAttribute(which); }); }

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) { return entry(Nothing, [&] { (*context = &contexts[device])->device = device; }); }
CUresult cuDevicePrimaryCtxRelease(CUdevice) { return entry(Nothing, [] {}); }
CUresult cuCtxPushCurrent(CUcontext context) { return entry(Nothing, [&] { contextStack.push_back(context); }); }
CUresult cuCtxPopCurrent(CUcontext* context) { return entry(Releasing, [&] { if (context) *context = contextStack.back(); contextStack.pop_back(); }); }
CUresult cuCtxSetCurrent(CUcontext context) { return entry(Nothing, [&] { contextStack = {context}; }); }
CUresult cuCtxSynchronize() { return entry(Context, [] {}); }

CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps* properties) { return entry(Nothing, [&] { (*pool = &pools[properties->location.id])->device = properties->location.id; }); }
CUresult cuMemPoolSetAttribute(CUmemoryPool, CUmemPool_attribute, void*) { return entry(Nothing, [] {}); }
CUresult cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute, void* value) { return entry(Nothing, [&] { *static_cast<cuuint64_t*>(value) = pool->used; }); }
CUresult cuMemPoolTrimTo(CUmemoryPool, size_t) { return entry(Nothing, [] {}); }
CUresult cuMemGetInfo(size_t* free, size_t* total) { return entry(Context, [&] { *free = (*total = totalMemory()) - pools[currentDevice()].used; }); }
CUresult cuMemAlloc(CUdeviceptr* address, size_t size) { return entry(Context, [&] { return allocate(address, size, currentDevice()); }); }
CUresult cuMemAllocFromPoolAsync(CUdeviceptr* address, size_t size, CUmemoryPool pool, CUstream) { return entry(Context, [&] { return allocate(address, size, pool->device); }); }
CUresult cuMemAllocHost(void** address, size_t size) { return entry(Context, [&] { return allocate(reinterpret_cast<CUdeviceptr*>(address), size, -1); }); }
CUresult cuMemFree(CUdeviceptr address) { return entry(Releasing, [&] { return release(address); }); }
CUresult cuMemFreeAsync(CUdeviceptr address, CUstream) { return cuMemFree(address); }
CUresult cuMemFreeHost(void* address) { return cuMemFree(CUdeviceptr(address)); }
CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t size) { return entry(Context, [&] { return copy(reinterpret_cast<void*>(to), from, size, to); }); }
CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t size) { return entry(Context, [&] { return copy(to, reinterpret_cast<void*>(from), size, from); }); }
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t size, CUstream) { return cuMemcpyHtoD(to, from, size); }
CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t size, CUstream) { return cuMemcpyDtoH(to, from, size); }
CUresult cuMemsetD8(CUdeviceptr address, unsigned char value, size_t size) { return entry(Context, [&] { return fill(address, value, size); }); }
CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, size_t size, CUstream) { return cuMemsetD8(address, value, size); }
CUresult cuPointerGetAttribute(void* value, CUpointer_attribute, CUdeviceptr address) {
    return entry(Nothing, [&] {
        const Block* block = blockHolding(address, 0);
        if (block) *static_cast<int*>(value) = block->device;
        return valid(block);
    });
}

CUresult cuStreamCreate(CUstream* stream, unsigned) { return create(stream); }
CUresult cuStreamDestroy(CUstream stream) { return destroy(stream); }
CUresult cuStreamSynchronize(CUstream) { return entry(Context, [] {}); }
CUresult cuStreamWaitEvent(CUstream, CUevent, unsigned) { return entry(Context, [] {}); }
CUresult cuEventCreate(CUevent* event, unsigned) { return create(event); }
CUresult cuEventDestroy(CUevent event) { return destroy(event); }
CUresult cuEventRecord(CUevent event, CUstream) { return entry(Context, [&] { event->time = std::chrono::steady_clock::now(); }); }
CUresult cuEventSynchronize(CUevent) { return entry(Context, [] {}); }
CUresult cuEventElapsedTime(float* ms, CUevent start, CUevent end) { return entry(Context, [&] { *ms = std::chrono::duration<float, std::milli>(end->time - start->time).count(); }); }

CUresult cuModuleLoad(CUmodule* module, const char* path) { return entry(Context, [&] { return loadModule(module, path); }); }
CUresult cuModuleUnload(CUmodule module) { return entry(Releasing, [&] { delete module; }); }
CUresult cuModuleGetFunctionCount(unsigned* count, CUmodule module) { return entry(Context, [&] { *count = module->functions.size(); }); }
CUresult cuModuleEnumerateFunctions(CUfunction* functions, unsigned count, CUmodule module) { return entry(Context, [&] { for (unsigned i = 0; i < count; i++) functions[i] = &module->functions[i]; }); }
CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
    return entry(Context, [&] {
        for (auto& candidate : module->functions)
            if (!strcmp(candidate.kernel->name, name)) return *function = &candidate, CUDA_SUCCESS;
        return CUDA_ERROR_NOT_FOUND;
    });
}
CUresult cuFuncGetName(const char** name, CUfunction function) { return entry(Context, [&] { *name = function->kernel->name; }); }
CUresult cuFuncGetAttribute(int* value, CUfunction_attribute which, CUfunction) { return entry(Context, [&] { *value = which == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0; }); }
CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute, int size) { return entry(Context, [&] { function->sharedLimit = size; return valid(size <= sharedPerBlock()); }); }
CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t* offset, size_t* size) {
    return entry(Context, [&] {
        if (index >= function->kernel->parameterCount) return CUDA_ERROR_INVALID_VALUE;
        *offset = *size = 0;
        for (size_t i = 0; i <= index; i++) {
            size_t end = *offset + *size;
            *size = function->kernel->parameterSizes[i];
            *offset = (end + *size - 1) / *size * *size;
        }
        return CUDA_SUCCESS;
    });
}
CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* count, CUfunction, int threads, size_t) { return entry(Context, [&] { *count = 32 / ((threads + 31) / 32); }); }
CUresult cuLaunchKernel(CUfunction function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz, unsigned shared, CUstream, void** arguments, void**) {
    return entry(Context, [&] { return launch(function, {gx, gy, gz}, {bx, by, bz}, shared, arguments); });
}

CUresult cuGraphCreate(CUgraph* graph, unsigned) { return create(graph); }
CUresult cuGraphDestroy(CUgraph graph) { return destroy(graph); }
CUresult cuGraphInstantiate(CUgraphExec* ready, CUgraph graph, unsigned long long) { return create(ready, {*graph}); }
CUresult cuGraphExecDestroy(CUgraphExec ready) { return destroy(ready); }
CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode*, size_t, const CUDA_KERNEL_NODE_PARAMS* given) {
    return entry(Context, [&] {
        const standin::Kernel* kernel = given->func->kernel;
        std::vector<uint64_t> values(kernel->parameterCount);
        for (size_t i = 0; i < values.size(); i++) memcpy(&values[i], given->kernelParams[i], kernel->parameterSizes[i]);
        graph->steps.push_back([p = *given, values]() mutable {
            std::vector<void*> arguments;
            for (auto& value : values) arguments.push_back(&value);
            return launch(p.func, {p.gridDimX, p.gridDimY, p.gridDimZ}, {p.blockDimX, p.blockDimY, p.blockDimZ}, p.sharedMemBytes, arguments.data());
        });
        *node = CUgraphNode(graph->steps.size());
    });
}
CUresult cuGraphAddMemsetNode(CUgraphNode* node, CUgraph graph, const CUgraphNode*, size_t, const CUDA_MEMSET_NODE_PARAMS* given, CUcontext) {
    return entry(Context, [&] {
        graph->steps.push_back([p = *given] { return fill(p.dst, p.value, p.width); });
        *node = CUgraphNode(graph->steps.size());
    });
}
// Nodes run in the order of their making, so each edge must lead to the next one.
CUresult cuGraphAddDependencies(CUgraph, const CUgraphNode* from, const CUgraphNode* to, const CUgraphEdgeData*, size_t count) {
    return entry(Context, [&] {
        bool chained = true;
        for (size_t i = 0; i < count; i++) chained &= size_t(to[i]) == size_t(from[i]) + 1;
        return valid(chained);
    });
}
CUresult cuGraphLaunch(CUgraphExec ready, CUstream) {
    return entry(Context, [&] {
        for (auto& step : ready->steps)
            if (CUresult result = step()) return result;
        return CUDA_SUCCESS;
    });
}

// The bindings ask by plain name. cuda.h has given the functions above their versioned names.
CUresult cuGetProcAddress(const char* name, void** function, int, cuuint64_t, CUdriverProcAddressQueryResult*) {
    static void* self = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    *function = dlsym(self, (std::string(name) + "_v2").c_str());
    if (!*function) *function = dlsym(self, name);
    return CUDA_SUCCESS;
}

}  // extern "C"
