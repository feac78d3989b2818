"""Gray and the Sobel filters."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough.core.pixels import as_gray, edge_limit

Image = NDArray[Any]


def gray(image: Image, weights: str) -> Image:
    return as_gray(image, weights)


def gradients(image: Image, weights: str = "bt601") -> tuple[Image, Image]:
    padded = np.pad(as_gray(image, weights), 1, mode="edge").astype(np.int16)
    smooth = padded[:-2] + 2 * padded[1:-1] + padded[2:]
    rise = padded[2:] - padded[:-2]
    return smooth[:, 2:] - smooth[:, :-2], rise[:, :-2] + 2 * rise[:, 1:-1] + rise[:, 2:]


def _without_border(values: Image) -> Image:
    result = np.zeros(values.shape, np.uint8)
    result[1:-1, 1:-1] = values[1:-1, 1:-1]
    return result


def sobel(image: Image, mode: str) -> Image:
    if mode == "classic":
        value = np.minimum(np.add(*gradients(image, "mean")), 255)
        return _without_border(value * (value > 60))
    gx, gy = (part.astype(np.float32) for part in gradients(image))
    return np.minimum(np.sqrt(gx * gx + gy * gy) / 4 + 0.5, 255).astype(np.uint8)


def edges(image: Image, threshold: float) -> Image:
    gx, gy = gradients(image)
    return _without_border((abs(gx) + abs(gy) > int(edge_limit(threshold))) * np.uint8(255))
