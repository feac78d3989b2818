/* `pyhough distance` in C: each pixel's exact distance to the nearest one that is not zero. */
#include "common.h"
#include "libdistance.h"

int main(int argc, char** argv) {
    if (argc != 3) return fputs("usage: distance MASK.pgm OUT.pfm\n", stderr), 2;
    const Image image = read_gray(argv[1]);
    const uint32_t width = image.width, height = image.height;
    const uint32_t bands = blocks(height, kBand), columns = kWarp * blocks(width, kWarp);
    const size_t pixels = (size_t)width * height;
    open_gpu(0);
    const CUmodule library = load_library("libdistance");
    const CUdeviceptr mask = on_device(image.pixels, pixels), distances = scratch(4 * pixels);
    const CUdeviceptr sites = scratch(4 * bands * columns), gaps = scratch(4 * bands * columns);

    /* 1. A word of sites for each band of 32 rows of each column. */
    PyhoughLaunch at = {.grid = {blocks(columns, 256), bands}, .block = {64}};
    CHECK(launch_packColumns(kernel(library, "packColumns"), at, mask, /*strideImage*/ 0,
                             /*pitch*/ width, width, height, columns, /*sitesAreZero*/ 0, sites));

    /* 2. The gaps from each word to the nearest sites above and below. */
    at = (PyhoughLaunch){.grid = {columns / kWarp},
                         .block = {kWarp * smaller(32, blocks(bands, 4))}};
    CHECK(launch_linkBands(kernel(library, "linkBands"), at, sites, columns, bands, gaps));

    /* 3. The search along each row: in shared memory if the row fits, and else in `spill`. */
    const uint32_t room = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    const int fits = 4 * columns + kAnchorBytes <= room;
    const uint32_t rows_at_once = fits ? height : smaller(height, 128);
    const CUdeviceptr spill = fits ? 0 : scratch(4 * columns * rows_at_once);
    const CUfunction search = kernel(library, fits ? "distanceRows" : "distanceRowsGeneral");
    at = (PyhoughLaunch){.grid = {rows_at_once},
                         .block = {kWarp * blocks(width, 1024)},
                         .shared = fits ? 4 * columns : 0};
    allow_shared(search, at.shared);
    CHECK(launch_distanceRows(search, at, sites, gaps, columns, width, height, /*squared*/ 0,
                              /*spacingY*/ 1, /*spacingX*/ 1, spill, distances, /*indices*/ 0));

    write_pfm(argv[2], on_host(distances, 4 * pixels), width, height);
    return 0;
}
