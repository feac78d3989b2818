"""The segment detector's settings. docs/jobs/segments.md gives the method."""

import math
from typing import NamedTuple

from pyhough.kernels.libsegments import LEAST_SUPPORT, MOST_SHRINK, SEED_SPACING, SOFT_HALVES

# For each round, the spacing of its seeds and the least support of its tracks. The first two take
# only tracks that are long enough to have had rivals.
ROUNDS = (512, 1024), (64, 128), (SEED_SPACING, LEAST_SUPPORT), (SEED_SPACING, LEAST_SUPPORT)

# Nothing is shrunk below this diagonal. In a smaller image all segments are short, and need less.
_USUAL_DIAGONAL = 800
_LEAST_MERIT, _THUMBNAIL_SHARE = 560, 0.6
_SMALLEST_SIDE = 128


class Plan(NamedTuple):
    most_factor: int
    """A soft image is shrunk until it is sharp, but by no more than this."""
    least_merit: float
    min_length: float
    max_segments: int | None


def plan_for(height: int, width: int, min_length: float | None, max_segments: int | None) -> Plan:
    size = math.hypot(height, width) / _USUAL_DIAGONAL
    most_factor = min(size, min(height, width) / _SMALLEST_SIDE, MOST_SHRINK)
    if min_length is not None:
        most_factor = min(most_factor, min_length / LEAST_SUPPORT)
    merit = _LEAST_MERIT * min(1, max(size, _THUMBNAIL_SHARE))
    return Plan(max(1, int(most_factor)), merit, min_length or 0, max_segments)


def sharp_factor(differences: list[int], most_factor: int) -> int:
    """Return how far to shrink a soft image, from its pixels' differences at each distance.

    Each entry of `differences` is a sum of fourth powers.
    """
    soft = (
        d for d in range(1, most_factor) if 2 * differences[2 * d] > SOFT_HALVES * differences[d]
    )
    return max(soft, default=0) + 1
