"""Hierarchical min-sum belief propagation. Volumes are indexed [disparity, y, x]."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough import observe
from pyhough.core.pixels import as_gray
from pyhough.jobs.stereo.plan import TAP_TOTAL, Stereo, gaussian_taps, level_shapes

Array = NDArray[Any]

# Up, down, left and right, as (dy, dx). Direction i ^ 1 is the opposite of i.
_DIRECTIONS = ((-1, 0), (1, 0), (0, -1), (0, 1))
_PIXELS_AT_ONCE = 1 << 14


def _smoothed(gray: Array, sigma: float) -> Array:
    taps = gaussian_taps(sigma)
    (height, width), padded = gray.shape, np.pad(gray, len(taps) // 2, mode="edge")
    across: Any = sum(tap * padded[:, i : i + width] for i, tap in enumerate(taps))
    total: Any = sum(tap * across[i : i + height] for i, tap in enumerate(taps))
    return ((total + TAP_TOTAL**2 // 2) // TAP_TOTAL**2).astype(np.uint8)


def _census(gray: Array) -> Array:
    """A bit for each of the 5x5 neighbours that is darker. The border is replicated."""
    (height, width), padded = gray.shape, np.pad(gray, 2, mode="edge")
    code: Array = np.zeros(gray.shape, np.uint32)
    for y, x in np.ndindex(5, 5):
        code = code << 1 | (padded[y : y + height, x : x + width] < gray)
    return code


def _storage(model: Stereo) -> tuple[Any, Any, Any]:
    """The types of stored costs, stored messages and sums."""
    if model.precision == "uint8":
        return np.uint16, np.uint8, np.int32
    return model.precision, model.precision, np.float32


def _finest_costs(left: Array, right: Array, model: Stereo) -> Array:
    costs = np.empty((model.disparities, *left.shape), _storage(model)[0])
    if model.census:
        left_code, right_code = _census(left), _census(right)
    for d, plane in enumerate(costs):
        x = np.maximum(np.arange(left.shape[1]) - d, 0)
        cost = np.minimum(abs(left.astype(np.float32) - right[:, x]), np.float32(model.data_cap))
        if model.census:
            cost += np.bitwise_count(left_code ^ right_code[:, x])
        else:
            cost[:, : model.disparities - 1] = 0
        plane[:] = cost if model.precision == "uint8" else np.float32(model.weight) * cost
    return costs


def _coarser_costs(costs: Array, model: Stereo) -> Array:
    height, width = ((n + 1) // 2 for n in costs.shape[1:])
    total = np.zeros((len(costs), height, width), _storage(model)[2])
    for y, x in np.ndindex(2, 2):
        children = costs[:, y::2, x::2]
        total[:, : children.shape[1], : children.shape[2]] += children
    return total.astype(costs.dtype)


def _message(h: Array, model: Stereo) -> Array:
    """min over k of h(k) + min(|d - k|, cap), normalised. It reuses h."""
    integers = model.precision == "uint8"
    step = model.step if integers else np.float32(1)
    lowest = h.min(0)
    for d in range(1, len(h)):
        np.minimum(h[d], h[d - 1] + step, out=h[d])
    for d in range(len(h) - 2, -1, -1):
        np.minimum(h[d], h[d + 1] + step, out=h[d])
    if integers:
        return np.minimum(h - lowest, model.message_cap)
    np.minimum(h, lowest + np.float32(model.smooth_cap), out=h)
    return h - sum(h[::-1]) / np.float32(len(h))  # in the kernel's order


def _shifted(window: tuple[slice, slice], dy: int, dx: int) -> tuple[slice, ...]:
    moved = (
        slice(s.start + by, s.stop + by, s.step) for s, by in zip(window, (dy, dx), strict=True)
    )
    return slice(None), *moved


def _incoming(sent: Array, window: tuple[slice, slice], dtype: Any) -> list[Array]:
    return [
        sent[i ^ 1][_shifted(window, *toward)].astype(dtype) for i, toward in enumerate(_DIRECTIONS)
    ]


def _sweep(costs: Array, sent: Array, iteration: int, model: Stereo) -> None:
    """Update the messages that the interior pixels with x + y + iteration odd send."""
    (_, height, width), dtype = costs.shape, _storage(model)[2]
    rows = 2 * max(1, 2 * _PIXELS_AT_ONCE // width)
    for top in range(1, height - 1, rows):
        for y in (top, top + 1):
            columns = slice(1 + (y + iteration) % 2, width - 1, 2)
            window = slice(y, min(top + rows, height - 1), 2), columns
            here = _shifted(window, 0, 0)
            cost, incoming = costs[here].astype(dtype), _incoming(sent, window, dtype)
            for i in range(4):
                a, b, c = incoming[:i] + incoming[i + 1 :]
                sent[i][here] = _message(a + b + c + cost, model)


def _decide(costs: Array, sent: Array, model: Stereo, subpixel: bool) -> Array:
    """The interior's best labels. The border repeats them."""
    (labels, height, width), dtype = costs.shape, _storage(model)[2]
    my, mx = int(height > 2), int(width > 2)
    found = np.empty((height, width), np.float32)
    rows = max(1, _PIXELS_AT_ONCE // width)
    for top in range(my, height - my, rows):
        window = slice(top, min(top + rows, height - my)), slice(mx, width - mx)
        belief = costs[_shifted(window, 0, 0)].astype(dtype)
        if my and mx:
            belief = sum(_incoming(sent, window, dtype)) + belief
        best = belief.argmin(0)[None]
        found[window] = best[0]
        if subpixel:
            before, at, after = (
                np.take_along_axis(belief, (best + i).clip(0, labels - 1), 0)[0].astype(np.float32)
                for i in (-1, 0, 1)
            )
            inner = (best[0] > 0) & (best[0] < labels - 1)
            fall, rise = (before - at)[inner], (after - at)[inner]
            found[window][inner] += (fall - rise) / (2 * (fall + rise))
    return np.pad(found[my : height - my, mx : width - mx], ((my, my), (mx, mx)), mode="edge")


def _solve(left: Array, right: Array, model: Stereo, mirrored: bool) -> Array:
    if mirrored:
        left, right = right[:, ::-1], left[:, ::-1]
    shapes = level_shapes(*left.shape, len(model.iterations))  # type: ignore[call-arg]
    pyramid = [_finest_costs(left, right, model)]
    while len(pyramid) < len(shapes):
        pyramid.append(_coarser_costs(pyramid[-1], model))
    sent = np.zeros((4, model.disparities, 1, 1), _storage(model)[1])
    for level in reversed(range(len(shapes))):
        costs, (height, width) = pyramid.pop(), shapes[level]
        sent = sent.take(np.arange(height) // 2, 2, mode="clip")
        sent = sent.take(np.arange(width) // 2, 3, mode="clip")
        for iteration in range(model.iterations[level]):
            _sweep(costs, sent, iteration, model)
        if level and not mirrored and observe.wanted(f"level{level}"):
            observe.stage(f"level{level}", _decide(costs, sent, model, False).view)
    return _decide(costs, sent, model, model.subpixel)


def stereo(left: Array, right: Array, model: Stereo) -> Array:
    left, right = as_gray(left), as_gray(right)
    if model.sigma:
        left, right = _smoothed(left, model.sigma), _smoothed(right, model.sigma)
    disparity = _solve(left, right, model, mirrored=False)
    observe.stage("level0", disparity.copy)
    if model.check:
        from_right = _solve(left, right, model, mirrored=True)[:, ::-1]
        x = np.arange(left.shape[1]) - np.rint(disparity).astype(np.intp)
        other = np.take_along_axis(from_right, np.maximum(x, 0), 1)
        disparity[(x < 0) | (abs(disparity - other) > 1)] = np.nan
    return disparity
