"""Walking along peaks to find their flanks, as in cuda/lines/walk.cuh and flanks.cuh.

A flank is one side of a stroke, or a step. A walk takes one step for each column, or for each row
if it is steep.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyhough import observe
from pyhough.jobs.edges.reference_edge_map import Edges
from pyhough.jobs.edges.reference_gradients import Values
from pyhough.jobs.lines.plan import Plan, too_many_lines
from pyhough.jobs.lines.reference_extent import extent_of
from pyhough.jobs.lines.reference_peaks import COS, SIN, backed_cells
from pyhough.kernels import liblines as k
from pyhough.kernels.common import DIRECTIONS, HALF_TURN, PIXEL, QUARTER_TURN

Mask = NDArray[np.bool_]
f4 = np.float32
_BESIDE = np.array([[-1], [0], [1]])


class Track(NamedTuple):
    """At step `centre` + u it lies across at `place` + `slope` u + `bow` u², in parts of PIXEL."""

    centre: int
    place: f4
    slope: f4
    bow: f4

    def at(self, step: Values) -> Values:
        u = (step - self.centre).astype(f4)
        return (
            np.rint((self.bow * u + self.slope) * u + self.place).clip(-(2**30), 2**30).astype(int)
        )

    def rows_at(self, step: Values) -> Values:
        """Return the three pixels across each step that are nearest to it."""
        return ((self.at(step) + PIXEL // 2) >> 8) + _BESIDE


class Hits(NamedTuple):
    step: Values
    edge: Values
    across: Values
    """Where the edge crosses the step, in parts of PIXEL."""
    away: Values
    turn: Values
    """The edge's angle from the walk's direction, or from its opposite."""
    is_reversed: Mask


class Walk(NamedTuple):
    edges: Edges
    is_free: Mask
    direction: int
    is_steep: bool
    stretch: int
    """The length of a step, in parts of PIXEL."""

    def distance_of(self, away: Values) -> Values:
        """Return how far hits lie from their track, at right angles to that."""
        return abs(away) * ((PIXEL << 16) // self.stretch) >> 16

    def edges_at(self, step: Values, rows: Values) -> Values:
        numbers = self.edges.numbers.T if self.is_steep else self.edges.numbers
        return numbers[rows.clip(0, len(numbers) - 1), step] * ((rows >= 0) & (rows < len(numbers)))

    def probe(self, track: Track, first: int, stop: int, band: int, is_signed: bool) -> Hits:
        """Find each step's nearest free edge that faces the right way and lies within the band."""
        edges, step = self.edges, np.arange(first, stop)
        across, rows = track.at(step), track.rows_at(step)
        near = self.edges_at(step, rows)
        offset, slope = edges.offset[near], round(track.slope)
        offset = np.where(edges.along_x[near] == self.is_steep, offset, -(slope * offset >> 8))
        away = rows * PIXEL + offset - across
        turn = (edges.direction[near] - self.direction + QUARTER_TURN) % DIRECTIONS
        is_reversed, turn = turn >= HALF_TURN, turn % HALF_TURN - QUARTER_TURN
        fits = self.is_free[near] & (abs(turn) <= k.ALIGNED) & ~(is_reversed & is_signed)
        distance = np.where(fits, abs(away), 1 << 20)
        (hit,) = np.nonzero(distance.min(0, initial=1 << 20) <= band * self.stretch >> 8)
        at = distance[:, hit].argmin(0), hit
        return Hits(
            step[hit], near[at], across[hit] + away[at], away[at], turn[at], is_reversed[at]
        )


@dataclass
class Flank:
    walk: Walk
    track: Track
    first: int
    stop: int
    is_arc: bool
    cell: int
    strength: int
    hits: Hits
    """The hits along its last track."""

    @property
    def bid(self) -> int:
        return self.strength << 22 | self.cell


def falloff(misfit: Any) -> Any:
    """Return about 256 exp(-misfit / 256)."""
    left = np.maximum(768 - misfit, 0) // 3
    return left * left * left >> 16


def _fit(
    track: Track, steps: Values, away: Values, extent: range, may_bow: bool
) -> tuple[Track, f4]:
    """Return the track through these hits, and by how many pixels a parabola through them bows."""
    length = len(extent)
    centre, scale = extent.start + length // 2, (128 << 16) // (length // 2 + 1)
    w = (steps - centre) * scale + 32768 >> 16
    q, share = w * w + 64 >> 7, f4(1) / f4(len(steps))
    mean_w, mean_q, mean_a = (f4(each.sum()) * share for each in (w, q, away))
    ww, wq = f4(w @ w) * share - mean_w * mean_w, f4(w @ q) * share - mean_w * mean_q
    qq, wa = f4(q @ q) * share - mean_q * mean_q, f4(w @ away) * share - mean_w * mean_a
    qa = f4(q @ away) * share - mean_q * mean_a
    curve = (qa * ww - wa * wq) / max(qq * ww - wq * wq, f4(1))
    per_step = f4(scale) / 65536
    bow_per_curve = per_step * per_step / 32
    bow = track.bow + curve * bow_per_curve
    pixels = abs(bow) * f4(length * length) / PIXEL
    if not (may_bow and pixels > 2):
        bow, curve = f4(0), -track.bow / bow_per_curve
    lean, moved = (wa - curve * wq) / max(ww, f4(1)), f4(centre - track.centre)
    place = (track.bow * moved + track.slope) * moved + track.place
    place += 4 * (mean_a - lean * mean_w - curve * mean_q)
    return Track(
        centre, place, track.slope + 2 * track.bow * moved + 4 * per_step * lean, bow
    ), pixels


