"""The refined detector's settings, as they follow from an image's size.

Lengths are in working pixels: those of the image after shrinking. The constants that the kernels
use are in cuda/lines, and docs/jobs/lines.md gives the method.
"""

import math
from functools import lru_cache
from typing import NamedTuple

from pyhough.jobs.edges.plan import Working, shrink_factor
from pyhough.jobs.records import reachable_angles
from pyhough.kernels.common import DIRECTIONS, HALF_TURN
from pyhough.kernels.libhough import ANY_GAP, CANDIDATES, MOST_RADII, SURROUNDINGS, WINDOW_HITS

_WORKING_DIAGONAL = 1600  # a larger photo's edges are soft and noisy pixel by pixel
_BLUR_WIDTH = 4  # the blur merges lines that are closer
_LONGEST_RHO_ROW = MOST_RADII - 48  # a row also has empty cells at both ends

# The shortest line by default: the largest of a length, a share of the shorter side, and a share
# of the diagonal. In a tiny image the length gives way to a share of the diagonal.
_SHORT_LENGTH, _SHORT_OF_SIDE, _SHORT_OF_DIAGONAL, _TINY_DIAGONALS = 20.0, 0.08, 0.04, 5
_SUPPORT = 0.6  # the share of the shortest line's steps that must have an edge
_DASHED_SUPPORT = 3  # a dashed line needs this many times the votes, as clutter also looks dashed
_PEAK_SUPPORT, _FEWEST_PEAK_VOTES = 0.35, 4  # lower, since a line's votes spread over cells

# Minus the logarithm of the odds at which chance counts as ruled out. Lines under the full length
# cannot reach it, so it falls with the shortest line, down to that of the floor length.
_SIGNIFICANCE, _FULL_SIGNIFICANCE_LENGTH, _FLOOR_SIGNIFICANCE_LENGTH = 100.0, 36, 12

_THIN_STROKE, _STROKE_OF_DIAGONAL = 6.0, 0.015  # two flanks this close are one stroke
_LEAST_DISTANCE, _DISTANCE_OF_DIAGONAL = 3.0, 0.005  # parallel lines this close are one
_PER_DEGREE = DIRECTIONS // 360
_REGION_MARGIN = 8  # around a region's bounds, so that its edges see all the pixels that they need


class Demands(NamedTuple):
    """What the caller asks of a line, in the image's own pixels. None suits the image."""

    edge_threshold: float
    votes: int | None
    max_lines: int | None
    min_theta: float
    max_theta: float
    min_length: float | None
    min_distance: float | None
    max_gap: float | None


Bounds = tuple[int, int, int, int]
"""The top, bottom, left and right of a part of an image, as for slices."""


def with_margin(bounds: Bounds, height: int, width: int) -> Bounds:
    top, bottom, left, right = bounds
    margin = _REGION_MARGIN * shrink_factor(bottom - top, right - left, _WORKING_DIAGONAL)
    return (
        max(top - margin, 0),
        min(bottom + margin, height),
        max(left - margin, 0),
        min(right + margin, width),
    )


class Plan:
    """For the `window` of an image: all of it, or the part around a region."""

    def __init__(self, bounds: Bounds, demands: Demands) -> None:
        top, bottom, left, right = bounds
        self.window = slice(top, bottom), slice(left, right)
        image_height, image_width = bottom - top, right - left
        factor = shrink_factor(image_height, image_width, _WORKING_DIAGONAL)
        if demands.min_distance is not None:
            factor = min(factor, int(demands.min_distance / _BLUR_WIDTH))
        self.factor = factor = max(1, factor)
        self.height, self.width = image_height // factor, image_width // factor
        diagonal = math.hypot(self.height, self.width)

        # The accumulator's rho step is 2^rho_shift, and its origin the image's centre.
        self.rho_shift = max(0, math.ceil(math.log2(diagonal / _LONGEST_RHO_ROW)))
        self.radii = (int(diagonal) >> self.rho_shift) // 4 * 4 + 12

        self.working = Working(
            factor, self.height, self.width, round(demands.edge_threshold * 1024)
        )
        self.max_gap = ANY_GAP if demands.max_gap is None else demands.max_gap / factor
        self.max_lines = min(demands.max_lines or CANDIDATES, CANDIDATES)
        self._plan_support(diagonal, demands)
        self._plan_spacing(diagonal, demands)
        self._plan_angles(demands)

    def _plan_support(self, diagonal: float, demands: Demands) -> None:
        factor, votes, min_length = self.factor, demands.votes, demands.min_length
        shortest = max(
            min(_SHORT_LENGTH, diagonal / _TINY_DIAGONALS),
            _SHORT_OF_SIDE * min(self.height, self.width),
            _SHORT_OF_DIAGONAL * diagonal,
        )
        self.min_length = shortest if min_length is None else max(min_length / factor, WINDOW_HITS)
        self.min_votes = round(_SUPPORT * self.min_length * factor) if votes is None else votes
        is_told = votes is not None or demands.max_gap is not None
        self.min_dashed_votes = self.min_votes if is_told else _DASHED_SUPPORT * self.min_votes
        supported = min(self.min_length, self.min_votes / factor / _SUPPORT)
        self.peak_votes = max(_FEWEST_PEAK_VOTES, int(_PEAK_SUPPORT * supported))

        # Whoever asks for short or weak lines gets them, though chance could explain them.
        asked = shortest
        if min_length is not None or votes is not None:
            asked = max(self.min_length if min_length is not None else 0, (votes or 0) / factor)
        reachable = max(shortest, _FLOOR_SIGNIFICANCE_LENGTH) / _FULL_SIGNIFICANCE_LENGTH
        self.significance = _SIGNIFICANCE * min(1.0, asked / shortest) * min(1.0, reachable)

    def _plan_spacing(self, diagonal: float, demands: Demands) -> None:
        stroke = max(_THIN_STROKE, _STROKE_OF_DIAGONAL * diagonal)
        self.widest_stroke = round(min(stroke, SURROUNDINGS - 2))
        self.min_distance = max(_LEAST_DISTANCE, _DISTANCE_OF_DIAGONAL * diagonal)
        if demands.min_distance is not None:
            self.min_distance = max(1.0, demands.min_distance / self.factor)
            self.widest_stroke = min(self.widest_stroke, max(_BLUR_WIDTH, int(self.min_distance)))

    def _plan_angles(self, demands: Demands) -> None:
        """Peaks are sought a degree beyond the range, since the fit may turn a line that far."""
        self.min_theta, self.max_theta = reachable_angles(demands.min_theta, demands.max_theta)
        first = math.degrees(self.min_theta) * _PER_DEGREE - _PER_DEGREE
        within = int(math.degrees(self.max_theta - self.min_theta) * _PER_DEGREE)
        self.first_direction = math.floor(first) % HALF_TURN
        self.direction_count = min(HALF_TURN, within + 2 * (_PER_DEGREE + 1))


plan_for = lru_cache(maxsize=16)(Plan)
