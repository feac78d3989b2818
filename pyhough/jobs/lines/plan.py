"""The refined detector's constants, and the settings that follow from an image's size.

Lengths are in working pixels: those of the image after shrinking. cuda/lines/*.cuh repeat
the constants. docs/jobs/lines.md gives the reasons for them.
"""

import math
from functools import lru_cache

import numpy as np

WORKING_DIAGONAL = 1600
SMALLEST_SIDE = 128  # shrinking stops here, so that a strip keeps its detail
BORDER = 2

# Gradient directions are in quarter degrees, over the full turn.
DIRECTIONS, HALF_TURN, QUARTER_TURN = 1440, 720, 360
VOTE_REACH = 32
ALIGNED = 48
PEAK_DIRECTIONS, PEAK_RADII = 4, 2
CANDIDATES = 1024

# Gradient magnitudes are in 1/128 of a gray level, and their histogram's bins 16 of those.
MAGNITUDE_BINS = 2048
FAINTEST_EDGE = 256

# Positions across a line are in 1/256 of a pixel, and its equation is in 1/2^20.
PIXEL, ONE = 256, 1 << 20
SEARCH_BAND, FIT_BAND = 2 * PIXEL, 5 * PIXEL // 4
WINDOW, WINDOW_HITS = 16, 6
DASH_SCORE = 6
SURROUNDINGS = 20

SIGNIFICANCE = 100.0
CLAIM_CELLS = 64
CLAIM_COSINE = math.cos(math.radians(16))

_turn = np.arange(DIRECTIONS) * (2 * np.pi / DIRECTIONS)
# The kernels' Tables: cos and sin of each direction times 2^14, then the direction of each slope
# from 0 to 1 in steps of 1/256.
TABLES = np.rint(
    np.concatenate(
        [
            np.cos(_turn) * 2**14,
            np.sin(_turn) * 2**14,
            np.arctan(np.arange(257) / 256) * (DIRECTIONS / (2 * np.pi)),
        ]
    )
).astype(np.int32)
COS, SIN, ARCTAN = np.split(TABLES, [DIRECTIONS, 2 * DIRECTIONS])


class Plan:
    def __init__(
        self,
        image_height: int,
        image_width: int,
        edge_threshold: float,
        votes: int | None,
        max_lines: int | None,
        min_theta: float,
        max_theta: float,
        min_length: float | None,
        min_distance: float | None,
    ) -> None:
        factor = math.ceil(math.hypot(image_height, image_width) / WORKING_DIAGONAL)
        factor = min(factor, min(image_height, image_width) // SMALLEST_SIDE)
        if min_distance is not None:  # the blur merges lines under 4 working pixels apart
            factor = min(factor, int(min_distance / 4))
        self.factor = factor = max(1, factor)
        self.height, self.width = image_height // factor, image_width // factor
        diagonal = math.hypot(self.height, self.width)

        # The accumulator's rho step is 2^rho_shift, and its origin the image's centre.
        self.rho_shift = max(0, math.ceil(math.log2(diagonal / 2000)))
        self.radii = (int(diagonal) >> self.rho_shift) // 4 * 4 + 12

        self.edge_share = round(edge_threshold * 1024)
        shortest = max(
            min(20.0, diagonal / 5), 0.08 * min(self.height, self.width), 0.04 * diagonal
        )
        self.min_length = shortest if min_length is None else max(min_length / factor, WINDOW_HITS)
        self.min_votes = round(0.6 * self.min_length * factor) if votes is None else votes
        self.min_dashed_votes = 3 * self.min_votes if votes is None else votes
        self.peak_votes = max(4, int(0.35 * min(self.min_length, self.min_votes / factor / 0.6)))
        # Whoever asks for short or weak lines gets them, though chance could explain them.
        asked = max(self.min_length if min_length is not None else 0, (votes or 0) / factor)
        asked = shortest if min_length is None and votes is None else asked
        self.significance = (
            SIGNIFICANCE * min(1.0, asked / shortest) * min(1.0, max(shortest, 12) / 36)
        )

        self.widest_stroke = round(min(max(6.0, 0.015 * diagonal), SURROUNDINGS - 2))
        self.min_distance = max(3.0, 0.005 * diagonal)
        if min_distance is not None:
            self.min_distance = max(1.0, min_distance / factor)
            self.widest_stroke = min(self.widest_stroke, max(4, int(self.min_distance)))
        self.min_theta, self.max_theta = min_theta, max_theta
        self.max_lines = min(max_lines or CANDIDATES, CANDIDATES)

        # Peaks are sought a degree beyond the range, since the fit may turn a line that far.
        self.first_direction = math.floor(math.degrees(min_theta) * 4 - 4) % HALF_TURN
        self.direction_count = min(HALF_TURN, int(math.degrees(max_theta - min_theta) * 4) + 10)


plan_for = lru_cache(maxsize=16)(Plan)
