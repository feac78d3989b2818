"""The refined detector's settings, and its last steps, which are on the host.

Lengths are in working pixels: those of the image after shrinking. The constants that the kernels
use are in cuda/lines, and docs/jobs/lines.md gives the method.
"""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from pyhough.engine.grids import blocks
from pyhough.errors import InputError
from pyhough.jobs.edges.plan import Working, shrink_factor
from pyhough.jobs.records import Detection, Lines, in_angle_range, reachable_angles
from pyhough.kernels.liblines import (
    ANY_GAP,
    COVER_REACH,
    COVERED_SHARE,
    LONGEST_WALK,
    MOST_LINES,
    MOST_RADII,
    SMALL_DIAGONAL,
    WINDOW_HITS,
    LineSettings,
)

_WORKING_DIAGONAL = 2300  # A larger photo's edges are soft and noisy pixel by pixel.
_SHORTEST_FAINT, _NARROWEST = 48, 16  # These are in pixels of the faint search's small copy.
_PIXELS_FOR_A_FLANK, _MOST_FLANKS = 32, 1 << 20
_BLUR_WIDTH = 4  # The blur merges lines that are closer.
_USUAL_THRESHOLD = 0.2

# By default the shortest line is the largest of a length, a share of the shorter side, and a share
# of the diagonal. In a tiny image the length gives way to a share of the diagonal.
_SHORT_LENGTH, _SHORT_OF_SIDE, _SHORT_OF_DIAGONAL, _TINY_DIAGONALS = 20.0, 0.08, 0.04, 5
_SPARSE_LENGTH = 70
_SUPPORT = 0.6  # A line with `votes` alone is taken to be this solid.

_THIN_STROKE, _WIDE_STROKE, _STROKE_OF_DIAGONAL = 6, 24, 0.015
_REGION_MARGIN = 8  # With this around a region's bounds, its edges see all that they need.

