"""How large a straightened page must be to keep its corners, or only its ink."""

import math
from functools import lru_cache, reduce
from itertools import repeat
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


def _is_ink(values: NDArray[Any], paper: float, least: float) -> NDArray[np.bool_]:
    values = values.view(np.uint8) if values.dtype == bool else values
    if values.dtype.kind == "f":
        return (values < paper - least) | (values > paper + least)
    # Integers compare several times as fast, and white paper needs only one comparison.
    low, high, limits = math.ceil(paper - least), math.floor(paper + least), np.iinfo(values.dtype)
    is_darker = values < max(low, limits.min)  # NumPy 2.1 crashes on a bound outside the type.
    return is_darker if high >= limits.max else is_darker | (values > high)


def _height_for_ink(
    page: NDArray[Any], paper: NDArray[Any], least: float, cosine: float, slant: float
) -> int:
    """Return the height that holds the ink, once (x, y) has moved down to y cosine + x slant.

    It makes few calls on large arrays, since each of those hands the GIL to another page.
    """
    height, width = page.shape[:2]
    if slant < 0:
        page, slant = page[:, ::-1], -slant
    # Only a margin this deep can leave the page. Upside down, the bottom is a top too.
    depth = min(height, math.ceil((height * (1 - cosine) + width * slant) / 2) + 1)
    top, bottom = page[:depth], page[::-1, ::-1][:depth]
    channels = (np.array([top[..., c], bottom[..., c]]) for c in range(len(paper)))
    is_ink = reduce(np.logical_or, map(_is_ink, channels, paper, repeat(least))).reshape(-1, width)
    # In each row, the first ink goes furthest up.
    rows, first = np.arange(2 * depth), is_ink.argmax(1)
    y, x = rows % depth - (height - 1) / 2, first - (width - 1) / 2
    highest = (y * cosine + x * slant).min(where=is_ink[rows, first], initial=0)
    return math.ceil(max(height, 1 - 2 * highest))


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
    down = _height_for_ink(page, paper, least, cosine, sine / tallness)
    return down, _height_for_ink(page.swapaxes(0, 1), paper, least, cosine, -sine * tallness)
