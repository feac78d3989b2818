"""`pyhough run --check` names each planted bug, and passes its mended twin."""

import json
import os
import shlex
from pathlib import Path

import numpy as np
import pytest

from pyhough.runner import sanitizer_log
from tests.helpers import KERNELS, python

pytestmark = [pytest.mark.spawns, pytest.mark.usefixtures("compiling")]
BUGS = KERNELS.with_name("bugs.cu")
PLANTED = {
    "read_after": "out-of-bounds read of 4 bytes at {}: element 1,000 of argument 1, which",
    "read_before": "read of 4 bytes at {}: element -1 of argument 1",
    "write_far": "out-of-bounds write of 4 bytes at {}: element 201,000 of y.npy",
    "atomic_after": "{}: element 1,000 of y.npy",
    "misaligned": "misaligned read of 8 bytes at {}",
    "shared_overrun": "read of 4 bytes in shared memory at {}",
    "race": "and a read at {}",
    "warp_race": "and a read at {}",
    "global_race": "results differ between runs",
    "divergent": "divergent barrier",
    "unset_shared": "shared memory is read before it is written",
    "not_a_number": "elements are NaN, from finite input; the first is [",
}


def checked(kernel, bug):
    words = "--threads", 1000, "rand:f32:1000", "out:y.npy:f32:1000", 1000, "--check", "--json"
    done = python("-m", "pyhough", "run", BUGS, kernel, "-D", f"BUG={bug}", *words)
    assert done.stdout, done.stderr
    return done.returncode, json.loads(done.stdout)


@pytest.mark.gpu
@pytest.mark.parametrize("kernel", PLANTED)
def test_a_planted_bug_is_named_once(cli, kernel):
    lines = BUGS.read_text().splitlines()
    line = next((n for n, text in enumerate(lines, 1) if text.endswith(f"// {kernel}")), 0)
    status, report = checked(kernel, 1)
    assert status == 1 and PLANTED[kernel].format(f"bugs.cu:{line}") in report["faults"][0], report
    assert not line or (f"bugs.cu:{line}" in report["faults"][0] and len(report["faults"]) <= 2)


@pytest.mark.gpu
@pytest.mark.parametrize("kernel", [*PLANTED, "early_exit", "same_flag", "float_sum", "compact"])
def test_a_right_kernel_gets_no_finding(cli, kernel):
    status, report = checked(kernel, 0)
    assert (status, report["faults"], report["unchecked"]) == (0, [], [])


@pytest.fixture
def run(cli):
    return lambda words: cli("run", KERNELS, *shlex.split(words), "--check")


@pytest.fixture
def fake_sanitizer(tmp_path, monkeypatch):
    """It prints what it is given, and then runs the program."""

    def install(said, then='exec "$@"'):
        (tmp_path / "said").write_text(said)
        script = tmp_path / "compute-sanitizer"
        skip = 'while [ "$1" != --print-limit ]; do shift; done; shift 2'
        script.write_text(f"#!/bin/sh\n[ $# = 1 ] && exit\ncat {tmp_path}/said; {skip}; {then}\n")
        script.chmod(0o755)
        monkeypatch.setattr("pyhough.runner.sanitizer.find_tool", lambda _: str(script))

    return install


RATIO = "ratio --threads 4 --block 4 rand:f32:4:1,2 out:y.npy:f32:4 4"


@pytest.mark.parametrize(
    ("said", "then", "verdict"),
    [
        ("========= ERROR SUMMARY: 0 errors\n", 'exec "$@"', "the check found no fault"),
        ("========= ERROR SUMMARY: 0 errors\n", "exit 3", "since it ended with status 3"),
        ("========= Error: Device not supported\n", 'exec "$@"', "says: Error: Device not supp"),
        ("", 'exec "$@"', "since it gave no summary"),
        ("", "exec sleep 30", "since it had not ended after"),
    ],
)
def test_a_kernel_is_clean_only_if_the_sanitizer_saw_it(
    run, fake_sanitizer, monkeypatch, said, then, verdict
):
    fake_sanitizer(said, then)
    if "sleep" in then:
        monkeypatch.setattr("pyhough.runner.sanitizer.PATIENCE_SECONDS", 0.1)
    status, _, error = run(RATIO)
    assert status == 0 and verdict in error
    assert ("the check is incomplete" in error) != ("found no fault" in error)


