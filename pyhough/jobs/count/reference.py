"""countNonZero."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough import observe


def count_nonzero(array: NDArray[Any]) -> int:
    count = int(np.count_nonzero(array))
    observe.stage("count", lambda: np.array([count], np.uint64))
    return count
