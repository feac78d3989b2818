"""Segments: thin edges, and the tracks that grow along them.

A track is walked along its longer axis t, counted from its seed. It lies at (start + slope * t) /
TRACK_ONE on the other axis, v, counted from the seed's pixel.
"""

from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Self

import numpy as np

from pyhough import observe
from pyhough.jobs.edges.plan import MEDIUM
from pyhough.jobs.edges.reference_crests import Crests, f4, rounded
from pyhough.jobs.edges.reference_gradients import Values, held_by, planes_of, strongest_gradients
from pyhough.jobs.segments.plan import sharp_factor
from pyhough.kernels import libsegments as k
from pyhough.kernels.common import PIXEL, UNIT, UNIT_SLOPE
from pyhough.pictures import samples


def working_factor(image: Values, most_factor: int) -> int:
    if most_factor == 1:
        return 1
    (height, width), differences = image.shape[:2], []
    y, x = samples.places(height, width, samples.count(height, width))

    def gray_at(y: Values, x: Values) -> Values:
        pixels = image[None, np.minimum(y, height - 1), np.minimum(x, width - 1)]
        return planes_of(pixels)[0].astype(np.int64) >> 8

    for distance in range(2 * most_factor - 1):
        others = np.array([gray_at(y, x + distance), gray_at(y + distance, x)])
        differences.append(int(((others - gray_at(y, x)) ** 4).sum()))
    return sharp_factor(differences, most_factor)


