"""Values, names and launches as C writes them."""

import math
import os
import re
import struct
from collections.abc import Callable
from typing import Any

from pyhough.driver.array import DeviceArray
from pyhough.driver.kernel import Launch
from pyhough.driver.signature import Parameter

_FLOATS = {"f": "float", "d": "double"}


def string(text: str | bytes) -> str:
    """A literal that stays text, whatever it holds."""
    plain = set(range(32, 127)) - set(b'"\\?')
    return '"' + "".join(chr(b) if b in plain else f"\\{b:03o}" for b in os.fsencode(text)) + '"'


def identifier(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9_]", "_", text)


def offset_from(name: str, offset: int) -> str:
    return f"{name} + {offset}" if offset else name


def _scalar(parameter: Parameter, value: Any) -> str:
    if isinstance(value, bytes):
        return f"(u8[]){{{', '.join(map(str, value))}}}"
    code, packed = parameter.code, struct.pack("<" + parameter.code, value)
    if code == "e":  # C has no portable half, so these are its bits
        return f"&(u16){{0x{packed[::-1].hex()}}}"
    if code in _FLOATS:
        special = "NAN" if math.isnan(value) else "INFINITY" if value > 0 else "-INFINITY"
        return f"&({_FLOATS[code]}){{{repr(float(value)) if math.isfinite(value) else special}}}"
    kind = f"{'u' if code.isupper() else 'i'}{8 * parameter.size}"
    value = int(value)
    literal = "INT64_MIN" if value == -(2**63) else f"{value}u" if value >= 2**63 else str(value)
    return f"&({kind}){{{literal}}}"


def launch_shape(launch: Launch) -> str:
    grid, block = (", ".join(map(str, sizes)) for sizes in (launch.grid, launch.block))
    return f"/*grid*/ {grid}, /*block*/ {block}, /*shared*/ {launch.shared}"


def launch_arguments(launch: Launch, address: Callable[[DeviceArray], str]) -> list[str]:
    """The elements of the `void* params[]`, each with its parameter's name."""
    elements = []
    for parameter, value in zip(launch.kernel.signature.parameters, launch.arguments, strict=True):
        if parameter.is_pointer or isinstance(value, DeviceArray):
            where = address(value) if isinstance(value, DeviceArray) else str(value or 0)
            element = f"&{where}" if where.isidentifier() else f"&(CUdeviceptr){{{where}}}"
        else:
            element = _scalar(parameter, value)
        elements.append(f"/*{identifier(parameter.name) or parameter.number}*/ {element}")
    return elements
