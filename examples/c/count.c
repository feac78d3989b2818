/* `pyhough count` in C: how many samples are not zero. */
#include <inttypes.h>

#include "common.h"

int main(int argc, char** argv) {
    if (argc != 2) return fputs("usage: count IN.pgm\n", stderr), 2;
    const PyhoughImage image = read_image(argv[1]);
    uint64_t count;
    check(pyhough_open(&work, 0, NULL));
    check(pyhough_count_nonzero(work, image, &count));
    printf("%" PRIu64 "\n", count);
    pyhough_close(work);
    return 0;
}
