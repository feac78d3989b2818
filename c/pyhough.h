/* pyhough's jobs for C and C++, on the CUDA driver API. Each gives what the Python function of the
   same name gives, and docs/porting.md is the guide.

   In a struct of settings, a field of 0 means the default. No function prints or exits.
   A job that fills an output on the GPU only queues its work. It waits if any of its arrays is on
   the host, or if it returns a count, an angle or a list. */
#pragma once

#include <cuda.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "structs.h" /* PyhoughLine, PyhoughSegment and PyhoughCircle */

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum {
    PYHOUGH_OK,
    PYHOUGH_BAD_ARGUMENT,
    PYHOUGH_OUT_OF_MEMORY,
    PYHOUGH_CUDA_ERROR,
} PyhoughStatus;

/* A workspace holds the kernels and the scratch memory of one stream, in a GPU's primary context.
   One thread may use it at a time. A list that a job returns lasts until its next job. */
typedef struct PyhoughWorkspace PyhoughWorkspace;

/* A null stream is the legacy one. Close the workspace even if this fails: it has the message. */
PyhoughStatus pyhough_open(PyhoughWorkspace** work, int gpu, CUstream stream);
/* Waits for the stream, and frees everything. */
void pyhough_close(PyhoughWorkspace* work);
/* Says why the last call failed. */
const char* pyhough_message(const PyhoughWorkspace* work);

/* 8-bit gray or RGB, unless a job says otherwise. Set either `device` or `host`. */
typedef struct {
    CUdeviceptr device;
    const void* host;
    size_t pitch; /* The bytes from one row to the next. By default the rows are packed. */
    int width, height;
    int channels; /* 1, the default, or 3. */
} PyhoughImage;

/* Where a result goes. It has the image's size, unless a job says otherwise. */
typedef struct {
    CUdeviceptr device;
    void* host;
    size_t pitch;
} PyhoughOutput;

/* filters.c */

typedef enum { PYHOUGH_BT601, PYHOUGH_BT709, PYHOUGH_MEAN } PyhoughWeights;

typedef struct {
    PyhoughWeights weights;
} PyhoughGraySettings;

typedef struct {
    bool classic; /* The signed sum of the gradients, in place of their magnitude. */
} PyhoughSobelSettings;

typedef struct {
    double threshold; /* Up to 1. The default is 0.2. */
} PyhoughEdgesSettings;

enum { PYHOUGH_SCHARR = -1 };

typedef struct {
    int size;     /* 1, 3, 5, 7 or PYHOUGH_SCHARR. The default is 3. */
    bool reflect; /* OpenCV's default border, in place of a repeated one. */
} PyhoughGradientSettings;

/* These three write a byte for each pixel. */
PyhoughStatus pyhough_gray(PyhoughWorkspace* work, PyhoughImage image, PyhoughGraySettings settings,
                           PyhoughOutput out);
PyhoughStatus pyhough_sobel(PyhoughWorkspace* work, PyhoughImage image,
                            PyhoughSobelSettings settings, PyhoughOutput out);
PyhoughStatus pyhough_edges(PyhoughWorkspace* work, PyhoughImage image,
                            PyhoughEdgesSettings settings, PyhoughOutput out);
/* The gradients are int16_t, or int32_t for a size of 7. */
PyhoughStatus pyhough_sobel_gradients(PyhoughWorkspace* work, PyhoughImage image,
                                      PyhoughGradientSettings settings, PyhoughOutput gx,
                                      PyhoughOutput gy);

/* canny.c */

typedef struct {
    double low, high; /* Both are chosen for the image, or one follows from the other. */
    int size;         /* 3, 5, 7 or PYHOUGH_SCHARR. The default is 3. */
    bool l2;
} PyhoughCannySettings;

PyhoughStatus pyhough_canny(PyhoughWorkspace* work, PyhoughImage image,
                            PyhoughCannySettings settings, PyhoughOutput out);

/* count.c */

/* Counts the bytes that are not zero. */
PyhoughStatus pyhough_count_nonzero(PyhoughWorkspace* work, PyhoughImage image, uint64_t* count);

/* distance.c */

typedef enum { PYHOUGH_TO_NONZERO, PYHOUGH_TO_ZERO, PYHOUGH_TO_OTHER_LABEL } PyhoughTarget;

typedef struct {
    PyhoughTarget to;
    int depth; /* The mask is a volume of so many slices, each right below the one before. */
    bool is_signed, squared;
    double sampling[3];    /* The steps along y and x, or for a volume along z, y and x. */
    PyhoughOutput indices; /* The nearest sites, as a plane of int32_t for each axis. */
} PyhoughDistanceSettings;

/* The mask has one channel. The distances are floats, or uint32_t if they are squared. */
PyhoughStatus pyhough_distance_transform(PyhoughWorkspace* work, PyhoughImage mask,
                                         PyhoughDistanceSettings settings, PyhoughOutput distances);

