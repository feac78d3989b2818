/* Canny: four launches, and two more if it chooses its thresholds. pyhough/jobs/edges/gpu_canny.py
   is this file in Python. */
#include <float.h>

#include "edges.h"
#include "libcanny.h"

static const double HIGH_OVER_LOW = 2.5;

typedef struct {
    int aperture, low, high;
    bool is_l2;
} Canny;

/* Returns what a strength must exceed. An aperture of 7 works in sixteenths, and L2 in squares. */
static int limit_of(double threshold, int aperture, bool is_l2) {
    const double scaled = aperture == 7 ? threshold / 16 : threshold;
    const double capped = fmin(scaled, kMostL2Threshold);
    return fmin(is_l2 ? capped * capped : scaled, INT32_MAX);
}

static CUdeviceptr choose(PyhoughWorkspace* work, Picture in, Canny canny) {
    CUdeviceptr histogram;
    ph_zeroed(work, 1, (size_t[]){sizeof(uint32_t) * kStrengthBins}, (CUdeviceptr*[]){&histogram});
    const CUdeviceptr chosen = ph_scratch(work, 2 * sizeof(int32_t));
    LAUNCH(work, sampleStrengths, over(sample_blocks(in.width, in.height), 1, kSampleThreads),
           .image = in.pixels, .pitch = in.pitch, .channels = in.channels, .width = in.width,
           .height = in.height, .aperture = canny.aperture, .isL2 = canny.is_l2,
           .samples = smaller(in.width * in.height, kMostSamples), .histograms = histogram);
    LAUNCH(work, chooseThresholds, over(1, 1, kSampleThreads), .histograms = histogram,
           .aperture = canny.aperture, .chosen = chosen);
    return chosen;
}

/* Returns two words for each 32 pixels, which mark the weak and the strong ones. */
static CUdeviceptr find_peaks(PyhoughWorkspace* work, Picture in, Canny canny, CUdeviceptr chosen) {
    const int row_words = blocks(in.width, 32);
    const CUdeviceptr cells = ph_scratch(work, 2 * sizeof(uint32_t) * row_words * in.height);
    if (canny.aperture == 3 && !canny.is_l2) {
        const int columns = blocks(32 * row_words, kStripColumns);
        const int rows = strip_rows(work, columns, in.height, 8, 32);
        LAUNCH_LIKE(work, peaksOfGray, in.channels == 1 ? &peaksOfGray_kernel : &peaksOfRgb_kernel,
                    over(columns, blocks(in.height, rows), kWarp), .image = in.pixels,
                    .pitch = in.pitch, .width = in.width, .height = in.height, .stripRows = rows,
                    .low = canny.low, .high = canny.high, .chosen = chosen, .cells = cells);
    } else {
        const int columns = blocks(32 * row_words, kSliderColumns);
        const int rows = strip_rows(work, columns, in.height, FEWEST_SLIDER_ROWS, MOST_SLIDER_ROWS);
        LAUNCH_LIKE(work, sizedPeaksOfGray,
                    in.channels == 1 ? &sizedPeaksOfGray_kernel : &sizedPeaksOfRgb_kernel,
                    over(columns, blocks(in.height, rows), kWarp), .image = in.pixels,
                    .pitch = in.pitch, .width = in.width, .height = in.height, .stripRows = rows,
                    .aperture = canny.aperture, .isL2 = canny.is_l2, .low = canny.low,
                    .high = canny.high, .chosen = chosen, .cells = cells);
    }
    return cells;
}

static void keep_strong_groups(PyhoughWorkspace* work, CUdeviceptr cells, int width, int height,
                               CUdeviceptr out) {
    const int row_words = blocks(width, 32);
    const int columns = blocks(row_words, kTileWords), rows = blocks(height, kTileRows);
    const CUdeviceptr words = ph_scratch(work, (size_t)kWordBytes * row_words * height);
    const CUdeviceptr parents =
        ph_scratch(work, sizeof(uint32_t) * (columns * rows * kTileNodes + 1));

    LAUNCH(work, joinWithinTiles, over(columns, rows, kTileThreads), .cells = cells,
           .rowWords = row_words, .height = height, .words = words, .parents = parents);
    LAUNCH(work, joinAcrossTiles, over(blocks(larger(width, height), 256), columns + rows, 256),
           .words = words, .parents = parents, .rowWords = row_words, .height = height);
    LAUNCH(work, writeCannyEdges, over(blocks(row_words, kWarp), blocks(height, 256 / kWarp), 256),
           .words = words, .parents = parents, .rowWords = row_words, .width = width,
           .height = height, .out = out);
}

PyhoughStatus pyhough_canny(PyhoughWorkspace* work, PyhoughImage image,
                            PyhoughCannySettings settings, PyhoughOutput out) {
    ph_begin(work);
    ph_require_range(work, "low", settings.low, 0, DBL_MAX);
    ph_require_range(work, "high", settings.high, 0, DBL_MAX);
    const int aperture = checked_aperture(work, settings.size, 3);
    const Picture in = ph_input(work, "image", image, 1, 1);
    const CUdeviceptr edges = ph_output(work, "out", out, in.height, in.width, 1);
    if (ph_failed(work)) return ph_end(work);

    const double high = or_default(settings.high, settings.low * HIGH_OVER_LOW);
    const double low = or_default(settings.low, high / HIGH_OVER_LOW);
    const Canny canny = {aperture, limit_of(fmin(low, high), aperture, settings.l2),
                         limit_of(fmax(low, high), aperture, settings.l2), settings.l2};
    const CUdeviceptr chosen = high == 0 ? choose(work, in, canny) : 0;
    keep_strong_groups(work, find_peaks(work, in, canny, chosen), in.width, in.height, edges);
    return ph_end(work);
}
