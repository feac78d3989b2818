"""Stereo: kernels against the reference, and the reference against ground truth."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import pyhough
from tests.helpers import laid_out, layouts, seeds, shapes

SAMPLES = {
    "stereo": lambda image, **k: pyhough.stereo(
        image[..., 2:, :], image[..., :-2, :], 5, iterations=[1, 2], check=True, **k
    ),
    "stereo_float": lambda image, **k: pyhough.stereo(
        image, image, 3, iterations=[1, 1], precision="float16", **k
    ),
}


def pair(rng, shape, shift=3):
    scene = rng.integers(0, 60, (shape[0], shape[1] + shift))
    left, right = scene[:, : shape[1]], scene[:, shift:] + rng.integers(0, 25, shape)
    return left.astype(np.uint8), right.astype(np.uint8)


options = st.fixed_dictionaries(
    {"preset": st.sampled_from(["classic", "accurate", "fast"]), "subpixel": st.booleans()},
    optional={
        "check": st.just(True),
        "iterations": st.lists(st.integers(1, 3), min_size=1, max_size=5),
        "sigma": st.sampled_from([0.4, 1.5]),
        "data_cap": st.sampled_from([0, 40]),
        "smooth_cap": st.sampled_from([0, 0.7, 2, 4.5]),
        "min_disparity": st.integers(-20, 9),
        "return_confidence": st.just(True),
    },
)


@pytest.mark.filterwarnings("ignore:the range")
@pytest.mark.parametrize("precision", ["uint8", "float16", "float32"])
@given(rng=seeds, shape=shapes(22, 60), labels=st.integers(2, 70), layout=layouts, options=options)
def test_kernels_equal_the_reference(precision, rng, shape, labels, layout, options):
    left, right = pair(rng, shape)
    want = pyhough.stereo(left, right, labels, precision=precision, device="cpu", **options)
    found = pyhough.stereo(laid_out(left, layout), right, labels, precision=precision, **options)
    assert_array_equal(found, want)


@pytest.mark.parametrize(
    ("labels", "options"),
    [
        (130, {"preset": "classic"}),
        (256, {"preset": "classic"}),
        (512, {}),
        (48, {}),  # the last label ends a lane, and idle lanes follow it
        (95, {"preset": "fast"}),
        (300, {"weight": 1, "smooth_cap": 255}),
        (70, {"weight": 1 / 255, "smooth_cap": 1}),
        (512, {"precision": "float16"}),
    ],
)
def test_many_labels(rng, labels, options):
    left, right = pair(rng, (6, labels + 30), shift=labels - 5)
    options |= {"iterations": 2, "subpixel": True}
    want = pyhough.stereo(left, right, labels, device="cpu", **options)
    assert_array_equal(pyhough.stereo(left, right, labels, **options), want)


def test_the_largest_costs_that_uint8_takes(rng):
    left = rng.integers(0, 2, (40, 70), np.uint8) * 255
    options = {"preset": "classic", "data_cap": 248, "smooth_cap": 25.5, "iterations": 2}
    want = pyhough.stereo(left, 255 - left, 21, device="cpu", **options)
    assert_array_equal(pyhough.stereo(left, 255 - left, 21, **options), want)


@pytest.mark.parametrize(("preset", "most_bad"), [("accurate", 0.17), ("classic", 0.28)])
def test_ground_truth(photo, preset, most_bad):
    left, right, truth = (photo(f"motorcycle_{n}.png")[170:330] for n in ("left", "right", "truth"))
    found = pyhough.stereo(left, right, 64, preset=preset, device="cpu")
    assert np.mean(abs(found - truth / 256)[truth > 0] > 1) < most_bad


def test_subpixel_is_closer_and_the_check_marks_occlusions(photo):
    left, right, truth = (photo(f"motorcycle_{n}.png")[200:260] for n in ("left", "right", "truth"))
    whole = pyhough.stereo(left, right, 64)
    fine = pyhough.stereo(left, right, 64, subpixel=True, check=True)
    error, fine_error, kept = abs(whole - truth / 256), abs(fine - truth / 256), ~np.isnan(fine)
    good = kept & (error < 1)
    assert fine_error[good].mean() < error[good].mean()
    assert np.mean(error[~kept & (truth > 0)] > 1) > 3 * np.mean(error[kept & (truth > 0)] > 1)


@pytest.mark.parametrize(
    ("options", "fitting"),
    [
        ({"smooth_cap": 7}, "float16"),
        ({"weight": 0.3}, "float16"),
        ({"levels": 7}, "float16"),
        ({"data_cap": 2.5}, "float16"),
        ({"weight": 50}, "float32"),
        ({"weight": 50, "precision": "float16"}, "float32"),
    ],
)
def test_overflow_is_refused_with_a_precision_that_fits(options, fitting):
    image = np.zeros((200, 200), np.uint8)
    with pytest.raises(pyhough.InputError, match=f"'{fitting}' fits"):
        pyhough.stereo(image, image, 16, **options)


def test_a_job_too_large_says_how_much_it_needs():
    tiny = pyhough.DeviceArray(1)
    image = tiny.restrided(tiny.pointer, (8192, 16384), (0, 0))
    with pytest.raises(pyhough.CudaError, match=r"512 disparities needs 2\d\d\.\d GB"):
        pyhough.stereo(image, image, 512, preset="classic")


@pytest.mark.parametrize("options", [{"check": True}, {"iterations": [2, 1, 2]}, {"sigma": 1}])
def test_replays_follow_their_input(rng, options):
    """These launch kernels that may not start early among kernels that may."""
    for _ in range(4):
        left, right = pair(rng, (11, 60))
        want = pyhough.stereo(left, right, 16, device="cpu", **options)
        assert_array_equal(pyhough.stereo(left, right, 16, **options), want)
