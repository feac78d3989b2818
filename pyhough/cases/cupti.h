// The part of CUPTI's callback interface that inject.c uses, so that building needs no CUPTI.
#pragma once

#include <cuda.h>
#include <stdint.h>

enum { DRIVER_CALLS = 1, RESOURCES = 3 };  // These are domains of callbacks.
enum { MODULE_LOADED = 6 };                // This is a callback of RESOURCES.

typedef struct {
    int has_returned;
    const char* function;
    const void* arguments;  // They lie as the fields of a struct would.
    const CUresult* result;
    const char* kernel;  // Only a launch has one.
} DriverCall;

typedef struct {
    uint32_t id;
    size_t size;
    const char* cubin;
} LoadedModule;

typedef struct {
    CUcontext context;
    CUstream stream;
    const LoadedModule* module;
} ResourceEvent;

// These are the arguments of cuLaunchKernel. cuLaunchCooperativeKernel has all but the last.
typedef struct {
    CUfunction function;
    unsigned grid[3], block[3], shared;
    CUstream stream;
    void **parameters, **extra;
} LaunchArguments;

typedef struct {
    const CUlaunchConfig* config;
    CUfunction function;
    void **parameters, **extra;
} LaunchExArguments;

typedef void Callback(void* user, int domain, uint32_t id, const void* data);
typedef int Subscribe(void** subscriber, Callback* callback, void* user);
typedef int EnableDomain(uint32_t enable, void* subscriber, int domain);
typedef int EnableCallback(uint32_t enable, void* subscriber, int domain, uint32_t id);
