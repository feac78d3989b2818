"""The debugging tools, `inspect`, and `run` on compiled files."""

import io
import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import pyhough
from pyhough import CheckError, DeviceArray, Module, debug
from pyhough.engine import library
from pyhough.engine.branch import Branch
from pyhough.kernels import libhough, libsobel, libstereo
from tests.helpers import PROBES, SAXPY, SCENE, cuda_include, own_kernel, python
from tests.samples import JOBS


def poke(buffer, offset):
    Module(PROBES).kernel("poke", "u8* buffer, i64 offset")(1, 1, buffer, offset)


def replay(folder):
    command = ["make", "-s", "-C", folder, "run", f"CUDA_INCLUDE={cuda_include()}"]
    return subprocess.run(command, capture_output=True, text=True)


def test_trace_reads_as_c():
    with debug.trace(log := io.StringIO()):
        JOBS["classic"](SCENE)
    lines = log.getvalue().splitlines()
    assert "cuMemcpyHtoDAsync(d_image, h_image, 9216, stream);  // CUDA_SUCCESS" in lines
    launches = [line for line in lines if line.startswith("cuLaunchKernel")]
    assert [line[15:].split(",")[0] for line in launches] == [
        "rgbToGray",
        "sobel",
        "houghLine",
        "renderLinesPolar",
    ]
    assert launches[1] == (
        "cuLaunchKernel(sobel, /*grid*/ 2, 2, 1, /*block*/ 32, 32, 1, /*shared*/ 0, stream, "
        "(void*[]){/*gray*/ &d_gray, /*edge*/ &d_edge, /*width*/ &(u32){64}, "
        "/*height*/ &(u32){48}, /*threshold*/ &(float){0.2}}, NULL);  // CUDA_SUCCESS"
    )


@pytest.mark.parametrize("name", JOBS)
def test_every_tool_at_once_on_every_job(name, tmp_path):
    want, log = [JOBS[name](SCENE) for _ in range(3)][-1], io.StringIO()
    with (
        debug.trace(log),
        debug.profile(log, out=tmp_path / "p.json") as profile,
        debug.check(log) as check,
    ):
        assert_array_equal(JOBS[name](SCENE), want)
    assert check.stages > 0 and check.leaks == [] and "Graph" not in log.getvalue()
    events = json.loads((tmp_path / "p.json").read_text())["traceEvents"]
    assert (
        sum(e["cat"] == "kernel" for e in events)
        == check.launches
        == log.getvalue().count("cuLaunchKernel")
    )
    assert all(span.duration > 0 and span.name in profile.table() for span in profile.spans)


@pytest.mark.parametrize(("offset", "side"), [(10, "past the end"), (-3, "before the start")])
def test_check_reports_an_overrun(offset, side):
    with (
        pytest.raises(CheckError, match=f"poke wrote {side} of row, .* offsets {offset} "),
        debug.check(),
    ):
        poke(DeviceArray(10, name="row"), offset)


def test_check_reports_a_wrong_value(monkeypatch):
    def faulty_sobel(run, export, grid, block, shared, arguments, launch=Branch.launch):
        launch(run, export, grid, block, shared, arguments)
        if export.name == "sobel":
            poke(arguments[1], 3 * 64 + 5)

    monkeypatch.setattr(Branch, "launch", faulty_sobel)
    message = r"stage edge differs .* 1 of 3,072 elements; the first is \[3, 5\]: 1, where .* has 0"
    with pytest.raises(CheckError, match=message), debug.check():
        JOBS["classic"](SCENE)


@pytest.mark.standin
def test_check_catches_a_kernel_that_starts_early_and_does_not_wait(monkeypatch):
    monkeypatch.setattr(own_kernel(libstereo, "crossCheck"), "may_start_early", True)
    pyhough.release_memory()
    with (
        pytest.raises(CheckError, match=r"repeated as a new graph, disparity differs"),
        debug.check(),
    ):
        JOBS["stereo"](SCENE)
    pyhough.release_memory()


def test_check_allows_a_host_input_that_is_also_the_target():
    image = SCENE[..., 0].copy()
    with debug.check():
        pyhough.sobel(image, out=image)
    assert_array_equal(image, pyhough.sobel(SCENE))


def test_a_profile_can_time_the_graph(cli):
    pyhough.write_image("a.png", SCENE)
    table = cli("a.png", "--profile-replay")[2]
    assert "graph of lines" in table and "fitPeaks" not in table


def test_cubins_are_read_again_after_a_rebuild(tmp_path):
    built = tmp_path / "libsobel.cubin"
    built.write_bytes(own_kernel(libsobel, "toGray").module.path.read_bytes())
    with debug.cubins(tmp_path):
        assert_array_equal(pyhough.gray(SCENE), SCENE[..., 0])
    built.write_bytes(b"a build that went wrong" * 99)
    with debug.cubins(tmp_path), pytest.raises(pyhough.InputError, match="does not load"):
        pyhough.gray(SCENE)


def test_check_reports_a_leak_and_poisons_fresh_memory():
    with debug.check(log := io.StringIO()) as check:
        forgotten = DeviceArray(3, np.float32, name="forgotten")
        result = pyhough.sobel(DeviceArray.from_host(SCENE))
    assert check.leaks == ["forgotten"] and "forgotten (12 bytes)" in log.getvalue()
    assert np.isnan(forgotten.numpy()).all() and result.numpy().any()


