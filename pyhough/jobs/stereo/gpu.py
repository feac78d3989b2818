"""Stereo: prepare the views, propagate beliefs in the chosen precision, and check the result."""

import numpy as np

from pyhough.core.grids import blocks
from pyhough.driver.array import DeviceArray
from pyhough.jobs.filters import gpu as filters
from pyhough.jobs.stereo import gpu_packed, gpu_plain
from pyhough.jobs.stereo.gpu_views import Views
from pyhough.jobs.stereo.plan import Stereo
from pyhough.kernels import libstereo
from pyhough.runtime.queue import Queue

_THREADS = 128


def _gray(queue: Queue, name: str, image: DeviceArray) -> DeviceArray:
    if image.ndim == 2 and image.dtype == np.uint8 and image.strides[1] == 1:
        return image
    gray = queue.scratch(f"{name}_gray", image.shape[:2], np.uint8)
    filters.gray(queue, image[None], "bt601", gray[None])
    return gray


def stereo(
    queue: Queue, left: DeviceArray, right: DeviceArray, model: Stereo, disparity: DeviceArray
) -> None:
    height, width = disparity.shape
    queue.purpose = f"stereo on {width}x{height} pixels with {model.disparities} disparities"
    views = Views(queue, _gray(queue, "left", left), _gray(queue, "right", right), model)
    path = gpu_packed if model.precision == "uint8" else gpu_plain
    solver = path.Solver(queue, views, model)

    views.describe(mirrored=False)
    solver.solve(disparity, show_levels=True)
    queue.stage("level0", disparity)

    if model.check:
        from_right = queue.scratch("from_right", (height, width), np.float32)
        views.describe(mirrored=True)
        solver.solve(from_right, show_levels=False)
        libstereo.cross_check(
            queue,
            (blocks(width, _THREADS), height),
            _THREADS,
            disparity=disparity,
            mirrored_right=from_right,
            width=width,
        )
