"""Write each pixel's exact distance to the nearest site of a mask."""

import math
from argparse import ArgumentParser, Namespace
from typing import Any

import numpy as np

from pyhough.cli import batch, debugging
from pyhough.cli import options as shared
from pyhough.files import pictures
from pyhough.files.kinds import EXACT_SUFFIXES
from pyhough.jobs.distance.api import TARGETS, distance_transform
from pyhough.jobs.distance.plan import NO_SITE_SQUARED

_STAGES = ("edge", "above", "below", "distance")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--to", choices=TARGETS, default="nonzero", help="which pixels are sites")
    parser.add_argument(
        "-e", "--edge-threshold", type=shared.share, metavar="THRESHOLD",
        help="the input is a photo, and its edges above this, 0 to 1, are the mask",
    )  # fmt: skip
    units = parser.add_mutually_exclusive_group()
    units.add_argument("--squared", action="store_true", help="give squared distances, as integers")
    units.add_argument(
        "--sampling", type=shared.listed(shared.positive, 2), metavar="Y[,X]", help="pixel spacing"
    )
    shared.add_image_options(parser, _STAGES)
    shared.add_batch_options(parser, "MASK")
    debugging.add_arguments(parser)


def _work(mask: Any, device: Any, options: Namespace) -> batch.Result:
    distances = distance_transform(
        mask,
        to=options.to,
        squared=options.squared,
        sampling=options.sampling and (options.sampling[0], options.sampling[-1]),
        edge_threshold=options.edge_threshold,
        value_range=options.value_range,
        device=device,
    )
    distances = np.asarray(distances)
    largest = distances.max().item()
    has_site = largest != (NO_SITE_SQUARED if options.squared else math.inf)

    def picture(suffix: str) -> Any:
        values = distances if has_site or suffix == ".npy" else np.full(distances.shape, np.inf)
        return values if suffix in EXACT_SUFFIXES else pictures.colour_map(values)

    fields = {"max": largest if has_site else None}
    text = (
        f"largest {'squared ' * options.squared}distance {largest if has_site else math.inf:.10g}"
    )
    advice = "; try a lower -e" if options.edge_threshold else ""
    notices = [] if has_site else [f"no site, so every distance is infinite{advice}"]
    return batch.Result(distances.shape, fields, text, notices, picture)


def run(options: Namespace) -> int:
    stages = _STAGES[options.edge_threshold is None :]
    return batch.process(
        batch.Command(_work, "distance", stages, reads_mask=options.edge_threshold is None), options
    )
