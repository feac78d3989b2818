"""The classic method, with NumPy in place of its four kernels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough import observe
from pyhough.jobs.classic.plan import Classic, describe, list_edges, list_peaks
from pyhough.jobs.edges import reference as edges_reference
from pyhough.jobs.records import Detection
from pyhough.pictures.pixels import as_gray, as_mask


def _normals(angles: NDArray[Any], angle_step: float) -> tuple[NDArray[Any], NDArray[Any]]:
    theta = angles * float(np.float32(angle_step))
    return np.cos(theta).astype(np.float32), np.sin(theta).astype(np.float32)


def hough_line(
    edges: NDArray[np.uint32], angle_step: float, radius_step: float, angles: int, radii: int
) -> NDArray[np.uint32]:
    x, y = (edges >> 16).astype(np.float32), (edges & 0xFFFF).astype(np.float32)
    votes = np.zeros((angles, radii), np.uint32)
    for row, cos, sin in zip(votes, *_normals(np.arange(angles), angle_step), strict=True):
        r = np.rint((x * cos + y * sin) / np.float32(radius_step))
        row[:] = np.bincount(r[(r >= 0) & (r < radii)].astype(np.intp), minlength=radii)
    return votes.T


def render_lines(
    peaks: NDArray[np.uint32], height: int, width: int, angle_step: float, radius_step: float
) -> NDArray[np.uint8]:
    frame = np.zeros((height, width), np.uint8)
    rhos = (peaks & 0xFFFF).astype(np.float32) * np.float32(radius_step)
    for rho, cos, sin in zip(rhos, *_normals(peaks >> 16, angle_step), strict=True):
        view, along, across = (frame, cos, sin) if abs(sin) >= abs(cos) else (frame.T, sin, cos)
        columns = np.arange(view.shape[1])
        rows = np.rint((rho - columns.astype(np.float32) * along) / across)
        inside = (rows >= 0) & (rows < len(view))
        view[rows[inside].astype(np.intp), columns[inside]] = 255
    return frame


def find_lines(
    image: NDArray[Any], settings: Classic, region: NDArray[Any] | None = None
) -> Detection:
    height, width = image.shape[:2]
    steps = settings.angle_step, settings.radius_step
    gray = as_gray(image, "bt709")
    observe.stage("gray", lambda: gray)
    edge = edges_reference.edges(gray, settings.edge_threshold)
    if region is not None:
        edge *= as_mask(region)
    observe.stage("edge", lambda: edge)
    edges = list_edges(edge)
    accumulator = hough_line(edges, *steps, *settings.ticks(height, width))
    observe.stage("accumulator", lambda: accumulator)
    peaks = list_peaks(accumulator, settings)
    frame = render_lines(peaks, height, width, *steps)
    observe.stage("frame", lambda: frame)
    lines = describe(peaks, accumulator, settings, height, width)
    return Detection(lines, len(edges), int(accumulator.max()), frame)
