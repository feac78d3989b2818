"""Find every straight edge in images, as a segment."""

from argparse import ArgumentParser, Namespace
from typing import Any

from pyhough.cli import debugging, detectors, regions
from pyhough.cli import options as shared
from pyhough.cli.images import process
from pyhough.folders.batch import Command
from pyhough.folders.reporting import Result
from pyhough.jobs.segments.api import find_segments
from pyhough.pictures import drawing
from pyhough.pictures.arguments import as_seen

_STAGES = "edge", "segments"


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_everyday_options(parser, _STAGES)
    add = parser.add_argument
    add("--min-length", type=detectors.pixels, metavar="PX", help="the shortest segment")
    add("--max-segments", type=shared.ranged(int, 1), metavar="N", help="by default, all")
    regions.add_argument(parser)
    shared.add_file_options(parser, "IMAGE")
    debugging.add_arguments(parser)


def _why_none(image: Any, options: Namespace) -> str:
    knobs = []
    if options.min_length:
        knobs.append("a lower --min-length")
    if options.region:
        knobs.append("a larger --region")
    advice = f"try {' or '.join(knobs)}" if knobs else "no edge runs straight for about 11 px"
    return f"no segment: {detectors.contrast_advice(image, options) or advice}"


def _work(image: Any, device: Any, options: Namespace) -> Result:
    found = find_segments(
        image,
        min_length=options.min_length,
        region=regions.mask_for(image, options),
        max_segments=options.max_segments,
        value_range=options.value_range,
        device=device,
    )
    # Printing thousands of segments takes far longer than finding them, so only one form is made.
    rows = [] if options.json else detectors.line_rows(found)
    return Result(
        image.shape,
        {"segments": detectors.as_json(found)} if options.json else {},
        "\n".join([detectors.counted(len(found), "segment"), *rows]),
        [] if len(found) else [_why_none(image, options)],
        lambda _: drawing.overlay(as_seen(image, options.value_range), found),
    )


def run(options: Namespace) -> int:
    return process(Command(_work, "segments", _STAGES), options, regions.read(options))
