"""Stacks keep their axes and their spacing, from the input to the result."""

import json
import re
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy.ndimage import distance_transform_edt as edt

import pyhough

MICRONS = {"PhysicalSizeZ": 2, "PhysicalSizeY": 0.5, "PhysicalSizeX": 0.25}


@pytest.fixture
def run(cli):
    def rows(words):
        status, out, error = cli(*words.split(), "--json", "--cpu")
        assert status == 0, error
        return [json.loads(line) for line in out.splitlines()]

    return rows


def sites(*shape):
    mask = np.uint8(np.random.default_rng(0).random((*shape, 10, 12)) < 0.02)
    mask[..., 0, 0] = 1
    return mask


def save_imagej(name, values, axes, **notes):
    tifffile.imwrite(name, values, imagej=True, resolution=(4, 2), metadata={"axes": axes, **notes})


def save_ome(name, values, axes, **notes):
    metadata = {"axes": axes, **notes}
    tifffile.imwrite(name, values, ome=True, photometric="minisblack", metadata=metadata)


@pytest.mark.parametrize(
    ("save", "notes", "steps", "unit"),
    [
        (save_imagej, {"unit": "\\u00B5m", "spacing": 2}, (2, 0.5, 0.25), "um"),
        (save_imagej, {"unit": "micron"}, (1, 0.5, 0.25), "micron"),
        (save_imagej, {"unit": "um", "zunit": "mm", "spacing": 2}, (2000, 0.5, 0.25), "um"),
        (save_imagej, {"spacing": 3}, (3, 0.5, 0.25), "px"),
        (save_imagej, {}, (1, 1, 1), "px"),
        (save_ome, MICRONS, (2, 0.5, 0.25), "um"),
        (save_ome, MICRONS | {"PhysicalSizeZUnit": "nm"}, (0.002, 0.5, 0.25), "um"),
        (save_ome, {}, (1, 1, 1), "px"),
    ],
)
def test_the_spacing_is_applied_and_written(run, save, notes, steps, unit):
    save("a.tif", mask := sites(5), "ZYX", **notes)
    (said,) = run("distance a.tif --volume")
    assert (said["unit"], said["slices"], said["output"]) == (unit, 5, "a.distance.tif")
    assert_allclose(tifffile.imread("a.distance.tif"), edt(mask == 0, steps), rtol=1e-6)
    # The result's zeros are the sites, so its own spacing gives the same distances again.
    assert run("distance a.distance.tif --volume --to zero -o b.npy")[0]["unit"] == unit
    assert_array_equal(np.load("b.npy"), tifffile.imread("a.distance.tif"))
    assert run("distance a.tif --pages 2 -o c.tif")[0]["unit"] == unit
    assert run("distance c.tif --to zero -o d.npy")[0]["unit"] == unit
    assert_allclose(np.load("d.npy"), edt(mask[1] == 0, steps[1:]), rtol=1e-6)


def test_options_override_the_file(run):
    save_imagej("a.tif", mask := sites(5), "ZYX", unit="um", spacing=2)
    for words, want, unit in (
        ("--sampling 1", edt(mask == 0), "px"),
        ("--squared", edt(mask == 0) ** 2, "px"),
        ("--sampling 3,1,1", edt(mask == 0, (3, 1, 1)), None),
    ):
        assert run(f"distance a.tif --volume {words}")[0]["unit"] == unit
        assert_allclose(tifffile.imread("a.distance.tif"), want, rtol=1e-6)
    with tifffile.TiffFile("a.distance.tif") as file:
        assert (file.imagej_metadata["spacing"], file.imagej_metadata["unit"]) == (3, "pixel")


@pytest.mark.parametrize(
    ("save", "axes"), [(save_imagej, "TZCYX"), (save_ome, "ZCTYX"), (save_ome, "CTZYX")]
)
@pytest.mark.parametrize("jobs", [1, 3])
def test_each_time_and_channel_is_a_volume(run, save, axes, jobs):
    order = ["TCZYX".index(axis) for axis in axes]
    save("a.tif", (masks := sites(2, 3, 5)).transpose(order), axes)
    said = run(f"distance a.tif --volume -j {jobs}")
    assert sorted((row["place"]["T"], row["place"]["C"]) for row in said) == [
        (t + 1, c + 1) for t, c in np.ndindex(2, 3)
    ]
    want = np.array([[edt(mask == 0) for mask in time] for time in masks])
    with tifffile.TiffFile("a.distance.tif") as file:
        assert file.series[0].axes == axes
        assert_allclose(file.asarray(), want.transpose(order), rtol=1e-6)
    for row in run("distance a.tif --volume --format npy"):
        volume = want[row["place"]["T"] - 1, row["place"]["C"] - 1]
        assert_allclose(np.load(row["output"]), volume, rtol=1e-6)


