"""A page's skew: for each angle, the energy of a profile of its edges' votes."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyhough import observe
from pyhough.jobs.edges.reference_edge_map import Edges, find_edges
from pyhough.jobs.pages.plan import (
    Plan,
    best_coarse_angle,
    judged,
    letters_decide,
)
from pyhough.jobs.pages.reference_turn import turn
from pyhough.jobs.records import Detection
from pyhough.kernels import libpages as k
from pyhough.kernels.common import DIRECTIONS, HALF_TURN, PIXEL, QUARTER_TURN
from pyhough.pictures.pixels import as_pixels

Integers = NDArray[Any]
_RIGHT_ANGLE = k.COARSE_ANGLES // 2
_TURNS = np.arange(k.FINE_TURN) * (2 * np.pi / k.FINE_TURN)
COSINES = np.rint(np.cos(_TURNS) * 2**k.COSINE_BITS).astype(np.int32)
_FACING = COSINES[:: k.FINE_PER_COARSE] / 2**k.COSINE_BITS
_EXCESS = np.copysign(np.maximum(abs(_FACING) - k.FACING_COSINE, 0), _FACING)
WEIGHTS = np.rint(_EXCESS * k.FACING_SCALE).astype(np.int32)
_REACH = int(np.argmin(WEIGHTS > 0))  # An edge so many half degrees away has no vote.


class _Edges(NamedTuple):
    x: Integers
    """x and y are in sixteenths of a pixel."""
    y: Integers
    direction: Integers
    """Directions are in half degrees."""
    tile: Integers
    rank: Integers
    """The direction over two half turns, which rises along the list."""
    shift: Integers
    """An edge's weight is shifted down by this."""


def _without_frame(edges: Edges) -> Integers:
    """Leave out the edges at the rim, and each outermost one that is dark on its outer side."""
    (height, width), kept = edges.numbers.shape, np.zeros_like(edges.numbers)
    rim_y, rim_x = height // k.RIM_SHARE, width // k.RIM_SHARE
    inner = np.s_[rim_y : height - rim_y, rim_x : width - rim_x]
    kept[inner] = edges.numbers[inner]
    for quarter in range(4):  # The right, the bottom, the left and the top come first in turn.
        numbers, view = np.rot90(edges.numbers, quarter + 1), np.rot90(kept, quarter + 1)
        rows, columns = (numbers > 0).argmax(0), np.arange(numbers.shape[1])
        direction = edges.direction[numbers[rows, columns]]
        turned = direction // 2 - (quarter + 2) * _RIGHT_ANGLE
        is_dark_outside = (turned + k.FACING) % HALF_TURN <= 2 * k.FACING
        view[rows[is_dark_outside], columns[is_dark_outside]] = 0
    return kept[kept > 0]


def _is_ruled(edges: Edges, which: Integers) -> NDArray[np.bool_]:
    """Say which edges go on straight for longer than those of letters do."""
    (height, width), hops = edges.numbers.shape, np.zeros(len(which), int)
    direction, along_x = edges.direction[which], edges.along_x[which]
    turn = (direction + QUARTER_TURN // 2) % QUARTER_TURN - QUARTER_TURN // 2
    drift = (turn * k.HOP + QUARTER_TURN // 4) // (QUARTER_TURN // 2) * np.where(along_x, -1, 1)
    for way in -1, 1:
        going, x, y = np.arange(len(which)), edges.x[which], edges.y[which]
        for _ in range(k.RULE_HOPS):
            across = way * drift[going] + np.array([[0], [-1], [1]])
            xs = x + np.where(along_x[going], across, way * k.HOP)
            ys = y + np.where(along_x[going], way * k.HOP, across)
            near = edges.numbers[ys.clip(0, height - 1), xs.clip(0, width - 1)]
            bend = (edges.direction[near] - direction[going] + k.RULE_BEND) % DIRECTIONS
            fits = (near > 0) & (bend <= 2 * k.RULE_BEND)
            (on,) = np.nonzero(fits.any(0))
            at = fits[:, on].argmax(0), on
            going, x, y = going[on], xs[at], ys[at]
            hops[going] += 1
    return hops >= k.RULE_HOPS


def _listed(edges: Edges, which: Integers, shifts: Integers) -> _Edges:
    """List edges by their directions over a half turn, twice, so that voters lie together."""
    order = np.tile(np.argsort(edges.direction[which] // 2 % k.COARSE_ANGLES, kind="stable"), 2)
    which = which[order]
    x, y, along_x = edges.x[which], edges.y[which], edges.along_x[which]
    place, direction = (edges.offset[which] + PIXEL // 2) // 16, edges.direction[which] // 2
    tile = y // k.PAGE_TILE * (edges.numbers.shape[1] // k.PAGE_TILE + 1) + x // k.PAGE_TILE
    rank = direction % k.COARSE_ANGLES + np.repeat([0, k.COARSE_ANGLES], len(order) // 2)
    x, y = 16 * x + np.where(along_x, place, 8), 16 * y + np.where(along_x, 8, place)
    return _Edges(x, y, direction, tile, rank, shifts[order])


def _energy(edges: _Edges, coarse: int, fine: int, bins: int, by_tile: bool) -> int:
    """Return the energy of one angle's profile, which wraps round after `bins`, a power of two."""
    first = (coarse - _REACH) % k.COARSE_ANGLES
    voters = slice(*np.searchsorted(edges.rank, [first, first + 2 * _REACH + 1]))
    weights = np.roll(WEIGHTS, coarse)[edges.direction[voters]]
    weights = (np.sign(weights) * (abs(weights) >> edges.shift[voters])).astype(float)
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
    pixels = turn(as_pixels(image), plan.squaring) if plan.squaring else as_pixels(image)
    edges = find_edges(pixels, plan.working).edges
    kept = _without_frame(edges)
    is_ruled = _is_ruled(edges, kept)
    tile_bins, page_bins = (1 << bins.bit_length() for bins in (k.TILE_BINS, plan.bins // 2))

    def coarse_energies(which: Integers) -> Integers:
        voters, angles = _listed(edges, which, 0 * which), range(k.COARSE_ANGLES)
        return np.array(
            [_energy(voters, a, k.FINE_PER_COARSE * a, tile_bins, True) for a in angles]
        )

    coarse, rule_shift = coarse_energies(kept[~is_ruled]), k.RULE_SHIFT
    observe.stage("energy", coarse.view)
    if not letters_decide(coarse, plan):
        coarse, rule_shift = coarse_energies(kept), 0
    best, voters = best_coarse_angle(coarse, plan), _listed(edges, kept, rule_shift * is_ruled)
    first = k.FINE_PER_COARSE * best - k.FINE_ANGLES // 2
    fine = [_energy(voters, best, first + step, page_bins, False) for step in range(k.FINE_ANGLES)]
    return judged(coarse, np.array(fine), plan)
