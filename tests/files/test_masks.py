"""Masks are read as their authors meant them."""

import json

import imagecodecs
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image

import pyhough

LABELS = np.zeros((20, 30), np.uint8)
LABELS[2:6, 3:8], LABELS[2:6, 8:13] = 1, 2
MASK = LABELS > 0
VIRIDIS = [68, 1, 84, 33, 145, 140, 253, 231, 37]


def with_palette(indices, palette):
    picture = Image.fromarray(indices.astype(np.uint8))
    picture.putpalette(palette)
    return picture


def painted(paint, ground):
    return Image.fromarray(np.uint8(np.where(MASK[..., None], paint, ground)))


FORMS = {
    "colours.png": lambda name: with_palette(LABELS, VIRIDIS).save(name),
    "colours.tif": lambda name: with_palette(LABELS, VIRIDIS).save(name, compression="tiff_lzw"),
    "colours.bmp": lambda name: with_palette(LABELS, VIRIDIS).save(name),
    "white_first.png": lambda name: with_palette(~MASK, [255] * 3 + [0] * 3).save(name),
    "white_first.bmp": lambda name: with_palette(~MASK, [255] * 3 + [0] * 3 + VIRIDIS).save(name),
    "clear_index.png": lambda name: with_palette(~MASK, VIRIDIS).save(name, transparency=1),
    "white_on_clear.png": lambda name: painted(255, (255, 255, 255, 0)).save(name),
    "black_on_clear.webp": lambda name: painted((0, 0, 0, 9), 0).save(name, lossless=True),
    "gray_on_clear.png": lambda name: painted((0, 255), (90, 0)).save(name),
    "opaque.png": lambda name: painted((0, 0, 1, 255), (0, 0, 0, 255)).save(name),
    "deep.png": lambda name: imagecodecs.imwrite(name, MASK[..., None] * np.uint16([0, 0, 1])),
    "fax.tif": lambda name: Image.fromarray(MASK).save(
        name, compression="group4", tiffinfo={262: 0}
    ),
    "bools.tif": lambda name: tifffile.imwrite(name, MASK),
    "inverting_table.tif": lambda name: tifffile.imwrite(
        name, LABELS, photometric="miniswhite", description="ImageJ=1.54f\n", metadata=None
    ),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_mask(cli, name):
    FORMS[name](name)
    status, out, error = cli("count", name, "--json")
    assert (status, json.loads(out)["count"], error) == (0, MASK.sum(), "")
    cli("distance", name, "-o", "d.npy")
    assert_array_equal(np.load("d.npy"), pyhough.distance_transform(MASK))
    assert_array_equal(np.atleast_3d(pyhough.read_image(name, mask=True))[..., :3].any(2), MASK)


@pytest.mark.parametrize("name", ["colours.png", "white_first.png", "white_on_clear.png"])
def test_a_pillow_image_and_a_region_follow_the_same_rules(cli, name):
    FORMS[name](name)
    with Image.open(name) as picture:
        assert pyhough.count_nonzero(picture) == MASK.sum()
        assert_array_equal(pyhough.distance_transform(picture) == 0, MASK)
    np.save("a.npy", np.tile(np.arange(30) % 20 > 4, (20, 1)))
    np.save("plain.npy", MASK)
    words = "a.npy", "--method", "standard", "--votes", 2, "--no-image", "--region"
    assert cli(*words, name) == cli(*words, "plain.npy") != cli(*words[:-1])


@pytest.mark.parametrize("palette", [VIRIDIS, [0, 0, 0] + [99] * 6])
def test_labels_stay_apart_even_if_their_colours_repeat(cli, palette):
    with_palette(LABELS, palette).save("a.png")
    cli("distance", "a.png", "--to", "other-label", "-o", "d.npy")
    assert_array_equal(np.load("d.npy"), pyhough.distance_transform(LABELS, to="other_label"))


@pytest.mark.parametrize("words", [(), ("--stored-values",)])
def test_every_page_of_a_gif_has_its_indices(cli, words):
    pages = [with_palette(np.arange(600).reshape(20, 30) < n, VIRIDIS) for n in (0, 60, 70)]
    pages[0].save("a.gif", save_all=True, append_images=pages[1:], optimize=False)
    out = cli("count", "a.gif", "--json", *words)[1]
    assert [json.loads(line)["count"] for line in out.splitlines()] == [0, 60, 70]


def test_an_imagej_table_is_no_part_of_a_picture(tmp_path):
    blue = np.outer([0, 0, 257], np.arange(256)).astype(np.uint16)
    tifffile.imwrite(tmp_path / "a.tif", LABELS, imagej=True, colormap=blue)
    assert_array_equal(pyhough.read_image(tmp_path / "a.tif"), LABELS)
