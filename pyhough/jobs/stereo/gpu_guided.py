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
from pyhough.jobs.stereo.plan import Band, Stereo, finest_bands
from pyhough.kernels import libstereo
from pyhough.kernels.libstereo import LANE_LABELS, PAIRS, STEREO_THREADS, WINDOW_LABELS


def _messages(queue: Queue, number: int, height: int, width: int, labels: int) -> DeviceArray:
    return queue.scratch(f"messages{number}", (height, width, 4, labels), np.uint8)


def _from_row(array: DeviceArray | None, top: int) -> DeviceArray | None:
    return None if array is None else array[top:]


class _Level:
    """One level of the pyramid. `sweep`, `inherit` and `choose` launch its kernels."""

    sweep: Callable[..., None]
    inherit: Callable[..., None]
    choose: Callable[..., None]

    def __init__(
        self, queue: Queue, number: int, band: Band, penalties: DeviceArray, sent: DeviceArray
    ) -> None:
        self.queue, self.number, self.band = queue, number, band
        self.height, self.width = len(band.rows), penalties.shape[1]
        self.penalties, self.sent = penalties[band.rows.start :], sent
        self.labels = sent.shape[-1]
        self.team = 1 << (self.labels // LANE_LABELS - 1).bit_length()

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
            (self.columns(self.width), len(self.band.kept)),
            STEREO_THREADS,
            sent=self.sent if has_swept else from_parents,
            from_parents=not has_swept,
            subpixel=model.subpixel and self.number == 0,
            disparity=result.labels,
            margins=result.margins,
        )


class _Wide(_Level):
    def __init__(self, queue: Queue, views: Views, model: Stereo, number: int) -> None:
        height, width = views.shapes[number]
        labels = LANE_LABELS * blocks(max(model.disparities, WINDOW_LABELS), LANE_LABELS)
        whole, sent = (
            Band(range(height), range(height)),
            _messages(queue, number, height, width, labels),
        )
        super().__init__(queue, number, whole, views.penalties[number], sent)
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
        self,
        queue: Queue,
        views: Views,
        model: Stereo,
        number: int,
        chooser: _Wide,
        band: Band,
        sent: DeviceArray,
    ) -> None:
        super().__init__(queue, number, band, views.penalties[number], sent)
        assert chooser.windows is not None
        top, depth = band.rows.start, chooser.number - number
        level = libstereo.NarrowLevel(
            width=self.width,
            height=self.height,
            labels=model.disparities,
            number=number,
            window_width=chooser.width,
            depth=depth,
            full_width=views.width,
            full_height=views.height - top,
            right_pitch=views.right_pitch,
            data_cap=int(model.data_cap),
        )
        self.sweep, self.inherit, choose = (
            partial(
                launch,
                left=views.left[top:],
                right=views.right[top:],
                windows=chooser.windows[top >> depth :],
                level=level,
            )
            for launch in (
                libstereo.sweep_narrow,
                libstereo.inherit_narrow,
                libstereo.choose_narrow,
            )
        )
        self.choose = partial(choose, first_row=band.kept.start - top)


class Solver:
    def __init__(self, queue: Queue, views: Views, model: Stereo) -> None:
        self.queue, self.views = queue, views
        numbers = range(model.narrow_levels, len(views.shapes))
        self.wide = [_Wide(queue, views, model, number) for number in numbers]
        self.coarse: list[_Level] = [*self.wide]
        if model.narrow_levels == 0:
            self.finest = [self.coarse.pop(0)]
            return
        if model.narrow_levels == 2:
            height, width = views.shapes[1]
            whole, sent = (
                Band(range(height), range(height)),
                _messages(queue, 1, height, width, WINDOW_LABELS),
            )
            self.coarse.insert(0, _Narrow(queue, views, model, 1, self.wide[0], whole, sent))
        bands = finest_bands(views.height, views.width, model.iterations[0])
        tallest = max(len(band.rows) for band in bands)
        sent = _messages(queue, 0, tallest, views.width, WINDOW_LABELS)
        self.finest = [_Narrow(queue, views, model, 0, self.wide[0], band, sent) for band in bands]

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
        for level in reversed(self.coarse):
            level.propagate(model, from_parents)
            with shown(self.queue, level.number, level.height, level.width, show_levels) as coarse:
                if coarse.labels is not None or level is self.wide[0]:
                    # That level picks the windows.
                    level.decide(model, from_parents, coarse)
            from_parents = level.sent
        for level in self.finest:
            top = level.band.rows.start
            parents = _from_row(from_parents, top // 2)
            level.propagate(model, parents)
            level.decide(model, parents, Labels(*(_from_row(array, top) for array in result)))
