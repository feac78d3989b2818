"""pyhough deskew writes each page back in the form in which it came."""

import json
from pathlib import Path

import imagecodecs
import numpy as np
import png
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image, ImageCms, ImageOps

import pyhough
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
        for tag in (258, 262, 292, 315) if after.format == "TIFF" else ():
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
