"""From disparities to depths and points."""

from typing import Any

import numpy as np

from pyhough.engine.execute import execute
from pyhough.engine.request import DeviceChoice, Job, Request
from pyhough.errors import InputError
from pyhough.jobs.depth import gpu, reference
from pyhough.pictures import arguments

_DEPTH = Job(("disparity",), gpu.depth, reference.depth, takes_stacks=True, halo=0)
_POINTS = Job(
    ("disparity",),
    gpu.point_cloud,
    reference.point_cloud,
    takes_stacks=True,
)
_FLOAT32 = np.dtype(np.float32)


def _maps(disparity: Any, batch: bool) -> arguments.Array:
    maps = arguments.image(disparity, "disparity", batch)
    if maps.ndim > 2 + bool(batch):
        raise InputError(
            f"disparity must have one value for each pixel, and its shape is {maps.shape}"
        )
    return maps


def _matrix(q: Any) -> tuple[float, ...]:
    matrix = np.asarray(arguments.array(q, "q"), float)
    if matrix.shape != (4, 4):
        raise InputError(f"q must be a 4x4 matrix, not {matrix.shape}")
    if not np.isfinite(matrix).all():
        raise InputError("q contains NaN or an infinity")
    return tuple(matrix.ravel().tolist())


def depth(
    disparity: Any,
    focal: float,
    baseline: float,
    *,
    offset: float = 0,
    batch: bool = False,
    device: DeviceChoice = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Return the float32 depth, focal * baseline / (disparity + offset), in the baseline's unit.

    It is infinite where the sum is 0, and NaN where that is NaN or negative.

    disparity: (h, w), in pixels.
    focal: the rectified cameras' focal length, in pixels.
    baseline: the distance between them.
    offset: the right principal point's x less the left one's, which Middlebury calls doffs.
    batch, device, out, stream: as for every job; see help(pyhough).

    >>> depth([[10, 40]], 800, 0.1).tolist()
    [[8.0, 2.0]]
    """
    maps = _maps(disparity, batch)
    product = arguments.positive(focal, "focal") * arguments.positive(baseline, "baseline")
    settings = (
        arguments.positive(product, "focal * baseline"),
        arguments.number(offset, "offset", -1e30, 1e30),
    )
    outputs = (("depth", arguments.size_of(maps, batch), _FLOAT32),)
    request = Request(
        _DEPTH, (maps,), settings, outputs, batch=batch, device=device, out=out, stream=stream
    )
    return execute(request)


def point_cloud(
    disparity: Any,
    q: Any,
    *,
    batch: bool = False,
    device: DeviceChoice = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Return each pixel's point (X, Y, Z) / W as float32, where (X, Y, Z, W) = q (x, y, d, 1).

    disparity: (h, w), in pixels. NaN gives a point of NaNs.
    q: the 4x4 matrix that `cv2.stereoRectify` gives. The points are in its baseline's unit.
    batch, device, out, stream: as for every job; see help(pyhough).

    >>> q = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 800], [0, 0, 10, 0]]
    >>> point_cloud([[10, 20]], q)[..., 2].tolist()
    [[8.0, 4.0]]
    """
    maps = _maps(disparity, batch)
    outputs = (("points", (*arguments.size_of(maps, batch), 3), _FLOAT32),)
    request = Request(
        _POINTS, (maps,), (_matrix(q),), outputs, batch=batch, device=device, out=out, stream=stream
    )
    return execute(request)
