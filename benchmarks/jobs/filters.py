"""The benchmark's rows for gray and Sobel."""

from functools import partial

import cv2
import numpy as np
from numpy.testing import assert_array_equal

import pyhough
from benchmarks import clocks, peers, workloads
from benchmarks.rows import Row, checked_filter, upload


def gray(rgb, ragged=False):
    opencv = peers.keeping(cv2.cvtColor, rgb[:, ragged:], cv2.COLOR_RGB2GRAY)
    return checked_filter(
        pyhough.gray, rgb, opencv(), opencv, peers.npp_gray, peers.cupy_gray, ragged
    )


def sobel(image, ragged=False):
    derive = partial(peers.keeping, cv2.Sobel, image[:, ragged:], borderType=cv2.BORDER_REPLICATE)
    gx, gy = derive(cv2.CV_32F, 1, 0), derive(cv2.CV_32F, 0, 1)
    magnitude = peers.keeping(cv2.magnitude, gx(), gy(), output="magnitude")
    scaled = peers.keeping(cv2.convertScaleAbs, magnitude(), alpha=0.25, beta=1e-4)

    def opencv():
        gx(), gy(), magnitude()
        return scaled()

    return checked_filter(
        pyhough.sobel, image, opencv(), opencv, peers.npp_sobel, peers.cupy_sobel, ragged
    )


def gradients(image, size):
    calls = [peers.keeping(cv2.Sobel, image, cv2.CV_16S, x, 1 - x, ksize=size) for x in (1, 0)]

    def opencv():
        return [call() for call in calls]

    ours = partial(pyhough.sobel_gradients, size=size, border="reflect")
    there = upload(image)
    out = ours(there)
    assert_array_equal(out, opencv())
    return Row(clocks.gpu, partial(ours, there, out=out), partial(ours, image), opencv)


def deep_sobel(image, dtype, mode="magnitude", with_holes=False):
    """Measured values on a pedestal, whose range is guessed unless the mode is exact."""
    deep = image.astype(dtype) * 2 + 20_000
    if with_holes:
        deep[image > 200] = np.nan
    ours, there = partial(pyhough.sobel, mode=mode), upload(deep)
    out = ours(there)
    assert_array_equal(out, ours(deep, device="cpu"))
    return Row(clocks.gpu, partial(ours, there, out=out), partial(ours, deep))


def small_call(image):
    """Time a call that makes a new result and waits for it. The peer is CuPy's `image + 1`."""
    there = upload(image)
    assert_array_equal(pyhough.sobel(there), pyhough.sobel(image, device="cpu"))
    return Row(
        clocks.wall,
        lambda: (pyhough.sobel(there), there.device.synchronize()),
        partial(pyhough.sobel, image),
        sobel(image).opencv,
        cupy=partial(peers.cupy_add_one, there),
    )


def rows(path, folder):
    return {
        "gray 4K": lambda: gray(workloads.photo(path, "4K")),
        "gray 8192²": lambda: gray(workloads.photo(path, "8192²")),
        "gray 8192² ragged": lambda: gray(workloads.photo(path, "8192²"), ragged=True),
        "sobel 600×400": lambda: small_call(workloads.gray(path, "4K")[:400, :600].copy()),
        "sobel 4K": lambda: sobel(workloads.gray(path, "4K")),
        "sobel 8192²": lambda: sobel(workloads.gray(path, "8192²")),
        "sobel 8192² ragged": lambda: sobel(workloads.gray(path, "8192²"), ragged=True),
        "sobel 4K uint16": lambda: deep_sobel(workloads.gray(path, "4K"), "u2"),
        "sobel 4K uint16 exact": lambda: deep_sobel(workloads.gray(path, "4K"), "u2", "exact"),
        "sobel 4K float32": lambda: deep_sobel(workloads.gray(path, "4K"), "f4"),
        "sobel 4K with NaN": lambda: deep_sobel(workloads.gray(path, "4K"), "f4", with_holes=True),
        "sobel_gradients 4K size 5": lambda: gradients(workloads.gray(path, "4K"), 5),
    }
