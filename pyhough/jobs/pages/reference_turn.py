"""Resampling an image of any type by an affine map, with Catmull-Rom weights."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough.jobs.pages.plan import turns_in_integers
from pyhough.kernels import libpages as k
from pyhough.kernels.common import SAMPLE_THREADS
from pyhough.kernels.libpages import Turn
from pyhough.pictures import samples

Values = NDArray[Any]
_BAND_PIXELS = 1 << 14  # A band's 16 copies then stay in the cache.
_PAD = 4

_f = np.arange(1 << k.PHASE_BITS) / (1 << k.PHASE_BITS)
_WEIGHTS = (
    np.array(
        [
            -(_f**3) + 2 * _f**2 - _f,
            3 * _f**3 - 5 * _f**2 + 2,
            -3 * _f**3 + 4 * _f**2 + _f,
            _f**3 - _f**2,
        ]
    )
    / 2
)
_BYTE_WEIGHTS = np.floor(_WEIGHTS * 2**k.WEIGHT_BITS + 0.5).astype(np.int32)
_BYTE_WEIGHTS[1] += 2**k.WEIGHT_BITS - _BYTE_WEIGHTS.sum(0)


def _rounded(sums: Values, bits: int) -> Values:
    return sums + (1 << bits - 1) >> bits


def _paper(image: Values) -> Values:
    pixels = image[samples.places(image.shape[0], image.shape[1], SAMPLE_THREADS)]
    brightness = pixels[:, :3].sum(1, float)
    order = np.argsort(np.where(np.isnan(brightness), 0, brightness), kind="stable")
    return pixels[order[SAMPLE_THREADS // 2]]


def _first_and_phase(place: Values, size: int) -> tuple[Values, Values]:
    """Return the first of the four pixels around each place, in the padded image."""
    dropped = k.PLACE_BITS - k.PHASE_BITS
    first, phase = np.divmod((place + (1 << dropped - 1)) >> dropped, 1 << k.PHASE_BITS)
    return (first - 1 + _PAD).clip(0, size + _PAD), phase


def _as_bits(value: Values, patch: Values, phase_x: Values, phase_y: Values) -> Values:
    """Bring interpolated values back to one bit.

    A threshold alone would wipe out dots, and break hairlines. So a thin stroke keeps all within
    half a diagonal of its pixels, and the joints between diagonal neighbours.
    """
    ink = patch.sum((0, 1)) <= k.THIN_STROKE_PIXELS
    was_ink, is_ink = patch == ink, np.zeros_like(ink)
    for row, column in np.ndindex(2, 2):
        is_near = (phase_x - 256 * column) ** 2 + (phase_y - 256 * row) ** 2 <= 256**2 // 2
        is_ink |= was_ink[1 + row, 1 + column] & (is_near | was_ink[2 - row, 2 - column])
    return np.where(was_ink.sum((0, 1)) <= k.THIN_STROKE_PIXELS, is_ink == ink, value > 0.5)


def _band(padded: Values, x: Values, y: Values) -> Values:
    """Interpolate the source at these places, into an array of (pixels, channels)."""
    height, width, channels = padded.shape
    left, phase_x = _first_and_phase(x, width - 2 * _PAD)
    top, phase_y = _first_and_phase(y, height - 2 * _PAD)
    steps = np.arange(4)[:, None] * width + np.arange(4)
    patch = padded.reshape(-1, channels)[top * width + left + steps[..., None]]
    across, down = _WEIGHTS[:, phase_x, None], _WEIGHTS[:, phase_y, None]

    def interpolated(values: Values) -> Any:
        rows = [sum(w * value for w, value in zip(across, row, strict=True)) for row in values]
        return sum(w * row for w, row in zip(down, rows, strict=True))

    if turns_in_integers(padded.dtype, channels):
        rows = _rounded(
            (patch * _BYTE_WEIGHTS[:, phase_x, None]).sum(1, np.int32), k.ROW_DROPPED_BITS
        )
        total = (rows * _BYTE_WEIGHTS[:, phase_y, None]).sum(0, np.int32)
        return _rounded(total, 2 * k.WEIGHT_BITS - k.ROW_DROPPED_BITS).clip(
            patch.min((0, 1)), patch.max((0, 1))
        )
    value = interpolated(patch)
    if channels == 4:
        cover = value[:, 3:]
        weighted = patch[..., :3] * patch[..., 3:].astype(float)
        np.divide(interpolated(weighted), cover, out=value[:, :3], where=cover > 0)
    if padded.dtype == bool:
        value = _as_bits(value, patch, phase_x[:, None], phase_y[:, None])
    else:  # The weights overshoot, which would leave the range of the type or of the picture.
        value = value if padded.dtype.kind == "f" else np.rint(value)
        value = value.clip(patch.min((0, 1)), patch.max((0, 1)))
    return np.where((phase_x + phase_y == 0)[:, None], patch[1, 1], value)


def turn(image: Values, turn: Turn, fill: tuple[float, ...] | None = None) -> Values:
    source = image.reshape(*image.shape[:2], -1)
    padded = np.empty(
        (len(source) + 2 * _PAD, source.shape[1] + 2 * _PAD, source.shape[2]), source.dtype
    )
    padded[...] = fill or _paper(source)
    padded[_PAD:-_PAD, _PAD:-_PAD] = source
    result = np.empty((turn.out_height * turn.out_width, source.shape[2]), source.dtype)
    with np.errstate(invalid="ignore"):
        for start in range(0, len(result), _BAND_PIXELS):
            row, column = np.divmod(
                np.arange(start, min(start + _BAND_PIXELS, len(result))), turn.out_width
            )
            x = turn.origin_x + column * turn.x_per_x + row * turn.x_per_y
            y = turn.origin_y + column * turn.y_per_x + row * turn.y_per_y
            result[start : start + _BAND_PIXELS] = _band(padded, x, y)
    return result.reshape(turn.out_height, turn.out_width, *image.shape[2:])
