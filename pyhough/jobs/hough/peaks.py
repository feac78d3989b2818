"""What the standard and refined detectors share: peak selection and the report."""

import struct
from typing import NamedTuple

import numpy as np

from pyhough.core.records import LINE, Lines
from pyhough.driver.array import DeviceArray
from pyhough.kernels import libhough
from pyhough.kernels.libhough import LINE_BYTES, REPORT_BYTES, SELECT_THREADS
from pyhough.runtime.queue import Queue
from pyhough.runtime.run import Run

_HEADER = struct.Struct("3I4x")
assert (_HEADER.size, LINE.itemsize) == (REPORT_BYTES, LINE_BYTES)


class Header(NamedTuple):
    edges: int
    best_votes: int
    lines: int


def select(queue: Queue, peaks: DeviceArray, tally: DeviceArray, wanted: int) -> DeviceArray:
    selected = queue.scratch("selected", peaks.shape, np.uint64)
    grid = max(1, queue.device.multiprocessors // 2)
    libhough.select_peaks(
        queue, grid, SELECT_THREADS, peaks=peaks, tally=tally, wanted=wanted, selected=selected
    )
    return selected


def report_bytes(lines: int) -> int:
    return REPORT_BYTES + lines * LINE_BYTES


def read_header(run: Run, report: DeviceArray) -> Header:
    return Header(*_HEADER.unpack(run.read(report, REPORT_BYTES)))


def read_lines(run: Run, report: DeviceArray, count: int) -> Lines:
    return np.frombuffer(bytearray(run.read(report, report_bytes(count))[REPORT_BYTES:]), LINE)
