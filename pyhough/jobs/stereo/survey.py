"""A quick look at a pair, at a small size: which disparities it has, and what is wrong with it."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pyhough.arrays.array import DeviceArray
from pyhough.arrays.ordering import order_for
from pyhough.engine.execute import execute
from pyhough.engine.grids import blocks
from pyhough.engine.request import DeviceChoice, Job, Output, Request
from pyhough.jobs.stereo import gpu, reference
from pyhough.jobs.stereo.plan import rough_model
from pyhough.kernels.libstereo import MAX_DISPARITIES, ROW_UNIT
from pyhough.pictures.arguments import Array
from pyhough.pictures.ranges import ValueRange, rule_for

_SURVEY = Job(("left", "right"), gpu.survey, reference.survey)
_ROW_OFFSET = Job(("left", "right"), gpu.row_offset, reference.row_offset)
CONFIDENT = 64
POOR_SHARE = 0.62  # Sound pairs have 0.74 to 0.96 of their pixels valid, and others under 0.6.
FALLBACK_RANGE = 16
_WIDEST = 256
_FEWEST_LABELS = 16
# At this size a near thing has few pixels, and the usual smoothness would wipe it out.
_WEIGHT, _ITERATIONS = 1 / 12, (4, 4, 7, 7)
_CONFIDENT_AT_THAT_WEIGHT = 16
_PATCH_SIDE, _FEWEST_ALIKE, _MOST_PATCHES = 7, 28, 256
_HEADROOM = 9 / 8


class Pair(NamedTuple):
    """Checked views, or stacks of them, and how to compute on them."""

    left: Array
    right: Array
    value_range: ValueRange = None
    device: DeviceChoice = None
    stream: Any = None
    batch: bool = False

    @property
    def shape(self) -> tuple[int, ...]:
        return self.left.shape[self.batch :][:2]

    def request(
        self, job: Job, settings: tuple[Any, ...], outputs: tuple[Output, ...], out: Any
    ) -> Request:
        views = self.left, self.right
        return Request(
            job,
            views,
            settings,
            outputs,
            rule=rule_for(views, self.value_range, noise_is_texture=True),
            batch=self.batch,
            device=self.device,
            out=out,
            stream=self.stream,
        )

    def refuse_capture(self, why: str) -> None:
        if on_gpu := [view for view in (self.left, self.right) if isinstance(view, DeviceArray)]:
            with on_gpu[0].device as device:
                order_for(device, on_gpu, self.stream).refuse_capture(why)

    def to_host(self, job: Job, settings: tuple[Any, ...], outputs: tuple[Output, ...]) -> Any:
        stack = self.left.shape[: self.batch]
        arrays = [np.empty((*stack, *shape), dtype) for _, shape, dtype in outputs]
        out = arrays if len(arrays) > 1 else arrays[0]
        return execute(self.request(job, settings, outputs, out))


class Survey(NamedTuple):
    valid_share: float
    """The share of the pixels on which the two views agree."""
    labels: NDArray[Any]
    """The confident pixels' labels, in rising order."""
    scale: int
    """The disparities in one label."""
    room: int
    """The disparities that the views' width allows."""

    def range(self) -> int:
        """Return a number of disparities that covers the scene. It may be over the limit."""
        highest = self.labels[-1]
        return 16 * math.ceil((highest + 2) * self.scale * _HEADROOM / 16)

    def searched(self) -> int:
        """Return how many disparities to search."""
        if not len(self.labels):
            return FALLBACK_RANGE
        return max(2, min(self.range(), self.room, MAX_DISPARITIES))

    def doubts(self) -> Iterator[str]:
        """Yield the reasons why `searched` may be wrong."""
        if not len(self.labels):
            yield (
                "the views have no texture or do not match, so no range was found; "
                f"{FALLBACK_RANGE} disparities were searched"
            )
            return
        if self.valid_share < POOR_SHARE:
            yield (
                f"only {self.valid_share:.0%} of the pixels match, so the range is a guess; the "
                "views may be swapped or not rectified, or need `disparities` or `min_disparity`"
            )
        if (wanted := min(self.range(), self.room)) > MAX_DISPARITIES:
            yield (
                f"the scene has about {wanted} disparities, and only {MAX_DISPARITIES} were "
                "searched; shrink the views, or raise min_disparity"
            )

    def share_beyond(self, disparities: int) -> float:
        return float(np.mean((self.labels - 1) * self.scale >= disparities))


def _believed(disparity: NDArray[Any], confidence: NDArray[Any]) -> NDArray[Any]:
    """Return the confident disparities, rising, up to the highest that fills a patch."""
    is_sure = confidence >= _CONFIDENT_AT_THAT_WEIGHT
    found = np.sort(disparity[is_sure])
    patches = sliding_window_view(np.pad(disparity, _PATCH_SIDE // 2, "edge"), (_PATCH_SIDE,) * 2)
    for highest in np.unique(found)[::-1]:
        y, x = np.nonzero(is_sure & (disparity == highest))
        step = len(y) // _MOST_PATCHES + 1
        if (abs(patches[y[::step], x[::step]] - highest) <= 1).sum((1, 2)).max() >= _FEWEST_ALIKE:
            return found[found <= highest]
    return found[:0]


def surveys(pair: Pair, min_disparity: int) -> list[Survey]:
    """Survey each pair of views, from `min_disparity` to a third of the width."""
    height, width = pair.shape
    halvings = (blocks(width, _WIDEST) - 1).bit_length()
    scale = 1 << halvings
    count = max(width // 3 - min(min_disparity, 0), _FEWEST_LABELS)
    count = min(count, (MAX_DISPARITIES - 2) * scale)
    model = rough_model(pair.shape, halvings, min_disparity, count)
    model = model._replace(
        weight=_WEIGHT, iterations=_ITERATIONS[: len(model.iterations)], confidence=True
    )
    shape = blocks(height, scale), blocks(width, scale)
    outputs = ("survey", shape, np.dtype("f4")), ("survey_confidence", shape, np.dtype("u1"))
    maps = [
        values.reshape(-1, *shape) for values in pair.to_host(_SURVEY, (halvings, model), outputs)
    ]
    return [
        Survey(
            float(np.isfinite(disparity).mean()),
            _believed(disparity, confidence) - model.min_disparity,
            scale,
            width - min_disparity,
        )
        for disparity, confidence in zip(*maps, strict=True)
    ]


def rows_apart(pair: Pair, min_disparity: int, disparities: int) -> float:
    """Return the root mean square offset between the views' rows. A large one comes out low."""
    model = rough_model(pair.shape, 0, min_disparity, disparities)
    offset = pair.to_host(_ROW_OFFSET, (model,), (("row_offset", (1, 3), np.dtype("i4")),))
    centre, across, down = offset[0] / ROW_UNIT
    return math.sqrt(centre**2 + (across**2 + down**2) / 12)
