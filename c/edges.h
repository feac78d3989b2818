/* The steps that several jobs share, as in pyhough/jobs/edges. */
#pragma once

#include "common.h"
#include "liblines.h"
#include "libsobel.h"

/* The fewest and the most rows of a strip, where each strip needs six rows more. */
enum { FEWEST_SLIDER_ROWS = 8, MOST_SLIDER_ROWS = 48 };

/* Short strips load more rows twice, and long ones leave a small image too few warps. */
static inline int strip_rows(const PyhoughWorkspace* work, int strips, int height, int fewest,
                             int most) {
    const int warps = 32 * ph_gpu(work).multiprocessors;
    return larger(fewest, smaller(most, strips * height / warps));
}

static inline int checked_aperture(PyhoughWorkspace* work, int size, int smallest) {
    if (size == PYHOUGH_SCHARR) return kScharr;
    ph_require(work, size == 0 || (size >= smallest && size <= 7 && size % 2),
               "size must be an odd number from %d to 7, or PYHOUGH_SCHARR, not %d", smallest,
               size);
    return size ? size : 3;
}

static inline void rgb_to_gray(PyhoughWorkspace* work, Picture rgb, int weights, CUdeviceptr out) {
    int width = rgb.width, height = rgb.height;
    if (rgb.pitch == 3 * width) { /* One long row has only two ragged ends. */
        width *= height;
        height = 1;
    }
    LAUNCH(work, toGray, over(blocks(width + kChunk - 1, kChunk * 128), height, 128),
           .rgb = rgb.pixels, .pitch = rgb.pitch, .gray = out, .width = width, .weights = weights);
}

static inline Picture as_gray(PyhoughWorkspace* work, Picture image) {
    if (image.channels == 1) return image;
    const CUdeviceptr gray = ph_scratch(work, (size_t)image.width * image.height);
    rgb_to_gray(work, image, PYHOUGH_BT601, gray);
    return (Picture){gray, image.width, image.width, image.height, 1};
}

static inline double diagonal_of(int width, int height) {
    return sqrt((double)width * width + (double)height * height);
}

/* Returns the blocks of kSampleThreads that take a picture's samples. */
static inline int sample_blocks(int width, int height) {
    return blocks(smaller(width * height, kMostSamples), kSampleThreads);
}

/* Shrinking stops at a side of 128 pixels, so that a strip keeps its detail. */
static inline int shrink_factor(Picture picture, int working_diagonal) {
    const int factor = ceil(diagonal_of(picture.width, picture.height) / working_diagonal);
    return larger(1, smaller(factor, smaller(picture.width, picture.height) / 128));
}

typedef struct {
    CUdeviceptr colours, edges;
} EdgeMap;

/* Returns the working pixels and their edges. The tally starts with a zeroed EdgeTally. */
static inline EdgeMap map_edges(PyhoughWorkspace* work, Picture picture, PyhoughWorking working,
                                CUdeviceptr tally) {
    const int width = working.width, height = working.height;
    const PyhoughPictureShape shape = shape_of(picture);
    const CUdeviceptr colours = ph_scratch(work, sizeof(uint32_t) * width * height);
    const CUdeviceptr edges = ph_scratch(work, sizeof(uint32_t) * width * height);

    LAUNCH(work, shrinkPicture, over(blocks(width, 256), blocks(height, kShrinkRows), 256),
           .image = picture.pixels, .shape = shape, .working = working, .colours = colours);
    LAUNCH(work, sampleGradients, over(sample_blocks(width, height), 1, kSampleThreads),
           .colours = colours, .working = working, .shape = shape, .tally = tally);
    LAUNCH(work, chooseEdgeThreshold, over(1, 1, kGradientThreads), .working = working,
           .tally = tally);
    LAUNCH(work, mapEdges,
           over(blocks(width, kGradientSide), blocks(height, kGradientSide), kGradientThreads),
           .colours = colours, .working = working, .shape = shape, .tally = tally, .edges = edges);
    return (EdgeMap){colours, edges};
}
