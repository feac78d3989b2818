"""Results as pictures that a person can read."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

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
_STAMPS_AT_ONCE = 1 << 14  # So many stay in the cache from one row of the pen to the next.
_MARGIN = 128  # No pen is wider.
Pens = tuple[tuple[int, int], ...]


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


def _stamp(inks: NDArray[np.uint8], ends: NDArray[np.int64], ink: int, pen: int) -> None:
    """Stamp a round pen along each segment, as liboverlay's drawSegments does."""
    offsets = np.arange(pen) - pen // 2
    twice_from_centre = 2 * np.arange(pen) + 1 - pen
    is_in_pen = np.add.outer(twice_from_centre**2, twice_from_centre**2) <= pen**2
    # A wide pen leaves a smooth stroke even if it skips some pixels.
    all_steps = 1 + abs(ends[:, 2:] - ends[:, :2]).max(1) // (1 + pen // 5)
    parts = 1 + all_steps.sum() // _STAMPS_AT_ONCE
    for part in np.array_split(np.arange(len(ends)), parts):
        owner, step = _counted_out(all_steps[part] + 1)
        (x0, y0, x1, y1), steps = ends[part[owner]].T, all_steps[part[owner]]
        x = (x0 * (steps - step) + x1 * step + steps // 2) // steps
        y = (y0 * (steps - step) + y1 * step + steps // 2) // steps
        centres = y * inks.shape[1] + x
        for down, row in zip(offsets, is_in_pen, strict=True):
            inks.ravel()[np.add.outer(down * inks.shape[1] + offsets[row], centres)] = ink


def _counted_out(counts: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Number the members of groups: sizes of [2, 3] give [0, 0, 1, 1, 1], [0, 1, 0, 1, 2]."""
    group = np.repeat(np.arange(len(counts)), counts)
    return group, np.arange(len(group)) - (counts.cumsum() - counts)[group]


@dataclass
class Overlay:
    """A picture and what is drawn on it. `np.asarray` paints them together, on the host."""

    pixels: Any
    """8-bit gray or RGB, on the host or a GPU."""
    ends: NDArray[np.int32]
    """Each segment's x0, y0, x1 and y1, within _MARGIN of the picture."""
    pens: Pens
    """The ink and the width of each pen. One after another, they draw all the segments."""

    def __array__(self, dtype: Any = None, copy: Any = None) -> NDArray[np.uint8]:
        picture = packed_rgb(np.asarray(self.pixels))
        if self.pens:
            border = 2 * _MARGIN  # No stamp reaches past it.
            inks = np.zeros([side + 2 * border for side in picture.shape[:2]], np.uint8)
            for ink, pen in self.pens:
                _stamp(inks, self.ends.astype(np.int64) + border, ink, pen)
            inks = inks[border:-border, border:-border]
            is_drawn = inks != 0
            drawn, inks = np.flatnonzero(is_drawn), inks[is_drawn]
            for channel in range(3):
                picture.reshape(-1)[channel::3][drawn] = INKS[:, channel].take(inks)
        return picture


def _clipped(ends: NDArray[np.float64], width: int, height: int) -> NDArray[np.float64] | None:
    """Return the part of a segment that is within _MARGIN of the picture, if it has any."""
    points = ends.reshape(2, 2).copy()
    for axis, size in enumerate((width, height)):
        low, high = -_MARGIN, size + _MARGIN
        if points[:, axis].max() < low or points[:, axis].min() > high:
            return None
        for this, other in (points, points[::-1]):
            if (edge := min(max(this[axis], low), high)) != this[axis]:
                slope = (this - other) / (this[axis] - other[axis])
                # The end that is nearer to the origin is the more exact.
                anchor = min(this, other, key=lambda point: abs(point).max())
                this[:] = anchor + slope * (edge - anchor[axis])
    return points.ravel()


def _drawn(pixels: Any, ends: NDArray[np.float64], shapes: int) -> Overlay:
    """Clip the segments that make up so many shapes, and choose the pens."""
    height, width = pixels.shape[:2]
    low, high = -_MARGIN, np.add([width, height, width, height], _MARGIN)
    is_near = ((ends >= low) & (ends <= high)).all(1)
    clipped = (_clipped(each, width, height) for each in ends[~is_near])
    ends = np.vstack([ends[is_near], *(each for each in clipped if each is not None)])
    ends = np.fmin(np.fmax(ends, low), high)  # Rounding can spoil the clipping of very far ends.
    thin = 1 + 2 * round(math.hypot(width, height) / 1400)
    bold, fine = ((1, thin + 2 * (1 + thin // 4)), (2, thin)), ((2, 1 + thin // 2),)
    pens = bold if shapes <= _MOST_BOLD else fine
    return Overlay(pixels, np.rint(ends).astype(np.int32), pens if len(ends) else ())


def overlay(pixels: Any, lines: NDArray[np.void]) -> Overlay:
    ends = np.stack([lines[key].ravel() for key in ("x0", "y0", "x1", "y1")], 1, dtype=float)
    return _drawn(pixels, ends, lines.size)


def circle_overlay(pixels: Any, circles: NDArray[np.void]) -> Overlay:
    """Draw each circle as a polygon, and its centre as a short dash."""
    x, y, radius = (circles[key].ravel().astype(float) for key in ("x", "y", "radius"))
    counts = np.minimum(8 + 5 * np.sqrt(abs(radius)), _MOST_SIDES).astype(int)
    circle, side = _counted_out(counts)
    ends = []
    for corner in side, side + 1:
        angle = 2 * np.pi * corner / counts[circle]
        ends.append(x[circle] + radius[circle] * np.cos(angle))
        ends.append(y[circle] + radius[circle] * np.sin(angle))
    dashes = np.stack([x - 1, y, x + 1, y], 1)
    return _drawn(pixels, np.vstack([np.stack(ends, 1), dashes]), circles.size)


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
