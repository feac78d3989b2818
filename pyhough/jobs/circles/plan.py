"""The circle detector's settings. docs/jobs/circles.md gives the method."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from pyhough.engine.grids import blocks
from pyhough.kernels.common import PIXEL
from pyhough.kernels.libcircles import (
    CENTRE_INNER,
    FIRST_OCTAVE,
    OUTSIDE,
    PYRAMID_LEVEL,
)

SMALLEST_RADIUS = 5
_SMALLEST_SIDE = 7  # No level of the pyramid is smaller.
_GUESS_SLACK = 1.3  # A fit may change a guess's radius by this factor.
_ANY_RADIUS = 2**22


def _tiles(side: int) -> int:
    return blocks(side + 2 * OUTSIDE, CENTRE_INNER)


class Plan:
    def __init__(
        self,
        height: int,
        width: int,
        radii: tuple[float | None, float | None],
        concentric: bool,
        max_circles: int | None,
    ) -> None:
        least, most = radii[0] or 0, _ANY_RADIUS if radii[1] is None else radii[1]
        self.concentric, self.max_circles = concentric, max_circles
        self.min_radius = math.ceil(least * PIXEL)
        self.max_radius = math.floor(most * PIXEL)
        """Both limits are in parts of PIXEL."""
        self.least_guess = int(least / _GUESS_SLACK)
        self.most_guess = math.ceil(most * _GUESS_SLACK)

        levels: list[tuple[int, ...]] = []
        self.pixels = self.tiles = self.marks = 0
        while not levels or (
            min(height, width) >= _SMALLEST_SIDE
            and FIRST_OCTAVE << len(levels) <= 2 * self.most_guess
        ):
            levels.append((width, height, self.pixels, self.tiles, self.marks))
            self.pixels += height * width
            self.tiles += _tiles(height) * _tiles(width)
            self.marks += height * blocks(width, 32)
            height, width = blocks(height, 2), blocks(width, 2)
        self.levels = np.array(levels, PYRAMID_LEVEL)

    def cell_at(self, number: int, x: Any, y: Any) -> Any:
        """Number the places that a centre may have, over the whole pyramid."""
        width, _, _, first_tile, _ = self.levels[number].tolist()
        return (
            (first_tile * CENTRE_INNER + (y + OUTSIDE) * _tiles(width)) * CENTRE_INNER + x + OUTSIDE
        )


plan_for = lru_cache(maxsize=16)(Plan)
