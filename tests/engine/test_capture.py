"""Calls inside the caller's own CUDA graph."""

import gc
import time

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import pyhough
from pyhough import DeviceArray, InputError, on_stream
from tests.engine import caller
from tests.helpers import SCENE
from tests.samples import JOBS

pytestmark = pytest.mark.spawns  # the sanitizers do not follow a capture


@pytest.mark.parametrize("name", JOBS)
@pytest.mark.parametrize("way", ["argument", "torch", "on_stream"])
def test_a_job_is_captured_or_says_why_not(name, way, monkeypatch):
    job, graph, image = JOBS[name], caller.Graph(), caller.zeros_like(SCENE)
    want, dropped = job(SCENE, device="cpu"), [pyhough.sobel(image), pyhough.Event()]
    assert dropped[0].__cuda_array_interface__
    pyhough.Device().synchronize()
    with (
        monkeypatch.context() as patch,
        on_stream(graph.stream if way == "on_stream" else None),
        graph.capture(),
    ):
        dropped.clear()
        if way == "torch":
            caller.make_current(patch, "torch", graph.stream)
        options = {"stream": graph.stream} if way == "argument" else {}
        if np.ndim(want) < 2:
            with pytest.raises(InputError, match="to the host, so it cannot be captured"):
                job(image, **options)
            return
        found = job(image, **options)
        pyhough.sobel(pyhough.gray(image, **options), **options)  # dropped at once
    job(np.tile(SCENE, (2, 2, 1)))
    pyhough.release_memory()
    for scene in SCENE, SCENE[::-1]:
        image.upload(scene)
        graph.launch()
        assert_array_equal(found, job(scene, device="cpu"))
    graph.destroy()


def test_what_a_graph_holds_goes_with_the_graph():
    graph, image = caller.Graph(), DeviceArray.from_host(SCENE)
    gc.collect()
    pyhough.release_memory()
    before = image.device.memory_held()
    with on_stream(graph.stream), graph.capture():
        JOBS["stereo"](image)
        pyhough.gray(image, out=DeviceArray(SCENE.shape[:2]))
    pyhough.release_memory()
    assert image.device.memory_held() > before
    graph.launch()
    graph.destroy()
    for _ in range(500):  # the driver reports a graph's end from a thread of its own
        pyhough.release_memory()
        if image.device.memory_held() <= before:
            return
        time.sleep(0.01)
    pytest.fail("the memory never came back")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda image: pyhough.sobel(SCENE), "an array on the host"),
        (lambda image: pyhough.gray(image, out=np.empty((48, 64), "u1")), "an array on the host"),
        (lambda image: pyhough.stereo(image, image), "must read the range"),
        (lambda image: image.numpy(), "a download"),
        (lambda image: image.upload(SCENE), "upload reads"),
        (lambda image: DeviceArray.from_host(SCENE), "from_host reads"),
        (lambda image: pyhough.release_memory(), "release_memory waits"),
    ],
)
def test_a_refusal_leaves_the_capture_whole(call, cause):
    graph, image = caller.Graph(), DeviceArray.from_host(SCENE)
    with on_stream(graph.stream), graph.capture():
        with pytest.raises(InputError, match=f"{cause}.* cannot be captured"):
            call(image)
        found = pyhough.gray(image)
    graph.launch()
    assert_array_equal(found, SCENE[..., 0])
    graph.destroy()
