"""Where a solver leaves a level's labels."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from pyhough.arrays.array import DeviceArray
from pyhough.engine.queue import Queue


class Labels(NamedTuple):
    """Where a solve writes its labels and their margins. None stands for one that is unwanted."""

    labels: DeviceArray | None = None
    margins: DeviceArray | None = None


@contextmanager
def shown(queue: Queue, number: int, height: int, width: int, may_show: bool) -> Iterator[Labels]:
    """Give a place for a coarse level's labels, if a debugging tool is waiting for them."""
    name = f"level{number}"
    if may_show and queue.wants(name):
        labels = queue.scratch(name, (height, width), np.float32)
        yield Labels(labels)
        queue.stage(name, labels)
    else:
        yield Labels()
