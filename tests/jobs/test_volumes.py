"""Volumes, signed maps and labels: kernels against the reference, and both against SciPy."""

import json
from functools import partial

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

import pyhough
from pyhough import DeviceArray, distance_transform
from tests.helpers import laid_out, layouts, seeds, shapes

edt = ndimage.distance_transform_edt
sides = st.integers(1, 40), st.integers(1, 9), st.integers(1, 4)
long_sides = st.integers(100, 700), st.integers(1, 5), st.integers(1, 3)
volumes = (st.tuples(*sides) | st.tuples(*long_sides)).flatmap(st.permutations).map(tuple)
sizes = (
    volumes
    | shapes(70, 70)
    | st.tuples(st.integers(31, 36), st.integers(1, 1300))
    | shapes(4, 2500)
    | shapes(300, 5)
)
spacings = st.sampled_from([None, None, 2, (2.5, 0.7, 1), (0.01, 40, 3)])


def cells(rng, shape):
    """Labels that touch, with background among them."""
    seeded = rng.random(shape) < rng.choice([0.002, 0.02, 0.4])
    seeded[tuple(rng.integers(shape))] = True
    return rng.integers(0, 4, shape)[*edt(~seeded, return_indices=True)[1]]


def to_the_rest(inside, spacing):
    return np.where(inside, np.inf, 0) if inside.all() else edt(inside, spacing)


@pytest.mark.parametrize("kind", ["plain", "signed", "labels"])
@given(
    rng=seeds,
    shape=sizes,
    layout=layouts,
    spacing=spacings,
    dtype=st.sampled_from("BhIq"),
    to_zero=st.booleans(),
)
def test_equals_scipy(kind, rng, shape, layout, spacing, dtype, to_zero):
    labels = cells(rng, shape).astype(dtype) << 8 * (np.dtype(dtype).itemsize - 1)
    spacing = spacing[: len(shape)] if isinstance(spacing, tuple) else spacing
    sites, options = (labels != 0) != to_zero, {"to": "zero" if to_zero else "nonzero"}
    if kind == "labels":
        want, options = (
            sum(to_the_rest(labels == n, spacing) for n in np.unique(labels) if n),
            {"to": "other_label"},
        )
    else:
        want = to_the_rest(~sites, spacing) - (
            to_the_rest(sites, spacing) if kind == "signed" else 0
        )
        labels = -labels.astype("f4") if dtype == "I" else labels
    transform = partial(
        distance_transform,
        volume=len(shape) == 3,
        signed=kind == "signed",
        sampling=spacing,
        **options,
    )

    reference, nearest = transform(labels, return_indices=True, device="cpu")
    assert_allclose(reference, want, rtol=2e-7)
    there = laid_out(labels, layout)
    assert_allclose(transform(there), reference, rtol=2e-7 if spacing else 0)
    found, indices = map(np.asarray, transform(there, return_indices=True))
    assert_allclose(found, reference, rtol=2e-7 if spacing else 0)
    if np.isfinite(want).all():
        offsets = np.moveaxis(indices - np.indices(shape), 0, -1) * (spacing or 1)
        assert_allclose(np.linalg.norm(offsets, axis=-1), abs(want), rtol=1e-6)
        assert kind != "plain" or sites[*indices].all()
    if spacing is None:
        assert_array_equal(indices, nearest)
    if spacing is None and kind != "signed":
        assert_array_equal(
            transform(there, squared=True), np.minimum(np.rint(np.square(want)), 2**32 - 1)
        )


def test_sides_that_change_far_apart_in_a_row():
    labels = np.repeat(np.int16([[3, 0, 3, 7, 0]] * 33), [1, 1100, 64, 1200, 31], 1)
    for options in {"signed": True}, {"signed": True, "to": "zero"}, {"to": "other_label"}:
        assert_array_equal(
            distance_transform(labels, **options),
            distance_transform(labels, device="cpu", **options),
        )


@pytest.mark.parametrize("shape", [(2, 1, 32768), (1, 32768, 2), (32768, 2, 1)])
@pytest.mark.parametrize("sampling", [None, 1])
def test_the_longest_side_with_one_site_in_a_corner(shape, sampling):
    sites = np.zeros(shape, bool)
    sites[0, 0, 0] = True
    want = np.linalg.norm(np.indices(shape), axis=0).astype(np.float32)
    assert_array_equal(distance_transform(sites, volume=True, sampling=sampling), want)


