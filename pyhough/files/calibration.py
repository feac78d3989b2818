"""A stereo rig's calibration, as OpenCV, ROS, Kalibr, KITTI and Middlebury save it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pyhough.errors import InputError
from pyhough.files.entries import Entries, read_entries
from pyhough.jobs.rectify.plan import (
    LENS_TERMS,
    Camera,
    Matrix,
    Size,
    Values,
    baseline_of,
    frozen,
    rotation_by,
)
from pyhough.jobs.rig import Rig, rectified_pair
from pyhough.kernels.common import MAX_SIDE
from pyhough.paths import FilePath, checked_path
from pyhough.pictures import arguments

# These are the usual names of K, D, R and P, for one camera.
_MATRIX = "(k|m|cm|mtx|cameramatrix|intrinsics?|intrinsicmatrix)"
_LENS = "(d|dist|distcoeffs?|distortion|distortioncoeffs|distortioncoefficients)"
_ROTATION = "(r|rect|rectification|rectificationmatrix)"
_PROJECTION = "(p|proj|projection|projectionmatrix|projmatrix)"
_SIDES = "(1|l|left)", "(2|r|right)"
_TURN, _SHIFT = "r|rot|rotation|rotationmatrix", "t|trans|translation|translationvector"
_FISHEYES = "equidistant", "equi", "fisheye"
_ORDINARY = "plumb_bob", "rational_polynomial", "radtan", "radial-tangential", "none"


def _matrix(entries: Entries, name: str, columns: int = 3, what: str = "") -> Matrix:
    """Read K, or with four columns, P."""
    values = entries.numbers(name, 3 * columns, what=what).reshape(3, columns)
    if min(values[0, 0], values[1, 1]) < 1e-6 or values[1, 0] or list(values[2, :3]) != [0, 0, 1]:
        raise entries.refusal(name, "[fx 0 cx; 0 fy cy; 0 0 1], with fx and fy above 0")
    return frozen(values)


def _checked_rotation(entries: Entries, name: str, values: Values) -> Values:
    if abs(values @ values.T - np.eye(3)).max() > 1e-2 or np.linalg.det(values) < 0:
        raise entries.refusal(name, "a rotation")
    return values


def _rotation(entries: Entries, name: str) -> Values:
    values = entries.numbers(name, 9, 3, what="R")
    values = rotation_by(values) if len(values) == 3 else values.reshape(3, 3)
    return _checked_rotation(entries, name, values)


def _motion(entries: Entries, name: str, what: str) -> Values:
    values = entries.numbers(name, 16, what=what).reshape(4, 4)
    _checked_rotation(entries, name, values[:3, :3])
    return np.vstack([values[:3], [0, 0, 0, 1]])


def _size(entries: Entries, name: str = "resolution|size|imagesize|imgsize") -> Size | None:
    names = [name] if entries.name(name) else ["(image|left)?width", "(image|left)?height"]
    if not all(map(entries.name, names)):
        return None
    sides: list[float] = []
    for each in names:
        sides += entries.numbers(each, 3 - len(names)).tolist()
        if any(side % 1 or not 1 <= side <= MAX_SIDE for side in sides):
            raise entries.refusal(each, "a size in pixels")
    return int(sides[0]), int(sides[1])


def _with_lens(camera: Camera, entries: Entries, name: str) -> Camera:
    model = entries.text("distortionmodel")
    if model not in (*_FISHEYES, *_ORDINARY, ""):
        known = "radial-tangential, rational and equidistant"
        raise InputError(f"{entries.source} has the lens model {model}; pyhough has {known}")
    counts = (4,) if model in _FISHEYES else (0, 4, 5, 8, 12, 14)
    lens = np.zeros(0) if model == "none" else entries.numbers(name, *counts, what="distortion")
    if lens[LENS_TERMS:].any():
        raise InputError(f"{entries.source} has a tilted sensor, a model that pyhough lacks")
    # With no word of the model, four numbers are from cv2.fisheye: OpenCV's other gives five.
    has_four = (
        len(lens) == 4 and lens.any() and entries.text("fisheye(model)?") not in ("0", "false")
    )
    is_fisheye = model in _FISHEYES or (not model and has_four)
    return camera._replace(lens=tuple(lens[:LENS_TERMS].tolist()), is_fisheye=bool(is_fisheye))


def _camera(entries: Entries, matrix: str, lens: str, rotation: str, projection: str) -> Camera:
    """Take what there is of a camera, given the names of its four parts."""
    camera = Camera()
    if entries.name(matrix):
        camera = _with_lens(Camera(_matrix(entries, matrix)), entries, lens)
    if entries.name(projection):
        turn = frozen(_rotation(entries, rotation)) if entries.name(rotation) else None
        camera = camera._replace(projection=_matrix(entries, projection, 4), rotation=turn)
    return camera


def _middlebury(entries: Entries) -> Rig:
    matrix, (offset,) = _matrix(entries, "cam0"), entries.numbers("doffs", 1)
    (baseline,) = entries.numbers("baseline", 1)
    if baseline <= 0:
        raise entries.refusal("baseline", "a number above 0")
    count = int(entries.numbers("ndisp", 1)[0]) if entries.name("ndisp") else None
    cameras = rectified_pair(matrix, baseline, offset)
    return Rig(
        entries.source, cameras, rectified_size=_size(entries), disparities=count, is_cropped=True
    )


def _kitti(entries: Entries, numbers: Sequence[int] | None) -> Rig:
    numbers = numbers or ((2, 3) if entries.name("p(rect0)?3") else (0, 1))
    cameras = []
    for n in numbers:
        projection = _matrix(entries, f"p(rect0)?{n}", 4, f"camera {n}")
        camera = _camera(entries, f"k0{n}", f"d0{n}", f"rrect0{n}", f"p(rect0)?{n}")
        if entries.name("[kd]0[0-9]") and not (camera.matrix and camera.rotation):
            raise InputError(f"{entries.source} has raw cameras, but lacks K_0{n} or R_rect_0{n}")
        cameras.append(camera._replace(projection=projection))
    raw_size, size = (_size(entries, f"{name}0{numbers[0]}") for name in ("s", "srect"))
    return Rig(entries.source, tuple(cameras), None, raw_size, size)


def _kalibr(name: str, parts: Sequence[Entries], pose: Values) -> Rig:
    cameras = []
    for part in parts:
        if not (part.text("cameramodel") and part.text("distortionmodel")):
            raise InputError(f"{part.source} needs a camera_model and a distortion_model")
        if (model := part.text("cameramodel")) != "pinhole":
            raise InputError(f"{part.source} has the camera model {model}; pyhough has pinhole")
        across, down, x, y = part.numbers("intrinsics", 4)
        if min(across, down) < 1e-6:
            raise part.refusal("intrinsics", "fx, fy, cx and cy, with fx and fy above 0")
        matrix = frozen([[across, 0, x], [0, down, y], [0, 0, 1]])
        cameras.append(_with_lens(Camera(matrix), part, _LENS))
    if (size := _size(parts[0])) != _size(parts[1]):
        raise InputError(f"{name} has cameras of two sizes, {size} and {_size(parts[1])}")
    return Rig(name, tuple(cameras), frozen(pose[:3]), size, size)


def _camchain(entries: Entries, numbers: Sequence[int]) -> Rig:
    """Read Kalibr's camchain, in which each camera has its pose from the one before it."""
    parts, poses = [entries.part(f"cam{n}") for n in numbers], [np.eye(4)]
    for n in range(1, max(numbers) + 1):
        poses.append(_motion(entries.part(f"cam{n}"), "tcncnm1", "T_cn_cnm1") @ poses[-1])
    return _kalibr(entries.source, parts, poses[numbers[1]] @ np.linalg.inv(poses[numbers[0]]))


