"""Failing driver calls, memory over time, threads and processes."""

import ctypes
import gc
import json
import multiprocessing
import shutil
import tracemalloc
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import pyhough
from tests.helpers import DATA, ROOT, SCENE, python
from tests.samples import JOBS

UNKNOWN = 999


def live_objects(standin):
    pyhough.release_memory()
    return standin.standinLiveObjects()


@pytest.mark.standin
@pytest.mark.parametrize("name", JOBS)
@pytest.mark.parametrize("on_device", [False, True], ids=["host", "device"])
def test_each_driver_call_fails_in_turn(standin, name, on_device):
    image = SCENE[10:22, 20:36].copy()
    source, stream = (
        (pyhough.DeviceArray.from_host(image), pyhough.Stream()) if on_device else (image, None)
    )

    def twice():  # the second call builds a graph
        return [np.asarray(JOBS[name](source, stream=stream)) for _ in range(2)][1]

    want = twice()
    gc.collect()
    baseline, start = live_objects(standin), standin.standinCallCount()
    twice()
    calls, unreported = standin.standinCallCount() - start, 0
    for number in range(calls):
        assert live_objects(standin) == baseline, f"call {number - 1} leaked"
        failing = standin.standinCallCount() + number
        standin.standinFailCall(ctypes.c_long(number), UNKNOWN)
        try:
            assert_array_equal(twice(), want)
            # A run may end sooner than the first did, if its result's address gives it no graph.
            unreported += standin.standinCallCount() > failing
        except pyhough.CudaError as error:
            assert (
                error.result == UNKNOWN and error.call.startswith("cu") and error.call in str(error)
            )
        standin.standinFailCall(ctypes.c_long(-1), 0)
        assert standin.standinContextDepth() == 0
    assert unreported <= 8  # only clean-up calls fail with no error
    assert_array_equal(twice(), want)


@pytest.mark.standin
def test_the_call_after_running_out_of_memory_works():
    code = """
import numpy as np, pyhough
try:
    pyhough.distance_transform(np.ones((1000, 1000), bool))
except pyhough.CudaError as error:
    print(error.result, error)
    print(pyhough.distance_transform(np.eye(600)[::-1] > 0).max())
"""
    done = python("-c", code, STANDIN_MEMORY=2_500_000)
    assert done.stdout.startswith("2 out of memory on GPU 0: distance needs 4.0 MB"), done.stderr
    assert done.stdout.endswith("\n423.55756\n")


def test_memory_stays_flat_as_sizes_change(rng):
    images = [pyhough.DeviceArray.from_host(rng.random((9, 60)) < 0.1)[:, :w] for w in range(1, 61)]

    def held_after(rounds):
        for number in rounds:
            for image in images:
                for _ in range(2):
                    pyhough.distance_transform(image, sampling=1 + number)
        gc.collect()
        return pyhough.Device().memory_held(), tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        (device_before, host_before), (device, host) = held_after(range(2)), held_after(range(2, 8))
    finally:
        tracemalloc.stop()
    assert device <= device_before and host - host_before < 30_000


def test_eight_threads_give_the_serial_results():
    calls = [(job, np.roll(SCENE[: 30 + i], i, 1)) for i in range(4) for job in JOBS.values()]
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda call: call[0](call[1]), calls * 2))
    for result, (job, image) in zip(found, calls * 2, strict=True):
        assert_array_equal(result, job(image))


@pytest.mark.spawns
@pytest.mark.filterwarnings("ignore:.*fork")
def test_spawn_works_and_fork_says_so():
    want = pyhough.sobel(SCENE)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert_array_equal(
            pool.submit(pyhough.sobel, SCENE, device=pyhough.Device()).result(), want
        )
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        error = pool.submit(pyhough.sobel, SCENE).exception()
    assert isinstance(error, pyhough.CudaError) and "'spawn'" in str(error) and error.result == 3


@pytest.mark.spawns
def test_the_dask_example(tmp_path):
    pytest.importorskip("dask.distributed")
    for name in "ab":
        pyhough.write_image(tmp_path / f"{name}.png", SCENE)
    shutil.copy(DATA / "README.md", tmp_path / "c.png")
    done = python(ROOT / "examples/dask_folder.py", tmp_path)
    first, second, broken = map(json.loads, done.stdout.splitlines())
    assert len(first["lines"]) == 1 and second["lines"] == first["lines"]
    assert second["device"] == 1 % len(pyhough.devices()) and "c.png" in broken["error"]
