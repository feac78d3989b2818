"""Rig: a calibrated pair of cameras, and the way from its views to depths and points."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from pyhough import observe
from pyhough.engine.execute import execute
from pyhough.engine.request import DeviceChoice, Job
from pyhough.errors import InputError
from pyhough.jobs.depth.api import depth, point_cloud
from pyhough.jobs.rectify import gpu, reference
from pyhough.jobs.rectify.plan import Camera, Matrix, Size, baseline_of, frozen, rectified_cameras
from pyhough.jobs.rectify.rows import row_agreement
from pyhough.jobs.stereo.api import checked_pair, stereo
from pyhough.jobs.stereo.survey import CONFIDENT, Pair
from pyhough.pictures import arguments
from pyhough.pictures.ranges import ValueRange
from pyhough.pictures.rasters import upright

_RECTIFY = Job(("left", "right"), gpu.rectify, reference.rectify, takes_stacks=True)
RECTIFIED_STAGES = "rectified_left", "rectified_right"
_CLEARLY_BETTER = 0.03  # This is a difference between two mean correlations.


class Geometry(NamedTuple):
    """How a rig's rectified views give depths."""

    focal: float
    baseline: float
    offset: float
    """The depth is focal * baseline / (disparity + offset)."""
    q: Matrix
    orientation: int
    """This turn, in EXIF's numbers, puts the second camera to the right of the first."""

    def for_matching(self, view: Any) -> Any:
        return upright(view, self.orientation)

    def from_matching(self, result: Any) -> Any:
        return upright(result, 8 if self.orientation == 6 else self.orientation)


def _size_of(view: Any, batch: bool = False) -> Size:
    height, width = arguments.size_of(arguments.image(view, batch=batch), batch)
    return width, height


