"""The benchmark's rows for pyhough/jobs/pages."""

from functools import partial

import cv2

import pyhough
from benchmarks import clocks, peers, workloads
from benchmarks.rows import Row, checked_filter, pinned, upload


def skew(page):
    there, found = upload(page), pyhough.page_skew(page, device="cpu")
    assert pyhough.page_skew(there) == found and abs(found - 2.3) < 0.05
    calls = [partial(pyhough.page_skew, each) for each in (there, page, pinned(page))]
    return Row(clocks.wall, *calls[:2], on_pinned=calls[2])


def turn(page):
    height, width = page.shape
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), -2.3, 1)
    opencv = peers.keeping(cv2.warpAffine, page, matrix, (width, height), flags=cv2.INTER_CUBIC)
    ours = partial(pyhough.deskew, angle=2.3)
    npp = partial(peers.npp_warp, matrix)
    return checked_filter(ours, page, ours(page, device="cpu"), opencv, npp, None, ragged=False)


def rows(path, folder):
    return {
        "page_skew A4": lambda: skew(workloads.page()),
        "deskew A4, angle given": lambda: turn(workloads.page()),
    }
