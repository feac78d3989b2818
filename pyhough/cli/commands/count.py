"""Count the pixels that are not zero."""

import math
from argparse import ArgumentParser, Namespace
from typing import Any

from pyhough.cli import debugging
from pyhough.cli import options as shared
from pyhough.cli.images import process
from pyhough.folders.batch import Command
from pyhough.folders.reporting import Result
from pyhough.jobs.count.api import count_nonzero, count_pixels


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_everyday_options(parser, ("count",))
    shared.add_file_options(parser, "IMAGE")
    debugging.add_arguments(parser)


def _work(values: Any, device: Any, options: Namespace) -> Result:
    if values.shape[2:] in ((3,), (4,)) and values.size:
        shape, count = values.shape[:2], count_pixels(values, device)
    else:
        shape, count = values.shape, count_nonzero(values, device=device)
    total = math.prod(shape)
    return Result(shape, {"count": count, "total": total}, f"{count} of {total}")


def run(options: Namespace) -> int:
    command = Command(_work, "count", ["count"], draws=False, reads_mask=True, any_shape=True)
    return process(command, options)
