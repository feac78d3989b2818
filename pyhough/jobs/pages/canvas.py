"""How large a straightened page must be to keep all of its ink."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough.kernels.common import MOST_SAMPLES
from pyhough.pictures import samples

_FAINTEST_INK = 1 / 5  # This is a share of the page's whole contrast.


def size_for_ink(page: NDArray[Any], degrees: float, tallness: float) -> tuple[int, int]:
    """Return the height and width, about the same centre, for a page of (h, w, channels).

    `degrees` is the skew that is undone, and `tallness` a pixel's height over its width.
    """
    height, width = page.shape[:2]
    some = np.nan_to_num(page[samples.places(height, width, MOST_SAMPLES // 8)].astype(np.float32))
    paper = np.median(some, 0)
    least = _FAINTEST_INK * abs(some - paper).max()
    cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))

    # Only the pixels in these four bands can leave the page.
    rows = min(height, math.ceil((height * (1 - cosine) + width * abs(sine) / tallness) / 2) + 1)
    columns = min(width, math.ceil((width * (1 - cosine) + height * abs(sine) * tallness) / 2) + 1)
    bands = [(0, 0, rows, width), (height - rows, 0, rows, width)]
    bands += [(0, 0, height, columns), (0, width - columns, height, columns)]
    down, across = float(height), float(width)
    for top, left, tall, wide in bands:
        y, x = np.nonzero((abs(page[top : top + tall, left : left + wide] - paper) > least).any(2))
        y, x = y + top - (height - 1) / 2, x + left - (width - 1) / 2
        down = max(down, 1 + 2 * abs(y * cosine + x * sine / tallness).max(initial=0))
        across = max(across, 1 + 2 * abs(x * cosine - y * sine * tallness).max(initial=0))
    return math.ceil(down), math.ceil(across)
