"""Comparing a kernel's outputs with the right ones, within tolerances."""

import math
import runpy
import traceback
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyhough.errors import InputError
from pyhough.runner.contents import Array, widened
from pyhough.runner.trial import Outputs
from pyhough.toolchain.c_types import is_float

_SHOWN = 5
# The short types get about one step of theirs.
_USUAL_RTOL = {
    "float8_e5m2": 0.25, "float8_e4m3fn": 0.125, "bfloat16": 8e-3, "float16": 1e-3,
    "float32": 1e-5, "complex64": 1e-5, "float64": 1e-12, "complex128": 1e-12,
}  # fmt: skip


class Tolerances(NamedTuple):
    rtol: float | None = None
    atol: float | None = None
    is_loose: bool = False
    """Only half of a float's digits must agree."""


@dataclass
class Comparison:
    differences: list[str] = field(default_factory=list)
    """A text for each wrong output, with its first wrong elements."""
    worst_error: float = 0
    """The largest difference between finite values."""
    is_identical: bool = True


def same_bytes(one: Array, other: Array) -> bool:
    flat = [np.ascontiguousarray(each).reshape(-1).view(np.uint8) for each in (one, other)]
    return flat[0].__array_interface__ == flat[1].__array_interface__ or np.array_equal(
        flat[0], flat[1]
    )


def first_index(is_set: NDArray[np.bool_]) -> list[int]:
    return list(map(int, np.unravel_index(is_set.argmax(), is_set.shape)))


def _wrong(found: Array, want: Array, limits: Tolerances, result: Comparison) -> NDArray[np.bool_]:
    if found.dtype.names:
        pairs = zip(found.dtype.names, want.dtype.names or (), strict=True)
        fields = [_wrong(found[mine], want[theirs], limits, result) for mine, theirs in pairs]
        return np.any([wrong.reshape(*found.shape, -1).any(-1) for wrong in fields], 0)
    usual = _USUAL_RTOL.get(found.dtype.name, 0)
    usual = math.sqrt(usual) if limits.is_loose else usual
    found, want = widened(found), widened(want)
    if found.dtype.kind in "VS":
        return found != want
    with np.errstate(all="ignore"):
        exact = want.astype(np.result_type(want, found, float))
        errors = abs(found - exact)
        result.worst_error = float(
            errors.max(initial=result.worst_error, where=np.isfinite(errors))
        )
        if not usual and not (limits.rtol or limits.atol):
            return found != want
        rtol, atol = usual if limits.rtol is None else limits.rtol, limits.atol
        if atol is None:  # A sum that cancels keeps the rounding of its terms.
            sizes = abs(exact[np.isfinite(exact)])
            atol = rtol * np.median(sizes) if sizes.size else 0
        return ~np.isclose(found, exact, rtol, atol, equal_nan=True)


def _layout(values: Array) -> tuple[Any, ...]:
    """Return what two arrays must share to be compared."""
    fields = [_layout(values[name]) for name in values.dtype.names or ()]
    return (
        values.size,
        fields,
        not fields and values.dtype.kind in "VS" and not is_float(values.dtype),
    )


def _difference(found: Array, want: Array, limits: Tolerances, result: Comparison) -> list[str]:
    sides = [[length for length in each.shape if length != 1] for each in (found, want)]
    is_flat = min(map(len, sides)) <= 1
    fits = _layout(found) == _layout(want) and (is_flat or sides[0] == sides[1])
    if fits and found.dtype == want.dtype and same_bytes(found, want):
        return []
    result.is_identical = False
    if not fits:
        return [f"it is {found.shape} {found.dtype}, not {want.shape} {want.dtype}"]
    shape = max(found.shape, want.shape, key=len)
    found, want = found.reshape(shape), want.reshape(shape)
    places = np.flatnonzero(_wrong(found, want, limits, result))
    if not len(places):
        return []
    lines = [f"{len(places):,} of {found.size:,} elements"]
    for place in places[:_SHOWN]:
        index = list(map(int, np.unravel_index(place, shape)))
        lines.append(f"  {index}: {found.flat[place]!s}, not {want.flat[place]!s}")
    return lines


def compare(
    outputs: Outputs, wanted: Outputs, source: str | Mapping[str, str], limits: Tolerances
) -> Comparison:
    """Compare outputs with the wanted ones. `source` names their origin, for all or for each."""
    result = Comparison()
    for name, want in wanted.items():
        if lines := _difference(outputs[name], want, limits, result):
            other = source if isinstance(source, str) else source[name]
            result.differences.append(f"{name} differs from {other}: " + "\n".join(lines))
    return result


def between_runs(
    outputs: Outputs,
    earlier: Outputs,
    name: str,
    limits: Tolerances = Tolerances(),  # noqa: B008
) -> Comparison:
    """Compare two runs of one kernel, in which atomics may have come in another order.

    That changes how a sum is rounded, and which place a counter hands to each thread.
    """
    result = Comparison()
    for output, values in earlier.items():
        lines = _difference(outputs[output], values, limits._replace(is_loose=True), result)
        if lines and not _is_reordered(outputs[output], values):
            result.differences.append(f"{output} differs from {name}: " + "\n".join(lines))
    return result


def _is_reordered(one: Array, other: Array) -> bool:
    return same_bytes(np.sort(widened(one), None), np.sort(widened(other), None))


def from_python(file: Path, name: str, arguments: list[Any]) -> Array:
    """Call a user's function for the right output."""
    if not file.is_file():
        raise InputError(f"{file}: no such file")
    try:
        function = runpy.run_path(str(file)).get(name)
        answer = np.asarray(function(*arguments)) if callable(function) else None
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        line = "".join([f":{frame.lineno}" for frame in frames if frame.filename == str(file)][-1:])
        raise InputError(f"{file}{line}: {name} failed: {type(error).__name__}: {error}") from None
    if answer is None:
        raise InputError(f"{file} has no function {name}")
    if answer.dtype.kind in "OU":
        raise InputError(f"{file}: {name} must return the right output, as an array")
    return answer
