"""Checking what a user passes to a kernel against its parameters."""

import ctypes
import operator
import sys
from typing import Any

import numpy as np

from pyhough.arrays.array import DeviceArray, is_foreign
from pyhough.arrays.interop import is_on_gpu
from pyhough.errors import InputError
from pyhough.runner.signature import Parameter
from pyhough.toolchain.c_types import alignment_of, dtype_of, is_float, is_small_float

_ON_PURPOSE = "to pass it as it is, wrap it in pyhough.RawPointer"


class RawPointer:
    """A kernel's argument that is passed with no check of its type or layout.

    `target` is a GPU array of any library, whose first element it points to, or an address.
    """

    def __init__(self, target: Any) -> None:
        if isinstance(target, DeviceArray) or is_foreign(target):
            self.target: DeviceArray | int = DeviceArray.view(target, name="raw")
            return
        try:
            self.target = operator.index(target)
        except TypeError:
            kind = type(target).__name__
            raise InputError(f"a RawPointer takes a GPU array or an address, not {kind}") from None


def is_address(value: Any) -> bool:
    return value is None or isinstance(value, DeviceArray | RawPointer) or is_foreign(value)


def _holds(array: DeviceArray, parameter: Parameter) -> bool:
    wanted, found = parameter.dtype, array.dtype
    if wanted is None:
        return True
    if parameter.element == "char":  # Its sign is the platform's choice.
        return found.itemsize == 1
    if is_small_float(wanted.base) and found == f"u{wanted.base.itemsize}":  # It holds their bits.
        return True
    if not wanted.shape:
        return found == wanted
    if found.names:
        return found.itemsize == wanted.itemsize
    numbers = np.dtype(f"f{found.itemsize // 2}") if found.kind == "c" else found
    return numbers == wanted.base and array.nbytes % wanted.itemsize == 0


def _viewed(value: Any, name: str) -> DeviceArray:
    """View a GPU array. No protocol names every short float, so those travel as integers."""
    library, _, spelling = str(getattr(value, "dtype", "")).rpartition(".")
    dtype = dtype_of(spelling) if spelling.startswith(("bfloat", "float8")) else None
    if dtype is None:
        return DeviceArray.argument(value, name)
    integers = f"int{8 * dtype.itemsize}"
    bits = value.view(getattr(sys.modules["torch"], integers) if library == "torch" else integers)
    array = DeviceArray.argument(bits, name)
    return array.restrided(array.pointer, array.shape, array.strides, dtype)


def checked_pointer(kernel: str, parameter: Parameter, value: Any) -> DeviceArray | int:
    """Return an array, or an address."""
    if type(value) is not DeviceArray:
        if value is None:
            return 0
        if isinstance(value, RawPointer):
            return value.target
        if not is_on_gpu(value):
            kind = type(value).__name__
            raise InputError(f"{kernel}: {parameter} must be a GPU array or None, not {kind}")
        value = _viewed(value, parameter.name or "argument")
    wanted = parameter.dtype
    if wanted is not None and value.dtype != wanted:
        if not _holds(value, parameter):
            problem = f"{kernel}: {parameter} gets an array of {value.size:,} {value.dtype}"
            raise InputError(f"{problem}; {_ON_PURPOSE}")
        if value.pointer % alignment_of(wanted):
            raise InputError(
                f"{kernel}: {parameter} must be aligned to {alignment_of(wanted)} bytes"
            )
    if not value.contiguous and value.size:
        problem = f"{kernel}: {parameter} gets a view that is not contiguous"
        raise InputError(f"{problem}; {_ON_PURPOSE}")
    return value


def _vector_bytes(dtype: np.dtype, value: Any) -> bytes | None:
    numbers = np.asarray([value.real, value.imag] if isinstance(value, complex) else value)
    numbers = numbers.astype(np.float32) if is_small_float(numbers.dtype) else numbers
    if numbers.shape != dtype.shape or numbers.dtype.kind not in "biuf":
        return None
    with np.errstate(all="ignore"):
        converted = numbers.astype(dtype.base)
    is_kept = np.isfinite(converted) == np.isfinite(numbers)
    return (
        converted.tobytes()
        if np.all(is_kept if is_float(dtype.base) else converted == numbers)
        else None
    )


def _record_bytes(value: Any) -> bytes | None:
    if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
        return value.astype(value.dtype.newbyteorder("="), copy=False).tobytes()
    if isinstance(value, bytes):
        return value
    return bytes(value) if isinstance(value, bytearray | ctypes.Structure) else None


def checked_bytes(kernel: str, parameter: Parameter, value: Any) -> bytes:
    """Return the bytes of a bool, vector or struct that goes by value."""
    dtype = parameter.dtype
    is_record = isinstance(value, bytes | np.void) or (
        isinstance(value, np.ndarray) and bool(value.dtype.names)
    )
    if dtype is None or is_record:
        content = _record_bytes(value)
    else:
        content = None if isinstance(value, DeviceArray) else _vector_bytes(dtype, value)
    if content is None and dtype is None:
        raise InputError(
            f"{kernel}: {parameter} has {parameter.size} bytes, of a type that pyhough cannot see: "
            f"pass a NumPy scalar or record, or declare a signature; not {value!r}"
        )
    if content is None:
        raise InputError(f"{kernel}: {value!r} does not fit {parameter}")
    if len(content) != parameter.size:
        advice = "; a record needs align=True to be padded as in C" if is_record else ""
        raise InputError(
            f"{kernel}: {parameter} has {parameter.size} bytes, "
            f"and its value has {len(content)}{advice}"
        )
    return content
