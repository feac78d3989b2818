"""Files as people save them."""

import struct
import warnings
import zlib

import cv2
import imagecodecs
import numpy as np
import png
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import pyhough
from pyhough import read_image, write_image
from tests.helpers import DATA, python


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
        (".png", "u2", (5, 7, 4)), (".ppm", "u2", (5, 7, 3)), (".png", "i4", (5, 7)),
        (".nii.gz", "f4", (5, 7)), (".tif", "u4", (5, 7)),
        (".ppm", "u1", (5, 7, 3)), (".webp", "u1", (5, 7, 3)),
    ],
)  # fmt: skip
def test_round_trip(tmp_path, rng, suffix, dtype, shape):
    values = (rng.random(shape[::-1]) * (255 if dtype == "u1" else 60000)).astype(dtype).T
    write_image(path := tmp_path / f"a{suffix}", values)
    assert_array_equal(read_image(path), values)
    if suffix not in (".npy", ".nii.gz") and values.ndim == 2:
        assert_allclose(cv2.imread(path, cv2.IMREAD_UNCHANGED), values)


def test_a_failed_write_keeps_the_old_file(tmp_path):
    write_image(path := tmp_path / "a.png", np.eye(2))
    with pytest.raises(pyhough.InputError, match=r"a\.png.*use \.npy"):
        write_image(path, np.full((2, 2), 70_000))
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
        ("a.png", declaring(100_000), "100000x100000 pixels"),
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
    with pytest.raises(pyhough.InputError, match=r"a\.npy: it is damaged or truncated"):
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


def saved_png(path, rows, **options):
    with path.open("wb") as file:
        png.Writer(len(rows[0]) // options.pop("planes", 1), len(rows), **options).write(file, rows)
    return path


@pytest.mark.parametrize("bits", [1, 2, 4, 8, 16])
def test_a_gray_pngs_transparent_level_shows_white(tmp_path, bits):
    top = 2**bits - 1
    key, other = (0, 1) if bits == 1 else (1, 0)
    path = saved_png(
        tmp_path / "a.png", [[key, other, top]], greyscale=True, bitdepth=bits, transparent=key
    )
    assert pyhough.gray(read_image(path)).tolist() == [[255, 255 * other, 255]]
    assert read_image(path, stored=True).tolist() == [[key, other, top]]


def test_sixteen_bit_colour(tmp_path):
    rows = [[1, 2, 3, 1, 2, 0x1234]]
    path = saved_png(
        tmp_path / "a.png", rows, planes=3, greyscale=False, bitdepth=16, transparent=(1, 2, 3)
    )
    assert read_image(path).tolist() == [[[1, 2, 3, 0], [1, 2, 0x1234, 65535]]]
    plain = saved_png(tmp_path / "b.png", rows, planes=3, greyscale=False, bitdepth=16)
    (tmp_path / "b.ppm").write_text("P3 2 1 65535\n1 2 3 # a comment\n1 2 4660\n")
    for each in plain, tmp_path / "b.ppm":
        assert read_image(each).reshape(1, 6).tolist() == rows
    (tmp_path / "c.ppm").write_bytes(b"P6 1 1 1023\n" + np.array([0, 1, 1023], ">u2").tobytes())
    assert read_image(tmp_path / "c.ppm").tolist() == [[[0, 64, 65535]]]
    (tmp_path / "a.ppm").write_bytes(b"P6 2 1 65535\n" + np.array(rows, ">u2").tobytes())
    for each in path, tmp_path / "a.ppm":
        assert read_image(each, stored=True).reshape(1, 6).tolist() == rows


def test_stored_samples_of_netpbm(tmp_path):
    for content, want in (b"P5 2 1 1023\n\0\7\3\xff", [7, 1023]), (b"P1 2 1\n1 0\n", [1, 0]):
        (tmp_path / "a.pnm").write_bytes(content)
        assert read_image(tmp_path / "a.pnm", stored=True).tolist() == [want]


@pytest.mark.parametrize("dtype", [bool, "u1", "i8", "u2", "f4"])
def test_a_mask_of_ones_survives_pbm(tmp_path, dtype):
    write_image(tmp_path / "a.pbm", np.eye(9, dtype=dtype))
    assert_array_equal(read_image(tmp_path / "a.pbm"), 255 * np.eye(9))


def test_a_large_png_of_each_depth_is_what_others_read(tmp_path, rng):
    for values in (
        rng.integers(0, 256, (1500, 1900, 3), "u1"),
        rng.integers(0, 65536, (700, 900), "u2"),
    ):
        write_image(tmp_path / "a.png", values[::-1])
        found = cv2.imread(tmp_path / "a.png", cv2.IMREAD_UNCHANGED)[::-1]
        assert_array_equal(found[..., ::-1] if found.ndim == 3 else found, values)


@pytest.mark.parametrize("tail", [struct.pack("<HHI4sI", 282, 2, 3, b"72", 0), b"\x1a\x01\x05"])
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp"])
def test_odd_exif_blocks_no_picture(tmp_path, rgb, suffix, tail):
    exif = b"Exif\0\0II*\0\x08\0\0\0" + struct.pack("<HHHIHH", 2, 274, 3, 1, 6, 0) + tail
    Image.fromarray(rgb).save(tmp_path / f"a{suffix}", exif=exif)
    with warnings.catch_warnings(action="ignore"):
        assert read_image(tmp_path / f"a{suffix}").shape == (47, 31, 3)


@pytest.mark.parametrize("mode", ["1", "P", "LA", "CMYK", "YCbCr", "HSV"])
def test_a_pillow_image_is_taken_as_it_looks(rgb, mode, tmp_path):
    picture = Image.fromarray(rgb).convert(mode)
    want = pyhough.gray(np.array(picture.convert("RGB")))
    write_image(tmp_path / "a.png", picture)
    for image in picture, read_image(tmp_path / "a.png"):
        assert_array_equal(pyhough.gray(image), want)


def test_an_opened_photo_is_upright(tmp_path, rgb):
    (exif := Image.Exif())[0x0112] = 8
    Image.fromarray(rgb).save(path := tmp_path / "a.jpg", exif=exif)
    with Image.open(path) as picture:
        assert_array_equal(pyhough.gray(picture), pyhough.gray(read_image(path)))


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"%PDF-1.7", "in no known image format, and starts with '%PDF-1.7'"),
        (b"\0\0\0\x18ftypheic", ".*ftypheic"),
        (b"\xff\xd8\xff\xc1\0\x0b\x0c\0\1\0\1\1\1\x11\0", ".*JPEG.*12-bit"),
    ],
    ids=range(3),
)
def test_a_sound_file_of_another_kind_is_named(tmp_path, content, kind):
    (tmp_path / "a.png").write_bytes(content)
    with pytest.raises(pyhough.InputError, match=f"a.png: it is {kind}"):
        read_image(tmp_path / "a.png")


