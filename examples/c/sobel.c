/* `pyhough sobel` in C: the edge strength, or with a threshold the edge mask. One launch. */
#include "common.h"
#include "libsobel.h"

int main(int argc, char** argv) {
    if (argc != 3 && argc != 4)
        return fputs("usage: sobel IN.pgm OUT.pgm [THRESHOLD]\n", stderr), 2;
    const int wants_mask = argc == 4;
    /* 2040 is the most that |gx| + |gy| could be. */
    const float limit = wants_mask ? 2040.0f * (float)number(argv[3], 0, 1) : 0;
    const Image image = read_gray(argv[1]);
    const uint32_t width = image.width, height = image.height, pixels = width * height;
    open_gpu(0);
    const CUmodule library = load_library("libsobel");
    const CUdeviceptr gray = on_device(image.pixels, pixels), out = scratch(pixels);

    /* A warp walks down a strip. Any stripRows is right; this leaves enough warps to fill the GPU.
     */
    const uint32_t strips = blocks(width + kChunk - 1, kStripColumns);
    const uint32_t warps = 32 * attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    const uint32_t even_share = strips * height / warps;
    const uint32_t strip_rows = even_share < 2 ? 2 : smaller(even_share, 12);
    const PyhoughLaunch at = {.grid = {strips, blocks(height, strip_rows)}, .block = {kWarp}};
    if (wants_mask)
        CHECK(launch_edgesOfGray(kernel(library, "edgesOfGray"), at, gray, /*strideImage*/ 0,
                                 /*pitch*/ width, out, /*outY*/ 0, width, height, strip_rows,
                                 limit));
    else
        CHECK(launch_magnitudeOfGray(
            kernel(library, "magnitudeOfGray"), at, gray, /*strideImage*/ 0,
            /*pitch*/ width, out, /*outY*/ 0, width, height, strip_rows, limit));

    write_pgm(argv[2], on_host(out, pixels), width, height);
    return 0;
}
