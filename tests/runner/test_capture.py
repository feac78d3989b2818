"""`pyhough capture` lifts a launch out of a program, and `pyhough run` takes it from there."""

import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from cuda import pathfinder
from pyhough.toolchain.compiler import find_nvcc
from tests.helpers import KERNELS, cuda_include, python

pytestmark = [pytest.mark.spawns, pytest.mark.usefixtures("compiling")]
START = f"""
import os, sys, numpy as np, pyhough
module, up = pyhough.Module({str(KERNELS)!r}), pyhough.DeviceArray.from_host
unreached = up(np.random.default_rng(0).random(100_000))
"""
FIR = """
x, y = up(np.arange(102, dtype="f4")), up(np.zeros(100, "f4"))
for step in 1, 2, 3:
    module.set_variable("taps", np.float32([step, 0, 0]))
    module.kernel("fir")(2, 64, x, y, 100)
print("the last is", y.numpy()[-1], os.getenv("OPENBLAS_NUM_THREADS"))
"""
FOLLOW = """
numbers = up(np.int32([5, 0, 0, 7])), up(np.int32([9]))
entries = up(np.uint64([numbers[0].pointer + 12, numbers[1].pointer]))
module.kernel("follow")(1, 1, pyhough.RawPointer(entries))
"""


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)


def capture(words, *program, before="", **environment):
    code = f"import sys, pyhough.__main__ as m\n{before}\nsys.exit(m.main())"
    return python("-c", code, "capture", *words.split(), "--", *program, **environment)


def from_python(words, code, start=START, **options):
    return capture(words, sys.executable, "-c", start + code, **options)


def replay(*words, status=0, **environment):
    done = python("-m", "pyhough", "run", "case", "--json", *words, **environment)
    assert done.returncode == status, done.stderr
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    return rows if "--sweep" in words else rows[0]


def replay_in_c(**environment):
    replay("--emit-c", "c")
    command = ["make", "-s", "-C", "c", "run", f"CUDA_INCLUDE={cuda_include()}"]
    done = subprocess.run(
        ["env", *map("=".join, environment.items()), *command], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "") and "after_" in done.stdout, done.stdout


def test_a_launch_replays_and_judges_a_rewrite(cli):
    done = from_python("-k fir --nth 2 -o first", FIR + "sys.exit(7)")
    assert (done.returncode, done.stdout) == (7, "the last is 297.0 None\n"), done.stderr
    assert [path.name for path in Path().iterdir()] == ["first"]
    Path("first").rename("case")
    assert Path("case/memory.bin").stat().st_size < 2000

    report = replay("--repeat", 2, "-d", "all", "--trace", "--profile")
    assert (report["identical"], report["grid"], report["block"]) == (True, [2, 1, 1], [64, 1, 1])
    assert np.load("fir.arg2.npy").tolist() == list(range(0, 200, 2))
    assert replay("--against", KERNELS, "--against-block", 32, "--repeat", 1)["speedup"] > 0
    wrong = replay("--against", KERNELS, "-D", "STEP=2", "--repeat", 1, status=1)
    assert wrong["speedup"] is None and "[1]: 4.0, not 2.0" in wrong["differences"][0]
    rows = replay("--against", KERNELS, "--sweep", "STEP=2,1", "--repeat", 1, status=1)
    assert [(row["settings"]["STEP"], "speedup" in row) for row in rows] == [
        ("1", True),
        ("2", False),
    ]
    assert "float const*, float*, int" in cli("inspect", "case")[1]
    status, _, error = cli("run", "case", "--against", KERNELS, "--against-kernel", "tally")
    assert status == 2 and "and the case has [8, 8, 4]" in error


def test_pointers_in_buffers_hold_wherever_the_memory_lands():
    assert from_python("-k follow -o case", FOLLOW).returncode == 0
    assert replay()["identical"] and replay(STANDIN_ELSEWHERE=1)["identical"]
    replay_in_c(STANDIN_ELSEWHERE="1")


def test_the_list_has_counts_and_shapes():
    done = from_python(
        "--list", FIR + FOLLOW + 'module.kernel("fir")((1, 2), 32, x, y, 0, shared=8)'
    )
    assert [" ".join(line.split()) for line in done.stdout.splitlines()[1:]] == [
        "4 fir",
        "3 of grid 2, block 64",
        "1 of grid 1x2, block 32, shared 8",
        "1 follow",
        "1 of grid 1, block 1",
    ]


