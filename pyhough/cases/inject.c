// The driver loads this library into a program whose CUDA_INJECTION64_PATH names it. Through CUPTI
// it sees each driver call. It tells `pyhough capture` of modules, allocations and launches over a
// socket, and holds a launch while it answers questions. program.py is the other end, and makes all
// the decisions. If the socket fails, the program goes on as if this library were not there.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <search.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "cupti.h"

#pragma weak cuCtxRecordEvent  // Drivers before CUDA 12.5 lack it.

typedef uint64_t u64;

// Every message is this, and then `size` more bytes. program.py has the same kinds.
typedef struct {
    u64 kind, a, b, size;
} Message;
enum { FAILED, ALLOCATED, TEXTURE, GRAPH, CUBIN, CUBIN_IS, LAUNCH, ANSWER };  // We send these.
enum {
    PROCEED,
    IGNORE,
    FOLLOW,
    WAIT,
    DESCRIBE,
    PARAMETER,
    VARIABLE,
    RANGE,
    READ
};  // We get these.

typedef struct {
    uint32_t grid[3], block[3], cluster[3], shared, is_cooperative, is_in_graph;
} Shape;

typedef struct {
    Shape shape;
    CUfunction function;
    void **parameters, **extra;
} Launch;

typedef struct Cubin {
    struct Cubin* next;
    u64 id, size;
    char bytes[];
} Cubin;

// The lock guards the socket and the next two. A launch that we hold keeps other threads out.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void* ignored_kernels;
static int recordings;  // This many streams are being recorded into graphs.
static _Atomic int connection = -1;
static Cubin* _Atomic unsent_cubins;

static _Thread_local bool is_ours;  // This thread's driver calls come from this file.
static _Thread_local bool is_following;
static _Thread_local u64 loads, last_load;  // They count the modules that the present call loaded.

// The socket

static void transfer(void* bytes, size_t size, bool sends) {
    while (size && connection >= 0) {
        const ssize_t done =
            sends ? send(connection, bytes, size, MSG_NOSIGNAL) : recv(connection, bytes, size, 0);
        if (done > 0) {
            bytes = (char*)bytes + done;
            size -= done;
        } else if (done == 0 || errno != EINTR) {
            close(connection);
            connection = -1;
        }
    }
}

static void tell(u64 kind, u64 a, u64 b, const void* bytes, size_t size) {
    Message message = {kind, a, b, size};
    transfer(&message, sizeof message, true);
    transfer((void*)bytes, size, true);
}

static void answer(CUresult result, u64 value, const void* bytes, size_t size) {
    tell(ANSWER, result, value, bytes, result ? 0 : size);
}

// Modules

// The driver holds its own locks here, so to take ours could deadlock. The cubin is sent later.
static void keep_cubin(const LoadedModule* module) {
    Cubin* cubin = malloc(sizeof(Cubin) + module->size);
    if (!cubin) return;
    cubin->id = last_load = module->id;
    cubin->size = module->size;
    memcpy(cubin->bytes, module->cubin, module->size);
    loads++;
    cubin->next = unsent_cubins;
    while (!atomic_compare_exchange_weak(&unsent_cubins, &cubin->next, cubin)) continue;
}

static void send_cubins(void) {
    for (Cubin *cubin = atomic_exchange(&unsent_cubins, NULL), *next; cubin; cubin = next) {
        tell(CUBIN, cubin->id, 0, cubin->bytes, cubin->size);
        next = cubin->next;
        free(cubin);
    }
}

// CUPTI does not say which module a cubin became. The call that loaded it does.
static void send_module(CUmodule module) {
    send_cubins();
    if (module && loads == 1) tell(CUBIN_IS, last_load, (u64)module, NULL, 0);
}

// A launch may name a CUkernel, which stands for a function in each context.
static CUmodule module_of(CUfunction* function) {
    CUmodule module = NULL;
    CUfunction in_context;
    if (cuKernelGetFunction(&in_context, (CUkernel)*function) == CUDA_SUCCESS)
        *function = in_context;
    cuFuncGetModule(&module, *function);
    return module;
}

// Questions about a launch that we hold

// A kernel may wait for the host, or for a launch that is still to come, so the wait has an end.
static CUresult wait_for_gpu(u64 milliseconds) {
    if (!cuCtxRecordEvent) return cuCtxSynchronize();
    CUcontext context;
    CUevent event;
    CUresult result = cuCtxGetCurrent(&context) ?: cuEventCreate(&event, CU_EVENT_DISABLE_TIMING);
    if (result) return result;
    result = cuCtxRecordEvent(context, event) ?: cuEventQuery(event);
    for (; result == CUDA_ERROR_NOT_READY && milliseconds; milliseconds--) {
        usleep(1000);
        result = cuEventQuery(event);
    }
    cuEventDestroy(event);
    return result;
}

