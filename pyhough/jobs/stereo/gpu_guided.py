"""The guided presets with 8-bit messages. cuda/stereo/guided.cuh explains the kinds of level."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np

from pyhough.arrays.array import DeviceArray
from pyhough.engine.grids import blocks
from pyhough.engine.queue import Queue
from pyhough.jobs.stereo.gpu_labels import Labels, shown
from pyhough.jobs.stereo.gpu_views import Views
from pyhough.jobs.stereo.plan import Stereo
from pyhough.kernels import libstereo
from pyhough.kernels.libstereo import LANE_LABELS, PAIRS, STEREO_THREADS, WINDOW_LABELS


class _Level:
    """`sweep`, `inherit` and `choose` are its kernels, with the level's own arguments filled in."""

    sweep: Callable[..., None]
    inherit: Callable[..., None]
    choose: Callable[..., None]

    def __init__(self, queue: Queue, views: Views, number: int, held_labels: int) -> None:
        self.queue, self.number = queue, number
        self.height, self.width = views.shapes[number]
        self.penalties = views.penalties[number]
        lanes = blocks(held_labels, LANE_LABELS)
        self.labels, self.team = lanes * LANE_LABELS, 1 << (lanes - 1).bit_length()
        supports = self.height, self.width, 4, self.labels
        self.sent = queue.scratch(f"messages{number}", supports, np.uint8)

    def columns(self, teams: int) -> int:
        return blocks(teams * self.team, STEREO_THREADS)

    def propagate(self, model: Stereo, from_parents: DeviceArray | None) -> None:
        count = model.iterations[self.number]
        if min(self.height, self.width) <= 2:
            return
        grid = self.columns(blocks(self.width, 2)), self.height - 2
        for iteration in range(count):
            is_odd = iteration % 2 == 1
            self.sweep(
                self.queue,
                grid,
                STEREO_THREADS,
                sent=self.sent if iteration else from_parents,
                from_parents=iteration == 0,
                penalties=self.penalties,
                reach=model.reach,
                parity=not is_odd,
                backwards=is_odd,
                answers=self.sent,
            )
        if count == 1:
            self.inherit(
                self.queue,
                grid,
                STEREO_THREADS,
                sent=from_parents,
                from_parents=True,
                answers=self.sent,
            )

    def decide(self, model: Stereo, from_parents: DeviceArray | None, result: Labels) -> None:
        has_swept = model.iterations[self.number] > 0
        self.choose(
            self.queue,
            (self.columns(self.width), self.height),
            STEREO_THREADS,
            sent=self.sent if has_swept else from_parents,
            from_parents=not has_swept,
            subpixel=model.subpixel and self.number == 0,
            disparity=result.labels,
            margins=result.margins,
        )


class _Wide(_Level):
    def __init__(self, queue: Queue, views: Views, model: Stereo, number: int) -> None:
        super().__init__(queue, views, number, max(model.disparities, WINDOW_LABELS))
        halves = self.height, 2 * blocks(self.width, 2), self.labels
        self.costs = queue.scratch(f"costs{number}", halves, np.uint16)
        self.windows = None
        if number == model.narrow_levels > 0:
            self.windows = queue.scratch("windows", (self.height, self.width), np.uint32)
        self.sweep, self.inherit, choose = (
            partial(
                launch,
                costs=self.costs,
                width=self.width,
                height=self.height,
                labels=model.disparities,
            )
            for launch in (libstereo.sweep_wide, libstereo.inherit_wide, libstereo.choose_wide)
        )
        self.choose = partial(choose, chosen=self.windows)


class _Narrow(_Level):
    def __init__(
        self, queue: Queue, views: Views, model: Stereo, number: int, chooser: _Wide
    ) -> None:
        super().__init__(queue, views, number, WINDOW_LABELS)
        level = libstereo.NarrowLevel(
            width=self.width,
            height=self.height,
            labels=model.disparities,
            number=number,
            window_width=chooser.width,
            depth=chooser.number - number,
            full_width=views.width,
            full_height=views.height,
            right_pitch=views.right_pitch,
            data_cap=int(model.data_cap),
        )
        self.sweep, self.inherit, self.choose = (
            partial(
                launch, left=views.left, right=views.right, windows=chooser.windows, level=level
            )
            for launch in (
                libstereo.sweep_narrow,
                libstereo.inherit_narrow,
                libstereo.choose_narrow,
            )
        )


class Solver:
    def __init__(self, queue: Queue, views: Views, model: Stereo) -> None:
        self.queue, self.views = queue, views
        numbers = range(model.narrow_levels, len(views.shapes))
        self.wide = [_Wide(queue, views, model, number) for number in numbers]
        narrow = [_Narrow(queue, views, model, n, self.wide[0]) for n in range(model.narrow_levels)]
        self.levels = [*narrow, *self.wide]

    def _sum_costs(self, model: Stereo) -> None:
        views, first = self.views, self.wide[0]
        libstereo.sum_census_costs(
            self.queue,
            (first.columns(PAIRS * first.width), first.height),
            STEREO_THREADS,
            left=views.left,
            right=views.right,
            right_pitch=views.right_pitch,
            data_cap=int(model.data_cap),
            width=views.width,
            height=views.height,
            labels=first.labels,
            number=first.number,
            sums=first.costs,
        )
        for children, parent in pairwise(self.wide):
            libstereo.sum_stored_costs(
                self.queue,
                (parent.columns(parent.width), parent.height),
                STEREO_THREADS,
                costs=children.costs,
                width=children.width,
                height=children.height,
                labels=children.labels,
                sums=parent.costs,
            )

    def solve(self, model: Stereo, result: Labels, *, show_levels: bool) -> None:
        self._sum_costs(model)
        from_parents = None
        for level in reversed(self.levels[1:]):
            level.propagate(model, from_parents)
            with shown(self.queue, level.number, level.height, level.width, show_levels) as coarse:
                if coarse.labels is not None or level is self.wide[0]:  # which chooses the windows
                    level.decide(model, from_parents, coarse)
            from_parents = level.sent
        self.levels[0].propagate(model, from_parents)
        self.levels[0].decide(model, from_parents, result)
