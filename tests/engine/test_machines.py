"""Machines other than this one, simulated."""

import json
import os
import re
import runpy
import shutil
import subprocess
import sys
import sysconfig
from types import SimpleNamespace

import pytest

from pyhough import CudaError
from pyhough.driver.calls import cu
from pyhough.engine import library
from tests.engine.test_driver import EVERY_JOB
from tests.helpers import DATA, ROOT, python

pytestmark = pytest.mark.spawns
HAS_BINDINGS_13 = cu.CUDA_VERSION >= 13000


@pytest.fixture
def built_with(tmp_path):
    """The bundled cubins, as if an nvcc of some version had made them."""

    def folder(version):
        shutil.copytree(library.BUILT, tmp_path / version)
        (tmp_path / version / "built-with").write_text(version)
        return f"""
import pathlib, pyhough.engine.library
pyhough.engine.library.build.folder = pathlib.Path({str(tmp_path / version)!r})
"""

    return folder


@pytest.mark.standin
@pytest.mark.parametrize(
    ("machine", "nvcc", "message"),
    [
        ({"STANDIN_CAPABILITY": 61}, "13.0", "capability 6.1, and pyhough needs 7.5; pick another"),
        ({"STANDIN_VERSION": 11080}, "12.8", r"CUDA 11\.8, .* 12\.4 \(NVIDIA driver 550\); update"),
        ({"STANDIN_VERSION": 12080}, "13.0", r"CUDA 12\.8, .* \(NVIDIA driver 580\); .* NVCC="),
        *[({"STANDIN_VERSION": 12040}, "12.8", "cuda-bindings==12.9")] * HAS_BINDINGS_13,
    ],
)
def test_what_cannot_work_gets_one_line_and_is_listed_as_unusable(
    built_with, machine, nvcc, message
):
    code = built_with(nvcc) + "import pyhough.cli.main as m; raise SystemExit(m.main())"
    done = python("-c", code, "count", DATA / "text.png", **machine)
    assert done.returncode == 1 and done.stderr.count("\n") == 1 and re.search(message, done.stderr)
    assert re.search("unusable: .*" + message, python("-c", code, "devices", **machine).stdout)
    assert not json.loads(
        python("-c", code, "devices", "--json", STANDIN_GPUS=1, **machine).stdout
    )["usable"]
    assert python("-c", code, "count", "--cpu", DATA / "text.png", **machine).returncode == 0


@pytest.mark.standin
@pytest.mark.parametrize(
    "machine",
    [
        {"STANDIN_VERSION": 12080 if HAS_BINDINGS_13 else 12040},
        {"STANDIN_POOLS": 0},
        {"STANDIN_PAGE_CACHE": 8 << 30},
    ],
    ids=["the oldest driver", "no memory pools", "a page cache that fills shared memory"],
)
def test_everything_runs(built_with, machine):
    tools = """
pyhough.set_cache_limit(100_000)
with pyhough.debug.profile(), pyhough.debug.check(), pyhough.on_stream(pyhough.Stream()):
    JOBS["stereo"](pyhough.DeviceArray.from_host(SCENE[None, :9]), batch=True)
pyhough.release_memory()
assert pyhough.Device().memory_held() == 0
"""
    done = python("-c", built_with("12.8") + EVERY_JOB + tools, **machine)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("system", ["darwin", "win32", "linux"])
def test_with_no_bindings_the_reference_runs_and_says_so(system, tmp_path):
    code = f"""
import os, sys, numpy, PIL.Image, concurrent.futures.thread, secrets, tqdm, statistics
sys.modules["cuda"], sys.platform = None, {system!r}
if sys.platform != "linux":
    del os.sched_getaffinity, os.register_at_fork, os.sysconf
import pyhough.cli.main
with pyhough.on_stream(1):
    assert pyhough.pinned_empty(3).shape == (3,) and pyhough.devices() == []
pyhough.set_cache_limit(0), pyhough.release_memory()
raise SystemExit(pyhough.cli.main.main())
"""
    done = python("-c", code, DATA / "text.png", "--method", "standard", "-o", tmp_path)
    assert done.returncode == 0 and "has no kernels" in done.stderr, done.stderr
    assert (tmp_path / "text.lines.png").exists()


