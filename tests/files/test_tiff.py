"""TIFFs as scanners and microscopes write them."""

import struct
import warnings
from pathlib import Path

import numpy as np
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import pyhough
from pyhough import InputError, read_image, read_pages
from tests.helpers import seeds, shapes

GRAY = np.random.default_rng(0).integers(0, 256, (20, 30), np.uint8)
# From the standard: where row 0 and column 0 of the stored picture are to appear.
SHOWN = {
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: lambda a: a.swapaxes(0, 1),
    6: lambda a: np.rot90(a, -1),
    7: lambda a: np.rot90(a, 2).swapaxes(0, 1),
    8: np.rot90,
}
TYPES = ["?", "u1", "u1", "u1", "i1", "u2", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8"]


def random_values(rng, shape, dtype):
    if dtype.kind in "fb":
        return (
            rng.normal(0, 99, shape).astype(dtype) if dtype.kind == "f" else rng.random(shape) < 0.5
        )
    return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


page_forms = st.fixed_dictionaries(
    {
        "shape": shapes(40, 40),
        "dtype": st.sampled_from(TYPES).map(np.dtype),
        "photometric": st.sampled_from(["minisblack", "miniswhite", "rgb", "rgba"]),
        "in_planes": st.booleans(),
        "tile": st.sampled_from([None, None, (16, 16)]),
        "compression": st.sampled_from([None, "zlib", "lzw", "packbits", "zstd"]),
        "orientation": st.integers(1, 8),
    }
)


def write_page(file, rng, shape, dtype, photometric, in_planes, tile, compression, orientation):
    """Returns its stored values and its look."""
    channels = {"rgb": (3,), "rgba": (4,)}.get(photometric, ())
    if (dtype.kind == "b" and channels) or (dtype.kind == "f" and photometric == "miniswhite"):
        photometric, channels = "minisblack", ()
    values = random_values(rng, (*shape, *channels), dtype)
    in_planes = in_planes and channels
    file.write(
        np.moveaxis(values, -1, 0) if in_planes else values,
        photometric=photometric[:3] if channels else photometric,
        planarconfig="separate" if in_planes else None,
        extrasamples=["unassalpha"] if channels == (4,) else None,
        tile=tile,
        rowsperstrip=7,
        compression=compression,
        predictor=compression in ("zlib", "lzw")
        and dtype.kind != "b"
        and dtype.str[1:] not in ("u8", "i8")
        and shape[0] % 2 == 0,
        extratags=[(274, "H", 1, orientation, False)],
        metadata=None,
    )
    look = ~values if photometric == "miniswhite" else values
    if dtype.kind == "b":
        values, look = values.astype("u1"), look * np.uint8(255)
    return SHOWN[orientation](values), SHOWN[orientation](look)


@settings(max_examples=400)
@given(seeds, st.sampled_from("<>"), st.booleans(), st.lists(page_forms, min_size=1, max_size=3))
def test_every_form_reads_back(tmp_path, rng, order, is_big, forms):
    with tifffile.TiffWriter(path := tmp_path / "a.tif", byteorder=order, bigtiff=is_big) as file:
        written = [write_page(file, rng, **form) for form in forms]
    for stored, wanted in zip((True, False), zip(*written, strict=True), strict=True):
        for found, want in zip(read_pages(path, stored=stored), wanted, strict=True):
            assert_array_equal(found, want, strict=True)
            assert found.flags.c_contiguous and found.flags.writeable


@pytest.fixture
def saved(tmp_path):
    def save(values, **options):
        tifffile.imwrite(tmp_path / "a.tif", values, **options)
        return tmp_path / "a.tif"

    return save


@pytest.mark.parametrize("compression", [None, "lzw"])
def test_palette_cmyk_and_alpha(saved, compression):
    def look(values, **options):
        return read_image(saved(values, compression=compression, **options))

    colours = np.random.default_rng(1).integers(0, 256, (3, 256), np.uint16)
    for colormap in colours, colours * 257:
        assert_array_equal(look(GRAY, photometric="palette", colormap=colormap), colours.T[GRAY])
    inks = np.dstack([GRAY, ~GRAY, GRAY // 2, GRAY // 3])
    want = (255 - inks[..., :3]) * (1 - inks[..., 3:] / 255)
    for scale in np.uint8(1), np.uint16(257):
        assert_allclose(look(inks * scale, photometric="separated") / scale, want, atol=1.01)
    half = np.dstack([GRAY // 2] * 3 + [0 * GRAY + 128])
    assert_allclose(
        look(half, photometric="rgb", extrasamples=["assocalpha"])[..., 0], GRAY, atol=2
    )
    gray_and_alpha = look(half[..., 2:], photometric="minisblack", extrasamples=["unassalpha"])
    assert_array_equal(gray_and_alpha, half)


@pytest.mark.parametrize("coding", ["group3", "group4", "jpeg"])
def test_faxes_and_jpeg(tmp_path, coding):
    smooth = np.add.outer(np.arange(32), 3 * np.arange(48)).astype("u1")
    values = np.dstack([smooth, smooth, ~smooth]) if coding == "jpeg" else smooth > 99
    picture = Image.fromarray(values)
    picture = picture.convert("YCbCr") if coding == "jpeg" else picture
    picture.save(
        path := tmp_path / "a.tif",
        compression=coding,
        tiffinfo={} if coding == "jpeg" else {262: 0},
    )
    assert_allclose(read_image(path), values if coding == "jpeg" else 255 * values, atol=8)
    if coding != "jpeg":
        assert_array_equal(read_image(path, stored=True), ~values)


def test_twelve_packed_bits(tmp_path):
    tags = {256: 2, 257: 1, 258: 12, 259: 1, 262: 1, 273: 8, 277: 1, 278: 1, 279: 3}
    directory = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    (path := tmp_path / "a.tif").write_bytes(
        b"II*\0\x0c\0\0\0\x80\x0f\xff\0\x09\0" + directory + bytes(4)
    )
    assert read_image(path).tolist() == [[0x8008, 0xFFFF]]
    assert read_image(path, stored=True).tolist() == [[0x800, 0xFFF]]


def test_stacks_of_other_kinds(saved):
    stack = np.stack([GRAY, ~GRAY, GRAY // 2, GRAY // 3, GRAY // 4]).astype("u2")
    for options in (
        {"imagej": True, "truncate": True},
        {"truncate": True},
        {"volumetric": True, "tile": (16, 16)},
    ):
        assert_array_equal(list(read_pages(saved(stack, **options))), stack)
    for options in {}, {"tile": (16, 16)}, {"compression": "zlib", "rowsperstrip": 7}:
        assert_array_equal(
            list(read_pages(saved(stack, planarconfig="separate", **options))), stack
        )
    assert_array_equal(list(read_pages(saved(np.dstack(stack), planarconfig="contig"))), stack)


def test_a_band_beyond_the_colours_is_a_page(saved):
    bands = np.dstack([GRAY, ~GRAY, GRAY // 2, GRAY // 3])
    colours, infrared = read_pages(saved(bands, photometric="rgb", extrasamples=["unspecified"]))
    assert_array_equal(np.dstack([colours, infrared]), bands)


@pytest.mark.parametrize("mode", ["YCbCr", "LAB"])
@pytest.mark.parametrize("compression", ["raw", "tiff_lzw"])
def test_other_colour_spaces_come_as_rgb(photo, tmp_path, mode, compression):
    colours = photo("coffee.png")[100:131, 200:247]
    Image.fromarray(colours).convert(mode).save(tmp_path / "a.tif", compression=compression)
    assert abs(read_image(tmp_path / "a.tif") - colours.astype(int)).mean() < 2


def test_a_rasters_value_for_no_data_is_nan(saved):
    heights = np.int16([[-9999, 812], [-3, 0]])
    path = saved(heights, extratags=[(42113, "s", 0, "-9999", True)])
    assert_array_equal(read_image(path), [[np.nan, 812], [-3, 0]])
    assert_array_equal(read_image(path, stored=True), heights)


@pytest.mark.parametrize("orientation", SHOWN)
def test_a_turned_tiff_that_pillow_has_opened(saved, orientation):
    with Image.open(saved(GRAY, extratags=[(274, "H", 1, orientation, True)])) as picture:
        assert_array_equal(pyhough.gray(picture, device="cpu"), SHOWN[orientation](GRAY))


@pytest.mark.parametrize("dtype", sorted(set(TYPES) - {"?"}))
@pytest.mark.parametrize("channels", [(), (3,), (4,)])
def test_writing_keeps_every_value(tmp_path, rng, dtype, channels):
    values = random_values(rng, (3, 4, *channels), np.dtype(dtype))
    pyhough.write_image(tmp_path / "a.tif", values)
    assert_array_equal(tifffile.imread(tmp_path / "a.tif"), values, strict=True)


def test_a_preview_is_no_page(tmp_path):
    with tifffile.TiffWriter(path := tmp_path / "a.tif") as file:
        file.write(GRAY[::4, ::4], subfiletype=1)
        file.write(GRAY)
        file.write(GRAY[::2, ::2], subfiletype=1)
    with warnings.catch_warnings(action="error"):
        assert_array_equal(read_image(path), GRAY)


def test_odd_tags_block_no_picture(saved):
    for compression in None, "lzw":
        for tag in (
            (274, "s", 0, "top", True),
            (274, "H", 1, 99, True),
            (34665, "I", 1, 10**9, True),
        ):
            path = saved(GRAY, compression=compression, extratags=[(65000, *tag[1:])])
            path.write_bytes(
                path.read_bytes().replace(
                    b"\xe8\xfd" + bytes([{"s": 2, "H": 3, "I": 4}[tag[1]], 0]),
                    struct.pack("<HH", tag[0], {"s": 2, "H": 3, "I": 4}[tag[1]]),
                )
            )
            with warnings.catch_warnings(action="ignore"):
                assert_array_equal(read_image(path), GRAY)


@pytest.mark.parametrize("count", [1, 3, 150])
def test_pages_that_form_a_loop_are_refused(saved, count):
    path = saved(np.zeros((count, 2, 2), "u1"), photometric="minisblack", metadata=None)
    with tifffile.TiffFile(path) as file, path.open("r+b") as raw:
        raw.seek(file.pages.next_page_offset)
        raw.write(struct.pack("<I", file.pages[0].offset))
    with pytest.raises(InputError, match="loop"):
        read_image(path)


def test_no_rows_are_made_up_for_strips_that_are_not_there(saved):
    with tifffile.TiffFile(
        path := saved(GRAY, compression="zlib", metadata=None), mode="r+"
    ) as file:
        file.pages[0].tags["ImageLength"].overwrite(40)
    with pytest.raises(InputError, match="too few strips"):
        read_image(path)


def test_what_cannot_be_used_is_named(saved):
    with pytest.raises(InputError, match=r"a\.tif: it has complex samples"):
        read_image(saved(GRAY.astype("c8")))
    with pytest.raises(InputError, match="raw file"):
        read_image(saved(GRAY, photometric="cfa"))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"compression": "zlib"},
        {"imagej": True},
        {"truncate": True},
        {"imagej": True, "truncate": True},
    ],
)
def test_a_truncated_stack_never_passes_for_a_shorter_one(saved, options):
    path = saved(np.stack([GRAY] * 5), photometric="minisblack", **options)
    whole = path.read_bytes()
    for size in range(5, len(whole) - 200, 41):
        path.write_bytes(whole[:size])
        with pytest.raises(InputError, match=r"a\.tif"), warnings.catch_warnings(action="ignore"):
            list(read_pages(path))


def test_commands_see_the_full_depth_of_colour(cli, saved):
    dim = np.dstack([GRAY] * 3).astype("u2")
    assert (
        cli("sobel", saved(dim, photometric="rgb"), "--value-range", "0,255", "-o", "s.npy")[0] == 0
    )
    assert_array_equal(np.load("s.npy"), pyhough.sobel(GRAY))


@pytest.mark.parametrize("compression", ["group3", "group4", "tiff_ccitt"])
@pytest.mark.parametrize("tags", [{262: 0}, {262: 1}, {266: 2}])
@pytest.mark.parametrize("height", [41, 20_000], ids=["read whole", "mapped"])
def test_each_page_of_a_fax(compression, tags, height, rng, tmp_path):
    pages = rng.random((3, height, 67)) < 0.2
    first, *rest = map(Image.fromarray, pages)
    first.save(
        tmp_path / "a.tif",
        compression=compression,
        tiffinfo=tags,
        save_all=True,
        append_images=rest,
    )
    assert_array_equal(list(pyhough.read_pages(tmp_path / "a.tif")), 255 * pages)


def damaged_fax(path, compression, damage):
    page = np.random.default_rng(7).random((200, 300)) < 0.1
    Image.fromarray(page).save(path, compression=compression, tiffinfo={65000: "an unknown tag"})
    content = Path(path).read_bytes()
    Path(path).write_bytes(content[:2000] + damage + content[2000 + len(damage) :])
    return page


@pytest.mark.parametrize("compression", ["group3", "group4", "tiff_ccitt"])
@pytest.mark.parametrize("damage", [bytes(900), b"\xff" * 900, bytes(range(256)) * 3], ids=len)
def test_a_damaged_fax_is_refused_among_sound_ones(compression, damage, cli):
    for number in range(6):
        damaged_fax(f"{number}.tif", compression, damage * (number % 2))
    status, out, error = cli("deskew", ".", "-o", "out", "-j", 4, "--cpu", "--json")
    assert (status, out.count("\n"), error.count("it is damaged")) == (1, 3, 3)
    assert sorted(path.name[0] for path in Path("out").iterdir()) == ["0", "2", "4"]


def test_only_group_3_outlives_a_bad_row(tmp_path):
    page = damaged_fax(path := tmp_path / "a.tif", "group3", bytes(40))
    with pytest.warns(pyhough.Notice, match=r"a\.tif: the fax has damaged rows, 2 in all"):
        assert (pyhough.read_image(path) != 255 * page).any(1).sum() == 2
    damaged_fax(path, "group4", bytes(40))
    with pytest.raises(pyhough.InputError, match=r"a\.tif: it is damaged"):
        pyhough.read_image(path)
