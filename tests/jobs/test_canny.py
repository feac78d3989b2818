"""Canny against OpenCV."""

import json
from functools import partial

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import pyhough
from tests.conftest import STANDIN
from tests.helpers import SCENE, ink, laid_out, layouts, paper, seeds, shapes

SAMPLES = {"canny": pyhough.canny}
GAINS = {3: 1, 5: 12, 7: 160, "scharr": 4}

cv2.ipp.setUseIPP(False)  # IPP breaks ties in its own way


def opencv(image, low, high, size=3, l2=False):
    if size != "scharr":
        return cv2.Canny(image, low, high, apertureSize=size, L2gradient=l2)
    both = (
        cv2.Scharr(image, cv2.CV_16S, x, 1 - x, borderType=cv2.BORDER_REPLICATE) for x in (1, 0)
    )
    return cv2.Canny(*both, low, high, L2gradient=l2)


@given(
    seeds,
    shapes(70, 150) | shapes(5, 1100),
    layouts,
    st.booleans(),
    st.sampled_from([3, 256]),
    st.sampled_from([(3, False)] * 4 + [(size, l2) for size in GAINS for l2 in (False, True)]),
)
def test_kernels_and_reference_equal_opencv(rng, shape, layout, colour, levels, form):
    """Three levels give ties everywhere, and a high threshold long chains of candidates."""
    size, l2 = form
    image = rng.integers(0, levels, (*shape, 3) if colour else shape, np.uint8)
    low, high = rng.uniform([0, 2], [1.5, 4]) * levels * GAINS[size]
    find, there = partial(pyhough.canny, size=size, l2=l2), laid_out(image, layout)
    want = opencv(image, low, high, size, l2)
    assert_array_equal(find(there, low, high), want)
    assert_array_equal(find(image, high, low, device="cpu"), want)
    assert_array_equal(find(there), find(image, device="cpu"))


def test_every_slope_near_a_sectors_border(rng):
    image = rng.integers(0, 256, (100, 470) if STANDIN else (3000, 4001), np.uint8)
    assert_array_equal(pyhough.canny(image, 0, 0), opencv(image, 0, 0))
    assert_array_equal(pyhough.canny(image, 0, 1100), opencv(image, 0, 1100))


@pytest.mark.parametrize("transposed", [False, True])
def test_one_strong_spot_keeps_a_winding_edge_on_replays(device, transposed):
    height, width = (140, 270) if STANDIN or device == "cpu" else (2000, 3001)
    image = np.full((height, width), 100, np.uint8)
    for turn, y in enumerate(range(10, height - 12, 12)):
        image[y : y + 6, 10:-10] = 120
        image[y : y + 12, np.s_[-16:-10] if turn % 2 else np.s_[10:16]] = 120
    weak = image.T.copy() if transposed else image.copy()
    image[10:16, 100:120] = np.linspace(120, 200, 20)
    image = image.T.copy() if transposed else image
    want = opencv(image, 40, 200)
    assert want[-40:, -40:].any()
    for _ in range(2):
        assert_array_equal(pyhough.canny(image, 40, 200, device=device), want)
        assert not pyhough.canny(weak, 40, 200, device=device).any()


@pytest.mark.parametrize("size", GAINS)
@pytest.mark.parametrize(("contrast", "noise"), [(1, 0), (1, 8), (0.1, 0.5)])
def test_chosen_thresholds_keep_an_edge_and_no_noise(size, contrast, noise):
    image = paper(contrast * ink((200, 300), 0, (150.2, 0)), noise)
    found = pyhough.canny(image, size=size, device="cpu") > 0
    assert found[:, 149:152].any(1).all() and found.sum() < 300


def test_one_threshold_gives_the_other(photo):
    find, want = (
        partial(pyhough.canny, photo("text.png"), device="cpu"),
        opencv(photo("text.png"), 40, 100),
    )
    assert_array_equal(find(40), want)
    assert_array_equal(find(high=100), want)
    assert not find(1e300, 1e301, l2=True).any()


def test_the_command_gives_thresholds_that_repeat_its_picture(cli):
    pyhough.write_image("a.png", SCENE)
    said = json.loads(cli("canny", "a.png", "--json", "--size", 5)[1])
    want = opencv(SCENE, said["low"], said["high"], 5)
    assert_array_equal(pyhough.read_image("a.canny.png"), want)
    assert said["edges"] == np.count_nonzero(want) > 0
    assert "no edge passes 5000; try a lower --high" in cli("canny", "a.png", "--low", 2000)[2]


@pytest.mark.parametrize(
    "bad", [{"low": -1}, {"high": np.nan}, {"size": 1}, {"size": 3.0}, {"size": "3"}]
)
def test_bad_arguments(bad):
    with pytest.raises(pyhough.InputError, match=f"^{next(iter(bad))} must"):
        pyhough.canny(SCENE, **bad)