def test_stage_positions_stay_apart_and_planes_come_in_their_own_order(run):
    masks, order = (sites(3), sites(5)), [2, 0, 1]
    with tifffile.TiffWriter("a.ome.tif") as file:
        for mask, notes in (masks[0][order], MICRONS), (masks[1], {}):
            file.write(mask, photometric="minisblack", metadata={"axes": "ZYX", **notes})
    planes = "".join(
        f'<TiffData IFD="{n}" FirstZ="{z}" PlaneCount="1"/>' for n, z in enumerate(order)
    )
    xml = re.sub("<TiffData[^>]*/>", planes, tifffile.tiffcomment("a.ome.tif"), count=1)
    tifffile.tiffcomment("a.ome.tif", xml.encode())
    said = run("distance a.ome.tif --volume -o d.tif")
    assert [(row["place"]["series"], row["unit"]) for row in said] == [(1, "um"), (2, "px")]
    with tifffile.TiffFile("d.tif") as file:
        for series, mask, steps in zip(file.series, masks, [(2, 0.5, 0.25), 1], strict=True):
            assert_allclose(series.asarray(), edt(mask == 0, steps), rtol=1e-6)


def test_one_of_several_ome_files_gives_its_own_pages(run):
    links = "".join(
        f'<TiffData FirstC="{c}" PlaneCount="5"><UUID FileName="{c}.tif">{c}</UUID></TiffData>'
        for c in range(2)
    )
    for number, mask in enumerate(masks := sites(2, 5)):
        save_ome(f"{number}.tif", mask, "ZYX", **MICRONS)
        xml = re.sub("<TiffData[^>]*/>", links, tifffile.tiffcomment(f"{number}.tif"))
        tifffile.tiffcomment(f"{number}.tif", xml.replace('SizeC="1"', 'SizeC="2"').encode())
    assert len(run("distance 1.tif --volume -o d.npy")) == 1
    assert_allclose(np.load("d.npy"), edt(masks[1] == 0, (2, 0.5, 0.25)), rtol=1e-6)


def test_what_is_no_volume_is_named_and_the_others_go_on(cli):
    save_imagej("times.tif", sites(5), "TYX")
    save_ome("flat.tif", sites(5), "ZYX", PhysicalSizeX=2, PhysicalSizeY=2)
    tifffile.imwrite("unnamed.tif", sites(2, 5))
    Image.new("L", (6, 7)).save("ragged.tif", save_all=True, append_images=[Image.new("L", (6, 8))])
    Image.new("RGB", (6, 7)).save("photo.tif")
    for mask in sites(5):
        tifffile.imwrite("sound.tif", mask, append=True)
    status, out, error = cli("distance", "--volume", ".", "--cpu")
    assert status == 1 and out.startswith("sound.tif: ") and "1 done, 5 failed" in error
    for cause in (
        "times.tif: it has the axes TYX, and no Z",
        "flat.tif: the file records Y = 2, X = 2 um, and no spacing along Z",
        "unnamed.tif: it has the axes QQYX",
        "slice 2 of ragged.tif",
        "photo.tif is one colour picture",
    ):
        assert cause in error


@pytest.mark.parametrize("command", ["canny", "segments"])
def test_a_filtered_hyperstack_is_a_hyperstack(run, cli, rng, command):
    stack = rng.integers(0, 256, (3, 2, 10, 12), np.uint8)
    save_imagej("a.tif", stack, "TCYX", unit="um", finterval=2, tunit="min")
    said = run(f"{command} a.tif")
    assert [row["page"] for row in said] == [1, 2, 3, 4, 5, 6] and said[3]["place"] == {
        "T": 2,
        "C": 2,
    }
    with tifffile.TiffFile(f"a.{command}.tif") as file:
        notes, pages = file.imagej_metadata, file.asarray()
        assert (file.series[0].axes[:4], file.pages[0].resolution) == ("TCYX", (4, 2))
        assert (notes["unit"], notes["finterval"]) == ("um", 120)
    for row in run(f"{command} a.tif --format png"):
        page = pages[row["place"]["T"] - 1, row["place"]["C"] - 1]
        assert_array_equal(pyhough.read_image(row["output"]), page)
    assert "1 skipped" in cli(command, "a.tif", "--skip-existing")[2]
    assert "pick one with --pages" in cli(command, "a.tif", "-o", "b.png")[2]


