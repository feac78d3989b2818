"""Reports of records, which kernels leave in pinned memory."""

import struct
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyhough.jobs.records import Detection
from pyhough.kernels.common import REPORT

HEADER = struct.Struct("".join(REPORT[name].char for name in REPORT.names or ()))
"""The kernels' Report, which this reads faster than NumPy would."""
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

    def read(self, content: memoryview, images: int, wanted: int | None) -> list[Detection | None]:
        """Return each image's records, or None where its report could not hold them."""
        if images > 1:
            return self._read_all(np.asarray(content).reshape(images, -1), wanted)
        edges, best_votes, found, _ = HEADER.unpack_from(content)
        count = wanted if wanted and wanted < found else found
        end = HEADER.size + count * self.record.itemsize
        if found > self.most_ranked or end > len(content):
            return [None]
        records = np.frombuffer(bytearray(content[HEADER.size : end]), self.record)
        return [Detection(records, edges, best_votes)]

    def _read_all(self, reports: NDArray[np.uint8], wanted: int | None) -> list[Detection | None]:
        """Read a whole batch's reports at once, where a loop would take longer than the GPU did."""
        headers = reports[:, : HEADER.size].view(REPORT)[:, 0]
        edges, best_votes, found = headers["edges"], headers["best_votes"], headers["count"]
        found = found.astype(np.int64)
        counts = np.minimum(found, wanted or found)
        fits = (found <= self.most_ranked) & (counts <= self.room(reports.shape[1]))
        end = HEADER.size + counts.max(where=fits, initial=0) * self.record.itemsize
        rows = reports[:, HEADER.size : end].copy().view(self.record)
        columns = (each.tolist() for each in (counts, edges, best_votes, fits))
        return [
            Detection(row[:count], edges, best) if fit else None
            for row, count, edges, best, fit in zip(rows, *columns, strict=True)
        ]
