"""Belief propagation with 8-bit messages. cuda/stereo/packed.cuh explains the slots."""

from itertools import pairwise
from typing import NamedTuple, TypedDict

import numpy as np

from pyhough.core.grids import blocks
from pyhough.driver.array import DeviceArray
from pyhough.jobs.stereo.gpu_views import Views
from pyhough.jobs.stereo.plan import Stereo, level_shapes
from pyhough.kernels import libstereo
from pyhough.kernels.libstereo import LANE_LABELS, STEREO_THREADS
from pyhough.runtime.queue import Queue


class _Sent(NamedTuple):
    """The slots that hold what a level's pixels last sent, by the parity of x + y."""

    even: DeviceArray | None = None
    odd: DeviceArray | None = None


class _Costs(TypedDict):
    costs: DeviceArray | None
    left: DeviceArray
    right: DeviceArray
    right_gray: DeviceArray
    right_pitch: int
    data_cap: int
    width: int
    height: int
    labels: int


class _Level:
    def __init__(
        self, queue: Queue, views: Views, model: Stereo, number: int, shape: tuple[int, int]
    ) -> None:
        self.queue, self.model, self.number = queue, model, number
        self.height, self.width = shape
        lanes = blocks(model.disparities, LANE_LABELS)
        team = 1 << (lanes - 1).bit_length()
        self.columns = blocks(blocks(self.width, 2) * team, STEREO_THREADS)

        slots = self.height, blocks(self.width, 2), 4, lanes * LANE_LABELS
        self.messages = self.last_answers = queue.scratch(f"messages{number}", slots, np.uint8)
        self.stored_costs = None
        if number:  # a coarse level keeps its costs, and both directions of each edge
            self.last_answers = queue.scratch(f"answers{number}", slots, np.uint8)
            self.stored_costs = queue.scratch(f"costs{number}", slots, np.uint8)
            self._sum, self._sweep = libstereo.sum_stored_costs, libstereo.sweep_stored_costs
        elif model.census:
            self._sum, self._sweep = libstereo.sum_census_costs, libstereo.sweep_census_costs
        else:
            self._sum = libstereo.sum_difference_costs
            self._sweep = libstereo.sweep_difference_costs
        self._costs = _Costs(
            costs=self.stored_costs,
            left=views.left,
            right=views.right,
            right_gray=views.right_gray,
            right_pitch=views.right_pitch,
            data_cap=int(model.data_cap),
            width=self.width,
            height=self.height,
            labels=model.disparities,
        )

    def sum_costs_into(self, parent: "_Level") -> None:
        grid = self.columns, parent.height
        self._sum(self.queue, grid, STEREO_THREADS, **self._costs, sums=parent.stored_costs)

    def sweep(
        self,
        iteration: int,
        parents: _Sent,
        *,
        arrivals: DeviceArray | None,
        answers: DeviceArray | None,
        disparity: DeviceArray | None,
    ) -> None:
        inner_rows = self.height - 2 if self.height > 2 else self.height
        is_odd = iteration % 2 == 1
        self._sweep(
            self.queue,
            (self.columns, inner_rows),
            STEREO_THREADS,
            **self._costs,
            slots=arrivals,
            from_even_parents=parents.even,
            from_odd_parents=parents.odd,
            step=self.model.step,
            cap=self.model.message_cap,
            parity=not is_odd,
            backwards=is_odd,
            subpixel=self.model.subpixel and self.number == 0,
            answers=answers,
            disparity=disparity,
        )

    def propagate(self, parents: _Sent, disparity: DeviceArray | None) -> _Sent:
        """All of this level's iterations, and its labels if there is a place for them."""
        last = self.model.iterations[self.number] - 1
        has_interior = min(self.height, self.width) > 2
        for iteration in range(last + 1):
            answers = self.last_answers if iteration == last else self.messages
            self.sweep(
                iteration,
                parents,
                arrivals=self.messages if iteration else None,
                answers=answers if has_interior else None,
                disparity=disparity if iteration == last else None,
            )
        if disparity is not None:  # the other colour's labels
            self.sweep(
                last + 1, parents, arrivals=self.last_answers, answers=None, disparity=disparity
            )
        if last == 0 and self.number:
            libstereo.keep_inherited(
                self.queue,
                (self.columns, self.height),
                STEREO_THREADS,
                from_even_parents=parents.even,
                from_odd_parents=parents.odd,
                width=self.width,
                height=self.height,
                labels=self.model.disparities,
                from_even=self.messages,
            )
        if last % 2:
            return _Sent(even=self.last_answers, odd=self.messages)
        return _Sent(even=self.messages, odd=self.last_answers)


class Solver:
    def __init__(self, queue: Queue, views: Views, model: Stereo) -> None:
        shapes = level_shapes(views.height, views.width, len(model.iterations))
        self.queue = queue
        self.levels = [_Level(queue, views, model, *numbered) for numbered in enumerate(shapes)]

    def solve(self, disparity: DeviceArray, *, show_levels: bool) -> None:
        for children, parent in pairwise(self.levels):
            children.sum_costs_into(parent)
        sent = _Sent()
        for level in reversed(self.levels[1:]):
            name, coarse = f"level{level.number}", None
            if show_levels and self.queue.wants(name):
                coarse = self.queue.scratch(name, (level.height, level.width), np.float32)
            sent = level.propagate(sent, coarse)
            if coarse is not None:
                self.queue.stage(name, coarse)
        self.levels[0].propagate(sent, disparity)