static void describe(Launch* launch) {
    const CUmodule module = module_of(&launch->function);
    send_module(module);
    int carveout = -1;
    size_t stack = 0;
    const CUfunction_attribute which = CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT;
    const CUresult result = cuFuncGetAttribute(&carveout, which, launch->function)
                                ?: cuCtxGetLimit(&stack, CU_LIMIT_STACK_SIZE);
    const int64_t settings[] = {carveout, stack};
    answer(result, (u64)module, settings, sizeof settings);
}

// The arguments come as a pointer to each, or all packed into one buffer.
static void send_parameter(const Launch* launch, size_t index) {
    size_t offset = 0, size = 0;
    const CUresult result = cuFuncGetParamInfo(launch->function, index, &offset, &size);
    const char* bytes = !result && launch->parameters ? launch->parameters[index] : NULL;
    for (void** option = launch->extra; option && *option != CU_LAUNCH_PARAM_END; option += 2)
        if (*option == CU_LAUNCH_PARAM_BUFFER_POINTER) bytes = (char*)option[1] + offset;
    answer(bytes ? result : CUDA_ERROR_INVALID_VALUE, 0, bytes, size);
}

static void send_variable(CUmodule module, const char* name) {
    CUdeviceptr address = 0;
    size_t size = 0;
    const CUresult result = cuModuleGetGlobal(&address, &size, module, name);
    answer(result, address, &size, sizeof size);
}

static void send_range(CUdeviceptr address) {
    CUdeviceptr start = 0;
    size_t size = 0;
    const CUresult result = cuMemGetAddressRange(&start, &size, address);
    answer(result, start, &size, sizeof size);
}

static void send_memory(CUdeviceptr address, size_t size) {
    void* bytes = malloc(size);
    answer(bytes ? cuMemcpyDtoH(bytes, address, size) : CUDA_ERROR_OUT_OF_MEMORY, 0, bytes, size);
    free(bytes);
}

// Answers until the launch is let go, and returns how: PROCEED, IGNORE or FOLLOW.
static u64 serve(Launch* launch) {
    for (;;) {
        Message asked = {0};
        transfer(&asked, sizeof asked, false);
        char name[asked.size + 1];
        transfer(name, asked.size, false);
        name[asked.size] = 0;
        if (connection < 0) return PROCEED;
        switch (asked.kind) {
            case WAIT:
                answer(wait_for_gpu(asked.a), 0, NULL, 0);
                break;
            case DESCRIBE:
                describe(launch);
                break;
            case PARAMETER:
                send_parameter(launch, asked.a);
                break;
            case VARIABLE:
                send_variable((CUmodule)asked.a, name);
                break;
            case RANGE:
                send_range(asked.a);
                break;
            case READ:
                send_memory(asked.a, asked.b);
                break;
            default:
                return asked.kind;
        }
    }
}

// Driver calls

// A prefix covers a function's versions, and its twin for per-thread streams.
static bool is(const DriverCall* call, const char* prefix) {
    return strncmp(call->function, prefix, strlen(prefix)) == 0;
}

