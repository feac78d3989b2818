"""`batch=True` equals a loop."""

import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import pyhough
from pyhough import DeviceArray, InputError, debug
from pyhough.driver.streams import LEGACY
from pyhough.engine import pieces
from pyhough.jobs import reports
from tests.engine import caller
from tests.helpers import SCENE, assert_same, laid_out, layouts, python, seeds, shapes
from tests.samples import JOBS

STACK = np.stack([np.roll(SCENE[:36], 7 * i, 1) * (i != 3) for i in range(5)])
ONE_LAUNCH_SET = "gray", "sobel", "count", "distance", "accumulator", "standard"
LIGHT = {
    "gradients": lambda image, **k: pyhough.sobel_gradients(image, **k)[1],
    "edges": lambda image, **k: pyhough.edges(image, 0.3, **k),
    "gray": pyhough.gray,
    "count": pyhough.count_nonzero,
    "indices": lambda mask, **k: pyhough.distance_transform(mask, return_indices=True, **k)[1],
    "spaced": lambda mask, **k: pyhough.distance_transform(mask, sampling=2, to="zero", **k),
    "lines": lambda mask, **k: pyhough.hough_lines(mask, 1, 0.3, 2, **k),
    "best": lambda mask, **k: pyhough.hough_lines(mask, 2, 0.2, 1, max_lines=4, **k),
}


def assert_equals_a_loop(job, source, stack=STACK, **options):
    found = job(source, batch=True, **options)
    assert len(found) == len(stack)
    for one, image in zip(found, stack, strict=True):
        assert_same(one, job(image, device="cpu"))


@pytest.mark.parametrize("name", JOBS)
@pytest.mark.parametrize("place", ["host", "gpu", "cpu"])
def test_every_job(name, place):
    source = DeviceArray.from_host(STACK[::-1])[::-1] if place == "gpu" else STACK
    for _ in range(2):
        assert_equals_a_loop(JOBS[name], source, device="cpu" if place == "cpu" else 0)


@pytest.mark.parametrize("name", LIGHT)
@given(
    rng=seeds,
    count=st.integers(1, 5),
    shape=shapes(40, 70),
    layout=layouts,
    form=st.sampled_from([("u1", ()), ("u1", (3,)), ("f4", ()), ("u2", (4,))]),
)
def test_any_size_type_and_strides(name, rng, count, shape, layout, form):
    dtype, channels = form
    size = count, *shape, *channels
    stack = (rng.integers(0, 256, size) * (rng.random(size) < 0.1)).astype(dtype)
    assert_equals_a_loop(LIGHT[name], laid_out(stack, layout), stack)


@pytest.mark.parametrize("name", JOBS)
def test_a_host_batch_goes_in_pieces(name, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 9000)
    assert_equals_a_loop(JOBS[name], STACK)


@pytest.mark.parametrize("name", JOBS)
def test_an_empty_batch(name, device):
    found, one = JOBS[name](STACK[:0], batch=True, device=device), JOBS[name](STACK[0])
    if isinstance(found, list):
        assert found == []
    else:
        assert found.shape == (0, *np.shape(one))
    if np.ndim(one) > 1 and name != "accumulator":
        out = np.empty(found.shape, found.dtype)
        assert JOBS[name](STACK[:0], batch=True, device=device, out=out) is out
    assert len(JOBS[name](DeviceArray.from_host(STACK)[:0], batch=True)) == 0


@pytest.mark.parametrize("target", [np.asarray, DeviceArray.from_host])
def test_a_strided_out(target):
    masks = STACK[..., 0] < 100
    distances, indices = (
        target(np.zeros((64, 36, 5), "f4")).T,
        target(np.zeros((5, 2, 36, 128), "i4")),
    )
    out = distances, indices[::-1, ..., ::2]
    pyhough.distance_transform(masks, batch=True, return_indices=True, out=out)
    want = pyhough.distance_transform(masks, batch=True, return_indices=True, device="cpu")
    for found, wanted in zip(out, want, strict=True):
        assert_array_equal(found, wanted)


@pytest.mark.parametrize("name", ONE_LAUNCH_SET)
def test_the_launches_do_not_grow_with_the_batch(name):
    launches = []
    for count in (1, 5):
        with debug.check(io.StringIO()) as check:
            JOBS[name](STACK[:count], batch=True)
        assert check.stages == 1 and not check.leaks
        launches.append(check.launches)
    assert launches[0] >= launches[1]


