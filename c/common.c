/* The workspace, with the driver's calls for memory, modules and launches.

   With -DPYHOUGH_CUBINS='"FOLDER"', it loads FOLDER/libNAME.cubin, and needs no file but a job's.
 */
#include "common.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "libcount.h" /* Each library's header has the limits of an image. */

enum { MOST_BUFFERS = 128, MOST_TABLES = 16, MOST_KERNELS = 160, MOST_ARRAYS = 4 };
enum { MOST_STEPS = 128, MOST_GRAPHS = 8, FEWEST_GRAPH_STEPS = 3 };

typedef struct {
    CUdeviceptr start;
    size_t bytes;
} Buffer;

typedef struct {
    Table table;
    void* key;
    size_t key_bytes;
    uint64_t last_use;
} KeptTable;

typedef struct {
    const PyhoughKernel* kernel;
    CUmodule module;
    CUfunction function;
    bool owns_module, may_start_early;
} Function;

/* A launch, or with no function, the zeroing of a buffer. */
typedef struct {
    const Function* function;
    unsigned grid[3], block[3], shared;
    Buffer zeroed;
    uint64_t arguments[PYHOUGH_MOST_ARGUMENT_BYTES / 8];
} Step;

/* A job's steps as they were last launched. They become a graph when they come a second time. */
typedef struct {
    int count;
    Step steps[MOST_STEPS];
    CUgraphNode nodes[MOST_STEPS];
    CUgraph graph;
    CUgraphExec executable;
    uint64_t last_use;
} Program;

/* The rest of a workspace lasts from job to job, and this starts afresh. */
typedef struct {
    int buffers, steps, arrays, copies;
    Buffer on_gpu[MOST_ARRAYS]; /* These are the caller's arrays. */
    CUDA_MEMCPY2D copy[MOST_ARRAYS];
    bool has_context, must_wait;
} Call;

struct PyhoughWorkspace {
    CUdevice device;
    CUcontext context;
    CUstream stream;
    Gpu gpu;
    int architecture, function_count;
    PyhoughStatus status;
    char message[256];
    uint64_t clock;
    Call call;
    void *chunks, *mailbox;
    size_t mailbox_bytes;
    Buffer buffers[MOST_BUFFERS];
    KeptTable tables[MOST_TABLES];
    Function functions[MOST_KERNELS];
    Step steps[MOST_STEPS];
    Program programs[MOST_GRAPHS];
};

/* Errors */

bool ph_failed(const PyhoughWorkspace* work) {
    return !work || work->status != PYHOUGH_OK;
}

const char* pyhough_message(const PyhoughWorkspace* work) {
    return work ? work->message : "there is no workspace";
}

static bool succeeded(PyhoughWorkspace* work, CUresult result, const char* call) {
    if (result == CUDA_SUCCESS) return true;
    const char* name = NULL;
    cuGetErrorName(result, &name);
    snprintf(work->message, sizeof work->message, "%.*s failed with %s", (int)strcspn(call, "("),
             call, name ? name : "an unknown error");
    work->status = result == CUDA_ERROR_OUT_OF_MEMORY ? PYHOUGH_OUT_OF_MEMORY : PYHOUGH_CUDA_ERROR;
    return false;
}

/* Makes a call unless an earlier one has failed, and says whether all is still well. */
#define TRY(call) (!ph_failed(work) && succeeded(work, call, #call))

void ph_require(PyhoughWorkspace* work, bool holds, const char* message, ...) {
    if (holds || ph_failed(work)) return;
    va_list values;
    va_start(values, message);
    vsnprintf(work->message, sizeof work->message, message, values);
    va_end(values);
    work->status = PYHOUGH_BAD_ARGUMENT;
}

void ph_require_range(PyhoughWorkspace* work, const char* name, double value, double low,
                      double high) {
    ph_require(work, value >= low && value <= high, "%s must be a number from %g to %g, not %g",
               name, low, high, value);
}

