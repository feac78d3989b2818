"""The refined detector: kernels against the reference, and the reference against drawn lines."""

import json
from functools import partial

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pyhough
from pyhough.engine.convert import as_pixels
from pyhough.engine.execute import execute
from pyhough.engine.request import Job, Request
from pyhough.jobs.edges.gpu_crests import find_edges
from pyhough.jobs.edges.plan import Working
from pyhough.jobs.edges.reference_crests import shrink
from pyhough.kernels import libhough
from tests.conftest import STANDIN
from tests.helpers import (
    SCENE,
    assert_same_lines,
    ink,
    laid_out,
    layouts,
    off_by,
    paper,
    seeds,
    shapes,
    spans,
)

SAMPLES = {"refined": pyhough.find_lines}

find = partial(pyhough.find_lines, device="cpu")
SHAPE = 360, 480


def lengths(lines):
    return np.hypot(lines["x1"] - lines["x0"], lines["y1"] - lines["y0"])


@pytest.mark.parametrize("name", ["rocket.jpg", "text.png"])
def test_kernels_equal_the_reference_on_photos(photo, name):
    image = photo(name)[-130:, :220] if STANDIN else photo(name)
    want = find(image, max_lines=None)
    assert len(want) > 5
    assert_same_lines(pyhough.find_lines(image, max_lines=None), want)


@pytest.mark.parametrize("factor", [1, 2, 3, 7, 50])
@settings(max_examples=4)
@given(seeds, st.integers(2100, 2200), layouts, st.booleans())
def test_shrinking_by_any_factor(factor, rng, columns, layout, is_colour):
    """A block takes 2048 columns at most, so each row has two."""
    shape = 2 * factor + 1, columns + factor, *[3] * is_colour
    image, height, width = rng.integers(0, 256, shape, np.uint8), 2, shape[1] // factor

    def enqueue(queue, there, unused):
        find_edges(queue, as_pixels(queue, there[None])[0], Working(factor, height, width, 205))

    job, outputs = Job(("image",), enqueue, None), (("unused", (1,), image.dtype),)
    with pyhough.debug.stages("gray") as kept:
        execute(Request(job, (laid_out(image, layout),), (), outputs))
    want = (shrink(image, factor)[:height] + 8) >> 4
    np.testing.assert_array_equal(kept["gray"], want)


@settings(max_examples=10)
@given(
    seeds,
    shapes(110, 140),
    layouts,
    st.sampled_from([{}, {"min_length": 8, "min_distance": 1}, {"max_gap": 3}]),
)
def test_kernels_equal_the_reference(rng, shape, layout, options):
    strokes = (
        ink(shape, rng.uniform(0, 180), rng.random(2) * shape[::-1], w) for w in (None, 2, 5)
    )
    image = paper(sum(strokes) / 2, noise=4)
    assert_same_lines(
        pyhough.find_lines(laid_out(image, layout), **options), find(image, **options)
    )


@pytest.mark.parametrize("shape", [(300, 1900), (40, 2600)], ids=["shrunk", "coarse_rho"])
def test_large_images(shape):
    image = np.stack([paper(ink(shape, 89.7, (900, 20.3), 3), noise=3)] * 3, -1)
    found = pyhough.find_lines(image)
    assert_same_lines(found, find(image))
    assert len(found) == 1
    turn, shift = off_by(found[0], 89.7, (900, 20.3))
    assert turn < 0.01 and shift < 0.1


@given(st.floats(0, 180), st.sampled_from([None, 1, 3, 6]))
def test_one_accurate_line(degrees, width):
    (line,) = find(paper(ink(SHAPE, degrees, (250.3, 170.6), width), noise=3))
    turn, distance = off_by(line, degrees, (250.3, 170.6))
    assert turn < 0.02 and distance < 0.1 and 0 <= line["theta"] < np.pi


@pytest.mark.parametrize("contrast", [0.04, 1])
def test_dim_and_unevenly_lit(contrast):
    image = paper(sum(ink(SHAPE, 0, (x, 0), 3) for x in (40, 240, 440)))
    light = np.linspace(0.1 if contrast == 1 else 1, 1, SHAPE[1]) * contrast
    lines = find(np.rint(image * light).astype(np.uint8))
    np.testing.assert_allclose(sorted(abs(lines["rho"])), [40, 240, 440], atol=0.3)


def test_a_short_line_beside_a_long_one_and_strays_on_its_way():
    strays = ink(SHAPE, 90, (300, 200), 3, 14) + ink(SHAPE, 90, (420, 200), 3, 10)
    image = paper(ink(SHAPE, 90, (0, 100), 3) + ink(SHAPE, 90, (180, 200), 3, 80) + strays, 3)
    np.testing.assert_allclose(lengths(find(image)), [476, 80], atol=6)
    assert len(find(image, min_length=100)) == len(find(image, votes=100)) == 1


