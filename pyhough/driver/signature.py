"""A kernel's parameters, and the packing of its arguments."""

import ctypes
import re
import struct
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, Self

from pyhough.errors import InputError
from pyhough.toolchain.c_types import dtype_of, unqualified
from pyhough.toolchain.names import split_outside_brackets

_POINTER_BYTES = 8


class Parameter:
    """`type` is "" where only the size is known, and `name` is "" where a symbol gave the type."""

    def __init__(self, type: str, name: str, number: int, compiled_size: int = 0) -> None:
        self.type, self.name, self.number = type, name, number
        # A pointer to rows, like float (*) [16], points to floats.
        plain = re.sub(r"\s*\(\*\)(\s*\[\d+\])+$", "*", unqualified(type))
        self.is_pointer = plain.endswith(("*", "&"))
        self.is_read_only = self.is_pointer and bool(re.search(r"\bconst\b", type.split("*")[0]))
        self.element = plain[:-1].strip() if self.is_pointer else plain
        self.dtype = dtype_of(self.element)
        """Of the value, or of what it points to. None for a struct, an enum and void."""
        known_size = compiled_size if self.dtype is None else self.dtype.itemsize
        self.size = _POINTER_BYTES if self.is_pointer else known_size
        self.may_be_pointer = self.dtype is None and self.size == _POINTER_BYTES
        """As one of an extern "C" kernel, or behind a typedef."""
        is_scalar = self.dtype is not None and self.dtype.kind in "iuf"
        self.is_number = is_scalar and not self.is_pointer
        self.points_to = (
            self.dtype.num if self.dtype is not None and is_scalar and self.is_pointer else None
        )
        """NumPy's number for the type, which is the quickest to compare."""

    @property
    def code(self) -> str:
        """Its `struct` format. A bool, vector or struct is packed from bytes."""
        if self.is_pointer or self.may_be_pointer:
            return "Q"
        if self.dtype is None or not self.is_number:
            return f"{self.size}s"
        return {"l": "q", "L": "Q"}.get(self.dtype.char, self.dtype.char)

    def garbles(self, other: "Parameter") -> bool:
        """Whether one of two numbers is a float, and the other an integer."""
        return self.is_number and other.is_number and (self.code in "efd") != (other.code in "efd")

    def __str__(self) -> str:
        declared = f"{self.type} {self.name}".strip()
        return f"argument {self.number}" + (f" (`{declared}`)" if declared else "")


def _type_and_name(declaration: str) -> tuple[str, str]:
    match = re.fullmatch(r"(.*?[\s*&>])(\w+)", declaration, re.DOTALL)
    if match and dtype_of(declaration) is None and unqualified(match[1]):
        return match[1].strip(), match[2]
    if not re.search(r"\w", declaration):
        raise InputError(f"cannot read the parameter {declaration!r}: give a C type, then a name")
    return declaration, ""


class Signature:
    def __init__(self, parameters: Sequence[Parameter]) -> None:
        self.parameters, self.count = parameters, len(parameters)
        self.not_numbers = [(i, each) for i, each in enumerate(parameters) if not each.is_number]
        """`layout` itself checks the others."""
        self.pointers = [i for i, parameter in enumerate(parameters) if parameter.is_pointer]
        # Whole words for each argument. The standard sizes ("<") are those with range checks.
        slots = [-(-parameter.size // 8) * 8 for parameter in parameters]
        codes = (f"{p.code}{slot - p.size}x" for p, slot in zip(parameters, slots, strict=True))
        self.layout = struct.Struct("<" + "".join(codes))
        self._offsets = list(accumulate(slots, initial=0))[:-1]

    @classmethod
    def declared(cls, text: str, compiled_sizes: Sequence[int] = ()) -> Self:
        """From C, as in "const u8* image, u32 width". A struct takes its compiled size."""
        declarations = split_outside_brackets(text, ",") if text.strip() else []
        sizes = [*compiled_sizes, *[0] * len(declarations)]
        return cls(
            [
                Parameter(*_type_and_name(text), i + 1, sizes[i])
                for i, text in enumerate(declarations)
            ]
        )

    def new_buffer(self) -> tuple[Any, Any]:
        """Words for the arguments' values, and the `void* params[]` that points to them."""
        values = (ctypes.c_uint64 * (self.layout.size // 8))()
        start = ctypes.addressof(values)
        return values, (ctypes.c_uint64 * len(self._offsets))(*[start + o for o in self._offsets])

    def misfit(self, kernel: str, values: Sequence[Any]) -> InputError:
        """Why `layout` refused these."""
        if len(values) == self.count:
            for parameter, value in zip(self.parameters, values, strict=True):
                try:
                    struct.pack("<" + parameter.code, value)
                except (struct.error, OverflowError, TypeError):
                    return InputError(f"{kernel}: {value!r} does not fit {parameter}")
        return InputError(f"{kernel}: takes {self.count} arguments, not {len(values)}")
