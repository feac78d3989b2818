"""`value_range`, and the ranges that are guessed."""

import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import pyhough
from pyhough import DeviceArray, InputError, Notice
from pyhough.engine.execute import execute
from pyhough.engine.request import Request
from pyhough.jobs.edges.api import _GRAY
from pyhough.pictures.scaling import detector_rule
from tests.helpers import SCENE, assert_same, laid_out, layouts, seeds, shapes

GRAY = SCENE[..., 0].copy()
STORED = {
    "floats to 1": lambda image: image / 255,
    "floats to 255": lambda image: image.astype("f4"),
    "halves to 255": lambda image: image.astype("f2"),
    "16 bits": lambda image: image * np.uint16(257),
    "10 bits at full scale": lambda image: np.rint(image * (1023 / 255)).astype("u2"),
    **{f"{8 + n} bits": lambda image, n=n: image.astype("u2") << n for n in range(7)},
}


def as_detectors_see(image, value_range=None, device=0, batch=False):
    size = image.shape[1:3] if batch else image.shape[:2]
    outputs, rule = (("gray", size, np.dtype("u1")),), detector_rule([image], value_range)
    request = Request(_GRAY, (image,), ("bt601",), outputs, rule=rule, batch=batch, device=device)
    return np.asarray(execute(request))


@pytest.mark.parametrize("store", STORED.values(), ids=STORED)
def test_a_picture_in_any_range_is_the_8_bit_one(store, device, rng):
    rgba = rng.integers(0, 256, (9, 40, 4), np.uint8)
    for image in GRAY, rgba:
        assert_array_equal(as_detectors_see(store(image), device=device), pyhough.gray(image))


def test_a_dark_picture_that_was_shifted_stays_dark(device):
    assert_array_equal(as_detectors_see((GRAY // 3).astype("u2") << 4, device=device), GRAY // 3)
    assert as_detectors_see(np.uint16([[0, 128]]), device=device).tolist() == [[0, 128]]


def test_highlights_and_overshoot_are_clipped(device):
    assert as_detectors_see(np.float32([[0.2, 3]]), device=device).tolist() == [[51, 255]]
    assert as_detectors_see(np.float32([[-9, 51, 270]]), device=device).tolist() == [[0, 51, 255]]


@pytest.mark.parametrize("place", [np.asarray, DeviceArray.from_host])
@pytest.mark.parametrize("name", ["floats to 255", "12 bits"])
def test_detectors_and_stereo_guess(name, place):
    stored = STORED[name]
    for method in "refined", "standard", "classic":
        want = pyhough.find_lines(GRAY, method=method, edge_threshold=0.1)
        assert len(want)
        assert_same(
            pyhough.find_lines(place(stored(GRAY)), method=method, edge_threshold=0.1), want
        )
    left, right = GRAY[:12, :40], GRAY[:12, 2:42] // 2 | 1  # the views share a range
    want = pyhough.stereo(left, right, 4)
    assert_array_equal(pyhough.stereo(place(stored(left)), place(stored(right)), 4), want)
    assert_array_equal(pyhough.stereo(place(stored(left)), place(right), 4), want)
    assert_array_equal(pyhough.draw_lines(place(stored(GRAY)), []), np.dstack([GRAY] * 3))


@settings(max_examples=120)
@given(
    seeds,
    shapes(40, 300),
    st.sampled_from([(), (3,), (4,)]),
    st.sampled_from(["?", "u1", "i1", "u2", "i2", "u4", "i4", "i8", "u8", "f2", "f4", "f8"]),
    st.sampled_from([None, "auto", (-3, 77.5), (900, 5)]),
    layouts,
)
def test_the_kernels_equal_the_reference(rng, shape, channels, dtype, value_range, layout):
    top = 2.0 ** rng.integers(0, 16)
    values = (rng.random((*shape, *channels)) * top - rng.integers(2) * top / 4).astype("f4")
    values = values.astype(dtype) if dtype[0] == "f" else values.astype(int).astype(dtype)
    if dtype[0] == "f":
        values.flat[rng.integers(values.size)] = rng.choice([np.inf, -np.inf, np.nan])
    if value_range is None and dtype[0] in "iu" and dtype not in ("u1", "u2"):
        value_range = "auto"
    want = as_detectors_see(values, value_range, "cpu")
    for _ in range(2):
        assert_array_equal(as_detectors_see(laid_out(values, layout), value_range), want)


def test_the_reference_is_a_linear_map():
    values = np.int16([[-1000, -300, 0, 400, 3000]])
    assert pyhough.gray(values, value_range=(-1000, 400), device="cpu").tolist() == [
        [0, 128, 182, 255, 255]
    ]
    assert pyhough.gray(values, value_range="auto", device="cpu").tolist() == [[0, 45, 64, 89, 255]]
    assert not pyhough.gray(0 * values + 5, value_range="auto", device="cpu").any()


def test_each_image_of_a_batch_has_its_own_range(device):
    stack = np.stack([STORED[name](GRAY) for name in ("8 bits", "12 bits", "16 bits")])
    assert_array_equal(as_detectors_see(stack, device=device, batch=True), [GRAY] * 3)


@pytest.mark.parametrize(("name", "white"), [("floats to 255", 255), ("10 bits", 1023)])
def test_filters_keep_their_scale_and_say_so(name, white):
    image = STORED[name](GRAY)
    for job in (
        pyhough.gray,
        pyhough.sobel,
        lambda a, **k: pyhough.distance_transform(a, edge_threshold=0.1, **k),
    ):
        with pytest.warns(Notice, match=rf"value_range=\(0, {white}\)"):
            assert not np.array_equal(job(image), job(GRAY))
        with warnings.catch_warnings(action="error"):
            assert_array_equal(job(image, value_range=(0, white // 255 * 255)), job(GRAY))
            for plain in GRAY / 255, GRAY * np.uint16(257), 0 * image:
                job(plain)


@pytest.mark.parametrize("bad", [(1, 1), (0, np.inf), 255, "full", (0, 1, 2), ("a", "b")])
def test_a_bad_range_is_named(bad):
    with pytest.raises(InputError, match="value_range must be"):
        pyhough.sobel(GRAY, value_range=bad)


def test_the_commands_advice_names_its_own_flag(cli):
    np.save("a.npy", GRAY.astype("i2") * 8 - 900)
    assert "--value-range auto" in cli("a.npy")[2]
    assert "1 line" in cli("a.npy", "--value-range=-900,1140")[1]
    np.save("a.npy", GRAY * np.uint16(4))
    assert (
        "a.npy: the image is uint16" in (error := cli("sobel", "a.npy")[2])
        and "--value-range 0,1023" in error
    )
    np.save("a.npy", GRAY / 25500)
    assert (
        "try --value-range auto" in cli("a.npy")[2]
        and "1 line" in cli("a.npy", "--value-range", "auto")[1]
    )
    np.save("a.npy", 0 * GRAY)
    assert "blank" in cli("a.npy")[2]
