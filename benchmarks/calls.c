/* Times calls of the C library by the wall clock, for benchmarks/daily.py: calls SMALL 4K MASK. */
#include <time.h>

#include "../examples/c/common.h"

enum { REPEATS = 201 };

static double microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

static int by_value(const void* a, const void* b) {
    return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

/* Prints the median time of a call and the wait for it. */
#define TIME(call)                                                         \
    do {                                                                   \
        double times[REPEATS];                                             \
        for (int i = 0; i < REPEATS; i++) {                                \
            const double start = microseconds();                           \
            check(call);                                                   \
            if (cuStreamSynchronize(NULL)) fail(#call, "a kernel failed"); \
            times[i] = microseconds() - start;                             \
        }                                                                  \
        qsort(times, REPEATS, sizeof *times, by_value);                    \
        printf("%.1f\n", times[REPEATS / 2]);                              \
    } while (0)

static PyhoughImage on_gpu(PyhoughImage image) {
    const size_t size = (size_t)image.width * image.height * image.channels;
    if (cuMemAlloc(&image.device, size) || cuMemcpyHtoD(image.device, image.host, size))
        fail("upload", "it failed");
    image.host = NULL;
    return image;
}

int main(int argc, char** argv) {
    if (argc != 4) return 2;
    CUcontext context;
    CUdeviceptr result;
    check(pyhough_open(&work, 0, NULL));
    const PyhoughImage photo_on_host = read_image(argv[2]), mask_on_host = read_image(argv[3]);
    if (cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context) ||
        cuMemAlloc(&result, sizeof(float) * mask_on_host.width * mask_on_host.height))
        fail("the GPU", "it does not open");
    const PyhoughImage small = on_gpu(read_image(argv[1]));
    const PyhoughImage photo = on_gpu(photo_on_host), mask = on_gpu(mask_on_host);
    const PyhoughOutput out = {.device = result}, on_host = output_for(mask, sizeof(float));
    const PyhoughLine* lines;
    const PyhoughSegment* segments;
    const PyhoughCircle* circles;
    size_t count;
    uint64_t total;
    double degrees;

    TIME(pyhough_sobel(work, small, (PyhoughSobelSettings){0}, out));
    TIME(pyhough_count_nonzero(work, mask, &total));
    TIME(pyhough_canny(work, photo, (PyhoughCannySettings){0}, out));
    TIME(pyhough_distance_transform(work, mask, (PyhoughDistanceSettings){0}, out));
    TIME(pyhough_hough_lines(work, mask, (PyhoughHoughSettings){.threshold = 500}, &lines, &count));
    TIME(pyhough_find_lines(work, photo, (PyhoughLinesSettings){0}, &segments, &count));
    TIME(pyhough_find_segments(work, small, (PyhoughSegmentsSettings){0}, &segments, &count));
    TIME(pyhough_find_circles(work, small, (PyhoughCirclesSettings){0}, &circles, &count));
    TIME(pyhough_page_skew(work, small, (PyhoughSkewSettings){0}, &degrees));
    TIME(pyhough_stereo(work, small, small, (PyhoughStereoSettings){.disparities = 64}, out));
    TIME(pyhough_find_lines(work, photo_on_host, (PyhoughLinesSettings){0}, &segments, &count));
    TIME(pyhough_distance_transform(work, mask_on_host, (PyhoughDistanceSettings){0}, on_host));
    pyhough_close(work);
    return 0;
}