void ph_require_size(PyhoughWorkspace* work, const char* name, int width, int height) {
    ph_require(work, width > 0 && height > 0, "%s is empty (%dx%d pixels)", name, width, height);
    ph_require(work, larger(width, height) <= kMaxSide && (int64_t)width * height <= kMaxPixels,
               "%s has %dx%d pixels; the limits are 32768 a side and 2^28 in all", name, width,
               height);
}

/* Memory */

void* ph_allocate(PyhoughWorkspace* work, size_t bytes) {
    void* memory = ph_failed(work) ? NULL : malloc(bytes);
    if (!memory && !ph_failed(work)) succeeded(work, CUDA_ERROR_OUT_OF_MEMORY, "malloc");
    return memory;
}

CUdeviceptr ph_scratch(PyhoughWorkspace* work, size_t bytes) {
    if (ph_failed(work)) return 0;
    ph_require(work, work->call.buffers < MOST_BUFFERS, "this job has too many buffers");
    if (ph_failed(work)) return 0;
    Buffer* buffer = &work->buffers[work->call.buffers++];
    if (buffer->start && buffer->bytes < bytes) {
        /* An earlier job may still be at work on it. */
        if (!TRY(cuStreamSynchronize(work->stream))) return 0;
        cuMemFree(buffer->start);
        buffer->start = 0;
    }
    if (!buffer->start && TRY(cuMemAlloc(&buffer->start, bytes ? bytes : 1))) buffer->bytes = bytes;
    return buffer->start;
}

void* ph_mailbox(PyhoughWorkspace* work, size_t bytes) {
    if (ph_failed(work)) return NULL;
    if (work->mailbox_bytes < bytes) {
        if (work->mailbox) cuMemFreeHost(work->mailbox);
        work->mailbox = NULL;
        work->mailbox_bytes = TRY(cuMemAllocHost(&work->mailbox, bytes)) ? bytes : 0;
    }
    return work->mailbox;
}

static void drop_table(KeptTable* kept) {
    if (kept->table.values) cuMemFree(kept->table.values);
    free(kept->key);
    *kept = (KeptTable){0};
}

Table ph_find_table(PyhoughWorkspace* work, const void* key, size_t key_bytes) {
    for (int i = 0; i < MOST_TABLES && !ph_failed(work); i++) {
        KeptTable* kept = &work->tables[i];
        if (kept->key_bytes != key_bytes || memcmp(kept->key, key, key_bytes)) continue;
        kept->last_use = ++work->clock;
        return kept->table;
    }
    return (Table){0};
}

Table ph_keep_table(PyhoughWorkspace* work, const void* key, size_t key_bytes, const void* values,
                    size_t bytes, int note) {
    if (!TRY(cuStreamSynchronize(work->stream))) return (Table){0};
    KeptTable* oldest = work->tables;
    for (int i = 1; i < MOST_TABLES; i++)
        if (work->tables[i].last_use < oldest->last_use) oldest = &work->tables[i];
    drop_table(oldest);
    oldest->key = ph_allocate(work, key_bytes);
    if (!TRY(cuMemAlloc(&oldest->table.values, bytes)) ||
        !TRY(cuMemcpyHtoDAsync(oldest->table.values, values, bytes, work->stream)) ||
        !TRY(cuStreamSynchronize(work->stream)))
        return (Table){0};
    memcpy(oldest->key, key, key_bytes);
    oldest->key_bytes = key_bytes;
    oldest->last_use = ++work->clock;
    oldest->table.note = note;
    return oldest->table;
}

CUdeviceptr ph_table(PyhoughWorkspace* work, const void* values, size_t bytes) {
    const CUdeviceptr found = ph_find_table(work, values, bytes).values;
    return found ? found : ph_keep_table(work, values, bytes, values, bytes, 0).values;
}

/* The caller's arrays */

static bool copied(PyhoughWorkspace* work, const CUDA_MEMCPY2D* copy) {
#ifdef PYHOUGH_CUBINS
    return TRY(cuMemcpy2DAsync(copy, work->stream));
#else
    return TRY(ph_staged_copy(copy, work->stream, &work->chunks));
#endif
}

