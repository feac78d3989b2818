"""The classic method, launch for launch. examples/c/hough.c is this file in C."""

import numpy as np

from pyhough.arrays.array import DeviceArray
from pyhough.engine.branch import Branch
from pyhough.engine.convert import as_pixels, to_pixels, within_region
from pyhough.engine.grids import blocks
from pyhough.jobs.classic.plan import Classic, describe, list_edges, list_peaks
from pyhough.jobs.records import Detection
from pyhough.kernels import libhough


def find_lines(
    branch: Branch, image: DeviceArray, settings: Classic, region: DeviceArray | None = None
) -> Detection:
    height, width = image.shape[:2]
    angles, radii = settings.ticks(height, width)
    grid, block = (blocks(width, 32), blocks(height, 32)), (32, 32)
    image = as_pixels(branch, image[None])[0]
    if not image.contiguous:
        packed = branch.scratch("packed", image.shape, np.uint8)
        to_pixels(branch, image[None], packed)
        image = packed

    # 1. Gray.
    gray = image
    if image.ndim == 3:
        gray = branch.scratch("gray", (height, width), np.uint8)
        libhough.rgb_to_gray(branch, grid, block, rgb=image, gray=gray, width=width, height=height)
    branch.stage("gray", gray)

    # 2. The edge mask.
    edge = branch.scratch("edge", (height, width), np.uint8)
    libhough.sobel(
        branch,
        grid,
        block,
        gray=gray,
        edge=edge,
        width=width,
        height=height,
        threshold=settings.edge_threshold,
    )
    if region is not None:
        edge = within_region(branch, edge[None], region[None])[0]
    branch.stage("edge", edge)

    # 3. The list of edges, made on the host.
    edges = branch.upload("edges", list_edges(branch.download(edge)))

    # 4. The votes.
    accumulator = branch.scratch("accumulator", (radii, angles), np.uint32)
    branch.zero(accumulator)
    libhough.hough_line(
        branch,
        max(1, blocks(edges.size, 32)),
        32,
        edges=edges,
        count=edges.size,
        accumulator=accumulator,
        angle_step=settings.angle_step,
        radius_step=settings.radius_step,
        angles=angles,
        radii=radii,
    )
    branch.stage("accumulator", accumulator)

    # 5. The list of peaks, made on the host.
    votes = branch.download(accumulator)
    peaks = list_peaks(votes, settings)
    lines = branch.upload("lines", peaks)

    # 6. The frame.
    frame = branch.scratch("frame", (height, width), np.uint8)
    branch.zero(frame)
    libhough.render_lines_polar(
        branch,
        max(1, blocks(lines.size, 32)),
        32,
        lines=lines,
        count=lines.size,
        frame=frame,
        width=width,
        height=height,
        angle_step=settings.angle_step,
        radius_step=settings.radius_step,
    )
    branch.stage("frame", frame)

    found = describe(peaks, votes, settings, height, width)
    return Detection(found, edges.size, int(votes.max()), branch.download(frame))
