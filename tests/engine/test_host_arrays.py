"""NumPy arrays in and out: pinned results, staged copies, and strips."""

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
from pyhough.arrays import copies, pinned
from pyhough.driver import memory
from pyhough.driver.calls import cu
from pyhough.driver.streams import LEGACY
from pyhough.engine import pieces
from tests.engine import caller
from tests.helpers import SCENE, python, seeds, shapes
from tests.samples import JOBS

GRAY = np.random.default_rng(0).integers(0, 256, (90, 130), np.uint8)


@pytest.fixture(autouse=True)
def _small_arrays_count_as_large(monkeypatch):
    pyhough.release_memory()
    monkeypatch.setattr(pinned, "CHUNK_BYTES", 1000)
    monkeypatch.setattr(copies, "SMALLEST_STAGED", 500)
    monkeypatch.setattr(copies, "SMALLEST_PINNED_RESULT", 500)
    monkeypatch.setattr(pieces, "PIECE_BYTES", 1000)
    yield
    assert not pyhough.Device().in_flight
    pyhough.release_memory()


def is_pinned(array):
    which = cu.CUpointer_attribute.CU_POINTER_ATTRIBUTE_MEMORY_TYPE
    with pyhough.Device():
        return not cu.cuPointerGetAttribute(which, array.ctypes.data)[0]


@given(seeds, shapes(60, 200), st.sampled_from([(), (3,)]))
def test_strips_equal_the_whole(rng, shape, channels):
    image = rng.integers(0, 256, (*shape, *channels), np.uint8)
    for job in pyhough.gray, pyhough.sobel, pyhough.edges, pyhough.sobel_gradients:
        assert_array_equal(job(image), job(image, device="cpu"))
    for size in 5, 7:
        found = pyhough.sobel_gradients(image, size=size)
        assert_array_equal(found, pyhough.sobel_gradients(image, size=size, device="cpu"))


def test_targets_that_are_the_input_or_lie_among_its_rows():
    want, image, canvas = pyhough.sobel(GRAY, device="cpu"), GRAY.copy(), np.hstack([GRAY, GRAY])
    assert_array_equal(pyhough.sobel(image, out=image), want)
    assert_array_equal(pyhough.sobel(canvas[:, :130], out=canvas[:, 130:]), want)


@given(seeds, st.integers(0, 63), st.integers(1, 12_000))
def test_staging_keeps_every_byte(rng, offset, size):
    values = rng.integers(0, 256, offset + size, np.uint8)[offset:]
    there = DeviceArray.from_host(values)
    assert_array_equal(caller.read(there, LEGACY), values)
    back = np.full(size + 2 * offset + 1, 7, np.uint8)
    with there.device as device:
        part = back[offset : offset + size]
        copies.copy_now(device, LEGACY, lambda copier: copier.download(there, part))
    assert_array_equal(back, np.pad(values, (offset, offset + 1), constant_values=7))


def test_many_threads_copy_in_parallel_at_once(rng):
    values = rng.integers(0, 256, 3_000_001, np.uint8)

    def right(start):
        source = values[start : len(values) - 3 * start]
        target = np.zeros(len(source) + 1, np.uint8)
        copies._host_copy()(target.ctypes.data, source.ctypes.data, len(source))
        return (target[:-1] == source).all() and target[-1] == 0

    assert copies._host_copy() is not ctypes.memmove
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(right, range(0, 750_000, 3001)))


def test_only_our_own_memory_is_pinned(monkeypatch):
    monkeypatch.setattr(memory, "pin", mock.Mock(wraps=memory.pin))
    out = np.empty_like(GRAY)
    pyhough.sobel(GRAY, out=out)
    addresses = {call.args[0] for call in memory.pin.call_args_list}
    assert addresses and addresses <= {ours.ctypes.data for ours in pinned._pinned.values()}
    assert not is_pinned(GRAY) and not is_pinned(out)


@pytest.mark.parametrize("part", [np.s_[:1], np.s_[1:2], np.s_[-1:]])
def test_an_array_of_which_the_caller_has_pinned_a_part(part, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 1 << 30)
    image = np.frombuffer(mmap.mmap(-1, 3 * mmap.PAGESIZE), np.uint8).reshape(3, -1)
    image[...] = np.resize(GRAY, image.shape)
    want = pyhough.sobel(image, device="cpu")
    caller.driver("cuMemHostRegister", image[part].ctypes.data, mmap.PAGESIZE, 0)
    try:
        assert_array_equal(pyhough.sobel(image), want)
        assert_array_equal(pyhough.gray(want, out=image), want)
    finally:
        caller.driver("cuMemHostUnregister", image[part].ctypes.data)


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
    ids=["strips", "pieces", "branches"],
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
