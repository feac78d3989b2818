"""The refined detector, from one accumulator peak to the segments along it.

A line is walked along its longer axis t, and lies at v = (start + slope * t) / ONE on the other.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyhough.jobs.edges.plan import COS, SIN
from pyhough.jobs.edges.reference_crests import EdgeMap, direction_of
from pyhough.jobs.lines.plan import Plan
from pyhough.kernels import libhough as k
from pyhough.kernels.common import DIRECTIONS, HALF_TURN, PIXEL


class Track(NamedTuple):
    start: int
    slope: int


class Segment(NamedTuple):
    steep: bool
    """Whether t is y."""
    track: Track
    first: int
    last: int
    half_width: float
    votes: int
    cells: int
    """A bit for each 64th of the segment that has support."""


class Walker:
    """Reads the edges beside a track."""

    def __init__(self, edges: EdgeMap, steep: bool) -> None:
        self.steep = steep
        self.edges = EdgeMap(*(part.T for part in edges)) if steep else edges
        self.breadth, self.length = self.edges.present.shape

    def beside(self, track: Track, t: NDArray[Any], reach: int) -> tuple[Any, Any, Any]:
        """(index into t, distance along v, polarity) of the aligned edges within `reach` rows."""
        centre = (track.start + track.slope * t) >> 12
        rows = ((centre + PIXEL // 2) >> 8)[:, None] + np.arange(-reach, reach + 1)
        # The border has no edges, so clipping finds none.
        i, j = np.nonzero(self.edges.present[rows.clip(0, self.breadth - 1), t[:, None]])
        at = rows[i, j], t[i]
        normal = (-(track.slope >> 6), k.ONE >> 6)
        turn = self.edges.direction[at] - direction_of(*(normal[::-1] if self.steep else normal))
        turn = abs((turn + HALF_TURN) % DIRECTIONS - HALF_TURN)
        polarity = np.where(turn <= k.ALIGNED, 1, np.where(turn >= HALF_TURN - k.ALIGNED, -1, 0))
        offset = self.edges.offset[at].astype(np.int64)
        offset = np.where(self.edges.along_x[at] == self.steep, offset, -offset * track.slope >> 20)
        distance = at[0] * PIXEL + offset - centre[i]
        return i[polarity != 0], distance[polarity != 0], polarity[polarity != 0]

    def hits(self, track: Track, band: int, polarity: int) -> tuple[Any, Any]:
        """For each t, whether an edge lies within the band, and how far off the nearest is."""
        i, distance, signs = self.beside(track, np.arange(self.length), (band + PIXEL) >> 8)
        keep = (abs(distance) <= band) & (signs != -polarity)
        nearest = np.full(self.length, 1 << 30)
        np.minimum.at(nearest, i[keep], 2 * abs(distance[keep]) + (distance[keep] > 0))
        return nearest < 1 << 30, (nearest >> 1) * (2 * (nearest & 1) - 1)


def _without_strays(hit: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The hits that lie in some window with enough others."""
    window = np.ones(k.WINDOW, int)
    crowded = np.convolve(hit, window)[: len(hit)] >= k.WINDOW_HITS
    return hit & (np.convolve(crowded, window)[k.WINDOW - 1 :] > 0)


def _best_stretch(hit: NDArray[np.bool_], hit_score: int) -> tuple[int, int]:
    """The first and last t of the stretch that scores most, where each miss costs 1."""
    total = np.concatenate([[0], np.where(hit, hit_score, -1).cumsum()])
    end = int((total - np.minimum.accumulate(total)).argmax())
    return int(total[: end + 1].argmin()), end - 1


def _longest_chain(hit: NDArray[np.bool_], most_missed: int) -> tuple[int, int]:
    """The first and last t of the most hits that have no longer gap between them."""
    t = np.flatnonzero(hit)
    chain = max(np.split(t, np.flatnonzero(np.diff(t) > most_missed + 1) + 1), key=len)
    return (int(chain[0]), int(chain[-1])) if len(chain) else (0, -1)


def _extent(hit: NDArray[np.bool_], track: Track, max_gap: float) -> tuple[int, int]:
    """Untold, a solid line ends where it stops being solid. Only a dashed one bridges long gaps."""
    if max_gap != k.ANY_GAP:
        return _longest_chain(hit, int(max_gap / stretch_of(track)) + k.BLURRED_STEPS)
    solid, dashed = _best_stretch(hit, 1), _best_stretch(hit, k.DASH_SCORE)
    in_solid, in_dashed = (int(hit[first : last + 1].sum()) for first, last in (solid, dashed))
    return solid if 3 * in_solid >= 2 * in_dashed else dashed


