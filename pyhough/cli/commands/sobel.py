"""Write the edge strength of images, or their edge mask."""

from argparse import ArgumentParser, Namespace
from typing import Any

from pyhough.cli import debugging
from pyhough.cli import options as shared
from pyhough.cli.images import process
from pyhough.files.kinds import EXACT_SUFFIXES
from pyhough.folders.batch import Command
from pyhough.folders.reporting import Result
from pyhough.jobs.edges.api import SOBEL_MODES, edges, sobel
from pyhough.pictures.ranges import Rule


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_everyday_options(parser, ("sobel", "edge"))
    output = parser.add_mutually_exclusive_group()
    output.add_argument(
        "--mode",
        choices=SOBEL_MODES,
        help="default magnitude; exact for a deep picture in an exact format",
    )
    output.add_argument(
        "-e", "--edge-threshold", type=shared.share, metavar="THRESHOLD",
        help="write the mask of the edges above this, 0 to 1",
    )  # fmt: skip
    shared.add_file_options(parser, "IMAGE")
    debugging.add_arguments(parser)


def _work(image: Any, device: Any, options: Namespace) -> Result:
    if options.edge_threshold is None:
        # A range that the user has not given is the stack's, which exact values do not need.
        is_free = not options.value_range or isinstance(options.value_range, Rule)
        is_deep = image.dtype.itemsize > 1 and image.shape[2:] != (4,)
        keeps_depth = is_free and is_deep and options.suffix in EXACT_SUFFIXES
        mode = options.mode or ("exact" if keeps_depth else "magnitude")
        value_range = None if mode == "exact" and is_free else options.value_range
        result = sobel(image, mode=mode, value_range=value_range, device=device)
    else:
        mode = "edges"
        result = edges(
            image, options.edge_threshold, value_range=options.value_range, device=device
        )
    text = f"{mode}, {image.shape[1]}x{image.shape[0]}"
    return Result(image.shape, {"mode": mode}, text, picture=lambda _: result)


def run(options: Namespace) -> int:
    stage = "sobel" if options.edge_threshold is None else "edge"
    return process(Command(_work, "sobel", [stage]), options)
