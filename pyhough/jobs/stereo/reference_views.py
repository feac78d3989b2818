"""What stereo makes of one gray view. Borders replicate."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough.jobs.stereo.plan import TAP_TOTAL, gaussian_taps

Array = NDArray[Any]


def around(values: Array, radius: int, step: int = 1) -> Iterator[Array]:
    """Yield the array as seen from each offset of a square, row by row."""
    (height, width), padded = values.shape, np.pad(values, radius, mode="edge")
    for y in range(0, 2 * radius + 1, step):
        for x in range(0, 2 * radius + 1, step):
            yield padded[y : y + height, x : x + width]


def _convolved(values: Array, taps: Array) -> Array:
    height, width = values.shape
    padded = np.pad(values, len(taps) // 2, mode="edge")
    across: Any = sum(tap * padded[:, i : i + width] for i, tap in enumerate(taps))
    return sum(tap * across[i : i + height] for i, tap in enumerate(taps))  # type: ignore[return-value]


def box_sum(values: Array, side: int) -> Array:
    return _convolved(values, np.ones(side, np.int32))


def smoothed(gray: Array, sigma: float) -> Array:
    total = _convolved(gray, gaussian_taps(sigma))
    return ((total + TAP_TOTAL**2 // 2) // TAP_TOTAL**2).astype(np.uint8)


def halved(gray: Array) -> Array:
    even = np.pad(gray, [(0, size % 2) for size in gray.shape], mode="edge").astype(np.uint16)
    total = even[::2, ::2] + even[::2, 1::2] + even[1::2, ::2] + even[1::2, 1::2]
    return ((total + 2) >> 2).astype(np.uint8)


def census(gray: Array) -> Array:
    """Return a bit for each of the 5x5 neighbours that is darker."""
    code: Array = np.zeros(gray.shape, np.uint32)
    for neighbour in around(gray, 2):
        code = code << 1 | (neighbour < gray)
    return code


def gradient(gray: Array) -> Array:
    """Return Sobel's gradient along the rows, within what a byte holds."""
    padded = np.pad(gray.astype(np.int16), 1, mode="edge")
    across = padded[:, 2:] - padded[:, :-2]
    return (across[:-2] + 2 * across[1:-1] + across[2:]).clip(-127, 127)