def make(*words, **environment):
    command = ["make", "-C", ROOT, *map(str, words)]
    environment = {k: v for k, v in os.environ.items() if k != "NVCC"} | environment
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_an_old_nvcc_is_passed_over_on_the_path_and_refused_by_name(tmp_path):
    old = tmp_path / "nvcc"
    old.write_text("#!/bin/sh\necho 'Cuda compilation tools, release 12.0, V12.0.140'\n")
    old.chmod(0o755)
    plan = make("-n", f"OUT_DIR={tmp_path}/out", PATH=f"{tmp_path}:{os.environ['PATH']}")
    assert plan.returncode == 0 and "-cubin" in plan.stdout and str(old) not in plan.stdout
    assert "12.8 or later" in make("-n", f"NVCC={old}").stderr


@pytest.mark.parametrize(
    ("system", "tag"), [("darwin", "macosx_14_0_arm64"), ("win32", "win_amd64")]
)
def test_a_wheel_built_where_there_is_no_nvcc(system, tag, monkeypatch):
    warned, data = [], {}
    interface = SimpleNamespace(BuildHookInterface=object)
    monkeypatch.setitem(sys.modules, "hatchling.builders.hooks.plugin.interface", interface)
    hook = runpy.run_path(ROOT / "hatch_build.py")["CubinHook"]()
    hook.app = SimpleNamespace(display_warning=warned.append)
    monkeypatch.setattr(sys, "platform", system)
    monkeypatch.setattr(sysconfig, "get_platform", lambda: tag.replace("_", "-", 1))
    hook.initialize("standard", data)
    assert data == {"tag": f"py3-none-{tag}"} and "CPU alone" in warned[0]


def test_a_glibc_that_declares_rsqrt(tmp_path):
    declaration = 'extern "C" double rsqrt(double) noexcept;'
    header = f"#include_next <math.h>\n#ifdef _GNU_SOURCE\n{declaration}\n#endif\n"
    (tmp_path / "math.h").write_text(header)
    target = f"{tmp_path}/sm_90/libcount.cubin"
    done = make(target, f"OUT_DIR={tmp_path}", f"EXTRA_FLAGS=-I{tmp_path}")
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("result", [226, 700, 721, 810, 911])
def test_errors_that_stick(result):
    assert CudaError("", "cuCtxSynchronize", result).sticky and not CudaError("", "", 2).sticky


@pytest.mark.standin
def test_a_busy_gpu_is_listed_as_unusable_and_left_out_of_all():
    def run(*words):
        return python("-m", "pyhough", *words, STANDIN_BUSY_GPU=0)

    listed = list(map(json.loads, run("devices", "--json").stdout.splitlines()))
    assert [each["usable"] for each in listed] == [False, True]
    assert "DEVICE_UNAVAILABLE" in listed[0]["problem"]
    done = run("count", DATA / "text.png", "-g", "all", "--json")
    assert json.loads(done.stdout)["device"] == 1 and "GPU 0 is left out" in done.stderr
    assert "GPU 0 is unusable" in run("count", DATA / "text.png").stderr


def test_a_build_removes_the_cubins_of_earlier_ones(tmp_path):
    shutil.copytree(library.BUILT, tmp_path / "out")
    (tmp_path / "out/sm_86").mkdir(exist_ok=True)
    (tmp_path / "out/sm_86/libhough.cubin").touch()
    assert make("cubins", f"OUT_DIR={tmp_path}/out", "ARCH=90").returncode == 0
    assert [path.name for path in tmp_path.glob("out/sm_*")] == ["sm_90"]


@pytest.mark.parametrize(
    ("gpus", "words", "built"),
    [("8.9 8.9", [], {"89"}), ("", [], {"90"}), ("8.9", ["ARCH=all"], {"75", "80", "90", "120"})],
)
def test_the_build_is_for_this_machines_gpus(gpus, words, built, tmp_path, monkeypatch):
    monkeypatch.delenv("ARCH", raising=False)
    (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\nprintf '%s\\n' {gpus}\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    plan = make("-n", f"OUT_DIR={tmp_path}/out", *words, PATH=f"{tmp_path}:{os.environ['PATH']}")
    assert set(re.findall(r"-arch=sm_(\d+)", plan.stdout)) - {"100", "110"} == built
