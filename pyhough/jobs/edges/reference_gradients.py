"""From a picture to the gradients that the detectors use, as in cuda/common/gradients.cuh."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough.engine.grids import blocks
from pyhough.jobs.edges.plan import Filter
from pyhough.jobs.edges.reference import filtered
from pyhough.pictures.pixels import as_mask

Values = NDArray[Any]


def planes_of(image: Values, factor: int = 1) -> list[Values]:
    """Shrink a picture. Return its luma, and for colour two chromas, all in 256ths of a level."""
    height, width = (blocks(side, factor) for side in image.shape[:2])
    rest = (0, height * factor - image.shape[0]), (0, width * factor - image.shape[1]), (0, 0)
    squares = np.pad(np.atleast_3d(image), rest, "edge").reshape(height, factor, width, factor, -1)
    sums = squares.sum(1, np.int32).sum(2, np.int32) << (8 if image.dtype == np.uint8 else 0)
    means = np.moveaxis((sums + factor**2 // 2) // factor**2, 2, 0)
    if len(means) == 1:
        return [means[0]]
    red, green, blue = means
    luma = (77 * red + 150 * green + 29 * blue + 128) >> 8
    return [luma, *((primary - luma + 256) >> 9 << 8 for primary in (red, blue))]


def held_by(region: Values | None, factor: int, shape: tuple[int, ...]) -> NDArray[np.bool_]:
    """Say which working pixels count. Each goes by its middle."""
    if region is None:
        return np.ones(shape, bool)
    rows, columns = (
        np.minimum(np.arange(count) * factor + factor // 2, side - 1)
        for count, side in zip(shape, region.shape, strict=False)
    )
    return as_mask(region[rows][:, columns])


def strongest_gradients(planes: list[Values], taps: Filter, rim: int = 0) -> tuple[Values, Values]:
    """Return the luma's gradient, or a chroma's where that is clearly stronger.

    The results have `rim` more pixels all around.
    """

    def gradients(plane: Values) -> tuple[Values, Values]:
        padded, half = np.pad(plane, len(taps.slope) // 2 + rim, "edge"), 1 << taps.shift - 1
        gx = filtered(padded, taps.smoothing, taps.slope) + half >> taps.shift
        return gx, filtered(padded, taps.slope, taps.smoothing) + half >> taps.shift

    gx, gy = luma_x, luma_y = gradients(planes[0])
    for x, y in map(gradients, planes[1:]):
        square = x * x + y * y
        sign = np.where(x * luma_x + y * luma_y < -(square >> 3), -1, 1).astype(np.int32)
        is_stronger = square > 2 * (gx * gx + gy * gy)
        gx, gy = np.where(is_stronger, sign * x, gx), np.where(is_stronger, sign * y, gy)
    return gx, gy


def magnitude_of(gx: Values, gy: Values) -> Values:
    return np.rint(np.sqrt((gx * gx + gy * gy).astype(np.float32))).astype(np.int32)
