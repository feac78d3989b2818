"""Which values of a picture are black and white. cuda/convert/ranges.cuh has the same rules."""

import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyhough.errors import InputError
from pyhough.kernels.libconvert import (
    FEWEST_RUN_BITS,
    GIVEN_RANGE,
    GUESSED_RANGE,
    MOST_BYTE_FLOAT,
    MOST_SPARE_BITS,
    MOST_UNIT_FLOAT,
    OWN_EXTREMES,
)
from pyhough.pictures.pixels import as_pixels, over_white

ValueRange = tuple[float, float] | Literal["auto"] | None
Range = tuple[float, float]
_BAND_PIXELS = 1 << 20


class Rule(NamedTuple):
    kind: int
    black: float = 0
    white: float = 0
    is_deep: bool = False
    """The result has 16 bits, in 256ths of a level, unless the picture keeps its bytes."""


GUESS = Rule(GUESSED_RANGE)


def checked_rule(value_range: Any) -> Rule:
    if isinstance(value_range, str) and value_range == "auto":
        return Rule(OWN_EXTREMES)
    try:
        black, white = value_range
        if (
            math.isfinite(black)
            and math.isfinite(white)
            and abs(float(white) - float(black)) > 1e-300
        ):
            return Rule(GIVEN_RANGE, float(black), float(white))
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(
        f"value_range must be (black, white), two different numbers, or 'auto', not {value_range!r}"
    )


def guessed_range(dtype: np.dtype[Any], high: float, bits: int = 0) -> Range:
    """The range that a picture with this highest value was most likely made for."""
    is_float = dtype.kind == "f"
    if dtype.kind == "b" or (is_float and high <= MOST_UNIT_FLOAT):
        return 0, 1
    if dtype.itemsize == 1 or (is_float and high <= MOST_BYTE_FLOAT):
        return 0, 255
    if high >= 256 << MOST_SPARE_BITS:
        return 0, 65535
    shift = max(0, int(max(high, 0)).bit_length() - 8)
    # A dark picture that was shifted up shows by the low bits that no pixel has.
    unused = (bits & -bits).bit_length() - 1 if bits else 0
    run = bits >> unused
    if run & (run + 1) == 0 and run.bit_count() >= FEWEST_RUN_BITS and unused <= MOST_SPARE_BITS:
        shift = max(shift, unused)
    black = (2**shift - 1) / 2  # so that rounding gives value >> shift
    return black, black + (255 << shift)


def extremes(arrays: Sequence[NDArray[Any]]) -> Range:
    """The lowest and highest of the finite values; zeros if there is none."""
    ends: list[float] = []
    for values in arrays:
        if not np.isfinite(found := [values.min(), values.max()]).all():
            finite = values[np.isfinite(values)]
            found = [finite.min(), finite.max()] if finite.size else []
        ends += map(float, found)
    return min(ends, default=0), max(ends, default=0)


def colours_of(image: NDArray[Any]) -> NDArray[Any]:
    return image[..., :3] if image.ndim == 3 else image


def _colour_range(views: Sequence[NDArray[Any]], rule: Rule) -> Range:
    if rule.kind == GIVEN_RANGE:
        return rule.black, rule.white
    colours, bits = list(map(colours_of, views)), 0
    low, high = extremes(colours)
    if rule.kind == OWN_EXTREMES:
        return low, high
    for values in colours:
        bits |= int(np.bitwise_or.reduce(values, None)) if values.dtype == np.uint16 else 0
    black, white = guessed_range(views[0].dtype, high, bits)
    return (0, white - black) if rule.is_deep else (black, white)


def _scale(values: NDArray[Any], black: float, white: float, most: int, out: NDArray[Any]) -> None:
    factor = 0 if white == black else most / (white - black)
    rows = max(1, _BAND_PIXELS // values.shape[1])
    for top in range(0, len(values), rows):  # in bands, since doubles take eight times the room
        with np.errstate(all="ignore"):
            scaled = (values[top : top + rows].astype(float) - black) * factor
        out[top : top + rows] = np.rint(np.fmin(np.fmax(scaled, 0), most))


def keeps_its_bytes(dtype: np.dtype[Any], rule: Rule) -> bool:
    return rule.kind == GUESSED_RANGE and dtype.itemsize == 1


def scaled(views: Sequence[NDArray[Any]], rule: Rule) -> list[NDArray[Any]]:
    """Return gray or RGB. Views of one type share their range, so that they stay comparable."""
    results = []
    for view in views:
        if keeps_its_bytes(view.dtype, rule):
            results.append(as_pixels(view))
            continue
        alike = [other for other in views if other.dtype == view.dtype]
        pixels = np.empty(view.shape, np.uint16 if rule.is_deep else np.uint8)
        white = 255 * 256 if rule.is_deep else 255
        _scale(colours_of(view), *_colour_range(alike, rule), white, colours_of(pixels))
        if view.shape[2:] == (4,):
            _, high = extremes([other[..., 3] for other in alike if other.shape[2:] == (4,)])
            _scale(view[..., 3], *guessed_range(view.dtype, high), 255, pixels[..., 3])
            pixels = over_white(pixels, white)
        results.append(pixels)
    return results
