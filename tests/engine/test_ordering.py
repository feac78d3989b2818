"""The order of calls among streams, behind producers and consumers that are still running."""

import gc
import weakref
from contextlib import nullcontext

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import pyhough
from pyhough import DeviceArray, Stream, on_stream
from pyhough.driver.streams import LEGACY
from tests.engine import caller
from tests.engine.caller import Foreign
from tests.helpers import SAXPY, SCENE, assert_same
from tests.samples import JOBS

GRAY = SCENE[..., 0].copy()


@pytest.mark.parametrize("name", JOBS)
@pytest.mark.parametrize("way", ["legacy", "argument", "named", "torch", "cupy", "on_stream"])
def test_a_call_lies_between_its_producer_and_its_consumer(name, way, monkeypatch):
    job, stream = JOBS[name], LEGACY if way == "legacy" else Stream()
    # The call runs on a stream of its own, and so has to order itself.
    options = {"stream": stream if way == "argument" else Stream()}
    source, late, want = DeviceArray.from_host(SCENE), caller.zeros_like(SCENE), job(SCENE)
    image = DeviceArray.view(Foreign(late, stream)) if way == "named" else late
    if way in ("torch", "cupy"):
        caller.make_current(monkeypatch, way, stream)
    for _ in range(3):
        caller.stall(stream)
        caller.copy(late, source, stream)
        with on_stream(stream) if way == "on_stream" else nullcontext():
            found = job(image, **options)
        caller.driver("cuMemsetD8Async", late.pointer, 0, late.nbytes, caller.stream_handle(stream))
        assert_same(caller.read(found, stream) if isinstance(found, DeviceArray) else found, want)


@pytest.mark.overlaps
def test_on_stream_waits_for_no_other_stream():
    image, busy, free = DeviceArray.from_host(SCENE), Stream(), Stream()

    def count_on(stream):
        with on_stream(stream):
            return pyhough.count_nonzero(JOBS["distance"](image))

    pyhough.release_memory()
    (want,) = {count_on(stream) for stream in (busy, free) * 3}
    caller.stall(LEGACY, 400_000_000)
    caller.stall(busy, 400_000_000)
    with on_stream(busy):
        pending = JOBS["distance"](image)
    with on_stream(free):  # this takes new scratch, and no more pinned memory
        mine = JOBS["distance"](image).numpy()
    assert caller.is_busy(busy) and caller.is_busy(LEGACY)
    assert np.count_nonzero(mine) == pyhough.count_nonzero(pending) == want


@pytest.mark.parametrize("first", [None, "own"])
@pytest.mark.parametrize("second", [None, "own", "download", "kernel"])
def test_a_result_is_ready_wherever_it_is_used_next(first, second):
    image, stream = DeviceArray.from_host(GRAY), first and Stream()
    saxpy = pyhough.Module(SAXPY).kernel("saxpy", "float a, const float* x, float* y, u32 count")
    want, total = JOBS["distance"](GRAY), caller.zeros_like(GRAY.astype("f4"))
    caller.stall(stream or LEGACY)
    with on_stream(stream):
        result = JOBS["distance"](image)
    del stream
    with on_stream(second and Stream()):
        if second == "kernel":
            saxpy(12, 256, 1.0, result, total, total.size)
            result = total
        elif second != "download":
            assert pyhough.count_nonzero(result) == np.count_nonzero(want)
        assert_array_equal(result, want)


def test_scratch_is_not_shared_with_a_call_that_is_still_queued():
    images = [np.roll(GRAY, 9 * i, 1) for i in range(4)]
    there = [DeviceArray.from_host(image) for image in images]
    streams = [Stream(), None, Stream(), None]
    for _ in range(3):
        results = []
        for image, stream in zip(there, streams, strict=True):
            caller.stall(stream or LEGACY, 2_000_000)
            with on_stream(stream):
                results.append(JOBS["distance"](image))
        JOBS["distance"](GRAY.T)
        for found, image in zip(results, images, strict=True):
            assert_array_equal(found, JOBS["distance"](image, device="cpu"))


@pytest.mark.parametrize("limit", [None, 0])
def test_a_dropped_result_lasts_until_a_stream_has_read_it(limit, cache_limit):
    cache_limit(limit)
    image, stream = DeviceArray.from_host(GRAY), Stream()
    copies = [caller.zeros_like(GRAY) for _ in range(80)]
    for copy in copies:
        result = pyhough.gray(image, stream=stream)
        pointer, _ = result.__cuda_array_interface__["data"]
        caller.stall(stream, 200_000)
        caller.copy(copy, pointer, stream)
        del result
        pyhough.sobel(image)
    assert all((caller.read(copy, stream) == GRAY).all() for copy in copies)


