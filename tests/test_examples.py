"""The C programs give what Python gives, and a program outside the checkout can use the library."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyhough
from tests.helpers import ROOT, cuda_include, python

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


@pytest.mark.parametrize("name", ["lines", "segments", "circles"])
def test_detectors(name, cli, photo):
    image = np.dstack([photo("coins.png")[90:170, 120:250]] * 3)
    image[2:6] = 0
    pyhough.write_image("a.ppm", image)
    Path("a.ppm").write_bytes(Path("a.ppm").read_bytes().replace(b"P6\n", b"P6\n# A comment\n", 1))
    want = getattr(pyhough, f"find_{name}")(image).tolist()
    assert want
    assert_allclose(np.loadtxt(program(name, "a.ppm").splitlines(), ndmin=2), want, atol=1e-4)


def test_skew_and_the_default_stereo(cli, photo):
    left = photo("text.png")[:90, :200]
    pyhough.write_image("l.pgm", left)
    pyhough.write_image("r.pgm", right := np.roll(left, -3, 1))
    assert_allclose(float(program("skew", "l.pgm")), pyhough.page_skew(left), atol=1e-4)
    program("disparity", "l.pgm", "r.pgm", 9, "d.pfm")
    assert_array_equal(pyhough.read_image("d.pfm"), pyhough.stereo(left, right, 9))


def shell(line, **variables):
    done = subprocess.run(
        line, shell=True, capture_output=True, text=True, env=os.environ | variables
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def own_program(cli):
    """The first program of the porting page, which prints what the page says."""
    page = (ROOT / "docs/porting.md").read_text()
    Path("main.c").write_text(page.split("```c\n")[1].split("```")[0])
    return page.split("It prints `")[1].split("`")[0] + "\n"


@pytest.mark.parametrize("tool", ["pkg-config", "cmake"])
def test_a_program_outside_the_checkout_builds_against_an_install(tool, own_program, tmp_path):
    if not shutil.which(tool):
        pytest.skip(f"needs {tool}")
    # It installs the library that is under test, and builds nothing.
    shell(f"make -C '{ROOT}' -o c install PREFIX='{tmp_path}/prefix' PYTHON='{sys.executable}'")
    if tool == "cmake":
        Path("CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.15)\nproject(own C)\nfind_package(pyhough REQUIRED)\n"
            "add_executable(one main.c)\ntarget_link_libraries(one pyhough::pyhough)\n"
            "add_executable(two main.c)\ntarget_link_libraries(two pyhough::static)\n"
        )
        shell("cmake . -DCMAKE_PREFIX_PATH=prefix && cmake --build .")
    else:
        flags = "$(pkg-config --cflags --libs pyhough) -Wl,-rpath,$PWD/prefix/lib"
        line = f"cc -std=c11 -Wall -Werror main.c -o one {flags}"
        line += f" && c++ -x c++ main.c -x none -o two {flags}"
        shell(line, PKG_CONFIG_PATH="prefix/lib/pkgconfig")
    assert shell("./one") == shell("./two") == own_program
    needed = re.findall(r"NEEDED.*\[(\w+)", shell("readelf -d prefix/lib/libpyhough.so"))
    assert set(needed) - {"libpthread"} == {"libcuda", "libc", "libm"}


def test_one_job_can_be_copied_out_with_its_cubin(own_program):
    for pattern in (
        "c/*.h",
        "c/common.c",
        "c/lines.c",
        "pyhough/include/*.h",
        "pyhough/cubins/sm_*/liblines.cubin",
    ):
        for path in ROOT.glob(pattern):
            shutil.copy(path, ".")
    driver = shell(f"ldd '{ROOT}/build/examples/count'").split("libcuda.so.1 => ")[1].split()[0]
    shell(f"""cc -I. -I'{cuda_include()}' -DPYHOUGH_CUBINS='"."' *.c -o own {driver} -lm""")
    assert shell("./own") == own_program


def test_the_driver_example_finds_its_line_without_pyhough():
    code = "import runpy, sys; sys.modules['pyhough'] = None\n"
    code += f"runpy.run_path({str(ROOT / 'examples/driver.py')!r}, run_name='__main__')"
    done = python("-c", code)
    assert done.stdout.startswith("rho 90, theta 30 degrees"), done.stdout + done.stderr
