"""The C programs give what Python gives, and the porting page explains their parameters."""

import importlib
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import pyhough
from tests.helpers import ROOT, python

pytestmark = pytest.mark.spawns


def program(name, *words):
    done = subprocess.run(
        [ROOT / "build/examples" / name, *map(str, words)], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(params=[(150, 251), (3, 5)], ids=["photo", "tiny"])
def gray(request, cli, photo):
    height, width = request.param
    image = pyhough.gray(photo("rocket.jpg")[150 : 150 + height, 250 : 250 + width])
    pyhough.write_image("a.pgm", image)
    return image


def test_sobel(gray):
    program("sobel", "a.pgm", "b.pgm")
    assert_array_equal(pyhough.read_image("b.pgm"), pyhough.sobel(gray))
    program("sobel", "a.pgm", "b.pgm", 0.1)
    assert_array_equal(pyhough.read_image("b.pgm"), pyhough.edges(gray, 0.1))


def test_canny(gray):
    program("canny", "a.pgm", "b.pgm", 20, 90)
    assert_array_equal(pyhough.read_image("b.pgm"), pyhough.canny(gray, 20, 90, device="cpu"))


def test_count(gray):
    pyhough.write_image("m.pgm", mask := gray > np.median(gray))
    assert int(program("count", "m.pgm")) == pyhough.count_nonzero(mask)


@pytest.mark.parametrize("shape", [(70, 131), (2, 30000)])
def test_distance_and_lines_on_large_and_small_cards(shape, cli, rng, monkeypatch):
    monkeypatch.setenv("STANDIN_SHARED", "65536")
    pyhough.write_image("m.pgm", mask := rng.random(shape) < 100 / shape[1] / shape[0] ** 0.5)
    program("distance", "m.pgm", "d.pfm")
    rows = program("hough_lines", "m.pgm", 3).splitlines()
    assert_array_equal(pyhough.read_image("d.pfm"), pyhough.distance_transform(mask, device="cpu"))
    want = cli("m.pgm", "--mask", "--votes", 3, "--max-lines", 50, "--no-image", "--cpu")[
        1
    ].splitlines()[1:]
    assert len(rows) > 1 and rows == [row[:28] for row in want]


@pytest.mark.parametrize("disparities", [2, 40, 200])
@pytest.mark.filterwarnings("ignore:the range")
def test_stereo(gray, disparities):
    left, right = gray[:37, :70], np.roll(gray, -2, 1)[:37, :70]
    pyhough.write_image("l.pgm", left)
    pyhough.write_image("r.pgm", right)
    program("stereo", "l.pgm", "r.pgm", disparities, "d.pfm")
    want = pyhough.stereo(left, right, disparities, preset="classic")
    assert_array_equal(pyhough.read_image("d.pfm"), want)


def test_classic_hough(cli, photo):
    pyhough.write_image("a.ppm", photo("rocket.jpg")[150:300, 150:400])
    command = [ROOT / "build/examples/hough", "-g", "0", "-e", "0.1", "-d", "edge"]
    done = subprocess.run([*command, "absent.pgm", "a.ppm"], capture_output=True, text=True)
    rows = cli("--method", "classic", "-e", 0.1, "-d", "edge", "a.ppm")[1].splitlines()[2:]
    assert done.returncode == 1 and "absent.pgm" in done.stderr
    assert len(rows) > 1 and done.stdout.splitlines()[2:] == [row[:28] for row in rows]
    for stage in ("edge", "lines"):
        assert_array_equal(*(pyhough.read_image(f"a.{stage}.{kind}") for kind in ("pgm", "png")))


def test_devices_prints_the_headers_folder(cli):
    assert Path(cli("devices")[1].split("headers: ")[1].strip(), "libsobel.h").is_file()


@pytest.mark.parametrize("path", sorted(ROOT.glob("cuda/lib*.cu")), ids=lambda path: path.stem)
def test_the_porting_page_explains_every_number_that_a_kernel_takes(path):
    page = (ROOT / "docs/porting.md").read_text()
    explained = set(re.findall(r"`(\w+)`", page.split("## Parameters")[1]))
    header = (ROOT / f"pyhough/include/{path.stem}.h").read_text()
    numbers = set()
    for export in importlib.import_module(f"pyhough.kernels.{path.stem}").EXPORTS.values():
        pairs = zip(export.names.split(), export.codes.split(), strict=True)
        numbers |= {name for name, code in pairs if code[-1] not in "Ps"}
    for struct in re.findall(r"Pyhough(?!Launch)(\w+) \w+[,)]", header):
        fields = re.search(rf"\{{([^{{]*)\}} Pyhough{struct};", header)
        numbers |= set(re.findall(r"(?:_t|float|double) (\w+);", fields[1] if fields else ""))
    assert numbers and numbers <= explained


def test_the_driver_example_finds_its_line_without_pyhough():
    code = "import runpy, sys; sys.modules['pyhough'] = None\n"
    code += f"runpy.run_path({str(ROOT / 'examples/driver.py')!r}, run_name='__main__')"
    done = python("-c", code)
    assert done.stdout.startswith("rho 90, theta 30 degrees"), done.stdout + done.stderr
