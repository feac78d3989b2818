"""Circles: votes for centres, their radii, a fit of each down the pyramid, and no repeats."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough import observe
from pyhough.jobs.circles.plan import Plan
from pyhough.jobs.circles.reference_blobs import find_blobs
from pyhough.jobs.circles.reference_repeats import without_repeats
from pyhough.jobs.circles.reference_rim import CANDIDATE, Field, fit_rims, points_at, slopes_of
from pyhough.jobs.edges.plan import SOFT
from pyhough.jobs.edges.reference import filtered
from pyhough.jobs.edges.reference_crests import Crests, f4, rounded
from pyhough.jobs.edges.reference_gradients import Values, planes_of, strongest_gradients
from pyhough.jobs.records import Detection
from pyhough.kernels import libcircles as k
from pyhough.kernels.common import CIRCLE, PIXEL, UNIT
from pyhough.pictures.pixels import as_mask, as_picture

_AT_ONCE = 256  # The samples of so many guesses stay in the cache.


def _pyramid(image: Values, plan: Plan, region: Values | None) -> list[Field]:
    planes, fields, blur = planes_of(as_picture(image)), [], (1, 4, 6, 4, 1)
    counts = np.ones(image.shape[:2], bool) if region is None else as_mask(region)
    for _ in plan.levels:
        fields.append(Field(*strongest_gradients(planes, SOFT), np.ascontiguousarray(counts)))
        planes = [filtered(np.pad(p, 2, "edge"), blur, blur)[::2, ::2] + 128 >> 8 for p in planes]
        planes[1:] = [chroma + 128 >> 8 << 8 for chroma in planes[1:]]
        counts = counts[::2, ::2]
    return fields


def _centres(edges: Crests, low: int, polarity: int) -> tuple[Values, ...]:
    """Return the rows and columns of the peaks of an octave's votes."""
    (height, width), pad = edges.numbers.shape, 2 * low + 3 + k.OUTSIDE
    pitch, per_unit = width + 2 * pad, -polarity * (64 * PIXEL // UNIT)
    spacing = 2 if low >= k.SPARSE_RADIUS else 1
    (voters,) = np.nonzero(
        (edges.x > 0) & (np.where(edges.along_x, edges.y, edges.x) % spacing == 0)
    )
    x = 64 * ((edges.x + pad) * PIXEL + PIXEL // 2 + edges.offset * edges.along_x)[voters]
    y = 64 * ((edges.y + pad) * PIXEL + PIXEL // 2 + edges.offset * ~edges.along_x)[voters]
    votes = np.zeros((height + 2 * pad, pitch), np.int32)
    for radius in range(low, 2 * low + 1):
        row, column = (
            start + radius * per_unit * unit[voters] >> 14
            for start, unit in ((y, edges.unit_y), (x, edges.unit_x))
        )
        np.add.at(
            votes.ravel(),
            row * pitch + column,
            np.int32((k.VOTE_SCALE + radius // 2) // radius * spacing),
        )
    inner = slice(2 * low + 1, -2 * low - 1)
    smoothed = filtered(votes[inner, inner], (1, 2, 1), (1, 2, 1))
    rows, columns = np.nonzero(smoothed[1:-1, 1:-1] >= k.LEAST_CENTRE_VOTES)
    around = [smoothed[rows + down, columns + right] for down, right in np.ndindex(3, 3)]
    is_peak = around[4] == np.max(around, 0)
    return rows[is_peak] - k.OUTSIDE, columns[is_peak] - k.OUTSIDE


def _likely_radii(field: Field, centres: Values, polarity: Values, low: int) -> tuple[Values, ...]:
    """Return each centre's number, and the radii from `low` at which most sectors have an edge."""
    sectors = slice(None, None, 2)
    points = points_at(centres, np.arange(low - 3, 2 * low + 4) * PIXEL, sectors)
    slope, across = slopes_of(
        field.nearest(field.gx, *points), field.nearest(field.gy, *points), polarity, sectors
    )
    edge = (
        (slope > np.maximum(k.FAINTEST_RIM, 3 * across))[..., 1:-1]
        & (slope[..., 1:-1] > slope[..., :-2])
        & (slope[..., 1:-1] >= slope[..., 2:])
    )
    rank = 64 * (edge[..., :-2] | edge[..., 1:-1] | edge[..., 2:]).sum(1) + edge[..., 1:-1].sum(1)
    here = rank[:, 1:-1]
    return np.nonzero(
        (here >= 64 * k.LEAST_SECTORS) & (here > rank[:, :-2]) & (here >= rank[:, 2:])
    )


def _guesses(field: Field, number: int, plan: Plan) -> Iterator[Values]:
    """Yield a row for each guess: its ring, its polarity, and a number that no other has."""
    edges = Crests(field.gx, field.gy, k.FAINTEST_RIM, field.counts)
    if number == 0:
        observe.stage("edge", lambda: (edges.numbers > 0) * np.uint8(255))
    if number and min(field.gx.shape) < k.SMALLEST_VOTING:
        return
    for octave, polarity in product(range(k.OCTAVES), (1, -1)):
        low = k.FIRST_OCTAVE << octave
        if 2 * low << number < plan.least_guess or low << number > plan.most_guess:
            continue
        centres = np.stack(_centres(edges, low, polarity)[::-1], 1)
        for some in np.array_split(centres, len(centres) // _AT_ONCE + 1):
            which, step = _likely_radii(field, some * PIXEL, np.full(len(some), polarity), low)
            x, y = some[which].T
            origin = plan.cell_at(number, x, y) << 9 | octave << 7 | (polarity < 0) << 6 | step
            yield np.stack(
                [x * PIXEL, y * PIXEL, (low + step) * PIXEL, np.full_like(x, polarity), origin], 1
            )


def _needed_coverage(size: Values) -> Values:
    """Return the coverage that a circle needs, given its radius in widths of its edge."""
    past = [size.clip(low, 2 * low) - low for low in (5, 10, 20)]
    return f4(0.9) - past[0] * f4(0.02) - past[1] * f4(0.025) - past[2] * f4(0.005)


def _follow(fields: list[Field], guesses: Values) -> NDArray[np.void]:
    """Refit guesses from the coarsest of these levels to the finest, and keep the well covered."""
    found = np.zeros(len(guesses), CANDIDATE)
    going = np.arange(len(guesses))
    rings = guesses[:, :3]
    margin, round_margin, size, fullest = (np.full(len(going), at, f4) for at in (-1, -1, 0, 0))
    for number, field in reversed(list(enumerate(fields))):
        rims = fit_rims(field, rings, guesses[going, 3])
        holds = (rims.rays.sum(1) >= k.FEWEST_RAYS) & (rims.rings[:, 2] >= k.LEAST_RADIUS)
        rings, rays, credit, strength, sharpness, ovalness = (part[holds] for part in rims)
        going, width = going[holds], np.maximum(f4(k.SHARP_STEP) / sharpness, 1)
        here = rings[:, 2].astype(f4) / PIXEL / width
        coverage = rays.sum(1).astype(f4) / k.RAYS + credit
        spare = coverage - _needed_coverage(here)
        oval = np.maximum(ovalness - f4(k.OVAL_ALLOWANCE), 0)
        for best, now in (
            (margin, spare),
            (round_margin, spare - oval * k.OVAL_COST),
            (size, here),
            (fullest, coverage),
        ):
            best[going] = np.maximum(best[going], now)
        is_fine = coverage >= fullest[going] * f4(k.FINE_SHARE)
        unshrunk = np.c_[rings[:, :2], rings[:, 2] + k.BLUR_SHRINKAGE // rings[:, 2]]
        results = {
            "ring": unshrunk << number,
            "strength": strength,
            "rays": rays,
            "edge_width": rounded(width * (PIXEL << number)),
        }
        for name, values in results.items():
            found[name][going[is_fine]] = values[is_fine]
        rings = 2 * rings
    margin = np.where(size < k.SMALL_RADIUS, round_margin, margin)
    merit = rounded(fullest * 1024) << 10 | rounded(margin * 1024)
    found["key"] = ~merit.astype(np.int64) << 40 | guesses[:, 4]
    return found[margin >= 0]


def find_circles(image: NDArray[Any], plan: Plan, region: NDArray[Any] | None = None) -> Detection:
    fields, parts = _pyramid(image, plan, region), []
    for number, field in enumerate(fields):
        guesses = np.concatenate([np.empty((0, 5), np.int64), *_guesses(field, number, plan)])
        parts += [
            _follow(fields[: number + 1], some)
            for some in np.array_split(guesses, len(guesses) // _AT_ONCE + 1)
        ]
        if number:
            parts += find_blobs(fields[: number + 1], plan)
    candidates = np.concatenate(parts)
    radii = candidates["ring"][:, 2]
    kept = without_repeats(
        candidates[(radii >= plan.min_radius) & (radii <= plan.max_radius)], plan
    )
    columns = *(kept["ring"].T / PIXEL), kept["rays"].mean(1)
    return Detection(np.asarray(np.rec.fromarrays(columns, dtype=CIRCLE), CIRCLE), 0, 0)
