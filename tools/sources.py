"""Reads what the CUDA sources declare: kernels, constants and structs. g++ does the parsing."""

import re
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]

_COMMENT = r"//[^\n]*|/\*.*?\*/"
_KERNEL = re.compile(
    r'extern "C" __global__ void\s+(?:__launch_bounds__\([^)]*\)\s*)?(\w+)\s*\(([^)]*)\)\s*\{'
    r"\s*(waitForPreviousKernel\(\);)?"
)
_SHARED = re.compile(
    r"The host shares this struct\.\s*struct (?:alignas\(\d+\) )?(\w+) \{(.*?)(?:__device__|\};)",
    re.S,
)
_PLACE = re.compile(r'^# \d+ "(.*)".*$', re.M)


class Parameter(NamedTuple):
    type: str
    name: str


class Kernel(NamedTuple):
    name: str
    folder: str
    parameters: tuple[Parameter, ...]
    launch: str
    needs: str
    waits: bool
    """Its first statement waits for the kernel before it, so it may start early."""

    @property
    def declaration(self) -> str:
        return ", ".join(" ".join(parameter) for parameter in self.parameters)


class Field(NamedTuple):
    type: str
    name: str
    length: int | None
    """Of an array."""


class Struct(NamedTuple):
    """A struct whose comment ends in "The host shares this struct." """

    name: str
    fields: list[Field]
    size: int
    is_common: bool


class Library(NamedTuple):
    name: str
    kernels: list[Kernel]
    constants: dict[str, str]
    """Each value as C and Python both write it."""
    common: set[str]
    """The constants that come from cuda/common."""
    sizes: dict[str, int]
    """The bytes of each struct that a kernel points to."""
    structs: list[Struct]


def _preprocessed(source: Path) -> str:
    """With comments, and with the system's headers left empty."""
    with tempfile.TemporaryDirectory() as empty:
        Path(empty, "cuda_fp16.h").touch()
        command = ["g++", "-E", "-CC", "-nostdinc", "-I", empty, "-x", "c++", str(source)]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def _folder(text: str, position: int) -> str:
    return Path(_PLACE.findall(text, 0, position)[-1]).resolve().parent.name


def _parameter(text: str) -> Parameter:
    *kind, name = text.replace("__restrict__", "").split()
    return Parameter(" ".join(kind), name)


def _kernels(text: str) -> list[Kernel]:
    kernels: list[Kernel] = []
    start = 0
    for match in _KERNEL.finditer(text):
        name, declared, waits = match.groups()
        parameters = tuple(map(_parameter, _PLACE.sub("", declared).split(",")))
        comments = " ".join(re.findall(_COMMENT, text[start : match.start()], re.S))
        words = " ".join(re.sub(r"//|/\*|\*/", " ", comments).split())
        start = match.end()
        if notes := re.search(r"Launch: (.*) Needs: (.*)", words):
            launch, needs = notes.groups()
        elif kernels and kernels[-1].parameters == parameters:  # the next of a family
            launch, needs = kernels[-1].launch, kernels[-1].needs
        else:
            raise SystemExit(f"{name}: its comment must end in a Launch: line and a Needs: line")
        kernels.append(Kernel(name, _folder(text, start), parameters, launch, needs, bool(waits)))
    return kernels


def _constants(text: str) -> dict[str, str]:
    """Return the folder of each constant that stands outside functions and structs."""
    found = {}
    for match in re.finditer(r"^constexpr (?!bool)\w+ ([^;]*);", text, re.M):
        for name in re.findall(r"\b(k[A-Z]\w*) =", match[1]):
            found[name] = _folder(text, match.start())
    return found


def _evaluated(source: Path, expressions: list[str], cuda_include: str) -> list[str]:
    shown = "".join(f'std::cout << ({expression}) << "\\n";\n' for expression in expressions)
    program = f"""
        #include <iostream>
        #include "{ROOT}/tests/standin/device.h"
        #include "{source}"
        int main() {{ std::cout.precision(17); {shown} }}"""
    with tempfile.TemporaryDirectory() as folder:
        # The linker drops the kernels, which main never calls.
        flags = ["-std=c++17", "-w", "-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections"]
        command = ["g++", *flags, "-isystem", cuda_include, "-x", "c++", "-", "-o", f"{folder}/a"]
        subprocess.run(command, input=program, check=True, text=True)
        return subprocess.check_output([f"{folder}/a"], text=True).split()


def _fields(body: str) -> list[tuple[str, str, str]]:
    """Return each field's type and name, and its length as C writes it, or ""."""
    fields = []
    for declaration in re.sub(_COMMENT, "", body).split(";")[:-1]:
        kind, names = declaration.split(maxsplit=1)
        for name, length in re.findall(r"(\w+)(?:\[(.*?)\])?", names):
            fields.append((kind, name, length))
    return fields


def read_library(source: Path, cuda_include: str) -> Library:
    text = _preprocessed(source)
    kernels, folders = _kernels(text), _constants(text)
    types = [kind for kernel in kernels for kind, _ in kernel.parameters if "*" in kind]
    pointed_to = sorted(set(re.findall(r"\b[A-Z]\w+", " ".join(types))))
    shared = [(match[1], _fields(match[2]), match.start()) for match in _SHARED.finditer(text)]

    expressions = [*folders, *(f"sizeof({name})" for name in pointed_to)]
    for name, fields, _ in shared:
        expressions += [f"sizeof({name})", *(length for _, _, length in fields if length)]
    values = dict(zip(expressions, _evaluated(source, expressions, cuda_include), strict=True))
    structs = [
        Struct(
            name,
            [Field(kind, field, int(values[n]) if n else None) for kind, field, n in fields],
            int(values[f"sizeof({name})"]),
            _folder(text, place) == "common",
        )
        for name, fields, place in shared
    ]
    return Library(
        source.stem,
        kernels,
        {name: values[name] for name in folders},
        {name for name, folder in folders.items() if folder == "common"},
        {name: int(values[f"sizeof({name})"]) for name in pointed_to},
        structs,
    )
