"""Write the disparity, depth or point cloud of pairs of views."""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough import console, observe
from pyhough.cli import debugging
from pyhough.cli import options as shared
from pyhough.cli.commands import stereo_depth
from pyhough.cli.commands.stereo_advice import advice
from pyhough.cli.images import process
from pyhough.cli.options import positive, ranged
from pyhough.errors import InputError, UsageError
from pyhough.files.kinds import EXACT_SUFFIXES, is_video
from pyhough.files.reading import read_image
from pyhough.folders.batch import Command
from pyhough.folders.paths import named_file
from pyhough.folders.reporting import Result
from pyhough.jobs.rig import RECTIFIED_STAGES, Rig
from pyhough.jobs.stereo.api import MOST_LEVELS, checked_pair, stereo
from pyhough.jobs.stereo.plan import PRECISIONS, PRESETS
from pyhough.jobs.stereo.survey import surveys
from pyhough.kernels.common import MAX_SIDE
from pyhough.kernels.libstereo import MAX_DISPARITIES
from pyhough.pictures import drawing

_LEVELS = [f"level{number}" for number in range(MOST_LEVELS)]
_SETTINGS = (
    *("preset", "precision", "subpixel", "min_disparity", "align", "value_range"),
    *("levels", "weight", "data_cap", "smooth_cap", "sigma"),
)
_KITTI_SCALE = 256


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_everyday_options(
        parser, ("levels", "confidence", "aligned", "disparity", *RECTIFIED_STAGES, *_LEVELS)
    )
    add = parser.add_argument
    add("left", type=Path, metavar="LEFT", help="an image, a video or a folder")
    add(
        "right", type=Path, nargs="?", metavar="RIGHT",
        help="likewise, paired by name; without it, LEFT has both views side by side",
    )  # fmt: skip
    add(
        "-n",
        "--disparities",
        type=ranged(int, 2, MAX_DISPARITIES),
        metavar="N",
        help="how many to search; by default --calib's ndisp, or enough for the scene",
    )
    add(
        "--min-disparity",
        type=ranged(int, -MAX_SIDE, MAX_SIDE),
        metavar="D",
        help="the first of them, which may be negative; by default 0, or the rig's for infinity",
    )
    add("--align", action="store_true", help="first bring the rows into line, if slightly out")
    add("--preset", choices=PRESETS, default="accurate", help="default accurate")
    add("--precision", choices=PRECISIONS, default="uint8", help="default uint8, the fastest")
    add("--subpixel", action="store_true", help="give fractions of a pixel")
    add("--cross-check", action="store_true", help="give NaN where the two views disagree")
    add("--kitti", action="store_true", help="write a 16-bit PNG of 256 times the disparity")
    add("--truth", type=Path, metavar="FILE", help="print the errors against this; 0 is unknown")
    add("--truth-scale", type=positive, default=1, metavar="S", help="FILE holds S times the truth")
    stereo_depth.add_arguments(parser)
    add = parser.add_argument_group("overriding the preset").add_argument
    add("--levels", type=ranged(int, 1, MOST_LEVELS), metavar="N", help="of the pyramid")
    add(
        "--iterations", type=shared.listed(ranged(int, 1, 1000), MOST_LEVELS), metavar="N[,N...]",
        help="for all levels, or for each from the finest",
    )  # fmt: skip
    add("--weight", type=positive, metavar="W", help="of the matching cost against smoothness")
    add("--data-cap", type=ranged(float, 0), metavar="LEVELS", help="on a pixel's difference")
    add("--smooth-cap", type=ranged(float, 0), metavar="PX", help="the largest jump that costs")
    add(
        "--sigma",
        type=ranged(float, 0, 20),
        default=0,
        metavar="PX",
        help="smooth the images first",
    )
    shared.add_file_options(parser)
    parser.set_defaults(jobs=2)  # Each thread holds a whole solve's scratch.
    debugging.add_arguments(parser)


def _read_truth(options: Namespace, shape: tuple[int, ...]) -> NDArray[Any]:
    truth = read_image(options.truth)
    if truth.ndim == 3 and (truth[..., :3] == truth[..., :1]).all():
        truth = truth[..., 0]
    if truth.shape != shape:
        raise InputError(
            f"{options.truth} has shape {truth.shape}; the truth must be gray, {shape}"
        )
    if not (np.isfinite(truth) & (truth != 0)).any():
        raise InputError(f"{options.truth} has no known disparity")
    return truth / options.truth_scale


def _errors(disparity: NDArray[Any], truth: NDArray[Any]) -> dict[str, Any]:
    """Score a result. A pixel with no disparity counts as bad, and is left out of the mean."""
    error = abs(disparity - truth)[np.isfinite(truth) & (truth != 0)]
    found = error[~np.isnan(error)]
    return {
        "bad_pixels": 100 * float(np.mean(~(error <= 1))),
        "mean_error": float(found.mean()) if len(found) else None,
    }


def _kitti(disparity: NDArray[Any]) -> NDArray[np.uint16]:
    """Scale disparities as KITTI does. 0 stands for none, so a valid one is 1 at least."""
    known = np.nan_to_num(disparity)
    scaled = np.rint(known * _KITTI_SCALE)
    if scaled.max() > 65535 or scaled.min() < 0:
        raise InputError("a 16-bit PNG holds disparities from 0 to under 256; write .pfm or .npy")
    return np.where(np.isnan(disparity), 0, np.maximum(scaled, 1)).astype(np.uint16)