/* Returns the array's pitch. */
static size_t checked_array(PyhoughWorkspace* work, const char* name, PyhoughOutput array,
                            size_t rows, size_t row_bytes, int sample_bytes) {
    const size_t pitch = array.pitch ? array.pitch : row_bytes;
    ph_require(work, !array.device != !array.host, "%s needs either `device` or `host`", name);
    ph_require(work, pitch >= row_bytes && pitch <= INT32_MAX,
               "%s has a pitch of %zu bytes, for rows of %zu", name, pitch, row_bytes);
    ph_require(work, (array.device | pitch) % sample_bytes == 0,
               "%s is not aligned to its samples of %d bytes", name, sample_bytes);
    if (ph_failed(work)) return 0;
    work->call.on_gpu[work->call.arrays++] =
        (Buffer){array.device, array.device ? (rows - 1) * pitch + row_bytes : 0};
    work->call.must_wait |= array.host != NULL;
    return pitch;
}

Picture ph_input(PyhoughWorkspace* work, const char* name, PyhoughImage image, int sample_bytes,
                 int slices) {
    const int channels = image.channels ? image.channels : 1;
    ph_require(work, channels == 1 || channels == 3, "%s must have 1 or 3 channels, not %d", name,
               channels);
    if (slices == 1) ph_require_size(work, name, image.width, image.height);
    if (ph_failed(work)) return (Picture){0};
    const size_t rows = (size_t)image.height * slices;
    const size_t row_bytes = (size_t)image.width * channels * sample_bytes;
    const PyhoughOutput array = {image.device, (void*)image.host, image.pitch};
    const size_t pitch = checked_array(work, name, array, rows, row_bytes, sample_bytes);
    if (image.device) return (Picture){image.device, pitch, image.width, image.height, channels};

    const CUDA_MEMCPY2D upload = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                                  .srcHost = image.host,
                                  .srcPitch = pitch,
                                  .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                                  .dstDevice = ph_scratch(work, rows * row_bytes),
                                  .dstPitch = row_bytes,
                                  .WidthInBytes = row_bytes,
                                  .Height = rows};
    if (!copied(work, &upload)) return (Picture){0};
    return (Picture){upload.dstDevice, row_bytes, image.width, image.height, channels};
}

CUdeviceptr ph_output(PyhoughWorkspace* work, const char* name, PyhoughOutput output, size_t rows,
                      size_t samples_in_row, int sample_bytes) {
    const size_t row_bytes = samples_in_row * sample_bytes;
    const size_t pitch = checked_array(work, name, output, rows, row_bytes, sample_bytes);
    if (ph_failed(work)) return 0;
    const Buffer* mine = &work->call.on_gpu[work->call.arrays - 1];
    for (const Buffer* other = work->call.on_gpu; other < mine; other++)
        ph_require(
            work,
            other->start + other->bytes <= mine->start || mine->start + mine->bytes <= other->start,
            "%s overlaps another of the job's arrays", name);
    if (output.device && pitch == row_bytes) return output.device;

    const CUdeviceptr packed = ph_scratch(work, rows * row_bytes);
    work->call.copy[work->call.copies++] =
        (CUDA_MEMCPY2D){.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                        .srcDevice = packed,
                        .srcPitch = row_bytes,
                        .dstMemoryType = output.host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE,
                        .dstHost = output.host,
                        .dstDevice = output.device,
                        .dstPitch = pitch,
                        .WidthInBytes = row_bytes,
                        .Height = rows};
    return packed;
}

/* Kernels */

static bool load_module(PyhoughWorkspace* work, const char* library, CUmodule* module) {
#ifdef PYHOUGH_CUBINS
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.cubin", PYHOUGH_CUBINS, library);
    return TRY(cuModuleLoad(module, path));
#else
    /* A cubin runs on its own GPU, and on later ones of the same major version. */
    const LinkedModule* linked = ph_modules;
    while (strcmp(linked->library, library) || linked->architecture > work->architecture ||
           (linked->architecture && linked->architecture / 10 != work->architecture / 10))
        linked++;
    return TRY(cuModuleLoadData(module, linked->content));
#endif
}

