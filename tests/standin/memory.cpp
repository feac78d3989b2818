// Memory and copies. A free that does not wait for the work on its block is a fault.
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>

#include "state.h"

using namespace standin;

struct CUmemPoolHandle_st {
    int device;
    size_t used, reserved, threshold;
};

namespace {

CUmemPoolHandle_st pools[8];
size_t unpooled[8], pinned;
std::map<CUdeviceptr, std::shared_ptr<Slab>> blocks;
// Freed in a stream that has not got there yet. No call may name them any more. The map is never
// destroyed, since blocks that end at exit still look into it.
auto& freed = *new std::map<CUdeviceptr, std::weak_ptr<Slab>>;

template <class Map>
auto holder(Map& map, CUdeviceptr address) {
    auto after = map.upper_bound(address);
    return after == map.begin() ? typename Map::mapped_type() : (--after)->second;
}

std::shared_ptr<Slab> blockHolding(CUdeviceptr address, size_t size) {
    auto block = holder(blocks, address);
    return block && address + size <= block->start + block->size ? block : nullptr;
}

size_t freeMemory(int device) {
    return totalMemory() - pools[device].reserved - unpooled[device];
}

bool canPin(size_t size) {
    return pinned + size <= size_t(setting("STANDIN_PINNABLE", 1L << 40));
}

CUresult allocate(CUdeviceptr* address, size_t size, Slab::Kind kind) {
    const int device = currentDevice();
    CUmemPoolHandle_st& pool = pools[device];
    const size_t spare = kind == Slab::Pooled ? pool.reserved - pool.used : 0;
    const bool fits = kind == Slab::Pinned ? canPin(size) : size <= freeMemory(device) + spare;
    void* memory;
    if (size == 0) return CUDA_ERROR_INVALID_VALUE;
    if (!fits || posix_memalign(&memory, 256, size)) return CUDA_ERROR_OUT_OF_MEMORY;
    memset(memory, 0xA5, size);
    *address = CUdeviceptr(memory);
    blocks[*address].reset(new Slab{*address, size, kind, device, kind != Slab::Pooled},
                           [](Slab* block) {
                               freed.erase(block->start);
                               free(reinterpret_cast<void*>(block->start));
                               delete block;
                           });
    (kind == Slab::Pooled ? pool.used : kind == Slab::Device ? unpooled[device] : pinned) += size;
    pool.reserved = std::max(pool.reserved, pool.used);
    return CUDA_SUCCESS;
}

// Takes the block out of the books. Pending work keeps its bytes alive.
std::shared_ptr<Slab> forget(CUdeviceptr address) {
    auto entry = blocks.extract(address);
    if (!entry) return nullptr;
    const Slab& block = *entry.mapped();
    (block.kind == Slab::Pooled   ? pools[block.device].used
     : block.kind == Slab::Device ? unpooled[block.device]
                                  : pinned) -= block.size;
    return entry.mapped();
}

CUresult freeNow(CUdeviceptr address) {
    finishEverything();
    return valid(forget(address) != nullptr);
}

CUresult allocateInStream(CUdeviceptr* address, size_t size, CUstream stream) {
    if (CUresult result = allocate(address, size, Slab::Pooled)) return result;
    return enqueue(stream, {.action = [block = blocks[*address]] { block->usable = true; }});
}

CUresult freeInStream(CUdeviceptr address, CUstream stream) {
    const std::shared_ptr<Slab> block = forget(address);
    if (!block) return CUDA_ERROR_INVALID_VALUE;
    freed[address] = block;
    WorkPointer work;
    if (CUresult result = enqueue(stream, {.action = [block] { block->usable = false; }}, &work))
        return result;
    if (inUse(*block, work)) fault("memory was freed in a stream that does not wait for its use");
    return CUDA_SUCCESS;
}

CUresult pin(CUdeviceptr start, size_t size) {
    auto last = holder(blocks, start + size - 1);
    if (last && last->start + last->size > start) return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
    if (!canPin(size)) return CUDA_ERROR_OUT_OF_MEMORY;
    blocks[start].reset(new Slab{start, size, Slab::Registered, currentDevice(), true});
    pinned += size;
    return CUDA_SUCCESS;
}

CUresult unpin(CUdeviceptr start) {
    const std::shared_ptr<Slab> block = forget(start);
    if (!block) return CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED;
    if (inUse(*block, nullptr)) fault("host memory was unregistered while a copy was pending");
    return CUDA_SUCCESS;
}

// Ordinary host memory is read at once, or written before the call returns. Pinned memory waits
// for the copy's turn. A range that starts in a pinned block must end in it.
CUresult copy(CUdeviceptr to, CUdeviceptr from, size_t size, CUdeviceptr onDevice,
              CUstream stream) {
    const bool lateTo = blockHolding(to, 1) != nullptr, lateFrom = blockHolding(from, 1) != nullptr;
    if (!blockHolding(onDevice, size) || (lateTo && !blockHolding(to, size)) ||
        (lateFrom && !blockHolding(from, size)))
        return CUDA_ERROR_INVALID_VALUE;
    const char* source = reinterpret_cast<const char*>(from);
    auto staged = std::make_shared<std::vector<char>>(source, source + (lateFrom ? 0 : size));
    auto action = [=] { memcpy((void*)to, lateFrom ? source : staged->data(), size); };
    const CUresult result = submit(stream, {.values = {to, lateFrom ? from : 0}, .action = action});
    if (result || lateTo) return result;
    WorkPointer end;
    return enqueue(stream, {}, &end) ?: (finish(end), stickyResult);
}

CUresult fill(CUdeviceptr address, int value, size_t size, CUstream stream) {
    if (!blockHolding(address, size)) return CUDA_ERROR_INVALID_VALUE;
    return submit(stream,
                  {.values = {address}, .action = [=] { memset((void*)address, value, size); }});
}

CUresult pointerAttribute(void* value, CUpointer_attribute which, CUdeviceptr address) {
    const std::shared_ptr<Slab> block = blockHolding(address, 1);
    if (!block) return CUDA_ERROR_INVALID_VALUE;
    if (which == CU_POINTER_ATTRIBUTE_BUFFER_ID)
        return *static_cast<unsigned long long*>(value) = block->start, CUDA_SUCCESS;
    if (which == CU_POINTER_ATTRIBUTE_CONTEXT)
        return *static_cast<CUcontext*>(value) = contextOf(block->device), CUDA_SUCCESS;
    const int type = block->kind < Slab::Pinned ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
    *static_cast<int*>(value) = which == CU_POINTER_ATTRIBUTE_MEMORY_TYPE ? type : block->device;
    return CUDA_SUCCESS;
}

}  // namespace

