"""Belief-propagation stereo."""

import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any, Literal, TypedDict, Unpack, overload

import numpy as np
from numpy.typing import NDArray

from pyhough.core import arguments
from pyhough.core.dispatch import compute
from pyhough.core.hints import DeviceChoice, GpuArray, Out, PictureAnywhere, PictureOnGpu
from pyhough.core.job import Job
from pyhough.core.ranges import ValueRange
from pyhough.core.scaling import for_detector
from pyhough.core.targets import Output, apart_from, checked_out
from pyhough.driver.array import DeviceArray
from pyhough.driver.ordering import order_for
from pyhough.errors import InputError, Notice
from pyhough.jobs.stereo import gpu, reference
from pyhough.jobs.stereo.plan import PRECISIONS, PRESETS, Stereo, check_precision
from pyhough.jobs.stereo.survey import FALLBACK_RANGE, Pair, surveys
from pyhough.kernels.common import MAX_SIDE
from pyhough.kernels.libstereo import MAX_DISPARITIES

_STEREO = Job(("left", "right"), reference.stereo, gpu.stereo)
_FLOAT32, _UINT8 = np.dtype(np.float32), np.dtype(np.uint8)
MOST_LEVELS = 16


def _schedule(levels: Any, iterations: Any, usual: tuple[int, ...]) -> tuple[int, ...]:
    if levels is not None:
        levels = arguments.integer(levels, "levels", 1, MOST_LEVELS)
    if np.iterable(iterations):
        usual = tuple(arguments.integer(n, "iterations", 1, 1000) for n in iterations)
        if not 1 <= len(usual) <= MOST_LEVELS or levels not in (None, len(usual)):
            expected = levels or f"1 to {MOST_LEVELS}"
            raise InputError(f"iterations lists {len(usual)} levels, not {expected}")
    elif iterations is not None:
        usual = (arguments.integer(iterations, "iterations", 1, 1000),) * len(usual)
    return (usual + usual[-1:] * MOST_LEVELS)[:levels] if levels else usual


def checked_pair(
    left: Any,
    right: Any,
    value_range: ValueRange,
    device: DeviceChoice,
    stream: Any = None,
    batch: bool = False,
) -> Pair:
    left = arguments.image(left, "left", batch, value_range)
    right = arguments.image(right, "right", batch, value_range)
    if batch and len(left) != len(right):
        raise InputError(f"left has {len(left)} images and right has {len(right)}")
    height, width = arguments.size_of(left, batch)
    other_height, other_width = arguments.size_of(right, batch)
    if (height, width) != (other_height, other_width):
        raise InputError(
            f"left is {width}x{height} and right is {other_width}x{other_height}; "
            "they must have the same size"
        )
    return Pair(left, right, value_range, device, stream, bool(batch))


def _notice_excess(low: int, count: int, width: int) -> None:
    if low + count > width or low <= -width:
        warnings.warn(
            f"the range {low} to {low + count - 1} is wider than the views, of {width} pixels",
            Notice,
            3,
        )


def _found_ranges(pair: Pair, low: int) -> list[int]:
    if on_gpu := [view for view in (pair.left, pair.right) if isinstance(view, DeviceArray)]:
        with on_gpu[0].device as device:
            order = order_for(device, on_gpu, pair.stream)
            order.refuse_capture("with no `disparities`, the host must read the range")
    counts = []
    for survey in surveys(pair, low):
        counts.append(survey.searched())
        for doubt in survey.doubts():
            warnings.warn(doubt, Notice, 3)
    return counts or [FALLBACK_RANGE]


def _outputs(shape: tuple[int, ...], model: Stereo) -> tuple[Output, ...]:
    return (("disparity", shape, _FLOAT32), ("confidence", shape, _UINT8))[: 1 + model.confidence]


def _solve(pair: Pair, model: Stereo, out: Any) -> Any:
    call = for_detector(_STEREO, (pair.left, pair.right), (model,), pair.value_range)
    return compute(*call, _outputs(pair.shape, model), pair.device, out, pair.stream, pair.batch)


def _solve_each(stacks: Pair, models: Sequence[Stereo], out: Any) -> Any:
    """A batch whose pairs have ranges of their own."""
    views = (stacks.left, stacks.right)
    outputs = _outputs((len(models), *stacks.shape), models[0])
    if out is None:
        gpus = [
            view.device
            for view in views
            if isinstance(view, DeviceArray) and stacks.device != "cpu"
        ]
        empty: Any = partial(DeviceArray, device=gpus[0]) if gpus else np.empty
        made = tuple(empty(shape, dtype) for _, shape, dtype in outputs)
        out = made if len(made) > 1 else made[0]
    targets = checked_out(out, outputs, views)
    left, right = apart_from(targets, views)
    for i, model in enumerate(models):
        parts = [target[i : i + 1] for target in targets]
        pair = stacks._replace(left=left[i : i + 1], right=right[i : i + 1])
        _solve(pair, model, parts if model.confidence else parts[0])
    return out


class _Model(TypedDict, total=False):
    min_disparity: int
    align: bool
    preset: str
    precision: str
    subpixel: bool
    check: bool
    levels: int | None
    iterations: int | Sequence[int] | None
    weight: float | None
    data_cap: float | None
    smooth_cap: float | None
    sigma: float


class _OnGpu(_Model, PictureOnGpu):
    pass


class _Anywhere(_Model, PictureAnywhere):
    pass


