"""Gray and the Sobel filters: one launch each."""

from pyhough.core.convert import as_pixels, to_pixels
from pyhough.core.grids import blocks
from pyhough.core.pixels import LUMA, edge_limit
from pyhough.driver.array import DeviceArray
from pyhough.kernels import libsobel
from pyhough.kernels.common import CHUNK, WARP
from pyhough.runtime.queue import Queue

_FILTERS = {
    "gradients": (libsobel.gradients_of_gray, libsobel.gradients_of_rgb),
    "magnitude": (libsobel.magnitude_of_gray, libsobel.magnitude_of_rgb),
    "classic": (libsobel.classic_of_gray, libsobel.classic_of_rgb),
    "edges": (libsobel.edges_of_gray, libsobel.edges_of_rgb),
}
_THREADS = 128
# Short strips load more rows twice, and long ones leave a small image too few warps.
_FEWEST_STRIP_ROWS, _MOST_STRIP_ROWS, _WARPS_PER_MULTIPROCESSOR = 2, 12, 32


def gray(queue: Queue, image: DeviceArray, weights: str, out: DeviceArray) -> None:
    if image.ndim == 2:
        to_pixels(queue, image, out)
        return
    rgb = as_pixels(queue, image)
    height, width = out.shape
    if rgb.strides[0] == 3 * width:  # one long row has only two ragged ends
        height, width = 1, height * width
    grid = blocks(width + CHUNK - 1, CHUNK * _THREADS), height
    libsobel.to_gray(
        queue,
        grid,
        _THREADS,
        rgb=rgb,
        pitch=rgb.strides[0],
        gray=out,
        width=width,
        weights=list(LUMA).index(weights),
    )


def _filter(
    queue: Queue,
    name: str,
    image: DeviceArray,
    out: DeviceArray,
    out_y: DeviceArray | None = None,
    limit: float = 0,
) -> None:
    image = as_pixels(queue, image)
    height, width = out.shape
    # The last bytes of an unaligned row fall to the lane after the one that computes them.
    columns = blocks(width + CHUNK - 1, libsobel.STRIP_COLUMNS)
    rows = columns * height // (_WARPS_PER_MULTIPROCESSOR * queue.device.multiprocessors)
    rows = max(_FEWEST_STRIP_ROWS, min(_MOST_STRIP_ROWS, rows))
    of_gray, of_rgb = _FILTERS[name]
    launch = of_gray if image.ndim == 2 else of_rgb
    launch(
        queue,
        (columns, blocks(height, rows)),
        WARP,
        image=image,
        pitch=image.strides[0],
        out=out,
        out_y=out_y,
        width=width,
        height=height,
        strip_rows=rows,
        limit=limit,
    )


def gradients(queue: Queue, image: DeviceArray, gx: DeviceArray, gy: DeviceArray) -> None:
    _filter(queue, "gradients", image, gx, gy)


def sobel(queue: Queue, image: DeviceArray, mode: str, out: DeviceArray) -> None:
    _filter(queue, mode, image, out)


def edges(queue: Queue, image: DeviceArray, threshold: float, out: DeviceArray) -> None:
    _filter(queue, "edges", image, out, limit=edge_limit(threshold))
