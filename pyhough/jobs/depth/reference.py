"""Depths in float32, and points in float64 until the end."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def depth(disparity: NDArray[Any], scale: float, offset: float) -> NDArray[np.float32]:
    with np.errstate(all="ignore"):
        parallax = disparity.astype(float).astype(np.float32) + np.float32(offset)
        return np.where(parallax < 0, np.float32("nan"), np.float32(scale) / abs(parallax))


def point_cloud(disparity: NDArray[Any], q: tuple[float, ...]) -> NDArray[np.float32]:
    height, width = disparity.shape
    x, y, d = np.arange(width), np.arange(height)[:, None], disparity.astype(float)

    def product(row: int) -> NDArray[Any]:
        m = q[4 * row :]
        return m[0] * x + m[3] + m[1] * y + m[2] * d

    points = np.empty((*d.shape, 3), np.float32)
    with np.errstate(all="ignore"):
        scale = 1 / product(3)
        for axis in range(3):
            points[..., axis] = product(axis) * scale
    return points