def _from_q(entries: Entries) -> tuple[Camera, ...]:
    q = entries.numbers("q", 16).reshape(4, 4)
    if q[2, 3] < 1e-6 or abs(q[3, 2]) < 1e-15:
        raise entries.refusal("q", "what cv2.stereoRectify gives")
    matrix = [[q[2, 3], 0, -q[0, 3]], [0, q[2, 3], -q[1, 3]], [0, 0, 1]]
    return rectified_pair(matrix, 1 / q[3, 2], q[3, 3] / q[3, 2])


def _opencv_or_ros(name: str, files: Sequence[Entries]) -> Rig:
    """Read two cameras, from a file each as in ROS, or from entries that name their side."""
    parts, every = (_MATRIX, _LENS, _ROTATION, _PROJECTION), Entries.joined(name, files)
    own = [file for file in files if file.name(_MATRIX)]
    if len(own) == 2:
        cameras = [_camera(file, *parts) for file in own]
        shifts = [np.array(c.projection)[:2, 3].any() if c.projection else 0 for c in cameras]
        cameras = cameras[::-1] if shifts[0] and not shifts[1] else cameras  # The left has none.
    elif own:
        raise InputError(f"{name} is the calibration of one camera; give the other one's too")
    else:
        cameras = [_camera(every, *(f"{p}{side}|{side}{p}" for p in parts)) for side in _SIDES]
    size, is_raw = _size(every), all(camera.matrix for camera in cameras)
    is_rectified = all(camera.projection for camera in cameras)
    if is_raw and is_rectified and all(camera.rotation for camera in cameras):
        return Rig(name, tuple(cameras), None, size, size)
    if is_raw:
        turn, shift = _rotation(every, _TURN), every.numbers(_SHIFT, 3, what="T")
        return Rig(name, tuple(cameras), frozen(np.column_stack([turn, shift])), size, size)
    if is_rectified:
        return Rig(name, tuple(c._replace(matrix=None) for c in cameras), rectified_size=size)
    if every.name("q"):
        return Rig(name, _from_q(every), rectified_size=size)
    raise InputError(
        f"{name} has no cam0, as Middlebury and Kalibr have, nor two cameras under OpenCV's, ROS's "
        "or KITTI's names, such as M1, D1, M2, D2, R and T"
    )


