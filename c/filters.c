/* Gray and the Sobel filters: one launch each. pyhough/jobs/edges/gpu.py is this file in Python. */
#include "edges.h"
#include "libconvert.h"

PyhoughStatus pyhough_gray(PyhoughWorkspace* work, PyhoughImage image, PyhoughGraySettings settings,
                           PyhoughOutput out) {
    ph_begin(work);
    ph_require_range(work, "weights", settings.weights, PYHOUGH_BT601, PYHOUGH_MEAN);
    const Picture in = ph_input(work, "image", image, 1, 1);
    const CUdeviceptr gray = ph_output(work, "out", out, in.height, in.width, 1);
    if (ph_failed(work)) return ph_end(work);

    if (in.channels == 3) {
        rgb_to_gray(work, in, settings.weights, gray);
    } else {
        const int threads = smaller(256, kWarp * blocks(in.width, kWarp));
        LAUNCH(work, toPixels, over(blocks(in.width, threads), in.height, threads),
               .source = in.pixels, .image = layout_of(in), .pixels = gray);
    }
    return ph_end(work);
}

static void filter(PyhoughWorkspace* work, const PyhoughKernel* of_gray,
                   const PyhoughKernel* of_rgb, Picture in, CUdeviceptr out, CUdeviceptr out_y,
                   float limit) {
    if (ph_failed(work)) return;
    /* The last bytes of an unaligned row fall to the lane after the one that computes them. */
    const int columns = blocks(in.width + kChunk - 1, kStripColumns);
    const int rows = strip_rows(work, columns, in.height, 2, 12);
    LAUNCH_LIKE(work, gradientsOfGray, in.channels == 1 ? of_gray : of_rgb,
                over(columns, blocks(in.height, rows), kWarp), .image = in.pixels,
                .pitch = in.pitch, .out = out, .outY = out_y, .width = in.width,
                .height = in.height, .stripRows = rows, .limit = limit);
}

PyhoughStatus pyhough_sobel(PyhoughWorkspace* work, PyhoughImage image,
                            PyhoughSobelSettings settings, PyhoughOutput out) {
    ph_begin(work);
    const Picture in = ph_input(work, "image", image, 1, 1);
    const CUdeviceptr result = ph_output(work, "out", out, in.height, in.width, 1);
    if (settings.classic)
        filter(work, &classicOfGray_kernel, &classicOfRgb_kernel, in, result, 0, 0);
    else
        filter(work, &magnitudeOfGray_kernel, &magnitudeOfRgb_kernel, in, result, 0, 0);
    return ph_end(work);
}

PyhoughStatus pyhough_edges(PyhoughWorkspace* work, PyhoughImage image,
                            PyhoughEdgesSettings settings, PyhoughOutput out) {
    ph_begin(work);
    ph_require_range(work, "threshold", settings.threshold, 0, 1);
    const Picture in = ph_input(work, "image", image, 1, 1);
    const CUdeviceptr result = ph_output(work, "out", out, in.height, in.width, 1);
    /* This is what |gx| + |gy| must exceed. Their largest sum is 2040. */
    const float limit = 2040 * (float)or_default(settings.threshold, 0.2);
    filter(work, &edgesOfGray_kernel, &edgesOfRgb_kernel, in, result, 0, limit);
    return ph_end(work);
}

PyhoughStatus pyhough_sobel_gradients(PyhoughWorkspace* work, PyhoughImage image,
                                      PyhoughGradientSettings settings, PyhoughOutput gx,
                                      PyhoughOutput gy) {
    ph_begin(work);
    const int aperture = checked_aperture(work, settings.size, 1);
    const int sample_bytes = aperture == 7 ? sizeof(int32_t) : sizeof(int16_t);
    const Picture in = ph_input(work, "image", image, 1, 1);
    const CUdeviceptr out_x = ph_output(work, "gx", gx, in.height, in.width, sample_bytes);
    const CUdeviceptr out_y = ph_output(work, "gy", gy, in.height, in.width, sample_bytes);
    if (ph_failed(work)) return ph_end(work);

    if (aperture == 3 && !settings.reflect) {
        filter(work, &gradientsOfGray_kernel, &gradientsOfRgb_kernel, in, out_x, out_y, 0);
        return ph_end(work);
    }
    const Picture gray = as_gray(work, in);
    const int columns = blocks(in.width, kSliderColumns);
    const int rows = strip_rows(work, columns, in.height, FEWEST_SLIDER_ROWS, MOST_SLIDER_ROWS);
    LAUNCH(work, sizedGradients, over(columns, blocks(in.height, rows), kWarp), .gray = gray.pixels,
           .pitch = gray.pitch, .outX = out_x, .outY = out_y, .width = in.width,
           .height = in.height, .stripRows = rows, .aperture = aperture,
           .reflects = settings.reflect);
    return ph_end(work);
}
