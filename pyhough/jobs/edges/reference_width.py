"""A thin line's width, from the picture at its full size, as in cuda/common/width.cuh."""

import math
from typing import NamedTuple

import numpy as np

from pyhough.jobs.edges.reference_gradients import Values, planes_of
from pyhough.kernels.common import WARP

_LANES = np.arange(WARP)[:, None]


class Found(NamedTuple):
    """A line in working pixels. It lies across at `place` + `slope` t, from step t0 to t1."""

    is_steep: bool
    place: float
    slope: float
    t0: float
    t1: float
    width: float
    votes: int
    order: int
    """It settles the rank of lines with equal votes."""


def width_share(image: Values, factor: int, line: Found, samples: int) -> float:
    """Return the line's width at half its height, over the width that it was thought to have."""
    view, inset = image.swapaxes(0, 1) if line.is_steep else image, (factor - 1) / 2
    first, last = (int(t * factor + inset + 0.51) for t in (line.t0, line.t1))
    start = round(65536 * (line.place * factor + inset + line.slope * (first - inset)))
    reach = round(65536 * line.width * factor * math.sqrt(1 + line.slope * line.slope))
    steps = (2 * np.arange(3 * samples) + 1) * (last - first + 1) // (6 * samples)
    offsets = (2 * _LANES - (WARP - 1)) * reach >> 5
    rows = (start + round(65536 * line.slope) * steps + offsets + 32768) >> 16
    strip = view[rows.clip(0, len(view) - 1), (first + steps).clip(0, view.shape[1] - 1)]
    heights = np.zeros(WARP, int)
    for plane in planes_of(strip):
        # The median of three thirds is proof against a star, or a thing that hides the line.
        profile = np.sort(plane.reshape(WARP, 3, samples).sum(2), 1)[:, 1]
        base = profile[0] * (WARP - 1 - _LANES[:, 0]) + profile[-1] * _LANES[:, 0]
        heights += abs((WARP - 1) * profile - base)
    return int((2 * heights >= heights.max()).sum()) / (WARP // 2)
