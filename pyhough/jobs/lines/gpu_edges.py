"""From an image to thin, oriented, sub-pixel edges, for the refined detector and for pages."""

from typing import NamedTuple

import numpy as np

from pyhough.core.convert import region_arguments
from pyhough.core.grids import blocks
from pyhough.driver.array import DeviceArray
from pyhough.jobs.lines.plan import TABLES, Working
from pyhough.kernels import libhough
from pyhough.kernels.libhough import EDGE_THREADS
from pyhough.runtime.queue import Queue

_SHRINK_THREADS = 256


class Edges(NamedTuple):
    map: DeviceArray
    list: DeviceArray
    tables: DeviceArray
    tally: DeviceArray
    """It starts with the list's length."""


def find_edges(
    queue: Queue, image: DeviceArray, working: Working, region: DeviceArray | None = None
) -> Edges:
    """`image` is 8-bit gray or RGB with packed rows."""
    factor, height, width, share = working
    tables = queue.table("tables", TABLES)
    tally = queue.scratch("tally", libhough.EDGE_TALLY_BYTES, np.uint8)
    queue.zero(tally)
    gray = queue.scratch("working_gray", (height, width), np.uint16)
    libhough.shrink_to_gray(
        queue,
        (blocks(width, _SHRINK_THREADS), height),
        _SHRINK_THREADS,
        image=image,
        pitch=image.strides[0],
        channels=image.strides[1],
        factor=factor,
        gray=gray,
        width=width,
    )
    queue.stage("gray", gray, lambda sixteenths: ((sixteenths + 8) >> 4).astype(np.uint8))

    gradients = queue.scratch("gradients", (height, width), np.uint32)
    libhough.measure_gradients(
        queue,
        (blocks(width, 32), blocks(height, 32)),
        EDGE_THREADS,
        gray=gray,
        width=width,
        height=height,
        **region_arguments(queue, region),
        factor=factor,
        tables=tables,
        gradients=gradients,
        tally=tally,
    )

    edge_map = queue.scratch("edge_map", (height, width), np.uint32)
    edges = queue.scratch("edges", height * width, np.uint64)
    libhough.thin_edges(
        queue,
        blocks(height * width, libhough.PIXELS_PER_THREAD * EDGE_THREADS),
        EDGE_THREADS,
        gray=gray,
        gradients=gradients,
        width=width,
        height=height,
        share=share,
        tally=tally,
        edge_map=edge_map,
        edges=edges,
    )
    queue.stage("edge", edge_map, lambda found: (found != 0) * np.uint8(255))
    return Edges(edge_map, edges, tables, tally)
