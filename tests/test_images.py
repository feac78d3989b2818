"""Files as people save them."""

import struct
import zlib

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import pyhough
from pyhough import read_image, write_image
from tests.helpers import DATA


@pytest.fixture
def rgb(photo):
    return photo("coffee.png")[100:131, 200:247]


@pytest.mark.parametrize(
    ("mode", "kind"),
    [
        *((mode, "PNG") for mode in ("1", "L", "LA", "P", "RGB", "RGBA")),
        *((mode, "TIFF") for mode in ("1", "P", "CMYK", "RGBA")),
        *((mode, "JPEG") for mode in ("L", "RGB", "CMYK")),
        ("P", "BMP"), ("RGB", "WEBP"), ("1", "PPM"), ("RGB", "PPM"),
    ],
)  # fmt: skip
def test_reads_as_it_looks_whatever_the_suffix(tmp_path, rgb, mode, kind):
    picture = Image.fromarray(rgb).convert(mode)
    picture.save(
        tmp_path / "bild ä.dat", kind, **{"quality": 99} if kind in ("JPEG", "WEBP") else {}
    )
    found = pyhough.gray(read_image(tmp_path / "bild ä.dat"), device="cpu")
    assert abs(found - np.array(picture.convert("L"), int)).mean() < 1.5


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_is_packed_and_equals_pillows_own_array(tmp_path, rgb, progressive):
    Image.fromarray(rgb).save(tmp_path / "a.jpg", progressive=progressive)
    found = read_image(tmp_path / "a.jpg")
    assert found.flags.c_contiguous and found.flags.writeable
    with Image.open(tmp_path / "a.jpg") as picture:
        assert_array_equal(found, picture)


def test_a_transparent_palette_entry_shows_white(tmp_path):
    picture = Image.fromarray(np.array([[0, 1]], np.uint8)).convert("P")
    picture.save(tmp_path / "a.png", transparency=0)
    assert pyhough.gray(read_image(tmp_path / "a.png")).tolist() == [[255, 1]]


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
def test_exif_rotation(tmp_path, rgb, suffix):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(rgb).save(tmp_path / f"a{suffix}", exif=exif)
    assert abs(read_image(tmp_path / f"a{suffix}") - np.rot90(rgb, -1).astype(int)).mean() < 6


@pytest.mark.parametrize(
    "content", [b"P5\n# note\n2 1\n1023\n\0\0\3\xff", b"P2\r\n2 1\r\n7\r\n0 7\r\n"]
)
def test_netpbm_scales_to_its_maximum(tmp_path, content):
    (tmp_path / "a.pgm").write_bytes(content)
    assert pyhough.gray(read_image(tmp_path / "a.pgm")).tolist() == [[0, 255]]


@pytest.mark.parametrize(
    ("suffix", "dtype", "shape"),
    [
        *((".png", "u1", s) for s in ((5, 7), (5, 7, 3), (5, 7, 4))),
        *((s, "u2", (5, 7)) for s in (".png", ".pgm", ".tif")),
        *((s, "f4", (5, 7)) for s in (".pfm", ".tif", ".npy")),
        (".tif", "u4", (5, 7)), (".ppm", "u1", (5, 7, 3)), (".webp", "u1", (5, 7, 3)),
    ],
)  # fmt: skip
def test_round_trip(tmp_path, rng, suffix, dtype, shape):
    values = (rng.random(shape[::-1]) * (255 if dtype == "u1" else 60000)).astype(dtype).T
    write_image(path := tmp_path / f"a{suffix}", values)
    assert_array_equal(read_image(path), values)
    if suffix != ".npy" and values.ndim == 2:
        assert_allclose(cv2.imread(path, cv2.IMREAD_UNCHANGED), values)


def test_a_failed_write_keeps_the_old_file(tmp_path):
    write_image(path := tmp_path / "a.png", np.eye(2))
    with pytest.raises(pyhough.InputError, match=r"a\.png.*use \.npy"):
        write_image(path, np.full((2, 2), 300))
    with pytest.raises(pyhough.InputError, match="No such file"):
        write_image(tmp_path / "absent/a.png", np.eye(2))
    assert read_image(path).tolist() == [[255, 0], [0, 255]] and list(tmp_path.iterdir()) == [path]


def declaring(side):
    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0)
    return (
        b"\x89PNG\r\n\x1a\n\0\0\0\r"
        + header
        + struct.pack(">I", zlib.crc32(header))
        + b"\0\0\0\1IDAT"
    )


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.png", b"", "empty"),
        ("a.png", b"some text", "known image format"),
        ("a.png", (DATA / "text.png").read_bytes()[:9000], "truncated"),
        ("a.jpg", (DATA / "rocket.jpg").read_bytes()[:9000], "truncated"),
        ("a.png", declaring(100_000), "MAX_IMAGE_PIXELS"),
        ("a.npy", b"\x80\x04N.", "magic"),
        ("a.png", None, "No such file"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(pyhough.InputError, match=f"{name}.*{cause}"):
        read_image(tmp_path / name)


def test_the_command_refuses_a_huge_image_from_its_header(cli, tmp_path):
    (tmp_path / "huge.png").write_bytes(declaring(100_000))
    status, _, error = cli("huge.png")
    assert status == 1 and "huge.png has 100000x100000 pixels" in error and error.count("\n") == 1


def test_a_truncated_array(tmp_path):
    np.save(path := tmp_path / "a.npy", np.zeros((9, 9)))
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(pyhough.InputError, match=r"a\.npy: the file is truncated"):
        read_image(path)


def test_pickled_arrays_are_refused(tmp_path):
    np.save(tmp_path / "a.npy", np.array([[None]]))
    with pytest.raises(pyhough.InputError, match=r"a\.npy"):
        read_image(tmp_path / "a.npy")


def test_only_the_first_page_is_used(tmp_path):
    first, second = (Image.new("L", (2, 1), value) for value in (5, 9))
    first.save(tmp_path / "a.tif", save_all=True, append_images=[second])
    with pytest.warns(pyhough.Notice, match="only the first"):
        assert read_image(tmp_path / "a.tif").tolist() == [[5, 5]]
