"""NumPy arrays in and out: pinned results, pinned inputs, and strips."""

import ctypes
import gc
import mmap
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import pyhough
from pyhough import DeviceArray
from pyhough.core import batches
from pyhough.driver import copies, registry
from pyhough.driver.calls import cu
from tests.helpers import SCENE, python, seeds, shapes
from tests.runtime import caller
from tests.samples import JOBS

GRAY = np.random.default_rng(0).integers(0, 256, (90, 130), np.uint8)


@pytest.fixture(autouse=True)
def _small_arrays_count_as_large(monkeypatch):
    monkeypatch.setattr(registry, "SMALLEST_PINNED", 500)
    monkeypatch.setattr(copies, "SMALLEST_PINNED_RESULT", 500)
    monkeypatch.setattr(batches, "PIECE_BYTES", 1000)
    yield
    assert registry._claims == []


def is_pinned(array):
    which = cu.CUpointer_attribute.CU_POINTER_ATTRIBUTE_MEMORY_TYPE
    with pyhough.Device():
        return not cu.cuPointerGetAttribute(which, array.ctypes.data)[0]


@given(seeds, shapes(60, 200), st.sampled_from([(), (3,)]))
def test_strips_equal_the_whole(rng, shape, channels):
    image = rng.integers(0, 256, (*shape, *channels), np.uint8)
    for job in pyhough.gray, pyhough.sobel, pyhough.edges, pyhough.sobel_gradients:
        assert_array_equal(job(image), job(image, device="cpu"))
    assert not is_pinned(image)


def test_targets_that_are_the_input_or_lie_among_its_rows():
    want, image, canvas = pyhough.sobel(GRAY, device="cpu"), GRAY.copy(), np.hstack([GRAY, GRAY])
    assert_array_equal(pyhough.sobel(image, out=image), want)
    assert_array_equal(pyhough.sobel(canvas[:, :130], out=canvas[:, 130:]), want)


def pages(count):
    return np.frombuffer(mmap.mmap(-1, count * mmap.PAGESIZE), np.uint8)


