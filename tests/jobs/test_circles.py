"""Circles: kernels against the reference, and the reference against drawn discs."""

import json
from functools import partial

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import pyhough
from pyhough.jobs.circles import gpu
from tests.conftest import STANDIN
from tests.helpers import ink, laid_out, layouts, paper, seeds, shapes

find = partial(pyhough.find_circles, device="cpu")


def disc(shape, x, y, radius):
    rows, columns = np.indices(shape)
    return np.clip(radius + 0.5 - np.hypot(columns - x, rows - y), 0, 1)


def rings(circles):
    return sorted(circles[["x", "y", "radius"]].tolist())


SAMPLES = {"circles": partial(pyhough.find_circles, max_radius=7)}


@settings(max_examples=8)
@given(
    seeds,
    shapes(70, 130),
    layouts,
    st.booleans(),
    st.sampled_from([{}, {"concentric": False}, {"min_radius": 9, "max_radius": 20}]),
)
def test_kernels_equal_the_reference(rng, shape, layout, has_region, options):
    places = rng.uniform([0, 0, 4], [shape[1], shape[0], 25], (4, 3))
    image = paper(
        sum(disc(shape, *place) - disc(shape, *place * [1, 1, 0.5]) / 2 for place in places) / 2, 5
    )
    region = ink(shape, rng.uniform(0, 360), (40, 30)) if has_region else None
    there = None if region is None else laid_out(region, layout)
    assert_array_equal(
        pyhough.find_circles(laid_out(image, layout), region=there, **options),
        find(image, region=region, **options),
    )


def test_the_coins(photo):
    coins = photo("coins.png")
    assert len(find(coins, concentric=False)) == 24
    part = coins[:160, :130] if STANDIN else coins
    assert_array_equal(pyhough.find_circles(part), find(part))


@pytest.mark.parametrize("radius", [5.2, 11.3, 47, 140])
@pytest.mark.parametrize("polarity", [1, -1])
def test_one_accurate_circle(radius, polarity):
    shape, middle = (int(2 * radius) + 20,) * 2, radius + 9
    image = paper(0.5 + polarity * (disc(shape, middle + 0.3, middle - 0.4, radius) - 0.5), 3)
    assert_allclose(rings(find(image)), [(middle + 0.3, middle - 0.4, radius)], atol=0.1)


def test_arcs_overlaps_and_rings():
    shape = 120, 330
    arc = disc(shape, 50, 60, 40) * ink(shape, 90, (0, 50))
    overlapping = np.maximum(disc(shape, 140, 60, 30) * 0.6, disc(shape, 180, 60, 25))
    image = paper(arc + overlapping + disc(shape, 270, 60, 45) - disc(shape, 270, 60, 30), 2)
    found = find(image)
    assert_allclose(sorted(found["radius"]), [25, 30, 30, 40, 45], atol=0.3)
    assert (np.diff(found["coverage"]) <= 0).all() and 0.5 < found["coverage"][-1] < 0.65
    assert len(find(image, concentric=False)) == 4
    assert_allclose(
        sorted(find(image, min_radius=28, max_radius=41)["radius"]), [30, 30, 40], atol=0.3
    )
    assert_array_equal(find(image, max_circles=2), found[:2])


def test_a_region_keeps_its_own_circles_and_adds_none():
    shape = 100, 200
    rows, columns = np.indices(shape)
    image = paper(
        disc(shape, 40, 50, 20)
        + disc(shape, 150, 30, 15)
        - np.hypot(columns - 130, rows - 70) / 300
    )
    assert_allclose(
        rings(find(image, region=disc(shape, 40, 50, 30) + disc(shape, 130, 70, 20))),
        [(40, 50, 20)],
        atol=0.3,
    )


def assert_one_each(found, places, radius, tolerance):
    x, y = np.transpose(places)
    apart = np.hypot(found["x"][:, None] - x, found["y"][:, None] - y)
    assert len(found) == len(places) and apart.min(0).max() < tolerance
    np.testing.assert_allclose(found["radius"], radius, atol=tolerance)


@pytest.mark.parametrize("radius", [8, 12, 20])
def test_discs_that_touch_on_all_sides(radius, device):
    shape = 9 * radius, 11 * radius
    places = radius * np.array(
        [(1.7 + 2 * i + j % 2, 1.7 + 3**0.5 * j) for i, j in np.ndindex(4, 4)]
    )
    inked = np.minimum(sum(disc(shape, *place, radius) for place in places), 1)
    image = cv2.GaussianBlur(paper(inked, 2), (0, 0), 0.6)
    assert_one_each(pyhough.find_circles(image, device=device), places, radius, 1)


def ovals(radius, ratio, thickness=-1):
    image = np.full((3 * radius, 9 * radius), 220, np.uint8)
    places = [(radius * (1.5 + 3 * i), 1.5 * radius) for i in range(3)]
    for number, place in enumerate(places):
        axes = 16 * radius, round(16 * radius * ratio)
        centre = [round(16 * at) for at in place]
        cv2.ellipse(image, centre, axes, 50 * number, 0, 360, 20, thickness, cv2.LINE_AA, 4)
    return image, places


@pytest.mark.parametrize(("radius", "ratio"), [(10, 0.85), (18, 0.8), (40, 0.8)])
def test_a_slightly_oval_cell_counts_once(radius, ratio, device):
    image, places = ovals(radius, ratio)
    found = pyhough.find_circles(image, device=device)
    assert_one_each(found, places, radius * ratio**0.5 + 0.5, 0.6)
    assert_array_equal(found, find(image))


