// A stand-in libcuda.so.1 that runs kernels on the CPU. This file has its devices and modules.
//
// cuModuleLoad("anywhere/NAME.cubin") opens NAME.so beside this library, or the one that nvcc.py
// has named at the end of the cubin. These variables describe the machine:
// STANDIN_GPUS, STANDIN_CAPABILITY, STANDIN_MULTIPROCESSORS, STANDIN_SHARED,
// STANDIN_MEMORY, STANDIN_POOLS, STANDIN_PINNABLE, STANDIN_PAGE_CACHE and STANDIN_VERSION.
// STANDIN_FAULT_AT_LAUNCH=n makes launch n fault for good. STANDIN_BUSY_GPU=n gives GPU n no
// context. STANDIN_CUPTI_ERROR is what cuptiSubscribe gives, and STANDIN_ELSEWHERE=1 grants no wish
// for an address.
#include <dlfcn.h>
#include <elf.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <string>

#include "state.h"

using namespace standin;

struct CUmod_st {
    std::vector<CUfunc_st> functions;
    std::vector<Variable> variables;
};

namespace {

thread_local std::vector<CUcontext> contextStack;
std::map<std::string, long> callsByName;
long callCount, failingCall = -1;
CUresult failingResult;

long gpuCount() {
    return setting("STANDIN_GPUS", 2);
}

long sharedPerBlock() {
    return setting("STANDIN_SHARED", 227 * 1024);
}

// A copy, so that each module has its own variables.
void* openAfresh(const std::string& twin) {
    static long copies;
    const std::string copy = twin + "." + std::to_string(getpid()) + "." + std::to_string(copies++);
    std::filesystem::copy_file(twin, copy);
    void* library = dlopen(copy.c_str(), RTLD_NOW);
    std::filesystem::remove(copy);
    return library;
}

std::filesystem::path ownFolder() {
    Dl_info self;
    dladdr(reinterpret_cast<void*>(cuInit), &self);
    return std::filesystem::path(self.dli_fname).parent_path();
}

CUmodule moduleOf(void* library) {
    const CUmodule module = new CUmod_st;
    auto kernel = static_cast<const standin::Kernel*>(dlsym(library, "standinKernels"));
    for (; kernel->name; kernel++)
        module->functions.push_back({kernel, currentDevice(), 48 * 1024, module});
    return module;
}

// A module in memory has no name, so its twin is the one whose first kernel it holds.
CUresult loadImage(CUmodule* module, const char* image) {
    const auto* elf = reinterpret_cast<const Elf64_Ehdr*>(image);
    const bool isCubin = !strncmp(image, ELFMAG, SELFMAG);
    const std::string_view content(image, isCubin ? elf->e_shoff : strlen(image));
    for (const auto& file : std::filesystem::directory_iterator(ownFolder())) {
        const std::string name = file.path().filename();
        if (name.find("lib") != 0 || file.path().extension() != ".so" || file.is_symlink())
            continue;
        void* library = dlopen(file.path().c_str(), RTLD_NOW);
        const std::string first =
            static_cast<const Kernel*>(dlsym(library, "standinKernels"))->name;
        if (content.find(isCubin ? ".text." + first + '\0' : ".entry " + first + '(') !=
            content.npos)
            return *module = moduleOf(library), CUDA_SUCCESS;
    }
    return CUDA_ERROR_INVALID_IMAGE;
}

CUresult loadModule(CUmodule* module, std::filesystem::path path) {
    std::stringstream file;
    file << std::ifstream(path).rdbuf();
    const std::string content = file.str(), mark = "STANDIN_TWIN=";
    if (content.size() < 4) return CUDA_ERROR_INVALID_IMAGE;
    if (path.extension() == ".cubin" && content.find("\177ELF")) return CUDA_ERROR_INVALID_IMAGE;
    if (path.extension() == ".ptx" && content.find("nonsense") != std::string::npos)
        return CUDA_ERROR_INVALID_PTX;
    const auto twin = ownFolder() / (path.stem() += ".so");
    const size_t marked = content.rfind(mark);
    void* library = marked == std::string::npos ? dlopen(twin.c_str(), RTLD_NOW)
                                                : openAfresh(content.substr(marked + mark.size()));
    if (!library) return CUDA_ERROR_INVALID_IMAGE;
    *module = moduleOf(library);
    auto variable = static_cast<const Variable*>(dlsym(library, "standinVariables"));
    for (; variable && variable->name; variable++) {
        (*module)->variables.push_back(*variable);
        adopt(CUdeviceptr(variable->address), variable->size);
    }
    announceModule(content);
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
        case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED:
            return setting("STANDIN_POOLS", 1);
        case CU_DEVICE_ATTRIBUTE_INTEGRATED:
            return setting("STANDIN_PAGE_CACHE", 0) > 0;
        case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
            return 32;
        default:
            return 0;
    }
}

