"""Circles: votes for centres, their radii, a fit of each down the pyramid, and no repeats."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough import observe
from pyhough.jobs.circles.plan import Plan
from pyhough.jobs.circles.reference_rim import COS, SIN, Field, fit_rims, points_at, slopes_of
from pyhough.jobs.edges.reference import filtered, gradients_of_plane
from pyhough.jobs.edges.reference_crests import Edges, Values, f4, rounded, shrink
from pyhough.jobs.records import Detection
from pyhough.kernels import libcircles as k
from pyhough.kernels.common import PIXEL, UNIT
from pyhough.kernels.libcircles import CIRCLE
from pyhough.pictures.pixels import as_mask

_AT_ONCE = 256  # guesses, which keeps their samples in the cache
_CANDIDATE = np.dtype(
    [
        ("ring", "i8", 3),
        ("strength", "i8"),
        ("rays", "?", k.RAYS),
        ("coverage", "f4"),
        ("edge_width", "i8"),
        ("key", "i8"),
    ]
)


def _pyramid(image: Values, plan: Plan, region: Values | None) -> list[Field]:
    gray, fields, blur = shrink(image, 1), [], (1, 4, 6, 4, 1)
    counts = np.ones(gray.shape, bool) if region is None else as_mask(region)
    for _ in plan.levels:
        gx, gy = ((part + 64) >> 7 for part in gradients_of_plane(gray, 7))
        fields.append(Field(gx, gy, np.ascontiguousarray(counts)))
        gray = filtered(np.pad(gray, 2, "edge"), blur, blur)[::2, ::2] + 128 >> 8
        counts = counts[::2, ::2]
    return fields


def _centres(edges: Edges, low: int, polarity: int) -> tuple[Values, ...]:
    """The rows and columns of the peaks of an octave's votes."""
    (height, width), pad = edges.numbers.shape, 2 * low + 2
    pitch, per_unit = width + 2 * pad, -polarity * (64 * PIXEL // UNIT)
    x = 64 * ((edges.x + pad) * PIXEL + PIXEL // 2 + edges.offset * edges.along_x)[1:]
    y = 64 * ((edges.y + pad) * PIXEL + PIXEL // 2 + edges.offset * ~edges.along_x)[1:]
    votes = np.zeros((height + 2 * pad, pitch), np.int32)
    for radius in range(low, 2 * low + 1):
        row, column = (
            start + radius * per_unit * unit[1:] >> 14
            for start, unit in ((y, edges.unit_y), (x, edges.unit_x))
        )
        np.add.at(
            votes.ravel(), row * pitch + column, np.int32((k.VOTE_SCALE + radius // 2) // radius)
        )
    smoothed = filtered(votes[pad - 2 : 2 - pad, pad - 2 : 2 - pad], (1, 2, 1), (1, 2, 1))
    rows, columns = np.nonzero(smoothed[1:-1, 1:-1] >= k.LEAST_CENTRE_VOTES)
    around = [smoothed[rows + down, columns + right] for down, right in np.ndindex(3, 3)]
    is_peak = around[4] == np.max(around, 0)
    return rows[is_peak], columns[is_peak]


def _likely_radii(field: Field, centres: Values, polarity: Values, low: int) -> tuple[Values, ...]:
    """Which centre, and which radius from `low`: those at which the sectors with an edge peak."""
    sectors = slice(None, None, 2)
    points = points_at(centres, np.arange(low - 3, 2 * low + 4) * PIXEL, sectors)
    slope, faces = slopes_of(
        field.nearest(field.gx, *points), field.nearest(field.gy, *points), polarity, sectors
    )
    edge = (
        faces[..., 1:-1]
        & (slope[..., 1:-1] > slope[..., :-2])
        & (slope[..., 1:-1] >= slope[..., 2:])
    )
    rank = 64 * (edge[..., :-2] | edge[..., 1:-1] | edge[..., 2:]).sum(1) + edge[..., 1:-1].sum(1)
    here = rank[:, 1:-1]
    return np.nonzero(
        (here >= 64 * k.LEAST_SECTORS) & (here > rank[:, :-2]) & (here >= rank[:, 2:])
    )


def _guesses(field: Field, number: int, plan: Plan) -> Iterator[Values]:
    """Rows of a ring, its polarity, and a number that no other guess has."""
    edges = Edges(field.gx, field.gy, k.FAINTEST_RIM, field.counts)
    if number == 0:
        observe.stage("edge", lambda: (edges.numbers > 0) * np.uint8(255))
    width, _, first_pixel, _ = plan.levels[number].tolist()
    for octave, polarity in product(range(k.OCTAVES), (1, -1)):
        low = k.FIRST_OCTAVE << octave
        if 2 * low << number < plan.least_guess or low << number > plan.most_guess:
            continue
        centres = np.stack(_centres(edges, low, polarity)[::-1], 1)
        for some in np.array_split(centres, len(centres) // _AT_ONCE + 1):
            which, step = _likely_radii(field, some * PIXEL, np.full(len(some), polarity), low)
            x, y = some[which].T
            origin = (first_pixel + y * width + x) << 9 | octave << 7 | (polarity < 0) << 6 | step
            yield np.stack(
                [x * PIXEL, y * PIXEL, (low + step) * PIXEL, np.full_like(x, polarity), origin], 1
            )


def _needed_coverage(size: Values) -> Values:
    """By a circle's radius in widths of its edge."""
    past = [size.clip(low, 2 * low) - low for low in (5, 10, 20)]
    return f4(0.9) - past[0] * f4(0.02) - past[1] * f4(0.025) - past[2] * f4(0.005)


def _follow(fields: list[Field], guesses: Values) -> NDArray[np.void]:
    """From the last of these levels to the first. It gives those that have enough coverage."""
    found = np.zeros(len(guesses), _CANDIDATE)
    going = np.arange(len(guesses))
    rings = guesses[:, :3]
    margin, round_margin, size = (np.full(len(guesses), start, f4) for start in (-1, -1, 0))
    for number, field in reversed(list(enumerate(fields))):
        rims = fit_rims(field, rings, guesses[going, 3])
        holds = (rims.rays.sum(1) >= k.FEWEST_RAYS) & (rims.rings[:, 2] >= k.LEAST_RADIUS)
        rings, rays, coverage, strength, sharpness, ovalness = (part[holds] for part in rims)
        going, width = going[holds], np.maximum(f4(k.SHARP_STEP) / sharpness, 1)
        here = rings[:, 2].astype(f4) / PIXEL / width
        spare = coverage - _needed_coverage(here)
        oval = np.maximum(ovalness - f4(k.OVAL_ALLOWANCE), 0)
        for best, now in (
            (margin, spare),
            (round_margin, spare - oval * k.OVAL_COST),
            (size, here),
            (found["coverage"], coverage),
        ):
            best[going] = np.maximum(best[going], now)
        is_fine = coverage >= found["coverage"][going] * f4(k.FINE_SHARE)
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
    merit = rounded(found["coverage"] * 1024) << 10 | rounded(margin * 1024)
    found["key"] = ~merit.astype(np.int64) << 40 | guesses[:, 4]
    return found[margin >= 0]


def _stands(mine: Any, kept: NDArray[np.void], concentric: bool) -> bool:
    """Whether over half its rim is its own."""
    ring, theirs = mine["ring"], kept["ring"]
    least = k.SAME_WIDTHS * mine["edge_width"]
    hundredth = np.minimum(ring[2], theirs[:, 2]) // 100
    reach = least + k.SAME_RIM_PERCENT * hundredth << (2 * mine["strength"] < kept["strength"])
    apart = (theirs[:, 0] - ring[0]) ** 2 + (theirs[:, 1] - ring[1]) ** 2
    if not concentric and (apart < (least + k.SAME_CENTRE_PERCENT * hundredth) ** 2).any():
        return False
    near = apart < (ring[2] + theirs[:, 2] + reach + 2) ** 2
    (their_x, their_y, radius), reach = theirs[near].T, reach[near]
    x, y = (
        part[0] - centre
        for part, centre in zip(points_at(ring[None], ring[2]), (their_x, their_y), strict=True)
    )
    meets = (x * x + y * y > np.maximum(radius - reach, 0) ** 2) & (
        x * x + y * y < (radius + reach) ** 2
    )
    meets &= x * COS[:, None] + y * SIN[:, None] > 0  # rims that bend apart are not one
    return bool(2 * (mine["rays"] & ~meets.any(1)).sum() > mine["rays"].sum())


def find_circles(image: NDArray[Any], plan: Plan, region: NDArray[Any] | None = None) -> Detection:
    fields, parts = _pyramid(image, plan, region), []
    for number, field in enumerate(fields):
        guesses = np.concatenate([np.empty((0, 5), np.int64), *_guesses(field, number, plan)])
        parts += [
            _follow(fields[: number + 1], some)
            for some in np.array_split(guesses, len(guesses) // _AT_ONCE + 1)
        ]
    candidates = np.concatenate(parts)
    radii = candidates["ring"][:, 2]
    candidates = candidates[(radii >= plan.min_radius) & (radii <= plan.max_radius)]
    kept, count = np.empty_like(candidates), 0
    for candidate in candidates[np.argsort(candidates["key"])]:
        if count != plan.max_circles and _stands(candidate, kept[:count], plan.concentric):
            kept[count], count = candidate, count + 1
    columns = *(kept["ring"][:count].T / PIXEL), kept["coverage"][:count]
    return Detection(np.asarray(np.rec.fromarrays(columns, dtype=CIRCLE), CIRCLE), 0, 0)
