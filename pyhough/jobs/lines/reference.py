"""The refined detector: edges, votes, peaks, a fit of each, and one line of those that agree."""

import math
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough import observe
from pyhough.jobs.edges.plan import COS, SIN
from pyhough.jobs.edges.reference_crests import EdgeMap, find_edges
from pyhough.jobs.lines.plan import Plan
from pyhough.jobs.lines.reference_fit import Segment, fit_peak, stretch_of
from pyhough.jobs.records import Detection, in_angle_range
from pyhough.kernels import libhough as k
from pyhough.kernels.common import DIRECTIONS, HALF_TURN, LINE


def _vote(edges: EdgeMap, plan: Plan) -> NDArray[np.int32]:
    """Each cell holds the sum of three neighbouring bins, weighted 1, 2, 1."""
    y, x = np.nonzero(edges.present)
    direction = edges.direction[y, x]
    x = x - plan.width // 2
    y = y - plan.height // 2
    shift = 14 + plan.rho_shift
    bins = np.zeros(DIRECTIONS * plan.radii, np.int32)
    for turn in range(-k.VOTE_REACH, k.VOTE_REACH + 1):
        d = (direction + turn) % DIRECTIONS
        radius = (x * COS[d] + y * SIN[d] + (1 << shift - 1) >> shift) + plan.radii // 2
        np.add.at(bins, d * plan.radii + radius, np.int32(1))
    return (np.roll(bins, 1) + 2 * bins + np.roll(bins, -1)).reshape(DIRECTIONS, plan.radii)


def _peaks(score: NDArray[np.int32], plan: Plan) -> list[tuple[int, int]]:
    d, r = np.nonzero(score > plan.peak_votes)
    keep = (d - plan.first_direction) % HALF_TURN < plan.direction_count
    for turn in sorted(range(-k.PEAK_DIRECTIONS, k.PEAK_DIRECTIONS + 1), key=abs):
        for shift in range(-k.PEAK_RADII, k.PEAK_RADII + 1):
            d, r = d[keep], r[keep]
            other = score[(d + turn) % DIRECTIONS, (r + shift).clip(0, plan.radii - 1)]
            keep = score[d, r] > other if (turn, shift) < (0, 0) else score[d, r] >= other
    d, r = d[keep], r[keep]
    order = np.argsort(-score[d, r], kind="stable")[: k.CANDIDATES]
    return list(zip(d[order].tolist(), r[order].tolist(), strict=True))


class _Candidate:
    """A segment from (x, y), `length` long in the direction (dx, dy)."""

    def __init__(self, segment: Segment) -> None:
        slope = segment.track.slope / k.ONE
        stretch = stretch_of(segment.track)
        v = (segment.track.start + segment.track.slope * segment.first) / k.ONE
        self.x: float
        self.y: float
        self.x, self.y = (v, segment.first) if segment.steep else (segment.first, v)
        self.dx, self.dy = 1 / stretch, slope / stretch
        if segment.steep:
            self.dx, self.dy = self.dy, self.dx
        self.length = (segment.last - segment.first) * stretch
        self.segment, self.unclaimed = segment, segment.cells

    def theta(self) -> float:
        theta = math.atan2(self.dx, -self.dy) % math.pi
        return theta if np.float32(theta) < np.float32(math.pi) else 0.0

    def line(self, plan: Plan) -> tuple[float, ...]:
        """In the pixels of the whole image."""
        factor, theta, (rows, columns) = plan.factor, self.theta(), plan.window
        x = columns.start + self.x * factor + (factor - 1) / 2
        y = rows.start + self.y * factor + (factor - 1) / 2
        reach, rho = self.length * factor, x * math.cos(theta) + y * math.sin(theta)
        return rho, theta, self.segment.votes, x, y, x + reach * self.dx, y + reach * self.dy

    def yield_to(self, winner: "_Candidate", min_distance: float) -> None:
        """Give up the cells that run beside the winner."""
        cosine = self.dx * winner.dx + self.dy * winner.dy
        if abs(cosine) < k.CLAIM_COSINE:
            return
        x, y = self.x - winner.x, self.y - winner.y
        walked = (np.arange(k.CLAIM_CELLS) + 0.5) * (self.length / k.CLAIM_CELLS)
        sine = self.dy * winner.dx - self.dx * winner.dy
        across = y * winner.dx - x * winner.dy + walked * sine
        along = x * winner.dx + y * winner.dy + walked * cosine
        zone = max(min_distance, self.segment.half_width + winner.segment.half_width + 1.5)
        claimed = (abs(across) < zone) & (along > -zone) & (along < winner.length + zone)
        self.unclaimed &= ~sum(1 << int(cell) for cell in np.flatnonzero(claimed))

    def survives(self) -> bool:
        return 5 * self.unclaimed.bit_count() >= 3 * self.segment.cells.bit_count()


def _choose(segments: list[Segment], plan: Plan) -> list[tuple[float, ...]]:
    waiting = [_Candidate(s) for s in sorted(segments, key=lambda s: -s.votes)]
    waiting = [
        candidate
        for candidate in waiting
        if in_angle_range(candidate.theta(), plan.min_theta, plan.max_theta)
    ]
    lines: list[tuple[float, ...]] = []
    while waiting and len(lines) < plan.max_lines:
        winner = waiting.pop(0)
        lines.append(winner.line(plan))
        for candidate in waiting:
            candidate.yield_to(winner, plan.min_distance)
        waiting = [candidate for candidate in waiting if candidate.survives()]
    return lines


def find_lines(image: NDArray[Any], plan: Plan, region: NDArray[Any] | None = None) -> Detection:
    edges = find_edges(
        image[plan.window], plan.working, None if region is None else region[plan.window]
    )
    score = _vote(edges, plan)
    observe.stage("accumulator", lambda: score)
    count = int(np.count_nonzero(edges.present))
    clutter = count / (k.CLUTTERED_SHARE * edges.present.size)
    significance = plan.significance * min(max(clutter, 1), k.MOST_CLUTTER)
    pieces = (s for peak in _peaks(score, plan) for s in fit_peak(edges, *peak, plan, significance))
    segments = list(islice(pieces, k.CANDIDATES))  # those of weaker peaks mostly repeat them
    lines = np.array(_choose(segments, plan), LINE)
    return Detection(lines, count, int(score.max()) // 2 * plan.factor)
