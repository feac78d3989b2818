"""Stereo: kernels against the reference, and the reference against ground truth."""

import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import ndimage

import pyhough
from pyhough.jobs.stereo import plan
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


@pytest.mark.parametrize("iterations", [[1, 1], [2, 4, 3], [5, 1, 1], [6, 2, 2, 2]])
@pytest.mark.parametrize("height", [99, 129, 146])
def test_bands_give_the_labels_of_the_whole_picture(monkeypatch, iterations, height):
    monkeypatch.setattr(plan, "BAND_PIXELS", 1)
    assert len(plan.finest_bands(height, 23, iterations[0])) > 2
    left, right = pair(np.random.default_rng(height), (height, 23))
    options = {"iterations": iterations, "subpixel": True, "return_confidence": True}
    assert_array_equal(
        pyhough.stereo(left, right, 40, **options),
        pyhough.stereo(left, right, 40, device="cpu", **options),
    )


@pytest.mark.parametrize(
    ("labels", "options"),
    [
        (130, {"preset": "classic"}),
        (256, {"preset": "classic"}),
        (512, {}),
        (48, {}),  # the last label ends a lane, and idle lanes follow it
        (95, {"preset": "fast"}),
        (270, {"weight": 1, "smooth_cap": 255, "preset": "fast"}),
        (300, {"weight": 1, "smooth_cap": 255, "preset": "classic"}),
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


@pytest.mark.parametrize(
    ("preset", "most_bad"), [("accurate", 0.11), ("fast", 0.155), ("classic", 0.28)]
)
def test_ground_truth(photo, preset, most_bad):
    left, right, truth = (photo(f"motorcycle_{n}.png")[170:330] for n in ("left", "right", "truth"))
    found = pyhough.stereo(left, right, 64, preset=preset, device="cpu")
    assert np.mean(abs(found - truth / 256)[truth > 0] > 1) < most_bad


def test_subpixel_is_closer_and_the_check_marks_occlusions(photo):
    left, right, truth = (photo(f"motorcycle_{n}.png")[200:260] for n in ("left", "right", "truth"))
    whole = pyhough.stereo(left, right, 64, device="cpu")
    fine = pyhough.stereo(left, right, 64, subpixel=True, check=True, device="cpu")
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


@pytest.mark.parametrize(
    "options",
    [
        {"check": True},
        {"check": True, "preset": "classic"},
        {"iterations": [2, 1, 2]},
        {"sigma": 1},
        {"align": True, "iterations": [1, 1]},
        {"subpixel": True, "return_confidence": True},
    ],
)
def test_replays_follow_their_input(rng, options):
    """These launch kernels that may not start early among kernels that may."""
    for _ in range(4):
        left, right = pair(rng, (11, 60))
        want = pyhough.stereo(left, right, 16, device="cpu", **options)
        assert_array_equal(pyhough.stereo(left, right, 16, **options), want)


def textured(shape, disparity, drop=0):
    """Smooth views. The right one's rows lie `drop` below the left one's."""
    texture = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=shape), 1.2)
    texture = 128 + 40 * texture / texture.std()
    y, x = np.indices(shape)
    places = (y, x - disparity), (y - drop, x)
    views = (ndimage.map_coordinates(texture, place, mode="mirror") for place in places)
    return [np.rint(view).clip(0, 255).astype(np.uint8) for view in views]


@pytest.mark.parametrize(
    ("options", "checksum"),
    [
        ({}, 1892128877),
        ({"subpixel": True, "check": True}, 1019935500),
        ({"precision": "float32", "sigma": 1}, 3706451216),
    ],
)
def test_classic_never_changes(photo, options, checksum):
    left, right = (photo(f"motorcycle_{n}.png")[200:240, :200] for n in ("left", "right"))
    found = pyhough.stereo(left, right, 64, preset="classic", device="cpu", **options)
    assert zlib.crc32(np.nan_to_num(found, nan=-1).tobytes()) == checksum


def test_windows_cost_no_accuracy(photo):
    left, right, truth = (photo(f"motorcycle_{n}.png")[200:260] for n in ("left", "right", "truth"))
    narrow, whole = (
        pyhough.stereo(left, right, 96, preset="fast", precision=precision, device="cpu")
        for precision in ("uint8", "float32")
    )
    bad = [np.mean(abs(found - truth / 256)[truth > 0] > 1) for found in (narrow, whole)]
    assert bad[0] < bad[1] + 0.005


def test_a_ramp_is_no_staircase():
    truth = np.broadcast_to(4 + np.arange(160) / 40, (40, 160))
    found = pyhough.stereo(*textured(truth.shape, truth), 16, subpixel=True, device="cpu")
    assert abs(found - truth)[6:-6, 20:-6].mean() < 0.05


@pytest.mark.parametrize("preset", ["accurate", "fast", "classic"])
@pytest.mark.parametrize(("low", "disparity"), [(-8, -5), (20, 23)])
def test_the_first_disparity(preset, low, disparity):
    views = textured((20, 90), disparity)
    found = pyhough.stereo(*views, 12, min_disparity=low, preset=preset, check=True, device="cpu")
    assert (found[:, 36:-20] == disparity).all()


