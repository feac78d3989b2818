"""The benchmark's rows for pyhough/jobs/segments."""

from functools import partial

import cv2

import pyhough
from benchmarks import workloads
from benchmarks.rows import detector


def segments(gray):
    lsd = partial(cv2.createLineSegmentDetector().detect, gray)
    return detector(pyhough.find_segments, gray, lsd, "segments")


def rows(path, folder):
    return {"find_segments 1080p": lambda: segments(workloads.gray(path, "1080p"))}
