/* `pyhough --method classic` in C, on the four plain kernels and with nothing but the driver.
   This file stands alone: cc hough.c -lcuda -lm */
#include <ctype.h>
#include <cuda.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef CUBINS
#define CUBINS "pyhough/cubins"
#endif
#define CHECK(call) check(call, #call)
#define USAGE "usage: hough [-h] [-c CUBIN] [-g GPU] [-e THRESHOLD] [-d gray|edge] FILE...\n"

enum { MAX_LINES = 50, FEWEST_VOTES = 10, PEAK_ANGLES = 30, PEAK_RADII = 4 };

typedef struct {
    uint32_t votes, radius, angle;
} Peak;

static CUfunction rgb_to_gray, sobel, hough_line, render_lines;
static float threshold = 0.2f, angle_step = 0.001f, radius_step = 2;
static int dump_gray, dump_edge;

static void fail(const char* subject, const char* why) {
    fprintf(stderr, "%s: %s\n", subject, why);
    exit(1);
}

static void check(CUresult result, const char* call) {
    const char* name = "an unknown error";
    if (result == CUDA_SUCCESS) return;
    cuGetErrorName(result, &name);
    fail(call, name);
}

static void* allocate(size_t size) {
    void* memory = malloc(size + 1);
    if (!memory) fail("malloc", "out of memory");
    return memory;
}

static CUdevice device;

static void open_gpu(int index) {
    CUcontext context;
    CHECK(cuInit(0));
    CHECK(cuDeviceGet(&device, index));
    CHECK(cuDevicePrimaryCtxRetain(&context, device));
    CHECK(cuCtxSetCurrent(context));
}

static uint32_t attribute(CUdevice_attribute which) {
    int value;
    CHECK(cuDeviceGetAttribute(&value, which, device));
    return value;
}

/* The PTX serves a GPU that has no cubin in CUBINS. */
static const char* usual_cubin(void) {
    static char path[4096];
    const uint32_t major = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    snprintf(path, sizeof path, "%s/sm_%u/libhough.cubin", CUBINS, major == 7 ? 75 : 10 * major);
    return access(path, R_OK) ? CUBINS "/compute_75/libhough.ptx" : path;
}

/* Device memory with a copy of `content`, or with zeros if that is NULL. */
static CUdeviceptr on_device(const void* content, size_t size) {
    CUdeviceptr buffer;
    CHECK(cuMemAlloc(&buffer, size ? size : 1));
    if (size) CHECK(content ? cuMemcpyHtoD(buffer, content, size) : cuMemsetD8(buffer, 0, size));
    return buffer;
}

/* Binary PGM and PPM files with 8-bit samples. `pyhough sobel -o x.pgm` writes such a file. */

typedef struct {
    uint32_t width, height, channels;
    uint8_t* pixels;
} Image;

static uint32_t header_number(FILE* file) {
    int c, comment = 0;
    uint32_t value = 0;
    while ((c = fgetc(file)) != EOF && (comment || c == '#' || isspace(c)))
        comment = c == '#' || (comment && c != '\n');
    for (; isdigit(c) && value < 100000; c = fgetc(file)) value = 10 * value + (c - '0');
    return value;
}

/* Returns what is wrong, or NULL. */
static const char* read_image(FILE* file, Image* image) {
    const int kind = fgetc(file) == 'P' ? fgetc(file) : 0;
    image->channels = kind == '6' ? 3 : 1;
    image->width = header_number(file);
    image->height = header_number(file);
    if ((kind != '5' && kind != '6') || header_number(file) != 255)
        return "not an 8-bit PGM or PPM";
    const size_t pixels = (size_t)image->width * image->height;
    if (!pixels || pixels > 1 << 28 || image->width > 32768 || image->height > 32768)
        return "empty or too large";
    image->pixels = allocate(pixels * image->channels);
    return fread(image->pixels, image->channels, pixels, file) == pixels ? NULL : "truncated";
}

