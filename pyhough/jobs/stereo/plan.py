"""The belief-propagation model: its presets, and its numbers in each precision."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyhough.errors import InputError
from pyhough.kernels import libstereo

PRECISIONS = ("uint8", "float16", "float32")
CENSUS_BITS = libstereo.CENSUS_BITS.bit_count()
TAP_TOTAL = 256
# In uint8, a real cost and four messages must stay below the cost of a label past the last.
LARGEST_COST = libstereo.PADDING_COST - 4 * 255


class Preset(NamedTuple):
    census: bool
    iterations: tuple[int, ...]
    """From the finest level. Levels past the last repeat it."""
    weight: float
    data_cap: float
    smooth_cap: float | None
    """None is the number of disparities / 7.5."""


PRESETS = {
    "accurate": Preset(True, (2, 4, 7, 7, 7), 1 / 40, 15, 3),
    "classic": Preset(False, (7, 7, 7, 7, 7), 0.1, 15, None),
}


class Stereo(NamedTuple):
    """The energy is weight * cost + min(|d - d'|, smooth_cap) over neighbours."""

    disparities: int
    precision: str
    census: bool
    iterations: tuple[int, ...]
    weight: float
    data_cap: float
    smooth_cap: float
    sigma: float
    subpixel: bool
    check: bool

    # The uint8 path divides the energy by the weight, so that costs are integers.

    @property
    def step(self) -> int:
        return round(1 / self.weight)

    @property
    def message_cap(self) -> int:
        return round(min(self.smooth_cap, self.disparities - 1) * self.step)

    @property
    def largest_cost(self) -> float:
        """On the coarsest level, before the weight."""
        return (self.data_cap + CENSUS_BITS * self.census) * 4 ** (len(self.iterations) - 1)


def level_shapes(height: int, width: int, most: int) -> list[tuple[int, int]]:
    """From the finest. A level with no interior would send no message, so it is left out."""
    shapes = [(height, width)]
    while len(shapes) < most and min(shapes[-1]) >= 5:
        shapes.append(((shapes[-1][0] + 1) // 2, (shapes[-1][1] + 1) // 2))
    return shapes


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
    """Integers that sum to TAP_TOTAL, for sigma to the nearest hundredth."""
    return _taps(max(round(sigma, 2), 0.01))