def _checked(rig: Rig) -> Rig:
    """Refuse cameras that could give no depth."""
    if rig.pose:
        turn, shift = np.array(rig.pose)[:, :3], np.array(rig.pose)[:, 3]
        has_baseline = np.hypot(*(turn.T @ shift)[:2]) > abs((turn.T @ shift)[2])
        if turn[2, 2] < 0.5:
            raise InputError(f"the cameras of {rig.name} look over 60° apart")
    else:
        first, second = (np.array(camera.projection) for camera in rig.cameras)
        axis, place = baseline_of(rig.cameras)
        has_baseline = abs(place) > 1e-12
        gaps = [*(first - second)[[0, 1], [0, 1]], (first - second)[1 - axis, 2]]
        if has_baseline and np.abs(gaps).max() > 0.5:
            raise InputError(f"the projections in {rig.name} are not those of a rectified pair")
    if not has_baseline:
        raise InputError(f"{rig.name} has no baseline: its cameras do not stand beside each other")
    return rig


def read_rig(*sources: FilePath | Mapping[str, Any], cameras: Sequence[int] | None = None) -> Rig:
    """Read a stereo rig's calibration, as OpenCV, ROS, Kalibr, KITTI or Middlebury saves it.

    sources: its one or more files, or dicts with the same names, such as M1, D1, M2, D2, R and T.
    cameras: the numbers of the left and the right camera, where a file has more than two. The
        default is (0, 1) for Kalibr, and the colour pair (2, 3) for KITTI.
    """
    files = [
        Entries("the calibration", s) if isinstance(s, Mapping) else read_entries(checked_path(s))
        for s in sources
    ]
    if cameras is not None:
        cameras = [arguments.integer(n, "cameras", 0, 9) for n in np.ravel(cameras).tolist()]
    if not files or len(cameras or "lr") != 2:
        raise InputError("read_rig takes a calibration, and at most the numbers of two cameras")
    name = " and ".join(dict.fromkeys(file.source for file in files))
    every = Entries.joined(name, files)
    if every.name("doffs|baseline") and every.name("cam0"):
        return _checked(_middlebury(every))
    if every.name("cam0"):
        return _checked(_camchain(every, cameras or (0, 1)))
    if every.name("p0|prect00"):
        return _checked(_kitti(every, cameras))
    if len(files) == 2 and all(file.name("tbs") for file in files):  # This is EuRoC's sensor.yaml.
        left, right = (_motion(file, "tbs", "T_BS") for file in files)
        return _checked(_kalibr(name, files, np.linalg.inv(right) @ left))
    return _checked(_opencv_or_ros(name, files))
