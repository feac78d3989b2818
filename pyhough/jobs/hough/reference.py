"""The standard Hough transform."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough import observe
from pyhough.core.pixels import as_gray, as_mask
from pyhough.core.records import Detection, spanning
from pyhough.jobs.filters import reference as filters
from pyhough.jobs.hough.plan import Grid


def _vote(mask: NDArray[np.bool_], grid: Grid) -> NDArray[np.int32]:
    """The accumulator inside a border of one cell. With a coarse rho, votes can land on it."""
    y, x = (axis.astype(np.float32) for axis in np.nonzero(mask))
    votes = np.zeros((grid.angles + 2, grid.radii + 2), np.int32)
    for row, cos, sin in zip(votes[1:-1], grid.table["cos"], grid.table["sin"], strict=True):
        columns = np.rint(x * cos + y * sin).astype(np.intp) + (grid.centre + 1)
        row[:] = np.bincount(columns, minlength=len(row))[: len(row)]
    return votes


def accumulator(mask: NDArray[Any], grid: Grid) -> NDArray[np.int32]:
    return _vote(as_mask(mask), grid)[1:-1, 1:-1].copy()


def lines_in_mask(
    mask: NDArray[Any], grid: Grid, threshold: int, max_lines: int | None
) -> Detection:
    mask = as_mask(mask)
    bordered = _vote(mask, grid)
    votes = bordered[1:-1, 1:-1]
    observe.stage("accumulator", lambda: votes)
    a, r = np.nonzero(
        (votes > threshold)
        & (votes > bordered[1:-1, :-2])
        & (votes >= bordered[1:-1, 2:])
        & (votes > bordered[:-2, 1:-1])
        & (votes >= bordered[2:, 1:-1])
    )
    order = np.argsort(-votes[a, r], kind="stable")[:max_lines]
    a, r = a[order], r[order]
    lines = spanning(grid.rhos()[r], grid.thetas()[a], votes[a, r], grid.height, grid.width)
    observe.stage("lines", lambda: lines)
    return Detection(lines, int(np.count_nonzero(mask)), int(bordered.max()))


def lines_in_image(
    image: NDArray[Any], edge_threshold: float, grid: Grid, threshold: int, max_lines: int | None
) -> Detection:
    gray = as_gray(image)
    observe.stage("gray", lambda: gray)
    edge = filters.edges(gray, edge_threshold)
    observe.stage("edge", lambda: edge)
    return lines_in_mask(edge, grid, threshold, max_lines)