@pytest.mark.parametrize("form", ["jp2", "j2k"])
@pytest.mark.parametrize(
    ("dtype", "bits", "channels"),
    [("u1", 8, (4,)), ("u2", 12, ()), ("u2", 12, (3,)), ("u2", 16, (3,)), ("i2", 16, ())],
)
def test_jpeg_2000_keeps_every_bit(tmp_path, rng, form, dtype, bits, channels):
    low = -(2**15) if dtype == "i2" else 0
    values = rng.integers(low, low + 2**bits, (9, 11, *channels), dtype)
    coded = imagecodecs.jpeg2k_encode(values, level=0, codecformat=form, bitspersample=bits)
    (path := tmp_path / "a.jp2").write_bytes(coded)
    assert_array_equal(read_image(path, stored=True), values, strict=True)
    assert_allclose(read_image(path), values * (65535 / 4095 if bits == 12 else 1), atol=0.5)


@pytest.mark.parametrize("bits", [10, 12])
def test_deep_avif_keeps_its_bits(tmp_path, rng, bits):
    values = rng.integers(0, 2**bits, (16, 24, 3), np.uint16)
    (path := tmp_path / "a.avif").write_bytes(imagecodecs.avif_encode(values, bitspersample=bits))
    assert_array_equal(read_image(path, stored=True), values)
    assert_allclose(read_image(path), values * (65535 / (2**bits - 1)), atol=0.5)


def test_pfm_refuses_what_would_overflow(tmp_path):
    write_image(tmp_path / "a.pfm", np.array([[np.inf, np.nan, 1e38]]))
    for values in [[1e39]], [[2**24 + 1]]:
        with pytest.raises(pyhough.InputError, match="cannot hold"):
            write_image(tmp_path / "a.pfm", np.array(values))


@pytest.mark.parametrize("suffix", [".png", ".bmp", ".webp", ".pgm"])
def test_eight_bits_get_the_picture_as_the_jobs_see_it(tmp_path, photo, suffix):
    image = photo("camera.png")[::8, ::8]
    for stored in image.astype("f4"), image / 255, image * np.float32(1e-6), image * 6.0 - 1000:
        write_image(path := tmp_path / f"a{suffix}", stored)
        assert_array_equal(pyhough.gray(read_image(path)), pyhough.gray(stored))
        assert_allclose(pyhough.gray(stored), image, atol=4)


def test_a_rewritten_file_keeps_its_mode(tmp_path):
    write_image(path := tmp_path / "a.png", np.eye(2))
    path.chmod(0o640)
    write_image(path, np.eye(3))
    assert path.stat().st_mode & 0o777 == 0o640


@pytest.mark.spawns
@pytest.mark.parametrize("suffix", [".png", ".jpg", ".pgm", ".npy"])
def test_a_write_that_is_cut_short_leaves_no_file(tmp_path, suffix):
    code = f"""
import resource, numpy as np, pyhough
values = np.random.default_rng(0).integers(0, 256, (50, 50), "u1")
write = pyhough.write_image
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
write({str(tmp_path / f"a{suffix}")!r}, values)
"""
    assert "InputError: cannot write" in python("-B", "-c", code).stderr and not list(
        tmp_path.iterdir()
    )
