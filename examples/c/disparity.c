/* `pyhough stereo` in C, with the default preset. */
#include "common.h"

int main(int argc, char** argv) {
    if (argc != 5)
        return fputs("usage: disparity LEFT.pgm RIGHT.pgm DISPARITIES OUT.pfm\n", stderr), 2;
    const PyhoughImage left = read_image(argv[1]), right = read_image(argv[2]);
    const PyhoughStereoSettings settings = {.disparities = number(argv[3], 2, 512)};
    const PyhoughOutput out = output_for(left, sizeof(float));
    check(pyhough_open(&work, 0, NULL));
    check(pyhough_stereo(work, left, right, settings, out));
    write_pfm(argv[4], out.host, left.width, left.height);
    pyhough_close(work);
    return 0;
}
