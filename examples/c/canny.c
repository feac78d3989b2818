/* `pyhough canny --low LOW --high HIGH` in C: thin edges, equal to OpenCV's. */
#include "common.h"

int main(int argc, char** argv) {
    if (argc != 5) return fputs("usage: canny IN.pgm OUT.pgm LOW HIGH\n", stderr), 2;
    const PyhoughImage image = read_image(argv[1]);
    const PyhoughOutput out = output_for(image, 1);
    /* A threshold of 0 would be the default. */
    const PyhoughCannySettings settings = {.low = fmax(number(argv[3], 0, 1e9), DBL_MIN),
                                           .high = fmax(number(argv[4], 0, 1e9), DBL_MIN)};
    check(pyhough_open(&work, 0, NULL));
    check(pyhough_canny(work, image, settings, out));
    write_pgm(argv[2], out.host, image.width, image.height);
    pyhough_close(work);
    return 0;
}
