"""What the commands that find things in a picture share."""

import math
import sys
from argparse import Namespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough.cli.options import ranged
from pyhough.jobs.records import Lines
from pyhough.pictures import ranges
from pyhough.pictures.guessing import finite_extremes
from pyhough.pictures.pixels import as_pixels

_FAINT_LEVELS = 48
_TERMINAL_ROWS = 50
pixels = ranged(float, 0, 10**6)


def contrast_advice(image: Any, options: Namespace) -> str | None:
    """Say so if a picture is blank or has few gray levels, since no threshold helps then."""
    if not isinstance(image, np.ndarray):
        return None
    rule = ranges.checked_rule(options.value_range)
    is_as_seen = ranges.keeps_its_bytes(image.dtype, rule)
    if is_as_seen and np.ptp(as_pixels(image[::32, ::32]).ravel()) >= _FAINT_LEVELS:
        return None  # A glance settles it for most pictures.
    low, high = finite_extremes(ranges.colours_of(image)) or (0, 0)
    if low == high:
        return "the picture is blank"
    (scaled,) = ranges.scaled([image], rule)
    if np.ptp(scaled) < _FAINT_LEVELS and options.value_range != "auto":
        return f"its values, {low:g} to {high:g}, make a faint picture; try --value-range auto"
    return None


def as_json(records: NDArray[np.void]) -> list[dict[str, Any]]:
    return [dict(zip(records.dtype.names or (), each, strict=True)) for each in records.tolist()]


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"


def line_rows(lines: Lines) -> list[str]:
    """Return a table of lines. On a terminal it shows the first ones, and counts the rest."""
    shown = lines[:_TERMINAL_ROWS] if sys.stdout and sys.stdout.isatty() else lines
    names = (lines.dtype.names or ())[3:]
    heading = "       rho    theta°   votes" + "".join(f"{name:>9}" for name in names)
    rows = [heading] if len(lines) else []
    for rho, theta, votes, *rest in shown.tolist():
        start = f"{rho:z10.2f}{math.degrees(theta):10.3f}{votes:8}"
        rows.append(start + "".join(f"{value:z9.1f}" for value in rest))
    if len(shown) < len(lines):
        rows.append(f"  and {len(lines) - len(shown)} more, which --json or a pipe gets")
    return rows
