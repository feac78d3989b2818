"""Gray and the Sobel filters: one launch each."""

from functools import lru_cache

from pyhough.core.convert import TO_PIXELS, as_pixels, convert
from pyhough.core.grids import blocks
from pyhough.core.pixels import LUMA, edge_limit
from pyhough.driver.array import DeviceArray
from pyhough.driver.library import Export
from pyhough.runtime.run import Run

TO_GRAY = Export("libsobel", "toGray", "const u8* rgb, i64 pitch, u8* gray, i32 width, u32 weights")
SOBEL = {
    (name, dimensions): Export(
        "libsobel",
        f"{name}Of{source}",
        "const u8* image, i64 pitch, u8* out, u8* outY, i32 width, i32 height, i32 stripRows, "
        "float limit",
    )
    for name in ("gradients", "magnitude", "classic", "edges")
    for dimensions, source in ((2, "Gray"), (3, "Rgb"))
}
_WEIGHTS = {name: number for number, name in enumerate(LUMA)}
_CHUNK, _STRIP_COLUMNS, _THREADS = 16, 480, 128
_MOST_STRIP_ROWS = 12


def gray(run: Run, image: DeviceArray, weights: str, out: DeviceArray) -> None:
    if image.ndim == 2:
        convert(run, TO_PIXELS, image, out)
        return
    rgb = as_pixels(run, image)
    height, width = out.shape
    if rgb.strides[0] == 3 * width:  # one long row has only two ragged ends
        height, width = 1, height * width
    grid = blocks(width + _CHUNK - 1, _CHUNK * _THREADS), height
    run.launch(TO_GRAY, grid, _THREADS, rgb, rgb.strides[0], out, width, _WEIGHTS[weights])


@lru_cache(maxsize=64)
def _strips(height: int, width: int, multiprocessors: int) -> tuple[tuple[int, int], int]:
    """The grid, and the rows of a strip."""
    # The last bytes of an unaligned row fall to the lane after the one that computes them.
    columns = blocks(width + _CHUNK - 1, _STRIP_COLUMNS)
    # Short strips load more rows twice, and long ones leave a small image too few warps.
    rows = max(2, min(_MOST_STRIP_ROWS, columns * height // (32 * multiprocessors)))
    return (columns, blocks(height, rows)), rows


def _filter(
    run: Run,
    name: str,
    image: DeviceArray,
    out: DeviceArray,
    out_y: DeviceArray | None = None,
    limit: float = 0,
) -> None:
    image = as_pixels(run, image)
    height, width = out.shape
    grid, rows = _strips(height, width, run.device.multiprocessors)
    run.launch(
        SOBEL[name, len(image.shape)], grid, 32,
        image, image.strides[0], out, out_y, width, height, rows, limit,
    )  # fmt: skip


def gradients(run: Run, image: DeviceArray, gx: DeviceArray, gy: DeviceArray) -> None:
    _filter(run, "gradients", image, gx, gy)


def sobel(run: Run, image: DeviceArray, mode: str, out: DeviceArray) -> None:
    _filter(run, mode, image, out)


def edges(run: Run, image: DeviceArray, threshold: float, out: DeviceArray) -> None:
    _filter(run, "edges", image, out, limit=edge_limit(threshold))
