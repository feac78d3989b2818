"""From a picture to thin, oriented, sub-pixel edges, for the refined detector and for pages."""

import numpy as np

from pyhough.arrays.array import DeviceArray
from pyhough.engine.convert import RegionArguments, shape_of
from pyhough.engine.grids import blocks
from pyhough.engine.queue import Queue
from pyhough.jobs.edges.plan import Working
from pyhough.kernels import liblines
from pyhough.kernels.common import GRADIENT_SIDE, GRADIENT_THREADS, SAMPLE_THREADS
from pyhough.pictures import samples

_THREADS = 256


def map_edges(
    queue: Queue,
    picture: DeviceArray,
    size: Working,
    region: RegionArguments,
    tally: DeviceArray,
    voter_spacing: int = 1,
) -> tuple[DeviceArray, DeviceArray]:
    """Return the working pixels and their edges. `tally` starts with a zeroed EdgeTally."""
    shape, height, width = shape_of(picture), size.height, size.width
    planes = shape.channels if size.sees_colour else 1
    working = liblines.Working(size.factor, width, height, size.edge_gain, voter_spacing, planes)

    colours = queue.scratch("colours", (height, width), np.uint32)
    liblines.shrink_picture(
        queue, (blocks(width, _THREADS), blocks(height, liblines.SHRINK_ROWS)), _THREADS,
        image=picture, shape=shape, working=working, colours=colours,
    )  # fmt: skip
    queue.stage("gray", colours, lambda bits: (bits >> 8).astype(np.uint8))

    liblines.sample_gradients(
        queue, blocks(samples.count(height, width), SAMPLE_THREADS), SAMPLE_THREADS,
        colours=colours, working=working, shape=shape, **region, tally=tally,
    )  # fmt: skip
    liblines.choose_edge_threshold(queue, 1, GRADIENT_THREADS, working=working, tally=tally)
    edges = queue.scratch("edges", (height, width), np.uint32)
    liblines.map_edges(
        queue, (blocks(width, GRADIENT_SIDE), blocks(height, GRADIENT_SIDE)), GRADIENT_THREADS,
        colours=colours, working=working, shape=shape, **region, tally=tally, edges=edges,
    )  # fmt: skip
    queue.stage("edge", edges, lambda found: (found != 0) * np.uint8(255))
    return colours, edges
