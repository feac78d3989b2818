"""Comparing a kernel's outputs with the right ones, within tolerances."""

from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough.runner import words

Outputs = Mapping[Path, NDArray[Any]]
_SHOWN = 5
_USUAL_RTOL = {2: 1e-3, 4: 1e-5, 8: 1e-12}  # by a float's bytes


def _wrong(found: NDArray[Any], want: NDArray[Any], options: Namespace) -> NDArray[np.bool_]:
    if found.dtype.names:
        pairs = zip(found.dtype.names, want.dtype.names or (), strict=True)
        fields = (_wrong(found[mine], want[theirs], options) for mine, theirs in pairs)
        return np.any([wrong.reshape(*found.shape, -1).any(-1) for wrong in fields], 0)
    is_float = found.dtype.kind in "fc"
    if not is_float and not (options.rtol or options.atol):
        return found != want
    rtol, atol = options.rtol, options.atol
    if rtol is None:
        rtol = _USUAL_RTOL[found.real.itemsize] if is_float else 0
    exact = want.astype(np.result_type(want, found, float))
    if atol is None:  # a sum that cancels keeps the rounding of its terms
        sizes = abs(exact[np.isfinite(exact)])
        atol = rtol * np.median(sizes) if sizes.size else 0
    return ~np.isclose(found, exact, rtol, atol, equal_nan=True)


def _layout(values: NDArray[Any]) -> tuple[Any, ...]:
    """What two arrays must share to be compared."""
    fields = [_layout(values[name]) for name in values.dtype.names or ()]
    return values.size, fields, not fields and values.dtype.kind in "VS"


def _difference(found: NDArray[Any], want: NDArray[Any], options: Namespace) -> list[str]:
    sides = [[length for length in each.shape if length != 1] for each in (found, want)]
    is_flat = min(map(len, sides)) <= 1
    if _layout(found) != _layout(want) or not (is_flat or sides[0] == sides[1]):
        return [f"it is {found.shape} {found.dtype}, not {want.shape} {want.dtype}"]
    shape = max(found.shape, want.shape, key=len)
    found, want = found.reshape(shape), want.reshape(shape)
    places = np.flatnonzero(_wrong(found, want, options))
    if not len(places):
        return []
    lines = [f"{len(places):,} of {found.size:,} elements"]
    for place in places[:_SHOWN]:
        index = list(map(int, np.unravel_index(place, shape)))
        lines.append(f"  {index}: {found.flat[place]!s}, not {want.flat[place]!s}")
    return lines


def differences(
    outputs: Outputs, wanted: Outputs, sources: Mapping[Path, object], options: Namespace
) -> list[str]:
    """For each wrong output, its first differences. `sources` name the right ones."""
    found = []
    for path, want in wanted.items():
        if lines := _difference(outputs[path], want, options):
            found.append(f"{path} differs from {sources[path]}: " + "\n".join(lines))
    return found


def against_files(outputs: Outputs, files: Outputs, options: Namespace) -> list[str]:
    """By --expect."""
    sources = dict(options.expect)
    wanted = {
        output: words.as_type(file, files[file], outputs[output].dtype)
        for output, file in sources.items()
    }
    return differences(outputs, wanted, sources, options)


def against_run(outputs: Outputs, other: Outputs, name: str, options: Namespace) -> list[str]:
    return differences(outputs, other, dict.fromkeys(other, name), options)
