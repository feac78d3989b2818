"""Graphs that are kept, the budget, and running out of memory."""

import gc

import numpy as np
import pytest

import pyhough
from pyhough import DeviceArray
from pyhough.engine import workspace
from tests.helpers import SCENE, assert_same, python
from tests.samples import JOBS

SMALL_GPU = """
import numpy as np, pyhough
from pyhough.driver.calls import cu

def taken():
    with pyhough.Device() as gpu:
        return gpu.memory - cu.cuMemGetInfo()[1]

def stereo(rows):  # 80 kB of scratch for each row
    image = np.zeros((rows, 50), np.uint8)
    pyhough.stereo(image, image, 64, precision="float32", levels=1, iterations=1)
"""


def on_small_gpu(code, **environment):
    done = python("-c", SMALL_GPU + code, STANDIN_MEMORY=8_000_000, **environment)
    assert done.returncode == 0, done.stderr


@pytest.mark.standin
@pytest.mark.parametrize("name", ["refined", "standard", "distance", "stereo"])
def test_one_graph_serves_every_buffer_of_a_layout(standin, name):
    scenes = [np.roll(SCENE, 5 * i, 1) for i in range(6)]
    buffers = [DeviceArray.from_host(scene) for scene in scenes]
    pyhough.release_memory()
    calls = b"cuGraphInstantiateWithFlags", b"cuGraphLaunch"
    before = np.array([standin.standinCallsOf(call) for call in calls])
    results = [JOBS[name](buffer) for buffer in buffers]
    assert list([standin.standinCallsOf(call) for call in calls] - before) == [1, 5]
    for found, scene in zip(results, scenes, strict=True):
        assert_same(found, JOBS[name](scene, device="cpu"))


@pytest.mark.standin
def test_the_least_recently_used_graph_goes_first(standin, monkeypatch):
    monkeypatch.setattr(workspace, "MOST_PROGRAMS", 3)
    pyhough.release_memory()
    before = standin.standinCallsOf(b"cuGraphInstantiateWithFlags")
    for rows in range(10, 20):
        JOBS["distance"](SCENE)
        JOBS["distance"](SCENE[:rows])
    assert standin.standinCallsOf(b"cuGraphInstantiateWithFlags") == before + 1


def test_the_limit_bounds_what_is_kept(cache_limit):
    device = pyhough.Device()
    gc.collect()
    pyhough.release_memory()
    before, streams = device.memory_held(), [pyhough.Stream() for _ in range(6)]
    image = DeviceArray.from_host(SCENE)
    JOBS["stereo"](image)
    one = device.memory_held() - before
    for limit in (int(2.5 * one), 0):
        cache_limit(limit)
        for stream in streams:
            with pyhough.on_stream(stream):
                JOBS["stereo"](image)
        assert device.memory_held() - before - image.nbytes <= limit


@pytest.mark.standin
def test_memory_goes_back_after_a_large_job_and_after_a_failure():
    on_small_gpu("""
stereo(60)
assert taken() <= 1_000_000
try:
    pyhough.distance_transform(np.ones((1300, 1300), bool))
    raise SystemExit("it fitted")
except pyhough.CudaError as error:
    assert "out of memory" in str(error) and taken() <= 1_000_000
""")


@pytest.mark.standin
@pytest.mark.parametrize("pools", [0, 1])
def test_what_is_kept_goes_before_an_allocation_fails(pools):
    code = """
pyhough.set_cache_limit(16_000_000)
stereo(100)
assert taken() > 6_000_000
array = pyhough.DeviceArray(7_000_000)
assert array.__cuda_array_interface__
del array
stereo(100)
assert pyhough.gray(np.ones((1500, 2000), np.uint8)).all()
"""
    on_small_gpu(code, STANDIN_POOLS=pools)


@pytest.mark.standin
def test_a_large_array_goes_back_with_no_further_call():
    on_small_gpu("""
import pyhough.arrays.array
pyhough.arrays.array._LARGE_BYTES = 0
result = pyhough.gray(pyhough.DeviceArray((1000, 2000)))
del result
assert taken() <= 1_000_000
""")
