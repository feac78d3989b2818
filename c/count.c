/* countNonZero: one launch. pyhough/jobs/count/gpu.py is this file in Python. */
#include "common.h"
#include "libcount.h"

enum { WAVES = 4 };         /* Several waves of blocks end more evenly than one. */
enum { SHORTEST_ROW = 64 }; /* Shorter rows would leave most of a warp idle. */

PyhoughStatus pyhough_count_nonzero(PyhoughWorkspace* work, PyhoughImage image, uint64_t* count) {
    ph_begin(work);
    ph_require(work, count, "count is null");
    const Picture in = ph_input(work, "image", image, 1, 1);
    if (ph_failed(work)) return ph_end(work);

    /* 1. Plan. A packed image is one long row. */
    PyhoughAxis along = {in.width * in.channels, 1}, rows = {in.height, in.pitch};
    if (rows.length == 1 || rows.stride == along.length) {
        along.length *= rows.length;
        rows = (PyhoughAxis){1, 0};
    }
    const int most = smaller(WAVES * resident_blocks(work, kCountThreads), 8192);

    /* 2. Allocate. The kernel counts in `progress`, and leaves it at 0 again. */
    const CUdeviceptr progress = ph_table(work, &(uint64_t){0}, sizeof(uint64_t));
    const uint64_t* total = ph_mailbox(work, sizeof *total);

    /* 3. Launch. */
    if (rows.length == 1 || along.length >= SHORTEST_ROW) {
        const int64_t pieces_per_row = blocks(along.length + kChunk - 1, kPieceBytes);
        const int64_t pieces = pieces_per_row * rows.length;
        LAUNCH(work, countRows8,
               over(smaller(most, blocks(pieces, kCountThreads / kWarp)), 1, kCountThreads),
               .data = in.pixels, .pitch = rows.stride, .rowBytes = along.length,
               .piecesPerRow = pieces_per_row, .pieces = pieces, .repeats = 1, .progress = progress,
               .total = (CUdeviceptr)total);
    } else {
        const int64_t elements = along.length * rows.length;
        const PyhoughAxis axes[] = {along.length > 1 ? along : rows, rows};
        LAUNCH(work, countStrided,
               over(smaller(most, blocks(elements, kCountThreads)), 1, kCountThreads),
               .data = in.pixels, .axes = ph_table(work, axes, sizeof axes),
               .axisCount = along.length > 1 ? 2 : 1, .elements = elements, .size = 1, .repeats = 1,
               .progress = progress, .total = (CUdeviceptr)total);
    }

    /* 4. Read back. */
    if (ph_wait(work)) *count = *total;
    return ph_end(work);
}
