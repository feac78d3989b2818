"""Depths and points: one launch each, for a stack of disparity maps."""

from collections.abc import Callable
from functools import partial

import numpy as np

from pyhough.arrays.array import DeviceArray
from pyhough.engine.grids import blocks
from pyhough.engine.queue import Queue
from pyhough.kernels import libdepth
from pyhough.kernels.common import ROWS_AT_ONCE

_THREADS = 128


def _over(queue: Queue, launch: Callable[..., None], maps: DeviceArray) -> Callable[..., None]:
    count, height, width = maps.shape
    return partial(
        launch,
        queue,
        (blocks(width, _THREADS), blocks(height, ROWS_AT_ONCE), count),
        _THREADS,
        source=maps,
        stride_image=maps.strides[0],
        stride_y=maps.strides[1],
        stride_x=maps.strides[2],
        kind=ord(maps.dtype.kind),
        size=maps.dtype.itemsize,
        width=width,
        height=height,
    )


def depth(queue: Queue, maps: DeviceArray, scale: float, offset: float, out: DeviceArray) -> None:
    _over(queue, libdepth.to_depths, maps)(scale=scale, offset=offset, depths=out)


def point_cloud(queue: Queue, maps: DeviceArray, q: tuple[float, ...], out: DeviceArray) -> None:
    _over(queue, libdepth.to_points, maps)(q=queue.table("q", np.array(q)), points=out)
