/* `pyhough stereo --preset classic` in C: 8-bit belief propagation, from coarse to fine. */
#include "common.h"
#include "libstereo.h"

/* A disparity's step costs STEP, which is 1 / weight, and a mismatch DATA_CAP at most. */
enum { MOST_LEVELS = 5, ITERATIONS = 7, STEP = 10, DATA_CAP = 15 };

typedef struct {
    uint32_t width, height, grid_x;
    CUdeviceptr costs; /* 0 on the finest level, which computes them from the views */
    CUdeviceptr messages;
    CUdeviceptr answers; /* those of the last iteration, which the next level inherits as well */
} Level;

static uint32_t labels, right_pitch;
static CUdeviceptr left_features, right_features, right_gray;

/* Each pixel has a slot for each of its four edges, and a team of lanes shares its labels. */
static Level new_level(uint32_t width, uint32_t height, int is_finest) {
    const uint32_t lanes = blocks(labels, kLaneLabels), pairs = blocks(width, 2);
    const size_t size = (size_t)height * pairs * 4 * lanes * kLaneLabels;
    uint32_t team = 1;
    while (team < lanes) team *= 2;
    Level level = {width, height, blocks(pairs * team, kPackedThreads), 0, scratch(size), 0};
    level.costs = is_finest ? 0 : scratch(size);
    level.answers = is_finest ? level.messages : scratch(size);
    return level;
}

/* The pixels of one colour of the checkerboard read their messages, and answer them. */
static void sweep(CUmodule library, Level level, Level parent, uint32_t iteration,
                  CUdeviceptr arrivals, CUdeviceptr answers, CUdeviceptr disparity) {
    const uint32_t cap = smaller(255, labels / 7.5 * STEP + 0.5), is_odd = iteration % 2;
    const PyhoughLaunch at = {.grid = {level.grid_x, level.height - 2}, .block = {kPackedThreads}};
    /* An odd count of iterations ends on the odd pixels. */
    const CUdeviceptr from_even_parents = parent.messages, from_odd_parents = parent.answers;
    const PyhoughSweepSettings settings = {.width = level.width,
                                           .height = level.height,
                                           .labels = labels,
                                           .step = STEP,
                                           .cap = cap,
                                           .parity = !is_odd,
                                           .backwards = is_odd};
    if (level.costs)
        CHECK(launch_sweepStoredCosts(kernel(library, "sweepStoredCosts"), at, level.costs,
                                      settings, arrivals, from_even_parents, from_odd_parents,
                                      answers, disparity, /*margins*/ 0));
    else
        CHECK(launch_sweepDifferenceCosts(kernel(library, "sweepDifferenceCosts"), at,
                                          left_features, right_gray, right_pitch, DATA_CAP,
                                          settings, arrivals, from_even_parents, from_odd_parents,
                                          answers, disparity, /*margins*/ 0));
}

int main(int argc, char** argv) {
    if (argc != 5)
        return fputs("usage: stereo LEFT.pgm RIGHT.pgm DISPARITIES OUT.pfm\n", stderr), 2;
    labels = number(argv[3], 2, kMaxDisparities);
    const Image left = read_gray(argv[1]), right = read_gray(argv[2]);
    const uint32_t width = left.width, height = left.height;
    const size_t pixels = (size_t)width * height;
    if (right.width != width || right.height != height) fail(argv[2], "not of the left one's size");
    if (smaller(width, height) < 3) fail(argv[1], "under 3 pixels on a side");
    open_gpu(0);
    const CUmodule library = load_library("libstereo");
    const CUdeviceptr disparity = scratch(4 * pixels);

    /* 1. The views, in the form that the costs compare. The right one is padded on its left. */
    right_pitch = 4 * blocks(kRightPadding + width + 4, 4);
    left_features = scratch(4 * pixels);
    right_features = scratch(4 * (size_t)right_pitch * height);
    right_gray = scratch((size_t)right_pitch * height);
    PyhoughLaunch at = {.grid = {blocks(right_pitch, 128), height, 2}, .block = {128}};
    const PyhoughViewSettings views = {.leftPitch = width,
                                       .pitch = width,
                                       .width = width,
                                       .height = height,
                                       .rightPitch = right_pitch};
    CHECK(launch_describeViews(kernel(library, "describeViews"), at, on_device(left.pixels, pixels),
                               on_device(right.pixels, pixels), views, left_features,
                               right_features, right_gray));

    /* 2. The pyramid: a pixel's costs are the sums of its four children's. */
    Level levels[MOST_LEVELS + 1] = {new_level(width, height, 1)};
    int coarsest = 0;
    while (coarsest + 1 < MOST_LEVELS &&
           smaller(levels[coarsest].width, levels[coarsest].height) >= 5) {
        const Level children = levels[coarsest];
        const Level parent = new_level(blocks(children.width, 2), blocks(children.height, 2), 0);
        at = (PyhoughLaunch){.grid = {children.grid_x, parent.height}, .block = {kPackedThreads}};
        if (children.costs)
            CHECK(launch_sumStoredCosts(kernel(library, "sumStoredCosts"), at, children.costs,
                                        children.width, children.height, labels, parent.costs));
        else
            CHECK(launch_sumDifferenceCosts(kernel(library, "sumDifferenceCosts"), at,
                                            left_features, right_gray, right_pitch, DATA_CAP,
                                            children.width, children.height, labels, parent.costs));
        levels[++coarsest] = parent;
    }

    /* 3. The messages. With no arrivals, a sweep reads its parents'; the coarsest has null ones. */
    for (int number = coarsest; number >= 0; number--) {
        const Level level = levels[number], parent = levels[number + 1];
        for (int i = 0; i < ITERATIONS - 1; i++)
            sweep(library, level, parent, i, i ? level.messages : 0, level.messages, 0);
        /* On the finest level, the last sweep and one more give each colour's disparities. */
        sweep(library, level, parent, ITERATIONS - 1, level.messages, level.answers,
              number ? 0 : disparity);
        if (number == 0) sweep(library, level, parent, ITERATIONS, level.answers, 0, disparity);
    }

    write_pfm(argv[4], on_host(disparity, 4 * pixels), width, height);
    return 0;
}
