"""`value_range`, and the ranges that are guessed."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

import pyhough
from pyhough import DeviceArray, InputError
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
    return np.asarray(pyhough.gray(image, value_range=value_range, device=device, batch=batch))


@pytest.mark.parametrize("store", STORED.values(), ids=STORED)
def test_a_picture_in_any_range_is_the_8_bit_one(store, device, rng):
    rgba = rng.integers(0, 256, (9, 40, 4), np.uint8)
    for image in GRAY, rgba:
        assert_array_equal(as_detectors_see(store(image), device=device), pyhough.gray(image))


def test_a_dark_picture_that_was_shifted_stays_dark(device):
    assert_array_equal(as_detectors_see((GRAY // 3).astype("u2") << 4, device=device), GRAY // 3)
    assert as_detectors_see(np.uint16([[0, 128]]), device=device).tolist() == [[0, 128]]


def test_signed_bytes_keep_a_level_for_each_count(device):
    assert as_detectors_see(np.int8([[-128, 0, 127]]), device=device).tolist() == [[0, 128, 255]]


def test_overshoot_is_clipped(device):
    assert as_detectors_see(np.float32([[0.2, 1.05]]), device=device).tolist() == [[51, 255]]
    assert as_detectors_see(np.float32([[-9, 51, 270]]), device=device).tolist() == [[0, 51, 255]]


@pytest.mark.parametrize("name", ["floats to 1", "floats to 255", "16 bits", "12 bits"])
def test_a_faint_or_flat_8_bit_picture_keeps_its_levels(name, device):
    for image in GRAY // 16 + 150, 0 * GRAY + 201:
        assert_array_equal(as_detectors_see(STORED[name](image), device=device), image)


MEASURED = {
    "a pedestal": lambda image: image * np.uint16(2) + 20_000,
    "Hounsfield units": lambda image: image * np.int16(6) - 1000,
    "floats to 6": lambda image: image / np.float32(40),
    "tiny floats": lambda image: image * 1e-12,
    "counts": lambda image: image * np.uint32(1000),
}


@pytest.mark.parametrize("store", MEASURED.values(), ids=MEASURED)
@pytest.mark.parametrize("name", ["camera.png", "gravel.png"])
def test_measured_values_show_their_picture(store, name, photo, device):
    image = photo(name)[:256, :256]
    want = (image - image.min()) * (255 / np.ptp(image))
    assert_allclose(as_detectors_see(store(image), device=device), want, atol=1)


@pytest.mark.parametrize("outlier", [0, 65535])
def test_a_few_hot_or_dead_pixels_set_no_range(outlier, photo, rng, device):
    frame = MEASURED["a pedestal"](photo("camera.png")[::2, ::2])
    want = as_detectors_see(frame, device=device)
    frame.flat[rng.integers(0, frame.size, 10)] = outlier
    is_sound = frame != outlier
    assert_allclose(as_detectors_see(frame, device=device)[is_sound], want[is_sound], atol=8)


@pytest.mark.parametrize(("mean", "dtype"), [(20_000, "u2"), (0, "f4"), (1e9, "f8"), (-500, "i2")])
def test_noise_alone_is_not_stretched(mean, dtype, rng, device):
    assert as_detectors_see(rng.normal(mean, 5, (90, 90)).astype(dtype), device=device).std() < 1.5


@pytest.mark.parametrize("sign", [1, -1])
def test_dim_things_show_beside_a_bright_one(sign, rng, device):
    light = rng.normal(500, 3, (80, 200))
    light[20:60, 10:30] += 60_000
    light[20:60, 100:140] += 100
    seen = as_detectors_see((light if sign > 0 else 65535 - light).astype("u2"), device=device)
    ground, dim, bright = (sign * seen[25:55, x : x + 9].mean() for x in (60, 110, 15))
    assert dim - ground > 8 and bright - dim > 120 and seen[:15].std() < 1.5


@pytest.mark.parametrize("blur", [1.2, 4, 7])
def test_a_bright_cell_keeps_its_size_beside_dim_ones(blur, rng, device):
    y, x = np.mgrid[:150, :360]
    light = sum(n * (np.hypot(x - at, y - 75) < 32) for at, n in [(75, 5e4), (190, 150), (295, 99)])
    counts = rng.poisson(10 + ndimage.gaussian_filter(light, blur)).astype("u2")
    radii = pyhough.find_circles(counts, device=device)["radius"]
    assert_allclose(radii, [32] * 3, atol=0.2 + blur / 7)


def test_a_border_of_zeros_does_not_flatten_a_frame_on_a_pedestal(photo, device):
    image = photo("camera.png")[:256, :256]
    frame = np.pad(image * np.uint16(2) + 29_500, ((20, 0), (0, 0)))
    assert as_detectors_see(frame, device=device)[20:].std() > 0.6 * image.std()


@pytest.mark.parametrize("value_range", [None, "auto", (0, 1000)])
@pytest.mark.parametrize("channels", [(), (3,)])
def test_what_is_missing_makes_no_edge(value_range, channels, rng, device):
    y, x = np.mgrid[:120, :200]
    heights = 800 + x / 9 + y / 7 + 120 * (np.hypot(x - 50, y - 60) < 25)
    heights = np.dstack([heights] * 3) if channels else heights
    holed = heights.copy()
    holed[np.hypot(x - 150, y - 50) < 30] = holed[100:, 110:] = np.nan
    holed[(rng.random(x.shape) < 0.1) & (x > 100)] = np.nan
    how = {"value_range": value_range, "device": device}
    assert not np.asarray(pyhough.canny(holed, 20, 40, **how))[:, 90:].any()
    (circle,) = pyhough.find_circles(holed, **how)
    assert circle.tolist()[:3] == pytest.approx((50, 60, 25), abs=0.3)
    assert not len(pyhough.find_lines(holed, **how))


def test_a_picture_that_is_all_missing_is_black(device):
    assert not as_detectors_see(np.full((5, 7), np.nan), device=device).any()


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
    st.sampled_from([None, None, None, "auto", (-3, 77.5), (900, 5)]),
    layouts,
)
def test_the_kernels_equal_the_reference(rng, shape, channels, dtype, value_range, layout):
    top, size = 2.0 ** rng.integers(0, 16), (*shape, *channels)
    values = rng.random(size) * top / 2.0 ** rng.choice([0, 0, 4, 13])
    if rng.integers(2):  # Give it dim and bright parts, on a pedestal.
        values[:, : shape[1] // 8] += top / 200
        values[:, -shape[1] // 8 :] += top
    values = (values + rng.integers(-1, 2) * top / 4).astype("f4")
    with np.errstate(over="ignore"):
        values = values.astype(dtype) if dtype[0] == "f" else values.astype(int).astype(dtype)
    if dtype[0] == "f":
        values[rng.random(size) < rng.choice([0, 0.01, 0.9])] = np.nan
        values.flat[rng.integers(values.size)] = rng.choice([np.inf, -np.inf, np.nan])
    want = as_detectors_see(values, value_range, "cpu")
    exact = pyhough.sobel(values, mode="exact", device="cpu")
    for _ in range(2):
        assert_array_equal(as_detectors_see(laid_out(values, layout), value_range), want)
        assert_array_equal(pyhough.sobel(laid_out(values, layout), mode="exact", device=0), exact)


def test_detectors_fill_what_is_missing_as_the_reference_does(photo, rng):
    values = photo("coffee.png")[100:180, 200:330] * np.float32(3.3)
    values[20:50, 40:90, 1] = np.nan
    want = pyhough.find_segments(values, device="cpu")
    assert len(want)
    assert_same(pyhough.find_segments(values, device=0), want)


def test_the_exact_sobel_is_scipys(photo):
    deep = photo("camera.png")[:64, :64] * 3.0 + 60_000
    want = np.hypot(*(ndimage.sobel(deep, axis, mode="nearest") for axis in (0, 1))) / 4
    assert_allclose(pyhough.sobel(deep.astype("u2"), mode="exact", device="cpu"), want, rtol=1e-6)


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
    floats = np.stack([GRAY * 0.01, GRAY * 1e-7, GRAY - 99.5])
    floats[1:, 5:20, 7:30] = np.nan
    want = [as_detectors_see(each, device="cpu") for each in floats]
    assert_array_equal(as_detectors_see(floats, device=device, batch=True), want)


@pytest.mark.parametrize("name", ["floats to 255", "10 bits"])
def test_filters_guess_too(name):
    for job in (
        pyhough.sobel,
        pyhough.canny,
        lambda image: pyhough.distance_transform(image, edge_threshold=0.1),
    ):
        assert_array_equal(job(STORED[name](GRAY)), job(GRAY))


@pytest.mark.parametrize("bad", [(1, 1), (0, np.inf), 255, "full", (0, 1, 2), ("a", "b")])
def test_a_bad_range_is_named(bad):
    with pytest.raises(InputError, match="value_range must be"):
        pyhough.sobel(GRAY, value_range=bad)


def test_the_command_needs_no_range(cli):
    for values in GRAY.astype("i2") * 8 - 900, GRAY / 25500:
        np.save("a.npy", values)
        status, out, error = cli("a.npy")
        assert (status, error) == (0, "") and "1 line" in out
    assert "faint picture" in cli("a.npy", "--value-range=-1,1")[2]
    np.save("a.npy", 0 * GRAY)
    assert "blank" in cli("a.npy")[2]
