"""Pairing flanks into strokes, and judging them, as in cuda/lines/strokes.cuh."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pyhough.jobs.edges.reference_edge_map import Edges, Scene
from pyhough.jobs.edges.reference_gradients import Values
from pyhough.jobs.edges.reference_width import Found, width_share
from pyhough.jobs.lines.plan import Plan
from pyhough.jobs.lines.reference_flanks import Flank, Hits, falloff, find_flanks
from pyhough.jobs.lines.reference_peaks import COS, SIN
from pyhough.kernels import liblines as k
from pyhough.kernels.common import DIRECTIONS, HALF_TURN, PIXEL, WARP


class _Pairing(NamedTuple):
    side: int = 0
    """1 if the other flank lies towards the light, -1 towards the dark, and 0 for none."""
    partner: int = -1
    width: int = 0


def _rays(flank: Flank) -> Hits:
    """Take a hit in each of WARP equal parts. Their places vary, lest they keep to a lattice."""
    lanes = np.arange(WARP)
    starts = (
        flank.first + (WARP * lanes + 13 * lanes % WARP) * (flank.stop - flank.first) // WARP**2
    )
    at = np.searchsorted(flank.hits.step, starts)
    at = at[np.r_[flank.hits.step, flank.stop][at] < np.minimum(starts + k.RAY_TRIES, flank.stop)]
    return Hits(*(each[at] for each in flank.hits))


def _pairing_on(flank: Flank, rays: Hits, side: int, owners: Values, plan: Plan) -> _Pairing:
    walk, edges = flank.walk, flank.walk.edges
    to_light = np.sign((COS if walk.is_steep else SIN)[walk.direction]) * (1 - 2 * rays.is_reversed)
    start = (edges.x if walk.is_steep else edges.y)[rays.edge]
    reach = np.arange(1, (plan.widest_stroke * walk.stretch >> 8) + 1)[:, None]
    met = walk.edges_at(rays.step, start + side * to_light * reach)
    turn = (edges.direction[met] - edges.direction[rays.edge]) % DIRECTIONS - HALF_TURN
    is_opposite = (owners[met] >= 0) & (abs(turn) <= k.OPPOSITE)
    first, columns = is_opposite.argmax(0), np.arange(len(start))
    mine, theirs = edges.size[rays.edge], edges.size[met[first, columns]]
    is_met = is_opposite[first, columns] & (2 * mine < 5 * theirs) & (2 * theirs < 5 * mine)
    if not is_met.any() or 5 * is_met.sum() < 2 * len(start):
        return _Pairing()
    partners = owners[met[first, columns]][is_met]
    nearness = 256 // (first[is_met] + 1)
    partner = int(partners[((partners[:, None] == partners) @ nearness).argmax()])
    distances = first[is_met][partners == partner] + 1
    return _Pairing(
        side, partner, int(distances.sum()) * PIXEL * PIXEL // (len(distances) * walk.stretch)
    )


def _pairing(flank: Flank, rays: Hits, owners: Values, ink: int, plan: Plan) -> _Pairing:
    """Find a flank's partner. Paper counts as wider than it is, lest strokes pair across it."""
    if 5 * abs(len(flank.hits.step) - 2 * flank.hits.is_reversed.sum()) < 3 * len(flank.hits.step):
        return _Pairing()
    inked, blank = (_pairing_on(flank, rays, side, owners, plan) for side in (ink, -ink))
    is_blank = blank.side and (not inked.side or k.GAP_COST * blank.width < inked.width)
    return blank if is_blank else inked


def _rank(flank: Flank) -> tuple[int, int]:
    return flank.bid, flank.first


def _root(number: int, flanks: list[Flank], pairings: list[_Pairing]) -> tuple[int, int]:
    """Follow stronger and stronger partners. Return the last, and 1 if it is on the other side."""
    side = 0
    while (mine := pairings[number]).side:
        theirs = pairings[mine.partner]
        narrow, wide = sorted([mine.width, theirs.width])
        agrees = theirs.side == mine.side and wide < 2 * narrow + 2 * PIXEL
        if not theirs.side:
            agrees = 3 * len(flanks[number].hits.step) > 2 * len(flanks[mine.partner].hits.step)
        if not (agrees and _rank(flanks[mine.partner]) > _rank(flanks[number])):
            break
        number, side = mine.partner, 1 - side
    return number, side


def _merit(flank: Flank, plan: Plan) -> int:
    """Count the steps whose edges keep tightly to the track, in parts of PIXEL."""
    hits, stretch = flank.hits, flank.walk.stretch
    away = flank.walk.distance_of(hits.away)
    merit = int(falloff((away * away >> 5) + (hits.turn * hits.turn >> 2)).sum()) * stretch >> 8
    if plan.max_gap == k.ANY_GAP:
        merit = merit * len(hits.step) // (flank.stop - flank.first)
    return 0 if flank.is_arc else merit


