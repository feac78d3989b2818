"""Job: what a folder of pyhough/jobs hands to the dispatcher."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

from pyhough.driver.array import DeviceArray
from pyhough.runtime.queue import Queue


@dataclass(frozen=True, slots=True)
class Job:
    """One computation, on the GPU and in NumPy: `reference(*inputs, *settings)` is its result."""

    inputs: tuple[str, ...]
    reference: Callable[..., Any]
    enqueue: Callable[..., None] | None = None
    """`enqueue(queue, *inputs, *settings, *outputs)` launches, and never waits."""
    enqueue_stack: Callable[..., None] | None = None
    """The same for arrays with a first axis of images, if the kernels take that."""
    halo: int | None = None
    """If an output row depends only on the input rows this near, a job can go in strips."""

    result: str = "lines"
    """If the result is no array, its name as a stage. A batch of "count" is one array."""
    report_bytes: Callable[..., int] | None = None
    """If the result is no array, the one output is a report of `report_bytes(images, *settings)`
    for each image."""
    finish: Callable[..., Any] | None = None
    """`finish(report, *settings)` makes the result from its bytes; None if it did not fit."""
    finish_stack: Callable[..., Any] | None = None
    """The same for a row of bytes for each image, where a loop would take longer than the GPU."""
    direct: Callable[..., Any] | None = None
    """`direct(lane, *inputs, *settings)` gives the result with waits on the way. It serves where
    there is no `enqueue`, or the report was too short."""


def for_one(enqueue_stack: Callable[..., None]) -> Callable[..., None]:
    """The `enqueue` that treats an image as a stack of one."""

    @wraps(enqueue_stack)
    def enqueue(queue: Queue, *arguments: Any, **arrays: DeviceArray) -> None:
        stacks = (a[None] if isinstance(a, DeviceArray) else a for a in arguments)
        enqueue_stack(queue, *stacks, **{name: array[None] for name, array in arrays.items()})

    return enqueue
