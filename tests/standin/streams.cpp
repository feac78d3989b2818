// Streams, events and capture. Work stays queued until the host waits for it, and then the newest
// goes first wherever the streams allow. So a missing wait gives a wrong result every time.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <list>
#include <set>

#include "state.h"

using namespace standin;

namespace {

struct Capture {
    CUgraph graph;
    CUstream origin;
    CUstreamCaptureMode mode;
    const void* thread;
    long id;
    bool broken;
};

}  // namespace

struct CUstream_st {
    int device;
    bool blocking;
    long id;
    WorkPointer last;
    std::shared_ptr<Capture> capture;
    bool unjoined;  // it has captured work that the origin has not waited for
};

struct CUevent_st {
    WorkPointer work;
    std::shared_ptr<Capture> capture;
    CUstream capturedIn;
};

namespace {

std::set<CUstream> streams;
std::list<WorkPointer> pending;
long workCount, streamCount;
thread_local CUstreamCaptureMode threadMode = CU_STREAM_CAPTURE_MODE_GLOBAL;

CUstream newStream(bool blocking) {
    return *streams.insert(new CUstream_st{currentDevice(), blocking, ++streamCount}).first;
}

CUstream legacy() {
    static CUstream ofDevice[8];
    CUstream& stream = ofDevice[currentDevice()];
    return stream ? stream : stream = newStream(true);
}

CUstream resolve(CUstream handle) {
    thread_local CUstream perThread[8];
    if (!handle || handle == CU_STREAM_LEGACY) return legacy();
    if (handle == CU_STREAM_PER_THREAD) {
        CUstream& stream = perThread[currentDevice()];
        return stream ? stream : stream = newStream(true);
    }
    if (streams.count(handle)) return handle;
    fprintf(stderr, "stand-in: a destroyed stream was used, which crashes the real driver\n");
    abort();
}

CUresult breaks(Capture& capture, CUresult result = CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED) {
    capture.broken = true;
    return result;
}

CUresult refuseUnderAnyCapture() {
    for (CUstream stream : streams)
        if (stream->capture && stream->device == currentDevice()) return breaks(*stream->capture);
    return CUDA_SUCCESS;
}

WorkPointer added(Work work) {
    pending.remove_if([](const WorkPointer& other) { return other->done; });
    work.number = ++workCount, work.device = currentDevice();
    return pending.emplace_back(std::make_shared<Work>(std::move(work)));
}

// The pending work that `last` waits for, and itself, in an order that is legal but unkind.
std::vector<WorkPointer> neededFor(WorkPointer last) {
    std::vector<WorkPointer> order;
    std::set<Work*> opened, placed;
    for (std::vector<WorkPointer> stack = {last}; !stack.empty();) {
        const WorkPointer work = stack.back();
        if (!work || work->done || placed.count(work.get())) {
            stack.pop_back();
        } else if (opened.insert(work.get()).second) {
            auto& after = work->after;
            after.erase(std::remove(after.begin(), after.end(), nullptr), after.end());
            std::sort(after.begin(), after.end(),
                      [](auto& a, auto& b) { return a->number < b->number; });
            stack.insert(stack.end(), after.begin(), after.end());
        } else {
            placed.insert(work.get()), order.push_back(work);
        }
    }
    return order;
}

WorkPointer afterEverything() {
    Work all = {};
    for (const WorkPointer& work : pending)
        if (work->device == currentDevice()) all.after.push_back(work);
    return added(all);
}

CUresult waitFor(WorkPointer work) {
    finish(work), trimPool();
    return stickyResult;
}

CUresult query(const WorkPointer& work) {
    for (const WorkPointer& needed : neededFor(work))
        if (needed->action) return CUDA_ERROR_NOT_READY;
    return CUDA_SUCCESS;
}

CUresult record(CUevent event, CUstream handle) {
    CUstream stream = resolve(handle);
    *event = {nullptr, stream->capture, stream};
    return stream->capture ? CUDA_SUCCESS : enqueue(handle, {}, &event->work);
}

CUresult waitEvent(CUstream handle, CUevent event) {
    CUstream stream = resolve(handle);
    if (!event->capture && stream->capture && event->work)
        return breaks(*stream->capture, CUDA_ERROR_STREAM_CAPTURE_ISOLATION);
    if (!event->capture) return event->work ? enqueue(handle, {.after = {event->work}}) : valid(1);
    if (stream == legacy()) return breaks(*event->capture, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
    stream->capture = event->capture;
    if (stream == event->capture->origin) event->capturedIn->unjoined = false;
    return CUDA_SUCCESS;
}

CUresult endCapture(CUstream origin, CUgraph* graph) {
    const std::shared_ptr<Capture> capture = origin->capture;
    if (!capture || capture->origin != origin) return CUDA_ERROR_ILLEGAL_STATE;
    CUresult result = capture->broken ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS;
    for (CUstream stream : streams) {
        if (stream->capture != capture) continue;
        if (stream != origin && stream->unjoined) result = CUDA_ERROR_STREAM_CAPTURE_UNJOINED;
        stream->capture = nullptr, stream->unjoined = false;
    }
    *graph = result ? (destroy(capture->graph), nullptr) : capture->graph;
    return result;
}

}  // namespace

namespace standin {

CUresult refuseUnderCapture() {
    if (threadMode == CU_STREAM_CAPTURE_MODE_RELAXED) return CUDA_SUCCESS;
    for (CUstream stream : streams) {
        Capture* capture = stream->capture.get();
        if (!capture || capture->mode == CU_STREAM_CAPTURE_MODE_RELAXED) continue;
        if (capture->mode == CU_STREAM_CAPTURE_MODE_GLOBAL || capture->thread == &threadMode)
            return breaks(*capture);
    }
    return CUDA_SUCCESS;
}

bool isCapturing(CUstream stream) {
    return resolve(stream)->capture != nullptr;
}

CUresult enqueue(CUstream handle, Work work, WorkPointer* queued) {
    CUstream stream = resolve(handle);
    if (stream->device != currentDevice()) return CUDA_ERROR_INVALID_HANDLE;
    if (stream->capture) return breaks(*stream->capture);
    work.after.push_back(stream->last);
    if (stream->blocking) work.after.push_back(legacy()->last);
    for (CUstream other : streams) {
        if (stream != legacy() || !other->blocking || other->device != stream->device) continue;
        if (other->capture) return breaks(*other->capture, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
        work.after.push_back(other->last);
    }
    stream->last = added(std::move(work));
    if (queued) *queued = stream->last;
    return CUDA_SUCCESS;
}

CUresult submit(CUstream handle, CUgraphNode_st node) {
    CUstream stream = resolve(handle);
    if (!stream->capture)
        return enqueue(handle, {.touched = blocksAt(node.values), .action = [node] { run(node); }});
    if (stream->capture->broken) return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
    node.follows = stream->unjoined = true;
    stream->capture->graph->nodes.push_back(std::make_shared<CUgraphNode_st>(node));
    return CUDA_SUCCESS;
}

void finish(WorkPointer last) {
    for (const WorkPointer& work : neededFor(last)) {
        for (const auto& block : work->touched)
            if (!block->usable) fault("memory was used before its allocation or after its free");
        if (work->action && !stickyResult) work->action();
        work->done = true, work->time = std::chrono::steady_clock::now();
        work->after.clear(), work->touched.clear(), work->action = nullptr;
    }
}

void finishEverything() {
    finish(afterEverything());
}

bool inUse(const Slab& block, WorkPointer last) {
    const std::vector<WorkPointer> before = neededFor(last);
    for (const WorkPointer& work : pending)
        for (const auto& touched : work->touched)
            if (touched.get() == &block && !std::count(before.begin(), before.end(), work))
                return true;
    return false;
}

}  // namespace standin

// clang-format off
extern "C" {

CUresult cuCtxSynchronize() { return entry(Context, [] { return refuseUnderAnyCapture() ?: waitFor(afterEverything()); }); }
CUresult cuCtxRecordEvent(CUcontext, CUevent event) { return entry(Context, [&] { *event = {afterEverything()}; return refuseUnderAnyCapture(); }); }

CUresult cuStreamCreate(CUstream* stream, unsigned flags) { return entry(Context, [&] { *stream = newStream(!(flags & CU_STREAM_NON_BLOCKING)), liveHandles++; }); }
CUresult cuStreamDestroy(CUstream stream) { return entry(Releasing, [&] { streams.erase(resolve(stream)), liveHandles--; }); }
CUresult cuStreamSynchronize(CUstream stream) { return entry(Unsafe, [&] { WorkPointer end; return enqueue(stream, {}, &end) ?: waitFor(end); }); }
CUresult cuStreamQuery(CUstream stream) { return entry(Unsafe, [&] { WorkPointer end; return enqueue(stream, {}, &end) ?: query(end); }); }
CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned) { return entry(Context, [&] { return waitEvent(stream, event); }); }
CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) { return entry(Context, [&] { *context = contextOf(resolve(stream)->device); }); }
CUresult cuStreamGetId(CUstream stream, unsigned long long* id) {
    return entry(Context, [&] {
        *id = resolve(stream)->id;
        return isCapturing(stream) ? breaks(*resolve(stream)->capture) : CUDA_SUCCESS;
    });
}

CUresult cuEventCreate(CUevent* event, unsigned) { return entry(Context, [&] { *event = created<CUevent_st>(); }); }
CUresult cuEventDestroy(CUevent event) { return entry(Releasing, [&] { destroy(event); }); }
CUresult cuEventRecord(CUevent event, CUstream stream) { return entry(Context, [&] { return record(event, stream); }); }
CUresult cuEventSynchronize(CUevent event) { return entry(Unsafe, [&] { return event->capture ? CUDA_ERROR_CAPTURED_EVENT : waitFor(event->work); }); }
// A capture polls, and so would wait for ever.
CUresult cuEventQuery(CUevent event) { return entry(Unsafe, [&] { return event->capture ? CUDA_ERROR_CAPTURED_EVENT : getenv("CUDA_INJECTION64_PATH") ? waitFor(event->work) : query(event->work); }); }
CUresult cuEventElapsedTime(float* ms, CUevent start, CUevent end) {
    return entry(Context, [&] {
        if (!start->work || !end->work) return CUDA_ERROR_INVALID_HANDLE;
        *ms = std::chrono::duration<float, std::milli>(end->work->time - start->work->time).count();
        return start->work->done && end->work->done ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
    });
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) { return entry(Releasing, [&] { std::swap(*mode, threadMode); }); }
CUresult cuStreamBeginCapture(CUstream handle, CUstreamCaptureMode mode) {
    return entry(Context, [&] {
        CUstream stream = resolve(handle);
        if (stream == legacy() || stream->capture) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
        stream->capture = std::make_shared<Capture>(Capture{created<CUgraph_st>(), stream, mode, &threadMode, ++streamCount});
        return CUDA_SUCCESS;
    });
}
CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) { return entry(Context, [&] { return endCapture(resolve(stream), graph); }); }
CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) { return entry(Context, [&] { *status = CUstreamCaptureStatus(isCapturing(stream)); }); }
// Its later parameters differ between versions, and are all optional.
CUresult standinStreamGetCaptureInfo(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id, CUgraph* graph) {
    return entry(Context, [&] {
        *status = CUstreamCaptureStatus(isCapturing(stream));
        if (*status) *graph = resolve(stream)->capture->graph, *id = resolve(stream)->capture->id;
    });
}

}  // extern "C"
