"""countNonZero."""

from dataclasses import replace
from typing import Any

import numpy as np

from pyhough.engine.execute import execute
from pyhough.engine.request import DeviceChoice, Job, Report, Request
from pyhough.jobs.count import gpu, reference
from pyhough.pictures import arguments

_REPORT = Report("count", gpu.report_bytes, gpu.read_counts)
_COUNT = Job(
    ("array",), gpu.count_nonzero, reference.count_nonzero, takes_stacks=True, report=_REPORT
)
_PIXELS = replace(_COUNT, enqueue=gpu.count_pixels, reference=reference.count_pixels)


def count_nonzero(
    array: Any, *, batch: bool = False, device: DeviceChoice = None, stream: Any = None
) -> Any:
    """Return how many elements are not zero. NaN counts, and -0.0 does not.

    array: of any shape, size and type of number.
    batch: give an (n,) int64 array of the counts along the first axis.
    device, stream: as for every job; see help(pyhough).

    >>> count_nonzero(np.array([0.0, -0.0, 2.5, np.nan]))
    2
    >>> count_nonzero(np.tri(3), batch=True).tolist()
    [1, 2, 3]
    """
    is_stack = batch is not False and arguments.flag(batch, "batch")
    array = arguments.as_meant(array, "array")
    array = arguments.stack(array, "array") if is_stack else arguments.array(array, "array")
    counts = execute(Request(_COUNT, (array,), batch=batch, device=device, stream=stream))
    return np.array(counts, np.int64) if is_stack else counts[0]


def count_pixels(image: Any, device: DeviceChoice) -> int:
    """Count the pixels of a colour image that have any colour channel that is not zero."""
    return execute(Request(_PIXELS, (arguments.image(image, "image"),), device=device))[0]
