"""From an image to thin, oriented, sub-pixel edges, for the refined detector and for pages."""

from typing import NamedTuple

import numpy as np

from pyhough.arrays.array import DeviceArray
from pyhough.engine.convert import region_arguments
from pyhough.engine.grids import blocks
from pyhough.engine.queue import Queue
from pyhough.jobs.edges.plan import TABLES, Working
from pyhough.kernels import libhough
from pyhough.kernels.common import CHUNK, GRADIENT_SIDE, GRADIENT_THREADS


class Edges(NamedTuple):
    map: DeviceArray
    list: DeviceArray
    tables: DeviceArray
    tally: DeviceArray
    """It starts with the list's length."""


def find_edges(
    queue: Queue,
    image: DeviceArray,
    working: Working,
    region: DeviceArray | None = None,
    marks: DeviceArray | None = None,
) -> Edges:
    """`image` is 8-bit gray or RGB with packed rows."""
    factor, height, width, share = working
    tables = queue.table("tables", TABLES)
    tally = queue.scratch("tally", libhough.EDGE_TALLY_BYTES, np.uint8)
    queue.zero(tally)
    gray = queue.scratch("working_gray", (height, width), np.uint16)
    libhough.shrink_to_gray(
        queue,
        (blocks(width, libhough.SHRINK_THREADS // factor * CHUNK), height),
        libhough.SHRINK_THREADS,
        image=image,
        pitch=image.strides[0],
        channels=image.strides[1],
        factor=factor,
        gray=gray,
        width=width,
    )
    queue.stage("gray", gray, lambda sixteenths: ((sixteenths + 8) >> 4).astype(np.uint8))

    tiles = blocks(width, GRADIENT_SIDE), blocks(height, GRADIENT_SIDE)
    edge_map = queue.scratch("edge_map", (height, width), np.uint32)
    magnitudes = queue.scratch("magnitudes", (height, width), np.uint16)
    libhough.find_line_crests(
        queue,
        tiles,
        GRADIENT_THREADS,
        gray=gray,
        width=width,
        height=height,
        **region_arguments(queue, region),
        factor=factor,
        tables=tables,
        edge_map=edge_map,
        magnitudes=magnitudes,
        tally=tally,
    )

    edges = queue.scratch("edges", height * width, np.uint64)
    libhough.keep_strong_edges(
        queue,
        tiles,
        GRADIENT_THREADS,
        gray=gray,
        magnitudes=magnitudes,
        width=width,
        height=height,
        share=share,
        tally=tally,
        edge_map=edge_map,
        edges=edges,
        marks=marks,
    )
    queue.stage("edge", edge_map, lambda found: (found != 0) * np.uint8(255))
    return Edges(edge_map, edges, tables, tally)