def test_a_lower_min_length_finds_shorter_lines():
    image = paper(ink(SHAPE, 70, (200, 200), 3, 16))
    assert (len(find(image)), len(find(image, min_length=10))) == (0, 1)


def test_close_parallels_and_min_distance():
    image = paper(ink(SHAPE, 60, (240, 180), 2) + ink(SHAPE, 60, (240, 190), 2), 2)
    assert (len(find(image)), len(find(image, min_distance=15))) == (2, 1)


def test_a_dashed_line_is_one_line():
    dashes = np.arange(SHAPE[1]) % 60 < 20
    (line,) = find(paper(ink(SHAPE, 80, (240, 180), 3) * dashes, 2))
    assert lengths(line) > 420


def test_a_tapering_stroke_gives_its_centre(device):
    image = np.full(SHAPE, 60, np.uint8)
    cv2.fillConvexPoly(
        image, np.array([(239, 20), (241, 20), (244, 340), (236, 340)]), 220, cv2.LINE_AA
    )
    (line,) = pyhough.find_lines(image, device=device)
    assert max(off_by(line, 0, (240, 180))) < 0.3


def test_a_chessboard_gives_whole_lines():
    y, x = np.mgrid[:200, :200] // 40
    lines = find(paper((x + y) % 2))
    assert len(lines) == 8 and lengths(lines).min() > 190


def test_a_crowd_of_lines_comes_with_a_notice(recwarn):
    def ruled(count):
        image = np.full((1000, 300), 240, np.uint8)
        for row in range(20, 20 + 12 * count, 12):
            image[row : row + 2] = 20
        return image

    assert len(find(ruled(63), max_lines=None)) == 63
    assert len(find(ruled(70), max_lines=66)) == 66
    assert not recwarn
    assert len(find(ruled(70), max_lines=None)) == 70
    notice = recwarn.pop(pyhough.Notice)
    assert "70 lines were found" in str(notice.message)
    assert notice.filename == __file__


def test_angle_range_wraps(device):
    image = paper(sum(ink((150, 150), d, (75, 75), 2) for d in (5, 90, 172)))
    lines = pyhough.find_lines(image, min_theta=-0.2, max_theta=0.2, device=device)
    assert sorted(np.rint(np.degrees(lines["theta"]))) == [5, 172]


def test_no_lines_in_texture_or_circles(photo, rng):
    blotches = cv2.GaussianBlur(rng.normal(0, 1, SHAPE), (0, 0), 6) + 0.5
    disc = cv2.circle(np.zeros(SHAPE, np.uint8), (240, 180), 120, 255, -1, cv2.LINE_AA)
    for image in (photo("gravel.png"), blotches, disc, rng.random(SHAPE), np.ones(SHAPE)):
        assert len(find(image)) == 0


def test_a_cluttered_picture_needs_more_evidence(photo, monkeypatch):
    gravel = photo("gravel.png")[:200, :200]
    assert len(find(gravel, min_length=18)) == 0
    monkeypatch.setattr(libhough, "MOST_CLUTTER", 1)
    assert len(find(gravel, min_length=18)) > 0


def bars(*pieces):
    image = np.full((60, 400), 220, np.uint8)
    for left, right in pieces:
        image[30:33, left:right] = 20
    return image


@pytest.mark.parametrize(
    ("pieces", "max_gap", "want"),
    [
        ([(10, 45), (150, 340), (365, 395)], 5, None),
        ([(10, 140), (340, 390)], None, None),
        ([(10, 100), (130, 200), (260, 390)], 35, [(10, 200), (260, 390)]),
        ([(10, 100), (130, 200), (260, 390)], 25, None),
        ([(10, 60), (330, 390)], 280, [(10, 390)]),
    ],
)
def test_pieces_in_line_and_max_gap(pieces, max_gap, want, device):
    found = pyhough.find_lines(bars(*pieces), max_gap=max_gap, device=device)
    np.testing.assert_allclose(spans(found), want or pieces, atol=3)


