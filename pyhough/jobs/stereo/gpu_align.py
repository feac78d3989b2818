"""How far the right view's rows lie below the left one's, and moving them into line."""

import numpy as np

from pyhough.arrays.array import DeviceArray
from pyhough.engine.grids import blocks
from pyhough.engine.queue import Queue
from pyhough.jobs.stereo.gpu_labels import Labels
from pyhough.jobs.stereo.gpu_match import Matcher
from pyhough.jobs.stereo.gpu_views import halved, per_pixel
from pyhough.jobs.stereo.plan import Stereo, rough_model
from pyhough.kernels import libstereo
from pyhough.kernels.common import WARP
from pyhough.kernels.libstereo import PATCH


def _texture(queue: Queue, gray: DeviceArray) -> DeviceArray:
    (height, width), launch = gray.shape, per_pixel(gray.shape)
    band, texture = (queue.scratch(name, gray.shape, np.int16) for name in ("band", "texture"))
    libstereo.band_pass(queue, *launch, gray=gray, width=width, height=height, band=band)
    libstereo.even_contrast(queue, *launch, band=band, width=width, height=height, texture=texture)
    return texture


def aligned(
    queue: Queue,
    left: DeviceArray,
    right: DeviceArray,
    model: Stereo,
    rounds: int,
    offset: DeviceArray,
) -> DeviceArray:
    """Return the right view, moved into line with the left. `offset` receives the RowOffset."""
    small_left, small_right = halved(queue, left), halved(queue, right)
    rough = rough_model(left.shape, 1, model.min_disparity, model.disparities)
    matcher = Matcher(queue, small_left, small_right, rough)
    height, width = small_left.shape
    found = Labels(queue.scratch("rough_labels", small_left.shape, np.float32))
    sums = queue.scratch("plane_sums", libstereo.PLANE_SUMS_BYTES, np.uint8)
    moved = queue.scratch("aligned", right.shape, np.uint8)
    left_texture = _texture(queue, small_left)
    queue.zero(offset)
    for number in range(rounds):
        if number:
            halved(queue, moved, out=small_right)
        matcher.solve(found, show_levels=False)
        valid = matcher.cross_checked(found)
        right_texture = _texture(queue, small_right)
        queue.zero(sums)
        libstereo.measure_rows(
            queue,
            (blocks(width, PATCH * WARP), blocks(height, PATCH)),
            WARP,
            left=left_texture,
            right=right_texture,
            labels=found.labels,
            valid=valid,
            width=width,
            height=height,
            min_disparity=rough.min_disparity,
            sums=sums,
        )
        libstereo.fit_rows(queue, 1, 1, sums=sums, offset=offset)
        libstereo.move_rows(
            queue,
            *per_pixel(right.shape),
            gray=right,
            pitch=right.strides[0],
            width=right.shape[1],
            height=right.shape[0],
            offset=offset,
            moved=moved,
        )
    return moved
