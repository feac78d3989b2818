"""Coloured points as a binary PLY file."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pyhough.files.atomic import replacing

_VERTEX = np.dtype([("place", "<f4", 3), ("colour", "u1", 3)])
_HEADER = """\
ply
format binary_little_endian 1.0
comment x is right, y is down and z is away from the left camera
element vertex {count}
property float x
property float y
property float z
property uchar red
property uchar green
property uchar blue
end_header
"""


def write_cloud(path: Path, points: NDArray[np.float32], colours: NDArray[np.uint8]) -> None:
    """Write (n, 3) points with their colours, which are (n, 3), or (n,) for gray."""
    vertices = np.empty(len(points), _VERTEX)
    vertices["place"] = points
    vertices["colour"] = colours if colours.ndim == 2 else colours[:, None]
    with replacing(path) as file:
        file.write(_HEADER.format(count=len(points)).encode())
        file.write(vertices.view(np.uint8).data)
