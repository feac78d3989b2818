"""The standard Hough transform."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough import observe
from pyhough.jobs.edges import reference as edges_reference
from pyhough.jobs.edges import reference_canny
from pyhough.jobs.edges.plan import Canny
from pyhough.jobs.hough.plan import Lattice, Search
from pyhough.jobs.records import Detection, spanning
from pyhough.pictures.pixels import as_gray, as_mask


def _vote(mask: NDArray[np.bool_], lattice: Lattice) -> NDArray[np.int32]:
    """Return the accumulator with a border of one cell, on which a coarse rho's votes can land."""
    y, x = (axis.astype(np.float32) for axis in np.nonzero(mask))
    votes = np.zeros((lattice.angles + 2, lattice.radii + 2), np.int32)
    for row, cos, sin in zip(votes[1:-1], lattice.table["cos"], lattice.table["sin"], strict=True):
        columns = np.rint(x * cos + y * sin).astype(np.intp) + (lattice.centre + 1)
        row[:] = np.bincount(columns, minlength=len(row))[: len(row)]
    return votes


def accumulator(mask: NDArray[Any], lattice: Lattice) -> NDArray[np.int32]:
    return _vote(as_mask(mask), lattice)[1:-1, 1:-1].copy()


def _edge_mask(image: NDArray[Any], edges: float | Canny) -> NDArray[np.uint8]:
    gray = as_gray(image)
    observe.stage("gray", lambda: gray)
    return (
        reference_canny.edges(gray, edges)
        if isinstance(edges, Canny)
        else edges_reference.edges(gray, edges)
    )


def find_lines(mask: NDArray[Any], search: Search, region: NDArray[Any] | None = None) -> Detection:
    lattice, threshold, max_lines, edges = search
    mask = as_mask(mask if edges is None else _edge_mask(mask, edges))
    if region is not None:
        mask &= as_mask(region)
    if edges is not None:
        observe.stage("edge", lambda: mask * np.uint8(255))
    bordered = _vote(mask, lattice)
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
    lines = spanning(
        lattice.rhos()[r], lattice.thetas()[a], votes[a, r], lattice.height, lattice.width
    )
    return Detection(lines, int(np.count_nonzero(mask)), int(bordered.max()))
