"""Straighten scanned pages, and write them in their own format."""

import math
import threading
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pyhough import console
from pyhough.cli import debugging, detectors
from pyhough.cli import options as shared
from pyhough.cli.images import process
from pyhough.errors import InputError, UsageError
from pyhough.files.kinds import is_video
from pyhough.files.page import Dpi, Picture
from pyhough.files.reading import reading_of
from pyhough.folders import rewriting
from pyhough.folders.batch import Command
from pyhough.folders.items import Item
from pyhough.folders.reporting import Result
from pyhough.folders.shared_range import sound_pictures
from pyhough.jobs.pages.api import MOST_TALLNESS, deskew, measure
from pyhough.jobs.pages.canvas import size_for_corners, size_for_ink
from pyhough.jobs.pages.plan import LEAST_CONFIDENCE

_STAGES = "gray", "edge", "energy"
Size = tuple[int, int]


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_everyday_options(parser, _STAGES)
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
    shared.add_file_options(parser, "SCAN", rewrites=True)
    debugging.add_arguments(parser)


def _believed(dpi: Dpi | None) -> Dpi | None:
    """Return the resolution, or None if no scanner has pixels of that shape."""
    return dpi if dpi and max(dpi) <= MOST_TALLNESS * min(dpi) else None


def _why_unsure(image: Any, confidence: float, options: Namespace) -> str:
    if confidence >= LEAST_CONFIDENCE:
        cause = "its lines have no one sharp angle"
    else:
        cause = detectors.contrast_advice(image, options) or "no lines of text or rules stand out"
    return cause + (" within --max-angle" if options.max_angle < 45 else "")


def _canvas(page: Any, skew: float, dpi: Dpi | None, options: Namespace) -> Size:
    """Return the size that a page of (h, w, channels) needs once it is straight."""
    tallness = dpi[0] / dpi[1] if dpi else 1
    if options.expand:
        return size_for_corners(page.shape[:2], skew, tallness)
    return page.shape[:2] if options.keep_size else size_for_ink(page, skew, tallness)


def _film_canvas(source: Path, device: Any, options: Namespace) -> Size:
    """Read through a video for the largest size that a frame needs, since all must have one."""
    if not source.is_file():
        raise InputError("a pipe cannot be read ahead for the size that it needs; pass --keep-size")
    sizes = []
    for frame in sound_pictures([source], reading_of(options.stored_values, False), options.pages):
        skew, _ = measure(frame, options.max_angle, None, options.value_range, device).item()
        turns = abs(skew) >= options.min_angle
        sizes.append(_canvas(np.atleast_3d(frame), skew, None, options) if turns else frame.shape)
    # With equal margins, a frame that is not turned keeps its very pixels.
    height, width = (max(size[axis] for size in sizes) for axis in (0, 1))
    return height + (height - frame.shape[0]) % 2, width + (width - frame.shape[1]) % 2


class _Films:
    """The size of each video that is being written. Its first frame's worker finds it."""

    def __init__(self) -> None:
        self._sizes: dict[Path, Size] = {}
        self._lock = threading.Lock()

    def canvas(self, source: Path, device: Any, options: Namespace) -> Size:
        with self._lock:
            if source not in self._sizes:
                self._sizes[source] = _film_canvas(source, device, options)
            return self._sizes[source]


def _turn(
    skew: float, canvas: Size | None, device: Any, options: Namespace,
    samples: Any, dpi: Any, sign: int, batch: bool,
) -> Any:  # fmt: skip
    """Turn samples back, on this canvas, or on one that is as much larger as their ink needs."""
    dpi, page = _believed(dpi), np.moveaxis(samples, 0, 2) if batch else np.atleast_3d(samples)
    size = canvas or _canvas(page, sign * skew, dpi, options)
    return deskew(samples, sign * skew, expand=size, dpi=dpi, batch=batch, device=device)


def _work(films: _Films, item: Item, page: Picture, device: Any, options: Namespace) -> Result:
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
        canvas = None
        if is_video(item.task.picture()) and not options.keep_size:
            canvas = films.canvas(item.task.source, device, options)
        turn = partial(_turn, skew if turns else 0, canvas, device, options)
        changes = turns or canvas not in (None, image.shape[:2])
        written = rewriting.rewritten(item, page, turn if changes else None)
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
    return process(Command(partial(_work, _Films()), "deskew", _STAGES, rewrites=True), options)
