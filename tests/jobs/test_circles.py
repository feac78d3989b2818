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


def test_discs_that_touch():
    shape = 150, 190
    places = [(24 + 40 * (i + j % 2 / 2), 24 + 34.64 * j) for j in range(4) for i in range(4)]
    image = cv2.GaussianBlur(
        paper(np.max([disc(shape, *place, 20) for place in places], 0), 2), (0, 0), 0.8
    )
    assert len(find(image)) == 16


def test_no_circles_in_texture_noise_or_ovals(photo, rng):
    ovals = np.full((60, 200), 230, np.uint8)
    for x in range(15, 200, 24):
        cv2.ellipse(
            ovals, (16 * x, 16 * 30), (16 * 6, 16 * 6 + 11), 0, 0, 360, 20, -1, cv2.LINE_AA, 4
        )
    for image in (photo("gravel.png")[:200, :200], rng.random((100, 100)), np.ones((1, 1)), ovals):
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
