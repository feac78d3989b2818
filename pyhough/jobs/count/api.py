"""countNonZero."""

from typing import Any

from pyhough.core import arguments
from pyhough.core.dispatch import Job, compute
from pyhough.core.hints import DeviceChoice
from pyhough.jobs.count import gpu, reference

_COUNT = Job(
    ("array",), reference.count_nonzero, gpu.count_nonzero, gpu.report_bytes, gpu.read_count
)


def count_nonzero(array: Any, *, device: DeviceChoice = None, stream: Any = None) -> int:
    """How many elements are not zero, for any shape and size. NaN counts, and -0.0 does not.

    >>> count_nonzero(np.array([0.0, -0.0, 2.5, np.nan]))
    2
    """
    return compute(_COUNT, (arguments.array(array, "array"),), (), (), device, None, stream)
