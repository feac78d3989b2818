/* `pyhough count` in C: how many pixels are not zero. One launch. */
#include <inttypes.h>

#include "common.h"
#include "libcount.h"

int main(int argc, char** argv) {
    if (argc != 2) return fputs("usage: count IN.pgm\n", stderr), 2;
    const Image image = read_gray(argv[1]);
    const uint32_t pixels = image.width * image.height;
    open_gpu(0);
    const CUmodule library = load_library("libcount");
    const CUdeviceptr data = on_device(image.pixels, pixels), total = scratch(sizeof(uint64_t));
    const CUdeviceptr progress = on_device(NULL, sizeof(uint64_t)); /* the kernel leaves it 0 */

    /* A packed image is one long row, and a warp counts a piece of it at a time. */
    const uint32_t pieces = blocks(pixels + kChunk - 1, kPieceBytes);
    const uint32_t enough = 16 * attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    const PyhoughLaunch at = {.grid = {smaller(enough, blocks(pieces, kCountThreads / kWarp))},
                              .block = {kCountThreads}};
    CHECK(launch_countRows8(kernel(library, "countRows8"), at, data, /*strideArray*/ 0, /*pitch*/ 0,
                            /*rowBytes*/ pixels, /*piecesPerRow*/ pieces, pieces, /*sign*/ 0,
                            /*repeats*/ 1, progress, total));

    printf("%" PRIu64 "\n", *(uint64_t*)on_host(total, sizeof(uint64_t)));
    return 0;
}
