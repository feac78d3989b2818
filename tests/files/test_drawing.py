"""Overlays on the host, against each pixel's distance from what is drawn."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import pyhough
from pyhough.pictures import drawing

BLANK = np.zeros((40, 60), np.uint8)
ENDS = [(name, "f4") for name in ("x0", "y0", "x1", "y1")]
PLACES = np.arange(60) + 1j * np.arange(40)[:, None]


def drawn(*ends):
    return pyhough.draw_lines(BLANK, np.array([ends], ENDS))


@given(st.lists(st.tuples(*[st.integers(-15, 75)] * 4), min_size=1, max_size=4), st.integers(1, 21))
def test_a_stroke_covers_what_lies_within_half_its_width(ends, pen):
    distances = []
    for x0, y0, x1, y1 in ends:
        way, places = complex(x1 - x0, y1 - y0), PLACES - complex(x0, y0)
        along = (places / way).real.clip(0, 1) if way else 0
        distances.append(abs(places - along * way))
    distance = np.min(distances, 0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(drawing, "_STAMPS_AT_ONCE", 20)
        is_drawn = np.asarray(drawing.Overlay(BLANK, np.int32(ends), ((2, pen),))).any(2)
    assert is_drawn[distance < max(0.01, pen / 2 - 1.5)].all()
    assert not is_drawn[distance > pen / 2 + 1.5].any()


@pytest.mark.parametrize("pen", range(1, 22))
def test_a_level_stroke_is_as_wide_as_its_pen_all_along(pen):
    overlay = drawing.Overlay(BLANK, np.int32([(-9, 20, 70, 20)]), ((2, pen),))
    assert (np.asarray(overlay).any(2).sum(0) == pen).all()


def test_each_circle_is_a_closed_ring_with_a_mark_at_its_centre():
    circles = np.array([(18, 20, 15), (50, 8, 12)], [(name, "f4") for name in ("x", "y", "radius")])
    is_drawn = pyhough.draw_circles(BLANK, circles).any(2)
    rims = [abs(abs(PLACES - complex(x, y)) - radius) for x, y, radius in circles.tolist()]
    centres = [abs(PLACES - complex(x, y)) for x, y, _ in circles.tolist()]
    distance = np.min(rims + centres, 0)
    assert is_drawn[distance < 0.6].all() and not is_drawn[distance > 3].any()


def test_far_end_points_are_clipped():
    assert_array_equal(drawn(-1e30, 20, 3e38, 20), drawn(-5, 20, 70, 20))
    assert_array_equal(drawn(10, 10, 1e12, 1e12), drawn(10, 10, 90, 90))
    assert drawn(10, 10, 90, 90).any() and not drawn(1e9, 0, 0, 1e9).any()


def test_ends_too_far_to_clip_exactly_stay_on_their_line():
    lines = np.array([(2.0**power, 20, -(2.0**power), 20) for power in range(55, 70)], ENDS)
    is_drawn = pyhough.draw_lines(np.zeros((40, 1000), np.uint8), lines).any(2)
    assert is_drawn[20].all() and is_drawn.sum() == 5 * 1000
