/* `pyhough segments` in C. It prints rho, theta, votes, x0, y0, x1, y1 and width for each. */
#include "common.h"

int main(int argc, char** argv) {
    if (argc != 2) return fputs("usage: segments IN.pgm\n", stderr), 2;
    const PyhoughImage image = read_image(argv[1]);
    const PyhoughSegment* segments;
    size_t count;
    check(pyhough_open(&work, 0, NULL));
    check(pyhough_find_segments(work, image, (PyhoughSegmentsSettings){0}, &segments, &count));
    print_segments(segments, count);
    pyhough_close(work);
    return 0;
}
