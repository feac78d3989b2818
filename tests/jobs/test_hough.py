"""The standard transform: kernels against the reference, and both against OpenCV."""

import io
from functools import partial

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import pyhough
from tests.helpers import assert_same_lines, laid_out, layouts, seeds, shapes

SAMPLES = {
    "standard": partial(pyhough.find_lines, method="standard"),
    "accumulator": lambda image, **k: pyhough.hough_accumulator(image, 2, 0.5, **k)[0],
}


def opencv(mask, rho, theta, threshold, **angles):
    lines = cv2.HoughLinesWithAccumulator(mask.astype(np.uint8), rho, theta, threshold, **angles)
    return np.empty((0, 3)) if lines is None else lines.reshape(-1, 3)


def table(lines):
    return np.stack([lines["rho"], lines["theta"], lines["votes"]], 1)


@given(
    seeds,
    shapes(70, 600),
    layouts,
    st.sampled_from([0.3, 1, 2, 3.7, 11]),
    st.sampled_from([np.pi / 180, np.pi / 7, 0.05, 0.3]),
    st.sampled_from([(0, np.pi), (0.3, 2), (-0.4, 0.4), (1, 1), (0, 6)]),
    st.sampled_from([None, 1, 17]),
)
def test_equals_opencv(rng, shape, layout, rho, theta, angles, max_lines):
    mask = rng.random(shape) < rng.choice([0.01, 0.1, 0.6])
    threshold = int(rng.integers(0, 3) + mask.sum() * rho / (2 * sum(shape)))
    options = {"min_theta": angles[0], "max_theta": angles[1]}
    want = opencv(mask, rho, theta, threshold, **options)[:max_lines]
    options |= {"rho": rho, "theta": theta, "threshold": threshold, "max_lines": max_lines}
    reference = pyhough.hough_lines(mask, device="cpu", **options)
    assert_array_equal(table(reference), want)
    assert_same_lines(pyhough.hough_lines(laid_out(mask, layout), **options), reference)


@given(seeds, shapes(20, 40), st.sampled_from([1, 29, 30, 31, 62, 180]), st.sampled_from([None, 3]))
def test_a_batch_of_small_masks_votes_in_bands(rng, shape, angles, max_lines):
    count = 2 * pyhough.Device().multiprocessors
    masks = rng.random((count, *shape)) < rng.choice([0, 0.02, 0.3], (count, 1, 1))
    theta = np.pi / angles
    with pyhough.debug.profile(io.StringIO()) as profile:
        found = pyhough.hough_lines(masks, 1, theta, 2, max_lines=max_lines, batch=True)
    assert "voteAndFindPeaks" in [span.name for span in profile.spans]
    for lines, mask in zip(found, masks, strict=True):
        assert_array_equal(table(lines), opencv(mask, 1, theta, 2)[:max_lines])


@pytest.mark.parametrize("rho", [0.05, 0.025, 0.012, 0.002], ids=["4", "2", "1", "windows"])
def test_fewer_rows_fit_in_shared_memory(rng, rho):
    mask = rng.random((40, 500)) < 0.1
    want = opencv(mask, rho, np.pi / 10, 2)
    assert len(want) > 0
    assert_array_equal(table(pyhough.hough_lines(mask, rho, np.pi / 10, 2)), want)


def test_a_cell_passes_65535_votes():
    mask = np.ones((8, 20000), np.uint8)
    found = pyhough.hough_lines(mask, 16, np.pi / 2, 1000, max_lines=1)
    assert_array_equal(table(found), opencv(mask, 16, np.pi / 2, 1000)[:1])
    assert found["votes"][0] == 160000


@pytest.mark.parametrize("max_lines", [None, 17000])
def test_more_lines_than_one_report_holds(rng, max_lines):
    mask = rng.random((150, 400)) < 0.02
    want = pyhough.hough_lines(mask, 0.5, 0.02, 0, max_lines=max_lines, device="cpu")
    assert len(want) > 16384
    assert_same_lines(pyhough.hough_lines(mask, 0.5, 0.02, 0, max_lines=max_lines), want)


@given(seeds, shapes(40, 70), layouts, st.sampled_from([0.5, 1, 9, 500]))
def test_accumulator(rng, shape, layout, rho):
    mask = rng.random(shape) < 0.2
    votes, thetas, rhos = pyhough.hough_accumulator(laid_out(mask, layout), rho, 0.2)
    assert_array_equal(votes, pyhough.hough_accumulator(mask, rho, 0.2, device="cpu")[0])
    assert votes.shape == (len(thetas), len(rhos))
    for found_rho, theta, count in opencv(mask, rho, 0.2, 1)[:5]:
        assert np.asarray(votes)[thetas == theta][:, rhos == found_rho] == count


def test_end_points_are_on_the_line_and_the_border(photo, device):
    mask = cv2.Canny(photo("camera.png"), 100, 200)[:300]
    lines = pyhough.hough_lines(mask, threshold=60, device=device)
    assert len(lines) > 10
    for x, y in ((lines["x0"], lines["y0"]), (lines["x1"], lines["y1"])):
        assert (
            abs(x * np.cos(lines["theta"]) + y * np.sin(lines["theta"]) - lines["rho"]).max() < 0.01
        )
        assert np.min([x, y, 511 - x, 299 - y], 0).max() < 0.01


def test_a_replayed_graph_reads_new_input(rng):
    for _ in range(4):
        mask = rng.random((50, 60)) < 0.2
        assert_array_equal(table(pyhough.hough_lines(mask, 1, 0.1, 14)), opencv(mask, 1, 0.1, 14))


def test_default_votes_are_a_share_of_the_best_cell(photo, device):
    image = photo("text.png")
    lines = pyhough.find_lines(
        image, method="standard", edge_threshold=0.05, max_lines=None, device=device
    )
    mask = pyhough.edges(image, 0.05, device="cpu")
    assert_array_equal(table(lines), opencv(mask, 1, np.pi / 180, lines["votes"][0] // 2))


@pytest.mark.gpu
def test_a_4k_call_holds_under_100_mb():
    pyhough.release_memory()
    before = pyhough.Device().memory_held()
    assert len(pyhough.hough_lines(np.eye(2160, 3840, dtype=np.uint8), threshold=2000)) == 1
    assert pyhough.Device().memory_held() - before < 100e6
