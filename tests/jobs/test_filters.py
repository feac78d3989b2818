"""Gray and Sobel against OpenCV."""

from functools import partial

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import pyhough
from tests.helpers import laid_out, layouts, seeds, shapes

SAMPLES = {
    "gray": pyhough.gray,
    "sobel": pyhough.sobel,
    "stretched": partial(pyhough.sobel, value_range="auto"),
}


def gradients(gray):
    orders = (1, 0), (0, 1)
    return [cv2.Sobel(gray, cv2.CV_64F, *o, borderType=cv2.BORDER_REPLICATE) for o in orders]


def inner(values):
    return np.pad(values[1:-1, 1:-1], 1)[: len(values), : values.shape[1]]


@given(seeds, shapes(40, 1100), layouts, st.booleans(), st.sampled_from([8, 256]))
def test_filters(rng, shape, layout, colour, levels):
    image = rng.integers(0, levels, (*shape, 3) if colour else shape, np.uint8)
    gray = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) if colour else image
    gx, gy = gradients(gray)
    classic = np.clip(sum(gradients((image.sum(2) // 3).astype("u1") if colour else image)), 0, 255)
    for source, device in ((laid_out(image, layout), 0), (image, "cpu")):
        assert_array_equal(pyhough.gray(source, device=device), gray)
        assert_array_equal(pyhough.sobel_gradients(source, device=device), (gx, gy))
        magnitude = np.minimum(255, np.floor(np.hypot(gx, gy) / 4 + 0.5))
        assert_array_equal(pyhough.sobel(source, device=device), magnitude)
        found = pyhough.sobel(source, mode="classic", device=device)
        assert_array_equal(found, inner(classic * (classic > 60)))
        mask = inner(255 * (abs(gx) + abs(gy) > 510))
        assert_array_equal(pyhough.edges(source, 0.25, device=device), mask)


@given(
    seeds,
    shapes(30, 250) | shapes(4, 4),
    layouts,
    st.booleans(),
    st.sampled_from([1, 3, 5, 7, "scharr"]),
    st.sampled_from([("replicate", cv2.BORDER_REPLICATE), ("reflect", cv2.BORDER_DEFAULT)]),
)
def test_sizes_and_borders(rng, shape, layout, colour, size, border):
    image = rng.choice(np.uint8([0, 255, 7]), (*shape, 3) if colour else shape)
    gray = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) if colour else image
    ksize = -1 if size == "scharr" else size
    want = [
        cv2.Sobel(gray, cv2.CV_64F, x, 1 - x, ksize=ksize, borderType=border[1]) for x in (1, 0)
    ]
    for source, device in ((laid_out(image, layout), 0), (image, "cpu")):
        found = pyhough.sobel_gradients(source, size=size, border=border[0], device=device)
        assert_array_equal(found, want)
        assert found[0].dtype == found[1].dtype == (np.int32 if size == 7 else np.int16)


def test_magnitude_rounds_right_near_every_tie(rng):
    image = rng.integers(0, 256, (700, 1500), np.uint8) >> rng.integers(0, 4, (700, 1), np.uint8)
    want = np.minimum(255, np.floor(np.hypot(*gradients(image)) / 4 + 0.5))
    assert_array_equal(pyhough.sobel(image), want)


def test_gray_weights(rng, device):
    rgb = rng.integers(0, 256, (500, 999, 3), np.uint8)
    rgb[0, 0] = 255
    bt709 = np.floor(rgb @ [0.2126, 0.7152, 0.0722] + 0.5 + 1e-9)
    assert_array_equal(pyhough.gray(rgb, weights="bt709", device=device), bt709)
    assert_array_equal(pyhough.gray(rgb, weights="mean", device=device), rgb.sum(2) // 3)


@pytest.mark.parametrize(
    ("values", "dtype", "want"),
    [
        ([0, 128, 129, 385, 386, 65535], "u2", [0, 0, 1, 1, 2, 255]),
        ([0, 129, 65535], ">u2", [0, 1, 255]),
        ([False, True], "?", [0, 255]),
        ([0, 7, 255], "i8", [0, 7, 255]),
        *(([-1, -0.6, 0, 1, np.inf], f, [0, 51, 128, 255, 255]) for f in ("f2", "f4", "f8")),
        ([(0, 0, 0, 0), (0, 0, 0, 128), (9, 9, 9, 255)], "u1", [255, 127, 9]),
        ([(0, 0, 0, 0.2)], "f4", [204]),
    ],
)
def test_pixel_types(values, dtype, want, device):
    assert pyhough.gray(np.array([values], dtype), device=device).tolist() == [want]
