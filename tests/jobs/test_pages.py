"""Pages: kernels against the reference, and the reference against turned text and Pillow."""

from functools import partial

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import ndimage

import pyhough
from pyhough import debug
from pyhough.jobs.pages.canvas import size_for_ink
from tests.helpers import laid_out, layouts, seeds, shapes, typed_page

SAMPLES = {"skew": pyhough.page_skew, "deskew": partial(pyhough.deskew, angle=7.5)}

skew, deskew = (partial(f, device="cpu") for f in (pyhough.page_skew, pyhough.deskew))


@settings(max_examples=6)
@given(shapes(150, 150), layouts, st.floats(-50, 50), st.sampled_from([None, (204, 98), (7, 9)]))
def test_the_skew_kernels_equal_the_reference(shape, layout, degrees, dpi):
    page = typed_page(*shape, degrees)
    page[:5] = page[:, -7:] = 0
    with debug.stages("energy") as there:
        found = pyhough.page_skew(laid_out(page, layout), dpi=dpi, max_angle=30)
    with debug.stages("energy") as here:
        assert_array_equal(found, skew(page, dpi=dpi, max_angle=30))
    assert_array_equal(there["energy"], here["energy"])


@given(
    seeds,
    shapes(20, 45),
    layouts,
    st.sampled_from("?BBHhiefd"),
    st.sampled_from([(), (1,), (3,), (4,)]),
    st.floats(-180, 180),
    st.booleans(),
)
def test_the_turn_kernels_equal_the_reference(rng, shape, layout, kind, channels, degrees, expand):
    image = (rng.uniform(0, 250, shape + channels) * (rng.random(shape + channels) < 0.4)).astype(
        kind
    )
    options = {"angle": degrees, "expand": expand, "fill": 1 if expand else None}
    found, want = pyhough.deskew(laid_out(image, layout), **options), deskew(image, **options)
    assert found.dtype == image.dtype and (expand or found.shape == image.shape)
    assert_array_equal(found, want)


@pytest.mark.parametrize("channels", [(), (3,)])
def test_bytes_turn_within_a_level_of_the_exact_result(rng, channels):
    image = rng.choice(np.uint8([0, 0, 255, 255, 77]), (60, 131, *channels))[:, 1:]
    found = pyhough.deskew(pyhough.DeviceArray.from_host(image), 11.3, fill=9).numpy()
    assert_array_equal(found, deskew(image, angle=11.3, fill=9))
    assert abs(found - deskew(image.astype(float), angle=11.3, fill=9)).max() < 0.55


@pytest.mark.parametrize("degrees", [-44, -3.27, 0.13, 21.5])
@pytest.mark.parametrize("quarters", [0, 1])
def test_text_upright_or_sideways(degrees, quarters):
    assert skew(np.rot90(typed_page(300, 400, degrees), quarters)) == pytest.approx(
        degrees, abs=0.05
    )


@pytest.mark.parametrize("margin", [6, 60])
def test_one_line_of_text_outweighs_a_dark_margin(margin):
    page = np.full((500, 500), 245, np.uint8)
    page[200:245, 100:400] = typed_page(45, 300, 2)
    page = np.pad(page, margin)
    page[[0, -1]] = page[:, [0, -1]] = 255 * (margin < 10)
    assert skew(page) == pytest.approx(2, abs=0.25)


def test_nan_in_place_of_a_guess(photo, rng):
    noise, specks = rng.integers(0, 256, (200, 300), np.uint8), rng.random((300, 300)) > 2e-4
    for image in (
        photo("gravel.png")[:256],
        noise,
        noise[:30, :40],
        specks,
        np.ones((90, 90)),
        np.ones((1, 1)),
    ):
        assert np.isnan(skew(image))
    assert_array_equal(deskew(noise), noise)
    assert np.isnan(
        [skew(typed_page(300, 400, degrees), max_angle=5) for degrees in (5.4, 7, 20)]
    ).all()


def test_pixels_that_are_not_square():
    fax = cv2.resize(typed_page(400, 400, 6, 0.7), (400, 192), interpolation=cv2.INTER_AREA)
    assert skew(fax, dpi=(204, 98)) == pytest.approx(6, abs=0.05)
    assert skew(fax.T, dpi=(98, 204)) == pytest.approx(-6, abs=0.05)
    want = cv2.resize(typed_page(400, 400, 0, 0.7), (400, 192), interpolation=cv2.INTER_AREA)
    assert np.corrcoef(deskew(fax, 6, dpi=(204, 98)).ravel(), want.ravel())[0, 1] > 0.9


def test_the_turn_is_pillows_and_its_corners_are_paper(photo):
    image = cv2.GaussianBlur(photo("coffee.png")[:150, :200], (0, 0), 1.5)
    want = Image.fromarray(image).rotate(-11, Image.Resampling.BICUBIC)
    assert_allclose(deskew(image, 11)[40:-40, 40:-40], np.array(want, int)[40:-40, 40:-40], atol=4)
    assert (
        deskew(typed_page(99, 99, 0), 20)[0, 0] == 245
        and deskew(~typed_page(99, 99, 0), 20)[0, 0] == 10
    )
    assert deskew(image, 30, fill=(1, 2, 3))[0, 0].tolist() == [1, 2, 3]
    assert_array_equal(deskew(image, -90, expand=True), np.rot90(image))