def _refit(track: Track, t: NDArray[Any], distance: NDArray[Any], first: int) -> Track | None:
    """Least squares. The sums are exact, and the rest is a fixed sequence of double operations."""
    t = t - first
    n, st, sd = len(t), int(t.sum()), int(distance.sum())
    spread = n * int((t * t).sum()) - st * st
    lean = n * int((t * distance).sum()) - st * sd
    if n < 4:
        return None
    turn = float(lean) / float(spread)
    shift = (sd - turn * st) / n
    slope = round(turn * 4096)
    if abs(track.slope + slope) > 3 * k.ONE // 2:
        return None
    return Track(track.start + round(shift * 4096) - slope * first, track.slope + slope)


def stretch_of(track: Track) -> float:
    """The length of one step along the track."""
    slope = track.slope / k.ONE
    return math.sqrt(1 + slope * slope)


def _is_curved(t: NDArray[Any], distance: NDArray[Any], first: int, last: int, size: int) -> bool:
    """Whether the edges bow as a circle smaller than the image would."""
    steps = last - first + 1
    middle = (4 * (t - first) >= steps) & (4 * (t - first) < 3 * steps)
    inner, outer = int(middle.sum()), int((~middle).sum())
    if not inner or not outer:
        return False
    # On a parabola, the two means differ by half the sag, and the sag is steps² / (8 radius).
    sag = 2 * abs(int(distance[middle].sum()) / inner - int(distance[~middle].sum()) / outer)
    return sag > k.LEAST_SAG * PIXEL and sag * 8 * size > steps * steps * PIXEL


def _surprise(support: int, steps: int, chance: float) -> float:
    """Minus the logarithm of the odds that chance gives this much support."""
    share = min(support / steps, 0.999)
    if share <= chance:
        return 0
    return steps * (
        share * math.log(share / chance) + (1 - share) * math.log((1 - share) / (1 - chance))
    )


def _other_flank(profile: NDArray[Any], support: int, widest: int) -> int:
    """The offset of the nearest well-supported ridge in a profile, or 0."""
    for away in range(2, widest + 1):
        for at in (k.SURROUNDINGS - away, k.SURROUNDINGS + away):
            is_ridge = profile[at] >= max(profile[at - 1], profile[at + 1])
            if is_ridge and 2 * profile[at - 1 : at + 2].sum() >= support:
                return at - k.SURROUNDINGS
    return 0


