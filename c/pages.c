/* A page's skew, and turning it back. pyhough/jobs/pages has plan.py and gpu.py, which are this
   file in Python. */
#include <stdlib.h>

#include "edges.h"
#include "libpages.h"

enum {
    WORKING_DIAGONAL = 3200,
    EDGE_GAIN = 512,
    MOST_TALLNESS = 8,
    RIGHT_ANGLE = kCoarseAngles / 2
};
static const double LEAST_CONFIDENCE = 1.4; /* Noise and textures reach 1.2. */

/* Returns a pixel's height over its width. */
static double checked_tallness(PyhoughWorkspace* work, const double dpi[2]) {
    if (dpi[0] == 0 && dpi[1] == 0) return 1;
    ph_require(work,
               dpi[0] > 0 && dpi[1] > 0 && fmax(dpi[0] / dpi[1], dpi[1] / dpi[0]) <= MOST_TALLNESS,
               "dpi must be two numbers within %d times of each other, not %g and %g",
               MOST_TALLNESS, dpi[0], dpi[1]);
    return ph_failed(work) ? 1 : dpi[0] / dpi[1];
}

/* Turning */

/* The matrix takes a step in the result to one in the page. Their middles coincide. */
static PyhoughTurn about_the_middle(Picture page, int width, int height, const double matrix[4]) {
    const int64_t one = (int64_t)1 << kPlaceBits;
    int64_t steps[4];
    for (int i = 0; i < 4; i++) steps[i] = llrint(matrix[i] * one);
    const int64_t x = (page.width - 1) * one - steps[0] * (width - 1) - steps[1] * (height - 1);
    const int64_t y = (page.height - 1) * one - steps[2] * (width - 1) - steps[3] * (height - 1);
    return (PyhoughTurn){height, width, x >> 1, y >> 1, steps[0], steps[1], steps[2], steps[3]};
}

static void turn_page(PyhoughWorkspace* work, Picture page, PyhoughTurn turn, const uint8_t* fill,
                      CUdeviceptr out) {
    CUdeviceptr paper;
    if (fill) {
        double values[3];
        for (int i = 0; i < page.channels; i++) values[i] = fill[i];
        paper = ph_table(work, values, sizeof *values * page.channels);
    } else {
        paper = ph_scratch(work, sizeof(double) * page.channels);
        LAUNCH(work, findPaper, over(1, 1, kSampleThreads), .source = page.pixels,
               .image = layout_of(page), .paper = paper);
    }
    LAUNCH(
        work, turnBytes, over(blocks(turn.outWidth, 128), blocks(turn.outHeight, kTurnRows), 128),
        .source = page.pixels, .image = layout_of(page), .turn = turn, .paper = paper, .out = out);
}

PyhoughStatus pyhough_deskew(PyhoughWorkspace* work, PyhoughImage image, double degrees,
                             PyhoughDeskewSettings settings, PyhoughOutput out) {
    ph_begin(work);
    if (isnan(degrees)) degrees = 0;
    ph_require_range(work, "degrees", degrees, -360, 360);
    const double tallness = checked_tallness(work, settings.dpi);
    const Picture page = ph_input(work, "page", image, 1, 1);
    const int width = or_default(settings.width, page.width),
              height = or_default(settings.height, page.height);
    ph_require_size(work, "the result", width, height);
    const CUdeviceptr result =
        ph_output(work, "out", out, height, (size_t)width * page.channels, 1);
    if (ph_failed(work)) return ph_end(work);

    const double cosine = cos(degrees * (PI / 180)), sine = sin(degrees * (PI / 180));
    const double matrix[] = {cosine, sine * tallness, -sine / tallness, cosine};
    turn_page(work, page, about_the_middle(page, width, height, matrix), settings.fill, result);
    return ph_end(work);
}

/* Measuring */

/* Stretches pixels that are not square. */
static Picture squared(PyhoughWorkspace* work, Picture page, double tallness) {
    const double down = fmax(tallness, 1), across = fmax(1 / tallness, 1);
    const int width = rint(page.width * across), height = rint(page.height * down);
    ph_require_size(work, "the result", width, height);
    const CUdeviceptr pixels = ph_scratch(work, (size_t)width * height * page.channels);
    const double matrix[] = {1 / across, 0, 0, 1 / down};
    turn_page(work, page, about_the_middle(page, width, height, matrix), NULL, pixels);
    return (Picture){pixels, width * page.channels, width, height, page.channels};
}

