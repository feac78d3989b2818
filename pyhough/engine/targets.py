"""Checks of `out=`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pyhough.arrays.array import DeviceArray, is_foreign
from pyhough.engine.request import Output
from pyhough.errors import InputError
from pyhough.pictures.arguments import Array

_OVERLAP_EFFORT = 100_000


def overlap(first: Array, second: Array) -> bool:
    """Say whether two arrays share a byte. They may interleave without that."""
    if isinstance(first, DeviceArray) and isinstance(second, DeviceArray):
        if first.slab and second.slab and first.slab is not second.slab:
            return False
        (low, high), (other_low, other_high) = first.extent, second.extent
        if high <= other_low or other_high <= low:
            return False
        first, second = first.outline(), second.outline()
    elif isinstance(first, DeviceArray) or isinstance(second, DeviceArray):
        return False
    try:
        return np.shares_memory(first, second, _OVERLAP_EFFORT)  # type: ignore[arg-type]
    except np.exceptions.TooHardError:
        return True


def _checked_target(target: Any, output: Output) -> Array:
    name, shape, dtype = output
    if type(target) is not DeviceArray and not isinstance(target, np.ndarray):
        if not is_foreign(target):
            raise InputError(f"out must be a NumPy or GPU array, not {type(target).__name__}")
        target = DeviceArray.argument(target, "out")
    if target.shape != shape or target.dtype != dtype:
        raise InputError(
            f"out must be {shape} {dtype} for {name}, not {target.shape} {target.dtype}"
        )
    may_repeat = 0 in target.strides and 0 not in shape  # An empty array has strides of 0.
    if may_repeat and any(n > 1 and not s for n, s in zip(shape, target.strides, strict=True)):
        raise InputError("out is read-only, as a broadcast view")
    if not (target.writable if type(target) is DeviceArray else target.flags.writeable):
        raise InputError("out is read-only")
    return target


def checked_out(out: Any, outputs: Sequence[Output], inputs: Sequence[Array]) -> tuple[Array, ...]:
    if len(outputs) == 1:
        out = (out,)
    elif not isinstance(out, tuple | list) or len(out) != len(outputs):
        raise InputError(f"out must be a tuple of {len(outputs)} arrays")
    targets: tuple[Array, ...] = ()
    for output in outputs:
        target = _checked_target(out[len(targets)], output)
        for other in (*inputs, *targets) if type(target) is DeviceArray else targets:
            if overlap(target, other):
                raise InputError("out overlaps another array of this call")
        targets += (target,)
    return targets


def apart_from(targets: Sequence[Array], inputs: tuple[Array, ...]) -> tuple[Array, ...]:
    """On the host a result may overwrite its input, which is then read from a copy."""
    for target in targets:
        if isinstance(target, np.ndarray):
            inputs = tuple(
                a.copy() if isinstance(a, np.ndarray) and np.may_share_memory(a, target) else a
                for a in inputs
            )
    return inputs
