"""What the standard and refined pipelines share: the tally, peak selection and the report."""

import struct

import numpy as np

from pyhough.core.records import LINE, Lines
from pyhough.driver.array import DeviceArray
from pyhough.driver.library import Export
from pyhough.runtime.run import Run

SELECT_PEAKS = Export(
    "libhough",
    "selectPeaks",
    "const u64* peaks, Tally* tally, u32 wanted, u64* selected",
)
TALLY_WORDS = 4 + 4096
REPORT_LINES = 16384
_HEADER = struct.Struct("4I")


def select(run: Run, peaks: DeviceArray, tally: DeviceArray, wanted: int) -> DeviceArray:
    selected = run.scratch("selected", peaks.shape, np.uint64)
    grid = max(1, run.device.multiprocessors // 2)
    run.launch(SELECT_PEAKS, grid, 1024, peaks, tally, wanted, selected)
    return selected


def report_mailbox(run: Run) -> DeviceArray:
    return run.mailbox("report", _HEADER.size + REPORT_LINES * LINE.itemsize)


def read_header(run: Run, report: DeviceArray) -> tuple[int, int, int]:
    """Wait, and return the edges, the best cell's votes and the count of lines."""
    run.wait()
    return _HEADER.unpack(run.read(report, _HEADER.size))[:3]


def read_lines(run: Run, report: DeviceArray, count: int) -> Lines:
    content = run.read(report, _HEADER.size + count * LINE.itemsize)
    return np.frombuffer(bytearray(content[_HEADER.size :]), LINE)
