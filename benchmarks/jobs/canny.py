"""The benchmark's rows for Canny."""

from functools import partial

import cv2
import numpy as np

import pyhough
from benchmarks import peers, workloads
from benchmarks.rows import checked_filter


def noise():
    return np.random.default_rng(0).integers(0, 256, workloads.SIZES["4K"], np.uint8)


def winding(transposed):
    """Return one faint band that winds over the whole picture, with a single strong spot."""
    image = np.full(workloads.SIZES["4K"][:: -1 if transposed else 1], 100, np.uint8)
    for turn, y in enumerate(range(10, len(image) - 12, 12)):
        image[y : y + 6, 10:-10] = 120
        image[y : y + 12, np.s_[-16:-10] if turn % 2 else np.s_[10:16]] = 120
    image[10:16, 300:320] = np.linspace(120, 200, 20)
    return image.T.copy() if transposed else image


def canny(image, thresholds=(50, 150), size=3, l2=False, with_npp=True):
    ours = partial(
        pyhough.canny, size=size, l2=l2, **dict(zip(("low", "high"), thresholds, strict=False))
    )
    options = {"output": "edges", "apertureSize": size, "L2gradient": l2}
    opencv = peers.keeping(cv2.Canny, image, *thresholds, **options) if thresholds else None
    uses_ipp = cv2.ipp.useIPP()
    cv2.ipp.setUseIPP(False)  # for the check alone: it breaks ties in its own way
    want = opencv() if opencv else ours(image, device="cpu")
    cv2.ipp.setUseIPP(uses_ipp)
    npp = peers.npp_canny if with_npp and (thresholds, size, l2) == ((50, 150), 3, False) else None
    row = checked_filter(ours, image, want, opencv, npp, None, ragged=False)
    return row._replace(remark=f"{np.count_nonzero(want):,} edges")


def rows(path, folder):
    return {
        "canny 4K": lambda: canny(workloads.gray(path, "4K")),
        "canny 8192²": lambda: canny(workloads.gray(path, "8192²")),
        "canny 4K colour": lambda: canny(workloads.photo(path, "4K"), with_npp=False),
        "canny 4K noise": lambda: canny(noise()),
        "canny 4K winding across": lambda: canny(winding(False)),
        "canny 4K winding down": lambda: canny(winding(True)),
        "canny 4K automatic": lambda: canny(workloads.gray(path, "4K"), ()),
        "canny 4K size 5, L2": lambda: canny(workloads.gray(path, "4K"), (600, 1800), 5, True),
    }