def _picture(disparity: NDArray[Any], count: int, options: Namespace, suffix: str) -> Any:
    if suffix in EXACT_SUFFIXES:
        return stereo_depth.with_holes(disparity, suffix)
    if options.kitti:
        return _kitti(disparity)
    return drawing.colour_map(disparity - options.min_disparity, count - 1)


def _range(left: Any, right: Any, device: Any, options: Namespace) -> int:
    """Return how many disparities to search, and tell if something seems wrong with the pair."""
    count: int | None = options.disparities
    low, is_watched = options.min_disparity, debugging.observing(options)
    if count and is_watched:  # The tools are to see the job alone.
        return count
    pair = checked_pair(left, right, options.value_range, device)
    with observe.hiding_stages():
        (survey,) = surveys(pair, low)
        count = count or survey.searched()
        if is_watched:
            for doubt in survey.doubts():
                console.notice(doubt)
        elif text := advice(pair, survey, low, count, is_aligned=options.align):
            console.notice(text)
    return count


def _views(rig: Rig | None, views: Any, device: Any, options: Namespace) -> tuple[Any, Any, bool]:
    """Return the rectified views, and whether they came raw."""
    left, right = views if len(views) == 2 else stereo_depth.halves(views[0], rig)
    if right.shape[:2] != left.shape[:2]:
        sizes = f"{left.shape[1]}x{left.shape[0]} and {right.shape[1]}x{right.shape[0]}"
        raise InputError(f"{options.left} and {options.right} differ in size: {sizes}")
    if rig is None:
        return left, right, False
    raw = options.views and options.views == "raw"
    found = rig.rectify(left, right, raw=raw, value_range=options.value_range, device=device)
    return *found, found[0] is not left


def _work(rigs: stereo_depth.RigFor | None, *given: Any) -> Result:
    *views, device, options = given
    left, right, were_raw = _views(rigs and rigs(views[0]), views, device, options)
    rig, size = rigs and rigs(left), (left.shape[1], left.shape[0])
    geometry = rig.geometry(size) if rig else None
    # The rig fills in a copy of the options, since this may run again if memory runs out.
    options = Namespace(**vars(options))
    if were_raw:
        options.value_range = None
    if options.min_disparity is None:
        options.min_disparity = rig.least_disparity(size) if rig else 0
    if rig and rig.disparities and not options.disparities:
        wanted = rig.disparities - options.min_disparity
        options.disparities = wanted if 2 <= wanted <= MAX_DISPARITIES else None

    truth = options.truth and _read_truth(options, left.shape[:2])
    pair = [geometry.for_matching(view) if geometry else view for view in (left, right)]
    count, schedule = _range(pair[0], pair[1], device, options), options.iterations
    has_depth = options.depth is not None or options.cloud is not None
    options.subpixel |= has_depth
    # Only the other view's solve shows what is occluded, and `accurate` makes that anyway.
    drops_unsure = has_depth and options.min_confidence > 0
    options.cross_check |= drops_unsure and not PRESETS[options.preset].cleans
    ranks = has_depth or not {"confidence", "all"}.isdisjoint(options.dump)
    found: Any = stereo(
        pair[0],
        pair[1],
        count,
        check=options.cross_check,
        return_confidence=ranks,
        iterations=schedule[0] if schedule and len(schedule) == 1 else schedule,
        device=device,
        **{name: getattr(options, name) for name in _SETTINGS},
    )
    found = [np.asarray(each) for each in (found if ranks else [found])]
    disparity, *confidence = map(geometry.from_matching, found) if geometry else found

    fields: dict[str, Any] = {"disparities": count}
    fields |= {name: getattr(options, name) for name in ("min_disparity", "preset", "precision")}
    text = f"{count} disparities"
    if options.min_disparity:
        text += f" from {options.min_disparity}"
    if truth is not None:
        fields |= _errors(disparity, truth)
        text += f", {fields['bad_pixels']:.2f}% bad pixels"
        if fields["mean_error"] is not None:
            text += f", mean error {fields['mean_error']:.3f} px"
    result = Result(left.shape, fields, text, picture=partial(_picture, disparity, count, options))
    if rig:
        fields["views"] = "raw" if were_raw else "rectified"
    if not (rig and has_depth):
        return result
    sure = np.where(confidence[0] >= options.min_confidence, disparity, np.float32("nan"))
    with observe.hiding_stages():
        return stereo_depth.with_outputs(result, rig, left, sure, device, options)


def run(options: Namespace) -> int:
    usual = ".mp4" if is_video(options.left) else ".png"
    suffix = options.format or (named_file(options) or Path(f"a{usual}")).suffix.lower()
    if options.kitti and suffix != ".png":
        raise UsageError("--kitti writes a .png")
    options.format = ".png" if options.kitti else options.format  # A stack would go to a TIFF.
    if options.truth and options.left.is_dir():
        raise UsageError("--truth is one pair's, so it cannot go with folders")
    extras, rigs = stereo_depth.outputs(options), stereo_depth.rigs_of(options)
    options.inputs = [options.left]
    if "levels" in options.dump:
        options.dump = [*(name for name in options.dump if name != "levels"), *_LEVELS]
    stages = ["disparity", "confidence", *(["aligned"] if options.align else []), *_LEVELS]
    stages += RECTIFIED_STAGES if options.calib else ()
    command = Command(
        partial(_work, rigs), "disparity", stages, partner=options.right, extras=extras
    )
    return process(command, options, [path for path in (options.truth, *options.calib) if path])
