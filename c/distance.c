/* The exact distance transform. pyhough/jobs/distance has gpu.py and gpu_axes.py, which are this
   file in Python. Read `transform_rows` first: volumes, signed maps and labels take its steps along
   any axes. */
#include "common.h"
#include "libdistance.h"

enum { BANDS_PER_WARP = 4, PIXELS_PER_WARP = 1024, MOST_WARPS = 32 };
/* A tile has about this many voxels, and where it is read across its lines, a whole sector. */
enum { TILE_VOXELS = 4096, SECTOR_LINES = 8, MOST_TILE_LINES = 256 };

typedef struct {
    CUdeviceptr mask, distances, indices;
    int axes, sides[3]; /* A picture has two axes, and a third side of 1. */
    int64_t strides[3];
    double spacing[3];
    bool is_spaced, to_zero, squared, has_sides;
    int marks;
} Distance;

typedef struct {
    CUdeviceptr words, gaps;
    int columns;
} Words;

static int threads_for(int64_t pixels) {
    return kWarp * smaller(MOST_WARPS, blocks(pixels, PIXELS_PER_WARP));
}

/* Returns the way from each word to the nearest marks before and after it. */
static CUdeviceptr gaps_of(PyhoughWorkspace* work, CUdeviceptr words, int bands, int columns) {
    const CUdeviceptr gaps = ph_scratch(work, 2 * sizeof(uint16_t) * bands * columns);
    const int threads = kWarp * smaller(MOST_WARPS, blocks(bands, BANDS_PER_WARP));
    LAUNCH(work, linkBands, over(columns / kWarp, 1, threads), .sites = words, .columns = columns,
           .bands = bands, .gaps = gaps);
    return gaps;
}

static void transform_rows(PyhoughWorkspace* work, const Distance* job) {
    const int height = job->sides[0], width = job->sides[1];
    const int bands = blocks(height, kBand), columns = kWarp * blocks(width, kWarp);

    /* 1. A word of sites for each band of each column. */
    const CUdeviceptr sites = ph_scratch(work, sizeof(uint32_t) * bands * columns);
    LAUNCH(work, packColumns, over(blocks(columns, 4 * 64), bands, 64), .mask = job->mask,
           .pitch = job->strides[0], .width = width, .height = height, .columns = columns,
           .sitesAreZero = job->to_zero, .sites = sites);

    /* 2. The gaps from each word to the nearest sites above and below. */
    const CUdeviceptr gaps = gaps_of(work, sites, bands, columns);

    /* 3. The search along each row, in shared memory if the row fits there. */
    const size_t row_bytes = columns * (job->is_spaced ? 8 : 4);
    PyhoughLaunch at = with_shared(over(height, 1, threads_for(width)), row_bytes);
    CUdeviceptr spill = 0;
    if ((int)row_bytes + kAnchorBytes > ph_gpu(work).shared_per_block) {
        at = over(smaller(blocks(height, 4), ph_gpu(work).multiprocessors), 1, threads_for(width));
        spill = ph_scratch(work, at.grid[0] * row_bytes);
    }
    const PyhoughKernel* kernel = &distanceRows_kernel;
    if (job->squared || job->indices || spill) kernel = &distanceRowsGeneral_kernel;
    if (job->is_spaced) kernel = &distanceRowsSpaced_kernel;
    LAUNCH_LIKE(work, distanceRows, kernel, at, .sites = sites, .gaps = gaps, .columns = columns,
                .width = width, .height = height, .squared = job->squared,
                .spacingY = job->spacing[0], .spacingX = job->spacing[1], .spill = spill,
                .distances = job->distances, .indices = job->indices);
}

/* Along any axes */

static PyhoughAxisLines lines_along(const Distance* job, int along) {
    const int outer = along == 0 ? 1 : 0, inner = along == 2 ? 1 : 2;
    return (PyhoughAxisLines){.strideOuter = job->strides[outer],
                              .strideInner = job->strides[inner],
                              .strideAlong = job->strides[along],
                              .inner = job->sides[inner],
                              .lines = job->sides[outer] * job->sides[inner],
                              .length = job->sides[along],
                              .size = 1,
                              .marks = job->marks};
}

