/* `pyhough --mask --votes N` in C: the standard transform, with steps of 1 pixel and 1 degree. */
#include <math.h>

#include "common.h"
#include "libhough.h"

enum { ANGLES = 180, MAX_LINES = 50 };
static const float THETA_STEP = M_PI / 180;

typedef struct {
    PyhoughReport counts;
    PyhoughLine lines[MAX_LINES];
} Report;

/* A row of the accumulator holds only the bins that its angle can reach, which the image's corners
   give. Returns `span`, the length that serves every row. */
static uint32_t fill_table(PyhoughAngle table[ANGLES], uint32_t width, uint32_t height) {
    uint32_t span = 0;
    float theta = 0; /* summed in float, as OpenCV does */
    for (int i = 0; i < ANGLES; i++, theta += THETA_STEP) {
        const float c = cos(theta);
        const float s = sin(theta);
        const float across = c * (width - 1);
        const float down = s * (height - 1);
        const int32_t low = lrintf(fminf(across, 0) + fminf(down, 0));
        const int32_t high = lrintf(fmaxf(across, 0) + fmaxf(down, 0));
        table[i] = (PyhoughAngle){c, s, low & ~1, 0};
        const uint32_t needed = 4 * blocks(high - table[i].firstBin + 1, 4);
        if (needed > span) span = needed;
    }
    return span;
}

int main(int argc, char** argv) {
    if (argc != 3) return fputs("usage: hough_lines MASK.pgm VOTES\n", stderr), 2;
    const uint32_t threshold = number(argv[2], 0, 1e9);
    const Image image = read_gray(argv[1]);
    const uint32_t width = image.width, height = image.height, pixels = width * height;
    PyhoughAngle angles[ANGLES];
    const uint32_t span = fill_table(angles, width, height), cells = ANGLES * span;
    const uint32_t radii = 2 * (width + height) + 1, room = cells / 2;

    open_gpu(0);
    const CUmodule library = load_library("libhough");
    const uint32_t multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    const CUdeviceptr mask = on_device(image.pixels, pixels);
    const CUdeviceptr table = on_device(angles, sizeof angles);
    const CUdeviceptr count = on_device(NULL, 4), points = scratch(4 * (size_t)pixels);
    const CUdeviceptr tally = scratch(kTallyBytes), accumulator = scratch(4 * cells);
    const CUdeviceptr peaks = scratch(8 * room), selected = scratch(8 * room);
    const CUdeviceptr report = scratch(sizeof(Report));

    /* 1. The list of edges. Its length stays on the GPU, as do all counts, so nothing waits. */
    PyhoughLaunch at = {
        .grid = {blocks(width + kChunk - 1, kCompactColumns), blocks(height, kTileSide)},
        .block = {kCompactThreads}};
    CHECK(launch_compactEdges(kernel(library, "compactEdges"), at, mask, /*strideImage*/ 0,
                              /*pitch*/ width, width, height, points, count, tally, accumulator,
                              cells / 4));

    /* 2. The votes, for as many angles at a time as shared memory holds. */
    const uint32_t shared_cells =
        attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) / 16 * 4;
    const uint32_t rows = smaller(8, shared_cells / span);
    char name[32] = "voteWindows";
    if (rows) sprintf(name, "vote%uAngles", rows);
    const CUfunction vote = kernel(library, name);
    at = (PyhoughLaunch){.grid = {multiprocessors},
                         .block = {kVoteThreads},
                         .shared = 4 * (rows ? rows * span : shared_cells)};
    allow_shared(vote, at.shared);
    if (rows) /* the eight have the same parameters */
        CHECK(
            launch_vote1Angles(vote, at, points, pixels, count, table, ANGLES, span, accumulator));
    else
        CHECK(launch_voteWindows(vote, at, points, pixels, count, table, ANGLES, span, accumulator,
                                 shared_cells));

    /* 3. The peaks above the threshold, then the strongest of them, then those in order. */
    const PyhoughLaunch everywhere = {.grid = {4 * multiprocessors}, .block = {256}};
    CHECK(launch_findPeaks(kernel(library, "findPeaks"), everywhere, accumulator, table, ANGLES,
                           span, radii, threshold, count, tally, peaks));
    at = (PyhoughLaunch){.grid = {blocks(multiprocessors, 2)}, .block = {kSelectThreads}};
    CHECK(launch_selectPeaks(kernel(library, "selectPeaks"), at, peaks, room, tally, MAX_LINES,
                             selected));
    const PyhoughLineGrid grid = {
        .radii = radii, .rhoStep = 1, .thetaStep = THETA_STEP, .width = width, .height = height};
    CHECK(launch_rankLines(kernel(library, "rankLines"), everywhere, selected, room, tally,
                           /*wasSelected*/ 1, /*capacity*/ room, MAX_LINES, grid, report));

    const Report* result = on_host(report, sizeof(Report));
    printf("       rho    theta°   votes\n");
    for (uint32_t i = 0; i < smaller(result->counts.count, MAX_LINES); i++)
        printf("%10.2f%10.3f%8d\n", result->lines[i].rho, result->lines[i].theta * 180 / M_PI,
               result->lines[i].votes);
    return 0;
}
