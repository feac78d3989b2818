"""Results as pictures that a person can read."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

# Dark blue to pale yellow, with brightness rising all the way.
_RAMP = np.array(
    [(12, 10, 60), (45, 60, 160), (20, 140, 160), (80, 195, 100), (240, 210, 60), (255, 250, 215)]
)
# Blue for the lowest, through white at 0, to red.
_DIVERGING_RAMP = np.array(
    [(10, 40, 110), (80, 150, 210), (250, 250, 250), (235, 130, 90), (130, 10, 30)]
)
_PALETTE, _DIVERGING = (
    np.stack(
        [np.interp(np.linspace(0, len(ramp) - 1, 256), range(len(ramp)), part) for part in ramp.T],
        1,
    ).astype(np.uint8)
    for ramp in (_RAMP, _DIVERGING_RAMP)
)
# None; a pale casing, which keeps the red legible on any background; and the red.
INKS = np.array([(0, 0, 0), (255, 255, 255), (255, 0, 40)], np.uint8)
_MOST_BOLD = 100  # More shapes would hide the picture, so they are drawn finer.
_MOST_SIDES = 1000
_BAND_PIXELS = 1 << 18  # So many stay in the cache from one channel to the next.
_MARGIN = 128  # No stroke is wider.


def packed_rgb(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Return a packed RGB copy. NumPy copies by channel five times as fast as by pixel."""
    if pixels.ndim == 3 and pixels.flags.c_contiguous:
        return pixels.copy()
    rgb = np.empty((*pixels.shape[:2], 3), np.uint8)
    rows = max(1, _BAND_PIXELS // pixels.shape[1])
    for top in range(0, len(pixels), rows):
        band = pixels[top : top + rows]
        for channel in range(3):
            rgb[top : top + rows, :, channel] = band if band.ndim == 2 else band[..., channel]
    return rgb


@dataclass
class Overlay:
    """A picture and what is drawn on it. `np.asarray` paints them together, on the host."""

    pixels: Any
    """8-bit gray or RGB, on the host or a GPU."""
    inks: NDArray[np.uint8] | None
    """The number of each pixel's ink, or None if nothing is drawn."""

    def __array__(self, dtype: Any = None, copy: Any = None) -> NDArray[np.uint8]:
        picture = packed_rgb(np.asarray(self.pixels))
        if self.inks is not None:
            drawn = np.flatnonzero(self.inks != 0)
            picture.reshape(-1, 3)[drawn] = INKS[self.inks.take(drawn)]
        return picture


def _near(ends: list[float], width: int, height: int) -> list[int] | None:
    """Clip a segment to the picture's surroundings, since Pillow walks all of its length."""
    if min(ends) >= 0 and max(ends[::2]) <= width and max(ends[1::2]) <= height:
        return [round(value) for value in ends]
    points = np.array(ends).reshape(2, 2)
    for axis, size in enumerate((width, height)):
        low, high = -_MARGIN, size + _MARGIN
        if points[:, axis].max() < low or points[:, axis].min() > high:
            return None
        for this, other in (points, points[::-1]):
            if (edge := min(max(this[axis], low), high)) != this[axis]:
                slope = (this - other) / (this[axis] - other[axis])
                # It is the more exact.
                anchor = min(this, other, key=lambda point: abs(point).max())
                this[:] = anchor + slope * (edge - anchor[axis])
    return [round(value) for value in points.ravel()]


def _drawn(pixels: Any, shapes: Sequence[Any], draw: Callable[..., None]) -> Overlay:
    """Draw shapes on a layer of one byte a pixel, by calling `draw(pen, shape, ink, stroke)`.

    Pillow holds the GIL while it copies a picture, so it is given only this layer.
    """
    if not shapes:
        return Overlay(pixels, None)
    height, width = pixels.shape[:2]
    inks = np.zeros((height, width), np.uint8)
    layer = Image.frombuffer("L", (width, height), inks, "raw", "L", 0, 1)
    layer.readonly = False  # Pillow would otherwise draw on a copy.
    pen = ImageDraw.Draw(layer)
    thin = 1 + 2 * round(math.hypot(width, height) / 1400)
    strokes = [(1, thin + 2 * (1 + thin // 4)), (2, thin)]
    for ink, stroke in strokes if len(shapes) <= _MOST_BOLD else [(2, 1 + thin // 2)]:
        for shape in shapes:
            draw(pen, shape, ink, stroke)
    return Overlay(pixels, inks)


def overlay(pixels: Any, lines: NDArray[np.void]) -> Overlay:
    height, width = pixels.shape[:2]
    ends = np.stack(
        [lines[key].ravel() for key in ("x0", "y0", "x1", "y1")], 1, dtype=float
    ).tolist()
    segments = [segment for each in ends if (segment := _near(each, width, height))]
    return _drawn(pixels, segments, ImageDraw.ImageDraw.line)


def circle_overlay(pixels: Any, circles: NDArray[np.void]) -> Overlay:
    """Draw circles as polygons, whose sides are clipped like any segments."""
    (height, width), outlines = pixels.shape[:2], []
    for x, y, radius in circles[["x", "y", "radius"]].ravel().tolist():
        turns = np.linspace(0, 2 * np.pi, int(min(9 + 5 * math.sqrt(abs(radius)), _MOST_SIDES)))
        corners = np.stack([x + radius * np.cos(turns), y + radius * np.sin(turns)], 1)
        sides = np.hstack([corners[:-1], corners[1:]]).tolist()
        outlines.append(
            [
                side
                for each in [*sides, [x - 1, y, x + 1, y]]
                if (side := _near(each, width, height))
            ]
        )

    def draw(pen: ImageDraw.ImageDraw, sides: list[list[int]], ink: int, stroke: int) -> None:
        for side in sides:
            pen.line(side, ink, stroke)

    return _drawn(pixels, outlines, draw)


def _levels(values: NDArray[Any], top: float | None) -> NDArray[np.uint8]:
    """Scale the finite values to levels of 0 to 255. The others become 0."""
    finite = np.isfinite(values)
    low = float(values.min(where=finite, initial=0))
    span = (float(values.max(where=finite, initial=0)) if top is None else top) - low
    scaled = (np.where(finite, values, low).astype(np.float32) - low) * (255 / (span or 1))
    return np.rint(np.clip(scaled, 0, 255)).astype(np.uint8)


def colour_map(values: NDArray[Any], top: float | None = None) -> NDArray[np.uint8]:
    """Colour values from dark blue at 0 to pale yellow at `top`, and black if not finite."""
    picture = _PALETTE[_levels(values, top)]
    picture[~np.isfinite(values)] = 0
    return picture


def diverging_map(values: NDArray[Any]) -> NDArray[np.uint8]:
    """Colour values blue below 0 and red above, each on its own scale, and black if not finite."""
    below, above = (_levels(np.maximum(side, 0), None) // 2 for side in (-values, values))
    picture = _DIVERGING[np.where(values < 0, 127 - below, 128 + above)]
    picture[~np.isfinite(values)] = 0
    return picture


def of_stage(values: NDArray[Any]) -> NDArray[np.uint8]:
    """Make a stage visible. An 8-bit image stays as it is, and the rest becomes stretched gray."""
    if values.dtype.names:
        values = np.stack([values[name] for name in values.dtype.names], -1)
    if values.dtype == np.uint8 and values.shape[2:] in ((3,), (4,)):
        return values
    if values.size == 0:
        return np.zeros((1, 1), np.uint8)
    plane = values.reshape(-1, values.shape[-1] if values.ndim else 1)
    return plane if plane.dtype == np.uint8 else _levels(plane, None)
