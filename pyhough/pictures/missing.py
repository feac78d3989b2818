"""Filling missing pixels so that they make no edge. cuda/convert/missing.cuh says how."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def level_shapes(height: int, width: int) -> list[tuple[int, int]]:
    """Return the shapes of the pyramid's levels, from that of 2 x 2 pixels to the single cell."""
    top = max(1, (max(height, width) - 1).bit_length())
    return [((height - 1 >> n) + 1, (width - 1 >> n) + 1) for n in range(1, top + 1)]


def _halved(values: NDArray[np.uint32]) -> NDArray[np.uint32]:
    even = np.pad(values, [(0, len(values) % 2), (0, values.shape[1] % 2), (0, 0)])
    return even[::2, ::2] + even[::2, 1::2] + even[1::2, ::2] + even[1::2, 1::2]


def fill(pixels: NDArray[Any], is_missing: NDArray[np.bool_]) -> None:
    """Fill in place. The pixels are bytes, or 256ths of a level."""
    pixels, shift = np.atleast_3d(pixels), 8 if pixels.itemsize == 1 else 0
    means, known = pixels.astype(np.uint32) << shift, ~is_missing[..., None]
    pyramid = []
    for _ in level_shapes(*is_missing.shape):
        count = _halved(known.astype(np.uint32))
        means, known = (_halved(means * known) + count // 2) // np.maximum(count, 1), count > 0
        pyramid.append((means, known))

    y, x = np.nonzero(is_missing)
    value = np.zeros((len(x), pixels.shape[2]), np.int64)
    for level, (means, known) in reversed(list(enumerate(pyramid, 1))):
        # A pixel's place among the cells' centres is in 256ths of a cell.
        left, across = np.divmod((2 * x + 1 << 7 >> level) - 128, 256)
        top, down = np.divmod((2 * y + 1 << 7 >> level) - 128, 256)
        sums: Any = 1 << 15
        for row, column in np.ndindex(2, 2):
            at = (top + row).clip(0, len(means) - 1), (left + column).clip(0, means.shape[1] - 1)
            weight = (across if column else 256 - across) * (down if row else 256 - down)
            sums = sums + weight[:, None] * np.where(known[at], means[at], value)
        value = sums >> 16
    pixels[y, x] = value + (1 << shift) // 2 >> shift