@pytest.mark.standin
@pytest.mark.parametrize("name", ["refined", "standard", "count"])
def test_a_batch_waits_once(name, standin):
    stack = DeviceArray.from_host(STACK)
    pyhough.release_memory()  # or the second call may find a cold workspace of an earlier test
    JOBS[name](stack, batch=True)
    before = standin.standinCallsOf(b"cuStreamSynchronize")
    JOBS[name](stack, batch=True)
    assert standin.standinCallsOf(b"cuStreamSynchronize") == before + 1


@pytest.mark.parametrize("name", ["refined", "stereo"])
def test_side_lanes_follow_the_producer(name):
    source, late = DeviceArray.from_host(STACK), caller.zeros_like(STACK)
    JOBS[name](late, batch=True)
    caller.stall(LEGACY)
    caller.copy(late, source, LEGACY)
    assert_equals_a_loop(JOBS[name], late)


@pytest.mark.spawns
@pytest.mark.parametrize("name", ["distance", "stereo"])
def test_capture(name):
    graph, stack = caller.Graph(), caller.zeros_like(STACK)
    with pyhough.on_stream(graph.stream), graph.capture():
        found = JOBS[name](stack, batch=True)
    stack.upload(STACK)
    graph.launch()
    assert_array_equal(found, JOBS[name](STACK, batch=True, device="cpu"))
    graph.destroy()


def test_an_image_with_more_lines_than_its_share(monkeypatch):
    monkeypatch.setattr(reports, "_BATCH_RECORDS", 0)
    masks = np.random.default_rng(0).random((3, 30, 40)) < [[[0.003]], [[0.2]], [[0]]]
    assert len(LIGHT["lines"](masks[1])) > 64
    for source in masks, DeviceArray.from_host(masks):
        assert_equals_a_loop(LIGHT["lines"], source, masks)


@pytest.mark.standin
@pytest.mark.parametrize("smallest_budget", [0, 2**40], ids=["budget", "out of memory"])
def test_scratch_that_would_not_fit(smallest_budget):
    code = f"""
import numpy as np, pyhough.engine.pieces
pyhough.engine.pieces.SMALLEST_BUDGET = {smallest_budget}
masks = np.random.default_rng(0).random((40, 40, 50)) < 0.02
find = lambda **k: np.concatenate(pyhough.hough_lines(masks, 1, 0.05, 3, batch=True, **k))["votes"]
assert np.array_equal(find(), find(device="cpu"))
"""
    done = python("-c", code, STANDIN_MEMORY=1_000_000)
    assert done.returncode == 0, done.stderr


@pytest.mark.gpu
def test_more_images_than_a_grid_holds():
    masks = np.random.default_rng(0).random((70_000, 3, 5)) < 0.3
    assert_array_equal(pyhough.count_nonzero(masks, batch=True), masks.sum((1, 2)))
    assert_array_equal(pyhough.distance_transform(masks, batch=True) == 0, masks)


@pytest.mark.gpu
@pytest.mark.spawns
def test_a_batch_past_32_bits():
    cupy = pytest.importorskip("cupy")
    image = np.random.default_rng(0).integers(0, 256, (1024, 1024), np.uint8)
    stack = cupy.zeros((4200, 1024, 1024), np.uint8)
    stack[-1] = cupy.asarray(image)
    for job in pyhough.sobel, LIGHT["gradients"], pyhough.count_nonzero, pyhough.distance_transform:
        assert_array_equal(job(stack, batch=True)[-1], job(image))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pyhough.sobel(STACK), "pass batch=True"),
        (lambda: pyhough.hough_lines(STACK[..., 0]), "pass batch=True"),
        (lambda: pyhough.sobel(SCENE[..., 0], batch=True), r"with batch=True, .* \(n, h, w\)"),
        (lambda: pyhough.count_nonzero(3, batch=True), "no first axis"),
        (lambda: pyhough.stereo(STACK, STACK[:2], 4, batch=True), "5 images and right has 2"),
        (lambda: pyhough.gray(STACK, batch=True, out=STACK[0, ..., 0]), r"\(5, 36, 64\)"),
    ],
)
def test_a_wrong_shape_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
