"""Reports of records, which kernels leave in pinned memory."""

import struct
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyhough.core.records import Detection
from pyhough.driver.array import DeviceArray
from pyhough.runtime.lane import Lane

HEADER = struct.Struct("3I4x")
"""The kernels' Report: the edges, the best cell's votes and the count of records."""
# A batch shares this many records out among its reports. An image with more is done again alone.
_BATCH_RECORDS, _FEWEST_RECORDS = 1 << 19, 64


class Layout(NamedTuple):
    record: np.dtype[np.void]
    most_ranked: int
    """Ranking on the GPU is quadratic, so it stops here."""

    def size(self, images: int, wanted: int | None) -> int:
        share = min(max(_BATCH_RECORDS // images, _FEWEST_RECORDS), self.most_ranked)
        return HEADER.size + self.record.itemsize * min(wanted or share, share)

    def room(self, report_bytes: int) -> int:
        return (report_bytes - HEADER.size) // self.record.itemsize

    def read(self, report: memoryview, wanted: int | None) -> Detection | None:
        edges, best_votes, found = HEADER.unpack_from(report)
        count = wanted if wanted and wanted < found else found
        end = HEADER.size + count * self.record.itemsize
        if found > self.most_ranked or end > len(report):
            return None
        content = bytearray(report[HEADER.size : end])
        return Detection(np.frombuffer(content, self.record), edges, best_votes)

    def read_all(self, reports: NDArray[np.uint8], wanted: int | None) -> list[Detection | None]:
        """The same for a row of bytes for each image. The results share one array."""
        edges, best_votes, found = reports[:, :12].view(np.uint32).T.astype(np.int64)
        counts = np.minimum(found, wanted or found)
        fits = (found <= self.most_ranked) & (counts <= self.room(reports.shape[1]))
        end = HEADER.size + counts.max(where=fits, initial=0) * self.record.itemsize
        rows = reports[:, HEADER.size : end].copy().view(self.record)
        columns = (each.tolist() for each in (counts, edges, best_votes, fits))
        return [
            Detection(row[:count], edges, best) if fit else None
            for row, count, edges, best, fit in zip(rows, *columns, strict=True)
        ]


def sorted_on_host(run: Lane, keys: DeviceArray, records: DeviceArray, count: int) -> NDArray[Any]:
    """For more records than a report holds."""
    return run.download(records[:count])[np.argsort(run.download(keys[:count]))]
