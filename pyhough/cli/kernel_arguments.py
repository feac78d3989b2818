"""The ARG words of `pyhough run`."""

import struct
from argparse import ArgumentTypeError
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pyhough.driver.signature import SCALARS
from pyhough.files.images import SUFFIXES

TYPES = {name: np.dtype(code) for name, code in SCALARS.items() if name[1].isdigit()}
FORMS = "f32:2.0, u32:1000, in:x.npy, inout:y.npy:result.npy, out:z.npy:f32:480x640"


class Scalar(NamedTuple):
    type: str
    value: float


class Buffer(NamedTuple):
    source: Path | None
    target: Path | None
    shape: tuple[int, ...] = ()
    dtype: Any = None


def _target(text: str) -> Path:
    path = Path(text)
    if path.suffix.lower() not in SUFFIXES:
        raise ValueError(f"an output's suffix is one of {' '.join(SUFFIXES)}")
    if not path.parent.is_dir():
        raise ValueError(f"there is no folder {path.parent}")
    return path


def _parse(kind: str, rest: str) -> Scalar | Buffer:
    if kind in TYPES:
        value = float(rest) if kind[0] == "f" else int(rest, 16 if "x" in rest.lower() else 10)
        struct.pack("<" + SCALARS[kind], value)
        return Scalar(kind, value)
    if kind == "in" and rest:
        return Buffer(Path(rest), None)
    if kind == "inout" and ":" in rest:
        source, target = rest.rsplit(":", 1)
        return Buffer(Path(source), _target(target))
    if kind == "out" and rest.count(":") >= 2:
        target, element, size = rest.rsplit(":", 2)
        shape = tuple(map(int, size.split("x")))
        if element not in TYPES or min(shape) < 1:
            raise ValueError(f"give one of {', '.join(TYPES)}, then sizes of 1 or more")
        return Buffer(None, _target(target), shape, TYPES[element])
    raise ValueError(f"the forms are {FORMS}")


def parse(text: str) -> Scalar | Buffer:
    try:
        return _parse(*text.partition(":")[::2])
    except (ValueError, OverflowError, struct.error) as error:
        raise ArgumentTypeError(f"{text!r}: {error}") from None