def _clutter_map(edges: Edges, flanks: list[Flank]) -> Values:
    """Sum the sizes of the edges that lie on no flank, in squares of two cells by two."""
    sizes = edges.size.copy()
    for flank in flanks:
        steps = np.arange(flank.first, flank.stop)
        sizes[flank.walk.edges_at(steps, flank.track.rows_at(steps))] = 0
    height, width = (np.array(edges.numbers.shape) >> k.CLUTTER_SHIFT) + 3
    cells = ((edges.y >> k.CLUTTER_SHIFT) + 1) * width + (edges.x >> k.CLUTTER_SHIFT) + 1
    sums = np.bincount(cells[1:], sizes[1:], height * width).astype(int).reshape(height, width)
    return sums[:-1, :-1] + sums[1:, :-1] + sums[:-1, 1:] + sums[1:, 1:]


def _points(flank: Flank, is_steep: bool) -> Values:
    """Return its hits as places along and across a walk of this kind, in parts of PIXEL."""
    points = np.array([flank.hits.step * PIXEL, flank.hits.across])
    return points if flank.walk.is_steep == is_steep else points[::-1]


def _regression(points: Values) -> tuple[float, float]:
    (t, v), count = points, points.shape[1]
    mean_t, mean_v = int(t.sum()) / count, int(v.sum()) / count
    slope = (int(t @ v) / count - mean_t * mean_v) / (int(t @ t) / count - mean_t * mean_t)
    return (mean_v - slope * mean_t) / PIXEL, slope


def _geometry(root: Flank, sides: list[list[Flank]], plan: Plan) -> tuple[Found, bool]:
    """Return the line through a group of flanks, and whether it is a stroke."""
    is_steep, lean = root.walk.is_steep, round(root.track.slope * 256)
    points = [np.hstack([_points(flank, is_steep) for flank in side]) for side in sides if side]
    counts = [each.shape[1] for each in points]
    is_stroke = len(counts) == 2 and 10 * counts[1] >= 3 * counts[0]
    lines = [_regression(each) for each in points[: 1 + is_stroke]]
    place, slope = (sum(each) / len(lines) for each in zip(*lines, strict=True))
    stretch = math.sqrt(1 + slope * slope)

    # The ends are the feet of the outermost points, as seen along the root.
    ends = np.hstack([_points(f, is_steep)[:, [0, -1]] for side in sides for f in side])
    along = ends[0] + (lean * ends[1] >> 16)
    low, high = (
        (int(end) / PIXEL - lean / 65536 * place) / (1 + lean / 65536 * slope)
        for end in (along.min(), along.max())
    )
    last = (plan.height if is_steep else plan.width) - 1
    t0, t1 = max(low - 1 / stretch, 0), min(high + 1 / stretch, last)
    apart = (lines[0][0] - lines[-1][0]) + (lines[0][1] - lines[-1][1]) * (t0 + t1) / 2
    votes = max(counts) * root.walk.stretch * plan.factor >> 8
    order = root.cell << 15 | root.first
    return Found(is_steep, place, slope, t0, t1, abs(apart) / stretch, votes, order), is_stroke


def sharp_lines(image: Values, scene: Scene, plan: Plan) -> Iterator[Found]:
    flanks, owners = find_flanks(scene.edges, plan)
    edges, rays = scene.edges, list(map(_rays, flanks))
    pairings = [_pairing(*each, owners, scene.ink, plan) for each in zip(flanks, rays, strict=True)]
    groups: defaultdict[int, list[list[int]]] = defaultdict(lambda: [[], []])
    for number in range(len(flanks)):
        root, side = _root(number, flanks, pairings)
        groups[root][side].append(number)

    clutter_map, half_cell = _clutter_map(edges, flanks), 1 << k.CLUTTER_SHIFT - 1
    for root, sides in groups.items():
        line, is_stroke = _geometry(flanks[root], [[flanks[n] for n in s] for s in sides], plan)
        members = [*sides[0], *sides[1]]
        sampled = np.concatenate([rays[number].edge for number in members])
        rows, columns = ((at[sampled] + half_cell) >> k.CLUTTER_SHIFT for at in (edges.y, edges.x))
        unexplained, own = int(clutter_map[rows, columns].sum()), int(edges.size[sampled].sum())
        clutter = unexplained / (4 << 2 * k.CLUTTER_SHIFT) / max(own, 1)
        merit = sum(_merit(flanks[number], plan) for number in members) / PIXEL
        if is_stroke:
            merit /= 1.4
        length = (line.t1 - line.t0) * math.sqrt(1 + line.slope**2) + 2.01
        bar = plan.telling_length * (k.BAR + k.CLUTTER_BAR * clutter)
        if length < plan.min_length or merit < bar:
            continue
        if is_stroke and line.width < k.BLURRED_WIDTH:
            share = width_share(image, plan.factor, line, k.THIN_SAMPLES)
            line = line._replace(width=line.width * min(share, 1))
        yield line
