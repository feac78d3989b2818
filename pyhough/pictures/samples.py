"""A sample of an image's pixels. cuda/common/samples.cuh takes the same."""

import numpy as np
from numpy.typing import NDArray

from pyhough.kernels.common import MOST_SAMPLES, SAMPLE_STEP_X, SAMPLE_STEP_Y


def count(height: int, width: int) -> int:
    return min(height * width, MOST_SAMPLES)


def places(height: int, width: int, number: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the rows and columns of the first `number` samples."""
    each = np.arange(number, dtype=np.int64)
    rows = (each * SAMPLE_STEP_Y % 2**32 * height) >> 32
    columns = (each * SAMPLE_STEP_X % 2**32 * width) >> 32
    return rows, columns
