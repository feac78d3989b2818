"""countNonZero against NumPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pyhough
from pyhough import DeviceArray
from tests.helpers import laid_out, layouts, seeds, shapes

SAMPLES = {"count": lambda image, **k: pyhough.count_nonzero(image[..., ::2, :], **k)}

DTYPES = ["?", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8"]


@given(seeds, shapes(9, 3000), layouts, st.sampled_from(DTYPES))
def test_count(rng, shape, layout, dtype):
    # Single bits, so that every byte of an element is the only one set somewhere.
    size = np.dtype(dtype).itemsize
    bits = rng.integers(0, 2, shape, "u8") << rng.integers(
        0, 1 if dtype == "?" else 8 * size, shape, "u8"
    )
    array = bits.astype(f"u{size}").view(dtype)
    assert pyhough.count_nonzero(laid_out(array, layout)) == np.count_nonzero(array)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_count_of_special_floats(dtype, device):
    values = np.array([np.nan, -0.0, 0, -np.inf, np.finfo(dtype).smallest_subnormal] * 9, dtype)
    assert pyhough.count_nonzero(values, device=device) == 27


def test_count_of_any_view(rng):
    array = rng.integers(0, 3, (5, 6, 7, 80), np.int16)
    there = DeviceArray.from_host(array)
    for part in np.s_[..., 1:], np.s_[::2, 1:, ::-3], np.s_[1, 2, 3, 4], np.s_[:0], np.s_[None, 2]:
        assert pyhough.count_nonzero(there[part]) == np.count_nonzero(array[part])
    broadcast = there.restrided(there.pointer, (2**33, 80), (0, 2))
    assert pyhough.count_nonzero(broadcast) == 2**33 * np.count_nonzero(array[0, 0, 0])


@pytest.mark.gpu
def test_count_past_32_bits():
    cupy = pytest.importorskip("cupy")
    ones = cupy.ones(2**32 + 12345, np.uint8)
    ones[-7] = 0
    assert pyhough.count_nonzero(ones[1:]) == 2**32 + 12343