def test_soft_grainy_cells_with_uneven_outlines(rng, device):
    y, x = np.mgrid[:48, :192]
    places = [(24 + 48 * i, 24) for i in range(4)]
    inside = sum(
        abs(z := x - u + 1j * (y - v)) < 12 + 1.1 * np.cos(3 * np.angle(z) + u) for u, v in places
    )
    image = np.uint8(rng.normal(25 + 40 * cv2.GaussianBlur(inside * 1.0, (0, 0), 3), 3))
    found = pyhough.find_circles(image, device=device)
    assert_one_each(found, places, 12, 1)
    assert_array_equal(found, find(image))


@pytest.mark.parametrize("sigma", [3, 5, 9])
def test_soft_spots(sigma, rng, device):
    y, x = np.mgrid[: 8 * sigma, : 16 * sigma]
    places = [(4.2 * sigma, 3.9 * sigma), (11.5 * sigma, 4.1 * sigma)]
    spots = sum(np.exp(-((x - u) ** 2 + (y - v) ** 2) / (2 * sigma**2)) for u, v in places)
    image = np.uint8(30 + 150 * spots + rng.normal(0, 3, x.shape))
    assert_one_each(pyhough.find_circles(image, device=device), places, 1.3 * sigma, 0.15 * sigma)


@pytest.mark.parametrize("centre", [(50, -8), (106, 45), (50, 99)])
def test_an_arc_whose_centre_is_outside(centre, device):
    found = pyhough.find_circles(paper(disc((90, 100), *centre, 36)), device=device)
    assert_one_each(found, [centre], 36, 0.3)


def test_a_ball_on_a_colour_of_the_same_brightness(device):
    inside = disc((70, 90), 45, 33, 20)[..., None]
    image = np.uint8(np.rint(inside * (255, 0, 0) + (1 - inside) * (0, 130, 0)))
    assert_one_each(pyhough.find_circles(image, device=device), [(45, 33)], 20, 0.2)


def test_an_enlarged_photo_has_the_same_count(photo):
    part = photo("coins.png")[90:230, 120:310]
    enlarged = cv2.resize(part, None, fx=3, fy=3, interpolation=cv2.INTER_CUBIC)
    assert len(find(enlarged, concentric=False)) == len(find(part, concentric=False)) == 6


def test_no_circles_in_texture_noise_squares_or_loops_of_print(photo, rng):
    y, x = np.mgrid[:100, :100] // 20
    clouds = cv2.GaussianBlur(rng.normal(0.5, 1, (200, 200)), (0, 0), 4)
    others = ovals(14, 0.8, 4)[0], ovals(20, 0.6)[0], paper((x + y) % 2), paper(x % 2 * (y % 2))
    for image in (
        photo("gravel.png")[:200, :200],
        rng.random((100, 100)),
        np.ones((1, 1)),
        clouds,
        *others,
    ):
        assert len(find(image)) == 0


@pytest.mark.parametrize("short", ["_PIXELS_FOR_A_CENTRE", "_PIXELS_FOR_A_CANDIDATE", "_REPORT"])
def test_more_than_there_is_room_for(short, monkeypatch):
    image = paper(np.tile(disc((20, 20), 10, 10, 6), (2, 3)))
    pyhough.release_memory()  # and with it, the launches that were recorded with other limits
    monkeypatch.setattr(gpu, "_SPARE_ROOM", 2)
    monkeypatch.setattr(
        gpu, short, gpu._REPORT._replace(most_ranked=5) if short == "_REPORT" else 10**6
    )
    found = pyhough.find_circles(image)
    assert len(found) == 6
    assert_array_equal(found, find(image))
    pyhough.release_memory()


@pytest.mark.gpu
def test_ninety_thousand_circles():
    image = np.tile(paper(disc((18, 18), 9, 9, 6)), (300, 300))
    found = pyhough.find_circles(image, max_radius=8)
    assert len(found) == 300**2 and (found == pyhough.find_circles(image, max_radius=8)).all()


def test_limits_that_contradict_each_other(cli):
    for options in {"min_radius": 9, "max_radius": 8}, {"max_radius": 3}:
        with pytest.raises(pyhough.InputError, match=r"max_radius .* is below"):
            find(np.ones((9, 9)), **options)
    assert cli("circles", "a.png", "--min-radius", 9, "--max-radius", 8)[0] == 2


def test_the_command_and_its_picture(cli):
    image = paper(disc((50, 60), 30, 25, 15))
    pyhough.write_image("a.png", image)
    (said,) = json.loads(cli("circles", "a.png", "--json")[1])["circles"]
    assert said == pytest.approx({"x": 30, "y": 25, "radius": 15, "coverage": 1}, abs=0.1)
    is_red = (pyhough.read_image("a.circles.png") == (255, 0, 40)).all(2)
    assert is_red[25, [15, 30, 45]].all() and not is_red[25, 22]
    assert "no circle: try wider radius limits" in cli("circles", "a.png", "--min-radius", 20)[2]
    far = np.array([(1e9, 0, 1e9), (5, 5, 0)], [(name, "f4") for name in ("x", "y", "radius")])
    assert pyhough.draw_circles(image, far).shape == (50, 60, 3)
