"""Canny: four launches for a stack of images, and two more if they choose their thresholds."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough.arrays.array import DeviceArray
from pyhough.engine.convert import as_pixels
from pyhough.engine.grids import blocks
from pyhough.engine.queue import Queue
from pyhough.jobs.edges.gpu import SLIDER_ROWS, strip_rows
from pyhough.jobs.edges.plan import Canny
from pyhough.kernels import libcanny
from pyhough.kernels.common import SAMPLE_THREADS, SLIDER_COLUMNS, STRIP_COLUMNS, WARP
from pyhough.kernels.libcanny import TILE_ROWS, TILE_THREADS, TILE_WORDS
from pyhough.pictures import samples

_THREADS = 256
_STRIP_ROWS = 8, 32  # These are the fewest and the most. Each strip needs four rows more.


def _choose(queue: Queue, images: DeviceArray, canny: Canny, chosen: DeviceArray) -> None:
    count, height, width = images.shape[:3]
    sampled = samples.count(height, width)
    histograms = queue.scratch("histograms", (count, libcanny.STRENGTH_BINS), np.uint32)
    queue.zero(histograms)
    libcanny.sample_strengths(
        queue,
        (blocks(sampled, SAMPLE_THREADS), 1, count),
        SAMPLE_THREADS,
        image=images,
        stride_image=images.strides[0],
        pitch=images.strides[1],
        channels=images.strides[2],
        width=width,
        height=height,
        aperture=canny.aperture,
        is_l2=canny.is_l2,
        samples=sampled,
        histograms=histograms,
    )
    libcanny.choose_thresholds(
        queue,
        (1, 1, count),
        SAMPLE_THREADS,
        histograms=histograms,
        aperture=canny.aperture,
        chosen=chosen,
    )


def _find_peaks(
    queue: Queue, images: DeviceArray, canny: Canny, chosen: DeviceArray | None
) -> DeviceArray:
    count, height, width = images.shape[:3]
    row_words = blocks(width, 32)
    cells = queue.scratch("cells", (count, height, row_words, 2), np.uint32)
    low, high = map(canny.limit, canny.thresholds or (0, 0))
    if canny.aperture == 3 and not canny.is_l2:
        columns = blocks(32 * row_words, STRIP_COLUMNS)
        rows = strip_rows(queue, count * columns, height, _STRIP_ROWS)
        launch = libcanny.peaks_of_gray if images.ndim == 3 else libcanny.peaks_of_rgb
        launch(
            queue,
            (columns, blocks(height, rows), count),
            WARP,
            image=images,
            stride_image=images.strides[0],
            pitch=images.strides[1],
            width=width,
            height=height,
            strip_rows=rows,
            low=low,
            high=high,
            chosen=chosen,
            cells=cells,
        )
    else:
        columns = blocks(32 * row_words, SLIDER_COLUMNS)
        rows = strip_rows(queue, count * columns, height, SLIDER_ROWS)
        sized = libcanny.sized_peaks_of_gray if images.ndim == 3 else libcanny.sized_peaks_of_rgb
        sized(
            queue,
            (columns, blocks(height, rows), count),
            WARP,
            image=images,
            stride_image=images.strides[0],
            pitch=images.strides[1],
            width=width,
            height=height,
            strip_rows=rows,
            aperture=canny.aperture,
            is_l2=canny.is_l2,
            low=low,
            high=high,
            chosen=chosen,
            cells=cells,
        )
    queue.stage("candidates", cells[0], lambda found: _as_shades(found)[:, :width])
    return cells


def _as_shades(cells: NDArray[Any]) -> NDArray[np.uint8]:
    bits = np.unpackbits(cells.view(np.uint8), -1, bitorder="little").reshape(len(cells), -1, 2, 16)
    return (127 * bits[:, :, 0] + 128 * bits[:, :, 1]).reshape(len(cells), -1)


def _keep_strong_groups(queue: Queue, cells: DeviceArray, out: DeviceArray) -> None:
    count, height, row_words, _ = cells.shape
    columns, rows = blocks(row_words, TILE_WORDS), blocks(height, TILE_ROWS)
    words = queue.scratch("words", (count, height, row_words, libcanny.WORD_BYTES), np.uint8)
    parents = queue.scratch("parents", (count, columns * rows * libcanny.TILE_NODES + 1), np.uint32)
    libcanny.join_within_tiles(
        queue,
        (columns, rows, count),
        TILE_THREADS,
        cells=cells,
        row_words=row_words,
        height=height,
        words=words,
        parents=parents,
    )
    libcanny.join_across_tiles(
        queue,
        (blocks(max(out.shape[1:]), _THREADS), columns + rows, count),
        _THREADS,
        words=words,
        parents=parents,
        row_words=row_words,
        height=height,
    )
    libcanny.write_canny_edges(
        queue,
        (blocks(row_words, WARP), blocks(height, _THREADS // WARP), count),
        _THREADS,
        words=words,
        parents=parents,
        row_words=row_words,
        width=out.shape[2],
        height=height,
        out=out,
    )


def edges(
    queue: Queue,
    images: DeviceArray,
    canny: Canny,
    out: DeviceArray,
    chosen: DeviceArray | None = None,
) -> None:
    images = as_pixels(queue, images)
    if canny.thresholds is None:
        chosen = queue.scratch("thresholds", (len(out), 2), np.int32) if chosen is None else chosen
        _choose(queue, images, canny, chosen)
    _keep_strong_groups(queue, _find_peaks(queue, images, canny, chosen), out)
