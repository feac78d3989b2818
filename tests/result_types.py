"""mypy checks this file: each call has the type that a caller would expect."""

from typing import assert_type

import numpy as np
from numpy.typing import NDArray

import pyhough
from pyhough import DeviceArray


def results(host: NDArray[np.uint8], there: DeviceArray) -> None:
    assert_type(pyhough.sobel(host), NDArray[np.uint8])
    assert_type(pyhough.sobel(there, mode="classic"), DeviceArray)
    assert_type(pyhough.sobel(there, device="cpu"), NDArray[np.uint8])
    assert_type(pyhough.edges(host, 0.1, out=there), DeviceArray)
    assert_type(pyhough.sobel_gradients(there), tuple[DeviceArray, DeviceArray])
    assert_type(pyhough.distance_transform(there), DeviceArray)
    assert_type(pyhough.distance_transform(host, return_indices=True)[1], NDArray[np.int32])
    assert_type(pyhough.hough_accumulator(host)[0], NDArray[np.int32])
    assert_type(pyhough.stereo(host, there, 8, check=True), DeviceArray)
    assert_type(pyhough.stereo(host, host, 8), NDArray[np.float32])
    assert_type(pyhough.stereo(host, host, return_confidence=True)[1], NDArray[np.uint8])
    assert_type(pyhough.depth(there, 800, 0.1), DeviceArray)
    assert_type(pyhough.point_cloud(host, np.eye(4)), NDArray[np.float32])
    assert_type(pyhough.count_nonzero(there), int)
    assert_type(pyhough.count_nonzero(there, batch=True), NDArray[np.int64])
    assert_type(pyhough.find_lines(host, max_lines=3), NDArray[np.void])
    assert_type(pyhough.hough_lines(there, batch=True), list[NDArray[np.void]])
    assert_type(pyhough.canny(there, 50, 150), DeviceArray)
    assert_type(pyhough.find_segments(host), NDArray[np.void])
    assert_type(pyhough.find_circles(there, batch=True), list[NDArray[np.void]])
    assert_type(pyhough.page_skew(host, max_angle=5), float)
    assert_type(pyhough.deskew(there, 2.5), DeviceArray)
    assert_type(pyhough.distance_transform(there, volume=True, signed=True), DeviceArray)
