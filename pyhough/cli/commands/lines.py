"""Find the straight lines in images. This is the default command."""

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import Any

import numpy as np

from pyhough.cli import debugging, detectors, regions
from pyhough.cli import options as shared
from pyhough.cli.images import process
from pyhough.cli.options import positive, ranged
from pyhough.errors import UsageError
from pyhough.folders.batch import Command
from pyhough.folders.reporting import Result
from pyhough.jobs.find_lines import METHODS, LineOptions, detect, skew
from pyhough.jobs.records import Detection, Lines
from pyhough.pictures import drawing
from pyhough.pictures.arguments import as_seen
from pyhough.pictures.pixels import as_mask

_STAGES = ("gray", "edge", "accumulator", "lines", "frame")


def _canny(text: str) -> Any:
    if text != "auto" and text.count(",") != 1:
        raise ArgumentTypeError(f"{text!r} is not auto, or two thresholds like 50,150")
    return text if text == "auto" else tuple(shared.listed(ranged(float, 0))(text))


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_everyday_options(parser, _STAGES)
    add = parser.add_argument
    degrees = ranged(float, -360, 360)
    pixels = detectors.pixels
    add(
        "-e", "--edge-threshold", type=shared.share, default=0.2, metavar="THRESHOLD",
        help="0 to 1; higher gives fewer edges (default 0.2)",
    )  # fmt: skip
    regions.add_argument(parser)

    add = parser.add_argument_group("keeping only some lines").add_argument
    add("--max-lines", type=ranged(int, 1), metavar="N", help="keep only the strongest")
    add("--votes", type=ranged(int, 0), metavar="N", help="a line needs more votes than this")
    add("--min-theta", type=degrees, default=0, metavar="DEG", help="0 is a vertical line")
    add("--max-theta", type=degrees, default=180, metavar="DEG", help="90 is a horizontal one")
    add("--min-length", type=pixels, metavar="PX", help="the shortest line (refined)")
    add("--min-distance", type=pixels, metavar="PX", help="between parallel lines (refined)")
    add("--max-gap", type=pixels, metavar="PX", help="join pieces across this at most (refined)")

    add = parser.add_argument_group("other methods").add_argument
    add(
        "--method", choices=METHODS,
        help="default refined; standard with --mask, --canny, --rho or --theta",
    )  # fmt: skip
    add("--mask", action="store_true", help="the input is an edge mask already")
    add("--canny", type=_canny, metavar="LOW,HIGH|auto", help="take Canny's edges (standard)")
    add("--rho", type=positive, metavar="PX", help="the distance step (standard, classic)")
    add("--theta", type=positive, metavar="DEG", help="the angle step (standard, classic)")
    shared.add_file_options(parser, "IMAGE")
    debugging.add_arguments(parser)


def _why_none(found: Detection, image: Any, options: Namespace) -> str:
    knob = "--canny" if options.canny else "-e"
    if not options.mask and (faintness := detectors.contrast_advice(image, options)):
        advice = faintness
    elif found.edges == 0:
        advice = "the mask is all zero" if options.mask else f"try a lower {knob}"
    elif options.votes is not None and options.votes >= found.best_votes:
        advice = f"try --votes below {found.best_votes}"
    else:
        advice = "try a lower " + ("--min-length" if options.method == "refined" else "--votes")
        if not options.mask:
            advice += f" or {knob}"
        if options.max_theta - options.min_theta < 180:
            advice += ", or a wider angle range"
    return f"no line: {found.edges} edges, and the best has {found.best_votes} votes; {advice}"


def _table(lines: Lines, turn: float) -> str:
    heading = detectors.counted(len(lines), "line")
    if not math.isnan(turn):
        heading += f", skew {turn:z.2f}°"
    return "\n".join([heading, *detectors.line_rows(lines)])


def _work(image: Any, device: Any, options: Namespace) -> Result:
    wanted = LineOptions(
        method=options.method,
        edge_threshold=options.edge_threshold,
        votes=options.votes,
        max_lines=options.max_lines,
        min_theta=math.radians(options.min_theta),
        max_theta=math.radians(options.max_theta),
        min_length=options.min_length,
        min_distance=options.min_distance,
        max_gap=options.max_gap,
        region=regions.mask_for(image, options),
        canny=options.canny,
        rho=options.rho,
        theta=options.theta and math.radians(options.theta),
        value_range=options.value_range,
        is_mask=options.mask,
    )
    (found,) = detect(image, wanted, device)
    lines, turn = found.records, skew(found.records)
    fields = {
        "method": options.method,
        "lines": detectors.as_json(lines),
        "skew": None if math.isnan(turn) else turn,
    }

    def picture(_: str) -> Any:
        if found.frame is not None:
            return found.frame
        shown = as_mask(np.asarray(image)) if options.mask else image
        return drawing.overlay(as_seen(shown, options.value_range), lines)

    notices = [] if len(lines) else [_why_none(found, image, options)]
    return Result(image.shape, fields, _table(lines, turn), notices, picture)


def run(options: Namespace) -> int:
    has_steps = (options.rho, options.theta) != (None, None)
    method = options.method = options.method or (
        "standard" if options.mask or options.canny or has_steps else "refined"
    )
    if options.mask and method != "standard":
        raise UsageError(f"--mask goes with --method standard, not {method}")
    if options.canny and (options.mask or method != "standard"):
        raise UsageError("--canny finds a photo's edges for --method standard")
    if has_steps and method == "refined":
        raise UsageError("--rho and --theta are steps of the standard and classic methods")
    lengths = options.min_length, options.min_distance, options.max_gap
    if method != "refined" and lengths != (None, None, None):
        raise UsageError(
            "--min-length, --min-distance and --max-gap are options of the refined method"
        )
    if options.max_theta < options.min_theta:
        raise UsageError("--max-theta is below --min-theta; a range may start below 0")
    stages = [*_STAGES[2 * options.mask : 3], "frame" if method == "classic" else "lines"]
    return process(
        Command(_work, "lines", stages, reads_mask=options.mask),
        options,
        regions.read(options),
    )
