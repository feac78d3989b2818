"""C++ names: demangling a symbol, and finding the one that a user means."""

import ctypes
import re
import sys
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import Any, NamedTuple

from pyhough.errors import InputError
from pyhough.toolchain.c_types import dtype_of

_MOST_LISTED = 20


class NameNotFoundError(InputError):
    """A module has no kernel or variable of that name."""


class Name(NamedTuple):
    symbol: str
    name: str
    """The name with its namespaces and template arguments, such as demo::scale<float>."""
    types: tuple[str, ...] | None
    """The parameters' types. A variable has None, and so has an extern "C" kernel."""

    @property
    def declaration(self) -> str:
        return self.name if self.types is None else f"{self.name}({', '.join(self.types)})"


@cache
def _runtime() -> Any:
    runtime = ctypes.CDLL("libc++abi.dylib" if sys.platform == "darwin" else "libstdc++.so.6")
    runtime.__cxa_demangle.restype = ctypes.c_void_p
    return runtime


def _demangled(symbol: str) -> str:
    if not symbol.startswith("_Z") or sys.platform == "win32":
        return symbol
    text = ctypes.c_void_p(_runtime().__cxa_demangle(symbol.encode(), None, None, None))
    try:
        return ctypes.string_at(text).decode() if text else symbol
    finally:
        _runtime().free(text)


def split_outside_brackets(text: str, separator: str) -> list[str]:
    """Split from the right, since a return type may hold a comparison that looks like a bracket."""
    parts, end, round_depth, angle_depth = [], len(text), 0, 0
    for at in reversed(range(len(text))):
        round_depth += (text[at] in ")]") - (text[at] in "([")
        if round_depth == 0 and text[at] in "<>" and text[at - 1 : at + 2] not in (")<(", ")>("):
            angle_depth += 1 if text[at] == ">" else -1
        if text[at] == separator and round_depth == angle_depth == 0:
            parts.append(text[at + 1 : end].strip())
            end = at
    return [text[:end].strip(), *reversed(parts)]


@lru_cache(maxsize=4096)
def demangle(symbol: str) -> Name:
    text = _demangled(symbol)
    if not text.endswith(")"):
        return Name(symbol, text, None)
    start, depth = len(text) - 1, 1
    while depth:
        start -= 1
        depth += (text[start] == ")") - (text[start] == "(")
    inside = text[start + 1 : -1]
    types = tuple(split_outside_brackets(inside, ",")) if inside else ()
    return Name(symbol, split_outside_brackets(text[:start], " ")[-1], types)


def mangled_variable(name: str) -> str:
    """Return a variable's symbol, which is mangled only inside a namespace."""
    parts = name.split("::")
    return "_ZN" + "".join(f"{len(part)}{part}" for part in parts) + "E" if parts[1:] else name


def _as_written(text: str) -> str:
    return "".join(text.split())


def _in_any_spelling(text: str) -> str:
    """Respell a name, so that f<uint32_t, 256> equals f<unsigned int, 256u>."""

    def plain(words: re.Match[str]) -> str:
        dtype = dtype_of(words[0])
        return re.sub(r"^\s*(\d+)[uUlL]+", r"\1", words[0]) if dtype is None else str(dtype)

    return _as_written(re.sub(r"[\w: ]+", plain, text))


def _matching(wanted: str, names: list[Name], spell: Callable[[str], str]) -> list[Name]:
    """Find the matches. A name may leave out parameters, template arguments and namespaces."""
    wanted, whole, partial = spell(wanted), [], []
    for name in names:
        forms = [spell(form) for form in (name.declaration, name.name, name.name.split("<")[0])]
        if wanted in forms:
            whole.append(name)
        elif any(form.endswith("::" + wanted) for form in forms):
            partial.append(name)
    return whole or partial


def _listed(names: list[Name], *, with_types: bool) -> str:
    shown = sorted(name.declaration if with_types else name.name for name in names)
    more = f", and {len(shown) - _MOST_LISTED} more" if len(shown) > _MOST_LISTED else ""
    return ", ".join(shown[:_MOST_LISTED]) + more or "none"


def find(wanted: str, symbols: Iterable[str], kind: str, file: object) -> Name:
    """Return the one kernel or variable (`kind`) of a file that goes by this name."""
    names = [demangle(symbol) for symbol in symbols]
    found = [name for name in names if name.symbol == wanted]
    for spell in (_as_written, _in_any_spelling):
        found = found or _matching(wanted, names, spell)
    if not found:
        listed = _listed(names, with_types=False)
        raise NameNotFoundError(f"{file} has no {kind} {wanted!r}; it has {listed}")
    if len(found) > 1:
        overloaded = len({name.name for name in found}) < len(found)
        raise InputError(
            f"{file} has {len(found)} {kind}s called {wanted!r}; "
            f"name one of {_listed(found, with_types=overloaded)}"
        )
    return found[0]
