"""Gray and the Sobel filters."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough.jobs.edges.plan import TAPS
from pyhough.pictures.pixels import LUMA, as_gray, edge_limit

Image = NDArray[Any]


def gray(image: Image, weights: str) -> Image:
    return as_gray(image, weights)


def filtered(padded: Image, down: tuple[int, ...], across: tuple[int, ...]) -> Image:
    height, width = (side - len(down) + 1 for side in padded.shape)
    columns: Any = sum(tap * padded[i : i + height] for i, tap in enumerate(down) if tap)
    total: Any = sum(tap * columns[:, i : i + width] for i, tap in enumerate(across) if tap)
    return total


def gradients_of_plane(plane: Image, aperture: int, reflects: bool = False) -> tuple[Image, Image]:
    """Return gx and gy, in the plane's own type."""
    slope, smoothing = TAPS[aperture]
    padded = np.pad(plane, len(slope) // 2, "reflect" if reflects else "edge")
    return filtered(padded, smoothing, slope), filtered(padded, slope, smoothing)


def sized_gradients(image: Image, aperture: int, reflects: bool) -> tuple[Image, Image]:
    plane = as_gray(image).astype(np.int32 if aperture == 7 else np.int16)
    return gradients_of_plane(plane, aperture, reflects)


def gradients(image: Image, weights: str = "bt601") -> tuple[Image, Image]:
    return gradients_of_plane(as_gray(image, weights).astype(np.int16), 3)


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


def exact_sobel(image: Image) -> Image:
    with np.errstate(all="ignore"):
        plane = image.astype(float)
        if plane.ndim == 3:
            red, green, blue, _, divisor = LUMA["bt601"]
            parts = plane[..., :3] * (np.array([red, green, blue]) / divisor)
            plane = parts[..., 0] + parts[..., 1] + parts[..., 2]
        padded = np.pad(plane, 1, "edge")
        across, down = padded[:, 2:] - padded[:, :-2], padded[2:] - padded[:-2]
        gx = across[:-2] + 2 * across[1:-1] + across[2:]
        gy = down[:, :-2] + 2 * down[:, 1:-1] + down[:, 2:]
        return np.where(np.isnan(plane), np.nan, np.sqrt(gx * gx + gy * gy) / 4).astype(np.float32)


def edges(image: Image, threshold: float) -> Image:
    gx, gy = gradients(image)
    return _without_border((abs(gx) + abs(gy) > int(edge_limit(threshold))) * np.uint8(255))
