"""One suite for a real GPU or the stand-in driver. PYHOUGH_STANDIN=FOLDER forces the stand-in."""

import ctypes
import os
import shlex
import subprocess
import sys
from contextlib import nullcontext

import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from PIL import Image

import pyhough
from pyhough import observe
from pyhough.cli.main import main
from pyhough.toolchain.compiler import find_nvcc
from tests.helpers import DATA, ROOT, cuda_include

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=int(os.environ.get("PYHOUGH_EXAMPLES", 25)),
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def _has_gpu():
    probe = "import ctypes, sys; sys.exit(ctypes.CDLL('libcuda.so.1').cuInit(0))"
    return subprocess.run([sys.executable, "-c", probe], capture_output=True).returncode == 0


STANDIN = None
if "PYHOUGH_STANDIN" in os.environ or not _has_gpu():
    folder = ROOT / os.environ.get("PYHOUGH_STANDIN", "build/standin")
    if not (folder / "libcuda.so.1").exists():
        pytest.exit("There is no GPU, and the stand-in driver is not built. Run `make test`.")
    STANDIN = ctypes.CDLL(folder / "libcuda.so.1", ctypes.RTLD_GLOBAL)
    os.environ["PYHOUGH_STANDIN"] = os.environ["LD_LIBRARY_PATH"] = str(folder)
    os.environ["PYHOUGH_CAPTURE_CUPTI"] = str(folder / "libcupti.so.13")
os.environ.pop("MAKEFLAGS", None)  # some tests run a make of their own
os.environ["PYTHONPATH"] = os.pathsep.join([str(ROOT), *filter(None, [os.getenv("PYTHONPATH")])])


def pytest_report_header():
    return f"driver: {'the stand-in' if STANDIN else 'a real GPU, ' + pyhough.Device().name}"


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and STANDIN:
        pytest.skip("needs a real GPU")
    if item.get_closest_marker("standin") and not STANDIN:
        pytest.skip("needs the stand-in driver")


@pytest.fixture(autouse=True)
def _exact_buffers(request):
    """Scratch left large by an earlier call would hide an overrun from the sanitizers."""
    fresh = "PYHOUGH_EXACT_BUFFERS" in os.environ and request.node.get_closest_marker("hypothesis")
    with observe.watch(observe.Observer()) if fresh else nullcontext():
        yield


@pytest.fixture
def standin():
    yield STANDIN
    STANDIN.standinFailCall(ctypes.c_long(-1), 0)


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture
def photo():
    return lambda name: pyhough.read_image(DATA / name)


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs the command in this process, in an empty folder: (status, stdout, stderr)."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", Image.MAX_IMAGE_PIXELS)
    return lambda *words: (main([str(word) for word in words]), *capsys.readouterr())


@pytest.fixture(params=[0, "cpu"], ids=["gpu", "cpu"])
def device(request):
    return request.param


@pytest.fixture
def cache_limit():
    yield pyhough.set_cache_limit
    pyhough.set_cache_limit(None)


@pytest.fixture(scope="session")
def _compiler_settings(tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")
    if not STANDIN:
        return {"XDG_CACHE_HOME": cache}
    command = shlex.join([sys.executable, str(ROOT / "tests/standin/nvcc.py"), find_nvcc()])
    wrapper = cache / "nvcc"
    wrapper.write_text(
        f'#!/bin/sh\ncase " $* " in *" -E "*) exec {shlex.quote(find_nvcc())} "$@";; esac\n'
        f'exec {command} "$@"\n'
    )
    wrapper.chmod(0o755)
    return {"XDG_CACHE_HOME": cache, "NVCC": wrapper, "CUDA_INCLUDE": cuda_include()}


@pytest.fixture
def compiling(_compiler_settings, monkeypatch):
    """Sources compile into a cache of their own, with twins where the GPU is a stand-in."""
    for name, value in _compiler_settings.items():
        monkeypatch.setenv(name, str(value))