def test_with_no_sanitizer_the_guard_bands_still_find_a_write(run, monkeypatch):
    monkeypatch.setattr("cuda.pathfinder.find_nvidia_binary_utility", lambda _: None)
    monkeypatch.setattr("pyhough.toolchain.nvidia.shutil", type("", (), {"which": lambda _: None}))
    status, _, error = run("plain --threads 1 --block 1 out:z.npy:f32:4 f32:1 i64:9000")
    assert status == 1 and "wrote past the end of z" in error and not Path("z.npy").exists()
    assert (
        "not checked: divergent barriers, reads and writes outside a" in error
        and "'.[debug]'" in error
    )


def test_the_child_imports_nothing_from_the_current_folder(run, fake_sanitizer):
    fake_sanitizer("========= ERROR SUMMARY: 0 errors\n")
    Path("numpy.py").write_text("open('imported', 'w')")
    assert "found no fault" in run(RATIO)[2] and not os.path.lexists("imported")


@pytest.mark.parametrize(
    ("values", "expected", "message"),
    [
        ([0, 1, 2, 0], "", "2 of 4 elements are NaN, from finite input; the first is [0]"),
        ([1, 1, 0, 2], "", "1 of 4 elements are infinite, from finite input; the first is [1]"),
        ([1, 1, 0, 2], "--expect y.npy=want.npy", None),
        ([np.nan, 1, 2, 3], "", None),
    ],
)
def test_nan_is_a_fault_unless_it_is_given_or_expected(
    run, fake_sanitizer, values, expected, message
):
    fake_sanitizer("", "exit 0")
    np.save("x.npy", np.float32(values))
    np.save("want.npy", [0.5, np.inf, 0, 2])
    status, _, error = run(f"ratio --threads 4 --block 4 in:x.npy zeros:y.npy:f32:4 4 {expected}")
    assert status == bool(message) and (message or "") in error


LOG = """\
========= COMPUTE-SANITIZER
========= Invalid __global__ read of size 4 bytes
=========     at __ldg(const float *)+0xe0 in sm_32_intrinsics.hpp:134
=========     by thread (0,0,0) in block (0,0,0)
=========     Access to 0x2a99fffffc is out of bounds
=========         Device Frame: f(const float *, int)+0xe0 in my file.cu:12
========= 
========= Invalid __global__ read of size 4 bytes
=========     at __ldg(const float *)+0xe0 in sm_32_intrinsics.hpp:134
=========     by thread (1,0,0) in block (0,0,0)
=========     Access to 0x2a99fffff8 is out of bounds
=========         Device Frame: f(const float *, int)+0xe0 in my file.cu:12
========= Barrier error detected. Divergent thread(s) in warp.
=========     at f(const float *, int)+0x2b0
=========     by thread (96,0,0) in block (2,0,0)
========= Warning: Race reported between Write access at f(const float *, int)+0x240 in a.cu:44
=========     and Read access at f(const float *, int)+0x280 in a.cu:46 [4000 hazards]
========= Error: Race reported between Read access at f(const float *, int)+0x280 in a.cu:46
=========     and Write access at f(const float *, int)+0x240 in a.cu:44 [8 hazards]
========= ERROR SUMMARY: 5 errors
"""  # noqa: W291


def test_a_failed_assertion_speaks_for_itself():
    said = "a.cu:5: void f(int *): block: [0,0,0], thread: [3,0,0] Assertion `*y` failed."
    assert sanitizer_log.findings(f"{LOG}{said}\n{said}\n", {}, {}) == [said]


def test_the_sanitizer_s_records_become_a_line_for_each_bug():
    extents = {"x.npy": (0x2A9A000000, 0x2A9A000028), "y.npy": (0x2A9B000000, 0x2A9B000028)}
    assert sanitizer_log.findings(LOG, extents, {"x.npy": np.zeros(10, "f4")}) == [
        "out-of-bounds read of 4 bytes at my file.cu:12: element -1 of x.npy, which has 10, "
        "by thread (0,0,0) in block (0,0,0)",
        "divergent barrier (divergent threads in warp) at offset 0x2b0: "
        "by thread (96,0,0) in block (2,0,0)",
        "race in shared memory between a write at a.cu:44 and a read at a.cu:46",
    ]