def test_the_very_name_wins_over_a_part_and_children_count():
    child = START + FOLLOW + FIR + 'module.kernel("fill(int*)")(1, 1, numbers[1])'
    assert (
        "several names"
        in capture(
            "-k f -o any", "sh", "-c", '"$@"; exit', "sh", sys.executable, "-c", child
        ).stderr
    )
    scale = 'module.kernel("scale<float, 1>")(1, 1, y, 1.0, 1)\n'
    Path("mine.cu").write_text("__global__ void ale(float* y) { *y = 3; }")
    done = from_python(
        "-k ale -o case", FIR + scale + 'pyhough.Module("mine.cu").kernel("ale")(1, 1, y)'
    )
    assert "in place of" in done.stderr and "launch 1 of ale" in done.stderr, done.stderr
    assert replay()["demangled"] == "ale"


@pytest.mark.parametrize(
    ("words", "options", "status", "message"),
    [
        ("-k fur", {}, 1, "no kernel's name has 'fur'"),
        ("-k fir --nth 4", {}, 1, "there is no launch 4, but 3 of:\n  fir"),
        (
            "-k fir",
            {"before": "import pyhough.cases.case as c; c.LARGEST_MEMORY = 500"},
            0,
            "a case holds 500 bytes",
        ),
        (
            "-k fir",
            {"before": "import pyhough.cases.case as c; c.DESCRIPTION = 'a/b'"},
            0,
            "cannot write case",
        ),
        pytest.param(
            "-k fir",
            {"STANDIN_CUPTI_ERROR": 39},
            0,
            "a profiler is using it",
            marks=pytest.mark.standin,
        ),
    ],
)
def test_a_failed_capture_leaves_the_program_alone_and_no_case(words, options, status, message):
    done = from_python(f"{words} -o case", FIR, **options)
    assert (done.returncode, done.stdout[:17]) == (status, "the last is 297.0"), done.stderr
    assert message in done.stderr and not list(Path().iterdir())


def test_a_folder_that_is_in_use_is_refused_before_the_program_runs():
    Path("case").mkdir(), Path("case/notes").touch()
    done = capture("-k fir -o case", "touch", "ran")
    assert done.returncode == 1 and "is not empty" in done.stderr and not Path("ran").exists()
    assert "cannot run ./none" in capture("--list", "./none").stderr


def test_the_program_gets_its_own_words_and_signals():
    assert capture("--list", "echo", "--", "-k", "--").stdout == "-- -k --\n"
    program = "sh", "-c", "trap 'sleep 0.6; exit 9' TERM; echo ready; while :; do sleep 0.05; done"
    command = [sys.executable, "-m", "pyhough", "capture", "-k", "f", "-o", "case", "--", *program]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as running:
        running.stdout.readline()
        subprocess.run(["sleep", "0.2"])
        running.send_signal(signal.SIGTERM)
    assert running.returncode == 9 and not list(Path().iterdir())


@pytest.mark.standin
def test_a_launch_that_faults_is_kept_with_no_answer():
    done = from_python("-k fir -o case", FIR, STANDIN_FAULT_AT_LAUNCH=1)
    assert "which failed with CUDA_ERROR_ILLEGAL_ADDRESS -> case" in done.stderr
    assert "matches" not in replay("--against", KERNELS, "--repeat", 1)


@pytest.fixture(scope="session")
def program(tmp_path_factory):
    built = tmp_path_factory.mktemp("program") / "program"
    source = shutil.copy(KERNELS.with_name("program.cu"), built.parent)
    subprocess.run([find_nvcc(), "-arch=native", "-lineinfo", source, "-o", built], check=True)
    return built


def line_of(name):
    lines = KERNELS.with_name("program.cu").read_text().splitlines()
    return "program.cu:" + next(
        str(n) for n, text in enumerate(lines, 1) if text.endswith(f"// {name}")
    )


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("mode", "kernel"),
    [
        ("walk", "walk"),
        ("total", "total"),
        ("together", "together"),
        ("texture", "add"),
        ("threads", "add --nth 300"),
    ],
)
def test_a_c_program_s_launch_replays_cleanly(program, mode, kernel):
    done = capture(f"-k {kernel} -o case", program, mode)
    assert done.stdout == subprocess.check_output([program, mode], text=True), done.stderr
    report = replay("--check", "--repeat", 2, "--as", "f32")
    assert report["identical"] and not report["faults"], report
    replay_in_c()


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("kernel", "status", "kind"), [("overrun", 0, "read"), ("wild", 3, "write")]
)
def test_a_captured_bug_is_found_at_its_line(program, kernel, status, kind):
    assert capture(f"-k {kernel} -o case", program, kernel).returncode == status
    (fault,) = replay("--check", status=1)["faults"]
    assert f"out-of-bounds {kind} of 4 bytes at {line_of(kernel)}: element" in fault


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("mode", "kernel", "cause"),
    [("texture", "sample", "a texture"), ("graph", "add", "CUDA graph")],
)
def test_what_cannot_be_captured_is_named(program, mode, kernel, cause):
    done = capture(f"-k {kernel} -o case", program, mode)
    assert (done.returncode, done.stdout) == (
        0,
        subprocess.check_output([program, mode], text=True),
    )
    assert cause in done.stderr and not list(Path().iterdir())


