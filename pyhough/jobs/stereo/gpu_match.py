"""Matching two gray views: a solve for each, the check between them, and sub-pixel steps."""

import numpy as np

from pyhough.arrays.array import DeviceArray
from pyhough.engine.grids import blocks
from pyhough.engine.queue import Queue
from pyhough.jobs.stereo import gpu_guided, gpu_packed, gpu_plain
from pyhough.jobs.stereo.gpu_labels import Labels
from pyhough.jobs.stereo.gpu_views import Views, per_pixel
from pyhough.jobs.stereo.plan import Stereo
from pyhough.kernels import libstereo


class Matcher:
    """Holds a pair's buffers, and may solve again when the views' pixels have changed."""

    def __init__(self, queue: Queue, left: DeviceArray, right: DeviceArray, model: Stereo) -> None:
        self.queue, self.left, self.right, self.model = queue, left, right, model
        self._views = Views(queue, left, right, model)
        tuned = gpu_guided if model.guided else gpu_packed
        self._solver = (tuned if model.precision == "uint8" else gpu_plain).Solver(
            queue, self._views, model
        )
        self._from_right = None
        if model.check or model.cleans:
            self._from_right = queue.scratch("from_right", left.shape, np.float32)

    def solve(self, result: Labels, *, show_levels: bool) -> None:
        self._views.describe(mirrored=False)
        self._solver.solve(self.model, result, show_levels=show_levels)

    def cross_checked(self, found: Labels) -> DeviceArray:
        """Return a bit for each pixel on which both views agree. The others' margins become 0."""
        height, width = self.left.shape
        if self._from_right is not None:
            self._views.describe(mirrored=True)
            self._solver.solve(self.model.mirrored(), Labels(self._from_right), show_levels=False)
        valid = self.queue.scratch("valid", (height, blocks(width, 32)), np.uint32)
        libstereo.cross_check(
            self.queue,
            *per_pixel(self.left.shape),
            labels=found.labels,
            mirrored_right=self._from_right,
            width=width,
            min_disparity=self.model.min_disparity,
            guided=self.model.guided,
            valid=valid,
            margins=found.margins,
        )
        return valid

    def slopes(self, labels: DeviceArray) -> DeviceArray:
        """Pair each pixel's slope with that of its match, for the confidence."""
        height, width = labels.shape
        slopes = self.queue.scratch("slopes", (height, width, libstereo.SLOPES_BYTES), np.uint8)
        libstereo.pair_slopes(
            self.queue, *per_pixel(labels.shape),
            left=self.left, left_pitch=self.left.strides[0],
            right=self.right, right_pitch=self.right.strides[0],
            labels=labels, width=width, height=height, min_disparity=self.model.min_disparity,
            slopes=slopes,
        )  # fmt: skip
        return slopes

    def refined(self, labels: DeviceArray) -> DeviceArray:
        queue = self.queue
        height, width = labels.shape
        launch = per_pixel(labels.shape)
        left, right = (
            queue.scratch(f"{n}_details", labels.shape, np.int16) for n in ("left", "right")
        )
        for gray, details in ((self.left, left), (self.right, right)):
            libstereo.find_details(
                queue,
                *launch,
                gray=gray,
                pitch=gray.strides[0],
                width=width,
                height=height,
                details=details,
            )
        mismatches = queue.scratch(
            "mismatches", (height, width, libstereo.MISMATCH_BYTES), np.uint8
        )
        libstereo.measure_mismatches(
            queue,
            *launch,
            left=left,
            right=right,
            labels=labels,
            width=width,
            height=height,
            min_disparity=self.model.min_disparity,
            mismatches=mismatches,
        )
        refined = queue.scratch("refined", labels.shape, np.float32)
        libstereo.refine_labels(
            queue,
            *launch,
            mismatches=mismatches,
            labels=labels,
            width=width,
            height=height,
            refined=refined,
        )
        return refined
