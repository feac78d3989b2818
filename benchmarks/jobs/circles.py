"""The benchmark's rows for pyhough/jobs/circles."""

from functools import partial

import cv2

import pyhough
from benchmarks import workloads
from benchmarks.rows import detector


def opencv(gray):
    """`HOUGH_GRADIENT_ALT`, at the setting that did best on labelled photos."""
    found = cv2.HoughCircles(gray, cv2.HOUGH_GRADIENT_ALT, 1.5, 10, param1=300, param2=0.9)
    return [] if found is None else found[0]


def circles(name):
    gray = workloads.gray(workloads.DATA / name, "1080p")
    return detector(pyhough.find_circles, gray, partial(opencv, gray), "circles")


def rows(path, folder):
    return {
        "find_circles 1080p coins": lambda: circles("coins.png"),
        "find_circles 1080p gravel": lambda: circles("gravel.png"),
    }