@pytest.mark.parametrize("offset", [0, 16, mmap.PAGESIZE - 1])
def test_an_input_shares_its_end_pages_with_targets(offset, monkeypatch):
    monkeypatch.setattr(registry, "register", mock.Mock(wraps=registry.register))
    monkeypatch.setattr(batches, "PIECE_BYTES", 1 << 30)
    image = np.tile(GRAY, (mmap.PAGESIZE // 2000, 1))
    frames = pages(30)[offset : offset + 3 * image.size].reshape(3, *image.shape)
    frames[1] = image
    for target in frames[0], frames[2]:
        assert_array_equal(pyhough.gray(frames[1], out=target), image)
    assert registry.register.call_count == 4


@pytest.mark.standin
@given(st.integers(0, mmap.PAGESIZE), st.integers(8 * mmap.PAGESIZE, 12 * mmap.PAGESIZE))
def test_a_large_input_is_pinned_in_two_parts_that_leave_out_only_its_ends(offset, size):
    values = pages(14)[offset : offset + size]
    values[:] = 1
    with (
        mock.patch.object(copies, "_SMALLEST_SHARE", 500),
        mock.patch.object(registry, "register", wraps=registry.register) as register,
    ):
        assert pyhough.count_nonzero(values) == size
    (first, first_size, _), (second, second_size, _) = (c.args for c in register.call_args_list)
    assert 0 <= first - values.ctypes.data < mmap.PAGESIZE and second == first + first_size
    assert 0 <= values.ctypes.data + size - (second + second_size) < mmap.PAGESIZE


def test_a_download_into_bytes_that_another_call_has_pinned_read_only():
    memory, there = pages(5), DeviceArray.from_host(GRAY)
    first = memory.ctypes.data + mmap.PAGESIZE
    with there.device:
        other = registry.claim(first, first + mmap.PAGESIZE, registry.READ_ONLY)
        assert other.flags == registry.READ_ONLY
        out = memory[mmap.PAGESIZE - 1000 :][: GRAY.size].reshape(GRAY.shape)
        pyhough.gray(there, out=out)
        registry.give_up(other)
    assert_array_equal(out, GRAY)


def test_threads_may_pass_overlapping_views():
    def right(top):
        view = GRAY[top % 50 : top % 50 + 40]
        return (
            pyhough.count_nonzero(view) == np.count_nonzero(view)
            and (pyhough.gray(view) == view).all()
        )

    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(right, range(0, 1400, 7)))


def test_results_are_pinned_up_to_the_bound_and_outlive_everything(cache_limit):
    gc.collect()
    cache_limit(4 * 60_000)
    results = [pyhough.gray(GRAY + np.uint8(i))[5:] for i in range(12)]
    assert [is_pinned(result) for result in results] == [True] * 4 + [False] * 8
    pyhough.release_memory()
    for i, result in enumerate(results):
        result += 1
        assert type(result) is np.ndarray and (result == GRAY[5:] + np.uint8(i + 1)).all()
    address = results[0].ctypes.data - 5 * 130
    del results[0]
    assert pyhough.gray(GRAY).ctypes.data == address


def test_a_dropped_result_is_not_overwritten_while_a_library_copies_it(monkeypatch):
    stream, there = pyhough.Stream(), caller.zeros_like(GRAY)
    caller.make_current(monkeypatch, "torch", 1)
    monkeypatch.setattr(registry, "SMALLEST_PINNED", 2**30)  # to unpin would wait for the copy
    pyhough.release_memory()
    result = pyhough.gray(GRAY)
    caller.stall(stream)
    caller.driver("cuMemcpyHtoDAsync", there.pointer, result.ctypes.data, GRAY.size, stream.handle)
    del result
    pyhough.gray(0 * GRAY)
    assert_array_equal(caller.read(there, stream), GRAY)


def test_pinned_empty():
    source, out = pyhough.pinned_empty(GRAY.shape), pyhough.pinned_empty([90, 130], ">f4")
    assert is_pinned(source) and out.dtype == ">f4" and pyhough.pinned_empty((0, 3)).shape == (0, 3)
    source[...] = GRAY
    assert_array_equal(pyhough.sobel(source, out=source), pyhough.sobel(GRAY, device="cpu"))
    assert is_pinned(source)
    with pytest.raises(pyhough.InputError, match="bad shape"):
        pyhough.pinned_empty((3, -1))


@pytest.mark.spawns
@pytest.mark.parametrize(
    "machine", [{"STANDIN_PINNABLE": 0}, {"STANDIN_GPUS": 0, "CUDA_VISIBLE_DEVICES": ""}]
)
def test_ordinary_memory_serves_where_none_can_be_pinned(machine):
    code = """
import numpy as np, pyhough
image = pyhough.pinned_empty((2000, 2000))
image[...] = 7
assert (pyhough.gray(image) == 7).all()
"""
    done = python("-c", code, **machine)
    assert done.returncode == 0, done.stderr


@pytest.mark.standin
@pytest.mark.parametrize(
    "call",
    [
        lambda: pyhough.sobel(GRAY.reshape(10, -1)),
        lambda: JOBS["distance"](np.stack([SCENE[:9, :30]] * 3), batch=True),
        lambda: pyhough.stereo(
            *[GRAY[:10, :20].reshape(2, 5, 20)] * 2, 2, levels=1, iterations=1, batch=True
        ),
    ],
    ids=["strips", "pieces", "lanes"],
)
def test_each_driver_call_fails_in_turn(standin, call):
    def live_objects():
        pyhough.release_memory()
        return standin.standinLiveObjects()

    want = call().copy()
    gc.collect()
    baseline, start = live_objects(), standin.standinCallCount()
    call()
    for number in range(standin.standinCallCount() - start):
        assert live_objects() == baseline, f"call {number - 1} leaked"
        standin.standinFailCall(ctypes.c_long(number), 999)
        try:
            assert_array_equal(call(), want)
        except pyhough.CudaError as error:
            assert error.result == 999
        standin.standinFailCall(ctypes.c_long(-1), 0)
