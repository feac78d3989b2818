/* `pyhough circles` in C. It prints x, y, radius and coverage for each. */
#include "common.h"

int main(int argc, char** argv) {
    if (argc != 2) return fputs("usage: circles IN.pgm\n", stderr), 2;
    const PyhoughImage image = read_image(argv[1]);
    const PyhoughCircle* circles;
    size_t count;
    check(pyhough_open(&work, 0, NULL));
    check(pyhough_find_circles(work, image, (PyhoughCirclesSettings){0}, &circles, &count));
    for (const PyhoughCircle* each = circles; each < circles + count; each++)
        printf("%.4f %.4f %.4f %.4f\n", each->x, each->y, each->radius, each->coverage);
    pyhough_close(work);
    return 0;
}
