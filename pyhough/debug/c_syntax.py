"""Values, names and launches as C writes them."""

import math
import os
import re
import struct
from collections.abc import Callable
from typing import Any

from pyhough.arrays.array import DeviceArray
from pyhough.driver.launch import Launch
from pyhough.driver.parameters import POINTER

_FLOATS = {"f": "float", "d": "double"}


def string(text: str | bytes) -> str:
    """A literal that stays text, whatever it holds."""
    plain = set(range(32, 127)) - set(b'"\\?')
    return '"' + "".join(chr(b) if b in plain else f"\\{b:03o}" for b in os.fsencode(text)) + '"'


def identifier(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9_]", "_", text)


def offset_from(name: str, offset: int) -> str:
    return f"{name} + {offset}" if offset else name


def _literal(code: str, value: Any) -> tuple[str, str]:
    """Return a number's C type and its text, given its code in the `struct` module."""
    packed = struct.pack("<" + code, value)
    if code == "e":  # C has no portable half, so these are its bits.
        return "u16", f"0x{packed[::-1].hex()}"
    if code in _FLOATS:
        special = "NAN" if math.isnan(value) else "INFINITY" if value > 0 else "-INFINITY"
        return _FLOATS[code], repr(float(value)) if math.isfinite(value) else special
    value = int(value)
    text = "INT64_MIN" if value == -(2**63) else f"{value}u" if value >= 2**63 else str(value)
    return f"{'u' if code.isupper() else 'i'}{8 * len(packed)}", text


def _record(value: Any) -> tuple[str, str]:
    """Do the same for one of our own structs, which may hold others."""
    if value.dtype.names is None:
        return _literal({"l": "q", "L": "Q"}.get(value.dtype.char, value.dtype.char), value)
    fields = {name: _record(value[name]) for name in value.dtype.names}
    members = " ".join(f"{kind} {name};" for name, (kind, _) in fields.items())
    values = ", ".join(f".{name} = {text}" for name, (_, text) in fields.items())
    return f"struct {{ {members} }}", f"{{{values}}}"


def _by_value(code: str, value: Any) -> str:
    if isinstance(value, bytes):
        return f"(u8[]){{{', '.join(map(str, value))}}}"
    if code.endswith("s"):
        return "&({}){}".format(*_record(value))
    return "&({}){{{}}}".format(*_literal(code, value))


def launch_shape(launch: Launch) -> str:
    grid, block = (", ".join(map(str, sizes)) for sizes in (launch.grid, launch.block))
    return f"/*grid*/ {grid}, /*block*/ {block}, /*shared*/ {launch.shared}"


def launch_arguments(launch: Launch, address: Callable[[DeviceArray], str]) -> list[str]:
    """The elements of the `void* params[]`, each with its parameter's name."""
    elements, parameters = [], launch.kernel.parameters
    for name, code, value in zip(parameters.names, parameters.codes, launch.arguments, strict=True):
        if code == POINTER or isinstance(value, DeviceArray):
            where = address(value) if isinstance(value, DeviceArray) else str(value or 0)
            element = f"&{where}" if where.isidentifier() else f"&(CUdeviceptr){{{where}}}"
        else:
            element = _by_value(code, value)
        elements.append(f"/*{identifier(name)}*/ {element}")
    return elements