@dataclass(frozen=True)
class Rig:
    """Two calibrated cameras, as `read_rig` gives them. Lengths are in the calibration's unit.

    >>> from pyhough import read_rig
    >>> k, lens = [[800, 0, 1], [0, 800, 0.5], [0, 0, 1]], [-0.2, 0, 0, 0, 0]
    >>> rig = read_rig(dict(K1=k, D1=lens, K2=k, D2=lens, R=np.eye(3), T=[-0.1, 0, 0]))
    >>> rig.depth([[10, 40]]).tolist()
    [[8.0, 2.0]]
    """

    name: str
    cameras: tuple[Camera, ...]
    pose: Matrix | None = None
    """[R | T], where the calibration gives no rectified cameras."""
    raw_size: Size | None = None
    rectified_size: Size | None = None
    disparities: int | None = None
    """The calibration may say that no disparity reaches this."""
    is_cropped: bool = False
    """The views were cut so that disparities start at 0, as Middlebury's are."""

    def _rectified(self, size: Size) -> tuple[Camera, ...]:
        if self.rectified_size not in (None, size):
            raise self._misfit(size)
        return rectified_cameras(self.cameras, self.pose, size) if self.pose else self.cameras

    def _misfit(self, size: Size) -> InputError:
        sizes = dict.fromkeys("{}x{}".format(*s) for s in (self.raw_size, self.rectified_size) if s)
        return InputError(
            f"{self.name} is for views of {' or '.join(sizes)}, and these are {size[0]}x{size[1]}; "
            "scale its pixel values to match"
        )

    def geometry(self, size: Size) -> Geometry:
        """Return the numbers for rectified views of this width and height."""
        left, right = self._rectified(size)
        first, second = np.array(left.projection), np.array(right.projection)
        axis, place = baseline_of((left, right))
        focal, baseline, sign = first[axis, axis], abs(place), np.sign(place)
        offset = sign * (second[axis, 2] - first[axis, 2])
        q = np.zeros((4, 4))
        rays = np.linalg.inv(first[:, :3]) * focal
        q[:3, [0, 1, 3]] = np.transpose(left.rotation or np.eye(3)) @ rays
        q[3, 2:] = 1 / baseline, offset / baseline
        orientation = ((1, 2), (5, 6))[axis][int(sign < 0)]
        return Geometry(float(focal), float(baseline), float(offset), frozen(q), orientation)

    def least_disparity(self, size: Size) -> int:
        """Return where a search should start, so that it reaches to infinity."""
        return 0 if self.is_cropped else min(0, math.floor(1e-6 - self.geometry(size).offset))

    def _can_be_raw(self, size: Size) -> bool:
        matrix = self.cameras[0].matrix
        if matrix is None or self.raw_size:
            return matrix is not None and size == self.raw_size
        x, y = matrix[0][2], matrix[1][2]
        if not (0.3 < x / size[0] < 0.7 and 0.3 < y / size[1] < 0.7):
            raise InputError(
                f"{self.name} has its principal point at {x:.0f}, {y:.0f}, so it is not for views "
                f"of {size[0]}x{size[1]}; if it is, give it an image_width and an image_height"
            )
        return True

    def _resampled(self, pair: Pair, out: Any) -> Any:
        size = self.rectified_size or _size_of(pair.left, pair.batch)
        channels = [(3,) * (view.ndim - pair.batch - 2) for view in (pair.left, pair.right)]
        outputs = tuple(
            (name, (*size[::-1], *each), np.dtype(np.uint8))
            for name, each in zip(RECTIFIED_STAGES, channels, strict=True)
        )
        return execute(pair.request(_RECTIFY, (self._rectified(size), size), outputs, out))

    def _are_in_line(self, pair: Pair, resampled: Any, size: Size) -> bool:
        """Say whether the views' rows match better as they are than once rectified."""
        arranged = self.geometry(size).for_matching
        with observe.only():
            before, after = (
                row_agreement(*(arranged(np.asarray(v[0] if pair.batch else v)) for v in views))
                for views in ((pair.left, pair.right), resampled)
            )
        # Resampling smooths noise, which favours `after`. To refuse views takes a margin as well.
        return before > after + (_CLEARLY_BETTER if self.pose else 0)

    def rectify(
        self,
        left: Any,
        right: Any,
        *,
        raw: bool | None = None,
        value_range: ValueRange = None,
        batch: bool = False,
        device: DeviceChoice = None,
        out: Any = None,
        stream: Any = None,
    ) -> tuple[Any, Any]:
        """Return both views rectified, as 8-bit gray or RGB, with black where a view has no pixels.

        Views that are rectified already come back as they are.

        left, right: images of one size: (h, w) gray, or (h, w, 3 or 4) RGB or RGBA.
        raw: whether they need rectifying. None goes by the calibration's form and sizes, or else by
            how well their rows match. That waits for the GPU, so a graph needs True.
        value_range: as in `stereo`.
        batch, device, out, stream: as for every job; see help(pyhough). `out` needs raw=True.
        """
        pair = checked_pair(left, right, value_range, device, stream, batch)
        size = _size_of(pair.left, pair.batch)
        is_raw = (raw is None or arguments.flag(raw, "raw")) and self._can_be_raw(size)
        if out is not None and not raw:
            raise InputError("out needs raw=True, since rectified views are given back as they are")
        if raw and not is_raw:
            lacks_raw = InputError(f"{self.name} has only rectified cameras, and the views are raw")
            raise self._misfit(size) if self.raw_size else lacks_raw
        if is_raw:
            is_sure = raw or self.rectified_size not in (None, size) or not pair.left.size
            if not is_sure:
                pair.refuse_capture("with no `raw`, the host must compare the views' rows")
            resampled = self._resampled(pair, out)
            if is_sure or not self._are_in_line(pair, resampled, size):
                return tuple(resampled)
        self._rectified(size)
        if self.pose:
            raise InputError(
                f"the views are rectified already, and {self.name} does not say to which cameras; "
                "use the raw views, or a calibration with P1 and P2"
            )
        return left, right

    def disparity(
        self, left: Any, right: Any, disparities: int | None = None, **options: Any
    ) -> Any:
        """Return sub-pixel disparities for the left view's pixels, with NaN where they are unsure.

        left, right: one pair of rectified views. The cameras may stand any way round.
        disparities, options: as in `stereo`.
        """
        size = _size_of(left)
        geometry = self.geometry(size)
        usual = {"min_disparity": self.least_disparity(size), "min_confidence": CONFIDENT}
        options = {"subpixel": True, "check": True, **usual, **options}
        left, right = (geometry.for_matching(arguments.image(view)) for view in (left, right))
        found = stereo(left, right, disparities, **options)
        if isinstance(found, tuple):
            return tuple(map(geometry.from_matching, found))
        return geometry.from_matching(found)

    def depth(self, disparity: Any, **options: Any) -> Any:
        """Return each pixel's depth along the rectified left camera's axis, as `depth` does."""
        found = self.geometry(_size_of(disparity, options.get("batch", False)))
        return depth(disparity, found.focal, found.baseline, offset=found.offset, **options)

    def points(self, disparity: Any, **options: Any) -> Any:
        """Return each pixel's point in the left camera's own frame, as `point_cloud` does."""
        q = self.geometry(_size_of(disparity, options.get("batch", False))).q
        return point_cloud(disparity, q, **options)


def rectified_pair(matrix: Any, baseline: float, offset: float) -> tuple[Camera, Camera]:
    """Return cameras that stand side by side, given the left one's K, and what Middlebury gives."""
    left = np.column_stack([matrix, np.zeros(3)])
    right = left + np.outer([1, 0, 0], [0, 0, offset, -left[0, 0] * baseline])
    return Camera(projection=frozen(left)), Camera(projection=frozen(right))
