/* `pyhough sobel` in C: the edge strength, or with a threshold the edge mask. */
#include "common.h"

int main(int argc, char** argv) {
    if (argc != 3 && argc != 4)
        return fputs("usage: sobel IN.pgm OUT.pgm [THRESHOLD]\n", stderr), 2;
    const PyhoughImage image = read_image(argv[1]);
    const PyhoughOutput out = output_for(image, 1);
    check(pyhough_open(&work, 0, NULL));
    if (argc == 4) {
        const double threshold = fmax(number(argv[3], 0, 1), DBL_MIN); /* 0 would be the default. */
        check(pyhough_edges(work, image, (PyhoughEdgesSettings){threshold}, out));
    } else {
        check(pyhough_sobel(work, image, (PyhoughSobelSettings){0}, out));
    }
    write_pgm(argv[2], out.host, image.width, image.height);
    pyhough_close(work);
    return 0;
}
