"""From labels to disparities: the check, sub-pixel steps, filling, the median and confidence."""

from typing import Any

import numpy as np

from pyhough.jobs.stereo.plan import Stereo
from pyhough.jobs.stereo.reference_views import Array, around, box_sum
from pyhough.kernels.libstereo import (
    DETAIL_SCALE,
    LARGEST_SLOPE,
    LEAST_AGREEMENT,
    PRIOR_WEIGHT,
    SLOPE_REACH,
    SLOPE_SCALE,
)

_PIXELS_AT_ONCE = 1 << 16


def whole(labels: Array) -> Array:
    """Return the whole label of a sub-pixel one, which lies above -0.5 and up to 0.5 from it."""
    return np.ceil(labels - np.float32(0.5))


def in_rows(values: Array, columns: Array) -> Array:
    """Return each row's values at these columns. The border replicates."""
    return np.take_along_axis(values, columns.clip(0, values.shape[1] - 1), 1)


def matches(labels: Array, model: Stereo) -> Array:
    """Return the right view's column for each pixel."""
    return np.arange(labels.shape[1]) - np.rint(labels).astype(np.intp) - model.min_disparity


def cross_checked(labels: Array, mirrored_right: Array | None, model: Stereo) -> Array:
    mine = whole(labels) if model.guided else labels
    x = matches(mine, model)
    valid = (x >= 0) & (x < labels.shape[1])
    if mirrored_right is not None:
        valid &= abs(mine - in_rows(mirrored_right[:, ::-1], x)) <= 1
    return valid


def refined(left: Array, right: Array, labels: Array, model: Stereo) -> Array:
    """Refine the labels by one Lucas-Kanade step. cuda/stereo/subpixel.cuh explains it."""
    mine, theirs = (DETAIL_SCALE * v.astype(np.int64) - box_sum(v, 9) for v in (left, right))
    label = whole(labels).astype(np.int64)
    x, match = np.indices(labels.shape)[1], matches(label, model)
    slope = in_rows(mine, x + 1) - in_rows(mine, x - 1)
    slope += in_rows(theirs, match + 1) - in_rows(theirs, match - 1)
    gap_at_zero = 4 * (in_rows(theirs, match) - mine) + slope * label

    slopes = np.ones_like(label)
    products = np.zeros_like(label)
    gaps = np.zeros_like(label)
    neighbours = (around(values, 2) for values in (label, slope, gap_at_zero))
    for near_label, near_slope, near_gap in zip(*neighbours, strict=True):
        counts = abs(near_label - label) <= 1
        gap = (near_gap - near_slope * label) * counts
        slopes += near_slope**2 * counts
        products += near_slope * gap
        gaps += gap**2
    prior = PRIOR_WEIGHT * SLOPE_SCALE**2 + (gaps - products.astype(float) ** 2 / slopes)
    step = (products + prior * (labels - whole(labels))) / (slopes + prior)
    return label.astype(np.float32) + step.clip(-0.5, 0.5).astype(np.float32)


def filled(labels: Array, valid: Array) -> Array:
    """Give each invalid pixel the smaller of the nearest valid labels to its left and right."""
    width = labels.shape[1]
    x = np.arange(width)
    before = np.maximum.accumulate(np.where(valid, x, -1), 1)
    after = np.minimum.accumulate(np.where(valid, x, width)[:, ::-1], 1)[:, ::-1]
    padded = np.pad(labels, ((0, 0), (1, 1)), constant_values=np.inf)
    nearest = np.minimum(in_rows(padded, before + 1), in_rows(padded, after + 1))
    return np.where(np.isinf(nearest), labels, nearest)


def median(labels: Array) -> Array:
    """Return the median of each pixel's 5x5 neighbours."""
    neighbours, found = list(around(labels, 2)), np.empty_like(labels)
    rows = max(1, _PIXELS_AT_ONCE // labels.shape[1])
    for top in range(0, len(labels), rows):
        band = np.stack([values[top : top + rows] for values in neighbours], -1)
        found[top : top + rows] = np.sort(band)[..., 12]
    return found


def confidence(margins: Array, valid: Array) -> Array:
    total: Any = sum(around((margins * valid).astype(np.uint16), 4, step=2))
    return ((total + 12) // 25 * valid).astype(np.uint8)


def where_textured(
    sureness: Array, left: Array, right: Array, labels: Array, model: Stereo
) -> Array:
    """Scale a confidence by how well the matched slopes agree. cuda/stereo/finish.cuh says why."""
    x, match = np.indices(labels.shape)[1], matches(whole(labels), model)
    mine, theirs = (
        (in_rows(view, at + 1).astype(np.int32) - in_rows(view, at - 1)).clip(
            -LARGEST_SLOPE, LARGEST_SLOPE
        )
        for view, at in ((left, x), (right, match))
    )
    products: Any = sum(around(mine * theirs, SLOPE_REACH, step=2))
    least: Any = LEAST_AGREEMENT * (1 + sum(around(mine**2 + theirs**2, SLOPE_REACH, step=2)))
    wider = box_sum(np.pad(right, ((0, 0), (1, 1)), "edge"), 3)  # A match may lie outside the view.
    is_seen = (box_sum(left, 3) > 0) & (in_rows(wider, match + 1) > 0)
    return (sureness * (20 * products - least).clip(0, least) // least * is_seen).astype(np.uint8)
