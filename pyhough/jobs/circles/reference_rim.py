"""Fitting circles to the edges on 64 rays from their centres. Each array has a row for each circle.

A ring is x, y and a radius, in parts of PIXEL of its level.
"""

from typing import Any, NamedTuple

import numpy as np

from pyhough.jobs.edges.reference_crests import f4, rounded
from pyhough.jobs.edges.reference_gradients import Values, magnitude_of
from pyhough.kernels import libcircles as k
from pyhough.kernels.common import PIXEL

_TURNS = np.arange(k.RAYS) * (2 * np.pi / k.RAYS)
COS, SIN = np.rint(np.multiply([np.cos(_TURNS), np.sin(_TURNS)], 2**k.RAY_BITS)).astype(np.int32)
SHORT_COS, SHORT_SIN = (np.trunc(part / 64).astype(np.int32) for part in (COS, SIN))
DOUBLED = 2 * np.arange(k.RAYS) % k.RAYS
_SAMPLES = np.arange(-k.RIM_REACH - 2, k.RIM_REACH + 3)


CANDIDATE = np.dtype(
    [
        ("ring", "i8", 3),
        ("strength", "i8"),
        ("bulge", "i8"),
        ("rays", "?", k.RAYS),
        ("edge_width", "i8"),
        ("key", "i8"),
    ]
)


def points_at(rings: Values, distance: Any, rays: Any = slice(None)) -> tuple[Values, Values]:
    """Return the points at these distances along each ring's rays.

    `distance` is (circles or 1, 1, samples), and the results are (circles, rays, samples).
    """
    half = 1 << k.RAY_BITS - 1
    x, y = (
        rings[:, axis, None, None]
        + (distance * part[rays, None].astype(np.int64) + half >> k.RAY_BITS)
        for axis, part in enumerate((COS, SIN))
    )
    return x, y


def slopes_of(
    gx: Values, gy: Values, polarity: Values, rays: Any = slice(None)
) -> tuple[Values, Values]:
    """Return the gradient along each ray, and its size across it."""
    cos, sin = COS[rays, None], SIN[rays, None]
    slope = polarity[:, None, None] * (gx * cos + gy * sin >> k.RAY_BITS)
    return slope, abs(gx * sin - gy * cos) >> k.RAY_BITS


