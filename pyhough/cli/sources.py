"""The flags with which `run` and `inspect` compile a .cu file."""

import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Collection
from pathlib import Path
from typing import Any

from pyhough.errors import UsageError


def _macro(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    return name, value if equals else "1"


def add_arguments(parser: ArgumentParser, file_help: str) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=file_help)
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
    passed_on: dict[str, Any] = {"dest": "nvcc", "action": "append", "help": "as for nvcc"}
    add("-rdc", type="-rdc={}".format, metavar="true", **passed_on)
    add("--generate-code", "-gencode", type="-gencode={}".format, metavar="SPEC", **passed_on)


def refuse_flags(options: Namespace, for_sizes: Collection[str] = ()) -> None:
    """Refuse compiler flags for a compiled file, but for macros that the sizes use."""
    if dict(options.define).keys() - for_sizes or options.include or options.nvcc:
        raise UsageError(f"{options.file} is compiled already, so it takes no -D, -I or --nvcc")
