"""The words of `pyhough run` that stand for values and buffers, and the files that they name."""

from argparse import ArgumentTypeError
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from pyhough.errors import InputError
from pyhough.files.atomic import write_atomically
from pyhough.files.kinds import SUFFIXES
from pyhough.files.reading import read_array
from pyhough.files.writing import write_image
from pyhough.toolchain.c_types import dtype_of

FORMS = (
    "100, f32:2.0, float4:1,2,3,4, null, struct:i32:7,f64:0.5, struct:a.npy, in:x.npy, "
    "inout:y.npy:result.npy, out:z.npy:f32:480x640, zeros:sums.npy:u32:256"
)
RAW_SUFFIXES = ".bin", ".raw"
T = TypeVar("T")


class Value(NamedTuple):
    """A number, bool or vector. `type` is "" if it is to be the parameter's."""

    type: str
    text: str


class Struct(NamedTuple):
    content: Path | np.void


class Buffer(NamedTuple):
    """With no source and no target, the null pointer."""

    source: Path | None = None
    target: Path | None = None
    shape: tuple[int, ...] = ()
    dtype: Any = None
    must_be_written: bool = False


Word = Value | Struct | Buffer


def _number(text: str, dtype: np.dtype[Any]) -> Any:
    if dtype.kind == "b":
        return bool(["0", "1", "false", "true"].index(text) % 2)
    return float(text) if dtype.kind == "f" else int(text, 16 if "x" in text.lower() else 10)


def numbers(text: str, dtype: np.dtype[Any]) -> NDArray[Any]:
    """A comma list, flat. Raises ValueError unless each fits."""
    try:
        with np.errstate(over="raise"):
            return np.array([_number(part, dtype.base) for part in text.split(",")], dtype.base)
    except (ValueError, OverflowError, FloatingPointError):
        raise ValueError(f"{text} does not fit {dtype.base}") from None


def value_of(text: str, dtype: np.dtype[Any]) -> Any:
    """One NumPy scalar, or an array for a vector."""
    found = numbers(text, dtype)
    if found.nbytes != dtype.itemsize:
        raise ValueError(f"the type takes {dtype.itemsize // found.itemsize} values")
    return found.reshape(dtype.shape)[()]


def _known_type(spelling: str) -> np.dtype[Any]:
    if (dtype := dtype_of(spelling)) is None:
        raise ValueError(f"{spelling!r} is no type like f32, uint32_t, bool or float4")
    return dtype


def _record(text: str) -> np.void:
    """Fields like f32:1,f64:2, padded as in C."""
    fields = [field.partition(":") for field in text.split(",")]
    types = [_known_type(spelling) for spelling, _, _ in fields]
    values = tuple(value_of(field[2], kind) for field, kind in zip(fields, types, strict=True))
    return np.array(values, np.dtype([("", kind) for kind in types], align=True))[()]  # type: ignore[return-value]


def _has_suffix(text: str) -> bool:
    return Path(text).suffix.lower() in (*SUFFIXES, *RAW_SUFFIXES)


def _target(text: str) -> Path:
    if not _has_suffix(text):
        raise ValueError(f"an output's suffix is one of {' '.join((*SUFFIXES, *RAW_SUFFIXES))}")
    if not Path(text).parent.is_dir():
        raise ValueError(f"there is no folder {Path(text).parent}")
    return Path(text)


def _output(text: str, must_be_written: bool) -> Buffer:
    target, spelling, size = text.rsplit(":", 2)
    shape, dtype = tuple(map(int, size.split("x"))), _known_type(spelling)
    if min(shape) < 1:
        raise ValueError("sizes are 1 or more")
    return Buffer(None, _target(target), (*shape, *dtype.shape), dtype.base, must_be_written)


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
    if text == "null":
        return Buffer()
    if not colon and not _has_suffix(text):
        return Value("", text)
    if (dtype := dtype_of(kind)) is not None:
        value_of(rest, dtype)
        return Value(kind, rest)
    if kind == "struct":
        return Struct(Path(rest) if _has_suffix(rest) else _record(rest))
    if kind == "in" and rest:
        return Buffer(Path(rest))
    if kind == "inout" and ":" in rest:
        source, target = rest.rsplit(":", 1)
        return Buffer(Path(source), _target(target))
    if kind in ("out", "zeros") and rest.count(":") >= 2:
        return _output(rest, must_be_written=kind == "out")
    raise ValueError(f"the forms are {FORMS}")


def _pair(text: str, form: str) -> tuple[str, str]:
    name, _, rest = text.partition("=")
    if not (name and rest):
        raise ValueError(f"the form is {form}")
    return name, rest


@_for_argparse
def setting(text: str) -> tuple[str, Path | NDArray[Any]]:
    """Of --set."""
    symbol, rest = _pair(text, "SYMBOL=FILE or SYMBOL=f32:1,2,3")
    spelling, _, listed = rest.partition(":")
    dtype = dtype_of(spelling)
    return symbol, Path(rest) if dtype is None else numbers(listed, dtype)


@_for_argparse
def reading(text: str) -> tuple[str, Buffer]:
    """Of --get."""
    symbol, rest = _pair(text, "SYMBOL=FILE:TYPE")
    target, _, spelling = (f"{rest}:u8" if is_raw(Path(rest)) else rest).rpartition(":")
    if not target:
        raise ValueError("the form is SYMBOL=FILE:TYPE, since a cubin does not record the type")
    return symbol, Buffer(None, _target(target), (), _known_type(spelling))


@_for_argparse
def expectation(text: str) -> tuple[Path, Path]:
    output, wanted = _pair(text, "OUT=FILE")
    return Path(output), Path(wanted)


@_for_argparse
def sweep(text: str) -> tuple[str, list[str]]:
    name, values = _pair(text, "NAME=A,B")
    return name, list(dict.fromkeys(values.split(",")))


def is_raw(path: Path) -> bool:
    return path.suffix.lower() in RAW_SUFFIXES


def load(path: Path) -> NDArray[Any]:
    """A raw file's bytes, a .npy of any type, or an image."""
    if not is_raw(path):
        return read_array(path)
    try:
        return np.fromfile(path, np.uint8)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def as_type(path: Path, content: NDArray[Any], dtype: np.dtype[Any] | None) -> NDArray[Any]:
    """A raw file has whatever type its use needs."""
    if dtype is None or not is_raw(path):
        return content
    if content.size % dtype.itemsize:
        raise InputError(f"{path} has {content.size:,} bytes, which is no whole number of {dtype}")
    return content.view(dtype.base).reshape(-1, *dtype.shape)


def save(path: Path, values: NDArray[Any]) -> None:
    if not is_raw(path):
        write_image(path, values)
        return
    write_atomically(path, values.tobytes())
