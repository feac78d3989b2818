/* `pyhough distance` in C: each pixel's exact distance to the nearest one that is not zero. */
#include "common.h"

int main(int argc, char** argv) {
    if (argc != 3) return fputs("usage: distance MASK.pgm OUT.pfm\n", stderr), 2;
    const PyhoughImage mask = read_image(argv[1]);
    const PyhoughOutput out = output_for(mask, sizeof(float));
    check(pyhough_open(&work, 0, NULL));
    check(pyhough_distance_transform(work, mask, (PyhoughDistanceSettings){0}, out));
    write_pfm(argv[2], out.host, mask.width, mask.height);
    pyhough_close(work);
    return 0;
}
