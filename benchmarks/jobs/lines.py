"""The benchmark's rows for pyhough/jobs/lines."""

import cv2
import numpy as np

import pyhough
from benchmarks import peers, workloads
from benchmarks.rows import detector


def refined(rgb):
    gray = peers.keeping(cv2.cvtColor, rgb, cv2.COLOR_RGB2GRAY)
    edges = peers.keeping(cv2.Canny, gray(), 100, 200, output="edges")

    def opencv():
        gray()
        return cv2.HoughLines(edges(), 1, np.pi / 180, 500)

    return detector(pyhough.find_lines, rgb, opencv, "lines")


def tangle():
    """Draw 250 thin lines that cross the whole picture."""
    height, width = workloads.SIZES["1080p"]
    image, rng = np.full((height, width, 3), 220, np.uint8), np.random.default_rng(0)
    for number in range(250):
        a, b = rng.random(2)
        ends = [(0, a), (1, b)] if number % 2 else [(a, 0), (b, 1)]
        start, end = np.rint(np.multiply(ends, (16 * width, 16 * height))).astype(int)
        cv2.line(image, start, end, (50, 50, 50), 1, cv2.LINE_AA, 4)
    return image


def rows(path, folder):
    return {
        "find_lines 4K": lambda: refined(workloads.photo(path, "4K")),
        "find_lines 1080p tangle": lambda: refined(tangle()),
    }
