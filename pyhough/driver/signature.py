"""A kernel's parameters, declared as in C, and the packing of its arguments."""

import ctypes
import re
import struct
from collections.abc import Sequence
from typing import Any, NamedTuple

from pyhough.driver.array import DeviceArray
from pyhough.errors import InputError

SCALARS = {
    "i8": "b", "u8": "B", "i16": "h", "u16": "H", "i32": "i", "u32": "I", "i64": "q", "u64": "Q",
    "f16": "e", "f32": "f", "f64": "d",
    "int": "i", "unsigned": "I", "unsigned int": "I", "size_t": "Q", "float": "f", "double": "d",
}  # fmt: skip


class Parameter(NamedTuple):
    type: str
    name: str

    @property
    def is_pointer(self) -> bool:
        return "*" in self.type

    @property
    def code(self) -> str:
        """Its `struct` format."""
        return "Q" if self.is_pointer else SCALARS[self.type]

    @property
    def size(self) -> int:
        return struct.calcsize(self.code)


def _parse(declaration: str) -> Parameter:
    if match := re.fullmatch(r"\s*(.*?[\s*])(\w+)\s*", declaration, re.DOTALL):
        kind = match[1].strip()
        parameter = Parameter(kind if "*" in kind else kind.removeprefix("const "), match[2])
        if parameter.is_pointer or parameter.type in SCALARS:
            return parameter
    raise InputError(
        f"cannot read the parameter {declaration.strip()!r}: "
        f"give a pointer or one of {', '.join(SCALARS)}, then a name"
    )


class Signature:
    """For example `Signature("const u8* image, u32 width, float scale")`."""

    def __init__(self, text: str) -> None:
        self.parameters = [_parse(part) for part in text.split(",")] if text.strip() else []
        # Eight bytes for each argument. The standard sizes ("<") are those with range checks.
        slots = (f"{parameter.code}{8 - parameter.size}x" for parameter in self.parameters)
        self._layout = struct.Struct("<" + "".join(slots))
        self.pointers = [i for i, parameter in enumerate(self.parameters) if parameter.is_pointer]
        self._words = ctypes.c_uint64 * len(self.parameters)

    def pack(self, kernel: str, arguments: Sequence[Any]) -> tuple[Any, Any]:
        """The arguments' values, and the `void* params[]` that points to them."""
        values, numbers = self._words(), list(arguments)
        try:
            for i in self.pointers:
                numbers[i] = 0 if numbers[i] is None else numbers[i].pointer
            self._layout.pack_into(values, 0, *numbers)
        except (struct.error, AttributeError, IndexError, OverflowError):
            raise InputError(f"{kernel}: {self._mismatch(arguments)}") from None
        start = ctypes.addressof(values)
        return values, self._words(*range(start, start + 8 * len(values), 8))

    def _mismatch(self, arguments: Sequence[Any]) -> str:
        if len(arguments) == len(self.parameters):
            for parameter, argument in zip(self.parameters, arguments, strict=True):
                if not parameter.is_pointer:
                    try:
                        struct.pack("<" + parameter.code, argument)
                    except (struct.error, OverflowError):
                        return f"{argument!r} does not fit `{parameter.type} {parameter.name}`"
                elif not isinstance(argument, DeviceArray | None):
                    return f"{parameter.name} must be a GPU array, not {type(argument).__name__}"
        return f"takes {len(self.parameters)} arguments, not {len(arguments)}"
