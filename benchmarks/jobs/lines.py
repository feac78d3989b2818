"""The benchmark's rows for pyhough/jobs/lines."""

from functools import partial

import cv2
import numpy as np
from numpy.testing import assert_allclose

import pyhough
from benchmarks import clocks, workloads
from benchmarks.rows import Row, pinned, upload


def refined(rgb):
    there, want = upload(rgb), pyhough.find_lines(rgb, device="cpu")
    assert_allclose(pyhough.find_lines(there).tolist(), want.tolist(), atol=1e-2)

    def opencv():
        edges = cv2.Canny(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), 100, 200)
        return cv2.HoughLines(edges, 1, np.pi / 180, 500)

    on_device, on_host = partial(pyhough.find_lines, there), partial(pyhough.find_lines, rgb)
    on_pinned, remark = partial(pyhough.find_lines, pinned(rgb)), f"{len(want)} lines"
    return Row(clocks.wall, on_device, on_host, opencv, remark=remark, on_pinned=on_pinned)


def rows(path, folder):
    return {"find_lines 4K": lambda: refined(workloads.photo(path, "4K"))}
