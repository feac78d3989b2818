"""Belief propagation with 8-bit messages. cuda/stereo/packed.cuh explains the slots."""

from itertools import pairwise

import numpy as np

from pyhough import observe
from pyhough.core.grids import blocks
from pyhough.driver.array import DeviceArray
from pyhough.driver.library import Export
from pyhough.jobs.stereo.plan import Stereo, level_shapes
from pyhough.runtime.run import Run

_COSTS = (
    "const uint4* costs, const u32* left, const u32* right, const u8* rightGray, u32 rightPitch, "
    "u32 dataCap, i32 width, i32 height, i32 labels"
)
_PARENTS = "const uint4* fromEvenParents, const uint4* fromOddParents"
_KINDS = ("Stored", "Difference", "Census")
SUM_COSTS = {
    kind: Export("libstereo", f"sum{kind}Costs", f"{_COSTS}, uint4* sums", waits=True)
    for kind in _KINDS
}
SWEEP = {
    kind: Export(
        "libstereo",
        f"sweep{kind}Costs",
        f"{_COSTS}, const uint4* slots, {_PARENTS}, u32 step, u32 cap, u32 parity, u32 backwards, "
        "u32 subpixel, uint4* answers, float* disparity",
        waits=True,
    )
    for kind in _KINDS
}
KEEP_INHERITED = Export(
    "libstereo", "keepInherited", f"{_PARENTS}, i32 width, i32 height, i32 labels, uint4* fromEven"
)
_THREADS, _LANE_LABELS = 128, 16

Sent = tuple[DeviceArray | None, DeviceArray | None]
"""The slots that hold what a level's even pixels sent, and those for its odd ones."""


def buffer_sizes(height: int, width: int, model: Stereo) -> dict[str, int]:
    """A coarse level keeps its costs, and both directions of each edge for its children."""
    sizes = {}
    for level, (h, w) in enumerate(level_shapes(height, width, len(model.iterations))):
        size = h * blocks(w, 2) * 4 * _LANE_LABELS * blocks(model.disparities, _LANE_LABELS)
        sizes[f"messages{level}"] = size
        if level:
            sizes[f"answers{level}"] = sizes[f"costs{level}"] = size
    return sizes


class _Level:
    def __init__(
        self,
        run: Run,
        buffers: dict[str, DeviceArray],
        right_pitch: int,
        model: Stereo,
        number: int,
        shape: tuple[int, int],
    ) -> None:
        self.run, self.model, self.number, self.shape = run, model, number, shape
        self.kind = "Stored" if number else "Census" if model.census else "Difference"
        self.messages, self.costs = buffers[f"messages{number}"], buffers.get(f"costs{number}")
        self.last_answers = buffers.get(f"answers{number}", self.messages)
        height, width = shape
        self.size = width, height, model.disparities
        features = buffers["left_features"], buffers["right_features"], buffers["right_bytes"]
        self.cost_arguments = self.costs, *features, right_pitch, int(model.data_cap), *self.size
        team = 1 << (blocks(model.disparities, _LANE_LABELS) - 1).bit_length()
        self.columns = blocks(blocks(width, 2) * team, _THREADS)

    def sum_costs_into(self, parent: "_Level") -> None:
        grid = self.columns, parent.shape[0]
        self.run.launch(SUM_COSTS[self.kind], grid, _THREADS, *self.cost_arguments, parent.costs)

    def sweep(
        self,
        iteration: int,
        slots: DeviceArray | None,
        parents: Sent,
        answers: DeviceArray | None,
        disparity: DeviceArray | None,
    ) -> None:
        height, model = self.shape[0], self.model
        subpixel = model.subpixel and not self.number
        self.run.launch(
            SWEEP[self.kind], (self.columns, height - 2 if height > 2 else height), _THREADS,
            *self.cost_arguments, slots, *parents, model.step, model.message_cap,
            1 - iteration % 2, iteration % 2, subpixel, answers, disparity,
        )  # fmt: skip

    def propagate(self, parents: Sent, disparity: DeviceArray | None) -> Sent:
        """All of this level's iterations, and its labels if there is a place for them."""
        last = self.model.iterations[self.number] - 1
        sends = min(self.shape) > 2
        for iteration in range(last + 1):
            answers = self.last_answers if iteration == last else self.messages
            slots, labels = (
                self.messages if iteration else None,
                disparity if iteration == last else None,
            )
            self.sweep(iteration, slots, parents, answers if sends else None, labels)
        if disparity is not None:  # the other colour's labels
            self.sweep(last + 1, self.last_answers, parents, None, disparity)
        if last == 0 and self.number:
            grid = self.columns, self.shape[0]
            self.run.launch(KEEP_INHERITED, grid, _THREADS, *parents, *self.size, self.messages)
        return (
            (self.last_answers, self.messages) if last % 2 else (self.messages, self.last_answers)
        )


def propagate(
    run: Run,
    buffers: dict[str, DeviceArray],
    right_pitch: int,
    model: Stereo,
    disparity: DeviceArray,
    *,
    show_levels: bool,
) -> None:
    shapes = level_shapes(disparity.shape[0], disparity.shape[1], len(model.iterations))
    levels = [_Level(run, buffers, right_pitch, model, *numbered) for numbered in enumerate(shapes)]
    for children, parent in pairwise(levels):
        children.sum_costs_into(parent)

    sent: Sent = None, None
    for level in reversed(levels[1:]):
        name, coarse = f"level{level.number}", None
        if show_levels and observe.wanted(name):
            coarse = run.scratch(name, level.shape, np.float32)
        sent = level.propagate(sent, coarse)
        if coarse is not None:
            run.stage(name, coarse)
    levels[0].propagate(sent, disparity)
