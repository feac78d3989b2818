"""The distance transform: pack the columns, link their bands, then solve each row.

All arrays are stacks of images.
"""

from collections.abc import Callable

import numpy as np

from pyhough.arrays.array import DeviceArray
from pyhough.engine.convert import as_mask
from pyhough.engine.grids import blocks
from pyhough.engine.queue import Queue
from pyhough.jobs.distance import gpu_axes
from pyhough.jobs.distance.plan import Distance
from pyhough.jobs.edges import gpu as edges_gpu
from pyhough.kernels import libdistance
from pyhough.kernels.common import WARP
from pyhough.kernels.libdistance import ANCHOR_BYTES, BAND

_PACK_THREADS, _COLUMNS_PER_THREAD = 64, 4


def _row_kernel(settings: Distance, spills: bool) -> Callable[..., None]:
    if settings.sampling:
        return libdistance.distance_rows_spaced
    if settings.squared or settings.with_indices or spills:
        return libdistance.distance_rows_general
    return libdistance.distance_rows


def transform(
    queue: Queue,
    mask: DeviceArray,
    settings: Distance,
    distances: DeviceArray,
    indices: DeviceArray | None = None,
) -> None:
    if settings.edge_threshold is not None:
        edge = queue.scratch("edge", mask.shape[:3], np.uint8)
        edges_gpu.edges(queue, mask, settings.edge_threshold, edge)
        queue.stage("edge", edge[0])
        mask = edge
    if settings.is_volume or settings.has_sides:
        is_colour = mask.ndim == 4 and not settings.is_volume
        gpu_axes.transform(
            queue, as_mask(queue, mask) if is_colour else mask, settings, distances, indices
        )
        return
    mask = as_mask(queue, mask)
    count, height, width = mask.shape
    bands, columns = blocks(height, BAND), WARP * blocks(width, WARP)

    # 1. A word of sites for each band of each column.
    sites = queue.scratch("sites", (count, bands, columns), np.uint32)
    grid = blocks(columns, _PACK_THREADS * _COLUMNS_PER_THREAD), bands, count
    libdistance.pack_columns(
        queue,
        grid,
        _PACK_THREADS,
        mask=mask,
        stride_image=mask.strides[0],
        pitch=mask.strides[1],
        width=width,
        height=height,
        columns=columns,
        sites_are_zero=settings.to_zero,
        sites=sites,
    )

    # 2. The gaps from each word to the nearest sites above and below.
    gaps = gpu_axes.gaps_of(queue, sites)
    queue.stage("above", gaps[0], lambda found: found[:, :width, 0])
    queue.stage("below", gaps[0], lambda found: found[:, :width, 1])

    # 3. The search along each row, in shared memory if the row fits there.
    row_bytes = columns * (8 if settings.sampling else 4)
    rows_at_once, shared, spill = height, row_bytes, None
    if row_bytes + ANCHOR_BYTES > queue.device.shared_per_block:
        rows_at_once = min(blocks(height, 4), blocks(queue.device.multiprocessors, count))
        shared = 0
        spill = queue.scratch("spill", (count, rows_at_once, row_bytes), np.uint8)
    spacing_y, spacing_x = settings.sampling or (1, 1)
    threads = gpu_axes.threads_for(width)
    _row_kernel(settings, spill is not None)(
        queue,
        (rows_at_once, count),
        threads,
        shared=shared,
        sites=sites,
        gaps=gaps,
        columns=columns,
        width=width,
        height=height,
        squared=settings.squared,
        spacing_y=spacing_y,
        spacing_x=spacing_x,
        spill=spill,
        distances=distances,
        indices=indices,
    )
