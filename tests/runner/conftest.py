"""The tests' sources compile into a cache of their own, with twins where the GPU is a stand-in."""

import shlex
import sys

import pytest

from pyhough.toolchain.compiler import find_nvcc
from tests.conftest import STANDIN
from tests.helpers import ROOT, cuda_include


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


@pytest.fixture(autouse=True)
def _compiler(_compiler_settings, monkeypatch):
    for name, value in _compiler_settings.items():
        monkeypatch.setenv(name, str(value))
