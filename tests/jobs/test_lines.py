"""The refined detector: kernels against the reference, and the reference against drawn lines."""

import json
import sys
from functools import partial

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pyhough
from pyhough.jobs import reports
from pyhough.jobs.edges.reference_gradients import planes_of
from pyhough.jobs.lines import gpu, plan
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
    want = find(image)
    assert len(want) > 5
    assert_same_lines(pyhough.find_lines(image), want)


@pytest.mark.parametrize("factor", [1, 2, 3, 7])
@settings(max_examples=3)
@given(seeds, layouts, st.booleans(), st.sampled_from([np.uint8, np.uint16]))
def test_shrinking_by_any_factor(factor, rng, layout, is_colour, dtype):
    shape = 5 * factor + 1, 260 * factor + 1, *[3] * is_colour
    image = rng.integers(0, 256, shape).astype(dtype) * dtype(np.iinfo(dtype).max // 255)
    plan.plan_for.cache_clear()
    with pytest.MonkeyPatch.context() as patch, pyhough.debug.stages("gray") as kept:
        patch.setattr(plan, "shrink_factor", lambda *_: factor)
        pyhough.find_lines(laid_out(image, layout))
    plan.plan_for.cache_clear()
    want = planes_of((image >> 8 * (dtype == np.uint16)).astype(np.uint8), factor)[0] >> 8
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
    assert turn < 0.02 and distance < 0.12 and 0 <= line["theta"] < np.pi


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


def ruled(rows, gap, width=120):
    image = np.full((rows * gap + 20, width), 240, np.uint8)
    image[10 : 10 + rows * gap : gap, 5:-5] = 20
    return image


def test_no_cap_cuts_the_result(cli, monkeypatch):
    image = ruled(70, 6)
    lines = find(image)
    np.testing.assert_allclose(np.sort(lines["rho"]), 10 + 6 * np.arange(70), atol=0.05)
    np.testing.assert_array_equal(find(image, max_lines=5), lines[:5])
    pyhough.write_image("a.png", image)
    said = json.loads(cli("a.png", "--cpu", "--json")[1])["lines"]
    assert [line["width"] for line in said] == lines["width"].tolist()
    assert len(cli("a.png", "--cpu")[1].splitlines()) == 72
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "and 20 more" in cli("a.png", "--cpu")[1]


def test_more_lines_than_a_batchs_share_or_than_the_limit(device, monkeypatch):
    image = ruled(9, 6, 60)
    monkeypatch.setattr(reports, "_BATCH_RECORDS", 4)
    monkeypatch.setattr(reports, "_FEWEST_RECORDS", 4)
    monkeypatch.setattr(gpu, "report_bytes", lambda *_: 16 + 32 * 99)
    assert [len(each) for each in pyhough.find_lines([image] * 2, batch=True, device=device)] == [
        9,
        9,
    ]
    monkeypatch.setattr(plan, "MOST_LINES", 8)
    with pytest.raises(pyhough.InputError, match="too many lines"):
        pyhough.find_lines(image[:-1], device=device)
    plan.plan_for.cache_clear()


def test_graph_paper():
    image = np.full((300, 380), 235.0)
    image[30:271:10, 30:351] = image[30:271, 30:351:10] = 190
    turn = cv2.getRotationMatrix2D((190, 150), 2.3, 1)
    image = cv2.warpAffine(image, turn, (380, 300), borderValue=235)
    lines = find(np.uint8(image + np.random.default_rng(0).normal(0, 2, image.shape)))
    assert len(lines) == 25 + 33 and lengths(lines).min() > 230
    assert pyhough.skew(lines) == pytest.approx(2.3, abs=0.02)


def test_a_tangle(rng):
    wanted = [(rng.uniform(0, 180), rng.uniform(0.3, 0.7, 2) * SHAPE[::-1]) for _ in range(40)]
    lines = find(paper(sum(ink(SHAPE, *each, 1.5) for each in wanted), 3))
    near = [[max(off_by(line, *each)) < 0.3 for line in lines] for each in wanted]
    assert np.any(near, 1).sum() >= 38 and len(lines) <= 41
    assert np.isnan(pyhough.skew(lines))


@pytest.mark.parametrize("width", [0, 1, 2, 3, 6])
def test_widths(width, device):
    image = np.full((120, 400), 220, np.uint8)
    image[60 : 60 + (width or 60)] = 30
    (line,) = pyhough.find_lines(image, device=device)
    assert line["width"] == pytest.approx(width, abs=0.2)


def test_a_thin_lines_width_is_measured_at_full_size():
    image = np.full((300, 4000), 220, np.uint8)
    image[151] = 30
    assert find(image)["width"].tolist() == pytest.approx([1], abs=0.3)


@pytest.mark.parametrize("peak", [0.7, 0])
def test_a_faint_streak_among_stars(peak, rng, device):
    shape = 300, 400
    sky = rng.normal(1000, 30, shape) + 30 * peak * ink(shape, 63, (200, 140), 3)
    sky[tuple(rng.integers(0, shape, (40, 2)).T)] = 60_000
    lines = pyhough.find_lines(sky.astype(np.uint16), device=device)
    assert len(lines) == (peak > 0)
    if peak:
        assert max(off_by(lines[0], 63, (200, 140))) < 0.7 and lengths(lines)[0] > 350
        assert_same_lines(lines, find(sky.astype(np.uint16)))


def test_rows_of_separate_things(rng):
    field = cv2.resize(rng.normal(80, 9, (150, 200)), (800, 600), interpolation=cv2.INTER_CUBIC)
    for x, y in np.ndindex(5, 45):
        centre = rng.normal((200 + 100 * x, 40 + 12 * y), 2)
        cv2.circle(field, centre.round().astype(int), int(rng.integers(3, 6)), 160, -1)
    lines = find(np.uint8(field + rng.normal(0, 3, field.shape)))
    np.testing.assert_allclose(np.sort(lines["x0"]), 200 + 100 * np.arange(5), atol=3)


@pytest.mark.parametrize("finder", [pyhough.find_lines, pyhough.find_segments])
def test_an_edge_between_colours_of_one_brightness(finder, device):
    image = np.full((60, 90, 3), (200, 0, 0), np.uint8)
    image[:, 40:] = 0, 102, 0
    assert np.ptp(pyhough.gray(image, device="cpu")) == 0
    assert finder(image, device=device)["x0"].tolist() == pytest.approx([39.5], abs=0.1)


@pytest.mark.parametrize("finder", [pyhough.find_lines, pyhough.find_segments])
@pytest.mark.parametrize("quarters", range(4))
def test_a_line_two_pixels_from_the_border(finder, quarters, device):
    image = np.zeros((80, 80), np.uint8)
    image[2, 10:70] = 255
    (line,) = finder(np.rot90(image, quarters), device=device)
    assert min(abs(line["rho"]), 79 - abs(line["rho"])) == pytest.approx(2, abs=0.3)
    assert line["width"] == pytest.approx(1, abs=0.2)


def test_angle_range_wraps(device):
    image = paper(sum(ink((150, 150), d, (75, 75), 2) for d in (5, 90, 172)))
    lines = pyhough.find_lines(image, min_theta=-0.2, max_theta=0.2, device=device)
    assert sorted(np.rint(np.degrees(lines["theta"]))) == [5, 172]


def test_no_lines_in_texture_or_circles(photo, rng):
    blotches = cv2.GaussianBlur(rng.normal(0, 1, SHAPE), (0, 0), 6) + 0.5
    disc = cv2.circle(np.zeros(SHAPE, np.uint8), (240, 180), 120, 255, -1, cv2.LINE_AA)
    for image in (photo("gravel.png"), blotches, disc, rng.random(SHAPE), np.ones(SHAPE)):
        assert len(find(image)) == 0


def test_clutter_raises_the_bar(photo, monkeypatch):
    gravel = photo("gravel.png")[:200, :200]
    assert len(find(gravel, min_length=18)) == 0
    monkeypatch.setattr(pyhough.kernels.liblines, "CLUTTER_BAR", 0)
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
def test_repeats_of_long_dashes_do_not_crowd_out_short_ones(device):
    y, x = np.mgrid[:100, :1440]
    image = paper((y % 30 // 2 == 7) & ((x - 5) % 48 < 28 + y // 10))
    find_dashes = partial(pyhough.find_lines, image, max_gap=4, min_length=20)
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


@pytest.mark.parametrize(
    ("tilts", "want"), [([], np.nan), ([3, 3.4, 20], 3.4), ([3, 9], np.nan), ([-5, 0, 5], np.nan)]
)
def test_skew_needs_lines_that_agree(tilts, want):
    lines = np.array([(np.radians(90 - tilt),) for tilt in [*tilts, 80]], [("theta", "f4")])
    assert pyhough.skew(lines) == pytest.approx(want, abs=1e-4, nan_ok=True)


def test_overlay_draws_the_segments_on_a_copy():
    image = paper(ink(SHAPE, 90, (240, 100), 3, 200))
    picture = pyhough.draw_lines(image, find(image))
    assert picture[100, 240].tolist() == [255, 0, 40]
    assert picture[100, 50].tolist() == [200] * 3 and image[100, 240] == 60
