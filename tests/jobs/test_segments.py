"""Segments: kernels against the reference, and the reference against drawn edges."""

import json
from functools import partial

import cv2
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import pyhough
from pyhough.jobs import reports
from pyhough.jobs.segments import gpu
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

SAMPLES = {"segments": pyhough.find_segments}

find = partial(pyhough.find_segments, device="cpu")


@given(seeds, shapes(70, 110), layouts, st.booleans(), st.sampled_from([0, 3, 50]))
def test_kernels_equal_the_reference(rng, shape, layout, has_region, noise):
    strokes = (
        ink(shape, rng.uniform(0, 180), rng.random(2) * shape[::-1], w) for w in (None, 1, 5)
    )
    image = paper(sum(strokes) / 2, noise)
    region = ink(shape, rng.uniform(0, 360), (20, 20)) if has_region else None
    there = None if region is None else laid_out(region, layout)
    assert_same_lines(
        pyhough.find_segments(laid_out(image, layout), region=there), find(image, region=region)
    )


@pytest.mark.parametrize("name", ["rocket.jpg", "coffee.png", "text.png"])
def test_kernels_equal_the_reference_on_photos(photo, name):
    image = photo(name)[-120:, :200] if STANDIN else photo(name)
    assert len(find(image)) > 10
    assert_same_lines(pyhough.find_segments(image), find(image))


@pytest.mark.parametrize(("blur", "factor"), [(0.1, 1), (2, 2)])
def test_a_large_image_is_shrunk_only_if_it_is_soft(blur, factor):
    image = cv2.GaussianBlur(paper(ink((256, 1600), 88, (800, 130.3))), (0, 0), blur)
    with pyhough.debug.stages("edge") as kept:
        (line,) = found = pyhough.find_segments(image)
    assert_same_lines(found, find(image))
    assert kept["edge"].shape == (256 // factor, 1600 // factor)
    assert max(off_by(line, 88, (800, 130.3))) < 0.05 and line["votes"] > 1580


@given(st.floats(0, 180), st.sampled_from([None, 1, 2]))
@example(38.75, 2)  # whose flanks make the same bid
def test_one_accurate_segment(degrees, width):
    (line,) = find(paper(ink((200, 260), degrees, (130.3, 90.6), width), noise=2))
    turn, distance = off_by(line, degrees, (130.3, 90.6))
    assert turn < 0.1 and distance < 0.15 and 0 <= line["theta"] < np.pi


def test_ends_lengths_and_limits(device):
    mask = np.zeros((60, 150), bool)
    mask[20, 10:140] = mask[40, 30:60] = mask[40, 80:96] = True
    find = partial(pyhough.find_segments, mask, device=device)
    assert_allclose(spans(find()), [[9.5, 139.5], [29.5, 59.5], [79.5, 95.5]], atol=1.1)
    assert_allclose(find()["rho"], [20, 40, 40], atol=0.6)
    assert_same_lines(find(min_length=25), find()[:2])
    assert_same_lines(find(max_segments=1), find()[:1])


@pytest.mark.parametrize("noise", [0, 5, 20, 60])
def test_next_to_nothing_in_noise(noise, rng):
    assert len(find(rng.normal(128, noise, (360, 480)).clip(0, 255).astype(np.uint8))) <= 1


@pytest.mark.parametrize("limit", ["ranked", "reported"])
def test_more_segments_than_a_report_holds(limit, monkeypatch):
    image = np.tile(np.pad(np.full((16, 16), 255, np.uint8), 3), (4, 6))
    pyhough.release_memory()  # and with it, the launches that were recorded with other limits
    if limit == "ranked":
        monkeypatch.setattr(gpu, "_REPORT", gpu._REPORT._replace(most_ranked=90))
    monkeypatch.setattr(reports, "_BATCH_RECORDS", 0)
    for most in None, 5:
        (found,) = pyhough.find_segments(image[None], max_segments=most, batch=True)
        assert_same_lines(found, find(image)[:most])
        assert len(found) == (most or 96)


@pytest.mark.gpu
def test_a_quarter_of_a_million_segments():
    image = np.tile(np.pad(np.full((16, 16), 255, np.uint8), 3), (250, 250))
    found = pyhough.find_segments(image)
    assert len(found) == 4 * 250**2 and (found == pyhough.find_segments(image)).all()


def test_the_command(cli):
    pyhough.write_image("a.png", SCENE)
    said = json.loads(cli("segments", "a.png", "--json", "--region", "0,0,100%,0,100%,30,0,30")[1])
    want = find(SCENE, region=np.indices(SCENE.shape[:2])[0] <= 30)
    assert len(want) and len(want) == len(said["segments"]) and want[0] != find(SCENE)[0]
    assert said["segments"][0] == pytest.approx(
        dict(zip(want.dtype.names, want[0].tolist(), strict=True))
    )
    assert (pyhough.read_image("a.segments.png") == pyhough.draw_lines(SCENE, want)).all()
    assert "no segment: try a lower --min-length" in cli("segments", "a.png", "--min-length", 99)[2]
