"""Write each pixel's distance to the nearest nonzero one."""

import math
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import Any

import numpy as np

from pyhough.cli import debugging
from pyhough.cli import options as shared
from pyhough.cli.images import process
from pyhough.errors import InputError, UsageError
from pyhough.files.kinds import EXACT_SUFFIXES, suffix_of
from pyhough.files.stacks import PIXELS, Stack
from pyhough.files.volumes import VOLUME_SUFFIXES
from pyhough.folders import paths
from pyhough.folders.batch import Command
from pyhough.folders.reporting import Result
from pyhough.jobs.distance.api import TARGETS, distance_transform
from pyhough.jobs.distance.plan import NO_SITE_SQUARED
from pyhough.pictures import drawing
from pyhough.pictures.pixels import as_labels

_STAGES = ("edge", "above", "below", "distance")


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_everyday_options(parser, _STAGES)
    add = parser.add_argument
    add(
        "--to", type=lambda text: text.replace("-", "_"), choices=TARGETS, default="nonzero",
        metavar="nonzero|zero|other-label", help="the sites: default nonzero; SciPy's is zero",
    )  # fmt: skip
    add("--volume", action="store_true", help="measure through the slices of a stack")
    add("--signed", action="store_true", help="on the sites, minus the distance to the rest")
    add(
        "-e", "--edge-threshold", type=shared.share, metavar="THRESHOLD",
        help="the input is a photo, and its edges above this, 0 to 1, are the mask",
    )  # fmt: skip
    units = parser.add_mutually_exclusive_group()
    units.add_argument("--squared", action="store_true", help="give squared distances, as integers")
    units.add_argument(
        "--sampling",
        type=shared.listed(shared.positive, 3),
        metavar="[[Z,]Y,]X",
        help="the spacing; by default the file's own, or 1",
    )
    shared.add_file_options(parser, "MASK")
    debugging.add_arguments(parser)


def _why_infinite(options: Namespace) -> str:
    if options.signed or options.to == "other_label":
        return "all pixels are alike, so every distance is infinite"
    advice = "; try a lower -e" if options.edge_threshold else ""
    return f"no site, so every distance is infinite{advice}"


def _spaced(options: Namespace) -> Stack:
    """Return the input's stack, with the spacing in which the distances are measured."""
    stack, axes = options.stack, "ZYX" if options.volume else "YX"
    if options.sampling:
        steps = options.sampling * (len(axes) // len(options.sampling))
        return replace(stack, spacing=dict(zip(axes, steps, strict=True)), unit=PIXELS)
    if options.squared:
        return replace(stack, spacing={}, unit=PIXELS)
    if stack.spacing and (absent := [axis for axis in axes if axis not in stack.spacing]):
        known = ", ".join(f"{axis} = {step:g}" for axis, step in stack.spacing.items())
        raise InputError(
            f"the file records {known} {stack.unit}, and no spacing along {absent[0]}; "
            f"pass --sampling {','.join(axes)}"
        )
    return stack


def _work(mask: Any, device: Any, options: Namespace) -> Result:
    if options.to == "other_label" and not options.volume:
        mask = as_labels(np.asarray(mask))
    stack = _spaced(options)
    steps = [stack.spacing.get(axis, 1) for axis in ("ZYX" if options.volume else "YX")]
    unit = None if options.sampling and set(steps) != {1} else stack.unit
    distances = distance_transform(
        mask,
        to=options.to,
        volume=options.volume,
        signed=options.signed,
        squared=options.squared,
        sampling=None if set(steps) == {1} else steps,
        edge_threshold=options.edge_threshold,
        value_range=options.value_range,
        device=device,
    )
    distances = np.asarray(distances)
    largest = distances.max().item()
    has_site = abs(largest) != (NO_SITE_SQUARED if options.squared else math.inf)

    def picture(suffix: str) -> Any:
        values = (
            distances
            if has_site or suffix == ".npy" or options.signed
            else np.full(distances.shape, np.inf, np.float32)
        )
        if suffix in EXACT_SUFFIXES:
            return values
        return drawing.diverging_map(values) if options.signed else drawing.colour_map(values)

    fields = {"max": largest if has_site else None}
    kind = "squared distance" if options.squared else "distance"
    text = f"largest {kind} {largest if has_site else math.inf:.10g}"
    if options.signed:
        least = distances.min().item()
        fields["min"] = least if has_site else None
        text = f"distances from {least:.10g} to {largest:.10g}"
    fields["unit"] = unit
    text += f" {unit}" if unit else " in the unit of --sampling"
    if options.volume:
        fields["slices"] = len(distances)
    notices = [] if has_site else [_why_infinite(options)]
    return Result(distances.shape[-2:], fields, text, notices, picture, stack=stack)


def _check_options(options: Namespace) -> None:
    has_edges, has_labels = options.edge_threshold is not None, options.to == "other_label"
    if options.signed and (options.squared or has_labels):
        raise UsageError(
            "--signed cannot go with --squared, which is unsigned, or with --to other-label"
        )
    if has_edges and (options.volume or has_labels):
        raise UsageError("-e finds the edges of a photo, and not of a volume or of labels")
    spacings = "Z,Y,X" if options.volume else "Y,X; Z,Y,X needs --volume"
    if len(options.sampling or "1") not in (1, 3 if options.volume else 2):
        raise UsageError(f"--sampling takes one spacing, or {spacings}")
    if options.volume and (options.pages or options.decoder == "gpu"):
        raise UsageError(
            "--volume takes all of a file's pages as one, with no --pages or --decoder gpu"
        )


def run(options: Namespace) -> int:
    _check_options(options)
    if options.volume:
        file = paths.named_file(options)
        suffix = options.format or (suffix_of(file) if file else ".tif")
        if suffix not in VOLUME_SUFFIXES:
            raise UsageError(f"a volume is written as tif, nii or npy, not {suffix[1:]}")
    has_bands = not (options.volume or options.signed or options.to == "other_label")
    stages = [] if options.edge_threshold is None else ["edge"]
    stages += ["above", "below"] if has_bands else []
    command = Command(
        _work,
        "distance",
        [*stages, "distance"],
        reads_mask=options.edge_threshold is None,
        volumes=options.volume,
    )
    return process(command, options)
