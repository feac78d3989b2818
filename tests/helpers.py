"""Inputs and comparisons that several test files use."""

import os
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
from hypothesis import strategies as st

import pyhough
from pyhough.engine import library

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT / "data"

seeds = st.integers(0, 2**32 - 1).map(np.random.default_rng)
layouts = st.sampled_from(
    ["host", "host view", "packed", "pitched", "offset", "flipped", "transposed", "gapped"]
)


def shapes(most_rows, most_columns):
    return st.tuples(st.integers(1, most_rows), st.integers(1, most_columns))


def laid_out(values, layout):
    """The same values in another layout. Whatever surrounds them is not zero."""
    if layout == "host":
        return values
    if layout == "host view":
        return np.pad(np.flip(values), 1, constant_values=1)[(slice(-2, 0, -1),) * values.ndim]
    if layout == "transposed":
        return pyhough.DeviceArray.from_host(values.T).T
    if layout == "flipped":
        return pyhough.DeviceArray.from_host(values[::-1])[::-1]
    height, width = values.shape[:2]
    columns, part = {
        "packed": (width, np.s_[:]),
        "pitched": (width + 16 - width % 16, np.s_[:width]),
        "offset": (width + 7, np.s_[3 : 3 + width]),
        "gapped": (2 * width, np.s_[::2]),
    }[layout]
    whole = np.ones((height, columns, *values.shape[2:]), values.dtype)
    whole[:, part] = values
    return pyhough.DeviceArray.from_host(whole)[:, part]


def assert_same_lines(found, want):
    assert found.dtype == want.dtype
    np.testing.assert_array_equal(found["votes"], want["votes"])
    np.testing.assert_allclose(found["theta"], want["theta"], atol=1e-6)
    for field in {*want.dtype.names} - {"votes", "theta"}:
        np.testing.assert_allclose(found[field], want[field], atol=1e-2, err_msg=field)


def off_by(line, degrees, point):
    theta = float(line["theta"])
    turn = abs((np.degrees(theta) - degrees + 90) % 180 - 90)
    return turn, abs(point[0] * np.cos(theta) + point[1] * np.sin(theta) - line["rho"])


def spans(lines):
    """Each one's least and greatest x, from the left."""
    return sorted(np.sort([lines["x0"], lines["x1"]], 0).T.tolist())


def ink(shape, degrees, through, width=None, length=np.inf):
    """0 to 1: an antialiased stroke through a point, or with no width, a step."""
    y, x = np.mgrid[: shape[0], : shape[1]] - np.reshape(through[::-1], (2, 1, 1))
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    away, along = x * cos + y * sin, x * sin - y * cos
    inside = away if width is None else width / 2 - abs(away)
    return np.clip(inside + 0.5, 0, 1) * (abs(along) <= length / 2)


def paper(inked, noise=0):
    grain = np.random.default_rng(0).normal(0, noise, inked.shape)
    return np.rint(200 - 140 * np.minimum(inked, 1) + grain).clip(0, 255).astype(np.uint8)


def typed_page(height, width, degrees, size=0.5):
    """Lines of text, turned counter-clockwise."""
    page, words = (
        np.full((height, width), 245, np.uint8),
        "the quick brown fox jumps over a lazy dog " * 9,
    )
    for row, y in enumerate(range(height // 8, height - height // 12, round(40 * size))):
        cv2.putText(page, words[5 * row % 42 :], (width // 12, y), 0, size, 20, 1, cv2.LINE_AA)
    page[:, -width // 12 :] = 245
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    return cv2.warpAffine(page, turn, (width, height), flags=cv2.INTER_CUBIC, borderValue=245)


def python(*arguments, **environment):
    """Run another interpreter, with these variables added."""
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=os.environ | {name: str(value) for name, value in environment.items()},
        capture_output=True,
        text=True,
    )


PROBES, SAXPY = ROOT / "build/probes.ptx", ROOT / "build/saxpy.ptx"
KERNELS = ROOT / "tests/runner/kernels.cu"
SCENE = np.stack([paper(ink((48, 64), 30, (30, 20), 3), noise=2)] * 3, -1)


def own_kernel(module, name):
    """One of pyhough's kernels, as the engine has loaded it."""
    return library.kernel(module.EXPORTS[name], pyhough.Device())


def assert_same(found, want):
    """For any job's result."""
    found, want = np.asarray(found), np.asarray(want)
    are_lines = "rho" in (want.dtype.names or ())
    (assert_same_lines if are_lines else np.testing.assert_array_equal)(found, want)


def cuda_include():
    if "CUDA_INCLUDE" in os.environ:
        return os.environ["CUDA_INCLUDE"]
    command = ["make", "-s", "--no-print-directory", "-C", ROOT, "cuda-include"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
