"""Bad arguments, and `out=`."""

import inspect

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import pyhough
from pyhough import DeviceArray
from pyhough.engine.execute import execute
from pyhough.engine.request import Job, Request
from pyhough.jobs import distance, edges
from tests.helpers import SAXPY, SCENE

GRAY = SCENE[..., 0].copy()
NAN = float("nan")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pyhough.gray(np.zeros((0, 5))), "image is empty"),
        (lambda: pyhough.gray(np.zeros((3, 3, 2))), r"not \(3, 3, 2\)"),
        (lambda: pyhough.gray("photo.png"), "read_image"),
        (lambda: pyhough.gray([[1, 2], [3]]), "not an array"),
        (lambda: pyhough.gray(np.zeros((2, 2), complex)), "complex"),
        (lambda: pyhough.gray(np.broadcast_to(0, (1, 32769))), "32768 a side"),
        (lambda: pyhough.gray(np.broadcast_to(0, (20000, 20000))), r"2\^28"),
        (lambda: pyhough.gray(GRAY, weights="bt2020"), "weights must be one of"),
        (lambda: pyhough.gray(GRAY, device="cuda"), "device must be"),
        (lambda: pyhough.gray(GRAY, stream="main"), "stream must be"),
        (lambda: pyhough.edges(GRAY, NAN), "threshold must be"),
        (lambda: pyhough.edges(GRAY, 1.5), "from 0 to 1"),
        (lambda: pyhough.hough_lines(GRAY, 0), "rho must be above 0"),
        (lambda: pyhough.hough_lines(GRAY, 1, NAN), "theta must be"),
        (lambda: pyhough.hough_lines(GRAY, 1e-9), r"2\^28 cells"),
        (lambda: pyhough.hough_lines(GRAY, 1, 1e-20), r"2\^28 cells"),
        (lambda: pyhough.hough_lines(GRAY, min_theta=2, max_theta=1), "below min_theta"),
        (lambda: pyhough.hough_lines(GRAY, max_lines=2.5), "max_lines must be"),
        (lambda: pyhough.find_lines(GRAY, rho=2), "standard and classic"),
        (lambda: pyhough.find_lines(GRAY, min_length=NAN), "min_length"),
        (lambda: pyhough.find_lines(GRAY, method="classic", theta=1e-5), "65,535"),
        (lambda: pyhough.skew(np.zeros(3)), "result of find_lines"),
        (lambda: pyhough.distance_transform(GRAY, sampling=(1, NAN)), "sampling"),
        (lambda: pyhough.distance_transform(GRAY, sampling=2, squared=True), "cannot take"),
        (lambda: pyhough.stereo(GRAY, GRAY[1:], 8), "64x48 and right is 64x47"),
        (lambda: pyhough.stereo(GRAY, GRAY, 513), "from 2 to 512"),
        (lambda: pyhough.stereo(GRAY, GRAY, 8, levels=2, iterations=[1]), "lists 1 levels"),
        (lambda: pyhough.gray(GRAY, out=np.zeros((48, 64))), r"\(48, 64\) uint8"),
        (lambda: pyhough.gray(GRAY, out=DeviceArray((64, 48))), r"\(48, 64\) uint8"),
        (lambda: pyhough.gray(GRAY, out=np.broadcast_to(GRAY, GRAY.shape)), "read-only"),
        (lambda: pyhough.gray(GRAY, out=DeviceArray((48, 64)), device="cpu"), "on a GPU"),
        (lambda: pyhough.sobel_gradients(GRAY, out=GRAY), "tuple of 2"),
        (lambda: pyhough.sobel_gradients(GRAY, out=[GRAY.astype("i2")] * 2), "overlaps"),
        (lambda: pyhough.sobel((a := DeviceArray((4, 9)))[:, :5], out=a[:, 4:]), "overlaps"),
        (lambda: pyhough.gray(GRAY, stream=7), "stream must be"),
        (lambda: pyhough.gray(GRAY, stream=True), "stream must be"),
        (lambda: pyhough.set_cache_limit(-1), "nbytes must be"),
        (lambda: pyhough.sobel(image := DeviceArray((4, 4)), out=image), "overlaps"),
    ],
)
def test_a_bad_argument_is_named(call, message):
    with pytest.raises(ValueError, match=message) as caught:
        call()
    assert isinstance(caught.value, pyhough.Error)


