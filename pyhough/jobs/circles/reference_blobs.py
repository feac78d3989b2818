"""Plain round things that have no crisp, whole, circular rim, as in cuda/circles/blobs.cuh."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyhough.jobs.circles import reference_rim as rim
from pyhough.jobs.circles.plan import Plan
from pyhough.jobs.circles.reference_rim import DOUBLED, SHORT_COS, SHORT_SIN, Field
from pyhough.jobs.edges.reference_crests import f4, rounded
from pyhough.jobs.edges.reference_gradients import Values
from pyhough.kernels import libcircles as k
from pyhough.kernels.common import PIXEL

_AT_ONCE = 256
_FIRST_RADII = np.arange(k.SMALLEST_BLOB, k.LARGEST_BLOB + 1) * PIXEL


def _seeds(field: Field, polarity: int) -> tuple[Values, ...]:
    """Return the rows and columns around which the gradient most clearly points all one way."""
    (height, width), least = field.gx.shape, []
    gx, gy = (np.pad(polarity * part, 4) for part in (field.gx, field.gy))
    for straight, diagonal in (2, 2), (4, 3):
        outwards = []
        for down, right in {(y - 1, x - 1) for y, x in np.ndindex(3, 3)} - {(0, 0)}:
            reach, weight = (diagonal, 2) if down and right else (straight, 3)
            at = np.s_[4 + reach * down :, 4 + reach * right :]
            outwards.append(
                weight * (right * gx[at][:height, :width] + down * gy[at][:height, :width])
            )
        least.append(np.min(outwards, 0))
    scores = np.pad(np.max(least, 0), 1)
    rows, columns = np.nonzero(scores[1:-1, 1:-1] > k.FAINTEST_SEED)
    around = [scores[rows + down, columns + right] for down, right in np.ndindex(3, 3)]
    is_peak = np.argmax(around, 0) == 4
    return rows[is_peak], columns[is_peak]


def _wave(bulges: Values) -> Values:
    """Return how far an ellipse lies outside its mean circle, on each ray."""
    return bulges[:, :1] * SHORT_COS[DOUBLED] + bulges[:, 1:] * SHORT_SIN[DOUBLED] >> 8


class _Fits(NamedTuple):
    rings: Values
    bulges: Values
    strengths: Values
    errors: Values
    blur: Values
    """The square of the edge's width, in pixels."""


def _fitted(field: Field, rings: Values, bulges: Values, polarity: Values, rounds: int) -> _Fits:
    for _round in range(rounds):
        steps = rim.steps_at(field, rings, rings[:, 2:] + _wave(bulges), polarity, is_blob=True)
        counts = 6 * steps.strength > steps.strength.max(1, keepdims=True, initial=0)
        count, weights = counts.sum(1, keepdims=True), k.FULL_WEIGHT * counts
        band, is_whole = 64 + np.maximum(rings[:, 2:], 0) // 40, count >= k.WHOLE_RAYS
        for _ in range(2):
            change = rim.best_change(weights, steps.offset)
            errors = rim.errors_after(change, steps.offset) * counts
            sums = errors @ np.c_[SHORT_COS[DOUBLED], SHORT_SIN[DOUBLED]]
            more = rounded(sums.astype(f4) / (128 * np.maximum(count, 1)).astype(f4)) * is_whole
            errors -= _wave(more)
            weights = rim.weights_of(errors, band) * counts
        rings, bulges = rings + change, (bulges + more) * is_whole
    strengths, bends = steps.strength * counts, np.maximum((steps.bend * counts).sum(1), 1)
    return _Fits(rings, bulges, strengths, errors, strengths.sum(1).astype(f4) / bends.astype(f4))


