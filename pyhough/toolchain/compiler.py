"""Compiling a user's .cu file with nvcc, into a cache.

The cache's key is the preprocessed text, so it notices every header and macro. Paths, macros and
names reach nvcc inside a small file that includes the source: its command line splits them at
commas, and passes through a shell.
"""

import hashlib
import os
import platform
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from pyhough.errors import CompileError, InputError

SUFFIXES = ".cu", ".cuh"
INSTANCE = "__pyhough_instance"
"""This and a number name a __device__ pointer that makes nvcc instantiate a template."""
_KEPT_SECONDS = 30 * 24 * 3600
_SHORT_OPTIONS = {
    "--generate-code": "-gencode",
    "--gpu-architecture": "-arch",
    "--relocatable-device-code": "-rdc",
}
_NVCC_SETTINGS = "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"


class Recipe(NamedTuple):
    defines: Mapping[str, object]
    include_dirs: Sequence[str | os.PathLike[str]]
    flags: Sequence[str]
    instances: Sequence[str]

    def is_well_formed(self) -> bool:
        if not isinstance(self.defines, Mapping):
            return False
        lists = [*self.defines], self.include_dirs, self.flags, self.instances
        return all(
            isinstance(words, list | tuple) and all(isinstance(w, str | Path) for w in words)
            for words in lists
        )


def is_source(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def find_nvcc() -> str:
    """Return $NVCC, or else the system's nvcc, or else the one from pip."""
    if chosen := os.environ.get("NVCC"):
        if found := shutil.which(chosen):
            return found
        raise InputError(f"NVCC={chosen} is not a program")
    places = ["nvcc", os.environ.get("CUDA_HOME", "/usr/local/cuda") + "/bin/nvcc"]
    with suppress(metadata.PackageNotFoundError):
        wheel = metadata.distribution("nvidia-cuda-nvcc")
        places.append(str(wheel.locate_file("nvidia/cu13/bin/nvcc")))
    for place in places:
        if found := shutil.which(place):
            return found
    raise InputError(
        "compiling a .cu file needs nvcc: install the CUDA toolkit, "
        "or run pip install '.[nvcc]' in pyhough's folder"
    )


def _main_file(source: Path, recipe: Recipe) -> bytes:
    lines = []
    for name, value in recipe.defines.items():
        if not re.fullmatch(r"[A-Za-z_]\w*(\([\w, .]*\))?", name):
            raise InputError(f"{name!r} is not the name of a macro")
        text = str(int(value) if isinstance(value, bool) else 1 if value is None else value)
        if re.search(r"[\r\n]|\\\s*$|/\*", text):
            raise InputError(f"the value of {name} must be one line with no comment, not {text!r}")
        lines += [f"#undef {name}"] * (name == "NDEBUG") + [f"#define {name} {text}"]
    if re.search(r'["\r\n]', str(source.absolute())):
        raise InputError(f"{source}: nvcc cannot take a path with a quote or a line break")
    lines.append(f'#include "{source.absolute()}"')
    for number, name in enumerate(recipe.instances):
        if not re.fullmatch(r"[\w:]+\s*<[\w\s:<>,*&+\-()]*>", name):
            raise InputError(f"{name!r} is not a template with its arguments, like scale<float>")
        lines.append(f"__device__ void* {INSTANCE}{number} = (void*){name};")
    return os.fsencode("\n".join(lines) + "\n")


def _joined(flags: Sequence[str]) -> list[str]:
    """Give the options that we look at their short names, and join them to their values."""
    joined, words = [], iter(map(str, flags))
    for word in words:
        name, _, value = word.partition("=")
        short = _SHORT_OPTIONS.get(name, name)
        joined.append(
            f"{short}={value or next(words, '')}" if short in _SHORT_OPTIONS.values() else word
        )
    return joined


def _for_one_gpu(flags: list[str], architecture: str) -> list[str]:
    """Narrow the flags to one GPU, as a cubin needs. Of several targets, take the driver's pick."""
    targets = [flag for flag in flags if flag.startswith(("-gencode=", "-arch=all"))]
    flags = [flag for flag in flags if flag not in targets]
    if any(flag.startswith("-arch") for flag in flags):
        return flags
    own = int(re.sub(r"\D", "", architecture) or 0)
    virtual = re.findall(r"arch=compute_(\d+)([af]?)", " ".join(targets))
    fitting = [
        (int(n), mark) for n, mark in virtual if int(n) == own or (int(n) < own and not mark)
    ]
    if virtual and not fitting:
        raise InputError(f"none of {' '.join(targets)} runs on {architecture}")
    if not fitting:
        return [*flags, f"-arch={architecture}"]
    number, mark = max(fitting)
    return [*flags, f"-gencode=arch=compute_{number}{mark},code=sm_{own}{mark}"]


def _flags(recipe: Recipe, architecture: str) -> list[str]:
    flags = _for_one_gpu(_joined(recipe.flags), architecture)
    if "NDEBUG" in recipe.defines:  # nvcc includes assert.h before any file of ours.
        flags.append("-DNDEBUG")
    if not {"-G", "--device-debug"} & set(flags):
        flags.append("-lineinfo")
    library, version = platform.libc_ver()
    if library == "glibc" and tuple(map(int, version.split(".")[:2])) >= (2, 42):
        flags += ["-U_GNU_SOURCE", "-D_DEFAULT_SOURCE"]  # Its rsqrt clashes with nvcc's.
    for folder in map(str, recipe.include_dirs):
        if not Path(folder).is_dir():
            raise InputError(f"there is no folder {folder} to include from")
        if re.search(r"""[,'"`\\\r\n]""", folder):
            raise InputError(f"{folder}: nvcc cannot include from a path with a comma or a quote")
        flags.append(f"-I{folder}")
    return flags


def _nvcc(source: Path, command: list[str]) -> tuple[bytes, str]:
    """Run nvcc, and return its output and its warnings."""
    fixed_time = {"SOURCE_DATE_EPOCH": "0"} | dict(os.environ)  # __TIME__ would defeat the cache.
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, env=fixed_time)
    log = done.stderr.decode(errors="replace")
    if done.returncode:
        raise CompileError(f"{source} does not compile:\n{log.strip()}")
    return done.stdout, log