def test_confidence_ranks_the_errors(photo):
    left, right, truth = (photo(f"motorcycle_{n}.png")[200:260] for n in ("left", "right", "truth"))
    found, confidence = pyhough.stereo(left, right, 64, return_confidence=True, device="cpu")
    checked = pyhough.stereo(left, right, 64, check=True, device="cpu")
    bad, ranks = (abs(found - truth / 256) > 1)[truth > 0], confidence[truth > 0]
    assert bad[ranks >= np.median(ranks)].mean() < bad.mean() / 2
    assert not confidence[np.isnan(checked)].any()


@pytest.mark.parametrize("drop", [0, 2, -1.5, "tilted"])
def test_rows_are_brought_into_line(drop):
    drop = np.linspace(-1, 2, 120) if drop == "tilted" else drop
    left, right = textured((48, 120), 6, drop)
    aligned = {}
    for device in 0, "cpu":
        with pyhough.debug.stages("aligned") as kept:
            pyhough.stereo(left, right, 16, align=True, preset="fast", levels=1, device=device)
        aligned[device] = kept["aligned"]
    assert_array_equal(aligned[0], aligned["cpu"])
    in_line = textured((48, 120), 6)[1]
    assert abs(aligned[0] - in_line.astype(int))[4:-4].mean() < 3


@pytest.mark.filterwarnings("ignore:the range")
@pytest.mark.parametrize("shape", [(1, 1), (2, 9), (9, 3), (17, 35)])
def test_aligning_small_and_flat_views(rng, shape):
    for left, right in pair(rng, shape), np.zeros((2, *shape), np.uint8):
        want = pyhough.stereo(left, right, 5, align=True, levels=1, device="cpu")
        assert_array_equal(pyhough.stereo(left, right, 5, align=True, levels=1), want)


@pytest.mark.parametrize(("low", "disparity", "count"), [(0, 4, 16), (0, 60, 80), (-20, -6, 32)])
def test_the_range_is_found(device, low, disparity, count):
    left, right = textured((16, 300), disparity)
    quick = {"min_disparity": low, "preset": "classic", "levels": 2, "iterations": 1}
    # The classic preset's smoothness and margin follow the count, so equal maps show equal counts.
    found = pyhough.stereo(left, right, device=device, **quick)
    assert_array_equal(found, pyhough.stereo(left, right, count, device="cpu", **quick))


@pytest.mark.parametrize("place", [np.asarray, pyhough.DeviceArray.from_host])
def test_each_pair_of_a_batch_has_its_own_range(place):
    pairs = [textured((9, 90), disparity) for disparity in (3, 20)]
    lefts, rights = (place(np.stack(views)) for views in zip(*pairs, strict=True))
    quick = {"preset": "classic", "levels": 1, "iterations": 1, "return_confidence": True}
    found = pyhough.stereo(lefts, rights, batch=True, **quick)
    assert type(found[0]) is type(lefts)
    for number, views in enumerate(pairs):
        want = pyhough.stereo(*views, device="cpu", **quick)
        assert_array_equal([np.asarray(stack)[number] for stack in found], want)


def test_an_empty_batch_needs_no_range():
    none = np.zeros((0, 10, 20), np.uint8)
    assert pyhough.stereo(none, none, batch=True).shape == none.shape


def test_notices_of_the_range():
    flat = np.full((12, 30), 90, np.uint8)
    with pytest.warns(pyhough.Notice, match="no texture"):
        assert not pyhough.stereo(flat, flat, device="cpu").any()
    with pytest.warns(pyhough.Notice, match="range is a guess"):
        pyhough.stereo(*textured((30, 90), -9), device="cpu")
    with pytest.warns(pyhough.Notice, match="0 to 39 is wider than the views, of 30"):
        pyhough.stereo(flat, flat, 40, device="cpu")


@pytest.mark.gpu
def test_1080p_fits_a_small_card(rng):
    left, right = pair(rng, (1080, 1920))
    pyhough.release_memory()
    pyhough.stereo(left, right, 128, subpixel=True, align=True, return_confidence=True)
    assert 1e8 < pyhough.Device().memory_held() < 1.5e9


@pytest.mark.gpu
@pytest.mark.parametrize("preset", ["accurate", "fast"])
def test_a_whole_photo_with_every_option(photo, preset):
    left, right = photo("motorcycle_left.png")[2:], photo("motorcycle_right.png")[:-2]
    options = {"preset": preset, "align": True, "subpixel": True, "return_confidence": True}
    want = pyhough.stereo(left, right, device="cpu", **options)
    for _ in range(3):
        assert_array_equal(pyhough.stereo(left, right, **options), want)


@pytest.mark.parametrize("device", ["cpu", None])
def test_random_dots_in_signed_floats_keep_their_levels(device):
    scene = np.random.default_rng(0).normal(size=(64, 85)).astype(np.float32)
    views = scene[:, :80], scene[:, 5:]
    options = {"disparities": 16, "return_confidence": True, "device": device}
    assert_array_equal(
        pyhough.stereo(*views, **options), pyhough.stereo(*views, value_range="auto", **options)
    )
