"""What the standard and refined detectors share: peak selection and the report."""

import struct

import numpy as np

from pyhough.core.records import LINE, Lines
from pyhough.driver.array import DeviceArray
from pyhough.kernels import libhough
from pyhough.kernels.libhough import LINE_BYTES, REPORT_BYTES, SELECT_THREADS
from pyhough.runtime.queue import Queue

HEADER = struct.Struct("3I4x")
"""A report starts with the edges, the best cell's votes and the count of lines."""
assert (HEADER.size, LINE.itemsize) == (REPORT_BYTES, LINE_BYTES)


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


def read_lines(report: memoryview, count: int) -> Lines:
    return np.frombuffer(bytearray(report[REPORT_BYTES : REPORT_BYTES + count * LINE_BYTES]), LINE)
