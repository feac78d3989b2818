"""Guessing which values are black and white. cuda/convert/ranges.cuh has the same rules."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyhough.kernels import libconvert as k
from pyhough.kernels.libconvert import Range
from pyhough.pictures import samples

Values = NDArray[Any]


class Bulk(NamedTuple):
    """What the samples say of a picture, less its few most extreme pixels."""

    low: float
    median: float
    high: float
    roughness: float
    """The median second difference, or 1.65 times the noise."""


def linear(black: float, white: float) -> Range:
    return Range(black, white, 0, 0, 0)


def finite_extremes(values: Values) -> list[float]:
    """Return the lowest and the highest of the finite values, or nothing if there is none."""
    if not np.isfinite(found := [values.min(), values.max()]).all():
        finite = values[np.isfinite(values)]
        found = [finite.min(), finite.max()] if finite.size else []
    return [float(each) for each in found]


def sampled(colours: Values) -> Values:
    """Return a row for each sample: its value, and the steps from there to its two neighbours."""
    colours = np.atleast_3d(colours)
    height, width, channels = colours.shape
    y, x = samples.places(height, width, k.RANGE_SAMPLES)
    columns = (x[:, None] + (0, -1, 1)).clip(0, width - 1)
    found = colours[y[:, None], columns, np.arange(len(x))[:, None] % channels].astype(float)
    with np.errstate(all="ignore"):
        found[:, 1:] -= found[:, :1]
        return found[np.isfinite(found[:, 1] + found[:, 2])]


def _bits_beyond_eight(high: float) -> int:
    return max(0, int(min(max(high, 0), 65535)).bit_length() - 8)


def _usual_white(kind: str, high: float) -> float:
    """Return 1 or 255 for floats, which may overshoot by a 16th, or the top of 8 to 16 bits."""
    if kind == "b" or (kind == "f" and high <= 1 + 1 / 16):
        return 1
    if kind == "f" and high <= 255 + 255 / 16:
        return 255
    return (256 << _bits_beyond_eight(high)) - 1


def alpha_white(kind: str, high: float) -> float:
    """Return the alpha that means opaque. One of 255, shifted up, counts too."""
    usual = _usual_white(kind, high)
    return min(high, usual) if high >= usual - usual / 256 else usual


def _eight_bit_white(kind: str, values: Values) -> float:
    """Return the white of an 8-bit picture that is stored in a wider type, or 0 for any other."""
    low, high = values.min(), values.max()
    if low < 0 or high > 65535:
        return 0
    levels = np.rint(values * 255)
    if kind == "f" and high <= 1 and (abs(values * 255 - levels) <= levels / 1024).all():
        return 1
    whole = values.astype(int)
    if (whole != values).any():
        return 0
    if high <= 255:
        return 255
    if not (whole % 257).any():
        return 65535
    bits = int(np.bitwise_or.reduce(whole))
    unused, needed = (bits & -bits).bit_length() - 1, _bits_beyond_eight(high)
    if unused < needed:
        return 0
    # A dark picture that was shifted up shows by the low bits that no pixel has.
    run = bits >> unused
    is_dark = run & (run + 1) == 0 and run.bit_count() >= k.FEWEST_RUN_BITS and unused <= 8
    return 255 << (unused if is_dark else needed)


def _measured_range(
    kind: str, low: float, high: float, bulk: Bulk, noise_is_texture: bool
) -> Range:
    # 1. Drop an extreme that lies far from all the rest.
    spread = bulk.high - bulk.low
    reach = max(2 * spread, 128 * bulk.roughness)
    high = bulk.high if spread > 0 and high - bulk.high > reach else high
    low = bulk.low if spread > 0 and bulk.low - low > reach else low

    # 2. Give no more than a level to a count, or to the noise of a picture that has little else.
    used, usual = high - low, _usual_white(kind, high)
    for_noise = 0 if noise_is_texture else 256 * bulk.roughness - 32 * spread
    span = max(used, for_noise, 0 if kind == "f" else 255)

    # 3. Keep the usual range if the picture fills a quarter of it, or cannot be stretched.
    fits = low >= -usual / 16 and high <= usual + usual / 16
    if fits and (4 * used >= usual or span >= usual or span == 0):
        return linear(0, usual)

    # 4. Share out the spare levels, so that a bright picture stays bright.
    below = min(max(low / (usual - used), 0), 1) if fits else 0.5
    black = low - (span - used) * below
    return linear(black, black + span)


def _with_dim_things(found: Range, some: Values, bulk: Bulk) -> Range:
    """Look for flat things that stand clear of the noise, and yet too near the background for the
    range to show them, as dim cells do beside a bright one.
    """
    values, left, right = some.T
    span, rise = found.white - found.black, abs(values - bulk.median)
    is_near = rise < span / (64 if bulk.roughness > 0 else 512)
    dim = values[is_near & (rise > 4 * bulk.roughness) & (2 * (abs(left) + abs(right)) < rise)]
    is_deep = 2048 * bulk.roughness < span
    if len(dim) < k.FEWEST_DIM_SAMPLES or 4 * is_near.sum() < 3 * len(some) or not is_deep:
        return found
    least, most = min(float(dim.min()), bulk.median), max(float(dim.max()), bulk.median)
    margin = max(32 * bulk.roughness - (most - least) / 2, 2 * bulk.roughness)
    # A large share would move a bright thing's edge out to the foot of its blur.
    share = 0.75 if 2 * len(dim) > len(some) else 0.125
    return Range(found.black, found.white, least - margin, most + margin, share)


def guessed_range(
    picture: Values, extremes: Sequence[float], some: Values, noise_is_texture: bool = False
) -> Range:
    """Guess for pictures like this one, from their extremes and what `sampled` gave of them."""
    kind = picture.dtype.kind
    low, high = min(extremes, default=0), max(extremes, default=0)
    if white := _eight_bit_white(kind, np.append(some[:, 0], [low, high])):
        return linear(0, white)
    bulk = Bulk(low, low, high, 0)
    if count := len(some):
        skipped, middle = count // k.OUTLIER_ONE_IN, count // 2
        values, bends = np.sort(some[:, 0]).tolist(), np.sort(abs(some[:, 1] + some[:, 2])).tolist()
        bulk = Bulk(values[skipped], values[middle], values[count - 1 - skipped], bends[middle])
    if picture.shape[0] * picture.shape[1] < k.FEWEST_NOISY_PIXELS:
        bulk = bulk._replace(roughness=0)
    return _with_dim_things(_measured_range(kind, low, high, bulk, noise_is_texture), some, bulk)
