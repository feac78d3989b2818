"""How well two views' rows are in line, which tells rectified views from raw ones."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pyhough.jobs.rectify.plan import Values
from pyhough.pictures import samples

_SIDE, _CANDIDATES, _PATCHES = 9, 512, 48


def _floats(values: Values) -> Values:
    return np.nan_to_num(values.astype(float), posinf=0, neginf=0)


def row_agreement(left: Any, right: Any) -> float:
    """Return the mean of some patches' best correlations along their rows in the other view."""
    left, right = (
        view[..., 1] if view.ndim == 3 else view for view in map(np.asarray, (left, right))
    )
    if min(left.shape) < _SIDE:
        return 0
    y, x = samples.places(left.shape[0] - _SIDE + 1, left.shape[1] - _SIDE + 1, _CANDIDATES)
    patches = _floats(sliding_window_view(left, (_SIDE, _SIDE))[y, x])
    # Only a patch that changes both ways can tell the right row from the next. The median change
    # is taken, so that the rim of a black border does not count.
    down, across = (np.median(abs(np.diff(patches, axis=axis)), (1, 2)) for axis in (1, 2))
    best = []
    for chosen in np.argsort(-np.minimum(down, across), kind="stable")[:_PATCHES]:
        patch = patches[chosen] - patches[chosen].mean()
        strip = _floats(right[y[chosen] : y[chosen] + _SIDE])
        strip -= strip.mean()
        products = sum(np.correlate(row, part) for row, part in zip(strip, patch, strict=True))
        sums, squares = (np.convolve(v.sum(0), np.ones(_SIDE), "valid") for v in (strip, strip**2))
        energy = (squares - sums**2 / patch.size) * (patch**2).sum()
        best.append(np.max(products / np.sqrt(np.where(energy > 0, energy, np.inf))))
    return float(np.mean(np.minimum(best, 1)))
