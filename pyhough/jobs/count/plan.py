"""A view's elements in the order of memory, which is as good as any for a count."""

from typing import NamedTuple

_SHORTEST_ROW = 64  # Rows of fewer bytes leave most of a warp idle.


class Axis(NamedTuple):
    length: int
    stride: int


class Layout(NamedTuple):
    offset: int
    """The bytes from the first element to the one that lies lowest in memory."""
    repeats: int
    """How often a broadcast repeats each element."""
    axes: list[Axis]
    """One or more axes, fastest first, merged where they can be, with positive strides."""


def layout_of(shape: tuple[int, ...], strides: tuple[int, ...], itemsize: int) -> Layout:
    offset, repeats = 0, 1
    axes: list[Axis] = []
    for length, stride in sorted(zip(shape, strides, strict=True), key=lambda axis: abs(axis[1])):
        if length == 0:
            return Layout(0, 0, [Axis(0, itemsize)])
        offset += min(0, stride * (length - 1))
        if stride == 0 or length == 1:
            repeats *= length
        elif axes and axes[-1].length * axes[-1].stride == abs(stride):
            axes[-1] = Axis(axes[-1].length * length, axes[-1].stride)
        else:
            axes.append(Axis(length, abs(stride)))
    return Layout(offset, repeats, axes or [Axis(1, itemsize)])


def as_rows(layout: Layout, itemsize: int) -> tuple[int, Axis] | None:
    """Return a row's bytes and the rows' axis, if the view is rows of packed elements."""
    along, *others = layout.axes
    row_bytes = along.length * itemsize
    if along.stride != itemsize or len(others) > 1:
        return None
    if not others:
        return row_bytes, Axis(1, 0)
    return (row_bytes, others[0]) if row_bytes >= _SHORTEST_ROW else None
