"""Belief propagation in float32 or float16: plain kernels, the ones to port."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import NamedTuple, TypedDict

from pyhough.arrays.array import DeviceArray
from pyhough.engine.grids import blocks
from pyhough.engine.queue import Queue
from pyhough.jobs.stereo.gpu_labels import Labels, shown
from pyhough.jobs.stereo.gpu_views import Views
from pyhough.jobs.stereo.plan import Stereo
from pyhough.kernels import libstereo as lib
from pyhough.kernels.common import WARP

_THREADS, _DIRECTIONS = 128, 4


class _Size(TypedDict):
    width: int
    height: int
    labels: int


class _Level(NamedTuple):
    size: _Size
    grid: tuple[int, int]
    """The grid that gives each pixel a thread."""
    costs: DeviceArray
    sent: DeviceArray


class Solver:
    def __init__(self, queue: Queue, views: Views, model: Stereo) -> None:
        self.queue, self.views, self.model = queue, views, model
        self.is_half = model.precision == "float16"
        self.levels: list[_Level] = []
        for number, (height, width) in enumerate(views.shapes):
            volume = model.disparities, height, width
            costs = queue.scratch(f"costs{number}", volume, model.precision)
            if number < 2:
                sent = queue.scratch(f"messages{number}", (_DIRECTIONS, *volume), model.precision)
            else:  # The levels use two sets of messages in turn.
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
            guided=model.guided,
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

    def _update_messages(self, number: int, iteration: int) -> None:
        level, model = self.levels[number], self.model
        update: Callable[..., None]
        if model.guided:
            update = partial(
                lib.update_guided_half if self.is_half else lib.update_guided_float,
                penalties=self.views.penalties[number],
                step_per_tie=1 / lib.FULL_TIE,
                jump_per_tie=model.jump / lib.JUMP_UNIT / lib.FULL_TIE,
                reach=model.reach,
            )
        else:
            update = lib.update_messages_half if self.is_half else lib.update_messages_float
            update = partial(update, smooth_cap=model.smooth_cap)
        grid = _DIRECTIONS * blocks(level.size["width"], 2 * WARP), level.size["height"]
        update(
            self.queue,
            grid,
            WARP,
            shared=WARP * 4 * model.disparities,
            costs=level.costs,
            sent=level.sent,
            iteration=iteration,
            **level.size,
        )

    def _choose_labels(self, level: _Level, result: Labels, *, subpixel: bool) -> None:
        choose = lib.choose_labels_half if self.is_half else lib.choose_labels_float
        choose(
            self.queue,
            level.grid,
            _THREADS,
            costs=level.costs,
            sent=level.sent,
            subpixel=subpixel,
            per_weight=1 / self.model.weight,
            disparity=result.labels,
            margins=result.margins,
            **level.size,
        )

    def solve(self, model: Stereo, result: Labels, *, show_levels: bool) -> None:
        self._measure_costs()
        parent = None
        for number, level in reversed(list(enumerate(self.levels))):
            self._start_messages(level, parent)
            for iteration in range(model.iterations[number]):
                self._update_messages(number, iteration)
            may_show = show_levels and number > 0
            with shown(self.queue, number, *self.views.shapes[number], may_show) as coarse:
                if coarse.labels is not None:
                    self._choose_labels(level, coarse, subpixel=False)
            parent = level
        self._choose_labels(self.levels[0], result, subpixel=model.subpixel)
