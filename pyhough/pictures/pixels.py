"""What a host array's values mean as an image, and as a mask."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# (red, green, blue, bias, divisor), in the order of toGray's `weights`.
LUMA = {
    "bt601": (9798, 19235, 3735, 16384, 32768),
    "bt709": (1063, 3576, 361, 2500, 5000),
    "mean": (1, 1, 1, 0, 3),
}


def eight_bits(image: NDArray[Any]) -> NDArray[np.uint8]:
    """Return bytes for bytes or bools. Wider types need a range first."""
    return image * np.uint8(255) if image.dtype == bool else image


def over_white(image: NDArray[Any], white: int) -> NDArray[Any]:
    """Lay RGBA over white. Alpha goes up to 255."""
    alpha = image[..., 3:].astype(np.uint32)
    return ((image[..., :3] * alpha + white * (255 - alpha) + 127) // 255).astype(image.dtype)


def as_pixels(image: NDArray[Any]) -> NDArray[np.uint8]:
    """Return 8-bit gray or RGB, with alpha laid over white."""
    image = eight_bits(image)
    return over_white(image, 255) if image.shape[2:] == (4,) else image


def as_picture(image: NDArray[Any]) -> NDArray[Any]:
    """Return gray or RGB for a detector. 16-bit samples have been scaled for it already."""
    return image if image.dtype == np.uint16 else as_pixels(image)


def luma(colours: NDArray[Any], weights: str = "bt601") -> NDArray[Any]:
    """Return the gray of RGB in 8 or 16 bits."""
    red, green, blue, bias, divisor = map(np.uint32, LUMA[weights])
    total = colours[..., 0] * red + colours[..., 1] * green + colours[..., 2] * blue
    return ((total + bias) // divisor).astype(colours.dtype)


def as_gray(image: NDArray[Any], weights: str = "bt601") -> NDArray[np.uint8]:
    image = as_pixels(image)
    return image.copy() if image.ndim == 2 else luma(image, weights)


def as_mask(image: NDArray[Any]) -> NDArray[np.bool_]:
    """Return True where any colour channel is not zero. Alpha is not a colour."""
    if image.ndim == 2:
        return image != 0
    return (image[..., 0] != 0) | (image[..., 1] != 0) | (image[..., 2] != 0)


def as_labels(image: NDArray[Any]) -> NDArray[Any]:
    """Return one number for each colour, which is 0 for black."""
    if image.ndim == 2:
        return image
    if image.dtype.kind != "u" or image.itemsize > 2:
        return as_mask(image)
    wide = np.dtype(f"u{4 * image.itemsize}")
    return image[..., :3] @ (1 << 8 * image.itemsize * np.arange(3)).astype(wide)


def edge_limit(threshold: float) -> float:
    """Return what |gx| + |gy| must exceed, in float32 as the kernels have it."""
    return float(np.float32(2040) * np.float32(threshold))
