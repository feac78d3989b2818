"""`value_range`: the rule by which a job's pictures are first brought to levels of 0 to 255."""

import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyhough.errors import InputError
from pyhough.kernels.libconvert import GIVEN_RANGE, GUESSED_RANGE, OWN_EXTREMES, Range
from pyhough.pictures import guessing, missing
from pyhough.pictures.pixels import as_pixels, eight_bits, over_white

ValueRange = tuple[float, float] | Literal["auto"] | None
_BAND_PIXELS = 1 << 20
_NO_RANGE = guessing.linear(0, 0)


class Rule(NamedTuple):
    kind: int
    given: Range = _NO_RANGE
    is_deep: bool = False
    """The result has 16 bits, in 256ths of a level, unless the picture keeps its bytes."""
    noise_is_texture: bool = False
    """Two views of random dots look like a dark frame's noise, and yet can be matched."""


GUESS = Rule(GUESSED_RANGE)


def checked_rule(value_range: Any) -> Rule:
    if value_range is None or isinstance(value_range, Rule):
        return value_range or GUESS
    if isinstance(value_range, str) and value_range == "auto":
        return Rule(OWN_EXTREMES)
    try:
        black, white = value_range
        if (
            math.isfinite(black)
            and math.isfinite(white)
            and abs(float(white) - float(black)) > 1e-300
        ):
            return Rule(GIVEN_RANGE, guessing.linear(float(black), float(white)))
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(
        f"value_range must be (black, white), two different numbers, or 'auto', not {value_range!r}"
    )


def rule_for(
    images: Sequence[Any], value_range: Any, is_deep: bool = False, noise_is_texture: bool = False
) -> Rule | None:
    """Return the rule for a job's one or two pictures, or None if they keep their bytes."""
    if value_range is None and images[0].dtype.char in "B?" and images[-1].dtype.char in "B?":
        return None
    return checked_rule(value_range)._replace(is_deep=is_deep, noise_is_texture=noise_is_texture)


def keeps_its_bytes(dtype: np.dtype[Any], rule: Rule) -> bool:
    return rule.kind == GUESSED_RANGE and dtype.char in "B?"


def colours_of(image: NDArray[Any]) -> NDArray[Any]:
    return image[..., :3] if image.ndim == 3 else image


def _range_of(views: Sequence[NDArray[Any]], rule: Rule) -> Range:
    if rule.kind == GIVEN_RANGE:
        return rule.given
    extremes = [each for view in views for each in guessing.finite_extremes(colours_of(view))]
    if rule.kind == OWN_EXTREMES:
        return guessing.linear(min(extremes, default=0), max(extremes, default=0))
    some = guessing.sampled(colours_of(views[0]))
    return guessing.guessed_range(views[0], extremes, some, rule.noise_is_texture)


def _scale(values: NDArray[Any], limits: Range, top: int, out: NDArray[Any]) -> None:
    def levels(band: NDArray[Any], black: float, white: float) -> NDArray[Any]:
        factor = 0 if white == black else top / (white - black)
        with np.errstate(all="ignore"):
            return np.fmin(np.fmax((band.astype(float) - black) * factor, 0), top)

    rows = max(1, _BAND_PIXELS // values.shape[1])
    for first in range(0, len(values), rows):  # Doubles take up to eight times the room.
        band = values[first : first + rows]
        found = levels(band, limits.black, limits.white)
        if limits.dim_share:
            found += (levels(band, limits.dim_low, limits.dim_high) - found) * limits.dim_share
        out[first : first + rows] = np.rint(found)


def _in_levels(view: NDArray[Any], alike: Sequence[NDArray[Any]], rule: Rule) -> NDArray[Any]:
    """Scale a view's colours and its alpha. What is missing becomes black."""
    pixels = np.empty(view.shape, np.uint16 if rule.is_deep else np.uint8)
    top = 255 * 256 if rule.is_deep else 255
    _scale(colours_of(view), _range_of(alike, rule), top, colours_of(pixels))
    if view.shape[2:] == (4,):
        alphas = [other[..., 3] for other in alike if other.shape[2:] == (4,)]
        high = max((each for a in alphas for each in guessing.finite_extremes(a)), default=0)
        opaque = guessing.alpha_white(view.dtype.kind, high)
        _scale(view[..., 3], guessing.linear(0, opaque), 255, pixels[..., 3])
    return pixels


def as_eight_bits(image: NDArray[Any], value_range: ValueRange = None) -> NDArray[np.uint8]:
    """Return a picture for the eye: as the jobs scale it, with its alpha, and NaN in black."""
    rule = checked_rule(value_range)
    return (
        eight_bits(image)
        if keeps_its_bytes(image.dtype, rule)
        else _in_levels(image, [image], rule)
    )


def scaled(views: Sequence[NDArray[Any]], rule: Rule) -> list[NDArray[Any]]:
    """Return gray or RGB. Views of one type share their range, so that they stay comparable."""
    results = []
    for view in views:
        if keeps_its_bytes(view.dtype, rule):
            results.append(as_pixels(view))
            continue
        pixels = _in_levels(view, [other for other in views if other.dtype == view.dtype], rule)
        if view.shape[2:] == (4,):
            pixels = over_white(pixels, 255 * 256 if rule.is_deep else 255)
        if view.dtype.kind == "f" and np.isnan(colours_of(view).max()):
            missing.fill(pixels, np.isnan(np.atleast_3d(colours_of(view))).any(2))
        results.append(pixels)
    return results
