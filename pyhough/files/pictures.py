"""Results as pictures that a person can read."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from pyhough.core.pixels import as_pixels
from pyhough.core.records import Lines

# Dark blue to pale yellow, with brightness rising all the way.
_RAMP = np.array(
    [(12, 10, 60), (45, 60, 160), (20, 140, 160), (80, 195, 100), (240, 210, 60), (255, 250, 215)]
)
_PALETTE = np.stack(
    [np.interp(np.linspace(0, len(_RAMP) - 1, 256), range(len(_RAMP)), part) for part in _RAMP.T], 1
).astype(np.uint8)


def overlay(image: NDArray[Any], lines: Lines) -> NDArray[np.uint8]:
    picture = Image.fromarray(as_pixels(image)).convert("RGB")
    pen = ImageDraw.Draw(picture)
    width = 1 + 2 * round(math.hypot(*picture.size) / 1400)
    segments = [tuple(round(float(line[k])) for k in ("x0", "y0", "x1", "y1")) for line in lines]
    # A pale casing keeps the red legible on any background.
    for colour, stroke in (("white", width + 2 * (1 + width // 4)), ((255, 0, 40), width)):
        for segment in segments:
            pen.line(segment, colour, stroke)
    return np.array(picture)


def _levels(values: NDArray[Any], top: float | None) -> NDArray[np.uint8]:
    """0 to 255 over the range of the finite values, with 0 for the others."""
    finite = np.isfinite(values)
    low = float(values.min(where=finite, initial=0))
    span = (float(values.max(where=finite, initial=0)) if top is None else top) - low
    scaled = (np.where(finite, values, low).astype(np.float32) - low) * (255 / (span or 1))
    return np.rint(np.clip(scaled, 0, 255)).astype(np.uint8)


def colour_map(values: NDArray[Any], top: float | None = None) -> NDArray[np.uint8]:
    """Dark blue for 0, pale yellow for `top` or the maximum, and black where not finite."""
    picture = _PALETTE[_levels(values, top)]
    picture[~np.isfinite(values)] = 0
    return picture


def of_stage(values: NDArray[Any]) -> NDArray[np.uint8]:
    """An 8-bit image as it is; anything else as gray, stretched to its range."""
    if values.dtype.names:
        values = np.stack([values[name] for name in values.dtype.names], -1)
    if values.dtype == np.uint8 and values.shape[2:] in ((3,), (4,)):
        return values
    if values.size == 0:
        return np.zeros((1, 1), np.uint8)
    plane = values.reshape(-1, values.shape[-1] if values.ndim else 1)
    return plane if plane.dtype == np.uint8 else _levels(plane, None)
