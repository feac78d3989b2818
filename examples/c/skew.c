/* A scanned page's skew, in degrees counter-clockwise, or nan if it has no clear one. */
#include "common.h"

int main(int argc, char** argv) {
    if (argc != 2) return fputs("usage: skew PAGE.pgm\n", stderr), 2;
    const PyhoughImage page = read_image(argv[1]);
    double degrees;
    check(pyhough_open(&work, 0, NULL));
    check(pyhough_page_skew(work, page, (PyhoughSkewSettings){0}, &degrees));
    printf("%.4f\n", degrees);
    pyhough_close(work);
    return 0;
}
