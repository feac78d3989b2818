"""The classic method, launch for launch. examples/c/hough.c is this file in C."""

import numpy as np

from pyhough.arrays.array import DeviceArray
from pyhough.engine.convert import as_pixels, to_pixels, within_region
from pyhough.engine.grids import blocks
from pyhough.engine.lane import Lane
from pyhough.jobs.classic.plan import Classic, describe, list_edges, list_peaks
from pyhough.jobs.records import Detection
from pyhough.kernels import libhough


def find_lines(
    run: Lane, image: DeviceArray, settings: Classic, region: DeviceArray | None = None
) -> Detection:
    height, width = image.shape[:2]
    angles, radii = settings.ticks(height, width)
    grid, block = (blocks(width, 32), blocks(height, 32)), (32, 32)
    image = as_pixels(run, image[None])[0]
    if not image.contiguous:
        packed = run.scratch("packed", image.shape, np.uint8)
        to_pixels(run, image[None], packed)
        image = packed

    # 1. Gray.
    gray = image
    if image.ndim == 3:
        gray = run.scratch("gray", (height, width), np.uint8)
        libhough.rgb_to_gray(run, grid, block, rgb=image, gray=gray, width=width, height=height)
    run.stage("gray", gray)

    # 2. The edge mask.
    edge = run.scratch("edge", (height, width), np.uint8)
    libhough.sobel(
        run,
        grid,
        block,
        gray=gray,
        edge=edge,
        width=width,
        height=height,
        threshold=settings.edge_threshold,
    )
    if region is not None:
        edge = within_region(run, edge[None], region[None])[0]
    run.stage("edge", edge)

    # 3. The list of edges, made on the host.
    edges = run.upload("edges", list_edges(run.download(edge)))

    # 4. The votes.
    accumulator = run.scratch("accumulator", (radii, angles), np.uint32)
    run.zero(accumulator)
    libhough.hough_line(
        run,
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
    run.stage("accumulator", accumulator)

    # 5. The list of peaks, made on the host.
    votes = run.download(accumulator)
    peaks = list_peaks(votes, settings)
    lines = run.upload("lines", peaks)

    # 6. The frame.
    frame = run.scratch("frame", (height, width), np.uint8)
    run.zero(frame)
    libhough.render_lines_polar(
        run,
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
    run.stage("frame", frame)

    found = describe(peaks, votes, settings, height, width)
    return Detection(found, edges.size, int(votes.max()), run.download(frame))
