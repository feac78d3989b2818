"""Count the pixels that are not zero."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from pyhough.cli import batch, debugging
from pyhough.cli import options as shared
from pyhough.core.pixels import as_mask
from pyhough.files.images import read_array
from pyhough.jobs.count.api import count_nonzero


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_image_options(parser, ("count",))
    shared.add_batch_options(parser, "IMAGE")
    debugging.add_arguments(parser)


def _work(path: Path, device: Any, options: Namespace) -> batch.Result:
    values = read_array(path)
    if values.shape[2:] in ((3,), (4,)):
        values = as_mask(values)
    count = count_nonzero(values, device=device)
    fields = {"count": count, "total": values.size}
    return batch.Result(values.shape, fields, f"{count} of {values.size}")


def run(options: Namespace) -> int:
    return batch.process(batch.Command(_work, "count", ["count"], draws=False), options)
