"""Crests: the thin, oriented, sub-pixel edges from which the detectors start."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyhough import observe
from pyhough.jobs.edges.plan import ARCTAN, Working
from pyhough.jobs.edges.reference import gradients_of_plane
from pyhough.kernels import libhough as k
from pyhough.kernels.common import BORDER, DIRECTIONS, HALF_TURN, PIXEL, QUARTER_TURN, UNIT
from pyhough.pictures.pixels import as_gray, as_mask

Integers = NDArray[Any]
Values = NDArray[Any]
f4 = np.float32


class EdgeMap(NamedTuple):
    present: NDArray[np.bool_]
    direction: Integers
    along_x: NDArray[np.bool_]
    """Whether `offset` is along x, or else along y."""
    offset: Integers


def shrink(image: NDArray[Any], factor: int) -> Integers:
    """The mean of each square of pixels, in sixteenths of a gray level."""
    height, width = image.shape[0] // factor, image.shape[1] // factor
    squares = as_gray(image)[: height * factor, : width * factor].reshape(
        height, factor, width, factor
    )
    return (16 * squares.sum(1, np.int32).sum(2, np.int32) + factor**2 // 2) // factor**2


def held_by(region: NDArray[Any] | None, factor: int, shape: tuple[int, ...]) -> NDArray[np.bool_]:
    """Which working pixels count. Each goes by its middle."""
    if region is None:
        return np.ones(shape, bool)
    return as_mask(region[factor // 2 :: factor, factor // 2 :: factor][: shape[0], : shape[1]])


def direction_of(x: Any, y: Any) -> Any:
    """atan2(y, x), in quarter degrees from 0 to 1439."""
    small, large = np.minimum(abs(x), abs(y)), np.maximum(abs(x), abs(y))
    angle = ARCTAN[(256 * small + large // 2) // np.maximum(large, 1)]
    angle = np.where(abs(y) > abs(x), QUARTER_TURN - angle, angle)
    angle = np.where(x < 0, HALF_TURN - angle, angle)
    return np.where(y < 0, -angle, angle) % DIRECTIONS


def magnitude_of(gx: Integers, gy: Integers) -> Integers:
    return np.rint(np.sqrt((gx * gx + gy * gy).astype(np.float32))).astype(np.int32)


def crests(magnitude: Integers, along_x: NDArray[np.bool_]) -> tuple[NDArray[np.bool_], Integers]:
    """Where the magnitude peaks along its axis, and the top's place there, from 0 to PIXEL."""
    rise = magnitude - np.where(along_x, np.roll(magnitude, 1, 1), np.roll(magnitude, 1, 0))
    fall = magnitude - np.where(along_x, np.roll(magnitude, -1, 1), np.roll(magnitude, -1, 0))
    is_crest = np.zeros(magnitude.shape, bool)
    inner = np.s_[BORDER:-BORDER, BORDER:-BORDER]
    is_crest[inner] = ((rise > 0) & (fall >= 0))[inner]
    bend = np.maximum(rise + fall, 1)
    return is_crest, (PIXEL * rise + bend // 2) // bend


def _thresholds(
    gray: Integers, magnitude: Integers, counts: NDArray[np.bool_], share: int
) -> Integers:
    below = np.bincount(magnitude[counts] >> 4, minlength=1).cumsum()
    pixels = int(below[-1])
    quartile, top = (16 * int(np.searchsorted(below * 100, p * pixels)) + 8 for p in (25, 99))
    # The floor is that of the noise. It yields to the default share, so that -e always acts.
    floor = max(k.FAINTEST_EDGE, min(5 * quartile // 2, top // 2))
    level = max(top, 5 * floor) * share >> 10
    # Shade lowers an edge's contrast as much as the brightness of its lighter side.
    mean = int(gray.sum(dtype=np.int64, where=counts)) // max(pixels, 1) + 1
    lighter_side = np.clip(gray + (magnitude >> 4), mean // 4, mean)
    return np.maximum(level * lighter_side // mean, min(floor, level))


def find_edges(
    image: NDArray[Any], working: Working, region: NDArray[Any] | None = None
) -> EdgeMap:
    gray = shrink(image, working.factor)
    observe.stage("gray", lambda: ((gray + 8) >> 4).astype(np.uint8))
    # An aperture of 7 is the blur [1 4 6 4 1] and then Sobel.
    gx, gy = ((part + 64) >> 7 for part in gradients_of_plane(gray, 7))
    magnitude, along_x = magnitude_of(gx, gy), abs(gx) >= abs(gy)
    present, place = crests(magnitude, along_x)
    counts = held_by(region, working.factor, gray.shape)
    present &= counts & (magnitude >= _thresholds(gray, magnitude, counts, working.edge_share))
    observe.stage("edge", lambda: present * np.uint8(255))
    return EdgeMap(present, direction_of(gx, gy), along_x, place - PIXEL // 2)


def rounded(values: Values) -> Values:
    return np.rint(values).astype(np.int32)


class Edges:
    """All the crests above a fixed magnitude, for segments and circles.

    They are numbered from 1. Number 0 stands for none, and has no direction.
    """

    def __init__(self, gx: Values, gy: Values, least_magnitude: int, counts: Values) -> None:
        magnitude, along_x = magnitude_of(gx, gy), abs(gx) >= abs(gy)
        present, place = crests(magnitude, along_x)
        present &= (magnitude >= least_magnitude) & counts
        self.y, self.x = (np.r_[0, axis].astype(np.int32) for axis in np.nonzero(present))
        at = self.y, self.x
        self.numbers: Values = np.zeros(present.shape, np.int32)
        self.numbers[at] = np.arange(len(self.x))
        scale = f4(UNIT) / np.maximum(magnitude[at], 1).astype(f4)
        scale[0] = magnitude[0, 0] = 0
        self.unit_x, self.unit_y = (rounded(scale * part[at].astype(f4)) for part in (gx, gy))
        self.offset = 4 * np.minimum(place[at] // 4, 63) + 2 - PIXEL // 2
        self.contrast = rounded(np.sqrt((magnitude[at] // 4).astype(f4)))
        self.along_x = along_x[at]