class Field(NamedTuple):
    """One level's gradients, which are 0 outside it."""

    gx: Values
    gy: Values
    counts: Values

    def _pixel(self, x: Values, y: Values, spare: int = 0) -> tuple[Values, Values]:
        height, width = self.gx.shape
        inside = (x >= 0) & (y >= 0) & (x < width - spare) & (y < height - spare)
        return (y * width + x) * inside, inside

    def nearest(self, plane: Values, x: Values, y: Values) -> Values:
        at, inside = self._pixel(x + PIXEL // 2 >> 8, y + PIXEL // 2 >> 8)
        return plane.take(at) * inside

    def between(self, x: Values, y: Values) -> tuple[Values, Values]:
        (at, inside), width = self._pixel(x >> 8, y >> 8, 1), self.gx.shape[1]
        right, down = (x & 255).astype(np.int32), (y & 255).astype(np.int32)

        def of(plane: Values) -> Any:
            upper, lower = (
                plane.take(row, mode="clip") * (PIXEL - right)
                + plane.take(row + 1, mode="clip") * right
                for row in (at, at + width)
            )
            return (upper * (PIXEL - down) + lower * down + PIXEL**2 // 2) // PIXEL**2 * inside

        return of(self.gx), of(self.gy)


class Steps(NamedTuple):
    """The strongest step in brightness on each ray. A ray with none has zeros."""

    strength: Values
    offset: Values
    bend: Values


def steps_at(field: Field, rings: Values, radii: Values, polarity: Values, is_blob: bool) -> Steps:
    x, y = points_at(rings, radii[..., None] + _SAMPLES * PIXEL)
    slopes, across = slopes_of(*field.between(x, y), polarity)
    faces = slopes > np.maximum(k.FAINTEST_RIM, (1 if is_blob else 3) * across)
    far_in, before, slope, after, far_out = (
        slopes[..., i : i + len(_SAMPLES) - 4] for i in range(5)
    )
    # A step has fallen to three quarters 2 px away, which a ramp has not.
    is_step = (
        faces[..., 2:-2]
        & (slope > before)
        & (slope >= after)
        & (is_blob | (2 * (far_in + far_out) < 3 * slope))
    )
    is_step &= field.nearest(field.counts, x[..., 2:-2], y[..., 2:-2])
    best = (slope * is_step).argmax(2, keepdims=True)
    strength, rise, fall = (
        np.take_along_axis(part * is_step, best, 2)[..., 0]
        for part in (slope, slope - before, slope - after)
    )
    place = (PIXEL * rise + (rise + fall) // 2) // np.maximum(rise + fall, 1)
    offset = (best[..., 0] - k.RIM_REACH) * PIXEL + place - PIXEL // 2
    return Steps(strength, offset * (strength > 0), rise + fall)


def best_change(weights: Values, offsets: Values) -> Values:
    """Return the change of each ring's centre and radius, by weighted least squares."""

    def total(part: Values, bits: int = 0) -> Values:
        return (weights * part).sum(1).astype(f4) * f4(2.0**-bits)

    cos, sin, ridge = SHORT_COS, SHORT_SIN, f4(k.FULL_WEIGHT / 100)
    n = total(np.ones_like(cos)) + ridge
    outwards = total(offsets)
    c = total(cos, 8)
    s = total(sin, 8)
    mean_c, mean_s = c / n, s / n
    cc = total(cos * cos, 16) + ridge - mean_c * c
    ss = total(sin * sin, 16) + ridge - mean_s * s
    cs = total(cos * sin, 16) - mean_c * s
    push_x = total(offsets * cos, 8) - mean_c * outwards
    push_y = total(offsets * sin, 8) - mean_s * outwards
    determinant = cc * ss - cs * cs
    x = (push_x * ss - push_y * cs) / determinant
    y = (push_y * cc - push_x * cs) / determinant
    change = np.stack([x, y, outwards / n - mean_c * x - mean_s * y], 1)
    return rounded(change.clip(-k.LONGEST_STEP, k.LONGEST_STEP))


def in_runs(rays: Values, length: int) -> Values:
    ends = np.all([np.roll(rays, by, 1) for by in range(length)], 0)
    return np.any([np.roll(ends, -by, 1) for by in range(length)], 0)


def errors_after(change: Values, offsets: Values) -> Values:
    half = k.RAYS // 2
    shift = change[:, :1] * SHORT_COS[:half] + change[:, 1:2] * SHORT_SIN[:half] + 128 >> 8
    return offsets - change[:, 2:] - np.hstack([shift, -shift])


def weights_of(errors: Values, band: Values) -> Values:
    ratio = (2 * errors).astype(f4) / band.astype(f4)
    return rounded(k.FULL_WEIGHT / (ratio * ratio + 1))


class Rims(NamedTuple):
    rings: Values
    rays: Values
    credit: Values
    """The coverage that it earns for its breaks, or for the part outside the picture."""
    strength: Values
    sharpness: Values
    """The bend of its steps over their strength."""
    ovalness: Values
    """How far it bulges as an ellipse, over its radius."""


def _is_broken(field: Field, rings: Values, pairs: Values, strength: Values) -> Values:
    """Say which rims show in short runs all round a plain inside, as a worn coin's does."""
    halfway = points_at(rings, rings[:, 2, None, None] >> 1)
    inside = magnitude_of(*field.between(*halfway)).sum((1, 2))
    count, rim = pairs.sum(1), (strength * pairs).sum(1)
    is_clear = rim // np.maximum(count, 1) >= np.maximum(inside // 10, k.FAINTEST_BLOB)
    return is_clear & (count >= k.FEWEST_RAYS) & ~in_runs(~pairs, k.LONGEST_HIDDEN + 1).any(1)


def _is_foot(field: Field, rings: Values, polarity: Values, strength: Values) -> Values:
    """Say which steps lead smoothly into a steeper slope, as at the foot of a bright blur."""
    whole, depth = k.RAYS * strength, k.NEAR_FOOT
    is_foot, goes_on, last = np.zeros(len(rings), bool), np.ones(len(rings), bool), whole
    while depth <= k.FAR_FOOT and goes_on.any():
        points = points_at(rings, rings[:, 2, None, None] - depth)
        slope = slopes_of(*field.between(*points), polarity)[0].sum((1, 2))
        goes_on &= (32 * slope > whole) & (slope < 3 * last)
        is_foot |= goes_on & (slope > whole)
        last, depth = slope, depth + depth // 2
    return is_foot


def fit_rims(field: Field, rings: Values, polarity: Values) -> Rims:
    for _round in range(k.FIT_ROUNDS):
        steps = steps_at(field, rings, rings[:, 2:], polarity, is_blob=False)
        band = k.LEAST_BAND + np.maximum(rings[:, 2:], 0) // k.BAND_OF_RADIUS
        weights = k.FULL_WEIGHT * (steps.strength > 0)
        for _ in range(k.REWEIGHTINGS):
            change = best_change(weights, steps.offset)
            errors = errors_after(change, steps.offset)
            weights = weights_of(errors, band) * (steps.strength > 0)
        rings = rings + change

    near = (steps.strength > 0) & (abs(errors) < band)
    pairs = in_runs(near, 2)
    is_broken = _is_broken(field, rings, pairs, steps.strength)
    rays = np.where(is_broken[:, None], pairs, in_runs(near, k.LEAST_RUN))
    count = np.maximum(rays.sum(1), 1)
    rays &= ~_is_foot(field, rings, polarity, (steps.strength * rays).sum(1) // count)[:, None]
    x, y = (part >> 8 for part in points_at(rings, rings[:, 2, None, None]))
    (height, width), rim = field.gx.shape, k.RIM_REACH
    outside = ((x < rim) | (y < rim) | (x >= width - rim) | (y >= height - rim)).sum((1, 2))
    is_cut = 8 * count >= 7 * (k.RAYS - outside)
    parts = steps.strength, steps.bend, errors * SHORT_COS[DOUBLED], errors * SHORT_SIN[DOUBLED]
    strength, bend, bulge_x, bulge_y = ((part * rays).sum(1).astype(f4) for part in parts)
    return Rims(
        rings,
        rays,
        np.where(is_broken, 5 * (k.RAYS - count), 4 * is_cut * outside).astype(f4) / (8 * k.RAYS),
        strength.astype(np.int64) // count,
        bend / np.maximum(strength, 1),
        np.sqrt(bulge_x * bulge_x + bulge_y * bulge_y)
        / (np.maximum(rings[:, 2], 1).astype(f4) * (128 * count).astype(f4)),
    )
