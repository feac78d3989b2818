"""What buffers and values hold: numbers from text, files and random data. And saving an output."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyhough.errors import InputError
from pyhough.files.atomic import write_atomically
from pyhough.files.reading import read_array
from pyhough.files.writing import write_image
from pyhough.runner.arithmetic import Names, evaluate, lengths
from pyhough.toolchain.c_types import is_float, is_small_float, known_dtype

RAW_SUFFIXES = ".bin", ".raw"
Array = NDArray[Any]


class Random(NamedTuple):
    type: str
    shape: str
    limits: str


def widened(values: Array) -> Array:
    """Give bfloat16 and the 8-bit floats as float32, which NumPy's files and functions know."""
    return values.astype(np.float32) if is_small_float(values.dtype) else values


def converted(values: Array, dtype: np.dtype[Any]) -> Array:
    """Round to a float type, or keep the exact values. Raises ValueError if one does not fit."""
    if values.dtype.kind not in "buif":
        raise ValueError(f"{values.dtype} cannot be converted to {dtype}")
    with np.errstate(all="ignore"):
        result = values.astype(dtype)
        kept = np.isfinite(widened(result)) >= np.isfinite(values)
    if not (fits := kept if is_float(dtype) else result == values).all():
        raise ValueError(f"{values.flat[fits.argmin()]} does not fit {dtype}")
    return result


def numbers(text: str, dtype: np.dtype[Any], names: Names) -> Array:
    """Evaluate a list with commas. Raises ValueError unless each fits."""
    base, names = dtype.base, {"false": "0", "true": "1", **names}
    try:
        found = [evaluate(part, names, is_float(base)) for part in text.split(",")]
        if base.kind in "iu":
            return np.array(found, base)
        return converted(np.array(found, float), base)
    except (ValueError, OverflowError):
        raise ValueError(f"{text} does not fit {base}") from None


def value_of(text: str, dtype: np.dtype[Any], names: Names) -> Any:
    """Return a NumPy scalar, or an array for a vector."""
    found = numbers(text, dtype, names)
    if found.nbytes != dtype.itemsize:
        raise ValueError(f"the type takes {dtype.itemsize // found.itemsize} values")
    return found.reshape(dtype.shape)[()]


def shape_of(text: str, dtype: np.dtype[Any], names: Names) -> tuple[int, ...]:
    try:
        if min(found := lengths(text, names)) >= 1:
            return *found, *dtype.shape
    except ValueError:
        pass
    raise ValueError(f"{text!r} is no shape like 480x640, with sizes of 1 or more")


def random(word: Random, names: Names, seed: list[int]) -> Array:
    """Draw evenly from LOW up to, and without, HIGH."""
    dtype, rng = known_dtype(word.type), np.random.default_rng(seed)
    base, shape = dtype.base, shape_of(word.shape, dtype, names)
    limits = word.limits or ("0,1" if is_float(base) else "0,2" if base.kind == "b" else "0,100")
    try:
        low, high = (evaluate(part, names, is_float(base)) for part in limits.split(","))
        if not is_float(base):
            return rng.integers(low, high, shape, base)
        values = rng.random(shape, np.float64 if base.itemsize == 8 else np.float32)
        if low < high:
            return converted(values * (high - low) + low, base)
    except ValueError:
        pass
    raise ValueError(f"{limits} is no range LOW,HIGH of {base}")


def is_raw(path: Path) -> bool:
    return path.suffix.lower() in RAW_SUFFIXES


def load(path: Path) -> Array:
    """Read a raw file's bytes, a .npy of any type, or an image."""
    if not is_raw(path):
        return read_array(path)
    try:
        return np.fromfile(path, np.uint8)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def as_type(path: Path, content: Array, dtype: np.dtype[Any] | None) -> Array:
    """Give a raw file's bytes the type that their use needs."""
    if dtype is None or not is_raw(path):
        return content
    if content.size % dtype.itemsize:
        raise InputError(f"{path} has {content.size:,} bytes, which is no whole number of {dtype}")
    return content.view(dtype.base).reshape(-1, *dtype.shape)


def save(path: Path, values: Array) -> None:
    if is_raw(path):
        write_atomically(path, values.tobytes())
    else:
        write_image(path, widened(values))