def _tapering_flank(same: NDArray[Any], opposite: NDArray[Any], support: int, widest: int) -> int:
    """The mean offset of a flank that is not parallel, as on a lane marking; or 0."""
    away = np.arange(2, widest + 1)
    for side in (-1, 1):
        counts, clutter = (part[k.SURROUNDINGS + side * away] for part in (opposite, same))
        if 3 * counts.sum() >= 2 * support and 2 * clutter.sum() < counts.sum():
            return side * int((counts * away).sum() // counts.sum())
    return 0


def _centred(
    walker: Walker, segment: Segment, flank: int, band: int, polarity: int, support: int
) -> Segment:
    """The middle of a stroke, if its other flank holds up to a fit."""
    track, first, last = segment.track, segment.first, segment.last
    other = Track(track.start + flank * k.ONE, track.slope)
    for width in (band, k.SEARCH_BAND, k.FIT_BAND):
        hit, distance = walker.hits(other, width, -polarity)
        t = first + np.flatnonzero(hit[first : last + 1])
        fitted = _refit(other, t, distance[t], first)
        if fitted is None or 5 * len(t) < 2 * support:
            return segment
        other = fitted
    middle = Track((track.start + other.start) >> 1, (track.slope + other.slope) >> 1)
    return segment._replace(track=middle, half_width=abs(flank) / stretch_of(track) / 2)


def _track_of_peak(direction: int, radius: int, plan: Plan) -> tuple[bool, Track, int]:
    cos, sin = int(COS[direction]), int(SIN[direction])
    rho = ((radius - plan.radii // 2) << 14 + plan.rho_shift) + (
        plan.width // 2 * cos + plan.height // 2 * sin
    )
    steep = abs(cos) > abs(sin)
    along, across = (sin, cos) if steep else (cos, sin)
    track = Track(round(rho * k.ONE / across), round(-along * k.ONE / across))
    return steep, track, 1 if across > 0 else -1


def _fit_piece(
    walker: Walker, track: Track, polarity: int, span: range, plan: Plan, significance: float
) -> tuple[Segment, NDArray[np.bool_]] | None:
    """The best segment within these steps, and which steps had an edge."""
    passes = [(k.SEARCH_BAND << plan.rho_shift, polarity), (k.SEARCH_BAND, polarity)]
    for band, sign in [*passes, (k.FIT_BAND, k.EITHER_POLARITY), (k.FIT_BAND, k.EITHER_POLARITY)]:
        hit, distance = walker.hits(track, band, sign)
        hit[: span.start] = hit[span.stop :] = False
        hit = _without_strays(hit)
        first, last = _extent(hit, track, plan.max_gap)
        t = first + np.flatnonzero(hit[first : last + 1])
        fitted = _refit(track, t, distance[t], first)
        if fitted is None or 2 * len(t) < plan.peak_votes:
            return None
        track = fitted

    steps, support, stretch = last - first + 1, len(t), stretch_of(track)
    votes = round(support * stretch * plan.factor)
    # The blur rounds off about two pixels at each end.
    if (steps + 4) * stretch < plan.min_length or votes <= plan.min_votes:
        return None
    # Any two pieces line up somehow, so a broken line needs more support than a whole one.
    if 3 * support < 2 * steps and votes <= plan.min_dashed_votes:
        return None
    if _is_curved(t, distance[t], first, last, max(plan.height, plan.width)):
        return None

    _, away, signs = walker.beside(track, np.arange(first, last + 1), k.SURROUNDINGS)
    bins = ((away + PIXEL // 2) >> 8) + k.SURROUNDINGS
    inside = (bins >= 0) & (bins <= 2 * k.SURROUNDINGS)
    same, opposite = (
        np.bincount(bins[inside & (signs == sign)], minlength=2 * k.SURROUNDINGS + 1)
        for sign in (polarity, -polarity)
    )
    widest = min(int(plan.widest_stroke * stretch), k.SURROUNDINGS - 1)
    flank = _other_flank(opposite, support, widest)
    offsets = np.arange(-k.SURROUNDINGS, k.SURROUNDINGS + 1)
    others = (abs(offsets) > 1) & (abs(offsets - flank) > 1)
    density = int((same + opposite)[others].sum()) / (int(others.sum()) * steps)
    chance = min(max(density * (2 * k.FIT_BAND / PIXEL), k.LEAST_CHANCE), k.MOST_CHANCE)
    # Edges that line up by chance fill the band, and those of a real line keep to its middle.
    tightness = k.TIGHT_DISTANCE * PIXEL * support / (int(abs(distance[t]).sum()) + 1)
    tightness = min(max(tightness, k.LEAST_TIGHTNESS), k.MOST_TIGHTNESS)
    if _surprise(support, steps, chance) * tightness < significance:
        return None

    cells = sum(1 << int(cell) for cell in np.unique((t - first) * k.CLAIM_CELLS // steps))
    segment = Segment(walker.steep, track, first, last, 0.0, votes, cells)
    band = k.SEARCH_BAND if flank else widest * PIXEL // 2
    flank = flank or _tapering_flank(same, opposite, support, widest)
    return _centred(walker, segment, flank, band, polarity, support) if flank else segment, hit


def fit_peak(
    edges: EdgeMap, direction: int, radius: int, plan: Plan, significance: float
) -> list[Segment]:
    """The best piece of a peak's line, and then those of what is left on each side of a piece."""
    steep, track, polarity = _track_of_peak(direction, radius, plan)
    walker, pieces = Walker(edges, steep), []
    spans = [range(walker.length)]
    for span in spans:
        if found := _fit_piece(walker, track, polarity, span, plan, significance):
            segment, hit = found
            pieces.append(segment)
            for rest in range(span.start, segment.first), range(segment.last + 1, span.stop):
                votes = int(hit[rest.start : rest.stop].sum()) * stretch_of(track) * plan.factor
                if votes > plan.min_votes and len(spans) < k.MOST_PIECES:
                    spans.append(rest)
    return pieces
