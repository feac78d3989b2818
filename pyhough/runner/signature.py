"""The C types of a kernel's parameters."""

import re
import struct
from collections.abc import Sequence
from typing import Any

from pyhough.driver.parameters import POINTER, Parameters
from pyhough.errors import InputError
from pyhough.toolchain.c_types import dtype_of, is_small_float, unqualified
from pyhough.toolchain.names import split_outside_brackets

POINTER_BYTES = 8


class Parameter:
    """One parameter of a kernel.

    `type` is "" where only the size is known, and `name` is "" where a symbol gave the type.
    """

    def __init__(self, type: str, name: str, number: int, compiled_size: int = 0) -> None:
        self.type, self.name, self.number = type, name, number
        # A pointer to rows, like float (*) [16], points to floats.
        plain = re.sub(r"\s*\(\*\)(\s*\[\d+\])+$", "*", unqualified(type))
        self.is_pointer = plain.endswith(("*", "&"))
        self.is_read_only = self.is_pointer and bool(re.search(r"\bconst\b", type.split("*")[0]))
        self.element = plain[:-1].strip() if self.is_pointer else plain
        self.dtype = dtype_of(self.element)
        """The type of the value or of what it points to, or None for a struct, enum or void."""
        known_size = compiled_size if self.dtype is None else self.dtype.itemsize
        self.size = POINTER_BYTES if self.is_pointer else known_size
        self.may_be_pointer = self.dtype is None and self.size == POINTER_BYTES
        """It has 8 bytes of unknown type, as in an extern "C" kernel or behind a typedef."""
        is_scalar = self.dtype is not None and self.dtype.kind in "iuf"
        is_scalar = is_scalar and not is_small_float(self.dtype)  # `struct` cannot pack those.
        self.is_number = is_scalar and not self.is_pointer
        self.points_to = (
            self.dtype.num if self.dtype is not None and is_scalar and self.is_pointer else None
        )
        """NumPy's number for the type, which is the quickest to compare."""

    @property
    def code(self) -> str:
        """Its `struct` format. A bool, vector or struct is packed from bytes."""
        if self.is_pointer:
            return POINTER
        if self.may_be_pointer:
            return "Q"
        if self.dtype is None or not self.is_number:
            return f"{self.size}s"
        return {"l": "q", "L": "Q"}.get(self.dtype.char, self.dtype.char)

    def garbles(self, other: "Parameter") -> bool:
        """Say whether one of two numbers is a float, and the other an integer."""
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


def compiled_signature(types: Sequence[str] | None, sizes: Sequence[int]) -> list[Parameter]:
    """Describe the parameters by the types in a mangled name, or else by their sizes alone."""
    if types is None or len(types) != len(sizes):
        types = [""] * len(sizes)
    signature = []
    for number, (kind, size) in enumerate(zip(types, sizes, strict=True), 1):
        parameter = Parameter(kind, "", number, size)
        is_namesake = parameter.size != size  # It is a struct with the name of a type that we know.
        signature.append(Parameter("", kind, number, size) if is_namesake else parameter)
    return signature


def declared_signature(kernel: str, text: str, compiled: Sequence[Parameter]) -> list[Parameter]:
    """Parse C, as in "const u8* image, u32 width", and check it against the compiled kernel."""
    declarations = split_outside_brackets(text, ",") if text.strip() else []
    types_and_names = list(map(_type_and_name, declarations))
    if len(declarations) != len(compiled):
        sizes = [each.size for each in compiled]
        raise InputError(
            f"{kernel} takes {len(sizes)} arguments, of {sizes} bytes, not {len(declarations)}"
        )
    signature = []
    for (kind, name), built in zip(types_and_names, compiled, strict=True):
        given = Parameter(kind, name, built.number, built.size)
        which, declared = f"argument {built.number} of {kernel}", f"`{kind} {name}`"
        if built.size != given.size:
            raise InputError(f"{which} has {built.size} bytes, and {declared} has {given.size}")
        if given.garbles(built):
            raise InputError(f"{which} is `{built.type}`, not {declared}")
        signature.append(given)
    return signature


def misfit(kernel: str, signature: Sequence[Parameter], values: Sequence[Any]) -> InputError:
    """Say why these values cannot be packed."""
    if len(values) == len(signature):
        for parameter, value in zip(signature, values, strict=True):
            try:
                Parameters([""], [parameter.code]).layout.pack(value)
            except (struct.error, OverflowError, TypeError):
                return InputError(f"{kernel}: {value!r} does not fit {parameter}")
    return InputError(f"{kernel}: takes {len(signature)} arguments, not {len(values)}")
