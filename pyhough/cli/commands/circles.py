"""Find the circles in images."""

from argparse import ArgumentParser, Namespace
from typing import Any

from pyhough.cli import debugging, detectors, regions
from pyhough.cli import options as shared
from pyhough.cli.images import process
from pyhough.errors import UsageError
from pyhough.folders.batch import Command
from pyhough.folders.reporting import Result
from pyhough.jobs.circles.api import find_circles
from pyhough.jobs.circles.plan import SMALLEST_RADIUS
from pyhough.pictures import drawing
from pyhough.pictures.arguments import as_seen

_STAGES = "edge", "circles"
_NEEDS = (
    f"a rim must be round, and {SMALLEST_RADIUS} px in radius; try a larger or a more head-on view"
)


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_everyday_options(parser, _STAGES)
    add = parser.add_argument
    add("--min-radius", type=detectors.pixels, metavar="PX", help=f"default {SMALLEST_RADIUS}")
    add(
        "--max-radius",
        type=shared.ranged(float, SMALLEST_RADIUS, 10**6),
        metavar="PX",
        help="by default, any",
    )
    add("--no-concentric", action="store_true", help="keep one circle around each centre")
    add("--max-circles", type=shared.ranged(int, 1), metavar="N", help="by default, all")
    regions.add_argument(parser)
    shared.add_file_options(parser, "IMAGE")
    debugging.add_arguments(parser)


def _why_none(image: Any, options: Namespace) -> str:
    knobs = []
    if options.min_radius or options.max_radius:
        knobs.append("wider radius limits")
    if options.region:
        knobs.append("a larger --region")
    advice = f"try {' or '.join(knobs)}" if knobs else _NEEDS
    return f"no circle: {detectors.contrast_advice(image, options) or advice}"


def _work(image: Any, device: Any, options: Namespace) -> Result:
    found = find_circles(
        image,
        min_radius=options.min_radius,
        max_radius=options.max_radius,
        concentric=not options.no_concentric,
        region=regions.mask_for(image, options),
        max_circles=options.max_circles,
        value_range=options.value_range,
        device=device,
    )
    rows = [detectors.counted(len(found), "circle")]
    rows += ["         x         y    radius  coverage"] if len(found) else []
    rows += ["".join(f"{value:z10.2f}" for value in circle) for circle in found.tolist()]
    return Result(
        image.shape,
        {"circles": detectors.as_json(found)},
        "\n".join(rows),
        [] if len(found) else [_why_none(image, options)],
        lambda _: drawing.circle_overlay(as_seen(image, options.value_range), found),
    )


def run(options: Namespace) -> int:
    if options.max_radius and options.max_radius < (options.min_radius or 0):
        raise UsageError("--max-radius is below --min-radius")
    return process(Command(_work, "circles", _STAGES), options, regions.read(options))