def test_one_range_serves_all_pages(run, photo):
    frames = np.stack([photo("camera.png")[::8, ::8] * np.uint16(7) + 1] * 3)
    frames[2, :16, :16] = 4000
    tifffile.imwrite("a.tif", frames, photometric="minisblack")
    run("sobel a.tif --mode magnitude")
    want = pyhough.sobel(frames, value_range=(0, 4095), batch=True, device="cpu")
    assert_array_equal(tifffile.imread("a.sobel.tif"), want)
    run("sobel a.tif --pages 1")
    assert_array_equal(pyhough.read_image("a.p0001.sobel.png"), want[0])
    assert run("sobel a.tif")[0]["mode"] == "exact"
    assert_array_equal(
        tifffile.imread("a.sobel.tif"), pyhough.sobel(frames, mode="exact", batch=True)
    )


@pytest.mark.parametrize("words", ["count", "distance -o d.tif"])
def test_memory_follows_one_band(run, words):
    bands = np.ones((60, 256, 256), np.uint8)
    tifffile.imwrite("a.tif", bands, planarconfig="separate", compression="zlib")
    run(f"{words} a.tif --pages 1")
    tracemalloc.start()
    try:
        assert len(run(f"{words} a.tif -j 1")) == 60
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < bands.nbytes * (0.5 if words == "count" else 2)


@pytest.mark.parametrize("name", ["a.nii", "a.nii.gz"])
def test_nifti_keeps_its_affine(run, name):
    nibabel = pytest.importorskip("nibabel")
    masks = sites(2, 5).T
    affine = np.array([[0, -0.8, 0, 90], [0.5, 0, 0, -120], [0, 0, 3, -70], [0, 0, 0, 1]])
    nibabel.save(nibabel.Nifti1Image(masks, affine), name)
    said = run("distance . --volume")
    assert [(row["unit"], row["output"]) for row in said] == [("mm", f"a.distance{name[1:]}")] * 2
    result = nibabel.load(said[0]["output"])
    want = np.stack([edt(masks[..., time] == 0, (0.5, 0.8, 3)) for time in range(2)], -1)
    assert_allclose(result.get_fdata(), want, rtol=1e-6)
    assert_allclose(result.affine, affine, rtol=1e-6)
    assert nibabel.load(run(f"segments {name}")[0]["output"]).shape == masks.shape
    run(f"distance {name} --volume -o b.tif")
    run("distance b.tif --volume --to zero -o c.nii")
    assert_allclose(nibabel.load("c.nii").get_fdata(), want, rtol=1e-6)
    assert_allclose(nibabel.load("c.nii").header.get_zooms()[:3], (0.5, 0.8, 3))


@pytest.mark.parametrize("version", [1, 2])
def test_nifti_is_scaled_and_its_checksum_tested(cli, version):
    nibabel = pytest.importorskip("nibabel")
    image = getattr(nibabel, f"Nifti{version}Image")(sites(5).T.astype(">i2"), np.eye(4))
    image.header.set_slope_inter(2, -1000)
    nibabel.save(image, "a.nii.gz")
    assert_array_equal(list(pyhough.read_pages("a.nii.gz")), 2.0 * sites(5) - 1000)
    assert (
        cli("sobel", "a.nii.gz")[0] == 0 and nibabel.load("a.sobel.nii.gz").get_fdata().min() == 0
    )
    content = Path("a.nii.gz").read_bytes()
    Path("a.nii.gz").write_bytes(content[:-8] + bytes(4) + content[-4:])
    status, _, error = cli("distance", "a.nii.gz", "--volume")
    assert status == 1 and "a.nii.gz: it is damaged" in error


def test_nifti_without_nibabel_says_what_to_install(cli, monkeypatch):
    Path("a.nii").write_bytes(b"voxels")
    monkeypatch.setitem(sys.modules, "nibabel", None)
    assert (
        cli("count", "a.nii")[2]
        == "pyhough: a.nii is NIfTI, which needs nibabel: pip install nibabel\n"
    )
