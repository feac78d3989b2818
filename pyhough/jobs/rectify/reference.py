"""Rectification in NumPy, in the same integers as the kernel."""

from typing import Any

import numpy as np

from pyhough.jobs.rectify.plan import Camera, Size, Values, nodes_of
from pyhough.kernels.librectify import NODE_STEP, NOWHERE
from pyhough.pictures.pixels import as_pixels

_BAND_PIXELS = 1 << 16


def _places(nodes: Values, rows: Values, width: int) -> tuple[Values, Values, Values]:
    """Return each pixel's place in the raw view, in 256ths, and whether the lens can see it."""
    top, down = np.divmod(rows[:, None], NODE_STEP)
    left, across = np.divmod(np.arange(width), NODE_STEP)
    total: Any = NODE_STEP**2 // 2
    is_seen: Any = True
    for row, column in np.ndindex(2, 2):
        node = nodes[top + row, left + column]
        weight = (across if column else NODE_STEP - across) * (down if row else NODE_STEP - down)
        total, is_seen = total + weight[..., None] * node, is_seen & (node[..., 0] != NOWHERE)
    return total[..., 0] // NODE_STEP**2, total[..., 1] // NODE_STEP**2, is_seen


def _blended(raw: Values, x: Values, y: Values) -> Values:
    height, width = raw.shape[:2]
    is_inside = (x >= -128) & (x < 256 * width - 128) & (y >= -128) & (y < 256 * height - 128)
    left, right = np.divmod(x.clip(0, 256 * (width - 1)), 256)
    top, below = np.divmod(y.clip(0, 256 * (height - 1)), 256)
    total: Any = 1 << 15
    for rows, part in (top, 256 - below), (top + (below > 0), below):
        for columns, share in (left, 256 - right), (left + (right > 0), right):
            total = total + (part * share)[..., None] * raw[rows, columns]
    return (total >> 16) * is_inside[..., None]


def _rectified(view: Values, camera: Camera, size: Size) -> Values:
    raw, (width, height) = as_pixels(view), size
    result = np.empty((height, width, *raw.shape[2:]), np.uint8)
    for rows in np.array_split(np.arange(height), width * height // _BAND_PIXELS + 1):
        x, y, is_seen = _places(nodes_of(camera, size), rows, width)
        np.atleast_3d(result)[rows] = _blended(np.atleast_3d(raw), x, y) * is_seen[..., None]
    return result


def rectify(left: Values, right: Values, cameras: tuple[Camera, ...], size: Size) -> Any:
    return _rectified(left, cameras[0], size), _rectified(right, cameras[1], size)
