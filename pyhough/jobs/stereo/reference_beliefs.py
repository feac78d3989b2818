"""Hierarchical min-sum belief propagation. Volumes are indexed [disparity, y, x]."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyhough import observe
from pyhough.jobs.stereo import reference_views as views
from pyhough.jobs.stereo.plan import Stereo, level_shapes
from pyhough.kernels.libstereo import (
    FULL_TIE,
    JUMP_UNIT,
    MOST_CONTRAST,
    OCTET_LABELS,
    PADDING_COST,
    WINDOW_OCTETS,
)

Array = NDArray[Any]

# Up, down, left and right, as (dy, dx). Direction i ^ 1 is the opposite of i.
_DIRECTIONS = ((-1, 0), (1, 0), (0, -1), (0, 1))
_PIXELS_AT_ONCE = 1 << 14


class Solution(NamedTuple):
    labels: Array
    """The float32 labels. With `subpixel`, each is the bottom of a parabola through 3 beliefs."""
    margins: Array
    """How far the best belief lies below any that is over one label away, as uint8."""


class _Level(NamedTuple):
    costs: Array
    sent: Array
    """Messages, by [direction, label, y, x]. Guided uint8 keeps a jump's cost less each."""
    held: Array | None
    """On a narrow level, which labels each pixel's window has."""


def _storage(model: Stereo) -> tuple[Any, Any, Any]:
    """Return the types of stored costs, stored messages and sums."""
    if model.precision == "uint8":
        return np.uint16, np.uint8, np.int32
    return model.precision, model.precision, np.float32


def _finest_costs(left: Array, right: Array, model: Stereo) -> Array:
    costs = np.empty((model.disparities, *left.shape), _storage(model)[0])
    if model.guided:
        left_code, right_code = views.census(left), views.census(right)
        left, right = views.gradient(left), views.gradient(right)
    width = left.shape[1]
    for label, plane in enumerate(costs):
        x = (np.arange(width) - label - model.min_disparity).clip(0, width - 1)
        cost = np.minimum(abs(left.astype(np.float32) - right[:, x]), np.float32(model.data_cap))
        if model.guided:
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
    """Return the least over k of h(k) + min(|d - k|, cap), normalised. This overwrites h."""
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
    return h - sum(h[::-1]) / np.float32(len(h))  # The kernel sums in this order.


