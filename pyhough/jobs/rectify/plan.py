"""The geometry of rectification: how each camera is turned, and where its pixels come from."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyhough.kernels.librectify import NODE_FRACTION, NODE_STEP, NOWHERE

Matrix = tuple[tuple[float, ...], ...]
Size = tuple[int, int]
"""A width and a height, as calibrations give them."""
Values = NDArray[Any]
LENS_TERMS = 12


class Camera(NamedTuple):
    """One camera, in OpenCV's terms. A calibration may give the raw one, the rectified, or both."""

    matrix: Matrix | None = None
    """The raw view's matrix, K."""
    lens: tuple[float, ...] = ()
    """k1, k2, p1, p2, k3 to k6 and s1 to s4; or a fisheye's k1 to k4."""
    is_fisheye: bool = False
    rotation: Matrix | None = None
    """R, which takes a ray from the raw camera's frame to the rectified one's."""
    projection: Matrix | None = None
    """The rectified view's matrix, P."""


def frozen(values: Any) -> Matrix:
    return tuple(map(tuple, np.asarray(values, float).tolist()))


def baseline_of(cameras: tuple[Camera, ...]) -> tuple[int, float]:
    """Return the axis on which rectified cameras stand, and the second one's place along it."""
    first, second = (np.array(camera.projection) for camera in cameras)
    shift = np.subtract(*(np.linalg.solve(p[:, :3], p[:, 3]) for p in (first, second)))
    axis = int(abs(shift[1]) > abs(shift[0]))
    return axis, float(shift[axis])


def rotation_by(vector: Values) -> Values:
    """Return the rotation about a vector, by its length in radians."""
    angle = np.linalg.norm(vector)
    cross = np.cross(np.eye(3), vector / (angle or 1))
    return np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross


@lru_cache(maxsize=8)
def rectified_cameras(cameras: tuple[Camera, ...], pose: Matrix, size: Size) -> tuple[Camera, ...]:
    """Turn both cameras to one frame, which has the baseline for an axis, and looks between them.

    `pose` is [R | T], which takes a point from the left camera's frame to the right one's.
    """
    turn, shift = np.array(pose)[:, :3], np.array(pose)[:, 3]
    baseline = -turn.T @ shift  # This leads from the left camera to the right, in the left's frame.
    axis = int(abs(baseline[1]) > abs(baseline[0]))
    along = baseline / np.linalg.norm(baseline) * np.sign(baseline[axis])
    ahead = turn[2] + (0, 0, 1)
    ahead -= along * (ahead @ along)
    ahead /= np.linalg.norm(ahead)
    rows = (np.cross(along, ahead), along) if axis else (along, np.cross(ahead, along))
    rotations = [np.array([*rows, ahead]), np.array([*rows, ahead]) @ turn.T]

    # The new pixels are as fine as the raw ones at the centre, and the views stay centred.
    matrices = [np.array(camera.matrix) for camera in cameras]
    focal = min(min(matrix[0, 0], matrix[1, 1]) for matrix in matrices)
    middle = np.array([(size[0] - 1) / 2, (size[1] - 1) / 2, 1])
    rays = [r @ np.linalg.solve(m, middle) for r, m in zip(rotations, matrices, strict=True)]
    x, y = middle[:2] - focal * np.mean([ray[:2] / ray[2] for ray in rays], 0)
    new = np.array([[focal, 0, x], [0, focal, y], [0, 0, 1]])
    shifts = np.zeros(3), rotations[1] @ shift
    return tuple(
        camera._replace(rotation=frozen(r), projection=frozen(np.column_stack([new, new @ t])))
        for camera, r, t in zip(cameras, rotations, shifts, strict=True)
    )


def _radial(camera: Camera, reach: Values) -> Values:
    """Return the lens's scale at these distances from its axis, or for a fisheye, these angles."""
    k = np.pad(camera.lens, (0, LENS_TERMS - len(camera.lens)))
    if camera.is_fisheye:
        return np.polyval([*k[3::-1], 1], reach**2)
    return np.polyval([k[4], k[1], k[0], 1], reach**2) / np.polyval([*k[7:4:-1], 1], reach**2)


def _through_the_lens(camera: Camera, rays: Values) -> tuple[Values, Values, Values]:
    """Return where rays meet the raw image plane, and whether they can be trusted to."""
    x, y, z = rays
    steps = np.linspace(0, np.pi if camera.is_fisheye else 10, 4096)
    # Past where it was fitted, a polynomial may turn back, and show the scene a second time.
    turning = steps[1:][~(np.diff(steps * _radial(camera, steps)) > 0)]
    farthest = turning[0] if len(turning) else steps[-1]
    if camera.is_fisheye:
        angle = np.arctan2(aside := np.hypot(x, y), z)
        scale = angle * _radial(camera, angle) / np.maximum(aside, 1e-300)
        return x * scale, y * scale, angle < farthest
    x, y = x / z, y / z
    _, _, p1, p2, *_, s1, s2, s3, s4 = np.pad(camera.lens, (0, LENS_TERMS - len(camera.lens)))
    square, scale = x * x + y * y, _radial(camera, np.hypot(x, y))
    return (
        x * scale + 2 * p1 * x * y + p2 * (square + 2 * x * x) + square * (s1 + s2 * square),
        y * scale + 2 * p2 * x * y + p1 * (square + 2 * y * y) + square * (s3 + s4 * square),
        (z > 0) & (square < farthest**2),
    )


@lru_cache(maxsize=8)
def nodes_of(camera: Camera, size: Size) -> NDArray[np.int32]:
    """Return the place in the raw view of every NODE_STEP-th pixel of a rectified one this size."""
    x, y = np.meshgrid(*(np.arange(0, side + NODE_STEP, NODE_STEP) for side in size))
    back = np.array(camera.rotation).T @ np.linalg.inv(np.array(camera.projection)[:, :3])
    with np.errstate(all="ignore"):
        x, y, is_seen = _through_the_lens(camera, np.tensordot(back, [x, y, np.ones_like(x)], 1))
        places = np.dstack([x, y, np.ones_like(x)]) @ np.array(camera.matrix)[:2].T * NODE_FRACTION
        is_seen &= (abs(places) < -NOWHERE - 1).all(2)
    return np.where(is_seen[..., None], np.rint(places), NOWHERE).astype(np.int32)
