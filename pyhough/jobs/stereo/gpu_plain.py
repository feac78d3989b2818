"""Belief propagation in float32 or float16: six plain kernels, the ones to port."""

from itertools import pairwise
from typing import NamedTuple, TypedDict

import numpy as np

from pyhough.core.grids import blocks
from pyhough.driver.array import DeviceArray
from pyhough.jobs.stereo.gpu_views import Views
from pyhough.jobs.stereo.plan import Stereo, level_shapes
from pyhough.kernels import libstereo as lib
from pyhough.kernels.common import WARP
from pyhough.runtime.queue import Queue

_THREADS, _DIRECTIONS = 128, 4


class _Size(TypedDict):
    width: int
    height: int
    labels: int


class _Level(NamedTuple):
    size: _Size
    grid: tuple[int, int]
    """A thread for each pixel."""
    costs: DeviceArray
    sent: DeviceArray


class Solver:
    def __init__(self, queue: Queue, views: Views, model: Stereo) -> None:
        self.queue, self.views, self.model = queue, views, model
        self.is_half = model.precision == "float16"
        self.levels: list[_Level] = []
        shapes = level_shapes(views.height, views.width, len(model.iterations))
        for number, (height, width) in enumerate(shapes):
            volume = model.disparities, height, width
            costs = queue.scratch(f"costs{number}", volume, model.precision)
            if number < 2:
                sent = queue.scratch(f"messages{number}", (_DIRECTIONS, *volume), model.precision)
            else:  # the levels use two sets of messages in turn
                sent = self.levels[number - 2].sent
            size = _Size(width=width, height=height, labels=model.disparities)
            self.levels.append(_Level(size, (blocks(width, _THREADS), height), costs, sent))

    def _measure_costs(self) -> None:
        views, model, finest = self.views, self.model, self.levels[0]
        finest_costs = lib.finest_costs_half if self.is_half else lib.finest_costs_float
        finest_costs(
            self.queue,
            finest.grid,
            _THREADS,
            left=views.left,
            right=views.right,
            right_pitch=views.right_pitch,
            census=model.census,
            weight=model.weight,
            data_cap=model.data_cap,
            costs=finest.costs,
            **finest.size,
        )
        coarser_costs = lib.coarser_costs_half if self.is_half else lib.coarser_costs_float
        for children, parent in pairwise(self.levels):
            coarser_costs(
                self.queue,
                parent.grid,
                _THREADS,
                children=children.costs,
                costs=parent.costs,
                child_width=children.size["width"],
                child_height=children.size["height"],
                labels=model.disparities,
            )

    def _start_messages(self, level: _Level, parent: _Level | None) -> None:
        if parent is None:
            clear = lib.clear_messages_half if self.is_half else lib.clear_messages_float
            clear(self.queue, level.grid, _THREADS, sent=level.sent, **level.size)
        else:
            inherit = lib.inherit_messages_half if self.is_half else lib.inherit_messages_float
            inherit(
                self.queue, level.grid, _THREADS, parents=parent.sent, sent=level.sent, **level.size
            )

    def _update_messages(self, level: _Level, iteration: int) -> None:
        update = lib.update_messages_half if self.is_half else lib.update_messages_float
        grid = _DIRECTIONS * blocks(level.size["width"], 2 * WARP), level.size["height"]
        update(
            self.queue,
            grid,
            WARP,
            shared=WARP * 4 * self.model.disparities,
            costs=level.costs,
            sent=level.sent,
            iteration=iteration,
            smooth_cap=self.model.smooth_cap,
            **level.size,
        )

    def _choose_labels(self, level: _Level, disparity: DeviceArray, *, subpixel: bool) -> None:
        choose = lib.choose_labels_half if self.is_half else lib.choose_labels_float
        choose(
            self.queue,
            level.grid,
            _THREADS,
            costs=level.costs,
            sent=level.sent,
            subpixel=subpixel,
            disparity=disparity,
            **level.size,
        )

    def solve(self, disparity: DeviceArray, *, show_levels: bool) -> None:
        self._measure_costs()
        parent = None
        for number, level in reversed(list(enumerate(self.levels))):
            self._start_messages(level, parent)
            for iteration in range(self.model.iterations[number]):
                self._update_messages(level, iteration)
            if number and show_levels and self.queue.wants(name := f"level{number}"):
                coarse = self.queue.scratch(name, level.costs.shape[1:], np.float32)
                self._choose_labels(level, coarse, subpixel=False)
                self.queue.stage(name, coarse)
            parent = level
        self._choose_labels(self.levels[0], disparity, subpixel=self.model.subpixel)
