"""Keeping the strongest peaks, for the standard and refined detectors."""

import numpy as np

from pyhough.driver.array import DeviceArray
from pyhough.kernels import libhough
from pyhough.kernels.libhough import SELECT_THREADS
from pyhough.runtime.queue import Queue


def select(queue: Queue, peaks: DeviceArray, tally: DeviceArray, wanted: int) -> DeviceArray:
    """`peaks` has a row of keys for each image."""
    count, room = peaks.shape
    selected = queue.scratch("selected", peaks.shape, np.uint64)
    grid = max(1, queue.device.multiprocessors // 2 // count), count
    libhough.select_peaks(
        queue,
        grid,
        SELECT_THREADS,
        peaks=peaks,
        room=room,
        tally=tally,
        wanted=wanted,
        selected=selected,
    )
    return selected