def _penalties(guide: Array, model: Stereo) -> list[tuple[Array, Array]]:
    """Return what a step of one label and a jump cost each pixel, towards each direction."""
    height, width = guide.shape
    padded = np.pad(guide.astype(np.int16), 1, mode="edge")
    found = []
    for dy, dx in _DIRECTIONS:
        contrast = abs(padded[1 + dy : 1 + dy + height, 1 + dx : 1 + dx + width] - guide)
        tie = FULL_TIE - np.minimum(contrast, MOST_CONTRAST).astype(np.int32)
        if model.precision == "uint8":
            tie = np.maximum(1, (tie * model.step + FULL_TIE // 2) // FULL_TIE)
            step = np.maximum(1, tie >> abs(dy))
            jump = tie * model.jump + JUMP_UNIT // 2
            found.append((step, jump // JUMP_UNIT))
        else:
            step, jump = (tie >> abs(dy)).astype(np.float32), tie.astype(np.float32)
            per_tie = np.array([1 / FULL_TIE, model.jump / JUMP_UNIT / FULL_TIE], np.float32)
            found.append((step * per_tie[0], jump * per_tie[1]))
    return found


def _guided_message(h: Array, step: Array, jump: Array, reach: int, held: Array | None) -> Array:
    """Return the least of h(k) + |d - k| step within reach, and of a jump from the best label."""
    message = np.minimum(h - h.min(0), jump)
    for _ in range(reach):
        moved = message + step
        np.minimum(message[1:], moved[:-1], out=message[1:])
        np.minimum(message[:-1], moved[1:], out=message[:-1])
        if held is not None:
            message = np.where(held, message, jump)
    return message


def _shifted(area: tuple[slice, slice], dy: int, dx: int) -> tuple[slice, ...]:
    moved = (slice(s.start + by, s.stop + by, s.step) for s, by in zip(area, (dy, dx), strict=True))
    return slice(None), *moved


def _incoming(sent: Array, area: tuple[slice, slice], model: Stereo) -> list[Array]:
    arrived = [sent[i ^ 1][_shifted(area, *toward)] for i, toward in enumerate(_DIRECTIONS)]
    if model.keeps_supports:
        return [np.negative(support, dtype=np.int32) for support in arrived]
    return [message.astype(_storage(model)[2]) for message in arrived]


def _sweep(
    level: _Level, penalties: list[tuple[Array, Array]], iteration: int, model: Stereo
) -> None:
    """Update the messages that the interior pixels with x + y + iteration odd send."""
    (_, height, width), dtype = level.costs.shape, _storage(model)[2]
    rows = 2 * max(1, 2 * _PIXELS_AT_ONCE // width)
    for top in range(1, height - 1, rows):
        for y in (top, top + 1):
            columns = slice(1 + (y + iteration) % 2, width - 1, 2)
            area = slice(y, min(top + rows, height - 1), 2), columns
            here = _shifted(area, 0, 0)
            cost = level.costs[here].astype(dtype)
            incoming = _incoming(level.sent, area, model)
            held = None if level.held is None else level.held[here]
            for i in range(4):
                a, b, c = incoming[:i] + incoming[i + 1 :]
                if not model.guided:
                    level.sent[i][here] = _message(a + b + c + cost, model)
                    continue
                step, jump = (penalty[area] for penalty in penalties[i])
                message = _guided_message(a + b + c + cost, step, jump, model.reach, held)
                level.sent[i][here] = jump - message if model.keeps_supports else message


def _by_bands(level: _Level, model: Stereo, work: Callable[[Array], Array]) -> Array:
    """Apply `work` to the interior's beliefs, band by band. The border repeats its result."""
    (_, height, width), dtype = level.costs.shape, _storage(model)[2]
    my, mx = int(height > 2), int(width > 2)
    rows, bands = max(1, _PIXELS_AT_ONCE // width), []
    for top in range(my, height - my, rows):
        area = slice(top, min(top + rows, height - my)), slice(mx, width - mx)
        belief = level.costs[_shifted(area, 0, 0)].astype(dtype)
        if my and mx:
            belief = sum(_incoming(level.sent, area, model)) + belief
        belief = belief.astype(np.float32)
        if level.held is not None:
            belief[~level.held[_shifted(area, 0, 0)]] = np.inf
        bands.append(work(np.pad(belief, ((1, 1), (0, 0), (0, 0)), constant_values=np.inf)))
    return np.pad(np.concatenate(bands, 1), ((0, 0), (my, my), (mx, mx)), mode="edge")


def _labels_and_margins(belief: Array, model: Stereo) -> Array:
    """Choose the labels. `belief` has an infinite plane before the first and after the last."""
    near = belief.argmin(0)[None] + np.array([-1, 0, 1])[:, None, None]
    before, at, after = np.take_along_axis(belief, near, 0)
    labels, margins = near[0].astype(np.float32), np.zeros_like(at)
    if model.subpixel:
        inner = np.isfinite(before) & np.isfinite(after)
        fall, rise = (before - at)[inner], (after - at)[inner]
        labels[inner] += (fall - rise) / (2 * (fall + rise))
    if model.confidence:
        np.put_along_axis(belief, near, np.inf, 0)
        per_weight = np.float32(1 if model.precision == "uint8" else 1 / model.weight)
        margins = np.minimum(np.rint((belief.min(0) - at) * per_weight), 255)
    return np.stack([labels, margins])


def _decide(level: _Level, model: Stereo) -> Solution:
    labels, margins = _by_bands(level, model, partial(_labels_and_margins, model=model))
    return Solution(labels, margins.astype(np.uint8))


def _in_best_octets(belief: Array) -> Array:
    """Say whether each label is in one of the octets of lowest belief."""
    lowest = np.minimum.reduceat(belief[1:-1], range(0, len(belief) - 2, OCTET_LABELS))
    rank = lowest.argsort(0, kind="stable").argsort(0)
    return np.repeat(rank < WINDOW_OCTETS, OCTET_LABELS, 0)[: len(belief) - 2]


def _inherited(values: Array, height: int, width: int) -> Array:
    rows = values.take(np.arange(height) // 2, -2, mode="clip")
    return rows.take(np.arange(width) // 2, -1, mode="clip")


def solve(
    left: Array, right: Array, model: Stereo, *, mirrored: bool = False, show_levels: bool = False
) -> Solution:
    """Solve from the coarsest level to the finest. `mirrored` gives the right view's labels."""
    if mirrored:
        left, right, model = right[:, ::-1], left[:, ::-1], model.mirrored()
    shapes = level_shapes(left.shape[0], left.shape[1], len(model.iterations))
    pyramid, guides = [_finest_costs(left, right, model)], [left]
    while len(pyramid) < len(shapes):
        pyramid.append(_coarser_costs(pyramid[-1], model))
        guides.append(views.halved(guides[-1]))
    sent, held = np.zeros((4, model.disparities, 1, 1), _storage(model)[1]), None
    for number in reversed(range(len(shapes))):
        costs, sent = pyramid.pop(), _inherited(sent, *shapes[number])
        if held is not None:
            held = _inherited(held, *shapes[number])
            costs[~held] = PADDING_COST
        level = _Level(costs, sent, held)
        penalties = _penalties(guides[number], model) if model.guided else []
        for iteration in range(model.iterations[number]):
            _sweep(level, penalties, iteration, model)
        if number and show_levels and observe.wanted(f"level{number}"):
            observe.stage(
                f"level{number}", _decide(level, model._replace(subpixel=False)).labels.view
            )
        if number == model.narrow_levels > 0:
            held = _by_bands(level, model, _in_best_octets)
            sent *= held
    return _decide(level, model)
