"""A page's skew: for each angle, the energy of a profile of its edges' votes."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyhough import observe
from pyhough.jobs.edges.reference_crests import EdgeMap, find_edges
from pyhough.jobs.pages.plan import COSINES, WEIGHTS, Plan, best_coarse_angle, judged
from pyhough.jobs.pages.reference_turn import turn
from pyhough.jobs.records import Detection
from pyhough.kernels import libpages as k
from pyhough.kernels.common import PIXEL
from pyhough.pictures.pixels import as_pixels

Integers = NDArray[Any]
_RIGHT_ANGLE = k.COARSE_ANGLES // 2
_REACH = int(np.argmin(WEIGHTS > 0))  # the half degrees at which an edge no longer votes


class _Edges(NamedTuple):
    x: Integers
    """In sixteenths of a pixel."""
    y: Integers
    direction: Integers
    """In half degrees."""
    tile: Integers
    rank: Integers
    """It rises along the list."""


def _without_frame(edges: EdgeMap) -> NDArray[np.bool_]:
    """Less those at the rim, and each outermost one that is dark on its outer side."""
    (height, width), kept = edges.present.shape, np.zeros_like(edges.present)
    rim_y, rim_x = height // k.RIM_SHARE, width // k.RIM_SHARE
    inner = np.s_[rim_y : height - rim_y, rim_x : width - rim_x]
    kept[inner] = edges.present[inner]
    for quarter in range(4):  # the right, the bottom, the left and the top come first in turn
        present, direction, view = (
            np.rot90(a, quarter + 1) for a in (edges.present, edges.direction, kept)
        )
        rows, columns = present.argmax(0), np.arange(present.shape[1])
        is_dark_outside = WEIGHTS[direction[rows, columns] // 2 - quarter * _RIGHT_ANGLE] < 0
        view[rows[is_dark_outside], columns[is_dark_outside]] = False
    return kept


def _listed(edges: EdgeMap) -> _Edges:
    """In the order of their directions over a half turn, twice, so that voters lie together."""
    y, x = np.nonzero(_without_frame(edges))
    order = np.tile(np.argsort(edges.direction[y, x] // 2 % k.COARSE_ANGLES, kind="stable"), 2)
    y, x = at = y[order], x[order]
    place = np.minimum((edges.offset[at] + PIXEL // 2) // 16, 15)
    along_x = edges.along_x[at]
    tile = y // k.PAGE_TILE * (edges.present.shape[1] // k.PAGE_TILE + 1) + x // k.PAGE_TILE
    direction = edges.direction[at] // 2
    rank = direction % k.COARSE_ANGLES + np.repeat([0, k.COARSE_ANGLES], len(order) // 2)
    return _Edges(
        16 * x + np.where(along_x, place, 8),
        16 * y + np.where(along_x, 8, place),
        direction,
        tile,
        rank,
    )


def _energy(edges: _Edges, coarse: int, fine: int, bins: int, by_tile: bool) -> int:
    """A profile wraps round after `bins`, a power of two that is more than it needs."""
    first = (coarse - _REACH) % k.COARSE_ANGLES
    voters = slice(*np.searchsorted(edges.rank, [first, first + 2 * _REACH + 1]))
    weights = np.roll(WEIGHTS, coarse).astype(float)[edges.direction[voters]]
    cos, sin = (int(COSINES[(fine - lag) % k.FINE_TURN]) for lag in (0, k.FINE_TURN // 4))
    sixteenths = (edges.x[voters] * cos + edges.y[voters] * sin) >> k.COSINE_BITS
    cell = sixteenths >> 4 & bins - 1
    if by_tile:
        cell += bins * edges.tile[voters]
    size = (cell.max(initial=0) // bins + 1) * bins
    whole, upper = (
        np.bincount(cell, part, size).reshape(-1, bins)
        for part in (weights, weights * (sixteenths & 15))
    )
    votes = (16 * whole - upper + np.roll(upper, 1, 1)).astype(np.int64)
    smoothed = (np.roll(votes, 1, 1) + 2 * votes + np.roll(votes, -1, 1)).ravel()
    return int(smoothed @ smoothed)


def measure(image: NDArray[Any], plan: Plan) -> Detection:
    pixels = turn(as_pixels(image), plan.squaring) if plan.squaring else image
    edges = _listed(find_edges(pixels, plan.working))
    tile_bins, page_bins = (1 << bins.bit_length() for bins in (k.TILE_BINS, plan.bins // 2))
    angles = range(k.COARSE_ANGLES)
    coarse = np.array([_energy(edges, a, k.FINE_PER_COARSE * a, tile_bins, True) for a in angles])
    observe.stage("energy", lambda: coarse)
    best, fine = best_coarse_angle(coarse, plan), np.zeros(k.FINE_ANGLES, np.int64)
    for angle in best, best + _RIGHT_ANGLE:
        first = k.FINE_PER_COARSE * angle - k.FINE_ANGLES // 2
        fine += [_energy(edges, angle, first + step, page_bins, False) for step in range(len(fine))]
    return judged(coarse, fine, plan)
