"""The benchmark's rows for pyhough/jobs/stereo."""

from functools import partial
from itertools import cycle

import cv2
import numpy as np
from numpy.testing import assert_array_equal

import pyhough
from benchmarks import clocks, workloads
from benchmarks.rows import Row, upload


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


def many_buffers(pair, count):
    """As a video's frames would come: `count` sets of buffers in turn, each call waited for."""
    solve = partial(pyhough.stereo, disparities=pair.disparities, preset="classic")
    want = solve(pair.left, pair.right)
    sets = cycle([(upload(pair.left), upload(pair.right), upload(0 * want)) for _ in range(count)])

    def next_frame():
        left, right, out = next(sets)
        solve(left, right, out=out).device.synchronize()
        return out

    for _ in range(count + 2):
        assert_array_equal(next_frame(), want)
    return Row(clocks.wall, next_frame)


def full_hd(**options):
    """Return the sample pair, enlarged."""
    pair = workloads.pairs(None)["motorcycle"]
    left, right = (cv2.resize(view, (1920, 1080)) for view in pair[:2])
    solve = partial(pyhough.stereo, disparities=128, min_disparity=24, **options)
    views = upload(left), upload(right)
    pyhough.release_memory()
    before = views[0].device.memory_held()
    out = solve(*views)
    found = np.asarray(out[0] if isinstance(out, tuple) else out)
    held = views[0].device.memory_held() - before
    truth = cv2.resize(pair.truth, (1920, 1080), interpolation=cv2.INTER_NEAREST)
    truth *= 1920 / pair.truth.shape[1]
    assert np.median(abs(found - truth)[truth > 0]) < 2
    calls = partial(solve, *views, out=out), partial(solve, left, right)
    return Row(clocks.gpu, *calls, remark=f"128 disparities, {held / 1e6:,.0f} MB")


def rows(path, folder):
    found = {}
    for name, pair in workloads.pairs(folder).items():
        for preset in ("classic", "accurate", "fast"):
            found[f"stereo {preset} {name}"] = partial(stereo, pair, preset)
        if name in ("cones_half", "motorcycle"):
            for precision in ("float32", "float16"):
                found[f"stereo classic {name} {precision}"] = partial(
                    stereo, pair, "classic", precision
                )
        if name in ("cones_quarter", "motorcycle"):
            found[f"stereo classic {name}, 1 buffer"] = partial(many_buffers, pair, 1)
            found[f"stereo classic {name}, 100 buffers"] = partial(many_buffers, pair, 100)
    extras = {"subpixel": True, "align": True, "return_confidence": True}
    found["stereo accurate 1080p"] = full_hd
    found["stereo accurate 1080p, every extra"] = partial(full_hd, **extras)
    return found
