// Launches and graphs. A kernel behind a programmatic edge starts before the one ahead of it.
#include <algorithm>
#include <cstring>
#include <map>

#include "../../pyhough/cases/cupti.h"
#include "state.h"

using namespace standin;

struct CUgraphExec_st {
    std::vector<CUgraphNode_st> nodes;
    std::map<CUgraphNode, size_t> places;
    std::vector<std::shared_ptr<void>> userObjects;
    WorkPointer lastLaunch;
};

struct CUuserObject_st {
    void* argument;
    CUhostFn destructor;
};

namespace {

long launchCount;
void (*watcher)(const char* kernel, const unsigned* shape, void** arguments);

// Where each argument starts, aligned to 16 bytes, and where the last one ends.
std::vector<size_t> wordPlaces(const Kernel& kernel) {
    std::vector<size_t> places = {0};
    for (size_t i = 0; i < kernel.parameterCount; i++)
        places.push_back(places.back() + (kernel.parameterSizes[i] + 15) / 16 * 2);
    return places;
}

CUresult describe(CUgraphNode_st& node, const CUDA_KERNEL_NODE_PARAMS& p) {
    const unsigned threads = p.blockDimX * p.blockDimY * p.blockDimZ;
    if (p.func->device != currentDevice()) return CUDA_ERROR_INVALID_HANDLE;
    if (!p.gridDimX || !p.gridDimY || !p.gridDimZ || p.gridDimY > 65535 || p.gridDimZ > 65535 ||
        !threads || threads > 1024 || p.sharedMemBytes > p.func->sharedLimit)
        return CUDA_ERROR_INVALID_VALUE;
    node.function = *p.func, node.shared = p.sharedMemBytes;
    node.grid = {p.gridDimX, p.gridDimY, p.gridDimZ};
    node.block = {p.blockDimX, p.blockDimY, p.blockDimZ};
    const Kernel& kernel = *p.func->kernel;
    const std::vector<size_t> places = wordPlaces(kernel);
    node.values.assign(places.back(), 0);
    for (size_t i = 0; i < kernel.parameterCount; i++)
        memcpy(&node.values[places[i]], p.kernelParams[i], kernel.parameterSizes[i]);
    node.touches = blocksAt(node.values).size();
    return CUDA_SUCCESS;
}

CUresult describe(CUgraphNode_st& node, const CUDA_MEMSET_NODE_PARAMS& p) {
    node.values = {p.dst}, node.touches = 1;
    node.action = [p] { memset(reinterpret_cast<void*>(p.dst), p.value, p.width); };
    return valid(!blocksAt({p.dst}).empty() &&
                 blocksAt({p.dst}) == blocksAt({p.dst + p.width - 1}));
}

template <class Parameters>
CUresult addNode(CUgraphNode* node, CUgraph graph, const Parameters& parameters) {
    *node = graph->nodes.emplace_back(std::make_shared<CUgraphNode_st>()).get();
    return describe(**node, parameters);
}

template <class Parameters>
CUresult changeNode(CUgraphExec ready, CUgraphNode node, const Parameters& parameters) {
    if (!ready->places.count(node)) return CUDA_ERROR_INVALID_VALUE;
    return describe(ready->nodes[ready->places[node]], parameters);
}

// Graphs here are chains, in the order of their making. As driver 580 does, this gives every edge
// of a call the first one's type.
CUresult addEdges(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                  const CUgraphEdgeData* data, size_t count) {
    for (size_t i = 0; i < count; i++) {
        auto isThisPair = [&](auto& a, auto& b) { return a.get() == from[i] && b.get() == to[i]; };
        auto& nodes = graph->nodes;
        if (std::adjacent_find(nodes.begin(), nodes.end(), isThisPair) == nodes.end())
            return CUDA_ERROR_INVALID_VALUE;
        to[i]->follows = true;
        to[i]->startsEarly = data && data[0].type == CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC;
        if (to[i]->startsEarly && (from[i]->action || to[i]->action)) return valid(false);
    }
    return CUDA_SUCCESS;
}

Outcome start(const CUgraphNode_st& node, bool early) {
    std::vector<uint64_t> values = node.values;
    std::vector<void*> arguments;
    for (size_t place : wordPlaces(*node.function.kernel))
        arguments.push_back(values.data() + place);
    const unsigned shape[] = {node.grid.x,  node.grid.y,  node.grid.z,          node.block.x,
                              node.block.y, node.block.z, unsigned(node.shared)};
    if (watcher && !early) watcher(node.function.kernel->name, shape, arguments.data());
    const Outcome outcome =
        runGrid(*node.function.kernel, node.grid, node.block, node.shared, arguments.data(), early);
    if (outcome == Outcome::Diverged) stickyResult = CUDA_ERROR_ILLEGAL_INSTRUCTION;
    return outcome;
}

void runAll(const std::vector<CUgraphNode_st>& nodes) {
    for (size_t i = 0; i < nodes.size(); i++) {
        const CUgraphNode_st* next = i + 1 < nodes.size() ? &nodes[i + 1] : nullptr;
        bool overtaken = next && !next->follows;
        if (overtaken) run(*next);
        if (next && next->startsEarly) overtaken = start(*next, true) != Outcome::Waiting;
        run(nodes[i]);
        i += overtaken;
    }
}

CUresult launch(CUgraphExec ready, CUstream stream) {
    Work work = {.after = {ready->lastLaunch}};
    for (const CUgraphNode_st& node : ready->nodes) {
        const Blocks blocks = blocksAt(node.values);
        if (blocks.size() < node.touches) fault("a graph was launched after its memory was freed");
        work.touched.insert(work.touched.end(), blocks.begin(), blocks.end());
    }
    work.action = [nodes = ready->nodes, kept = ready->userObjects] { runAll(nodes); };
    return enqueue(stream, std::move(work), &ready->lastLaunch);
}

CUresult launchKernel(const CUDA_KERNEL_NODE_PARAMS& parameters, CUstream stream) {
    CUgraphNode_st node;
    auto body = [&] { return describe(node, parameters) ?: submit(stream, node); };
    return entry(Context, body, "cuLaunchKernel");
}

CUgraphExec instantiate(CUgraph graph) {
    CUgraphExec ready = created<CUgraphExec_st>({.userObjects = graph->userObjects});
    for (const auto& node : graph->nodes) {
        ready->places[node.get()] = ready->nodes.size();
        ready->nodes.push_back(*node);
    }
    return ready;
}

}  // namespace

