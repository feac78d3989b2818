"""`pyhough run` on source: arguments, answers, sweeps and checks."""

import json
import shlex
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import pyhough
from pyhough.toolchain import compiler
from tests.conftest import STANDIN
from tests.helpers import KERNELS, python

pytestmark = [pytest.mark.spawns, pytest.mark.usefixtures("compiling")]
FIR = "fir --threads 100 in:x.npy out:y.npy:f32:100 100 --set taps=f32:1,2,4"
X = np.arange(102, dtype="f4")
WANT = np.correlate(X, [1, 2, 4])


@pytest.fixture
def run(cli):
    np.save("x.npy", X)
    np.save("want.npy", WANT)
    return lambda words: cli("run", KERNELS, *shlex.split(words))


def rows(out):
    return [json.loads(line) for line in out.splitlines()]


def test_expect_sets_the_status_and_shows_the_first_differences(run):
    status, out, _ = run(f"{FIR} --expect ./y.npy=want.npy --get launches=n.npy:u32 --json")
    (report,) = rows(out)
    assert (status, report["matches"], report["grid"], np.load("n.npy")) == (0, True, [1, 1, 1], 11)
    near = WANT * (1 + 1e-6)
    near[[7, 9]] += 0.5
    np.save("near.npy", near.reshape(10, 10))
    status, _, error = run(f"{FIR} --expect y.npy=near.npy")
    assert (
        status == 1
        and "y.npy differs from near.npy: 2 of 100 elements\n  [0, 7]: 59.0, not 59.5" in error
    )
    assert run(f"{FIR} --expect y.npy=near.npy --atol 0.6")[0] == 0
    assert "it is (100,) float32, not (102,) float32" in run(f"{FIR} --expect y.npy=x.npy")[2]


def test_tiny_values_are_not_all_equal(run):
    np.save("x.npy", X * 1e-20)
    np.save("want.npy", WANT * 2e-20)
    assert run(f"{FIR} --expect y.npy=want.npy")[0] == 1


def test_raw_files(run):
    X.tofile("x.bin")
    WANT.astype("f4").tofile("want.raw")
    np.float32([1, 2, 4]).tofile("taps.bin")
    words = "fir --threads 100 --block 32 in:x.bin out:y.bin:float:100 int:100 --set taps=taps.bin"
    assert run(f"{words} --expect y.bin=want.raw")[0] == 0
    assert_array_equal(np.fromfile("y.bin", "f4"), WANT)


def test_structs_vectors_and_null(run):
    np.save("a.npy", np.array((3, 0.5), np.dtype("f4,f8", align=True)))
    for struct in "struct:a.npy true 1,2,3,4", "struct:f32:3,double:0.5 bool:1 float4:1,2,3,4":
        assert run(f"mixed --threads 1 {struct} -7 null out:o.npy:f64:6")[0] == 0
        assert np.load("o.npy").tolist() == [3, 0.5, 1, 4, -7, -1]
    assert run(f"mixed --threads 1 {struct} -7 u64:0 out:o.npy:f64:6")[0] == 0


def test_the_debugging_tools_take_every_kind_of_argument(run):
    words = "mixed --threads 1 struct:f32:3,f64:0.5 true 1,2,3,4 -7 null out:o.npy:f64:6"
    status, _, error = run(f"{words} --trace --profile --check --emit-c c")
    assert status == 0 and "/*2*/ (u8[]){1}" in error and "/*4*/ &(i64){-7}" in error


def test_a_template_is_instantiated_on_request(run):
    words = "'demo::scale<float, TIMES>' --threads 2 inout:x.npy:y.npy 2 2 -D TIMES=3"
    status, out, _ = run(words)
    assert status == 0 and out.startswith("demo::scale<float, 3u>: 1 blocks of 256 threads")
    assert np.load("y.npy")[:3].tolist() == [0, 8, 2]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("scale --threads 1", "name one of demo::scale<float, 1u>, demo::scale<unsigned int, 1u>"),
        ("fir --threads 1", "takes 3 arguments (float const*, float*, int), not 0"),
        (
            "fir --threads 1 in:want.npy null 1",
            "argument 1 (`float const*`) gets an array of 100 float64",
        ),
        ("fir --threads 1 null null f32:1", "argument 3 of fir is `int`, not f32"),
        ("fir --threads 1 null null 1.5", "1.5 does not fit int32"),
        ("fir --threads 1 1 null 1", "needs a form like in:x.npy"),
        ("fir --threads 1 null null null", "argument 3 of fir is no pointer"),
        ("plain --threads 1 null 1 i64:0", "needs a form like i32:1 or f32:1"),
        ("fir --grid 1", "--grid needs --block"),
        ("fir --threads N", "--threads 'N' is not"),
        (f"{FIR} --set taps=want.npy", "taps has 12 bytes"),
        (f"{FIR} --expect z.npy=want.npy", "the outputs are y.npy"),
        (f"{FIR} --get launches=x.npy:u32", "would overwrite"),
        (f"{FIR} --sweep block=2048", "block must be"),
    ],
)
def test_bad_usage(run, words, message):
    status, _, error = run(words)
    assert status == 2 and message in error and not Path("y.npy").exists()


