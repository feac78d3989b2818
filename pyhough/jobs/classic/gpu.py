"""The C program's sequence, launch for launch. examples/c/hough.c is this file in C."""

import numpy as np

from pyhough.core.convert import TO_PIXELS, as_pixels, convert
from pyhough.core.grids import blocks
from pyhough.core.records import Detection
from pyhough.driver.array import DeviceArray
from pyhough.driver.library import Export
from pyhough.jobs.classic.plan import Classic, describe, list_edges, list_peaks
from pyhough.runtime.run import Run

RGB_TO_GRAY = Export("libhough", "rgbToGray", "const u8* rgb, u8* gray, u32 width, u32 height")
SOBEL = Export(
    "libhough", "sobel", "const u8* gray, u8* edge, u32 width, u32 height, float threshold"
)
HOUGH_LINE = Export(
    "libhough",
    "houghLine",
    "const u32* edges, u32 count, u32* accumulator, float angle_step, float radius_step, "
    "u16 angles, u16 radii",
)
RENDER_LINES = Export(
    "libhough",
    "renderLinesPolar",
    "const u32* lines, u32 count, u8* frame, u32 width, u32 height, float angle_step, "
    "float radius_step",
)


def find_lines(run: Run, image: DeviceArray, settings: Classic) -> Detection:
    height, width = image.shape[:2]
    angles, radii = settings.ticks(height, width)
    steps = settings.angle_step, settings.radius_step
    grid, block = (blocks(width, 32), blocks(height, 32)), (32, 32)
    image = as_pixels(run, image)
    if not image.contiguous:
        image = convert(run, TO_PIXELS, image, run.scratch("packed", image.shape, np.uint8))

    # 1. Gray.
    gray = image
    if image.ndim == 3:
        gray = run.scratch("gray", (height, width), np.uint8)
        run.launch(RGB_TO_GRAY, grid, block, image, gray, width, height)
    run.stage("gray", gray)

    # 2. The edge mask.
    edge = run.scratch("edge", (height, width), np.uint8)
    run.launch(SOBEL, grid, block, gray, edge, width, height, settings.edge_threshold)
    run.stage("edge", edge)

    # 3. The list of edges, made on the host.
    edges = run.upload("edges", list_edges(run.download(edge)))

    # 4. The votes.
    accumulator = run.scratch("accumulator", (radii, angles), np.uint32)
    run.zero(accumulator)
    grid_of_edges = max(1, blocks(edges.size, 32))
    run.launch(HOUGH_LINE, grid_of_edges, 32, edges, edges.size, accumulator, *steps, angles, radii)
    run.stage("accumulator", accumulator)

    # 5. The list of peaks, made on the host.
    votes = run.download(accumulator)
    peaks = list_peaks(votes, settings)
    lines = run.upload("lines", peaks)

    # 6. The frame.
    frame = run.scratch("frame", (height, width), np.uint8)
    run.zero(frame)
    grid_of_lines = max(1, blocks(lines.size, 32))
    run.launch(RENDER_LINES, grid_of_lines, 32, lines, lines.size, frame, width, height, *steps)
    run.stage("frame", frame)

    found = describe(peaks, votes, settings, height, width)
    return Detection(found, edges.size, int(votes.max()), run.download(frame))
