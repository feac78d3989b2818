"""Depths and points: kernels against the reference, and the reference against OpenCV."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import pyhough
from tests.helpers import laid_out, layouts, seeds, shapes

Q = np.array([[1, 0, 0, -20.5], [0, 1, 0, -15], [0, 0, 0, 935], [0, 0, 1 / 0.16, 50 / 0.16]])
SAMPLES = {
    "depth": lambda image, **k: pyhough.depth(image[..., 0], 935, 0.16, offset=50, **k),
    "points": lambda image, **k: pyhough.point_cloud(image[..., 0], Q, **k),
}


@given(rng=seeds, shape=shapes(20, 150), layout=layouts, kind=st.sampled_from("fdeBHhi"))
def test_kernels_equal_the_reference(rng, shape, layout, kind):
    disparity = rng.uniform(-20 * (kind not in "BH"), 200, shape).astype(kind)
    if kind in "fde":
        disparity[rng.random(shape) < 0.2] = rng.choice([np.nan, np.inf, -3, -0.0])
    q = Q + rng.normal(0, 0.1, (4, 4))
    for compute in (
        lambda values, **k: pyhough.depth(values, 700.5, 0.3, offset=3, **k),
        lambda values, **k: pyhough.point_cloud(values, q, **k),
    ):
        want, there = compute(disparity, device="cpu"), laid_out(disparity, layout)
        for _ in range(3):
            assert_array_equal(compute(there), want)


def test_points_are_opencvs_and_their_z_is_the_depth(rng, device):
    disparity = rng.uniform(1, 60, (30, 41)).astype(np.float32)
    points = pyhough.point_cloud(disparity, Q, device=device)
    assert_allclose(points, cv2.reprojectImageTo3D(disparity, Q), rtol=1e-6)
    found = pyhough.depth(disparity, 935, 0.16, offset=50, device=device)
    assert_allclose(found, points[..., 2], rtol=1e-6)


def test_far_unknown_and_impossible_depths(device):
    found = pyhough.depth([[0, -0.0, np.nan, -1, 4]], 800, 0.1, device=device)
    assert_array_equal(found, [[np.inf, np.inf, np.nan, np.nan, 20]])


def test_each_call_has_its_own_q():
    disparity = pyhough.DeviceArray.from_host(np.full((3, 5), 7, np.float32))
    for scale in (1, 1, 1, 2, 2, 1):
        found = pyhough.point_cloud(disparity, np.diag([1, 1, scale, 1]))
        assert (found.numpy()[..., 2] == 7 * scale).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pyhough.depth([[1]], 0, 1), "focal"),
        (lambda: pyhough.depth([[1]], 1, -1), "baseline"),
        (lambda: pyhough.depth([[1]], 1, 1, offset=np.nan), "offset"),
        (lambda: pyhough.depth(np.ones((4, 4, 3)), 1, 1), "one value for each pixel"),
        (lambda: pyhough.depth(np.ones((5, 6, 7)), 1, 1), "batch"),
        (lambda: pyhough.point_cloud([[1]], np.eye(3)), "4x4"),
        (lambda: pyhough.point_cloud([[1]], Q * np.nan), "NaN"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(pyhough.InputError, match=message):
        call()
