"""countNonZero."""

from typing import Any

from pyhough.core import arguments
from pyhough.core.dispatch import DeviceChoice, Job, compute
from pyhough.jobs.count import gpu as pipeline
from pyhough.jobs.count import reference

_COUNT = Job(pipeline.count_nonzero, reference.count_nonzero, ("array",))


def count_nonzero(array: Any, *, device: DeviceChoice = None, stream: Any = None) -> int:
    """How many elements are not zero, for any shape and size. NaN counts, and -0.0 does not.

    >>> count_nonzero(np.array([0.0, -0.0, 2.5, np.nan]))
    2
    """
    return compute(_COUNT, (arguments.array(array, "array"),), (), (), device, None, stream)
