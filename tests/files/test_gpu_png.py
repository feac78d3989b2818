"""Overlays that the GPU paints and compresses, against the host's and an outside decoder."""

import zlib

import cv2
import numpy as np
import png
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import pyhough
from pyhough.files import gpu_png
from pyhough.pictures.drawing import Overlay
from tests.helpers import DATA, laid_out

NO_ENDS = np.empty((0, 4), np.int32)


def stream_of(path):
    chunks = png.Reader(bytes=path.read_bytes()).chunks()
    return b"".join(content for kind, content in chunks if kind == b"IDAT")


@given(
    st.integers(1, 70),
    st.integers(1, 300),
    st.sampled_from([3, 20, 256]),
    st.sampled_from([0, 0.6, 0.8, 1]),
    st.sampled_from(["host", "packed", "offset", "flipped"]),
)
def test_the_file_holds_what_the_host_paints(tmp_path_factory, height, width, levels, busy, layout):
    rng, path = np.random.default_rng(width), tmp_path_factory.getbasetemp() / "overlay.png"
    pixels = rng.integers(0, levels, (height, width, 3), np.uint8)
    pixels[rng.random(height) > busy], pixels[:, rng.random(width) > 0.9] = 4, 9
    ends = rng.integers(-20, [width + 20, height + 20] * 2, (height % 6, 4), np.int32)
    pens = ((1, rng.integers(1, 14)), (2, rng.integers(1, 7))) if len(ends) else ()
    gpu_png.write(path, Overlay(laid_out(pixels, layout), ends, pens), pyhough.Device())
    assert_array_equal(cv2.imread(path)[..., ::-1], np.asarray(Overlay(pixels, ends, pens)))
    assert len(zlib.decompress(stream_of(path))) == height * (1 + 3 * width)  # It tests the sum.


@pytest.mark.parametrize("name", ["photo", "uneven", "runs"])
def test_the_code_is_about_as_short_as_zlibs(name, monkeypatch, tmp_path):
    monkeypatch.setattr(gpu_png, "write_image", None)  # The host is not to step in.
    rng = np.random.default_rng(0)
    ladder = np.repeat(np.arange(18), (3 * 1.7 ** np.arange(18)).astype(int))[:60_000]
    steps = {
        "uneven": rng.permutation(ladder.reshape(2, -1).T),  # Huffman alone passes 15 bits.
        "runs": np.concatenate([[*rng.integers(0, 256, 201), *[7] * n] for n in range(1, 144)]),
    }
    pixels = pyhough.read_image(DATA / "coffee.png")[100:250]
    if name in steps:
        pixels = steps[name].reshape(1, -1, 3).cumsum(1).astype(np.uint8)
    gpu_png.write(tmp_path / "a.png", Overlay(pixels, NO_ENDS, ()), pyhough.Device())
    assert_array_equal(pyhough.read_image(tmp_path / "a.png"), pixels)
    stream = stream_of(tmp_path / "a.png")
    packer = zlib.compressobj(memLevel=9, strategy=zlib.Z_RLE)
    assert len(stream) < 1.03 * len(packer.compress(zlib.decompress(stream)) + packer.flush())


def test_a_page_keeps_the_repeats_that_make_it_small(tmp_path):
    page = np.full((200, 600, 3), 255, np.uint8)
    for y in range(30, 200, 40):
        cv2.putText(page, "the same words " * 4, (0, y), 0, 0.6, (0, 30, 90), 1, cv2.LINE_AA)
    gpu_png.write(tmp_path / "gpu.png", Overlay(page, NO_ENDS, ()), pyhough.Device())
    pyhough.write_image(tmp_path / "host.png", page)
    assert (tmp_path / "gpu.png").stat().st_size <= (tmp_path / "host.png").stat().st_size


@pytest.mark.parametrize("command", ["lines", "segments", "circles"])
def test_a_command_draws_the_same_in_a_file_no_larger(command, cli, monkeypatch, tmp_path):
    pyhough.write_image("a.png", pyhough.read_image(DATA / "coffee.png")[:150, 150:400])
    assert cli(command, "a.png", "-o", "host.png")[0] == 0
    monkeypatch.setattr(gpu_png, "FEWEST_PIXELS", 1)
    assert cli(command, "a.png", "-o", "gpu.png")[0] == 0
    assert_array_equal(pyhough.read_image("gpu.png"), pyhough.read_image("host.png"))
    assert (tmp_path / "gpu.png").stat().st_size < (tmp_path / "host.png").stat().st_size
