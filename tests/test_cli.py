"""The image commands."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import pyhough
from pyhough import read_image, write_image
from tests.helpers import SCENE, python


@pytest.fixture(autouse=True)
def _scene(cli):
    write_image("a.png", SCENE)


def files():
    return sorted(path.name for path in Path().iterdir())


@pytest.mark.parametrize("where", [["-g", "0"], ["--cpu"]])
@pytest.mark.parametrize("method", ["refined", "standard", "classic"])
def test_lines(cli, method, where):
    status, out, _ = cli(
        "a.png", "--method", method, "-e0.1", "-d", "gray,edge", "-daccumulator", "--json", *where
    )
    result = json.loads(out)
    assert status == 0 and (result["file"], result["width"], result["height"]) == ("a.png", 64, 48)
    assert result["device"] == ("cpu" if where == ["--cpu"] else 0)
    assert result["lines"][0]["theta"] == pytest.approx(np.radians(30), abs=0.06)
    assert files() == [f"a.{n}png" for n in ("accumulator.", "edge.", "gray.", "lines.", "")]
    assert_array_equal(read_image("a.gray.png"), SCENE[..., 0])
    assert read_image("a.lines.png").ndim == (2 if method == "classic" else 3)


def test_a_mask_in_degrees(cli):
    write_image("m.png", np.eye(40, dtype=np.uint8))
    status, out, _ = cli("lines", "--mask", "m.png", "--theta", 15, "--votes", 30, "--no-image")
    assert status == 0 and out.splitlines()[2].split()[:3] == ["0.00", "135.000", "40"]
    assert files() == ["a.png", "m.png"]


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        (
            ["-e", 1, "--method", "standard"],
            "0 edges, and the best has 0 votes; try a lower -e",
        ),
        (["--votes", 999], "try --votes below"),
    ],
)
def test_no_line_says_why(cli, options, advice):
    status, _, error = cli("a.png", *options)
    assert status == 0 and advice in error


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("a.png -e 1.5", "from 0 to 1"),
        ("a.png -e nan", "from 0 to 1"),
        ("a.png -d edges", "no stage 'edges'"),
        ("a.png -d gray --mask", "-d gray"),
        ("a.png --mask --method classic", "--mask"),
        ("a.png --rho 0", "above 0"),
        ("a.png -o a.png", "overwrite an input"),
        ("a.png a.png -o b.png", "2 inputs"),
        ("a.png -o absent/b.png", "no folder absent"),
        ("a.png --cpu --trace", "--cpu"),
        ("a.png --profile-out a.png", "overwrite an input"),
        ("stereo a.png a.png -n 1", "-n"),
        ("distance a.png --squared --sampling 2", "not allowed"),
        ("", "IMAGE"),
    ],
)
def test_bad_usage(cli, words, message):
    status, out, error = cli(*words.split())
    assert (status, out, files()) == (2, "", ["a.png"])
    assert message in error and error.count("\n") == 1


def test_failures_are_one_line(cli):
    assert "no GPU 9; this machine has 0 (" in cli("a.png", "-g", 9)[2]
    status, _, error = cli("a.png", "--rho", "1e-7")
    assert status == 1 and "a.png: the accumulator would have" in error


def test_a_full_disk(cli, monkeypatch):
    def on_a_full_disk(path, mode="r", *, opener=Path.open, **options):
        if not mode.startswith("x"):
            return opener(path, mode, **options)
        opener(path, mode).close()
        return opener(Path("/dev/full"), "wb")

    monkeypatch.setattr(Path, "open", on_a_full_disk)
    assert cli("sobel", "a.png")[::2] == (
        1,
        "pyhough: a.png: cannot write a.sobel.png: No space left on device\n",
    )
    assert files() == ["a.png"]


@pytest.mark.spawns
def test_help_version_and_the_reference_need_no_driver():
    for words, expected in (
        ("-h", "  stereo  "),
        ("--version", pyhough.__version__),
        ("devices", "cubins"),
        ("count a.png", "3072 of 3072"),
    ):
        done = python("-m", "pyhough", *words.split(), LD_LIBRARY_PATH="", CUDA_VISIBLE_DEVICES="")
        assert done.returncode == 0 and expected in done.stdout


def test_devices(cli):
    about = json.loads(cli("devices", "--json")[1].splitlines()[0])
    assert (
        about["name"] == pyhough.Device().name and Path(about["cubins"], "libhough.cubin").exists()
    )


def test_sobel(cli):
    write_image("in.ppm", SCENE)
    assert cli("sobel", "--mode", "classic", "in.ppm", "-o", "out.pgm")[0] == 0
    assert_array_equal(read_image("out.pgm"), pyhough.sobel(SCENE, mode="classic"))
    cli("sobel", "a.png", "-e", 0.1)
    assert_array_equal(read_image("a.sobel.png"), pyhough.edges(SCENE, 0.1))


def test_count(cli):
    write_image("c.png", np.array([[(0, 0, 0, 255), (0, 1, 0, 255), (9, 9, 9, 255)]], np.uint8))
    np.save("v.npy", np.array([0, np.nan, 2]))
    np.save("e.npy", np.zeros((0, 3)))
    out = cli("count", "c.png", "v.npy", "e.npy", "--json")[1]
    assert [json.loads(line)["count"] for line in out.splitlines()] == [2, 2, 0]


@pytest.mark.parametrize("name", ["d.npy", "d.tif", "d.pfm"])
@pytest.mark.parametrize("options", [{}, {"squared": True}])
def test_distance(cli, name, options):
    assert cli("distance", "a.png", "-e", 0.1, "-o", name, *(f"--{o}" for o in options))[0] == 0
    want = pyhough.distance_transform(SCENE, edge_threshold=0.1, **options)
    assert_array_equal(read_image(name), want)


def test_distance_with_no_site(cli):
    status, out, error = cli("distance", "a.png", "--to", "zero", "--json")
    assert status == 0 and json.loads(out)["max"] is None and "no site" in error
    assert not read_image("a.distance.png").any()
