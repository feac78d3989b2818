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
from pyhough.files import deflate_codes, gpu_png
from pyhough.kernels.liboverlay import TOKENS
from pyhough.pictures.drawing import Overlay
from tests.helpers import DATA, laid_out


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
    inks = rng.choice(np.uint8([0] * 30 + [1, 2]), (height, width)) if height % 2 else None
    gpu_png.write(path, Overlay(laid_out(pixels, layout), inks), 0)
    assert_array_equal(cv2.imread(path)[..., ::-1], np.asarray(Overlay(pixels, inks)))
    chunks = png.Reader(bytes=path.read_bytes()).chunks()
    stream = b"".join(content for kind, content in chunks if kind == b"IDAT")
    assert len(zlib.decompress(stream)) == height * (1 + 3 * width)  # This tests the checksum.


def test_no_code_is_too_long_however_uneven_the_counts():
    counts = [int(1.7**power) for power in range(38)] + [0] * (TOKENS - 38)
    header, codes, end = deflate_codes.block_for(counts)
    stream = deflate_codes.joined(header, *codes[:38], end)
    content = stream.value.to_bytes(stream.length // 8 + 1, "little")
    assert zlib.decompress(content, -15) == bytes(range(38))


def test_a_page_keeps_the_repeats_that_make_it_small(tmp_path):
    page = np.full((200, 600, 3), 255, np.uint8)
    for y in range(30, 200, 40):
        cv2.putText(page, "the same words " * 4, (0, y), 0, 0.6, (0, 30, 90), 1, cv2.LINE_AA)
    gpu_png.write(tmp_path / "gpu.png", Overlay(page, None), 0)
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