/* Downloads a gray image into NAME.STAGE.pgm in the current folder. Returns 1 on failure. */
static int save(const char* input, const char* stage, CUdeviceptr buffer, Image image) {
    const char* name = strrchr(input, '/') ? strrchr(input, '/') + 1 : input;
    const size_t stem = strrchr(name, '.') ? (size_t)(strrchr(name, '.') - name) : strlen(name);
    const size_t size = (size_t)image.width * image.height;
    char path[4096];
    snprintf(path, sizeof path, "%.*s.%s.pgm", (int)stem, name, stage);
    CHECK(cuMemcpyDtoH(image.pixels, buffer, size));
    FILE* file = fopen(path, "wb");
    int failed = !file || fprintf(file, "P5\n%u %u\n255\n", image.width, image.height) < 0 ||
                 fwrite(image.pixels, 1, size, file) != size;
    if (file) failed |= fclose(file) != 0;
    if (failed) perror(path);
    return failed;
}

/* Whether a cell is the strongest around. Below radius 0, a line goes on half a turn away. */
static int is_peak(const uint32_t* votes, int radii, int angles, int r, int a) {
    const int cell = r * angles + a;
    if (r == 0 && a >= angles / 2) return 0;
    for (int dr = -PEAK_RADII; dr <= PEAK_RADII; dr++) {
        for (int da = -PEAK_ANGLES; da <= PEAK_ANGLES; da++) {
            int other_r = r + dr, other_a = (a + da + angles) % angles;
            if (other_r < 0 || (other_r == 0 && other_a >= angles / 2))
                other_a = (other_a + angles / 2) % angles;
            other_r = abs(other_r) < radii ? abs(other_r) : radii - 1;
            const int other = other_r * angles + other_a;
            if (votes[other] > votes[cell] || (votes[other] == votes[cell] && other < cell))
                return 0;
        }
    }
    return 1;
}

/* Keeps the strongest peaks above half the best cell, in order. Returns how many. */
static uint32_t list_peaks(const uint32_t* votes, int radii, int angles,
                           Peak peaks[MAX_LINES + 1]) {
    uint32_t least = FEWEST_VOTES, count = 0;
    for (int i = 0; i < radii * angles; i++)
        if (votes[i] / 2 > least) least = votes[i] / 2;
    for (int i = 0; i < radii * angles; i++) {
        if (votes[i] <= least || !is_peak(votes, radii, angles, i / angles, i % angles)) continue;
        uint32_t place = count;
        for (; place > 0 && peaks[place - 1].votes < votes[i]; place--)
            peaks[place] = peaks[place - 1];
        peaks[place] = (Peak){votes[i], i / angles, i % angles};
        count += count < MAX_LINES;
    }
    return count;
}

static void launch(CUfunction kernel, uint32_t columns, uint32_t rows, uint32_t block_rows,
                   void** params) {
    const uint32_t grid_x = columns ? (columns + 31) / 32 : 1, grid_y = (rows + 31) / 32;
    CHECK(cuLaunchKernel(kernel, grid_x, grid_y, 1, 32, block_rows, 1, 0, NULL, params, NULL));
}

