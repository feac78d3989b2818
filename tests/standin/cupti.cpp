// A stand-in for CUPTI's callbacks. build/standin/libcupti.so.13 is a link to this library.
#include <dlfcn.h>

#include <cstdlib>
#include <string>
#include <utility>

#include "../../pyhough/cases/cupti.h"
#include "state.h"

namespace {

Callback* subscriber;

}  // namespace

namespace standin {

void inject() {
    static bool isDone;
    const char* path = getenv("CUDA_INJECTION64_PATH");
    if (!path || std::exchange(isDone, true)) return;
    reinterpret_cast<int (*)()>(dlsym(dlopen(path, RTLD_LAZY), "InitializeInjection"))();
}

CUresult announced(const char* name, const void* arguments, const char* kernel,
                   const std::function<CUresult()>& body) {
    CUresult result = CUDA_SUCCESS;
    DriverCall call = {false, name, arguments, &result, kernel};
    if (subscriber) subscriber(nullptr, DRIVER_CALLS, 0, &call);
    result = body();
    call.has_returned = true;
    if (subscriber) subscriber(nullptr, DRIVER_CALLS, 0, &call);
    return result;
}

void announceModule(const std::string& cubin) {
    static uint32_t count;
    const LoadedModule module = {++count, cubin.size(), cubin.data()};
    const ResourceEvent event = {nullptr, nullptr, &module};
    if (subscriber) subscriber(nullptr, RESOURCES, MODULE_LOADED, &event);
}

}  // namespace standin

// clang-format off
extern "C" {

int cuptiSubscribe(void**, Callback* callback, void*) { return standin::setting("STANDIN_CUPTI_ERROR", 0) ?: (subscriber = callback, 0); }
int cuptiEnableDomain(uint32_t, void*, int) { return 0; }
int cuptiEnableCallback(uint32_t, void*, int, uint32_t) { return 0; }

}  // extern "C"