static Words packed(PyhoughWorkspace* work, const Distance* job, PyhoughAxisLines lines) {
    const int bands = blocks(lines.length, kBand), columns = kWarp * blocks(lines.lines, kWarp);
    const CUdeviceptr words = ph_scratch(work, sizeof(uint32_t) * bands * columns);
    LAUNCH(work, packAxis, over(blocks(columns, 128), bands, 128), .source = job->mask,
           .axis = lines, .columns = columns, .words = words);
    return (Words){words, bands > 1 ? gaps_of(work, words, bands, columns) : 0, columns};
}

typedef struct {
    int lines, threads, values_bytes, anchor_bytes;
} Tiling;

static Tiling tiling_of(const PyhoughWorkspace* work, PyhoughAxisLines lines, int value_size) {
    const int values = 4 * value_size * (blocks(lines.length, 4) | 1);
    const int anchors = 2 * (blocks(lines.length, kSpan) + 1);
    const int wanted =
        smaller(larger(TILE_VOXELS / lines.length, smaller(SECTOR_LINES, lines.inner)),
                smaller(MOST_TILE_LINES, lines.lines));
    const int fitting = ph_gpu(work).shared_per_block / 2 / (values + anchors);
    const int count = power_of_two(larger(1, smaller(wanted, fitting)) + 1) / 2;
    const int threads = larger(power_of_two(threads_for(count * lines.length)), count);
    return (Tiling){count, threads, count * values, count * anchors};
}

static bool spills(const PyhoughWorkspace* work, Tiling tiling) {
    return tiling.values_bytes + tiling.anchor_bytes > ph_gpu(work).shared_per_block;
}

static const PyhoughKernel* kernel_for(const PyhoughWorkspace* work, const Distance* job,
                                       bool is_last) {
    int64_t squared_diagonal = 0;
    for (int axis = 0; axis < 3; axis++) squared_diagonal += job->sides[axis] * job->sides[axis];
    if (job->is_spaced || squared_diagonal >= kMostSquared) return &trackLinesSpaced_kernel;
    if (job->indices || spills(work, tiling_of(work, lines_along(job, 1), 4)) ||
        spills(work, tiling_of(work, lines_along(job, 2), 4)))
        return &trackLines_kernel;
    if (job->has_sides || (is_last && job->squared)) return &searchLines_kernel;
    return is_last ? &searchLinesLast_kernel : &searchLinesFirst_kernel;
}

/* A plain signed map of a picture has a faster kernel. Returns false for anything else. */
static bool solved_by_rows(PyhoughWorkspace* work, const Distance* job, Words first) {
    const int row_bytes = 4 * first.columns + first.columns / kBand * kRowWordSize;
    if (job->axes == 3 || job->is_spaced || job->indices || job->sides[0] <= kBand ||
        row_bytes + kAnchorBytes > ph_gpu(work).shared_per_block)
        return false;
    LAUNCH(work, distanceRowsSided,
           with_shared(over(job->sides[0], 1, threads_for(job->sides[1])), row_bytes),
           .sites = first.words, .gaps = first.gaps, .columns = first.columns, .source = job->mask,
           .rows = lines_along(job, 1), .sitesAreZero = job->to_zero, .squared = job->squared,
           .distances = job->distances);
    return true;
}

static void transform_axes(PyhoughWorkspace* work, const Distance* job) {
    const Words first = packed(work, job, lines_along(job, 0));
    if (solved_by_rows(work, job, first)) return;
    CUdeviceptr earlier = 0;
    for (int along = 1; along < job->axes; along++) {
        const PyhoughAxisLines lines = lines_along(job, along);
        const bool is_last = along == job->axes - 1;
        const Words ends =
            job->has_sides && lines.length > 1 ? packed(work, job, lines) : (Words){0};
        const CUdeviceptr out =
            is_last ? job->distances
                    : ph_scratch(work, sizeof(uint32_t) * lines.lines * lines.length);
        const PyhoughKernel* kernel = kernel_for(work, job, is_last);
        const Tiling tiling = tiling_of(work, lines, kernel == &trackLinesSpaced_kernel ? 8 : 4);

        PyhoughLaunch at = over(blocks(lines.lines, tiling.lines), 1, tiling.threads);
        at.shared = tiling.values_bytes + tiling.anchor_bytes;
        CUdeviceptr spill = 0;
        if (spills(work, tiling)) {
            at.grid[0] = smaller(blocks(at.grid[0], 8), ph_gpu(work).multiprocessors);
            at.shared = tiling.anchor_bytes;
            spill = ph_scratch(work, (size_t)at.grid[0] * tiling.values_bytes);
        }
        const PyhoughPassSettings settings = {.axis = lines,
                                              .spacingFirst = job->spacing[0],
                                              .spacingInner = job->spacing[3 - along],
                                              .spacingAlong = job->spacing[along],
                                              .firstColumns = first.columns,
                                              .endColumns = ends.columns,
                                              .sitesAreZero = job->to_zero,
                                              .tileLines = tiling.lines,
                                              .writes = !is_last       ? kForNextPass
                                                        : job->squared ? kAsSquares
                                                                       : kAsRoots};
        LAUNCH_LIKE(work, searchLines, kernel, at, .source = job->mask, .settings = settings,
                    .firstWords = first.words, .firstGaps = first.gaps, .earlier = earlier,
                    .endWords = ends.words, .endGaps = ends.gaps, .spill = spill, .out = out,
                    .indices = job->indices);
        earlier = out;
    }
}