def test_a_sweep_checks_then_times_and_ranks(run):
    words = f"{FIR} --expect y.npy=want.npy --sweep block=32,64,2048 --sweep STEP=2,1,@"
    status, out, _ = run(f"{words} --shared 4*block --json --repeat 2")
    found = rows(out)
    assert status == 1 and [row["matches"] for row in found] == [True] * 2 + [False] * 7
    assert found[0]["median_us"] <= found[1]["median_us"] and found[0]["settings"]["STEP"] == "1"
    assert sorted((row["grid"][0], row["shared"]) for row in found[:2]) == [(2, 256), (4, 128)]
    assert [row["median_us"] for row in found[2:]] == [None] * 7
    assert sum(bool(row["error"]) for row in found) == 5
    assert_array_equal(np.load("y.npy"), WANT)


def test_a_sweep_with_no_expect_compares_with_the_first_and_notices_an_idle_macro(run):
    status, out, error = run(f"{FIR} --sweep STEP=1,2 --sweep STPE=1,2 --repeat 1")
    assert status == 1 and out.count("differs from that of STEP=1 STPE=1") == 2
    assert "STPE changes neither" in error and "STEP changes" not in error


def test_against(run):
    recipe = compiler.Recipe({"STEP": 2}, [], [], [])
    other, _ = compiler.compile_source(KERNELS, pyhough.Device().architecture, recipe)
    status, _, error = run(f"{FIR} --against {other} --repeat 1")
    assert status == 1 and "[0]: 10.0, not 20.0" in error
    status, out, _ = run(f"{FIR} --against {other} --repeat 1 -D STEP=2 --json")
    (report,) = rows(out)
    assert status == 0 and report["speedup"] == report["against"]["median_us"] / report["median_us"]


def test_check_changes_no_result_and_allows_empty_bins(run):
    np.save("x.npy", np.arange(64, dtype="u1") % 4)
    status, _, error = run("tally --threads 64 --block 64 in:x.npy out:h.npy:u32:6 --check")
    assert status == 0 and np.load("h.npy").tolist() == [16] * 4 + [0] * 2
    assert "2 of 6 elements were never written" in error


def test_check_starts_each_run_afresh_and_trusts_zeros(run):
    words = "fir --threads 9 zeros:z.npy:f32:11 out:y.npy:f32:9 9 --get launches=n.npy:u32 --check"
    assert run(words)[0] == 0


def test_check_reports_what_was_never_written(run):
    status, _, error = run(f"{FIR} --check".replace(" 100 --set", " 90 --set"))
    assert (
        status == 1 and "y.npy: 10 of 100 elements were never written; the first is [90]" in error
    )
    assert_array_equal(np.load("y.npy"), WANT * (np.arange(100) < 90))


def test_check_reports_results_that_differ_between_runs(run):
    status, _, error = run("unsteady --threads 1 --block 1 out:t.npy:i64:1 --check")
    assert status == 1 and "results differ between runs, as in a race: t.npy" in error


def test_check_outlasts_a_kernel_that_needs_its_zeros(run):
    code = "import sys, pyhough.cli.main as m, pyhough.runner.checks as c\n"
    code += "c.PATIENCE_SECONDS = 0; sys.exit(m.main())"
    words = "run", KERNELS, "locked", "--threads=1", "out:l.npy:i32:1", "--check"
    done = python("-c", code, *words, STANDIN_FAULT_AT_LAUNCH=6)
    assert done.returncode == 0 and "needs the zeros" in done.stderr


def test_a_fault_gets_its_line_with_no_flag(run):
    words = "run", KERNELS, "plain", "--threads=1", "out:z.npy:f32:4", "f32:1", f"i64:{2**40}"
    done = python("-m", "pyhough", *words, STANDIN_FAULT_AT_LAUNCH=1)
    assert done.returncode == 1 and "plain failed with CUDA_ERROR_ILLEGAL_ADDRESS" in done.stderr
    line = KERNELS.read_text().splitlines().index("    out[offset] = value;") + 1
    assert ("the line was not found" if STANDIN else f"kernels.cu:{line}") in done.stderr
