"""Write the edge strength of images, or their edge mask."""

from argparse import ArgumentParser, Namespace
from typing import Any

from pyhough.cli import debugging
from pyhough.cli import options as shared
from pyhough.cli.images import process
from pyhough.folders.batch import Command
from pyhough.folders.reporting import Result
from pyhough.jobs.edges.api import SOBEL_MODES, edges, sobel


def add_arguments(parser: ArgumentParser) -> None:
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--mode", choices=SOBEL_MODES, help="default magnitude")
    output.add_argument(
        "-e", "--edge-threshold", type=shared.share, metavar="THRESHOLD",
        help="write the mask of the edges above this, 0 to 1",
    )  # fmt: skip
    shared.add_image_options(parser, ("sobel", "edge"))
    shared.add_batch_options(parser, "IMAGE")
    debugging.add_arguments(parser)


def _work(image: Any, device: Any, options: Namespace) -> Result:
    if options.edge_threshold is None:
        mode = options.mode or "magnitude"
        result = sobel(image, mode=mode, value_range=options.value_range, device=device)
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
