"""The belief-propagation model: its presets, and its numbers in each precision."""

import math
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from pyhough.engine.grids import blocks
from pyhough.errors import InputError
from pyhough.kernels import libstereo

PRECISIONS = ("uint8", "float16", "float32")
CENSUS_BITS = libstereo.CENSUS_BITS.bit_count()
TAP_TOTAL = 256
ALIGNING_ROUNDS = 3
BAND_PIXELS = 1 << 23  # Their messages take 1 GB.
# In uint8, a real cost and four messages must stay below the cost of a label past the last.
LARGEST_COST = libstereo.PADDING_COST - 4 * 255


class Preset(NamedTuple):
    guided: bool
    """It has census and gradient costs, and smoothness that gives way at the picture's edges."""
    cleans: bool
    """It checks against the right view's solve, fills what fails, and takes a median."""
    iterations: tuple[int, ...]
    """A count for each level, from the finest. Levels past the last repeat it."""
    weight: float
    data_cap: float
    smooth_cap: float | None
    """None is the number of disparities / 7.5."""


PRESETS = {
    "accurate": Preset(True, True, (2, 4, 7, 7, 7), 1 / 40, 15, 3),
    "fast": Preset(True, False, (2, 4, 7, 7, 7), 1 / 40, 15, 3),
    "classic": Preset(False, False, (7, 7, 7, 7, 7), 0.1, 15, None),
}


class Stereo(NamedTuple):
    """The model of a solve, whose energy is weight * cost + min(|d - d'|, smooth_cap).

    A label is a disparity less `min_disparity`. If `guided`, each pair's term is scaled by its tie.
    """

    disparities: int
    precision: str
    guided: bool
    cleans: bool
    iterations: tuple[int, ...]
    weight: float
    data_cap: float
    smooth_cap: float
    sigma: float = 0
    subpixel: bool = False
    check: bool = False
    min_disparity: int = 0
    align: bool = False
    confidence: bool = False
    least_confidence: int = 0
    hides_confidence: bool = False
    """The confidence only serves `least_confidence`, and is no result."""

    def on(self, height: int, width: int) -> Self:
        """Return this model, less the levels that views of this size have no room for."""
        levels = len(level_shapes(height, width, len(self.iterations)))
        return self._replace(iterations=self.iterations[:levels])

    def mirrored(self) -> Self:
        """Return the right view's model. It only serves a check, so it skips the finest sweeps."""
        if not self.guided:
            return self._replace(confidence=False)
        iterations = (0, *self.iterations[1:]) if self.iterations[1:] else self.iterations
        return self._replace(iterations=iterations, subpixel=False, confidence=False)

    @property
    def keeps_supports(self) -> bool:
        """Whether this is the model of cuda/stereo/guided.cuh."""
        return self.guided and self.precision == "uint8"

    @property
    def narrow_levels(self) -> int:
        """How many of the finest levels search only a window of labels."""
        return min(2, len(self.iterations) - 1) if self.keeps_supports else 0

    @property
    def reach(self) -> int:
        """The largest change of label that costs less than a jump."""
        return max(0, min(math.ceil(self.smooth_cap), self.disparities) - 1)

    @property
    def jump(self) -> int:
        """A jump's cost as a number of steps, times JUMP_UNIT."""
        return round(min(self.smooth_cap, self.disparities - 1) * libstereo.JUMP_UNIT)

    # The uint8 path divides the energy by the weight, so that costs are integers.

    @property
    def step(self) -> int:
        return round(1 / self.weight)

    @property
    def message_cap(self) -> int:
        if self.guided:
            return (self.step * self.jump + libstereo.JUMP_UNIT // 2) // libstereo.JUMP_UNIT
        return round(min(self.smooth_cap, self.disparities - 1) * self.step)

    @property
    def largest_cost(self) -> float:
        """The highest cost on the coarsest level, before the weight."""
        return (self.data_cap + CENSUS_BITS * self.guided) * 4 ** (len(self.iterations) - 1)


def rough_model(shape: tuple[int, ...], halvings: int, low: int, count: int) -> Stereo:
    """Return the model of one checked solve of halved views, for `count` disparities from `low`."""
    height, width = (-(-size >> halvings) for size in shape[:2])
    first, last = low >> halvings, -(-(low + count - 1) >> halvings)
    fast = PRESETS["fast"]
    model = Stereo(
        max(2, last - first + 1),
        "uint8",
        fast.guided,
        fast.cleans,
        fast.iterations,
        fast.weight,
        fast.data_cap,
        fast.smooth_cap or 0,
        check=True,
        min_disparity=first,
    )
    return model.on(height, width)


def level_shapes(height: int, width: int, most: int) -> list[tuple[int, int]]:
    """Return each level's shape, from the finest. One with no interior is left out."""
    shapes = [(height, width)]
    while len(shapes) < most and min(shapes[-1]) >= 5:
        shapes.append(((shapes[-1][0] + 1) // 2, (shapes[-1][1] + 1) // 2))
    return shapes


class Band(NamedTuple):
    """Rows of a level that are solved as a picture of their own. Only `kept` get their labels."""

    rows: range
    kept: range


def finest_bands(height: int, width: int, iterations: int) -> list[Band]:
    """Cut the finest level into bands that can share one buffer of messages.

    A band's edge spoils up to four rows, and one more an iteration. So the bands overlap by that
    much, and the labels are those of the whole picture. They start where a row of windows does.
    """
    overlap = 4 * blocks(iterations + 4, 4)
    step = max(4 * blocks(BAND_PIXELS, 4 * width), 4 * overlap)
    return [
        Band(
            range(max(top - overlap, 0), min(top + step + overlap, height)),
            range(top, min(top + step, height)),
        )
        for top in range(0, height, step)
    ]


def check_precision(model: Stereo) -> None:
    """Refuse settings that the precision cannot hold, and name one that can."""
    half_fits = model.largest_cost * model.weight <= 65504
    if model.precision == "float16" and not half_fits:
        raise InputError(
            f"costs reach {model.largest_cost * model.weight:.0f} on the coarsest level, which "
            "overflows float16; precision 'float32' fits"
        )
    if model.precision != "uint8":
        return
    if not 1 <= model.step <= 255 or abs(model.step * model.weight - 1) > 0.05:
        cause = f"1 / weight is {1 / model.weight:.4g}, not within 5% of an integer from 1 to 255"
    elif model.message_cap > 255:
        cause = f"messages reach smooth_cap / weight = {model.message_cap}, over 255"
    elif model.largest_cost > LARGEST_COST:
        cause = f"costs reach {model.largest_cost:.0f} on the coarsest level, over {LARGEST_COST}"
    elif model.data_cap % 1:
        cause = f"data_cap is {model.data_cap:g}, not an integer"
    else:
        return
    fitting = "float16" if half_fits else "float32"
    raise InputError(f"these settings do not fit uint8: {cause}; precision {fitting!r} fits")


@cache
def _taps(sigma: float) -> NDArray[np.int32]:
    radius = math.ceil(3 * sigma)
    bell = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2)
    edges = np.rint(np.concatenate([[0], bell.cumsum()]) * (TAP_TOTAL / bell.sum()))
    return np.diff(edges).astype(np.int32)


def gaussian_taps(sigma: float) -> NDArray[np.int32]:
    """Return integer taps that sum to TAP_TOTAL, for sigma to the nearest hundredth."""
    return _taps(max(round(sigma, 2), 0.01))
