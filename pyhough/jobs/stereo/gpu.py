"""Stereo: prepare the views, propagate beliefs, and finish the labels."""

import numpy as np

from pyhough.arrays.array import DeviceArray
from pyhough.engine.queue import Queue
from pyhough.jobs.stereo.gpu_align import aligned
from pyhough.jobs.stereo.gpu_labels import Labels
from pyhough.jobs.stereo.gpu_match import Matcher
from pyhough.jobs.stereo.gpu_views import as_gray, halved, per_pixel, smoothed
from pyhough.jobs.stereo.plan import ALIGNING_ROUNDS, Stereo
from pyhough.kernels import libstereo


def _match(
    matcher: Matcher, disparity: DeviceArray, confidence: DeviceArray | None, *, show_levels: bool
) -> None:
    queue, model = matcher.queue, matcher.model
    (height, width), launch = disparity.shape, per_pixel(disparity.shape)
    refines = model.guided and model.subpixel
    is_checked = model.check or model.cleans or model.confidence
    is_final = not (is_checked or refines or model.min_disparity)

    labels = disparity if is_final else queue.scratch("labels", (height, width), np.float32)
    margins = queue.scratch("margins", (height, width), np.uint8) if model.confidence else None
    matcher.solve(Labels(labels, margins), show_levels=show_levels)
    if show_levels:
        queue.stage("level0", labels)
    if is_final:
        return
    valid = matcher.cross_checked(Labels(labels, margins)) if is_checked else None
    slopes = matcher.slopes(labels) if model.confidence and model.guided else None
    if refines:
        labels = matcher.refined(labels)
    if model.cleans:
        libstereo.fill_invalid(queue, *launch, labels=labels, valid=valid, width=width)
    libstereo.to_disparities(
        queue,
        *launch,
        labels=labels,
        valid=valid if model.check else None,
        width=width,
        height=height,
        median=model.cleans,
        min_disparity=model.min_disparity,
        disparity=disparity,
    )
    if model.confidence:
        if confidence is None:
            confidence = queue.scratch("confidence", (height, width), np.uint8)
        libstereo.pool_margins(
            queue, *launch,
            margins=margins, valid=valid, slopes=slopes, width=width, height=height,
            least_confidence=model.least_confidence, confidence=confidence, disparity=disparity,
        )  # fmt: skip


def stereo(
    queue: Queue,
    left: DeviceArray,
    right: DeviceArray,
    model: Stereo,
    disparity: DeviceArray,
    confidence: DeviceArray | None = None,
) -> None:
    height, width = disparity.shape
    queue.purpose = f"stereo on {width}x{height} pixels with {model.disparities} disparities"
    left, right = as_gray(queue, "left", left), as_gray(queue, "right", right)
    if model.sigma:
        left = smoothed(queue, "left", left, model.sigma)
        right = smoothed(queue, "right", right, model.sigma)
    if model.align:
        offset = queue.scratch("row_offset", 3, np.int32)
        right = aligned(queue, left, right, model, ALIGNING_ROUNDS, offset)
        queue.stage("aligned", right)
    _match(Matcher(queue, left, right, model), disparity, confidence, show_levels=True)


def survey(
    queue: Queue,
    left: DeviceArray,
    right: DeviceArray,
    halvings: int,
    model: Stereo,
    disparity: DeviceArray,
    confidence: DeviceArray,
) -> None:
    left, right = as_gray(queue, "left", left), as_gray(queue, "right", right)
    for _ in range(halvings):
        left, right = halved(queue, left), halved(queue, right)
    _match(Matcher(queue, left, right, model), disparity, confidence, show_levels=False)


def row_offset(
    queue: Queue, left: DeviceArray, right: DeviceArray, model: Stereo, offset: DeviceArray
) -> None:
    aligned(queue, as_gray(queue, "left", left), as_gray(queue, "right", right), model, 1, offset)