static Launch launch_ex(const LaunchExArguments* given) {
    const CUlaunchConfig* config = given->config;
    Launch launch = {.function = given->function, given->parameters, given->extra};
    launch.shape = (Shape){.grid = {config->gridDimX, config->gridDimY, config->gridDimZ},
                           .block = {config->blockDimX, config->blockDimY, config->blockDimZ},
                           .shared = config->sharedMemBytes};
    for (unsigned i = 0; i < config->numAttrs; i++) {
        const CUlaunchAttribute* each = &config->attrs[i];
        if (each->id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
            launch.shape.is_cooperative = each->value.cooperative;
        if (each->id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
            memcpy(launch.shape.cluster, &each->value.clusterDim, sizeof launch.shape.cluster);
    }
    return launch;
}

// Its function is NULL if the call is no launch.
static Launch launch_of(const DriverCall* call) {
    const LaunchArguments* given = call->arguments;
    const bool is_cooperative =
        is(call, "cuLaunchCooperativeKernel") && !is(call, "cuLaunchCooperativeKernelMultiDevice");
    Launch launch = {0};
    if (is(call, "cuLaunchKernelEx")) {
        if (((const LaunchExArguments*)given)->config) launch = launch_ex(call->arguments);
    } else if (is(call, "cuLaunchKernel") || is_cooperative) {
        memcpy(launch.shape.grid, given->grid, sizeof given->grid);
        memcpy(launch.shape.block, given->block, sizeof given->block);
        launch.shape.shared = given->shared;
        launch.shape.is_cooperative = is_cooperative;
        launch.function = given->function;
        launch.parameters = given->parameters;
        launch.extra = is_cooperative ? NULL : given->extra;
    }
    return launch;
}

static int compare_names(const void* a, const void* b) {
    return strcmp(a, b);
}

static void before_call(const DriverCall* call) {
    Launch launch = launch_of(call);
    loads = 0;
    recordings += is(call, "cuStreamBeginCapture");
    if (!launch.function || !call->kernel || tfind(call->kernel, &ignored_kernels, compare_names))
        return;
    launch.shape.is_in_graph = recordings > 0;
    send_cubins();
    Message message = {LAUNCH, 0, 0, sizeof(Shape) + strlen(call->kernel)};
    transfer(&message, sizeof message, true);
    transfer(&launch.shape, sizeof(Shape), true);
    transfer((void*)call->kernel, strlen(call->kernel), true);
    const u64 decision = serve(&launch);
    if (decision == IGNORE) tsearch(strdup(call->kernel), &ignored_kernels, compare_names);
    is_following = decision == FOLLOW;
}

static CUmodule module_loaded_by(const DriverCall* call) {
    void* const* arguments = call->arguments;
    CUmodule module = NULL;
    if (is(call, "cuModuleLoad") || is(call, "cuLibraryGetModule")) return *(CUmodule*)arguments[0];
    if (is(call, "cuLibraryGetKernel") && !is(call, "cuLibraryGetKernelCount"))
        cuLibraryGetModule(&module, arguments[1]);
    CUfunction function = launch_of(call).function;
    if (is(call, "cuKernelGetFunction")) function = *(CUfunction*)arguments[0];
    return function ? module_of(&function) : module;
}

static void after_call(const DriverCall* call) {
    u64* const* arguments = call->arguments;
    const CUresult result = *call->result;
    if (is_following) {
        answer(result, 0, NULL, 0);
        serve(NULL);
        is_following = false;
    }
    if (is(call, "cuStreamEndCapture") || (result && is(call, "cuStreamBeginCapture")))
        recordings -= recordings > 0;
    if (result) return;
    if (loads == 1) send_module(module_loaded_by(call));

    // Nothing tells of a free. RANGE says which of these addresses are still in use.
    if (is(call, "cuMemAlloc") || is(call, "cuMemHostAlloc") || is(call, "cuIpcOpenMemHandle") ||
        is(call, "cuMemHostGetDevicePointer"))
        tell(ALLOCATED, arguments[0] ? *arguments[0] : 0, false, NULL, 0);
    if (is(call, "cuMemHostRegister")) tell(ALLOCATED, (u64)arguments[0], false, NULL, 0);
    if (strcmp(call->function, "cuMemMap") == 0) tell(ALLOCATED, (u64)arguments[0], true, NULL, 0);
    if (is(call, "cuTexObjectCreate") || is(call, "cuSurfObjectCreate"))
        tell(TEXTURE, *arguments[0], 0, NULL, 0);
    if (is(call, "cuGraphInstantiate")) tell(GRAPH, 0, 0, NULL, 0);
}

static void on_event(void* user, int domain, uint32_t id, const void* data) {
    (void)user, (void)id;
    if (connection < 0) return;
    if (domain == RESOURCES) keep_cubin(((const ResourceEvent*)data)->module);
    if (domain != DRIVER_CALLS || is_ours) return;

    const DriverCall* call = data;
    const int programs_errno = errno;
    is_ours = true;
    if (!is_following) pthread_mutex_lock(&lock);
    call->has_returned ? after_call(call) : before_call(call);
    if (!is_following) pthread_mutex_unlock(&lock);
    is_ours = false;
    errno = programs_errno;
}

// A child of fork cannot use CUDA, and must not keep the socket open or write to it.
static void disconnect(void) {
    if (connection >= 0) close(connection);
    connection = -1;
}

// The driver calls this at the end of cuInit.
int InitializeInjection(void) {
    const char *path = getenv("PYHOUGH_CAPTURE_SOCKET"), *cupti = getenv("PYHOUGH_CAPTURE_CUPTI");
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (!path || !cupti) return 1;
    strncpy(address.sun_path, path, sizeof address.sun_path - 1);
    connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connect(connection, (struct sockaddr*)&address, sizeof address) != 0) disconnect();
    if (connection < 0) return 1;
    pthread_atfork(NULL, NULL, disconnect);

    // A program such as PyTorch has a CUPTI already, and two would be in each other's way.
    void* library =
        dlopen(strrchr(cupti, '/') + 1, RTLD_NOW | RTLD_NOLOAD) ?: dlopen(cupti, RTLD_NOW);
    if (!library) {
        const char* why = dlerror();
        tell(FAILED, 0, 0, why, strlen(why));
        return 1;
    }
    Subscribe* subscribe = dlsym(library, "cuptiSubscribe");
    EnableDomain* enable_domain = dlsym(library, "cuptiEnableDomain");
    EnableCallback* enable_callback = dlsym(library, "cuptiEnableCallback");
    void* subscriber;
    int status = subscribe(&subscriber, on_event, NULL);
    if (!status) status = enable_callback(1, subscriber, RESOURCES, MODULE_LOADED);
    if (!status) status = enable_domain(1, subscriber, DRIVER_CALLS);
    if (status) tell(FAILED, status, 0, NULL, 0);
    return 1;
}