@overload
def stereo(
    left: GpuArray,
    right: Any,
    disparities: int | None = ...,
    *,
    return_confidence: Literal[False] = ...,
    out: None = ...,
    **options: Unpack[_OnGpu],
) -> DeviceArray: ...
@overload
def stereo(
    left: Any,
    right: GpuArray,
    disparities: int | None = ...,
    *,
    return_confidence: Literal[False] = ...,
    out: None = ...,
    **options: Unpack[_OnGpu],
) -> DeviceArray: ...
@overload
def stereo(
    left: Any,
    right: Any,
    disparities: int | None = ...,
    *,
    return_confidence: Literal[False] = ...,
    out: None = ...,
    **options: Unpack[_Anywhere],
) -> NDArray[np.float32]: ...
@overload
def stereo(
    left: GpuArray,
    right: Any,
    disparities: int | None = ...,
    *,
    return_confidence: Literal[True],
    out: None = ...,
    **options: Unpack[_OnGpu],
) -> tuple[DeviceArray, DeviceArray]: ...
@overload
def stereo(
    left: Any,
    right: GpuArray,
    disparities: int | None = ...,
    *,
    return_confidence: Literal[True],
    out: None = ...,
    **options: Unpack[_OnGpu],
) -> tuple[DeviceArray, DeviceArray]: ...
@overload
def stereo(
    left: Any,
    right: Any,
    disparities: int | None = ...,
    *,
    return_confidence: Literal[True],
    out: None = ...,
    **options: Unpack[_Anywhere],
) -> tuple[NDArray[np.float32], NDArray[np.uint8]]: ...
@overload
def stereo(
    left: Any,
    right: Any,
    disparities: int | None = ...,
    *,
    return_confidence: bool = ...,
    out: Out,
    **options: Unpack[_Anywhere],
) -> Out: ...
def stereo(
    left: Any,
    right: Any,
    disparities: int | None = None,
    *,
    min_disparity: int = 0,
    align: bool = False,
    return_confidence: bool = False,
    preset: str = "accurate",
    precision: str = "uint8",
    subpixel: bool = False,
    check: bool = False,
    levels: int | None = None,
    iterations: int | Sequence[int] | None = None,
    weight: float | None = None,
    data_cap: float | None = None,
    smooth_cap: float | None = None,
    sigma: float = 0,
    value_range: ValueRange = None,
    batch: bool = False,
    device: DeviceChoice = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """The (h, w) float32 disparity of a rectified pair: left (x, y) matches right (x - d, y).

    left, right: images of one size: (h, w) gray, or (h, w, 3 or 4) RGB or RGBA.
    disparities: how many whole pixels to search. None finds a number that covers the scene, and
        waits for the GPU to do so.
    min_disparity: the first of them, which may be negative.
    align: first move the right view's rows into line, where they are up to about three apart.
    return_confidence: also give an (h, w) uint8 array. It ranks the pixels, and is no probability.
    preset: "accurate"; "fast", which is its first solve alone; or "classic".
    precision: the messages' type: "uint8" (tuned), "float16" or "float32".
    subpixel: give fractions of a pixel.
    check: give NaN where the two views disagree.
    levels, iterations, weight, data_cap, smooth_cap: override the preset. `iterations` is one
        count, or one for each level from the finest.
    sigma: smooth the images first, in pixels.
    value_range: (black, white), or "auto" for both views' extremes. By default it is guessed.
    batch, device, out, stream: as for every job; see help(pyhough).

    >>> scene = np.random.default_rng(0).integers(0, 256, (20, 43), np.uint8)
    >>> float(stereo(scene[:, :40], scene[:, 3:], 8)[10, 20])
    3.0
    """
    pair = checked_pair(left, right, value_range, device, stream, batch)
    usual = PRESETS[arguments.choice(preset, "preset", PRESETS)]
    own_weight = weight is not None
    model = Stereo(
        disparities=2,
        precision=arguments.choice(precision, "precision", PRECISIONS),
        guided=usual.guided,
        cleans=usual.cleans,
        iterations=_schedule(levels, iterations, usual.iterations),
        weight=arguments.number(weight, "weight", 1e-6, 1e6) if own_weight else usual.weight,
        data_cap=usual.data_cap
        if data_cap is None
        else min(arguments.number(data_cap, "data_cap", 0), 255),
        smooth_cap=0 if smooth_cap is None else arguments.number(smooth_cap, "smooth_cap", 0),
        sigma=arguments.number(sigma, "sigma", 0, 20),
        subpixel=arguments.flag(subpixel, "subpixel"),
        check=arguments.flag(check, "check"),
        min_disparity=arguments.integer(min_disparity, "min_disparity", -MAX_SIDE, MAX_SIDE),
        align=arguments.flag(align, "align"),
        confidence=arguments.flag(return_confidence, "return_confidence"),
    ).on(*pair.shape)

    def model_for(count: int) -> Stereo:
        cap = model.smooth_cap
        if smooth_cap is None:
            cap = usual.smooth_cap or count / 7.5
            if precision == "uint8" and not own_weight:  # the preset's own cap may saturate
                cap = min(cap, 255 * model.weight)
        whole = model._replace(disparities=count, smooth_cap=min(cap, MAX_DISPARITIES))
        check_precision(whole)
        return whole

    if disparities is None:
        counts = _found_ranges(pair, model.min_disparity)
    else:
        counts = [arguments.integer(disparities, "disparities", 2, MAX_DISPARITIES)]
        _notice_excess(model.min_disparity, counts[0], pair.shape[1])
    if len(set(counts)) > 1:
        return _solve_each(pair, list(map(model_for, counts)), out)
    return _solve(pair, model_for(counts[0]), out)
