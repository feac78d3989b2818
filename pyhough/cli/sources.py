"""The flags with which `run` and `inspect` compile a .cu file."""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from pyhough.errors import UsageError
from pyhough.toolchain.compiler import is_source


def _macro(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    return name, value if equals else "1"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a .cu file, cubin, PTX or fatbin")
    add = parser.add_argument_group("compiling").add_argument
    add("-D", "--define", type=_macro, action="append", default=[], metavar="NAME[=VALUE]")
    add("-I", "--include", action="append", default=[], metavar="DIR", help="a folder of headers")
    add(
        "--nvcc",
        type=shlex.split,
        action="extend",
        default=[],
        metavar="FLAGS",
        help="more flags, as in --nvcc=--use_fast_math",
    )


def refuse_without_source(options: Namespace, *files: Path | None) -> None:
    has_flags = options.define or options.include or options.nvcc
    if has_flags and not any(file and is_source(file) for file in files):
        raise UsageError(f"{options.file} is compiled already, so it takes no -D, -I or --nvcc")