def _grown(
    walk: Walk, track: Track, hits: Hits, span: range, cell: int, plan: Plan
) -> Flank | None:
    """Fit the best piece of these hits, and follow it outwards."""
    number = 0
    while True:
        kept = extent_of(hits.step, plan.max_gap)
        if len(kept) < plan.fewest_hits:
            return None
        steps, away = hits.step[kept], (hits.away[kept] + 2 >> 2).clip(-127, 127)
        first, stop = int(steps[0]), int(steps[-1]) + 1
        # A line that crosses at a shallow angle would drag a fit to all the hits along.
        is_tight = abs(away) <= (walk.stretch // 8 if number else 127)
        if is_tight.sum() < k.WINDOW_HITS:
            return None
        track, bow = _fit(track, steps[is_tight], away[is_tight], range(first, stop), number > 0)
        if number == k.PASSES - 1:
            break
        # A short flank lay wholly within the first band, so it can do with one fit less.
        number = k.PASSES - 1 if len(kept) < k.SHORT_FLANK * plan.fewest_hits else number + 1
        reach = max(k.GROWTH, stop - first) + max(plan.max_gap, 0)
        ends = max(first - reach, span.start), min(stop + reach, span.stop)
        hits = walk.probe(track, *ends, PIXEL, is_signed=number < k.PASSES - 1)
    distance = walk.distance_of(4 * away)
    tight = int(falloff(distance * distance >> 7).sum()) >> 8
    strength = int(f4(16 * tight) * np.sqrt(f4(len(kept)) / f4(stop - first)))
    stretch, side = walk.stretch / PIXEL, max(plan.height, plan.width)
    is_arc = float(bow) > 1.5 and ((stop - first) * stretch) ** 2 * stretch / 2 < float(bow) * side
    hits = walk.probe(track, first, stop, PIXEL, is_signed=False)
    return Flank(walk, track, first, stop, is_arc, cell, strength, hits)


def _flanks_of_peak(edges: Edges, is_free: Mask, cell: int, plan: Plan) -> Iterator[Flank]:
    direction, radius = divmod(cell, plan.radii)
    cos, sin = int(COS[direction]), int(SIN[direction])
    rho = (radius - plan.radii // 2 << 14 + plan.rho_shift) + plan.width // 2 * cos
    rho += plan.height // 2 * sin
    is_steep = abs(cos) > abs(sin)
    along, across, length = (sin, cos, plan.height) if is_steep else (cos, sin, plan.width)
    track = Track(0, f4(rho * PIXEL / across), f4(-along * PIXEL / across), f4(0))
    walk = Walk(edges, is_free, direction, is_steep, (PIXEL << 14) // abs(across))
    borders = -k.NEAR_BORDER, plan.height + plan.width - length + k.NEAR_BORDER
    ends = [(rho - row * across) // along for row in borders] if along else [0, length]
    first, stop = sorted(min(max(end, 0), length) for end in ends)
    found = walk.probe(track, first, stop, k.SEARCH_BAND << plan.rho_shift, is_signed=True)
    spans = [(first, stop)]
    while spans:
        low, high = spans.pop()
        within = slice(*np.searchsorted(found.step, (low, high)))
        if within.stop - within.start < plan.fewest_hits:
            continue
        if flank := _grown(
            walk, track, Hits(*(each[within] for each in found)), range(low, high), cell, plan
        ):
            yield flank
            spans += (low, flank.first), (flank.stop, high)


def find_flanks(edges: Edges, plan: Plan) -> tuple[list[Flank], Values]:
    """Return the flanks that win most of their edges, and each edge's owner among them, or -1."""
    flanks: list[Flank] = []
    owners, tried = np.full(len(edges.x), -1), 0
    is_taken = np.arange(len(owners)) == 0
    voters = np.flatnonzero(
        ~is_taken & (np.where(edges.along_x, edges.y, edges.x) % plan.voter_spacing == 0)
    )
    for number in range(k.VOTE_ROUNDS):
        is_free = ~is_taken
        backed, scores = backed_cells(edges, voters, plan)
        if number == 0:
            observe.stage("accumulator", scores.view)
        cells, backers = np.unique(backed, return_counts=True)
        peaks = cells[backers >= plan.fewest_backers].tolist()
        found = [flank for cell in peaks for flank in _flanks_of_peak(edges, is_free, cell, plan)]
        if (tried := tried + len(found)) > plan.flank_room:
            raise too_many_lines()
        bids = np.zeros(len(owners), np.int64)
        for flank in sorted(found, key=lambda flank: flank.bid):
            bids[flank.hits.edge] = flank.bid
        for flank in found:
            won = flank.hits.edge[bids[flank.hits.edge] == flank.bid]
            if len(won) >= k.WINDOW_HITS and 5 * len(won) >= 3 * len(flank.hits.edge):
                owners[won], is_taken[flank.hits.edge] = len(flanks), True
                flanks.append(flank)
        # An edge votes again only if the line that it backed has proved to be another's.
        voters = voters[np.isin(backed, [flank.cell for flank in found]) & ~is_taken[voters]]
    return flanks, owners
