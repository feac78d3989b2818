"""countNonZero."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough.pictures.pixels import as_mask


def count_nonzero(array: NDArray[Any]) -> int:
    return int(np.count_nonzero(array))


def count_pixels(image: NDArray[Any]) -> int:
    return count_nonzero(as_mask(image))
