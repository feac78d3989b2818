"""The exact Euclidean distance transform: the first axis, then each other one's envelope."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough import observe
from pyhough.jobs.distance.plan import NO_SITE_SQUARED, Distance
from pyhough.jobs.edges import reference as edges_reference
from pyhough.kernels.common import MAX_SIDE
from pyhough.pictures.pixels import as_mask

_NONE = 1 << 20
_PIXELS_AT_ONCE = 1 << 18


def _around(
    marks: NDArray[np.bool_],
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32]]:
    """Return each place on the first axis, the last mark up to it, and the first mark from it."""
    y = np.arange(len(marks), dtype=np.int32).reshape(-1, *[1] * (marks.ndim - 1))
    above = np.maximum.accumulate(np.where(marks, y, np.int32(-_NONE)))
    return y, above, np.minimum.accumulate(np.where(marks, y, np.int32(_NONE))[::-1])[::-1]


def _nearer(back: NDArray[np.int32], forth: NDArray[np.int32]) -> NDArray[np.int32]:
    offsets = np.where(back <= forth, -back, forth)
    offsets[abs(offsets) > MAX_SIDE] = _NONE
    return offsets


def _to_sites(sites: NDArray[np.bool_]) -> NDArray[np.int32]:
    """Return the offset to the nearest site along the first axis; the earlier one of two."""
    y, above, below = _around(sites)
    if sites.ndim == 2:

        def gaps(beyond: NDArray[np.int32]) -> NDArray[np.uint16]:
            return np.minimum(beyond, 65535).astype(np.uint16)

        none = np.full_like(above[:1], _NONE)
        observe.stage("above", lambda: gaps(y[::32] - np.vstack([-none, above[31:-1:32]])))
        observe.stage("below", lambda: gaps(np.vstack([below[32::32], none]) - y[::32] - 31))
    return _nearer(y - above, below - y)


def _to_others(labels: NDArray[Any]) -> NDArray[np.int32]:
    """Return the offset along the first axis to the nearest pixel with another value."""
    changes = np.zeros((len(labels) + 1, *labels.shape[1:]), bool)
    changes[1:-1] = labels[1:] != labels[:-1]
    y, above, below = _around(changes)
    return _nearer((y - above + 1)[:-1], (below - y + 1)[1:])


def _nearest_columns(rise: NDArray[Any]) -> NDArray[np.intp]:
    """Return, for each x of each row, the first k that minimises rise[k] + (x - k)².

    That k never falls as x grows. So each round solves the pixels halfway between solved ones,
    searching only between their answers, and all the searches of a round cover the row once.
    """
    height, width = rise.shape
    step = 1 << width.bit_length()
    best = np.full((height, step + 1), width - 1)  # Pixel x is at x + 1.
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


def _squares(offsets: list[NDArray[np.int32]], spacing: Sequence[float]) -> NDArray[np.float64]:
    total = sum((part * float(step)) ** 2 for part, step in zip(offsets, spacing, strict=False))
    return np.where(offsets[0] == _NONE, np.inf, total)


def _search(
    offsets: list[NDArray[np.int32]], labels: NDArray[Any] | None, spacing: Sequence[float]
) -> list[NDArray[np.int32]]:
    """Extend each pixel's offsets to its nearest site by one more axis."""
    axis, whole = len(offsets), offsets[0].shape
    length, steps = whole[axis], [step / spacing[axis] for step in spacing]
    lines = [np.moveaxis(part, axis, -1).reshape(-1, length) for part in offsets]
    lines.append(np.empty_like(lines[0]))
    labels = None if labels is None else np.moveaxis(labels, axis, -1).reshape(-1, length)
    at_once = max(1, _PIXELS_AT_ONCE // length)
    for start in range(0, len(lines[0]), at_once):
        *across, along = strip = [part[start : start + at_once] for part in lines]
        columns = _nearest_columns(_squares(across, steps))
        for part in across:
            part[:] = np.take_along_axis(part, columns, 1)
        along[:] = columns - np.arange(length)
        if labels is not None:  # Nothing beyond the ends of a pixel's own run is nearer.
            ends = _to_others(labels[start : start + at_once].T).T
            is_nearer = _squares([ends], [1]) < _squares(strip, steps)
            for part in strip:
                part[is_nearer] = ends[is_nearer] if part is along else 0
    moved = *whole[:axis], *whole[axis + 1 :], length
    return [np.moveaxis(part.reshape(moved), -1, axis) for part in lines]


def transform(mask: NDArray[Any], settings: Distance) -> Any:
    if settings.edge_threshold is not None:
        mask = edges_reference.edges(mask, settings.edge_threshold)
        observe.stage("edge", lambda: mask)
    sites = (mask != 0 if settings.is_volume else as_mask(mask)) != settings.to_zero
    labels = mask if settings.to_other_label else sites if settings.is_signed else None
    spacing = settings.sampling or (1,) * sites.ndim
    offsets = [_to_sites(sites) if labels is None else _to_others(labels)]
    while len(offsets) < sites.ndim:
        offsets = _search(offsets, labels, spacing)
    for part in offsets if settings.to_other_label else ():
        part[~sites] = 0

    distances: NDArray[Any] = np.empty(sites.shape, np.uint32 if settings.squared else np.float32)
    at_once = max(1, _PIXELS_AT_ONCE // sites[0].size)
    for start in range(0, len(sites), at_once):
        squares = _squares([part[start : start + at_once] for part in offsets], spacing)
        distances[start : start + at_once] = (
            np.minimum(squares, NO_SITE_SQUARED) if settings.squared else np.sqrt(squares)
        )
    if settings.is_signed:
        np.negative(distances, out=distances, where=sites)
    if not settings.with_indices:
        return distances
    indices = np.indices(sites.shape, np.int32) + offsets
    indices[:, offsets[0] == _NONE] = -1
    return distances, indices