namespace standin {

void adopt(CUdeviceptr start, size_t size) {
    blocks[start].reset(new Slab{start, size, Slab::Device, currentDevice(), true});
    unpooled[currentDevice()] += size;
}

void disown(CUdeviceptr start) {
    freeNow(start);
}

size_t liveBlocks() {
    return blocks.size();
}

Blocks blocksAt(const std::vector<uint64_t>& addresses) {
    Blocks found;
    for (uint64_t address : addresses) {
        const std::shared_ptr<Slab> gone = holder(freed, address).lock();
        if (gone && address < gone->start + gone->size) fault("memory was used after its free");
        if (auto block = blockHolding(address, 1)) found.push_back(block);
    }
    return found;
}

void trimPool() {
    CUmemPoolHandle_st& pool = pools[currentDevice()];
    pool.reserved = std::max(pool.used, std::min(pool.reserved, pool.threshold));
}

}  // namespace standin

// clang-format off
extern "C" {

CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps* properties) {
    return entry(Nothing, [&] {
        (*pool = &pools[properties->location.id])->device = properties->location.id;
        return setting("STANDIN_POOLS", 1) ? CUDA_SUCCESS : CUDA_ERROR_NOT_SUPPORTED;
    });
}
CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute, void* value) { return entry(Nothing, [&] { pool->threshold = *static_cast<cuuint64_t*>(value); }); }
CUresult cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute which, void* value) { return entry(Nothing, [&] { *static_cast<cuuint64_t*>(value) = which == CU_MEMPOOL_ATTR_USED_MEM_CURRENT ? pool->used : pool->reserved; }); }
CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t kept) { return entry(Nothing, [&] { pool->reserved = std::max(pool->used, std::min(pool->reserved, kept)); }); }
// STANDIN_PAGE_CACHE is memory that a system with shared memory reports as used, though it yields.
CUresult cuMemGetInfo(size_t* free, size_t* total) { return entry(Context, [&] { *total = totalMemory(), *free = std::max(0L, long(freeMemory(currentDevice())) - setting("STANDIN_PAGE_CACHE", 0)); }); }

