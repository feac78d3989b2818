"""The benchmark's rows for pyhough/jobs/hough."""

import time
from functools import partial

import cv2
import numpy as np
from numpy.testing import assert_array_equal

import pyhough
from benchmarks import clocks, peers, workloads
from benchmarks.rows import Row, batch, pinned, upload


def hough(mask, rho, theta, threshold, most=None):
    find = partial(pyhough.hough_lines, rho=rho, theta=theta, threshold=threshold, max_lines=most)
    start = time.perf_counter()
    want = cv2.HoughLinesWithAccumulator(mask, rho, theta, threshold)
    taken, there = time.perf_counter() - start, upload(mask)
    want = np.empty((0, 3)) if want is None else want.reshape(-1, 3)[:most]
    for _ in range(3):  # the third is a graph's replay
        found = find(there)
        assert_array_equal(np.stack([found["rho"], found["theta"], found["votes"]], 1), want)
    return Row(
        clocks.wall,
        partial(find, there),
        partial(find, mask),
        taken if taken > 1 else partial(cv2.HoughLines, mask, rho, theta, threshold),
        partial(peers.npp_hough, there, threshold) if most is None else None,
        remark=f"{np.count_nonzero(mask):,} edges, {len(found):,} lines",
        on_pinned=partial(find, pinned(mask)),
    )


def tiles(stack):
    find = partial(pyhough.hough_lines, threshold=60, max_lines=50)
    return batch(find, stack, clocks.wall, lambda mask: cv2.HoughLines(mask, 1, np.pi / 180, 60))


def rows(path, folder):
    mask, degree = partial(workloads.mask, path), np.pi / 180
    return {
        "hough_lines 1080p": lambda: hough(mask("1080p"), 1, degree, 250),
        "hough_lines 4K": lambda: hough(mask("4K"), 1, degree, 500),
        "hough_lines 8192²": lambda: hough(mask("8192²"), 1, degree, 1200),
        "hough_lines 4K fine": lambda: hough(mask("4K"), 2, 0.001, 500, 4096),
        "hough_lines tiles": lambda: tiles(workloads.tiles(path)),
    }
