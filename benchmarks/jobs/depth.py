"""The benchmark's rows for pyhough/jobs/depth."""

from functools import partial

import cv2
import numpy as np

import pyhough
from benchmarks import peers, workloads
from benchmarks.rows import checked_filter

FOCAL, BASELINE, OFFSET = 2800, 0.16, 50
Q = np.array(
    [[1, 0, 0, -1920], [0, 1, 0, -1080], [0, 0, 0, FOCAL], [0, 0, 1 / BASELINE, OFFSET / BASELINE]]
)


def cupy_depth(disparity):
    formula = f"z = {FOCAL * BASELINE}f / (d + {OFFSET})"
    values = peers.cupy.asarray(disparity)
    return partial(
        peers.cupy.ElementwiseKernel("float32 d", "float32 z", formula), values, values.copy()
    )


def depth(path):
    disparity = workloads.gray(path, "4K").astype(np.float32)
    ours = partial(pyhough.depth, focal=FOCAL, baseline=BASELINE, offset=OFFSET)
    kept = np.empty_like(disparity)

    def opencv():
        return cv2.divide(FOCAL * BASELINE, cv2.add(disparity, OFFSET, kept), kept)

    return checked_filter(ours, disparity, opencv(), opencv, None, cupy_depth, False, rtol=1e-6)


def point_cloud(path):
    disparity = workloads.gray(path, "4K").astype(np.float32)
    ours = partial(pyhough.point_cloud, q=Q)
    opencv = peers.keeping(cv2.reprojectImageTo3D, disparity, Q, output="_3dImage")
    return checked_filter(ours, disparity, opencv(), opencv, None, None, False, rtol=1e-5)


def rows(path, folder):
    return {"depth 4K": partial(depth, path), "point_cloud 4K": partial(point_cloud, path)}
