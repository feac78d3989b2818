"""nvcc for the stand-in: `nvcc.py NVCC ARGUMENT...` also has g++ build a twin of each cubin."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from pyhough.toolchain import binaries
from pyhough.toolchain.names import demangle

ANONYMOUS = "(anonymous namespace)::"


def tables(cubin):
    kernels, variables = "", ""
    for name in map(demangle, cubin.kernels):
        cast = "" if name.types is None else f"static_cast<void (*)({', '.join(name.types)})>"
        kernels += f'standin::describe<{cast}(&{name.name})>("{name.symbol}"),\n'
    for name in map(demangle, cubin.variables):
        variables += f'{{"{name.symbol}", (void*)&{name.name}, sizeof {name.name}}},\n'
    return (
        f'extern "C" const standin::Kernel standinKernels[] = {{{kernels}{{}}}};\n'
        f'extern "C" const standin::Variable standinVariables[] = {{{variables}{{}}}};\n'
    ).replace(ANONYMOUS, "")


def main(command):
    status = subprocess.run(command).returncode
    if status or "-cubin" not in command:
        return status
    cubin, source = map(Path, command[-2:])
    twin = Path(tempfile.mkdtemp(dir=os.environ["XDG_CACHE_HOME"]), "twin.so")
    driver = Path(os.environ["PYHOUGH_STANDIN"], "libcuda.so.1")
    build = ["g++", "-std=c++17", "-w", "-fPIC", "-shared", "-fno-gnu-unique", "-o", twin]
    build += ["-isystem", os.environ["CUDA_INCLUDE"], *(w for w in command if w.startswith("-I"))]
    build += [
        "-include",
        Path(__file__).with_name("device.h"),
        "-Wl,--no-as-needed",
        driver,
        "-x",
        "c++",
        "-",
    ]
    text = source.read_text() + tables(binaries.read(cubin))
    subprocess.run(build, input=text, text=True, check=True)
    cubin.write_bytes(cubin.read_bytes() + b"STANDIN_TWIN=" + bytes(twin))
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
