"""countNonZero."""

from dataclasses import replace
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import NDArray

from pyhough.core import arguments
from pyhough.core.dispatch import compute
from pyhough.core.hints import DeviceChoice
from pyhough.core.job import Job, for_one
from pyhough.jobs.count import gpu, reference

_COUNT = Job(
    ("array",),
    reference.count_nonzero,
    for_one(gpu.count_nonzero),
    gpu.count_nonzero,
    report_bytes=gpu.report_bytes,
    result="count",
    finish=gpu.read_count,
    finish_stack=gpu.read_counts,
)
_PIXELS = replace(
    _COUNT, reference=reference.count_pixels, enqueue=for_one(gpu.count_pixels), enqueue_stack=None
)


@overload
def count_nonzero(
    array: Any, *, batch: Literal[False] = ..., device: DeviceChoice = ..., stream: Any = ...
) -> int: ...
@overload
def count_nonzero(
    array: Any, *, batch: Literal[True], device: DeviceChoice = ..., stream: Any = ...
) -> NDArray[np.int64]: ...
def count_nonzero(
    array: Any, *, batch: bool = False, device: DeviceChoice = None, stream: Any = None
) -> Any:
    """How many elements are not zero. NaN counts, and -0.0 does not.

    array: of any shape, size and type of number.
    batch: give an (n,) int64 array of the counts along the first axis.
    device, stream: as for every job; see help(pyhough).

    >>> count_nonzero(np.array([0.0, -0.0, 2.5, np.nan]))
    2
    >>> count_nonzero(np.tri(3), batch=True).tolist()
    [1, 2, 3]
    """
    is_stack = batch is not False and arguments.flag(batch, "batch")
    array = arguments.stack(array, "array") if is_stack else arguments.array(array, "array")
    return compute(_COUNT, (array,), (), (), device, None, stream, batch)


def count_pixels(image: Any, device: DeviceChoice) -> int:
    """Of a colour image, those with any colour channel that is not zero."""
    return compute(_PIXELS, (arguments.mask(image, "image"),), (), (), device, None, None)
