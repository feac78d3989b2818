"""The options that several commands share, and the types of their values."""

import math
import os
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal

from pyhough import console
from pyhough.arrays.device import Device
from pyhough.driver.gpu import gpu_count
from pyhough.engine.execute import default_device
from pyhough.files.kinds import SUFFIXES, WRITTEN_VIDEO_SUFFIXES
from pyhough.pictures.ranges import ValueRange, checked_rule


def ranged(
    kind: type, low: float, high: float = math.inf, *, above: bool = False
) -> Callable[[str], Any]:
    """Return a parser of a finite number from `low`, or from above it, to `high`."""
    noun = "an integer" if kind is int else "a number"
    bounds = f"above {low}" if above else f"of {low} or more"
    bounds = f"from {low} to {high}" if high < math.inf else bounds

    def parse(text: str) -> Any:
        try:
            value = kind(text)
            if math.isfinite(value) and low <= value <= high and not (above and value == low):
                return value
        except (ValueError, OverflowError):
            pass
        raise ArgumentTypeError(f"{text!r} is not {noun} {bounds}")

    return parse


def listed(parse: Callable[[str], Any], most: float = math.inf) -> Callable[[str], list[Any]]:
    """Return a parser of a list with commas."""

    def parse_all(text: str) -> list[Any]:
        if text.count(",") >= most:
            raise ArgumentTypeError(f"{text!r} has more than {most} values")
        return [parse(part) for part in text.split(",")]

    return parse_all


share = ranged(float, 0, 1)
positive = ranged(float, 0, above=True)
finite = ranged(float, -1e9, 1e9)


def _gpus(text: str) -> list[int] | Literal["all"]:
    return "all" if text == "all" else listed(ranged(int, 0))(text)


class Pages:
    """The value of --pages: all, or a list like 1,3-5,9- that counts from 1."""

    def __init__(self, text: str) -> None:
        self._spans: list[tuple[int, float]] = []
        for part in ("1-" if text == "all" else text).split(","):
            match = re.fullmatch(r"(\d{1,9})(-(\d{0,9}))?", part)
            first = int(match[1]) if match else 0
            last = first if not (match and match[2]) else int(match[3]) if match[3] else math.inf
            if not 1 <= first <= last:
                raise ArgumentTypeError(f"{text!r} is not all, or a list like 1,3-5,9-")
            self._spans.append((first, last))
        self.highest = max(int(last) if last < math.inf else first for first, last in self._spans)
        """The highest page that the list names."""
        self.is_single = set(self._spans) == {(self.highest, self.highest)}

    def __contains__(self, page: int) -> bool:
        return any(first <= page <= last for first, last in self._spans)

    def ends_at(self, page: int) -> bool:
        return all(last <= page for _, last in self._spans)


def _value_range(text: str) -> ValueRange:
    if text == "auto":
        return "auto"
    try:
        return checked_rule([float(part) for part in text.split(",")]).given[:2]
    except ValueError:
        raise ArgumentTypeError(
            f"{text!r} is not auto, or two different numbers like 0,1023"
        ) from None


def _format(text: str) -> str:
    suffix = "." + text.lower().removeprefix(".")
    known = (*SUFFIXES, *WRITTEN_VIDEO_SUFFIXES)
    if suffix not in known:
        raise ArgumentTypeError(f"{text!r} is not one of {' '.join(each[1:] for each in known)}")
    return suffix


def add_single_gpu(parser: ArgumentParser) -> None:
    parser.add_argument("-g", "--gpu", type=ranged(int, 0), default=0, help="the GPU (default 0)")
    add_json(parser)


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, one object a line")


def add_everyday_options(parser: ArgumentParser, stages: Sequence[str]) -> None:
    """Add the options that head an image command's help."""

    def stage(name: str) -> str:
        if name not in (*stages, "all"):
            raise ArgumentTypeError(f"no stage {name!r}; choose from {', '.join(stages)} or all")
        return name

    add = parser.add_argument
    add("-o", "--output", metavar="PATH", help="a folder/, or a file whose suffix picks the format")
    add_json(parser)
    where = parser.add_mutually_exclusive_group().add_argument
    where("-g", "--gpu", type=_gpus, help="a GPU, a comma list, or all (default 0)")
    where("--cpu", action="store_true", help="use the NumPy reference")
    shown = stages if len(stages) < 10 else [*stages[:3], "..."]
    add(
        "-d", "--dump", type=listed(stage), action="extend", default=[], metavar="STAGE",
        help=f"save a stage as NAME.STAGE.png: {', '.join(shown)}; or all, which adds .npy",
    )  # fmt: skip


def add_file_options(parser: ArgumentParser, metavar: str = "", rewrites: bool = False) -> None:
    """Add the options for reading, writing and many files, and inputs that are called `metavar`."""
    add = parser.add_argument_group("reading and writing").add_argument
    add("--pages", type=Pages, metavar="all|LIST", help="like 1,3-5; by default all")
    add(
        "--value-range", type=_value_range, metavar="BLACK,WHITE|auto",
        help="like 0,4095; write =-5,5 for a negative one",
    )  # fmt: skip
    add("--stored-values", action="store_true", help="take palette indices and raw samples")
    add("--decoder", choices=("cpu", "gpu"), default="cpu", help="for JPEGs (default cpu)")
    usual = "the input's" if rewrites else "png; for a stack, tif"
    add("--format", type=_format, metavar="SUFFIX", help=f"default {usual}; for a video, mp4")
    add("--no-image", action="store_true", help="write no picture of the result")

    if metavar:
        parser.add_argument(
            "inputs", nargs="+", type=Path, metavar=metavar, help="files, videos or folders"
        )
    add = parser.add_argument_group("many files").add_argument
    add(
        "-j", "--jobs", type=ranged(int, 1, 256), default=min(_usable_cores(), 16),
        metavar="N", help="worker threads (default %(default)s)",
    )  # fmt: skip
    add("-r", "--recursive", action="store_true", help="mirror the folders' trees")
    add("--skip-existing", action="store_true", help="skip the inputs whose picture exists")


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def chosen_devices(options: Namespace) -> list[Device | Literal["cpu"]]:
    if options.cpu:
        return ["cpu"]
    if options.gpu is None:
        return [default_device() or "cpu"]
    if options.gpu != "all":
        return [Device(index) for index in options.gpu]
    gpus = [Device(index) for index in range(gpu_count())]
    if all(gpu.problem for gpu in gpus):
        return [gpus[0]]  # Its first use says why.
    for gpu in gpus:
        if gpu.problem:
            console.tell(f"GPU {gpu.index} is left out: {gpu.problem}")
    return [gpu for gpu in gpus if not gpu.problem]
