"""The stereo command's rig: its options, the views that it rectifies, the depths and the cloud."""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough import console
from pyhough.cli.options import finite, listed, positive, ranged
from pyhough.errors import InputError, UsageError
from pyhough.files.calibration import read_rig
from pyhough.files.clouds import write_cloud
from pyhough.files.writing import write_image
from pyhough.folders import extras
from pyhough.folders.reporting import Result
from pyhough.jobs.rig import Rig, rectified_pair
from pyhough.jobs.stereo.survey import CONFIDENT
from pyhough.pictures.arguments import as_seen

RigFor = Callable[[Any], Rig]
"""This gives the rig for a left view."""


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the rig, and depth in its unit").add_argument
    add(
        "--calib", type=Path, action="append", default=[], metavar="FILE",
        help="from OpenCV, ROS, Kalibr, KITTI or Middlebury; repeat it for each file",
    )  # fmt: skip
    add("--views", choices=("raw", "rectified"), help="by default, found out for each pair")
    add("--cameras", type=listed(ranged(int, 0, 9), 2), metavar="L,R", help="of a larger rig")
    add("--focal", type=positive, metavar="PX", help="with --baseline, in place of --calib")
    add("--baseline", type=positive, metavar="B", help="the distance between the cameras")
    add("--offset", type=finite, metavar="PX", help="right principal point's x less the left's")
    add("--depth", metavar="PATH", help="a .pfm, .tif or .npy file, or a folder/")
    add("--cloud", metavar="PATH", help="coloured points: a .ply file, or a folder/")
    add(
        "--min-confidence", type=ranged(int, 0, 255), default=CONFIDENT, metavar="N",
        help="for a depth or a point, 0 to 255 (default %(default)s)",
    )  # fmt: skip


def outputs(options: Namespace) -> list[extras.Extra]:
    return [
        *extras.asked_for(options, "depth", (".pfm", ".tif", ".tiff", ".npy")),
        *extras.asked_for(options, "cloud", (".ply",)),
    ]


def _named_cameras(options: Namespace) -> list[int] | None:
    """Take the cameras' numbers from folders like KITTI's image_02 or Kalibr's cam0."""
    pattern = r"(?:^|/)(?:image_0?|cam)(\d)(?=/|$)"
    found = [
        re.findall(pattern, str(path).replace("\\", "/")) for path in (options.left, options.right)
    ]
    numbers = [int(each[-1]) for each in found if each]
    return numbers if len(set(numbers)) == 2 else None


def _from_numbers(options: Namespace, view: Any) -> Rig:
    y, x = (np.array(view.shape[:2]) - 1) / 2
    matrix = [[options.focal, 0, x], [0, options.focal, y], [0, 0, 1]]
    return Rig(
        "--focal", rectified_pair(matrix, options.baseline, options.offset or 0), is_cropped=True
    )


def _from_files(options: Namespace) -> RigFor:
    if options.cameras:
        chosen = read_rig(*options.calib, cameras=options.cameras)
        return lambda _: chosen
    # With no other sign, KITTI's gray views are from its first two cameras.
    of_colour, of_gray = read_rig(*options.calib), read_rig(*options.calib, cameras=(0, 1))
    if named := _named_cameras(options):
        with suppress(InputError):  # People also number two folders from 1.
            of_colour = of_gray = read_rig(*options.calib, cameras=named)
    return lambda view: of_colour if view.ndim == 3 else of_gray


def rigs_of(options: Namespace) -> RigFor | None:
    has_numbers = any(n is not None for n in (options.focal, options.baseline, options.offset))
    is_needed = options.depth is not None or options.cloud is not None
    if options.calib:
        if has_numbers:
            raise UsageError("--calib cannot go with --focal, --baseline or --offset")
        return _from_files(options)
    if options.cameras or options.views == "raw":
        raise UsageError("--cameras and --views raw need --calib")
    if not (has_numbers or is_needed):
        return None
    if not (options.focal and options.baseline):
        raise UsageError("a depth map or a cloud needs --calib, or both --focal and --baseline")
    if not is_needed:
        raise UsageError("--focal and --baseline serve --depth and --cloud; add one of those")
    return partial(_from_numbers, options)


def halves(frame: Any, rig: Rig | None) -> tuple[Any, Any]:
    """Split a frame that has both views: side by side, unless the rig's size says otherwise."""
    height, width = frame.shape[:2]
    if rig and (width, height / 2) in (rig.raw_size, rig.rectified_size):
        return frame[: height // 2], frame[height // 2 :]
    if width % 2:
        raise InputError(f"its width, {width}, is odd, so it is not two views; name RIGHT too")
    return frame[:, : width // 2], frame[:, width // 2 :]


def with_holes(values: NDArray[Any], suffix: str) -> NDArray[Any]:
    """Mark the holes as the format does. A PFM's are infinite, as Middlebury's are."""
    return np.where(np.isnan(values), np.float32("inf"), values) if suffix == ".pfm" else values


def with_outputs(
    result: Result, rig: Rig, left: Any, sure: NDArray[np.float32], device: Any, options: Namespace
) -> Result:
    """Add what writes the depths and the cloud. `sure` has NaN for each unsure disparity."""
    depths = rig.depth(sure, device=device)
    if options.depth is not None:

        def write_depths(path: Path) -> None:
            write_image(path, with_holes(depths, path.suffix.lower()))

        result = result._replace(extras=[("depth", write_depths)])
    if options.cloud is None:
        return result
    kept = np.isfinite(depths)
    points, colours = rig.points(sure, device=device), as_seen(left, options.value_range)
    count = int(kept.sum())
    if not count:
        console.notice("the cloud is empty: no pixel has a finite depth and --min-confidence")
    write = partial(write_cloud, points=points[kept], colours=np.asarray(colours)[kept])
    return result._replace(
        fields=result.fields | {"points": count},
        text=f"{result.text}, {count:,} points",
        extras=[*result.extras, ("cloud", write)],
    )
