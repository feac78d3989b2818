// A program to capture from, on a real GPU. Its argument says what to launch.
#include <cooperative_groups.h>

#include <cstdio>
#include <cstring>
#include <thread>
#include <vector>

struct Node {
    Node* next;
    float value;
};

static __device__ float table[4] = {1, 2, 3, 4};
__device__ float* far_away;
__managed__ int calls;

__device__ float halve(float x) {
    return x / 2;
}

__device__ float (*steps[])(float) = {halve};

__global__ void walk(const Node* node, const float* weight, const Node** last) {
    for (; node; node = node->next) *far_away += *weight * steps[0](node->value), *last = node;
    calls++;
}

__global__ void total(const float* begin, const float* end, float* sum) {
    for (const float* at = begin; at != end; at++) *sum += *at;
}

__global__ void overrun(const float* x, float* y, int n) {
    y[threadIdx.x] = x[threadIdx.x + 1];  // overrun
}

__global__ void wild(float* y, long long offset) {
    y[offset] = 1;  // wild
}

__global__ void sample(cudaTextureObject_t row, float* y) {
    y[threadIdx.x] = tex1Dfetch<float>(row, threadIdx.x);
}

__global__ void add(float* y, long long amount) {
    y[threadIdx.x] += amount;
}

__global__ void hidden(const float*, unsigned long long negated) {
    ++*reinterpret_cast<float*>(~negated);
}

__global__ void together(float* y) {
    const float other = y[gridDim.x - 1 - blockIdx.x];
    cooperative_groups::this_grid().sync();
    y[blockIdx.x] = other;
}

__global__ void wait_for_host(volatile int* flag) {
    for (const long long start = clock64(); !*flag && clock64() - start < 30000000000;) {
    }
}

template <class T>
T* uploaded(std::vector<T> values) {
    T* there;
    cudaMalloc(&there, values.size() * sizeof(T));
    cudaMemcpy(there, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
    return there;
}

int main(int, char** argv) {
    auto wants = [&](const char* what) { return strcmp(argv[1], what) == 0; };
    std::vector<float> values(256);
    for (int i = 0; i < 256; i++) values[i] = i;
    float *x = uploaded(values), *y = uploaded(values), *z = uploaded(values);
    if (wants("walk")) {
        Node *pinned, *managed, *list = uploaded<Node>({{nullptr, 6}});
        cudaMallocHost(&pinned, sizeof(Node));
        cudaMallocManaged(&managed, sizeof(Node));
        *pinned = {list, 2}, *managed = {pinned, 4};
        float* weights;
        cudaGetSymbolAddress((void**)&weights, table);
        cudaMemcpyToSymbol(table, &values[7], 16);
        cudaMemcpyToSymbol(far_away, &y, sizeof y);
        calls = 5;
        walk<<<1, 1>>>(managed, weights + 1, uploaded<const Node*>({nullptr}));
    }
    if (wants("total")) total<<<1, 1>>>(x, x + 256, z);
    if (wants("hidden")) hidden<<<1, 1>>>(y, ~reinterpret_cast<unsigned long long>(y + 1));
    if (wants("overrun")) overrun<<<1, 256>>>(x, y, 256);
    if (wants("wild")) wild<<<1, 1>>>(y, 1LL << 27);
    if (wants("texture")) {
        cudaResourceDesc resource = {cudaResourceTypeLinear};
        resource.res.linear = {z + 128, cudaCreateChannelDesc<float>(), 512};
        cudaTextureDesc reading = {};
        cudaTextureObject_t row;
        cudaCreateTextureObject(&row, &resource, &reading, nullptr);
        sample<<<1, 128>>>(row, y);
        add<<<1, 128>>>(y, row);
    }
    if (wants("graph")) {
        cudaGraph_t graph;
        cudaGraphExec_t ready;
        cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
        add<<<1, 256, 0, cudaStreamPerThread>>>(y, 1);
        cudaStreamEndCapture(cudaStreamPerThread, &graph);
        cudaGraphInstantiate(&ready, graph);
        cudaGraphLaunch(ready, cudaStreamPerThread);
    }
    if (wants("together")) {
        void* arguments[] = {&y};
        cudaLaunchCooperativeKernel(together, 100, 1, arguments);
    }
    if (wants("threads")) {
        std::vector<std::thread> threads;
        for (int i = 0; i < 4; i++)
            threads.emplace_back([&] {
                for (int k = 0; k < 200; k++)
                    add<<<1, 256, 0, cudaStreamPerThread>>>(uploaded(values), k);
            });
        for (std::thread& thread : threads) thread.join();
    }
    if (wants("wait")) {
        int* flag;
        cudaMallocHost(&flag, sizeof(int));
        *flag = 0;
        wait_for_host<<<1, 1>>>(flag);
        *flag = 1;
    }
    const cudaError_t status = cudaDeviceSynchronize();
    cudaMemcpy(values.data(), y, 8, cudaMemcpyDeviceToHost);
    printf("%s: %g\n", cudaGetErrorName(status), values[1]);
    return status ? 3 : 0;
}
