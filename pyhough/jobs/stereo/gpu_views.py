"""The two views, as the features that the matching costs compare."""

import numpy as np

from pyhough.core.grids import blocks
from pyhough.driver.array import DeviceArray
from pyhough.jobs.stereo.plan import Stereo, gaussian_taps
from pyhough.kernels import libstereo
from pyhough.runtime.queue import Queue

_THREADS = 128


def _smoothed(queue: Queue, name: str, gray: DeviceArray, sigma: float) -> DeviceArray:
    height, width = gray.shape
    taps = queue.table("taps", gaussian_taps(sigma))
    across = queue.scratch(f"{name}_across", (height, width), np.uint16)
    smooth = queue.scratch(f"{name}_smooth", (height, width), np.uint8)
    grid, radius = (blocks(width, _THREADS), height), taps.size // 2
    libstereo.smooth_across(
        queue,
        grid,
        _THREADS,
        gray=gray,
        pitch=gray.strides[0],
        width=width,
        taps=taps,
        radius=radius,
        across=across,
    )
    libstereo.smooth_down(
        queue,
        grid,
        _THREADS,
        across=across,
        width=width,
        height=height,
        taps=taps,
        radius=radius,
        smooth=smooth,
    )
    return smooth


class Views:
    """`left`, `right` and `right_gray` hold what the last `describe` made of two gray images."""

    def __init__(self, queue: Queue, left: DeviceArray, right: DeviceArray, model: Stereo) -> None:
        if model.sigma:
            left = _smoothed(queue, "left", left, model.sigma)
            right = _smoothed(queue, "right", right, model.sigma)
        self._queue, self._images, self._census = queue, (left, right), model.census
        self.height, self.width = left.shape
        # A row is read a word at a time, up to one word past its end.
        self.right_pitch = 4 * blocks(libstereo.RIGHT_PADDING + self.width + 4, 4)
        self.left = queue.scratch("left_features", left.shape, np.uint32)
        self.right = queue.scratch("right_features", (self.height, self.right_pitch), np.uint32)
        self.right_gray = queue.scratch("right_bytes", self.right.shape, np.uint8)

    def describe(self, *, mirrored: bool) -> None:
        """Mirrored and swapped, the views give the right one's disparities."""
        first, second = self._images[::-1] if mirrored else self._images
        grid = blocks(self.right_pitch, _THREADS), self.height, 2
        libstereo.describe_views(
            self._queue,
            grid,
            _THREADS,
            left=first,
            left_pitch=first.strides[0],
            right=second,
            pitch=second.strides[0],
            width=self.width,
            height=self.height,
            census=self._census,
            mirrored=mirrored,
            right_pitch=self.right_pitch,
            left_features=self.left,
            right_features=self.right,
            right_gray=self.right_gray,
        )
