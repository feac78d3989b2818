"""The classic method, and its four kernels as a C program would launch them."""

import re
from functools import cache, partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import ndimage

import pyhough
from pyhough import DeviceArray
from pyhough.jobs.classic import reference
from pyhough.jobs.classic.plan import list_edges
from pyhough.kernels import libhough
from tests.helpers import (
    ROOT,
    assert_same_lines,
    ink,
    laid_out,
    layouts,
    own_kernel,
    paper,
    seeds,
    shapes,
)

SAMPLES = {"classic": partial(pyhough.find_lines, method="classic", theta=0.05)}

launches = st.sampled_from(
    [(1, 1), ((2, 3), (5, 7)), (40, 32), ((1, 1, 2), (4, 2, 3)), (2, (32, 32))]
)

SIGNATURES = dict(re.findall(r"\| `(\w+)` \| `(.*?)`", (ROOT / "docs/kernels.md").read_text()))


@cache
def kernel(name):
    return pyhough.Module(own_kernel(libhough, name).module.path).kernel(name, SIGNATURES[name])


@given(seeds, shapes(40, 50), launches)
def test_gray_and_sobel_for_any_launch(rng, shape, launch):
    rgb = rng.integers(0, 256, (*shape, 3), np.uint8)
    rgb[0, 0] = 255
    gray, edge = DeviceArray(shape), DeviceArray(shape)
    kernel("rgbToGray")(*launch, DeviceArray.from_host(rgb), gray, *shape[::-1])
    kernel("sobel")(*launch, gray, edge, *shape[::-1], 0.2)
    assert_array_equal(gray, np.floor(rgb @ [0.2126, 0.7152, 0.0722] + 0.5 + 1e-9))
    assert_array_equal(edge, pyhough.edges(gray.numpy(), device="cpu"))


@given(seeds, launches, st.sampled_from([(0, 9), (1, 1), (300, 7), (63, 40)]))
def test_votes_for_any_launch_and_ticks(rng, launch, ticks):
    angles, radii = ticks
    edges = list_edges(rng.random((30, 40)) < 0.1)
    votes = DeviceArray.from_host(np.zeros((radii + 2, angles), np.uint32))
    arguments = DeviceArray.from_host(edges), len(edges), votes[1:], 0.1, 2, angles, radii
    kernel("houghLine")(*launch, *arguments)
    want = reference.hough_line(edges, 0.1, 2, angles, radii)
    assert_array_equal(votes, np.pad(want, ((1, 1), (0, 0))))


@given(st.integers(0, 6283), st.integers(0, 40), launches)
def test_rendered_lines_have_no_gap(angle, radius, launch):
    line = np.array([angle << 16 | radius], np.uint32)
    frame = DeviceArray.from_host(np.zeros((45, 61), np.uint8))
    kernel("renderLinesPolar")(*launch, DeviceArray.from_host(line), 1, frame, 61, 45, 0.001, 2)
    assert_array_equal(frame, reference.render_lines(line, 45, 61, 0.001, 2))
    assert ndimage.label(frame.numpy(), np.ones((3, 3)))[1] <= 1
    y, x = np.nonzero(frame.numpy())
    assert (abs(x * np.cos(angle / 1000) + y * np.sin(angle / 1000) - 2 * radius) < 0.51).all()


@pytest.mark.parametrize("degrees", [0, 35, 90, 135, 170])
def test_one_line_at_any_angle(degrees, device):
    image = paper(ink((90, 120), degrees, (50.5, 50.5)))
    (line,) = pyhough.find_lines(image, method="classic", device=device)
    assert abs((np.degrees(line["theta"]) - degrees + 90) % 180 - 90) < 2
    assert abs(50.5 * (np.cos(line["theta"]) + np.sin(line["theta"])) - line["rho"]) < 2


@given(seeds, shapes(20, 40), layouts)
def test_equals_the_reference(rng, shape, layout):
    rgb = rng.integers(0, 256, (*shape, 3), np.uint8)
    options = {"method": "classic", "votes": 3, "theta": 0.05}
    want = pyhough.find_lines(rgb, device="cpu", **options)
    assert_same_lines(pyhough.find_lines(laid_out(rgb, layout), **options), want)