static void measure(PyhoughWorkspace* work, Picture page, int coarse_reach,
                    PyhoughSkewEnergies* report) {
    const int factor = shrink_factor(page, WORKING_DIAGONAL);
    const int width = blocks(page.width, factor), height = blocks(page.height, factor);
    const int columns = blocks(width, kPageTile), rows = blocks(height, kPageTile);
    const int bins =
        2 * (ceil(diagonal_of(width, height)) + kTileBins); /* The corner is in the middle. */
    CUdeviceptr edge_tally, tally, counts, outermost, profiles;
    const size_t sizes[] = {kEdgeTallyBytes, kSkewTallyBytes, kTileCountsBytes * columns * rows,
                            sizeof(uint32_t) * 2 * (width + height),
                            sizeof(int32_t) * bins * kFineAngles};
    ph_zeroed(work, 5, sizes,
              (CUdeviceptr*[]){&edge_tally, &tally, &counts, &outermost, &profiles});
    const CUdeviceptr tables = ph_scratch(work, kSkewTablesBytes);
    const CUdeviceptr lists =
        ph_scratch(work, sizeof(uint32_t) * columns * rows * kPageTile * kPageTile);

    /* 1. List each tile's edges, but for those of the page's frame. */
    LAUNCH(work, makeSkewTables, over(blocks(kFineTurn, kPageThreads), 1, kPageThreads),
           .tables = tables);
    const PyhoughWorking working = {factor,     width, height, EDGE_GAIN, .voterSpacing = 1,
                                    .planes = 1};
    const CUdeviceptr edges = map_edges(work, page, working, edge_tally).edges;
    LAUNCH(work, findOutermostEdges,
           over(blocks(width, kPageThreads), blocks(height, kWarp), kPageThreads), .edges = edges,
           .width = width, .height = height, .outermost = outermost);
    LAUNCH(work, listPageEdges, over(columns, blocks(height, 16), kPageThreads), .edges = edges,
           .outermost = outermost, .width = width, .height = height, .lists = lists,
           .counts = counts);

    /* 2. The letters vote for a coarse angle. If they do not decide, the rules vote as well. */
    PyhoughLaunch tiles = over(columns, rows, kPageThreads);
    tiles.grid[2] = blocks(kCoarseAngles, kWarp);
    LAUNCH(work, voteCoarsely, tiles, .lists = lists, .counts = counts, .tables = tables,
           .tally = tally);
    LAUNCH(work, judgeLetters, over(1, 1, kWarp), .tally = tally, .coarseReach = coarse_reach);
    LAUNCH(work, voteCoarsely, tiles, .lists = lists, .counts = counts, .withRuled = true,
           .tables = tables, .tally = tally);

    /* 3. The whole page votes for a fine angle near that one. */
    tiles.grid[2] = kFineAngles / kWarp;
    LAUNCH(work, voteFinely, tiles, .lists = lists, .counts = counts, .tables = tables,
           .tally = tally, .coarseReach = coarse_reach, .bins = bins, .pageProfiles = profiles);
    LAUNCH(work, reportEnergies, over(kFineAngles / kWarp, 1, 1024), .tally = tally,
           .pageProfiles = profiles, .bins = bins, .report = (CUdeviceptr)report);
}

static int64_t energy_at(const uint64_t* coarse, int angle) {
    return coarse[(angle + kCoarseAngles) % kCoarseAngles];
}

static int best_coarse_angle(const uint64_t* coarse, int coarse_reach) {
    int best = 0;
    for (int angle = 1; angle < kCoarseAngles; angle++) {
        const int off = (angle + RIGHT_ANGLE / 2) % RIGHT_ANGLE - RIGHT_ANGLE / 2;
        if (abs(off) <= coarse_reach && coarse[angle] > coarse[best]) best = angle;
    }
    return best;
}

/* Chooses among the fine peaks with the help of the tiles. Columns whose rows are out of step line
   up at a wrong angle, but only over the whole page. */
static int best_fine_angle(const uint64_t* coarse, int best, const uint64_t* fine) {
    int top = 0;
    double tallest = 0;
    for (int i = 0; i < kFineAngles; i++) {
        if ((i > 0 && fine[i] <= fine[i - 1]) || (i + 1 < kFineAngles && fine[i] < fine[i + 1]))
            continue;
        const double place = (double)(i - kFineAngles / 2) / kFinePerCoarse, before = floor(place);
        const double low = energy_at(coarse, best + before),
                     high = energy_at(coarse, best + before + 1);
        const double height = (low + (high - low) * (place - before)) * fine[i];
        if (height > tallest) {
            tallest = height;
            top = i;
        }
    }
    return top;
}

/* Returns the skew, from the angles' energies. It is NaN unless they have one sharp peak. */
static double judged(const PyhoughSkewEnergies* energies, int coarse_reach, double max_angle) {
    const uint64_t *coarse = energies->coarse, *fine = energies->fine;
    const int best = best_coarse_angle(coarse, coarse_reach),
              top = best_fine_angle(coarse, best, fine);
    uint64_t sorted[kCoarseAngles];
    qsort(memcpy(sorted, coarse, sizeof sorted), kCoarseAngles, sizeof *sorted, by_first_key);
    const int64_t beside =
        energy_at(coarse, best - kPeakReach) + energy_at(coarse, best + kPeakReach);
    const double rise = larger(energy_at(coarse, best) - beside / 2, 0);
    const double confidence =
        1 + rise / fmax(sorted[kCoarseAngles / 2], kLeastRise / (LEAST_CONFIDENCE - 1));
    if (confidence < LEAST_CONFIDENCE || top == 0 || top == kFineAngles - 1) return NAN;

    const int64_t before = fine[top - 1], peak = fine[top], after = fine[top + 1];
    const double step = kFinePerCoarse * best + top - kFineAngles / 2 +
                        (double)(after - before) / (2 * (2 * peak - before - after));
    const double turned = 45 - step * 360 / kFineTurn, skew = turned - 90 * floor(turned / 90) - 45;
    return fabs(skew) <= max_angle ? skew : NAN;
}

PyhoughStatus pyhough_page_skew(PyhoughWorkspace* work, PyhoughImage image,
                                PyhoughSkewSettings settings, double* degrees) {
    ph_begin(work);
    ph_require(work, degrees, "degrees is null");
    ph_require_range(work, "max_angle", settings.max_angle, 0, 45);
    const double tallness = checked_tallness(work, settings.dpi);
    Picture page = ph_input(work, "page", image, 1, 1);
    if (tallness != 1 && !ph_failed(work)) page = squared(work, page, tallness);
    if (ph_failed(work)) return ph_end(work);

    const double max_angle = or_default(settings.max_angle, 45);
    const int coarse_reach = ceil(max_angle * RIGHT_ANGLE / 90);
    PyhoughSkewEnergies* energies = ph_mailbox(work, sizeof *energies);
    measure(work, page, coarse_reach, energies);
    if (ph_wait(work)) *degrees = judged(energies, coarse_reach, max_angle);
    return ph_end(work);
}
