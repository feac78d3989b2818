"""The benchmark's rows. Each is built when its turn comes, and checks its result first."""

import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import pyhough
from benchmarks import clocks, peers, workloads
from pyhough import DeviceArray
from pyhough.driver.run import begin
from pyhough.pipelines import count as count_pipeline

upload = DeviceArray.from_host


class Row(NamedTuple):
    clock: Callable
    on_device: Callable
    on_host: Callable | None = None
    opencv: Callable | float | None = None
    """Or its time, where the check has run it and it is too slow to run again."""
    npp: Callable | None = None
    """This and `cupy` prepare a call."""
    cupy: Callable | None = None
    remark: str = ""


def hough(mask, rho, theta, threshold, most=None):
    find = partial(pyhough.hough_lines, rho=rho, theta=theta, threshold=threshold, max_lines=most)
    start = time.perf_counter()
    want = cv2.HoughLinesWithAccumulator(mask, rho, theta, threshold)
    taken, there = time.perf_counter() - start, upload(mask)
    want = np.empty((0, 3)) if want is None else want.reshape(-1, 3)[:most]
    for _ in range(3):  # the third is a graph's replay
        found = find(there)
        assert_array_equal(np.stack([found["rho"], found["theta"], found["votes"]], 1), want)
    return Row(
        clocks.wall,
        partial(find, there),
        partial(find, mask),
        taken if taken > 1 else partial(cv2.HoughLines, mask, rho, theta, threshold),
        partial(peers.npp_hough, there, threshold) if most is None else None,
        remark=f"{np.count_nonzero(mask):,} edges, {len(found):,} lines",
    )


def refined(rgb):
    there, want = upload(rgb), pyhough.find_lines(rgb, device="cpu")
    assert_allclose(pyhough.find_lines(there).tolist(), want.tolist(), atol=1e-2)

    def opencv():
        edges = cv2.Canny(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), 100, 200)
        return cv2.HoughLines(edges, 1, np.pi / 180, 500)

    on_device, on_host = partial(pyhough.find_lines, there), partial(pyhough.find_lines, rgb)
    return Row(clocks.wall, on_device, on_host, opencv, remark=f"{len(want)} lines")


def _filter(function, image, want, opencv, npp, cupy, ragged, **tolerance):
    """With `ragged`, the input is a view at an odd address, and the output has an odd width."""
    there = upload(image)[:, 1:] if ragged else upload(image)
    out = function(there)
    assert_allclose(out.numpy()[::7], want[::7], **tolerance)
    if ragged:
        return Row(clocks.gpu, partial(function, there, out=out))
    calls = partial(function, there, out=out), partial(function, image), opencv
    return Row(clocks.gpu, *calls, partial(npp, there), partial(cupy, there))


def gray(rgb, ragged=False):
    opencv = partial(cv2.cvtColor, rgb[:, ragged:], cv2.COLOR_RGB2GRAY)
    return _filter(pyhough.gray, rgb, opencv(), opencv, peers.npp_gray, peers.cupy_gray, ragged)


def sobel(image, ragged=False):
    def opencv():
        gx, gy = (
            cv2.Sobel(image[:, ragged:], cv2.CV_32F, *order, borderType=cv2.BORDER_REPLICATE)
            for order in ((1, 0), (0, 1))
        )
        return cv2.convertScaleAbs(cv2.magnitude(gx, gy), alpha=0.25, beta=1e-4)

    return _filter(
        pyhough.sobel, image, opencv(), opencv, peers.npp_sobel, peers.cupy_sobel, ragged
    )


def distance(mask, ragged=False):
    background = (mask[:, ragged:] == 0).astype(np.uint8)
    opencv = partial(cv2.distanceTransform, background, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    others = opencv, peers.npp_distance, peers.cupy_distance
    return _filter(pyhough.distance_transform, mask, opencv(), *others, ragged, rtol=1e-5)


def count(mask, ragged=False):
    there = upload(mask)[:, ragged:]
    assert pyhough.count_nonzero(there) == np.count_nonzero(mask[:, ragged:])

    def launch():
        # The public call also waits for the count, which the GPU clock is not to include.
        with begin(there.device, [there]) as run:
            count_pipeline.start(run, there)

    if ragged:
        return Row(clocks.gpu, launch)
    return Row(
        clocks.gpu,
        launch,
        partial(pyhough.count_nonzero, mask),
        partial(cv2.countNonZero, mask),
        partial(peers.npp_count, there),
        partial(peers.cupy_count, there),
        f"{1e6 * clocks.wall(partial(pyhough.count_nonzero, there)):.0f} µs by the wall clock",
    )


def stereo(pair, preset, precision="uint8"):
    solve = partial(pyhough.stereo, disparities=pair.disparities, preset=preset)
    left, right = upload(pair.left), upload(pair.right)
    pyhough.release_memory()
    before = left.device.memory_held()
    out = solve(left, right, precision=precision)
    found, held = out.numpy(), left.device.memory_held() - before
    # The reference takes minutes on the largest pairs, so those are checked against another path.
    if precision == "uint8" and found.size * pair.disparities < 4e6:
        assert_array_equal(found, solve(pair.left, pair.right, device="cpu"))
    else:
        other = solve(
            pair.left, pair.right, precision="float32" if precision == "uint8" else "uint8"
        )
        assert np.mean(abs(found - other) <= 1) > 0.93
    bad = np.mean(abs(found - pair.truth)[pair.truth > 0] > 1)
    matcher = cv2.StereoSGBM_create(0, -(-pair.disparities // 16) * 16, 5, 200, 800, mode=2)
    return Row(
        clocks.gpu,
        partial(solve, left, right, precision=precision, out=out),
        partial(solve, pair.left, pair.right, precision=precision),
        partial(matcher.compute, pair.left, pair.right) if preset == "accurate" else None,
        remark=f"{bad:.2%} bad pixels, {held / 1e6:,.0f} MB",
    )


def all_rows(path, folder):
    """{name: a function that builds the row}."""
    photo, mask = partial(workloads.photo, path), partial(workloads.mask, path)
    degree, big = np.pi / 180, "8192²"
    rows = {
        "hough_lines 1080p": lambda: hough(mask("1080p"), 1, degree, 250),
        "hough_lines 4K": lambda: hough(mask("4K"), 1, degree, 500),
        "hough_lines 8192²": lambda: hough(mask(big), 1, degree, 1200),
        "hough_lines 4K fine": lambda: hough(mask("4K"), 2, 0.001, 500, 4096),
        "find_lines 4K": lambda: refined(photo("4K")),
    }
    for ragged, suffix in ((False, ""), (True, " ragged")):
        rows |= {
            f"gray {big}{suffix}": lambda r=ragged: gray(photo(big), r),
            f"sobel {big}{suffix}": lambda r=ragged: sobel(workloads.gray(path, big), r),
            f"count_nonzero {big}{suffix}": lambda r=ragged: count(mask(big), r),
            f"distance 4K{suffix}": lambda r=ragged: distance(mask("4K"), r),
        }
    rows[f"distance {big}"] = lambda: distance(mask(big))
    for kind in ("sparse", "corner", "diagonal", "ring"):
        rows[f"distance 4K {kind}"] = lambda k=kind: distance(workloads.sites(k, "4K"))
    for name, pair in workloads.pairs(folder).items():
        for preset in ("classic", "accurate"):
            rows[f"stereo {preset} {name}"] = partial(stereo, pair, preset)
        if name in ("cones_half", "motorcycle"):
            for precision in ("float32", "float16"):
                rows[f"stereo classic {name} {precision}"] = partial(
                    stereo, pair, "classic", precision
                )
    return rows