static const Function* function_of(PyhoughWorkspace* work, const PyhoughKernel* kernel) {
    for (int i = 0; i < work->function_count; i++)
        if (work->functions[i].kernel == kernel) return &work->functions[i];

    Function found = {.kernel = kernel};
    for (int i = 0; i < work->function_count; i++)
        if (!strcmp(work->functions[i].kernel->library, kernel->library))
            found.module = work->functions[i].module;
    ph_require(work, work->function_count < MOST_KERNELS, "there are too many kernels");
    if (!found.module) found.owns_module = load_module(work, kernel->library, &found.module);

    /* Over 48 kB of shared memory takes a request. */
    int version = 0, fixed_bytes = 0;
    if (!TRY(cuModuleGetFunction(&found.function, found.module, kernel->name)) ||
        !TRY(cuFuncGetAttribute(&version, CU_FUNC_ATTRIBUTE_PTX_VERSION, found.function)) ||
        !TRY(cuFuncGetAttribute(&fixed_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
                                found.function)) ||
        !TRY(cuFuncSetAttribute(found.function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                work->gpu.shared_per_block - fixed_bytes))) {
        if (found.owns_module) cuModuleUnload(found.module);
        return NULL;
    }
    found.may_start_early = kernel->waits && version >= 90;
    work->functions[work->function_count] = found;
    return &work->functions[work->function_count++];
}

/* Launches, one by one or as a graph */

static CUDA_KERNEL_NODE_PARAMS launch_of(Step* step, void* params[]) {
    const PyhoughKernel* kernel = step->function->kernel;
    for (int i = 0; i < kernel->parameters; i++)
        params[i] = (char*)step->arguments + kernel->offsets[i];
    return (CUDA_KERNEL_NODE_PARAMS){.func = step->function->function,
                                     .sharedMemBytes = step->shared,
                                     .kernelParams = params,
                                     .gridDimX = step->grid[0],
                                     .gridDimY = step->grid[1],
                                     .gridDimZ = step->grid[2],
                                     .blockDimX = step->block[0],
                                     .blockDimY = step->block[1],
                                     .blockDimZ = step->block[2]};
}

static CUDA_MEMSET_NODE_PARAMS fill_of(const Step* step) {
    return (CUDA_MEMSET_NODE_PARAMS){
        .dst = step->zeroed.start, .elementSize = 1, .width = step->zeroed.bytes, .height = 1};
}

static bool launch_step(PyhoughWorkspace* work, Step* step) {
    if (!step->function)
        return TRY(cuMemsetD8Async(step->zeroed.start, 0, step->zeroed.bytes, work->stream));
    void* params[PYHOUGH_MOST_PARAMETERS];
    const CUDA_KERNEL_NODE_PARAMS at = launch_of(step, params);
    return TRY(cuLaunchKernel(at.func, at.gridDimX, at.gridDimY, at.gridDimZ, at.blockDimX,
                              at.blockDimY, at.blockDimZ, at.sharedMemBytes, work->stream, params,
                              NULL));
}

/* Gives a graph its next step, or an executable one a step's new arguments. */
static bool set_node(PyhoughWorkspace* work, Program* program, int number) {
    Step* step = &program->steps[number];
    CUgraphNode* node = &program->nodes[number];
    const CUgraphExec ready = program->executable;
    if (!step->function) {
        const CUDA_MEMSET_NODE_PARAMS fill = fill_of(step);
        if (ready) return TRY(cuGraphExecMemsetNodeSetParams(ready, *node, &fill, work->context));
        return TRY(cuGraphAddMemsetNode(node, program->graph, NULL, 0, &fill, work->context));
    }
    void* params[PYHOUGH_MOST_PARAMETERS];
    const CUDA_KERNEL_NODE_PARAMS launch = launch_of(step, params);
    if (ready) return TRY(cuGraphExecKernelNodeSetParams(ready, *node, &launch));
    return TRY(cuGraphAddKernelNode(node, program->graph, NULL, 0, &launch));
}

