"""How far the right view's rows lie below the left one's. cuda/stereo/align.cuh has the units."""

import numpy as np

from pyhough.jobs.stereo.plan import Stereo, rough_model
from pyhough.jobs.stereo.reference_beliefs import solve
from pyhough.jobs.stereo.reference_finish import cross_checked, in_rows, matches
from pyhough.jobs.stereo.reference_views import Array, box_sum, halved
from pyhough.kernels.libstereo import PATCH, PLACE_UNIT, ROW_UNIT, TEXTURE_UNIT, TRUST_UNIT


def _place(index: Array, size: int) -> Array:
    return index * PLACE_UNIT // size - PLACE_UNIT // 2


def moved_rows(gray: Array, offset: Array) -> Array:
    (height, width), (centre, across, down) = gray.shape, offset
    x, y = np.arange(width), np.arange(height)[:, None]
    by = centre + (across * _place(x, width) + down * _place(y, height)) // PLACE_UNIT
    rows, part = np.divmod(by, ROW_UNIT)
    upper, lower = (gray[(y + rows + i).clip(0, height - 1), x] for i in (0, 1))
    return ((upper * (ROW_UNIT - part) + lower * part + ROW_UNIT // 2) // ROW_UNIT).astype(np.uint8)


def _texture(gray: Array) -> Array:
    band = 9 * box_sum(gray, 3) - box_sum(gray, 9)
    size = abs(band).astype(np.int64)
    return np.sign(band) * (TEXTURE_UNIT * 81 * size // (box_sum(size, 9) + 2 * 81 * 81))


def _plane_sums(mine: Array, theirs: Array, match: Array, valid: Array) -> Array:
    def by_patch(values: Array) -> Array:
        rows = np.add.reduceat(values * valid, range(0, valid.shape[0], PATCH), 0)
        return np.add.reduceat(rows, range(0, valid.shape[1], PATCH), 1)

    padded = np.pad(mine, 1, mode="edge")
    gx = padded[1:-1, 2:] - padded[1:-1, :-2]
    gy = padded[2:, 1:-1] - padded[:-2, 1:-1]
    e = 2 * (mine - in_rows(theirs, match))
    count = by_patch(np.ones_like(mine))
    used = 2 * count >= PATCH**2
    products = gx * gx, gx * gy, gy * gy, gx * e, gy * e, e * e
    xx, xy, yy, xe, ye, ee = (by_patch(product)[used].astype(float) for product in products)
    xx += 1
    information, pull = yy + 1 - xy * xy / xx, ye - xy * xe / xx
    misfit = ee - xe * xe / xx - pull * pull / information
    trust = np.minimum(TRUST_UNIT * information / (misfit + 4 * TEXTURE_UNIT**2), 65536)
    terms = [
        np.full(len(trust), PLACE_UNIT),
        _place(by_patch(match)[used] // count[used], valid.shape[1]),
        _place(used.nonzero()[0] * PATCH + PATCH // 2, valid.shape[0]),
        np.rint(2 * ROW_UNIT * (pull / information).clip(-2, 2)),
    ]
    whole = np.array(terms, np.int64)
    return (np.rint(trust).astype(np.int64) * whole[:3]) @ whole.T


def _fitted(sums: Array) -> Array:
    m = (sums + np.eye(3, 4, dtype=np.int64) * TRUST_UNIT * PLACE_UNIT**2).astype(float)

    def determinant(a: int, b: int, c: int) -> float:
        minors = [m[i, b] * m[j, c] - m[j, b] * m[i, c] for i, j in ((1, 2), (0, 2), (0, 1))]
        return m[0, a] * minors[0] - m[1, a] * minors[1] + m[2, a] * minors[2]

    solved = np.array([determinant(3, 1, 2), determinant(0, 3, 2), determinant(0, 1, 3)])
    return np.rint(PLACE_UNIT * solved / determinant(0, 1, 2)).astype(np.int32)


def row_offset(left: Array, right: Array, model: Stereo, rounds: int) -> Array:
    """Measure the rows' offset. Each round matches the views as the last one left them."""
    rough = rough_model(left.shape, 1, model.min_disparity, model.disparities)
    offset, small_left = np.zeros(3, np.int32), halved(left)
    texture = _texture(small_left)
    for _ in range(rounds):
        small_right = halved(moved_rows(right, offset))
        labels = solve(small_left, small_right, rough).labels
        from_right = solve(small_left, small_right, rough, mirrored=True).labels
        valid = cross_checked(labels, from_right, rough)
        offset += _fitted(
            _plane_sums(texture, _texture(small_right), matches(labels, rough), valid)
        )
    return offset
