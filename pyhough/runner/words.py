"""The words of `pyhough run` that stand for values and buffers.

Numbers and shapes stay text here, since they may depend on macros.
"""

import re
from argparse import ArgumentTypeError
from collections.abc import Callable, Iterator
from functools import wraps
from pathlib import Path
from typing import NamedTuple, TypeVar

from pyhough.files.kinds import SUFFIXES
from pyhough.runner.contents import RAW_SUFFIXES, Random, is_raw
from pyhough.runner.textures import TEXTURE_FLAGS
from pyhough.toolchain.c_types import dtype_of

FORMS = (
    "100, f32:2.0, float4:1,2,3,4, null, in:x.npy, in:x.npy:bf16, rand:f32:480x640, "
    "inout:y.npy:result.npy, out:z.npy:f32:480x640, zeros:sums.npy:u32:256, tex:x.png, "
    "struct:in:x.npy,i32:7, struct:a.npy"
)
T = TypeVar("T")


class Value(NamedTuple):
    """A number, bool or vector. `type` is "" if it is to be the parameter's."""

    type: str
    text: str


class Buffer(NamedTuple):
    """A buffer argument. With no source and no target, it is the null pointer."""

    source: Path | Random | None = None
    target: Path | None = None
    type: str = ""
    shape: str = ""
    must_be_written: bool = False
    texture_flags: tuple[str, ...] | None = None
    """A texture has these, and the kernel gets its handle."""


class Struct(NamedTuple):
    fields: tuple[Value | Buffer, ...]


Word = Value | Buffer | Struct | Path
"""A path holds the bytes of a struct."""


class Expectation(NamedTuple):
    output: Path
    file: Path
    function: str = ""


def _type(spelling: str) -> str:
    if dtype_of(spelling) is None:
        raise ValueError(f"{spelling!r} is no type like f32, bf16, uint32_t, bool or float4")
    return spelling


def _has_suffix(text: str) -> bool:
    return Path(text).suffix.lower() in (*SUFFIXES, *RAW_SUFFIXES)


def _target(text: str) -> Path:
    if not _has_suffix(text):
        raise ValueError(f"an output's suffix is one of {' '.join((*SUFFIXES, *RAW_SUFFIXES))}")
    if not Path(text).parent.is_dir():
        raise ValueError(f"there is no folder {Path(text).parent}")
    return Path(text)


def _without_type(text: str) -> tuple[str, str]:
    rest, _, last = text.rpartition(":")
    return (rest, last) if rest and not _has_suffix(last) and dtype_of(last) else (text, "")


def _source(text: str) -> Path | Random:
    if not text.startswith("rand:"):
        return Path(text)
    match = re.fullmatch(r"rand:([^:]+):([^:]+)(?::([^:,]+,[^:,]+))?", text)
    if not match:
        raise ValueError("the form is rand:TYPE:SHAPE or rand:TYPE:SHAPE:LOW,HIGH")
    return Random(_type(match[1]), match[2], match[3] or "")


def _texture(text: str) -> Buffer:
    parts, flags = text.split(":"), []
    while len(parts) > 1 and parts[-1] in TEXTURE_FLAGS:
        flags.append(parts.pop())
    source, spelling = _without_type(":".join(parts))
    if not (source.startswith("rand:") or _has_suffix(source)):
        raise ValueError(f"the form is tex:FILE[:TYPE], then any of :{' :'.join(TEXTURE_FLAGS)}")
    return Buffer(_source(source), type=spelling, texture_flags=tuple(flags))


def _field(text: str) -> Value | Buffer:
    kind, _, rest = text.partition(":")
    if text == "null":
        return Buffer()
    if rest and dtype_of(kind) is not None:
        return Value(kind, rest)
    if kind == "rand":
        return Buffer(_source(text))
    if kind == "tex":
        return _texture(rest)
    files, spelling = _without_type(rest)
    if kind == "in" and rest:
        return Buffer(_source(files), type=spelling)
    if kind == "inout" and ":" in files:
        source, target = files.rsplit(":", 1)
        return Buffer(_source(source), _target(target), spelling)
    if kind in ("out", "zeros") and rest.count(":") >= 2:
        target, spelling, shape = rest.rsplit(":", 2)
        return Buffer(None, _target(target), _type(spelling), shape, must_be_written=kind == "out")
    raise ValueError(f"the forms are {FORMS}")


def _for_argparse(parse: Callable[[str], T]) -> Callable[[str], T]:
    @wraps(parse)
    def parse_or_refuse(text: str) -> T:
        try:
            return parse(text)
        except ValueError as error:
            raise ArgumentTypeError(f"{text!r}: {error}") from None

    return parse_or_refuse


@_for_argparse
def argument(text: str) -> Word:
    kind, colon, rest = text.partition(":")
    if not colon and not _has_suffix(text) and text != "null":
        return Value("", text)
    if kind != "struct":
        return _field(text)
    if _has_suffix(rest) and not re.search(r"(^|,)(in|inout|tex):", rest):
        return Path(rest)
    # A comma starts a field only before a kind or a type. Vectors and ranges have commas too.
    return Struct(tuple(map(_field, re.split(r",(?=null\b|[A-Za-z_][\w ]*:)", rest))))


def _pair(text: str, form: str) -> tuple[str, str]:
    name, _, rest = text.partition("=")
    if not (name and rest):
        raise ValueError(f"the form is {form}")
    return name, rest


@_for_argparse
def variable_to_set(text: str) -> tuple[str, Value | Buffer]:
    symbol, rest = _pair(text, "SYMBOL=FILE or SYMBOL=f32:1,2,3")
    spelling, _, listed = rest.partition(":")
    if dtype_of(spelling) is not None:
        return symbol, Value(spelling, listed)
    source, spelling = _without_type(rest)
    return symbol, Buffer(_source(source), type=spelling)


@_for_argparse
def variable_to_get(text: str) -> tuple[str, Buffer]:
    symbol, rest = _pair(text, "SYMBOL=FILE:TYPE")
    target, _, spelling = (f"{rest}:u8" if is_raw(Path(rest)) else rest).rpartition(":")
    if not target:
        raise ValueError("the form is SYMBOL=FILE:TYPE, since a cubin does not record the type")
    return symbol, Buffer(None, _target(target), _type(spelling))


@_for_argparse
def expectation(text: str) -> Expectation:
    output, wanted = _pair(text, "OUT=FILE or OUT=FILE.py:FUNCTION")
    if wanted.endswith(".py"):
        raise ValueError("name the function too, as in OUT=FILE.py:FUNCTION")
    file, _, function = wanted.rpartition(":")
    if file.endswith(".py"):
        return Expectation(Path(output), Path(file), function)
    return Expectation(Path(output), Path(wanted))


@_for_argparse
def sweep(text: str) -> tuple[str, list[str]]:
    name, values = _pair(text, "NAME=A,B")
    return name, list(dict.fromkeys(values.split(",")))


type_name = _for_argparse(_type)


def fields_of(word: Word) -> tuple[Value | Buffer, ...]:
    return word.fields if isinstance(word, Struct) else () if isinstance(word, Path) else (word,)


def arithmetic_in(word: Word) -> Iterator[str]:
    for field in fields_of(word):
        yield field.text if isinstance(field, Value) else field.shape
        if isinstance(field, Buffer) and isinstance(field.source, Random):
            yield from (field.source.shape, field.source.limits)
