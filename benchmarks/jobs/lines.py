"""The benchmark's rows for pyhough/jobs/lines."""

import cv2
import numpy as np

import pyhough
from benchmarks import workloads
from benchmarks.rows import detector


def refined(rgb):
    def opencv():
        edges = cv2.Canny(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), 100, 200)
        return cv2.HoughLines(edges, 1, np.pi / 180, 500)

    return detector(pyhough.find_lines, rgb, opencv, "lines")


def rows(path, folder):
    return {"find_lines 4K": lambda: refined(workloads.photo(path, "4K"))}
