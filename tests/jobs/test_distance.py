"""The distance transform: kernels against the reference, and both against SciPy."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

import pyhough
from pyhough import distance_transform
from tests.helpers import laid_out, layouts, seeds, shapes

SAMPLES = {
    "distance": partial(pyhough.distance_transform, edge_threshold=0.1),
    "volume": lambda image, **k: distance_transform(
        image[..., :9, :, :], volume=True, to="other_label", **k
    ),
}

sizes = st.one_of(shapes(150, 200), shapes(12, 2500), shapes(1200, 9))
densities = st.sampled_from([0, 0.0005, 0.02, 0.6])


def scatter(rng, shape, density):
    mask = rng.random(shape) < density
    mask[tuple(rng.integers(shape))] = True
    return mask


@given(seeds, sizes, densities, layouts)
def test_equals_scipy(rng, shape, density, layout):
    mask = scatter(rng, shape, density)
    want = ndimage.distance_transform_edt(~mask)
    reference, nearest = distance_transform(mask, return_indices=True, device="cpu")
    assert_array_equal(reference, want.astype(np.float32))
    assert mask[*nearest].all()
    assert_allclose(np.hypot(*(nearest - np.indices(shape))), want)
    assert_array_equal(distance_transform(laid_out(mask, layout)), reference)
    squared, indices = distance_transform(
        laid_out(~mask, layout), to="zero", squared=True, return_indices=True
    )
    assert_array_equal(squared, np.rint(want**2))
    assert_array_equal(indices, nearest)


@given(seeds, sizes, densities, st.sampled_from([2, (0.3, 1.7), (40, 0.01), (1e-3, 5)]))
def test_sampling(rng, shape, density, sampling):
    mask = scatter(rng, shape, density)
    want = ndimage.distance_transform_edt(~mask, sampling)
    for device in (0, "cpu"):
        found, nearest = distance_transform(
            mask, sampling=sampling, return_indices=True, device=device
        )
        assert_allclose(found, want, rtol=2e-7)
        assert mask[*nearest].all()
        steps = (nearest - np.indices(shape)).T * sampling
        assert_allclose(np.hypot(*steps.T), want, rtol=2e-7)


@pytest.mark.parametrize(
    ("shape", "site"),
    [
        ((3, 32768), (0, 0)),
        ((3, 32768), (-1, -1)),
        pytest.param((32768, 3), (0, 0), marks=pytest.mark.gpu),
        ((32768, 1), (-1, -1)),
    ],
)
def test_the_longest_side(shape, site, device):
    mask = np.zeros(shape, bool)
    mask[site] = True
    want = ndimage.distance_transform_edt(~mask)
    assert_array_equal(distance_transform(mask, device=device), want.astype(np.float32))
    assert_allclose(distance_transform(mask, sampling=3, device=device), 3 * want, rtol=2e-7)


@pytest.mark.parametrize("shape", [(1, 1), (40, 130), (2, 32768)])
def test_no_site(shape, device):
    mask = np.zeros(shape)
    for sampling in (None, (1, 2)):
        found, nearest = distance_transform(
            mask, sampling=sampling, return_indices=True, device=device
        )
        assert np.isposinf(found).all() and (nearest == -1).all()
    assert (distance_transform(mask, squared=True, device=device) == 2**32 - 1).all()


def test_any_nonzero_value_is_a_site(device):
    mask = np.array([[np.nan, 0, -0.0, 0, 1e-300, 0]])
    assert distance_transform(mask, device=device).tolist() == [[0, 1, 2, 1, 0, 1]]
    rgba = np.array([[(0, 0, 0, 255), (0, 0, 256, 255)]], np.int32)
    assert distance_transform(rgba, device=device).tolist() == [[1, 0]]


def test_edges_as_sites(photo, device):
    image = photo("coffee.png")[:120]
    want = ndimage.distance_transform_edt(pyhough.edges(image, 0.3, device="cpu") == 0)
    assert_allclose(distance_transform(image, edge_threshold=0.3, device=device), want, rtol=2e-7)


def test_scratch_is_under_4_bytes_a_pixel(rng):
    mask = pyhough.DeviceArray.from_host(scatter(rng, (200, 300), 0.01))
    out = pyhough.DeviceArray(mask.shape, np.float32)
    pyhough.release_memory()
    before = mask.device.memory_held()
    distance_transform(mask, out=out)
    assert 0 < mask.device.memory_held() - before < 4 * mask.size


@pytest.mark.gpu
@pytest.mark.parametrize("shape", [(8192, 32768), (32768, 8192)])
def test_the_largest_image(shape):
    cupy = pytest.importorskip("cupy")
    mask = cupy.zeros(shape, bool)
    mask[0, 0] = True
    y, x = cupy.arange(shape[0])[:, None], cupy.arange(shape[1])
    assert (cupy.asarray(distance_transform(mask, squared=True)) == y * y + x * x).all()
    assert (cupy.asarray(distance_transform(mask)) == cupy.sqrt(y * y + x * x).astype("f4")).all()