def test_a_library_that_takes_a_result_in_another_stream_waits_for_it(monkeypatch):
    image, stream = DeviceArray.from_host(GRAY), Stream()
    caller.stall(LEGACY)
    result = pyhough.gray(image)
    caller.make_current(monkeypatch, "torch", stream)
    assert result.__cuda_array_interface__["stream"] == LEGACY
    assert_array_equal(caller.read(result, stream), GRAY)


def test_upload_waits_for_those_who_read_the_old_values():
    image = DeviceArray.from_host(GRAY)
    caller.stall(LEGACY)
    with on_stream(Stream()):
        result = pyhough.gray(image)
    image.upload(0 * GRAY)
    assert_array_equal(result, GRAY)


def test_another_librarys_input_is_held_until_it_has_been_read():
    foreign = Foreign(DeviceArray.from_host(GRAY))
    alive = weakref.ref(foreign)
    result = pyhough.gray(foreign)
    del foreign
    gc.collect()
    assert alive() is not None
    assert_array_equal(result, GRAY)
    pyhough.count_nonzero(result)
    assert alive() is None


@pytest.mark.standin
def test_a_stream_of_another_gpu_is_refused():
    with pytest.raises(pyhough.InputError, match="stream is on GPU 1, and this call runs on GPU 0"):
        pyhough.gray(GRAY, stream=Stream(1))
    with on_stream(Stream(0)), pytest.raises(pyhough.InputError, match="stream is on GPU 0"):
        pyhough.gray(GRAY, device=1)


@pytest.mark.standin
def test_calls_on_gpu_arrays_do_not_wait(standin):
    image, stream = DeviceArray.from_host(SCENE), Stream()
    for size in (20, 30, 40):  # the scratch grows
        for name in ("accumulator", "sobel", "distance", "stereo"):
            caller.stall(stream)
            JOBS[name](image[:size], stream=stream)
            assert caller.is_busy(stream)


@pytest.mark.parametrize("earlier", ["writes", "reads"])
def test_an_out_that_is_reused_on_another_stream_waits_for_its_earlier_use(earlier):
    image, black, out = (
        DeviceArray.from_host(GRAY),
        caller.zeros_like(GRAY),
        caller.zeros_like(GRAY),
    )
    slow, quick = Stream(), Stream()
    pyhough.gray(image, out=out).numpy()
    caller.stall(slow)
    with on_stream(slow):
        copy = pyhough.gray(image, out=out) if earlier == "writes" else pyhough.gray(out)
    with on_stream(quick):
        pyhough.gray(black, out=out)
    quick.synchronize(), slow.synchronize()
    assert not out.numpy().any()
    assert earlier == "writes" or (copy.numpy() == GRAY).all()


@pytest.mark.parametrize("writer", ["job", "kernel"])
def test_whatever_last_wrote_an_array_is_its_producer(writer):
    saxpy = pyhough.Module(SAXPY).kernel("saxpy", "float a, const float* x, float* y, u32 count")
    ones, stream = DeviceArray.from_host(np.ones((3, 3), "f4")), Stream()
    values = caller.zeros_like(ones)
    caller.stall(stream)
    with on_stream(stream):
        if writer == "job":
            pyhough.depth(ones, 1, 1, out=values)
        else:
            saxpy(1, 9, 1.0, ones, values, 9)
    with on_stream(Stream()):
        assert pyhough.count_nonzero(values) == 9


@pytest.mark.parametrize("way", ["on_stream", "torch"])
def test_an_event_is_recorded_where_calls_run(way, monkeypatch):
    stream, event = Stream(), pyhough.Event()
    if way == "torch":
        caller.make_current(monkeypatch, way, stream)
    caller.stall(stream, 200_000_000)
    with on_stream(stream if way == "on_stream" else None):
        event.record()
    event.seconds_since(event)
    assert not caller.is_busy(stream)


def test_a_shared_array_keeps_the_stream_that_it_named():
    with on_stream(stream := Stream()):
        result = pyhough.gray(DeviceArray.from_host(GRAY))
        assert result.__cuda_array_interface__["stream"] == stream.handle
    alive = weakref.ref(stream)
    del stream
    gc.collect()
    assert alive() is not None
    del result
    assert alive() is None
