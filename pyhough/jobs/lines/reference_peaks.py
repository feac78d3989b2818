"""From edges to the peaks of their votes, as in cuda/lines/peaks.cuh."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough.jobs.edges.reference_edge_map import Edges
from pyhough.jobs.edges.reference_gradients import Values
from pyhough.jobs.lines.plan import Plan
from pyhough.kernels import liblines as k
from pyhough.kernels.common import DIRECTIONS

_TURNS = np.arange(DIRECTIONS) * (2 * np.pi / DIRECTIONS)
COS, SIN = (np.rint(part * 2**14).astype(np.int32) for part in (np.cos(_TURNS), np.sin(_TURNS)))


def backed_cells(edges: Edges, voters: NDArray[Any], plan: Plan) -> tuple[Values, Values]:
    """Let the edges vote. Return the cell that each then backs, and the scores of all cells."""
    x, y = edges.x[voters] - plan.width // 2, edges.y[voters] - plan.height // 2
    x, y, shift = x.astype(np.int32), y.astype(np.int32), 14 + plan.rho_shift
    bucket = edges.direction[voters] // k.BUCKET_DIRECTIONS
    first = ((bucket - k.VOTE_BUCKETS) * k.BUCKET_DIRECTIONS).astype(np.int32)
    cells = np.empty(((2 * k.VOTE_BUCKETS + 1) * k.BUCKET_DIRECTIONS, len(x)), np.int32)
    for turn, row in enumerate(cells):
        d = (first + turn) % DIRECTIONS
        radius = (x * COS[d] + y * SIN[d] + (1 << shift - 1)) >> shift
        row[:] = d * plan.radii + plan.radii // 2 + radius
    votes = np.bincount(cells.ravel(), minlength=DIRECTIONS * plan.radii).astype(np.int32)
    scores = 2 * votes + np.roll(votes, 1) + np.roll(votes, -1)
    # Of equal cells, an edge backs the one that is turned furthest.
    best = len(cells) - 1 - scores[cells[::-1]].argmax(0)
    return cells[best, np.arange(len(x))], scores.reshape(DIRECTIONS, -1)
