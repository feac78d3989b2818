"""Gray and the Sobel filters: one launch each, for a stack of images."""

import numpy as np

from pyhough.arrays.array import DeviceArray
from pyhough.engine.convert import as_pixels, layout_of, to_pixels
from pyhough.engine.grids import blocks
from pyhough.engine.queue import Queue
from pyhough.kernels import libsobel
from pyhough.kernels.common import CHUNK, SLIDER_COLUMNS, STRIP_COLUMNS, WARP
from pyhough.pictures.pixels import LUMA, edge_limit

_FILTERS = {
    "gradients": (libsobel.gradients_of_gray, libsobel.gradients_of_rgb),
    "magnitude": (libsobel.magnitude_of_gray, libsobel.magnitude_of_rgb),
    "classic": (libsobel.classic_of_gray, libsobel.classic_of_rgb),
    "edges": (libsobel.edges_of_gray, libsobel.edges_of_rgb),
}
_THREADS = 128
_WARPS_PER_MULTIPROCESSOR = 32
# The fewest and most rows of a strip, where each needs two rows more and where it needs six.
_STRIP_ROWS, SLIDER_ROWS = (2, 12), (8, 48)


def strip_rows(queue: Queue, strips: int, height: int, bounds: tuple[int, int]) -> int:
    """Choose a strip's height. Short ones load more rows twice, and tall ones give few warps."""
    rows = strips * height // (_WARPS_PER_MULTIPROCESSOR * queue.device.multiprocessors)
    return max(bounds[0], min(bounds[1], rows))


def gray(queue: Queue, images: DeviceArray, weights: str, out: DeviceArray) -> None:
    if images.ndim == 3:
        to_pixels(queue, images, out)
        return
    rgb = as_pixels(queue, images)
    count, height, width = out.shape
    if rgb.strides[1] == 3 * width:  # One long row has only two ragged ends.
        height, width = 1, height * width
    grid = blocks(width + CHUNK - 1, CHUNK * _THREADS), height, count
    libsobel.to_gray(
        queue,
        grid,
        _THREADS,
        rgb=rgb,
        stride_image=rgb.strides[0],
        pitch=rgb.strides[1],
        gray=out,
        width=width,
        weights=list(LUMA).index(weights),
    )


def as_gray(queue: Queue, images: DeviceArray) -> DeviceArray:
    """Return 8-bit gray with packed rows, at any pitch."""
    if images.ndim == 3:
        return as_pixels(queue, images)
    out = queue.scratch("gray", images.shape[:3], np.uint8)
    gray(queue, images, "bt601", out)
    return out


def _filter(
    queue: Queue,
    name: str,
    images: DeviceArray,
    out: DeviceArray,
    out_y: DeviceArray | None = None,
    limit: float = 0,
) -> None:
    images = as_pixels(queue, images)
    count, height, width = out.shape
    # The last bytes of an unaligned row fall to the lane after the one that computes them.
    columns = blocks(width + CHUNK - 1, STRIP_COLUMNS)
    rows = strip_rows(queue, count * columns, height, _STRIP_ROWS)
    of_gray, of_rgb = _FILTERS[name]
    launch = of_gray if images.ndim == 3 else of_rgb
    launch(
        queue,
        (columns, blocks(height, rows), count),
        WARP,
        image=images,
        stride_image=images.strides[0],
        pitch=images.strides[1],
        out=out,
        out_y=out_y,
        width=width,
        height=height,
        strip_rows=rows,
        limit=limit,
    )


def gradients(queue: Queue, images: DeviceArray, gx: DeviceArray, gy: DeviceArray) -> None:
    _filter(queue, "gradients", images, gx, gy)


def sized_gradients(
    queue: Queue,
    images: DeviceArray,
    aperture: int,
    reflects: bool,
    gx: DeviceArray,
    gy: DeviceArray,
) -> None:
    images = as_gray(queue, images)
    count, height, width = images.shape
    columns = blocks(width, SLIDER_COLUMNS)
    rows = strip_rows(queue, count * columns, height, SLIDER_ROWS)
    libsobel.sized_gradients(
        queue,
        (columns, blocks(height, rows), count),
        WARP,
        gray=images,
        stride_image=images.strides[0],
        pitch=images.strides[1],
        out_x=gx,
        out_y=gy,
        width=width,
        height=height,
        strip_rows=rows,
        aperture=aperture,
        reflects=reflects,
    )


def sobel(queue: Queue, images: DeviceArray, mode: str, out: DeviceArray) -> None:
    _filter(queue, mode, images, out)


def exact_sobel(queue: Queue, images: DeviceArray, out: DeviceArray) -> None:
    count, height, width = out.shape
    libsobel.exact_magnitude(
        queue, (blocks(width, _THREADS), height, count), _THREADS,
        source=images, image=layout_of(images), magnitude=out,
    )  # fmt: skip


def edges(queue: Queue, images: DeviceArray, threshold: float, out: DeviceArray) -> None:
    _filter(queue, "edges", images, out, limit=edge_limit(threshold))
