"""Each job from C and from Python: the same launches and arguments, and the same result."""

import ctypes as c
import math

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import pyhough
from pyhough import DeviceArray
from pyhough.kernels.common import CIRCLE, LINE, SEGMENT
from tests.c_library import (
    HEADER,
    TYPES,
    Image,
    Output,
    Refusal,
    Workspace,
    image,
    launches,
    output,
)
from tests.conftest import STANDIN
from tests.engine import caller
from tests.helpers import DATA, ink, paper

pytestmark = pytest.mark.filterwarnings("ignore::pyhough.Notice")
upload = DeviceArray.from_host
PHOTO = pyhough.read_image(DATA / "coffee.png")
BAD_ARGUMENT, OUT_OF_MEMORY, CUDA_ERROR = 1, 2, 3


class Case:
    """Random inputs and options. Each job below returns its Python call and its C call."""

    def __init__(self, seed, work):
        self.rng, self.work = np.random.default_rng(seed), work
        self.shape = tuple(self.pick(1, 2, 5, 33, 47, 64, 70, 91) for _ in "yx")

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def options(self, **choices):
        return {name: self.pick(*each) for name, each in choices.items() if self.pick(0, 1)}

    def placed(self, values, axis=1):
        """Put values on the GPU, packed or with a pitch at an odd address."""
        margins = [(0, 0)] * values.ndim
        margins[axis] = before, _ = self.pick((0, 0), (1, 6))
        part = (*[slice(None)] * axis, slice(before, before + values.shape[axis]))
        return upload(np.pad(values, margins))[part]

    def picture(self, is_gray=False):
        (height, width), (y, x) = self.shape, self.rng.integers(100, size=2)
        values = PHOTO[::3, ::3][y // 3 :, x:][:height, :width].copy()
        cv2.circle(values, (width // 2, height // 2), 11, (250, 250, 250), -1, cv2.LINE_AA)
        for row in range(4, height, 11):
            cv2.line(values, (0, row), (width, row + 3), (0, 0, 0), 2, cv2.LINE_AA)
        return values[..., 1] if is_gray or self.pick(0, 1) else values

    def filled(self, name, arguments, shape, dtype, count=1):
        outs = [DeviceArray(shape, dtype) for _ in range(count)]

        def call():
            self.work.call(name, *arguments(), *map(output, outs))
            return outs if count > 1 else outs[0]

        return call


def simple(case, name, ours, theirs=None, dtype="u1", count=1):
    picture, settings = case.placed(case.picture()), ours if theirs is None else theirs
    from_c = case.filled(name, lambda: (image(picture), settings), case.shape, dtype, count)
    return lambda: getattr(pyhough, name)(picture, **ours), from_c


def gray(case):
    number = case.pick(0, 1, 2)
    return simple(
        case, "gray", {"weights": ["bt601", "bt709", "mean"][number]}, {"weights": number}
    )


def sobel(case):
    mode = case.pick("magnitude", "classic")
    return simple(case, "sobel", {"mode": mode}, {"classic": mode == "classic"})


def edges(case):
    return simple(case, "edges", case.options(threshold=[0.03, 0.1, 1]))


def sobel_gradients(case):
    size, border = case.pick(1, 3, 3, 5, 7, -1), case.pick("replicate", "reflect")
    ours = {"size": "scharr" if size < 0 else size, "border": border}
    theirs = {"size": size, "reflect": border == "reflect"}
    return simple(case, "sobel_gradients", ours, theirs, "i4" if size == 7 else "i2", 2)


def canny(case):
    options = case.options(low=[20.5, 400], high=[90, 1e12], size=[3, 5, 7], l2=[True])
    return simple(case, "canny", options)


def count_nonzero(case):
    mask = case.placed(case.picture() // 128)
    return lambda: pyhough.count_nonzero(mask), lambda: case.work.number(
        "count_nonzero", c.c_uint64, image(mask)
    )


def distance_transform(case):
    depth, to = case.pick(0, 0, 1, 7), case.pick(0, 0, 1, 2)
    shape = (depth,) * (depth > 0) + case.shape
    mask = case.placed(case.rng.choice(np.uint8([0] * 20 + [1, 2]), shape), len(shape) - 1)
    is_signed, has_indices = to < 2 and case.pick(False, False, True), case.pick(False, False, True)
    sampling = case.pick((), (), (2.0, 0.7, 1.5)[: len(shape)])
    squared = not (sampling or is_signed) and case.pick(False, True)
    ours = {
        "signed": is_signed,
        "squared": squared,
        "sampling": sampling or None,
        "volume": depth > 0,
    }
    ours |= {"to": ["nonzero", "zero", "other_label"][to], "return_indices": has_indices}
    theirs = {
        "to": to,
        "depth": depth,
        "is_signed": is_signed,
        "squared": squared,
        "sampling": sampling,
    }
    out, indices = (
        DeviceArray(shape, "u4" if squared else "f4"),
        DeviceArray((len(shape), *shape), "i4"),
    )

    def from_c():
        first = image(mask[0] if depth else mask)
        wanted = {"indices": output(indices, -2)} if has_indices else {}
        case.work.call("distance_transform", first, theirs | wanted, output(out, -2))
        return (out, indices) if has_indices else out

    return lambda: pyhough.distance_transform(mask, **ours), from_c


def detector(case, name, picture, dtype, ours, theirs=None):
    picture = case.placed(picture)
    return (
        lambda: getattr(pyhough, name)(picture, **ours),
        lambda: case.work.records(name, picture, ours if theirs is None else theirs, dtype),
    )


def angles(case):
    return case.pick(
        {}, {}, {"min_theta": -0.4, "max_theta": 1.7}, {"min_theta": 1.6, "max_theta": 1.6}
    )


def hough_lines(case):
    options = case.options(rho=[0.3, 2], theta=[0.007, 0.3], threshold=[1, 9, 9], max_lines=[1, 30])
    mask = case.picture(is_gray=True) // 200
    return detector(case, "hough_lines", mask, LINE, options | angles(case))


def find_lines(case):
    options = case.options(
        edge_threshold=[0.05, 0.4], votes=[5, 40], max_lines=[2], max_gap=[0.5, 9]
    )
    options |= case.options(min_length=[3, 30.5], min_distance=[2, 14]) | angles(case)
    return detector(case, "find_lines", case.picture(), SEGMENT, options)


def find_segments(case):
    options = case.options(min_length=[5, 25.5], max_segments=[3])
    return detector(case, "find_segments", case.picture(), SEGMENT, options)


def find_circles(case):
    options = case.options(min_radius=[4, 9.3], max_radius=[12.5, 200], max_circles=[1])
    concentric = case.pick(True, False)
    ours, theirs = (
        options | {"concentric": concentric},
        options | {"one_for_each_centre": not concentric},
    )
    return detector(case, "find_circles", case.picture(), CIRCLE, ours, theirs)


def page_skew(case):
    page, options = (
        case.placed(case.picture()),
        case.options(max_angle=[1, 20.2], dpi=[(204, 98), (3, 4)]),
    )
    return lambda: pyhough.page_skew(page, **options), lambda: case.work.number(
        "page_skew", c.c_double, image(page), options
    )


def deskew(case):
    page, angle = case.placed(case.picture()), case.pick(math.nan, 2.3, -100)
    size, fill = case.pick(case.shape, (51, 38)), case.pick(None, np.uint8([9, 80, 200]))
    options = case.options(dpi=[(204, 98)])
    theirs = options | {
        "height": size[0],
        "width": size[1],
        "fill": None if fill is None else fill.ctypes.data,
    }
    ours = options | {"expand": size, "fill": None if fill is None else fill[: (*page.shape, 1)[2]]}
    from_c = case.filled(
        "deskew", lambda: (image(page), angle, theirs), (*size, *page.shape[2:]), "u1"
    )
    return lambda: pyhough.deskew(page, angle, **ours), from_c


def stereo(case):
    picture = case.picture()
    left, right = case.placed(picture), case.placed(np.roll(picture, -4, 1))
    options = case.options(
        disparities=[2, 17, 40], min_disparity=[-3, 2], subpixel=[True], check=[True]
    )
    options |= case.options(min_confidence=[30])
    preset, is_confident = case.pick(0, 1, 2), case.pick(False, True)
    out, confidence = DeviceArray(case.shape, "f4"), DeviceArray(case.shape)
    ours = {"preset": ["accurate", "fast", "classic"][preset], "return_confidence": is_confident}

    def from_c():
        theirs = {"preset": preset, "confidence": output(confidence) if is_confident else Output()}
        case.work.call("stereo", image(left), image(right), options | theirs, output(out))
        return (out, confidence) if is_confident else out

    return lambda: pyhough.stereo(left, right, **options, **ours), from_c


def rectify(case):
    case.shape = height, width = 47 + case.pick(0, 9), 64 + case.pick(0, 3)
    view, is_fisheye = case.placed(case.picture()), case.pick(False, True)
    k = np.array([[60, 0.1, width / 2], [0, 61, height / 2], [0, 0, 1]])
    lens = case.rng.normal(0, 0.05, 4 if is_fisheye else 12) - 0.1
    turn = cv2.Rodrigues(case.rng.normal(0, 0.05, 3))[0]
    p1, p2 = np.c_[k * [[0.6], [0.6], [1]], [0, 0, 0]], np.c_[k * [[0.6], [0.6], [1]], [-6, 0, 0]]
    rig = {"K1": k, "K2": k, "D1": lens, "D2": lens, "R1": turn, "R2": turn.T, "P1": p1, "P2": p2}
    rig = pyhough.read_rig(rig | ({"distortion_model": "equidistant"} if is_fisheye else {}))
    cameras = [
        TYPES["PyhoughCamera"](*(tuple(each.ravel()) for each in (k, r, p, lens)), is_fisheye)
        for r, p in [(turn, p1), (turn.T, p2)]
    ]
    calls = [
        case.filled("rectify", lambda each=each: (image(view), c.byref(each)), view.shape, "u1")
        for each in cameras
    ]
    return lambda: rig.rectify(view, view, raw=True), lambda: [call() for call in calls]


def depth(case):
    values = case.placed(case.rng.normal(9, 9, case.shape).astype("f4"))
    options = {"focal": 700.3, "baseline": 0.11} | case.options(offset=[2.5])
    from_c = case.filled("depth", lambda: (image(values), options), case.shape, "f4")
    return lambda: pyhough.depth(values, **options), from_c


def point_cloud(case):
    values, q = case.placed(case.rng.normal(9, 9, case.shape).astype("f4")), case.rng.random((4, 4))
    from_c = case.filled(
        "point_cloud", lambda: (image(values), q.ctypes.data), (*case.shape, 3), "f4"
    )
    return lambda: pyhough.point_cloud(values, q), from_c


JOBS = [gray, sobel, edges, sobel_gradients, canny, count_nonzero, distance_transform, hough_lines]
JOBS += [
    find_lines,
    find_segments,
    find_circles,
    page_skew,
    deskew,
    stereo,
    rectify,
    depth,
    point_cloud,
]
each_job = pytest.mark.parametrize("job", JOBS)


@pytest.fixture(scope="module")
def work():
    with Workspace() as opened:
        yield opened


def on_host(result):
    parts = result if isinstance(result, tuple | list) else [result]
    return [np.asarray(part).copy() for part in parts]


def assert_equal(found, wanted):
    for ours, theirs in zip(on_host(found), on_host(wanted), strict=True):
        assert_array_equal(ours, theirs)


def assert_same_calls(from_python, from_c):
    with launches() as wanted:
        result = on_host(from_python())
    with launches() as found:
        assert_equal(from_c(), result)
    for ours, theirs in zip(found, wanted, strict=False):
        assert ours == theirs
    assert len(found) == len(wanted) >= bool(STANDIN)
    return result


def test_every_function_of_the_header_is_compared():
    assert HEADER.count("PyhoughStatus pyhough_") - 1 == len(JOBS)


@each_job
@given(seed=st.integers(0, 10**6))
def test_c_does_what_python_does(job, work, seed):
    assert_same_calls(*job(Case(seed, work)))


@each_job
def test_replays_take_up_new_arrays(job, work):
    kept = []
    for turn in range(4):
        case = Case(5, work)
        case.shape = 47, 64 + (turn == 3)
        kept.append(job(case))
        assert_same_calls(*kept[-1])


def test_what_only_large_pictures_need(work):
    """These are shrunk, or have rows that fit no shared memory."""
    case = Case(0, work)
    strip = paper(ink((260, 2400), 89, (1200, 130), 5))
    wide = case.rng.choice(np.uint8([0] * 999 + [1]), (2, 32000))
    (lines,) = assert_same_calls(*detector(case, "find_lines", strip, SEGMENT, {}))
    assert len(lines) == 1
    assert_same_calls(*detector(case, "find_segments", strip[:, :1700], SEGMENT, {}))
    assert_same_calls(
        *detector(case, "hough_lines", wide, LINE, {"rho": 0.5, "theta": 0.5, "threshold": 3})
    )
    for shape in (2, 32000), (1, 2, 32000):
        mask, out, steps = (
            upload(wide.reshape(shape)),
            DeviceArray(shape, "f4"),
            (2.0, 3.0, 1.0)[: len(shape)],
        )
        arguments = (
            image(mask.reshape(2, -1)),
            {"sampling": steps, "depth": len(shape) - 2},
            output(out, -2),
        )
        assert_same_calls(
            lambda mask=mask, steps=steps: pyhough.distance_transform(
                mask, volume=mask.ndim == 3, sampling=steps
            ),
            lambda arguments=arguments, out=out: work.call("distance_transform", *arguments) or out,
        )


def test_the_survey_of_a_wide_pair(work):
    views = [upload(PHOTO[100:140, start : start + 530, 0].copy()) for start in (0, 37)]
    from_c = Case(0, work).filled(
        "stereo", lambda: (*map(image, views), {"preset": 1}), (40, 530), "f4"
    )
    (found,) = assert_same_calls(lambda: pyhough.stereo(*views, preset="fast"), from_c)
    assert np.median(found) == 37


def test_more_lines_than_a_report_holds(work, rng):
    mask, options = (
        np.uint8(rng.random((60, 90)) < 0.1),
        {"rho": 0.2, "theta": 0.004, "threshold": 1},
    )
    found = work.records("hough_lines", mask, options, LINE)
    assert len(found) > 16384
    assert_array_equal(found, pyhough.hough_lines(mask, **options))


@pytest.mark.gpu
def test_results_that_outgrow_their_room_and_a_pair_in_bands(work):
    dots = np.tile(
        cv2.circle(np.zeros((18, 18), np.uint8), (9, 9), 6, 255, -1, cv2.LINE_AA), (270, 270)
    )
    bars = np.tile(np.pad(np.full((24, 1), 255, np.uint8), 4), (150, 520))
    for name, picture, dtype in ("find_circles", dots, CIRCLE), ("find_segments", bars, SEGMENT):
        found = work.records(name, picture, {}, dtype)
        assert len(found) > 65536
        assert_array_equal(found, getattr(pyhough, name)(picture))
    left = np.tile(PHOTO[..., 0], (8, 6))
    right, out = np.roll(left, -9, 1), np.empty(left.shape, "f4")
    work.call("stereo", image(left), image(right), {"disparities": 16}, output(out))
    assert_array_equal(out, pyhough.stereo(left, right, 16))


@pytest.mark.parametrize("place", [np.asarray, upload])
def test_any_pitch_on_the_host_or_the_gpu_in_a_stream(place):
    stream, picture = pyhough.Stream(), PHOTO[:40, :90]
    source, canvas = place(PHOTO[:40].copy()), place(np.full((42, 100), 7, np.uint8))
    pyhough.Device().synchronize()
    with Workspace(stream=int(stream.handle)) as own:
        own.call("canny", image(source[:, :90]), {}, output(canvas[1:41, 3:93]))
        stream.synchronize()
        wanted = np.pad(pyhough.canny(picture), ((1, 1), (3, 7)), constant_values=7)
        assert_array_equal(canvas, wanted)


def test_large_arrays_on_the_host_go_in_chunks(work, rng):
    values, depths = rng.random((1500, 1601), "f4"), np.empty((1500, 1601), "f4")
    work.call("depth", image(values), {"focal": 3, "baseline": 1}, output(depths))
    assert_array_equal(depths, np.float32(3) / values)
    mask = rng.integers(0, 2, (6000, 6001), np.uint8)
    assert work.number("count_nonzero", c.c_uint64, image(mask)) == mask.sum()


@pytest.mark.spawns
def test_a_job_is_captured_in_the_callers_graph():
    graph, source = caller.Graph(), upload(PHOTO[:40, :50].copy())
    first, out = DeviceArray((40, 50)), upload(np.full((40, 50), 7, np.uint8))
    pyhough.Device().synchronize()
    with Workspace(stream=int(graph.stream.handle)) as own:
        own.call("canny", image(source), {}, output(first))
        with graph.capture():
            own.call("canny", image(source), {}, output(out))
        graph.stream.synchronize()
        assert_array_equal(out, 7)
        graph.launch()
        graph.destroy()
        assert_array_equal(out, pyhough.canny(source))


SMALL, RESULT = np.zeros((8, 9), np.uint8), np.zeros((8, 40), np.uint8)
GOOD, OUT = image(SMALL), output(RESULT)


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("sobel", (Image(width=9, height=8), {}, OUT), "image needs either"),
        ("sobel", (GOOD, {}, Output()), "out needs either"),
        ("sobel", (Image(host=1, width=0, height=8), {}, OUT), "empty"),
        ("sobel", (Image(host=1, width=40000, height=8), {}, OUT), "32768 a side"),
        ("sobel", (Image(host=1, width=9, height=8, channels=4), {}, OUT), "1 or 3 channels"),
        ("sobel", (Image(host=1, width=9, height=8, pitch=8), {}, OUT), "pitch of 8"),
        ("sobel", (Image(device=4096, width=9, height=8), {}, Output(device=4100)), "overlaps"),
        ("gray", (GOOD, {"weights": 3}, OUT), "weights"),
        ("edges", (GOOD, {"threshold": math.nan}, OUT), "threshold"),
        ("canny", (GOOD, {"size": 1}, OUT), "size"),
        ("canny", (GOOD, {"low": -1}, OUT), "low"),
        ("count_nonzero", (GOOD, None), "count is null"),
        ("distance_transform", (GOOD, {}, Output(device=4097)), "aligned"),
        ("distance_transform", (GOOD, {"squared": True, "is_signed": True}, OUT), "signed"),
        ("distance_transform", (GOOD, {"sampling": (1, 0)}, OUT), "sampling"),
        ("distance_transform", (GOOD, {"depth": -1}, OUT), "voxels"),
        ("hough_lines", (GOOD, {"rho": 1e-9}, 1, 1), r"2\^28 cells"),
        ("hough_lines", (GOOD, {"min_theta": 1}, 1, 1), "max_theta"),
        ("find_lines", (GOOD, {"min_length": -1}, 1, 1), "min_length"),
        ("find_segments", (GOOD, {"max_segments": -1}, 1, 1), "max_segments"),
        ("find_circles", (GOOD, {"max_radius": 3}, 1, 1), "max_radius"),
        ("page_skew", (GOOD, {"dpi": (900, 100)}, 1), "dpi"),
        ("deskew", (GOOD, math.inf, {}, OUT), "degrees"),
        ("deskew", (GOOD, 1, {"width": -4}, OUT), "the result is empty"),
        ("stereo", (GOOD, image(SMALL[:5]), {}, OUT), "the same size"),
        ("stereo", (GOOD, GOOD, {"disparities": 513}, OUT), "disparities"),
        ("rectify", (GOOD, None, OUT), "camera"),
        ("depth", (GOOD, {}, OUT), "focal"),
        ("point_cloud", (GOOD, None, OUT), "q must"),
    ],
)
def test_small_mistakes_are_refused_by_name(name, arguments, cause, work):
    with pytest.raises(Refusal, match=cause) as caught:
        work.call(name, *arguments)
    assert caught.value.args[0] == BAD_ARGUMENT
    assert work.number("count_nonzero", c.c_uint64, image(SMALL + 1)) == SMALL.size


def test_a_workspace_that_did_not_open_says_why_to_the_end():
    with Workspace(gpu=99) as absent, pytest.raises(Refusal, match="there is no GPU 99"):
        absent.call("sobel", GOOD, {}, OUT)


@pytest.mark.standin
@pytest.mark.parametrize("job", [sobel, count_nonzero, canny, hough_lines, find_circles, rectify])
def test_small_jobs_outlive_any_failed_call_and_leak_nothing(job, standin, capfd):
    case = Case(5, None)
    case.shape = 5, 9
    from_python, from_c = job(case)
    wanted = on_host(from_python())
    live, failures = standin.standinLiveObjects(), 0
    for failing in range(10**6):
        with Workspace() as case.work:
            start = standin.standinCallCount()
            standin.standinFailCall(c.c_long(failing), 2 if failing % 2 else 1)
            try:
                from_c(), from_c()
            except Refusal as refusal:
                failures += 1
                assert refusal.args[0] == (OUT_OF_MEMORY if failing % 2 else CUDA_ERROR)
            standin.standinFailCall(c.c_long(-1), 0)
            is_past_the_end = standin.standinCallCount() - start <= failing
            assert_equal(from_c(), wanted)
        assert (standin.standinLiveObjects(), standin.standinContextDepth()) == (live, 0)
        if is_past_the_end:
            break
    assert failures > 5 and capfd.readouterr() == ("", "")
