"""countNonZero."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def count_nonzero(array: NDArray[Any]) -> int:
    return int(np.count_nonzero(array))
