"""The settings and tables of the Sobel operator, of Canny and of the crests."""

import math
from typing import Literal, NamedTuple, Self

from pyhough.engine.grids import blocks
from pyhough.kernels.common import SCHARR
from pyhough.kernels.libcanny import MOST_L2_THRESHOLD

Size = int | Literal["scharr"]

# For each aperture, the taps along a gradient and those across it.
TAPS: dict[int, tuple[tuple[int, ...], tuple[int, ...]]] = {
    1: ((-1, 0, 1), (0, 1, 0)),
    3: ((-1, 0, 1), (1, 2, 1)),
    5: ((-1, -2, 0, 2, 1), (1, 4, 6, 4, 1)),
    7: ((-1, -4, -5, 0, 5, 4, 1), (1, 6, 15, 20, 15, 6, 1)),
    SCHARR: ((-1, 0, 1), (3, 10, 3)),
}


class Filter(NamedTuple):
    """A detector's gradient filter. cuda/common/gradients.cuh has the same three."""

    slope: tuple[int, ...]
    smoothing: tuple[int, ...]
    shift: int


SHARP = Filter((-1, -4, 0, 4, 1), TAPS[5][1], 8)
MEDIUM, SOFT = Filter(*TAPS[5], 8), Filter(*TAPS[7], 11)

_SMALLEST_SIDE = 128  # Shrinking stops here, so that a strip keeps its detail.
_PAST_ANY_STRENGTH = 2**31 - 1


class Canny(NamedTuple):
    thresholds: tuple[float, float] | None
    """The low and the high one, in the gradients' units. None lets each image choose."""
    aperture: int = 3
    is_l2: bool = False
    gives_thresholds: bool = False
    """Whether the chosen thresholds are a second result."""

    def limit(self, threshold: float) -> int:
        """Return what a strength must exceed. Aperture 7 works in sixteenths, and L2 in squares."""
        scaled = threshold / 16 if self.aperture == 7 else threshold
        limit = min(scaled, MOST_L2_THRESHOLD) ** 2 if self.is_l2 else scaled
        return int(min(limit, _PAST_ANY_STRENGTH))


class Working(NamedTuple):
    """The shrunk picture in which lines and pages find their edges."""

    factor: int
    height: int
    width: int
    edge_gain: int
    """The threshold of its edges, in 256ths of the usual one."""
    sees_colour: bool

    @classmethod
    def of(cls, height: int, width: int, factor: int, edge_gain: int, sees_colour: bool) -> Self:
        return cls(factor, blocks(height, factor), blocks(width, factor), edge_gain, sees_colour)


def shrink_factor(height: int, width: int, working_diagonal: int) -> int:
    factor = math.ceil(math.hypot(height, width) / working_diagonal)
    return max(1, min(factor, min(height, width) // _SMALLEST_SIDE))