static int find_lines(const char* path, Image image) {
    uint32_t width = image.width, height = image.height, count = 0;
    uint16_t angles = ceil(2 * M_PI / angle_step),
             radii = ceil(hypot(width, height) / radius_step) + 1;
    const size_t pixels = (size_t)width * height, cells = (size_t)angles * radii;
    int failed = 0;

    /* 1. Gray. */
    CUdeviceptr input = on_device(image.pixels, pixels * image.channels), gray = input;
    if (image.channels == 3) {
        CHECK(cuMemAlloc(&gray, pixels));
        launch(rgb_to_gray, width, height, 32, (void*[]){&input, &gray, &width, &height});
    }
    if (dump_gray) failed |= save(path, "gray", gray, image);

    /* 2. The edge mask. */
    CUdeviceptr edge;
    CHECK(cuMemAlloc(&edge, pixels));
    launch(sobel, width, height, 32, (void*[]){&gray, &edge, &width, &height, &threshold});
    if (dump_edge) failed |= save(path, "edge", edge, image);

    /* 3. The list of edges, made on the host. */
    uint32_t* list = allocate(4 * (pixels + MAX_LINES));
    CHECK(cuMemcpyDtoH(image.pixels, edge, pixels));
    for (uint32_t i = 0; i < pixels; i++)
        if (image.pixels[i]) list[count++] = i % width << 16 | i / width;
    CUdeviceptr edges = on_device(list, 4 * (size_t)count);

    /* 4. The votes. */
    CUdeviceptr accumulator = on_device(NULL, 4 * cells);
    launch(hough_line, count, 1, 1,
           (void*[]){&edges, &count, &accumulator, &angle_step, &radius_step, &angles, &radii});

    /* 5. The list of peaks, made on the host. */
    uint32_t* votes = allocate(4 * cells);
    Peak peaks[MAX_LINES + 1];
    CHECK(cuMemcpyDtoH(votes, accumulator, 4 * cells));
    count = list_peaks(votes, radii, angles, peaks);
    for (uint32_t i = 0; i < count; i++) list[i] = peaks[i].angle << 16 | peaks[i].radius;
    CUdeviceptr lines = on_device(list, 4 * count);

    /* 6. The frame. */
    CUdeviceptr frame = on_device(NULL, pixels);
    launch(render_lines, count, 1, 1,
           (void*[]){&lines, &count, &frame, &width, &height, &angle_step, &radius_step});
    failed |= save(path, "lines", frame, image);

    printf("%s: %u lines\n       rho    theta°   votes\n", path, count);
    for (uint32_t i = 0; i < count; i++) {
        double rho = peaks[i].radius * radius_step, theta = (double)peaks[i].angle * angle_step;
        if (theta >= M_PI) rho = 0 - rho, theta -= M_PI;
        printf("%10.2f%10.3f%8u\n", rho, (float)theta * 180.0 / M_PI, peaks[i].votes);
    }

    const CUdeviceptr buffers[] = {input, edge, edges, accumulator, lines, frame};
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++) CHECK(cuMemFree(buffers[i]));
    if (gray != input) CHECK(cuMemFree(gray));
    free(list);
    free(votes);
    return failed;
}

static int process(const char* path) {
    Image image = {0};
    FILE* file = fopen(path, "rb");
    if (!file) return perror(path), 1;
    const char* fault = read_image(file, &image);
    fclose(file);
    if (fault) fprintf(stderr, "%s: %s\n", path, fault);
    const int failed = fault || find_lines(path, image);
    free(image.pixels);
    return failed;
}

int main(int argc, char** argv) {
    const char* cubin = NULL;
    int gpu = 0, failed = 0, bad = 0;
    for (int option; (option = getopt(argc, argv, "hc:g:e:d:")) != -1;) {
        char* rest = "";
        if (option == 'h') return fputs(USAGE, stdout) < 0;
        if (option == 'c') cubin = optarg;
        if (option == 'g') gpu = strtol(optarg, &rest, 10);
        if (option == 'e') threshold = strtof(optarg, &rest);
        if (option == 'd')
            dump_gray |= !strcmp(optarg, "gray"), dump_edge |= !strcmp(optarg, "edge");
        bad |= option == '?' || *rest ||
               (option == 'd' && strcmp(optarg, "gray") && strcmp(optarg, "edge"));
    }
    if (bad || optind == argc || !(threshold >= 0 && threshold <= 1))
        return fputs(USAGE, stderr), 2;

    open_gpu(gpu);
    CUmodule module;
    if (!cubin) cubin = usual_cubin();
    check(cuModuleLoad(&module, cubin), cubin);
    CHECK(cuModuleGetFunction(&rgb_to_gray, module, "rgbToGray"));
    CHECK(cuModuleGetFunction(&sobel, module, "sobel"));
    CHECK(cuModuleGetFunction(&hough_line, module, "houghLine"));
    CHECK(cuModuleGetFunction(&render_lines, module, "renderLinesPolar"));

    for (int i = optind; i < argc; i++) failed |= process(argv[i]);

    CHECK(cuModuleUnload(module));
    CHECK(cuDevicePrimaryCtxRelease(device));
    return failed;
}