def _judged(
    field: Field, fits: _Fits, polarity: Values, number: int
) -> tuple[NDArray[np.void], Values]:
    """Describe each fit as a candidate, and say whether it is a blob."""
    rings, bulges, strengths, errors, blur = fits
    radius, found = rings[:, 2], strengths > 0
    softness = (rounded(blur * 64) - 64 * (k.SOFT_BLUR - 1)).clip(0, 64)
    tolerance = 31 + radius // 83 + rounded(10 * np.sqrt(blur)) + radius * softness // (12 * 64)
    rays = found & (abs(errors) < tolerance[:, None])
    count = rays.sum(1)
    strength = (strengths * rays).sum(1) // np.maximum(count, 1)
    bulge = rounded(np.sqrt((bulges * bulges).sum(1).astype(f4)))
    size = rounded(np.sqrt((radius * radius).astype(f4) + blur * PIXEL**2))

    radii = (radius[:, None] + _wave(bulges))[..., None]
    beyond = (
        np.arange(1, k.OUTER_SAMPLES + 1) * np.maximum(radius // 4, 3 * PIXEL // 2)[:, None, None]
    )
    points = rim.points_at(rings, np.concatenate([radii >> 1, radii + beyond], 2))
    slopes, across = rim.slopes_of(*field.between(*points), polarity)
    inner, outer = ((abs(slopes) + across)[..., i].sum(1) for i in (0, -2))
    is_ring = (-3 * slopes[..., 1:].min(2) > strength[:, None]).sum(1) >= k.RING_RAYS
    whole, is_sharp = k.RAYS * strength, blur < k.SOFT_BLUR

    is_whole = (count >= k.WHOLE_RAYS) & (200 * bulge < 27 * radius)
    is_whole &= 20 * np.maximum(-slopes[..., 0], 0).sum(1) < whole
    is_whole &= 8 * (abs(strengths - strength[:, None]) * rays).sum(1) < count * strength
    is_whole &= is_sharp | (10 * outer < 3 * whole)
    is_whole &= size << number >= np.where(is_sharp, k.LEAST_RADIUS, k.LEAST_RADIUS - PIXEL)

    squares = (np.minimum(abs(errors), 1023) ** 2 * found).sum(1)
    is_packed = is_sharp & (count >= k.PACKED_RAYS) & (count < k.WHOLE_RAYS)
    is_packed &= ~rim.in_runs(~rays, k.LONGEST_HIDDEN + 1).any(1) & (30 * bulge < radius)
    is_packed &= (8 * inner < whole) & (10 * squares < 21 * tolerance**2 * found.sum(1))
    is_packed &= radius > k.LEAST_RADIUS

    candidates = np.zeros(len(rings), rim.CANDIDATE)
    candidates["ring"], candidates["bulge"] = np.c_[rings[:, :2], size] << number, bulge << number
    candidates["strength"], candidates["rays"] = strength, rays
    candidates["edge_width"] = PIXEL << number
    faintest = np.where(size << number < k.SPECK_RADIUS, k.FAINTEST_SPECK, k.FAINTEST_BLOB)
    return candidates, (is_whole | is_packed) & ~is_ring & (strength >= faintest)


def _followed(fields: list[Field], rings: Values, polarity: Values) -> NDArray[np.void]:
    """Fit blobs on the last of these levels, and follow the sharp ones to finer levels."""
    slopes, _ = rim.slopes_of(*fields[-1].between(*rim.points_at(rings, _FIRST_RADII)), polarity)
    rings[:, 2] = _FIRST_RADII[slopes.sum(1).argmax(1)]
    found = np.zeros(len(rings), rim.CANDIDATE)
    going = np.flatnonzero(slopes.sum(1).max(1) >= k.PACKED_RAYS * k.FAINTEST_BLOB)
    fits = _fitted(fields[-1], rings[going], np.zeros((len(going), 2), int), polarity[going], 1)
    rings, bulges = fits.rings, fits.bulges
    for number, field in reversed(list(enumerate(fields))):
        fits = _fitted(field, rings, bulges, polarity[going], 2)
        radius = fits.rings[:, 2]
        candidates, is_blob = _judged(field, fits, polarity[going], number)
        holds = (radius > 11 * PIXEL // 4) & (radius < 3 * k.LAST_BLOB * PIXEL)
        holds &= ~rim.in_runs(~candidates["rays"], k.RAYS // 4).any(1)
        # While it is small and sharp, our own blur may be what makes it look round.
        may_go_on = holds & (fits.blur < k.SOFT_BLUR) & (number > 0)
        is_unsure = may_go_on & (radius < k.SURE_BLOB * PIXEL)
        is_blob &= holds & ~is_unsure
        found[going[is_blob]] = candidates[is_blob]
        goes_on = is_unsure | (is_blob & may_go_on & (radius < k.LAST_BLOB * PIXEL))
        going, rings, bulges = going[goes_on], 2 * fits.rings[goes_on], 2 * fits.bulges[goes_on]
    return found


def find_blobs(fields: list[Field], plan: Plan) -> Iterator[NDArray[np.void]]:
    """Seed blobs on the last of these levels, and measure them on the finer ones."""
    for polarity in 1, -1:
        seeds = np.stack(_seeds(fields[-1], polarity)[::-1], 1)
        for some in np.array_split(seeds, len(seeds) // _AT_ONCE + 1):
            rings = np.c_[2 * PIXEL * some, 0 * some[:, 0]]
            found = _followed(fields[:-1], rings, np.full(len(some), polarity))
            count, cell = found["rays"].sum(1), plan.cell_at(len(fields) - 1, *some.T)
            merit = np.minimum(count, k.BLOB_RANK) * (1024 // k.RAYS) << 10 | count
            found["key"] = ~merit << 40 | cell << 9 | (polarity < 0) << 6 | 63
            yield found[count > 0]
