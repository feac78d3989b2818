/* `pyhough --mask --votes N` in C: the standard transform, with steps of 1 pixel and 1 degree. */
#include "common.h"

int main(int argc, char** argv) {
    if (argc != 3) return fputs("usage: hough_lines MASK.pgm VOTES\n", stderr), 2;
    const PyhoughImage mask = read_image(argv[1]);
    const PyhoughHoughSettings settings = {.threshold = number(argv[2], 1, 1e9), .max_lines = 50};
    const PyhoughLine* lines;
    size_t count;
    check(pyhough_open(&work, 0, NULL));
    check(pyhough_hough_lines(work, mask, settings, &lines, &count));
    printf("       rho    theta°   votes\n");
    for (size_t i = 0; i < count; i++)
        printf("%10.2f%10.3f%8d\n", lines[i].rho, lines[i].theta * 180 / M_PI, lines[i].votes);
    pyhough_close(work);
    return 0;
}