void standin::run(const CUgraphNode_st& node) {
    if (stickyResult) return;
    if (node.action) return node.action();
    if (++launchCount == setting("STANDIN_FAULT_AT_LAUNCH", 0))
        stickyResult = CUDA_ERROR_ILLEGAL_ADDRESS;
    else
        start(node, false);
}

// clang-format off
extern "C" {

// For tests: tell a function of each kernel as it runs, or none if that is null.
void standinWatch(decltype(watcher) function) { watcher = function; }

CUresult cuLaunchKernel(CUfunction function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz, unsigned shared, CUstream stream, void** arguments, void**) {
    const LaunchArguments given = {function, {gx, gy, gz}, {bx, by, bz}, shared, stream, arguments};
    return announced("cuLaunchKernel", &given, function->kernel->name, [&] { return launchKernel({function, gx, gy, gz, bx, by, bz, shared, arguments}, stream); });
}
// Blocks run one after another here, so the attributes change nothing.
CUresult cuLaunchKernelEx(const CUlaunchConfig* c, CUfunction function, void** arguments, void**) {
    const LaunchExArguments given = {c, function, arguments};
    return announced("cuLaunchKernelEx", &given, function->kernel->name, [&] { return launchKernel({function, c->gridDimX, c->gridDimY, c->gridDimZ, c->blockDimX, c->blockDimY, c->blockDimZ, c->sharedMemBytes, arguments}, c->hStream); });
}

CUresult cuGraphCreate(CUgraph* graph, unsigned) { return entry(Context, [&] { *graph = created<CUgraph_st>(); }); }
CUresult cuGraphDestroy(CUgraph graph) { return entry(Releasing, [&] { destroy(graph); }); }
CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode*, size_t, const CUDA_KERNEL_NODE_PARAMS* given) { return entry(Context, [&] { return addNode(node, graph, *given); }); }
CUresult cuGraphAddMemsetNode(CUgraphNode* node, CUgraph graph, const CUgraphNode*, size_t, const CUDA_MEMSET_NODE_PARAMS* given, CUcontext) { return entry(Context, [&] { return addNode(node, graph, *given); }); }
CUresult cuGraphAddDependencies(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to, const CUgraphEdgeData* data, size_t count) { return entry(Context, [&] { return addEdges(graph, from, to, data, count); }); }
CUresult cuGraphInstantiate(CUgraphExec* ready, CUgraph graph, unsigned long long) { return entry(Context, [&] { *ready = instantiate(graph); }); }
CUresult cuGraphExecDestroy(CUgraphExec ready) { return entry(Releasing, [&] { destroy(ready); }); }
CUresult cuGraphExecKernelNodeSetParams(CUgraphExec ready, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS* given) { return entry(Context, [&] { return changeNode(ready, node, *given); }); }
CUresult cuGraphExecMemsetNodeSetParams(CUgraphExec ready, CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS* given, CUcontext) { return entry(Context, [&] { return changeNode(ready, node, *given); }); }
CUresult cuGraphLaunch(CUgraphExec ready, CUstream stream) { return entry(Context, [&] { return launch(ready, stream); }); }

// The graph takes over the only reference, which is all that pyhough does with one.
CUresult cuUserObjectCreate(CUuserObject* object, void* argument, CUhostFn destructor, unsigned, unsigned) { return entry(Context, [&] { *object = new CUuserObject_st{argument, destructor}; }); }
CUresult cuGraphRetainUserObject(CUgraph graph, CUuserObject object, unsigned, unsigned flags) {
    return entry(Context, [&] {
        graph->userObjects.emplace_back(object, [](CUuserObject last) { last->destructor(last->argument), delete last; });
        return valid(flags == CU_GRAPH_USER_OBJECT_MOVE);
    });
}

}  // extern "C"
