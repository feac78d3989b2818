"""The distance transform: pack the columns, link their bands, then solve each row."""

import numpy as np

from pyhough.core.convert import as_mask
from pyhough.core.grids import blocks
from pyhough.driver.array import DeviceArray
from pyhough.driver.library import Export
from pyhough.jobs.distance.plan import Distance
from pyhough.jobs.filters import gpu as filters
from pyhough.runtime.run import Run

PACK_COLUMNS = Export(
    "libdistance",
    "packColumns",
    "const u8* mask, i64 pitch, i32 width, i32 height, u32 columns, u32 sitesAreZero, u32* sites",
)
LINK_BANDS = Export(
    "libdistance", "linkBands", "const u32* sites, u32 columns, i32 bands, u16* gaps"
)
_ROWS = (
    "const u32* sites, const u32* gaps, u32 columns, i32 width, i32 height, u32 squared, "
    "double spacingY, double spacingX, u8* spill, u32* distances, i32* indices"
)
ROWS = Export("libdistance", "distanceRows", _ROWS)
ROWS_GENERAL = Export("libdistance", "distanceRowsGeneral", _ROWS)
ROWS_SPACED = Export("libdistance", "distanceRowsSpaced", _ROWS)
_ANCHOR_BYTES = 1024
_PIXELS_PER_WARP = 1024


def _launch(
    run: Run,
    mask: DeviceArray,
    settings: Distance,
    distances: DeviceArray,
    indices: DeviceArray | None,
) -> None:
    if settings.edge_threshold is not None:
        edge = run.scratch("edge", mask.shape[:2], np.uint8)
        filters.edges(run, mask, settings.edge_threshold, edge)
        run.stage("edge", edge)
        mask = edge
    mask = as_mask(run, mask)
    height, width = mask.shape
    bands, columns = blocks(height, 32), 32 * blocks(width, 32)
    sites = run.scratch("sites", (bands, columns), np.uint32)
    gaps = run.scratch("gaps", (bands, columns, 2), np.uint16)

    run.launch(
        PACK_COLUMNS, (blocks(columns // 4, 64), bands), 64,
        mask, mask.strides[0], width, height, columns, settings.to_zero, sites,
    )  # fmt: skip
    run.launch(
        LINK_BANDS, columns // 32, 32 * min(32, blocks(bands, 4)), sites, columns, bands, gaps
    )
    run.stage("above", gaps[:, :width, 0])
    run.stage("below", gaps[:, :width, 1])

    row_bytes = columns * (8 if settings.sampling else 4)
    grid, shared, spill = height, row_bytes, None
    if row_bytes + _ANCHOR_BYTES > run.device.shared_per_block:
        grid, shared = min(blocks(height, 4), run.device.multiprocessors), 0
        spill = run.scratch("spill", (grid, row_bytes), np.uint8)
    kernel = ROWS if indices is None and spill is None and not settings.squared else ROWS_GENERAL
    run.launch(
        ROWS_SPACED if settings.sampling else kernel,
        grid, 32 * min(32, blocks(width, _PIXELS_PER_WARP)),
        sites, gaps, columns, width, height, settings.squared, *(settings.sampling or (1, 1)),
        spill, distances, indices,
        shared=shared,
    )  # fmt: skip


def transform(
    run: Run,
    mask: DeviceArray,
    settings: Distance,
    distances: DeviceArray,
    indices: DeviceArray | None = None,
) -> None:
    run.replay(_launch, mask, settings, distances, indices)
