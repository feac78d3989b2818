/* What replay.c needs for a captured launch: memory at its old addresses, or pointers that follow. */
#include "replay.h"

typedef struct {
    u64 recorded, size; /* where it lay in the program */
    CUdeviceptr placed;
} Region;

/* Returns memory at `wish`, or elsewhere if that address is taken. */
static inline CUdeviceptr map_memory(CUdevice device, CUdeviceptr wish, size_t size) {
    CUdeviceptr address;
    CUmemGenericAllocationHandle memory;
    const CUmemLocation here = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = device};
    const CUmemAllocationProp kind = {.type = CU_MEM_ALLOCATION_TYPE_PINNED, .location = here};
    const CUmemAccessDesc access = {here, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CHECK(cuMemAddressReserve(&address, size, 0, wish, 0));
    CHECK(cuMemCreate(&memory, size, &kind, 0));
    CHECK(cuMemMap(address, size, 0, memory, 0));
    CHECK(cuMemSetAccess(address, size, &access, 1));
    return address;
}

static inline CUdeviceptr variable(CUmodule module, const char* name) {
    CUdeviceptr address;
    CHECK(cuModuleGetGlobal(&address, NULL, module, name));
    return address;
}

/* Changes each word that points into a region that has moved, or to its end. */
static inline void relocate(u8* bytes, size_t size, const Region* regions, int count, int back) {
    for (size_t at = 0; at + 8 <= size; at += 8) {
        u64 word, moved;
        memcpy(&word, bytes + at, 8);
        moved = word;
        for (int i = 0; i < count; i++) {
            const u64 from = back ? regions[i].placed : regions[i].recorded;
            const u64 to = back ? regions[i].recorded : regions[i].placed;
            if (word - from > regions[i].size) continue;
            moved = word - from + to;
            if (word - from < regions[i].size) break;
        }
        memcpy(bytes + at, &moved, 8);
    }
}

static inline void upload_region(const Region* regions, int count, int which, const char* path) {
    const Region region = regions[which];
    u8* bytes = read_file(path, region.size);
    relocate(bytes, region.size, regions, count, 0);
    CHECK(cuMemcpyHtoD(region.placed, bytes, region.size));
    free(bytes);
}

static inline int region_differs(const Region* regions, int count, int which, const char* path) {
    const Region region = regions[which];
    u8* bytes = allocate(region.size);
    CHECK(cuMemcpyDtoH(bytes, region.placed, region.size));
    relocate(bytes, region.size, regions, count, 1);
    const int result = differs(bytes, path, region.size);
    free(bytes);
    return result;
}
