"""Values, names and launches as C writes them."""

import math
import os
import re
import struct
from collections.abc import Callable
from typing import Any, Self

from pyhough.arrays.array import DeviceArray
from pyhough.driver.launch import PORTABLE_CLUSTER, Launch, LaunchShape
from pyhough.driver.parameters import POINTER

_FLOATS = {"f": "float", "d": "double"}


class WithHandles(bytes):
    """An argument that holds addresses or textures. `handles` has their owners, by offset."""

    handles: dict[int, Any]

    def __new__(cls, content: bytes, handles: dict[int, Any]) -> Self:
        self = super().__new__(cls, content)
        self.handles = handles
        return self

    def __index__(self) -> int:
        """Return the bytes as an integer, which is how an argument of 8 bytes may be packed."""
        return int.from_bytes(self, "little")


def string(text: str | bytes) -> str:
    """Return a C literal that stays text, whatever it holds."""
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
    """Return the C type and the text of one of our own structs, which may hold others."""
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


def _with_handles(value: WithHandles, address: Callable[[DeviceArray], str]) -> str:
    words = [f"{word:#x}" for (word,) in struct.iter_unpack("<Q", value)]
    for offset, owner in value.handles.items():
        words[offset // 8] = (
            address(owner) if isinstance(owner, DeviceArray) else owner.in_c(address)
        )
    return f"(u64[]){{{', '.join(words)}}}"


def launch_shape(shape: LaunchShape) -> str:
    grid, block, cluster = (
        ", ".join(map(str, sizes))
        for sizes in (shape.grid, shape.block, shape.cluster or (0, 0, 0))
    )
    text = f"/*grid*/ {grid}, /*block*/ {block}, /*shared*/ {shape.shared}"
    if shape.cooperative or shape.cluster:
        text += f", /*cooperative*/ {int(shape.cooperative)}, /*cluster*/ {cluster}"
    return text


def launch_statements(kernel: str, shape: LaunchShape, params: str) -> list[str]:
    """Return a launch for replay.c, after the attributes that it needs."""
    attributes = {
        "MAX_DYNAMIC_SHARED_SIZE_BYTES": shape.shared,
        "NON_PORTABLE_CLUSTER_SIZE_ALLOWED": int(math.prod(shape.cluster or ()) > PORTABLE_CLUSTER),
    }
    calls = [
        f"cuFuncSetAttribute({kernel}, CU_FUNC_ATTRIBUTE_{name}, {value})"
        for name, value in attributes.items()
        if value
    ]
    if shape.cooperative or shape.cluster:
        calls.append(f"launch_with({kernel}, {launch_shape(shape)}, {params})")
    else:
        calls.append(f"cuLaunchKernel({kernel}, {launch_shape(shape)}, NULL, {params}, NULL)")
    return [f"CHECK({each});" for each in calls]


def launch_arguments(launch: Launch, address: Callable[[DeviceArray], str]) -> list[str]:
    """Return the elements of the `void* params[]`, each with its parameter's name."""
    elements, parameters = [], launch.kernel.parameters
    for name, code, value in zip(parameters.names, parameters.codes, launch.arguments, strict=True):
        if isinstance(value, WithHandles) and value.handles:
            element = _with_handles(value, address)
        elif code == POINTER or isinstance(value, DeviceArray):
            where = address(value) if isinstance(value, DeviceArray) else str(value or 0)
            element = f"&{where}" if where.isidentifier() else f"&(CUdeviceptr){{{where}}}"
        else:
            element = _by_value(code, value)
        elements.append(f"/*{identifier(name)}*/ {element}")
    return elements
