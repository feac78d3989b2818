"""Write the disparity of a rectified pair, by belief propagation."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough.cli import batch, debugging
from pyhough.cli import options as shared
from pyhough.cli.options import UsageError, positive, ranged
from pyhough.cli.paths import named_file
from pyhough.errors import InputError
from pyhough.files import pictures
from pyhough.files.kinds import EXACT_SUFFIXES, is_video
from pyhough.files.reading import read_image
from pyhough.jobs.stereo.api import MOST_LEVELS, stereo
from pyhough.jobs.stereo.plan import PRECISIONS, PRESETS
from pyhough.kernels.libstereo import MAX_DISPARITIES

_LEVELS = [f"level{number}" for number in range(MOST_LEVELS)]
_SETTINGS = "preset", "precision", "subpixel", "levels", "weight", "data_cap", "smooth_cap", "sigma"
_KITTI_SCALE = 256


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("left", type=Path, metavar="LEFT")
    add("right", type=Path, metavar="RIGHT")
    add(
        "-n", "--disparities", type=ranged(int, 2, MAX_DISPARITIES), required=True, metavar="N",
        help="search 0 to N - 1",
    )  # fmt: skip
    add("--preset", choices=PRESETS, default="accurate", help="default accurate")
    add("--precision", choices=PRECISIONS, default="uint8", help="default uint8, the fastest")
    add("--subpixel", action="store_true", help="interpolate between disparities")
    add("--cross-check", action="store_true", help="give NaN where the two views disagree")
    add("--kitti", action="store_true", help="write a 16-bit PNG of 256 times the disparity")
    add("--truth", type=Path, metavar="FILE", help="print the errors against this; 0 is unknown")
    add("--truth-scale", type=positive, default=1, metavar="S", help="FILE holds S times the truth")
    add = parser.add_argument_group("overriding the preset").add_argument
    add("--levels", type=ranged(int, 1, MOST_LEVELS), metavar="N", help="of the pyramid")
    add(
        "--iterations", type=shared.listed(ranged(int, 1, 1000), MOST_LEVELS), metavar="N[,N...]",
        help="for all levels, or for each from the finest",
    )  # fmt: skip
    add("--weight", type=positive, metavar="W", help="of the matching cost against smoothness")
    add("--data-cap", type=ranged(float, 0), metavar="LEVELS", help="the largest gray difference")
    add("--smooth-cap", type=ranged(float, 0), metavar="PX", help="the largest jump that costs")
    add(
        "--sigma",
        type=ranged(float, 0, 20),
        default=0,
        metavar="PX",
        help="smooth the images first",
    )
    shared.add_image_options(parser, ("levels", "disparity", *_LEVELS))
    debugging.add_arguments(parser)


def _read_truth(options: Namespace, shape: tuple[int, ...]) -> NDArray[Any]:
    truth = read_image(options.truth)
    if truth.ndim == 3 and (truth[..., :3] == truth[..., :1]).all():
        truth = truth[..., 0]
    if truth.shape != shape:
        raise InputError(
            f"{options.truth} has shape {truth.shape}; the truth must be gray, {shape}"
        )
    if not (np.isfinite(truth) & (truth > 0)).any():
        raise InputError(f"{options.truth} has no known disparity")
    return truth / options.truth_scale


def _errors(disparity: NDArray[Any], truth: NDArray[Any]) -> dict[str, Any]:
    """A pixel with no disparity counts as bad, and is left out of the mean."""
    error = abs(disparity - truth)[np.isfinite(truth) & (truth > 0)]
    found = error[~np.isnan(error)]
    return {
        "bad_pixels": 100 * float(np.mean(~(error <= 1))),
        "mean_error": float(found.mean()) if len(found) else None,
    }


def _kitti(disparity: NDArray[Any]) -> NDArray[np.uint16]:
    scaled = np.rint(np.nan_to_num(disparity) * _KITTI_SCALE)
    if scaled.max() > 65535:
        raise InputError("a 16-bit PNG holds disparities under 256; write .pfm or .npy")
    return scaled.astype(np.uint16)


def _work(left: Any, right: Any, device: Any, options: Namespace) -> batch.Result:
    if left.shape[:2] != right.shape[:2]:
        sizes = (f"{image.shape[1]}x{image.shape[0]}" for image in (left, right))
        raise InputError(
            f"{options.left} and {options.right} differ in size: {' and '.join(sizes)}"
        )
    truth = options.truth and _read_truth(options, left.shape[:2])
    counts = options.iterations
    disparity = stereo(
        left, right, options.disparities, check=options.cross_check, device=device,
        value_range=options.value_range,
        iterations=counts[0] if counts and len(counts) == 1 else counts,
        **{name: getattr(options, name) for name in _SETTINGS},
    )  # fmt: skip
    disparity = np.asarray(disparity)
    fields = {name: getattr(options, name) for name in ("disparities", "preset", "precision")}
    text = f"{options.disparities} disparities"
    if truth is not None:
        fields |= _errors(disparity, truth)
        text += f", {fields['bad_pixels']:.2f}% bad pixels"
        text += (
            f", mean error {fields['mean_error']:.3f} px"
            if fields["mean_error"] is not None
            else ""
        )

    def picture(suffix: str) -> Any:
        if suffix in EXACT_SUFFIXES:
            return disparity
        return (
            _kitti(disparity)
            if options.kitti
            else pictures.colour_map(disparity, options.disparities - 1)
        )

    return batch.Result(left.shape, fields, text, picture=picture)


def run(options: Namespace) -> int:
    if options.left.is_dir():
        raise UsageError(f"{options.left} is a folder; stereo takes one pair of files")
    usual = ".mp4" if is_video(options.left) else ".png"
    suffix = options.format or (named_file(options) or Path(f"a{usual}")).suffix.lower()
    if options.kitti and suffix != ".png":
        raise UsageError("--kitti writes a .png")
    options.inputs, options.jobs = [options.left], 2
    options.skip_existing = options.recursive = False
    if "levels" in options.dump:
        options.dump = [*(name for name in options.dump if name != "levels"), *_LEVELS]
    command = batch.Command(_work, "disparity", ["disparity", *_LEVELS], paired=[options.right])
    return batch.process(command, options, [options.truth] if options.truth else [])
