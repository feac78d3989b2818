/* Resampling a camera's raw view into the rectified one. pyhough/jobs/rectify has plan.py and
   gpu.py, which are this file in Python. */
#include <stdlib.h>

#include "common.h"
#include "librectify.h"

/* Returns by how much the lens scales a ray's reach: its angle for a fisheye, or else its tangent.
 */
static double radial(const PyhoughCamera* camera, double reach) {
    const double *k = camera->lens, square = reach * reach;
    if (camera->is_fisheye)
        return (((k[3] * square + k[2]) * square + k[1]) * square + k[0]) * square + 1;
    return (((k[4] * square + k[1]) * square + k[0]) * square + 1) /
           (((k[7] * square + k[6]) * square + k[5]) * square + 1);
}

/* Beyond this reach the model folds back, and would show the picture a second time. */
static double farthest_reach(const PyhoughCamera* camera) {
    enum { STEPS = 4095 };
    const double step = (camera->is_fisheye ? PI : 10) / STEPS;
    int i = 1;
    while (i < STEPS &&
           i * step * radial(camera, i * step) > (i - 1) * step * radial(camera, (i - 1) * step))
        i++;
    return i * step;
}

/* Bends a ray to its place at a depth of 1. Returns false if the lens cannot see it. */
static bool through_the_lens(const PyhoughCamera* camera, double farthest, const double ray[3],
                             double bent[2]) {
    if (camera->is_fisheye) {
        const double aside = hypot(ray[0], ray[1]), angle = atan2(aside, ray[2]);
        const double scale = angle * radial(camera, angle) / fmax(aside, 1e-300);
        bent[0] = ray[0] * scale;
        bent[1] = ray[1] * scale;
        return angle < farthest;
    }
    const double x = ray[0] / ray[2], y = ray[1] / ray[2], square = x * x + y * y;
    const double scale = radial(camera, hypot(x, y)), p1 = camera->lens[2], p2 = camera->lens[3];
    const double* prism = camera->lens + 8;
    bent[0] = x * scale + 2 * p1 * x * y + p2 * (square + 2 * x * x) +
              square * (prism[0] + prism[1] * square);
    bent[1] = y * scale + 2 * p2 * x * y + p1 * (square + 2 * y * y) +
              square * (prism[2] + prism[3] * square);
    return ray[2] > 0 && square < farthest * farthest;
}

/* Gives the matrix from a rectified pixel to its ray: the projection undone, and then the rotation.
   Returns false if there is none. */
static bool way_back(const PyhoughCamera* camera, double back[3][3]) {
    double adjugate[3][3], determinant = 0;
    const double* p = camera->projection;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++) {
            const int r1 = (column + 1) % 3, r2 = (column + 2) % 3, c1 = (row + 1) % 3,
                      c2 = (row + 2) % 3;
            adjugate[row][column] =
                p[4 * r1 + c1] * p[4 * r2 + c2] - p[4 * r1 + c2] * p[4 * r2 + c1];
        }
    for (int i = 0; i < 3; i++) determinant += p[i] * adjugate[i][0];
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++) {
            back[row][column] = 0;
            for (int i = 0; i < 3; i++)
                back[row][column] +=
                    camera->rotation[3 * i + row] * adjugate[i][column] / determinant;
        }
    return isnormal(determinant);
}

typedef struct {
    PyhoughCamera camera;
    int width, height;
} Key;

/* Returns each node's place in the raw view. They are worked out once for a camera. */
static CUdeviceptr nodes_of(PyhoughWorkspace* work, const PyhoughCamera* camera, int width,
                            int height) {
    Key key;
    memset(&key, 0, sizeof key); /* Its padding is compared too. */
    memcpy(&key.camera, camera, offsetof(PyhoughCamera, is_fisheye) + sizeof(bool));
    key.width = width;
    key.height = height;
    Table found = ph_find_table(work, &key, sizeof key);
    if (found.values) return found.values;

    double back[3][3];
    ph_require(work, way_back(camera, back), "the camera's projection has no inverse");
    const int columns = blocks(width, kNodeStep) + 1, rows = blocks(height, kNodeStep) + 1;
    int32_t (*nodes)[2] = ph_allocate(work, sizeof *nodes * columns * rows);
    const double farthest = farthest_reach(camera);
    for (int i = 0; nodes && i < columns * rows; i++) {
        const int x = i % columns * kNodeStep, y = i / columns * kNodeStep;
        double ray[3], bent[2], place[2];
        for (int axis = 0; axis < 3; axis++)
            ray[axis] = back[axis][0] * x + back[axis][1] * y + back[axis][2];
        bool is_seen = through_the_lens(camera, farthest, ray, bent);
        for (int axis = 0; axis < 2; axis++) {
            const double* row = camera->matrix + 3 * axis;
            place[axis] = (row[0] * bent[0] + row[1] * bent[1] + row[2]) * kNodeFraction;
            is_seen &= fabs(place[axis]) < -(kNowhere + 1);
        }
        for (int axis = 0; axis < 2; axis++)
            nodes[i][axis] = is_seen ? rint(place[axis]) : kNowhere;
    }
    found = ph_keep_table(work, &key, sizeof key, nodes, sizeof *nodes * columns * rows, 0);
    free(nodes);
    return found.values;
}

static bool are_finite(const double* values, int count) {
    for (int i = 0; i < count; i++)
        if (!isfinite(values[i])) return false;
    return true;
}

PyhoughStatus pyhough_rectify(PyhoughWorkspace* work, PyhoughImage view,
                              const PyhoughCamera* camera, PyhoughOutput out) {
    ph_begin(work);
    ph_require(work,
               camera && are_finite(camera->matrix, 9) && are_finite(camera->rotation, 9) &&
                   are_finite(camera->projection, 12) && are_finite(camera->lens, 12) &&
                   camera->matrix[0] > 0 && camera->matrix[4] > 0,
               "the camera must have finite numbers, and focal lengths above 0");
    const Picture raw = ph_input(work, "view", view, 1, 1);
    const CUdeviceptr rectified =
        ph_output(work, "out", out, raw.height, raw.width * raw.channels, 1);
    if (ph_failed(work)) return ph_end(work);

    PyhoughLaunch at = over(blocks(raw.width, 32), blocks(raw.height, 8), 32);
    at.block[1] = 8;
    LAUNCH(work, rectifyView, at, .raw = raw.pixels, .pitch = raw.pitch, .width = raw.width,
           .height = raw.height, .channels = raw.channels,
           .nodes = nodes_of(work, camera, raw.width, raw.height), .outWidth = raw.width,
           .outHeight = raw.height, .rectified = rectified);
    return ph_end(work);
}
