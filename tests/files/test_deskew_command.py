"""pyhough deskew writes each page back in the form in which it came."""

import json
import struct
from pathlib import Path

import imagecodecs
import numpy as np
import png
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image, ImageCms, ImageOps

import pyhough
from pyhough.files import stack_writing
from tests.helpers import typed_page

PAGE = typed_page(110, 170, 4)
COLOUR = np.stack([PAGE, PAGE - 10 * (PAGE > 9), PAGE // 2], -1).astype(np.uint8)
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


@pytest.fixture
def deskew(cli):
    def run(*words, status=0):
        found, out, error = cli("deskew", "--cpu", "--json", *words)
        assert found == status, error
        return [json.loads(line) for line in out.splitlines()], error

    return run


def assert_straight(image, **options):
    assert pyhough.page_skew(image, device="cpu", **options) == pytest.approx(0, abs=0.3)


def in_mode(mode):
    if mode == "I;16":
        return Image.fromarray(PAGE * np.uint16(257))
    return Image.fromarray(COLOUR if mode[0] in "PRC" else PAGE).convert(
        mode, dither=Image.Dither.NONE
    )


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [
        *(("a.png", mode, {}) for mode in ("1", "L", "LA", "P", "RGBA", "I;16")),
        ("a.JPG", "RGB", {"quality": 60, "subsampling": 1, "progressive": True}),
        ("a.jpg", "CMYK", {}),
        ("a.tif", "1", {"compression": "group4", "tiffinfo": {262: 0, 315: "A. Scribe"}}),
        ("a.tif", "1", {"compression": "group3", "tiffinfo": {292: 5}}),
        ("a.tif", "1", {}),
        ("a.tif", "P", {"compression": "tiff_lzw"}),
        ("a.tif", "RGB", {"compression": "jpeg"}),
        ("a.tif", "RGBA", {"compression": "packbits"}),
        ("a.tif", "CMYK", {}),
        ("a.tif", "F", {"compression": "tiff_adobe_deflate"}),
        ("a.bmp", "P", {}),
        ("a.webp", "RGB", {"lossless": True}),
        ("a.pbm", "1", {}),
    ],
)
def test_the_form_is_kept(deskew, name, mode, options):
    in_mode(mode).save(name, dpi=(300, 300), icc_profile=PROFILE, **options)
    (said,), error = deskew(name)
    assert said["skew"] == pytest.approx(4, abs=0.25) and (said["page"], said["turned"], error) == (
        1,
        True,
        "",
    )
    assert said["output"] == name.replace("a.", "a.deskew.")
    with Image.open(name) as before, Image.open(said["output"]) as after:
        assert (after.format, after.mode, after.size) == (before.format, before.mode, before.size)
        assert after.info == before.info and after.getpalette() == before.getpalette()
        assert getattr(after, "quantization", None) == getattr(before, "quantization", None)
        for tag in (258, 262, 315) if after.format == "TIFF" else ():
            assert after.tag_v2.get(tag, (1,)) == before.tag_v2.get(tag, (1,))
    assert Path(said["output"]).stat().st_size < 3 * Path(name).stat().st_size
    straight = pyhough.read_image(said["output"])
    assert_straight(straight)
    np.testing.assert_allclose(straight[0, 0], pyhough.read_image(name)[0, 0].astype(float), atol=6)


def test_depths_that_pillow_cannot_write(deskew):
    deep = COLOUR * np.uint16(200)
    pyhough.write_image("deep.png", deep)
    tifffile.imwrite(
        "deep2.tif",
        deep.astype(">u2"),
        compression="lzw",
        predictor=True,
        resolution=(50, 50),
        resolutionunit=3,
    )
    png.from_array(PAGE >> 6, "L;2").save("shallow.png")
    said, _ = deskew("deep.png", "deep2.tif", "shallow.png")
    want = pyhough.deskew(deep, said[0]["skew"], device="cpu")
    assert_array_equal(imagecodecs.imread("deep.deskew.png"), want)
    with tifffile.TiffFile("deep2.deskew.tif") as file:
        page = file.pages.first
        assert (page.compression, page.predictor, page.resolution, page.resolutionunit) == (
            5,
            2,
            (50, 50),
            3,
        )
        assert_array_equal(page.asarray(), pyhough.deskew(deep, said[1]["skew"], device="cpu"))
    assert png.Reader("shallow.deskew.png").read()[3]["bitdepth"] == 2
    assert_straight(pyhough.read_image("shallow.deskew.png"))


@pytest.mark.parametrize("name", ["a.jpg", "a.tif"])
@pytest.mark.parametrize("orientation", [2, 5, 6])
def test_a_fax_in_any_orientation(deskew, name, orientation):
    fax = np.array(
        Image.fromarray(typed_page(200, 200, 7)).resize((200, 100), Image.Resampling.BOX)
    )
    (exif := Image.Exif())[274] = orientation
    Image.fromarray(fax).save(name, dpi=(200, 100), exif=exif)
    (said,), _ = deskew(name)
    assert said["skew"] == pytest.approx(7 if orientation == 6 else -7, abs=0.1)
    assert pyhough.read_image(said["output"]).shape == pyhough.read_image(name).shape
    assert_straight(pyhough.read_image(said["output"]))


def save_book(name):
    """A fax, a straight JPEG, a blank page and a deep one."""
    pages = [
        (in_mode("1"), "group4"),
        (Image.fromarray(typed_page(99, 160, 0)).convert("YCbCr"), "jpeg"),
    ]
    pages += [(Image.new("L", (50, 60), 200), "tiff_lzw"), (in_mode("I;16"), "raw")]
    for picture, compression in pages:
        picture.encoderinfo = {"compression": compression}
    pages[0][0].save(
        name,
        save_all=True,
        append_images=[picture for picture, _ in pages[1:]],
        compression="group4",
    )


@pytest.mark.parametrize("jobs", [1, 3])
def test_a_book_keeps_every_page(deskew, jobs):
    save_book("a.tif")
    said, error = deskew("a.tif", "-j", jobs, "--min-angle", 0.5)
    assert [(each["page"], each["turned"]) for each in said] == [
        (1, True),
        (2, False),
        (3, False),
        (4, True),
    ]
    assert said[2]["skew"] is None and "a.tif page 3: left as it is: the picture is blank" in error
    forms = [
        [(p.compression, p.bitspersample) for p in tifffile.TiffFile(n).pages]
        for n in ("a.tif", "a.deskew.tif")
    ]
    assert forms[0] == forms[1] and forms[0][1] == (7, 8)
    for each, before, after in zip(
        said, *map(pyhough.read_pages, ("a.tif", "a.deskew.tif")), strict=True
    ):
        assert_straight(after) if each["turned"] else assert_array_equal(after, before)
    assert "1 skipped" in deskew("a.tif", "--skip-existing")[1]


def test_a_book_is_written_whole_or_not_at_all(deskew):
    save_book("a.tif")
    Path("a.tif").write_bytes(Path("a.tif").read_bytes()[:-2000])
    Path("a.deskew.tif").write_text("older")
    said, error = deskew("a.tif", status=1)
    assert len(said) == 3 and "a.deskew.tif is not written" in error
    assert Path("a.deskew.tif").read_text() == "older" and len(list(Path().iterdir())) == 2


def test_a_book_past_the_limit_is_a_bigtiff(deskew, monkeypatch):
    save_book("a.tif")
    deskew("a.tif", "-o", "small.tif")
    monkeypatch.setattr(stack_writing, "LARGEST_CLASSIC_TIFF", Path("small.tif").stat().st_size)
    deskew("a.tif", "-o", "big.tif")
    assert [Path(name).read_bytes()[2] for name in ("small.tif", "big.tif")] == [42, 43]
    for small, big in zip(*map(pyhough.read_pages, ("small.tif", "big.tif")), strict=True):
        assert_array_equal(small, big)


@pytest.mark.parametrize(("order", "bits"), [("<", 1), (">", 4), ("<", 8), ("<", 12), (">", 16)])
def test_a_tiff_keeps_its_catalogue_entry_and_its_bits(deskew, order, bits):
    tags = [
        (270, "s", 0, "Letter, box 12", True),
        (297, "H", 2, (3, 9), True),
        (700, "B", 6, b"<xmp/>", True),
        (33432, "s", 0, "© The archive".encode(), True),
        (33723, "I", 2, (1, 70_000), True),
    ]
    samples = PAGE > 127 if bits == 1 else PAGE >> 8 - bits if bits <= 8 else PAGE * np.uint16(16)
    tifffile.imwrite(
        "a.tif", samples, bitspersample=bits, byteorder=order, metadata=None, extratags=tags
    )
    (said,), error = deskew("a.tif")
    with tifffile.TiffFile("a.tif") as before, tifffile.TiffFile("a.deskew.tif") as after:
        assert after.pages[0].bitspersample == bits
        for code in 259, 262, *(tag[0] for tag in tags):
            assert_array_equal(
                after.pages[0].tags.valueof(code), before.pages[0].tags.valueof(code)
            )
        assert_array_equal(after.asarray(), pyhough.deskew(samples, said["skew"], device="cpu"))
    assert error == ""


def test_a_jpeg_keeps_its_caption(deskew):
    record = b"Photoshop 3.0\0" + b"8BIM\x04\x04\0\0\0\0\0\x0c" + b"\x1c\x02\x78\0\x07folio 9"
    plain = imagecodecs.jpeg8_encode(PAGE, level=90)
    segment = b"\xff\xed" + (len(record) + 2).to_bytes(2) + record
    Path("a.jpg").write_bytes(plain[:20] + segment + plain[20:])
    assert Path(deskew("a.jpg")[0][0]["output"]).read_bytes().count(segment) == 1


@pytest.mark.parametrize("level", [0, 40])
def test_jpeg_2000_keeps_its_boxes_and_its_depth(deskew, level):
    def box(kind, content):
        return (8 + len(content)).to_bytes(4) + kind + content

    deep = COLOUR * np.uint16(16)
    plain = imagecodecs.jpeg2k_encode(deep, level=level, bitspersample=12, reversible=not level)
    start = plain.index(b"jp2h") - 4
    end = start + int.from_bytes(plain[start : start + 4])
    resolution = box(b"res ", box(b"resc", struct.pack(">4H2B", 11811, 1, 11811, 1, 0, 0)))
    header = box(b"jp2h", plain[start + 8 : end] + resolution) + box(b"xml ", b"<folio/>")
    Path("a.jp2").write_bytes(plain[:start] + header + plain[end:])
    (said,), _ = deskew("a.jp2", "--expand")
    written = Path("a.deskew.jp2").read_bytes()
    want = pyhough.deskew(imagecodecs.imread("a.jp2"), said["skew"], expand=True, device="cpu")
    assert abs(imagecodecs.jpeg2k_decode(written) - want.astype(int)).mean() <= level / 2
    with Image.open("a.deskew.jp2") as result:
        assert (round(result.info["dpi"][0]), result.size[::-1]) == (300, want.shape[:2])
    assert b"<folio/>" in written and len(written) < 3 * len(plain)


@pytest.mark.parametrize(("name", "suffix"), [("a.ppm", "ppm"), ("a.tif", "png"), ("a.png", "tif")])
def test_16_bit_colour_stays(deskew, name, suffix):
    pyhough.write_image(name, deep := COLOUR * np.uint16(251))
    (said,), error = deskew(name, "--format", suffix)
    want = pyhough.deskew(deep, said["skew"], device="cpu")
    assert_array_equal(pyhough.read_image(said["output"]), want)
    assert error == ""


@pytest.mark.parametrize("photometric", ["minisblack", "miniswhite"])
def test_the_corners_of_a_dense_negative_are_its_paper(deskew, photometric):
    y, x = np.mgrid[:200, :260]
    stored = np.uint8(255) * ((y + 0.05 * x) % 12 < 4)
    tifffile.imwrite("a.tif", stored, photometric=photometric)
    deskew("a.tif", "--expand")
    assert not tifffile.imread("a.deskew.tif")[[0, 0, -1, -1], [0, -1, 0, -1]].any()


@pytest.mark.parametrize("corner", [(0, 0), (0, -1), (-1, 0), (-1, -1)])
@pytest.mark.parametrize("mirror", [1, -1])
def test_the_canvas_grows_only_as_far_as_the_ink_needs(deskew, corner, mirror):
    def red(name):
        return np.subtract(*pyhough.read_image(name).T[:2], dtype=int).sum() / 200

    scan = np.dstack([PAGE[:, ::mirror]] * 3)
    scan[:: corner[0] or 1, :: corner[1] or 1][:8, :8] = 200, 0, 0
    pyhough.write_image("a.png", scan)
    for name, words in {"grown": (), "kept": ["--keep-size"], "whole": ["--expand"]}.items():
        deskew("a.png", "-o", f"{name}.png", *words)
    assert red("kept.png") < 50 and red("grown.png") == pytest.approx(red("whole.png"), abs=1)
    sizes = [pyhough.read_image(f"{name}.png").size for name in ("kept", "grown", "whole")]
    assert scan.size == sizes[0] < sizes[1] < sizes[2]


def test_a_straightened_stack_stays_a_stack(deskew):
    notes = {"axes": "TYX", "unit": "mm", "finterval": 5}
    tifffile.imwrite(
        "a.tif", np.stack([PAGE, PAGE]), imagej=True, resolution=(8, 8), metadata=notes
    )
    deskew("a.tif")
    with tifffile.TiffFile("a.deskew.tif") as file:
        assert (file.series[0].axes, file.pages[0].resolution) == ("TYX", (8, 8))
        assert file.series[0].dataoffset and file.imagej_metadata["finterval"] == 5
        assert_straight(file.asarray()[1])


def test_other_formats_and_some_pages(deskew):
    save_book("a.tif")
    assert [each["output"] for each in deskew("a.tif", "--format", "png", "--pages", "1,4")[0]] == [
        "a.p0001.deskew.png",
        "a.p0004.deskew.png",
    ]
    assert [Image.open(f"a.p000{n}.deskew.png").mode for n in (1, 4)] == ["1", "I;16"]
    deskew("a.tif", "--pages", "3-", "-o", "b.tif", "--expand")
    shapes = [page.shape for page in pyhough.read_pages("b.tif")]
    np.testing.assert_allclose(shapes, [(60, 50), (122, 177)], atol=1)
    assert "has several pages, and b.png holds one" in deskew("a.tif", "-o", "b.png", status=1)[1]
    in_mode("1").save("c.png", dpi=(300, 300))
    with Image.open(deskew("c.png", "--format", "tif")[0][0]["output"]) as fax:
        assert fax.info["compression"] == "group4" and round(fax.info["dpi"][0]) == 300


def test_a_page_that_needs_no_turn_is_copied(deskew, cli):
    ImageOps.colorize(Image.fromarray(PAGE), "navy", "ivory").save("a.jpg")
    assert not deskew("a.jpg", "--no-image")[0][0]["turned"] and not Path("a.deskew.jpg").exists()
    assert "under --min-angle" in cli("deskew", "a.jpg", "--min-angle", 5)[1]
    assert Path("a.deskew.jpg").read_bytes() == Path("a.jpg").read_bytes()
    assert "within --max-angle" in deskew("a.jpg", "--max-angle", 2)[1]
    deskew("a.jpg", "--max-angle", 1, "--min-angle", 2, status=2)


@pytest.mark.parametrize("largest", [stack_writing.LARGEST_CLASSIC_TIFF, 0])
def test_a_tiff_keeps_its_exif_and_gps(deskew, monkeypatch, largest):
    monkeypatch.setattr(stack_writing, "LARGEST_CLASSIC_TIFF", largest)
    exif = Image.Exif()
    exif[0x8769] = {36867: "2019:05:04 10:11:12", 33434: 0.125, 40965: {1: "R98"}}
    exif[0x8825] = {1: "N", 2: (48.0, 51.0, 29.5)}
    Image.fromarray(PAGE).save("a.tif", tiffinfo=dict(exif))
    deskew("a.tif")
    with Image.open("a.tif") as before, Image.open("a.deskew.tif") as after:
        for code in (0x8825, 40965):
            assert after.getexif().get_ifd(code) == before.getexif().get_ifd(code) != {}
        camera = after.getexif().get_ifd(0x8769)
        assert (camera[36867], camera[33434]) == ("2019:05:04 10:11:12", 0.125)


def test_lab_stays_lab_and_its_signs_do_not_wrap(deskew):
    lab = np.stack([PAGE, np.where(PAGE > 128, 3, -3), np.where(PAGE > 128, -100, 100)], -1)
    tifffile.imwrite("a.tif", lab.astype(np.uint8), photometric="cielab", metadata=None)
    deskew("a.tif")
    with tifffile.TiffFile("a.deskew.tif") as tiff:
        assert tiff.pages.first.photometric.name == "CIELAB"
        turned = tiff.asarray()
    assert_straight(turned[..., 0])
    assert (turned[..., 1].view(np.int8).min(), turned[..., 1].view(np.int8).max()) == (-3, 3)


def test_a_stack_keeps_its_old_description(deskew):
    notes = {"axes": "TYX", "Description": "Folio 12, lent by the museum"}
    tifffile.imwrite("a.ome.tif", np.stack([PAGE, PAGE]), metadata=notes)
    ((said, _), _) = deskew("a.ome.tif")
    with tifffile.TiffFile(said["output"]) as tiff:
        assert tiff.series[0].axes == "TYX"
        assert notes["Description"] in tiff.pages.first.tags["ImageHistory"].value


def test_a_bmp_keeps_its_alpha(deskew):
    Path("a.bmp").write_bytes(imagecodecs.bmp_encode(np.dstack([COLOUR, PAGE * 0 + 200])))
    deskew("a.bmp")
    with Image.open("a.deskew.bmp") as after:
        assert after.mode == "RGBA" and (np.asarray(after)[..., 3] == 200).all()
