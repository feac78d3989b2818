/* Disparities to depths and to points. pyhough/jobs/depth/gpu.py is this file in Python. */
#include "common.h"
#include "libdepth.h"

static Picture checked_map(PyhoughWorkspace* work, PyhoughImage disparity) {
    ph_require(work, disparity.channels <= 1, "disparity must have one value for each pixel");
    return ph_input(work, "disparity", disparity, sizeof(float), 1);
}

static PyhoughLaunch over_map(Picture map) {
    return over(blocks(map.width, 128), blocks(map.height, kRowsAtOnce), 128);
}

PyhoughStatus pyhough_depth(PyhoughWorkspace* work, PyhoughImage disparity,
                            PyhoughDepthSettings settings, PyhoughOutput depths) {
    ph_begin(work);
    const double scale = settings.focal * settings.baseline;
    ph_require_range(work, "focal", settings.focal, 1e-30, 1e30);
    ph_require_range(work, "baseline", settings.baseline, 1e-30, 1e30);
    ph_require_range(work, "focal * baseline", scale, 1e-30, 1e30);
    ph_require_range(work, "offset", settings.offset, -1e30, 1e30);
    const Picture map = checked_map(work, disparity);
    const CUdeviceptr out = ph_output(work, "depths", depths, map.height, map.width, sizeof(float));
    LAUNCH(work, toDepths, over_map(map), .source = map.pixels, .strideY = map.pitch,
           .strideX = sizeof(float), .kind = 'f', .size = sizeof(float), .width = map.width,
           .height = map.height, .scale = scale, .offset = settings.offset, .depths = out);
    return ph_end(work);
}

PyhoughStatus pyhough_point_cloud(PyhoughWorkspace* work, PyhoughImage disparity,
                                  const double q[16], PyhoughOutput points) {
    ph_begin(work);
    for (int i = 0; i < 16; i++)
        ph_require(work, q && isfinite(q[i]), "q must be 16 finite numbers");
    const Picture map = checked_map(work, disparity);
    const CUdeviceptr out =
        ph_output(work, "points", points, map.height, 3 * map.width, sizeof(float));
    LAUNCH(work, toPoints, over_map(map), .source = map.pixels, .strideY = map.pitch,
           .strideX = sizeof(float), .kind = 'f', .size = sizeof(float), .width = map.width,
           .height = map.height, .q = ph_table(work, q, 16 * sizeof *q), .points = out);
    return ph_end(work);
}