int functionAttribute(CUfunction_attribute which) {
    if (which == CU_FUNC_ATTRIBUTE_PTX_VERSION) return setting("STANDIN_CAPABILITY", 90);
    return which == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0;
}

}  // namespace

namespace standin {

std::recursive_mutex lock;
CUresult stickyResult;
long liveHandles;

long setting(const char* name, long otherwise) {
    const char* text = getenv(name);
    return text ? atol(text) : otherwise;
}

size_t totalMemory() {
    return setting("STANDIN_MEMORY", 8L << 30);
}

int currentDevice() {
    return contextStack.back()->device;
}

CUcontext contextOf(int device) {
    static CUctx_st contexts[8];
    contexts[device].device = device;
    return &contexts[device];
}

void fault(const char* why) {
    if (!stickyResult) fprintf(stderr, "stand-in: %s\n", why);
    stickyResult = CUDA_ERROR_ILLEGAL_ADDRESS;
}

CUresult enter(const char* name, int needs, const std::function<CUresult()>& body) {
    std::lock_guard guard(lock);
    callsByName[name]++;
    CUresult forced = callCount++ == failingCall ? failingResult : CUDA_SUCCESS;
    if (needs != Nothing && stickyResult) forced = stickyResult;
    if (forced && (needs & Releasing) != Releasing) return forced;
    if (needs != Nothing && contextStack.empty()) return CUDA_ERROR_INVALID_CONTEXT;
    const CUresult refusal = (needs & Unsafe) == Unsafe ? refuseUnderCapture() : CUDA_SUCCESS;
    const CUresult result = refusal ?: body();
    return forced ?: result;
}

}  // namespace standin

// clang-format off
extern "C" {

// For tests: fail the call that many calls from now, or none if it is negative.
void standinFailCall(long after, int result) { failingCall = after < 0 ? -1 : callCount + after, failingResult = CUresult(result); }
long standinCallCount() { return callCount; }
long standinCallsOf(const char* name) { return callsByName[name] + callsByName[std::string(name) + "_v2"]; }
long standinLiveObjects() { return liveHandles + liveBlocks(); }
long standinContextDepth() { return contextStack.size(); }

CUresult cuInit(unsigned) { inject(); return entry(Nothing, [] { return gpuCount() ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE; }); }
CUresult cuDriverGetVersion(int* version) { return entry(Nothing, [&] { *version = setting("STANDIN_VERSION", 13000); }); }
CUresult cuGetErrorName(CUresult result, const char** name) { static std::string text; *name = (text = "CUresult " + std::to_string(result)).c_str(); return CUDA_SUCCESS; }
CUresult cuDeviceGetCount(int* count) { return entry(Nothing, [&] { *count = gpuCount(); }); }
CUresult cuDeviceGet(CUdevice* device, int index) { return entry(Nothing, [&] { *device = index; return index >= 0 && index < gpuCount() ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE; }); }
CUresult cuDeviceGetName(char* name, int size, CUdevice) { return entry(Nothing, [&] { snprintf(name, size, "Stand-in GPU"); }); }
CUresult cuDeviceTotalMem(size_t* size, CUdevice) { return entry(Nothing, [&] { *size = totalMemory(); }); }
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice) { return entry(Nothing, [&] { *value = deviceAttribute(which); }); }

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) { return entry(Nothing, [&] { *context = contextOf(device); return device == setting("STANDIN_BUSY_GPU", -1) ? CUDA_ERROR_DEVICE_UNAVAILABLE : CUDA_SUCCESS; }); }
CUresult cuDevicePrimaryCtxRelease(CUdevice) { return entry(Nothing, [] {}); }
CUresult cuCtxPushCurrent(CUcontext context) { return entry(Nothing, [&] { contextStack.push_back(context); }); }
CUresult cuCtxPopCurrent(CUcontext* context) { return entry(Releasing, [&] { if (context) *context = contextStack.back(); contextStack.pop_back(); }); }
CUresult cuCtxSetCurrent(CUcontext context) { return entry(Nothing, [&] { contextStack = {context}; }); }
CUresult cuCtxGetDevice(CUdevice* device) { return entry(Context, [&] { *device = currentDevice(); }); }

