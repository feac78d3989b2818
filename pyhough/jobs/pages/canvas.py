"""How large a straightened page must be to keep its corners, or only its ink."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough.kernels.common import MOST_SAMPLES
from pyhough.pictures import samples

_FAINTEST_INK = 1 / 5  # This is a share of the page's whole contrast.


@lru_cache(maxsize=4)
def _sampled_places(height: int, width: int) -> Any:
    return samples.places(height, width, MOST_SAMPLES // 8)


def size_for_corners(page: tuple[int, int], degrees: float, tallness: float) -> tuple[int, int]:
    cosine, sine = abs(math.cos(math.radians(degrees))), abs(math.sin(math.radians(degrees)))
    down = page[0] * cosine + page[1] * sine / tallness
    across = page[1] * cosine + page[0] * sine * tallness
    return math.ceil(round(down, 6)), math.ceil(round(across, 6))


def _outermost_ink(band: NDArray[Any], paper: NDArray[Any], least: float) -> tuple[Any, Any]:
    """Return the places of each row's first and last ink. No other can lie further out."""
    band = band.view(np.uint8) if band.dtype == bool else band
    is_ink = np.zeros(band.shape[:2], bool)
    for channel, value in enumerate(paper):
        low, high = value - least, value + least
        if band.dtype.kind != "f":  # Integers compare several times as fast.
            limits = np.iinfo(band.dtype)  # NumPy 2.1 crashes on a bound outside them.
            low, high = max(math.ceil(low), limits.min), min(math.floor(high), limits.max)
        is_ink |= (band[..., channel] < low) | (band[..., channel] > high)
    rows = np.flatnonzero(is_ink.any(1))
    first, last = is_ink.argmax(1), band.shape[1] - 1 - is_ink[:, ::-1].argmax(1)
    return np.tile(rows, 2), np.concatenate([first[rows], last[rows]])


def size_for_ink(page: NDArray[Any], degrees: float, tallness: float) -> tuple[int, int]:
    """Return the height and width, about the same centre, for a page of (h, w, channels).

    `degrees` is the skew that is undone, and `tallness` a pixel's height over its width.
    """
    height, width = page.shape[:2]
    some = page[_sampled_places(height, width)]
    some = np.sort(np.nan_to_num(some) if some.dtype.kind == "f" else some, 0, "stable")
    darkest, paper, lightest = some[[0, len(some) // 2, -1]].astype(float)
    least = _FAINTEST_INK * max((paper - darkest).max(), (lightest - paper).max())
    cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))

    # Only the pixels in these four bands can leave the page.
    rows = min(height, math.ceil((height * (1 - cosine) + width * abs(sine) / tallness) / 2) + 1)
    columns = min(width, math.ceil((width * (1 - cosine) + height * abs(sine) * tallness) / 2) + 1)
    bands = [(0, 0, rows, width), (height - rows, 0, rows, width)]
    bands += [(0, 0, height, columns), (0, width - columns, height, columns)]
    down, across = float(height), float(width)
    for top, left, tall, wide in bands:
        band = page[top : top + tall, left : left + wide]
        if paper.max() - least <= band.min() and band.max() <= paper.min() + least:
            continue  # Most margins are blank.
        y, x = _outermost_ink(band, paper, least)
        y, x = y + top - (height - 1) / 2, x + left - (width - 1) / 2
        down = max(down, 1 + 2 * abs(y * cosine + x * sine / tallness).max(initial=0))
        across = max(across, 1 + 2 * abs(x * cosine - y * sine * tallness).max(initial=0))
    return math.ceil(down), math.ceil(across)
