"""The benchmark's rows for pyhough/jobs/filters."""

from functools import partial

import cv2

import pyhough
from benchmarks import peers, workloads
from benchmarks.rows import checked_filter


def gray(rgb, ragged=False):
    opencv = partial(cv2.cvtColor, rgb[:, ragged:], cv2.COLOR_RGB2GRAY)
    return checked_filter(
        pyhough.gray, rgb, opencv(), opencv, peers.npp_gray, peers.cupy_gray, ragged
    )


def sobel(image, ragged=False):
    def opencv():
        gx, gy = (
            cv2.Sobel(image[:, ragged:], cv2.CV_32F, *order, borderType=cv2.BORDER_REPLICATE)
            for order in ((1, 0), (0, 1))
        )
        return cv2.convertScaleAbs(cv2.magnitude(gx, gy), alpha=0.25, beta=1e-4)

    return checked_filter(
        pyhough.sobel, image, opencv(), opencv, peers.npp_sobel, peers.cupy_sobel, ragged
    )


def rows(path, folder):
    return {
        "gray 8192²": lambda: gray(workloads.photo(path, "8192²")),
        "gray 8192² ragged": lambda: gray(workloads.photo(path, "8192²"), ragged=True),
        "sobel 8192²": lambda: sobel(workloads.gray(path, "8192²")),
        "sobel 8192² ragged": lambda: sobel(workloads.gray(path, "8192²"), ragged=True),
    }
