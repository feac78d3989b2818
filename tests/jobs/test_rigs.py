"""Rectification, and the way from a rig's raw views to depths and points."""

from functools import cache

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

import pyhough
from pyhough import DeviceArray, InputError, read_rig
from tests.helpers import laid_out, layouts, seeds, shapes

SIZE = 160, 120
PLANE = np.array([0.2, 0.1, 1]) / 3  # Its points have PLANE . point = 1.
LENSES = {
    "plain": [-0.2, 0.05, 0.002, -0.001, 0.01],
    "rational": [0.4, 0.1, 0.001, 0.002, 0, 0.7, 0.15, 0.02],
    "prism": [-0.1, 0, 0, 0, 0, 0, 0, 0, 0.01, -0.002, -0.008, 0.003],
    "fisheye": [0.03, -0.02, 0.004, -0.001],
}
SHIFTS = {
    "beside": (-0.2, 0.004, 0.01),
    "swapped": (0.2, 0.004, 0.01),
    "below": (0.004, -0.2, 0.01),
    "above": (0.004, 0.2, 0.01),
}


def numbers(lens="plain", shift="beside"):
    return {
        "K1": np.array([[150, 0, 82], [0, 152, 58], [0, 0, 1.0]]),
        "K2": np.array([[154, 0, 77], [0, 153, 63], [0, 0, 1.0]]),
        "D1": np.array([LENSES[lens]]),
        "D2": np.array([LENSES[lens]]) * 0.9,
        "R": cv2.Rodrigues(np.array([0.02, -0.05, 0.015]))[0],
        "T": np.array(SHIFTS[shift])[:, None],
    }


def rectified_sample(image, **options):
    height, width = image.shape[-3:-1]
    matrix = [[width, 0, width / 2], [0, width, height / 2], [0, 0, 1]]
    rig = read_rig(numbers() | {"K1": matrix, "K2": matrix})
    if (out := options.pop("out", None)) is not None:
        options["out"] = (
            out,
            (np.empty if isinstance(out, np.ndarray) else DeviceArray)(out.shape, "u1"),
        )
    return rig.rectify(image, image, raw=True, **options)[0]


SAMPLES = {"rectify": rectified_sample}


def with_rectification(lens="plain", shift="beside", flags=cv2.CALIB_ZERO_DISPARITY):
    n = numbers(lens, shift)
    given = n["K1"], n["D1"], n["K2"], n["D2"], SIZE, n["R"], n["T"]
    found = (cv2.fisheye if lens == "fisheye" else cv2).stereoRectify(*given, flags=flags)
    return n | dict(zip(["R1", "R2", "P1", "P2", "Q"], found, strict=False))


@cache
def photographed(lens="plain", shift="beside"):
    """Both raw views of a mottled plane."""
    n, views = numbers(lens, shift), []
    mottle = ndimage.gaussian_filter(np.random.default_rng(1).normal(size=(400, 400)), 1.5)
    pixels = np.indices(SIZE).T.reshape(-1, 1, 2).astype(float)
    for side, turn, move in (1, np.eye(3), np.zeros(3)), (2, n["R"], n["T"][:, 0]):
        undistorted = (cv2.fisheye if lens == "fisheye" else cv2).undistortPoints
        flat = undistorted(pixels, n[f"K{side}"], n[f"D{side}"], criteria=(3, 40, 1e-9))
        rays, centre = np.c_[flat[:, 0], np.ones(len(flat))] @ turn, -move @ turn
        points = centre + rays * ((1 - centre @ PLANE) / (rays @ PLANE))[:, None]
        shade = ndimage.map_coordinates(mottle, 200 + 55 * points[:, :2].T, mode="wrap")
        views.append(np.uint8((128 + 220 * shade).clip(9, 255)).reshape(SIZE[::-1]))
    return views


def assert_on_the_plane(points):
    error = abs(points[np.isfinite(points).all(-1)] @ PLANE - 1)
    assert len(error) > 0.55 * np.prod(SIZE)
    assert np.median(error) < 0.008 and np.mean(error > 0.1) < 0.01


@pytest.mark.parametrize("lens", LENSES)
def test_the_reference_equals_opencv(lens):
    n, views = with_rectification(lens), photographed(lens)
    library = cv2.fisheye if lens == "fisheye" else cv2
    for side, found in enumerate(read_rig(n).rectify(*views, raw=True, device="cpu")):
        parts = (n[f"{name}{side + 1}"] for name in "KDRP")
        x, y = library.initUndistortRectifyMap(*parts, SIZE, cv2.CV_32FC1)
        want = ndimage.map_coordinates(views[side].astype(float), (y, x), order=1, cval=np.nan)
        assert np.nanmax(abs(found - want)) < 2.5 and np.isfinite(want).mean() > 0.7
        assert not found[(x < -0.6) | (y < -0.6) | (x > SIZE[0] - 0.4) | (y > SIZE[1] - 0.4)].any()