@pytest.mark.parametrize("degrees", [0.7, 12, 41])
@pytest.mark.parametrize("ink", [False, True])
def test_hairlines_and_dots_survive_in_one_bit(degrees, ink):
    marks = np.zeros((200, 200), bool)
    marks[20, 20:180] = marks[40:180, 20] = marks[np.arange(50, 170), np.arange(50, 170)] = True
    dots = np.zeros_like(marks)
    dots[10:190:9, 10:190:9] = True
    turned = [deskew(each == ink, degrees, expand=True) == ink for each in (marks, dots)]
    lines, spots = (ndimage.label(each, np.ones((3, 3)))[1] for each in turned)
    assert lines == 3 and spots == dots.sum()
    assert marks.sum() <= turned[0].sum() < 1.6 * marks.sum()


def test_hidden_colours_stay_hidden():
    image = np.full((20, 20, 4), (255, 0, 0, 0), np.uint8)
    image[5:15, 5:15] = 0, 0, 200, 255
    turned = deskew(image, 20)
    assert (turned[turned[..., 3] > 0][:, :3] == (0, 0, 200)).all()


@pytest.mark.parametrize("layout", ["host", "flipped"])
def test_each_page_of_a_batch_has_its_own_angle(layout):
    stack = np.stack(
        [typed_page(70, 120, 5), typed_page(70, 120, -9), np.ones((70, 120), np.uint8)]
    )
    want, out = [deskew(page) for page in stack], np.empty_like(stack)
    assert_array_equal(pyhough.deskew(laid_out(stack, layout), batch=True), want)
    assert pyhough.deskew(stack, skew(stack, batch=True), batch=True, out=out) is out
    assert_array_equal(out, want)
    assert (out[0] != stack[0]).any() and (out[2] == 1).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"angle": "x"}, "angle must"),
        ({"angle": [1, 2]}, "angle must"),
        ({"angle": np.inf}, "angle must"),
        ({"fill": 300}, "fill must"),
        ({"fill": (1, 2)}, "fill must"),
        ({"dpi": 300}, "dpi must"),
        ({"dpi": (1, 100)}, "dpi must"),
        ({"max_angle": 0}, "max_angle must"),
        ({"max_angle": 46}, "max_angle must"),
        ({"batch": True, "expand": True}, "one angle for all"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(pyhough.InputError, match=message):
        deskew(np.zeros((3, 3, 3), np.uint8), **options)


def test_streaks_and_hatching_do_not_outvote_the_text(device):
    page = np.vstack([typed_page(170, 420, 2), np.full((230, 420), 245, np.uint8)])
    page[:, 100::110] = 60
    for x in range(-300, 420, 12):
        cv2.line(page[190:380], (x, 0), (x + 330, 190), 20, 1, cv2.LINE_AA)
    found = pyhough.page_skew(page, device=device)
    assert found == pytest.approx(2, abs=0.15) and found == pyhough.page_skew(page, device="cpu")


def test_a_sheared_scan_gives_the_angle_of_its_rows():
    page = typed_page(600, 500, 0)
    page[:, 30::110] = 0
    sheared = cv2.warpAffine(
        page, np.array([[1, 0.015, 0], [0, 1, 0]]), (500, 600), borderValue=245
    )
    assert pyhough.page_skew(sheared, device="cpu") == pytest.approx(0, abs=0.05)


def test_rules_decide_where_there_is_no_text(device):
    form = np.full((300, 300), 245, np.uint8)
    form[50:251:40, 50:251] = form[50:251, 50:251:50] = 0
    turned = cv2.warpAffine(
        form, cv2.getRotationMatrix2D((150, 150), 3, 1), (300, 300), borderValue=245
    )
    assert pyhough.page_skew(turned, device=device) == pytest.approx(3, abs=0.1)


@given(shapes(90, 90), seeds, st.floats(-45, 45), st.sampled_from([0.5, 1, 2]), st.integers(1, 3))
def test_the_canvas_is_just_large_enough_for_the_ink(shape, seed, degrees, tallness, channels):
    ink = np.random.default_rng(seed).random((shape[0] + 9, shape[1] + 9, channels)) < 0.01
    y, x = np.nonzero(ink.any(2)) - (np.array(ink.shape[:2])[:, None] - 1) / 2
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    turned = abs(np.array([y * cos + x * sin / tallness, x * cos - y * sin * tallness]))
    needed = np.maximum(ink.shape[:2], 1 + 2 * turned.max(1, initial=0))
    spare = size_for_ink(np.uint8(200) * ~ink, degrees, tallness) - needed
    assert (spare > -1e-9).all() and (spare < 1 + 1e-9).all()
