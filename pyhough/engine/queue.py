"""Queue: what a job's `enqueue` function is given."""

from collections.abc import Callable
from itertools import accumulate
from typing import Any, Protocol

import numpy as np
from numpy.typing import DTypeLike, NDArray

from pyhough.arrays.array import DeviceArray
from pyhough.arrays.device import Device
from pyhough.arrays.strided import Shape
from pyhough.engine.grids import blocks
from pyhough.kernels import Launcher

Transform = Callable[[NDArray[Any]], NDArray[Any]]


class Queue(Launcher, Protocol):
    """Takes launches, and never waits. One `enqueue` function may call another with it.

    Usually the function runs once, and what it did is replayed for all later arrays of the same
    shapes, strides and types. So it may depend on those and on its settings, but on no address.
    """

    device: Device
    purpose: str
    """What the scratch is for, as an error should say it."""

    def scratch(self, name: str, shape: int | Shape, dtype: DTypeLike) -> DeviceArray:
        """Return a new buffer, with any contents. The name is a label for the debugging tools."""

    def table(self, name: str, values: NDArray[Any]) -> DeviceArray:
        """Return a copy of a constant array. A kernel that changes it must change it back."""

    def zero(self, array: DeviceArray) -> None:
        """Fill a packed array with zeros."""

    def wants(self, stage: str) -> bool:
        """Say whether a debugging tool is waiting for this stage."""

    def stage(self, name: str, array: DeviceArray, transform: Transform | None = None) -> None:
        """Offer a buffer to the debugging tools, in the form that the reference gives."""


def zeroed(queue: Queue, *sizes: int) -> list[DeviceArray]:
    """Return buffers of so many zero bytes. They lie together, so that one memset clears them."""
    starts = list(accumulate((16 * blocks(size, 16) for size in sizes), initial=0))
    whole = queue.scratch("zeroed", starts[-1], np.uint8)
    queue.zero(whole)
    return [whole[start : start + size] for start, size in zip(starts, sizes, strict=False)]