CUresult cuModuleLoad(CUmodule* module, const char* path) { return announced(__func__, &module, nullptr, [&] { return entry(Context, [&] { return loadModule(module, path); }, "cuModuleLoad"); }); }
CUresult cuModuleLoadData(CUmodule* module, const void* image) { return entry(Context, [&] { return loadImage(module, static_cast<const char*>(image)); }); }
CUresult cuModuleUnload(CUmodule module) { return entry(Releasing, [&] { for (auto& variable : module->variables) disown(CUdeviceptr(variable.address)); delete module; }); }
CUresult cuModuleLoadDataEx(CUmodule*, const void*, unsigned, CUjit_option*, void** values) { return entry(Context, [&] { strcpy(static_cast<char*>(values[0]), "line 1; fatal : Parsing error near 'nonsense'"); return CUDA_ERROR_INVALID_PTX; }); }
CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t* size, CUmodule module, const char* name) {
    return entry(Context, [&] {
        for (auto& variable : module->variables)
            if (!strcmp(variable.name, name)) return *address = CUdeviceptr(variable.address), size && (*size = variable.size), CUDA_SUCCESS;
        return CUDA_ERROR_NOT_FOUND;
    });
}
CUresult cuModuleGetFunctionCount(unsigned* count, CUmodule module) { return entry(Context, [&] { *count = module->functions.size(); }); }
CUresult cuModuleEnumerateFunctions(CUfunction* functions, unsigned count, CUmodule module) { return entry(Context, [&] { for (unsigned i = 0; i < count; i++) functions[i] = &module->functions[i]; }); }
CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
    return entry(Context, [&] {
        for (auto& candidate : module->functions)
            if (!strcmp(candidate.kernel->name, name)) return *function = &candidate, CUDA_SUCCESS;
        return CUDA_ERROR_NOT_FOUND;
    });
}
CUresult cuFuncGetModule(CUmodule* module, CUfunction function) { return entry(Context, [&] { *module = function->module; }); }
CUresult cuKernelGetFunction(CUfunction*, CUkernel) { return CUDA_ERROR_INVALID_HANDLE; }
CUresult cuCtxGetCurrent(CUcontext* context) { return entry(Context, [&] { *context = contextStack.back(); }); }
CUresult cuCtxGetLimit(size_t* value, CUlimit) { return entry(Context, [&] { *value = 1024; }); }
CUresult cuCtxSetLimit(CUlimit, size_t) { return entry(Context, [] {}); }
CUresult cuFuncGetName(const char** name, CUfunction function) { return entry(Context, [&] { *name = function->kernel->name; }); }
CUresult cuFuncGetAttribute(int* value, CUfunction_attribute which, CUfunction) { return entry(Context, [&] { *value = functionAttribute(which); }); }
CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute which, int size) { return entry(Context, [&] { if (which == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) function->sharedLimit = size; return valid(size <= sharedPerBlock()); }); }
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

// The bindings ask by plain name, and cuda.h has given the functions their versioned names.
// An older driver lacks the later versions.
CUresult cuGetProcAddress(const char* name, void** function, int version, cuuint64_t, CUdriverProcAddressQueryResult*) {
    static void* self = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    *function = nullptr;
    if (version > setting("STANDIN_VERSION", 13000)) return CUDA_SUCCESS;
    for (std::string symbol : {name + std::string("_v2"), std::string(name), "standin" + std::string(name + 2)})
        if (!*function) *function = dlsym(self, symbol.c_str());
    return CUDA_SUCCESS;
}

}  // extern "C"
