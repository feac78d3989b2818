"""The benchmark's rows for pyhough/jobs/distance."""

from functools import partial

import cv2
import numpy as np

import pyhough
from benchmarks import clocks, peers, workloads
from benchmarks.rows import batch, checked_filter


def distance(mask, ragged=False):
    background = (mask[:, ragged:] == 0).astype(np.uint8)
    opencv = partial(cv2.distanceTransform, background, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    others = opencv, peers.npp_distance, peers.cupy_distance
    return checked_filter(pyhough.distance_transform, mask, opencv(), *others, ragged, rtol=1e-5)


def tiles(stack):
    def opencv(mask):
        return cv2.distanceTransform(~mask, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)

    return batch(pyhough.distance_transform, stack, clocks.gpu, opencv)


def rows(path, folder):
    found = {
        "distance 4K": lambda: distance(workloads.mask(path, "4K")),
        "distance 4K ragged": lambda: distance(workloads.mask(path, "4K"), ragged=True),
        "distance 8192²": lambda: distance(workloads.mask(path, "8192²")),
        "distance tiles": lambda: tiles(workloads.tiles(path)),
    }
    for kind in ("sparse", "corner", "diagonal", "ring"):
        found[f"distance 4K {kind}"] = lambda k=kind: distance(workloads.sites(k, "4K"))
    return found
