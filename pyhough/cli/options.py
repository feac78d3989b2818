"""The options that several commands share, and the types of their values."""

import math
import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal

from pyhough.core.dispatch import default_device
from pyhough.driver.device import Device, gpu_count
from pyhough.errors import Error


class UsageError(Error):
    """The command cannot be carried out as typed. The exit status is 2."""


def ranged(
    kind: type, low: float, high: float = math.inf, *, above: bool = False
) -> Callable[[str], Any]:
    """The type of a finite number from `low`, or from above it."""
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
    """The type of a comma list."""

    def parse_all(text: str) -> list[Any]:
        if text.count(",") >= most:
            raise ArgumentTypeError(f"{text!r} has more than {most} values")
        return [parse(part) for part in text.split(",")]

    return parse_all


share = ranged(float, 0, 1)
positive = ranged(float, 0, above=True)


def _gpus(text: str) -> list[int] | Literal["all"]:
    return "all" if text == "all" else listed(ranged(int, 0))(text)


def add_single_gpu(parser: ArgumentParser) -> None:
    parser.add_argument("-g", "--gpu", type=ranged(int, 0), default=0, help="the GPU (default 0)")
    add_json(parser)


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, one object a line")


def add_image_options(parser: ArgumentParser, stages: Sequence[str]) -> None:
    def stage(name: str) -> str:
        if name not in (*stages, "all"):
            raise ArgumentTypeError(f"no stage {name!r}; choose from {', '.join(stages)} or all")
        return name

    group = parser.add_argument_group("devices and output")
    where = group.add_mutually_exclusive_group()
    where.add_argument("-g", "--gpu", type=_gpus, help="a GPU, a comma list, or all (default 0)")
    where.add_argument("--cpu", action="store_true", help="use the NumPy reference")
    shown = stages if len(stages) < 10 else [*stages[:3], "..."]
    group.add_argument(
        "-d", "--dump", type=listed(stage), action="extend", default=[], metavar="STAGE",
        help=f"save a stage as NAME.STAGE.png: {', '.join(shown)}; or all, which adds .npy",
    )  # fmt: skip
    group.add_argument(
        "-o", "--output", metavar="PATH", help="a folder, or a file whose suffix picks the format"
    )
    group.add_argument("--no-image", action="store_true", help="write no picture of the result")
    add_json(group)  # type: ignore[arg-type]


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def add_batch_options(parser: ArgumentParser, metavar: str) -> None:
    parser.add_argument("inputs", nargs="+", type=Path, metavar=metavar, help="files or folders")
    group = parser.add_argument_group("batches")
    group.add_argument(
        "-j", "--jobs", type=ranged(int, 1, 256), default=min(_usable_cores(), 16),
        metavar="N", help="worker threads (default %(default)s)",
    )  # fmt: skip
    group.add_argument(
        "--skip-existing", action="store_true", help="skip the inputs whose picture exists"
    )


def chosen_devices(options: Namespace) -> list[Device | Literal["cpu"]]:
    if options.cpu:
        return ["cpu"]
    if options.gpu is None:
        return [default_device() or "cpu"]
    return [Device(i) for i in (range(gpu_count()) if options.gpu == "all" else options.gpu)]
