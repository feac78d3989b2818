"""Segments: rounds in which tracks bid for their edges, and a segment from each winner."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough.jobs.edges.reference_crests import Crests, f4, rounded
from pyhough.jobs.edges.reference_gradients import Values
from pyhough.jobs.edges.reference_width import Found, width_share
from pyhough.jobs.records import Detection, Lines
from pyhough.jobs.segments.plan import ROUNDS, Plan
from pyhough.jobs.segments.reference_tracks import (
    Tracks,
    find_edges,
    grown,
    nearest,
    working_factor,
)
from pyhough.kernels import libsegments as k
from pyhough.kernels.common import PIXEL, SEGMENT, UNIT_SLOPE
from pyhough.pictures.pixels import as_picture

_STEPS_AT_ONCE = 1 << 17  # This bounds the memory, and keeps the arrays in the cache.


def _in_pieces(tracks: Tracks) -> Iterator[Tracks]:
    piece = tracks.steps().cumsum() // _STEPS_AT_ONCE
    for which in np.split(np.arange(len(piece)), np.flatnonzero(np.diff(piece)) + 1):
        yield tracks[which]


def _sums(track: Values, tracks: Tracks, *values: Values) -> list[Values]:
    return [np.bincount(track, each, len(tracks.bid)) for each in values]


def _has_merit(tracks: Tracks, contrasts: Values, squares: Values, least_merit: Any) -> Values:
    """Say which tracks are strong and straight enough.

    Merit is support * sqrt(gradient) / (mean squared offset + 0.01)^0.75, in levels and pixels.
    """
    stretch = tracks.stretch()
    scatter = squares.astype(f4) / (np.maximum(tracks.hits, 1) * stretch * stretch * PIXEL**2) + f4(
        0.01
    )
    strength = contrasts.astype(f4) * stretch / least_merit
    squared = strength * strength * (4 / UNIT_SLOPE)
    return squared * squared > scatter * scatter * scatter


def _claim(edges: Crests, tracks: Tracks, is_free: Values, bids: Values, plan: Plan) -> Tracks:
    """Give the tracks that win most of their edges all of those. Return the winners with merit."""
    pieces, winners = [], []
    bids[is_free] = 0
    busyness = f4(edges.contrast.sum(dtype=np.int64)) / f4(k.BUSY_CONTRAST * edges.numbers.size)
    least_merit = max(busyness, f4(1)) * f4(plan.least_merit)
    for piece in _in_pieces(tracks):
        track, t = piece.each_step()
        hits = nearest(edges, piece[track], t, is_free)
        np.maximum.at(bids, hits.edge, piece.bid[track])
        pieces.append((piece, hits))
    for piece, (edge, distance) in pieces:
        (track, _), is_hit = piece.each_step(), edge > 0
        count, won, contrasts, squares = _sums(
            track,
            piece,
            is_hit,
            is_hit & (bids[edge] == piece.bid[track]),
            is_hit * edges.contrast[edge],
            distance * distance,
        )
        wins, piece.hits = 5 * won >= k.WON_FIFTHS * count, count.astype(f4)
        is_free[edge[wins[track]]] = False
        wins &= piece.stretch() * piece.hits >= k.LEAST_SUPPORT
        winners.append(piece[wins & _has_merit(piece, contrasts, squares, least_merit)])
    return Tracks.joined(winners)


def _describe(
    image: Values,
    edges: Crests,
    tracks: Tracks,
    is_taken: Values,
    bids: Values,
    factor: int,
    plan: Plan,
) -> tuple[Lines, Values]:
    """Return the segments and their seeds. A thin stroke's stronger flank moves to its middle."""
    track, t = tracks.each_step()
    facing_back = tracks[track]
    facing_back.polarity *= -1
    flank, gap = nearest(edges, facing_back, t, is_taken, k.THIN_STROKE, k.STROKE_REACH)
    is_stronger = (flank > 0) & (bids[flank] + (facing_back.polarity > 0) > facing_back.bid)
    outbid, paired, gaps = _sums(
        track, tracks, is_stronger, (flank > 0) & ~is_stronger, gap * ~is_stronger
    )

    # Each end gains half a step, and the pixel that the blur rounded off.
    stretch, steps, is_steep = tracks.stretch(), tracks.steps(), tracks.is_steep
    length = (stretch * steps.astype(f4) + 2) * factor
    slope, dt = tracks.slope / k.TRACK_ONE, 1 / stretch.astype(float)
    step = tracks.first - 0.5 - dt
    u = (tracks.seed_t + step + 0.5) * factor - 0.5
    middle = tracks.seed_v + tracks.start / k.TRACK_ONE + 0.5 * gaps / (PIXEL * steps)
    v = (middle + slope * step + 0.5) * factor - 0.5
    kept, widths = (2 * outbid <= steps) & (length >= f4(plan.min_length)), np.zeros(len(v))
    for i in np.flatnonzero(kept & (2 * paired > steps)):
        seed, apart = int(tracks.seed_t[i]), abs(gaps[i]) * dt[i] / (PIXEL * paired[i])
        ends = seed + int(tracks.first[i]), seed + int(tracks.last[i])
        line = Found(is_steep[i], middle[i] - slope[i] * seed, slope[i], *ends, apart, 0, 0)
        widths[i] = apart * factor * min(width_share(image, factor, line, k.STROKE_SAMPLES), 1)
    x, y, dx, dy = np.where(is_steep, [v, u, slope * dt, dt], [u, v, dt, slope * dt])
    theta = np.arctan2(dx, -dy) % np.pi
    theta[theta.astype(f4) >= f4(np.pi)] = 0
    votes = rounded(stretch * tracks.hits * factor)
    columns = (
        x * np.cos(theta) + y * np.sin(theta),
        theta,
        votes,
        x,
        y,
        x + length * dx,
        y + length * dy,
        widths,
    )
    seeds = np.where(
        is_steep, tracks.seed_t << 16 | tracks.seed_v, tracks.seed_v << 16 | tracks.seed_t
    )
    return np.asarray(np.rec.fromarrays(columns, dtype=SEGMENT), SEGMENT)[kept], seeds[kept]


