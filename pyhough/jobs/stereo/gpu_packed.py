"""The classic preset with 8-bit messages. cuda/stereo/packed.cuh explains the slots."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pyhough.arrays.array import DeviceArray
from pyhough.engine.grids import blocks
from pyhough.engine.queue import Queue
from pyhough.jobs.stereo.gpu_labels import Labels, shown
from pyhough.jobs.stereo.gpu_views import Views
from pyhough.jobs.stereo.plan import Stereo
from pyhough.kernels import libstereo
from pyhough.kernels.libstereo import LANE_LABELS, PACKED_THREADS


class _Sent(NamedTuple):
    """The slots that hold what a level's pixels last sent, by the parity of x + y."""

    even: DeviceArray | None = None
    odd: DeviceArray | None = None


class _Level:
    def __init__(
        self, queue: Queue, views: Views, model: Stereo, number: int, shape: tuple[int, int]
    ) -> None:
        self.queue, self.number = queue, number
        self.height, self.width = shape
        lanes = blocks(model.disparities, LANE_LABELS)
        team = 1 << (lanes - 1).bit_length()
        self.columns = blocks(blocks(self.width, 2) * team, PACKED_THREADS)

        slots = self.height, 4, blocks(self.width, 2), lanes * LANE_LABELS
        self.messages = self.last_answers = queue.scratch(f"messages{number}", slots, np.uint8)
        self._size = {"width": self.width, "height": self.height, "labels": model.disparities}
        self._sum: Callable[..., None]
        self._sweep: Callable[..., None]
        if number:  # A coarse level keeps its costs, and both directions of each link.
            self.last_answers = queue.scratch(f"answers{number}", slots, np.uint8)
            self.costs = queue.scratch(f"costs{number}", slots, np.uint8)
            self._sum = partial(libstereo.sum_stored_costs, costs=self.costs)
            self._sweep = partial(libstereo.sweep_stored_costs, costs=self.costs)
        else:
            self._sum, self._sweep = (
                partial(
                    launch,
                    left=views.left,
                    right_gray=views.right_gray,
                    right_pitch=views.right_pitch,
                    data_cap=int(model.data_cap),
                )
                for launch in (libstereo.sum_difference_costs, libstereo.sweep_difference_costs)
            )

    def sum_costs_into(self, parent: "_Level") -> None:
        grid = self.columns, parent.height
        self._sum(self.queue, grid, PACKED_THREADS, **self._size, sums=parent.costs)

    def sweep(
        self,
        model: Stereo,
        iteration: int,
        parents: _Sent,
        *,
        arrivals: DeviceArray | None,
        answers: DeviceArray | None,
        result: Labels,
    ) -> None:
        inner_rows = self.height - 2 if self.height > 2 else self.height
        is_odd = iteration % 2 == 1
        self._sweep(
            self.queue,
            (self.columns, inner_rows),
            PACKED_THREADS,
            settings=libstereo.SweepSettings(
                **self._size,
                step=model.step,
                cap=model.message_cap,
                parity=not is_odd,
                backwards=is_odd,
                subpixel=model.subpixel and self.number == 0,
            ),
            slots=arrivals,
            from_even_parents=parents.even,
            from_odd_parents=parents.odd,
            answers=answers,
            disparity=result.labels,
            margins=result.margins,
        )

    def propagate(self, model: Stereo, parents: _Sent, result: Labels) -> _Sent:
        """Run this level's iterations, and choose its labels if there is a place for them."""
        last = model.iterations[self.number] - 1
        has_interior = min(self.height, self.width) > 2
        for iteration in range(last + 1):
            answers = self.last_answers if iteration == last else self.messages
            self.sweep(
                model,
                iteration,
                parents,
                arrivals=self.messages if iteration else None,
                answers=answers if has_interior else None,
                result=result if iteration == last else Labels(),
            )
        if result.labels is not None:  # One more sweep labels the pixels of the other parity.
            self.sweep(
                model, last + 1, parents, arrivals=self.last_answers, answers=None, result=result
            )
        if last == 0 and self.number:
            libstereo.keep_inherited(
                self.queue,
                (self.columns, self.height),
                PACKED_THREADS,
                from_even_parents=parents.even,
                from_odd_parents=parents.odd,
                **self._size,
                from_even=self.messages,
            )
        if last % 2:
            return _Sent(even=self.last_answers, odd=self.messages)
        return _Sent(even=self.messages, odd=self.last_answers)


class Solver:
    def __init__(self, queue: Queue, views: Views, model: Stereo) -> None:
        self.queue = queue
        self.levels = [_Level(queue, views, model, *each) for each in enumerate(views.shapes)]

    def solve(self, model: Stereo, result: Labels, *, show_levels: bool) -> None:
        for children, parent in pairwise(self.levels):
            children.sum_costs_into(parent)
        sent = _Sent()
        for level in reversed(self.levels[1:]):
            with shown(self.queue, level.number, level.height, level.width, show_levels) as coarse:
                sent = level.propagate(model, sent, coarse)
        self.levels[0].propagate(model, sent, result)
