"""Dropping the candidates that repeat better ones, as in cuda/circles/choose.cuh."""

from collections import defaultdict
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough.jobs.circles.plan import Plan
from pyhough.jobs.circles.reference_rim import COS, SIN, points_at
from pyhough.kernels import libcircles as k
from pyhough.kernels.common import PIXEL

_CELL = 128 * PIXEL


def _stands(mine: Any, kept: NDArray[np.void], concentric: bool) -> bool:
    """Say whether over half of a candidate's rim is its own."""
    ring, theirs = mine["ring"], kept["ring"]
    least = k.SAME_WIDTHS * mine["edge_width"]
    hundredth = np.minimum(ring[2], theirs[:, 2]) // 100
    reach = least + k.SAME_RIM_PERCENT * hundredth << (2 * mine["strength"] < kept["strength"])
    reach += mine["bulge"] + kept["bulge"]
    apart = (theirs[:, 0] - ring[0]) ** 2 + (theirs[:, 1] - ring[1]) ** 2
    if not concentric and (apart < (least + k.SAME_CENTRE_PERCENT * hundredth) ** 2).any():
        return False
    their_x, their_y, radius = theirs.T
    x, y = (part[0] for part in points_at(ring[None], ring[2]))
    x, y = x - their_x, y - their_y
    meets = (x * x + y * y > np.maximum(radius - reach, 0) ** 2) & (
        x * x + y * y < (radius + reach) ** 2
    )
    meets &= x * COS[:, None] + y * SIN[:, None] > 0  # Rims that bend apart are not one.
    return bool(2 * (mine["rays"] & ~meets.any(1)).sum() > mine["rays"].sum())


def _cells_near(candidate: Any) -> list[tuple[int, int]]:
    """Two candidates can only meet if they share one of these cells."""
    x, y, radius = candidate["ring"].tolist()
    reach = radius * 5 // 4 + 2 * k.SAME_WIDTHS * int(candidate["edge_width"])
    across, down = (range((at - reach) // _CELL, (at + reach) // _CELL + 1) for at in (x, y))
    return list(product(across, down))


def without_repeats(candidates: NDArray[np.void], plan: Plan) -> NDArray[np.void]:
    """Return the candidates that stand, best first."""
    kept: list[int] = []
    kept_in: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    for number in np.argsort(candidates["key"]).tolist():
        cells = _cells_near(candidates[number])
        rivals = list({other for cell in cells for other in kept_in[cell]})
        if _stands(candidates[number], candidates[rivals], plan.concentric):
            kept.append(number)
            for cell in cells:
                kept_in[cell].append(number)
    return candidates[kept[: plan.max_circles]]
