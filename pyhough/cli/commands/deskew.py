"""Straighten scanned pages, and write them in their own format."""

import math
from argparse import ArgumentParser, Namespace
from functools import partial
from typing import Any

import numpy as np

from pyhough import console
from pyhough.cli import debugging, detectors
from pyhough.cli import options as shared
from pyhough.cli.images import process
from pyhough.errors import UsageError
from pyhough.files.kinds import is_video
from pyhough.files.page import Picture
from pyhough.folders import rewriting
from pyhough.folders.batch import Command
from pyhough.folders.items import Item
from pyhough.folders.reporting import Result
from pyhough.jobs.pages.api import MOST_TALLNESS, deskew, measure
from pyhough.jobs.pages.canvas import size_for_ink
from pyhough.jobs.pages.plan import LEAST_CONFIDENCE

_STAGES = "gray", "edge", "energy"


def add_arguments(parser: ArgumentParser) -> None:
    add, degrees = parser.add_argument, shared.ranged(float, 0, 45)
    add(
        "--min-angle",
        type=degrees,
        default=0.1,
        metavar="DEG",
        help="leave a straighter page as it is (default 0.1)",
    )
    add("--max-angle", type=degrees, default=45, metavar="DEG", help="search this far (default 45)")
    size = parser.add_mutually_exclusive_group().add_argument
    size("--expand", action="store_true", help="enlarge each page to hold even its blank corners")
    size("--keep-size", action="store_true", help="enlarge no page, even if ink is cut off")
    shared.add_image_options(parser, _STAGES, rewrites=True)
    shared.add_batch_options(parser, "SCAN")
    debugging.add_arguments(parser)


def _believed(dpi: tuple[float, float] | None) -> tuple[float, float] | None:
    """No scanner has pixels of such a shape, so the tags are wrong."""
    return dpi if dpi and max(dpi) <= MOST_TALLNESS * min(dpi) else None


def _why_unsure(image: Any, confidence: float, options: Namespace) -> str:
    if confidence >= LEAST_CONFIDENCE:
        cause = "its lines have no one sharp angle"
    else:
        cause = detectors.contrast_advice(image, options) or "no lines of text or rules stand out"
    return cause + (" within --max-angle" if options.max_angle < 45 else "")


def _turn(
    skew: float, may_grow: bool, device: Any, options: Namespace,
    samples: Any, dpi: Any, sign: int, batch: bool,
) -> Any:  # fmt: skip
    """Turn samples back, on a canvas that is as much larger as their ink needs."""
    dpi, page = _believed(dpi), np.moveaxis(samples, 0, 2) if batch else np.atleast_3d(samples)
    turn = partial(deskew, samples, sign * skew, dpi=dpi, batch=batch, device=device)
    if options.expand or not may_grow:
        return turn(expand=options.expand)
    size = size_for_ink(page, sign * skew, dpi[0] / dpi[1] if dpi else 1)
    if size == page.shape[:2]:
        return turn()
    whole = turn(expand=True)
    margins = [max(0, (whole.shape[batch + axis] - size[axis]) // 2) for axis in (0, 1)]
    return whole[(*[slice(None)] * batch, *(slice(margin, -margin or None) for margin in margins))]


def _work(item: Item, page: Picture, device: Any, options: Namespace) -> Result:
    image, dpi = page.values, _believed(page.dpi)
    skew, confidence = measure(image, options.max_angle, dpi, options.value_range, device).item()
    turns, notices = abs(skew) >= options.min_angle, []
    if math.isnan(skew):
        text = "unsure"
        notices.append(f"left as it is: {_why_unsure(image, confidence, options)}")
    elif turns:
        text = f"skew {skew:z.2f}°"
    else:
        text = f"skew {skew:z.2f}°, under --min-angle, and left as it is"

    written = None
    if not options.no_image:
        # A video's frames must all have one size.
        may_grow = not (options.keep_size or is_video(item.task.picture()))
        turn = partial(_turn, skew, may_grow, device, options)
        written = rewriting.rewritten(item, page, turn if turns else None)
    fields = {
        "skew": None if math.isnan(skew) else skew,
        "confidence": confidence,
        "turned": turns and not options.no_image,
    }
    fields |= {"page": item.page or 1} if item.frame is None else {}
    return Result(image.shape, fields, text, notices, lambda _: written)


def run(options: Namespace) -> int:
    if not 0 < options.max_angle >= options.min_angle:
        raise UsageError("--max-angle must be above 0, and no less than --min-angle")
    if options.decoder == "gpu":
        console.tell("deskew needs each file's own samples and tags, so it decodes on the CPU")
        options.decoder = "cpu"
    return process(Command(_work, "deskew", _STAGES, rewrites=True), options)