Bounds = tuple[int, int, int, int]
"""The top, bottom, left and right of a part of an image, as for slices."""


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
    """The settings for the `window` of an image: all of it, or the part around a region."""

    def __init__(self, bounds: Bounds, demands: Demands) -> None:
        top, bottom, left, right = bounds
        self.window = slice(top, bottom), slice(left, right)
        factor = shrink_factor(bottom - top, right - left, _WORKING_DIAGONAL)
        if demands.min_distance is not None:
            factor = min(factor, int(demands.min_distance / _BLUR_WIDTH))
        self.factor = factor = max(factor, blocks(max(bottom - top, right - left), LONGEST_WALK))
        # At 0.9, only an edge that is nearly as strong as the strongest ones is left.
        gain = round(256 * (demands.edge_threshold / _USUAL_THRESHOLD) ** 1.7)
        self.working = Working.of(bottom - top, right - left, factor, gain, sees_colour=True)
        self.height, self.width = self.working.height, self.working.width
        diagonal = math.hypot(self.height, self.width)

        # The accumulator's rho step is 2^rho_shift, and its origin the image's centre.
        self.rho_shift = max(0, math.ceil(math.log2(diagonal / (MOST_RADII - 16))))
        self.radii = (int(diagonal) >> self.rho_shift) + 12

        self.flank_room = min(self.height * self.width // _PIXELS_FOR_A_FLANK + 1024, _MOST_FLANKS)
        self.max_gap = ANY_GAP if demands.max_gap is None else int(demands.max_gap / factor)
        self.max_lines, self.min_distance = demands.max_lines, demands.min_distance
        self.min_theta, self.max_theta = reachable_angles(demands.min_theta, demands.max_theta)
        widest = min(max(_THIN_STROKE, _STROKE_OF_DIAGONAL * diagonal), _WIDE_STROKE)
        if demands.min_distance is not None:
            widest = min(widest, max(_BLUR_WIDTH, demands.min_distance / factor))
        self.widest_stroke = round(widest)
        self._plan_support(diagonal, demands)
        self._plan_faint_search()
        self.left, self.top, self.line_room = left, top, min(self.flank_room, MOST_LINES)
        self.settings = LineSettings(*(getattr(self, name) for name in LineSettings._fields))

    def _plan_support(self, diagonal: float, demands: Demands) -> None:
        usual = max(
            min(_SHORT_LENGTH, diagonal / _TINY_DIAGONALS),
            _SHORT_OF_SIDE * min(self.height, self.width),
            _SHORT_OF_DIAGONAL * diagonal,
            WINDOW_HITS,
        )
        self.min_length = usual
        if demands.min_length is not None:
            self.min_length = max(demands.min_length / self.factor, WINDOW_HITS)
        self.min_votes = demands.votes or 0

        # Whoever asks for short or weak lines gets them, though chance could explain them.
        self.telling_length = min(usual, self.min_length)
        if demands.votes is not None:
            asked = max(demands.votes / self.factor / _SUPPORT, WINDOW_HITS)
            self.telling_length = min(self.telling_length, asked)
        # Where only long lines count, every other edge along them is enough to find them.
        self.voter_spacing = 2 if self.telling_length >= _SPARSE_LENGTH else 1
        self.fewest_backers = max(5, math.ceil(0.3 * self.telling_length / self.voter_spacing))
        self.fewest_hits = max(WINDOW_HITS, math.ceil(0.45 * self.telling_length))

    def _plan_faint_search(self) -> None:
        self.small_factor = math.ceil(math.hypot(self.height, self.width) / SMALL_DIAGONAL)
        self.small_height = self.height // self.small_factor
        self.small_width = self.width // self.small_factor
        diagonal = math.hypot(self.small_height, self.small_width)
        self.shortest_faint = max(_SHORTEST_FAINT, int(diagonal) // 5)
        self.seeks_faint = (
            diagonal >= _SHORTEST_FAINT and min(self.small_height, self.small_width) >= _NARROWEST
        )
        self.slope_steps = max(self.small_height, self.small_width) // 4
        """How many slopes lie between level and 45 degrees."""


plan_for = lru_cache(maxsize=16)(Plan)


def too_many_lines() -> InputError:
    return InputError(
        f"the picture has too many lines to fit, and the most is {MOST_LINES}; "
        "ask for longer ones, or search a region"
    )


def is_covered(line: Any, others: Lines, factor: int, least_reach: float = 0) -> bool:
    """Say whether most of a line lies within one of the others."""
    x0, y0, x1, y1, width = (
        others[name].astype(float) for name in ("x0", "y0", "x1", "y1", "width")
    )
    my_x, my_y = (np.array([[line[axis + "0"]], [line[axis + "1"]]], float) for axis in "xy")
    length = np.hypot(x1 - x0, y1 - y0)
    dx, dy, x, y = (x1 - x0) / length, (y1 - y0) / length, my_x - x0, my_y - y0
    along, across = x * dx + y * dy, y * dx - x * dy
    shared = along.clip(0, length)
    is_long = abs(shared[1] - shared[0]) > COVERED_SHARE * np.hypot(np.ptp(my_x), np.ptp(my_y))
    with np.errstate(all="ignore"):
        away = across[0] + (shared - along[0]) * (across[1] - across[0]) / (along[1] - along[0])
    reach = np.maximum(np.maximum(width, line["width"]) / 2 + COVER_REACH * factor, least_reach)
    return bool((is_long & (abs(away) < reach).all(0)).any())


def chosen(lines: Lines, edges: int, plan: Plan) -> Detection:
    """Keep the lines that the caller has asked for. One that another covers has no votes."""
    votes = lines["votes"].tolist() or [0]
    if len(lines) and min(votes) <= plan.min_votes:  # Indexing records by a mask is slow.
        lines = lines[lines["votes"] > plan.min_votes]
    if plan.max_theta - plan.min_theta < math.pi:
        lines = lines[in_angle_range(lines["theta"].astype(float), plan.min_theta, plan.max_theta)]
    if plan.min_distance is not None:
        count = 0
        for line in lines:
            if not is_covered(line, lines[:count], plan.factor, plan.min_distance):
                lines[count], count = line, count + 1
        lines = lines[:count]
    return Detection(lines[: plan.max_lines], edges, votes[0])