@pytest.mark.spawns
def test_check_names_the_kernel_that_faults(cli):
    words = "run", PROBES, "poke", "--grid=1", "--block=1", "out:z.npy:u8:4", f"i64:{2**45}"
    done = python("-m", "pyhough", *words, "--check", "--emit-c", "c", STANDIN_FAULT_AT_LAUNCH=1)
    assert done.returncode == 1
    assert (
        "kernel poke (grid (1, 1, 1), block (1, 1, 1)) failed with CUDA_ERROR_ILLEGAL"
        in done.stderr
    )
    assert "cuLaunchKernel(kernel_poke" in Path("c/replay.c").read_text()


def test_dump_all(cli):
    pyhough.write_image("a.png", SCENE)
    assert cli("distance", "a.png", "-e", 0.1, "-d", "all")[0] == 0
    for stage in ("edge", "above", "below", "distance"):
        assert np.load(f"a.{stage}.npy").shape == pyhough.read_image(f"a.{stage}.png").shape[:2]


@pytest.mark.spawns
@pytest.mark.parametrize("name", JOBS)
def test_emitted_c_replays_every_job(name, tmp_path):
    view = DeviceArray.from_host(SCENE)[1:, 3:]
    with debug.emit_c(tmp_path):
        JOBS[name](SCENE)
        JOBS[name](view)
    done = replay(tmp_path)
    assert (done.returncode, done.stderr) == (0, "") and done.stdout.count("matches") >= 2


@pytest.mark.spawns
def test_emitted_c_keeps_names_as_text_and_notices_a_difference(cli):
    name = 'x*"\\??(%s\n); é $(id).npy'
    np.save(name, np.arange(8, dtype="f4"))
    words = (
        "run",
        SAXPY,
        "saxpy",
        "--grid=1",
        "--block=8",
        "f32:inf",
        f"in:{name}",
        f"inout:{name}:y.npy",
        "u32:8",
    )
    assert python("-m", "pyhough", *words, "--emit-c", "c").returncode == 0
    done = replay("c")
    assert (done.returncode, done.stderr) == (0, "") and name in done.stdout
    (expected,) = Path("c").glob("expected_*")
    expected.write_bytes(bytes(32))
    assert replay("c").returncode != 0
    assert "not empty" in cli(*words, "--emit-c", "c")[2]


def test_inspect(cli):
    kernels = json.loads(cli("inspect", PROBES, "--json")[1])["kernels"]
    assert {k["name"]: k["parameters"] for k in kernels}["widths"] == [1, 2, 8, 8, 8]
    cubin = own_kernel(libhough, "sobel").module.path
    (row,) = (row for row in cli("inspect", cubin)[1].splitlines() if row.startswith("houghLine"))
    assert row.endswith("1024  8 4 8 4 4 2 2")
    Path("text.cubin").write_text("not a cubin" * 99)
    status, _, error = cli("inspect", "text.cubin")
    assert status == 1 and "text.cubin does not load" in error


@pytest.mark.spawns
def test_run(cli):
    np.save("x.npy", np.arange(100, dtype="f4"))
    launch = "run", SAXPY, "saxpy", "--grid", 2, "--block", 64
    status, out, _ = cli(
        *launch,
        "f32:2",
        "in:x.npy",
        "inout:x.npy:y.npy",
        "u32:100",
        "--repeat",
        3,
        "--json",
        "--check",
    )
    assert status == 0 and json.loads(out)["median_us"] > 0
    assert_array_equal(np.load("y.npy"), 3 * np.arange(100))
    status, _, error = cli(*launch, "f32:2", "in:x.npy", "out:z.npy:f32:90", "u32:100", "--check")
    by_guards, by_sanitizer = "wrote past the end of z, which has 360 bytes", "element 90 of z.npy"
    assert status == 1 and (by_guards in error or by_sanitizer in error)


def test_run_on_images(cli):
    pyhough.write_image("a.png", SCENE[..., 0])
    cubin = own_kernel(libhough, "sobel").module.path
    arguments = "in:a.png", "out:e.png:u8:48x64", "u32:64", "u32:48", "f32:0.1"
    assert (
        cli("run", cubin, "sobel", "--grid", "2,2", "--block", "32,32", *arguments, "-d", "all")[0]
        == 0
    )
    assert_array_equal(pyhough.read_image("e.png"), pyhough.edges(SCENE, 0.1))
    assert_array_equal(np.load("sobel.arg1.npy"), SCENE[..., 0])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("sax", "it has saxpy, saxpyWithBug"),
        ("saxpy f32:1", "takes 4 arguments"),
        ("saxpy f64:1 in:x.npy in:x.npy u32:1", "argument 1 of saxpy has 4 bytes"),
        ("saxpy f32:1 null null u32:-1", "-1 does not fit uint32"),
        ("saxpy out:z.npy:f32", "the forms are"),
        ("saxpy inout:x.npy:x.npy", "overwrite"),
    ],
)
def test_run_checks_before_the_launch(cli, words, message):
    np.save("x.npy", np.zeros(1, "f4"))
    status, _, error = cli("run", SAXPY, "--grid", 1, "--block", 1, *words.split())
    assert status == 2 and message in error


def test_cubin_dir(cli, tmp_path):
    bundled = own_kernel(libsobel, "toGray").module.path
    (tmp_path / "libsobel.cubin").write_bytes(bundled.read_bytes())
    pyhough.write_image("a.png", SCENE)
    assert f'"{tmp_path}/libsobel.cubin"' in cli("sobel", "a.png", "--cubin-dir", ".", "--trace")[2]
    assert library.build.folder == library.BUILT
    assert cli("sobel", "a.png", "--cubin-dir", "absent")[0] == 1
