"""Find the straight lines in images. This is the default command."""

import math
from argparse import ArgumentParser, Namespace
from typing import Any

import numpy as np

from pyhough.cli import batch, debugging
from pyhough.cli import options as shared
from pyhough.cli.options import UsageError, positive, ranged
from pyhough.core import ranges
from pyhough.core.pixels import as_mask
from pyhough.core.records import Detection, Lines
from pyhough.core.scaling import rule_of
from pyhough.jobs.lines.api import METHODS, LineOptions, detect, draw_lines, skew

_STAGES = ("gray", "edge", "accumulator", "lines", "frame")
_FAINT_LEVELS = 48


def add_arguments(parser: ArgumentParser) -> None:
    add, degrees, pixels = parser.add_argument, ranged(float, -360, 360), ranged(float, 0, 10**6)
    add(
        "-e", "--edge-threshold", type=shared.share, default=0.2, metavar="THRESHOLD",
        help="0 to 1; higher gives fewer edges (default 0.2)",
    )  # fmt: skip
    add("--method", choices=METHODS, help="default refined; standard with --mask, --rho or --theta")
    add("--mask", action="store_true", help="the input is an edge mask already")
    add("--votes", type=ranged(int, 0), metavar="N", help="a line needs more votes than this")
    add("--max-lines", type=ranged(int, 1), default=50, metavar="N", help="default 50")
    add("--min-theta", type=degrees, default=0, metavar="DEG", help="0 is a vertical line")
    add("--max-theta", type=degrees, default=180, metavar="DEG", help="90 is a horizontal one")
    add("--min-length", type=pixels, metavar="PX", help="the shortest line (refined)")
    add("--min-distance", type=pixels, metavar="PX", help="between parallel lines (refined)")
    add("--rho", type=positive, metavar="PX", help="the distance step (standard, classic)")
    add("--theta", type=positive, metavar="DEG", help="the angle step (standard, classic)")
    shared.add_image_options(parser, _STAGES)
    shared.add_batch_options(parser, "IMAGE")
    debugging.add_arguments(parser)


def _contrast_advice(image: Any, options: Namespace) -> str | None:
    """No threshold helps a picture that has few gray levels."""
    if options.mask or not isinstance(image, np.ndarray):
        return None
    low, high = ranges.extremes([ranges.colours_of(image)])
    if low == high:
        return "the picture is blank"
    (pixels,) = ranges.scaled([image], rule_of(options.value_range))
    if np.ptp(pixels) < _FAINT_LEVELS and options.value_range != "auto":
        return f"its values, {low:g} to {high:g}, make a faint picture; try --value-range auto"
    return None


def _why_none(found: Detection, image: Any, options: Namespace) -> str:
    if faintness := _contrast_advice(image, options):
        advice = faintness
    elif found.edges == 0:
        advice = "the mask is all zero" if options.mask else "try a lower -e"
    elif options.votes is not None and options.votes >= found.best_votes:
        advice = f"try --votes below {found.best_votes}"
    else:
        knobs = ["--min-length" if options.method == "refined" else "--votes"]
        advice = f"try a lower {' or '.join(knobs + ['-e'] * (not options.mask))}"
        advice += ", or a wider angle range" * (options.max_theta - options.min_theta < 180)
    return f"no line: {found.edges} edges, and the best cell has {found.best_votes} votes; {advice}"


def _table(lines: Lines, turn: float) -> str:
    rows = [f"{len(lines)} line{'s' * (len(lines) != 1)}"]
    if not math.isnan(turn):
        rows[0] += f", skew {turn:z.2f}°"
    if len(lines):
        rows.append("       rho    theta°   votes       x0       y0       x1       y1")
    for rho, theta, votes, *ends in lines.tolist():
        start = f"{rho:z10.2f}{math.degrees(theta):10.3f}{votes:8}"
        rows.append(start + "".join(f"{end:z9.1f}" for end in ends))
    return "\n".join(rows)


def _work(image: Any, device: Any, options: Namespace) -> batch.Result:
    wanted = LineOptions(
        method=options.method,
        edge_threshold=options.edge_threshold,
        votes=options.votes,
        max_lines=options.max_lines,
        min_theta=math.radians(options.min_theta),
        max_theta=math.radians(options.max_theta),
        min_length=options.min_length,
        min_distance=options.min_distance,
        rho=options.rho,
        theta=options.theta and math.radians(options.theta),
        value_range=options.value_range,
        is_mask=options.mask,
    )
    (found,) = detect(image, wanted, device)
    lines, turn = found.lines, skew(found.lines)
    fields = {
        "method": options.method,
        "lines": [dict(zip(lines.dtype.names or (), line, strict=True)) for line in lines.tolist()],
        "skew": None if math.isnan(turn) else turn,
    }

    def picture(_: str) -> Any:
        if found.frame is not None:
            return found.frame
        return draw_lines(
            as_mask(np.asarray(image)) if options.mask else image,
            lines,
            value_range=options.value_range,
        )

    notices = [] if len(lines) else [_why_none(found, image, options)]
    return batch.Result(image.shape, fields, _table(lines, turn), notices, picture)


def run(options: Namespace) -> int:
    has_steps = (options.rho, options.theta) != (None, None)
    method = options.method = options.method or (
        "standard" if options.mask or has_steps else "refined"
    )
    if options.mask and method != "standard":
        raise UsageError(f"--mask goes with --method standard, not {method}")
    if has_steps and method == "refined":
        raise UsageError("--rho and --theta are steps of the standard and classic methods")
    if method != "refined" and (options.min_length, options.min_distance) != (None, None):
        raise UsageError("--min-length and --min-distance are options of the refined method")
    if options.max_theta < options.min_theta:
        raise UsageError("--max-theta is below --min-theta; a range may start below 0")
    stages = [*_STAGES[2 * options.mask : 3], "frame" if method == "classic" else "lines"]
    return batch.process(batch.Command(_work, "lines", stages, reads_mask=options.mask), options)