/* The arguments */

static Distance checked_settings(PyhoughWorkspace* work, PyhoughDistanceSettings settings) {
    const bool to_other_label = settings.to == PYHOUGH_TO_OTHER_LABEL;
    Distance job = {
        .axes = settings.depth ? 3 : 2,
        .spacing = {1, 1, 1},
        .is_spaced = settings.sampling[0] || settings.sampling[1] || settings.sampling[2],
        .to_zero = settings.to == PYHOUGH_TO_ZERO,
        .squared = settings.squared,
        .has_sides = settings.is_signed || to_other_label};
    job.marks = settings.is_signed ? kMarksCrossing
                : to_other_label   ? kMarksOtherLabel
                : job.to_zero      ? kMarksZero
                                   : kMarksNonzero;
    for (int axis = 0; axis < job.axes && job.is_spaced; axis++) {
        job.spacing[axis] = settings.sampling[axis];
        ph_require_range(work, "sampling", job.spacing[axis], 1e-30, 1e30);
    }
    ph_require_range(work, "to", settings.to, PYHOUGH_TO_NONZERO, PYHOUGH_TO_OTHER_LABEL);
    ph_require(work, !(job.squared && job.is_spaced),
               "squared distances are integers, so they cannot take a sampling");
    ph_require(work, !(job.squared && settings.is_signed),
               "squared distances are unsigned integers, so they cannot be signed");
    ph_require(work, !(settings.is_signed && to_other_label),
               "a signed map has two sides, so it cannot be of labels");
    return job;
}

PyhoughStatus pyhough_distance_transform(PyhoughWorkspace* work, PyhoughImage image,
                                         PyhoughDistanceSettings settings,
                                         PyhoughOutput distances) {
    ph_begin(work);
    Distance job = checked_settings(work, settings);
    const int width = image.width, height = image.height, slices = or_default(settings.depth, 1);
    ph_require(work, image.channels <= 1, "mask must have one channel");
    if (settings.depth)
        ph_require(
            work,
            smaller(smaller(width, height), slices) > 0 &&
                larger(larger(width, height), slices) <= kMaxSide &&
                (double)width * height * slices <= INT32_MAX,
            "the volume has %dx%dx%d voxels; the limits are 1 to 32768 a side and 2^31 - 1 in all",
            width, height, slices);
    const Picture mask = ph_input(work, "mask", image, 1, slices);
    const size_t rows = (size_t)mask.height * slices;
    job.mask = mask.pixels;
    job.distances = ph_output(work, "distances", distances, rows, width, sizeof(float));
    if (is_wanted(settings.indices))
        job.indices =
            ph_output(work, "indices", settings.indices, job.axes * rows, width, sizeof(int32_t));
    if (ph_failed(work)) return ph_end(work);

    /* A volume has the first three of these axes, and a picture the last three. */
    const int sides[] = {slices, height, width, 1};
    const int64_t strides[] = {height * mask.pitch, mask.pitch, 1, 0};
    memcpy(job.sides, sides + 3 - job.axes, sizeof job.sides);
    memcpy(job.strides, strides + 3 - job.axes, sizeof job.strides);
    if (job.axes == 3 || job.has_sides)
        transform_axes(work, &job);
    else
        transform_rows(work, &job);
    return ph_end(work);
}
