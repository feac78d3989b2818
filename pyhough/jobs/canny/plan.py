"""Canny's settings."""

from typing import NamedTuple

from pyhough.kernels.libcanny import MOST_L2_THRESHOLD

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