@pytest.mark.parametrize("device", ["cpu", pytest.param(0, marks=pytest.mark.gpu)])
@pytest.mark.filterwarnings("ignore:.* lines were found")
def test_repeats_of_long_dashes_do_not_crowd_out_short_ones(device):
    y, x = np.mgrid[:100, :1440]
    image = paper((y % 30 // 2 == 7) & ((x - 5) % 48 < 28 + y // 10))
    find_dashes = partial(pyhough.find_lines, image, max_gap=4, min_length=20, max_lines=None)
    found = find_dashes(device=device)
    assert len(found) == 90
    if device != "cpu":
        assert_same_lines(found, find_dashes(device="cpu"))


@pytest.mark.parametrize("method", ["refined", "standard", "classic"])
def test_a_single_angle(method):
    lines = find(bars((0, 400)), method=method, min_theta=np.pi / 2, max_theta=np.pi / 2)
    assert len(lines) and abs(lines["rho"] - 31).max() <= 3


@pytest.mark.parametrize("method", ["refined", "standard", "classic"])
@pytest.mark.parametrize("layout", ["host", "gapped"])
def test_a_region_keeps_its_own_lines_and_adds_none(method, layout):
    image = paper(ink((120, 160), 90, (0, 70)) / 2 + ink((120, 160), 0, (30, 0)) / 2).astype(
        np.uint16
    )
    region = np.zeros(image.shape, np.float32)
    region[50:100, 60:140] = 0.5
    options = {
        "method": method,
        "edge_threshold": 0.05,
        "theta": 0.01 if method == "classic" else None,
    }
    want = find(image, region=region, **options)
    assert (
        len(want)
        and off_by(want[0], 90, (100, 70))[1] < 2
        and abs(want["theta"] - np.pi / 2).max() < 0.1
    )
    if method == "refined":
        np.testing.assert_allclose(spans(want), [[60, 139]], atol=1)
    there = laid_out(region, layout)
    assert_same_lines(pyhough.find_lines(image, region=there, **options), want)
    for found in pyhough.find_lines([image, image], region=there, batch=True, **options):
        assert_same_lines(found, want)
    assert len(pyhough.find_lines(image, region=laid_out(0 * region, layout), **options)) == 0


def test_default_lengths_follow_a_regions_size():
    image = paper(ink((900, 1200), 90, (600, 450), 3, 40))
    region = np.pad(np.ones((100, 100)), ((400, 400), (550, 550)))
    assert (len(find(image)), len(find(image, region=region))) == (0, 1)


def test_the_standard_method_takes_cannys_edges(cli, device):
    want = pyhough.hough_lines(pyhough.canny(SCENE, 50, 150), threshold=20)
    options = {"method": "standard", "votes": 20, "device": device}
    assert len(want)
    assert_same_lines(pyhough.find_lines(SCENE, canny=(50, 150), **options), want)
    pyhough.write_image("a.png", SCENE)
    said = json.loads(cli("a.png", "--canny", "50,150", "--votes", 20, "--json")[1])
    assert [line["votes"] for line in said["lines"]] == want["votes"].tolist()


@pytest.mark.parametrize(
    ("region", "status", "message"),
    [
        ("mask.png", 0, ""),
        ("0,0,64,0,64,48,0,48", 0, ""),
        ("0,0,5,5", 2, "three or more corners"),
        ("absent.png", 1, "absent.png"),
        ("black.png", 1, "all black"),
        ("small.png", 1, "is 64x9, and the picture 64x48"),
        ("100,0,200,0,200,50", 1, "outside the picture"),
    ],
)
def test_regions_on_the_command_line(cli, region, status, message):
    for name, values in ("a", SCENE), ("mask", SCENE), ("black", 0 * SCENE), ("small", SCENE[:9]):
        pyhough.write_image(f"{name}.png", values)
    found = cli("a.png", "--cpu", "--region", region)
    assert found[0] == status and message in found[2] and ("1 line" in found[1]) == (status == 0)
    assert cli("a.png", "--region", "mask.png", "-o", "mask.png")[0] == 2


def test_a_higher_threshold_keeps_only_the_stronger_edge():
    image = paper(ink(SHAPE, 0, (100, 0)) * 0.1 + ink(SHAPE, 0, (300, 0)) * 0.9)
    assert (len(find(image)), len(find(image, edge_threshold=0.9))) == (2, 1)


def test_skew_of_a_page_of_text():
    page = np.full((700, 560), 255, np.uint8)
    for row in range(18):
        words = (
            "the quick brown fox jumps over a lazy dog "[row:] + "and runs home across the meadow"
        )
        cv2.putText(page, words[:44], (30, 60 + 34 * row), 0, 0.7, 0, 1, cv2.LINE_AA)
    turned = cv2.warpAffine(
        page, cv2.getRotationMatrix2D((280, 350), 3.2, 1), (560, 700), borderValue=255
    )
    lines = find(turned)
    assert pyhough.skew(lines) == pytest.approx(3.2, abs=0.1)
    assert (abs(lines["theta"] - np.pi / 2) < 0.2).all()
    assert np.isnan(pyhough.skew(lines[:0]))


def test_overlay_draws_the_segments_on_a_copy():
    image = paper(ink(SHAPE, 90, (240, 100), 3, 200))
    picture = pyhough.draw_lines(image, find(image))
    assert picture[100, 240].tolist() == [255, 0, 40]
    assert picture[100, 50].tolist() == [200] * 3 and image[100, 240] == 60
