"""The thin edges of segments and circles, as in cuda/common/crests.cuh."""

import numpy as np
from numpy.typing import NDArray

from pyhough.jobs.edges.reference_gradients import Values, magnitude_of
from pyhough.kernels.common import PIXEL, UNIT

f4 = np.float32


def _tops(magnitude: Values, along_x: NDArray[np.bool_]) -> tuple[NDArray[np.bool_], Values]:
    """Return where the magnitude peaks along its axis, and the top's place, from 0 to PIXEL."""
    rise = magnitude - np.where(along_x, np.roll(magnitude, 1, 1), np.roll(magnitude, 1, 0))
    fall = magnitude - np.where(along_x, np.roll(magnitude, -1, 1), np.roll(magnitude, -1, 0))
    is_crest = np.zeros(magnitude.shape, bool)
    inner = np.s_[1:-1, 1:-1]
    is_crest[inner] = ((rise > 0) & (fall >= 0))[inner]
    bend = np.maximum(rise + fall, 1)
    return is_crest, (PIXEL * rise + bend // 2) // bend


def rounded(values: Values) -> Values:
    return np.rint(values).astype(np.int32)


class Crests:
    """All the crests above a fixed magnitude, for segments and circles.

    They are numbered from 1. Number 0 stands for none, and has no direction.
    """

    def __init__(self, gx: Values, gy: Values, least_magnitude: int, counts: Values) -> None:
        magnitude, along_x = magnitude_of(gx, gy), abs(gx) >= abs(gy)
        present, place = _tops(magnitude, along_x)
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