@given(seeds, shapes(50, 70), st.sampled_from([(), (3,), (4,)]), st.sampled_from("BHf"), layouts)
def test_the_kernel_equals_the_reference(rng, shape, channels, dtype, layout):
    height, width = shape
    matrix = [[0.4 * width + 1, 0, width / 2], [0, 0.4 * width + 1, height / 2], [0, 0, 1]]
    lens = LENSES[rng.choice(list(LENSES))] * rng.uniform(-2, 2, 1)
    turn = {"R": rng.normal(0, 0.1, 3), "T": SHIFTS[rng.choice(list(SHIFTS))]}
    rig = read_rig({"K1": matrix, "K2": matrix, "D1": lens, "D2": -lens, **turn})
    views = rng.integers(0, 256, (2, *shape, *channels)).astype(dtype)
    want = rig.rectify(*views, raw=True, device="cpu")
    for _ in range(2):
        found = rig.rectify(*(laid_out(view, layout) for view in views), raw=True, device=0)
        assert_array_equal([np.asarray(view) for view in found], want)
    stacks = rig.rectify(views, views[::-1], raw=True, batch=True, device=0)
    assert_array_equal([stacks[0][0], stacks[1][0]], want)


def test_a_lens_that_turns_back_shows_the_scene_once():
    wide = [[30, 0, 80, 0], [0, 30, 60, 0], [0, 0, 1, 0]]
    n = numbers() | {"D1": [-0.3, 0, 0, 0, 0], "R1": np.eye(3), "R2": np.eye(3), "P1": wide}
    white = np.full(SIZE[::-1], 255, np.uint8)
    rig = read_rig(n | {"P2": np.add(wide, np.outer([-6, 0, 0], [0, 0, 0, 1]))})
    y, x = np.nonzero(rig.rectify(white, white, raw=True, device="cpu")[0])
    assert 12 < np.hypot(x - 80, y - 60).max() < 30 / np.sqrt(0.9)


@pytest.mark.parametrize(
    ("lens", "shift"), [*((lens, "beside") for lens in LENSES), *(("plain", s) for s in SHIFTS)][1:]
)
@pytest.mark.parametrize("calibration", [numbers, with_rectification])
def test_points_lie_on_the_plane_in_the_left_cameras_frame(lens, shift, calibration):
    rig = read_rig(calibration(lens, shift))
    views = rig.rectify(*photographed(lens, shift), device="cpu")
    disparity = rig.disparity(*views, device="cpu")
    assert_on_the_plane(rig.points(disparity, device="cpu"))
    assert np.isnan(disparity[ndimage.maximum_filter(views[0], 3) == 0]).all()


def test_cameras_that_keep_their_own_principal_points():
    n = with_rectification(flags=0)
    n["P2"][0, 2] += 40
    rig = read_rig(n)
    disparity = rig.disparity(*rig.rectify(*photographed(), device="cpu"), device="cpu")
    assert np.nanmedian(disparity) < 0
    assert_on_the_plane(rig.points(disparity, device="cpu"))


def test_rectified_views_are_not_rectified_again(device):
    rig = read_rig(with_rectification())
    views = rig.rectify(*photographed(), device=device)
    assert all(a is b for a, b in zip(rig.rectify(*views, device=device), views, strict=True))
    with pytest.raises(InputError, match=r"rectified already.*P1 and P2"):
        read_rig(numbers()).rectify(*views, device=device)


def test_depths_and_points_are_opencvs():
    n, disparity = with_rectification(), np.random.default_rng(0).uniform(1, 30, SIZE[::-1])
    want = cv2.reprojectImageTo3D(disparity.astype("f4"), n["Q"])
    for rig, turn in (read_rig(n), n["R1"]), (read_rig({"Q": n["Q"]}), np.eye(3)):
        assert_allclose(rig.depth(disparity, device="cpu"), want[..., 2], rtol=1e-5)
        assert_allclose(rig.points(disparity, device="cpu"), want @ turn, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("shift", ["beside", "above"])
def test_the_whole_way_stays_on_the_gpu(shift):
    def points(views, **where):
        rig = read_rig(numbers(shift=shift))
        views = rig.rectify(*views, raw=True, **where)
        return rig.points(rig.disparity(*views, 16, preset="fast", levels=2, **where), **where)

    raw = photographed(shift=shift)
    found = points([DeviceArray.from_host(view) for view in raw])
    assert isinstance(found, DeviceArray)
    assert_array_equal(found, points(raw, device="cpu"))


def test_a_blank_or_black_region_has_no_confidence(rng, device):
    scene = np.uint8(ndimage.gaussian_filter(rng.normal(128, 120, (72, 70)), 1).clip(0, 255))
    left, right = scene[:, :64].copy(), scene[:, 6:].copy()
    for view in left, right:
        view[:24], view[60:] = rng.normal(200, 1.5, (24, 64)), 0
    how = {"device": device, "levels": 3}
    dense, confidence = pyhough.stereo(left, right, 16, return_confidence=True, **how)
    assert (confidence[:16] >= 64).mean() < 0.05 and not confidence[61:].any()
    assert (confidence[28:56, 10:] >= 64).all()
    sure = pyhough.stereo(left, right, 16, min_confidence=64, **how)
    assert_array_equal(sure, np.where(confidence >= 64, dense, np.nan))


def test_the_range_covers_a_small_near_thing(photo):
    left, right = (pyhough.gray(photo(f"motorcycle_{s}.png"))[60:180] for s in ("left", "right"))
    left[40:80, 400:440] = right[40:80, 267:307] = photo("gravel.png")[:40, :40]
    assert (
        np.median(pyhough.stereo(left, right, preset="fast", device="cpu")[45:75, 405:435]) == 133
    )
