"""Thin edges with no threshold to choose, for segments and circles."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough.jobs.lines.reference_edges import crests, magnitude_of
from pyhough.kernels.common import PIXEL, UNIT

Values = NDArray[Any]
f4 = np.float32


def rounded(values: Values) -> Values:
    return np.rint(values).astype(np.int32)


class Edges:
    """Numbered from 1. Number 0 stands for none, and has no direction."""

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