@pytest.mark.gpu
@pytest.mark.parametrize("shape", [(1024, 1024, 1024), (2, 32767, 32768)])
def test_a_huge_volume_with_one_site_in_a_corner(shape):
    sites = np.zeros(shape, bool)
    sites[0, 0, 0] = True
    found = distance_transform(DeviceArray.from_host(sites), volume=True, squared=True)
    for part in np.s_[-1:, -9:, :], np.s_[:1, 500:502, :], np.s_[-1:, :3, :]:
        places = np.ix_(*(np.arange(side)[each] for side, each in zip(shape, part, strict=True)))
        assert_array_equal(found[part], sum(axis**2 for axis in places))


def test_scratch_is_at_most_eight_bytes_a_voxel():
    for shape in (40, 40, 40), (2, 200, 160), (200, 160, 2):
        there, out = DeviceArray.from_host(np.ones(shape, bool)), DeviceArray(shape, np.float32)
        pyhough.release_memory()
        before = there.device.allocator.allocated
        distance_transform(there, volume=True, signed=True, sampling=(1, 2, 3), out=out)
        assert there.device.allocator.allocated - before <= 8 * there.size


def test_a_batch_into_strided_results(rng):
    stack = rng.random((2, 3, 4, 5)) < 0.1
    out = tuple(
        DeviceArray(shape[::-1], kind).T
        for shape, kind in ((stack.shape, "f4"), ((2, 3, 3, 4, 5), "i4"))
    )
    transform = partial(distance_transform, stack, volume=True, batch=True, return_indices=True)
    for found, want in zip(transform(out=out), transform(device="cpu"), strict=True):
        assert_array_equal(found, want)


@pytest.mark.parametrize(
    ("shape", "options", "message"),
    [
        ((5, 6, 7), {}, "pass volume=True"),
        ((5, 6, 3), {"to": "other_label"}, "pass volume=True"),
        ((5, 6), {"volume": True}, r"must be \(d, h, w\)"),
        ((2048, 1024, 1024), {"volume": True}, "2.31 - 1 in all"),
        ((40000, 1, 1), {"volume": True}, "32768 a side"),
        ((5, 6, 7), {"volume": True, "sampling": (1, 2)}, "three as"),
        ((5, 6, 7), {"volume": True, "edge_threshold": 0.1}, "edges of a photo"),
        ((5, 6), {"signed": True, "squared": True}, "unsigned"),
        ((5, 6), {"signed": True, "to": "other_label"}, "two sides"),
        ((5, 6), {"to": "other_label"}, "must be integers"),
    ],
)
def test_what_means_nothing_is_refused(shape, options, message):
    with pytest.raises(pyhough.InputError, match=message):
        distance_transform(np.broadcast_to(np.float32(0), shape), **options)


@pytest.mark.parametrize("name", ["a.tif", "a.npy"])
def test_the_command_takes_a_stack(cli, rng, name):
    labels = cells(rng, (5, 12, 14)).astype(np.uint16)
    np.save("a.npy", labels), tifffile.imwrite("a.tif", labels, photometric="minisblack")
    assert ("--volume" if name == "a.npy" else "5 done") in cli("distance", name)[2]
    said = json.loads(
        cli("distance", name, "--volume", "--signed", "--sampling", "2,1,1", "--json")[1]
    )
    want = distance_transform(labels, volume=True, signed=True, sampling=(2, 1, 1))
    assert_array_equal(tifffile.imread("a.distance.tif"), want)
    assert [said[key] for key in ("slices", "height", "min", "max")] == [
        5,
        12,
        want.min(),
        want.max(),
    ]
    cli("distance", name, "--volume", "--to", "other-label", "--squared", "-o", "b.npy")
    assert_array_equal(
        np.load("b.npy"), distance_transform(labels, volume=True, to="other_label", squared=True)
    )
    assert "tif, nii or npy" in cli("distance", name, "--volume", "-o", "b.png")[2]


def test_signed_pictures_diverge_and_colours_are_labels(cli):
    colours = np.repeat(np.uint8([[(9, 0, 0), (0, 9, 0), (0, 0, 0)]]), 4, 1)
    pyhough.write_image("a.png", colours)
    cli("distance", "a.png", "--signed")
    (red, _, blue) = pyhough.read_image("a.distance.png")[0].T.astype(int)
    assert (blue[:8] > red[:8]).all() and (blue[8:] < red[8:]).all()
    cli("distance", "a.png", "--to", "other-label", "-o", "b.npy")
    assert np.load("b.npy").tolist() == [[4, 3, 2, 1, 1, 2, 2, 1, 0, 0, 0, 0]]