static bool build_graph(PyhoughWorkspace* work, Program* program) {
    if (!TRY(cuGraphCreate(&program->graph, 0))) return false;
    for (int i = 0; i < program->count && set_node(work, program, i); i++) {
        if (i == 0) continue;
        const Function *earlier = program->steps[i - 1].function,
                       *later = program->steps[i].function;
        CUgraphEdgeData edge = {0};
        if (earlier && later && later->may_start_early) {
            edge.type = CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC;
            edge.from_port = CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC;
        }
        CUgraphNode* ends = &program->nodes[i - 1];
        if (!TRY(cuGraphAddDependencies_v2(program->graph, ends, ends + 1, &edge, 1))) break;
    }
    return TRY(cuGraphInstantiate(&program->executable, program->graph, 0));
}

static void drop_program(Program* program) {
    if (program->executable) cuGraphExecDestroy(program->executable);
    if (program->graph) cuGraphDestroy(program->graph);
    program->executable = NULL;
    program->graph = NULL;
    program->count = 0;
}

static bool has_same_steps(const Program* program, const Step* steps, int count) {
    for (int i = 0; i < count && program->count == count; i++)
        if (program->steps[i].function != steps[i].function ||
            program->steps[i].zeroed.bytes != steps[i].zeroed.bytes)
            return false;
    return program->count == count;
}

/* Launches the steps as a graph if they have come before. Otherwise it only remembers them. */
static bool replayed(PyhoughWorkspace* work, const Step* steps, int count) {
    Program *program = NULL, *oldest = work->programs;
    for (Program* each = work->programs; each < work->programs + MOST_GRAPHS; each++) {
        if (has_same_steps(each, steps, count)) program = each;
        if (each->last_use < oldest->last_use) oldest = each;
    }
    if (!program) {
        drop_program(oldest);
        memcpy(oldest->steps, steps, count * sizeof *steps);
        oldest->count = count;
        oldest->last_use = ++work->clock;
        return false;
    }
    program->last_use = ++work->clock;
    for (int i = 0; i < count; i++) {
        if (!memcmp(&program->steps[i], &steps[i], sizeof *steps)) continue;
        memcpy(&program->steps[i], &steps[i], sizeof *steps);
        if (program->executable) set_node(work, program, i);
    }
    return (program->executable || build_graph(work, program)) &&
           TRY(cuGraphLaunch(program->executable, work->stream));
}

static void launch_queued(PyhoughWorkspace* work) {
    const int count = work->call.steps;
    work->call.steps = 0;
    /* A stream that the caller is capturing takes no graph of ours. */
    CUstreamCaptureStatus capture;
    if (count >= FEWEST_GRAPH_STEPS && TRY(cuStreamIsCapturing(work->stream, &capture)) &&
        capture == CU_STREAM_CAPTURE_STATUS_NONE && replayed(work, work->steps, count))
        return;
    for (int i = 0; i < count; i++) launch_step(work, &work->steps[i]);
}

static Step* next_step(PyhoughWorkspace* work) {
    if (work->call.steps == MOST_STEPS) launch_queued(work);
    return memset(&work->steps[work->call.steps++], 0, sizeof(Step));
}

void ph_launch(PyhoughWorkspace* work, const PyhoughKernel* kernel, PyhoughLaunch at,
               const void* arguments) {
    if (ph_failed(work)) return;
    Step* step = next_step(work);
    step->function = function_of(work, kernel);
    step->shared = at.shared;
    memcpy(step->grid, at.grid, sizeof at.grid);
    memcpy(step->block, at.block, sizeof at.block);
    memcpy(step->arguments, arguments, kernel->argument_bytes);
}

void ph_zeroed(PyhoughWorkspace* work, int count, const size_t sizes[], CUdeviceptr* buffers[]) {
    size_t total = 0;
    for (int i = 0; i < count; i++) total += 16 * blocks(sizes[i], 16);
    CUdeviceptr next = ph_scratch(work, total);
    if (!ph_failed(work)) next_step(work)->zeroed = (Buffer){next, total};
    for (int i = 0; i < count; i++) {
        *buffers[i] = next;
        next += 16 * blocks(sizes[i], 16);
    }
}

