"""Write the thin edges of images, as Canny's detector finds them."""

from argparse import ArgumentParser, Namespace
from typing import Any

import numpy as np

from pyhough.cli import debugging
from pyhough.cli import options as shared
from pyhough.cli.images import process
from pyhough.folders.batch import Command
from pyhough.folders.reporting import Result
from pyhough.jobs.edges.api_canny import checked_settings, with_thresholds

_STAGES = "candidates", "canny"
_SIZES = {"3": 3, "5": 5, "7": 7, "scharr": "scharr"}


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_everyday_options(parser, _STAGES)
    add, strength = parser.add_argument, shared.ranged(float, 0)
    add(
        "--low",
        type=strength,
        metavar="N",
        help="an edge passes this all along; by default it suits each image",
    )
    add("--high", type=strength, metavar="N", help="and this somewhere; 2.5 times --low")
    add("--size", choices=_SIZES, default="3", help="of the Sobel operator (default 3)")
    add("--l2", action="store_true", help="the strength is hypot(gx, gy), not |gx| + |gy|")
    shared.add_file_options(parser, "IMAGE")
    debugging.add_arguments(parser)


def _work(image: Any, device: Any, options: Namespace) -> Result:
    settings = checked_settings(options.low, options.high, _SIZES[options.size], options.l2)
    mask, (low, high) = with_thresholds(image, settings, options.value_range, device)
    mask = np.asarray(mask)
    edges = int(np.count_nonzero(mask))
    advice = "try a lower --high" if settings.thresholds else "try --value-range auto"
    return Result(
        image.shape,
        {"low": low, "high": high, "edges": edges},
        f"{edges:,} edge pixels, with thresholds of {low:g} and {high:g}",
        [] if edges else [f"no edge passes {high:g}; {advice}"],
        lambda _: mask,
    )


def run(options: Namespace) -> int:
    return process(Command(_work, "canny", _STAGES), options)