/* hough.c */

typedef struct {
    double rho, theta;           /* The steps. The defaults are one pixel and one degree. */
    double min_theta, max_theta; /* If both are 0, the range is half a turn. */
    int threshold;               /* A line needs more votes than this. The default is 100. */
    int max_lines;
} PyhoughHoughSettings;

/* The mask has one channel. */
PyhoughStatus pyhough_hough_lines(PyhoughWorkspace* work, PyhoughImage mask,
                                  PyhoughHoughSettings settings, const PyhoughLine** lines,
                                  size_t* count);

/* lines.c */

typedef struct {
    double edge_threshold;                    /* Up to 1. The default is 0.2. */
    double min_theta, max_theta;              /* If both are 0, the range is half a turn. */
    double min_length, min_distance, max_gap; /* In pixels. The defaults suit the image. */
    int votes, max_lines;
} PyhoughLinesSettings;

PyhoughStatus pyhough_find_lines(PyhoughWorkspace* work, PyhoughImage image,
                                 PyhoughLinesSettings settings, const PyhoughSegment** lines,
                                 size_t* count);

/* segments.c */

typedef struct {
    double min_length;
    int max_segments;
} PyhoughSegmentsSettings;

PyhoughStatus pyhough_find_segments(PyhoughWorkspace* work, PyhoughImage image,
                                    PyhoughSegmentsSettings settings,
                                    const PyhoughSegment** segments, size_t* count);

/* circles.c */

typedef struct {
    double min_radius, max_radius;
    int max_circles;
    bool one_for_each_centre; /* This is Python's concentric=False. */
} PyhoughCirclesSettings;

PyhoughStatus pyhough_find_circles(PyhoughWorkspace* work, PyhoughImage image,
                                   PyhoughCirclesSettings settings, const PyhoughCircle** circles,
                                   size_t* count);

/* pages.c */

typedef struct {
    double max_angle; /* Up to 45 degrees, which is the default. */
    double dpi[2];    /* Across and down, where the pixels are not square. */
} PyhoughSkewSettings;

typedef struct {
    int width, height; /* The size of the result. By default it is the page's. */
    const uint8_t*
        fill; /* A value for each channel of the new corners. The default is the paper. */
    double dpi[2];
} PyhoughDeskewSettings;

/* The skew is counter-clockwise, and NaN if the page has no clear one. */
PyhoughStatus pyhough_page_skew(PyhoughWorkspace* work, PyhoughImage page,
                                PyhoughSkewSettings settings, double* degrees);
/* Undoes a skew. NaN leaves the page as it is. The result has the page's channels. */
PyhoughStatus pyhough_deskew(PyhoughWorkspace* work, PyhoughImage page, double degrees,
                             PyhoughDeskewSettings settings, PyhoughOutput out);

/* stereo.c */

typedef enum { PYHOUGH_ACCURATE, PYHOUGH_FAST, PYHOUGH_CLASSIC } PyhoughPreset;

typedef struct {
    int disparities; /* From 2 to 512. By default a survey finds the range, with a wait. */
    int min_disparity;
    int min_confidence; /* Up to 255. A pixel with less is NaN. */
    PyhoughPreset preset;
    bool subpixel;
    bool check;               /* A pixel that the right view does not confirm is NaN. */
    PyhoughOutput confidence; /* A byte for each pixel. */
} PyhoughStereoSettings;

/* The disparities are floats. */
PyhoughStatus pyhough_stereo(PyhoughWorkspace* work, PyhoughImage left, PyhoughImage right,
                             PyhoughStereoSettings settings, PyhoughOutput disparity);

/* rectify.c */

/* One camera of a rig, as OpenCV's stereoRectify describes it. The matrices go row by row. */
typedef struct {
    double matrix[9], rotation[9], projection[12];
    double lens[12]; /* OpenCV's distortion coefficients. A fisheye has the first four. */
    bool is_fisheye;
} PyhoughCamera;

/* The result has the view's channels. */
PyhoughStatus pyhough_rectify(PyhoughWorkspace* work, PyhoughImage view,
                              const PyhoughCamera* camera, PyhoughOutput out);

/* depth.c */

typedef struct {
    double focal, baseline; /* These two have no default. */
    double offset;
} PyhoughDepthSettings;

/* For these two the image holds floats. A depth is a float, and a point is three. */
PyhoughStatus pyhough_depth(PyhoughWorkspace* work, PyhoughImage disparity,
                            PyhoughDepthSettings settings, PyhoughOutput depths);
PyhoughStatus pyhough_point_cloud(PyhoughWorkspace* work, PyhoughImage disparity,
                                  const double q[16], PyhoughOutput points);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