@pytest.mark.gpu
def test_a_kernel_that_waits_for_the_host_does_not_hang_its_program(program):
    impatient = "import pyhough.cases.snapshot as s; s.PATIENCE_SECONDS = 1"
    done = capture("-k wait -o case", program, "wait", before=impatient)
    assert done.returncode == 0 and "which had not ended after 1 s" in done.stderr


TRITON = """
import triton, triton.language as tl
@triton.jit
def shifted(x, y, BY: tl.constexpr):
    at = tl.arange(0, 64)
    tl.store(y + at, tl.load(x + at) + BY)
x = torch.rand(64, device="cuda"); y = torch.empty_like(x)
for by in 1, 2, 3, 2: shifted[(1,)](x, y, by)
"""
TENSOR_MAP = """
import triton, triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor
@triton.jit
def doubled(source, target):
    target.store([0, 0], 2 * source.load([0, 0]))
x = torch.rand(1024, 512, device="cuda"); y = torch.zeros(4096, 1024, device="cuda")
doubled[(1,)](*(TensorDescriptor.from_tensor(each, [32, 32]) for each in (x, y)))
"""
PRODUCT = "a = torch.rand(2048, 2048, device='cuda').bfloat16(); (a @ a).cpu()"
SUM = "torch.rand(30_000_000, device='cuda').cumsum(0).sum().item()"


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("kernel", "code", "environment"),
    [
        ("shifted --nth 4", TRITON, {}),
        ("doubled", TENSOR_MAP, {}),
        ("nvjet", PRODUCT, {}),
        ("gemm", PRODUCT.replace(".bfloat16()", ""), {}),
        ("reduce_kernel", SUM, {"PYTORCH_CUDA_ALLOC_CONF": "expandable_segments:True"}),
        ("reduce_kernel", SUM, {"PYTORCH_CUDA_ALLOC_CONF": "backend:cudaMallocAsync"}),
    ],
    ids=["triton", "tensor_map", "cublas_bf16", "cublas_f32", "expandable", "async"],
)
def test_a_framework_s_launch_replays(kernel, code, environment):
    torch = pytest.importorskip("torch")
    if kernel in ("doubled", "nvjet") and torch.cuda.get_device_capability() < (9, 0):
        pytest.skip("needs tensor maps")
    Path("script.py").write_text(f"import torch\n{code}")
    done = capture(f"-k {kernel} -o case", sys.executable, "script.py", **environment)
    assert done.returncode == 0 and "captured launch" in done.stderr, done.stderr
    report = replay("--check", "--repeat", 2)
    assert report["identical"] and not report["faults"], report
    replay_in_c()


@pytest.mark.gpu
def test_an_overrun_in_pytorch_shows_once_its_pool_is_off():
    pytest.importorskip("triton")
    Path("script.py").write_text("import torch" + TRITON.replace("rand(64", "rand(60"))
    capture("-k shifted -o case", sys.executable, "script.py", PYTORCH_NO_CUDA_MEMORY_CACHING=1)
    (fault, *_) = replay("--check", "--as", "f32", status=1)["faults"]
    assert "read of 4 bytes at script.py:6: element 60 of argument 1, which has 60" in fault


@pytest.mark.gpu
def test_a_pointer_that_no_search_can_find_holds_too(program):
    capture("-k hidden -o case", program, "hidden")
    assert replay()["identical"]


def test_with_no_cupti_one_line_says_what_to_install(cli, monkeypatch):
    def missing(name):
        raise pathfinder.DynamicLibNotFoundError(name)

    monkeypatch.delenv("PYHOUGH_CAPTURE_CUPTI", raising=False)
    monkeypatch.setattr(pathfinder, "load_nvidia_dynamic_lib", missing)
    status, _, error = cli("capture", "-k", "f", "-o", "case", "--", "touch", "ran")
    assert (status, error.count("\n")) == (1, 1) and "pip install '.[debug]'" in error
    assert not list(Path().iterdir())


@pytest.mark.gpu
def test_a_hung_launch_is_kept_when_its_program_is_killed(program):
    done = capture("-k wait -o case", "timeout", "8", program, "wait")
    assert done.returncode == 124 and "had not ended when the program did -> case" in done.stderr


@pytest.mark.standin
def test_a_launch_is_kept_when_its_program_dies_in_it():
    Path("mine.cu").write_text(
        "#include <csignal>\n__global__ void dies() {\n#ifndef __CUDACC__\nraise(9);\n#endif\n}"
    )
    done = from_python("-k dies -o case", 'pyhough.Module("mine.cu").kernel("dies")(1, 1)')
    assert done.returncode == 137 and "had not ended when the program did -> case" in done.stderr
