"""What a job folder hands to `execute`: a Job, and a Request for each call of it."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np

from pyhough.arrays.array import DeviceArray
from pyhough.arrays.device import Device
from pyhough.arrays.strided import Shape
from pyhough.engine import convert
from pyhough.engine.queue import Queue
from pyhough.pictures import ranges
from pyhough.pictures.arguments import Array

DeviceChoice = Device | int | Literal["cpu"] | None
Output = tuple[str, Shape, np.dtype[Any]]
"""The name, shape and type of an array that one image gives."""


@dataclass(frozen=True, slots=True)
class Report:
    """An output that is no array, such as a count or a list of lines.

    The kernels write each image's report straight into pinned memory, so it takes no copy.
    """

    name: str
    size: Any = None
    """`size(images, *settings)` is the room for each image, in bytes."""
    read: Any = None
    """`read(content, images, *settings)` gives each image's result, or None if it did not fit."""
    without_limit: Callable[..., Any] | None = None
    """`without_limit(branch, *inputs, *settings)` then gives that result, with waits on the way."""


@dataclass(frozen=True, slots=True)
class Job:
    """One computation, on the GPU and in NumPy."""

    inputs: tuple[str, ...]
    enqueue: Callable[..., None] | None
    """`enqueue(queue, *inputs, *settings, *outputs)` launches the kernels, and never waits.

    A job that must wait between its kernels has none, and only a report's `without_limit`.
    """
    reference: Callable[..., Any]
    """`reference(*inputs, *settings)` gives one image's result."""
    _: KW_ONLY
    takes_stacks: bool = False
    """On the GPU its arrays have a first axis of images. Other jobs get one image at a time."""
    halo: int | None = None
    """If an output row depends only on the input rows this near, the job can go in strips."""
    report: Report | None = None


@dataclass(slots=True)
class Request:
    """One call of a job, on inputs that have been checked.

    An input beyond those that the job names is a region, which it gets by that keyword.
    """

    job: Job
    inputs: tuple[Array, ...]
    settings: tuple[Any, ...] = ()
    """The job's settings. Each is hashable, since equal settings replay the same launches."""
    outputs: tuple[Output, ...] = ()
    batch: bool = False
    device: DeviceChoice = None
    stream: Any = None
    out: Any = None
    rule: ranges.Rule | None = None
    """How the pictures are first brought to levels of 0 to 255, if they need that."""

    def on_gpu(
        self,
        function: Any,
        queue: Queue,
        inputs: Sequence[DeviceArray],
        outputs: Sequence[DeviceArray] = (),
    ) -> Any:
        """Call one of the job's GPU functions, with arrays in the form that it takes."""
        named = len(self.job.inputs)
        stacks = [array if self.batch else array[None] for array in (*inputs, *outputs)]
        if self.rule:
            stacks[:named] = convert.scaled(queue, stacks[:named], self.rule)
        arrays = stacks if self.job.takes_stacks else [stack[0] for stack in stacks]
        region = {"region": arrays[named]} if len(inputs) > named else {}
        return function(queue, *arrays[:named], *self.settings, *arrays[len(inputs) :], **region)

    def in_numpy(self, inputs: Sequence[Any]) -> Any:
        """Call the job's reference on one image."""
        named = len(self.job.inputs)
        pictures = ranges.scaled(inputs[:named], self.rule) if self.rule else inputs[:named]
        region = {"region": inputs[named]} if len(inputs) > named else {}
        return self.job.reference(*pictures, *self.settings, **region)