@pytest.mark.parametrize("source", [np.asarray, DeviceArray.from_host])
@pytest.mark.parametrize("target", [np.asarray, DeviceArray.from_host])
@pytest.mark.parametrize("part", [np.s_[:48, :64], np.s_[1:49, 3:67], np.s_[::-2, ::2]])
def test_out_of_any_kind_and_strides(source, target, part):
    whole = np.full((48, 64) if part[0].start is part[0].step else (96, 128), 7, np.int16)
    first, second = target(whole.copy()), target(whole.copy())
    out = first[part], second[part]
    assert pyhough.sobel_gradients(source(SCENE), out=out) is out
    for written, want in zip(
        (first, second), pyhough.sobel_gradients(SCENE, device="cpu"), strict=True
    ):
        whole[part] = want
        assert_array_equal(written, whole)


def test_out_may_interleave_with_other_arrays():
    canvas = DeviceArray.from_host(np.hstack([GRAY, GRAY]))
    pyhough.sobel(canvas[:, :64], out=canvas[:, 64:])
    assert_array_equal(canvas, np.hstack([GRAY, pyhough.sobel(GRAY)]))
    for both in DeviceArray((48, 64, 2), np.int16), np.empty((48, 64, 2), np.int16):
        pyhough.sobel_gradients(GRAY, out=(both[..., 0], both[..., 1]))
        assert_array_equal(both, np.stack(pyhough.sobel_gradients(GRAY), -1))


def test_a_job_may_nest_others_and_have_many_outputs(device):
    def enqueue(queue, image, first, second, *gradients):
        for threshold, out in (0.05, first), (0.2, second):  # both ask for the same scratch
            distance.gpu.transform(queue, image, settings(threshold), out)
        edges.gpu.gradients(queue, image, *gradients)

    def reference(image):
        distances = (distance.reference.transform(image, settings(t)) for t in (0.05, 0.2))
        return *distances, *edges.reference.gradients(image)

    def settings(threshold):
        return distance.plan.Distance(False, False, False, None, threshold)

    job = Job(("image",), enqueue, reference, takes_stacks=True)
    outputs = tuple((t, GRAY.shape, np.dtype(t)) for t in ("f4", "f4", "i2", "i2"))
    for _ in range(3):
        out = [np.empty(shape, dtype) for _, shape, dtype in outputs]
        execute(Request(job, (GRAY,), (), outputs, device=device, out=out))
        assert_array_equal(out, reference(GRAY))


def test_the_result_stays_where_the_input_is():
    assert isinstance(pyhough.sobel(GRAY), np.ndarray)
    there = pyhough.sobel(DeviceArray.from_host(GRAY))
    assert isinstance(there, DeviceArray)
    assert_array_equal(there, pyhough.sobel(DeviceArray.from_host(GRAY), device="cpu"))


@pytest.mark.standin
def test_two_gpus():
    on_first, on_second = (DeviceArray.from_host(GRAY, gpu) for gpu in (0, 1))
    assert pyhough.sobel(on_second).device.index == 1
    assert_array_equal(pyhough.sobel(on_second), pyhough.sobel(on_first))
    with pytest.raises(pyhough.InputError, match="is on GPU 1, and this call runs on GPU 0"):
        pyhough.stereo(on_first, on_second, 4)


JUNK = [
    None,
    "x",
    -1,
    1e400,
    10**30,
    1j,
    [],
    [[1, 2], [3]],
    {},
    object(),
    np.arange(3),
    GRAY,
    b"\0",
    (0, None),
]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        *(
            (name, [GRAY])
            for name in ("gray", "sobel", "sobel_gradients", "edges", "count_nonzero")
        ),
        *(
            (name, [GRAY[:9, :9]])
            for name in ("find_lines", "hough_lines", "hough_accumulator", "distance_transform")
        ),
        ("stereo", [GRAY[:4, :4], GRAY[:4, :4], 2]),
        ("skew", [[]]),
        ("draw_lines", [GRAY, []]),
        ("read_image", ["a.png"]),
        ("read_pages", ["a.png"]),
        ("write_image", ["a.png", GRAY]),
        ("pinned_empty", [3]),
        ("DeviceArray", [3]),
        ("Module", [SAXPY]),
    ],
)
def test_every_error_is_ours(cli, name, arguments):
    function = getattr(pyhough, name)
    parameters = list(inspect.signature(function).parameters)
    pyhough.write_image("a.png", GRAY)
    foreign = []
    for parameter in parameters:
        for number, junk in enumerate(JUNK):
            try:
                function(**dict(zip(parameters, arguments, strict=False)) | {parameter: junk})
            except pyhough.Error:
                pass
            except Exception as error:
                foreign.append(f"{parameter}=JUNK[{number}]: {error!r}")
    assert foreign == []
