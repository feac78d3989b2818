"""The Sobel operator's apertures."""

from typing import Literal

from pyhough.kernels.common import SCHARR

Size = int | Literal["scharr"]

# For each aperture, the taps along a gradient and those across it.
TAPS: dict[int, tuple[tuple[int, ...], tuple[int, ...]]] = {
    1: ((-1, 0, 1), (0, 1, 0)),
    3: ((-1, 0, 1), (1, 2, 1)),
    5: ((-1, -2, 0, 2, 1), (1, 4, 6, 4, 1)),
    7: ((-1, -4, -5, 0, 5, 4, 1), (1, 6, 15, 20, 15, 6, 1)),
    SCHARR: ((-1, 0, 1), (3, 10, 3)),
}
