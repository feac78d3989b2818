"""Checking what a user passes to a kernel against its parameters."""

import ctypes
import operator
import warnings
from typing import Any

import numpy as np

from pyhough.driver.array import DeviceArray, is_foreign
from pyhough.driver.interop import is_on_gpu
from pyhough.driver.signature import Parameter
from pyhough.errors import InputError, Notice
from pyhough.toolchain.c_types import alignment_of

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
    if parameter.element == "char":  # whose sign is the platform's choice
        return found.itemsize == 1
    if not wanted.shape:
        return found == wanted
    if found.names:
        return found.itemsize == wanted.itemsize
    numbers = np.dtype(f"f{found.itemsize // 2}") if found.kind == "c" else found
    return numbers == wanted.base and array.nbytes % wanted.itemsize == 0


def _is_reinterpreted(found: np.dtype, wanted: np.dtype) -> bool:
    """Whether this looks like a cast: bytes on either side, or only another sign."""
    same_width = found.itemsize == wanted.itemsize and {found.kind, wanted.kind} <= set("biu")
    return same_width or found.kind == "V" or np.dtype(np.uint8) in (found, wanted)


def _is_pitched(array: DeviceArray) -> bool:
    return array.ndim > 1 and array.strides[-1] == array.dtype.itemsize


def _complain(problem: str, is_tolerated: bool) -> None:
    if not is_tolerated:
        raise InputError(f"{problem}; {_ON_PURPOSE}")
    warnings.warn(f"{problem}; if that is meant, wrap it in pyhough.RawPointer", Notice, 5)


def checked_pointer(
    kernel: str, parameter: Parameter, value: Any, lenient: bool
) -> DeviceArray | int:
    """An array, or an address. With `lenient`, what C code does on purpose is only a Notice."""
    if type(value) is not DeviceArray:
        if value is None:
            return 0
        if isinstance(value, RawPointer):
            return value.target
        if not is_on_gpu(value):
            kind = type(value).__name__
            raise InputError(f"{kernel}: {parameter} must be a GPU array or None, not {kind}")
        value = DeviceArray.argument(value, parameter.name or "argument")
    wanted = parameter.dtype
    if wanted is not None and value.dtype != wanted:
        if not _holds(value, parameter):
            problem = f"{kernel}: {parameter} gets an array of {value.size:,} {value.dtype}"
            _complain(problem, lenient and _is_reinterpreted(value.dtype, wanted.base))
        if value.pointer % alignment_of(wanted):
            raise InputError(
                f"{kernel}: {parameter} must be aligned to {alignment_of(wanted)} bytes"
            )
    if not value.contiguous and value.size:
        problem = f"{kernel}: {parameter} gets a view that is not contiguous"
        _complain(problem, lenient and _is_pitched(value))
    return value


def _vector_bytes(dtype: np.dtype, value: Any) -> bytes | None:
    numbers = np.asarray([value.real, value.imag] if isinstance(value, complex) else value)
    if numbers.shape != dtype.shape or numbers.dtype.kind not in "biuf":
        return None
    with np.errstate(all="ignore"):
        converted = numbers.astype(dtype.base)
    is_kept = np.isfinite(converted) == np.isfinite(numbers)
    return (
        converted.tobytes()
        if np.all(is_kept if dtype.base.kind == "f" else converted == numbers)
        else None
    )


def _record_bytes(value: Any) -> bytes | None:
    if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
        return value.astype(value.dtype.newbyteorder("="), copy=False).tobytes()
    return bytes(value) if isinstance(value, bytes | bytearray | ctypes.Structure) else None


def checked_bytes(kernel: str, parameter: Parameter, value: Any) -> bytes:
    """A bool, vector or struct that goes by value."""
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