def find_segments(image: NDArray[Any], plan: Plan, region: NDArray[Any] | None = None) -> Detection:
    image = as_picture(image)
    factor = working_factor(image, plan.most_factor)
    edges = find_edges(image, factor, region)
    is_free, bids = edges.x > 0, np.zeros_like(edges.x)
    is_spent = np.zeros_like(is_free)
    seed_t = np.where(edges.along_x, edges.y, edges.x)
    winners = []
    for spacing, least_support in ROUNDS:
        seeds = np.flatnonzero(is_free & ~is_spent & (seed_t % spacing == 0))
        parts = np.array_split(seeds, len(seeds) * 2 * k.LOOK // _STEPS_AT_ONCE + 1)
        tracks = Tracks.joined([grown(edges, part, is_free) for part in parts])
        support = tracks.hits * tracks.stretch()
        is_spent[seeds[support < k.LEAST_SUPPORT]] = True
        tracks.bid = (
            np.minimum(rounded(support * 4), 16383) << 15
            | tracks.seed_t
            | tracks.seed_v % 4 << 1
            | tracks.is_steep
        )
        winners.append(_claim(edges, tracks[support >= least_support], is_free, bids, plan))
    pieces = _in_pieces(Tracks.joined(winners))
    described = [_describe(image, edges, piece, ~is_free, bids, factor, plan) for piece in pieces]
    lines, seeds = (np.concatenate(part) for part in zip(*described, strict=True))
    return Detection(
        lines[np.lexsort((seeds, -lines["votes"]))][: plan.max_segments], len(bids) - 1, 0
    )