bool ph_wait(PyhoughWorkspace* work) {
    if (!ph_failed(work)) launch_queued(work);
    return TRY(cuStreamSynchronize(work->stream));
}

bool ph_download(PyhoughWorkspace* work, void* host, CUdeviceptr buffer, size_t bytes) {
    if (!ph_failed(work)) launch_queued(work);
    return (bytes == 0 || TRY(cuMemcpyDtoHAsync(host, buffer, bytes, work->stream))) &&
           ph_wait(work);
}

/* A job's start and end */

Gpu ph_gpu(const PyhoughWorkspace* work) {
    return work->gpu;
}

void ph_begin(PyhoughWorkspace* work) {
    if (!work || !work->context) return; /* The message says why it did not open. */
    work->status = PYHOUGH_OK;
    work->message[0] = 0;
    work->call = (Call){0};
    work->call.has_context = TRY(cuCtxPushCurrent(work->context));
}

/* Drops what a failure may have left half made. Kernels may have changed a table, too. */
static void start_afresh(PyhoughWorkspace* work) {
    cuStreamSynchronize(work->stream);
    for (int i = 0; i < MOST_TABLES; i++) drop_table(&work->tables[i]);
    for (int i = 0; i < MOST_GRAPHS; i++) drop_program(&work->programs[i]);
    for (int i = 0; i < MOST_BUFFERS; i++)
        if (work->buffers[i].start) cuMemFree(work->buffers[i].start);
    memset(work->buffers, 0, sizeof work->buffers);
}

PyhoughStatus ph_end(PyhoughWorkspace* work) {
    if (!work) return PYHOUGH_BAD_ARGUMENT;
    if (!work->call.has_context) return work->status;
    if (!ph_failed(work)) launch_queued(work);
    for (int i = 0; i < work->call.copies; i++) copied(work, &work->call.copy[i]);
    /* Even after a bad argument, an upload may be reading the caller's memory. */
    if (work->call.must_wait && !ph_wait(work)) cuStreamSynchronize(work->stream);
    if (work->status > PYHOUGH_BAD_ARGUMENT) start_afresh(work);
    cuCtxPopCurrent(NULL);
    return work->status;
}

static int attribute(PyhoughWorkspace* work, CUdevice_attribute which) {
    int value;
    return TRY(cuDeviceGetAttribute(&value, which, work->device)) ? value : 0;
}

PyhoughStatus pyhough_open(PyhoughWorkspace** opened, int gpu, CUstream stream) {
    if (!opened) return PYHOUGH_BAD_ARGUMENT;
    PyhoughWorkspace* work = *opened = calloc(1, sizeof *work);
    if (!work) return PYHOUGH_OUT_OF_MEMORY;
    work->stream = stream;
    int count = 0;
    if (TRY(cuInit(0)) && TRY(cuDeviceGetCount(&count)))
        ph_require(work, gpu >= 0 && gpu < count, "there is no GPU %d; this machine has %d", gpu,
                   count);
    if (!TRY(cuDeviceGet(&work->device, gpu))) return work->status;
    work->gpu = (Gpu){attribute(work, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
                      attribute(work, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
                      attribute(work, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)};
    work->architecture = 10 * attribute(work, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                         attribute(work, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    ph_require(work, work->architecture >= 75, "GPU %d is sm_%d, and the kernels need sm_75", gpu,
               work->architecture);
    if (!TRY(cuDevicePrimaryCtxRetain(&work->context, work->device))) work->context = NULL;
    return work->status;
}

void pyhough_close(PyhoughWorkspace* work) {
    if (work && work->context && cuCtxPushCurrent(work->context) == CUDA_SUCCESS) {
        start_afresh(work);
        if (work->mailbox) cuMemFreeHost(work->mailbox);
        if (work->chunks) cuMemFreeHost(work->chunks);
        for (int i = 0; i < work->function_count; i++)
            if (work->functions[i].owns_module) cuModuleUnload(work->functions[i].module);
        cuCtxPopCurrent(NULL);
    }
    if (work && work->context) cuDevicePrimaryCtxRelease(work->device);
    free(work);
}