def find_edges(image: Values, factor: int, region: Values | None) -> Crests:
    whole = image[: len(image) // factor * factor, : image.shape[1] // factor * factor]
    gx, gy = strongest_gradients(planes_of(whole, factor), MEDIUM)
    edges = Crests(gx, gy, UNIT_SLOPE, held_by(region, factor, gx.shape))
    observe.stage("edge", lambda: (edges.numbers > 0) * np.uint8(255))
    return edges


@dataclass
class Tracks:
    is_steep: Values
    """Whether t is y."""
    seed_t: Values
    seed_v: Values
    polarity: Values
    start: Values
    slope: Values
    first: Values
    last: Values
    hits: Values
    bid: Values

    def __getitem__(self, which: Any) -> Self:
        return type(self)(*(getattr(self, field.name)[which] for field in fields(self)))

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    def stretch(self) -> Values:
        """Return the length of one step."""
        rise = self.slope.astype(f4) / k.TRACK_ONE
        return np.sqrt(rise * rise + 1)

    def steps(self) -> Values:
        return self.last - self.first + 1

    def each_step(self) -> tuple[Values, Values]:
        """Return the track and the t of every step of every track."""
        steps = self.steps()
        track = np.repeat(np.arange(len(steps)), steps)
        return track, (np.arange(len(track)) - (steps.cumsum() - self.last - 1)[track]).astype("i4")


class Hits(NamedTuple):
    edge: Values
    distance: Values
    """The edge's distance from the track along v, in parts of PIXEL."""


def _along_and_across(edges: Crests, edge: Values, is_steep: Values) -> tuple[Values, Values]:
    x, y = edges.unit_x[edge], edges.unit_y[edge]
    return np.where(is_steep, y, x), np.where(is_steep, x, y)


def nearest(
    edges: Crests, tracks: Tracks, t: Values, counts: Values, band: int = PIXEL, reach: int = 1
) -> Hits:
    """Find at each step the nearest aligned edge that counts, among 2 * reach + 1 pixels."""
    is_steep, slope, stretch = tracks.is_steep, tracks.slope, tracks.stretch()
    centre, (height, width) = tracks.start + slope * t, edges.numbers.shape
    middle = (centre + k.TRACK_ONE // 2) >> 16
    least_facing = rounded(stretch * (f4(k.ALIGNED_COSINE) * UNIT) * k.TRACK_ONE)
    least, best = rounded(stretch * band), Hits(np.zeros_like(t), np.zeros_like(t))
    for row in range(-reach, reach + 1):
        u, v = tracks.seed_t + t, tracks.seed_v + middle + row
        y, x = np.where(is_steep, u, v), np.where(is_steep, v, u)
        edge = edges.numbers[y.clip(0, height - 1), x.clip(0, width - 1)]
        offset = edges.offset[edge]
        offset = np.where(edges.along_x[edge] == is_steep, offset, -offset * slope >> 16)
        distance = (middle + row) * PIXEL + offset - (centre >> 8)
        along, across = _along_and_across(edges, edge, is_steep)
        facing = tracks.polarity * (across * k.TRACK_ONE - along * slope)
        is_better = counts[edge] & (facing >= least_facing) & (abs(distance) < least)
        least = np.where(is_better, abs(distance), least)
        np.copyto(best.edge, edge, where=is_better)
        np.copyto(best.distance, distance, where=is_better)
    return best


def _seeded(edges: Crests, seeds: Values) -> Tracks:
    is_steep, x, y = edges.along_x[seeds], edges.x[seeds], edges.y[seeds]
    along, across = _along_and_across(edges, seeds, is_steep)
    return Tracks(
        is_steep=is_steep,
        seed_t=np.where(is_steep, y, x),
        seed_v=np.where(is_steep, x, y),
        polarity=np.sign(across),
        start=edges.offset[seeds] * (k.TRACK_ONE // PIXEL),
        slope=(-along * k.TRACK_ONE / across).astype(np.int32),
        first=np.zeros_like(x),
        last=np.zeros_like(x),
        hits=np.ones(len(seeds), f4),
        bid=np.zeros_like(x),
    )


def _advance(is_hit: Values) -> tuple[Values, Values]:
    """Return how far each end moves, given the steps of its look, and whether it may go further."""
    known = k.BREAKING_GAP
    before = np.ones((*is_hit.shape[:2], known), bool)  # The track so far counts as hits.
    total = np.concatenate([before, is_hit], 2).cumsum(2, np.int8)
    broken = np.logical_or.accumulate(total[..., known:] == total[..., :-known], 2)
    recent = total[..., known:] - total[..., known - k.END_WINDOW : -k.END_WINDOW]
    can_end = is_hit & ~broken & (recent >= k.END_HITS)
    steps = (can_end * np.arange(1, is_hit.shape[2] + 1, dtype=np.int32)).max(2)
    return steps, (steps > 0) & ~broken[..., -1]


def grown(edges: Crests, seeds: Values, is_free: Values) -> Tracks:
    """Grow a track from each seed. It looks past both ends and refits, until neither goes on."""
    tracks = _seeded(edges, seeds)
    growing = np.arange(len(seeds))
    look = k.FIRST_LOOK
    sum_t, sum_tt = np.zeros_like(tracks.hits), np.zeros_like(tracks.hits)
    while len(growing):
        now = tracks[growing, None, None]
        ahead = np.arange(1, look + 1, dtype=np.int32)
        t = np.concatenate([now.first - ahead, now.last + ahead], 1)
        edge, distance = nearest(edges, now, t, is_free)
        is_hit = (edge > 0) & (abs(t) <= k.FARTHEST_STEP)
        steps, goes_on = _advance(is_hit)
        tracks.first[growing] -= steps[:, 0]
        tracks.last[growing] += steps[:, 1]

        # The earlier edges balance about the track as it is, so only their weight is needed.
        along, across = _along_and_across(edges, edge, now.is_steep)
        lean = -now.polarity * (along * k.TRACK_ONE + across * now.slope) >> 8
        taken = is_hit & (ahead <= steps[..., None])
        new_n, new_t, new_tt, sum_d, sum_td, sum_lean = (
            (part * taken).sum((1, 2)).astype(f4)
            for part in (1, t, t * t, distance, t * distance, lean)
        )
        n = tracks.hits[growing] = tracks.hits[growing] + new_n
        sum_t[growing] += new_t
        sum_tt[growing] += new_tt
        pull = now.stretch().ravel() * sum_lean * (f4(k.SLOPE_WEIGHT) / UNIT)
        mean_t = sum_t[growing] / n
        turn = (sum_td - mean_t * sum_d + pull) / (
            sum_tt[growing] - mean_t * sum_t[growing] + n * k.SLOPE_WEIGHT
        )
        tracks.start[growing] += rounded((sum_d / n - turn * mean_t) * (k.TRACK_ONE // PIXEL))
        slope = now.slope.ravel() + rounded(turn * (k.TRACK_ONE // PIXEL))
        tracks.slope[growing] = slope.clip(-k.STEEPEST_SLOPE, k.STEEPEST_SLOPE)
        growing, look = growing[goes_on.any(1)], k.LOOK
    return tracks
