"""The settings and tables of the Sobel operator, of Canny and of the crests."""

import math
from typing import Literal, NamedTuple

import numpy as np

from pyhough.kernels import libhough
from pyhough.kernels.common import DIRECTIONS, SCHARR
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

_turn = np.arange(DIRECTIONS) * (2 * np.pi / DIRECTIONS)
COS = np.rint(np.cos(_turn) * 2**14).astype(np.int32)
SIN = np.rint(np.sin(_turn) * 2**14).astype(np.int32)
ARCTAN = np.rint(np.arctan(np.arange(257) / 256) * (DIRECTIONS / (2 * np.pi))).astype(np.int32)
TABLES = np.array([(COS, SIN, ARCTAN)], libhough.TABLES)

_SMALLEST_SIDE = 128  # shrinking stops here, so that a strip keeps its detail
_PAST_ANY_STRENGTH = 2**31 - 1


class Canny(NamedTuple):
    thresholds: tuple[float, float] | None
    """Low and high, in the units of the gradients. None has them chosen for each image."""
    aperture: int = 3
    is_l2: bool = False
    gives_thresholds: bool = False
    """The chosen ones are a second result."""

    def limit(self, threshold: float) -> int:
        """What a strength must exceed. An aperture of 7 works in sixteenths, and L2 in squares."""
        scaled = threshold / 16 if self.aperture == 7 else threshold
        limit = min(scaled, MOST_L2_THRESHOLD) ** 2 if self.is_l2 else scaled
        return int(min(limit, _PAST_ANY_STRENGTH))


class Working(NamedTuple):
    """The shrunk image, and the share of 1024 that sets the threshold of its edges."""

    factor: int
    height: int
    width: int
    edge_share: int


def shrink_factor(height: int, width: int, working_diagonal: int) -> int:
    factor = math.ceil(math.hypot(height, width) / working_diagonal)
    return max(1, min(factor, min(height, width) // _SMALLEST_SIDE))
