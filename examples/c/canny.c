/* `pyhough canny --low LOW --high HIGH` in C: thin edges, equal to OpenCV's. */
#include "common.h"
#include "libcanny.h"

int main(int argc, char** argv) {
    if (argc != 5) return fputs("usage: canny IN.pgm OUT.pgm LOW HIGH\n", stderr), 2;
    /* 2040 is the most that |gx| + |gy| could be. */
    const int32_t low = number(argv[3], 0, 2040), high = number(argv[4], low, 2040);
    const Image image = read_gray(argv[1]);
    const uint32_t width = image.width, height = image.height, pixels = width * height;
    const uint32_t row_words = blocks(width, 32), word_count = row_words * height;
    const uint32_t tile_columns = blocks(row_words, kTileWords);
    const uint32_t tile_rows = blocks(height, kTileRows);
    open_gpu(0);
    const CUmodule library = load_library("libcanny");
    const CUdeviceptr gray = on_device(image.pixels, pixels), out = scratch(pixels);
    const CUdeviceptr cells = scratch(8 * word_count), words = scratch(kWordBytes * word_count);
    const CUdeviceptr parents = scratch(4 * (tile_columns * tile_rows * kTileNodes + 1));

    /* 1. Two bits a pixel: whether it is a peak above `low`, and above `high`. */
    const uint32_t strip_rows = 16;
    PyhoughLaunch at = {.grid = {blocks(32 * row_words, kStripColumns), blocks(height, strip_rows)},
                        .block = {kWarp}};
    CHECK(launch_peaksOfGray(kernel(library, "peaksOfGray"), at, gray, /*strideImage*/ 0,
                             /*pitch*/ width, width, height, strip_rows, low, high, /*chosen*/ 0,
                             cells));

    /* 2. The peaks that touch become groups: within each tile, and then across the borders. */
    at = (PyhoughLaunch){.grid = {tile_columns, tile_rows}, .block = {kTileThreads}};
    CHECK(launch_joinWithinTiles(kernel(library, "joinWithinTiles"), at, cells, row_words, height,
                                 words, parents));
    const uint32_t longer_side = width > height ? width : height;
    at = (PyhoughLaunch){.grid = {blocks(longer_side, 256), tile_columns + tile_rows},
                         .block = {256}};
    CHECK(launch_joinAcrossTiles(kernel(library, "joinAcrossTiles"), at, words, parents, row_words,
                                 height));

    /* 3. Each group that holds a peak above `high` is an edge. */
    at = (PyhoughLaunch){.grid = {blocks(row_words, kWarp), blocks(height, 8)}, .block = {256}};
    CHECK(launch_writeCannyEdges(kernel(library, "writeCannyEdges"), at, words, parents, row_words,
                                 width, height, out));

    write_pgm(argv[2], on_host(out, pixels), width, height);
    return 0;
}
