"""Rectification: one launch for each view, or each stack of views."""

from pyhough.arrays.array import DeviceArray
from pyhough.engine.convert import as_pixels
from pyhough.engine.grids import blocks
from pyhough.engine.queue import Queue
from pyhough.jobs.rectify.plan import Camera, Size, nodes_of
from pyhough.kernels import librectify

_BLOCK = 32, 8


def rectify(
    queue: Queue,
    left: DeviceArray,
    right: DeviceArray,
    cameras: tuple[Camera, ...],
    size: Size,
    *results: DeviceArray,
) -> None:
    for views, camera, rectified in zip((left, right), cameras, results, strict=True):
        raw = as_pixels(queue, views)
        grid = blocks(size[0], _BLOCK[0]), blocks(size[1], _BLOCK[1]), len(raw)
        librectify.rectify_view(
            queue, grid, _BLOCK,
            raw=raw, stride_image=raw.strides[0], pitch=raw.strides[1],
            width=raw.shape[2], height=raw.shape[1], channels=3 if raw.ndim == 4 else 1,
            nodes=queue.table("nodes", nodes_of(camera, size)),
            out_width=size[0], out_height=size[1], rectified=rectified,
        )  # fmt: skip