def _cache_folder() -> Path:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "pyhough/cubins"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _forget_unused(cache: Path) -> None:
    for entry in cache.iterdir():
        with suppress(OSError):  # Another process may be doing the same.
            if time.time() - entry.stat().st_mtime > _KEPT_SECONDS:
                shutil.rmtree(entry)


def _compile(source: Path, main: Path, command: list[str]) -> tuple[Path, str]:
    def key() -> str:
        text = _nvcc(source, [*command, "-E", str(main)])[0]
        settings = command, Path(command[0]).stat().st_mtime, [*map(os.getenv, _NVCC_SETTINGS)]
        text = text.replace(os.fsencode(main), b"") + os.fsencode(repr(settings))
        return hashlib.sha256(text).hexdigest()[:32]

    cache, before = _cache_folder(), key()
    cubin = cache / before / f"{source.stem}.cubin"
    if cubin.is_file():
        with suppress(OSError):
            os.utime(cubin.parent)
        return cubin, ""
    built = main.with_suffix(".cubin")
    linking = ["-dlink"] if "-rdc=true" in command else []
    _, log = _nvcc(source, [*command, *linking, "-cubin", "-o", str(built), str(main)])
    if key() != before:
        raise InputError(f"{source} or a header changed while it was compiled; try again")
    _forget_unused(cache)
    cubin.parent.mkdir(exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=cubin.parent, delete=False) as partial:
        partial.write(built.read_bytes())
    Path(partial.name).replace(cubin)
    return cubin, log


def compile_source(source: Path, architecture: str, recipe: Recipe) -> tuple[Path, str]:
    """Return the cubin, and nvcc's warnings if it had to run."""
    command = [find_nvcc(), *_flags(recipe, architecture)]
    try:
        with tempfile.TemporaryDirectory(prefix="pyhough-") as folder:
            main = Path(folder, "main.cu")
            main.write_bytes(_main_file(source, recipe))
            return _compile(source, main, command)
    except OSError as error:
        raise InputError(
            f"cannot compile {source}: {error.filename}: {error.strerror} "
            "(XDG_CACHE_HOME moves the cache)"
        ) from None


def preprocessed(source: Path, architecture: str, recipe: Recipe) -> str:
    """Return the text of a source that compiles, with its macros and headers expanded."""
    with tempfile.TemporaryDirectory(prefix="pyhough-") as folder:
        main = Path(folder, "main.cu")
        main.write_bytes(_main_file(source, recipe))
        command = [find_nvcc(), *_flags(recipe, architecture), "-E", str(main)]
        return _nvcc(source, command)[0].decode(errors="replace")
