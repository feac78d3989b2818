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
    low, high = paper - least, paper + least
    if values.dtype.kind != "f":  # Integers compare several times as fast.
        limits = np.iinfo(values.dtype)  # NumPy 2.1 crashes on a bound outside them.
        low, high = max(math.ceil(low), limits.min), min(math.floor(high), limits.max)
    return (values < low) | (values > high)


def _width_for_ink(
    page: NDArray[Any], paper: NDArray[Any], least: float, cosine: float, slant: float
) -> int:
    """Return the width that holds the ink, once (x, y) has moved across to x cosine + y slant."""
    height, width = page.shape[:2]
    # Only a margin this deep can leave the page. Upside down, the right one is a left one too.
    depth = min(width, math.ceil((width * (1 - cosine) + height * abs(slant)) / 2) + 1)
    left, right = page[:, :depth], page[::-1, ::-1][:, :depth]
    channels = (np.stack([left[..., c], right[..., c]]) for c in range(len(paper)))
    is_ink = reduce(np.logical_or, map(_is_ink, channels, paper, repeat(least)))
    # In each row, the first ink goes furthest out. Here x and y count from the page's corner.
    across = is_ink.argmax(2) * cosine + np.arange(height) * slant
    furthest = across.min(where=is_ink.any(2), initial=math.inf)
    return math.ceil(max(width, 1 + (width - 1) * cosine + (height - 1) * slant - 2 * furthest))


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
    down = _width_for_ink(page.swapaxes(0, 1), paper, least, cosine, sine / tallness)
    return down, _width_for_ink(page, paper, least, cosine, -sine * tallness)
