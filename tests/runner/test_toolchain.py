"""Names, types, cubins and the compiler's cache. None of it needs a GPU."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import pyhough
from pyhough import CompileError, InputError
from pyhough.cli.commands.inspect import _ATTRIBUTES
from pyhough.engine import library
from pyhough.toolchain import binaries, compiler, names
from pyhough.toolchain.c_types import dtype_of
from tests.helpers import KERNELS, python

pytestmark = pytest.mark.usefixtures("compiling")
SYMBOLS = {
    "_ZN4demo5scaleIfEEvPT_S1_j": ("demo::scale<float>", ("float*", "float", "unsigned int")),
    "_Z3redIjLj4ELb1EEvPT_": ("red<unsigned int, 4u, true>", ("unsigned int*",)),
    "_ZN12_GLOBAL__N_14anonEPA16_fPFviE": (
        "(anonymous namespace)::anon",
        ("float (*) [16]", "void (*)(int)"),
    ),
    "_Z2enILi1EENSt9enable_ifIXltT_Li3EEvE4typeEPNSt11conditionalIXltT_Li2EEifE4typeEi": (
        "en<1>",
        ("std::conditional<(1)<(2), int, float>::type*", "int"),
    ),
    "_Z4nonev": ("none", ()),
    "_Z5scalePf": ("scale", ("float*",)),
    "_Z4fillPf": ("fill", ("float*",)),
    "_Z4fillPi": ("fill", ("int*",)),
    "plain": ("plain", None),
}


def compiled(source, **recipe):
    empty = compiler.Recipe({}, [], [], [])
    return compiler.compile_source(Path(source), "sm_75", empty._replace(**recipe))


@pytest.mark.parametrize("symbol", SYMBOLS)
def test_demangling(symbol):
    assert names.demangle(symbol) == (symbol, *SYMBOLS[symbol])


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        ("scale", "scale(float*)"),
        ("demo::scale", "demo::scale<float>"),
        ("scale< float >", "demo::scale<float>"),
        ("red<uint32_t,4,true>", "red<unsigned int, 4u, true>"),
        ("anon", "(anonymous namespace)::anon"),
        ("fill(int *)", "fill(int*)"),
        ("_Z4fillPf", "fill(float*)"),
    ],
)
def test_a_name_as_people_write_it(wanted, found):
    assert names.find(wanted, SYMBOLS, "kernel", "a.cu").declaration.startswith(found)


def test_ambiguous_and_unknown_names_list_the_candidates():
    with pytest.raises(InputError, match=r"2 kernels .* fill\(float\*\), fill\(int\*\)$"):
        names.find("fill", SYMBOLS, "kernel", "a.cu")
    for wrong in "ale", "red<int,4,true>", "red<unsigned>":
        with pytest.raises(InputError, match=r"a.cu has no kernel .* it has .*demo::scale<float>"):
            names.find(wrong, SYMBOLS, "kernel", "a.cu")


def test_type_spellings():
    spellings = {
        "u4": ["u32", "uint32_t", "std::uint32_t", "unsigned", "const unsigned int", "uint"],
        "i8": ["long long", "long", "signed long long int", "int64_t", "ptrdiff_t"],
        "u1": ["unsigned char", "uint8_t"],
        "?": ["bool"],
        "4f4": ["float4"],
        "3u2": ["ushort3"],
        "2f8": ["double2", "cuda::std::__4::complex<double>"],
    }
    for code, listed in spellings.items():
        assert [dtype_of(spelling) for spelling in listed] == [np.dtype(code)] * len(listed)
    assert [dtype_of(unknown) for unknown in ("", "void", "Affine", "long double")] == [None] * 4


@pytest.mark.spawns
def test_the_cache_notices_headers_macros_and_flags(tmp_path):
    folder = tmp_path / "a $(touch x) b"
    folder.mkdir()
    header, source = folder / "size.h", tmp_path / "it's, `mine`.cu"
    source.write_text(
        '#include "size.h"\n__constant__ char a[SIZE + sizeof(PAIR)], b[] = __TIME__;'
    )

    def size(**recipe):
        path, _ = compiled(source, include_dirs=[folder], **{"defines": {"PAIR": "0,'a'"}} | recipe)
        return binaries.read(path).variables["a"].size, path, path.stat().st_mtime_ns

    header.write_text("#define SIZE 4")
    first = size()
    assert first[0] == 5 and size() == first
    assert size(defines={"PAIR": "int"})[0] == 8 and size(flags=["-O1"])[1] != first[1]
    before = header.stat()
    header.write_text("#define SIZE 6")
    os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert size()[0] == 7 and not Path("x").exists()


@pytest.mark.spawns
def test_errors_and_warnings_are_nvccs_own(cli):
    Path("bad.cu").write_text("__global__ void k() {\n    nothing++;\n}\n")
    status, _, error = cli("inspect", "bad.cu")
    assert status == 1 and 'bad.cu(2): error: identifier "nothing" is undefined\n' in error
    Path("bad.cu").write_text("__global__ void k() { int idle; }\n")
    assert 'variable "idle" was declared but never referenced' in cli("inspect", "bad.cu")[2]


@pytest.mark.parametrize(
    "recipe",
    [
        {"defines": {"A\n#error": 1}},
        {"defines": {"A": "1\n#error"}},
        {"instances": ["f<1>; int x = g<2>"]},
        {"include_dirs": ["absent"]},
    ],
)
def test_a_users_text_stays_text(recipe):
    with pytest.raises(InputError) as caught:
        compiled(KERNELS, **recipe)
    assert not isinstance(caught.value, CompileError)


def test_with_no_nvcc_the_error_says_how_to_get_it(monkeypatch):
    monkeypatch.delenv("NVCC", raising=False)
    monkeypatch.setattr(compiler.shutil, "which", lambda _: None)
    with pytest.raises(InputError, match=r"needs nvcc.*pip install"):
        compiled(KERNELS)


@pytest.mark.spawns
@pytest.mark.parametrize("architecture", ["sm_75", "sm_90"])
def test_inspect_with_no_gpu(architecture):
    words = "-m", "pyhough", "inspect", KERNELS, "--arch", architecture, "--json"
    report = json.loads(python(*words, STANDIN_GPUS=0, CUDA_VISIBLE_DEVICES="").stdout)
    kernels = {kernel["demangled"]: kernel for kernel in report["kernels"]}
    assert report["architecture"] == architecture
    assert kernels["mixed"]["parameters"] == [16, 1, 16, 8, 8, 8]
    assert kernels["demo::scale<float, 1u>"]["types"] == ["float*", "float", "unsigned int"]
    assert [kernels["roomy"][key] for key in ("shared", "local", "max_block")] == [400, 1200, 128]
    assert kernels["fir"]["shared"] == 0 and 8 <= kernels["fir"]["registers"] <= 32
    assert {v["demangled"]: (v["space"], v["size"]) for v in report["variables"]} == {
        "taps": ("constant", 12),
        "launches": ("device", 4),
        "further_cycles": ("device", 4),
        "demo::bias": ("device", 8),
    }


@pytest.mark.gpu
def test_a_cubin_reads_as_the_driver_sees_it():
    gpu = pyhough.Device()
    files = [KERNELS, *library.candidates(gpu, "libhough")[0].parent.glob("*.cubin")]
    for module in map(pyhough.Module, files):
        assert list(module.cubin.kernels) == module.kernel_names()
        for symbol, facts in module.cubin.kernels.items():
            kernel = module.kernel(symbol)
            assert facts == (kernel.parameter_sizes, *map(kernel.attribute, _ATTRIBUTES)), symbol


@pytest.mark.spawns
def test_truncated_and_foreign_files_never_reach_the_driver(tmp_path):
    fatbin, cut = tmp_path / "whole.fatbin", tmp_path / "cut.cubin"
    (tmp_path / "empty.cu").write_text("__global__ void k() {}")
    subprocess.run(
        [compiler.find_nvcc(), "-fatbin", "-o", fatbin, tmp_path / "empty.cu"], check=True
    )
    assert binaries.read(fatbin) == "fatbin"
    for whole in compiled(KERNELS)[0].read_bytes().split(b"STANDIN")[0], fatbin.read_bytes():
        for size in 0, 3, 10, 63, 70, len(whole) // 2, len(whole) - 1:
            cut.write_bytes(whole[:size])
            with pytest.raises(InputError, match=r"cut.cubin does not load: it is truncated"):
                pyhough.Module(cut)
    with pytest.raises(InputError, match="a host program"):
        pyhough.Module(Path(sys.executable).resolve())
    with pytest.raises(InputError, match="no cubin, PTX or fatbin"):
        pyhough.Module(__file__)


def test_a_ptx_error_shows_the_compilers_log(cli):
    Path("a.ptx").write_text(".version 7.0\n.target sm_75\n.address_size 64\nnonsense;\n")
    status, _, error = cli("inspect", "a.ptx")
    assert status == 1 and "near 'nonsense'" in error.splitlines()[1]
