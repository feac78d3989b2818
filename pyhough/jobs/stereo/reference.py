"""Stereo in NumPy: prepare the views, propagate beliefs, and finish the labels."""

from typing import Any

import numpy as np

from pyhough import observe
from pyhough.jobs.stereo import reference_align, reference_views
from pyhough.jobs.stereo import reference_finish as finish
from pyhough.jobs.stereo.plan import ALIGNING_ROUNDS, Stereo
from pyhough.jobs.stereo.reference_beliefs import solve
from pyhough.jobs.stereo.reference_views import Array
from pyhough.pictures.pixels import as_gray


def _match(left: Array, right: Array, model: Stereo, *, show_levels: bool) -> Any:
    labels, margins = solve(left, right, model, show_levels=show_levels)
    if show_levels:
        observe.stage("level0", labels.copy)
    from_right = None
    if model.check or model.cleans:
        from_right = solve(left, right, model, mirrored=True).labels
    valid = finish.cross_checked(labels, from_right, model)
    confidence = finish.confidence(margins, valid) if model.confidence else margins
    if model.confidence and model.guided:
        confidence = finish.where_textured(confidence, left, right, labels, model)
    if model.guided and model.subpixel:
        labels = finish.refined(left, right, labels, model)
    if model.cleans:
        labels = finish.median(finish.filled(labels, valid))
    disparity = labels + np.float32(model.min_disparity)
    if model.check:
        disparity[~valid] = np.nan
    if model.least_confidence:
        disparity[confidence < model.least_confidence] = np.nan
    return (disparity, confidence) if model.confidence and not model.hides_confidence else disparity


def stereo(left: Array, right: Array, model: Stereo) -> Any:
    left, right = as_gray(left), as_gray(right)
    if model.sigma:
        left, right = (reference_views.smoothed(view, model.sigma) for view in (left, right))
    if model.align:
        offset = reference_align.row_offset(left, right, model, ALIGNING_ROUNDS)
        right = reference_align.moved_rows(right, offset)
        observe.stage("aligned", right.view)
    return _match(left, right, model, show_levels=True)


def survey(left: Array, right: Array, halvings: int, model: Stereo) -> Any:
    left, right = as_gray(left), as_gray(right)
    for _ in range(halvings):
        left, right = reference_views.halved(left), reference_views.halved(right)
    return _match(left, right, model, show_levels=False)


def row_offset(left: Array, right: Array, model: Stereo) -> Array:
    return reference_align.row_offset(as_gray(left), as_gray(right), model, 1)[None]
