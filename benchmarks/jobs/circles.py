"""The benchmark's rows for pyhough/jobs/circles."""

from functools import partial

import cv2

import pyhough
from benchmarks import workloads
from benchmarks.rows import detector


def circles(name):
    gray = workloads.gray(workloads.DATA / name, "1080p")
    told = {"param1": 200, "param2": 30, "minRadius": 15, "maxRadius": 35}  # The coins' own radii.
    opencv = partial(cv2.HoughCircles, gray, cv2.HOUGH_GRADIENT, 1, 30, **told)
    return detector(pyhough.find_circles, gray, opencv, "circles")


def rows(path, folder):
    return {
        "find_circles 1080p coins": lambda: circles("coins.png"),
        "find_circles 1080p gravel": lambda: circles("gravel.png"),
    }
