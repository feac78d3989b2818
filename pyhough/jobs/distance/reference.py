"""The exact Euclidean distance transform: down the columns, then each row's lower envelope."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough import observe
from pyhough.core.pixels import as_mask
from pyhough.jobs.distance.plan import NO_SITE_SQUARED, Distance
from pyhough.jobs.filters import reference as filters

_NONE = 1 << 20
_PIXELS_AT_ONCE = 1 << 18


def _nearest_rows(sites: NDArray[np.bool_]) -> NDArray[np.int32]:
    """The row of the nearest site in each pixel's column; the upper one of two."""
    y = np.arange(len(sites), dtype=np.int32)[:, None]
    above = np.maximum.accumulate(np.where(sites, y, np.int32(-_NONE)))
    below = np.minimum.accumulate(np.where(sites, y, np.int32(_NONE))[::-1])[::-1]

    def gaps(beyond: NDArray[np.int32]) -> NDArray[np.uint16]:
        return np.minimum(beyond, 65535).astype(np.uint16)

    none = np.full_like(above[:1], _NONE)
    observe.stage("above", lambda: gaps(y[::32] - np.vstack([-none, above[31:-1:32]])))
    observe.stage("below", lambda: gaps(np.vstack([below[32::32], none]) - y[::32] - 31))
    return np.where(y - above <= below - y, above, below)


def _nearest_columns(rise: NDArray[Any]) -> NDArray[np.intp]:
    """For each x of each row, the first k that minimises rise[k] + (x - k)².

    That k never falls as x grows. So each round solves the pixels halfway between solved ones,
    searching only between their answers, and all the searches of a round cover the row once.
    """
    height, width = rise.shape
    step = 1 << width.bit_length()
    best = np.full((height, step + 1), width - 1)  # pixel x is at x + 1
    best[:, 0] = 0
    row_starts = np.arange(height)[:, None] * width
    while step := step // 2:
        at = np.arange(step, width + 1, 2 * step)
        low = best[:, at - step]
        counts = (best[:, at + step] - low + 1).ravel()
        starts = counts.cumsum() - counts
        cell = np.arange(counts.sum()) + np.repeat((low + row_starts).ravel() - starts, counts)
        cost = rise.ravel()[cell] + (cell - np.repeat((at - 1 + row_starts).ravel(), counts)) ** 2
        lowest = np.flatnonzero(cost == np.repeat(np.minimum.reduceat(cost, starts), counts))
        best[:, at] = cell[lowest[np.searchsorted(lowest, starts)]].reshape(low.shape) - row_starts
    return best[:, 1 : width + 1]


def transform(mask: NDArray[Any], settings: Distance) -> Any:
    if settings.edge_threshold is not None:
        mask = filters.edges(mask, settings.edge_threshold)
        observe.stage("edge", lambda: mask)
    sites = as_mask(mask) != settings.to_zero
    height, width = sites.shape
    rows = _nearest_rows(sites)
    distances: NDArray[Any] = np.full(
        sites.shape, np.uint32(NO_SITE_SQUARED) if settings.squared else np.float32(np.inf)
    )
    indices = np.full((2, height, width) if settings.with_indices else 0, -1, np.int32)
    spacing_y, spacing_x = settings.sampling or (1.0, 1.0)
    strip = max(1, _PIXELS_AT_ONCE // width)
    for top in range(0, height if sites.any() else 0, strip):
        near = rows[top : top + strip]
        vertical = (near - np.arange(top, top + len(near))[:, None]).astype(float)
        rise = np.where(abs(near) == _NONE, np.inf, (vertical * (spacing_y / spacing_x)) ** 2)
        columns = _nearest_columns(rise)
        squared = (np.take_along_axis(vertical, columns, 1) * spacing_y) ** 2
        squared += ((columns - np.arange(width)) * spacing_x) ** 2
        distances[top : top + strip] = squared if settings.squared else np.sqrt(squared)
        if settings.with_indices:
            indices[:, top : top + strip] = np.take_along_axis(near, columns, 1), columns
    return (distances, indices) if settings.with_indices else distances