CUresult cuMemAlloc(CUdeviceptr* address, size_t size) { return announced("cuMemAlloc_v2", &address, nullptr, [&] { return entry(Unsafe, [&] { return allocate(address, size, Slab::Device); }, "cuMemAlloc_v2"); }); }
CUresult cuMemFree(CUdeviceptr address) { return entry(Unsafe | Releasing, [&] { return freeNow(address); }); }
CUresult cuMemAllocFromPoolAsync(CUdeviceptr* address, size_t size, CUmemoryPool, CUstream stream) { return announced(__func__, &address, nullptr, [&] { return entry(Unsafe, [&] { return allocateInStream(address, size, stream); }, "cuMemAllocFromPoolAsync"); }); }
CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) { return entry(Unsafe | Releasing, [&] { return freeInStream(address, stream); }); }
CUresult cuMemAllocHost(void** address, size_t size) { return entry(Unsafe, [&] { return allocate(reinterpret_cast<CUdeviceptr*>(address), size, Slab::Pinned); }); }
CUresult cuMemFreeHost(void* address) { return entry(Unsafe | Releasing, [&] { return freeNow(CUdeviceptr(address)); }); }
CUresult cuMemHostRegister(void* address, size_t size, unsigned) { return entry(Unsafe, [&] { return pin(CUdeviceptr(address), size); }); }
CUresult cuMemHostUnregister(void* address) { return entry(Unsafe | Releasing, [&] { return unpin(CUdeviceptr(address)); }); }
CUresult cuPointerGetAttribute(void* value, CUpointer_attribute which, CUdeviceptr address) { return entry(Nothing, [&] { return pointerAttribute(value, which, address); }); }

CUresult cuMemGetAddressRange(CUdeviceptr* start, size_t* size, CUdeviceptr address) {
    return entry(Context, [&] {
        const std::shared_ptr<Slab> block = blockHolding(address, 1);
        return block ? *start = block->start, *size = block->size, CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
    });
}

// A reservation is the memory itself, so creating and mapping it have little left to do.
CUresult cuMemAddressReserve(CUdeviceptr* address, size_t size, size_t, CUdeviceptr wish, unsigned long long) {
    return entry(Context, [&] { *address = CUdeviceptr(mmap((void*)(setting("STANDIN_ELSEWHERE", 0) ? 0 : wish), size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)); });
}
CUresult cuMemAddressFree(CUdeviceptr address, size_t size) { return entry(Releasing, [&] { munmap((void*)address, size); }); }
CUresult cuMemCreate(CUmemGenericAllocationHandle* memory, size_t, const CUmemAllocationProp*, unsigned long long) { return entry(Context, [&] { *memory = ++liveHandles; }); }
CUresult cuMemRelease(CUmemGenericAllocationHandle) { return entry(Releasing, [] { liveHandles--; }); }
CUresult cuMemMap(CUdeviceptr address, size_t size, size_t, CUmemGenericAllocationHandle, unsigned long long) { return entry(Context, [&] { adopt(address, size); }); }
CUresult cuMemUnmap(CUdeviceptr address, size_t) { return entry(Releasing, [&] { disown(address); }); }
CUresult cuMemSetAccess(CUdeviceptr, size_t, const CUmemAccessDesc*, size_t) { return entry(Context, [] {}); }

CUresult cuPointerGetAttributes(unsigned, CUpointer_attribute* which, void** values, CUdeviceptr address) {
    return entry(Nothing, [&] {
        if (pointerAttribute(*values, *which, address) == CUDA_SUCCESS) return;
        if (*which == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL) *static_cast<int*>(*values) = -2;
        else *static_cast<uint64_t*>(*values) = 0;
    });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t size, CUstream stream) { return entry(Context, [&] { return copy(to, CUdeviceptr(from), size, to, stream); }); }
CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t size, CUstream stream) { return entry(Context, [&] { return copy(CUdeviceptr(to), from, size, from, stream); }); }
CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) { return entry(Context, [&] { return copy(to, from, size, from, stream); }); }
CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D* p, CUstream stream) {
    return entry(Context, [&] {
        const bool fromHost = p->srcMemoryType == CU_MEMORYTYPE_HOST, toHost = p->dstMemoryType == CU_MEMORYTYPE_HOST;
        CUdeviceptr from = fromHost ? CUdeviceptr(p->srcHost) : p->srcDevice, to = toHost ? CUdeviceptr(p->dstHost) : p->dstDevice;
        CUresult result = valid(p->WidthInBytes <= std::min(p->srcPitch, p->dstPitch));
        for (size_t y = 0; y < p->Height && !result; y++, from += p->srcPitch, to += p->dstPitch)
            result = copy(to, from, p->WidthInBytes, fromHost ? to : from, stream);
        return result;
    });
}
CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, size_t size, CUstream stream) { return entry(Context, [&] { return fill(address, value, size, stream); }); }
CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t size) { return cuMemcpyHtoDAsync(to, from, size, nullptr) ?: cuStreamSynchronize(nullptr); }
CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t size) { return cuMemcpyDtoHAsync(to, from, size, nullptr) ?: cuStreamSynchronize(nullptr); }
CUresult cuMemsetD8(CUdeviceptr address, unsigned char value, size_t size) { return cuMemsetD8Async(address, value, size, nullptr); }

}  // extern "C"
