"""The stereo command's way on from disparities: the rig, the depths and the cloud."""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough import console
from pyhough.cli.options import finite, positive, ranged
from pyhough.errors import InputError, UsageError
from pyhough.files.calibration import Rig, read_calibration
from pyhough.files.clouds import write_cloud
from pyhough.files.writing import write_image
from pyhough.folders import extras
from pyhough.folders.reporting import Result
from pyhough.jobs.depth.api import depth, point_cloud
from pyhough.jobs.stereo.survey import CONFIDENT
from pyhough.pictures.arguments import as_seen


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("depth, in the baseline's unit").add_argument
    add("--calib", type=Path, metavar="FILE", help="a Middlebury calib.txt")
    add("--focal", type=positive, metavar="PX", help="with --baseline, in place of --calib")
    add("--baseline", type=positive, metavar="B", help="the distance between the cameras")
    add("--offset", type=finite, metavar="PX", help="right principal point's x less the left's")
    add("--depth", metavar="PATH", help="a .pfm, .tif or .npy file, or a folder/")
    add("--cloud", metavar="PATH", help="coloured points: a .ply file, or a folder/")
    add(
        "--min-confidence",
        type=ranged(int, 0, 255),
        default=CONFIDENT,
        metavar="N",
        help="of the cloud's points, 0 to 255 (default %(default)s)",
    )


def outputs(options: Namespace) -> list[extras.Extra]:
    return [
        *extras.asked_for(options, "depth", (".pfm", ".tif", ".tiff", ".npy")),
        *extras.asked_for(options, "cloud", (".ply",)),
    ]


def rig_of(options: Namespace) -> Rig | None:
    has_numbers = any(n is not None for n in (options.focal, options.baseline, options.offset))
    is_needed = options.depth is not None or options.cloud is not None
    if options.calib:
        if has_numbers:
            raise UsageError("--calib cannot go with --focal, --baseline or --offset")
        return read_calibration(options.calib)
    if not (has_numbers or is_needed):
        return None
    if not (options.focal and options.baseline):
        raise UsageError("a depth map or a cloud needs --calib, or both --focal and --baseline")
    if not is_needed:
        raise UsageError("--focal and --baseline serve --depth and --cloud; add one of those")
    return Rig(options.focal, options.baseline, options.offset or 0)


def check_size(rig: Rig, width: int, height: int, options: Namespace) -> None:
    if rig.size not in (None, (width, height)):
        raise InputError(
            "{} is for views of {}x{}, and these are {}x{}; scale its pixel values to match".format(
                options.calib, *rig.size or (), width, height
            )
        )


def with_outputs(
    result: Result,
    rig: Rig,
    left: Any,
    disparity: NDArray[np.float32],
    confidence: NDArray[np.uint8] | None,
    device: Any,
    options: Namespace,
) -> Result:
    """The result, and what writes the files that the options ask for."""
    if options.depth is not None:
        depths = depth(disparity, rig.focal, rig.baseline, offset=rig.offset, device=device)
        result = result._replace(extras=[("depth", partial(write_image, array=depths))])
    if options.cloud is None or confidence is None:
        return result
    height, width = disparity.shape
    points = point_cloud(disparity, rig.q(width, height), device=device)
    kept = (confidence >= options.min_confidence) & (points[..., 2] > 0) & (points[..., 2] < np.inf)
    colours = as_seen(left, options.value_range)
    count = int(kept.sum())
    if not count:
        console.notice("the cloud is empty: no pixel has a finite depth and --min-confidence")
    write = partial(write_cloud, points=points[kept], colours=colours[kept])
    return result._replace(
        fields=result.fields | {"points": count},
        text=f"{result.text}, {count:,} points",
        extras=[*result.extras, ("cloud", write)],
    )
