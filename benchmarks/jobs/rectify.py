"""The benchmark's row for rectification."""

from functools import partial

import cv2
import numpy as np
from numpy.testing import assert_array_equal

import pyhough
from benchmarks import clocks, peers, workloads
from benchmarks.rows import Row, upload


def rectify(path):
    """Both colour views of a rig with barrel distortion. The peers have their maps ready."""
    left = workloads.photo(path, "1080p")
    right, size = left[::-1].copy(), left.shape[1::-1]
    k, lens = np.array([[1400, 0, 965], [0, 1400, 533], [0, 0, 1.0]]), np.r_[-0.25, 0.08, 0, 0, 0]
    turn, shift = cv2.Rodrigues(np.r_[0.01, 0.03, -0.02])[0], np.c_[[-0.12, 0.003, 0.004]]
    r1, r2, p1, p2, *_ = cv2.stereoRectify(k, lens, k, lens, size, turn, shift)
    rig = pyhough.read_rig(
        {"K1": k, "K2": k, "D1": lens, "D2": lens, "R1": r1, "R2": r2, "P1": p1, "P2": p2}
    )
    maps, float_maps = (
        [cv2.initUndistortRectifyMap(k, lens, *each, size, kind) for each in ((r1, p1), (r2, p2))]
        for kind in (cv2.CV_16SC2, cv2.CV_32FC1)
    )
    kept = np.empty_like(left)

    def opencv():
        for view, each in zip((left, right), maps, strict=True):
            cv2.remap(view, *each, cv2.INTER_LINEAR, dst=kept)

    ours, there = partial(rig.rectify, raw=True), (upload(left), upload(right))
    out = ours(*there)
    assert_array_equal([view.numpy() for view in out], ours(left, right, device="cpu"))
    calls = partial(ours, *there, out=out), partial(ours, left, right), opencv
    return Row(clocks.gpu, *calls, partial(peers.npp_remap, there, float_maps))


def rows(path, folder):
    return {"rectify 1080p, both views": partial(rectify, path)}
